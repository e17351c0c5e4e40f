// A target intrinsic that has no meaning written here. The processor gives the numbers, and this file says which of
// them every right compiler gives.
#include <cmath>

#include "ir/interpreter/regrouping.hpp"
#include "ir/interpreter/targets/probe.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace convfuzz::ir::machine {
namespace {

// A question to another process takes about as long as this many lanes.
constexpr size_t kWorkOfProbe = 500;
constexpr int kSurveyTrials = 48;

/// How lanes are filled in an experiment. Saturation and comparison hide changes of a lane but at some of these.
enum class Fill { zeros, ones, least, greatest, small, any };
constexpr Fill kFills[] = {Fill::zeros, Fill::ones, Fill::least, Fill::greatest, Fill::small, Fill::any};

Bits draw_lane(Fill fill, Type type, Random& random) {
  const Bits sign = Bits{1} << (type.bits - 1);
  switch (fill) {
    case Fill::zeros: return 0;
    case Fill::ones: return truncate(~Bits{0}, type.bits);
    case Fill::least: return type.is_float() ? from_double(-HUGE_VAL, type) : sign;
    case Fill::greatest: return type.is_float() ? from_double(HUGE_VAL, type) : sign - 1;
    case Fill::small: return from_double(random.between(type.is_float() ? -8 : 0, 8), type);
    default: return truncate(random.next(), type.bits);
  }
}

/// One execution of a call.
class Question {
 public:
  explicit Question(const Inputs& in) : in_(in), probe_(*in.step.probe), name_(operation_name(*in.step.source)) {
    for (size_t index = 0; index < in.size(); ++index) {
      for (Cell& cell : operands_.emplace_back(in[index])) {
        if (!probe_.is_built_in(index)) cell = as_operand(cell, in.shape(index).lane);
        has_unknown_ = has_unknown_ || !cell.known();
        has_poison_ = has_poison_ || cell.poison;
      }
    }
  }

  Lanes answer() {
    Lanes result = run(operands_);
    std::vector<bool> open(result.size(), is_left_to_compiler());
    if (has_unknown_) {
      open = open[0] ? open : dependents();
      Random random(1);
      for (const Fill fill : {Fill::zeros, Fill::ones, Fill::any}) note_changes(result, operands_, fill, random, open);
    }
    size_t at = 0;
    for (size_t member = 0; member < (in_.result().aggregate ? in_.result().members : 1); ++member) {
      const Shape& shape = in_.result().aggregate ? *in_.result().member(member).shape : in_.result();
      for (size_t lane = 0; lane < shape.cells; ++lane, ++at) {
        if (open[at]) result[at] = has_poison_ ? kPoison : Cell::undef(shape.lane.bits);
        result[at] = is_undefined_lane(lane) ? kPoison : as_result(result[at], shape.lane);
      }
    }
    return result;
  }

 private:
  bool allows(Flags any) const { return (in_.step.flags & any) != 0; }

  Lanes run(const std::vector<Lanes>& operands) const {
    in_.machine.spend(kWorkOfProbe);
    return probe_.run(operands);
  }

  /// `opt` turns some intrinsics into plain operations, which then take every licence that those have.
  Cell as_operand(Cell cell, Type type) const {
    if (!type.is_float()) return cell;
    const bool may_fuse = allows(kContract) && cell.history.rounded_product;
    if (may_fuse || (allows(kFlushesSubnormals) && is_subnormal(cell.bits, type)))
      cell.unknown = Cell::undef(type.bits).unknown;
    return with_fast_math(cell, type, in_.step.flags);
  }

  Cell as_result(Cell cell, Type type) const {
    if (!type.is_float()) return cell;
    // Which NaN an operation gives depends on the order of its operands. A comparison's mask only looks like one.
    const bool is_nan = std::isnan(to_double(cell.bits, type)) && !contains(name_, "cmp");
    if (is_nan || (allows(kFlushesSubnormals) && is_subnormal(cell.bits, type)))
      cell.unknown = Cell::undef(type.bits).unknown;
    if (in_.machine.keeps_history() && contains(name_, "mul")) cell.history = {HUGE_VALF, 0, true};
    return with_fast_math(cell, type, in_.step.flags);
  }

  /// Whether right compilers may differ in all of the result.
  bool is_left_to_compiler() const {
    const std::vector<Value>& operands = in_.step.source->operands;
    const bool of_floats = std::ranges::any_of(operands, &Type::is_float, &Value::type);
    if (of_floats && in_.step.source->type.contains(&Type::is_float) &&
        allows(kReassociate | kReciprocal | kApproximate))
      return true;
    // x86 fixes only the error of its estimates, so a compiler may work one out in its own way.
    const bool is_estimate = name_.starts_with("llvm.x86.") && (contains(name_, "rcp") || contains(name_, "rsqrt"));
    return is_estimate && std::ranges::none_of(operands, &Value::is_local);
  }

  /// Where an intrinsic promises less than its instruction does.
  bool is_undefined_lane(size_t lane) const {
    if (name_.starts_with("llvm.x86.sse4a.")) return lane > 0 || name_.ends_with("q");
    if (!name_.starts_with("llvm.aarch64.sve.") || !name_.ends_with(".u")) return false;
    const Cell active = in_[0].at(lane);
    return !active.known() || active.bits == 0;
  }

  /// Marks the lanes of `result` that change when the unknown bits of the operands are filled in.
  void note_changes(const Lanes& result, std::vector<Lanes> operands, Fill fill, Random& random,
                    std::vector<bool>& changed) const {
    for (size_t index = 0; index < operands.size(); ++index) {
      for (Cell& cell : operands[index]) {
        const Bits open = cell.poison ? ~Bits{0} : cell.unknown;
        cell.bits = (cell.bits & ~open) | (draw_lane(fill, in_.shape(index).lane, random) & open);
      }
    }
    const Lanes other = run(operands);
    for (size_t at = 0; at < result.size(); ++at)
      changed[at] = changed[at] || !other[at].known() || other[at].bits != result[at].bits;
  }

  /// Scalar integers and predicates choose which lanes count, and other operands are data.
  bool selects(size_t index) const {
    const Type type = in_.step.source->operands[index].type;
    return probe_.is_built_in(index) || type.bits == 1 ||
           (type.is_integer() && !type.is_vector() && in_.step.source->type.is_vector());
  }

  /// The lanes of the result that an unknown operand has a part in for any data. That it makes no difference with the
  /// data at hand is not enough: poison spreads all the same, and an experiment tries few of the values of an undef.
  const std::vector<bool>& dependents() {
    std::vector<Bits> key;
    for (size_t index = 0; index < operands_.size(); ++index) {
      for (const Cell cell : operands_[index]) key.insert(key.end(), {cell.known(), selects(index) ? cell.bits : 0});
    }
    const auto [place, is_new] = probe_.dependents.try_emplace(std::move(key), in_.result().cells, false);
    Random random(1);
    for (int trial = 0; is_new && trial < kSurveyTrials; ++trial) {
      std::vector<Lanes> operands = operands_;
      // At first all data are alike, so that lanes are equal, and then each lane is drawn by itself.
      const auto next_fill = [&] { return trial < std::ssize(kFills) ? kFills[trial] : random.pick(kFills); };
      for (size_t index = 0; index < operands.size(); ++index) {
        const Type type = in_.shape(index).lane;
        const Fill common = next_fill();
        for (Cell& cell : operands[index]) {
          if (cell.known() && selects(index)) continue;
          cell = {draw_lane(trial % 2 == 0 ? common : next_fill(), type, random), cell.known() ? 0 : ~Bits{0}};
        }
      }
      const Lanes result = run(operands);
      for (const Fill fill : {Fill::any, random.pick(kFills)})
        note_changes(result, operands, fill, random, place->second);
    }
    return place->second;
  }

  const Inputs& in_;
  ProbedCall& probe_;
  std::string_view name_;
  std::vector<Lanes> operands_;
  bool has_unknown_ = false;
  bool has_poison_ = false;
};

}  // namespace

Lanes ask_processor(const Inputs& in) {
  if (!in.step.probe) in.step.probe = std::make_shared<ProbedCall>(in);
  return Question(in).answer();
}

}  // namespace convfuzz::ir::machine
