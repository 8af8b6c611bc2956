#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "common/catch.hpp"
#include "common/curand_host.hpp"
#include "common/random_jobs.hpp"
#include "library/library.hpp"
#include "rng/inverse.hpp"
#include "support/error.hpp"

namespace rngcount::test {
namespace {

std::vector<u32> words_at(Generator generator, const Streams& streams, u64 stream, u64 word,
                          std::size_t count) {
  std::vector<u32> words(count);
  with_generator(generator, [&]<class G>(G) {
    G state = state_at<G>(streams, stream, word);
    std::ranges::generate(words, [&] { return state.next(); });
  });
  return words;
}

}  // namespace

TEST_CASE("every generator has known answers, and gives them") {
  const char* const root = std::getenv("RNGCOUNT_SOURCE_DIR");
  std::ifstream file(std::string(root != nullptr ? root : RNGCOUNT_SOURCE_DIR) +
                     "/tests/data/words.csv");
  std::string line;
  REQUIRE(getline(file, line));
  std::set<Generator> checked;
  while (getline(file, line)) {
    CAPTURE(line);
    std::ranges::replace(line, ',', ' ');
    std::istringstream fields(line);
    std::string spelling;
    Streams streams;
    fields >> spelling >> streams.seed >> streams.subsequence >> streams.offset >> std::hex;
    const Generator generator = named<Generator>(spelling).value();
    std::vector<u32> known(6);
    for (u32& word : known) fields >> word;
    CHECK(words_at(generator, streams, 0, 0, known.size()) == known);
    checked.insert(generator);
  }
  CHECK(checked.size() == every<Generator>().size());
}

TEST_CASE("skipping ahead equals stepping, and cuRAND's own code") {
  Dice dice(1);
  for (const Generator generator : every<Generator>()) {
    for (int trial = 0; trial < 30; ++trial) {
      const Streams streams{
          dice.pick({0, dice.any(), ~u64{0}}), dice.pick({0, 0xFFFFFFFE, dice.any() >> 14}),
          dice.pick({0, 3, (u64{1} << 34) - 5, dice.any() / 2, ~u64{999}}), dice.one_in(3)};
      const u64 stream = dice.below(5);
      const u64 skipped = dice.below(900);
      CAPTURE(name(generator), trial);
      const std::vector<u32> stepped = words_at(generator, streams, stream, 0, skipped + 8);
      const std::vector<u32> jumped = words_at(generator, streams, stream, skipped, 8);
      CHECK(std::equal(jumped.rbegin(), jumped.rend(), stepped.rbegin()));
      CHECK(jumped == oracle_words(generator, streams, stream, skipped, 8));
    }
  }
}

TEST_CASE("chosen words are traced back to their Philox position") {
  Dice dice(2);
  int whole_blocks = 0;
  for (std::size_t trial = 0; trial < 200; ++trial) {
    const u64 seed = dice.any();
    std::vector<u32> words(trial % 4 + 1);
    std::ranges::generate(words, [&] { return low_half(dice.pick({0, 0xFFFFFFFF, dice.any()})); });
    const std::optional<Place> at = find_words(seed, words);
    REQUIRE((at || words.size() == 4));
    if (!at) continue;
    whole_blocks += words.size() == 4 ? 1 : 0;
    CHECK(oracle_words(generator_of<Philox>, {seed, at->stream, at->turn}, 0, 0, words.size()) ==
          words);
  }
  CHECK(whole_blocks > 0);
}

TEST_CASE("a lattice gives each sample one place") {
  const Lattice lattices[] = {{.streams = 7},
                              {.streams = 5, .run = 4, .first = 23},
                              {.streams = 3, .call_turns = 4, .call_size = 2},
                              {.streams = 3, .call_turns = 8, .call_size = 13}};
  for (const Lattice& lattice : lattices) {
    for (u64 index = 0; index < 200; ++index) {
      const Place at = lattice.place(index);
      REQUIRE(at.stream < lattice.streams);
      REQUIRE(lattice.is_sample(at));
      REQUIRE(lattice.index(at) == index);
    }
    if (lattice.call_turns == 0) continue;
    u64 samples = 0;
    for (u64 k = 0; k < 3 * lattice.call_turns * lattice.streams; ++k)
      samples += lattice.is_sample({k % lattice.streams, k / lattice.streams}) ? 1 : 0;
    CHECK(samples == 3 * lattice.call_size);
  }
}

TEST_CASE("a halving finds the parts that cutting in two, again and again, gives") {
  const auto measure = [](u64 size) { return size * size + 1; };
  for (u64 most = 1; most < 8; ++most) {
    for (u64 size = 1; size < 70; ++size) {
      const Halving cuts = Halving::until(size, most).measured(size, measure);
      u64 first = 0, start = 0;
      for (std::vector<u64> left{size}; !left.empty();) {
        const u64 part = left.back();
        left.pop_back();
        if (part > most) {
          left.insert(left.end(), {part - part / 2, part / 2});
          continue;
        }
        for (const Halving::Part found :
             {cuts.part_of(size, first), cuts.part_of(size, first + part - 1),
              cuts.part_at(size, start), cuts.part_at(size, start + measure(part) - 1)})
          REQUIRE(std::array{found.first, found.size, found.start} ==
                  std::array{first, part, start});
        first += part;
        start += measure(part);
      }
      CHECK(cuts.total(size) == start);
    }
  }
}

TEST_CASE("streams have room up to position 2^64 exactly") {
  const auto at_the_end = [](u64 n) {
    return resolve({.n = n, .grid = Grid{1, 3}, .offset = ~u64{3}});
  };
  CHECK_NOTHROW(at_the_end(12).check_room(1, 1));
  CHECK_THROWS_AS(at_the_end(13).check_room(1, 1), UsageError);
  CHECK_NOTHROW(at_the_end(6).check_room(2, 1));
  CHECK_THROWS_AS(at_the_end(7).check_room(2, 1), UsageError);
  CHECK_NOTHROW(at_the_end(12).check_room(2, 2));
  CHECK_NOTHROW(resolve({.n = max_samples, .grid = Grid{1, 1}}).check_room(2, 1));
  CHECK_THROWS_AS(resolve({.n = max_samples, .grid = Grid{1, 1}}).check_room(3, 1), UsageError);
}

TEST_CASE("the last thread may have the last subsequence, and no later one") {
  for (const Generator generator : curand_generators()) {
    const u64 last = last_subsequence(generator);
    SamplingOptions options{.n = 1, .generator = generator, .grid = Grid{1, 3}};
    options.subsequence = last - 2;
    CHECK(resolve(options).streams().subsequence_of(2) == last);
    options.subsequence = last - 1;
    CHECK_THROWS_AS(resolve(options), UsageError);
  }
}

TEST_CASE("the degenerate seeds are those that zero a component of MRG32k3a") {
  const auto zero = [](const auto& part) { return (part.x[0] | part.x[1] | part.x[2]) == 0; };
  const u64 halves[] = {0, 1, Mrg32k3a::First::modulus, Mrg32k3a::Second::modulus};
  int degenerate = 0;
  for (const u64 high : halves) {
    for (const u64 low : halves) {
      const u64 seed = (high << 32 | low) ^ Mrg32k3a::seed_salt;
      const Mrg32k3a state = Mrg32k3a::seeded(seed);
      const bool stuck = zero(state.first) || zero(state.second);
      degenerate += stuck ? 1 : 0;
      CHECK(resolve({.seed = seed, .n = 1, .generator = generator_of<Mrg32k3a>})
                .degenerate_seed()
                .has_value() == stuck);
    }
  }
  CHECK(degenerate == 7);
}

}  // namespace rngcount::test
