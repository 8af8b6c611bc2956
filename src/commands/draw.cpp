#include <cstring>

#include "commands/commands.hpp"
#include "commands/sample_records.hpp"
#include "graph/moved_bits.hpp"

namespace rngcount {
namespace {

// Copies a tile's values, each a T, to their places among the samples from `begin` on.
template <class T>
void scatter(const Lattice& lattice, const Tile& tile, const std::byte* values, u64 begin,
             std::byte* out) {
  const auto place = [&](u64 turn) {
    return out + (lattice.index({tile.stream_begin, turn}) - begin) * sizeof(T);
  };
  if (lattice.run == 1 && lattice.call_turns == 0 && tile.width() == lattice.streams) {
    std::memcpy(place(tile.turn_begin), values, tile.size() * sizeof(T));
    return;
  }
  const u64 stride = lattice.run * sizeof(T);
  for (u64 turn = tile.turn_begin; turn < tile.turn_end;
       ++turn, values += tile.width() * sizeof(T)) {
    // The samples of a turn are in its first streams, and a turn of padding has none.
    const u64 width = samples_in(lattice, Tile{tile.stream_begin, tile.stream_end, turn, turn + 1});
    if (width == 0) continue;
    std::byte* const first = place(turn);
    if (stride == sizeof(T)) {
      std::memcpy(first, values, width * sizeof(T));
      continue;
    }
    for (u64 k = 0; k < width; ++k)
      std::memcpy(first + k * stride, values + k * sizeof(T), sizeof(T));
  }
}

// Under --init a stream may start anywhere, so it is given more words than anyone can read.
constexpr u64 words_under_init = u64{1} << 50;

// Without --n, raw output goes on for as long as the streams do.
Sampling endless(Sampling sampling, const Program& program) {
  using Wide = unsigned __int128;
  const StepPlan step(program, sampling.generator);
  const bool counts_samples = library_of(sampling.layout).offset_counts_samples;
  const u64 start = counts_samples ? sampling.offset : sampling.streams().offset;
  const Wide words = sampling.init ? Wide{words_under_init} : Wide{~start} + 1;
  const Wide steps = words / std::max(step.words, 1U);
  const u64 streams = counts_samples ? 1 : sampling.grid.size();
  sampling.n = static_cast<u64>(std::min<Wide>(steps * step.turns * streams, max_samples));
  return sampling;
}

}  // namespace

Exit draw(Session& session) {
  const Request& request = session.request;
  const bool raw = request.output.format == Format::raw;
  Entry entry = session.sweep({.n = raw ? 0U : 10U, .value = "u"})[0];
  std::optional<SampleRecords> records;
  if (!raw) records.emplace(request, entry);

  Program program = *entry.plan.program;
  const bool unending = raw && request.sizes.empty();
  const Sampling sampling = unending ? endless(entry.spec.sampling, program) : entry.spec.sampling;
  if (unending) {
    // The sweep checked the starts of no thread, since it knew of no sample.
    session.inits.shared_draws(sampling, program);
    const std::optional<u64> seed = sampling.degenerate_seed();
    if (seed && !entry.spec.sampling.degenerate_seed()) warn(degeneracy_of(*seed));
  }
  // A draw is never NaN, so its bits need no care.
  const bool is_draw = program.graph[*program.value].op == Op::draw;
  const Outputs outputs{.stored =
                            is_draw ? *program.value : MovedBits(program.graph)(*program.value)};
  // Printing takes longer than drawing on any back end, so only the math can favour a GPU.
  engine::Run run = engine::prepare(session, entry, program, outputs, sampling, {.samples = 0});
  if (unending) run.progress.total = 0;

  const std::size_t size = size_of(program.graph.type(*program.value));
  const u64 batch = raw ? u64{1} << 22 : u64{1} << 18;
  std::vector<std::byte> values(std::min(batch, sampling.samples()) * size);
  u64 begin = 0;
  RunHooks hooks;
  hooks.on_values = [&, lattice = sampling.lattice()](const Tile& tile,
                                                      std::span<const std::byte> made) {
    (size == sizeof(u32) ? scatter<u32> : scatter<u64>)(lattice, tile, made.data(), begin,
                                                        values.data());
  };
  while (begin < sampling.samples()) {
    const u64 count = std::min(batch, sampling.samples() - begin);
    if (run.all(engine::indices_between(begin, begin + count), hooks).samples < count) break;
    if (raw) print_bytes(std::span(values).first(count * size));
    for (u64 k = 0; !raw && k < count; ++k) {
      u64 bits = 0;
      std::memcpy(&bits, &values[k * size], size);
      records->write(begin + k, bits);
    }
    begin += count;
  }

  const bool partial = begin < sampling.samples();
  Record summary;
  add_provenance(summary.add("n_done", begin).add("partial", partial), entry.ran, begin);
  if (records) records->writer.finish(summary);
  return partial ? Exit::interrupted : Exit::done;
}

}  // namespace rngcount
