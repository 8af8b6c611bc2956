// The bytes of a checkpoint, which docs/scaling.md describes.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <stdexcept>

#include "checkpoint/checkpoint.hpp"

namespace rngcount {

constexpr u64 checkpoint_version = 2;
constexpr u64 max_checkpoint_bytes = u64{1} << 32;

// This much of a file's start tells whether it is a checkpoint.
constexpr std::size_t checkpoint_head_bytes = 128;

// Why bytes are refused, as the end of a sentence that begins with the file's name.
struct Unreadable : std::runtime_error {
  enum class Cause { foreign, newer, damaged };

  Unreadable(Cause why, const std::string& text) : std::runtime_error(text), cause(why) {}

  Cause cause;
};

template <class... Args>
void require_sound(bool sound, fmt::format_string<Args...> flaw, Args&&... args) {
  if (sound) return;
  throw Unreadable(Unreadable::Cause::damaged,
                   fmt::format("is damaged ({})", fmt::format(flaw, std::forward<Args>(args)...)));
}

// The first line holds the format, the version and the checksum of the body. Its length is fixed.
std::string first_line(u32 checksum, u64 version = checkpoint_version);

// Each returns the format version, or throws Unreadable. `check_head` needs only a file's start,
// and `check_seal` also verifies the checksum.
u64 check_head(std::string_view bytes);
u64 check_seal(std::string_view bytes);

// Hands over the body in pieces, so that a large one is never whole in memory.
using TakePiece = std::function<void(std::string_view)>;
void encode_body(std::string_view command, Shard shard, std::span<const Entry> entries,
                 const TakePiece& take);

// Throws Unreadable unless the bytes are whole, and pass `validate`.
Saved decode_checkpoint(std::string_view bytes);

// Throws Unreadable unless some run could have reached this state.
void validate(const Saved& saved);

constexpr std::string_view changed_meaning =
    "its expression had another meaning, as when a --name stood for another question, or another "
    "version of rngcount wrote it";
constexpr std::string_view changed_code =
    "its compiled code differs, as after a change of a header, a flag, a --param or the compiler";

// The first thing that sets a saved job apart from another ("its --seed is 1, not 2"), or "".
std::string job_difference(const Saved& saved, std::string_view command,
                           std::span<const Entry> entries);

// The places that an entry of this shard is to cover.
Region part_of(const Entry& entry, Shard shard);

}  // namespace rngcount
