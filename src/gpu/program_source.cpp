#include "gpu/program_source.hpp"

#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "gpu/brief.hpp"
#include "gpu/launches.hpp"
#include "graph/cuda_source.hpp"
#include "graph/ops.hpp"

namespace rngcount::gpu {
namespace {

// Tables up to this many entries in all are read from shared memory.
constexpr u64 shared_table_entries = 1024;

// Unrolling pays only while the body is short beside the generator, and costs compile time.
constexpr u64 light_cost = 48, heavy_cost = 600;

u64 node_cost(const Step& step) {
  u64 cost = 0;
  for (const Node& node : step.graph.nodes()) {
    if (node.op == Op::constant || node.is_input()) continue;
    const bool slow = node.op == Op::divide || node.op == Op::remainder || node.op == Op::sqrt;
    const bool library = is_operator(node.op) && info_of(node.op).math != Math::exact;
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
    fmt::format_to(add, "sink.counts[{}] += n{};\n", k, outputs.counted[k]);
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

struct GroupCode {
  std::string type = "StoredGroups";
  u32 shared_bytes = 0;
  u32 threads = 128;
  bool branches = false;
};

// Lays the groups out in shared memory. Every key gets a slot, in as many copies as leave room for
// two blocks on a multiprocessor. If not even one copy does, one block takes all the room. If the
// keys are too many for that too, slots go to the keys that arrive first.
GroupCode group_code(const Evaluation& evaluation, const Device& device) {
  const auto& grouping = evaluation.step.turns[0].grouping;
  if (!grouping) return {};
  const bool valued = grouping->value.has_value();
  if (evaluation.keys.span == 0) return {fmt::format("OneGroup<{}>", valued)};
  const u64 cell_bytes = valued ? 48 : 4;
  const u64 room = device.shared_memory - shared_table_entries * sizeof(u64);
  const u64 half = room / 2 - shared_table_entries * sizeof(u64);
  const bool tagged = evaluation.keys.span >= room / cell_bytes;
  const u64 most_copies = tagged ? 2 : valued ? 16 : 32;
  const u64 slots = tagged ? half / (most_copies * cell_bytes + 8) : evaluation.keys.span + 1;
  const u64 copies = std::bit_floor(std::clamp<u64>(half / (slots * cell_bytes), 1, most_copies));
  const u32 bytes = low_half(slots * (copies * cell_bytes + (tagged ? 8 : 0)));
  const u32 threads = valued ? 1024 : bytes > 80 << 10 ? 1024 : bytes > 16 << 10 ? 256 : 128;
  return {fmt::format("SharedGroups<{}, {}, {}, {}>", valued, tagged, slots, copies), bytes,
          threads, valued || tagged};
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

KernelSource fast_source(const Job& job, const Evaluation& evaluation, const Device& device) {
  const Step& step = evaluation.step;
  std::vector<NodeId> roots;
  std::string outputs;
  for (std::size_t turn = 0; turn < step.turns.size(); ++turn) {
    std::ranges::copy(step.turns[turn].roots(), std::back_inserter(roots));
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
  const std::string passes =
      step.filter && !brief
          ? fmt::format("Window{{{}u, {}u}}.contains(w[{}])", step.filter->window.last,
                        step.filter->window.span, step.filter->word)
          : "true";
  const Outputs& first = step.turns[0];
  const GroupCode groups = group_code(evaluation, device);
  const bool branches = brief || step.filter || groups.branches || first.listing || first.fault;
  const u64 cost = node_cost(step);
  const bool light =
      !brief && cost <= light_cost * (step.filter ? 3 : std::max(step.words / 2, 1U));
  const GeneratorKernels kernels = kernels_for(job, device);
  const u64 phase = job.streams.offset % std::gcd(step.words, kernels.block_words);
  const TableCode tables = table_code(step.graph, shared_table_entries);
  const int unroll = !light ? 0 : groups.branches ? 1 : step.filter ? 2 : first.grouping ? 5 : 4;

  return {fmt::format(R"(#include "gpu/kernels/evaluate.cuh"
#include "{}"
namespace rngcount::gpu {{
{}struct Program {{
{}static constexpr bool takes_groups = {}, branches = {};
RNGCOUNT_DEVICE static bool passes(const u32* w) {{ return {}; }}
template <class Sink>
RNGCOUNT_DEVICE static void run(const u32* w, Place at, u32 live, Sink& sink) {{
{}{}{}{}}}
}};
extern "C" __global__ void __launch_bounds__({}, 1) kernel(const __grid_constant__ EvaluateArguments args) {{
{}evaluate<Program, {}::Source<{}, {}, {}>, {}>(args);
}}
}}
)",
                      kernels.header, tables.declarations, constants(step),
                      !brief && cost <= heavy_cost, branches, passes,
                      lattice_definition(step.graph, job.lattice), tables.pointers, statements,
                      outputs, groups.threads, tables.copies, kernels.sources, step.words, phase,
                      unroll, groups.type),
          groups.threads, groups.shared_bytes, passed_bits};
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
  if (evaluation.walk) return walk_source(job, evaluation, device);
  return job.kernel == Kernel::reference ? reference_source(job, evaluation)
                                         : fast_source(job, evaluation, device);
}

}  // namespace rngcount::gpu
