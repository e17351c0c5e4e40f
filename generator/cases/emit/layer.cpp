#include "generator/cases/emit/layer.hpp"

#include <fmt/format.h>

#include "generator/cases/data.hpp"
#include "generator/cases/emit/pieces.hpp"
#include "generator/cases/emit/pooling.hpp"
#include "generator/cases/fused.hpp"

// The two ends of a kernel: reading the input with its padding and fused operations, and finishing the sums.
namespace convfuzz::gen {
namespace {

using Reader = std::function<Value(const Place&, const Point&)>;
using Role = Memory::Role;

/// Applies a chain of fused operations to the values at a place.
using Applier = std::function<Value(const Value&, const Place&, const Point&)>;

Applier open_chain(Context& c, std::span<const Fused> fused, Element element, Role role) {
  const Workload& w = c.subject.workload;
  const Chain chain = compile_chain(fused, element);
  std::vector<Tensor> tensors;
  for (const Chain::Operand& operand : chain.operands) {
    const bool before = role == Role::before_operand;
    const Shape shape = operand_shape(w, operand.fused, before);
    Layout layout = parse_layout(w.output_layout, "NCHW", shape).value();
    if (operand.fused.operand != Fused::Operand::tensor)
      layout = {{{.dimension = 1, .stride = operand.fused.operand == Fused::Operand::scalar ? 0 : 1}}, shape[1]};
    const std::string name = fmt::format("{}{}", before ? "before" : "after", tensors.size());
    tensors.push_back(c.declare(name, role, operand.element, layout));
    Memory& memory = *tensors.back().memory;
    memory.number = tensors.size() - 1;
    if (operand.fused.operand == Fused::Operand::folded) {
      const Elements elements = folded_operand(c.subject, operand.fused, operand.element, shape[1]);
      memory.content = pack(elements, shape, layout, operand.element, kFiller);
    }
  }
  return [&c, program = chain.program, tensors](const Value& value, const Place& place, const Point& point) {
    Builder::Values inputs{value};
    for (const Tensor& tensor : tensors) inputs.push_back(load_at(c, tensor, place, point));
    return run_in_pieces(c, program, inputs);
  };
}

/// Reads the input at places that count from the corner of its padding.
Reader padded_reader(Context& c, const Tensor& input, const Applier& before, std::array<int, 2> pad) {
  return [&c, input, before, pad](Place place, const Point& point) {
    const Workload& w = c.subject.workload;
    const Grid& grid = point.grid;
    Bounds borders;
    for (size_t side = 0; side < 2; ++side) {
      Coord& coord = place[2 + side];
      coord = coord + -pad[side];
      for (const Bound& bound : c.unproven({{coord, side == 0 ? w.height : w.width}}, grid)) {
        if (w.padding == Workload::Padding::edge) {
          coord.clamp_to = bound.extent;
        } else {
          borders.push_back(bound);
        }
      }
    }
    if (borders.empty()) return before(load_at(c, input, place, point), place, point);

    const Type type = grid.of(type_of(element_after(w.before, w.input)));
    const Value fill = c.number(type, w.padding == Workload::Padding::constant ? w.pad_value : w.input_zero);
    const bool tail_masked = masks_tail_loads(c, point);
    Context::Guarding guarding{tail_masked ? point.bounds : Bounds{}};
    if (c.schedule.border == Schedule::Border::masked) {
      guarding.bounds.insert(guarding.bounds.end(), borders.begin(), borders.end());
      guarding.complete = tail_masked || point.bounds.empty();
      guarding.fill = w.before.empty() ? &fill : nullptr;
      if (w.before.empty()) return c.load(input, place, grid, guarding);
    }
    Bounds branches;
    if (c.schedule.border == Schedule::Border::branch) {
      const auto uniform = [](const Bound& bound) { return !bound.coord.varies(); };
      std::ranges::copy_if(borders, std::back_inserter(branches), uniform);
      std::erase_if(borders, uniform);
    }
    const auto read = [&] {
      return c.where(borders, grid, before(c.load(input, place, grid, guarding), place, point), fill);
    };
    return branches.empty() ? read() : c.branch(c.mask(branches, grid), read, fill);
  };
}

Tensor declare_image(Context& c, const char* name, const Shape& shape) {
  const Workload& w = c.subject.workload;
  return c.declare(name, Role::scratch, unpacked(element_after(w.before, w.input)),
                   parse_layout(w.input_layout, "NCHW", shape).value());
}

Reader scratch_reader(Context& c, const Tensor& tensor, std::array<int, 2> skip) {
  return [&c, tensor, skip](const Place& place, const Point& point) {
    const Place at{place[0], place[1], place[2] + skip[0], place[3] + skip[1]};
    // Packing may read past the last column, which no bound of the point covers.
    return c.load(tensor, at, point.grid, {masks_tail_loads(c, point) ? point.bounds : Bounds{}});
  };
}

Reader pad_stage(Context& c, const Reader& source) {
  const Workload& w = c.subject.workload;
  const Shape shape{w.batch, w.channels, w.height + w.pad[0] + w.pad[2], w.width + w.pad[1] + w.pad[3]};
  const Tensor padded = declare_image(c, "padded", shape);
  for_places(c, shape, padded.layout,
             [&](const Point& point) { store_at(c, padded, place_of(point), point, source(place_of(point), point)); });
  return scratch_reader(c, padded, {0, 0});
}

/// Spreads the input out by the stride inside a full border, which turns a transposed convolution into a direct one.
Reader dilate_stage(Context& c, const Reader& source) {
  const Workload& w = c.subject.workload;
  Shape shape = input_shape(w);
  std::array<int64_t, 2> border{};
  for (size_t side = 0; side < 2; ++side) {
    border[side] = int64_t{w.kernel[side] - 1} * w.dilation[side];
    shape[2 + side] = (shape[2 + side] - 1) * w.stride[side] + 1 + 2 * border[side] + w.output_pad[side];
  }
  const Tensor dilated = declare_image(c, "dilated", shape);
  const Tensor flat{dilated.memory, {{{.dimension = 0, .stride = 1}}, dilated.layout.size}};
  elementwise(c, {{flat.layout.size}}, {Axis::n}, [&](const Point& point) {
    store_at(c, flat, point.at, point, c.number(point.grid.of(type_of(flat.memory->element)), w.input_zero));
  });
  for_places(c, input_shape(w), dilated.layout, [&](const Point& point) {
    const Place from = place_of(point);
    const Place to{from[0], from[1], from[2] * w.stride[0] + border[0], from[3] * w.stride[1] + border[1]};
    store_at(c, dilated, to, point, source(from, point));
  });
  return scratch_reader(c, dilated, {w.pad[0], w.pad[1]});
}

Reader open_input(Context& c) {
  const Workload& w = c.subject.workload;
  const Tensor input = c.declare("input", Role::input, w.input, input_layout(w));
  const Applier before = open_chain(c, w.before, w.input, Role::before_operand);
  if (w.kind == Workload::Kind::transposed) {
    return dilate_stage(
        c, [&](const Place& at, const Point& point) { return before(load_at(c, input, at, point), at, point); });
  }
  const Reader reader = padded_reader(c, input, before, {w.pad[0], w.pad[1]});
  return c.schedule.border == Schedule::Border::stage ? pad_stage(c, reader) : reader;
}

Operand open_weights(Context& c) {
  const Workload& w = c.subject.workload;
  const Tensor weights = c.declare("weights", Role::weights, w.weight, weight_layout(w));
  std::optional<Bits> uniform;
  if (w.constant_weights) {
    const Elements elements = constant_weights(c.subject);
    weights.memory->content = pack(elements, weight_shape(w), weights.layout, w.weight, kFiller);
    if (w.weight_values == Workload::Values::uniform) uniform = elements[0];
  }
  return [&c, &w, weights, uniform](const Point& p) {
    if (uniform) return c.constant(p.grid.of(type_of(w.weight)), {*uniform});
    Place place{p[Axis::g] * (w.filters / w.groups) + p[Axis::f], p[Axis::rc], p[Axis::ry], p[Axis::rx]};
    for (size_t side = 0; side < 2 && w.kind == Workload::Kind::transposed; ++side) {
      place[2 + side] = place[2 + side] * -1 + (w.kernel[side] - 1);
    }
    return load_at(c, weights, place, p);
  };
}

void open_output(Context& c, Layer& layer) {
  const Workload& w = c.subject.workload;
  const Applier after = open_chain(c, w.after, w.accumulator, Role::after_operand);
  const Element element = element_after(w.after, w.accumulator);
  const Tensor output = c.declare("output", Role::output, element, output_layout(w));
  Tensor target = output;
  layer.finish = [] {};
  if (w.pool != Workload::Pool::none) {
    target = c.declare("unpooled", Role::scratch, unpacked(element),
                       parse_layout(w.output_layout, "NCHW", sum_shape(w)).value());
    layer.finish = [&c, target, output] { pool_stage(c, target, output); };
  }
  layer.nest.sink = [&c, &w, after, target](const Points& points, const Builder::Values& sums) {
    std::vector<Context::Store> stores;
    for (size_t i = 0; i < points.size(); ++i) {
      const Point& p = points[i];
      const Place place{p[Axis::n], p[Axis::g] * (w.filters / w.groups) + p[Axis::f], p[Axis::y], p[Axis::x]};
      stores.push_back({{place.begin(), place.end()}, p.grid, p.bounds, after(sums[i], place, p)});
    }
    c.store_together(target, stores);
  };
}

}  // namespace

Layout axis_layout(const PerAxis<int64_t>& extents, const std::vector<Axis>& axes) {
  Layout layout;
  for (const Axis axis : axes) layout.append({static_cast<size_t>(axis)}, extents[axis]);
  return layout;
}

Layer open_layer(Context& c) {
  const Workload& w = c.subject.workload;
  const bool backward = w.kind == Workload::Kind::backward_weight;
  Layer layer{{axis_extents(w), Arithmetic::of(w)}, {w.stride[0], w.stride[1]}, {w.dilation[0], w.dilation[1]}};
  if (w.kind == Workload::Kind::transposed) layer.step = {1, 1};
  if (backward) std::swap(layer.step, layer.tap);

  layer.image = [&w, backward, reader = open_input(c)](const Point& p, const Coord& row, const Coord& column) {
    if (backward) return reader({p[Axis::rc], p[Axis::g], row, column}, p);
    return reader({p[Axis::n], p[Axis::g] * (w.channels / w.groups) + p[Axis::rc], row, column}, p);
  };
  layer.nest.input = [image = layer.image, step = layer.step, tap = layer.tap](const Point& p) {
    return image(p, p[Axis::y] * step[0] + p[Axis::ry] * tap[0], p[Axis::x] * step[1] + p[Axis::rx] * tap[1]);
  };
  layer.nest.weight = open_weights(c);
  open_output(c, layer);
  return layer;
}

}  // namespace convfuzz::gen
