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
  GroupTable empty_table(const Tile& tile, u64* used);

  // Touches the memory that reading the table may fill, which is best done while a kernel runs.
  void prepare_to_read(const GroupTable& table);

  // Returns nothing if the table was too small. The next table is then larger.
  std::optional<std::vector<Group>> read(const GroupTable& table, u64 used);

  // The size of the table that a long tile would get.
  u64 slots() const { return keys_.span < max_keys ? keys_.span + 1 : hashed_slots_ + 1; }

  // Whether reading that back takes the host longer than a launch should take.
  bool is_large() const { return slots() > small_slots; }

 private:
  static constexpr u64 small_slots = u64{1} << 16;

  Context& context_;
  KeyRange keys_;
  u64 columns_;
  u64 hashed_slots_ = u64{1} << 14;
  std::vector<Group> room_;  // empty, but with capacity
  double unit_ = 0x1p-50;    // the unit of fixed-point sums, scaled to the last tile's values
};

}  // namespace rngcount::gpu
