#pragma once
#include <deque>
#include <map>

#include "ir/interpreter/aliasing.hpp"
#include "ir/interpreter/parallel.hpp"

namespace convfuzz::ir::machine {

struct Byte {
  uint8_t bits = 0;
  uint8_t unknown = 0xff;
  bool poison : 1 = false;
  bool address : 1 = false;  ///< A part of a pointer. As a number it is unknown.
  uint8_t odd_width = 0;     ///< In the last byte of a value with padding bits: its width, modulo 256.

  bool known() const { return unknown == 0 && !poison && !address; }
};

/// What a run has done with an object, so that a reproducer can keep just that part of it.
struct Usage {
  size_t begin = SIZE_MAX;
  size_t end = 0;
  size_t alignment = 1;  ///< The largest that an access claimed.
  Type lane = Type::integer(8);
  /// The lane type of all stores, or i8 when they differ. Nothing before the first.
  std::optional<Type> stored;

  void include(size_t from, size_t to);
};

struct Object {
  enum class Home { global, stack, heap, mapping };

  Home home = Home::global;
  size_t size = 0;
  size_t alignment = 1;
  Bits address = 0;
  std::vector<Byte> bytes;  ///< Empty once it has been released.
  bool writable = true;
  bool live = true;
  bool is_open = false;    ///< `bytes` grows towards `size` as it is reached, and Memory::on_touch fills it.
  bool mergeable = false;  ///< It may share its address with an equal constant.
  const Function* function = nullptr;
  std::vector<std::pair<size_t, size_t>> protected_ranges;
  Usage usage;
  std::vector<size_t> exclusive_loans;
  std::vector<Trace> traces;                             ///< For each byte, once an access has made a claim.
  std::map<size_t, std::pair<Bits, History>> histories;  ///< Of the floats at these offsets.
  /// The real address of its first byte, where the caller knows it. Its addresses are then known numbers.
  std::optional<Bits> position;
  /// For each byte, whether it has been written, and read by an `!invariant.load`, in the period `marked_in`.
  std::vector<uint8_t> marks;
  size_t marked_in = 0;
};

/// What a callee has promised about a pointer, and so about every pointer that is made from it.
struct Terms {
  unsigned may = kReadWrite;
  bool exclusive = false;  ///< `noalias`
  Captures captures;
};

/// Every object, and every loan of one to a callee, has 2^40 addresses of its own. So the bits of a pointer tell what
/// it was made from, also after a stay in memory, and each access is held to the terms of its loans.
class Memory {
 public:
  explicit Memory(Aliasing& aliasing) : aliasing_(aliasing) {}

  /// In bytes of the objects that are live at once. The interpreter itself needs 4 to 24 times as much.
  size_t budget = size_t{64} << 20;

  /// New, uninitialized bytes.
  Object& allocate(Object::Home home, size_t size, size_t alignment);
  void release(Object& object);
  /// The object that a pointer was derived from, or null.
  Object* find(Bits address);
  /// Of a pointer that has an object. It may be outside it.
  int64_t offset_of(Bits address);
  /// Whether a number could be taken for a pointer to an object.
  static bool is_reserved(Bits number);
  static bool same_origin(Bits a, Bits b);

  Lanes load(Cell pointer, const Shape& shape, size_t alignment);
  void store(Cell pointer, const Shape& shape, std::span<const Cell> value, size_t alignment);
  /// Checks an access, and gives its bytes.
  std::span<Byte> access(Cell pointer, size_t size, size_t alignment, bool writes, Type lane = Type::integer(8),
                         bool of_pointers = false);
  /// Checks only that the bytes are there.
  std::span<Byte> reach(Cell pointer, size_t size);
  /// Whether the address has that alignment wherever its object is put.
  bool is_aligned(Cell pointer, size_t alignment);
  void claim_alignment(Cell pointer, size_t alignment);
  /// The pointer as an integer of 64 bits.
  Cell as_integer(Cell pointer);
  /// The other way round. A number that could be taken for a pointer, and is none, gives an unknown one.
  Cell as_pointer(Cell integer);
  /// The real address: of a pointer to an object with a position, or of one that has no object.
  std::optional<Bits> position_of(Bits pointer);

  /// Begins a period, within which bytes that an `!invariant.load` reads may not be written.
  void begin_period() { ++period_; }
  bool reads_invariant = false;
  /// Those that speak of the accesses that follow.
  std::vector<ParallelLoop*> parallel_loops;

  /// Where the loans and the stack objects of a call begin.
  size_t mark() const { return views_.size(); }
  bool is_younger(const Object& object, size_t mark) const;
  /// The same address, under `terms` until `end_loans`.
  Cell lend(Cell pointer, const Terms& terms);
  /// Ends the loans from `begin` to `end`. Gives the pointers in `result` that may outlive them back to their owners.
  void end_loans(size_t begin, size_t end, Lanes* result);
  /// Throws when `pointer` was lent on the promise that nothing would be learnt of its address. A comparison with
  /// `other` teaches nothing if that comes from the same loan.
  void reveal_address(Bits pointer, Bits other = 0);

  /// A call under way that has promised to leave some memory alone. Its pointer arguments are the loans in a range.
  struct Restriction {
    Effects effects;
    size_t first_loan;
    size_t last_loan;
  };
  std::vector<Restriction> restrictions;

  /// An access to an open object, before it is made.
  struct Touch {
    Object& object;
    size_t offset;
    size_t size;
    Type lane;
    bool of_pointers;
    bool writes;
  };
  std::function<void(const Touch&)> on_touch;

 private:
  struct View {
    Object* object;
    size_t parent;  ///< Itself, for an object's own.
    Terms terms;
    std::vector<uint8_t> touched;  ///< For an exclusive loan: how each byte has been accessed, through it and not.
  };

  void charge(size_t bytes);
  Bits add_view(Object& object, size_t parent, const Terms& terms);
  /// The first view from that of `address` up to its object's own that passes `test`.
  template <class Test>
  const View* find_view(Bits address, Test test) const;
  void check_loans(Bits address, size_t offset, size_t size, unsigned kind);
  void check_invariance(Object& object, size_t offset, size_t size, bool writes) const;
  /// The pointer that an integer with an origin stands for, unless it has strayed far from its object.
  std::optional<Bits> pointer_from_origin(Cell integer);
  Cell read_word(std::span<const Byte> bytes, const Shape& shape);

  Aliasing& aliasing_;
  size_t allocated_ = 0;
  size_t period_ = 0;  ///< 0 where there are no invariant loads.
  std::deque<Object> objects_;
  std::vector<View> views_;
};

}  // namespace convfuzz::ir::machine
