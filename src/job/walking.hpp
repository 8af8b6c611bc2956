// The walk along one stream, which a CPU and a GPU both compile at run time.
//
// ptx/source.cpp writes a `Code`, with
//   in_order    whether it always draws the next word
//   may_pause   whether a sample can stop between the passes of its loop
//   sample<Pauses>(resumes, mark, cursor, memory, index, thread, results)
//               runs one sample from `mark`, which it moves on unless the sample faults. It returns
//               false if it has paused, and the same object must then resume it.
//   Columns     on a CPU, what cpu/read_ahead.hpp computes for it
#pragma once

#include "graph/arithmetic.hpp"
#include "job/bookmark.hpp"
#include "rng/skip_ahead.hpp"
#include "rng/streams.hpp"

#ifdef __CUDACC__
#define RNGCOUNT_COLD __device__ __noinline__
#define RNGCOUNT_ON_CPU(...)
#else
#define RNGCOUNT_COLD [[gnu::noinline]]
#define RNGCOUNT_ON_CPU(...) __VA_ARGS__
#endif

namespace rngcount {

template <class T>
RNGCOUNT_SHARED T read_local(const u8* address) {
  T value;
  memcpy(&value, __builtin_assume_aligned(address, sizeof(T)), sizeof(T));
  return value;
}

template <class T>
RNGCOUNT_SHARED void write_local(u8* address, T value) {
  memcpy(__builtin_assume_aligned(address, sizeof(T)), &value, sizeof(T));
}

template <class T>
RNGCOUNT_SHARED T read_table(const u8* address) {
  return RNGCOUNT_GPU_OR_CPU(__ldg(reinterpret_cast<const T*>(address)), read_local<T>(address));
}

// A real as an integer. On a CPU, a branch that is seldom taken beats saturating every value.
template <class To, class From>
RNGCOUNT_SHARED To truncated(From value) {
#ifndef __CUDA_ARCH__
  constexpr From limit = sizeof(To) == 4 ? 0x1p31 : 0x1p63;
  if (__builtin_expect(value < limit && value > (To(-1) < 0 ? -limit : -1), 1))
    return static_cast<To>(value);
#endif
  return ops::convert<To>(value);
}

// The words of a stream: `next()` in order, or else `at(position)`.
template <class G>
class Cursor {
 public:
  RNGCOUNT_SHARED Cursor(Start start, const void* jumps, u64 position)
      : anchor_{start, static_cast<const DigitJumps<G>*>(jumps), position}, position_(position) {
    start.offset += position;
    state_ = anchor_.state = anchor_.jumps->state_at(start);
  }

  RNGCOUNT_SHARED u32 next() { return state_.next(); }
  RNGCOUNT_ON_CPU(auto row() const { return nullptr; })  // it has computed nothing ahead

  RNGCOUNT_SHARED u32 at(u64 position) {
    if (position != position_) {
      anchor_ = moved(anchor_, position);
      state_ = anchor_.state;
    }
    position_ = position + 1;
    return next();
  }

 private:
  // The state where the last jump landed. A copied state goes back, but seldom to before that.
  struct Anchor {
    Start start;
    const DigitJumps<G>* jumps;
    u64 position;
    G state{};
  };

  RNGCOUNT_COLD static Anchor moved(Anchor anchor, u64 position) {
    constexpr u64 longest_walk = 512;
    if (position - anchor.position > longest_walk) {
      anchor.state = anchor.jumps->state_at(
          {anchor.start.seed, anchor.start.subsequence, anchor.start.offset + position});
      anchor.position = position;
    }
    for (; anchor.position != position; ++anchor.position) anchor.state.next();
    return anchor;
  }

  Anchor anchor_;
  G state_;
  u64 position_;
};

#ifndef __CUDA_ARCH__
// The words of a counter-based stream from the block `first` on, in a loop that vectorises.
template <class G, u32 Size>
RNGCOUNT_SHARED void make_blocks(Start start, u64 first, u32 (&words)[Size]) {
  for (u64 k = 0; k < Size / 4; ++k) {
    const typename G::Block made = G::block(start.seed, start.subsequence, first + k);
    for (u64 j = 0; j < 4; ++j) words[4 * k + j] = made.word[j];
  }
}
#endif

// A counter-based generator makes its words in blocks of four. A CPU makes a vector of blocks at
// once.
template <CounterBased G>
class Cursor<G> {
 public:
  RNGCOUNT_SHARED Cursor(Start start, const void* /*jumps*/, u64 position) : start_(start) {
    seek(position);
  }

  RNGCOUNT_SHARED u32 next() {
    if (used_ == held) {
      first_ += held;
      used_ = 0;
      fill();
    }
    return word(used_++);
  }

  RNGCOUNT_SHARED u32 at(u64 position) {
    if (start_.offset + position - first_ >= held) seek(position);
    return word(low_half(start_.offset + position - first_));
  }

 private:
  static constexpr u32 held = RNGCOUNT_GPU_OR_CPU(4, 64);

  RNGCOUNT_SHARED void seek(u64 position) {
    used_ = (start_.offset + position) % 4;
    first_ = start_.offset + position - used_;
    fill();
  }

#ifdef __CUDA_ARCH__
  RNGCOUNT_SHARED void fill() { block_ = G::block(start_.seed, start_.subsequence, first_ / 4); }

  // An index that is not a constant would put the block in local memory.
  RNGCOUNT_SHARED u32 word(u32 k) const {
    const u32* const words = block_.word;
    return (k & 2) != 0 ? ((k & 1) != 0 ? words[3] : words[2]) : (k & 1) != 0 ? words[1] : words[0];
  }
#else
  RNGCOUNT_COLD void fill() { make_blocks<G>(start_, first_ / 4, words_); }
  RNGCOUNT_SHARED u32 word(u32 k) const { return words_[k]; }
#endif

  Start start_;
  u64 first_;  // the offset of the first word that is held
  u32 used_;
#ifdef __CUDA_ARCH__
  typename G::Block block_;
#else
  u32 words_[held];
#endif
};

template <class G>
RNGCOUNT_COLD u32 word_out_of_line(Cursor<G>& cursor, u64 position) {
  return cursor.at(position);
}

// These go round each sample. If hits are listed, they also say where it lay.
template <bool Lists>
RNGCOUNT_SHARED void begin_sample(Bookmark& mark, SampleResults& results, Trace& trace) {
  if (Lists && (mark.float_flag | mark.double_flag) == 0) {
    mark.clean_position = mark.position;
    mark.skip = 0;
  }
  trace = {0, mark.position, 0, mark.clean_position, mark.skip};
  results = {0, 0, 0, 0, 0, 0, mark.position};
}

template <class Code, bool Lists>
RNGCOUNT_SHARED void end_sample(Bookmark& mark, const SampleResults& results, Trace& trace) {
  trace.end_word = Code::in_order ? mark.position : results.reach;
  mark.skip += Lists ? 1 : 0;
  // A stream that has faulted is past every turn.
  mark.turn = results.fault != 0 ? ~u64{0} : mark.turn + 1;
}

}  // namespace rngcount
