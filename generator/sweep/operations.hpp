#pragma once
#include "generator/tiles/builder.hpp"

namespace convfuzz::sweep {

/// One step from a value, with fresh inputs for any other operands.
struct Operation {
  enum class Form : uint8_t {
    single,
    pair,
    with_constant,
    triple,
    overflow,
    conversion,
    reduction,
    choice,
    lanes,
    masked
  };

  Form form;
  ir::Operation operation;
  ir::Type lane = ir::Type::none();  ///< That a conversion gives.

  bool takes(ir::Type type) const;
  ir::Type result(ir::Type type) const;
  ir::Value write(tile::TileBuilder& b, const ir::Value& x) const;
};

std::span<const Operation> all_operations();
/// Scalars, and vectors of up to 512 bits.
std::span<const ir::Type> ordinary_types();

}  // namespace convfuzz::sweep
