#include "cpu/collector.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

#include "cpu/runners.hpp"

namespace rngcount::cpu {

Collector::Collector(const Job& job, const Columns& columns, Target target)
    : lattice_(job.lattice),
      step_(std::get<Evaluation>(job.question).step),
      one_key_(std::get<Evaluation>(job.question).keys.span == 0),
      columns_(columns),
      word_kernels_(*word_kernels(target)),
      column_kernels_(*column_kernels(target)) {
  if (const auto& grouping = step_.turns[0].grouping) {
    groups_.emplace(std::get<Evaluation>(job.question).keys, grouping->value.has_value());
  }
  std::iota(every_position_.word, every_position_.word + max_lanes, 0);
}

void Collector::start(const Tile& tile) {
  tile_ = tile;
  tally_ = blank_tally(step_, tile);
  sums_.assign(tally_.sums.size(), {});
  if (groups_) groups_->start(tile.size());
}

std::span<const u32> Collector::where(NodeId node, const Batch& batch) {
  const u32* const holds = columns_.values<u32>(node);
  if (word_kernels_.count_above(holds, batch.size, 0) == batch.size) {
    return {every_position_.word, batch.size};
  }
  return {positions_.word, word_kernels_.select(holds, batch.size, {1, 0}, positions_.word)};
}

u64 Collector::index_of(const Batch& batch, std::size_t position, std::size_t turn) const {
  const Place step = batch.step_of(position);
  return lattice_.index({step.stream, step.turn * step_.turns.size() + turn});
}

void Collector::group(const Batch& batch, const Outputs::Grouping& grouping) {
  const std::span<const u32> positions = where(grouping.where, batch);
  const double* const values = grouping.value ? columns_.values<double>(*grouping.value) : nullptr;
  const double sum = values != nullptr ? column_kernels_.sum(values, batch.size) : 0;
  if (!one_key_ || std::isnan(sum) || (values != nullptr && positions.size() != batch.size)) {
    return groups_->add(positions, columns_.values<i64>(grouping.key), values, std::isnan(sum));
  }
  Group whole{.count = positions.size(), .sum = {sum}};
  if (values != nullptr) {
    const auto [min, max] = column_kernels_.extremes(values, batch.size);
    whole.min = min;
    whole.max = max;
  }
  groups_->add_to_only_key(whole);
}

template <class Bits>
void Collector::store(const Batch& batch, std::size_t turn, NodeId node) {
  const Chunk chunk = *batch.chunk;
  const u64 turns = step_.turns.size();
  const u64 first_turn = (chunk.first_step + batch.step) * turns + turn - tile_.turn_begin;
  const u64 segment_stride = chunk.length * turns * tile_.width();
  std::byte* const values = tally_.values.data();
  const Bits* const from = columns_.values<Bits>(node);
  u64 to = first_turn * tile_.width() + (chunk.first_stream - tile_.stream_begin);
  for (std::size_t at = 0, size = batch.size; at < size; at += chunk.width, to += segment_stride) {
    if (chunk.width == 1) {
      std::memcpy(values + to * sizeof(Bits), from + at, sizeof(Bits));  // spares a call
    } else {
      std::memcpy(values + to * sizeof(Bits), from + at, chunk.width * sizeof(Bits));
    }
  }
}

void Collector::add(const Batch& batch, std::size_t turn, const FoldedSum* folded) {
  const Outputs& outputs = step_.turns[turn];
  for (std::size_t k = 0; k < outputs.counted.size(); ++k) {
    tally_.counts[k] +=
        word_kernels_.count_above(columns_.values<u32>(outputs.counted[k]), batch.size, 0);
  }
  for (std::size_t k = 0; k < outputs.summed.size(); ++k) {
    if (folded != nullptr) {
      column_kernels_.accumulate(sums_[k], folded[turn * sums_.size() + k].terms,
                                 FoldedSum::count(batch.size));
    } else {
      column_kernels_.accumulate(sums_[k], columns_.values<double>(outputs.summed[k]), batch.size);
    }
  }
  if (outputs.grouping) group(batch, *outputs.grouping);
  if (const auto& listing = outputs.listing) {
    const std::size_t size = size_of(step_.graph.type(listing->value));
    for (const u32 at : where(listing->where, batch)) {
      Hit& hit = tally_.hits.emplace_back();
      hit.index = index_of(batch, at, turn);
      std::memcpy(&hit.bits, columns_.values<std::byte>(listing->value) + at * size, size);
    }
  }
  if (const auto node = outputs.stored) {
    size_of(step_.graph.type(*node)) == 8 ? store<u64>(batch, turn, *node)
                                          : store<u32>(batch, turn, *node);
  }
  if (outputs.fault) {
    for (const u32 at : where(*outputs.fault, batch)) {
      const u64 index = index_of(batch, at, turn);
      tally_.first_fault = std::min(index, tally_.first_fault.value_or(index));
    }
  }
}

Tally Collector::finish() {
  for (std::size_t k = 0; k < sums_.size(); ++k) {
    for (std::size_t lane = 0; lane < LaneSums::most_lanes; ++lane)
      tally_.sums[k].add(Sum{sums_[k].high[lane], sums_[k].low[lane]});
  }
  if (groups_) tally_.groups = groups_->sorted();
  return std::move(tally_);
}

}  // namespace rngcount::cpu
