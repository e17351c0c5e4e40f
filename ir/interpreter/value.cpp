#include "ir/interpreter/value.hpp"

#include <bit>
#include <cmath>

namespace convfuzz::ir::machine {
namespace {

constexpr size_t kLargestType = size_t{1} << 30;

size_t round_up_to(size_t size, size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

Shape packed_lanes(Type lane, size_t count) {
  Shape shape{lane, count, (count * static_cast<size_t>(lane.bits) + 7) / 8};
  shape.alignment = std::bit_ceil(shape.bytes);
  shape.stride = shape.alignment;
  return shape;
}

bool aligns_longs(const Module& module) {
  const Entity* layout = module.entity(Entity::Kind::layout);
  return layout != nullptr && layout->text.find("i64:64") != std::string::npos;
}

}  // namespace

void undefined(std::string reason) { throw Stop{{Interpretation::Status::undefined, 0, std::move(reason)}}; }
void unsupported(std::string reason) { throw Stop{{Interpretation::Status::unsupported, 0, std::move(reason)}}; }

Shape::Member Shape::member(size_t index) const {
  if (index >= members) unsupported("an index beyond an aggregate");
  return element != nullptr ? Member{element, index * element->stride, index * element->cells} : fields[index];
}

Shapes::Shapes(const Module& module, const Environment& environment)
    : structs_(module),
      vscale_(static_cast<size_t>(std::max(environment.vscale, 1))),
      default_layout_(environment.optimized && !aligns_longs(module)) {}

const Shape& Shapes::find(Type type, int depth) {
  if (const auto found = known_.find(type); found != known_.end()) return found->second;
  if (depth > 32) unsupported("a deeply nested type");
  Shape shape = lay_out(structs_.resolve(type), depth + 1);
  if (shape.stride > kLargestType || shape.cells > kLargestType) unsupported("the huge type " + type.text());
  return known_[type] = std::move(shape);
}

Shape Shapes::lay_out_struct(Type type, int depth) {
  const auto placed = [&](const std::function<size_t(Type, const Shape&)>& alignment_of) {
    Shape shape{.aggregate = true, .members = type.members().size()};
    for (const Type member : type.members()) {
      const Shape& field = find(member, depth);
      const size_t alignment = type.parts->special ? 1 : alignment_of(member, field);
      shape.fields.push_back({&field, round_up_to(shape.bytes, alignment), shape.cells});
      shape.bytes = shape.fields.back().offset + field.stride;
      shape.cells += field.cells;
      shape.alignment = std::max(shape.alignment, alignment);
    }
    shape.stride = shape.bytes = round_up_to(shape.bytes, shape.alignment);
    return shape;
  };
  Shape shape = placed([](Type, const Shape& field) { return field.alignment; });
  // x86 aligned wide integers to 8 bytes before LLVM 18.
  const Shape other = placed([&](Type member, const Shape& field) {
    const auto holds = [&](int bits) {
      const std::function<bool(Type)> is_longer = [&](Type part) {
        if (part.kind == Type::Kind::named) return structs_.resolve(part).contains(is_longer);
        return part.is_integer() && !part.is_vector() && part.bits > bits;
      };
      return !field.pointer && member.contains(is_longer);
    };
    return std::min<size_t>(field.alignment, default_layout_ && holds(32) ? 4 : holds(64) ? 8 : SIZE_MAX);
  });
  if (other.bytes != shape.bytes ||
      !std::ranges::equal(other.fields, shape.fields, {}, &Shape::Member::offset, &Shape::Member::offset))
    unsupported("the layout of " + type.text() + ", which depends on the data layout");
  return shape;
}

Shape Shapes::lay_out(Type type, int depth) {
  if (type.is_void()) return {};
  if (type.is_vector()) {
    const Shape& element = find(type.element(), depth);
    const size_t least = static_cast<size_t>(type.lanes) * element.limbs, times = type.scalable ? vscale_ : 1;
    Shape shape = packed_lanes(element.lane, least * times);
    shape.alignment = packed_lanes(element.lane, least).alignment;
    shape.stride = shape.alignment * times;
    shape.pointer = element.pointer;
    shape.limbs = element.limbs;
    shape.members = shape.lanes();
    shape.element = &element;
    return shape;
  }
  if (type.kind == Type::Kind::structure) return lay_out_struct(type, depth);
  if (type.kind == Type::Kind::array && static_cast<size_t>(type.parts->count) <= kLargestType) {
    const Shape& element = find(type.members()[0], depth);
    const auto count = static_cast<size_t>(type.parts->count);
    const size_t size = count * element.stride;
    if (!element.stride_is_fixed) unsupported("the layout of " + type.text() + ", which depends on the version");
    return {element.lane, count * element.cells, size, size, element.alignment, false, 1, true, count, &element};
  }
  if (type.is_pointer() && (type.parts == nullptr || type.parts->count == 0)) {
    Shape shape = packed_lanes(Type::integer(64), 1);
    shape.pointer = true;
    return shape;
  }
  if (!type.is_numeric()) unsupported("the type " + type.text());
  if (type.bits <= 64) return packed_lanes(type, 1);
  int limb = 64;
  while (type.bits % limb != 0) --limb;
  Shape shape = packed_lanes(Type::integer(limb), static_cast<size_t>(type.bits / limb));
  shape.limbs = shape.cells;
  shape.alignment = 16;
  shape.stride = round_up_to(shape.bytes, shape.alignment);
  shape.stride_is_fixed = shape.stride == round_up_to(shape.bytes, 8);
  return shape;
}

Lanes regroup(std::span<const Cell> cells, int from, int to, size_t count) {
  if (from == to && count == cells.size()) return {cells.begin(), cells.end()};
  Lanes result(count);
  size_t source = 0;
  int used = 0;
  for (Cell& cell : result) {
    for (int filled = 0; filled < to;) {
      const Cell next = source < cells.size() ? cells[source] : Cell::undef(from);
      const int taken = std::min(from - used, to - filled);
      cell.bits |= truncate(next.bits >> used, taken) << filled;
      cell.unknown |= truncate(next.unknown >> used, taken) << filled;
      cell.poison = cell.poison || next.poison;
      filled += taken;
      used = (used + taken) % from;
      if (used == 0) ++source;
    }
  }
  return result;
}

void forget_nans(Lanes& value, Type lane) {
  if (!lane.is_float()) return;
  const Bits quiet = lane.bits == 16 ? 0 : Bits{1} << (lane.bits == 32 ? 22 : 51);
  for (Cell& cell : value) {
    if ((cell.bits & ~cell.unknown & quiet) == 0 && std::isnan(to_double(cell.bits, lane)))
      cell.unknown = Cell::undef(lane.bits).unknown;
  }
}

}  // namespace convfuzz::ir::machine
