#include "toolchains/binary/decoder.hpp"

#include <Zydis/Zydis.h>

#include "ir/model/arithmetic.hpp"
#include "support/text.hpp"

namespace convfuzz {
namespace {

DecodedFeatures only(std::string_view feature) {
  return DecodedFeatures().set(std::ranges::find(kDecodedFeatures, feature) - kDecodedFeatures.begin());
}

}  // namespace

Decoded decode_x86(std::string_view code) {
  static const ZydisDecoder decoder = [] {
    ZydisDecoder made;
    ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&made, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    return made;
  }();
  ZydisDecodedInstruction instruction;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, code.data(), code.size(), &instruction)))
    return {};
  Decoded decoded{instruction.length, instruction.mnemonic, instruction.mnemonic != ZYDIS_MNEMONIC_INT3};
  decoded.is_xop = instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_XOP;
  if (instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX) decoded.features = only("avx512f");
  if (instruction.meta.isa_ext == ZYDIS_ISA_EXT_AVX2) decoded.features = only("avx2");
  if (instruction.meta.isa_ext == ZYDIS_ISA_EXT_AVX) decoded.features = only("avx");
  decoded.is_padding = instruction.mnemonic == ZYDIS_MNEMONIC_NOP;
  decoded.is_call = instruction.mnemonic == ZYDIS_MNEMONIC_CALL;
  decoded.goes_on = !has(std::array{ZYDIS_MNEMONIC_JMP, ZYDIS_MNEMONIC_RET, ZYDIS_MNEMONIC_UD2}, instruction.mnemonic);
  decoded.displacement = {instruction.raw.disp.offset, static_cast<uint8_t>(instruction.raw.disp.size / 8)};
  decoded.immediate = {instruction.raw.imm[0].offset, static_cast<uint8_t>(instruction.raw.imm[0].size / 8)};
  decoded.is_pc_relative = instruction.raw.modrm.mod == 0 && instruction.raw.modrm.rm == 5;
  if (instruction.raw.imm[0].is_relative != 0) {
    decoded.target = instruction.length + instruction.raw.imm[0].value.s;
    decoded.conditional = instruction.mnemonic != ZYDIS_MNEMONIC_JMP && instruction.mnemonic != ZYDIS_MNEMONIC_CALL;
  }
  return decoded;
}

Decoded decode_aarch64(std::string_view code) {
  uint32_t word = 0;
  code.copy(reinterpret_cast<char*>(&word), sizeof word);
  // Vector instructions spread their opcode over bits 10 to 15 too; most others have immediates there.
  const bool is_sve = (word & 0x1e000000) == 0x04000000, is_vector = is_sve || (word & 0x0e000000) == 0x0e000000;
  Decoded decoded{sizeof word, word & (is_vector ? 0xffe0fc00 : 0xff800000), true};
  if (is_sve) decoded.features = only("sve");
  const auto offset = [&](int low, int bits) { return ir::to_signed(ir::truncate(word >> low, bits), bits) * 4; };
  const bool on_bit = (word & 0x7e000000) == 0x36000000;                                         // tbz, tbnz
  const bool on_flags = (word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000;  // b.cond, cbz, cbnz
  decoded.conditional = on_bit || on_flags;
  if (decoded.conditional) decoded.target = offset(5, on_bit ? 14 : 19);
  if ((word & 0x7c000000) == 0x14000000) decoded.target = offset(0, 26);  // b, bl
  decoded.is_padding = word == 0xd503201f;
  decoded.is_call = (word & 0xfc000000) == 0x94000000 || (word & 0xfffffc1f) == 0xd63f0000;  // bl, blr
  decoded.goes_on = (word & 0xfc000000) != 0x14000000 && (word & 0xffbffc1f) != 0xd61f0000;  // b; br, ret
  if (decoded.target) decoded.opcode = word & 0xfc000000;
  return decoded;
}

// gold fills gaps with zeros, and an odd number, read as x86 instructions,
// would put the sweep out of step with the next function. One zero can also begin a real `add`.
size_t zero_padding(std::string_view code, size_t at, uint32_t previous) {
  constexpr std::array<uint32_t, 5> last_in_function{ZYDIS_MNEMONIC_NOP, ZYDIS_MNEMONIC_RET, ZYDIS_MNEMONIC_JMP,
                                                     ZYDIS_MNEMONIC_CALL, ZYDIS_MNEMONIC_UD2};
  const size_t zeros = std::min(code.find_first_not_of('\0', at), code.size()) - at;
  return zeros != 1 || ((at + 1) % 16 == 0 && has(last_in_function, previous)) ? zeros : 0;
}

}  // namespace convfuzz
