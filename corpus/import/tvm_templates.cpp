#include "corpus/import/tvm.hpp"
#include "corpus/import/tvm_knobs.hpp"
#include "generator/cases/layout.hpp"
#include "support/text.hpp"

// One method for each family of TVM's schedule templates. A knob that none of them takes is reported.
namespace convfuzz::importing {
namespace {

class Templates : Knobs {
  using enum Axis;

 public:
  Templates(Draft& draft, const Json& entities) : Knobs(draft, entities), draft_(draft) {}

  void apply(const std::string& task) {
    if (has_knob("tile_ic") && has_knob("tile_oc")) {
      blocked(contains(task, "group_conv2d_nchw."));
    } else if (contains(task, "winograd") && has_knob("tile_p")) {
      winograd();
    } else if (has_knob("tile_co")) {
      spatial_pack(contains(task, "depthwise"));
    } else if (has_knob("tile_c") && has_knob("tile_w")) {
      channels_last_ ? depthwise_nhwc() : depthwise_nchw();
    } else if (contains(task, "NHWC_quantized")) {
      gemm(contains(task, "native"));
    } else if (has_knob("tile_f") || has_knob("tile_y") || has_knob("tile_x")) {
      tiled();
    } else {
      unscheduled();
    }
    tile_reduction();
    report_rest();
  }

 private:
  static Loop inner(Axis axis) { return {axis, true}; }

  void move_inside(Axis axis) {
    std::ranges::stable_partition(s_.order, [&](Axis other) { return other != axis; });
  }

  /// conv2d_NCHWc and its int8, depthwise and grouped relatives.
  void blocked(bool grouped) {
    const int inputs = take_split("tile_ic", w_.channels).back();
    block_channels(draft_.subject, inputs, within("tile_oc", channels_, take_split("tile_oc", w_.filters).back()));
    // The grouped template keeps the columns innermost.
    if (grouped) w_.input_layout = fmt::format("NCH{}cW", inputs);
    unroll("tile_ow", x, take_inner("tile_ow", x));
    unroll("tile_oh", y, take_inner("tile_oh", y));
    if (take_number("unroll_kw").value_or(0) != 0) {
      unroll("unroll_kw", rx, extents[rx]);
      move_inside(rx);
    }
  }

  void spatial_pack(bool depthwise) {
    s_.algorithm = Schedule::Algorithm::spatial_pack;
    // Later versions of the NHWC template leave the rows of a tile a loop, and annotate only the other two.
    const bool two = channels_last_ && annotated("ann_spatial") == 2;
    std::vector<std::string> words = take_annotations("ann_spatial", two ? 2 : 3);
    if (two) words.insert(words.begin(), "none");
    annotate("ann_spatial", {{y, "tile_oh"}, {x, "tile_ow"}, {channels_, "tile_co"}}, words);
    words = take_annotations("ann_reduce", 2);
    if (words[0] == "unroll") unroll("ann_reduce", ry, extents[ry]);
    if (words[1] == "unroll") unroll("ann_reduce", rx, extents[rx]);

    const Axis c = channels_;
    if (channels_last_) {
      std::vector<Loop> loops{{n}, {y}, {x}, {c}, {ry}, {rx}, {rc}, inner(y), inner(x), inner(c)};
      // The earlier template applies its permutation to a list that has the summed channels next to last.
      if (!two) std::rotate(&loops[6], &loops[7], &loops[9]);
      reorder("reorder_conv", loops);
      take_only("compat", 2, "the operands are packed whole, before the loops");
    } else if (depthwise) {
      reorder("reorder_0", {{n}, {c}, {y}, {x}, {ry}, {rx}, inner(y), inner(x), inner(c)});
      place_depthwise_stages();
    } else {
      reorder("reorder_0", {{n}, {c}, {y}, {x}, {rc}, {ry}, {rx}, inner(y), inner(x), inner(c)});
    }
  }

  void place_depthwise_stages() {
    const int padding = take_number("data_pad_inline").value_or(0);
    draft_.pads_inline = padding == 1;
    if (padding > 2) draft_.cannot_honour("data_pad_inline", "the input is padded whole, before the loops");
    take_only("data_vec_inline", 0, "the input is packed whole, before the loops");
    take_only("conv_inline", 1, "each tile is stored as soon as it is summed");
    if (const Json order = take("reorder_1"); !order.is_null() && order != Json{0, 1, 2, 3, 4, 5, 6}) {
      draft_.cannot_honour("reorder_1", "a tile is stored in the order in which it is summed");
    }
  }

  void depthwise_nchw() {
    const Axis c = channels_;
    annotate("ann", {{y, "tile_h"}, {x, "tile_w"}, {c, "tile_c"}}, take_annotations("ann", 3));
    nest({{n}, {c}, {y}, {x}, {ry}, {rx}, inner(y), inner(x), inner(c)});
    if (s_.vector != c || w_.input_layout != "NCHW") return;
    // The template packs its operands by the vector's channels.
    w_.input_layout = fmt::format("NCHW{}c", s_.lanes);
    w_.weight_layout = fmt::format("OIHW{}o", s_.lanes);
  }

  void depthwise_nhwc() {
    const Axis c = channels_;
    const bool unrolled = take_number("unroll_tile").value_or(0) != 0;
    const std::string tile = unrolled ? "unroll" : "none";
    annotate("unroll_tile", {{y, "tile_h"}, {x, "tile_w"}, {c, "tile_c"}}, {tile, tile, "vec"});
    if (unrolled) {
      for (const Axis axis : {ry, rx}) unroll("unroll_tile", axis, extents[axis]);
    }
    nest({{n}, {y}, {x}, {c}, inner(y), inner(x), {ry}, {rx}});
    // The versions that lack this knob always pad inline.
    draft_.pads_inline = take_number("data_pad_strategy").value_or(3) == 3;
    if (!draft_.pads_inline) draft_.cannot_honour("data_pad_strategy", "the input is padded whole, before the loops");
    take("locate_output");  // It places fused operations, and a task has none.
  }

  void winograd() {
    if (w_.kernel[1] == 3 && w_.stride[1] == 1 && w_.dilation[1] == 1) {
      s_.algorithm = Schedule::Algorithm::winograd;
      extents[x] = gen::ceil_div(extents[x], 2);
    } else {
      draft_.cannot_honour("winograd", "only a kernel 3 wide is transformed; this one is computed directly");
    }
    annotate("ann_spatial", {{channels_, "tile_k"}, {x, "tile_p"}}, take_annotations("ann_spatial", 2));
    if (take_annotations("ann_reduce", 1)[0] == "unroll") {
      unroll("ann_reduce", rc, take_inner("tile_c", rc));
    } else {
      split_summed("tile_c", rc);
    }
    nest({{channels_}, {y}, {x}, {ry}, {rx}, inner(channels_), {rc}, inner(x)});
  }

  /// Arm's quantized NHWC templates have no knobs for their tile: it follows from the target.
  void gemm(bool native) {
    s_.algorithm = Schedule::Algorithm::im2col;
    vectorize(channels_, static_cast<int>(std::min<int64_t>(4, extents[channels_])));
    const bool dotted = use_dot_product(draft_.subject);
    const int rows = dotted && !native ? 8 : 4;
    const int vectors = native ? 4 : dotted ? 3 : 1;
    unroll("tile", x, rows);
    unroll("tile", channels_, std::min<int64_t>(vectors, gen::ceil_div(extents[channels_], s_.lanes)));
    if (take("reorder_gemm") != Json{1, 0}) nest({{y}, {x}, {channels_}});
  }

  /// The innermost factor is the register tile, and all but the outermost make a block.
  void tiled() {
    std::vector<InnerLoop> loops{{x, "tile_x"}, {channels_, "tile_f"}, {y, "tile_y"}};
    if (channels_last_) std::swap(loops[0], loops[1]);
    for (const auto& [axis, knob] : loops) {
      const std::vector<int> factors = take_split(knob, extents[axis]);
      const int last = within(knob, axis, factors.back());
      if (s_.vector == none && last > 1) {
        vectorize(axis, last);
      } else {
        unroll(knob, axis, last);
      }
      int64_t length = 1;
      for (const int factor : std::span(factors).subspan(1)) length = std::min(length * factor, extents[axis]);
      if (length > last && !block(axis, length))
        draft_.cannot_honour(knob, "its middle factors do not divide the axis");
    }
  }

  /// TVM blocks the channels of NCHW by itself, but leaves NHWC as it is.
  void unscheduled() {
    const Workload stated = w_;
    schedule_as_usual(draft_.subject);
    if (!channels_last_) return;
    w_.input_layout = stated.input_layout;
    w_.weight_layout = stated.weight_layout;
    w_.output_layout = stated.output_layout;
  }

  void tile_reduction() {
    split_summed("tile_rc", rc);
    split_summed("tile_ry", ry);
    split_summed("tile_rx", rx);
    if (const std::optional<int> steps = take_number("auto_unroll_max_step")) {
      // TVM counts the statements of the unrolled body; a schedule counts steps, each of a whole tile.
      s_.unroll = *steps;
      for (const Axis axis : {g, f, y, x}) s_.unroll /= s_.tile[axis];
    }
    if (take_number("unroll_explicit") == 0 && s_.unroll > 0) {
      draft_.cannot_honour("unroll_explicit", "loops are unrolled in the IR, not by a hint to the compiler");
    }
  }

  Draft& draft_;
  Workload& w_ = draft_.subject.workload;
  Schedule& s_ = draft_.subject.schedule;
  const Axis channels_ = channel_axis(w_);
  const bool channels_last_ = w_.output_layout.ends_with('C');
};

}  // namespace

void apply_knobs(Draft& draft, const std::string& task, const Json& entities) {
  Templates(draft, entities).apply(task);
}

}  // namespace convfuzz::importing
