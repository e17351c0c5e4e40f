#include "generator/cases/layout.hpp"

#include <cstring>

namespace convfuzz::gen {
namespace {

/// The size of the layer's forward output along height (0) or width (1).
int64_t forward_extent(const Workload& w, size_t side) {
  const int64_t size = side == 0 ? w.height : w.width;
  const int64_t pads = int64_t{w.pad[side]} + w.pad[side + 2];
  const int64_t window = (int64_t{w.kernel[side]} - 1) * w.dilation[side] + 1;
  if (w.kind == Workload::Kind::transposed) return (size - 1) * w.stride[side] + window - pads + w.output_pad[side];
  return size + pads < window ? 0 : (size + pads - window) / w.stride[side] + 1;
}

}  // namespace

Shape input_shape(const Workload& w) { return {w.batch, w.channels, w.height, w.width}; }

Shape weight_shape(const Workload& w) {
  if (w.kind == Workload::Kind::backward_weight)
    return {w.filters, w.batch, forward_extent(w, 0), forward_extent(w, 1)};
  return {w.filters, w.channels / w.groups, w.kernel[0], w.kernel[1]};
}

Shape sum_shape(const Workload& w) {
  if (w.kind == Workload::Kind::backward_weight) return {1, w.filters, w.kernel[0], w.kernel[1]};
  return {w.batch, w.filters, forward_extent(w, 0), forward_extent(w, 1)};
}

Shape output_shape(const Workload& w) {
  const Shape sums = sum_shape(w);
  if (w.pool == Workload::Pool::none) return sums;
  return {sums[0], sums[1], sums[2] / w.pool_window[0], sums[3] / w.pool_window[1]};
}

PerAxis<int64_t> axis_extents(const Workload& w) {
  const Shape sums = sum_shape(w);
  const Shape weights = weight_shape(w);
  return {{sums[0], w.groups, w.filters / w.groups, sums[2], sums[3], weights[1], weights[2], weights[3]}};
}

void Layout::append(Piece piece, int64_t extent) {
  // Sizes saturate far past every limit, so that an absurd shape is refused and does not overflow.
  constexpr int64_t kAbsurd = int64_t{1} << 40;
  const auto grow = [&](int64_t& value) { value = value > kAbsurd / extent ? kAbsurd : value * extent; };
  for (Piece& outer : pieces) grow(outer.stride);
  grow(size);
  piece.stride = 1;
  pieces.push_back(piece);
}

bool Layout::is_split(size_t dimension) const {
  const auto splits = [&](const Piece& piece) { return piece.dimension == dimension && piece.modulus > 0; };
  return (dimension == 1 && shuffle_groups > 1) || std::ranges::any_of(pieces, splits);
}

std::optional<Layout> parse_layout(std::string_view text, std::string_view letters, const Shape& shape) {
  constexpr int64_t kLargestBlock = 4096;
  std::vector<Layout::Piece> pieces;
  std::array<int, 4> seen{};
  int64_t number = 0;
  if (text.size() > 32) return std::nullopt;
  for (const char c : text) {
    if (c >= '0' && c <= '9') {
      if ((number = number * 10 + (c - '0')) == 0 || number > kLargestBlock) return std::nullopt;
      continue;
    }
    const bool block = c >= 'a' && c <= 'z';
    const size_t dimension = letters.find(block ? static_cast<char>(c - 'a' + 'A') : c);
    if (dimension >= 4 || block != (number > 0) || (block && dimension >= 2)) return std::nullopt;
    seen[dimension] += block ? 0 : 1;
    pieces.push_back({.dimension = dimension, .modulus = std::exchange(number, 0)});
  }
  if (number != 0 || seen != std::array{1, 1, 1, 1}) return std::nullopt;

  std::array<int64_t, 4> inside{1, 1, 1, 1};
  for (auto piece = pieces.rbegin(); piece != pieces.rend(); ++piece) {
    if (piece->modulus == 0) continue;
    piece->divisor = inside[piece->dimension];
    if ((inside[piece->dimension] *= piece->modulus) > kLargestBlock) return std::nullopt;
  }
  Layout layout;
  for (Layout::Piece& piece : pieces) {
    if (piece.modulus == 0) piece.divisor = inside[piece.dimension];
    layout.append(piece, piece.modulus > 0 ? piece.modulus : ceil_div(shape[piece.dimension], piece.divisor));
  }
  return layout;
}

Layout input_layout(const Workload& w) { return parse_layout(w.input_layout, "NCHW", input_shape(w)).value(); }

Layout weight_layout(const Workload& w) { return parse_layout(w.weight_layout, "OIHW", weight_shape(w)).value(); }

Layout output_layout(const Workload& w) {
  Layout layout = parse_layout(w.output_layout, "NCHW", output_shape(w)).value();
  layout.shuffle_groups = w.shuffle;
  layout.shuffle_row = w.filters / w.shuffle;
  return layout;
}

std::string pack(const Elements& elements, const Shape& shape, const Layout& layout, Element element, char filler) {
  std::array<std::vector<int64_t>, 4> terms;
  for (size_t dimension = 0; dimension < 4; ++dimension) {
    for (int64_t i = 0; i < shape[dimension]; ++i) {
      terms[dimension].push_back(layout.term(dimension, i, std::divides<>(), std::modulus<>()));
    }
  }
  std::string bytes(bytes_for(layout.size, element), filler);
  const size_t width = bits_of(element) / 8;
  const auto put = [&](int64_t offset, Bits value) {
    if (width > 0) {
      std::memcpy(&bytes[offset * width], &value, width);
      return;
    }
    const int shift = offset % 2 == 0 ? 0 : 4;
    bytes[offset / 2] = static_cast<char>((bytes[offset / 2] & ~(15 << shift)) | ((value & 15) << shift));
  };
  auto next = elements.begin();
  for (const int64_t a : terms[0]) {
    for (const int64_t b : terms[1]) {
      for (const int64_t c : terms[2]) {
        for (const int64_t d : terms[3]) put(a + b + c + d, *next++);
      }
    }
  }
  return bytes;
}

Bits element_at(std::string_view bytes, int64_t offset, Element element) {
  Bits value = 0;
  if (const size_t width = bits_of(element) / 8; width > 0) {
    std::memcpy(&value, &bytes[offset * width], width);
    return value;
  }
  value = (static_cast<uint8_t>(bytes[offset / 2]) >> (offset % 2 * 4)) & 15;
  return is_signed(element) ? ir::truncate(ir::to_signed(value, 4), 8) : value;
}

}  // namespace convfuzz::gen
