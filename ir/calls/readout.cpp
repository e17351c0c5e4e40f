#include "ir/calls/readout.hpp"

#include <fmt/format.h>

#include <cstring>

#include "ir/calls/harness.hpp"
#include "ir/model/arithmetic.hpp"

namespace convfuzz::ir {
namespace {

constexpr size_t kMostLanesShown = 64;

constexpr std::string_view kCopying = R"(@harness.cursor = internal global i8* null
define void @harness.read(i8* %to) noinline optnone {
  store i8* %to, i8** @harness.cursor
  %status = call i32 @main()
  ret void
}
define internal i32 @harness.differs(i8* %got, i8* %want, i64 %bytes, i64 %last, i8 %sign) noinline optnone {
  %status = call i32 @harness.differs.where(i8* %got, i8* %want, i8* null, i64 %bytes)
  ret i32 %status
}
define internal i32 @harness.differs.where(i8* %got, i8* %want, i8* %checked, i64 %bytes) noinline optnone {
entry:
  %to = load i8*, i8** @harness.cursor
  %end = getelementptr i8, i8* %to, i64 %bytes
  store i8* %end, i8** @harness.cursor
  %whole = icmp eq i8* %checked, null
  br label %byte
byte:
  %i = phi i64 [ 0, %entry ], [ %next, %copy ]
  br i1 %whole, label %copy, label %part
part:
  %mask.at = getelementptr i8, i8* %checked, i64 %i
  %some = load volatile i8, i8* %mask.at
  br label %copy
copy:
  %mask = phi i8 [ -1, %byte ], [ %some, %part ]
  %got.at = getelementptr i8, i8* %got, i64 %i
  %to.at = getelementptr i8, i8* %to, i64 %i
  %g = load volatile i8, i8* %got.at
  %bits = and i8 %g, %mask
  store volatile i8 %bits, i8* %to.at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %bytes
  br i1 %done, label %exit, label %byte
exit:
  ret i32 0
}
)";

bool has_role(const Variable& variable, std::string_view role) {
  return variable.name.text().starts_with(fmt::format("@{}{}", kHarnessPrefix, role)) &&
         variable.initial.type.kind == Type::Kind::array;
}

Type lane_of(const Variable& variable) { return variable.initial.type.members()[0]; }

std::string bytes_in(const Variable& variable) {
  const Value& data = variable.initial;
  const size_t width = static_cast<size_t>(lane_of(variable).bits) / 8;
  if (data.kind == Value::Kind::bytes) return data.contents->text;
  std::string bytes(width * data.type.parts->count, '\0');
  for (size_t lane = 0; data.kind == Value::Kind::numbers && lane < data.contents->numbers.size(); ++lane)
    std::memcpy(&bytes[lane * width], &data.contents->numbers[lane], std::min(width, sizeof(Bits)));
  return bytes;
}

/// `checked` has the bits that count, unless all do.
std::vector<std::string> spelled_lanes(std::string_view bytes, Type lane, std::string_view checked) {
  const size_t width = std::clamp<size_t>(lane.bits / 8, 1, sizeof(Bits));
  const Bits whole = truncate(~Bits{0}, static_cast<int>(8 * width));
  std::vector<std::string> all;
  for (size_t at = 0; at + width <= bytes.size(); at += width) {
    Bits bits = 0, mask = whole;
    std::memcpy(&bits, &bytes[at], width);
    if (at + width <= checked.size()) std::memcpy(&mask, &checked[at], width);
    all.push_back(mask == 0         ? "any"
                  : mask != whole   ? fmt::format("{:#x}(mask:{:#x})", bits & mask, mask)
                  : lane.is_float() ? fmt::format("{}", to_double(bits, lane))
                                    : std::to_string(to_signed(bits, static_cast<int>(8 * width))));
  }
  return all;
}

/// Rows of lanes in columns. Long ones are shown from the first lane in which two differ.
std::string lane_table(const std::vector<std::pair<std::string, std::vector<std::string>>>& rows) {
  const std::vector<std::string>&top = rows.front().second, &bottom = rows.back().second;
  const size_t differing = std::ranges::mismatch(top, bottom).in1 - top.begin();
  const size_t first = differing < top.size() ? differing / kMostLanesShown * kMostLanesShown : 0;
  const size_t last = std::min(top.size(), first + kMostLanesShown);
  std::string text;
  for (const auto& [label, lanes] : rows) {
    text += fmt::format("  {:9}{}", label, first > 0 ? fmt::format(" (from lane {})", first) : "");
    for (size_t at = first; at < last; ++at)
      text += fmt::format(" {:>{}}", lanes[at], std::max(top[at].size(), bottom[at].size()));
    text += last < top.size() ? " ...\n" : "\n";
  }
  return differing < top.size() ? text + fmt::format("  The first wrong lane is {}.\n", differing) : text;
}

}  // namespace

Readout::Readout(std::string_view program) : module_(parse_module(program)) {
  const size_t comparers = std::erase_if(module_.functions, [](const Function& function) {
    return function.name == Name("@harness.differs") || function.name == Name("@harness.differs.where");
  });
  for (const Variable& variable : module_.variables)
    size_ += comparers > 0 && has_role(variable, "expected") ? bytes_in(variable).size() : 0;
}

std::string Readout::module() const { return module_.text().append(kCopying); }

std::string Readout::describe(std::string_view actual) const {
  std::string text;
  const bool has_ended = actual.size() == size_;
  for (const Variable& variable : module_.variables) {
    const bool is_result = has_role(variable, "expected");
    if (!is_result && !has_role(variable, "data") && !has_role(variable, "buffer")) continue;
    const std::string bytes = bytes_in(variable);
    const bool is_masked = is_result && &variable != &module_.variables.back() && has_role(*(&variable + 1), "checked");
    const std::string checked = is_masked ? bytes_in(*(&variable + 1)) : "";
    std::vector rows{std::pair<std::string, std::vector<std::string>>(
        is_result ? "expected:" : "input:", spelled_lanes(bytes, lane_of(variable), checked))};
    if (is_result && has_ended) {
      rows.emplace_back("actual:", spelled_lanes(actual.substr(0, bytes.size()), lane_of(variable), checked));
      actual.remove_prefix(bytes.size());
    }
    text += fmt::format("{} {}\n{}", variable.name.text(), variable.initial.type.text(), lane_table(rows));
  }
  return has_ended ? text : text + "The compiled code does not return.\n";
}

}  // namespace convfuzz::ir
