#pragma once
#include <map>
#include <set>

#include "ir/text/facts.hpp"
#include "support/files.hpp"
#include "targets/configuration.hpp"

namespace convfuzz {

/// One installed LLVM, and what it says about itself.
struct Toolchain {
  struct Backend {
    std::set<std::string> cpus;
    std::set<std::string> features;
  };

  fs::path llc;
  std::string version;  ///< "22.1.8"
  std::string label;    ///< The version, made unique among the chosen toolchains.
  int major = 0;
  bool assertions = false;
  fs::path library;  ///< The libLLVM that a warm worker can load, or empty.
  std::map<Arch, Backend> backends;
  std::vector<std::string> files;  ///< The programs and libraries that `llc` loads, also from within a script.
  std::string build;               ///< Changes whenever they do.
  bool is_forkable = false;        ///< Its tools take the fork server.
  /// The files whose blocks can be traced: the library, or else the tools and LLVM's libraries that they load.
  std::vector<fs::path> images;

  /// Whether every compile takes a fresh process, and shows nothing of what it runs.
  bool is_opaque() const { return images.empty(); }

  /// Another tool of the same installation, such as "opt". A script that has none beside it has that of the `llc` that
  /// it starts.
  fs::path tool(const std::string& name) const;
  /// What the configuration asks for that this LLVM does not know, or nothing.
  std::optional<std::string> lacks(const Configuration& configuration) const;
  /// An `llvm.*` function in the IR that this LLVM would compile as a call to an external function.
  std::optional<std::string> unknown_intrinsic(const ir::Facts& facts) const;
};

constexpr const char* kWhyOpaque = "its llc is a script, or is not linked with a shared C library";

void to_json(nlohmann::json& json, const Toolchain& toolchain);
void from_json(const nlohmann::json& json, Toolchain& toolchain);

}  // namespace convfuzz
