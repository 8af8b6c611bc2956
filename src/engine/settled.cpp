// Bisection finds the values of one raw word that leave the outputs open. The CPU lists the samples
// that have such a word, and each of those is worked out in interval arithmetic.
#include "engine/settled.hpp"

#include "engine/run.hpp"
#include "graph/interpreter.hpp"
#include "graph/term.hpp"
#include "job/bins.hpp"

namespace rngcount::engine {
namespace {

constexpr u32 most_bisected_words = 8;

// Which results of a step do not depend on the math library, given the intervals of its nodes.
class StepJudge {
 public:
  explicit StepJudge(const Step& step) : roots(step.roots()) {
    for (const Node& node : step.graph.nodes()) {
      const bool is_function = is_inexact(node.op);
      is_exact_.push_back(!is_function && std::ranges::all_of(node.operands(), [&](NodeId operand) {
        return is_exact_[operand];
      }));
      seconds += is_function ? 400e-9 : node.arity != 0 ? 40e-9 : 0;
    }
  }

  // The intervals must hold the host's results too, unless `on_host` gives those.
  bool is_settled(const Outputs& outputs, const Intervals& intervals,
                  const Interpreter* on_host = nullptr) const {
    const auto is_firm = [&](NodeId id) {
      const Interval& values = intervals[id];
      return is_exact_[id] || (values.is_point() && !values.may_be_nan &&
                               (on_host == nullptr || rank_of((*on_host)[id]) == values.low));
    };
    const auto is_firm_where = [&](NodeId where, NodeId id) {
      return is_firm(where) && (intervals[where].high == 0 || is_firm(id));
    };
    const auto& [counted, summed, grouping, listing, stored, fault] = outputs;
    // The message of a fault may quote a value that is not among the outputs.
    return std::ranges::all_of(counted, is_firm) && std::ranges::all_of(summed, is_firm) &&
           (!grouping ||
            (is_firm_where(grouping->where, grouping->key) &&
             is_firm_where(grouping->where, grouping->value.value_or(grouping->key)))) &&
           (!listing || is_firm_where(listing->where, listing->value)) &&
           (!stored || is_firm(*stored)) &&
           (!fault || is_exact_[*fault] || (is_firm(*fault) && intervals[*fault].high == 0));
  }

  std::vector<NodeId> roots;
  double seconds = 40e-9;  // roughly, to work out all the intervals once

 private:
  std::vector<bool> is_exact_;
};

// Every sample is settled unless this word of its step is in one of the windows.
struct Suspects {
  u32 word = 0;
  std::vector<Window> windows{{~0U, ~0U}};

  double share() const {
    double words = 0;
    for (const Window& window : windows) words += window.span + 1.0;
    return words / all_words;
  }
};

// Windows round the ranges that hold at most twice as many words as the tightest would.
std::vector<Window> windows_round(const RangeSet& ranges) {
  std::vector<Window> windows;
  for (u64 most = size_of(ranges); windows.empty() && most != 0; most *= 2)
    windows = covering_windows(ranges, Bins::max_windows, most);
  return windows;
}

class Check {
 public:
  Check(Machine& machine, double& seconds_left, const Inquiry& inquiry)
      : machine_(machine),
        seconds_left_(seconds_left),
        inquiry_(inquiry),
        job_(job_of(inquiry.program, inquiry.outputs, inquiry.sampling)),
        step_(std::get<Evaluation>(job_.question).step),
        judge_(step_) {}

  Suspects find_suspects() {
    Suspects best;
    for (NodeId id = 0; id < step_.graph.nodes().size(); ++id) {
      const Node& node = step_.graph[id];
      if (node.op != Op::word || node.payload >= most_bisected_words) continue;
      Intervals intervals(step_.graph, judge_.roots, id);
      const RangeSet open = bisect(
          {raw_words(job_.generator)}, intervals.cost(), {.open_pieces = 128}, [&](Range piece) {
            seconds_left_ -= judge_.seconds;
            intervals.narrow({piece.first, piece.last});
            return std::ranges::all_of(step_.turns, [&](const Outputs& turn) {
              return judge_.is_settled(turn, intervals);
            });
          });
      const Suspects own{low_half(node.payload), windows_round(open)};
      if (own.share() < best.share()) best = own;
    }
    return best;
  }

  // The samples that a search for the first hits will cover, if a short one on the CPU ends.
  std::optional<RangeSet> searched(const RangeSet& indices) {
    const auto all = static_cast<double>(size_of(indices));
    const double most = std::min(all, seconds_left_ / 3 / seconds_per_sample(job_));
    const u64 begin = indices[0].first,
              end = most < all ? begin + static_cast<u64>(most) : indices.back().last + 1;
    u64 hits = 0, reached = 0;
    try {
      reached = run_of(job_).first(*inquiry_.hits, indices_between(begin, end),
                                   [&](const Hit&) { ++hits; });
    } catch (const FaultError&) {
      return std::nullopt;
    }
    if (interrupted()) throw Interrupted{};
    seconds_left_ -= static_cast<double>(reached - begin) * seconds_per_sample(job_);
    if (hits < *inquiry_.hits && most < all) return std::nullopt;
    return indices_between(begin, reached);
  }

  bool settles(const RangeSet& indices, const Suspects& suspects) {
    const auto samples = static_cast<double>(size_of(indices));
    const u32 pairs = std::max((step_.words + 1) / 2, 1U);
    const double listing = pairs * samples * seconds_per_sample(lister(suspects, 0));
    if (listing + samples * suspects.share() * judge_.seconds > seconds_left_) return false;
    seconds_left_ -= listing;

    // A degenerate stream may hold far more suspects than their share.
    const auto most = static_cast<u64>(seconds_left_ / judge_.seconds) + 1;
    std::vector<std::vector<Hit>> found(pairs);
    for (u32 pair = 0; pair < pairs; ++pair) {
      run_of(lister(suspects, pair), suspects.share())
          .first(most + 1, indices, [&](const Hit& hit) { found[pair].push_back(hit); });
      if (interrupted()) throw Interrupted{};
      if (found[pair].size() > most) return false;
    }
    return are_settled(found);
  }

 private:
  Run run_of(Job job, double chance = 1) {
    return {machine_,          Side::cpu,      uncounted_,        inquiry_.program,
            inquiry_.sampling, std::move(job), {.chance = chance}};
  }

  double seconds_per_sample(const Job& job) const {
    const u64 samples = std::min(inquiry_.sampling.samples(), u64{1} << 30);
    return machine_.rough_seconds(Side::cpu, demand_of(job, samples, Math::exact)) /
           static_cast<double>(samples);
  }

  // Lists the suspects, each with one pair of the words of its step.
  Job lister(const Suspects& suspects, u32 pair) const {
    Step step{.words = step_.words};
    Graph& graph = step.graph;
    const auto word = [&](u32 k) {
      return Term{&graph, k < step.words ? graph.leaf(Op::word, Type::u32, k) : graph.constant(0U)};
    };
    const Term watched = word(suspects.word);
    Term is_suspect{&graph, graph.constant(false)};
    for (const Window& window : suspects.windows)
      is_suspect = is_suspect || watched.like(window.last) - watched <= window.span;
    const Term both = word(2 * pair).to(Type::u64) | word(2 * pair + 1).to(Type::u64) << 32;
    for (std::size_t turn = 0; turn < step_.turns.size(); ++turn) {
      const Term is_sample{&graph, job_.lattice.call_turns == 0
                                       ? graph.constant(true)
                                       : graph.leaf(Op::is_sample, Type::boolean, turn)};
      step.turns.push_back({.listing = {{(is_suspect && is_sample).id, both.id}}});
    }
    return job_of(Evaluation{{}, std::move(step), {}}, inquiry_.sampling, Kernel::fast);
  }

  // For each pair of words, the suspects in order.
  bool are_settled(std::span<const std::vector<Hit>> found) {
    Intervals intervals(step_.graph, judge_.roots, {}, Tolerance::documented);
    Interpreter on_host(step_.graph);
    std::vector<Intervals::Assumption> inputs;
    for (std::size_t k = 0; k < found[0].size(); ++k) {
      const u64 index = found[0][k].index;
      const Place place = job_.lattice.place(index);
      inputs.clear();
      // The places of a step's other turn get the same values, which no output of this one reads.
      for (const NodeId id : on_host.inputs()) {
        const Node& leaf = step_.graph[id];
        const u64 bits = leaf.op == Op::word
                             ? low_half(found[leaf.payload / 2][k].bits >> leaf.payload % 2 * 32)
                         : leaf.op == Op::index  ? index
                         : leaf.op == Op::thread ? place.stream
                                                 : 1;
        on_host.set(id, bits);
        inputs.push_back({id, {bits, bits}});
      }
      on_host.run();
      intervals.assume(inputs);
      seconds_left_ -= judge_.seconds;
      if (!judge_.is_settled(step_.turns[place.turn % step_.turns.size()], intervals, &on_host))
        return false;
    }
    return true;
  }

  Machine& machine_;
  double& seconds_left_;
  const Inquiry& inquiry_;
  const Job job_;
  const Step& step_;
  const StepJudge judge_;
  Provenance uncounted_;
};

}  // namespace

bool Settler::settles_cases(const Program& program, const Outputs& outputs,
                            const RangeSet& indices) {
  const Formula formula = formula_of(program, outputs);
  if (math_of(formula.graph, formula.outputs.roots()) == Math::exact) return true;
  const Sampling sampling = indices_to(indices.back().last + 1);
  const Inquiry inquiry{program, outputs, sampling};
  return seconds_left_ > 0 && Check(machine_, seconds_left_, inquiry).settles(indices, {});
}

bool Settler::settles_census(const theory::Analysis& analysis, const Program& origin) {
  if (!analysis.outcomes || analysis.cases() > max_cases) return false;
  const auto [known, is_new] = censuses_.try_emplace({&origin, analysis.outcomes->generator}, true);
  bool& settled = known->second;
  if (!is_new) return settled;
  // The first run of a census covers all its cases, so this one need give no results.
  theory::Analysis(analysis).complete(
      [&](const Program& program, const Outputs& outputs, const RangeSet& indices,
          std::optional<u64>) {
        settled = settled && settles_cases(program, outputs, indices);
        return Tally{};
      },
      {});
  return settled;
}

bool Settler::settles_samples(const Inquiry& inquiry) {
  if (inquiry.program.walks() || seconds_left_ <= 0) return false;
  Check check(machine_, seconds_left_, inquiry);
  const Suspects suspects = check.find_suspects();
  std::optional<RangeSet> indices = indices_between(inquiry.first, inquiry.sampling.samples());
  if (suspects.windows.empty() || indices->empty()) return true;
  if (inquiry.hits && seconds_left_ > 0) indices = check.searched(*indices);
  return indices && check.settles(*indices, suspects);
}

}  // namespace rngcount::engine
