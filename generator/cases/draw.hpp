#pragma once
#include "generator/cases/fields.hpp"
#include "generator/cases/generator.hpp"

// The parts of drawing, which mutation redoes one at a time. Each may leave a case that needs `repair`.
namespace convfuzz::gen {

void draw_types(Workload& workload, int version, Dice random);
/// One operation that takes an `element` whose values have about `magnitude` bits, which it then updates.
Fused draw_fused(Element element, int& magnitude, int version, Dice random);
/// About how many bits the sums have.
int magnitude_of_sums(const Workload& workload);
void draw_chains(Workload& workload, int version, Dice random);

int draw_lanes(Dice random);
/// The vector axis, its lanes, and how products are added to them.
void draw_vector(Case& subject, int version, Dice random);
/// Picks one of the target's dot-product instructions, and gives the workload its types.
void draw_instruction(Case& subject, Dice random);
void draw_loops(Case& subject, Dice random);
void change_field(Case& subject, const Field& field, Dice random);

/// A small geometry that suits the schedule's vectors.
void draw_geometry(Case& subject, Dice random);
/// Makes the vector axis a few vectors long, and the dot axis a multiple of `dot`.
void fit_extents(Case& subject, Dice random);
void draw_layouts(Case& subject, Dice random);
void set_extent(Workload& workload, Axis axis, int extent);

/// Whether the case has so few multiply-adds and elements that running it is quick.
bool is_small(const Workload& workload);
/// A guess at the cost of the innermost tile. It spares emitting most of the kernels that would be too costly.
int64_t tile_cost(const Case& subject);
/// A case that may be invalid, and the most that it may cost to compile.
struct Candidate {
  Case subject;
  int budget;
};
/// Whether it may be quick, by what can be told without emitting it.
bool looks_quick(const Candidate& candidate);
/// Whether it is valid, fits the scope's version and keeps to its budget.
bool is_quick(const Candidate& candidate, const Scope& scope);
/// Most budgets are low, since small kernels find more each second.
int draw_budget(Dice random);

}  // namespace convfuzz::gen
