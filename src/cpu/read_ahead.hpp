// The words of a walk that draws them in order, made a batch ahead of it. So is whatever the code
// computes from one word alone; ptx/word_columns.hpp says why. A `Code::Columns<Size>` has
//   set(k, word)  computes those values for a word, and keeps them at k
//   row(k)        gives them back
#pragma once

#include "job/walking.hpp"

namespace rngcount::cpu {

// A step that waits long for the last one is quicker in among the code's own work.
template <class Code, class G>
constexpr bool reads_ahead = Code::in_order && !requires {
  G::has_slow_steps;
};

template <class Code, class G>
struct WordBatch {
  static constexpr u32 size = 128;

  // A counter-based generator starts at the first word of a block, so this many too early.
  static u32 lead(const Start& start, u64 position) {
    return CounterBased<G> ? (start.offset + position) % 4 : 0;
  }

  WordBatch(Start from, const void* jumps, u64 position) : start(from) {
    start.offset += position - lead(from, position);
    if constexpr (!CounterBased<G>)
      state = static_cast<const DigitJumps<G>*>(jumps)->state_at(start);
    fill();
  }

  RNGCOUNT_COLD void fill() {
    if constexpr (CounterBased<G>) {
      make_blocks<G>(start, start.offset / 4, words);
      start.offset += size;
    } else {
      G moving = state;
#pragma GCC unroll 8
      for (u32 k = 0; k < size; ++k) words[k] = moving.next();
      state = moving;
    }
    for (u32 k = 0; k < size; ++k) columns.set(k, words[k]);
  }

  alignas(64) u32 words[size];
  typename Code::template Columns<size> columns;
  Start start;
  G state;
};

// It is apart from the batch, whose address is taken, so that it stays in a register.
template <class Batch>
class ReadAhead {
 public:
  ReadAhead(Batch& batch, u32 used) : batch_(batch), used_(used) {}

  RNGCOUNT_SHARED u32 next() {
    if (__builtin_expect(used_ == Batch::size, 0)) {
      batch_.fill();
      used_ = 0;
    }
    return batch_.words[used_++];
  }

  // The columns of the word that `next` gave last.
  RNGCOUNT_SHARED auto row() const { return batch_.columns.row(used_ - 1); }

 private:
  Batch& batch_;
  u64 used_;
};

}  // namespace rngcount::cpu
