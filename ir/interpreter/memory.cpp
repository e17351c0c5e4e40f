#include "ir/interpreter/memory.hpp"

#include <fmt/format.h>

namespace convfuzz::ir::machine {
namespace {

constexpr int kSlotShift = 40;
constexpr Bits kMiddle = Bits{1} << (kSlotShift - 1);
constexpr size_t kLargestAlignment = size_t{64} << 20;
constexpr size_t kMostViews = size_t{1} << 22;
constexpr size_t kCostOfView = 64;

size_t view_of(Bits address) { return (address >> kSlotShift) - 1; }
Bits moved_to(Bits address, size_t view) { return Bits{view + 1} << kSlotShift | truncate(address, kSlotShift); }
size_t width_of(const Shape& shape) { return shape.cells * static_cast<size_t>(shape.lane.bits); }

Cell join_bytes(const Byte* bytes, size_t size) {
  Bits bits = 0, unknown = 0;
  bool poison = false;
  while (size-- > 0) {
    bits = bits << 8 | bytes[size].bits;
    unknown = unknown << 8 | (bytes[size].address ? 0xffU : bytes[size].unknown);
    poison = poison || bytes[size].poison;
  }
  return {bits, unknown, poison};
}

void split_into_bytes(Cell cell, Byte* bytes, size_t size) {
  for (size_t at = 0; at < size; ++at)
    bytes[at] = {static_cast<uint8_t>(cell.bits >> 8 * at), static_cast<uint8_t>(cell.unknown >> 8 * at), cell.poison};
}

}  // namespace

void Usage::include(size_t from, size_t to) {
  begin = std::min(begin, from);
  end = std::max(end, to);
}

void Memory::charge(size_t bytes) {
  if (bytes > std::min<size_t>(budget, kMiddle) || (allocated_ += bytes) > budget)
    unsupported("more memory than the budget");
}

Bits Memory::add_view(Object& object, size_t parent, const Terms& terms) {
  charge(kCostOfView);
  if (views_.size() == kMostViews) unsupported("so many objects and pointer arguments");
  views_.push_back({&object, parent, terms});
  return moved_to(kMiddle, views_.size() - 1);
}

Object& Memory::allocate(Object::Home home, size_t size, size_t alignment) {
  charge(size);
  if (alignment > kLargestAlignment) unsupported("so large an alignment");
  Object& object =
      objects_.emplace_back(Object{home, size, std::max<size_t>(alignment, 1), 0, std::vector<Byte>(size)});
  object.address = add_view(object, views_.size(), {});
  return object;
}

void Memory::release(Object& object) {
  allocated_ -= object.bytes.size();
  object.live = false;
  object.bytes = std::vector<Byte>();
  object.traces = std::vector<Trace>();
  object.marks = std::vector<uint8_t>();
}

Object* Memory::find(Bits address) {
  return view_of(address) < views_.size() ? views_[view_of(address)].object : nullptr;
}
int64_t Memory::offset_of(Bits address) { return static_cast<int64_t>(truncate(address, kSlotShift) - kMiddle); }
bool Memory::is_reserved(Bits number) { return view_of(number) < kMostViews; }
bool Memory::same_origin(Bits a, Bits b) { return view_of(a) == view_of(b); }
bool Memory::is_younger(const Object& object, size_t mark) const { return view_of(object.address) >= mark; }

template <class Test>
const Memory::View* Memory::find_view(Bits address, Test test) const {
  for (size_t index = view_of(address); index < views_.size(); index = views_[index].parent) {
    if (test(views_[index], index)) return &views_[index];
    if (views_[index].parent == index) break;
  }
  return nullptr;
}

bool Memory::is_aligned(Cell pointer, size_t alignment) {
  if (alignment <= 1) return true;
  Object* object = find(pointer.bits);
  const std::optional<Bits> real = position_of(pointer.bits);
  if (real.value_or(pointer.bits) % alignment != 0 || (!real && object->alignment < alignment)) return false;
  if (object != nullptr) object->usage.alignment = std::max(object->usage.alignment, alignment);
  return true;
}

void Memory::claim_alignment(Cell pointer, size_t alignment) {
  if (!is_aligned(pointer, alignment))
    undefined(fmt::format("an address that need not be aligned to {} bytes", alignment));
}

Cell Memory::as_integer(Cell pointer) {
  const Object* object = pointer.known() ? find(pointer.bits) : nullptr;
  if (object == nullptr) return pointer;
  if (object->position)
    return {.bits = *position_of(pointer.bits), .origin = static_cast<uint32_t>(view_of(pointer.bits) + 1)};
  reveal_address(pointer.bits);
  return {pointer.bits, ~Bits{object->alignment - 1}, false, true};
}

std::optional<Bits> Memory::position_of(Bits pointer) {
  const Object* object = find(pointer);
  if (object == nullptr) return pointer;
  return object->position ? std::optional(*object->position + offset_of(pointer)) : std::nullopt;
}

std::optional<Bits> Memory::pointer_from_origin(Cell integer) {
  if (integer.origin == 0 || !integer.known()) return std::nullopt;
  const Bits offset = integer.bits - views_.at(integer.origin - 1).object->position.value_or(0);
  if (static_cast<int64_t>(offset) != static_cast<int32_t>(offset)) return std::nullopt;
  return moved_to(kMiddle + offset, integer.origin - 1);
}

Cell Memory::as_pointer(Cell integer) {
  if (integer.address) return {integer.bits};
  if (const auto pointer = pointer_from_origin(integer)) return {*pointer};
  // The end of one object may be the start of another.
  for (const size_t beyond : {0, 1}) {
    for (size_t index = 0; integer.known() && integer.bits != 0 && index < objects_.size(); ++index) {
      const Object& object = objects_[index];
      if (object.position && integer.bits - *object.position < object.size + beyond)
        return {object.address + (integer.bits - *object.position)};
    }
  }
  return {integer.bits, is_reserved(integer.bits) ? ~Bits{0} : integer.unknown, integer.poison};
}

Cell Memory::lend(Cell pointer, const Terms& terms) {
  Object* object = pointer.known() ? find(pointer.bits) : nullptr;
  if (object == nullptr) return pointer;
  const size_t view = view_of(add_view(*object, view_of(pointer.bits), terms));
  if (terms.exclusive) object->exclusive_loans.push_back(view);
  return {moved_to(pointer.bits, view)};
}

void Memory::end_loans(size_t begin, size_t end, Lanes* result) {
  for (size_t index = end; index-- > begin;) {
    View& loan = views_[index];
    for (size_t lane = 0; result != nullptr && lane < result->size(); ++lane) {
      Cell& cell = (*result)[lane];
      if (cell.known() && view_of(cell.bits) == index && loan.terms.captures.returned == kReadWrite)
        cell.bits = moved_to(cell.bits, loan.parent);
    }
    if (loan.terms.exclusive) std::erase(loan.object->exclusive_loans, index);
    loan.touched = std::vector<uint8_t>();
    loan.terms = {loan.terms.captures.later, false, {loan.terms.captures.address}};
  }
}

void Memory::reveal_address(Bits pointer, Bits other) {
  // LLVM reasons from it only about what it sees allocated. Its own checks for overlap compare such arguments.
  if (const Object* object = find(pointer);
      object == nullptr || object->home == Object::Home::global || object->home == Object::Home::mapping)
    return;
  const View* secret = find_view(pointer, [](const View& view, size_t) { return !view.terms.captures.address; });
  if (secret != nullptr && find_view(other, [&](const View& view, size_t) { return &view == secret; }) == nullptr)
    undefined("a use of the address of a pointer that is promised not to be captured");
}

void Memory::check_loans(Bits address, size_t offset, size_t size, unsigned kind) {
  Object& object = *find(address);
  if (find_view(address, [&](const View& view, size_t) { return (view.terms.may & kind) == 0; }) != nullptr)
    undefined("an access that readonly, writeonly, readnone or captures rules out");
  for (const auto& [effects, first, last] : restrictions) {
    if (!object.writable || (object.home == Object::Home::stack && is_younger(object, first))) continue;
    const auto is_argument = [first = first, last = last](const View&, size_t index) {
      return index >= first && index < last;
    };
    if (((find_view(address, is_argument) != nullptr ? effects.arguments : effects.other) & kind) == 0)
      undefined("an access that the memory attribute of a function rules out");
  }
  for (const size_t loan : object.exclusive_loans) {
    const bool through = find_view(address, [&](const View&, size_t index) { return index == loan; }) != nullptr;
    std::vector<uint8_t>& touched = views_[loan].touched;
    if (touched.size() < offset + size) touched.resize(offset + size);
    const unsigned ours = through ? kind : kind << 2;
    const unsigned clashes = (kind == kWrite ? kReadWrite : kWrite) << (through ? 2 : 0);
    for (uint8_t& byte : std::span(touched).subspan(offset, size)) {
      if ((byte & clashes) != 0) undefined("an access that noalias rules out");
      byte |= ours;
    }
  }
}

void Memory::check_invariance(Object& object, size_t offset, size_t size, bool writes) const {
  if (std::exchange(object.marked_in, period_) != period_) object.marks.clear();
  if (object.marks.size() < offset + size) object.marks.resize(offset + size);
  for (uint8_t& mark : std::span(object.marks).subspan(offset, size)) {
    mark |= writes ? kWrite : kRead;
    if (mark == kReadWrite) undefined("a store to what an !invariant.load reads");
  }
}

std::span<Byte> Memory::reach(Cell pointer, size_t size) {
  if (!pointer.known()) undefined("an access through an undefined pointer");
  Object* object = find(pointer.bits);
  if (object == nullptr || !object->live) undefined("an access through a null or dangling pointer");
  const auto offset = static_cast<size_t>(offset_of(pointer.bits));
  if (object->is_open && offset <= object->size && size <= object->size - offset &&
      offset + size > object->bytes.size()) {
    charge(offset + size - object->bytes.size());
    object->bytes.resize(offset + size);
  }
  if (offset > object->bytes.size() || size > object->bytes.size() - offset) undefined("an access out of bounds");
  for (const auto& [begin, end] : object->protected_ranges) {
    if (offset < end && offset + size > begin) undefined("an access to a protected page");
  }
  object->usage.include(offset, offset + size);
  return std::span(object->bytes).subspan(offset, size);
}

std::span<Byte> Memory::access(Cell pointer, size_t size, size_t alignment, bool writes, Type lane, bool of_pointers) {
  const std::span<Byte> bytes = reach(pointer, size);
  Object& object = *find(pointer.bits);
  const auto offset = static_cast<size_t>(offset_of(pointer.bits));
  if (writes && !object.writable) undefined("a store to a constant");
  claim_alignment(pointer, alignment);
  check_loans(pointer.bits, offset, size, writes ? kWrite : kRead);
  if (period_ != 0 && (writes || reads_invariant)) check_invariance(object, offset, size, writes);
  for (ParallelLoop* loop : parallel_loops) loop->note(object.address + offset, size, writes);
  if (object.is_open) on_touch({object, offset, size, lane, of_pointers, writes});
  if (object.traces.size() < object.bytes.size() && object.writable &&
      (aliasing_.has_claim() || !object.traces.empty())) {
    charge(object.bytes.size() - object.traces.size());
    object.traces.resize(object.bytes.size());
  }
  if (!object.traces.empty()) aliasing_.note(std::span(object.traces).subspan(offset, size), writes);
  object.usage.lane = lane;
  if (!writes) return bytes;
  object.usage.stored = object.usage.stored.value_or(lane) == lane ? lane : Type::integer(8);
  if (!object.histories.empty())
    object.histories.erase(object.histories.lower_bound(offset), object.histories.lower_bound(offset + size));
  return bytes;
}

/// One lane of 64 bits, which may be a pointer on either side.
Cell Memory::read_word(std::span<const Byte> bytes, const Shape& shape) {
  Cell cell;
  size_t of_pointer = 0;
  for (size_t at = 8; at-- > 0;) {
    cell = {cell.bits << 8 | bytes[at].bits, cell.unknown << 8 | bytes[at].unknown, cell.poison || bytes[at].poison};
    of_pointer += bytes[at].address ? 1 : 0;
  }
  if (of_pointer == 8 && !shape.lane.is_float() && !shape.wide()) return shape.pointer ? cell : as_integer(cell);
  if (of_pointer > 0) cell.unknown = ~Bits{0};
  return shape.pointer ? as_pointer(cell) : cell;
}

Lanes Memory::load(Cell pointer, const Shape& shape, size_t alignment) {
  Lanes cells;
  if (shape.aggregate) {
    reach(pointer, shape.bytes);
    claim_alignment(pointer, alignment);
    for (size_t index = 0; index < shape.members; ++index) {
      const Shape::Member member = shape.member(index);
      const Lanes part = load({pointer.bits + member.offset}, *member.shape, 1);
      cells.insert(cells.end(), part.begin(), part.end());
    }
    return cells;
  }
  const std::span<Byte> bytes = access(pointer, shape.bytes, alignment, false, shape.lane, shape.pointer);
  // A type with padding bits may only be read where it was written.
  const size_t width = width_of(shape);
  if (width % 8 != 0 && bytes.back().odd_width != width % 256) return Lanes(shape.cells, kPoison);
  cells.reserve(shape.cells);
  if (shape.lane.bits == 64) {
    for (size_t lane = 0; lane < shape.cells; ++lane) cells.push_back(read_word(bytes.subspan(8 * lane), shape));
  } else if (shape.lane.bits % 8 == 0) {
    const auto size = static_cast<size_t>(shape.lane.bits / 8);
    for (size_t at = 0; at < bytes.size(); at += size) cells.push_back(join_bytes(&bytes[at], size));
  } else {
    for (const Byte byte : bytes) cells.push_back({byte.bits, byte.address ? 0xffU : byte.unknown, byte.poison});
    cells = regroup(cells, 8, shape.lane.bits, shape.cells);
  }
  forget_nans(cells, shape.lane);
  const auto& histories = find(pointer.bits)->histories;
  const size_t offset = offset_of(pointer.bits), size = shape.lane.bits / 8;
  if (histories.empty() || size == 0) return cells;
  for (auto at = histories.lower_bound(offset); at != histories.end() && at->first < offset + cells.size() * size;
       ++at) {
    Cell& cell = cells[(at->first - offset) / size];
    if ((at->first - offset) % size == 0 && at->second.first == cell.bits) cell.history = at->second.second;
  }
  return cells;
}

void Memory::store(Cell pointer, const Shape& shape, std::span<const Cell> value, size_t alignment) {
  const std::span<Byte> bytes = access(pointer, shape.bytes, alignment, true, shape.lane);
  if (shape.aggregate) {
    std::ranges::fill(bytes, Byte{});  // The padding.
    for (size_t index = 0; index < shape.members; ++index) {
      const Shape::Member member = shape.member(index);
      store({pointer.bits + member.offset}, *member.shape, value.subspan(member.first_cell, member.shape->cells), 1);
    }
    return;
  }
  if (const auto size = static_cast<size_t>(shape.lane.bits / 8); shape.lane.bits % 8 == 0) {
    if (value.size() * size != bytes.size()) unsupported("a malformed store");
    for (size_t lane = 0; lane < value.size(); ++lane) split_into_bytes(value[lane], &bytes[lane * size], size);
  } else {
    Byte* next = bytes.data();
    for (const Cell cell : regroup(value, shape.lane.bits, 8, bytes.size())) split_into_bytes(cell, next++, 1);
  }
  if (width_of(shape) % 8 != 0) bytes.back().odd_width = width_of(shape) % 256;
  auto& histories = find(pointer.bits)->histories;
  const size_t offset = offset_of(pointer.bits);
  const auto following = histories.lower_bound(offset);
  for (size_t lane = 0; lane < value.size(); ++lane) {
    const Cell& cell = value[lane];
    if (cell.history.bound != 0)
      histories.emplace_hint(following, offset + lane * shape.lane.bits / 8, std::pair(cell.bits, cell.history));
    const auto held = cell.origin != 0 && shape.lane.bits == 64 ? pointer_from_origin(cell) : std::nullopt;
    if (!held && !cell.address && !(shape.pointer && cell.known() && find(cell.bits) != nullptr)) continue;
    if (held) split_into_bytes({*held}, &bytes[8 * lane], 8);
    for (Byte& byte : bytes.subspan(8 * lane, 8)) byte = {byte.bits, 0, false, true};
  }
}

}  // namespace convfuzz::ir::machine
