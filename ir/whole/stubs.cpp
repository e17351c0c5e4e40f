#include "ir/whole/stubs.hpp"

#include "ir/cut/extract.hpp"
#include "ir/cut/interface.hpp"
#include "ir/text/cursor.hpp"
#include "ir/whole/callable.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

constexpr size_t kAmpleAlignment = 64;
constexpr std::string_view kMathematics =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs fdim floor "
    "fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf "
    "nearbyint nextafter pow remainder rint round roundeven scalbn sin sincos sinh sqrt tan tanh tgamma trunc";
constexpr std::string_view kBytesAndAllocation =
    "memcpy memmove memset memcmp bcmp malloc calloc realloc aligned_alloc posix_memalign free abs labs";

bool restricts_memory(const Attributes& attributes) {
  return std::ranges::any_of(attributes, [](const Attribute& attribute) {
    return attribute.kind >= Attr::readnone && attribute.kind <= Attr::memory;
  });
}

/// The blocks of a stub, as text. The variables that they need are appended to `variables`.
std::string stub_body(const Function& stub, bool may_write, bool opaque_pointers, std::string& variables) {
  if (find(stub.attributes, Attr::noreturn) != nullptr) return "unreachable\n";
  std::string body;
  const auto variable = [&](std::string_view role, Type type) {
    const Name name = harness_name(role, stub.name);
    variables += fmt::format("{} = global {} zeroinitializer\n", name.text(), type.text());
    return fmt::format("{} {}", pointer_to(type, opaque_pointers).text(), name.text());
  };
  for (size_t index = 0; may_write && index < stub.parameters.size(); ++index) {
    const Type type = stub.parameters[index].type;
    if (!type.is_numeric() || type.scalable || type.bits % 8 != 0) continue;
    body += fmt::format("store {} %a{}, {}, align 1\n", type.text(), index,
                        variable(fmt::format("argument{}", index), type));
  }
  const Type type = stub.type, table = pointer_to(type, opaque_pointers);
  if (type.is_void()) return body + "ret void\n";
  if (may_write && type.is_pointer()) {
    return body + fmt::format(
                      "%next = load {1}, {2}\n%result = load {0}, {1} %next\n"
                      "%after = getelementptr {0}, {1} %next, i64 1\nstore {1} %after, {2}\nret {0} %result\n",
                      type.text(), table.text(), variable("results", table));
  }
  const bool passes_on = type.is_float() && !stub.parameters.empty() && stub.parameters[0].type == type;
  return body + fmt::format("ret {} {}\n", type.text(), passes_on ? "%a0" : "zeroinitializer");
}

bool is_spelled(const Attribute& attribute, std::string_view spellings) {
  return has(split(spellings), attribute.key.text());
}

/// What is defined elsewhere as well, or may be dropped, must be here for an entry to call it.
void define_here(Attributes& attributes) {
  std::erase_if(attributes, [](const Attribute& attribute) {
    return attribute.kind == Attr::external || attribute.kind == Attr::comdat ||
           is_spelled(attribute, "available_externally dllimport common");
  });
}

}  // namespace

bool is_harmless_library_function(Name name) {
  static const Names harmless = [] {
    Names all;
    for (const std::string& word : split(kBytesAndAllocation)) all.insert(Name("@" + word));
    for (const std::string& word : split(kMathematics)) all.insert({Name("@" + word), Name("@" + word + "f")});
    return all;
  }();
  return harmless.contains(name);
}

std::string rename_globals(std::string_view text, const std::unordered_map<Name, Name>& names) {
  if (names.empty()) return std::string(text);
  return replace_words(text, [&](std::string_view word) {
    const auto found = word.starts_with('@') ? names.find(Name(word)) : names.end();
    return std::string(found == names.end() ? word : found->second.text());
  });
}

Name harness_name(std::string_view role, Name global) {
  const size_t start = global.text().starts_with("@\"") ? 2 : 1;
  return Name(
      fmt::format("{}{}{}.{}", global.text().substr(0, start), kHarnessPrefix, role, global.text().substr(start)));
}

Module with_stubs(Module module) {
  const bool opaque_pointers = uses_opaque_pointers(module);
  const auto needs_stub = [](const Function* function) {
    return function != nullptr && !function->is_defined() && !function->is_intrinsic() &&
           !is_harmless_library_function(function->name);
  };
  Names stubbed, restricted;
  for (const Function& function : module.functions) {
    if (needs_stub(&function)) stubbed.insert(function.name);
  }
  for_each_instruction(module, [&](Instruction& call) {
    if (!stubbed.contains(call.callee)) return;
    if (restricts_memory(call.attributes)) restricted.insert(call.callee);
    // What a stub returns is the caller's to look at afterwards.
    drop_attributes(call.result_attributes, {Attr::noalias});
  });
  std::string variables;
  std::unordered_map<Name, Name> names;
  for (Function& function : module.functions) {
    define_here(function.result_attributes);
    drop_attributes(function.attributes, {Attr::comdat});
    if (!stubbed.contains(function.name)) continue;
    const bool may_write = !restricts_memory(function.attributes) && !restricted.contains(function.name);
    std::vector<std::string> parameters;
    for (Value& parameter : function.parameters) {
      parameter = {parameter.type,
                   Value::Kind::local,
                   false,
                   Name(fmt::format("%a{}", parameters.size())),
                   0,
                   {},
                   how_passed(parameter.attributes)};
      parameters.push_back(parameter.text());
    }
    function.blocks = parse_module(fmt::format("define {} @stub({}) {{\nentry:\n{}}}\n", function.type.text(),
                                               fmt::join(parameters, ", "),
                                               stub_body(function, may_write, opaque_pointers, variables)))
                          .functions.at(0)
                          .blocks;
    function.result_attributes = how_passed(function.result_attributes);
    function.result_attributes.insert(function.result_attributes.begin(), Attribute("weak"));
    std::erase_if(function.attributes, [](const Attribute& attribute) {
      return attribute.kind == Attr::unknown || attribute.kind == Attr::allocator;
    });
    function.metadata.clear();
    names[function.name] = harness_name("stub", function.name);
  }
  for (Variable& variable : module.variables) {
    define_here(variable.attributes);
    drop_attributes(variable.placement, {Attr::comdat});
    // XLA loads a float from a constant of bytes with no stated alignment, which a compiler is free to choose.
    if (variable.alignment == 0 && variable.placement.empty() && variable.role() == Variable::Role::data)
      variable.alignment = kAmpleAlignment;
    if (variable.initial.kind != Value::Kind::none) continue;
    variable.initial = Value::zero(variable.initial.type);
    variable.constant = false;
    names[variable.name] = harness_name("variable", variable.name);
  }
  return parse_module(rename_globals(module.text(), names) + variables);
}

}  // namespace convfuzz::ir
