// PyTorch runs the plain kernel with Philox, on a grid that fills the GPU, and starts each launch
// on a fresh block of four words.
#include "library/library.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

std::optional<Draw> draw_for(DrawKind kind, Generator generator) {
  if (kind == DrawKind::uniform_double) return below_one(curand_wide_double());
  if (kind != DrawKind::normal) return below_one(curand_draw(kind, generator));
  Draw draw = adjusted(curand_draw(kind, generator), plus_zero);
  draw.function = "torch.randn";
  return draw;
}

// The 32-bit words that an element has, and that it takes from its stream.
u64 words_of(const Sampling& s) { return s.draw == DrawKind::uniform_double ? 2 : 1; }

// The turns of a launch of this size, which uses whole blocks.
u64 turns_of(const Sampling& s, u64 size) {
  const u64 block = 4 / words_of(s);
  return block * divide_up(size, block * s.grid.size());
}

// PyTorch splits a tensor whose last byte offset does not fit a signed 32-bit integer. By then it
// has already moved the generator on, as if for one launch of the whole tensor.
Halving launches_of(const Sampling& s) {
  const u64 most = (u64{1} << 29) / words_of(s);
  Halving cuts =
      Halving::until(s.n, most).measured(s.n, [&](u64 size) { return turns_of(s, size); });
  if (cuts.levels != 0) cuts.before = turns_of(s, s.n);
  return cuts;
}

// A tensor that does not fill the card has a thread for each element, whatever the card.
Grid grid_without_card(u64 size) {
  u64 most = ~u64{0};
  for (std::size_t card = 0; card < names_of(Card{}).size(); ++card)
    most = std::min(most, full_grid(static_cast<Card>(card)).size());
  if (size > most) {
    throw UsageError(
        "PyTorch's stream for more than {} elements depends on the GPU, and none is usable; name a "
        "card, as in --card h100, or give --grid Bx256 with B = SMs * (max threads per SM / 256): "
        "1056x256 for an H100 SXM, 864x256 for an A100",
        grouped(most));
  }
  return {divide_up(std::max<u64>(size, 1), 256), 256};
}

void check(Sampling& sampling, const SamplingOptions& options) {
  if (!options.grid) sampling.grid = grid_without_card(sampling.n);
  if (sampling.grid.threads != 256) {
    throw UsageError("PyTorch launches blocks of 256 threads, not {}; give --grid {}x256",
                     sampling.grid.threads, sampling.grid.blocks);
  }
  if (sampling.offset % 4 != 0) {
    throw UsageError(
        "PyTorch's offset is a multiple of 4, and {} is not; give what get_offset() returns",
        sampling.offset);
  }
  // At worst, a call takes a whole block for each word that it needs.
  if (sampling.samples() > max_samples / 4) {
    throw UsageError(
        "--n times --calls passes 2^61, the limit of --layout torch; lower one of them");
  }
}

Lattice lattice_of(const Sampling& s) {
  const u64 streams = s.grid.size();
  const Halving launches = launches_of(s);
  const u64 turns = launches.total(s.n);
  if (launches.levels != 0)
    return {.streams = streams, .call_turns = turns, .call_size = s.n, .launches = launches};
  if (s.calls == 1 || turns * streams == s.n) return {.streams = streams};
  return {.streams = streams, .call_turns = turns, .call_size = s.n};
}

std::string call_of(const Sampling& s) {
  return fmt::format(R"({}({}, device="cuda"{}))", function_of(s), s.n,
                     s.draw == DrawKind::uniform_double ? ", dtype=torch.float64" : "");
}

std::string replay(const Sampling& s, u64 call, u64 element) {
  const u64 offset = s.offset + call * launches_of(s).total(s.n) * words_of(s);
  const std::string skip =
      fmt::format("torch.cuda.init(); torch.cuda.default_generators[0].set_offset({}); ", offset);
  return fmt::format("torch.manual_seed({}); {}{}[{}]", s.seed, offset == 0 ? "" : skip, call_of(s),
                     element);
}

}  // namespace

Library torch_library() {
  Library library = array_library();
  library.name = "torch";
  library.function = "torch.rand";
  library.generator = generator_of<Philox>;
  library.needs_size = library.takes_calls = true;
  library.grid_from = Library::GridFrom::user_or_gpu;
  library.draw = draw_for;
  library.complete = check;
  library.lattice = lattice_of;
  library.call = call_of;
  library.replay = replay;
  return library;
}

}  // namespace rngcount
