#include "ir/cut/interface.hpp"

#include <bit>

#include "ir/cut/extract.hpp"

namespace convfuzz::ir {
namespace {

/// An unknown one may change what is passed, and the interpreter refuses it.
void keep_lasting(Attributes& attributes, Ranges ranges) {
  std::erase_if(attributes, [&](const Attribute& attribute) {
    if (attribute.kind == Attr::range || attribute.kind == Attr::nofpclass) return ranges == Ranges::dropped;
    return attribute.kind != Attr::unknown && attribute.kind != Attr::noalias && attribute.kind != Attr::align &&
           attribute.kind != Attr::byval;
  });
}

bool is_number(Type type) { return type.is_numeric() && type.bits <= 64; }

class InterfaceEditor {
 public:
  InterfaceEditor(Function& kernel, bool opaque_pointers)
      : kernel_(kernel), opaque_pointers_(opaque_pointers), names_(kernel) {}

  bool receive_parameters() {
    std::vector<Instruction> prologue;
    for (Value& parameter : kernel_.parameters) {
      if (parameter.type.is_pointer()) continue;
      if (!is_number(parameter.type)) return false;
      const Value narrow = parameter;
      const Type stored = storage_type(narrow.type);
      if (stored != narrow.type) parameter = Value::local(stored, names_.derive(narrow.name, "wide"));
      const Value wide = Value::local(stored, parameter.name);
      if (!is_everyday(stored)) {
        parameter = Value::local(pointer_to(stored, opaque_pointers_), names_.derive(narrow.name, "in"));
        prologue.push_back({wide.name, Op::load, stored, {parameter}});
      }
      if (stored != narrow.type) prologue.push_back({narrow.name, Op::trunc, narrow.type, {wide}});
    }
    auto& entry = kernel_.blocks[0].instructions;
    entry.insert(entry.begin(), prologue.begin(), prologue.end());
    return true;
  }

  bool deliver_results(const Names& outputs) {
    if (!is_number(kernel_.type) && !kernel_.type.is_void()) return false;
    std::optional<Value> destination;
    if (!kernel_.type.is_void() && !is_everyday(kernel_.type = storage_type(kernel_.type))) {
      destination = kernel_.parameters.emplace_back(
          Value::local(pointer_to(kernel_.type, opaque_pointers_), names_.derive(Name("%result"), "out")));
      kernel_.type = Type::none();
    }
    for (Block& block : kernel_.blocks) {
      std::vector<Instruction> edited;
      for (Instruction& instruction : block.instructions) {
        const bool returns = instruction.is(Op::ret) && !instruction.operands.empty();
        const bool stores = instruction.is(Op::store) && outputs.contains(instruction.operands[1].name);
        if ((returns || stores) && widen(instruction.operands[0], edited) && stores) repoint(instruction);
        if (returns && destination) {
          edited.push_back(make_store(instruction.operands[0], *destination));
          instruction = make_return();
        }
        edited.push_back(std::move(instruction));
      }
      block.instructions = std::move(edited);
    }
    return true;
  }

 private:
  bool widen(Value& value, std::vector<Instruction>& before) {
    if (!is_number(value.type) || storage_type(value.type) == value.type) return false;
    before.push_back({names_.derive(value.name, "wide"), Op::zext, storage_type(value.type), {value}});
    value = before.back().result();
    return true;
  }

  void repoint(Instruction& store) {
    store.operands[1].type = pointer_to(store.operands[0].type, opaque_pointers_);
    for (Value& parameter : kernel_.parameters) {
      if (parameter.name == store.operands[1].name) parameter.type = store.operands[1].type;
    }
  }

  Function& kernel_;
  bool opaque_pointers_;
  NameSource names_;
};

}  // namespace

void drop_promises(Module& module, Ranges ranges) {
  for (Function& function : module.functions) {
    function.result_attributes.clear();
    function.metadata.clear();
    std::erase_if(function.attributes, [&](const Attribute& attribute) {
      return !function.is_defined() ||
             (attribute.kind != Attr::hint && attribute.kind != Attr::personality && attribute.kind < Attr::target_cpu);
    });
    for (Value& parameter : function.parameters) keep_lasting(parameter.attributes, ranges);
    for (Block& block : function.blocks)
      std::erase_if(block.instructions, [](const Instruction& record) { return is_debug_info(record.op); });
  }
  for_each_instruction(module, [&](Instruction& instruction) {
    std::erase_if(instruction.metadata, [&](const Attachment& attachment) {
      return attachment.kind != Annotation::nontemporal &&
             (attachment.kind != Annotation::range || ranges == Ranges::dropped);
    });
    instruction.flags &= ~(kTail | kMustTail | kNoTail);
    instruction.attributes.clear();
    std::erase_if(instruction.result_attributes, [&](const Attribute& attribute) {
      return attribute.kind != Attr::range || ranges == Ranges::dropped;
    });
    for (Value& operand : instruction.operands) keep_lasting(operand.attributes, ranges);
  });
}

Attributes how_passed(Attributes attributes) {
  const bool is_copied = find(attributes, Attr::byval) != nullptr;
  std::erase_if(attributes, [&](const Attribute& attribute) {
    const Attr kind = attribute.kind;
    const std::string_view key = attribute.key.text();
    // Conventions and ways of passing that nothing else knows are kept by their spelling.
    const bool is_rare = kind == Attr::unknown && (key.ends_with("cc") || key.starts_with("swift") || key == "nest");
    return kind != Attr::convention && kind != Attr::extension && kind != Attr::sret && kind != Attr::in_register &&
           kind != Attr::byval && !(kind == Attr::align && is_copied) && !is_rare;
  });
  return attributes;
}

bool is_everyday(Type type) {
  if (type.scalable || (type.is_float() && type.bits == 16)) return false;
  const int bits = type.bits * type.lanes;
  return !type.is_vector() ||
         (type.lanes > 1 && bits >= 64 && bits <= 512 && std::has_single_bit(static_cast<unsigned>(bits)));
}

Type storage_type(Type type) {
  type.bits = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(type.bits, 8))));
  return type;
}

bool use_plain_interface(Function& kernel, const Names& outputs, bool opaque_pointers) {
  InterfaceEditor editor(kernel, opaque_pointers);
  return !kernel.variadic && editor.receive_parameters() && editor.deliver_results(outputs);
}

}  // namespace convfuzz::ir
