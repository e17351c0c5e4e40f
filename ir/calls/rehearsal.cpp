#include "ir/calls/rehearsal.hpp"

#include "ir/cut/interface.hpp"
#include "ir/edit/edit.hpp"
#include "ir/interpreter/machine.hpp"
#include "support/random.hpp"

namespace convfuzz::ir {
namespace {

using machine::Cell;
using machine::Lanes;

// How far a pointer may be followed back and forward.
constexpr size_t kBehind = 1024;
constexpr size_t kAhead = 256 << 10;
constexpr size_t kMostObjects = 600;
constexpr char kUntouched = 0x5a;

bool steers(const Instruction& user, size_t operand) {
  const Op op = user.op;
  if (op == Op::getelementptr || divides_integers(op) || (op >= Op::memcpy && op <= Op::memset)) return operand > 0;
  if (op == Op::extractelement || op == Op::insertelement) return operand + 1 == user.operands.size();
  return op == Op::br || op == Op::switch_ || op == Op::lane_mask || op == Op::alloca || op == Op::assume ||
         op == Op::call || op == Op::invoke;
}

/// Of an integer the low byte is enough, as from a NEON reduction, whose result is declared wider than it is.
bool has_known_lane(const Lanes& value, Type lane) {
  const Bits needed = lane.is_float() ? ~(Bits{1} << (lane.bits - 1)) : 0xff;
  return std::ranges::any_of(value,
                             [&](Cell cell) { return !cell.poison && (cell.address || (cell.unknown & needed) == 0); });
}

}  // namespace

Bits Scenario::size_at(Place place) const {
  if (size_seed == 0) return size;
  Random random(place.hash() ^ size_seed);
  return random.percent(25)   ? size
         : random.percent(40) ? random.between(0, std::min(size, 4))
                              : random.between(1, size);
}

class Stage::Run {
 public:
  Run(const Stage& stage, const Function& function, const Scenario& scenario, size_t work)
      : stage_(stage),
        function_(function),
        scenario_(scenario),
        machine_(stage.module_, stage.environment_, choices_, work) {
    machine_.memory.on_touch = [this](const machine::Memory::Touch& touch) { supply(touch); };
  }

  Rehearsal call(const std::function<bool(const Block*)>& wanted) {
    machine_.on_block = [&](const machine::Routine& routine, size_t block, const std::vector<Lanes>& registers) {
      note_values(routine.blocks[block], registers);
      if (result_.blocks.insert(&routine.function->blocks[block]).second && wanted)
        note_hints(routine, routine.blocks[block].back(), registers, wanted);
    };
    result_.end = machine::attempt([&] {
      machine_.check_module();
      // The parameters' own come first, as their slots do.
      for (size_t index = 0; index < function_.parameters.size(); ++index) open(parameter_place(index).object, 0);
      std::vector<Lanes> arguments;
      for (const Value& parameter : function_.parameters) {
        loading_ = &parameter;
        const machine::Shape& shape = machine_.shapes[held_as(parameter.type)];
        arguments.push_back(machine_.memory.load({made_[arguments.size()].object->address}, shape, 1));
        if (held_as(parameter.type) != parameter.type)
          arguments.back()[0].bits = truncate(arguments.back()[0].bits, parameter.type.bits);
      }
      loading_ = nullptr;
      machine_.call(function_, std::move(arguments));
      if (machine_.has_changed_variables()) machine::unsupported("a store to a variable");
      result_.returned = true;
      return 0;
    });
    result_.end.work = machine_.spent();
    if (result_.returned) result_.inputs = slots();
    return std::move(result_);
  }

 private:
  struct Made {
    machine::Object* object;
    uint64_t id;
    size_t origin;
    Slot slot;  ///< As it was before the call.
    std::vector<bool> touched;
  };

  size_t open(uint64_t id, size_t origin) {
    if (made_.size() == kMostObjects) machine::unsupported("more pointers than the budget");
    machine::Object& object = machine_.memory.allocate(machine::Object::Home::global, 0, 4096);
    object.size = origin + kAhead;
    object.is_open = true;
    made_.push_back({&object, id, origin, {.offset = origin}});
    return indices_[&object] = made_.size() - 1;
  }

  Link link_from(Place place, size_t at) {
    if (scenario_.spacing == 0) return {at, open(place.pointee().object, kBehind), kBehind};
    if (!shared_) shared_ = open(0, kBehind);
    return {at, *shared_, kBehind + scenario_.spacing * pointers_++};
  }

  Bits draw(Type lane, Place place, bool is_vector) const {
    const bool is_loaded = loading_ == nullptr;
    const bool is_size =
        lane.is_integer() && stage_.steering_.contains(loader()) && !(is_loaded && scenario_.steers_by_data);
    if (!is_size)
      return draw_lane(lane, scenario_.style, scenario_.seed, place.hash(), stage_.constants_.at(&function_));
    return is_vector ? place.hash() % (scenario_.size + 1) : scenario_.size_at(place);
  }

  const void* loader() const {
    return loading_ != nullptr ? static_cast<const void*>(loading_) : machine_.current_step()->source;
  }

  void supply(const machine::Memory::Touch& touch) {
    const size_t index = indices_.at(&touch.object), end = touch.offset + touch.size;
    if (made_[index].touched.size() < end) {
      made_[index].touched.resize(end);
      made_[index].slot.bytes.resize(end, kUntouched);
    }
    const Type lane = touch.lane.bits % 8 == 0 ? touch.lane : Type::integer(8);
    const size_t step = static_cast<size_t>(lane.bits) / 8;
    const Place first{made_[index].id, static_cast<int64_t>(touch.offset - made_[index].origin)};
    if (!touch.writes) loaded_from_[loader()] = first;
    for (size_t at = touch.offset; at + step <= end && !touch.writes; at += step) {
      if (made_[index].touched[at] && made_[index].touched[at + step - 1]) continue;
      const Place place = first + static_cast<int64_t>(at - touch.offset);
      const bool links = touch.of_pointers && !made_[index].touched[at] && !scenario_.pins.contains(place);
      const Link link = links ? link_from(place, at) : Link();
      Made& made = made_[index];
      if (links) made.slot.links.push_back(link);
      const Bits bits = links               ? made_[link.slot].object->address + link.offset
                        : touch.of_pointers ? 0
                                            : draw(lane, place, touch.size > step);
      for (size_t byte = 0; byte < step; ++byte) {
        if (made.touched[at + byte]) continue;
        const auto pin = links ? scenario_.pins.end() : scenario_.pins.find(place + static_cast<int64_t>(byte));
        const uint8_t value = pin != scenario_.pins.end() ? pin->second : bits >> (8 * byte) & 0xff;
        touch.object.bytes[at + byte] = {value, 0, false, links};
        made.slot.bytes[at + byte] = static_cast<char>(links ? 0 : value);
      }
    }
    std::fill_n(made_[index].touched.begin() + static_cast<ptrdiff_t>(touch.offset), touch.size, true);
  }

  /// A pointer parameter gets the memory that it leads to as its own slot, where it is the only one to lead there.
  Call slots() {
    std::vector<size_t> places(made_.size());
    std::vector<size_t> order;
    for (size_t index = 0; index < made_.size(); ++index) {
      Slot& slot = made_[index].slot;
      const machine::Usage& usage = made_[index].object->usage;
      slot.bytes.resize(std::max({slot.bytes.size(), usage.end,
                                  slot.offset + (index == shared_ ? scenario_.spacing * pointers_ : 0)}),
                        kUntouched);
      const bool is_pointer = index < function_.parameters.size() && function_.parameters[index].type.is_pointer();
      slot.holds_pointer = is_pointer && (slot.links.empty() || shared_);
      const size_t own = is_pointer && !slot.holds_pointer ? slot.links[0].slot : index;
      if (index >= function_.parameters.size() && order[places[index]] == index) continue;
      places[own] = order.size();
      order.push_back(own);
    }
    Call call;
    for (const size_t index : order) {
      for (Link& link : call.emplace_back(std::move(made_[index].slot)).links) link.slot = places[link.slot];
    }
    return call;
  }

  void note_values(const std::vector<machine::Step>& steps, const std::vector<Lanes>& registers) {
    if (complete_.contains(&steps)) return;
    bool all = true;
    for (const machine::Step& step : steps) {
      const bool gives = step.result != nullptr && step.result->cells > 0;
      const bool is_defined =
          gives ? has_known_lane(registers[step.slot], step.result->lane)
                : step.slots.empty() || has_known_lane(registers[step.slots[0]], step.shapes[0]->lane);
      if (is_defined) result_.defined.insert(step.source);
      all = all && is_defined;
    }
    if (all) complete_.insert(&steps);
  }

  /// The pins that would make an operand equal to `lanes` plus `change`, if it is only an input under some casts.
  Pins pins_for(const machine::Routine& routine, const Value& operand, const Lanes& lanes, int change) const {
    const auto& definitions = stage_.definitions_.at(routine.function);
    const Value* value = &operand;
    auto source = definitions.find(value->name);
    for (; source != definitions.end() && !source->second->verbatim &&
           (is_cast(source->second->op) || source->second->op == Op::freeze);
         source = definitions.find(value->name))
      value = source->second->operands.data();
    const auto parameter = std::ranges::find(routine.function->parameters, value->name, &Value::name);
    const auto place = loaded_from_.find(source != definitions.end() ? static_cast<const void*>(source->second)
                                         : parameter != routine.function->parameters.end() ? &*parameter
                                                                                           : nullptr);
    Pins pins;
    const size_t bytes = static_cast<size_t>(storage_type(value->type).bits) / 8;
    if (place == loaded_from_.end() || bytes > 8 || value->type.is_float()) return pins;
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      if (!lanes[lane].known() || (value->type.kind == Type::Kind::pointer && lanes[lane].bits + change != 0))
        return {};
      pins.set(place->second + static_cast<int64_t>(lane * bytes), lanes[lane].bits + change, bytes);
    }
    return pins;
  }

  /// Each comparison that a condition is made of gives hints, and so do all its equalities together.
  void explain(const machine::Routine& routine, const Value& condition, const std::vector<Lanes>& registers, int depth,
               Pins& together, std::vector<Pins>& each) {
    const auto source = stage_.definitions_.at(routine.function).find(condition.name);
    if (depth == 0 || source == stage_.definitions_.at(routine.function).end() || each.size() > 24) return;
    const Instruction& test = *source->second;
    if (test.verbatim || test.op == Op::phi || test.op == Op::load) return;
    for (size_t side = 0; test.op == Op::icmp && side < 2; ++side) {
      const Value& other = test.operands[1 - side];
      const Lanes lanes = other.is_local() ? registers[routine.slots.at(other.name)] : machine_.constant(other);
      const bool is_equality = test.predicate == Predicate::eq || test.predicate == Predicate::ne;
      for (const int change : is_equality ? std::vector{0} : std::vector{-1, 0, 1}) {
        Pins pins = pins_for(routine, test.operands[side], lanes, change);
        if (is_equality && side == 0) together.add(pins);
        if (!pins.empty()) each.push_back(std::move(pins));
      }
    }
    for (const Value& operand : test.operands) explain(routine, operand, registers, depth - 1, together, each);
  }

  void note_hints(const machine::Routine& routine, const machine::Step& last, const std::vector<Lanes>& registers,
                  const std::function<bool(const Block*)>& wanted) {
    if (last.slots.empty() || (last.op != Op::br && last.op != Op::switch_)) return;
    const Value& condition = last.source->operands[0];
    const Bits taken = registers[last.slots[0]].at(0).bits;
    for (size_t way = 0; way < last.targets.size(); ++way) {
      const Block* target = &routine.function->blocks.at(last.targets[way]);
      if (!wanted(target) || (last.op == Op::br && way == (taken != 0 ? 0 : 1))) continue;
      Pins together;
      std::vector<Pins> each;
      if (last.op == Op::br) explain(routine, condition, registers, 8, together, each);
      if (last.op == Op::switch_ && way > 0) together = pins_for(routine, condition, registers[last.slots[way]], 0);
      if (!together.empty() && std::ranges::count(each, together) == 0) each.push_back(together);
      for (Pins& pins : each) result_.hints.emplace_back(target, std::move(pins));
    }
  }

  const Stage& stage_;
  const Function& function_;
  const Scenario& scenario_;
  machine::Choices choices_;
  machine::Machine machine_;
  std::deque<Made> made_;
  std::unordered_map<const machine::Object*, size_t> indices_;
  std::optional<size_t> shared_;
  size_t pointers_ = 0;
  const Value* loading_ = nullptr;  ///< The parameter whose value is being made.
  std::unordered_map<const void*, Place> loaded_from_;
  std::unordered_set<const void*> complete_;  ///< The blocks of which every step is `defined`.
  Rehearsal result_;
};

Stage::Stage(const Module& module, const Environment& environment) : module_(module), environment_(environment) {
  for (const Function& function : module.functions) {
    auto& definitions = definitions_[&function];
    constants_[&function] = constants_of(function);
    std::vector<Name> pending;
    for_each_instruction(function, [&](const Instruction& instruction) {
      if (instruction.name) definitions[instruction.name] = &instruction;
      for (size_t index = 0; index < instruction.operands.size(); ++index) {
        if (steers(instruction, index)) pending.push_back(instruction.operands[index].name);
      }
    });
    for (Names seen; !pending.empty();) {
      const Name name = pending.back();
      pending.pop_back();
      if (!name || !seen.insert(name).second) continue;
      const auto parameter = std::ranges::find(function.parameters, name, &Value::name);
      if (parameter != function.parameters.end()) steering_.insert(&*parameter);
      const auto source = definitions.find(name);
      if (source == definitions.end()) continue;
      steering_.insert(source->second);
      if (source->second->op != Op::load) for_each_use(*source->second, [&](Name used) { pending.push_back(used); });
    }
  }
}

Rehearsal Stage::rehearse(const Function& function, const Scenario& scenario, size_t work,
                          const std::function<bool(const Block*)>& wanted) const {
  return Run(*this, function, scenario, work).call(wanted);
}

}  // namespace convfuzz::ir
