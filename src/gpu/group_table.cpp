#include "gpu/group_table.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace rngcount::gpu {

GroupTable GroupMemory::empty_table(const Tile& tile, u64* used) {
  const bool direct = keys_.span < std::clamp(16 * tile.size(), small_slots, max_keys);
  const u64 size = (direct ? keys_.span : hashed_slots_) + 1;
  return {context_.bulk.zeroed<u64>(columns_ * size, context_.stream),
          size,
          keys_.first,
          direct ? nullptr : used,
          0x1.8p52 * unit_,
          0x1p40 * unit_};
}

void GroupMemory::prepare_to_read(const GroupTable& table) {
  constexpr u64 most_slots = u64{1} << 20;  // since few of them may be in use
  if (table.used != nullptr || table.slots > most_slots) return;
  reserve_in_large_pages(room_, table.slots);
  room_.resize(table.slots);
  room_.clear();
}

std::optional<std::vector<Group>> GroupMemory::read(const GroupTable& table, u64 used) {
  const bool hashed = table.used != nullptr;
  if (used > hashed_slots_ / 2) {
    if (hashed_slots_ / 2 >= max_keys) refuse_too_many_keys();
    hashed_slots_ = std::min(8 * hashed_slots_, 2 * max_keys);
    return std::nullopt;
  }
  const bool valued = columns_ == GroupTable::columns;
  std::vector<u64> cells =
      download(table.cells, (hashed || valued ? columns_ : 1) * table.slots, context_.stream);
  const GroupTable copy{cells.data(), table.slots, table.first_key, nullptr, 0, 0};
  const auto real = [](u64 bits) { return std::bit_cast<double>(bits); };

  std::vector<Group> groups = std::exchange(room_, {});
  double largest = 0;
  reserve_in_large_pages(groups, table.slots - static_cast<u64>(std::count(
                                                   cells.data(), cells.data() + table.slots, 0)));
  for (u64 slot = 0; slot < table.slots; ++slot) {
    const auto cell = [&](GroupTable::Column column) { return *copy.cell(column, slot); };
    if (cell(GroupTable::count) == 0) continue;
    Group& group = groups.emplace_back();
    group.key = hashed ? GroupTable::key_of(cell(GroupTable::tag))
                       : table.first_key + static_cast<i64>(slot);
    group.count = cell(GroupTable::count);
    if (!valued) continue;
    group.nans = cell(GroupTable::nans);
    group.sum = {real(cell(GroupTable::sum_high)), real(cell(GroupTable::sum_low))};
    group.min = real(GroupTable::bits(~cell(GroupTable::min)));
    group.max = real(GroupTable::bits(cell(GroupTable::max)));
    for (const double extreme : {group.min, group.max}) {
      if (std::isfinite(extreme)) largest = std::max(largest, std::abs(extreme));
    }
  }
  if (largest > 0) unit_ = std::ldexp(1.0, std::clamp(std::ilogb(largest), -900, 900) - 50);
  if (hashed) std::ranges::sort(groups, {}, &Group::key);
  return groups;
}

}  // namespace rngcount::gpu
