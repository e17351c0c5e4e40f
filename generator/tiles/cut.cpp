// Makes tiles of any IR.
#include <set>

#include "generator/tiles/builder.hpp"
#include "ir/edit/portable.hpp"
#include "ir/interpreter/interpreter.hpp"

namespace convfuzz::tile {
namespace {

constexpr size_t kLargestOffset = 4096;

/// It takes whatever the source has. The dialect of a batch is applied when the tile is mutated.
Dialect widest_dialect(const ir::Function& function) {
  Dialect dialect{.version = INT32_MAX, .scalable = true};
  dialect.configuration.set_vscale(4);
  for (const ir::OpInfo& row : ir::all_ops()) dialect.operations.push_back(row.op);
  ir::for_each_instruction(function, [&](const ir::Instruction& instruction) {
    if (instruction.type.is_float() && instruction.type.bits == 16) dialect.short_float = instruction.type.element();
    if (instruction.op == Op::target_intrinsic) dialect.intrinsics.insert(instruction.callee);
  });
  return dialect;
}

bool is_dataflow(const ir::Instruction& instruction) {
  const Op op = instruction.op;
  if (!ir::is_self_contained(instruction) || op == Op::phi || op == Op::call || op == Op::insertvalue) return false;
  if (op > Op::extractvalue && !is_intrinsic(op)) return false;
  const auto address = address_operand(op);
  if (!address && (instruction.type.is_void() ||
                   instruction.type.contains([](Type part) { return part.kind == Type::Kind::pointer; })))
    return false;
  for (size_t index = 0; index < instruction.operands.size(); ++index) {
    const Value& operand = instruction.operands[index];
    bool is_plain = operand.type.is_numeric() || (op == Op::extractvalue && operand.is_local());
    operand.for_each_part([&](const Value& part) {
      is_plain = is_plain && part.kind != Value::Kind::global && part.kind < Value::Kind::bytes;
    });
    if (!is_plain && index != address) return false;
  }
  return !address || accessed_type(instruction).is_numeric();
}

class Cutter {
 public:
  /// `is_tile` says that the function is as `emit` wrote it.
  Cutter(const ir::Function& function, bool is_tile, Dice random)
      : dialect_(widest_dialect(function)), is_tile_(is_tile), random_(random) {
    ir::for_each_instruction(
        function, [&](const ir::Instruction& instruction) { definitions_[instruction.name] = &instruction; });
  }

  /// The instructions must be of one block, and in its order.
  Tile translate(const std::set<const ir::Instruction*>& kept) {
    TileBuilder builder(dialect_, random_);
    bases_.clear();
    Value last;
    for (const ir::Instruction* source : kept) {
      ir::Instruction step{source->name, source->op, source->type, source->operands, source->flags, source->predicate};
      step.alignment = source->alignment;
      step.callee = source->op == Op::target_intrinsic ? source->callee : ir::Name();
      for (Value& operand : step.operands) operand.attributes.clear();
      if (address_operand(step.op) && !translate_address(step, builder)) continue;
      last = builder.replay(std::move(step));
    }
    if (last.type.is_numeric() && last.is_local()) builder.output(last);
    return builder.finish();
  }

  /// `root`, and the nearest of what leads to it within its block.
  std::set<const ir::Instruction*> cone(const ir::Block& block, const ir::Instruction& root, size_t size) const {
    std::vector<const ir::Instruction*> found{&root};
    for (size_t next = 0; next < found.size(); ++next) {
      for (const Value& operand : found[next]->operands) {
        const ir::Instruction* source = definition(operand);
        const bool is_near = source >= block.instructions.data() && source < &root && is_dataflow(*source);
        if (is_near && found.size() < size && std::ranges::count(found, source) == 0) found.push_back(source);
      }
    }
    return {found.begin(), found.end()};
  }

 private:
  const ir::Instruction* definition(const Value& value) const {
    const auto found = value.is_local() ? definitions_.find(value.name) : definitions_.end();
    return found == definitions_.end() ? nullptr : found->second;
  }

  /// Accesses at small constant distances from one pointer keep those distances.
  bool translate_address(ir::Instruction& step, TileBuilder& builder) {
    const size_t index = *address_operand(step.op);
    const bool is_masked = step.op >= Op::masked_load && step.op <= Op::masked_scatter;
    if (is_masked && step.operands.size() == 3)
      step.operands.insert(step.operands.begin() + static_cast<ptrdiff_t>(index) + 1, word(1));
    if (is_masked) step.operands.at(index + 1) = word(1);
    Value& address = step.operands[index];
    const bool is_vector = address.type.is_vector();
    Value base = address;
    Bits offset = 0;
    for (const ir::Instruction* source = definition(base); source != nullptr; source = definition(base)) {
      const bool moves = source->is(Op::getelementptr) && source->operands.size() == 2 && source->subject.is_numeric();
      if (moves && is_tile_) {
        address = source->operands[1];
        return address.type.element() == kOffset || is_vector;
      }
      if (!source->is(Op::bitcast) && !(moves && source->operands[1].kind == Value::Kind::number)) break;
      if (moves) offset += source->operands[1].bits * builder.bytes_of(source->subject);
      base = source->operands[0];
    }
    if (is_vector) return false;
    const Type type = accessed_type(step);
    const auto [known, is_new] = bases_.try_emplace(base.name);
    const Bits distance = offset - known->second.offset;
    if (is_new || !base.name || distance > 2 * builder.bytes_of(type)) {
      known->second = {offset, is_tile_ ? 0 : builder.place(type).bits};
    } else if (!is_tile_) {
      builder.place(type);
    }
    address = Value::number(kOffset, known->second.place + offset - known->second.offset);
    return true;
  }

  struct Base {
    Bits offset = 0;
    Bits place = 0;
  };

  Dialect dialect_;
  bool is_tile_;
  Dice random_;
  std::unordered_map<ir::Name, const ir::Instruction*> definitions_;
  std::unordered_map<ir::Name, Base> bases_;
};

bool stays_in_memory(const Tile& tile) {
  return std::ranges::all_of(tile.steps, [](const ir::Instruction& step) {
    const auto address = address_operand(step.op);
    return !address || step.operands[*address].bits < kLargestOffset;
  });
}

}  // namespace

std::vector<Tile> cut(const ir::Module& module, size_t most, Dice random) {
  ir::Module old = module;
  ir::use_old_constants(old);
  struct Root {
    size_t function;
    const ir::Block* block;
    const ir::Instruction* instruction;
  };
  std::vector<Root> roots;
  for (size_t index = 0; index < old.functions.size(); ++index) {
    for (const ir::Block& block : old.functions[index].blocks) {
      for (const ir::Instruction& instruction : block.instructions) {
        const bool has_vectors = std::ranges::any_of(instruction.operands, &Type::is_vector, &Value::type);
        if (has_vectors && !old.functions[index].is_harness() && is_dataflow(instruction))
          roots.push_back({index, &block, &instruction});
      }
    }
  }
  random.shuffle(roots);
  std::vector<Tile> tiles;
  std::map<size_t, Cutter> cutters;
  for (const auto& [function, block, instruction] : roots) {
    if (tiles.size() == most) break;
    Cutter& cutter = cutters.try_emplace(function, old.functions[function], false, random).first->second;
    Tile tile = cutter.translate(cutter.cone(*block, *instruction, random.pick({4, 6, 9, 14})));
    if (tile.steps.size() > 2 && stays_in_memory(tile)) tiles.push_back(std::move(tile));
  }
  return tiles;
}

Tile read(std::string_view text) {
  const ir::Module module = ir::parse_module(text);
  const auto function = std::ranges::find_if(module.functions, &ir::Function::is_defined);
  if (function == module.functions.end()) return {};
  Random random(1);
  if (function->blocks.size() != 1) {
    const std::vector<Tile> tiles = cut(module, 16, random);
    return tiles.empty() ? Tile() : std::ranges::max(tiles, {}, [](const Tile& tile) { return tile.steps.size(); });
  }
  std::set<const ir::Instruction*> kept;
  for (const ir::Instruction& instruction : function->blocks[0].instructions) {
    if (is_dataflow(instruction)) kept.insert(&instruction);
  }
  Tile tile = Cutter(*function, true, random).translate(kept);
  return stays_in_memory(tile) ? tile : Tile();
}

}  // namespace convfuzz::tile
