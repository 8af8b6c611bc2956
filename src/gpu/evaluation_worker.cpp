// Evaluations, on the fast kernel or the reference one.
#include <bit>

#include "gpu/group_table.hpp"
#include "gpu/kernels/sort_reduce.hpp"
#include "gpu/launches.hpp"
#include "gpu/program_source.hpp"
#include "gpu/rare_filter.hpp"
#include "gpu/walker.hpp"
#include "gpu/workers.hpp"
#include "support/stopwatch.hpp"

namespace rngcount::gpu {
namespace {

constexpr u64 max_batch = u64{1} << 24;

// The cells of Context::results. The counts follow them, and then the sums.
enum Cell : std::size_t { hit_count, first_fault, slots_used, batch_count, overflow, first_count };

class EvaluationWorker final : public Worker {
 public:
  EvaluationWorker(Context& context, const Job& job, const Evaluation& evaluation)
      : context_(context),
        job_(job),
        step_(evaluation.step),
        outputs_(step_.turns[0]),
        reference_(job.kernel == Kernel::reference && !job.walks()) {
    KernelSource source;
    if (needs_compiler(job)) {
      source = source_of(job, context.device);
      function_ = context.compiled(source.text, source.threads, source.shared_bytes);
    } else {
      function_ = context.precompiled(reference_symbol(job.generator), job.block_threads);
    }
    const GeneratorKernels kernels = kernels_for(job, context.device);
    shape_ = source.feed == Feed::passes ? kernels.wide->shape : kernels.shape;
    shape_.step_words = step_.words;
    shape_.step_turns = low_half(step_.turns.size());
    if (job.walks()) walker_.emplace(context, job, function_);
    if (source.feed == Feed::candidates) {
      filter_.emplace(context, job, std::vector{step_.filter->window});
      jumps_ = table_memory_.emplace_back().upload(jumps_of(job.generator), context.stream);
    }
    if (!reference_) preload(context, shape_.setup);
    if (outputs_.grouping && !reference_) groups_.emplace(context, evaluation.keys, valued());
    if (outputs_.listing) context.hits.reserve<Pair>(max_tile_hits);
    // Every block must find each key's extremes anew, or hand over many keys, so long segments pay.
    if (valued() || (groups_ && groups_->is_large())) shape_.setup.cost += 20000;
    upload_tables(reference_ ? evaluation.formula.graph : step_.graph, source.constants);
  }

  TileHints tile_hints() const override {
    if (walker_) return walker_->tile_hints();
    if (filter_) {
      TileHints hints = device_hints(context_.device, step_.words);
      hints.most_size = filter_->most_words() / step_.words;
      return hints;
    }
    const u64 cost = worst_cost();
    TileHints hints = device_hints(context_.device, cost);
    if (groups_ && groups_->is_large()) {
      hints.least_size = std::min(16384 * groups_->slots(), 2048 * hints.first_size);
      hints.seconds = 1;  // in many launches
    }
    if (!reference_) return hints;

    // The reference kernel has one thread for each of the user's streams. So tiles should be as
    // wide as the grid, and a narrow grid leaves the device idle.
    const u64 resident =
        u64{context_.device.multiprocessors} * context_.device.threads_per_multiprocessor;
    hints.full_width = std::min(job_.lattice.streams, resident);
    hints.height = std::max<u64>(4096 / cost, 4);
    hints.first_size = hints.full_width * hints.height;
    hints.least_size = std::min<u64>(hints.first_size, resident);
    hints.width_step = job_.block_threads;
    if (outputs_.grouping) hints.most_size = max_batch;
    return hints;
  }

  std::optional<Tally> run(const Tile& tile, const std::atomic<bool>& stop) override {
    return resume(tile, {}, stop);
  }

  std::optional<Tally> resume(const Tile& tile, std::span<Bookmark> marks,
                              const std::atomic<bool>& stop) override {
    context_.bind();
    for (bool plainly = false;;) {
      EvaluateArguments args = arguments(tile);
      if (!(walker_ ? walker_->launch(tile, marks, args, plainly, stop) : launch(tile, args, stop)))
        return std::nullopt;
      const std::vector<u64> cells = download(args.hits.size, result_cells(), context_.stream);
      if (cells[overflow] != 0) return std::nullopt;
      // The plain kernel checks no bounds, so it runs only where the walk has met no fault.
      if (walker_ && job_.kernel == Kernel::reference && cells[first_fault] == 0 &&
          !std::exchange(plainly, true))
        continue;
      Tally tally;
      if (groups_) {
        auto groups = groups_->read(args.groups, cells[slots_used]);
        if (!groups) continue;
        tally.groups = std::move(*groups);
      } else if (outputs_.grouping) {
        tally.groups = sort_and_reduce(args.batch.items, static_cast<int>(cells[batch_count]),
                                       valued(), context_.stream);
      }
      auto hits = download_hits(context_, args.hits, cells[hit_count]);
      if (!hits) return std::nullopt;
      tally.hits = std::move(*hits);
      read_totals(cells, tally);
      if (walker_) tally.traces = walker_->read_traces(tally.hits.size());
      if (walker_) walker_->read_marks(marks);
      if (outputs_.stored) {
        tally.values = download(static_cast<const std::byte*>(args.values), value_bytes(tile),
                                context_.stream);
      }
      return tally;
    }
  }

 private:
  // The first launch must be short although nothing has been measured yet. So this assumes the
  // worst of grouping, and of doubles on a card where they are slow.
  u64 worst_cost() const {
    const auto is_double = [](const Node& node) { return node.type == Type::f64; };
    const bool slow =
        !context_.device.fast_fp64 && std::ranges::any_of(step_.graph.nodes(), is_double);
    return sample_cost(step_) * (outputs_.grouping || slow ? 32 : 1);
  }
  bool valued() const { return outputs_.grouping && outputs_.grouping->value; }
  std::size_t first_sum() const { return first_count + outputs_.counted.size(); }
  std::size_t result_cells() const { return first_sum() + 2 * outputs_.summed.size(); }
  std::size_t value_bytes(const Tile& tile) const {
    return outputs_.stored ? tile.size() * size_of(step_.graph.type(*outputs_.stored)) : 0;
  }

  void upload_tables(const Graph& graph, std::span<const u64> constants) {
    std::vector<const u64*> pointers;
    for (const auto& table : graph.tables()) {
      pointers.push_back(table_memory_.emplace_back().upload<u64>(table->entries, context_.stream));
    }
    if (!constants.empty())
      pointers.push_back(table_memory_.emplace_back().upload(constants, context_.stream));
    if (!pointers.empty())
      tables_ = table_memory_.emplace_back().upload<const u64*>(pointers, context_.stream);
  }

  EvaluateArguments arguments(const Tile& tile) {
    u64* const results = context_.results.zeroed<u64>(result_cells(), context_.stream);
    const u64 hit_room = outputs_.listing ? max_tile_hits : 0;
    EvaluateArguments args{};
    args.lattice = job_.lattice;
    args.tables = tables_;
    args.counts = results + first_count;
    args.sums = reinterpret_cast<Sum*>(results + first_sum());
    args.first_fault = results + first_fault;
    args.hits = {context_.hits.reserve<Pair>(hit_room), results + hit_count, hit_room};
    args.whole_tile = tile;
    args.values = context_.values.reserve<std::byte>(value_bytes(tile));
    if (groups_) {
      args.groups = groups_->empty_table(tile, results + slots_used);
    } else if (outputs_.grouping) {
      args.batch = {context_.bulk.reserve<Pair>(tile.size()), results + batch_count, tile.size()};
    }
    return args;
  }

  // Returns false if `stop` ended it early.
  bool launch(const Tile& tile, EvaluateArguments& args, const std::atomic<bool>& stop) {
    if (reference_) {
      args.lanes.streams = streams_for_launch(context_, job_, tile);
      args.lanes.tile = tile;
      context_.launch(function_, divide_up(tile.width(), function_.threads), args);
      return true;
    }
    if (filter_) {
      const u64 turns = step_.turns.size();
      const Tile words{tile.stream_begin, tile.stream_end, tile.turn_begin / turns * step_.words,
                       divide_up(tile.turn_end, turns) * step_.words};
      args.lanes.tile = tile;
      filter_->run(words, args.hits.size + overflow,
                   [&](const Streams& streams, const Filtered& filtered) {
                     args.lanes.streams = streams;
                     context_.launch(function_, context_.resident_blocks(function_),
                                     CandidateArguments{args, filtered, jumps_});
                   });
      return true;
    }
    const bool long_tile = groups_ && groups_->is_large();
    bool stopped = false;
    const auto launch_part = [&](const Lanes& lanes, u64 blocks) {
      stopped = stopped || (long_tile && stop);
      if (stopped) return;
      args.lanes = lanes;
      const Stopwatch clock;
      context_.launch(function_, blocks, args);
      if (!long_tile) return;
      if (lanes.tile.turn_end == tile.turn_end && lanes.tile.size() > 1024 * args.groups.slots)
        groups_->prepare_to_read(args.groups);
      check(cudaStreamSynchronize(context_.stream), "running a kernel");
      // The launches of a long tile grow while they are quick, from the next one on.
      if (clock.seconds() < 0.02 && lanes.tile.size() > shape_.most_places / 2)
        shape_.most_places *= 4;
    };
    if (long_tile && shape_.most_places == LaunchShape{}.most_places)
      shape_.most_places = 8 * device_hints(context_.device, worst_cost()).first_size;
    for_each_launch(context_, job_, tile, function_, shape_, launch_part);
    return !stopped;
  }

  void read_totals(std::span<const u64> cells, Tally& tally) const {
    const auto counts = cells.subspan(first_count, outputs_.counted.size());
    tally.counts.assign(counts.begin(), counts.end());
    for (std::size_t k = first_sum(); k < cells.size(); k += 2) {
      tally.sums.push_back({std::bit_cast<double>(cells[k]), std::bit_cast<double>(cells[k + 1])});
    }
    if (cells[first_fault] != 0) tally.first_fault = ~cells[first_fault];
  }

  Context& context_;
  const Job& job_;
  const Step& step_;
  const Outputs& outputs_;
  bool reference_;
  LaunchShape shape_;
  Function function_;
  std::optional<Walker> walker_;
  std::optional<RareFilter> filter_;
  const void* jumps_ = nullptr;
  std::optional<GroupMemory> groups_;
  std::vector<Buffer> table_memory_;
  const u64* const* tables_ = nullptr;
};

}  // namespace

std::unique_ptr<Worker> evaluation_worker(Context& context, const Job& job,
                                          const Evaluation& evaluation) {
  return std::make_unique<EvaluationWorker>(context, job, evaluation);
}

}  // namespace rngcount::gpu
