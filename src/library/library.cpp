#include "library/library.hpp"

#include "support/error.hpp"
#include "support/listed.hpp"

namespace rngcount {
namespace {

const std::vector<Library>& libraries() {
  static const std::vector all{subsequence_library(), seed_plus_id_library(), curand_host_library(),
                               cupy_library(), torch_library()};
  return all;
}

}  // namespace

const Library& library_of(Layout layout) {
  return libraries().at(static_cast<std::size_t>(layout));
}

std::vector<std::string_view> names_of(Layout) {
  std::vector<std::string_view> all;
  for (const Library& library : libraries()) all.push_back(library.name);
  return all;
}

Draw draw_of(Layout layout, DrawKind kind, Generator generator) {
  const Library& library = library_of(layout);
  std::optional<Draw> draw = library.draw(kind, generator);
  if (!draw) {
    throw UsageError(
        "--layout {} has no {} draw; write the expression in u, or choose another --layout",
        library.name, name(kind));
  }
  if (draw->function.empty()) draw->function = library.function;
  return std::move(*draw);
}

std::string layouts_with(bool Library::*property) {
  std::vector<std::string_view> found;
  for (const Library& library : libraries()) {
    if (library.*property) found.push_back(library.name);
  }
  return listed(found, "or");
}

Library array_library() {
  Library library;
  library.makes_arrays = true;
  library.edges = {"u == 0", "half(u) == 1", "bf16(u) == 1", "u < 1e-7f"};
  library.draw = [](DrawKind kind, Generator generator) -> std::optional<Draw> {
    if (kind != DrawKind::word) return std::nullopt;
    Draw draw = adjusted(curand_draw(kind, generator), one_to_zero);
    draw.remark = "turns 1 into 0";
    return draw;
  };
  return library;
}

}  // namespace rngcount
