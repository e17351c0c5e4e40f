#include "triage/blame/suspect.hpp"

#include "support/text.hpp"

namespace convfuzz {

std::string suspect_in_words(std::string_view suspect) {
  // The first whose mark is in the neighbour's name.
  static constexpr std::pair<std::string_view, std::string_view> parts[] = {
      {"X86", "the x86 back end"},
      {"AArch64", "the aarch64 back end"},
      {"LegalizeVectors", "the vector legalizer"},
      {"Legaliz", "a legalizer"},
      {"SelectionDAG::Combine", "the DAG combiner"},
      {"SelectionDAG", "instruction selection"},
      {"TargetLowering", "instruction selection"},
      {"slpvectorizer", "the SLP vectorizer"},
      {"SLP", "the SLP vectorizer"},
      {"LoopVectoriz", "the loop vectorizer"},
      {"llvm::VP", "the loop vectorizer"},
      {"VectorCombine", "VectorCombine"},
      {"InstCombine", "InstCombine"},
      {"Machine", "a machine pass"}};
  if (!is_address(suspect)) return std::string(suspect);
  constexpr std::string_view link = " after ";
  if (!contains(suspect, link)) return "unnamed code";
  std::string_view neighbour = suspect.substr(suspect.find(link) + link.size());
  for (const auto& [mark, words] : parts) {
    if (contains(neighbour, mark)) return "code of " + std::string(words);
  }
  if (neighbour.starts_with("llvm::")) neighbour.remove_prefix(6);
  return "code near " + std::string(neighbour.substr(0, neighbour.find("::")));
}

}  // namespace convfuzz
