#include "nvcc/programs.hpp"

#include "library/draws.hpp"
#include "ptx/executor.hpp"
#include "ptx/frame.hpp"

namespace rngcount::nvcc {
namespace {

using ptx::Executor;

// Beyond this, a GPU takes many seconds to compile a graph, and its code does not fit the cache.
constexpr std::size_t most_nodes = 30'000;
constexpr std::size_t most_cuts = 16;

// Whether the node is curand_uniform() of a raw word, as nvcc writes it with or without fusing.
std::optional<u64> word_behind_uniform(const Graph& graph, NodeId id, Generator generator) {
  if (graph.type(id) != Type::f32) return std::nullopt;
  NodeId word = id;
  for (int depth = 0; depth < 4 && graph[word].arity != 0; ++depth) word = graph[word].args[0];
  if (graph[word].op != Op::word) return std::nullopt;
  Graph both;
  const NodeId uniform =
      uniform_of(generator, {&both, both.leaf(Op::word, Type::u32, graph[word].payload)}).id;
  const std::function<bool(NodeId, NodeId)> same = [&](NodeId own, NodeId model) {
    Node node = graph[own];
    const Node& wanted = both[model];
    // Its product is exact, so the sum of that is the same as an fma.
    if (const Node& product = graph[node.args[0]]; node.op == Op::add && product.op == Op::multiply)
      node = {Op::fma, node.type, 3, {product.args[0], product.args[1], node.args[1]}};
    return node.op == wanted.op && node.type == wanted.type && node.payload == wanted.payload &&
           std::ranges::equal(node.operands(), wanted.operands(), same);
  };
  return same(id, uniform) ? std::optional(graph[word].payload) : std::nullopt;
}

// The program with its raw words as draws. Theory tries a uniform float by float, so that is a draw
// too.
Program with_draws(Program program, const Graph& graph, u32 words, DrawKind kind,
                   Generator generator) {
  program.set_roots(program.graph.import(graph, program.roots()));
  program.draws.assign(words,
                       kind == DrawKind::raw && fills_words(generator) ? DrawKind::word : kind);
  return rewritten(
      program, [&](Graph& to, NodeId id, std::span<const NodeId>) -> std::optional<NodeId> {
        const Node& node = program.graph[id];
        if (node.op == Op::word) return to.leaf(Op::draw, Type::u32, node.payload);
        const std::optional<u64> word = word_behind_uniform(program.graph, id, generator);
        return word ? std::optional(to.leaf(Op::draw, Type::f32, *word)) : std::nullopt;
      });
}

// `open` has the same draws. Without it, a proof is of the program as it is.
Program with_open(Program program, std::optional<Program> open) {
  program.flags.fmad = open.has_value();
  if (open) open->is_optimised = true;
  if (open) open->draws = program.draws = std::max(program.draws, open->draws);
  program.open = std::make_shared<const Program>(open ? std::move(*open) : program);
  return program;
}

bool caches_a_normal(const Executor& executor) {
  return executor.constant_in(Slot::float_flag) != 0 ||
         executor.constant_in(Slot::double_flag) != 0;
}

// Two samples as one program. The first draw, read as a boolean, says whether a sample is the
// second.
Program as_pair(Program first, const Program& second, ptx::Simplifier& nodes) {
  const NodeId is_second = nodes.leaf(Op::draw, Type::boolean, 0);
  for (const auto part : {&Program::where, &Program::key, &Program::value}) {
    if (first.*part) first.*part = nodes.select(is_second, *(second.*part), *(first.*part));
  }
  for (Fault& fault : first.faults)
    fault.condition = nodes.select(is_second, nodes.constant(false), fault.condition);
  for (const Fault& fault : second.faults)
    first.faults.push_back(
        {nodes.apply(Op::logical_and, is_second, fault.condition), fault.what, fault.index});
  return first;
}

std::optional<Program> unrolled(const ptx::Routine& routine, Generator generator, bool is_open) {
  const std::vector<ptx::Registers> live = ptx::live_registers(routine);
  try {
    Executor executor(routine, live, {raw_words(generator), is_open});
    // No word may be read by two samples, and those between them are drawn but not read.
    const auto words_taken = [&]() -> std::optional<u32> {
      const u64 words = executor.constant_in(Slot::position).value_or(0) - ptx::stream_origin;
      return words >= executor.words && words <= ptx::max_words ? std::optional(low_half(words))
                                                                : std::nullopt;
    };
    Program program = executor.run_sample();
    const bool is_pair = words_taken() && caches_a_normal(executor);
    if (is_pair) program = as_pair(std::move(program), executor.run_sample(), executor.nodes);
    if (!words_taken() || caches_a_normal(executor)) return std::nullopt;
    return with_draws(std::move(program), executor.nodes.graph, *words_taken(),
                      is_pair ? DrawKind::raw_of_pair : DrawKind::raw, generator);
  } catch (const ptx::TooLarge&) {
    return std::nullopt;
  }
}

struct CutRun {
  Program program;
  bool caches_normals = false;
  bool takes_fixed_words = false;
  bool has_free_words = false;
  bool repeats_one_attempt = false;  // every sample reaches one loop, which only its draws end
};

// Cuts more loops until the rest unroll.
std::optional<CutRun> cut_run(const ptx::Routine& routine, Generator generator,
                              Executor::Options options) {
  const std::vector<ptx::Registers> live = ptx::live_registers(routine);
  while (options.cut.size() <= most_cuts) {
    try {
      Executor executor(routine, live, options);
      Program sample = executor.run_sample();
      // The words of `any_pass` fill all 32 bits, whatever the generator.
      CutRun run{with_draws(std::move(sample), executor.nodes.graph, executor.words, DrawKind::raw,
                            options.any_pass ? Generator{} : generator),
                 caches_a_normal(executor), executor.constant_in(Slot::position).has_value()};
      const Graph& graph = run.program.graph;
      const auto reads = [&](std::span<const NodeId> roots, const auto& is_meant) {
        return std::ranges::any_of(graph.nodes_for(roots), [&](NodeId id) {
          return graph[id].op == Op::draw && is_meant(graph[id].payload);
        });
      };
      run.has_free_words = reads(run.program.roots(), [&](u64 word) {
        return std::ranges::count(executor.free_words, word) != 0;
      });
      run.repeats_one_attempt =
          executor.loops_cut == 1 && executor.cut_from &&
          !reads({&*run.program.finished, 1}, [&](u64 word) { return word < *executor.cut_from; });
      return run;
    } catch (const ptx::TooLarge& error) {
      if (!error.loop) break;
      options.cut.insert(*error.loop);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Program> unrolled_program(const Routines& routines) {
  const std::optional<Program> program = unrolled(routines.counted, routines.generator, false);
  if (!program || program->graph.nodes().size() > most_nodes) return std::nullopt;
  std::optional<Program> open =
      routines.open ? unrolled(*routines.open, routines.generator, true) : std::nullopt;
  if (routines.open && (!open || open->draws != program->draws)) return std::nullopt;
  return with_open(*program, std::move(open));
}

Program walked_program(const ptx::Routine& routine, Compiled compiled) {
  const bool approximates = std::ranges::any_of(
      routine.graph.nodes(), [](const Node& node) { return is_inexact(node.op); });
  Program program;
  Graph& graph = program.graph;
  const auto result = [&](Slot slot) {
    const auto number = static_cast<u32>(slot);
    return graph.leaf(Op::result, routine.registers[number],
                      number + (approximates ? approximate_result : 0));
  };
  for (const auto& [slot, type] : routine.results)
    program.result(slot) = ptx::value_in({&graph, result(slot)}, type).id;
  // The last fault stands for any, so that one comparison tells whether there is one.
  for (u32 k = 0; k < routine.faults.size(); ++k) {
    const bool is_last = k + 1 == routine.faults.size();
    program.faults.push_back(
        {graph.apply(is_last ? Op::not_equal : Op::equal,
                     {result(Slot::fault), graph.constant(is_last ? 0 : k + 1)}),
         routine.faults[k].what,
         routine.faults[k].has_index
             ? std::optional(graph.cast(result(Slot::fault_index), Type::i64))
             : std::nullopt});
  }
  program.compiled = std::make_shared<const Compiled>(std::move(compiled));
  return program;
}

std::optional<Passes> passes_of(const Routines& routines) {
  const ptx::Routine& routine = routines.open ? *routines.open : routines.counted;
  const auto run = [&](const ptx::Routine& which, bool is_open, bool any_pass) {
    return cut_run(which, routines.generator,
                   {raw_words(routines.generator), is_open, {}, any_pass});
  };
  const std::optional<CutRun> counted = run(routines.counted, false, false);
  const std::optional<CutRun> first = routines.open ? run(routine, true, false) : counted;
  const std::optional<CutRun> any = run(routine, routines.open.has_value(), true);
  if (!counted || !first || !any) return std::nullopt;
  const auto joined = [&](const Program& plain, const CutRun& open) {
    return with_open(plain, routines.open ? std::optional(open.program) : std::nullopt);
  };
  const bool in_order = ptx::draws_in_order(routine);
  const bool is_cut = first->program.finished.has_value();
  // A sample that looks at words before it chooses where the next one starts biases that one.
  const bool biases_the_next = !in_order && (is_cut || !first->takes_fixed_words);
  return Passes{
      joined(counted->program, *first), joined(any->program, *any),
      biases_the_next || (is_cut ? ptx::may_cache_normals(routine) : first->caches_normals),
      in_order, in_order && first->repeats_one_attempt && !any->has_free_words};
}

}  // namespace rngcount::nvcc
