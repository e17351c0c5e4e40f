#include "toolchains/coverage/focus.hpp"

#include <fmt/ranges.h>

#include <list>
#include <regex>

#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/binary/fingerprint.hpp"
#include "toolchains/coverage/functions.hpp"
#include "toolchains/coverage/library_cache.hpp"
#include "toolchains/find/discover.hpp"

namespace convfuzz {
namespace {

// Past this share of their functions, two builds were made in different ways or are far apart.
constexpr double kMostChanged = 0.1;
// A new member, virtual function or opcode changes a number in hundreds of functions, and the meaning of none.
constexpr size_t kMostRenumbered = 20;
constexpr size_t kMostDisabled = 64;

/// The functions of a toolchain with symbols.
class Build {
 public:
  using Identity = std::pair<uint64_t, uint32_t>;
  struct Function {
    const CodeFile* image;
    const Referents* referents;
    const Referents::Function* own;

    uint32_t address() const { return image->bias + own->symbol.st_value; }
    Fingerprint fingerprint() const { return fingerprint_of(image->elf, *referents, own->symbol); }
  };

  explicit Build(const Toolchain& toolchain) : toolchain_(toolchain), images_(images_of(toolchain)) {
    for (const CodeFile& image : images_) {
      const Referents& referents = referents_.emplace_back(image.elf);
      for (const Referents::Function& own : referents.functions()) functions_.push_back({&image, &referents, &own});
    }
  }

  const std::vector<Function>& functions() const { return functions_; }
  /// The name of each, with its whole fingerprint or with its outline.
  std::vector<Identity> identities(bool in_outline) const {
    const std::vector<uint32_t> prints = cached_numbers(toolchain_, "fingerprints-2", [&] {
      std::vector<uint32_t> all;
      for (const Function& function : functions_) {
        const Fingerprint print = function.fingerprint();
        all.insert(all.end(), {print.whole, print.outline});
      }
      return all;
    });
    std::vector<Identity> all;
    for (size_t at = 0; at < functions_.size(); ++at)
      all.emplace_back(functions_[at].own->key, prints.at(2 * at + (in_outline ? 1 : 0)));
    return all;
  }

  /// Its functions that the other build does not have.
  std::vector<const Function*> beyond(const Build& other, bool in_outline) const {
    const std::vector<Identity> own = identities(in_outline);
    std::vector<Identity> known = other.identities(in_outline);
    std::ranges::sort(known);
    std::vector<const Function*> found;
    for (size_t at = 0; at < own.size(); ++at) {
      if (!std::ranges::binary_search(known, own[at])) found.push_back(&functions_[at]);
    }
    return found;
  }

 private:
  const Toolchain& toolchain_;
  std::vector<CodeFile> images_;
  std::list<Referents> referents_;
  std::vector<Function> functions_;
};

/// Gathers the parts of each function under its name.
class FocusBuilder {
 public:
  explicit FocusBuilder(const Toolchain& toolchain) : toolchain_(toolchain), table_(toolchain) {}

  std::string name_of(const Build::Function& part) const { return table_.name(part.address()); }

  /// `old_blocks` are the digests of the blocks that it had, if it is a changed one.
  void add(const Build::Function& part, std::optional<std::multiset<uint32_t>> old_blocks) {
    Focus::Function& function = by_name_[{name_of(part), part.image->bias}];
    places_.push_back(table_.place_of(part.address()));
    const size_t changed_before = function.changed.size();
    const Fingerprint print = part.fingerprint();
    for (const auto& [address, digest] : print.blocks) {
      function.blocks.push_back(part.image->bias + address);
      if (old_blocks && !old_blocks->extract(digest)) function.changed.push_back(function.blocks.back());
    }
    // Where blocks have only gone, or follow each other in another way, any of them may be what matters.
    if (old_blocks && function.changed.size() == changed_before)
      function.changed.insert(function.changed.end(), function.blocks.end() - std::ssize(print.blocks),
                              function.blocks.end());
  }

  Focus finish() {
    Focus focus{toolchain_};
    if (places_.size() <= kMostDisabled) focus.places = fmt::format("{}", fmt::join(places_, "\n"));
    for (auto& [key, function] : by_name_) {
      function.name = key.first;
      if (!function.blocks.empty()) focus.functions.push_back(std::move(function));
    }
    return focus;
  }

 private:
  const Toolchain& toolchain_;
  FunctionTable table_;
  std::vector<std::string> places_;
  std::map<std::pair<std::string, uint32_t>, Focus::Function> by_name_;
};

}  // namespace

std::vector<uint32_t> Focus::all(std::vector<uint32_t> Function::*blocks) const {
  std::vector<uint32_t> addresses;
  for (const Function& function : functions) std::ranges::copy(function.*blocks, std::back_inserter(addresses));
  std::ranges::sort(addresses);
  return addresses;
}

Focus focus_by_name(const Toolchain& toolchain, const std::string& pattern) try {
  const std::regex wanted(pattern);
  const std::optional<Toolchain> named = with_symbols(toolchain);
  if (!named) return {toolchain};
  const Build build(*named);
  FocusBuilder builder(*named);
  for (const Build::Function& function : build.functions()) {
    // An instance of a template has the names of other functions in its own, and may be very long.
    const std::string name = builder.name_of(function);
    if (std::regex_search(name.substr(0, name.starts_with("std::") ? name.find('<') : 1000), wanted))
      builder.add(function, std::nullopt);
  }
  return builder.finish();
} catch (const std::regex_error& error) {
  throw InputError(fmt::format("--focus {}: {}", pattern, error.what()));
}

BuildDifference compare_builds(const Toolchain& from, const Toolchain& to) {
  const Build before(from), after(to);
  std::vector<const Build::Function*> changed = after.beyond(before, false);
  BuildDifference difference{{to}, after.functions().size(), changed.size()};
  if (auto reshaped = after.beyond(before, true);
      !reshaped.empty() && changed.size() > reshaped.size() + kMostRenumbered) {
    difference.renumbered = changed.size() - reshaped.size();
    changed = std::move(reshaped);
  }
  if (static_cast<double>(changed.size()) > kMostChanged * static_cast<double>(difference.functions)) return difference;

  std::map<uint64_t, std::multiset<uint32_t>> old_blocks;
  std::set<Build::Identity> counted;  // Static tools each have a copy.
  for (const Build::Function* function : before.beyond(after, false)) {
    const Fingerprint print = function->fingerprint();
    if (!counted.emplace(function->own->key, print.whole).second) continue;
    for (const Fingerprint::Block& block : print.blocks) old_blocks[function->own->key].insert(block.digest);
  }
  FocusBuilder builder(to);
  for (const Build::Function* function : changed) builder.add(*function, old_blocks[function->own->key]);
  difference.changed = builder.finish();
  return difference;
}

}  // namespace convfuzz
