// The call of a walk that was compiled for this processor. Both sides of it read this header.
#pragma once

#include "job/bookmark.hpp"
#include "rng/streams.hpp"

namespace rngcount::cpu {

struct WalkCall {
  static constexpr u32 room = 512;  // for samples, in each of the arrays

  // The stream, which is walked from `mark` to `end_turn`, or to a fault.
  Start start;
  Bookmark mark;
  u64 end_turn;
  u64 first_index, index_step, thread;  // the `i` of turn 0, what each turn adds, and `t`
  const void* jumps;
  const u8* memory;

  // Takes the last `count` samples before that turn, and returns whether to go on.
  bool (*deliver)(WalkCall& call, u32 count, u64 turn);
  void* receiver;

  alignas(64) u32 where[room], fault[room];
  alignas(64) u64 key[room], value[room], fault_index[room];
  Trace traces[room];
};

#ifdef RNGCOUNT_DEFINES_WALK
template <class Code, bool Lists, bool Values, class Words>
RNGCOUNT_SHARED void walk_with(Words cursor, WalkCall& call) {
  // Long samples are delivered sooner, so that an interrupt is soon heard.
  constexpr u64 most_steps = 1 << 22;
  Bookmark mark = call.mark;
  const u8* const memory = call.memory;
  const u64 end = call.end_turn, step = call.index_step, thread = call.thread;
  for (u64 turn = mark.turn, index = call.first_index + turn * step; mark.turn < end;) {
    u32 count = 0;
    SampleResults results{};
    for (u64 steps = 0; count < WalkCall::room && mark.turn < end && steps < most_steps;
         ++count, index += step) {
      Trace trace{};
      begin_sample<Lists>(mark, results, trace);
      Code code;
      code.template sample<false>(false, mark, cursor, memory, static_cast<i64>(index),
                                  static_cast<i64>(thread), results);
      end_sample<Code, Lists>(mark, results, trace);
      steps += results.steps;
      call.where[count] = results.where;
      if (Values) call.key[count] = results.key;
      if (Values) call.value[count] = results.value;
      if (Lists) call.traces[count] = trace;
    }
    call.fault[count - 1] = results.fault;
    call.fault_index[count - 1] = results.fault_index;
    if (!call.deliver(call, count, turn += count)) break;
  }
  call.mark = mark;
}

template <class Code, class G, bool Lists, bool Values>
void walk(WalkCall& call) {
  const u64 position = call.mark.position;
  if constexpr (reads_ahead<Code, G>) {
    WordBatch<Code, G> batch(call.start, call.jumps, position);
    walk_with<Code, Lists, Values>(ReadAhead(batch, batch.lead(call.start, position)), call);
  } else {
    walk_with<Code, Lists, Values>(Cursor<G>(call.start, call.jumps, position), call);
  }
}
#endif

}  // namespace rngcount::cpu
