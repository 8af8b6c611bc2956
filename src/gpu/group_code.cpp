#include "gpu/group_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace rngcount::gpu {

// Lays the groups out in shared memory. Every key gets a slot, in as many copies as leave room for
// two blocks on a multiprocessor. If not even one copy does, one block takes all the room. If the
// keys are too many for that too, slots go to the keys that arrive first; where only counts are
// wanted and there is a bit for every second key, those are few, and the rest of the room holds
// BitCounts.
GroupCode group_code(const Evaluation& evaluation, const Device& device) {
  const auto& grouping = evaluation.step.turns[0].grouping;
  if (!grouping) return {};
  const bool valued = grouping->value.has_value();
  if (evaluation.keys.span == 0) return {fmt::format("OneGroup<{}>", valued)};
  const u64 cell_bytes = valued ? 48 : 4;
  const u64 room = device.shared_memory - shared_table_entries * sizeof(u64);
  const u64 half = room / 2 - shared_table_entries * sizeof(u64);
  const bool tagged = evaluation.keys.span >= room / cell_bytes;
  if (tagged && !valued && evaluation.keys.span < 16 * room) {
    constexpr u64 slots = 512, slot_bytes = 2 * 4 + 8, most_planes = 3;
    const u64 keys = round_up(evaluation.keys.span + 1, 32);
    const u64 bits = std::min(most_planes * keys, (room - slots * slot_bytes) / 4 * 32);
    return {fmt::format("SharedGroups<false, true, {}, 2, {}, {}>", slots, keys, bits),
            low_half(slots * slot_bytes + bits / 8), 1024, true};
  }
  const u64 most_copies = tagged ? 2 : valued ? 16 : 32;
  const u64 slots = tagged ? half / (most_copies * cell_bytes + 8) : evaluation.keys.span + 1;
  const u64 copies = std::bit_floor(std::clamp<u64>(half / (slots * cell_bytes), 1, most_copies));
  const u32 bytes = low_half(slots * (copies * cell_bytes + (tagged ? 8 : 0)));
  const u32 threads = valued ? 1024 : bytes > 80 << 10 ? 1024 : bytes > 16 << 10 ? 256 : 128;
  return {fmt::format("SharedGroups<{}, {}, {}, {}>", valued, tagged, slots, copies), bytes,
          threads, valued || tagged};
}

}  // namespace rngcount::gpu
