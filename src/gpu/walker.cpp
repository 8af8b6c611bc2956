#include "gpu/walker.hpp"

#include <sstream>

#include "gpu/launches.hpp"
#include "gpu/program_source.hpp"
#include "support/stopwatch.hpp"
#include "support/symbols.hpp"
#include "toolchain/compilers.hpp"

namespace rngcount::gpu {
namespace {

// So that a thread's 32-bit counts, and a block's, cannot wrap.
constexpr u64 most_turns = u64{1} << 20;
constexpr u64 most_plain_samples = u64{1} << 23;

// The image's own symbol for a variable of another compilation of the same source.
std::string symbol_in(const std::string& image, const std::string& symbol) {
  const std::string wanted = name_in_source(symbol);
  std::istringstream strings(image);
  for (std::string each; std::getline(strings, each, '\0');) {
    if (each.starts_with('_') && name_in_source(each) == wanted) return each;
  }
  return symbol;
}

}  // namespace

Walker::Walker(Context& context, const Job& job, const Function& function)
    : context_(context),
      job_(job),
      walk_(*std::get<Evaluation>(job.question).walk),
      function_(function),
      resident_threads_(context.resident_blocks(function) * function.threads) {
  arguments_.jumps = constants_.emplace_back().upload(jumps_of(job.generator), context.stream);
  arguments_.memory = reinterpret_cast<const u8*>(
      constants_.emplace_back().upload<char>(walk_.memory, context.stream));
  arguments_.is_one_place = walk_.first_sample_of.has_value();
  arguments_.one_thread = walk_.first_sample_of.value_or(0);
  if (job.kernel == Kernel::reference) load_plain_kernel();
}

void Walker::load_plain_kernel() {
  const Walk::Reference& reference = walk_.reference.value();
  std::vector<std::string> arguments = reference.arguments;
  arguments.insert(arguments.end(),
                   {"-cubin", fmt::format("-code=sm_{}", context_.device.architecture)});
  const auto [image, messages, path] = run_nvcc(reference.source, arguments);
  if (!image)
    throw UsageError(
        "nvcc could not compile the question against the real cuRAND for this GPU; if it is older "
        "than the architecture, give --nvcc-flags -arch=sm_{}. It said:\n{}",
        context_.device.architecture, messages);
  plain_kernel_ = context_.loaded(*image, "rngcount_question_0", job_.block_threads);
  std::vector<const void*> tables;
  for (std::size_t k = 0; k < reference.tables.size(); ++k) {
    tables.push_back(constants_.emplace_back().upload<char>(reference.tables[k], context_.stream));
    if (!reference.symbols[k].empty())
      context_.fill_variable(*image, symbol_in(*image, reference.symbols[k]), reference.tables[k]);
  }
  plain_.tables = const_cast<void* const*>(
      constants_.emplace_back().upload<const void*>(tables, context_.stream));
  plain_.parameters = constants_.emplace_back().upload<u64>(reference.parameters, context_.stream);
}

TileHints Walker::tile_hints() const {
  if (has_segments(job_))
    return {.first_size = 4 * resident_threads_,
            .least_size = resident_threads_,
            .width_step = 32,
            .height = 512,
            .seconds = 0.2,
            .most_size = resident_threads_ * most_turns};
  const u64 width = std::min(job_.lattice.streams, resident_threads_);
  return {.first_size = 4 * width,
          .least_size = width,
          .width_step = resident_threads_,
          .height = 512,
          .seconds = 0.05,
          .most_size = job_.kernel == Kernel::reference ? most_plain_samples : width * most_turns,
          .full_width = width};
}

void Walker::launch_to(u64 first_turn, u64 end_turn, WalkArguments args) const {
  Tile& part = args.evaluate.lanes.tile;
  part.turn_begin = first_turn;
  part.turn_end = end_turn;
  context_.launch(function_, divide_up(part.width(), function_.threads), args);
}

// The segments fill the GPU once, or a few times over where they stay long even so.
void Walker::launch_segments(const Tile& tile, WalkArguments args) const {
  const u64 turns = tile.turn_end - tile.turn_begin / walk_.step_turns * walk_.step_turns;
  const u64 rounds = std::clamp<u64>(tile.size() / resident_threads_ / 64, 1, 16);
  const u64 wanted = std::max<u64>(rounds * resident_threads_ / tile.width(), 1);
  args.segment_turns = round_up(std::min(divide_up(turns, wanted), most_turns), walk_.step_turns);
  context_.launch(function_,
                  divide_up(tile.width() * divide_up(turns, args.segment_turns), function_.threads),
                  args);
}

// Streams whose bookmarks are behind the tile are brought up to it, in launches that stay short.
bool Walker::catch_up(const Tile& tile, u64 from_turn, const WalkArguments& args,
                      const std::atomic<bool>& stop) const {
  for (u64 turn = from_turn, stride = 4; turn < tile.turn_begin && !stop;) {
    turn += std::min(stride, tile.turn_begin - turn);
    const Stopwatch clock;
    launch_to(turn, turn, args);
    check(cudaStreamSynchronize(context_.stream), "running a kernel");
    if (clock.seconds() < 0.02) stride = std::min(4 * stride, most_turns);
  }
  return !stop;
}

const SampleResults* Walker::run_plain_kernel(const Tile& tile, const Bookmark* marks) {
  std::vector<Start> starts(tile.width());
  job_.streams.list_starts(tile.stream_begin, tile.width(), starts.data());
  PlainLaunch launch = plain_;
  launch.starts = reinterpret_cast<const u64*>(starts_.upload<Start>(starts, context_.stream));
  launch.marks = marks;
  launch.results = results_.zeroed<SampleResults>(tile.size(), context_.stream);
  launch.width = tile.width();
  launch.turns = tile.height();
  launch.is_one_place = arguments_.is_one_place;
  launch.first_stream = walk_.first_sample_of.value_or(tile.stream_begin);
  launch.first_index =
      launch.is_one_place ? 0 : job_.lattice.index({tile.stream_begin, tile.turn_begin});
  launch.index_step = job_.lattice.streams;
  // Code that reads threadIdx needs its own grid, of which the threads outside the tile do nothing.
  const u64 grid_blocks = walk_.reference->grid_blocks;
  if (grid_blocks != 0 && launch.is_one_place)
    throw UsageError(
        "--kernel reference cannot search seeds for code that reads threadIdx or blockIdx; drop "
        "it");
  launch.first_thread = grid_blocks != 0 ? tile.stream_begin : 0;
  context_.launch(plain_kernel_,
                  grid_blocks != 0 ? grid_blocks : divide_up(tile.width(), plain_kernel_.threads),
                  launch);
  return launch.results;
}

bool Walker::launch(const Tile& tile, std::span<const Bookmark> from,
                    const EvaluateArguments& common, bool plainly, const std::atomic<bool>& stop) {
  WalkArguments args = arguments_;
  args.evaluate = common;
  args.evaluate.lanes.streams = streams_for_launch(context_, job_, tile);
  args.evaluate.lanes.tile = tile;
  args.traces = {traces_.reserve<Trace>(common.hits.capacity),
                 trace_count_.zeroed<u64>(1, context_.stream), common.hits.capacity};
  arguments_.traces = args.traces;
  if (has_segments(job_)) {
    launch_segments(tile, args);
    return true;
  }
  std::vector<Bookmark> known;
  if (walk_.step_turns != 0) {
    known.assign(tile.width(), known_mark(tile.turn_begin, walk_.step_turns, walk_.step_words));
    from = known;
  }
  if (!from.empty()) {
    args.marks = const_cast<Bookmark*>(marks_.upload(from, context_.stream));
  } else if (tile.turn_begin != 0 || tile.height() > most_turns) {
    args.marks = marks_.zeroed<Bookmark>(tile.width(), context_.stream);
  }
  marks_on_device_ = args.marks;
  if (!catch_up(tile, from.empty() ? 0 : std::ranges::min(from, {}, &Bookmark::turn).turn, args,
                stop))
    return false;
  if (plainly) args.plain_results = run_plain_kernel(tile, args.marks);
  // The plain kernel's results are those of a whole tile.
  const u64 stride = plainly ? tile.height() : most_turns;
  for (u64 turn = tile.turn_begin; turn < tile.turn_end; turn += stride)
    launch_to(turn, std::min(turn + stride, tile.turn_end), args);
  return true;
}

void Walker::read_marks(std::span<Bookmark> marks) const {
  if (!marks.empty())
    std::ranges::copy(download(marks_on_device_, marks.size(), context_.stream), marks.begin());
}

std::vector<Trace> Walker::read_traces(u64 hits) const {
  return hits == 0 ? std::vector<Trace>{}
                   : download(arguments_.traces.items, hits, context_.stream);
}

}  // namespace rngcount::gpu
