// Tells what a libLLVM declares, through its C API:
//   convfuzz-declarer LIBRARY list PREFIX     the names of the intrinsics with that prefix that touch no memory
//   convfuzz-declarer LIBRARY declare NAME    a declaration of one for each choice of types that the verifier takes
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace {

using Ref = void*;
using Types = std::vector<Ref>;

void* library = nullptr;
Ref context = nullptr;

/// A library that lacks the function has nothing to tell.
template <class Result = Ref, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  void* function = dlsym(library, name);
  if (function == nullptr) _exit(0);
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

std::string_view name_of(unsigned id) {
  size_t size = 0;
  const char* name = call<const char*>("LLVMIntrinsicGetName", id, &size);
  return {name, size};
}

bool touches_no_memory(unsigned id) {
  // An overloaded one needs some types to be declared with. Its attributes do not depend on them.
  std::array<Ref, 8> types{};
  types.fill(call("LLVMVectorType", call("LLVMInt32TypeInContext", context), 4U));
  Ref module = call("LLVMModuleCreateWithNameInContext", "", context);
  Ref function = call("LLVMGetIntrinsicDeclaration", module, id, types.data(),
                      call<int>("LLVMIntrinsicIsOverloaded", id) != 0 ? types.size() : 0);
  const auto attribute = [&](std::string_view name) {
    const auto kind = call<unsigned>("LLVMGetEnumAttributeKindForName", name.data(), name.size());
    return kind == 0 ? nullptr : call("LLVMGetEnumAttributeAtIndex", function, ~0U, kind);
  };
  Ref memory = attribute("memory");
  return attribute("readnone") != nullptr ||
         (memory != nullptr && call<uint64_t>("LLVMGetEnumAttributeValue", memory) == 0);
}

// The ids of one target follow each other, and both x86 and aarch64 have another target after them.
void list(std::string_view prefix) {
  unsigned id = 1;
  while (!name_of(id).starts_with(prefix)) ++id;
  for (; name_of(id).starts_with(prefix); ++id) {
    if (touches_no_memory(id)) std::printf("%s\n", std::string(name_of(id)).c_str());
  }
}

/// The types that fill a register, or half of one.
Types register_types(bool is_scalable) {
  Types types;
  const auto add = [&](Ref lane, unsigned bits) {
    if (is_scalable) return types.push_back(call("LLVMScalableVectorType", lane, 128 / bits));
    types.push_back(call("LLVMVectorType", lane, 128 / bits));
    if (bits < 64) types.push_back(call("LLVMVectorType", lane, 64 / bits));
  };
  for (const unsigned bits : {8, 16, 32, 64}) add(call("LLVMIntTypeInContext", context, bits), bits);
  add(call("LLVMHalfTypeInContext", context), 16);
  add(call("LLVMFloatTypeInContext", context), 32);
  add(call("LLVMDoubleTypeInContext", context), 64);
  for (const unsigned bits : {8, 16, 32, 64}) {
    if (is_scalable) add(call("LLVMInt1TypeInContext", context), bits);
  }
  for (const char* scalar :
       {"LLVMInt32TypeInContext", "LLVMInt64TypeInContext", "LLVMFloatTypeInContext", "LLVMDoubleTypeInContext"})
    types.push_back(call(scalar, context));
  return types;
}

/// Prints the declaration if a call of it verifies. With too many or too few types its name is mangled wrongly.
bool try_types(unsigned id, Types types) {
  const size_t count = types.size();
  if (count > 0) types.resize(8, types.back());
  Ref module = call("LLVMModuleCreateWithNameInContext", "", context);
  Ref callee = call("LLVMGetIntrinsicDeclaration", module, id, types.data(), count);
  Types arguments(call<unsigned>("LLVMCountParams", callee));
  for (unsigned index = 0; index < arguments.size(); ++index)
    arguments[index] = call("LLVMConstNull", call("LLVMTypeOf", call("LLVMGetParam", callee, index)));
  Ref signature = call("LLVMFunctionType", call("LLVMVoidTypeInContext", context), nullptr, 0U, 0);
  Ref builder = call("LLVMCreateBuilderInContext", context);
  call<void>("LLVMPositionBuilderAtEnd", builder,
             call("LLVMAppendBasicBlockInContext", context, call("LLVMAddFunction", module, "f", signature), ""));
  call("LLVMBuildCall2", builder, call("LLVMGlobalGetValueType", callee), callee, arguments.data(),
       static_cast<unsigned>(arguments.size()), "");
  call("LLVMBuildRetVoid", builder);
  constexpr int only_return_status = 2;
  if (call<int>("LLVMVerifyModule", module, only_return_status, nullptr) != 0) return false;
  const std::string_view text = call<const char*>("LLVMPrintValueToString", callee);
  const std::string_view line = text.substr(text.find("declare"));
  std::printf("%s\n", std::string(line.substr(0, line.rfind(')') + 1)).c_str());
  std::fflush(stdout);
  return true;
}

void declare(std::string_view name) {
  const auto id = call<unsigned>("LLVMLookupIntrinsicID", name.data(), name.size());
  if (call<int>("LLVMIntrinsicIsOverloaded", id) == 0) return static_cast<void>(try_types(id, {}));
  const Types types = register_types(name.starts_with("llvm.aarch64.sve.") || name.starts_with("llvm.aarch64.sme."));
  bool takes_one = false;
  for (Ref type : types) takes_one = try_types(id, {type}) || takes_one;
  for (Ref first : takes_one ? Types() : types) {
    for (Ref second : types) try_types(id, {first, second});
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4 || (library = dlopen(argv[1], RTLD_LAZY | RTLD_LOCAL)) == nullptr) return 2;
  context = call("LLVMContextCreate");
  std::string_view(argv[2]) == "list" ? list(argv[3]) : declare(argv[3]);
  std::fflush(stdout);
  _exit(0);
}
