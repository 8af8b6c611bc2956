#include "commands/count_passes.hpp"

#include <map>
#include <numeric>

#include "commands/predicate.hpp"
#include "job/bins.hpp"
#include "job/lower.hpp"
#include "run/interrupt.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

constexpr std::size_t max_merged_programs = 16;
constexpr std::size_t cheap_edges = 4;

// The rows of one stream on one kernel and back end: every size, with every predicate.
struct Block {
  std::size_t first = 0;  // the entry of size s and predicate p is first + s * predicates + p
  std::vector<std::size_t> sizes;  // from the smallest
  const std::vector<Predicate*>* predicates = nullptr;
  Kernel kernel = Kernel::fast;
  BackendChoice backend = BackendChoice::automatic;

  std::size_t entry(std::size_t size, std::size_t predicate) const {
    return first + size * predicates->size() + predicate;
  }
};

// Predicates of a block that share their samples.
struct Pass {
  Choice choice;
  std::vector<std::size_t> members;
  RangeSet words;  // of all members, if they are scanned
  std::size_t edges = 0;
  bool scanned = false;
};

Formula merged_formula(const Block& block, const Pass& pass, const Lattice& lattice) {
  Program all = (*block.predicates)[pass.members[0]]->program;
  Outputs outputs;
  for (const std::size_t member : pass.members) {
    const Program& program = (*block.predicates)[member]->program;
    outputs.counted.push_back(all.graph.import(program.graph, std::array{*program.where})[0]);
  }
  return formula_of(all, outputs, lattice);
}

}  // namespace

class CountSweep::Plan {
 public:
  Plan(Session& session, SweepOptions options) : session_(session), options_(std::move(options)) {
    const Request& request = session.request;
    for (const Layout layout : or_else(request.layouts, Layout::subsequence)) {
      auto generators = or_unset(request.generators);
      if (request.generators.empty() && options_.all_generators && !wraps_one(layout)) {
        generators = {Generator::philox, Generator::xorwow, Generator::mrg32k3a};
      }
      for (const auto& generator : generators) {
        for (const auto& grid : or_unset(request.grids)) {
          for (const u64 seed : or_else(request.seeds, u64{0}))
            add_stream({layout, seed, 0, generator, grid, {}, {}, {}});
        }
      }
    }
    session.begin_work();
    book.emplace(session, std::move(fresh_));
    finished_.resize(book->entries.size());
  }

  void run(const std::function<void(std::size_t)>& finished) {
    for (const Block& block : blocks_) {
      for (const Pass& pass : passes_of(block)) run_pass(block, pass, finished);
    }
  }

  std::optional<Book> book;

 private:
  // Philox and XORWOW map words alike, so they share a predicate and the cost of its theory.
  const std::vector<Predicate*>& predicates_for(const Sampling& sampling,
                                                std::span<const Asked> questions) {
    auto [found, fresh] = predicate_lists_.try_emplace({sampling.layout, sampling.generator});
    for (std::size_t k = 0; fresh && k < questions.size(); ++k) {
      Asked asked = questions[k];
      asked.sampling = sampling;
      Program program = session_.compile(asked);
      const bool as_philox =
          sampling.generator == Generator::xorwow && program.draws == std::vector{Draw::word};
      const Generator mapping = as_philox ? Generator::philox : sampling.generator;
      found->second.push_back(
          &predicates_.try_emplace({sampling.layout, mapping, k}, std::move(program), mapping)
               .first->second);
    }
    return found->second;
  }

  const std::vector<Asked>& questions_for(Layout layout) {
    auto [found, fresh] = questions_.try_emplace(layout);
    if (!fresh) return found->second;
    const Request& request = session_.request;
    for (const std::string& where :
         request.wheres.empty() ? options_.default_wheres(layout) : request.wheres) {
      for (std::vector<Define>& defines : session_.define_sets()) {
        found->second.emplace_back(session_.ask({}, where)).defines = std::move(defines);
      }
    }
    return found->second;
  }

  void add_stream(SamplingOptions options) {
    std::vector<Sampling> samplings;
    for (const u64 n : or_else(session_.request.sizes, default_samples)) {
      options.n = n;
      samplings.push_back(session_.sampling(options));
    }
    // Where padding depends on the size, sizes share nothing.
    const bool nested = std::ranges::all_of(
        samplings, [&](const Sampling& each) { return each.lattice() == samplings[0].lattice(); });
    const std::size_t step = nested ? samplings.size() : 1;
    for (std::size_t first = 0; first < samplings.size(); first += step) {
      for (const Kernel kernel : or_else(session_.request.kernels, Kernel::fast)) {
        for (const BackendChoice backend :
             or_else(session_.request.backends, BackendChoice::automatic)) {
          add_block(std::span(samplings).subspan(first, step), kernel, backend);
        }
      }
    }
  }

  void add_block(std::span<const Sampling> samplings, Kernel kernel, BackendChoice backend) {
    const std::vector<Asked>& questions = questions_for(samplings[0].layout);
    if (fresh_.size() + samplings.size() * questions.size() > max_sweep_rows) {
      throw UsageError("this sweep has more than {} rows; split it", grouped(max_sweep_rows));
    }
    Block& block =
        blocks_.emplace_back(Block{fresh_.size(), std::vector<std::size_t>(samplings.size()),
                                   &predicates_for(samplings[0], questions), kernel, backend});
    for (const Sampling& sampling : samplings) {
      for (const Asked& question : questions) {
        Entry& entry = fresh_.emplace_back();
        entry.asked = question;
        entry.asked.sampling = sampling;
        entry.ran.kernel = kernel;
      }
    }
    std::iota(block.sizes.begin(), block.sizes.end(), 0);
    std::ranges::stable_sort(block.sizes, {}, [&](std::size_t size) { return samplings[size].n; });
    for (std::size_t s = 1; s < block.sizes.size(); ++s) {
      for (std::size_t p = 0; p < questions.size(); ++p) {
        Entry& entry = fresh_[block.entry(block.sizes[s], p)];
        entry.extends = block.entry(block.sizes[s - 1], p);
        entry.begin = samplings[block.sizes[s - 1]].samples();
      }
    }
    weigh(block, samplings[block.sizes.back()]);
  }

  // Adds to what `auto` expects of the whole sweep. Scans share a pass, so the dearest counts.
  void weigh(const Block& block, const Sampling& largest) {
    double scans = 0;
    double others = 0;
    for (const Predicate* predicate : *block.predicates) {
      session_.require_known_math(predicate->math, block.backend);
      const double seconds = predicate->demand(largest, block.kernel).core_seconds;
      const bool scanned = predicate->scanned_words(largest, block.kernel) != nullptr;
      (scanned ? scans : others) = scanned ? std::max(scans, seconds) : others + seconds;
    }
    if (block.backend != BackendChoice::automatic) return;
    auto_seconds_ +=
        (scans + others) / static_cast<double>(session_.request.run.shard.value_or(Shard{}).of);
  }

  const Sampling& largest_of(const Block& block) const {
    return book->entries[block.entry(block.sizes.back(), 0)].asked.sampling;
  }

  bool may_join(const Block& block, const Pass& pass, const Pass& single) const {
    const Predicate& first = *(*block.predicates)[pass.members[0]];
    const Predicate& next = *(*block.predicates)[single.members[0]];
    if (pass.scanned != single.scanned || pass.choice.side != single.choice.side ||
        block.kernel == Kernel::reference)
      return false;
    const auto same_todo = [&](std::size_t size) {
      return book->entries[block.entry(size, pass.members[0])].ledger.todo ==
             book->entries[block.entry(size, single.members[0])].ledger.todo;
    };
    if (!std::ranges::all_of(block.sizes, same_todo)) return false;
    if (!pass.scanned) {
      return pass.members.size() < max_merged_programs &&
             first.program.draws == next.program.draws && first.program.faults.empty() &&
             next.program.faults.empty();
    }
    const Sampling& sampling = largest_of(block);
    const std::size_t edges = pass.edges + single.edges;
    if (edges > Bins::max_edges) return false;
    if (is_rare(unite(pass.words, single.words), sampling)) return true;
    // Counting many bins is slower than a filter and a few thresholds together.
    const bool both_frequent = !is_rare(pass.words, sampling) && !is_rare(single.words, sampling);
    return sampling.lattice().call_rows == 0 && (both_frequent || edges <= cheap_edges);
  }

  Pass pass_of_one(const Block& block, std::size_t p) {
    Predicate& predicate = *(*block.predicates)[p];
    const Sampling& sampling = largest_of(block);
    Demand demand = predicate.demand(sampling, block.kernel);
    demand.core_seconds = auto_seconds_;
    Pass pass{session_.machine.choose(block.backend, demand), {p}, {}, 0, false};
    const Side side = pass.choice.side;
    const std::string math = math_name(side, predicate.math);
    for (const std::size_t size : block.sizes) book->use_math(block.entry(size, p), math);

    const u64 case_limit =
        options_.always_theory ? max_cases : case_limit_for(sampling.samples(), side);
    book->entries[block.entry(block.sizes[0], p)].ran.setup_seconds +=
        predicate.settle(session_.machine, side, case_limit);
    for (const std::size_t size : block.sizes) {
      Entry& entry = book->entries[block.entry(size, p)];
      if (entry.theory.kind < Theory::Kind::exact) entry.theory = predicate.theory;
    }
    if (const RangeSet* words = predicate.scanned_words(sampling, block.kernel)) {
      pass.scanned = true;
      pass.words = *words;
      pass.edges = Bins(Scan{{*words}}).edges().size();
    }
    return pass;
  }

  std::vector<Pass> passes_of(const Block& block) {
    constexpr std::ptrdiff_t recent = 8;
    std::vector<Pass> passes;
    for (std::size_t p = 0; p < block.predicates->size(); ++p) {
      if (interrupted()) throw Interrupted{};
      Pass single = pass_of_one(block, p);
      const auto from = passes.end() - std::min(recent, std::ssize(passes));
      const auto pass = std::find_if(
          from, passes.end(), [&](const Pass& each) { return may_join(block, each, single); });
      if (pass == passes.end()) {
        passes.push_back(std::move(single));
        continue;
      }
      pass->members.push_back(p);
      pass->words = unite(pass->words, single.words);
      pass->edges += single.edges;
    }
    return passes;
  }

  Job job_for(const Block& block, const Pass& pass) const {
    const Sampling& sampling = largest_of(block);
    if (!pass.scanned) {
      return job_of(sampling,
                    lower(merged_formula(block, pass, sampling.lattice()), sampling.generator),
                    block.kernel);
    }
    Scan scan;
    for (const std::size_t p : pass.members)
      scan.sets.push_back(*(*block.predicates)[p]->scanned_words(sampling, block.kernel));
    scan.frequent = sampling.degenerate_seed().has_value();
    return job_of(sampling, std::move(scan), block.kernel);
  }

  void run_pass(const Block& block, const Pass& pass,
                const std::function<void(std::size_t)>& finished) {
    Runner runner(session_.machine, job_for(block, pass), pass.choice, Math::exact);
    for (const std::size_t size : block.sizes) {
      std::vector<std::size_t> which;
      for (const std::size_t p : pass.members) which.push_back(block.entry(size, p));
      book->run(runner, which, [&](const Tally& tally) {
        check_faults(session_.machine, pass.choice.side, largest_of(block),
                     (*block.predicates)[pass.members[0]]->program, tally);
      });
      if (!book->entries[which[0]].ledger.todo.empty()) throw Interrupted{};
      for (const std::size_t k : which) finished_[k] = true;
      const std::size_t before = all_finished_;
      while (all_finished_ < finished_.size() && finished_[all_finished_]) ++all_finished_;
      // The last rows wait until they are saved.
      if (all_finished_ != before && all_finished_ != finished_.size()) finished(all_finished_);
    }
  }

  Session& session_;
  SweepOptions options_;
  std::map<Layout, std::vector<Asked>> questions_;
  std::map<std::tuple<Layout, Generator, std::size_t>, Predicate> predicates_;
  std::map<std::pair<Layout, Generator>, std::vector<Predicate*>> predicate_lists_;
  std::vector<Entry> fresh_;
  std::vector<Block> blocks_;
  double auto_seconds_ = 0;
  std::vector<bool> finished_;
  std::size_t all_finished_ = 0;
};

CountSweep::CountSweep(Session& session, SweepOptions options)
    : plan_(std::make_unique<Plan>(session, std::move(options))) {}
CountSweep::~CountSweep() = default;

std::span<const Entry> CountSweep::entries() const { return plan_->book->entries; }

void CountSweep::run(const std::function<void(std::size_t)>& finished) {
  try {
    plan_->run(finished);
  } catch (const Interrupted&) {
    // What is done is still saved and reported.
  }
  plan_->book->save();
}

}  // namespace rngcount
