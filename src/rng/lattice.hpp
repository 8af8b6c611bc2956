// Which sample lies at which place of the rectangle of streams and turns. Turn r of a stream is the
// r-th sample that its thread draws.
#pragma once

#include "rng/halving.hpp"

namespace rngcount {

struct Place {
  u64 stream;
  u64 turn;
};

struct Lattice {
  u64 streams = 1;
  u64 run = 1;    // consecutive samples that one stream gives before the next takes over
  u64 first = 0;  // the number of places, from the start of turn 0, before sample 0

  // PyTorch starts each call on a fresh Philox block, so unused places pad the end of a call.
  u64 call_turns = 0;  // 0 where nothing is padded
  u64 call_size = 0;
  Halving launches = {};  // of one call, measured in turns; each is padded in the same way

  RNGCOUNT_SHARED constexpr bool is_sample(Place at) const {
    if (call_turns == 0) return true;
    const u64 turn = at.turn % call_turns;
    const Halving::Part part = launches.part_at(call_size, turn);
    return turn >= part.start && (turn - part.start) * streams + at.stream < part.size;
  }

  RNGCOUNT_SHARED constexpr u64 index(Place at) const {
    if (call_turns != 0) {
      const u64 turn = at.turn % call_turns;
      const Halving::Part part = launches.part_at(call_size, turn);
      return at.turn / call_turns * call_size + part.first + (turn - part.start) * streams +
             at.stream;
    }
    if (run == 1) return at.turn * streams + at.stream - first;
    return (at.turn / run * streams + at.stream) * run + at.turn % run - first;
  }

  RNGCOUNT_SHARED constexpr Place place(u64 index) const {
    if (call_turns != 0) {
      const Halving::Part part = launches.part_of(call_size, index % call_size);
      const u64 within = index % call_size - part.first;
      return {within % streams, index / call_size * call_turns + part.start + within / streams};
    }
    const u64 m = first + index;
    return {m / run % streams, m / run / streams * run + m % run};
  }

  bool operator==(const Lattice&) const = default;
};

}  // namespace rngcount
