// A sample with an odd number of normals uses a sine in one turn and a cosine in the next, so each
// answer here is the hull of the turns.
#include <fmt/ranges.h>

#include <cfloat>

#include "graph/bounds.hpp"
#include "graph/fusing.hpp"
#include "graph/interpreter.hpp"
#include "graph/term.hpp"
#include "theory/proof.hpp"

namespace rngcount::theory {
namespace {

constexpr std::size_t most_probed_boxes = 1024;
constexpr u64 most_probing_work = default_effort / 8;

// One turn of a program, with every choice open.
struct OpenTurn {
  OpenTurn(const Program& fused, Generator generator, u32 turn)
      : space(fused, generator, turn),
        program(with_choices(*space.spelled_out.open)),
        where(program.condition()) {}

  // The graph must not grow while the examiner lives.
  Examiner examiner_of(NodeId root) {
    return {program.graph, root, space.inputs_in(program.graph)};
  }

  InputSpace space;
  Program program;
  NodeId where;
};

// A point at which the root holds under the default fusing, whatever the library. Rare events lie
// at corners, and those that bisection cannot tell apart lie anywhere.
std::optional<std::vector<Range>> witness_in(const BoxCensus& census, Examiner examiner) {
  std::vector<const std::vector<Range>*> boxes;
  if (census.nonzero) boxes.push_back(&*census.nonzero);
  for (std::size_t k = 0; k < most_probed_boxes && !census.undecided.empty(); ++k)
    boxes.push_back(&census.undecided[k % census.undecided.size()].box);
  u64 scattered = 0;
  for (const std::vector<Range>* box : boxes) {
    if (examiner.work() > most_probing_work) break;
    for (int place = 0; place < 3; ++place) {
      std::vector<Range> point = *box;
      for (Range& side : point) {
        const u64 anywhere =
            u64{scattered_word(2 * scattered)} << 32 | scattered_word(2 * scattered + 1);
        ++scattered;
        side.first = side.last = place == 0   ? side.last
                                 : place == 1 ? side.first
                                              : side.first + anywhere % side.size();
      }
      if (examiner.examine(point).value.low != 0) return point;
    }
  }
  return std::nullopt;
}

// Throws for words that fault. Returns whether some may.
bool check_faults(OpenTurn& open, u64 effort) {
  if (open.program.faults.empty()) return false;
  Examiner examiner = open.examiner_of(open.program.any_fault());
  const BoxCensus census = bisect_boxes(examiner, open.space.whole, effort);
  Program& plain = open.space.spelled_out;
  const NodeId faults = plain.any_fault();
  const std::vector<NodeId> inputs = open.space.inputs_in(plain.graph);
  const auto point = witness_in(census, {plain.graph, faults, inputs});
  if (!point) return census.nonzero || !census.undecided.empty();
  Interpreter interpreter(plain.graph);
  for (std::size_t k = 0; k < inputs.size(); ++k) interpreter.set(inputs[k], (*point)[k].first);
  interpreter.run();
  throw FaultError(fmt::format("for the words {:#x}", fmt::join(open.space.words_at(*point), ",")),
                   0, describe_fault(plain, [&](NodeId node) { return interpreter[node]; }));
}

}  // namespace

Proof prove_boxes(const Program& program, Generator generator, u64 effort) {
  if (program.passes() != nullptr) return prove_passes(*program.passes(), generator, effort);
  if (program.walks() || program.draws.size() > Examiner::max_inputs) return {.is_finished = false};
  const u32 turns = StepPlan(program, generator).turns;
  Proof proof{.low = 1, .high = 0};
  bool may_hold = false;
  for (u32 turn = 0; turn < turns; ++turn) {
    OpenTurn open(program, generator, turn);
    Graph& graph = open.program.graph;
    if (check_faults(open, effort / 4 / turns)) {
      proof.doubts.fault = true;
      open.where =
          graph.select(open.program.any_fault(),
                       graph.leaf(Op::choice, Type::boolean, choice_of_a_fault), open.where);
    }
    Examiner examiner = open.examiner_of(open.where);
    BoxCensus census = bisect_boxes(examiner, open.space.whole, effort / turns);
    Mass high = census.decided[1];
    for (const BoxCensus::Undecided& box : census.undecided) high += box.mass;
    may_hold = may_hold || census.nonzero || !census.undecided.empty();
    const bool may_miss = census.decided.contains(0) || !census.undecided.empty();
    proof.low = std::min(
        {proof.low, static_cast<double>(census.decided[1]), may_miss ? std::nextafter(1.0, 0) : 1});
    proof.high = std::max(proof.high, std::min(static_cast<double>(high), 1.0));
    proof.is_finished = proof.is_finished && census.is_finished;
    proof.doubts.fusing = proof.doubts.fusing || census.doubts.fusing;
    proof.doubts.functions.merge(census.doubts.functions);
    proof.doubts.measured = proof.doubts.measured || examiner.may_use_measurement();
    if (turn != 0) continue;

    Program& plain = open.space.spelled_out;
    const NodeId where = plain.condition();
    const std::vector<NodeId> inputs = open.space.inputs_in(plain.graph);
    if (const auto point = witness_in(census, {plain.graph, where, inputs}))
      proof.witness = open.space.words_at(*point);
  }
  if (may_hold) proof.high = std::max(proof.high, DBL_TRUE_MIN);
  proof.verdict = !may_hold                ? Verdict::never
                  : !proof.witness.empty() ? Verdict::possible
                  : proof.is_finished      ? Verdict::depends
                                           : Verdict::unknown;
  return proof;
}

std::pair<std::optional<Value>, std::optional<Value>> value_bounds(const Program& program,
                                                                   Generator generator,
                                                                   u64 effort) {
  const Type type = program.graph.type(*program.value);
  if (const Passes* const passes = program.passes())
    return passes->any ? value_bounds(*passes->any, Generator{}, effort)
                       : value_bounds(passes->first, generator, effort);
  if (program.walks() || program.draws.size() > Examiner::max_inputs) {
    const Rank infinite = is_real(type) ? 1 : 0;
    return {value_at(type, whole(type).low + infinite),
            value_at(type, whole(type).high - infinite)};
  }
  const u32 turns = StepPlan(program, generator).turns;
  Interval hull;
  for (u32 turn = 0; turn < turns; ++turn) {
    OpenTurn open(program, generator, turn);
    Graph& graph = open.program.graph;
    for (const bool greatest : {false, true}) {
      // Where `where` fails, the value is one that can be no extreme.
      const Interval all = whole(type);
      const NodeId root =
          graph.select(open.where, *open.program.value,
                       graph.constant(value_at(type, greatest ? all.low : all.high)));
      Examiner examiner = open.examiner_of(root);
      if (const auto bound =
              extreme_bound(examiner, type, open.space.whole, greatest, effort / 2 / turns))
        hull.include(*bound);
    }
  }
  if (!hull.has_numbers()) return {};
  return {value_at(type, hull.low), value_at(type, hull.high)};
}

std::optional<Theory> bound_keys(const Program& program, Generator generator, u64 effort,
                                 u64 samples) {
  constexpr Rank most_keys_of_a_box = 256;
  constexpr u64 of = u64{1} << 62;
  struct Share {
    Mass expected = 0, doubt = 0;
  };
  const u32 turns = StepPlan(program, generator).turns;
  std::map<i64, Share> shares;
  i64 rejected = 0;  // stands for the samples that `where` leaves out
  for (u32 turn = 0; turn < turns; ++turn) {
    OpenTurn open(program, generator, turn);
    Graph& graph = open.program.graph;
    const i64 least = integer_bounds(graph, *open.program.key).first.as<i64>();
    if (least == std::numeric_limits<i64>::min() || (turn != 0 && least <= rejected))
      return std::nullopt;
    if (turn == 0) rejected = least - 1;
    Examiner examiner =
        open.examiner_of(graph.select(open.where, *open.program.key, graph.constant(rejected)));
    const BoxCensus census = bisect_boxes(examiner, open.space.whole, effort / turns);
    for (const auto& [key, mass] : census.decided) shares[key].expected += mass / turns;
    for (const auto& [box, mass, keys] : census.undecided) {
      if (keys.high - keys.low >= most_keys_of_a_box) return std::nullopt;
      for (Rank key = keys.low; key <= keys.high; ++key) {
        Share& share = shares[static_cast<i64>(key)];
        share.expected += mass / turns / static_cast<Mass>(keys.high - keys.low + 1);
        share.doubt += mass / turns;
      }
    }
  }
  // The most that the doubt could add to a chi-square, which pools the keys that expect few.
  Mass distortion = 0;
  Theory theory{Theory::Kind::bounded, 0, of};
  const auto n = static_cast<Mass>(samples);
  for (const auto& [key, share] : shares) {
    distortion += n * share.doubt * n * share.doubt / std::max<Mass>(n * share.expected, 5);
    if (key == rejected) continue;
    theory.keys.push_back({key, std::max<u64>(static_cast<u64>(share.expected * of), 1)});
    theory.words += theory.keys.back().words;
  }
  theory.of = shares.contains(rejected) ? std::max(of, theory.words + 1) : theory.words;
  return distortion <= 1 && theory.of != 0 ? std::optional(theory) : std::nullopt;
}

Program as_compiled(Program program) {
  program.flags.fmad = false;
  program.open.reset();
  program.open = std::make_shared<const Program>(program);
  return program;
}

Program non_finite(Program program) {
  if (program.passes() != nullptr) {
    Compiled compiled = *program.compiled;
    Passes passes = *compiled.passes;
    passes.first = non_finite(std::move(passes.first));
    if (passes.any) passes.any = non_finite(std::move(*passes.any));
    compiled.passes = std::make_shared<const Passes>(std::move(passes));
    program.compiled = std::make_shared<const Compiled>(std::move(compiled));
  }
  if (program.open) program.open = std::make_shared<const Program>(non_finite(*program.open));
  Graph& graph = program.graph;
  const Term value{&graph, *std::exchange(program.value, std::nullopt)};
  const Term is_bad = !apply(Op::isfinite, value.to(Type::f64));
  program.where = (Term{&graph, program.condition()} && is_bad).id;
  return program;
}

}  // namespace rngcount::theory
