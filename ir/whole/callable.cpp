#include "ir/whole/callable.hpp"

#include "ir/cut/extract.hpp"
#include "ir/cut/interface.hpp"
#include "ir/whole/descriptors.hpp"
#include "ir/whole/hooks.hpp"
#include "ir/whole/stubs.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

constexpr size_t kMostPassedLeaves = 256, kMostVariableLeaves = 16, kLargestVariable = size_t{64} << 20;

// {0} is the type of a lane, {1} a pointer to one, and {2} a pointer to a byte.
constexpr std::string_view kCopyFunction =
    R"(define internal void @harness.copy.{0}({2} %to, {2} %from, i64 %lanes) noinline optnone {{
entry:
  %first.to = bitcast {2} %to to {1}
  %first.from = bitcast {2} %from to {1}
  br label %lane
lane:
  %i = phi i64 [ 0, %entry ], [ %next, %lane ]
  %at.to = getelementptr {0}, {1} %first.to, i64 %i
  %at.from = getelementptr {0}, {1} %first.from, i64 %i
  %value = load volatile {0}, {1} %at.from, align 1
  store volatile {0} %value, {1} %at.to, align 1
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %lanes
  br i1 %done, label %exit, label %lane
exit:
  ret void
}}
)";

std::string spelled(const Attributes& attributes) {
  std::string text;
  for (const Attribute& attribute : attributes)
    text += fmt::format("{}{} ", attribute.key.text(), attribute.argument.text());
  return text;
}

/// Memory holds whole bytes.
Type held_in_frame(Type type) {
  if (!type.is_integer()) return type;
  return type.bits <= 64 ? storage_type(type) : type.with_element(Type::integer((type.bits + 63) / 64 * 64));
}

class EntryWriter {
 public:
  EntryWriter(const Module& module, const Environment& environment)
      : layout_(module, environment), opaque_pointers_(uses_opaque_pointers(module)) {
    for (const Function& function : module.functions)
      for_each_reference(function, [&](Name name) { references_[function.name].insert(name); });
    for (const Variable& variable : module.variables) {
      for_each_reference(variable, [&](Name name) { references_[variable.name].insert(name); });
      // A pointer that is set already leads to something of the module's own, such as a function.
      const bool is_set =
          variable.initial.kind != Value::Kind::zero && variable.initial.type.contains(&Type::is_pointer);
      if (!variable.constant && variable.role() == Variable::Role::data && !is_set) variables_.push_back(&variable);
    }
  }

  /// Nothing for a function whose arguments cannot be kept in memory.
  std::optional<Entry> write(const Function& callee) {
    Entry entry{Name(fmt::format("{}{}", kEntryPrefix, entries_)), callee.name};
    entry.is_public = !std::ranges::any_of(callee.result_attributes, [](const Attribute& attribute) {
      return attribute.key == Name("internal") || attribute.key == Name("private");
    });
    body_.clear();
    frame_size_ = 0;
    frame_.clear();
    std::vector<std::string> arguments;
    for (const Value& parameter : callee.parameters) {
      const auto leaves = layout_.leaves(parameter.type, kMostPassedLeaves);
      if (!leaves) return std::nullopt;
      std::string value = "undef";
      const size_t before = arguments.size();
      for (const Leaf& leaf : *leaves) {
        if (entry.offsets.size() == before) entry.offsets.push_back(frame_size_);
        const std::string part = load_leaf(leaf.type);
        value = leaf.indices.empty() ? part
                                     : add(fmt::format("insertvalue {} {}, {} {}{}", parameter.type.text(), value,
                                                       leaf.type.text(), part, leaf.indices));
      }
      entry.offsets.resize(before + 1);
      arguments.push_back(
          fmt::format("{} {}{}", parameter.type.text(), spelled(how_passed(parameter.attributes)), value));
    }
    const auto results = callee.type.is_void() ? std::vector<Leaf>() : layout_.leaves(callee.type, kMostPassedLeaves);
    if (!results) return std::nullopt;
    std::string copies_out;
    for (const Variable* variable : variables_reached_from(callee.name)) copy_variable(*variable, copies_out);
    const std::string call = fmt::format("call {}{} {}({}) noinline", spelled(how_passed(callee.result_attributes)),
                                         (callee.variadic ? callee.signature() : callee.type).text(),
                                         callee.name.text(), fmt::join(arguments, ", "));
    body_ += fmt::format("  {}{}\n", callee.type.is_void() ? "" : "%result = ", call);
    for (const Leaf& leaf : *results) {
      store_leaf(leaf.type, leaf.indices.empty()
                                ? "%result"
                                : add(fmt::format("extractvalue {} %result{}", callee.type.text(), leaf.indices)));
    }
    // The CPU and its features decide in which registers vectors are passed.
    Attributes target = callee.attributes;
    std::erase_if(target,
                  [](const Attribute& own) { return own.kind < Attr::target_cpu || own.kind > Attr::vscale_range; });
    text += fmt::format("define void {}({} %frame) noinline optnone {}{{\nentry:\n{}{}  ret void\n}}\n",
                        entry.name.text(), bytes(), spelled(target), body_, copies_out);
    ++entries_;
    entry.frame = frame_;
    return entry;
  }

  std::string text;

 private:
  std::string pointer(Type type) const { return pointer_to(type, opaque_pointers_).text(); }
  std::string bytes() const { return pointer(Type::integer(8)); }

  std::string add(const std::string& instruction) {
    std::string name = fmt::format("%t{}", values_++);
    body_ += fmt::format("  {} = {}\n", name, instruction);
    return name;
  }

  /// The typed address, as an operand.
  std::string address(std::string_view start, size_t offset, Type type) {
    const std::string moved = add(fmt::format("getelementptr i8, {} {}, i64 {}", bytes(), start, offset));
    return pointer(type) + " " +
           (opaque_pointers_ ? moved : add(fmt::format("bitcast i8* {} to {}", moved, pointer(type))));
  }

  std::string next_slot(Type type) {
    constexpr size_t apart = 16;
    frame_.push_back(type.is_pointer() ? "ptr" : type.text());
    const size_t offset =
        std::exchange(frame_size_, frame_size_ + (layout_.bytes(type).value_or(0) + apart - 1) / apart * apart);
    return address("%frame", offset, type);
  }

  std::string load_leaf(Type type) {
    const Type held = held_in_frame(type);
    const std::string value = add(fmt::format("load volatile {}, {}, align 1", held.text(), next_slot(held)));
    return held == type ? value : add(fmt::format("trunc {} {} to {}", held.text(), value, type.text()));
  }

  void store_leaf(Type type, std::string value) {
    const Type held = held_in_frame(type);
    if (held != type) value = add(fmt::format("zext {} {} to {}", type.text(), value, held.text()));
    const std::string slot = next_slot(held);
    body_ += fmt::format("  store volatile {} {}, {}, align 1\n", held.text(), value, slot);
  }

  std::vector<const Variable*> variables_reached_from(Name function) {
    Names reached{function};
    for (std::vector pending{function}; !pending.empty() && !variables_.empty();) {
      const Name next = pending.back();
      pending.pop_back();
      std::ranges::copy_if(references_[next], std::back_inserter(pending),
                           [&](Name name) { return reached.insert(name).second; });
    }
    std::vector<const Variable*> found;
    std::ranges::copy_if(variables_, std::back_inserter(found),
                         [&](const Variable* variable) { return reached.contains(variable->name); });
    return found;
  }

  /// Fills it from the frame now, so that no call depends on an earlier one, and adds what copies it back.
  void copy_variable(const Variable& variable, std::string& copies_out) {
    const Type type = variable.initial.type;
    const size_t size = layout_.bytes(type).value_or(0);
    if (size == 0 || size > kLargestVariable) return;
    const std::string start = add(fmt::format("bitcast {} {} to {}", pointer(type), variable.name.text(), bytes()));
    if (const auto leaves = layout_.leaves(type, kMostVariableLeaves)) {
      for (const Leaf& leaf : *leaves) {
        const std::string value = load_leaf(leaf.type), place = address(start, leaf.offset, leaf.type);
        body_ += fmt::format("  store volatile {} {}, {}, align 1\n", leaf.type.text(), value, place);
        if (leaf.type.kind == Type::Kind::pointer) continue;
        body_.swap(copies_out);
        store_leaf(leaf.type, add(fmt::format("load volatile {}, {}, align 1", leaf.type.text(), place)));
        body_.swap(copies_out);
      }
      return;
    }
    Type lane = storage_type(layout_.first_lane(type));
    if (size % (lane.bits / 8) != 0) lane = Type::integer(8);
    if (copied_lanes_.insert(lane).second) text += fmt::format(kCopyFunction, lane.text(), pointer(lane), bytes());
    const std::string copy = load_leaf(pointer_to(Type::integer(8), opaque_pointers_));
    const auto call = [&](const std::string& to, const std::string& from) {
      return fmt::format("  call void @harness.copy.{0}({1} {2}, {1} {3}, i64 {4})\n", lane.text(), bytes(), to, from,
                         size / (lane.bits / 8));
    };
    body_ += call(start, copy);
    copies_out += call(copy, start);
  }

  TypeLayout layout_;
  bool opaque_pointers_;
  std::unordered_map<Name, Names> references_;
  std::vector<const Variable*> variables_;
  std::unordered_set<Type> copied_lanes_;
  size_t entries_ = 0;
  size_t values_ = 0;
  size_t frame_size_ = 0;
  std::vector<std::string> frame_;
  std::string body_;
};

}  // namespace

Module Callable::with_entries(const Table& table) const {
  Names unused;
  for (size_t index = 0; index < entries.size(); ++index) {
    if (!has(table, index)) unused.insert(entries[index].name);
  }
  Module copy = module;
  std::erase_if(copy.functions, [&](const Function& function) { return unused.contains(function.name); });
  return copy;
}

std::string Callable::entry_table(const Table& table) const {
  const std::string type = uses_opaque_pointers(module) ? "ptr" : "void (i8*)*";
  std::vector<std::string> items;
  items.reserve(table.size());
  for (const auto entry : table)
    items.push_back(fmt::format("{} {}", type, entry ? entries[*entry].name.text() : "null"));
  return fmt::format("@{} = constant [{} x {}] [{}]\n", CONVFUZZ_ENTRIES, items.size(), type, fmt::join(items, ", "));
}

Callable make_callable(const Module& module, const Environment& environment) {
  const bool has_harness = std::ranges::any_of(module.functions, &Function::is_harness) ||
                           std::ranges::any_of(module.variables, is_harness_name, &Variable::name);
  Module closed = has_harness ? without_harness(module) : module;
  add_runtime(closed);
  closed = with_stubs(std::move(closed));
  Callable callable;
  EntryWriter writer(closed, environment);
  for (const Function& function : closed.functions) {
    const Function* own = module.function(function.name);
    if (own == nullptr || !own->is_defined() || own->is_harness()) continue;
    if (auto entry = writer.write(function)) {
      callable.entries.push_back(std::move(*entry));
    } else {
      callable.obstacles.push_back(fmt::format("{} takes or gives a type that cannot be passed", function.name.text()));
    }
  }
  callable.module = parse_module(closed.text() + writer.text);
  return callable;
}

}  // namespace convfuzz::ir
