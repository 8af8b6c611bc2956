// What the host hands to the kernels. Plain data, for the host compiler, nvcc and NVRTC alike.
#pragma once

#include "job/bookmark.hpp"
#include "job/sum.hpp"
#include "job/tile.hpp"
#include "job/window.hpp"
#include "rng/streams.hpp"

namespace rngcount::gpu {

// The keys of a counter-based generator. As kernel arguments they take no registers.
struct RoundKeys {
  u32 first[10], second[10];
  double scales[2];  // its multipliers over 2^32
};

// How a launch shares out a tile. Each stream is cut into segments, so that even one stream fills
// the device. Lane k takes segment k / width of stream k % width.
struct Lanes {
  Streams streams;
  Tile tile;
  u64 first_step;
  u64 end_step;
  u32 width;  // the tile's width, rounded up to the lanes of one thread
  u32 count;
  u32 segment_steps;

  // A LaneSetup fills in what its kernels need of these. `starts` holds the first state of each
  // lane or, for a counter-based generator, a table with an entry for each block from `first_block`
  // on.
  const void* starts;
  u64 first_block;
  RoundKeys keys;

  RNGCOUNT_SHARED u64 stream(u32 lane) const { return tile.stream_begin + lane % width; }
  RNGCOUNT_SHARED u64 begin(u32 lane) const {
    return first_step + u64{lane / width} * segment_steps;
  }
  RNGCOUNT_SHARED u32 steps(u32 lane) const {
    const u64 left = end_step - begin(lane);
    return left < segment_steps ? low_half(left) : segment_steps;
  }
};

// An array that threads append to. Its size may pass its capacity, which the host then sees.
template <class T>
struct List {
  T* items;
  u64* size;
  u64 capacity;
};

// A word that passed a filter. It may lie just outside the tile.
struct Candidate {
  Place at;
  u32 word;
};

// A hit's index and bits, or the key and the value's bits of a sample to be grouped.
struct Pair {
  u64 first;
  u64 second;
};

struct FilterArguments {
  Lanes lanes;
  Window windows[4];  // the last is repeated where there are fewer
  u32 window_count;
  List<Candidate> candidates;
};

struct BinArguments {
  Lanes lanes;
  const u32* edges;
  u32 edge_count;
  u64* counts;
};

// What one launch of a filter has found.
struct Filtered {
  List<Candidate> candidates;
  Tile tile;      // whose turns are words
  u64* overflow;  // to be set if the list was too short
};

struct VerifyArguments {
  Filtered filtered;
  const u32* edges;
  u32 edge_count;
  u64* counts;
  Lattice lattice;
  const u8* wanted;
  List<Pair> hits;  // with no capacity unless hits are listed
};

// The groups of a tile, a column per field. All zeros is an empty table.
struct GroupTable {
  enum Column { count, tag, nans, sum_high, sum_low, min, max, columns };
  static constexpr u64 sign = u64{1} << 63;

  u64* cells;
  u64 slots;
  i64 first_key;  // the key of slot 0, unless the table is hashed
  u64* used;      // slots taken in a hashed table, which is full at half; null if not hashed

  // For fixed-point sums: 1.5 * 2^52 units, and 2^40 units. A unit is a power of two.
  double magic;
  double least_rounded;
  RNGCOUNT_SHARED double unit() const { return least_rounded * 0x1p-40; }

  // A hashed table has a power of two of slots, and one more for the key whose tag is 0.
  RNGCOUNT_SHARED static u64 tag_of(i64 key) { return static_cast<u64>(key) ^ sign; }
  RNGCOUNT_SHARED static i64 key_of(u64 tag) { return static_cast<i64>(tag ^ sign); }
  RNGCOUNT_SHARED u64* cell(Column column, u64 slot) const { return cells + column * slots + slot; }

  // The bits of a double as a number that rises with it and is never 0. The `max` column holds the
  // greatest of these, and the `min` column the greatest complement.
  RNGCOUNT_SHARED static u64 rank(u64 bits) { return (bits & sign) != 0 ? ~bits : bits | sign; }
  RNGCOUNT_SHARED static u64 bits(u64 rank) { return (rank & sign) != 0 ? rank ^ sign : ~rank; }
};

struct EvaluateArguments {
  Lanes lanes;
  Lattice lattice;
  const u64* const* tables;
  u64* counts;
  Sum* sums;
  u64* first_fault;  // the complement of its index, so that 0 is none
  List<Pair> hits;
  Tile whole_tile;  // the tile of which this launch is a part
  void* values;     // the stored values of the whole tile
  GroupTable groups;
  List<Pair> batch;  // where the reference kernel stores samples instead of grouping them
};

struct CandidateArguments {
  EvaluateArguments evaluate;  // of whose `lanes` only the streams and the tile are set
  Filtered filtered;
  const void* jumps;
};

struct WalkArguments {
  EvaluateArguments evaluate;  // of whose `lanes` only the streams and the tile are set
  Bookmark*
      marks;  // one for each stream of the tile; null if they start at turn 0 and none is kept
  const void* jumps;
  const u8* memory;
  const SampleResults* plain_results;  // if set, they are tallied in the place of the walk's own
  List<Trace> traces;
  bool is_one_place;  // every sample has an `i` of 0, and `one_thread` for `t`
  u64 one_thread;
  u64 segment_turns;  // of each thread, if the code has steps of a fixed length
};

}  // namespace rngcount::gpu
