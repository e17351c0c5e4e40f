#pragma once
#include <optional>
#include <span>

#include "generator/cases/element.hpp"

// The shapes of a workload's tensors, and where their elements lie in memory.
namespace convfuzz::gen {

/// N, C, H, W, or O, I, H, W.
using Shape = std::array<int64_t, 4>;

inline int64_t volume(const Shape& shape) { return shape[0] * shape[1] * shape[2] * shape[3]; }
inline int64_t ceil_div(int64_t value, int64_t by) { return (value + by - 1) / by; }

Shape input_shape(const Workload& workload);
Shape weight_shape(const Workload& workload);
/// Of the convolution's sums, before pooling. An extent is below 1 when the kernel does not fit.
Shape sum_shape(const Workload& workload);
Shape output_shape(const Workload& workload);
PerAxis<int64_t> axis_extents(const Workload& workload);
inline bool is_summed(Axis axis) { return axis >= Axis::rc && axis != Axis::none; }
constexpr std::array<Axis, kAxes> kAllAxes{Axis::n, Axis::g, Axis::f, Axis::y, Axis::x, Axis::rc, Axis::ry, Axis::rx};
constexpr std::string_view kAxisNames = "n g f y x rc ry rx none";

struct Layout {
  /// Adds `coordinate / divisor % modulus * stride` to the offset. A modulus of 0 is none.
  struct Piece {
    size_t dimension;
    int64_t divisor = 1;
    int64_t modulus = 0;
    int64_t stride = 0;
  };

  std::vector<Piece> pieces;  ///< Outermost first.
  int64_t size = 1;
  /// A channel shuffle transposes dimension 1, seen as `shuffle_groups` rows of `shuffle_row`.
  int64_t shuffle_groups = 1;
  int64_t shuffle_row = 1;

  /// Adds a piece of `extent` positions inside all the others.
  void append(Piece piece, int64_t extent);
  /// Whether the offset is not linear in this coordinate.
  bool is_split(size_t dimension) const;

  /// What one coordinate adds to the offset, in any arithmetic that has + and * by a number.
  template <class T, class Divide, class Modulo>
  T term(size_t dimension, T coordinate, Divide divide, Modulo modulo) const {
    if (dimension == 1 && shuffle_groups > 1) {
      const T column = modulo(coordinate, shuffle_row) * shuffle_groups;
      coordinate = column + divide(coordinate, shuffle_row);
    }
    T sum = coordinate * 0;
    for (const Piece& piece : pieces) {
      if (piece.dimension != dimension) continue;
      const T quotient = piece.divisor > 1 ? divide(coordinate, piece.divisor) : coordinate;
      sum = sum + (piece.modulus > 0 ? modulo(quotient, piece.modulus) : quotient) * piece.stride;
    }
    return sum;
  }
};

/// Reads a layout such as "NCHW8c", whose dimensions are the four `letters`. Nothing when it is malformed.
std::optional<Layout> parse_layout(std::string_view text, std::string_view letters, const Shape& shape);
/// These three take a valid workload.
Layout input_layout(const Workload& workload);
Layout weight_layout(const Workload& workload);
Layout output_layout(const Workload& workload);

/// A tensor's lanes in row-major order, 4-bit ones extended to bytes.
using Elements = std::vector<Bits>;

/// Fills what no element occupies. It is a finite number in every type, and is not 0, so that reading it shows.
constexpr char kFiller = 0x3c;

inline int64_t bytes_for(int64_t count, Element element) { return ceil_div(count * bits_of(element), 8); }
/// The bytes of a tensor in memory. `filler` is in the holes that blocks leave.
std::string pack(const Elements& elements, const Shape& shape, const Layout& layout, Element element, char filler);
Bits element_at(std::string_view bytes, int64_t offset, Element element);

}  // namespace convfuzz::gen
