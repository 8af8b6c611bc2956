// The plain data of walked streams. nvcc reads this with the user's code too, as C++17.
#pragma once

#include "support/portable.hpp"

namespace rngcount {

// Where a stream has got to: its cuRAND state before a turn. All zeros is its start.
struct Bookmark {
  u64 turn = 0;
  u64 position = 0;  // in words from the start of the stream
  u64 cached_double = 0;
  u32 cached_float = 0;
  u32 float_flag = 0, double_flag = 0;

  // Kept only while hits are listed: the last position at which no normal was cached, and the
  // samples since then.
  u32 skip = 0;
  u64 clean_position = 0;
};

// The last place, up to that turn, that is known without walking. See Walk::step_turns.
RNGCOUNT_SHARED Bookmark known_mark(u64 turn, u64 step_turns, u64 step_words) {
  const u64 steps = step_turns != 0 ? turn / step_turns : 0;
  return {steps * step_turns, steps * step_words};
}

// What a sample gives. See Slot.
struct SampleResults {
  u32 where, fault, steps;
  u64 key, value, fault_index;
  u64 reach;  // the position after the furthest word that it read
};

// Where a listed sample lies in its stream.
struct Trace {
  u64 index;
  u64 first_word, end_word;
  u64 clean_position, skip;  // see Bookmark
};

// What the plain kernel of --kernel reference is launched with. Its k-th stream is thread
// `first_thread + k`, and gives the results from k on, `width` apart.
struct PlainLaunch {
  const u64* starts;      // the seed, subsequence and offset of each stream
  const Bookmark* marks;  // null at the start of the streams
  SampleResults* results;
  const u64* parameters;
  void* const* tables;
  u64 first_thread, width, turns;
  u64 first_stream, first_index, index_step;
  bool is_one_place;  // every sample has the `i` and the `t` of the first
};

}  // namespace rngcount
