#include "cpu/sieve.hpp"

namespace rngcount::cpu {

Sieve::Sieve(const Job& job, const Bins& bins, std::span<const Window> windows, u64 max_hits,
             const std::atomic<bool>& stop)
    : lattice_(job.lattice),
      bins_(bins),
      windows_(windows),
      list_hits_(std::get<Scan>(job.question).list_hits),
      max_hits_(max_hits),
      stop_(stop),
      bin_counts_(bins.size()) {}

void Sieve::offer(const Chunk& chunk, std::size_t lane, u64 step, u32 word) {
  const std::size_t bin = bins_.bin_of(word);
  if (bins_.wanted()[bin] == 0 || step >= chunk.length || lane >= chunk.lanes_at(step)) return;
  const Place place = chunk.place(lane, step);
  if (!lattice_.is_sample(place)) return;
  ++found_;
  ++bin_counts_[bin];
  if (list_hits_) hits_.push_back({lattice_.index(place), word});
}

Tally Sieve::tally() && {
  Tally tally;
  tally.counts = bins_.set_counts(bin_counts_);
  tally.hits = std::move(hits_);
  return tally;
}

}  // namespace rngcount::cpu
