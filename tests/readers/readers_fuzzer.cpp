// The libFuzzer targets of every reader; CONVFUZZ_READER chooses one. Refusing an input is fine, anything else is not.
#include <csignal>

#include "corpus/import/import.hpp"
#include "gate/known.hpp"
#include "generator/cases/generator.hpp"
#include "kernel/lit.hpp"
#include "support/error.hpp"
#include "toolchains/verdict/verdict.hpp"

namespace convfuzz {
namespace {

void read_as(std::string_view reader, std::string_view text) {
  if (reader == "case") {
    const Case subject = decode(text, "case.json");
    if (encode(decode(encode(subject), "again.json")) != encode(subject)) std::abort();
  } else if (reader == "run-line") {
    const ir::Code code{std::string(text)};
    for (const RunLine& run : read_run_lines(code, "input.ll").runs) {
      as_lit_test({code, run.configuration});
      run.configuration.vscale();
    }
  } else if (reader == "ir") {
    ir::parse_module(ir::parse_module(text).text());
  } else if (reader == "tuning-log") {
    import_tuning_log(text);
  } else if (reader == "known") {
    KnownFailures(std::string(text), "known.txt").add(Trouble::crash, "layers/a.ll", "why");
  } else if (reader == "compiler-log") {
    for (const int status : {SIGSEGV, SIGABRT, 1 << 8}) judge({.status = status, .log = std::string(text)}).summary();
  } else {
    std::abort();
  }
}

}  // namespace
}  // namespace convfuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  static const char* const reader = std::getenv("CONVFUZZ_READER");
  convfuzz::read_as(reader != nullptr ? reader : "", {reinterpret_cast<const char*>(data), size});
  return 0;
} catch (const convfuzz::InputError&) {
  return 0;
} catch (const convfuzz::MachineError&) {
  return 0;
}
