#include "toolchains/find/library.hpp"

#include "support/error.hpp"
#include "support/text.hpp"
#include "toolchains/find/probe.hpp"
#include "toolchains/process/process.hpp"
#include "toolchains/programs/protocol.hpp"

namespace convfuzz {

std::optional<fs::path> library_under(const fs::path& place) {
  const auto is_shared = [](const fs::path& file) {
    std::error_code missing;
    return fs::is_regular_file(file, missing) && contains(file.filename().string() + ".", ".so.");
  };
  if (is_shared(place)) return fs::canonical(place);
  std::set<fs::path> found;
  for (const fs::path& folder : {place, place / "lib"}) {
    for (const fs::path& file : list_folder(folder)) {
      const std::string name = file.filename();
      if ((name.starts_with("libLLVM-") || name.starts_with("libLLVM.")) && is_shared(file))
        found.insert(fs::canonical(file));
    }
  }
  if (found.size() > 1) throw InputError(place.string() + " has several libLLVMs: name one of them");
  return found.empty() ? std::nullopt : std::optional(*found.begin());
}

Toolchain probe_library(const fs::path& library) {
  const std::string start = fmt::format("exec {} {} {}", shell_quote(own_file("convfuzz-worker").string()),
                                        protocol::kAsTool, shell_quote(library.string()));
  const fs::path bin = cache_folder() / fmt::format("{}-{:.8}", library.filename().string(), digest(start)) / "bin";
  for (const char* tool : {"llc", "opt"}) {
    // Writing it again would make it look like a new build.
    const std::string script = fmt::format("#!/bin/sh\n{} {} \"$@\"\n", start, tool);
    if (!fs::exists(bin / tool) || read_file(bin / tool) != script) write_file(bin / tool, script, true);
  }
  try {
    return probe_toolchain(bin / "llc", library);
  } catch (const MachineError& error) {
    throw MachineError(fmt::format("{} cannot be used as an LLVM: {}", library.string(), error.what()));
  }
}

}  // namespace convfuzz
