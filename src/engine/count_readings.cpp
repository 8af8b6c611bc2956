// Runs a sweep of counts in as few readings of the samples as will do.
#include "engine/resumable.hpp"
#include "job/bins.hpp"
#include "library/lower.hpp"

namespace rngcount::engine {
namespace {

using theory::Analysis;

constexpr std::size_t max_merged_programs = 16;
constexpr std::size_t cheap_edges = 4;
constexpr std::size_t look_ahead = 16;

// A frequent event is scanned if it has this few ranges, or more nodes than this to evaluate.
constexpr std::size_t few_ranges = 2, few_nodes = 40;

// The rows of one question in a row set, from the smallest size to the largest.
using Chain = std::vector<std::size_t>;

// Questions of a row set that share their samples.
struct Reading {
  std::vector<Chain> chains;
  std::vector<const Analysis*> members;
  std::optional<RangeSet> words;  // of all members, if they are scanned
  std::size_t edges = 0;
};

class Readings {
 public:
  // Lets each size extend the one before it, and weighs the work that `auto` must place.
  Readings(Session& session, std::vector<Entry>& rows) : session_(session), rows_(rows) {
    const auto shards = static_cast<double>(session.request.run.shard.value_or(Shard{}).of);
    for (const RowSet& set : session.row_sets) {
      double scans = 0, others = 0;
      for (const Chain& chain : chains_of(set)) {
        for (std::size_t s = 1; s < chain.size(); ++s) {
          rows[chain[s]].extends = chain[s - 1];
          rows[chain[s]].begin = rows[chain[s - 1]].spec.sampling.samples();
        }
        const Entry& largest = rows[chain.back()];
        if (largest.plan.backend != BackendChoice::automatic || interrupted()) continue;
        const std::size_t known = analyses_.size();
        const Analysis& analysis = analysis_of(largest, Side::cpu);
        if (analyses_.size() > known)
          auto_seconds_ += theory_seconds(session, analysis, largest.spec.sampling.samples());
        // Scans share a reading, so only the dearest counts.
        const Reading reading = reading_of(chain, analysis);
        const double seconds = demand(reading).core_seconds;
        scans = std::max(scans, reading.words ? seconds : 0);
        others += reading.words ? 0 : seconds;
        if (!reading.words && math_of(analysis.program) == Math::exact)
          compiled_seconds_ += seconds / shards;
      }
      auto_seconds_ += (scans + others) / shards;
    }
  }

  void run(ResumableRun& resumable, const std::function<void(std::size_t)>& finished) {
    std::vector<bool> is_final(rows_.size());
    std::size_t all_final = 0;
    while (plan_ahead()) {
      const Reading reading = std::move(planned_.front());
      planned_.pop_front();
      const Entry& largest = largest_of(reading);
      Provenance spent;
      spent.setup_seconds = std::exchange(startup_seconds_, 0);
      Run run(session_.machine, *largest.plan.side, spent, reading.members[0]->program,
              largest.spec.sampling, job_for(reading));
      for (std::size_t size = 0; size < reading.chains[0].size(); ++size) {
        std::vector<std::size_t> which;
        for (const Chain& chain : reading.chains) {
          which.push_back(chain[size]);
          is_final[chain[size]] = true;
          if (size == 0 && !rows_[chain[0]].is_finished())
            rows_[chain[0]].ran.setup_seconds += spent.setup_seconds;
        }
        resumable.run(run, which);
        const std::size_t before = all_final;
        while (all_final < rows_.size() && is_final[all_final]) ++all_final;
        // The last rows wait until they are saved.
        if (all_final != before && all_final != rows_.size()) finished(all_final);
      }
    }
  }

 private:
  // False if no reading is left. Once a GPU is in use, the kernels of the next readings are
  // compiled together.
  bool plan_ahead() {
    const auto wanted = [&] { return session_.machine.has_opened_gpu() ? look_ahead : 1; };
    for (std::size_t k = 0; k < wanted(); ++k) {
      if (k == planned_.size() && next_set_ < session_.row_sets.size())
        std::ranges::move(readings_of(session_.row_sets[next_set_++]),
                          std::back_inserter(planned_));
      if (k == planned_.size()) break;
      const Reading& reading = planned_[k];
      const Entry& largest = largest_of(reading);
      if (!reading.words && largest.plan.side == Side::gpu &&
          expected_.emplace(reading.members, largest.spec.sampling.generator, largest.ran.kernel)
              .second)
        session_.machine.expect(job_for(reading));
    }
    return !planned_.empty();
  }

  const Entry& largest_of(const Reading& reading) const { return rows_[reading.chains[0].back()]; }

  std::vector<Chain> chains_of(const RowSet& set) const {
    std::vector<Chain> chains(set.questions);
    for (std::size_t k = 0; k < set.sizes * set.questions; ++k)
      chains[k % set.questions].push_back(set.first + k);
    for (Chain& chain : chains)
      std::ranges::stable_sort(chain, {},
                               [&](std::size_t row) { return rows_[row].spec.sampling.n; });
    return chains;
  }

  // Generators that map words alike share an analysis, and so do back ends if the math is exact.
  Analysis& analysis_of(const Entry& row, Side side) {
    const Program& program = *row.plan.program;
    const Generator generator = row.spec.sampling.generator;
    const AnalysisKey key{&program, fills_words(generator), StepPlan(program, generator).words,
                          math_of(program) == Math::exact ? Side::cpu : side};
    return analyses_.try_emplace(key, program, generator).first->second;
  }

  Reading reading_of(const Chain& chain, const Analysis& analysis) const {
    Reading reading{{chain}, {&analysis}, {}, 0};
    const Entry& largest = largest_of(reading);
    if (!analysis.words || largest.ran.kernel == Kernel::reference) return reading;
    const bool dear = math_of(analysis.program) != Math::exact ||
                      analysis.program.graph.nodes().size() > few_nodes;
    const bool padded = largest.spec.sampling.lattice().call_turns != 0;
    if (is_rare(*analysis.words, largest.spec.sampling) ||
        (!padded && (analysis.words->size() <= few_ranges || dear))) {
      reading.words = analysis.words;
      reading.edges = Bins(Scan{{*reading.words}}).edges().size();
    }
    return reading;
  }

  Job job_for(const Reading& reading) {
    const Entry& largest = largest_of(reading);
    const Sampling& sampling = largest.spec.sampling;
    if (reading.words) {
      Scan scan{.frequent = sampling.degenerate_seed().has_value()};
      for (const Analysis* member : reading.members) scan.sets.push_back(*member->words);
      return job_of(std::move(scan), sampling, largest.ran.kernel);
    }
    const auto [found, fresh] =
        lowered_.try_emplace({reading.members, sampling.lattice().call_turns != 0});
    if (fresh) {
      Program all = reading.members[0]->program;
      Outputs outputs;
      for (const Analysis* member : reading.members)
        outputs.counted.push_back(
            all.graph.import(member->program.graph, std::array{*member->program.where})[0]);
      found->second = job_of(all, outputs, sampling).question;
    }
    Job job = job_of(found->second, sampling, largest.ran.kernel);
    job.likely_samples = likely_samples(session_, largest, static_cast<double>(sampling.samples()));
    return job;
  }

  Demand demand(const Reading& reading) {
    return demand_of(job_for(reading), largest_of(reading).spec.sampling.samples(),
                     math_of(reading.members[0]->program));
  }

  // Lets a GPU compile the cases of these questions' theories together.
  void expect_theories(std::span<const Chain> chains) {
    for (const Chain& chain : chains.first(std::min(chains.size(), look_ahead))) {
      const Entry& largest = rows_[chain.back()];
      const Analysis& analysis = analysis_of(largest, Side::gpu);
      if (rehearsed_.insert(&analysis).second)
        expect_theory(session_, analysis, largest.spec.sampling.samples());
    }
  }

  // Places the first of the questions that are left of a set, completes its theory, and gives it a
  // reading of its own.
  Reading planned(std::span<const Chain> left, bool is_alone) {
    const Chain& chain = left[0];
    Entry& largest = rows_[chain.back()];
    const u64 samples = largest.spec.sampling.samples();
    const Analysis& guess = analysis_of(largest, Side::cpu);
    Demand whole = demand(reading_of(chain, guess));
    // A GPU that other rows need is no reason to compile what the CPU would sooner finish.
    const bool has_long_theory = theory_seconds(session_, guess, samples) > 0;
    const bool stands_apart =
        whole.compilations != 0 && whole.math == Math::exact && !has_long_theory;
    whole.core_seconds = stands_apart ? compiled_seconds_ : auto_seconds_;
    if (has_long_theory) ++whole.compilations;
    const Program& program = guess.program;
    whole = settled(session_, largest, whole,
                    {program, {.counted = {*program.where}}, largest.spec.sampling}, &guess);
    const auto expect = [&] {
      if (is_alone) session_.machine.expect(job_for(reading_of(chain, guess)));
      if (whole.math != Math::exact) expect_theories(left);
    };
    for (const std::size_t row : chain) {
      const double before = rows_[row].ran.setup_seconds;
      place(session_, rows_[row], whole, expect);
      startup_seconds_ += std::exchange(rows_[row].ran.setup_seconds, before) - before;
    }
    check_expectable(session_, largest, guess);
    const Side side = *largest.plan.side;
    if (library_side(largest) == Side::gpu) expect_theories(left);
    Analysis& analysis = analysis_of(largest, library_side(largest));
    complete(session_, rows_[chain[0]], analysis, side, theory_limits(session_, samples, side));
    for (const std::size_t row : chain) {
      if (rows_[row].theory.kind != Theory::Kind::exact || analysis.is_complete())
        rows_[row].theory = analysis.theory;
      if (const auto given = session_.request.probability)
        rows_[row].theory = {.kind = Theory::Kind::given,
                             .ideal = *given,
                             .depends_on_fusing = analysis.theory.depends_on_fusing};
    }
    return reading_of(chain, analysis);
  }

  bool may_join(const Reading& reading, const Reading& single) const {
    const Entry& largest = largest_of(reading);
    const auto todo = [&](std::size_t row) -> const Region& { return rows_[row].state.todo; };
    if (reading.words.has_value() != single.words.has_value() ||
        largest.plan.side != largest_of(single).plan.side ||
        largest.ran.kernel == Kernel::reference ||
        !std::ranges::equal(reading.chains[0], single.chains[0], {}, todo, todo))
      return false;
    if (!reading.words) {
      const Program &first = reading.members[0]->program, &next = single.members[0]->program;
      return reading.members.size() < max_merged_programs && first.draws == next.draws &&
             first.drawn_by == next.drawn_by && first.faults.empty() && next.faults.empty() &&
             !first.walks() && !next.walks();
    }
    const Sampling& sampling = largest.spec.sampling;
    const std::size_t edges = reading.edges + single.edges;
    if (edges > Bins::max_edges) return false;
    if (is_rare(unite(*reading.words, *single.words), sampling)) return true;
    // Counting many bins is slower than a filter and a few thresholds together.
    const bool both_frequent =
        !is_rare(*reading.words, sampling) && !is_rare(*single.words, sampling);
    return sampling.lattice().call_turns == 0 && (both_frequent || edges <= cheap_edges);
  }

  std::vector<Reading> readings_of(const RowSet& set) {
    constexpr std::ptrdiff_t recent = 8;
    std::vector<Reading> readings;
    const std::vector<Chain> chains = chains_of(set);
    for (std::size_t k = 0; k < chains.size(); ++k) {
      if (interrupted()) throw Interrupted{};
      const Chain& chain = chains[k];
      Reading single = planned(std::span(chains).subspan(k), chains.size() == 1);
      const auto from = readings.end() - std::min(recent, std::ssize(readings));
      const auto reading = std::find_if(
          from, readings.end(), [&](const Reading& each) { return may_join(each, single); });
      if (reading == readings.end()) {
        readings.push_back(std::move(single));
        continue;
      }
      reading->chains.push_back(chain);
      reading->members.push_back(single.members[0]);
      if (reading->words) reading->words = unite(*reading->words, *single.words);
      reading->edges += single.edges;
    }
    return readings;
  }

  using AnalysisKey = std::tuple<const Program*, bool, u32, Side>;

  Session& session_;
  std::vector<Entry>& rows_;
  double auto_seconds_ = 0;      // on one core
  double compiled_seconds_ = 0;  // of those, for the exact rows that a GPU would have to compile
  double startup_seconds_ = 0;   // of a back end, which every row of the next reading reports
  std::map<AnalysisKey, Analysis> analyses_;
  std::deque<Reading> planned_;
  std::size_t next_set_ = 0;

  // What a GPU has been told to expect.
  std::set<std::tuple<std::vector<const Analysis*>, Generator, Kernel>> expected_;
  std::set<const Analysis*> rehearsed_;

  // Lowering can take longer than a small row does, and every seed asks for the same.
  std::map<std::pair<std::vector<const Analysis*>, bool>, Question> lowered_;
};

}  // namespace

Shortfall count_all(Session& session, std::vector<Entry>& rows,
                    const std::function<void(std::size_t)>& finished) {
  Readings readings(session, rows);
  ResumableRun resumable(session, rows);
  return resumable.work([&] { readings.run(resumable, finished); });
}

}  // namespace rngcount::engine
