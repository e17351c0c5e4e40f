#include "targets/configuration.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "support/error.hpp"
#include "support/text.hpp"
#include "targets/flags.hpp"

namespace convfuzz {

Arch Configuration::arch() const {
  if (const auto found = arch_of(triple)) return *found;
  throw InputError(fmt::format("the triple '{}' is for neither x86 nor aarch64", triple));
}

int Configuration::vscale(int otherwise) const {
  int widest = 0;
  for (const std::string& part : split(qemu_cpu, ",")) {
    if (!part.starts_with("sve") || !part.ends_with("=on")) continue;
    const int64_t bits = parse_integer(part.substr(3, part.size() - 6)).value_or(0);
    widest = std::max(widest, static_cast<int>(std::clamp<int64_t>(bits / 128, 0, 16)));
  }
  return widest > 0 ? widest : otherwise;
}

void Configuration::set_vscale(int vscale) { qemu_cpu = fmt::format("max,sve{}=on", vscale * 128); }

std::vector<std::string> Configuration::target_arguments() const {
  std::vector<std::string> arguments;
  if (!triple.empty()) arguments.push_back("-mtriple=" + triple);
  if (!cpu.empty()) arguments.push_back("-mcpu=" + cpu);
  if (!features.empty()) arguments.push_back(fmt::format("-mattr={}", fmt::join(features, ",")));
  return arguments;
}

namespace {

std::string signed_feature(const std::string& feature) {
  return feature.starts_with('+') || feature.starts_with('-') ? feature : "+" + feature;
}

/// The triple that `-march` makes of one.
std::string with_march(const std::string& triple, const std::string& march) {
  const auto named = std::ranges::find(architectures(), march, &Architecture::backend);
  const std::string first = march == "x86" ? "i686" : named != architectures().end() ? named->gnu_name : march;
  const std::optional<Arch> arch = arch_of(first);
  if (!arch) throw InputError(fmt::format("-march={} is for neither x86 nor aarch64", march));
  if (arch_of(triple) == arch && has_32_bit_pointers(triple) == has_32_bit_pointers(first)) return triple;
  const std::string system = arch_of(triple) == arch ? triple : default_triple(*arch);
  return first + system.substr(std::min(system.find('-'), system.size()));
}

}  // namespace

std::vector<std::string> Configuration::llc_arguments() const {
  std::vector<std::string> arguments = target_arguments();
  if (level != 2) arguments.push_back(fmt::format("-O{}", level));
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return arguments;
}

std::vector<std::string> Configuration::opt_arguments() const {
  std::vector<std::string> arguments = opt_target.value_or(target_arguments());
  arguments.insert(arguments.end(), opt.begin(), opt.end());
  return arguments;
}

void Configuration::apply(const std::vector<std::string>& arguments) {
  bool features_given = false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string flag = arguments[i].starts_with("--") ? arguments[i].substr(1) : arguments[i];
    const std::string key = flag.substr(0, flag.find('='));
    const auto value = [&] {
      if (key != flag) return flag.substr(key.size() + 1);
      if (++i == arguments.size()) throw InputError(fmt::format("{} needs a value", key));
      return arguments[i];
    };
    refuse_unless_compiling(flag);
    if (key == "-mtriple" || key == "-march" || key == "-mcpu" || key == "-mattr") opt_target.reset();
    if (key == "-mtriple") {
      triple = value();
    } else if (key == "-march") {
      triple = with_march(triple, value());
    } else if (key == "-mcpu") {
      cpu = value();
    } else if (key == "-mattr") {
      if (!std::exchange(features_given, true)) features.clear();
      for (const std::string& feature : split(value(), ",")) features.push_back(signed_feature(feature));
    } else if (flag.starts_with("-O")) {
      if (flag.back() < '0' || flag.back() > '3' || flag.size() != (key == "-O" ? 4 : 3)) {
        throw InputError(fmt::format("llc has no level {}", flag));
      }
      level = flag.back() - '0';
    } else if (key == "-o") {
      value();  // convfuzz chooses the output.
    } else if (key == "-filetype") {
      // Writing an object can fail where writing assembly does not. `null` does less than either.
      const std::string type = value();
      if (type != "obj" && type != "asm" && type != "null")
        throw InputError(fmt::format("llc has no -filetype={}", type));
      std::erase(flags, "-filetype=obj");
      if (type == "obj") flags.emplace_back("-filetype=obj");
    } else if (!flag.starts_with('-') && (i == 0 || flags.empty() || flags.back() != arguments[i - 1])) {
      throw InputError(fmt::format("'{}' is not an llc flag", flag));
    } else if (!flag.starts_with('-')) {
      flags.back() += "=" + flag;
    } else {
      std::erase_if(flags, [&](const std::string& old) {
        return old.substr(0, old.find('=')).substr(old.starts_with("--") ? 1 : 0) == key;
      });
      flags.push_back(arguments[i]);
    }
  }
}

void to_json(nlohmann::ordered_json& json, const Configuration& configuration) {
  json = {{"triple", configuration.triple}};
  if (!configuration.cpu.empty()) json["cpu"] = configuration.cpu;
  if (!configuration.features.empty()) json["features"] = configuration.features;
  if (configuration.level != 2) json["level"] = configuration.level;
  if (!configuration.opt.empty()) json["opt"] = configuration.opt;
  if (configuration.opt_target) json["opt_target"] = *configuration.opt_target;
  if (!configuration.flags.empty()) json["flags"] = configuration.flags;
  if (!configuration.qemu_cpu.empty()) json["qemu_cpu"] = configuration.qemu_cpu;
}

void from_json(const nlohmann::ordered_json& json, Configuration& configuration) {
  if (!json.is_object()) throw InputError("\"configuration\" must be an object");
  const auto word = [](const std::string& key, const nlohmann::ordered_json& value) {
    const auto blank = [](unsigned char c) { return c <= ' '; };
    if (!value.is_string() || std::ranges::any_of(value.get_ref<const std::string&>(), blank)) {
      throw InputError(fmt::format("\"{}\" takes text without spaces", key));
    }
    return value.get<std::string>();
  };
  const auto words = [&](const std::string& key, const nlohmann::ordered_json& value) {
    if (!value.is_array()) throw InputError(fmt::format("\"{}\" must be a list", key));
    std::vector<std::string> result;
    for (const auto& item : value) result.push_back(word(key, item));
    return result;
  };
  configuration = {};
  for (const auto& [key, value] : json.items()) {
    if (key == "triple") {
      configuration.triple = word(key, value);
      if (!arch_of(configuration.triple)) throw InputError("\"triple\" must be an x86_64 or aarch64 triple");
    } else if (key == "cpu") {
      configuration.cpu = word(key, value);
    } else if (key == "features") {
      for (const std::string& feature : words(key, value)) configuration.features.push_back(signed_feature(feature));
    } else if (key == "level") {
      if (!value.is_number_integer() || value < 0 || value > 3) throw InputError("\"level\" must be 0, 1, 2 or 3");
      configuration.level = value;
    } else if (key == "opt") {
      configuration.opt = words(key, value);
    } else if (key == "opt_target") {
      configuration.opt_target = words(key, value);
    } else if (key == "flags") {
      configuration.flags = words(key, value);
    } else if (key == "qemu_cpu") {
      configuration.qemu_cpu = word(key, value);
    } else {
      throw InputError(fmt::format("\"{}\" is not a field of a configuration", key));
    }
  }
  for (const std::string& flag : configuration.opt_arguments()) refuse_unless_compiling(flag);
  for (const std::string& flag : configuration.flags) refuse_unless_compiling(flag);
}

}  // namespace convfuzz
