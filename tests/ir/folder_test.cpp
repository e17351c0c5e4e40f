// The interpreter's arithmetic against LLVM's constant folder, which shares no code with it.
#include <cmath>

#include "ir/edit/edit.hpp"
#include "ir/interpreter/interpreter.hpp"
#include "ir/model/arithmetic.hpp"
#include "support/random.hpp"
#include "tests/common.hpp"

namespace convfuzz::ir {
namespace {

constexpr Type kFloats[] = {Type::f16(), Type::bf16(), Type::f32(), Type::f64()};

Value edgy_number(Type type, Random& random) {
  if (type.bits > 64)
    return Value::of_text(type, Value::Kind::digits,
                          fmt::format("{}{}{}", random.percent(50) ? "-" : "", random.below(1'000'000'000) + 1,
                                      random.next() % 1'000'000'000'000));
  const Bits top = Bits{1} << (type.bits - 1);
  if (!type.is_float())
    return Value::number(type, truncate(random.pick({Bits{0}, Bits{1}, ~Bits{0}, top, top - 1, random.next() % 70,
                                                     random.next(), random.next()}),
                                        type.bits));
  const Bits bits =
      random.percent(40)
          ? truncate(random.next(), type.bits)
          : from_double(random.pick({0.5, -0.5, 1.0, -0.1, 1e4}) * static_cast<double>(random.below(9)), type);
  return Value::number(type, std::isnan(to_double(bits, type)) ? top : bits);
}

std::optional<Instruction> random_application(const Arithmetic& arithmetic, Random& random) {
  const Op op = arithmetic.operation.op;
  const auto integer = [&] {
    return Type::integer(op == Op::bswap ? random.pick({16, 32, 64, 128})
                                         : random.pick({3, 8, 13, 16, 32, 33, 64, 96, 128}));
  };
  const auto real = [&] { return kFloats[random.below(4)]; };
  const bool to_integer = op == Op::fptosi || op == Op::fptoui || (op >= Op::fptosi_sat && op <= Op::llround);
  const bool of_floats = to_integer || (op >= Op::fadd && op <= Op::frem) || op == Op::fptrunc || op == Op::fpext ||
                         op == Op::fcmp || op == Op::fneg || op >= Op::fma;
  const Type from = of_floats ? real() : integer();
  Type to = is_comparison(op) ? Type::integer(1) : from;
  if (to_integer || op == Op::scmp || op == Op::ucmp || (op >= Op::trunc && op <= Op::sext)) to = integer();
  if (op == Op::fptrunc || op == Op::fpext || op == Op::sitofp || op == Op::uitofp) to = real();
  const bool narrows = op == Op::trunc || op == Op::fptrunc,
             widens = op == Op::zext || op == Op::sext || op == Op::fpext;
  if ((narrows && to.bits >= from.bits) || (widens && to.bits <= from.bits) || op == Op::select || op == Op::bitcast ||
      op == Op::freeze)
    return std::nullopt;
  std::vector<Value> operands;
  operands.reserve(arithmetic.operands);
  for (int i = 0; i < arithmetic.operands; ++i) operands.push_back(edgy_number(from, random));
  if (ends_in_immediate(op))
    operands.back() = operands.size() == 2 ? Value::number(Type::integer(1), 0)
                                           : Value::number(Type::integer(32), random.below(from.bits));
  Instruction made =
      is_intrinsic(op)
          ? make_intrinsic(op, to, operands)
          : Instruction{.op = op, .type = to, .operands = operands, .predicate = arithmetic.operation.predicate};
  made.name = Name("%v");
  return made;
}

/// Whether the interpreter takes the instruction to give that constant. Nothing when it does not tell.
std::optional<bool> gives(const Instruction& instruction, const Value& constant) {
  const Interpretation run =
      interpret_main(fmt::format("define i32 @main() {{\n{0}\n%a = bitcast {1} %v to i{2}\n%b = bitcast {3} to i{2}\n"
                                 "%c = icmp ne i{2} %a, %b\n%r = zext i1 %c to i32\nret i32 %r\n}}\n",
                                 instruction.text(), instruction.type.text(), instruction.type.bits, constant.text()),
                     {});
  return run.status == Interpretation::Status::returned ? std::optional(run.exit_code == 0) : std::nullopt;
}

TEST(Arithmetic, AgreesWithLlvmsConstantFolder) {
  CONVFUZZ_NEEDS_LLVM(22);
  Random random(1);
  Module module;
  std::vector<Instruction> asked;
  for (const Arithmetic& arithmetic : all_arithmetic()) {
    for (int turn = 0; turn < 150; ++turn) {
      const auto instruction = random_application(arithmetic, random);
      if (!instruction) continue;
      module.functions.push_back({Name(fmt::format("@f{}", asked.size())),
                                  instruction->type,
                                  {},
                                  {{Name("%entry"), {*instruction, make_return(instruction->result())}}}});
      asked.push_back(*instruction);
    }
  }
  redeclare_intrinsics(module);
  const Exit folding = run({{test::llvm(22).tool("opt"), "-passes=instsimplify", "-S"}}, module.text());
  ASSERT_TRUE(folding.succeeded()) << folding.log;
  const Module folded = parse_module(folding.output);
  size_t agreed = 0;
  for (size_t i = 0; i < asked.size(); ++i) {
    const Value answer = folded.functions.at(i).blocks.at(0).instructions.back().operands.at(0);
    if (answer.is_local()) continue;
    // What LLVM calls poison must not be equal, or unequal, to anything.
    const std::optional<bool> same = gives(asked[i], answer.is_undefined() ? Value::zero(answer.type) : answer);
    EXPECT_TRUE(!same || (*same && !answer.is_undefined())) << asked[i].text() << " folds to " << answer.text();
    agreed += same ? 1 : 0;
  }
  EXPECT_GT(agreed, asked.size() * 2 / 3);
}

}  // namespace
}  // namespace convfuzz::ir
