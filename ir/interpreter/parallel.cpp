#include "ir/interpreter/parallel.hpp"

#include "ir/interpreter/survey.hpp"

namespace convfuzz::ir::machine {
namespace {

constexpr size_t kMostParallelBytes = size_t{8} << 20;

using Edges = std::vector<std::vector<size_t>>;

/// The blocks that `edges` lead to from `start`, without passing `barrier`.
std::vector<bool> blocks_reached(const Edges& edges, size_t start, size_t barrier) {
  std::vector<bool> reached(edges.size());
  for (std::vector<size_t> pending{start}; !pending.empty();) {
    const size_t block = pending.back();
    pending.pop_back();
    if (block == barrier || reached[block]) continue;
    reached[block] = true;
    pending.insert(pending.end(), edges[block].begin(), edges[block].end());
  }
  return reached;
}

Names parallel_groups(const Block& block, Nodes& nodes) {
  Names groups;
  if (block.instructions.empty()) return groups;
  for (const Attachment& attachment : block.instructions.back().metadata) {
    if (attachment.kind != Annotation::loop) continue;
    for_each_loop_hint(attachment.node, nodes, [&](const std::vector<NodeItem>& hint) {
      if (hint[0].string->text() != "llvm.loop.parallel_accesses") return;
      for (const NodeItem& item : std::span(hint).subspan(1)) groups.insert(item.node);
    });
  }
  return groups;
}

Edges successors_in(const Function& function) {
  std::unordered_map<Name, size_t> indices;
  for (const Block& block : function.blocks) indices.emplace(block.label, indices.size());
  Edges successors;
  for (const Block& block : function.blocks) {
    successors.emplace_back();
    if (block.instructions.empty()) continue;
    for (const Value& operand : block.instructions.back().operands) {
      if (operand.is_label()) successors.back().push_back(indices.at(operand.name));
    }
  }
  return successors;
}

}  // namespace

std::vector<ParallelLoop> ParallelLoop::of(const Function& function, Nodes& nodes) {
  std::vector<ParallelLoop> loops;
  Edges successors, predecessors;
  for (size_t latch = 0; latch < function.blocks.size(); ++latch) {
    const Names groups = parallel_groups(function.blocks[latch], nodes);
    if (groups.empty()) continue;
    if (successors.empty()) {
      successors = successors_in(function);
      predecessors.resize(successors.size());
      for (size_t from = 0; from < successors.size(); ++from) {
        for (const size_t to : successors[from]) predecessors[to].push_back(from);
      }
    }
    for (const size_t header : successors[latch]) {
      if (blocks_reached(successors, 0, header)[latch]) continue;  // It leaves the loop.
      auto loop = std::ranges::find(loops, header, &ParallelLoop::header_);
      if (loop == loops.end()) loop = loops.emplace(loop);
      loop->header_ = header;
      loop->groups_.insert(groups.begin(), groups.end());
      const std::vector<bool> body = blocks_reached(predecessors, latch, header);
      loop->body_.resize(body.size());
      for (size_t block = 0; block < body.size(); ++block)
        loop->body_[block] = loop->body_[block] || body[block] || block == header;
    }
  }
  return loops;
}

bool ParallelLoop::covers(size_t block, Name groups, Nodes& nodes) const {
  if (!groups || !body_.at(block)) return false;
  const auto is_ours = [&](const NodeItem& item) { return groups_.contains(item.node); };
  return groups_.contains(groups) || (nodes[groups] != nullptr && std::ranges::any_of(*nodes[groups], is_ours));
}

void ParallelLoop::follow(size_t from, size_t to) {
  if (to != header_) return;
  if (!body_.at(from)) bytes_ = {};
  ++trip_;
}

void ParallelLoop::note(Bits address, size_t size, bool writes) {
  if (bytes_.size() + size > kMostParallelBytes) unsupported("a parallel loop over so much memory");
  for (Bits at = address; at < address + size; ++at) {
    Trips& trips = bytes_[at];
    const auto is_earlier = [&](size_t trip) { return trip != 0 && trip != trip_; };
    if (is_earlier(trips.written) || (writes && is_earlier(trips.read)))
      undefined("two trips of a loop meet in one place, which llvm.loop.parallel_accesses rules out");
    size_t& first = writes ? trips.written : trips.read;
    if (first == 0) first = trip_;
  }
}

}  // namespace convfuzz::ir::machine
