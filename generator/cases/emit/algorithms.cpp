#include "generator/cases/emit/layer.hpp"

// Each algorithm rearranges its operands into scratch buffers, then runs the one nest over them.
namespace convfuzz::gen {
namespace {

using Axis::n, Axis::g, Axis::f, Axis::y, Axis::x, Axis::rc, Axis::ry, Axis::rx;

Tensor declare_scratch(Context& c, const char* name, Element element, const Layout& layout) {
  return c.declare(name, Memory::Role::scratch, unpacked(element), layout);
}

void copy_into(Context& c, const Tensor& target, const PerAxis<int64_t>& extents, const std::vector<Axis>& axes,
               const Operand& source) {
  elementwise(c, extents, axes, [&](const Point& point) { store_at(c, target, point.at, point, source(point)); });
}

Operand reading(Context& c, const Tensor& tensor) {
  return [&c, tensor](const Point& point) { return load_at(c, tensor, point.at, point); };
}

/// The elements of `axis` in one register tile.
int64_t tile_length(const Schedule& s, const Nest& nest, Axis axis) {
  return std::min(int64_t{s.tile[axis]} * (s.vector == axis ? s.lanes : 1), nest.extents[axis]);
}

/// Puts the input window of each row of a tile together, and the filters of a tile side by side.
void spatial_pack(Context& c, const Layer& layer) {
  Nest nest = layer.nest;
  const int64_t width = tile_length(c.schedule, nest, x);
  PerAxis<int64_t> windows = nest.extents;
  windows[x] = ceil_div(nest.extents[x], width);
  windows[rx] = (width - 1) * layer.step[1] + (nest.extents[rx] - 1) * layer.tap[1] + 1;
  const std::vector<Axis> data_axes{n, g, y, x, rc, ry, rx};
  Tensor data = declare_scratch(c, "windows", nest.arithmetic.input.element, axis_layout(windows, data_axes));
  copy_into(c, data, windows, data_axes, [&](const Point& p) {
    return layer.image(p, p[y] * layer.step[0] + p[ry] * layer.tap[0], p[x] * (width * layer.step[1]) + p[rx]);
  });
  for (Layout::Piece& piece : data.layout.pieces) {
    if (piece.dimension == static_cast<size_t>(x)) piece.divisor = width;
    if (piece.dimension == static_cast<size_t>(rx)) piece.stride = layer.tap[1];
  }
  data.layout.pieces.push_back({static_cast<size_t>(x), 1, width, layer.step[1]});

  const int64_t filters = tile_length(c.schedule, nest, f);
  Layout layout = axis_layout(nest.extents, {g});
  layout.append({static_cast<size_t>(f), filters}, ceil_div(nest.extents[f], filters));
  for (const Axis axis : {rc, ry, rx}) layout.append({static_cast<size_t>(axis)}, nest.extents[axis]);
  layout.append({static_cast<size_t>(f), 1, filters}, filters);
  const Tensor kernel = declare_scratch(c, "filters", nest.arithmetic.weight.element, layout);
  copy_into(c, kernel, nest.extents, {g, rc, ry, rx, f}, nest.weight);

  nest.input = reading(c, data);
  nest.weight = reading(c, kernel);
  emit_nest(c, nest);
}

/// Copies every window into a matrix, so that the three summed axes become one: `rc`.
void im2col(Context& c, const Layer& layer) {
  Nest nest = layer.nest;
  const auto matrix = [&](const char* name, Element element, const std::vector<Axis>& axes, const Operand& source) {
    Tensor tensor = declare_scratch(c, name, element, axis_layout(nest.extents, axes));
    copy_into(c, tensor, nest.extents, axes, source);
    std::erase_if(tensor.layout.pieces, [](const Layout::Piece& piece) {
      return Axis(piece.dimension) == rc || Axis(piece.dimension) == ry;
    });
    std::ranges::find(tensor.layout.pieces, static_cast<size_t>(rx), &Layout::Piece::dimension)->dimension =
        static_cast<size_t>(rc);
    return reading(c, tensor);
  };
  const Axis vector = c.schedule.vector;
  nest.input =
      matrix("columns", nest.arithmetic.input.element,
             vector == x ? std::vector{n, g, rc, ry, rx, y, x} : std::vector{n, g, y, x, rc, ry, rx}, nest.input);
  nest.weight = matrix("filters", nest.arithmetic.weight.element,
                       vector == f ? std::vector{g, rc, ry, rx, f} : std::vector{g, f, rc, ry, rx}, nest.weight);
  nest.extents[rc] = nest.arithmetic.terms;
  nest.extents[ry] = nest.extents[rx] = 1;
  emit_nest(c, nest);
}

/// F(2, 3) along the width: two outputs from four products, each of which is a group of its own in the nest.
/// The filter transform is doubled to stay in integers, and the outputs are halved.
class Winograd {
 public:
  Winograd(Context& c, const Layer& layer) : c_(c), layer_(layer), original_(layer.nest.arithmetic) {}

  void run() {
    const Workload& w = c_.subject.workload;
    if (w.kind == Workload::Kind::backward_weight || w.product != Workload::Product::multiply || w.kernel[1] != 3 ||
        layer_.step[1] != 1 || layer_.tap[1] != 1) {
      throw Refusal("the winograd \"algorithm\" needs products with a kernel 3 wide, of stride and dilation 1");
    }
    if (!real_ && !original_.sum_fits(original_.terms, bits_of(w.accumulator) - 1)) {
      throw Refusal("the winograd \"algorithm\" needs an accumulator that holds twice any sum");
    }
    const bool bytes = bits_of(original_.input.element) <= 8 && bits_of(original_.weight.element) <= 8;
    element_ = real_                          ? w.accumulator
               : bytes                        ? Element::i16
               : bits_of(w.accumulator) == 64 ? Element::i64
                                              : Element::i32;

    Nest nest = layer_.nest;
    nest.extents[g] *= 4;
    nest.extents[x] = ceil_div(nest.extents[x], 2);
    nest.extents[rx] = 1;
    nest.arithmetic.input = nest.arithmetic.weight = {element_, 0, range_of(element_)};
    nest.input = transform_input(nest.extents);
    nest.weight = transform_filters(nest.extents);
    const Tensor sums = declare_scratch(c_, "sums", w.accumulator, axis_layout(nest.extents, {n, g, f, y, x}));
    nest.sink = [&](const Points& points, const Builder::Values& values) {
      for (size_t i = 0; i < points.size(); ++i) store_at(c_, sums, points[i].at, points[i], values[i]);
    };
    emit_nest(c_, nest);
    for (const int odd : {0, 1}) transform_output(sums, odd);
  }

 private:
  Value plus(const Value& a, const Value& b) { return c_.apply(real_ ? Op::fadd : Op::add, {a, b}); }
  Value minus(const Value& a, const Value& b) { return c_.apply(real_ ? Op::fsub : Op::sub, {a, b}); }
  Value centre(const Value& value, const Factor& factor) {
    return Products(c_, original_, 1).centre(value, factor, type_of(element_));
  }

  static PerAxis<Coord> component(const Point& point, int i) {
    PerAxis<Coord> at = point.at;
    at[g] = at[g] * 4 + i;
    return at;
  }

  /// Stores the four components that `transform` gives at each point.
  Tensor transformed(const char* name, PerAxis<int64_t> extents, const std::vector<Axis>& axes,
                     const std::function<Builder::Values(const Point&)>& transform) {
    Tensor tensor = declare_scratch(c_, name, element_, axis_layout(extents, axes));
    extents[g] /= 4;
    elementwise(c_, extents, axes, [&](const Point& point) {
      const Builder::Values values = transform(point);
      for (int i = 0; i < 4; ++i) store_at(c_, tensor, component(point, i), point, values[i]);
    });
    return tensor;
  }

  Operand transform_input(PerAxis<int64_t> extents) {
    extents[y] = (extents[y] - 1) * layer_.step[0] + (extents[ry] - 1) * layer_.tap[0] + 1;
    const Tensor rows = transformed("rows", extents, {n, g, rc, y, x}, [&](const Point& p) {
      Builder::Values d;
      for (int i = 0; i < 4; ++i) d.push_back(centre(layer_.image(p, p[y], p[x] * 2 + i), original_.input));
      return Builder::Values{minus(d[0], d[2]), plus(d[1], d[2]), minus(d[2], d[1]), minus(d[1], d[3])};
    });
    return [this, rows](const Point& p) {
      PerAxis<Coord> at = p.at;
      at[y] = p[y] * layer_.step[0] + p[ry] * layer_.tap[0];
      return load_at(c_, rows, at, p);
    };
  }

  Operand transform_filters(const PerAxis<int64_t>& extents) {
    return reading(c_, transformed("filters", extents, {g, rc, ry, f}, [&](Point p) {
                     Builder::Values k;
                     for (int i = 0; i < 3; ++i) {
                       p.at[rx] = {{i}};
                       k.push_back(centre(layer_.nest.weight(p), original_.weight));
                     }
                     const Value ends = plus(k[0], k[2]);
                     return Builder::Values{plus(k[0], k[0]), plus(ends, k[1]), minus(ends, k[1]), plus(k[2], k[2])};
                   }));
  }

  void transform_output(const Tensor& sums, int odd) {
    PerAxis<int64_t> extents = layer_.nest.extents;
    extents[x] = (extents[x] + 1 - odd) / 2;
    elementwise(c_, extents, {n, g, f, y, x}, [&](Point p) {
      Builder::Values m;
      for (int i = odd; i < odd + 3; ++i) m.push_back(load_at(c_, sums, component(p, i), p));
      const Value twice = odd == 0 ? plus(plus(m[0], m[1]), m[2]) : minus(minus(m[0], m[1]), m[2]);
      const Value sum =
          real_ ? c_.apply(Op::fmul, {twice, c_.constant(twice.type, {ir::from_double(0.5, twice.type.element())})})
                : c_.apply(Op::ashr, {twice, c_.number(twice.type, 1)});
      p.at[x] = p[x] * 2 + odd;
      layer_.nest.sink({p}, {sum});
    });
  }

  Context& c_;
  const Layer& layer_;
  const Arithmetic& original_;
  const bool real_ = is_float(original_.accumulator);
  Element element_ = Element::i16;  ///< Of the transformed factors.
};

}  // namespace

void emit_algorithm(Context& c, const Layer& layer) {
  switch (c.schedule.algorithm) {
    case Schedule::Algorithm::direct: emit_nest(c, layer.nest); break;
    case Schedule::Algorithm::spatial_pack: spatial_pack(c, layer); break;
    case Schedule::Algorithm::im2col: im2col(c, layer); break;
    case Schedule::Algorithm::winograd: Winograd(c, layer).run(); break;
  }
  layer.finish();
}

}  // namespace convfuzz::gen
