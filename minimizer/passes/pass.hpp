#pragma once
#include <algorithm>
#include <span>

#include "ir/edit/edit.hpp"

namespace convfuzz::passes {

/// Builds one candidate, or finds that there is none. It is built only when its turn comes, and may refer to the
/// module that it was proposed for.
using Proposal = std::function<std::optional<ir::Module>()>;
using Proposals = std::vector<Proposal>;

struct Pass {
  enum class Resume {
    from_start,  ///< After a success its first proposals are new ones.
    in_place,    ///< After a success its earlier proposals would mostly be refused again.
  };

  std::string_view name;
  /// The boldest first. A value that a candidate turns into a parameter must keep its name: that is how a wrong
  /// result finds its inputs.
  Proposals (*propose)(const ir::Module&);
  Resume resume;
};

/// In the order in which they are run.
std::span<const Pass> all_passes();

Proposals keep_functions(const ir::Module& module);
Proposals strip_annotations(const ir::Module& module);
Proposals separate_blocks(const ir::Module& module);
Proposals keep_one_block(const ir::Module& module);
Proposals keep_ranges(const ir::Module& module);
Proposals keep_slices(const ir::Module& module);
Proposals fold_branches(const ir::Module& module);
Proposals remove_instructions(const ir::Module& module);
Proposals simplify_callees(const ir::Module& module);
Proposals forward_operands(const ir::Module& module);
Proposals store_earlier(const ir::Module& module);
Proposals simplify_constants(const ir::Module& module);
Proposals reduce_lanes(const ir::Module& module);
Proposals simplify_elements(const ir::Module& module);
Proposals drop_annotations(const ir::Module& module);
Proposals drop_entities(const ir::Module& module);

struct Chunk {
  size_t begin;
  size_t end;

  bool contains(size_t index) const { return index >= begin && index < end; }
};

/// All of `count` things, then each half, each quarter and so on, down to each one.
std::vector<Chunk> chunks(size_t count);

/// Proposes a copy of `module` after `edit`.
template <class Edit>
Proposal edited(const ir::Module& module, Edit edit) {
  return [&module, edit = std::move(edit)] {
    std::optional<ir::Module> copy = module;
    edit(*copy);
    return copy;
  };
}

}  // namespace convfuzz::passes
