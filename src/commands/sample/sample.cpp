#include "commands/commands.hpp"
#include "commands/output.hpp"
#include "commands/sample/sampler.hpp"
#include "input/column.hpp"

namespace rngcount {
namespace {

constexpr u64 default_size = 1'000'000;

// With this few left to accept, attempts are listed rather than tallied.
constexpr u64 listed_tail = u64{1} << 16;

struct Accepted {
  std::vector<u64> counts;  // of each weight
  u64 samples = 0;
  u64 attempts = 0;
};

// A number of attempts that accept fewer than `wanted`, by three standard deviations or more. It is
// whole turns of the grid where it can be, since a ragged turn is one more tally to read.
u64 cautious_span(double wanted, double acceptance, double caution, const Lattice& lattice) {
  const double margin = 3 * std::sqrt(wanted * (1 - acceptance)) + 1;
  const auto span = static_cast<u64>((wanted - margin) / acceptance * caution);
  return span < lattice.streams ? span : span - span % lattice.streams;
}

// The first accepted attempts, in order. With `take`, it hands each one's index over.
Accepted accept(Session& session, Entry& entry, const Sampler& sampler,
                const std::function<void(u64)>& take) {
  Sampling attempts = entry.spec.sampling;
  const u64 wanted = attempts.n;
  const double likely = static_cast<double>(wanted) / sampler.acceptance;
  const double enough =
      likely + (10 * std::sqrt(static_cast<double>(wanted)) + 100) / sampler.acceptance;
  if (enough >= 0x1p63) {
    throw UsageError(
        "{} attempts is accepted, so --n {} would take more than 2^63 of them; lower --n",
        one_in(sampler.acceptance), wanted);
  }
  attempts.n = static_cast<u64>(enough);
  const Program& program = sampler.program;
  entry.shared_draws = session.inits.shared_draws(attempts, program);
  const auto prepare = [&](const Outputs& outputs) {
    return engine::prepare(session, entry, program, outputs, attempts,
                           {.samples = static_cast<u64>(likely), .chance = sampler.acceptance});
  };
  const auto warn_if_slow = [&](const engine::Run& run) {
    if (run.rough_seconds(likely) <= 10 || sampler.acceptance >= 0.1) return;
    warn(fmt::format(
        "these weights are so uneven that only {} attempts is accepted: about {} attempts, or {}",
        one_in(sampler.acceptance), short_real(likely, 2),
        duration_text(run.rough_seconds(likely))));
  };

  // Spans of attempts are tallied until few are left to accept. One that goes too far is redone.
  Accepted accepted{std::vector<u64>(sampler.shares.size())};
  if (!take && wanted > listed_tail) {
    engine::Run run = prepare({.grouping = {{*program.where, *program.key, {}}}});
    warn_if_slow(run);
    for (double caution = 1; wanted - accepted.samples > listed_tail &&
                             accepted.attempts < attempts.n && !interrupted();) {
      const auto rest = static_cast<double>(wanted - accepted.samples);
      const u64 span = cautious_span(rest, sampler.acceptance, caution, attempts.lattice());
      const auto [tally, done] = run.all(engine::indices_between(
          accepted.attempts, std::min(accepted.attempts + span, attempts.n)));
      u64 found = 0;
      for (const Group& group : tally.groups) found += group.count;
      if (found >= wanted - accepted.samples) {
        caution /= 2;
        continue;
      }
      for (const Group& group : tally.groups)
        accepted.counts[static_cast<std::size_t>(group.key)] += group.count;
      accepted.samples += found;
      accepted.attempts += done;
    }
    if (interrupted()) return accepted;
  }

  engine::Run run = prepare({.listing = {{*program.where, *program.key}}});
  if (accepted.attempts == 0) warn_if_slow(run);
  accepted.attempts =
      run.first(wanted - accepted.samples, engine::indices_between(accepted.attempts, attempts.n),
                [&](const Hit& hit) {
                  ++accepted.counts[hit.bits];
                  ++accepted.samples;
                  if (take) take(hit.bits);
                });
  if (accepted.samples < wanted && !interrupted()) {
    throw UsageError(
        "these streams accept far fewer attempts than chance allows; try another --seed or "
        "--layout");
  }
  return accepted;
}

// One record for each weight or, with --list, for each draw.
class Records {
 public:
  Records(const Request& request, const Sampling& sampling, const Column& weights)
      : writer(writer_for(request, sampling, weights)),
        weights_(weights),
        ungrouped_(request.output.format == Format::text) {
    add_sampling(record_, sampling);
    shared_ = record_.cells.size();
  }

  void write_draw(u64 index) { writer.write(begin_record(index)); }
  void write_count(u64 index, u64 count, double expected, u64 done, double bar) {
    writer.write(
        begin_record(index).add("count", count).add("expected", expected).add("n_done", done), bar);
  }

  Writer writer;

 private:
  static Writer writer_for(const Request& request, const Sampling& sampling,
                           const Column& weights) {
    std::vector<std::string> fields{"index", "weight"};
    std::vector<std::string> text_fields{"index"};
    if (!weights.labels.empty()) text_fields.emplace_back("label");
    if (!request.list) {
      fields.insert(fields.end(), {"count", "expected", "n_done"});
      text_fields.insert(text_fields.end(), {"weight", "count", "expected"});
    }
    Record shared;
    add_sampling(shared, sampling);
    std::ranges::copy(shared.add("label", {}).names(), std::back_inserter(fields));
    OutputOptions output = request.output;
    // A bare list is for a pipe.
    if (request.list && output.format == Format::text && output.fields.empty()) {
      output.header = false;
      output.quiet = output.quiet || weights.labels.empty();
    }
    return {output, "sample", fields, request.list ? "index" : "count", text_fields};
  }

  Record& begin_record(u64 index) {
    record_.cells.resize(shared_);
    return record_.add("index", ungrouped_ ? Cell(Decimal{index}) : Cell(index))
        .add("weight", weights_.values[index])
        .add("label", weights_.labels.empty() ? Cell() : Cell(weights_.labels[index]));
  }

  const Column& weights_;
  bool ungrouped_;
  Record record_;
  std::size_t shared_ = 0;
};

}  // namespace

Exit sample(Session& session) {
  const Request& request = session.request;
  const Library& library = library_of(request.layouts.empty() ? Layout{} : request.layouts[0]);
  if (library.draws_once && !library.pairs_elements) {
    throw UsageError(
        "--layout {} models one draw per sample, and an attempt makes two; use a kernel's layout, "
        "such as {}",
        library.name, name(Layout{}));
  }
  const Column weights = read_weights(load_text_file(request.weights), request.column);
  Entry entry = session.sweep({.n = default_size})[0];
  const Sampling& sampling = entry.spec.sampling;
  const Sampler sampler = sampler_for(weights.values, sampling);
  Records records(request, sampling, weights);
  Writer& writer = records.writer;
  std::function<void(u64)> take;
  if (request.list) take = [&](u64 index) { records.write_draw(index); };
  const auto [counts, samples, attempts] = accept(session, entry, sampler, take);
  if (entry.shared_draws) {
    // It was surveyed for more attempts than it needed, and those that it made may share nothing.
    Sampling made = sampling;
    made.n = attempts;
    entry.shared_draws = session.inits.shared_draws(made, sampler.program);
  }

  std::vector<double> expected;
  const auto most = static_cast<double>(std::max<u64>(std::ranges::max(counts), 1));
  for (std::size_t k = 0; k < counts.size(); ++k) {
    expected.push_back(sampler.shares[k] * static_cast<double>(samples));
    if (!request.list)
      records.write_count(k, counts[k], expected.back(), samples,
                          static_cast<double>(counts[k]) / most);
  }
  writer.flush();
  const Shortfall shortfall = engine::interrupted_if(samples < sampling.n);
  const double rate =
      attempts == 0 ? 0 : static_cast<double>(samples) / static_cast<double>(attempts);
  Record summary;
  summary.add("n", sampling.n)
      .add("n_done", samples)
      .add("attempts", attempts)
      .add("acceptance_rate", attempts != 0 ? Cell(rate) : Cell());
  if (writer.prose()) {
    print_line("");
    print_shortfall(sampling.n, shortfall);
    print_detail("accepted",
                 fmt::format("{} of {} attempts, a rate of {} ({} expected)", grouped(samples),
                             grouped(attempts), short_real(rate), short_real(sampler.acceptance)));
  }
  report_chi_square(entry.shared_draws ? std::nullopt : stats::chi_square(counts, expected),
                    summary, writer.prose());
  add_shared_draws(summary, entry);
  report_shared_draws({&entry, 1}, writer.prose());
  return conclude(writer, summary, shortfall, entry, samples, "samples");
}

}  // namespace rngcount
