#include "toolchains/programs/compiler.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <list>
#include <map>
#include <memory>

#include "toolchains/programs/breakpoints.hpp"

namespace convfuzz::worker {
namespace {

void* library = nullptr;
using Handle = void*;

constexpr const char* kBrokenInput = "error: input module is broken";
// Those of the machine that `opt` asks about costs.
constexpr const char* kDigitsOfOpt = "300";

void* find_symbol(const char* name) {
  static std::map<std::string, void*, std::less<>> symbols;
  if (const auto known = symbols.find(name); known != symbols.end()) return known->second;
  void* symbol = symbols[name] = dlsym(library, name);
  if (symbol == nullptr) {
    std::fprintf(stderr, "libLLVM has no %s\n", name);
    _exit(125);
  }
  return symbol;
}

/// The C API takes only pointers and integers, so the arguments spell out the signature, and no LLVM header is needed.
template <class Result = void, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(find_symbol(name))(arguments...);
}

struct Disposer {
  const char* function;
  void operator()(Handle handle) const { call(function, handle); }
};
using Owned = std::unique_ptr<void, Disposer>;

bool refuse(const char* what, char* message) {
  std::fprintf(stderr, "%s%s\n", message != nullptr ? message : "", what);
  call("LLVMDisposeMessage", message);
  return false;
}

/// llc adds -mattr to a function's own features, and gives -mcpu to the functions that name none.
void apply_target(Handle context, Handle module, std::string_view cpu, std::string_view features) {
  constexpr unsigned whole_function = ~0U;
  for (auto* function = call<Handle>("LLVMGetFirstFunction", module); function != nullptr;
       function = call<Handle>("LLVMGetNextFunction", function)) {
    if (call<int>("LLVMIsDeclaration", function) != 0) continue;
    const auto get = [&](std::string_view key) {
      auto* attribute = call<Handle>("LLVMGetStringAttributeAtIndex", function, whole_function, key.data(),
                                     static_cast<unsigned>(key.size()));
      if (attribute == nullptr) return std::string();
      unsigned size = 0;
      const char* value = call<const char*>("LLVMGetStringAttributeValue", attribute, &size);
      return std::string(value, size);
    };
    const auto set = [&](std::string_view key, std::string_view value) {
      call("LLVMAddAttributeAtIndex", function, whole_function,
           call<Handle>("LLVMCreateStringAttribute", context, key.data(), static_cast<unsigned>(key.size()),
                        value.data(), static_cast<unsigned>(value.size())));
    };
    if (!cpu.empty() && get("target-cpu").empty()) set("target-cpu", cpu);
    if (features.empty()) continue;
    std::string all = get("target-features");
    set("target-features", all.append(all.empty() ? "" : ",").append(features));
  }
}

/// A machine builds its lowering tables on first use, which costs as much as a small kernel, so the last few are kept.
Handle machine_for(Handle target, Handle triple, const Request& request, std::string_view digits) {
  constexpr size_t kept = 4;
  using namespace protocol;
  static std::list<std::pair<std::string, Owned>> recent;
  std::string key(digits);
  for (const Field field : {kTriple, kCpu, kFeatures}) key.append(request[field]).push_back(' ');

  const auto known = std::ranges::find(recent, key, [](const auto& entry) { return entry.first; });
  if (known != recent.end()) {
    recent.splice(recent.begin(), recent, known);
    return known->second.get();
  }
  if (recent.size() == kept) recent.pop_back();
  auto* machine = call<Handle>("LLVMCreateTargetMachine", target, triple, request[kCpu].data(),
                               request[kFeatures].data(), digits[0] - '0', digits[1] - '0', digits[2] - '0');
  call("LLVMSetTargetMachineAsmVerbosity", machine, 1);
  recent.emplace_front(key, Owned(machine, {"LLVMDisposeTargetMachine"}));
  return machine;
}

/// Null, with a message on standard error, for text that is no IR. `text` must be followed by a NUL.
Owned parse(Handle context, std::string_view text) {
  auto* source = call<Handle>("LLVMCreateMemoryBufferWithMemoryRange", text.data(), text.size(), "<stdin>", 1);
  Handle parsed = nullptr;
  char* message = nullptr;
  if (call<int>("LLVMParseIRInContext", context, source, &parsed, &message) != 0) refuse("", message);
  return {parsed, {"LLVMDisposeModule"}};
}

bool verify(Handle module, const char* complaint) {
  constexpr int return_status = 2;
  char* message = nullptr;
  if (call<int>("LLVMVerifyModule", module, return_status, &message) != 0) return refuse(complaint, message);
  call("LLVMDisposeMessage", message);
  return true;
}

bool optimize(Handle module, const char* passes, Handle machine) {
  const Owned options(call<Handle>("LLVMCreatePassBuilderOptions"), {"LLVMDisposePassBuilderOptions"});
  call("LLVMPassBuilderOptionsSetSLPVectorization", options.get(), 1);
  auto* error = call<Handle>("LLVMRunPasses", module, passes, machine, options.get());
  pause_trace();
  if (error == nullptr) return verify(module, "LLVM ERROR: Broken function found, compilation aborted!");
  char* message = call<char*>("LLVMGetErrorMessage", error);
  std::fprintf(stderr, "opt does not take these passes: %s\n", message);
  call("LLVMDisposeErrorMessage", message);
  return false;
}

/// The digit of the code model that the module's flags name.
char model_of(Handle context, Handle module) {
  constexpr std::string_view key = "Code Model";
  constexpr unsigned long long largest = 4;
  auto* flag = numbers_code_models() ? call<Handle>("LLVMGetModuleFlag", module, key.data(), key.size()) : nullptr;
  if (flag == nullptr) return '0';
  // The C API gives the constant in a flag only as if it were the one operand of a node.
  auto* value = call<Handle>("LLVMMetadataAsValue", context, flag);
  if (call<Handle>("LLVMIsAMDString", value) != nullptr || call<unsigned>("LLVMGetMDNodeNumOperands", value) != 1)
    return '0';
  Handle number = nullptr;
  call("LLVMGetMDNodeOperands", value, &number);
  if (number == nullptr || call<Handle>("LLVMIsAConstantInt", number) == nullptr) return '0';
  const auto model = call<unsigned long long>("LLVMConstIntGetZExtValue", number);
  return model <= largest ? static_cast<char>('2' + model) : '0';
}

/// A request's target, and the machines for it.
class Target {
 public:
  /// Says so on standard error when the library lacks it.
  Target(const Request& request, const char* triple)
      : request_(request), triple_(call<char*>("LLVMNormalizeTargetTriple", triple), {"LLVMDisposeMessage"}) {
    char* message = nullptr;
    if (call<int>("LLVMGetTargetFromTriple", triple_.get(), &target_, &message) != 0) refuse(" error:", message);
  }

  bool exists() const { return target_ != nullptr; }
  Handle machine(std::string_view digits) const { return machine_for(target_, triple_.get(), request_, digits); }

  /// The request's module, made one for this target and verified. Null, with a message, when it is invalid.
  Owned read(Handle context, std::string_view digits) const {
    const Owned layout(call<Handle>("LLVMCreateTargetDataLayout", machine(digits)), {"LLVMDisposeTargetData"});
    const Owned layout_text(call<char*>("LLVMCopyStringRepOfTargetData", layout.get()), {"LLVMDisposeMessage"});
    // The parser fills in missing alignments from the layout. It goes on the first line, to keep the line numbers.
    std::string text;
    if (!is_bitcode(request_[protocol::kIr]))
      text.append("target datalayout = \"").append(static_cast<char*>(layout_text.get())).append("\" ");
    Owned module = parse(context, text.append(request_[protocol::kIr]));
    if (!module) return module;
    call("LLVMSetTarget", module.get(), triple_.get());
    call("LLVMSetModuleDataLayout", module.get(), layout.get());
    if (!verify(module.get(), kBrokenInput)) module.reset();
    if (module) apply_target(context, module.get(), request_[protocol::kCpu], request_[protocol::kFeatures]);
    return module;
  }

 private:
  const Request& request_;
  Owned triple_;
  Handle target_ = nullptr;
};

}  // namespace

void* load_library(const char* path) {
  library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    std::fprintf(stderr, "%s\n", dlerror());
    _exit(125);
  }
  return library;
}

void register_targets() {
  for (const std::string target : {"LLVMInitializeX86", "LLVMInitializeAArch64"}) {
    for (const char* part : {"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"}) {
      if (dlsym(library, (target + part).c_str()) != nullptr) call((target + part).c_str());
    }
  }
}

void print_targets() {
  for (auto* target = call<Handle>("LLVMGetFirstTarget"); target != nullptr;
       target = call<Handle>("LLVMGetNextTarget", target))
    std::printf("  %s - a registered target\n", call<const char*>("LLVMGetTargetName", target));
  std::fflush(stdout);
}

void set_options(const std::vector<const char*>& flags) {
  call("LLVMParseCommandLineOptions", static_cast<int>(flags.size()), flags.data(), "");
}

void report_crashes(void (*on_fatal_error)(const char*)) {
  call("LLVMEnablePrettyStackTrace");
  call("LLVMInstallFatalErrorHandler", on_fatal_error);
}

bool set_options_or_refuse(const char* program, std::vector<const char*> flags) {
  if (flags.empty()) return true;
  flags.insert(flags.begin(), program);
  // The C API throws the parser's complaints away. The C++ function prints them and exits when its last parameters,
  // which differ between versions, are all null.
  const std::string name = "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamE";
  for (const char* more : {"PNS_3vfs10FileSystemES2_b", "S2_b", "S2_", ""}) {
    if (dlsym(library, (name + more).c_str()) == nullptr) continue;
    return call<bool>((name + more).c_str(), static_cast<int>(flags.size()), flags.data(), "", size_t{0}, Handle(),
                      Handle(), Handle(), Handle());
  }
  std::fprintf(stderr, "Unknown command line argument '%s'. This library hides its option parser.\n", flags[1]);
  return false;
}

bool runs_pipelines() { return dlsym(library, "LLVMRunPasses") != nullptr; }

/// That function came with the tiny model, which changed the numbers.
bool numbers_code_models() { return dlsym(library, "LLVMIntrinsicGetType") != nullptr; }

void name_host(std::string& cpu, std::string& features) {
  const Owned name(call<char*>("LLVMGetHostCPUName"), {"LLVMDisposeMessage"});
  const Owned own(call<char*>("LLVMGetHostCPUFeatures"), {"LLVMDisposeMessage"});
  cpu = static_cast<char*>(name.get());
  features = static_cast<char*>(own.get()) + (features.empty() ? "" : "," + features);
}

bool is_bitcode(std::string_view ir) { return ir.starts_with("BC\xC0\xDE") || ir.starts_with("\xDE\xC0\x17\x0B"); }

bool compile(const Request& request, std::string& output, void (*after_opt)()) {
  using namespace protocol;
  pause_trace();
  const Target target(request, request[kTriple].data());
  if (!target.exists()) return false;
  Owned context(call<Handle>("LLVMContextCreate"), {"LLVMContextDispose"});
  std::string digits(request[kCodeGen]);
  const bool asks_module = digits.back() == kModelOfModule;
  if (asks_module) digits.back() = '0';
  Owned module = target.read(context.get(), digits);
  if (!module) return false;
  if (asks_module) digits.back() = model_of(context.get(), module.get());

  if (!request[kPasses].empty()) {
    Handle machine = target.machine(kDigitsOfOpt);
    resume_trace();
    if (!optimize(module.get(), request[kPasses].data(), machine)) return false;
    // The order of each value's uses is lost on the way from opt to llc, and decides ties in code generation.
    const Owned printed(call<char*>("LLVMPrintModuleToString", module.get()), {"LLVMDisposeMessage"});
    if (request[kEmit] == "ir") {
      output = static_cast<char*>(printed.get());
      return true;
    }
    module.reset();
    context.reset(call<Handle>("LLVMContextCreate"));
    module = parse(context.get(), static_cast<char*>(printed.get()));
    if (!module) {
      std::fprintf(stderr, "LLVM ERROR: %s\n", kUnreadableOutput);
      return false;
    }
    after_opt();
  }
  resume_trace();
  char* message = nullptr;
  Handle code = nullptr;
  const int kind = request[kEmit] == "object" ? 1 : 0;
  if (call<int>("LLVMTargetMachineEmitToMemoryBuffer", target.machine(digits), module.get(), kind, &message, &code) !=
      0)
    return refuse(" error:", message);
  output.assign(call<const char*>("LLVMGetBufferStart", code), call<size_t>("LLVMGetBufferSize", code));
  call("LLVMDisposeMemoryBuffer", code);
  return true;
}

bool optimize_alone(const Request& request, std::string& output) {
  using namespace protocol;
  Owned context(call<Handle>("LLVMContextCreate"), {"LLVMContextDispose"});
  Owned module = parse(context.get(), request[kIr]);
  if (!module || !verify(module.get(), kBrokenInput)) return false;
  const bool has_passes = !request[kPasses].empty();
  std::string triple(request[kTriple]);
  if (triple.empty() && has_passes) triple = call<const char*>("LLVMGetTarget", module.get());
  Handle machine = nullptr;
  if (!triple.empty()) {
    const Target target(request, triple.c_str());
    // In the same context its named types would get new names.
    module.reset();
    context.reset(call<Handle>("LLVMContextCreate"));
    if (target.exists()) module = target.read(context.get(), kDigitsOfOpt);
    if (!module) return false;
    machine = target.machine(kDigitsOfOpt);
  }
  if (has_passes && !optimize(module.get(), request[kPasses].data(), machine)) return false;
  const Owned printed(call<char*>("LLVMPrintModuleToString", module.get()), {"LLVMDisposeMessage"});
  output = static_cast<char*>(printed.get());
  return true;
}

}  // namespace convfuzz::worker
