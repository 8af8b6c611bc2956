#include "lang/compile.hpp"

#include "graph/fusing.hpp"
#include "lang/parser.hpp"
#include "support/error.hpp"

namespace rngcount {
namespace {

// A program without a graph, whose ids are terms.
Program parse_parts(const Source& source, Scope& scope) {
  Tree& tree = scope.tree;
  TermId reached = tree.constant(true);
  Program program;
  for (const auto& [slot, passage] : passages_of(source)) {
    check_length(passage);
    TermId term = parse(passage, scope, reached);
    if (slot == Slot::where) term = reached = tree.cast(term, Type::boolean);
    if (slot == Slot::key && is_real(tree.type(term))) {
      throw UsageError(
          "--key: this is a {}, and a key must be an integer; cast it, as in (int)(u * 10)",
          name(tree.type(term)));
    }
    program.result(slot) = slot == Slot::key ? tree.cast(term, Type::i64) : term;
  }
  program.faults = std::move(scope.faults);
  return program;
}

}  // namespace

std::vector<std::pair<Slot, Passage>> passages_of(const Source& source) {
  std::vector<std::pair<Slot, Passage>> all;
  if (source.where) all.push_back({Slot::where, {"--where", *source.where}});
  if (source.key) all.push_back({Slot::key, {"--key", *source.key}});
  if (source.value)
    all.push_back({Slot::value, {source.integrand ? "the integrand" : "--value", *source.value}});
  return all;
}

Program read_program(const Source& source) {
  Scope scope(source);
  Program program = parse_parts(source, scope);
  program.flags = {source.flags.fmad && !source.as_version_1};
  program.is_optimised = scope.tree.is_optimised();
  program.unused = scope.unused();
  program.short_draws = scope.short_draws();
  program.names_remark = scope.names_remark();

  std::vector<NodeId> roots = program.roots();
  Tree::Translation draft = scope.tree.translate(roots);
  for (NodeId& root : roots) root = draft.ids[root];
  program.set_roots(roots);
  program.graph = std::move(draft.graph);
  program.revised = draft.revised;

  // A second copy leaves out what folding made needless, and numbers the draws.
  const auto& slots = scope.draws_by_slot();
  for (const auto& entry : slots) program.draws.push_back(entry.second);
  return with_leaves(std::move(program),
                     [&](Graph& graph, const Node& leaf) -> std::optional<NodeId> {
                       if (leaf.op != Op::draw) return std::nullopt;
                       return graph.leaf(Op::draw, leaf.type,
                                         std::distance(slots.begin(), slots.find(leaf.payload)));
                     });
}

Program compile(const Source& source) { return fused(read_program(source)); }

}  // namespace rngcount
