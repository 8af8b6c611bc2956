// CuPy draws through cuRAND's host API, and each call goes on where the last one ended.
#include "library/library.hpp"
#include "support/error.hpp"

namespace rngcount {
namespace {

std::optional<Draw> draw_for(DrawKind kind, Generator generator) {
  if (kind != DrawKind::normal) return below_one(curand_draw(kind, generator));
  Draw draw = adjusted(curand_draw(kind, generator), plus_zero);
  draw.function = "cupy.random.standard_normal";
  return draw;
}

void complete(Sampling& s, const SamplingOptions& options) {
  if (s.draw == DrawKind::normal && s.calls > 1 && s.n % 2 != 0) {
    throw UsageError(
        "CuPy draws an even number of normals and drops the last if --n is odd; for several "
        "--calls, give --n {}",
        s.n + 1);
  }
  curand_host_library().complete(s, options);
}

std::string call_of(const Sampling& s) {
  return fmt::format("{}({}{})", function_of(s), s.n,
                     s.draw == DrawKind::uniform_double ? "" : R"(, dtype="float32")");
}

std::string replay(const Sampling& s, u64 call, u64 element) {
  const std::string skip = fmt::format(
      "cupy.cuda.curand.setGeneratorOffset(cupy.random.get_random_state()._generator, {}); ",
      s.offset);
  std::string item = fmt::format("{}[{}]", call_of(s), element);
  if (call != 0) item = fmt::format("[{}.item() for _ in range({})][-1]", item, call + 1);
  return fmt::format("cupy.random.seed({}); {}{}", s.seed, s.offset == 0 ? "" : skip, item);
}

}  // namespace

Library cupy_library() {
  const Library host = curand_host_library();
  Library library = array_library();
  library.name = "cupy";
  library.function = "cupy.random.random";
  library.generator = generator_of<Xorwow>;
  library.needs_size = library.takes_calls = library.offset_counts_samples = true;
  library.grid_from = Library::GridFrom::library;
  library.draw = draw_for;
  library.complete = complete;
  library.streams = host.streams;
  library.lattice = host.lattice;
  library.call = call_of;
  library.order = [](const Sampling&) { return std::string(); };
  library.replay = replay;
  return library;
}

}  // namespace rngcount
