// The kernel that walks streams, one to a thread. `gpu/program_source.cpp` writes the Program.
#pragma once

#include "gpu/kernels/evaluate.cuh"
#include "job/walking.hpp"

namespace rngcount::gpu {

// A Program has the constants counted, summed, lists, faults, checks_plain_kernel, step_turns and
// step_words, and
//   run(results, place, sink)  gives the sink the outputs of a sample, and says whether it is
//   listed
template <class Program, class Code, class G, class Groups>
RNGCOUNT_DEVICE void walk_streams(const WalkArguments& args) {
  const EvaluateArguments& common = args.evaluate;
  const Tile& tile = common.lanes.tile;
  Sink<Program, u32, Groups> sink{common};
  // With steps of a fixed length, threads share a stream, and each takes a segment of its turns.
  constexpr bool has_segments = Program::step_turns != 0;
  const u32 width = low_half(tile.width());
  const u32 lane = has_segments ? thread_id() % width : thread_id();
  Bookmark mark =
      known_mark(tile.turn_begin + (has_segments ? thread_id() / width * args.segment_turns : 0),
                 Program::step_turns, Program::step_words);
  if (lane < width && mark.turn < tile.turn_end) {
    const u64 stream = tile.stream_begin + lane;
    const u64 thread = args.is_one_place ? args.one_thread : stream;
    if (!has_segments && args.marks != nullptr) mark = args.marks[lane];
    Cursor<G> cursor(common.lanes.streams.start_of(stream), args.jumps, mark.position);

    // A launch either catches up with its tile, and tallies nothing, or starts at the tile.
    const bool tallies = tile.turn_begin != tile.turn_end;
    const u64 first = mark.turn;
    const u64 end =
        has_segments ? ops::least(first + args.segment_turns, tile.turn_end) : tile.turn_end;
    const u32 turns = first < end ? low_half(end - first) : 0;
    SampleResults results{};
    u32 k = 0;
    // A warp would wait for its longest sample. If the code pauses after each pass of its loop, a
    // thread starts its next sample while the others go on with theirs.
    constexpr bool pauses = Code::may_pause && Program::step_turns == 0;
    Code code;
    Trace trace;
    u32 is_paused = 0;
    for (; k < turns && results.fault == 0; k += 1 - is_paused) {
      // This keeps the compiler from making two loops of the one.
      if constexpr (pauses) asm volatile("" : "+r"(is_paused));
      const u64 index = args.is_one_place ? 0 : (first + k) * common.lattice.streams + stream;
      if (is_paused == 0) begin_sample<Program::lists>(mark, results, trace);
      is_paused =
          !code.template sample<pauses>(is_paused != 0, mark, cursor, args.memory,
                                        static_cast<i64>(index), static_cast<i64>(thread), results);
      if (is_paused != 0) continue;
      end_sample<Code, Program::lists>(mark, results, trace);
      if constexpr (Program::checks_plain_kernel) {
        if (args.plain_results != nullptr) results = args.plain_results[k * tile.width() + lane];
      }
      if (!tallies || (has_segments && first + k < tile.turn_begin) ||
          (Program::faults && results.fault != 0))
        continue;
      if (Program::run(results, {stream, first + k}, sink)) {
        trace.index = common.lattice.index({stream, first + k});
        if (peek(args.traces.size) <= args.traces.capacity) append(args.traces, trace);
      }
      if (k % 2048 == 2047) sink.flush();
    }
    sink.flush();
    if (Program::faults && results.fault != 0) sink.fault({stream, first + k - 1});
    mark.turn = results.fault != 0 ? ~u64{0} : first + turns;
    if (args.marks != nullptr) args.marks[lane] = mark;
  }
  add_totals<Program>(sink);
}

}  // namespace rngcount::gpu
