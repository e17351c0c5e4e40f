#pragma once
#include <map>

#include "corpus/store/cause.hpp"

namespace convfuzz {

/// Groups reproducers into findings. It is only a view: a wrong guess moves a reproducer, and never loses one.
///
/// Two failures are one bug when the same code is to blame or they are one shipped bug, and mostly two when none of it
/// is the same. Where that does not decide, two with a message are one bug when the message and their unusual
/// operations are the same. Two without one are when they have one setting and the same families of operations, give or
/// take one. "Cannot select" names whichever bad node comes first, so there the operations and their type decide.
class Catalogue {
 public:
  /// Makes the cause the first of a finding.
  void add(const Cause& cause, const std::string& id);
  std::optional<std::string> find(const Cause& cause) const;
  /// The first finding with that message, whatever its operations.
  std::optional<std::string> find(Arch arch, const Signature& signature) const;
  /// From now on the message alone stands for that finding too.
  void add(Arch arch, const Signature& signature, const std::string& id);

 private:
  using Key = std::tuple<Arch, Signature, std::vector<Family>, std::optional<Setting>>;
  using Index = std::map<Key, std::string>;
  using Gap = std::tuple<Arch, std::vector<Family>, Setting::Element, bool, bool>;

  /// What the target has no instructions for, if that is the failure.
  static std::vector<Gap> gaps_of(const Cause& cause);
  std::optional<std::string> find_by_blame(const Cause& cause) const;
  std::optional<std::string> find_by_operations(const Cause& cause) const;
  /// A cause with one family more, one fewer or one other.
  std::optional<std::string> find_similar(const Cause& cause) const;

  std::map<std::pair<Arch, Signature>, std::string> messages_;
  std::map<std::pair<Arch, std::string_view>, std::string> conventions_;
  Index wholes_;
  Index parts_;
  std::map<Gap, std::string> gaps_;
  std::map<std::string, std::pair<Signature, Blame>> blames_;    ///< By id.
  std::map<std::pair<Arch, std::string>, std::string> shipped_;  ///< The id for each shipped bug.
  std::multimap<std::tuple<std::optional<Arch>, bool, uint32_t>, std::string>
      blamed_;  ///< By whether it is wrong code, and by block.
};

}  // namespace convfuzz
