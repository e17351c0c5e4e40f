// The words for opcodes, flags and predicates, and the names that mean something to LLVM or to convfuzz.
#include <array>

#include "ir/text/reader.hpp"

namespace convfuzz::ir {
namespace {

constexpr std::string_view kIntrinsicPrefix = "@llvm.";

using Index = std::unordered_map<std::string_view, Op>;

Index index_of_ops(bool intrinsics) {
  Index index;
  for (const OpInfo& row : all_ops()) {
    if (is_intrinsic(row.op) != intrinsics) continue;
    index[row.spelling] = row.op;
    if (!row.newer_spelling.empty()) index[row.newer_spelling] = row.op;
  }
  return index;
}

bool is_mangled_type(std::string_view part) {
  for (const std::string_view start : {"v", "nxv", "i", "f", "bf", "p"}) {
    if (part.size() > start.size() && part.starts_with(start) && is_digit(part[start.size()])) return true;
  }
  return false;
}

std::string_view without_types(std::string_view callee) {
  size_t dot = callee.find('.');
  while (dot != std::string_view::npos && !is_mangled_type(callee.substr(dot + 1))) dot = callee.find('.', dot + 1);
  return callee.substr(0, dot);
}

}  // namespace

Op opcode_named(std::string_view word) {
  static const Index index = index_of_ops(false);
  if (word.starts_with("#dbg_")) return Op::debug_record;
  const auto found = index.find(word);
  return found == index.end() ? Op::unknown : found->second;
}

Op op_of_callee(std::string_view callee) {
  static const Index index = index_of_ops(true);
  if (!callee.starts_with(kIntrinsicPrefix)) return Op::call;
  const std::string_view name = callee.substr(kIntrinsicPrefix.size());
  if (name.starts_with("x86.") || name.starts_with("aarch64.")) return Op::target_intrinsic;
  const auto found = index.find(without_types(name));
  return found == index.end() ? Op::unknown_intrinsic : found->second;
}

std::string_view operation_name(const Instruction& instruction) {
  return is_intrinsic(instruction.op) ? without_types(instruction.callee.text().substr(1))
                                      : info(instruction.op).spelling;
}

void rename_intrinsic(Instruction& call, bool oldest) {
  if (!is_intrinsic(call.op) || call.op >= Op::target_intrinsic || call.verbatim) return;
  const OpInfo& row = info(call.op);
  if (row.overloads.empty() && call.callee) return;
  std::string name(oldest ? std::string(kIntrinsicPrefix).append(row.spelling) : without_types(call.callee.text()));
  for (const char place : row.overloads) {
    const size_t index = place == 'l' ? call.operands.size() - 1 : place - '0';
    if (place != 'r' && index >= call.operands.size()) return;
    name.append(".").append((place == 'r' ? call.type : call.operands[index].type).mangled());
  }
  call.callee = Name(name);
}

std::span<const FlagSpelling> flag_spellings() {
  static constexpr FlagSpelling all[] = {
      {kVolatile, "volatile"}, {kInBounds, "inbounds"}, {kNoSignedOffsetWrap, "nusw"}, {kNoUnsignedWrap, "nuw"},
      {kNoSignedWrap, "nsw"},  {kExact, "exact"},       {kDisjoint, "disjoint"},       {kNonNegative, "nneg"},
      {kSameSign, "samesign"}, {kFastMath, "fast"},     {kReassociate, "reassoc"},     {kNoNans, "nnan"},
      {kNoInfinities, "ninf"}, {kNoSignedZeros, "nsz"}, {kReciprocal, "arcp"},         {kContract, "contract"},
      {kApproximate, "afn"},
  };
  return all;
}

std::span<const FlagSpelling> marker_spellings() {
  static constexpr FlagSpelling all[] = {{kTail, "tail"}, {kMustTail, "musttail"}, {kNoTail, "notail"}};
  return all;
}

std::string_view spelling(Predicate predicate) {
  static constexpr std::array words{"false", "oeq", "ogt", "oge", "olt", "ole", "one",  "ord", "uno",
                                    "ueq",   "ugt", "uge", "ult", "ule", "une", "true", "eq",  "ne",
                                    "ugt",   "uge", "ult", "ule", "sgt", "sge", "slt",  "sle", ""};
  return words.at(static_cast<size_t>(predicate));
}

bool Function::is_main() const { return name.text() == "@main"; }
std::string byte_array(std::string_view bytes) {
  if (bytes.find_first_not_of('\0') == std::string_view::npos) return "zeroinitializer";
  std::string text = "c\"";
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      text += byte;
    } else {
      constexpr std::string_view digits = "0123456789ABCDEF";
      text.append({'\\', digits[byte >> 4 & 15], digits[byte & 15]});
    }
  }
  return text + '"';
}

bool is_harness_name(Name name) { return name.text().substr(1).starts_with(kHarnessPrefix); }
bool Function::is_harness() const { return is_main() || is_harness_name(name); }
bool Function::is_intrinsic() const { return name.text().starts_with(kIntrinsicPrefix); }

Variable::Role Variable::role() const {
  if (name.text() == "@llvm.global_ctors") return Role::constructors;
  if (name.text() == "@llvm.global_dtors") return Role::destructors;
  return name.text() == "@llvm.used" || name.text() == "@llvm.compiler.used" ? Role::kept : Role::data;
}

}  // namespace convfuzz::ir
