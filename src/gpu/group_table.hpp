// The host's side of a GroupTable: sizing it for a tile, and reading it back.
#pragma once

#include "gpu/context.hpp"
#include "gpu/kernels/arguments.hpp"

namespace rngcount::gpu {

class GroupMemory {
 public:
  GroupMemory(Context& context, KeyRange keys, bool valued)
      : context_(context),
        keys_(keys),
        columns_(valued ? GroupTable::columns : GroupTable::tag + 1) {}

  // An empty table. `used` is a zeroed cell on the device.
  GroupTable fresh(const Tile& tile, u64* used);

  // Nothing if the table was too small; the next one is then larger.
  std::optional<std::vector<Group>> read(const GroupTable& table, u64 used);

  // Reading the last table back took the host longer than a launch should take.
  bool is_large() const { return last_slots_ > u64{1} << 16; }

  // A tile of fewer places spends more on its table than on its samples.
  u64 least_tile_size() const { return 4096 * last_slots_; }

 private:
  Context& context_;
  KeyRange keys_;
  u64 columns_;
  u64 hashed_slots_ = u64{1} << 14;
  u64 last_slots_ = 0;
  double unit_ = 0x1p-50;  // of fixed-point sums: it follows the values of the tile before
};

}  // namespace rngcount::gpu
