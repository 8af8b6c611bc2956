// Evaluates a Step in batches, one node at a time. A batch is one step of all a chunk's lanes. If
// there is a filter, the steps that pass it are gathered until they fill a batch. A long
// job goes on with a CompiledStep, if that proves quicker.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "cpu/collector.hpp"
#include "cpu/costs.hpp"
#include "cpu/runners.hpp"
#include "support/stopwatch.hpp"

namespace rngcount::cpu {
namespace {

// A chunk's words, a step at a time, from a source that makes them in groups of another size.
class WordRing {
 public:
  WordRing(std::unique_ptr<WordSource> source, std::size_t words)
      : source_(std::move(source)),
        depth_(source_->depth()),
        words_(words),
        slices_(round_up(words + depth_ - 1, depth_)) {}

  void start(const Chunk& chunk) {
    if (words_ == 0) return;
    next_ = source_->start(chunk);
    fresh_ = 0;
    ahead_ = -static_cast<i64>(next_);
  }

  void take_step() {
    for (ahead_ -= static_cast<i64>(words_); ahead_ < 0; ahead_ += static_cast<i64>(depth_)) {
      source_->generate(&slices_[fresh_]);
      fresh_ = wrapped(fresh_ + depth_);
    }
    current_ = std::exchange(next_, wrapped(next_ + words_));
  }

  const u32* word(u64 k) const { return slices_[wrapped(current_ + k)].word; }

 private:
  std::size_t wrapped(std::size_t slice) const {
    return slice < slices_.size() ? slice : slice - slices_.size();
  }

  std::unique_ptr<WordSource> source_;
  std::size_t depth_, words_;
  std::vector<LaneWords> slices_;
  std::size_t current_ = 0, next_ = 0;  // the first slices of this step and the next
  std::size_t fresh_ = 0;               // where the source writes next
  i64 ahead_ = 0;                       // slices made but not yet taken
};

// A leaf of the graph, with room for its values.
struct Leaf {
  NodeId id;
  Op op;
  u64 payload;
  union alignas(64) {
    u32 narrow[max_lanes];
    u64 wide[max_lanes] = {};
  };
};

double least_seconds(const std::function<void()>& work) {
  double least = HUGE_VAL;
  for (int trial = 0; trial < 100; ++trial) {
    const Stopwatch clock;
    work();
    least = std::min(least, clock.seconds());
  }
  return least;
}

class Evaluator {
 public:
  Evaluator(const Job& job, Target target, StepCompiler& compiler)
      : compiler_(compiler),
        patience_(compiler.when() == Compiling::at_once ? 0
                                                        : seconds_before_compiling(job, target)),
        streams_(job.streams),
        lattice_(job.lattice),
        step_(std::get<Evaluation>(job.question).step),
        filtered_(filter_pays(step_, target)),
        word_kernels_(*word_kernels(target)),
        column_kernels_(*column_kernels(target)),
        ring_(word_kernels_.source(job, step_.words), step_.words),
        columns_(step_.graph, step_.roots(), column_kernels_),
        collector_(job, columns_, target) {
    for (NodeId id = 0; id < step_.graph.nodes().size(); ++id) {
      const Node& node = step_.graph[id];
      if (node.is_input()) leaves_.push_back({id, node.op, node.payload, {}});
    }
    for (const Leaf& leaf : leaves_) columns_.bind(leaf.id, leaf.wide);
  }

  std::optional<Tally> run(const Tile& tile, const std::atomic<bool>& stop) {
    if (age_.seconds() >= patience_) consider_compiled();
    collector_.start(tile);
    picked_count_ = 0;
    // The tile may begin or end in the middle of a step. Such a step is run on its own.
    const u64 turns = step_.turns.size();
    for (u64 turn = tile.turn_begin; turn < tile.turn_end;) {
      const u64 step = turn / turns;
      first_turn_ = turn % turns;
      end_turn_ = std::min(turns, tile.turn_end - step * turns);
      const u64 steps = end_turn_ - first_turn_ == turns ? (tile.turn_end - turn) / turns : 1;
      const Tile part{tile.stream_begin, tile.stream_end, step, step + steps};
      if (!for_each_chunk(streams_, part,
                          [&](const Chunk& chunk) { return run_chunk(chunk, stop); }))
        return std::nullopt;
      evaluate_picked();
      turn += steps * (end_turn_ - first_turn_);
    }
    if (collector_.too_many_hits()) return std::nullopt;
    return collector_.finish();
  }

 private:
  // One operation that the compiler cannot vectorise keeps its whole loop scalar. So both ways are
  // timed, on whatever the leaves hold.
  void consider_compiled() {
    compiled_ = compiler_.compiled(step_);
    if (compiled_) patience_ = HUGE_VAL;
    if (!compiled_ || compiler_.when() == Compiling::at_once) return;
    const double by_columns = least_seconds([&] { columns_.run(max_lanes); });
    if (by_columns < least_seconds([&] { compiled_->run(columns_, max_lanes, 0); }))
      compiled_.reset();
  }

  bool run_chunk(const Chunk& chunk, const std::atomic<bool>& stop) {
    ring_.start(chunk);
    for (u64 step = 0; step < chunk.length; ++step) {
      if (stop.load(std::memory_order_relaxed) || collector_.too_many_hits()) return false;
      ring_.take_step();
      const Batch batch{chunk.lanes_at(step), &chunk, step};
      if (filtered_) {
        pick(batch);
      } else {
        // From one step to the next, all indices of a regular lattice rise by the same amount.
        const bool rises = step > 0 && lattice_.call_turns == 0 && lattice_.run == 1;
        for (Leaf& leaf : leaves_) fill(leaf, batch, rises);
        evaluate(batch, rises ? step_.turns.size() * lattice_.streams : 0);
      }
    }
    return true;
  }

  // The indices have yet to rise by so much.
  void evaluate(const Batch& batch, u64 rise = 0) {
    const FoldedSum* folded = nullptr;
    if (compiled_) {
      folded = compiled_->run(columns_, batch.size, rise);
    } else {
      for (Leaf& leaf : leaves_) {
        if (leaf.op == Op::index && rise != 0) column_kernels_.add(leaf.wide, rise, batch.size);
      }
      columns_.run(batch.size);
    }
    for (u64 turn = first_turn_; turn < end_turn_; ++turn) collector_.add(batch, turn, folded);
  }

  Place place_of(const Leaf& leaf, Place step) const {
    return {step.stream, step.turn * step_.turns.size() + leaf.payload};
  }

  // Sets a leaf other than a word, for one sample.
  void set(Leaf& leaf, std::size_t position, Place step) const {
    if (leaf.op == Op::is_sample) {
      leaf.narrow[position] = lattice_.is_sample(place_of(leaf, step)) ? 1 : 0;
    } else {
      leaf.wide[position] =
          leaf.op == Op::index ? lattice_.index(place_of(leaf, step)) : step.stream;
    }
  }

  void fill(Leaf& leaf, const Batch& batch, bool only_rises) {
    const Chunk& chunk = *batch.chunk;
    if (leaf.op == Op::word) return columns_.bind(leaf.id, ring_.word(leaf.payload));
    if (only_rises || (batch.step > 0 && leaf.op == Op::thread)) return;
    // Within one turn, streams and indices rise evenly, and padding comes last.
    for (std::size_t first = 0; first < batch.size; first += chunk.width) {
      const Place step = chunk.place(first, batch.step);
      if (leaf.op == Op::is_sample) {
        std::size_t samples = 0;
        for (std::size_t more = max_lanes; more != 0; more /= 2) {
          const Place last = place_of(leaf, {step.stream + samples + more - 1, step.turn});
          if (samples + more <= chunk.width && lattice_.is_sample(last)) samples += more;
        }
        std::fill_n(std::fill_n(leaf.narrow + first, samples, 1), chunk.width - samples, 0);
      } else {
        set(leaf, first, step);
        const u64 start = leaf.wide[first];
        const u64 rise = leaf.op == Op::index && lattice_.call_turns == 0 ? lattice_.run : 1;
        for (std::size_t k = 0, width = chunk.width; k < width; ++k)
          leaf.wide[first + k] = start + k * rise;
      }
    }
  }

  void pick(const Batch& batch) {
    const auto [word, window] = *step_.filter;
    const std::size_t count =
        word_kernels_.select(ring_.word(word), batch.size, window, passed_.word);
    if (picked_count_ + count > max_lanes) evaluate_picked();
    for (const u32 lane : std::span(passed_.word, count)) {
      const Place step = picked_[picked_count_] = batch.step_of(lane);
      for (Leaf& leaf : leaves_) {
        if (leaf.op == Op::word) {
          leaf.narrow[picked_count_] = ring_.word(leaf.payload)[lane];
        } else {
          set(leaf, picked_count_, step);
        }
      }
      ++picked_count_;
    }
  }

  void evaluate_picked() {
    if (picked_count_ != 0)
      evaluate({.size = std::exchange(picked_count_, 0), .picked = picked_.data()});
  }

  StepCompiler& compiler_;
  double patience_;  // the age at which it asks for a compiled step
  Stopwatch age_;
  std::optional<CompiledStep> compiled_;
  const Streams& streams_;
  const Lattice& lattice_;
  const Step& step_;
  bool filtered_;
  const WordKernels& word_kernels_;
  const ColumnKernels& column_kernels_;
  WordRing ring_;
  Columns columns_;
  Collector collector_;
  std::vector<Leaf> leaves_;
  u64 first_turn_ = 0, end_turn_ = 0;  // the turns of a step that belong to the tile
  LaneWords passed_;
  std::array<Place, max_lanes> picked_;
  std::size_t picked_count_ = 0;
};

}  // namespace

TileRunner column_runner(const Job& job, Target target, StepCompiler& compiler) {
  return std::bind_front(&Evaluator::run, std::make_shared<Evaluator>(job, target, compiler));
}

}  // namespace rngcount::cpu
