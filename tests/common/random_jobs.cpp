#include "common/random_jobs.hpp"

#include <fmt/format.h>

namespace rngcount::test {
namespace {

Tile random_tile(Dice& dice, u64 places) {
  const u64 width = dice.pick({1, dice.between(2, 70), dice.between(2, 70), dice.between(60, 520),
                               64 * dice.between(1, 9), dice.between(500, 1100)});
  const u64 most = std::max<u64>(places / width, 1);
  const u64 height = dice.pick({1, dice.between(1, 12), dice.between(1, most), most});
  const u64 stream = dice.pick({0, dice.below(1000), dice.below(u64{1} << 24)});
  const u64 turn = dice.pick({0, dice.below(10), dice.below(u64{1} << 36)});
  return {stream, stream + width, turn, turn + height};
}

// The block number, the subsequence or the seed often carries into its high half inside the tile.
Streams random_streams(Dice& dice, Generator generator, const Tile& tile, u64 words, u64 turns) {
  constexpr u64 two_32 = u64{1} << 32;
  const u64 some_stream = tile.stream_begin + dice.below(tile.width());
  const u64 some_word = (tile.turn_begin + dice.below(tile.height())) / turns * words;
  const u64 room = 0 - divide_up(tile.turn_end, turns) * words;
  const u64 top_subsequence = last_subsequence(generator) + 1;
  Streams streams;
  streams.seed_per_stream = dice.one_in(4);
  streams.seed = dice.pick({0, dice.any(), dice.any(), two_32 - some_stream, 0 - some_stream});
  if (generator == generator_of<Mrg32k3a> && dice.one_in(6)) {
    // Both components are zero, or one of them is.
    streams.seed = Mrg32k3a::seed_salt ^
                   dice.pick({0, 0, Mrg32k3a::First::modulus, Mrg32k3a::Second::modulus});
  }
  streams.subsequence =
      dice.pick({0, 0, dice.below(5000), two_32 - some_stream, top_subsequence - tile.stream_end});
  streams.offset = dice.pick({0, 0, dice.below(9), dice.below(u64{1} << 50), room,
                              (u64{1} << 50) - some_word + dice.below(4)});
  if (!streams.seed_per_stream && streams.offset >= 4 && dice.one_in(3)) {
    streams.early_streams = dice.pick({some_stream, tile.stream_begin, tile.stream_begin + 512});
    streams.early_words = dice.pick({1, 4});
  }
  return streams;
}

// Each argument is that of the stream without the rule, or moves with the thread in steps of some
// size. Offsets that move by odd steps leave Philox's streams at all phases of their blocks.
std::shared_ptr<const Init> random_init(Dice& dice) {
  InitFormula formula;
  Graph& graph = formula.graph;
  const NodeId t = graph.cast(graph.leaf(Op::thread, Type::i64), Type::u64);
  const auto moving = [&](u64 mask) {
    const u64 step = dice.pick({0, 1, 4, dice.below(100), dice.any()});
    return graph.apply(
        Op::bit_and, {graph.apply(Op::multiply, {t, graph.constant(step)}), graph.constant(mask)});
  };
  const NodeId seed = graph.apply(Op::add, {graph.leaf(Op::variable, Type::u64), moving(~u64{0})});
  formula.arguments = {seed, moving((u64{1} << 51) - 1), moving((u64{1} << 50) - 1)};
  formula.divides_by_zero = graph.constant(false);
  return std::make_shared<const Init>(std::move(formula));
}

Lattice random_lattice(Dice& dice, const Tile& tile, bool padding) {
  Lattice lattice{.streams = tile.stream_end + dice.pick({0, dice.below(100)})};
  if (padding && dice.one_in(4)) {
    lattice.call_turns = 4 * dice.between(1, 3);
    lattice.call_size = dice.below(lattice.call_turns) * lattice.streams + tile.stream_begin +
                        dice.between(1, tile.width());
  } else if (dice.one_in(4)) {
    lattice.run = dice.pick({1, 4});
    lattice.first = dice.below(lattice.index({tile.stream_begin, tile.turn_begin}) + 1);
  }
  return lattice;
}

std::string describe(const Case& test) {
  const auto& [job, tile] = test;
  return fmt::format(
      "{}{}, seed {}{}, subsequence {}, offset {}; streams {} to {} of {}, turns {} to {}; run {}, "
      "call turns {}",
      name(job.generator), job.init ? " under a rule" : "", job.streams.seed,
      job.streams.seed_per_stream ? " plus stream" : "", job.streams.subsequence,
      job.streams.offset, tile.stream_begin, tile.stream_end, job.lattice.streams, tile.turn_begin,
      tile.turn_end, job.lattice.run, job.lattice.call_turns);
}

}  // namespace

Case random_case(Dice& dice, u64 places, u64 words, u64 turns, bool padding) {
  Case test;
  test.tile = random_tile(dice, places);
  test.job.generator = nth_generator(dice.any());
  test.job.streams = random_streams(dice, test.job.generator, test.tile, words, turns);
  test.job.lattice = random_lattice(dice, test.tile, padding);
  if (traits_of(test.job.generator).curand_state != nullptr && dice.one_in(5)) {
    test.job.init = random_init(dice);
    test.job.streams.early_streams = 0;
    test.job.streams.rule = test.job.init.get();
    test.job.streams.offset = dice.pick({0, 0, dice.below(9)});
  }
  return test;
}

std::string run_case(const Backends& backends, const Case& test, Dice& dice,
                     const std::function<std::string(Tally&)>& judge) {
  // The streams just before the tile's, or a corner of it.
  Tile other = test.tile;
  if (other.stream_begin >= 512 && other.height() < 100 && dice.one_in(2)) {
    other.stream_end = other.stream_begin;
    other.stream_begin -= 512;
  } else {
    other.stream_begin += dice.below(other.width());
    other.turn_begin += dice.below(other.height());
  }
  const std::atomic<bool> stop{false};
  for (Backend* const backend : backends) {
    const auto workers = backend->workers(test.job);
    workers[0]->run(other, stop);
    auto tally = workers[0]->run(test.tile, stop);
    if (const std::string wrong = tally ? judge(*tally) : "no tally"; !wrong.empty()) {
      return fmt::format("{} on {}: {}", wrong, backend->description(), describe(test));
    }
  }
  return {};
}

}  // namespace rngcount::test
