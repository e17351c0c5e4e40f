#include "ir/whole/instrument.hpp"

#include <bit>

#include "ir/edit/edit.hpp"
#include "ir/model/arithmetic.hpp"
#include "ir/text/special.hpp"
#include "ir/whole/noise.hpp"
#include "ir/whole/stubs.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

using hooks::Access;

constexpr Type kWord = Type::integer(64);
constexpr size_t kMostTouchedLeaves = 64;
// What an access of unknown extent may reach: one by a vector of indices, and any other.
constexpr size_t kIndexedBytes = 4096, kOpaqueBytes = 64;

hooks::Lane lane_code(Type type) {
  using hooks::Lane;
  if (type.kind == Type::Kind::pointer) return Lane::pointer;
  if (type.is_float())
    return static_cast<Lane>(static_cast<int>(Lane::f16) + static_cast<int>(type.kind) -
                             static_cast<int>(Type::Kind::half));
  return !type.is_integer()    ? Lane::i8
         : type.bits % 64 == 0 ? Lane::i64
         : type.bits == 32     ? Lane::i32
         : type.bits == 16     ? Lane::i16
                               : Lane::i8;
}

Value word(uint64_t number) { return Value::number(kWord, number); }

class Instrumenter {
 public:
  Instrumenter(const Module& module, const Flow& flow, const Environment& environment)
      : flow_(flow), layout_(module, environment), nodes_(module) {
    for (const Flow::Test& test : flow.tests) tests_.emplace(test.instruction, tests_.size());
  }

  /// The new instructions of a block. `keep` appends an old one.
  std::vector<Instruction> rewrite(size_t index, const std::function<void(const Instruction&, Insertion&)>& keep) {
    const Flow::BlockFacts& facts = flow_.blocks[index];
    const std::vector<Instruction>& all = facts.block->instructions;
    if (facts.block == facts.function->blocks.data()) enter(*facts.function);
    const Value arrival = arrival_at(facts);
    const auto rest =
        std::ranges::find_if(all, [](const Instruction& first) { return first.op != Op::phi && !is_pad(first.op); });
    out_.instructions.insert(out_.instructions.end(), all.begin(), rest);
    hook(CONVFUZZ_BLOCK, {word(index), word(facts.function->is_harness() ? 1 : all.size()), arrival});
    for (const Value& parameter :
         facts.block == facts.function->blocks.data() ? facts.function->parameters : std::vector<Value>())
      honour_attributes(parameter);
    for (const Instruction& instruction : std::span(rest, all.end())) {
      if (is_debug_info(instruction.op)) continue;
      before(instruction);
      keep(instruction, out_);
      out_.instructions.back().flags &= ~(kTail | kMustTail);
      after(instruction);
    }
    return std::exchange(out_.instructions, {});
  }

 private:
  void enter(const Function& function) {
    types_.clear();
    predecessors_.clear();
    std::map<hooks::Lane, int> loaded;
    for (const Value& parameter : function.parameters) types_[parameter.name] = parameter.type;
    for (const Block& block : function.blocks) {
      for (const Instruction& instruction : block.instructions) {
        types_[instruction.name] = instruction.type;
        if (instruction.op == Op::load && instruction.type.is_numeric()) ++loaded[lane_code(instruction.type)];
        for (const Value& operand : instruction.operands) {
          if (is_terminator(instruction.op) && operand.is_label()) predecessors_[operand.name].push_back(block.label);
        }
      }
    }
    const auto most = std::ranges::max_element(loaded, {}, [](const auto& entry) { return entry.second; });
    usual_lane_ = most == loaded.end() ? hooks::Lane::i8 : most->first;
  }

  Value arrival_at(const Flow::BlockFacts& facts) {
    if (!facts.heads) return word(hooks::kEntered);
    const Flow::Loop& loop = flow_.loops[*facts.heads];
    Instruction phi{{}, Op::phi, kWord};
    for (const Name from : predecessors_[facts.block->label]) {
      const bool is_bounded = loop.is_bounded || facts.function->is_harness();
      phi.operands.push_back(word(!loop.latches.contains(from) ? hooks::kEntered
                                  : is_bounded                 ? hooks::kRound
                                                               : hooks::kRoundUnbounded));
      phi.operands.push_back(Value::label(from));
    }
    return out_.add(std::move(phi));
  }

  void hook(std::string_view name, std::vector<Value> arguments) {
    out_.instructions.push_back(
        {.op = Op::call, .operands = std::move(arguments), .callee = Name(fmt::format("@{}", name))});
  }

  Value as_word(const Value& value, Op extension = Op::zext) {
    return out_.cast(value.type.is_pointer() ? Op::ptrtoint
                     : value.type.bits > 64  ? Op::trunc
                                             : extension,
                     value, kWord);
  }

  void touch(const Value& address, const Value& bytes, Access access, size_t alignment,
             const Value& mask = word(~uint64_t{0})) {
    access.alignment_bits = std::countr_zero(std::max<size_t>(alignment, 1));
    hook(CONVFUZZ_TOUCH, {as_word(address), as_word(bytes), word(std::bit_cast<uint64_t>(access)), mask});
  }

  Access access_of(const Instruction& instruction, Type type, uint8_t effects) const {
    const auto load = flow_.loads.find(&instruction);
    if (load == flow_.loads.end() || type.element() != instruction.type.element())
      return {0, lane_code(type), {}, effects};
    return {load->second.site, lane_code(load->second.lane), load->second.role, effects};
  }

  void touch_value(const Instruction& instruction, const Value& pointer, Type type, uint8_t effects) {
    const auto leaves = layout_.leaves(type, kMostTouchedLeaves);
    const Value address = as_word(pointer);
    if (!leaves)
      return touch(address, word(layout_.bytes(type).value_or(kOpaqueBytes)),
                   {0, lane_code(layout_.first_lane(type)), {}, effects}, instruction.alignment);
    for (const Leaf& leaf : *leaves) {
      // With no alignment stated, it is that of the type.
      const size_t bytes = layout_.bytes(leaf.type).value_or(0), natural = std::bit_ceil(bytes);
      touch(leaf.offset == 0 ? address : out_.binary(Op::add, address, word(leaf.offset)), word(bytes),
            access_of(instruction, leaf.type, effects),
            leaf.offset != 0             ? 1
            : instruction.alignment != 0 ? instruction.alignment
                                         : natural);
    }
  }

  /// The memory that a pointer promises to lead to must be there, since a compiler may read it.
  void honour_attributes(const Value& pointer) {
    size_t bytes = 1, alignment = stated_alignment(pointer.attributes);
    uint8_t effects = 0;
    hooks::Lane lane = hooks::Lane::i8;
    for (const Attribute& attribute : pointer.attributes) {
      const auto numbers = attribute.numbers();
      const bool is_size = attribute.kind == Attr::dereferenceable || attribute.kind == Attr::dereferenceable_or_null;
      if (is_size && numbers && !numbers->empty()) bytes = std::max<size_t>(bytes, numbers->front());
      if (attribute.kind != Attr::sret && attribute.kind != Attr::byval) continue;
      const Type type = pointee_of(attribute, pointer.type).value_or(Type::unknown());
      bytes = std::max(bytes, layout_.bytes(type).value_or(kOpaqueBytes));
      alignment = std::max(alignment, std::min(std::bit_ceil(bytes), kOpaqueBytes));
      if (attribute.kind != Attr::sret) effects = hooks::kReads, lane = lane_code(layout_.first_lane(type));
    }
    const bool is_copy = effects != 0 && !is_at_call_;
    if (pointer.type.is_pointer() && (bytes > 1 || alignment > 1) && !is_copy)
      touch(pointer, word(bytes), {0, lane, {}, effects}, alignment);
  }

  std::vector<Bits> numbers_of(const Instruction& instruction, Annotation kind) {
    std::vector<Bits> numbers;
    const auto found = std::ranges::find(instruction.metadata, kind, &Attachment::kind);
    if (found == instruction.metadata.end() || nodes_[found->node] == nullptr) return numbers;
    for (const NodeItem& item : *nodes_[found->node]) numbers.push_back(item.value.bits);
    return numbers;
  }

  void limit_range(const Instruction& load) {
    std::vector<Bits> range = numbers_of(load, Annotation::range);
    int bits = load.type.bits;
    if (const auto facts = flow_.loads.find(&load); facts != flow_.loads.end() && facts->second.argument != nullptr) {
      const Attribute* stated = find(facts->second.argument->attributes, Attr::range);
      const auto numbers = stated != nullptr ? stated->numbers() : std::nullopt;
      if (numbers) range.assign(numbers->begin(), numbers->end());
      bits = facts->second.argument->type.bits;
    }
    if (range.size() >= 2 && bits <= 64)
      hook(CONVFUZZ_LIMIT, {word(range[0]), word(truncate(range[1] - range[0], bits))});
  }

  void touch_masked(const Instruction& call, size_t at, Type type, uint8_t effects) {
    const std::vector<Value>& operands = call.operands;
    const bool is_packed = call.op == Op::expandload || call.op == Op::compressstore;
    const bool states_alignment = operands.size() == 4;
    const Value pointer = Insertion::plain(operands[at]),
                mask = Insertion::plain(operands[at + (states_alignment ? 2 : 1)]);
    const size_t alignment = states_alignment ? operands[at + 1].bits : stated_alignment(operands[at].attributes);
    const Access access = access_of(call, type, effects);
    const size_t bytes = layout_.bytes(type).value_or(0), lane_bytes = std::max(type.bits / 8, 1),
                 lanes = bytes / lane_bytes;
    const auto lane_of = [&](const Value& vector, size_t lane) {
      return out_.add({{}, Op::extractelement, vector.type.element(), {vector, word(lane)}});
    };
    if (pointer.type.is_vector()) {
      for (size_t lane = 0; lane < lanes; ++lane)
        touch(lane_of(pointer, lane), word(lane_bytes), access, alignment, as_word(lane_of(mask, lane)));
    } else if (is_packed || type.scalable || lanes > 64 || hooks::bytes_of(access.lane) != lane_bytes) {
      touch(pointer, word(bytes),
            {access.site, access.lane, access.role, static_cast<uint8_t>(effects | hooks::kReads)}, 1);
    } else {
      touch(pointer, word(bytes), access, alignment, as_word(out_.cast(Op::bitcast, mask, Type::integer(type.lanes))));
    }
  }

  /// A target's intrinsic, an atomic or a function of the C library, of which only the types are known.
  void touch_opaque(const Instruction& instruction) {
    size_t bytes = 0;
    std::optional<Type> lane;
    const auto carry = [&](Type type) {
      if (type.kind == Type::Kind::pointer || type.is_void() || (!type.is_vector() && type.is_numeric() && bytes > 0))
        return;
      bytes += layout_.bytes(type).value_or(0);
      if (!lane && type.bits != 1) lane = layout_.first_lane(type);
    };
    carry(instruction.type);
    const bool stores = bytes == 0 || instruction.op != Op::target_intrinsic;
    for (const Value& operand : instruction.operands) {
      if (instruction.type.is_void()) carry(operand.type);
    }
    const std::string_view name = instruction.callee.text();
    if (contains(name, "gather") || contains(name, "scatter")) bytes = kIndexedBytes;
    const bool is_atomic = instruction.op != Op::target_intrinsic && !is_call(instruction.op);
    if (!is_atomic && instruction.op != Op::target_intrinsic) bytes = kOpaqueBytes;
    const Access access{0,
                        lane_code(lane.value_or(Type::integer(8))),
                        {},
                        static_cast<uint8_t>(hooks::kReads | (stores ? hooks::kWrites : 0))};
    for (const Value& operand : instruction.operands) {
      const Value pointer = instruction.verbatim ? Value::local(types_[operand.name], operand.name) : operand;
      if (pointer.type.is_pointer())
        touch(pointer, word(bytes == 0 ? kOpaqueBytes : bytes), access, is_atomic ? hooks::bytes_of(access.lane) : 1);
    }
  }

  void before(const Instruction& instruction) {
    const std::vector<Value>& operands = instruction.operands;
    const Op op = instruction.op;
    if (instruction.verbatim || op == Op::target_intrinsic || op == Op::atomicrmw || op == Op::cmpxchg)
      return touch_opaque(instruction);
    if (flow_.local_accesses.contains(&instruction)) return;
    switch (op) {
      case Op::load:
        limit_range(instruction);
        return touch_value(instruction, operands[0], instruction.type, hooks::kReads);
      case Op::store: return touch_value(instruction, operands[1], operands[0].type, hooks::kWrites);
      case Op::masked_load:
      case Op::masked_gather:
      case Op::expandload: return touch_masked(instruction, 0, instruction.type, hooks::kReads);
      case Op::masked_store:
      case Op::masked_scatter:
      case Op::compressstore: return touch_masked(instruction, 1, operands[0].type, hooks::kWrites);
      case Op::unreachable: return hook(CONVFUZZ_REQUIRE, {word(0)});
      case Op::assume:
        if (instruction.assumes_alignment()) touch(operands[1], word(1), {}, operands[2].bits);
        return hook(CONVFUZZ_REQUIRE, {as_word(operands[0])});
      case Op::switch_: return note_test(instruction, word(0), word(0));
      default: break;
    }
    if (divides_integers(op) && !instruction.type.is_vector() && operands[1].is_local())
      hook(CONVFUZZ_REQUIRE, {as_word(out_.compare(Predicate::ne, operands[1], Value::zero(instruction.type)))});
    const std::string_view callee = op == Op::call ? instruction.callee.text() : "";
    if ((op >= Op::memcpy && op <= Op::memset) ||
        (has(std::array{"@memcpy", "@memmove", "@memset"}, callee) && operands.size() == 3)) {
      if (operands[1].type.is_pointer())
        touch(operands[1], operands[2], {0, usual_lane_, {}, hooks::kReads}, stated_alignment(operands[1].attributes));
      touch(operands[0], operands[2], {0, usual_lane_, {}, hooks::kWrites}, stated_alignment(operands[0].attributes));
    } else if (has(std::array{"@memcmp", "@bcmp"}, callee) && operands.size() == 3) {
      for (const size_t at : {0, 1}) touch(operands[at], operands[2], {0, hooks::Lane::i8, {}, hooks::kReads}, 1);
    } else if (op == Op::call && is_harmless_library_function(instruction.callee) && callee != "@free" &&
               callee != "@realloc") {
      touch_opaque(instruction);
    } else if (op == Op::call) {
      is_at_call_ = true;
      for (const Value& argument : instruction.arguments()) honour_attributes(argument);
      is_at_call_ = false;
    }
  }

  void after(const Instruction& instruction) {
    if (instruction.is(Op::icmp) && tests_.contains(&instruction))
      note_test(instruction, as_word(instruction.operands[1], Op::sext), as_word(instruction.result()));
    if (!instruction.is(Op::load) || !instruction.type.is_pointer()) return;
    const std::vector<Bits> bytes = numbers_of(instruction, Annotation::dereferenceable),
                            alignment = numbers_of(instruction, Annotation::align);
    if (!bytes.empty() || !alignment.empty())
      touch(instruction.result(), word(bytes.empty() ? 1 : bytes[0]), {}, alignment.empty() ? 1 : alignment[0]);
  }

  void note_test(const Instruction& test, const Value& right, const Value& outcome) {
    if (tests_.contains(&test))
      hook(CONVFUZZ_TEST, {word(tests_[&test]), as_word(test.operands[0], Op::sext), right, outcome});
  }

  const Flow& flow_;
  TypeLayout layout_;
  Nodes nodes_;
  std::unordered_map<const Instruction*, size_t> tests_;
  Insertion out_;
  bool is_at_call_ = false;
  // Of the function at hand.
  std::unordered_map<Name, Type> types_;
  std::unordered_map<Name, std::vector<Name>> predecessors_;
  hooks::Lane usual_lane_ = hooks::Lane::i8;
};

}  // namespace

std::string instrumented(const Callable& callable, const Flow& flow, const Environment& environment, Noise noise) {
  Module copy = callable.module;
  Instrumenter instrumenter(callable.module, flow, environment);
  std::unordered_map<Name, Name> names;
  size_t index = 0;
  for (size_t at = 0; at < copy.functions.size(); ++at) {
    Function& function = copy.functions[at];
    if (!function.is_defined()) continue;
    if (!function.is_harness()) names[function.name] = harness_name("copy", function.name);
    const NoiseMaker maker(callable.module, callable.module.functions[at], environment);
    for (Block& block : function.blocks) {
      block.instructions = instrumenter.rewrite(index++, [&](const Instruction& instruction, Insertion& out) {
        noise == Noise::added ? maker.add(instruction, out) : out.instructions.push_back(instruction);
      });
    }
    drop_attributes(function.attributes,
                    {Attr::readnone, Attr::readonly, Attr::writeonly, Attr::memory, Attr::argmemonly});
  }
  Callable::Table table(callable.entries.size());
  std::iota(table.begin(), table.end(), size_t{0});
  return rename_globals(copy.text(), names) + callable.entry_table(table) +
         "declare void @" CONVFUZZ_TOUCH "(i64, i64, i64, i64)\ndeclare void @" CONVFUZZ_LIMIT
         "(i64, i64)\n"
         "declare void @" CONVFUZZ_BLOCK "(i64, i64, i64)\ndeclare void @" CONVFUZZ_TEST
         "(i64, i64, i64, i64)\n"
         "declare void @" CONVFUZZ_REQUIRE "(i64)\ndeclare i64 @" CONVFUZZ_NOISE "(i64)\n";
}

}  // namespace convfuzz::ir
