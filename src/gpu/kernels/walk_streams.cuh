// The kernel that walks streams, one to a thread. `gpu/program_source.cpp` writes the Program.
#pragma once

#include "gpu/kernels/evaluate.cuh"
#include "job/walking.hpp"

namespace rngcount::gpu {

// A Program has the constants counted, summed, lists and faults, and
//   run(results, place, sink)  gives the sink the outputs of a sample, and says whether it is
//   listed
template <class Program, class Code, class G, class Groups>
RNGCOUNT_DEVICE void walk_streams(const WalkArguments& args) {
  const EvaluateArguments& common = args.evaluate;
  const Tile& tile = common.lanes.tile;
  Sink<Program, u32, Groups> sink{common};
  if (const u32 lane = thread_id(); lane < tile.width()) {
    const u64 stream = tile.stream_begin + lane;
    const u64 thread = args.is_one_place ? args.one_thread : stream;
    Bookmark mark = args.marks != nullptr ? args.marks[lane] : Bookmark{};
    Cursor<G> cursor(common.lanes.streams.start_of(stream), args.jumps, mark.position);
    const auto take = [&](SampleResults& results, Trace& trace, u64 turn) {
      const u64 index = args.is_one_place ? 0 : turn * common.lattice.streams + stream;
      take_sample<Code, Program::lists>(mark, cursor, args.memory, index, thread, results, trace);
    };

    // A launch either catches up with its tile, and tallies nothing, or starts at the tile.
    const bool tallies = tile.turn_begin != tile.turn_end;
    const u64 first = mark.turn;
    const u32 turns = first < tile.turn_end ? low_half(tile.turn_end - first) : 0;
    SampleResults results{};
    u32 k = 0;
    for (; k < turns && results.fault == 0; ++k) {
      Trace trace;
      take(results, trace, first + k);
      if constexpr (Program::checks_plain_kernel) {
        if (args.plain_results != nullptr) results = args.plain_results[k * tile.width() + lane];
      }
      if (!tallies || (Program::faults && results.fault != 0)) continue;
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
