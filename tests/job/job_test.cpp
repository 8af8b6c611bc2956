#include "common/catch.hpp"
#include "common/random_jobs.hpp"
#include "graph/interpreter.hpp"
#include "job/bins.hpp"
#include "lang/compile.hpp"
#include "library/lower.hpp"
#include "library/programs.hpp"

namespace rngcount::test {
namespace {

// A few short ranges, often at the ends of the words.
RangeSet random_set(Dice& dice) {
  RangeSet ranges;
  for (u64 count = dice.below(4); count > 0; --count) {
    const u64 first = dice.pick({0, dice.below(50), 0xFFFFFFFF - dice.below(50), dice.any() >> 32});
    ranges.push_back({first, std::min<u64>(first + dice.below(40), 0xFFFFFFFF)});
  }
  return unite(ranges);
}

Step step_of(const std::string& where, Generator generator) {
  const Program program = compile({.where = where});
  return lower(formula_of(program, {.counted = {*program.where}}), generator).step;
}

}  // namespace

TEST_CASE("bins count every set, and their windows miss no word of one") {
  Dice dice(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Scan scan{{random_set(dice), random_set(dice), random_set(dice)}};
    const Bins bins(scan);
    std::vector<u32> words{0, 0xFFFFFFFF};
    for (const u32 edge : bins.edges()) words.insert(words.end(), {edge - 1, edge, edge + 1});

    const std::vector<Window> windows = bins.windows();
    std::vector<u64> expected(scan.sets.size());
    std::vector<u64> in_bin(bins.size());
    std::vector<u64> at_least(bins.edges().size());
    for (const u32 word : words) {
      bool wanted = false;
      for (std::size_t k = 0; k < scan.sets.size(); ++k) {
        wanted |= contains(scan.sets[k], word);
        expected[k] += contains(scan.sets[k], word) ? 1 : 0;
      }
      ++in_bin[bins.bin_of(word)];
      for (std::size_t k = 0; k < at_least.size(); ++k)
        at_least[k] += word >= bins.edges()[k] ? 1 : 0;
      REQUIRE((bins.wanted()[bins.bin_of(word)] != 0) == wanted);
      if (!wanted || windows.empty()) continue;
      REQUIRE(std::ranges::any_of(windows, [&](Window window) { return window.contains(word); }));
    }
    REQUIRE(bins.set_counts(in_bin) == expected);
    REQUIRE(Bins::from_thresholds(words.size(), at_least) == in_bin);
  }
}

TEST_CASE("one window covers both ends of the words") {
  const std::vector<Window> windows = Bins(Scan{{{{0, 9}}, {{0xFFFFFFF0, 0xFFFFFFFF}}}}).windows();
  REQUIRE(windows.size() == 1);
  CHECK(windows[0].first() == 0xFFFFFFF0);
  CHECK(windows[0].last == 9);
  CHECK(Bins(Scan{{{{0, Bins::rare_words}}}}).windows().empty());
}

TEST_CASE("a step takes the words that cuRAND's calls take") {
  const auto words_and_turns = [](const std::string& where, Generator generator) {
    const Step step = step_of(where, generator);
    return std::vector<std::size_t>{step.words, step.turns.size()};
  };
  using Sizes = std::vector<std::size_t>;
  CHECK(words_and_turns("u < w", generator_of<Philox>) == Sizes{1, 1});
  CHECK(words_and_turns("d < 1", generator_of<Philox>) == Sizes{1, 1});
  CHECK(words_and_turns("d < 1", generator_of<Xorwow>) == Sizes{2, 1});
  CHECK(words_and_turns("z < u", generator_of<Mrg32k3a>) == Sizes{4, 2});
  CHECK(words_and_turns("z < curand_normal()", generator_of<Xorwow>) == Sizes{2, 1});
}

TEST_CASE("a step's filter never drops a hit or a fault") {
  Dice dice(2);
  for (const Generator generator : curand_generators()) {
    for (const std::string where :
         {"z > 5", "fabsf(z) > 3.5f", "z < -4 && u < 0.5f", "d > 0.999999", "d < 1e-7",
          "u + curand_uniform() < 1e-3f", "u == 1 || w < 5", "7 / (w >> 8) > 3 && d < 0.5"}) {
      CAPTURE(name(generator), where);
      const Step step = step_of(where, generator);
      REQUIRE(step.filter);
      const Window window = step.filter->window;
      const Range raws = raw_words(generator);
      Interpreter interpreter(step.graph);
      int hits = 0;
      for (int trial = 0; trial < 20'000; ++trial) {
        bool passes = true;
        for (const NodeId leaf : interpreter.inputs()) {
          // Near the ends of the words or of the window, at every scale.
          const u64 near = dice.pick({0, 0, window.first(), window.last});
          const u64 step_size = dice.any() >> dice.between(32, 63);
          const u32 word = low_half(
              std::clamp<u64>(low_half(dice.one_in(2) ? near + step_size : near - step_size),
                              raws.first, raws.last));
          interpreter.set(leaf, word);
          if (step.graph[leaf].payload == step.filter->word) passes = window.contains(word);
        }
        interpreter.run();
        const bool hit = std::ranges::any_of(step.turns, [&](const Outputs& turn) {
          return interpreter[turn.counted[0]].bits != 0 ||
                 (turn.fault && interpreter[*turn.fault].bits != 0);
        });
        hits += hit ? 1 : 0;
        if (hit && !passes) FAIL("a hit lies outside the window");
      }
      CHECK(hits > 0);
    }
  }
}

}  // namespace rngcount::test
