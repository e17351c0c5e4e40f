#include "ir/whole/descriptors.hpp"

#include <fmt/args.h>
#include <fmt/ranges.h>

#include <utility>

#include "ir/edit/edit.hpp"
#include "ir/model/arithmetic.hpp"
#include "ir/whole/hooks.hpp"
#include "support/text.hpp"

namespace convfuzz::ir {
namespace {

/// A memref is two pointers, an offset, and then as many strides as sizes.
void pin_memrefs(const Arguments& arguments, Pins& pins) {
  const std::vector<Value>& all = arguments.function.parameters;
  for (size_t at = 0; at + 2 < all.size(); ++at) {
    size_t end = at + 2;
    while (end < all.size() && all[end].type == Type::integer(64)) ++end;
    if (!all[at].type.is_pointer() || !all[at + 1].type.is_pointer() || end - at < 5) continue;
    const size_t rank = (end - at - 3) / 2;
    pins.set(arguments.places[at + 2], 0, 8);
    Bits stride = 1;
    for (size_t axis = rank; axis-- > 0;) {
      const Bits size = std::max<Bits>(arguments.size_at(arguments.places[at + 3 + axis]), 1);
      pins.set(arguments.places[at + 3 + axis], size, 8);
      pins.set(arguments.places[at + 3 + rank + axis], std::exchange(stride, stride * size), 8);
    }
  }
}

// The layout of halide_buffer_t, and of each of its dimensions: a minimum, an extent, a stride and flags.
constexpr int64_t kDevice = 0, kInterface = 8, kHost = 16, kFlags = 24, kType = 32, kDimensions = 40;
constexpr int64_t kDimensionBytes = 16, kMostDimensions = 8;

bool is_halide_buffer(const Value& parameter) {
  std::string_view name = parameter.name.text();
  if (name.ends_with('"')) name.remove_suffix(1);
  return parameter.type.is_pointer() &&
         (name.ends_with(".buffer") || contains(parameter.type.text(), "halide_buffer_t"));
}

/// With no host memory, a Halide function only says what type and shape each buffer must have for the outputs' extents.
void pin_halide_buffers(const Arguments& arguments, Pins& pins) {
  std::vector<Place> buffers;
  for (size_t index = 0; index < arguments.places.size(); ++index) {
    if (is_halide_buffer(arguments.function.parameters[index])) buffers.push_back(arguments.places[index].pointee());
  }
  for (const Place buffer : buffers) {
    for (const int64_t field : {kDevice, kInterface, kFlags}) pins.set(buffer + field, 0, 8);
    Bits stride = 1;
    for (int64_t axis = 0; axis < kMostDimensions; ++axis) {
      const Place dimension = (buffer + kDimensions).pointee() + axis * kDimensionBytes;
      const Bits extent = std::clamp<Bits>(arguments.size_at({0, axis}), 1, axis < 2 ? 1024 : axis < 4 ? 9 : 2);
      pins.set(dimension, extent << 32, 8);
      pins.set(dimension + 8, truncate(std::exchange(stride, stride * extent), 31), 8);
    }
  }
  // An output may be rounded up, and its inputs must then grow too.
  for (int round = 0; round < 2 && !buffers.empty(); ++round) {
    Pins asking = pins;
    asking.add(arguments.given);
    for (const Place buffer : buffers) asking.set(buffer + kHost, 0, 8);
    const CallMemory answer = arguments.call_with(asking);
    const auto take = [&](Place from, int64_t size) {
      const auto object = std::ranges::find(answer, from.object, &CallObject::key);
      for (int64_t byte = 0; object != answer.end() && byte < size; ++byte) {
        const size_t at = object->origin - object->address + from.offset + byte;
        if (at < object->marks.size() && (object->marks[at] & hooks::kWritten) != 0)
          pins[from + byte] = object->after[at];
      }
    };
    for (const Place buffer : buffers) {
      take(buffer + kType, 8);
      take((buffer + kDimensions).pointee(), kMostDimensions * kDimensionBytes);
    }
  }
}

struct Service {
  std::string_view name;
  std::string_view signature;  ///< The result and then the parameters, with "p" for a pointer.
  std::string_view body;       ///< {r} is the type of the result, and {0} that of %a0.
};

constexpr Service kServices[] = {
    {"halide_malloc", "p p i64", "%m = call {r} @aligned_alloc(i64 128, i64 %a1)\nret {r} %m"},
    {"halide_free", "void p p", "ret void"},
    {"halide_do_par_for", "i32 p p i32 i32 p", R"(%end = add i32 %a2, %a3
br label %test
test:
%i = phi i32 [ %a2, %entry ], [ %next, %task ]
%status = phi i32 [ 0, %entry ], [ %all, %task ]
%more = icmp slt i32 %i, %end
br i1 %more, label %task, label %done
task:
%own = call i32 %a1({0} %a0, i32 %i, {4} %a4)
%all = or i32 %status, %own
%next = add i32 %i, 1
br label %test
done:
ret i32 %status)"},
    {"TVMBackendAllocWorkspace", "p i32 i32 i64 i32 i32", "%m = call {r} @aligned_alloc(i64 128, i64 %a2)\nret {r} %m"},
    {"TVMBackendFreeWorkspace", "i32 i32 i32 p", "ret i32 0"},
    {"TVMBackendParallelLaunch", "i32 p p i32", R"(%group = alloca [4 x i32], align 8
store [4 x i32] [i32 0, i32 0, i32 1, i32 0], {own}* %group
%given = bitcast {own}* %group to {group}
%status = call i32 %a0(i32 0, {group} %given, {1} %a1)
ret i32 %status)"},
};

/// Nothing unless `signature` is the service's own, in whatever spelling of pointers.
std::optional<Function> define(const Service& service, Type signature) {
  const std::vector<std::string> wanted = split(service.signature);
  const std::span<const Type> types = signature.members();
  const auto fits = [](Type type, const std::string& word) {
    return type.is_pointer() ? word == "p" : type.text() == word;
  };
  if (!std::ranges::equal(types, wanted, fits)) return std::nullopt;
  fmt::dynamic_format_arg_store<fmt::format_context> words;
  std::vector<std::string> parameters;
  for (const Type type : types.subspan(1)) {
    words.push_back(type.text());
    parameters.push_back(fmt::format("{} %a{}", type.text(), parameters.size()));
  }
  const std::span<const Type> task = types[1].members().empty() ? types.first(0) : types[1].members()[0].members();
  words.push_back(fmt::arg("r", types[0].text()));
  words.push_back(fmt::arg("own", "[4 x i32]"));
  words.push_back(fmt::arg("group", task.size() > 2 ? task[2].text() : "ptr"));
  return parse_module(fmt::format("define {} @{}({}) noinline optnone {{\nentry:\n{}\n}}\n", types[0].text(),
                                  service.name, fmt::join(parameters, ", "), fmt::vformat(service.body, words)))
      .functions.at(0);
}

Type opaque_signature(const Service& service) {
  std::vector<Type> types;
  for (const std::string& word : split(service.signature))
    types.push_back(word == "p"      ? Type::opaque_pointer()
                    : word == "void" ? Type::none()
                                     : Type::integer(word == "i64" ? 64 : 32));
  return Type::function(types[0], {types.begin() + 1, types.end()}, false);
}

}  // namespace

Pins descriptor_pins(const Arguments& arguments) {
  Pins pins;
  pin_memrefs(arguments, pins);
  pin_halide_buffers(arguments, pins);
  return pins;
}

void add_runtime(Module& module) {
  for (const Service& service : kServices) {
    const Name name(fmt::format("@{}", service.name));
    const auto declared = std::ranges::find(module.functions, name, &Function::name);
    // In a shared library TVM calls through a variable that its loader fills in.
    const auto pointer = std::ranges::find(module.variables, Name(fmt::format("@__{}", service.name)), &Variable::name);
    const bool by_pointer = pointer != module.variables.end() && pointer->initial.type.is_pointer();
    if (declared != module.functions.end() ? declared->is_defined() : !by_pointer) continue;
    const auto function = define(service, declared != module.functions.end()  ? declared->signature()
                                          : pointer->initial.type.is_opaque() ? opaque_signature(service)
                                                                              : pointer->initial.type.members()[0]);
    if (!function) continue;
    (declared != module.functions.end() ? *declared : module.functions.emplace_back()) = *function;
    if (by_pointer) *pointer = {pointer->name, Value::global(pointer->initial.type, name)};
    for_each_instruction(*function, [&](const Instruction& call) {
      if (call.op == Op::call && !call.callee.is_local() && module.function(call.callee) == nullptr)
        module.functions.push_back(declaration_for(call));
    });
  }
}

}  // namespace convfuzz::ir
