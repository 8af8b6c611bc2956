// What tells one build of the program from another.
#include <fmt/ranges.h>
#include <link.h>

#include <cstring>
#include <span>

#include "mpi/roles.hpp"
#include "support/error.hpp"
#include "support/portable.hpp"

namespace rngcount::mpi {
namespace {

// An ELF note is a header, its owner's name and its contents, each padded to `alignment`.
std::span<const u8> id_among(std::span<const u8> notes, std::size_t alignment) {
  ElfW(Nhdr) note{};
  for (std::size_t at = 0; at + sizeof note <= notes.size();) {
    std::memcpy(&note, &notes[at], sizeof note);
    const std::size_t name = at + sizeof note, contents = round_up(name + note.n_namesz, alignment);
    if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
        std::memcmp(&notes[name], ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
      return notes.subspan(contents, note.n_descsz);
    at = round_up(contents + note.n_descsz, alignment);
  }
  return {};
}

// The loader lists the executable first, and a result other than 0 ends the listing.
int read_executable(dl_phdr_info* executable, std::size_t /*size*/, void* result) {
  auto& id = *static_cast<std::span<const u8>*>(result);
  for (const auto& segment : std::span(executable->dlpi_phdr, executable->dlpi_phnum)) {
    if (segment.p_type != PT_NOTE || !id.empty()) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    const auto* notes = reinterpret_cast<const u8*>(executable->dlpi_addr + segment.p_vaddr);
    id = id_among({notes, segment.p_memsz}, segment.p_align == 8 ? 8 : 4);
  }
  return 1;
}

}  // namespace

std::string build_id() {
  std::span<const u8> id;
  dl_iterate_phdr(read_executable, &id);
  if (id.empty()) throw Failure("this rngcount-mpi has no build ID; link it with --build-id");
  return fmt::format("{} (build {:02x})", RNGCOUNT_VERSION, fmt::join(id, ""));
}

}  // namespace rngcount::mpi
