#include "toolchains/binary/fingerprint.hpp"

#include <algorithm>

#include "ir/model/arithmetic.hpp"
#include "support/random.hpp"
#include "toolchains/binary/decoder.hpp"

namespace convfuzz {
namespace {

/// One instruction, with its addresses taken out.
struct Step {
  uint64_t address = 0;
  uint32_t opcode = 0;
  uint64_t bits = 0;      ///< Stands for the rest of it.
  uint64_t referent = 0;  ///< What it calls or reads.
  uint64_t branch = 0;    ///< Where it leads in its own function, or 0.
  bool is_call = false;
  bool is_conditional = false;
  bool goes_on = true;
  bool sets_third_argument = false;  ///< To a constant.
  bool begins_block = false;
};

uint64_t mixed(uint64_t first, uint64_t second) { return Random(first).next() ^ second; }

class StepReader {
 public:
  StepReader(const Referents& referents, const Elf64_Sym& function) : referents_(referents), function_(function) {}

  Step read(bool is_x86, uint64_t address, std::string_view bytes, const Decoded& decoded) {
    Step step{.address = address,
              .opcode = decoded.opcode,
              .is_call = decoded.is_call,
              .is_conditional = decoded.conditional,
              .goes_on = decoded.goes_on};
    is_x86 ? read_x86(step, bytes, decoded) : read_aarch64(step, bytes, decoded);
    if (!decoded.target) return step;
    const uint64_t target = address + *decoded.target;
    const bool stays = !decoded.is_call && target - function_.st_value < function_.st_size;
    stays ? step.branch = target : step.referent = referents_.at(target);
    return step;
  }

 private:
  void read_x86(Step& step, std::string_view bytes, const Decoded& decoded) const {
    std::array<char, kLongestInstruction> rest{};
    bytes.copy(rest.data(), rest.size());
    const auto take_address = [&](Decoded::Field field, bool is_relative) {
      int32_t number = 0;
      if (field.size < sizeof number) return;
      std::memcpy(&number, &rest.at(field.offset), sizeof number);
      if (!is_relative && !referents_.may_be_address(number)) return;
      step.referent += referents_.at(number + (is_relative ? step.address + decoded.length : 0));
      std::memset(&rest.at(field.offset), 0, sizeof number);
    };
    if (!decoded.target) {
      take_address(decoded.displacement, decoded.is_pc_relative);
      take_address(decoded.immediate, false);
    }
    // A branch is longer when it leads further.
    step.bits = decoded.target ? decoded.opcode : std::hash<std::string_view>()({rest.data(), bytes.size()});
    step.sets_third_argument = bytes.front() == '\xba';  // mov edx
  }

  /// An address is made of a page, which `adrp` puts into a register, and the offset in each use of that.
  void read_aarch64(Step& step, std::string_view bytes, const Decoded& decoded) {
    uint32_t word = 0;
    bytes.copy(reinterpret_cast<char*>(&word), sizeof word);
    const uint32_t result = word & 31, base = word >> 5 & 31;
    const bool is_add = (word & 0xffc00000) == 0x91000000, is_access = (word & 0x3b000000) == 0x39000000;
    if ((word & 0x9f000000) == 0x90000000) {
      const int64_t pages = ir::to_signed((word >> 5 & 0x7ffff) << 2 | (word >> 29 & 3), 21);
      pages_.at(result) = (step.address & ~uint64_t{0xfff}) + pages * 0x1000;
      word &= 0x9f00001f;
    } else if ((is_add || is_access) && pages_.at(base) != 0) {
      const bool is_quad = is_access && (word & 0xc4800000) == 0x04800000;
      const uint32_t scale = is_add ? 0 : is_quad ? 4 : word >> 30;
      step.referent = referents_.at(pages_.at(base) + ((word >> 10 & 0xfff) << scale));
      if (result == base && (is_add || (word & 0x04400000) == 0x00400000)) pages_.at(base) = 0;
      word &= ~(0xfffU << 10);
    } else if (decoded.target) {
      const bool on_bit = (word & 0x7e000000) == 0x36000000;
      word &= !decoded.conditional ? 0xfc000000 : on_bit ? 0xfff8001f : 0xff00001f;
    }
    step.bits = word;
    step.sets_third_argument = (word & 0xffe0001f) == 0x52800002;  // mov w2
  }

  const Referents& referents_;
  const Elf64_Sym& function_;
  std::array<uint64_t, 32> pages_{};  ///< By register.
};

size_t step_at(const std::vector<Step>& steps, uint64_t address) {
  return std::ranges::lower_bound(steps, address, {}, &Step::address) - steps.begin();
}

/// Whether the next call reports a failed assertion. Its third argument is a line, which any edit above it changes.
bool leads_to_assertion(const std::vector<Step>& steps, size_t at) {
  static const std::array reporters{Referents::key_of("__assert_fail"),
                                    Referents::key_of("_ZN4llvm25llvm_unreachable_internalEPKcS1_j")};
  constexpr int furthest = 12;
  for (int distance = 0; distance < furthest && at < steps.size(); ++distance) {
    const Step& step = steps[at];
    if (step.is_call || step.is_conditional || (!step.goes_on && step.branch == 0))
      return std::ranges::count(reporters, step.referent) > 0;
    at = step.goes_on ? at + 1 : step_at(steps, step.branch);
  }
  return false;
}

}  // namespace

Fingerprint fingerprint_of(const Elf& elf, const Referents& referents, const Elf64_Sym& function) {
  const Elf64_Shdr extent = extent_of(elf, function);
  std::vector<Step> steps;
  StepReader reader(referents, function);
  sweep(elf, extent, [&](size_t at, const Decoded& decoded) {
    if (decoded.is_padding) return;
    const bool follows_branch = steps.empty() || steps.back().is_conditional || !steps.back().goes_on;
    steps.push_back(
        reader.read(elf.is_x86(), extent.sh_addr + at, elf.content(extent).substr(at, decoded.length), decoded));
    steps.back().begins_block = follows_branch;
  });
  uint64_t whole = 0, outline = 0;
  for (size_t at = 0; at < steps.size(); ++at) {
    Step& step = steps[at];
    if (step.sets_third_argument && leads_to_assertion(steps, at)) step.bits = 0;
    const size_t target = step.branch == 0 ? steps.size() : step_at(steps, step.branch);
    if (target < steps.size()) steps[target].begins_block = true;
    whole = mixed(mixed(mixed(whole, step.bits), step.referent), target);
    outline = mixed(mixed(mixed(outline, step.opcode), step.referent), target);
  }
  Fingerprint print{static_cast<uint32_t>(Random(whole).next()), static_cast<uint32_t>(Random(outline).next())};
  for (const Step& step : steps) {
    if (step.begins_block) print.blocks.push_back({static_cast<uint32_t>(step.address), 0});
    uint32_t& digest = print.blocks.back().digest;
    digest = Random(mixed(mixed(digest, step.bits), step.referent)).next();
  }
  return print;
}

}  // namespace convfuzz
