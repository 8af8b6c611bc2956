// Walks streams one at a time, in code that the host's compiler makes for the job. Its results are
// then evaluated and tallied in batches, as any others are.
#include <fmt/format.h>

#include "cpu/collector.hpp"
#include "cpu/runners.hpp"
#include "cpu/walk_call.hpp"
#include "toolchain/compilers.hpp"

namespace rngcount::cpu {
namespace {

static_assert(WalkCall::room == max_lanes);

std::string source_of(const Job& job) {
  const auto& evaluation = std::get<Evaluation>(job.question);
  const Outputs& outputs = evaluation.step.turns[0];
  const bool has_values = std::ranges::any_of(evaluation.step.graph.nodes(), [](const Node& node) {
    return node.op == Op::result &&
           (slot_of(node.payload) == Slot::key || slot_of(node.payload) == Slot::value);
  });
  return fmt::format(R"(#include <string.h>
#include "cpu/read_ahead.hpp"
#include "rng/{}.hpp"
#define RNGCOUNT_DEFINES_WALK
#include "cpu/walk_call.hpp"
namespace rngcount {{
// A walk is not linked with host_math.cpp, and this is the one function of it that PTX has.
double ops::rsqrt(double x) {{ return 1 / __builtin_sqrt(x); }}
{}extern "C" void entry(cpu::WalkCall& call) {{ cpu::walk<Code, {}, {}, {}>(call); }}
}}
)",
                     name(job.generator), evaluation.walk->source, type_name_of(job.generator),
                     outputs.listing.has_value(), has_values);
}

class Walker final : public Worker {
 public:
  Walker(const Job& job, Target target, const TileHints& hints)
      : job_(job),
        step_(std::get<Evaluation>(job.question).step),
        walk_(*std::get<Evaluation>(job.question).walk),
        hints_(hints),
        entry_(reinterpret_cast<void (*)(WalkCall&)>(compile_for_host(source_of(job)))),
        columns_(step_.graph, step_.turns[0].roots(), *column_kernels(target)),
        collector_(job, columns_, target) {
    const void* const results[] = {call_.where, call_.key, call_.value, call_.fault,
                                   call_.fault_index};
    for (NodeId id = 0; id < step_.graph.nodes().size(); ++id) {
      const Node& node = step_.graph[id];
      if (node.op == Op::result)
        columns_.bind(
            id, results[static_cast<u32>(slot_of(node.payload)) - static_cast<u32>(Slot::where)]);
    }
    call_.jumps = jumps_of(job.generator).data();
    call_.memory = reinterpret_cast<const u8*>(walk_.memory.data());
    call_.receiver = this;
    call_.deliver = [](WalkCall& call, u32 count, u64 turn) {
      return static_cast<Walker*>(call.receiver)->receive(count, turn);
    };
  }

  TileHints tile_hints() const override { return hints_; }

  std::optional<Tally> run(const Tile& tile, const std::atomic<bool>& stop) override {
    return resume(tile, {}, stop);
  }

  std::optional<Tally> resume(const Tile& tile, std::span<Bookmark> marks,
                              const std::atomic<bool>& stop) override {
    collector_.start(tile_ = tile);
    stop_ = &stop;
    traces_.clear();
    first_fault_.reset();
    call_.end_turn = tile.turn_end;
    std::array<Start, 64> starts{};
    for (u64 k = 0; k < tile.width() && !gives_up(); ++k) {
      stream_ = tile.stream_begin + k;
      if (k % starts.size() == 0)
        job_.streams.list_starts(stream_, std::min(starts.size(), tile.width() - k), starts.data());
      call_.start = starts[k % starts.size()];
      call_.mark = marks.empty() ? known_mark(tile.turn_begin, walk_.step_turns, walk_.step_words)
                                 : marks[k];
      call_.first_index = walk_.first_sample_of ? 0 : job_.lattice.index({stream_, 0});
      call_.index_step = job_.lattice.streams;
      call_.thread = walk_.first_sample_of.value_or(stream_);
      entry_(call_);
      if (!marks.empty()) marks[k] = call_.mark;
    }
    if (gives_up()) return std::nullopt;
    Tally tally = collector_.finish();
    tally.traces = std::move(traces_);
    if (step_.turns[0].fault) tally.first_fault = first_fault_;
    return tally;
  }

 private:
  bool gives_up() const { return *stop_ || collector_.too_many_hits(); }

  bool receive(u32 count, u64 end) {
    const u64 first = end - count;
    if (call_.fault[count - 1] != 0) {
      // Later streams matter only before this turn.
      first_fault_ = job_.lattice.index({stream_, call_.end_turn = end - 1});
    }
    if (end > tile_.turn_begin) collect(std::max(first, tile_.turn_begin), end, first);
    call_.fault[count - 1] = 0;
    return !gives_up();
  }

  // The arrays start at turn `held`, which may be before the tile.
  void collect(u64 first, u64 end, u64 held) {
    const std::size_t count = end - first;
    const auto drop_early = [&](auto& array) {
      std::rotate(array, array + (first - held), array + (end - held));
    };
    if (first != held) {
      std::apply([&](auto&... array) { (drop_early(array), ...); },
                 std::tie(call_.where, call_.key, call_.value, call_.traces));
      call_.fault[count - 1] = std::exchange(call_.fault[end - held - 1], 0);
      call_.fault_index[count - 1] = call_.fault_index[end - held - 1];
    }
    columns_.run(count);
    const Chunk turns{stream_, first, 1, count, 1, count};
    collector_.add({count, &turns}, 0);
    for (std::size_t k = 0; step_.turns[0].listing && k < count; ++k) {
      if (columns_.values<u32>(step_.turns[0].listing->where)[k] == 0) continue;
      traces_.emplace_back(call_.traces[k]).index = job_.lattice.index({stream_, first + k});
    }
    call_.fault[count - 1] = 0;
  }

  WalkCall call_{};
  const Job& job_;
  const Step& step_;
  const Walk& walk_;
  TileHints hints_;
  void (*entry_)(WalkCall&);
  Columns columns_;
  Collector collector_;
  Tile tile_;
  u64 stream_ = 0;
  const std::atomic<bool>* stop_ = nullptr;
  std::vector<Trace> traces_;
  std::optional<u64> first_fault_;
};

}  // namespace

std::unique_ptr<Worker> walker(const Job& job, Target target, const TileHints& hints) {
  return std::make_unique<Walker>(job, target, hints);
}

}  // namespace rngcount::cpu
