// Subsequences are further apart than any offset reaches. So two threads share words only if they
// have one seed and one subsequence, and the stretches that they draw from it overlap. Among
// stretches in sorted order, any overlap shows between two neighbours.
#include "library/start_survey.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

// The words that one thread draws.
struct Stretch {
  u64 seed, subsequence, offset, thread;

  auto operator<=>(const Stretch&) const = default;
};

class Surveyor {
 public:
  Surveyor(const Sampling& sampling, u64 step_words, u64 step_turns)
      : sampling_(sampling), step_words_(step_words), step_turns_(step_turns) {}

  // Most kernels start their threads in order, and then no stretch needs to be kept.
  StartSurvey survey(u64 threads) && {
    std::optional<Stretch> last;
    bool is_sorted = true;
    for_each_stretch(threads, [&](const Stretch& stretch) {
      check(stretch);
      if (last && stretch < *last) {
        is_sorted = false;
      } else if (last) {
        compare(*last, stretch);
      }
      last = stretch;
    });
    if (is_sorted || found_.shared || step_words_ == 0) return found_;

    const u64 kept = std::min(threads, max_sorted_starts);
    std::vector<Stretch> stretches;
    stretches.reserve(kept);
    for_each_stretch(kept, [&](const Stretch& stretch) { stretches.push_back(stretch); });
    std::ranges::sort(stretches);
    for (std::size_t k = 1; k < stretches.size(); ++k) compare(stretches[k - 1], stretches[k]);
    found_.is_complete = kept == threads || found_.shared;
    return found_;
  }

 private:
  using Wide = unsigned __int128;

  void for_each_stretch(u64 threads, const auto& visit) const {
    const Streams streams = sampling_.streams();
    std::array<Start, 1024> starts{};
    for (u64 first = 0; first < threads; first += starts.size()) {
      const u64 count = std::min<u64>(starts.size(), threads - first);
      streams.list_starts(first, count, starts.data());
      for (u64 k = 0; k < count; ++k)
        visit(Stretch{starts[k].seed, starts[k].subsequence, starts[k].offset, first + k});
    }
  }

  Wide end_of(const Stretch& stretch) const {
    const u64 turns = divide_up(sampling_.samples() - stretch.thread, sampling_.grid.size());
    return stretch.offset + Wide{divide_up(turns, step_turns_)} * step_words_;
  }

  void check(const Stretch& stretch) {
    const int bits = traits_of(sampling_.generator).subsequence_bits;
    if (stretch.subsequence > ~u64{0} >> (64 - bits)) {
      throw UsageError(
          "--init gives thread {} subsequence {}, and cuRAND's {} has only 2^{}; lower it",
          stretch.thread, stretch.subsequence, name(sampling_.generator), bits);
    }
    if (end_of(stretch) > Wide{1} << 64) {
      throw UsageError(
          "--init gives thread {} offset {}, from which it would pass position 2^64; lower that "
          "offset or --n",
          stretch.thread, stretch.offset);
    }
    if (!found_.degenerate_seed)
      found_.degenerate_seed = degenerate_seed_among(sampling_.generator, stretch.seed, 1);
  }

  // `later` does not sort before `earlier`.
  void compare(const Stretch& earlier, const Stretch& later) {
    if (found_.shared || earlier.seed != later.seed || earlier.subsequence != later.subsequence ||
        end_of(earlier) <= later.offset)
      return;
    found_.shared = {std::min(earlier.thread, later.thread),
                     std::max(earlier.thread, later.thread)};
  }

  const Sampling& sampling_;
  u64 step_words_, step_turns_;
  StartSurvey found_;
};

}  // namespace

StartSurvey survey_starts(const Sampling& sampling, u64 step_words, u64 step_turns) {
  const u64 threads = std::min(sampling.grid.size(), sampling.samples());
  if (threads > max_surveyed_threads) {
    throw UsageError("--init serves at most 2^31 threads that draw, not {}; lower --grid or --n",
                     grouped(threads));
  }
  return Surveyor(sampling, step_words, step_turns).survey(threads);
}

}  // namespace rngcount
