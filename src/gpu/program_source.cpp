#include "gpu/program_source.hpp"

#include <fmt/format.h>

#include <numeric>

#include "gpu/brief.hpp"
#include "gpu/constant_doubles.hpp"
#include "gpu/group_code.hpp"
#include "gpu/launches.hpp"
#include "graph/cuda_source.hpp"
#include "graph/ops.hpp"
#include "job/bins.hpp"

namespace rngcount::gpu {
namespace {

// Unrolling pays only while the body is short beside the generator, and costs compile time.
constexpr u64 light_cost = 48, heavy_cost = 600;

u64 node_cost(const Step& step) {
  u64 cost = 0;
  for (const Node& node : step.graph.nodes()) {
    if (node.op == Op::constant || node.is_input()) continue;
    const bool slow = node.op == Op::divide || node.op == Op::remainder || node.op == Op::sqrt;
    const bool library = is_inexact(node.op);
    cost += library ? 16 : slow ? 6 : 1;
  }
  return cost;
}

std::string place_leaf(const Node& leaf) {
  if (leaf.op == Op::thread) return "i64(at.stream)";
  const std::string place = fmt::format("{{at.stream, at.turn + {}}}", leaf.payload);
  return fmt::format(
      fmt::runtime(leaf.op == Op::index ? "i64(lattice.index({}))" : "lattice.is_sample({})"),
      place);
}

std::string step_leaf(const Node& leaf) {
  return leaf.op == Op::word ? fmt::format("w[{}]", leaf.payload) : place_leaf(leaf);
}

// The lattice is defined only if the graph uses it, so that other grids reuse the compiled kernel.
std::string lattice_definition(const Graph& graph, const Lattice& lattice) {
  const auto uses = [](const Node& node) {
    return node.op == Op::index || node.op == Op::is_sample;
  };
  if (std::ranges::none_of(graph.nodes(), uses)) return {};
  const auto& [levels, again, before, small, large, half] = lattice.launches;
  return fmt::format(
      "constexpr Lattice lattice{{{}ul, {}ul, {}ul, {}ul, {}ul, {{{}ul, {}, {}ul, {}ul, {}ul, "
      "{}ul}}}};\n",
      lattice.streams, lattice.run, lattice.first, lattice.call_turns, lattice.call_size, levels,
      again, before, small, large, half);
}

std::string output_statements(const Outputs& outputs, std::size_t turn) {
  std::string code;
  const auto add = std::back_inserter(code);
  const std::string place = fmt::format("{{at.stream, at.turn + {}}}", turn);
  for (std::size_t k = 0; k < outputs.counted.size(); ++k) {
    fmt::format_to(add, "add_one_if(n{1}, sink.counts[{0}]);\n", k, outputs.counted[k]);
  }
  for (std::size_t k = 0; k < outputs.summed.size(); ++k) {
    fmt::format_to(add, "sink.recent[{}] += n{};\n", k, outputs.summed[k]);
  }
  if (const auto& grouping = outputs.grouping) {
    fmt::format_to(add, "if (n{}) sink.groups.add(n{}, {});\n", grouping->where, grouping->key,
                   grouping->value ? fmt::format("n{}", *grouping->value) : "0");
  }
  if (const auto& listing = outputs.listing) {
    fmt::format_to(add, "if (n{}) sink.list({}, ops::bits_of(n{}));\n", listing->where, place,
                   listing->value);
  }
  if (outputs.stored)
    fmt::format_to(add, "sink.store({}, ops::bits_of(n{}));\n", place, *outputs.stored);
  if (outputs.fault) fmt::format_to(add, "if (n{}) sink.fault({});\n", *outputs.fault, place);
  return code;
}

struct TableCode {
  std::string declarations, copies, pointers;
};

TableCode table_code(const Graph& graph, u64 shared_entries) {
  TableCode code;
  for (std::size_t k = 0; k < graph.tables().size(); ++k) {
    const u64 size = graph.tables()[k]->entries.size();
    if (size > shared_entries) {
      code.pointers += fmt::format("{{table_at(sink.args, {}), false}}, ", k);
      continue;
    }
    shared_entries -= size;
    code.declarations += fmt::format("__shared__ u64 table{}[{}];\n", k, size);
    code.copies += fmt::format("share_table(table{0}, table_at(args, {0}), {1});\n", k, size);
    code.pointers += fmt::format("{{table{}, true}}, ", k);
  }
  code.pointers = fmt::format("const TableView tables[] = {{{}{{}}}};\n", code.pointers);
  return code;
}

std::string constants(const Step& step) {
  return fmt::format("static constexpr int turns = {}, words = {}, counted = {}, summed = {};\n",
                     step.turns.size(), step.words, step.turns[0].counted.size(),
                     step.turns[0].summed.size());
}

std::string draw_statements(const Formula& formula) {
  std::string code;
  for (std::size_t k = 0; k < formula.draws.size(); ++k) {
    const auto read_as = [&](Type type) {
      return std::ranges::any_of(formula.graph.nodes(), [&](const Node& node) {
        return node.op == Op::draw && node.payload == k && node.type == type;
      });
    };
    const auto draw = [&](Type type, std::string_view call) {
      code += fmt::format("const auto {}_{} = {};\n", cuda_type(type), k, call);
    };
    if (formula.draws[k] == DrawKind::normal) {
      draw(Type::f32, "curand_normal(state)");
    } else if (formula.draws[k] == DrawKind::uniform_double) {
      draw(Type::f64, "curand_uniform_double(state)");
    } else if (!read_as(Type::f32)) {
      draw(Type::u32, "curand(state)");
    } else {
      if (read_as(Type::u32)) draw(Type::u32, "peek_word(*state)");
      draw(Type::f32, "curand_uniform(state)");
    }
  }
  return code;
}

Feed feed_of(const Job& job, const Step& step, const GeneratorKernels& kernels, bool may_pass) {
  // In a longer step, the compiler can leave out more words than a scan makes up for.
  constexpr u32 most_words = 4;
  if (!kernels.wide || step.words > most_words) return Feed::lanes;
  if (step.filter && step.filter->window.span < Bins::rare_words) return Feed::candidates;

  // A pass has 64 words, and their code must fit the instruction cache.
  constexpr u64 most_cost_of_a_word = 12;
  const bool fills_blocks = step.turns.size() == 1 && kernels.block_words % step.words == 0 &&
                            job.streams.offset % step.words == 0 && job.streams.early_streams == 0;
  const bool fills_threads = job.lattice.streams % kernels.wide->shape.width_multiple == 0 &&
                             kernels.wide->suit({0, job.lattice.streams, 0, 1});
  return may_pass && fills_blocks && fills_threads && !kernels.wide->evaluation_header.empty() &&
                 node_cost(step) <= most_cost_of_a_word * step.words
             ? Feed::passes
             : Feed::lanes;
}

KernelSource fast_source(const Job& job, const Evaluation& evaluation, const Device& device) {
  const Step& step = evaluation.step;
  const std::vector<NodeId> roots = step.roots();
  std::string outputs;
  for (std::size_t turn = 0; turn < step.turns.size(); ++turn) {
    outputs += fmt::format("if (live & {}) {{\n{}}}\n", 1 << turn,
                           output_statements(step.turns[turn], turn));
  }
  const bool brief = is_brief(job, device);
  const std::vector<NodeId> passed = brief ? passed_constants(step.graph) : std::vector<NodeId>{};
  std::vector<u64> passed_bits;
  for (const NodeId id : passed) passed_bits.push_back(step.graph[id].payload);
  std::string statements = cuda_statements(step.graph, roots, step_leaf, passed);
  if (!passed.empty()) {
    statements.insert(0,
                      fmt::format("const TableView constants{{table_at(sink.args, {}), false}};\n",
                                  step.graph.tables().size()));
  }
  const Outputs& first = step.turns[0];
  const GroupCode groups = group_code(evaluation, device);
  const GeneratorKernels kernels = kernels_for(job, device);
  const bool branches = brief || step.filter || groups.branches || first.listing || first.fault;
  // Passes have too few warps to hide the atomics of a grouping.
  const Feed feed = feed_of(job, step, kernels, !branches && !first.stored && !first.grouping);
  const std::string passes =
      step.filter && !brief && feed != Feed::candidates
          ? fmt::format("Window{{{}u, {}u}}.contains(w[{}])", step.filter->window.last,
                        step.filter->window.span, step.filter->word)
          : "true";
  const u64 cost = node_cost(step);
  const TableCode tables = table_code(step.graph, shared_table_entries);

  std::string header = "gpu/kernels/evaluate.cuh", call;
  if (feed == Feed::candidates) {
    header = "gpu/kernels/candidates.cuh";
    call = fmt::format("evaluate_candidates<Program, {}, {}, {}>", type_name_of(job.generator),
                       step.filter->word, groups.type);
  } else if (feed == Feed::passes) {
    header = kernels.wide->evaluation_header;
    call = fmt::format("evaluate_in_passes<Program, {}>", groups.type);
  } else {
    const bool light =
        !brief && cost <= light_cost * (step.filter ? 3 : std::max(step.words / 2, 1U));
    const int unroll = !light ? 0 : groups.branches ? 1 : step.filter ? 2 : first.grouping ? 5 : 4;
    const u64 phase = job.streams.offset % std::gcd(step.words, kernels.block_words);
    call = fmt::format("evaluate<Program, {}::Source<{}, {}, {}>, {}>", kernels.sources, step.words,
                       phase, unroll, groups.type);
  }

  const u32 threads = feed == Feed::passes ? kernels.wide->threads : groups.threads;
  return {
      fmt::format(R"(#include "{}"
#include "{}"
namespace rngcount::gpu {{
{}struct Program {{
{}static constexpr bool takes_groups = {}, branches = {};
RNGCOUNT_DEVICE static bool passes(const u32* w) {{ return {}; }}
template <class Sink>
RNGCOUNT_DEVICE static void run(const u32* w, Place at, u32 live, Sink& sink) {{
{}{}{}{}}}
}};
extern "C" __global__ void __launch_bounds__({}, 1) kernel(const __grid_constant__ {} args) {{
{}{}(args);
}}
}}
)",
                  header, kernels.header, tables.declarations, constants(step),
                  !brief && cost <= heavy_cost, branches, passes,
                  lattice_definition(step.graph, job.lattice), tables.pointers, statements, outputs,
                  threads, feed == Feed::candidates ? "CandidateArguments" : "EvaluateArguments",
                  tables.copies, call),
      threads, groups.shared_bytes, passed_bits, feed};
}

// Small blocks spread a narrow grid over all multiprocessors.
KernelSource walk_source(const Job& job, const Evaluation& evaluation, const Device& device) {
  const Step& step = evaluation.step;
  Outputs outputs = step.turns[0];
  const bool faults = std::exchange(outputs.fault, std::nullopt).has_value();
  const std::string statements = cuda_statements(step.graph, outputs.roots(), [](const Node& leaf) {
    constexpr auto members = names("where", "key", "value", "fault", "fault_index");
    return fmt::format("results.{}", members.at(static_cast<u32>(slot_of(leaf.payload)) -
                                                static_cast<u32>(Slot::where)));
  });
  const GroupCode groups = group_code(evaluation, device);
  const u32 threads = groups.shared_bytes == 0 ? 64 : std::min(groups.threads, 256U);
  return {fmt::format(R"(#include "gpu/kernels/walk_streams.cuh"
#include "rng/{}.hpp"
namespace rngcount::gpu {{
{}struct Program {{
{}static constexpr bool lists = {}, faults = {}, checks_plain_kernel = {};
static constexpr u64 step_turns = {}, step_words = {};
template <class Sink>
RNGCOUNT_DEVICE static bool run(const SampleResults& results, Place at, Sink& sink) {{
{}{}return {};
}}
}};
extern "C" __global__ void __launch_bounds__({}) kernel(const __grid_constant__ WalkArguments args) {{
walk_streams<Program, Code, {}, {}>(args);
}}
}}
)",
                      name(job.generator), evaluation.walk->source, constants(step),
                      outputs.listing.has_value(), faults, job.kernel == Kernel::reference,
                      has_segments(job) ? evaluation.walk->step_turns : 0,
                      evaluation.walk->step_words, statements, output_statements(outputs, 0),
                      outputs.listing ? fmt::format("n{}", outputs.listing->where) : "false",
                      threads, type_name_of(job.generator), groups.type),
          threads, groups.shared_bytes};
}

KernelSource reference_source(const Job& job, const Evaluation& evaluation) {
  const GeneratorTraits& traits = traits_of(job.generator);
  if (traits.curand_state == nullptr) refuse_reference(traits.name);
  const Formula& formula = evaluation.formula;
  const std::string statements =
      cuda_statements(formula.graph, formula.outputs.roots(), [](const Node& leaf) {
        return leaf.op == Op::draw ? fmt::format("{}_{}", cuda_type(leaf.type), leaf.payload)
                                   : place_leaf(leaf);
      });
  return {fmt::format(R"(#include "gpu/kernels/reference.cuh"
#include "graph/arithmetic.hpp"
namespace rngcount::gpu {{
struct Program {{
{}template <class State, class Sink>
RNGCOUNT_DEVICE static void sample(State* state, Place at, bool live, Sink& sink) {{
{}{}{}{}if (!live) return;
{}}}
}};
extern "C" __global__ void __launch_bounds__({}) kernel(const __grid_constant__ EvaluateArguments args) {{
reference<{}, Program>(args);
}}
}}
)",
                      constants(evaluation.step), lattice_definition(formula.graph, job.lattice),
                      table_code(formula.graph, 0).pointers, draw_statements(formula), statements,
                      output_statements(formula.outputs, 0), job.block_threads <= 256 ? 256 : 1024,
                      traits.curand_state),
          job.block_threads, 0};
}

}  // namespace

u64 sample_cost(const Step& step) {
  return 1 + (step.words + node_cost(step) / 2) / step.turns.size();
}

bool has_segments(const Job& job) {
  return job.kernel == Kernel::fast && std::get<Evaluation>(job.question).walk->step_turns != 0;
}

bool counts_uniform_one(const Formula& formula) {
  const Graph& graph = formula.graph;
  if (formula.draws != std::vector{DrawKind::word} || formula.outputs.counted.size() != 1 ||
      formula.outputs.roots().size() != 1) {
    return false;
  }
  const Node& test = graph[formula.outputs.counted[0]];
  return test.op == Op::equal && graph[test.args[0]].op == Op::draw &&
         graph.constant_value(test.args[1]) == Value(1.0F);
}

KernelSource source_of(const Job& job, const Device& device) {
  const auto& evaluation = std::get<Evaluation>(job.question);
  if (!evaluation.walk && job.kernel == Kernel::reference) return reference_source(job, evaluation);
  KernelSource source = (evaluation.walk ? walk_source : fast_source)(job, evaluation, device);
  source.text = with_doubles_in_constant_memory(source.text);
  return source;
}

}  // namespace rngcount::gpu
