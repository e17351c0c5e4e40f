#pragma once
#include "corpus/store/catalogue.hpp"
#include "corpus/store/store.hpp"

namespace convfuzz {

/// Files reproducers in a store: each as a new finding, or joined to the finding that it seems to belong to.
class Archive {
 public:
  /// How many joined reproducers one finding is given, besides its own.
  static constexpr size_t kMostJoined = 20;

  /// The store at `root` is made when the first reproducer comes. What it holds already counts only after `refresh`.
  explicit Archive(fs::path root) : root_(std::move(root)) {}

  /// Takes in what others have stored, and gives what was new of that.
  std::vector<Finding> refresh();
  const Catalogue& catalogue() const { return catalogue_; }
  /// See Catalogue::add.
  void note_alias(Arch arch, const Signature& signature, const std::string& id) { catalogue_.add(arch, signature, id); }

  enum class Place { new_finding, joined, none };
  /// Where a reproducer would go. It goes nowhere when its finding has one with its pattern, or is full.
  Place place_for(const Cause& cause) const;
  /// The finding that it belongs to, if there is one.
  std::optional<std::string> find(const Cause& cause) const;
  /// Whether a reproducer with exactly its symptom, operations and types is there.
  bool has_key(const Cause& cause) const { return keys_.contains(cause.key); }
  bool has_room(const std::string& id) const { return !joined_.contains(id) || joined_.at(id) < kMostJoined; }
  /// Stores it in its place, and gives it its id.
  Place file(Finding& finding, const Cause& cause, const Files& files);

 private:
  void learn(const Finding& finding, const Cause& cause);

  fs::path root_;
  Catalogue catalogue_;
  std::set<std::string> ids_;
  std::set<std::pair<std::string, std::string>> patterns_;  ///< Each after the id of its finding.
  std::map<std::string, std::string> keys_;                 ///< The finding of each.
  std::map<std::string, size_t> joined_;
};

}  // namespace convfuzz
