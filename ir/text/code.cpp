#include "ir/text/code.hpp"

namespace convfuzz::ir {

Code::Code(std::string text) : Code(std::move(text), std::string()) {}

Code::Code(std::string text, std::string bitcode) : state_(std::make_shared<State>()) {
  state_->text = std::move(text);
  state_->bitcode = std::move(bitcode);
}

Code::Code(const Module& module, std::string_view harness) : Code(module.text().append(harness)) {
  std::call_once(state_->surveyed, [&] { state_->facts = facts_of(module); });
}

const Facts& Code::facts() const {
  std::call_once(state_->surveyed, [&] { state_->facts = facts_of(state_->text); });
  return state_->facts;
}

}  // namespace convfuzz::ir
