#include "toolchains/binary/needs.hpp"

#include <Zydis/Zydis.h>

#include "support/text.hpp"
#include "toolchains/binary/elf.hpp"

namespace convfuzz {
namespace {

// Zydis' name of an instruction set, and LLVM's features for it.
constexpr std::pair<std::string_view, std::string_view> kInstructionSets[] = {
    {"SSE3", "sse3"},         {"SSSE3", "ssse3"},
    {"SSE4", "sse4.1"},       {"SSE42", "sse4.2"},
    {"SSE4A", "sse4a"},       {"POPCNT", "popcnt"},
    {"LZCNT", "lzcnt"},       {"BMI1", "bmi"},
    {"BMI2", "bmi2"},         {"TBM", "tbm"},
    {"MOVBE", "movbe"},       {"ADOX_ADCX", "adx"},
    {"CMPXCHG16B", "cx16"},   {"AES", "aes"},
    {"SHA", "sha"},           {"PCLMULQDQ", "pclmul"},
    {"GFNI", "gfni"},         {"AVX", "avx"},
    {"AVXAES", "avx aes"},    {"AVX_GFNI", "avx gfni"},
    {"VAES", "vaes"},         {"VPCLMULQDQ", "vpclmulqdq"},
    {"F16C", "f16c"},         {"FMA", "fma"},
    {"FMA4", "fma4"},         {"XOP", "xop"},
    {"AVX2", "avx2"},         {"AVX2GATHER", "avx2"},
    {"AVX_VNNI", "avxvnni"},  {"AMX_TILE", "amx-tile"},
    {"AMX_INT8", "amx-int8"}, {"AMX_BF16", "amx-bf16"},
};

std::vector<std::string> features_of_set(std::string_view set) {
  const auto* row = std::ranges::find(kInstructionSets, set, &std::pair<std::string_view, std::string_view>::first);
  if (row != std::end(kInstructionSets)) return split(row->second);
  if (!set.starts_with("AVX512")) return {};
  // These are named as AVX512BW_256 and AVX512_VNNI_512 are.
  std::string feature = lower(set.substr(0, set.rfind('_')));
  std::erase(feature, '_');
  for (const char* older : {"gfni", "vaes", "vpclmulqdq"}) {
    if (feature.ends_with(older)) feature = older;
  }
  std::vector<std::string> features{"avx512f", feature};
  if (set.ends_with("_128") || set.ends_with("_256")) features.emplace_back("avx512vl");
  return features;
}

/// It stops at what Zydis does not know, since what follows would be read out of step.
void note_features(std::string_view code, std::map<std::string, std::string>& used) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction instruction;
  for (; ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, code.data(), code.size(), &instruction));
       code.remove_prefix(instruction.length)) {
    // Every CPU takes `tzcnt`, if only as `rep bsf`, and only some LLVMs have a feature for `crc32`.
    if (instruction.mnemonic == ZYDIS_MNEMONIC_TZCNT || instruction.mnemonic == ZYDIS_MNEMONIC_CRC32) continue;
    for (const std::string& feature : features_of_set(ZydisISASetGetString(instruction.meta.isa_set)))
      used.emplace(feature, ZydisMnemonicGetString(instruction.mnemonic));
  }
}

/// Calls `visit(symbol, name)` for each.
template <class Visit>
void for_each_symbol(const Elf& elf, Visit visit) {
  for (const Elf64_Shdr& table : elf.sections()) {
    if (table.sh_type != SHT_SYMTAB) continue;
    for (const Elf64_Sym& symbol : elf.entries<Elf64_Sym>(table))
      visit(symbol, elf.text(table.sh_link, symbol.st_name));
  }
}

}  // namespace

bool is_elf_object(std::string_view bytes) { return Elf::recognizes(bytes); }

std::vector<std::string_view> undefined_symbols(std::string_view object) {
  std::vector<std::string_view> names;
  for_each_symbol(Elf(object), [&](const Elf64_Sym& symbol, std::string_view name) {
    if (symbol.st_shndx == SHN_UNDEF && !name.empty()) names.push_back(name);
  });
  return names;
}

std::map<std::string, std::string> x86_features_used(std::string_view object) {
  std::map<std::string, std::string> used;
  const Elf elf(object);
  for_each_symbol(elf, [&](const Elf64_Sym& symbol, std::string_view) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size != 0 && symbol.st_shndx < elf.sections().size())
      note_features(elf.content(elf.sections()[symbol.st_shndx]).substr(symbol.st_value, symbol.st_size), used);
  });
  return used;
}

}  // namespace convfuzz
