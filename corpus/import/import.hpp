#pragma once
#include <map>
#include <optional>
#include <span>

#include "generator/cases/case.hpp"
#include "targets/target.hpp"

// Turns other tools' descriptions of convolutions into cases.
namespace convfuzz {

struct Import {
  /// Something that a record asks for, and that its case does differently.
  struct Unhonoured {
    std::string knob;
    std::string reason;
  };
  /// `line` is a line of a log, or the position of a node in a model. Both count from 1.
  struct Record {
    size_t line = 0;
    Case subject;
    std::vector<Unhonoured> unhonoured;
  };
  struct Skipped {
    size_t line = 0;
    std::string reason;
  };
  /// A record, or a node that sums products.
  struct Layer {
    std::optional<double> multiply_adds;  ///< Nothing when they cannot be counted.
    bool imported = false;
  };

  std::vector<Record> records;
  std::vector<Skipped> skipped;
  std::vector<Layer> layers;
  std::map<std::string, size_t> left_out;  ///< How many of a model's nodes of each kind are part of no case.
  std::vector<std::string> inputs;         ///< The names of a model's inputs.
};

/// The share of the multiply-adds that became cases, from 0 to 1. A layer that cannot be counted weighs as much as the
/// average one, so the share is 1 only when nothing was skipped.
double share_imported(std::span<const Import::Layer> layers);

/// Sizes for a model's inputs, by name.
using InputShapes = std::map<std::string, std::vector<int64_t>>;
/// Reads words such as "image=1x3x224x224". Throws InputError.
InputShapes parse_input_shapes(std::span<const std::string> words);

/// One valid case for each conv2d record of an AutoTVM log. A record for none of `targets` moves to the first of them;
/// with no targets, each keeps its own. A bad record is skipped, so this does not throw.
Import import_tuning_log(std::string_view text, std::span<const Target> targets = {});

/// One valid case for each target and each convolution or matrix product of an ONNX model, with the elementwise nodes
/// that follow it. Shapes for inputs that the model lacks are passed over. Throws InputError, which names `file`, when
/// the bytes are not a model or a shape contradicts it.
Import import_onnx(std::string_view bytes, const std::string& file, std::span<const Target> targets,
                   const InputShapes& shapes = {});

}  // namespace convfuzz
