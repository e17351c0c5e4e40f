#include "corpus/import/import.hpp"

#include <fmt/ranges.h>

#include <climits>
#include <cmath>

#include "cli/command.hpp"
#include "generator/cases/generator.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace convfuzz::cli {
namespace {

Import import_file(const std::string& file, const std::string& target_list, const InputShapes& shapes) {
  const std::vector<Target> targets = parse_targets(target_list);
  if (extension(file) == ".onnx") return import_onnx(read_file(file, INT_MAX), file, targets, shapes);
  const std::string text = read_text(file);
  if (const size_t at = text.find('\0'); at < 64) {
    throw InputError(file, 1, "not UTF-8 text, as a tuning log is; the name of a model must end in .onnx");
  }
  return import_tuning_log(text, target_list.empty() ? std::span<const Target>() : targets);
}

void require_inputs(const InputShapes& shapes, std::span<const std::string> files, std::span<const Import> found) {
  for (const auto& [name, sizes] : shapes) {
    if (std::ranges::any_of(found, [&](const Import& each) { return has(each.inputs, name); })) continue;
    std::vector<std::string> known;
    for (size_t i = 0; i < files.size(); ++i) {
      const std::vector<std::string>& inputs = found[i].inputs;
      known.push_back(inputs.empty() ? files[i] + " has none"
                                     : fmt::format("{} has '{}'", files[i], fmt::join(inputs, "', '")));
    }
    throw InputError(fmt::format("--shape: no input is called '{}'; {}", name, fmt::join(known, "; ")));
  }
}

/// Writes cases, and remembers what there is to say about them.
class ImportReport {
 public:
  explicit ImportReport(fs::path out) : out_(std::move(out)) {}

  void add(const std::string& file, const Import& found) {
    for (const Import::Record& record : found.records) {
      const std::string written = write_case(file, record);
      for (const auto& [knob, reason] : record.unhonoured) {
        unhonoured_.push_back(
            {{"file", file}, {"line", record.line}, {"case", written}, {"knob", knob}, {"reason", reason}});
        remark(file, record.line, fmt::format("{} not honoured: {}", knob, reason));
      }
    }
    for (const auto& [line, reason] : found.skipped) {
      skipped_.push_back({{"file", file}, {"line", line}, {"reason", reason}});
      remark(file, line, "skipped: " + reason);
    }
    if (found.records.empty() && found.skipped.empty())
      remarks_.push_back({file + ": it has no convolution or matrix product"});
    layers_.insert(layers_.end(), found.layers.begin(), found.layers.end());
    std::vector<std::string> kinds;
    for (const auto& [kind, count] : found.left_out) {
      left_out_.push_back({{"file", file}, {"op", kind}, {"count", count}});
      kinds.push_back(fmt::format("{} {}", count, kind));
    }
    if (!kinds.empty()) left_out_text_ += fmt::format("{}: left out {}\n", file, fmt::join(kinds, ", "));
  }

  size_t imported() const { return names_.size(); }

  void print(bool as_json) const {
    for (const auto& [text, repeats] : remarks_) {
      fmt::print(stderr, "{}{}\n", text, repeats > 0 ? fmt::format(" (and {} more like it)", repeats) : "");
    }
    const double share = share_imported(layers_);
    const auto uncounted =
        std::ranges::count_if(layers_, [](const Import::Layer& layer) { return !layer.multiply_adds; });
    if (as_json) {
      fmt::print("{}", to_text({{"imported", imported()},
                                {"skipped", skipped_},
                                {"unhonoured", unhonoured_},
                                {"left_out", left_out_},
                                {"share_imported", share},
                                {"uncounted", uncounted}}));
      return;
    }
    fmt::print("{}imported {} into {}, skipped {}, knobs not honoured {}\n", left_out_text_, imported(), out_.string(),
               skipped_.size(), unhonoured_.size());
    // Rounded down, so that 100% means all.
    fmt::print(
        "share imported: {}% of the multiply-adds{}\n", std::floor(share * 1000) / 10,
        uncounted > 0 && share > 0 ? fmt::format(" (an estimate: {} skipped could not be counted)", uncounted) : "");
  }

 private:
  struct Remark {
    std::string text;
    size_t repeats = 0;
  };

  /// The digest in the name keeps the cases of an earlier import, and lets the same import be repeated.
  std::string write_case(const std::string& file, const Import::Record& record) {
    const std::string text = encode(record.subject);
    std::string stem = fs::path(file).stem().string().substr(0, 100);
    if (stem.starts_with('.')) stem[0] = '_';
    const std::string base = fmt::format("{}-{:04}-{:.8}", stem, record.line, digest(text));
    std::string name = base;
    // A case that the user has changed since is theirs.
    const auto is_taken = [&] {
      const fs::path there = out_ / (name + ".json");
      return fs::exists(fs::symlink_status(there)) && (!fs::is_regular_file(there) || read_file(there) != text);
    };
    for (int copy = 2; is_taken() || !names_.insert(name).second; ++copy) name = fmt::format("{}-{}", base, copy);
    const fs::path path = out_ / (name + ".json");
    write_file(path, text);
    return path;
  }

  void remark(const std::string& file, size_t line, const std::string& text) {
    const auto [place, is_new] = remark_places_.try_emplace({file, text}, remarks_.size());
    if (is_new) return remarks_.push_back({fmt::format("{}:{}: {}", file, line, text)});
    ++remarks_[place->second].repeats;
  }

  fs::path out_;
  std::set<std::string> names_;
  Json skipped_ = Json::array();
  Json unhonoured_ = Json::array();
  Json left_out_ = Json::array();
  std::string left_out_text_;
  std::vector<Import::Layer> layers_;
  std::vector<Remark> remarks_;
  std::map<std::pair<std::string, std::string>, size_t> remark_places_;
};

}  // namespace

ExitCode import_workloads(const Options& options) {
  // Everything is read first, so that a mistyped name leaves no half-done import.
  const InputShapes shapes = parse_input_shapes(options.shapes);
  std::vector<Import> found;
  found.reserve(options.inputs.size());
  for (const std::string& file : options.inputs) found.push_back(import_file(file, options.target, shapes));
  require_inputs(shapes, options.inputs, found);
  ImportReport summary(options.out);
  for (size_t i = 0; i < found.size(); ++i) summary.add(options.inputs[i], found[i]);
  summary.print(options.json);
  return summary.imported() > 0 ? kClean : kBadInput;
}

}  // namespace convfuzz::cli
