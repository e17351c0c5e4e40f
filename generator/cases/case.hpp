#pragma once
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "targets/configuration.hpp"

// A case is a plain value. docs/cases.md describes each field; `refusal` says whether a combination is valid.
namespace convfuzz {

/// The type of a tensor's elements. Two 4-bit elements share a byte, the first in its low half.
enum class Element : uint8_t { u4, i4, u8, i8, u16, i16, u32, i32, u64, i64, f16, bf16, f32 };

/// An elementwise operation fused before or after the convolution: a row of the table in fused_table.cpp.
struct Fused {
  /// Where the second operand comes from. `scalar` is one value that is read at run time, and `folded` has one for each
  /// channel that is known as the kernel is emitted.
  enum class Operand : uint8_t { constant, channel, tensor, scalar, folded };

  std::string name;             ///< "add", "relu", "requantize", "convert"...
  Element type = Element::i32;  ///< The result of an operation that converts; others ignore it.
  int form = 0;                 ///< Which spelling.
  Operand operand = Operand::constant;
  int value = 0;  ///< The second operand when it is constant, and otherwise the largest magnitude of its elements.
  int shift = 0;  ///< A shift count. On floats, the second operand is divided by 2 to this power.

  bool operator==(const Fused&) const = default;
};

/// What is computed.
struct Workload {
  /// Grouped and depthwise layers are `direct` with `groups` above 1. `backward_weight` is depthwise: its weight
  /// tensor is the gradient of the layer's output (O = filters, I = batch), and its result is 1 x filters x kernel.
  enum class Kind : uint8_t { direct, transposed, backward_weight };
  enum class Padding : uint8_t { zero, constant, edge };
  /// With any but `multiply`, elements are words of one-bit channels, and a product counts the bits that are set.
  enum class Product : uint8_t { multiply, xnor, xor_, and_ };
  /// `seven_bit` keeps pmaddubsw from saturating; `simple` is mostly 0, 1, -1 and powers of two; `uniform` is one such.
  /// `powers` are all positive powers of two, as in a network that shifts and never multiplies.
  enum class Values : uint8_t { any, seven_bit, simple, uniform, powers };
  enum class Pool : uint8_t { none, max, min, average };

  Kind kind = Kind::direct;
  int batch = 1;
  int channels = 1;
  int height = 1;
  int width = 1;
  int filters = 1;  ///< Of all groups together: a depthwise layer has channels x multiplier.
  int groups = 1;
  std::array<int, 2> kernel{1, 1};  ///< Each pair is height, then width.
  std::array<int, 2> stride{1, 1};
  std::array<int, 2> dilation{1, 1};
  std::array<int, 4> pad{};         ///< Top, left, bottom, right.
  std::array<int, 2> output_pad{};  ///< Of a transposed convolution.
  Padding padding = Padding::zero;  ///< `zero` pads with the input's zero point.
  int pad_value = 0;

  Element input = Element::u8;
  Element weight = Element::i8;
  Element accumulator = Element::i32;  ///< An integer one wraps.
  Product product = Product::multiply;
  int input_zero = 0;
  int weight_zero = 0;
  bool constant_weights = false;  ///< Folded into the kernel.
  Values weight_values = Values::any;

  /// Outermost first. Channels may be blocked ("NCHW8c", "OIHW2i8o4i"); a block need not divide its extent.
  std::string input_layout = "NCHW";
  std::string weight_layout = "OIHW";  ///< O is all filters; I is the channels of one group.
  std::string output_layout = "NCHW";

  std::vector<Fused> before;  ///< On the input, before it is padded.
  std::vector<Fused> after;   ///< On the accumulator. The last type is that of the output.
  Pool pool = Pool::none;     ///< After `after`, over windows that do not overlap.
  std::array<int, 2> pool_window{1, 1};
  int shuffle = 1;  ///< The groups of a channel shuffle on the output.

  bool operator==(const Workload&) const = default;
};

/// The loops of a convolution: batch, group, filter in its group, row and column, then the three that are summed.
enum class Axis : uint8_t { n, g, f, y, x, rc, ry, rx, none };
constexpr size_t kAxes = 8;

/// One value for each axis.
template <class T>
struct PerAxis : std::array<T, kAxes> {
  using std::array<T, kAxes>::operator[];
  T& operator[](Axis axis) { return (*this)[static_cast<size_t>(axis)]; }
  const T& operator[](Axis axis) const { return (*this)[static_cast<size_t>(axis)]; }
};

/// How it is computed. No field changes the result.
struct Schedule {
  enum class Algorithm : uint8_t { direct, spatial_pack, im2col, winograd };
  /// What is done with the lanes that are left when vectors do not divide their axis.
  enum class Tail : uint8_t { peel, scalar, overlap, masked, select };
  /// How padding is read. `stage` copies the input into a padded buffer first.
  enum class Border : uint8_t { select, masked, branch, stage };
  enum class Mask : uint8_t { compare, lane_mask, bits, table };
  /// How lanes that are not adjacent in memory are read and written.
  enum class Strided : uint8_t { shuffle, deinterleave, gather, scalar };
  /// The width of an integer product. `tight` is the narrowest that holds it, `tight_sum` a vector's sum of them.
  enum class Width : uint8_t { accumulator, doubled, tight, tight_sum };
  /// `halving` and `neighbours` keep the vector's width; `tree` narrows it.
  enum class Horizontal : uint8_t { tree, intrinsic, extract, halving, neighbours };
  /// The parts of a vector that fused operations run on, or the order of its lanes while they do.
  enum class Pieces : uint8_t {
    whole,
    halves,
    registers,
    even_odd,
    words,
    blended,
    lanes,
    reversed,
    padded,
    permuted,
    looked_up,
    packed,
    call
  };
  /// What happens to the flags of a fused comparison before they are used.
  enum class Conditions : uint8_t { direct, saved_bits, saved_flags, any, all, count };
  /// Fewer vector registers than the CPU has: 256 bits of AVX-512, or what SME's streaming mode allows.
  enum class Registers : uint8_t { all, narrow, streaming };
  enum class Multiply : uint8_t { plain, fmuladd, fma, shift };
  enum class Unpack : uint8_t { shifts, bitcast };
  enum class Alignment : uint8_t { element, byte, proven };
  /// Hints for the cache: the input is fetched ahead, or it and the output go past the cache.
  enum class Cache : uint8_t { plain, prefetch, nontemporal };
  enum class Size : uint8_t { normal, optsize, minsize };
  enum class FastMath : uint8_t { none, contract, reassoc, fast };
  enum class VscaleRange : uint8_t { none, exact, at_least, any };

  Algorithm algorithm = Algorithm::direct;
  /// Outermost first. A spatial loop inside a summed one puts the accumulators in memory.
  std::array<Axis, kAxes> order{Axis::n, Axis::g, Axis::f, Axis::y, Axis::x, Axis::rc, Axis::ry, Axis::rx};
  /// The outer split: how many elements of the axis one block has. It divides the extent; 0 is no split.
  PerAxis<int> block{};
  /// The inner split, unrolled: a register tile. On the vector axis it counts vectors. It need not divide the extent.
  PerAxis<int> tile{{1, 1, 1, 1, 1, 1, 1, 1}};
  int unroll = 0;  ///< Summed loops are unrolled whole, from the inside, while that makes at most this many steps.

  Axis vector = Axis::none;
  int lanes = 1;  ///< Of an accumulator.
  bool scalable = false;
  int dot = 1;                             ///< How many products one step adds to each lane.
  Axis dot_axis = Axis::rc;                ///< Where they lie when the vector axis is spatial. `dot` divides it.
  std::string reduction = "multiply_add";  ///< A row of the table in idioms.cpp.
  Width product_width = Width::accumulator;
  Multiply multiply = Multiply::plain;
  Horizontal horizontal = Horizontal::tree;  ///< How the lanes of a summed vector axis are added up.
  bool reduce_each_step = false;             ///< Rather than once, at the end.
  bool memory_accumulators = false;
  Pieces pieces = Pieces::whole;
  Conditions conditions = Conditions::direct;
  bool pool_across = false;  ///< A pooling window is one vector, and its lanes are combined as `horizontal` says.

  Tail tail = Tail::peel;
  Border border = Border::select;
  Mask mask = Mask::compare;
  Strided strided = Strided::shuffle;
  Unpack unpack = Unpack::shifts;  ///< Of 4-bit elements.
  bool compress = false;           ///< Masks of leading lanes use the intrinsics that compress and expand.
  bool interleave = false;         ///< One store for a tile whose outputs are adjacent.
  bool dynamic = false;            ///< Bounds and trip counts are read at run time.

  Alignment alignment = Alignment::element;
  bool no_wrap = false;    ///< `nsw` wherever it is proven.
  bool may_alias = false;  ///< The arguments are not `noalias`.
  Cache cache = Cache::plain;
  bool stack_scratch = false;  ///< Small temporary buffers are on the stack, and not arguments.
  bool unwindable = false;     ///< With a frame pointer and unwind tables, as for a profiler.
  bool debug_info = false;
  Registers registers = Registers::all;
  Size size = Size::normal;
  FastMath fast_math = FastMath::none;
  VscaleRange vscale_range = VscaleRange::none;

  bool operator==(const Schedule&) const = default;
};

struct Case {
  Workload workload;
  Schedule schedule;
  Configuration configuration;
  uint32_t seed = 0;  ///< Of the inputs and of constant weights.

  bool operator==(const Case&) const = default;
};

}  // namespace convfuzz
