#include "library/programs.hpp"

#include <algorithm>

#include "graph/fusing.hpp"
#include "support/error.hpp"

namespace rngcount {
namespace {

bool reads_first_draw(const Program& program, Type type) {
  return std::ranges::count(program.graph.nodes(), Node{Op::draw, type}) != 0;
}

bool reads_a_word(const Program& program) {
  return std::ranges::any_of(program.graph.nodes(), [](const Node& node) {
    return node.op == Op::draw && node.type == Type::u32;
  });
}

bool calls_curand(const Program& program) { return program.short_draws != program.draws.size(); }

// Whether the library changes the uniform of cuRAND, or has one of its own.
bool has_own_uniform(const Library& library, Generator generator) {
  const Draw draw = library.draw(DrawKind::word, generator).value();
  return draw.from_curand != curand_draw(DrawKind::word, generator).from_curand;
}

void check_draws(const Program& program, const Library& library) {
  if (calls_curand(program) && !library.uses_curand) {
    throw UsageError(
        "--layout {} does not use cuRAND, so an expression cannot call it; the short names, such "
        "as u and z, are that library's own draws",
        library.name);
  }
  if (!library.has_word && reads_a_word(program)) {
    throw UsageError(
        "--layout {} has no 32-bit word, so there is no w; write the expression in u or d",
        library.name);
  }
  if (!library.draws_once) return;
  if (program.draws.size() > 1) {
    throw UsageError(
        "--layout {} models one call, which gives a sample one value, not several draws; write "
        "the expression in just one of u, d and z",
        library.name);
  }
  if (calls_curand(program) && program.draws[0] != DrawKind::word) {
    throw UsageError("--layout {} makes its {}s in its own way; write {} instead of the call",
                     library.name, name(program.draws[0]),
                     program.draws[0] == DrawKind::normal ? "z" : "d");
  }
}

}  // namespace

Program under_library(Program program, Layout layout, Generator generator) {
  const Library& library = library_of(layout);
  check_draws(program, library);
  if (calls_curand(program)) {
    program.revised = program.revised ||
                      (has_own_uniform(library, generator) && reads_first_draw(program, Type::f32));
    return program;
  }
  for (const DrawKind kind : program.draws) draw_of(layout, kind, generator);
  program.drawn_by = layout;
  if (program.open)
    program.open = std::make_shared<const Program>(under_library(*program.open, layout, generator));
  return program;
}

u64 stored_digest(const Program& program, Generator generator) {
  return digest_of(
      with_leaves(program, [&](Graph& graph, const Node& leaf) -> std::optional<NodeId> {
        if (leaf.op != Op::draw || !is_real(leaf.type)) return std::nullopt;
        const Draw draw = draw_of(program.drawn_by, program.draws[leaf.payload], generator);
        if (draw.from_curand == nullptr) return std::nullopt;
        return draw.from_curand({&graph, graph.leaf(leaf.op, leaf.type, leaf.payload)}).id;
      }));
}

Program fused_with_draws(const Program& open, Generator generator) {
  if (fills_words(generator) || std::ranges::count(open.draws, DrawKind::uniform_double) == 0)
    return fused(open);
  // Each double is rewritten as its raw word times the scale, so that this product can fuse.
  const Draw draw = draw_of(open.drawn_by, DrawKind::uniform_double, generator);
  const Value outputs = static_cast<double>(draw.domain.size());
  Program result =
      fused(with_leaves(open, [&](Graph& graph, const Node& leaf) -> std::optional<NodeId> {
        if (leaf.op != Op::draw || leaf.type != Type::f64) return std::nullopt;
        const Term uniform{&graph, graph.leaf(leaf.op, leaf.type, leaf.payload)};
        return draw.of(apply(Op::rint, uniform * outputs), Type::f64).id;
      }));
  // Where that product did not fuse, it is the draw itself.
  const Graph& from = result.graph;
  result = rewritten(
      result, [&](Graph& graph, NodeId id, std::span<const NodeId> ids) -> std::optional<NodeId> {
        if (from[id].op != Op::multiply || from[from[id].args[0]].op != Op::rint)
          return std::nullopt;
        const NodeId raw = from[id].args[0];
        const Node& scaled = from[from[raw].args[0]];
        if (scaled.op != Op::multiply || from[scaled.args[0]].op != Op::draw ||
            from.constant_value(scaled.args[1]) != outputs)
          return std::nullopt;
        const bool is_draw =
            draw.of({&graph, ids[raw]}, Type::f64).id == graph.copy(from[id], ids, {});
        return is_draw ? std::optional(ids[scaled.args[0]]) : std::nullopt;
      });
  result.open = std::make_shared<const Program>(open);
  return result;
}

bool reads_first_as_word(const Program& program) {
  return reads_first_draw(program, Type::u32) && !reads_first_draw(program, Type::f32);
}

Program with_default_value(Program program, const Library& library, Generator generator) {
  if (program.value) return program;
  if (program.draws.empty()) {
    program.draws = {DrawKind::word};
    program.short_draws = 1;
  }
  const bool as_word =
      reads_first_as_word(program) &&
      (calls_curand(program) || !library.uses_curand || !has_own_uniform(library, generator));
  const Type real = program.draws[0] == DrawKind::uniform_double ? Type::f64 : Type::f32;
  program.value = program.graph.leaf(Op::draw, as_word ? Type::u32 : real);
  return program;
}

Formula formula_of(const Program& program, Outputs outputs, const Lattice& lattice) {
  Graph graph = program.graph;
  // The last fault of a walk holds whenever any does.
  for (const Fault& fault :
       std::span(program.faults)
           .last(program.walks() ? std::min<std::size_t>(program.faults.size(), 1)
                                 : program.faults.size())) {
    outputs.fault = outputs.fault ? graph.apply(Op::logical_or, {*outputs.fault, fault.condition})
                                  : fault.condition;
  }
  if (lattice.call_turns != 0) {
    const NodeId real = graph.leaf(Op::is_sample, Type::boolean);
    const auto mask = [&](NodeId& node) { node = graph.apply(Op::logical_and, {node, real}); };
    std::ranges::for_each(outputs.counted, mask);
    for (NodeId& node : outputs.summed) node = graph.select(real, node, graph.constant(0.0));
    if (outputs.grouping) mask(outputs.grouping->where);
    if (outputs.listing) mask(outputs.listing->where);
    if (outputs.fault) mask(*outputs.fault);
  }
  Formula formula{{}, program.draws, {}, program.drawn_by};
  formula.outputs = outputs.with_roots(formula.graph.import(graph, outputs.roots()));
  return formula;
}

}  // namespace rngcount
