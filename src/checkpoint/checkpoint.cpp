#include "checkpoint/checkpoint.hpp"

#include <algorithm>

#include "checkpoint/crc32.hpp"
#include "checkpoint/format.hpp"
#include "support/error.hpp"

namespace rngcount {
namespace {

constexpr double least_period = 3;

// The time between saves is at least these multiples of what the last save spent. Encoding takes a
// core from the workers, so it gets under 1% of the time. Waiting for the disk delays only the
// progress line, so it may take more.
constexpr double period_per_encoding = 150, period_per_writing = 10;

std::string shard_text(Shard shard) {
  return shard == Shard{} ? "absent" : fmt::format("{}/{}", shard.part, shard.of);
}

void resume(const std::string& path, Saved saved, std::string_view command, Shard shard,
            std::vector<Entry>& entries) {
  std::string difference = job_difference(saved, command, entries);
  if (difference.empty() && saved.shard != shard) {
    difference =
        fmt::format("its --shard is {}, not {}", shard_text(saved.shard), shard_text(shard));
  }
  if (difference.ends_with(changed_meaning) || difference.ends_with(changed_code)) {
    throw UsageError(
        "{} cannot be resumed: {}; `rngcount merge` still shows its result, and another file "
        "starts anew",
        file_name(path), difference);
  }
  if (!difference.empty()) {
    throw UsageError(
        "{} belongs to another job: {}; repeat that job's options, or name another file",
        file_name(path), difference);
  }
  for (std::size_t k = 0; k < entries.size(); ++k) {
    saved.entries[k].spec = entries[k].spec;  // equal, but with its --init compiled
    saved.entries[k].ran.kernel = entries[k].ran.kernel;
    saved.entries[k].meaning = entries[k].meaning;
    saved.entries[k].plan = entries[k].plan;
  }
  std::ranges::move(saved.entries, entries.begin());
}

}  // namespace

Checkpoint::Checkpoint(const std::string& path, std::string_view command, Shard shard,
                       std::vector<Entry>& entries)
    : file_(path), command_(command), shard_(shard) {
  if (auto saved = read_checkpoint(path, Purpose::resume)) {
    resume(path, std::move(*saved), command, shard, entries);
  }
  save(entries);
}

void Checkpoint::save(std::span<const Entry> entries) {
  const Stopwatch clock;
  double encoding = 0;
  file_.replace([&](const LockedFile::WriteAt& write_at) {
    u64 size = first_line(0).size();
    u32 checksum = 0;
    Stopwatch since_write;
    encode_body(command_, shard_, entries, [&](std::string_view piece) {
      if (size + piece.size() > max_checkpoint_bytes) {
        throw Failure("cannot save {}: it would pass 4 GiB; split the sweep into several runs",
                      file_name(file_.path()));
      }
      checksum = crc32_of(piece, checksum);
      encoding += since_write.seconds();
      write_at(size, piece);
      size += piece.size();
      since_write = {};
    });
    write_at(0, first_line(checksum));
  });
  period_ = std::max({least_period, period_per_encoding * encoding,
                      period_per_writing * (clock.seconds() - encoding)});
  since_save_ = {};
}

}  // namespace rngcount
