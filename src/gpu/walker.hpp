// The launches that walk the streams of a tile.
#pragma once

#include "gpu/context.hpp"
#include "gpu/kernels/arguments.hpp"

namespace rngcount::gpu {

class Walker {
 public:
  // The function is the job's `walk_streams`.
  Walker(Context& context, const Job& job, const Function& function);

  TileHints tile_hints() const;

  // Walks from these bookmarks, or else from the streams' starts. With --kernel reference, the
  // tally is of the plain kernel's results if `plainly` is set. It returns false if `stop` ended it
  // early.
  bool launch(const Tile& tile, std::span<const Bookmark> from, const EvaluateArguments& common,
              bool plainly, const std::atomic<bool>& stop);

  // These wait for the launches.
  void read_marks(std::span<Bookmark> marks) const;
  std::vector<Trace> read_traces(u64 hits) const;

 private:
  void launch_to(u64 first_turn, u64 end_turn, WalkArguments args) const;
  void launch_segments(const Tile& tile, WalkArguments args) const;
  bool catch_up(const Tile& tile, u64 from_turn, const WalkArguments& args,
                const std::atomic<bool>& stop) const;
  void load_plain_kernel();
  const SampleResults* run_plain_kernel(const Tile& tile, const Bookmark* marks);

  Context& context_;
  const Job& job_;
  const Walk& walk_;
  Function function_, plain_kernel_;
  u64 resident_threads_;
  WalkArguments arguments_{};
  PlainLaunch plain_{};
  Bookmark* marks_on_device_ = nullptr;
  Buffer marks_, traces_, trace_count_, starts_, results_;
  std::vector<Buffer> constants_;
};

}  // namespace rngcount::gpu
