#include "generator/functions/kernel_writer.hpp"

#include <fmt/format.h>

#include <bit>

#include "targets/features.hpp"
#include "targets/versions.hpp"

namespace convfuzz::functions {
namespace {

constexpr int kMostShift = 40;

size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }
Type held_as(Type type) { return type.bits == 1 ? type.with_element(kByte) : type; }
ir::Attribute dereferenceable(size_t bytes) { return ir::Attribute("dereferenceable", fmt::format("({})", bytes)); }

}  // namespace

KernelWriter::KernelWriter(ir::Module& into, const Dialect& of, Dice dice, std::string_view name)
    : Writer(into, of, dice, name),
      is_restricted(dice.percent(chance::kRestrictedArrays)),
      states_sizes_(dice.percent(chance::kDereferenceableArrays)) {
  constexpr ir::Flags finite = ir::kNoNans | ir::kNoInfinities | ir::kNoSignedZeros;
  if (dice.percent(chance::kFastMathKernel))
    float_flags = dice.pick<ir::Flags>({ir::kFastMath, ir::kFastMath, finite | ir::kReassociate, finite,
                                        ir::kReassociate | ir::kNoSignedZeros, ir::kContract});
}

size_t KernelWriter::region(Type element, size_t size, size_t alignment) {
  regions_.push_back({element, size, std::max(alignment, bytes_of(element))});
  return regions_.size() - 1;
}

Value KernelWriter::array(Type element, size_t size) {
  ir::Attributes attributes;
  if (is_restricted) attributes.emplace_back("noalias");
  if (states_sizes_) attributes.push_back(dereferenceable(size * bytes_of(element)));
  Argument argument{Argument::address, Type::pointer_to(element), 0};
  std::vector<size_t> like;
  for (const Argument& other : arguments_) {
    const bool holds_results = results_ && other.region == results_->second;
    if (other.kind == Argument::address && other.type == argument.type && !holds_results) like.push_back(other.region);
  }
  size_t alignment = bytes_of(element);
  if (!is_restricted && !like.empty() && random.percent(chance::kOverlappingArray)) {
    argument.region = random.pick(like);
    argument.most = random.pick({3, 9, kMostShift});
    regions_[argument.region].size = std::max(regions_[argument.region].size, size + argument.most);
    argument.shift_region = region(kWord, 1);
  } else {
    if (random.percent(chance::kAlignedArray)) alignment = random.pick({16, 32, 64});
    argument.region = region(element, size, alignment);
  }
  if (states_sizes_ || alignment > bytes_of(element)) attributes.emplace_back("align", fmt::format(" {}", alignment));
  arguments_.push_back(argument);
  return parameter(argument.type, std::move(attributes));
}

Value KernelWriter::scalar(Type type) {
  arguments_.push_back({Argument::value, type, region(held_as(type), 1)});
  return parameter(type);
}

Value KernelWriter::count(Type type, int most) {
  arguments_.push_back({Argument::count, type, region(kWord, 1), most});
  return parameter(type);
}

Value KernelWriter::invariant(Type type) {
  return random.coin() ? scalar(type) : Value::number(type, tile::draw_number(type.element(), random));
}

void KernelWriter::give(const Value& value) {
  if (!results_) {
    arguments_.push_back({Argument::address, Type::pointer_to(kByte), region(kByte, 0, 16)});
    results_ = {parameter(arguments_.back().type, {ir::Attribute("noalias")}), arguments_.back().region};
  }
  const Type lane = std::has_single_bit(static_cast<unsigned>(value.type.bits)) && value.type.bits >= 8
                        ? value.type.element()
                        : kOffset;
  const Value held = convert(value, value.type.bits == 1 ? kByte : lane, random.coin());
  size_t& size = regions_[results_->second].size;
  const size_t offset = round_up(size, bytes_of(held.type.element()));
  size = offset + bytes_of(held.type);
  store(held, as_pointer_to(held.type, element(results_->first, Value::number(kOffset, offset))));
}

void KernelWriter::finish_with(const std::optional<Value>& result) {
  ir::Function& kernel = finish(result);
  kernel.attributes = {ir::Attribute("noinline"), ir::Attribute("nounwind")};
  if (dialect.setting.is_for_size) kernel.attributes.emplace_back("optsize");
  if (has_scalable_vectors(dialect.configuration) && dialect.version >= first_llvm(ir::Attr::vscale_range)) {
    const bool is_exact = random.percent(chance::kKernelKnowsVscale);
    kernel.attributes.emplace_back("vscale_range",
                                   is_exact ? fmt::format("({0},{0})", dialect.configuration.vscale()) : "(1,16)");
  }
  write_caller(ir::Function{kernel.name, kernel.type});
}

void KernelWriter::write_caller(const ir::Function& kernel) {
  const size_t result = kernel.type.is_void() ? 0 : region(held_as(kernel.type), 1);
  std::vector<size_t> offsets;
  size_t end = 0;
  for (const Region& one : regions_) {
    offsets.push_back(round_up(end + 1, one.alignment));
    end = offsets.back() + one.size * bytes_of(one.element);
  }
  Writer caller(module, dialect, random, "caller");
  // What follows the last array is checked too.
  const Value memory = caller.parameter(Type::pointer_to(kByte), {dereferenceable(round_up(end + 16, 64))});
  const auto address = [&](size_t index) {
    return caller.as_pointer_to(regions_[index].element,
                                caller.element(memory, Value::number(kOffset, offsets[index])));
  };
  const auto up_to = [&](size_t index, int most) { return caller.with(urem, caller.load(address(index)), most + 1); };
  ir::Instruction call{.op = Op::call, .type = kernel.type, .callee = kernel.name};
  for (const Argument& argument : arguments_) {
    Value value = argument.kind == Argument::count ? up_to(argument.region, argument.most) : address(argument.region);
    if (argument.kind == Argument::value) value = caller.load(value);
    if (argument.kind != Argument::address) value = caller.convert(value, argument.type.element(), false);
    if (argument.shift_region) value = caller.element(value, up_to(*argument.shift_region, argument.most));
    call.operands.push_back(value);
  }
  const Value returned = caller.add(std::move(call));
  if (!kernel.type.is_void()) {
    const Value held = caller.convert(returned, held_as(returned.type).element(), false);
    caller.store(held, address(result));
  }
  caller.finish(std::nullopt).attributes = {ir::Attribute("noinline"), ir::Attribute("nounwind"),
                                            ir::Attribute("optnone")};
}

}  // namespace convfuzz::functions
