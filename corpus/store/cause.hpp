#pragma once
#include <set>

#include "kernel/kernel.hpp"
#include "toolchains/verdict/verdict.hpp"

namespace convfuzz {

/// Operations that a back end handles in one place, so that one bug shows with any of them.
struct Family {
  std::string_view name;
  bool everyday = false;  ///< Nearly every kernel has it.

  auto operator<=>(const Family&) const = default;
};

/// What a minimized reproducer needs of its target and its types, whichever way that was asked for.
struct Setting {
  enum class Element { integer, odd_width, real, half, bfloat };

  bool without_baseline = false;  ///< Its usual vector unit is off, as in streaming mode.
  bool without_floats = false;
  bool scalable_unit = false;
  bool scalable_types = false;
  bool global_isel = false;
  bool optimized = false;
  Element element = Element::integer;  ///< The most unusual.
  std::set<std::string> features;      ///< But for those that only make registers wider.
  std::set<std::string> flags;

  auto operator<=>(const Setting&) const = default;
};

/// The code of one libLLVM that a failure runs, and that its near misses do not.
struct Blame {
  std::string library;           ///< Empty when there is no blame.
  std::vector<uint32_t> blocks;  ///< Their addresses, sorted.

  /// From 0 to 1. Nothing unless both are of one library.
  std::optional<double> overlap(const Blame& other) const;
};

/// What is known of the bug behind a reproducer. It is worked out from the stored files each time, so a later release
/// can group them in another way.
struct Cause {
  Arch arch = Arch::x86;
  Signature signature;           ///< On the newest version that fails.
  std::set<Signature> aliases;   ///< The telling signatures of the same reproducer on other versions.
  std::vector<Family> families;  ///< Sorted.
  /// The unusual calling convention that wrong code needs, if any. Its fault is in a table, and in no code that runs.
  std::string_view convention;
  Setting setting;
  Blame blame;
  std::string known;  ///< The shipped bug that it has been taken for.
  int instructions = 0;
  /// Stands for the symptom and the exact operations, types and setting. A store keeps one reproducer for each.
  std::string key;
  /// The id that release 0.1 gave it, which files of known failures may hold.
  std::string former_id;

  /// Those of the families that are not everyday ones.
  std::vector<Family> unusual() const;
  /// Stands for the symptom, the families and the setting.
  std::string pattern() const;
  /// The same on every machine that finds this bug.
  std::string id() const;
};

/// A reproducer with this many instructions has resisted shrinking, and its operations say little. A vectorizer needs a
/// whole loop, or several lanes.
constexpr int kBloated = 16, kBloatedForOpt = 64;

Cause cause_of(const Kernel& reproducer, const Signature& signature);
/// As finding.json has it.
std::string to_text(const Signature& signature);
/// Throws InputError.
Signature signature_from(const std::string& text);

}  // namespace convfuzz
