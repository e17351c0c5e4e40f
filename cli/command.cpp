#include "cli/command.hpp"

#include "support/text.hpp"

namespace convfuzz::cli {

namespace {

/// "-O3" for "O3", and "-passes=..." for any other pipeline.
std::string opt_flag(std::string pipeline) {
  pipeline.erase(0, pipeline.find_first_not_of('-'));
  if (pipeline.empty() || pipeline.starts_with("passes=")) return pipeline.empty() ? "" : "-" + pipeline;
  const bool is_level =
      pipeline.size() == 2 && std::tolower(pipeline[0]) == 'o' && contains("0123sz", pipeline.substr(1));
  return is_level ? "-O" + pipeline.substr(1) : "-passes=" + pipeline;
}

}  // namespace

std::vector<Target> Options::targets() const {
  std::vector<Target> all = parse_targets(target);
  for (Target& one : all) {
    one.global_isel = global_isel;
    one.verify_machine_code = verify_machine_code;
  }
  return all;
}

InputOptions Options::input_options() const {
  return {llc_flags, target.empty() ? std::vector<Target>() : targets(), run, run, opt_flag(opt), limits};
}

}  // namespace convfuzz::cli
