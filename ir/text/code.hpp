#pragma once
#include <mutex>

#include "ir/text/facts.hpp"

namespace convfuzz::ir {

/// A module as a compiler is given it. It never changes, so copies share the text, and the facts once they are known.
class Code {
 public:
  Code() : Code(std::string()) {}
  Code(std::string text);
  Code(const char* text) : Code(std::string(text)) {}
  /// The text of a `harness` is appended, and left out of the facts.
  explicit Code(const Module& module, std::string_view harness = {});
  /// Compilers get the `bitcode`. `text` is how one of them prints it.
  Code(std::string text, std::string bitcode);

  const std::string& text() const { return state_->text; }
  bool is_bitcode() const { return !state_->bitcode.empty(); }
  /// What to give a compiler.
  const std::string& bytes() const { return is_bitcode() ? state_->bitcode : state_->text; }
  const Facts& facts() const;
  bool operator==(const Code& other) const { return bytes() == other.bytes(); }

 private:
  struct State {
    std::string text;
    std::string bitcode;
    std::once_flag surveyed;
    Facts facts;
  };
  std::shared_ptr<State> state_;
};

}  // namespace convfuzz::ir
