#include "theory/census.hpp"

#include <fmt/format.h>

#include <map>

#include "common/catch.hpp"
#include "common/random_jobs.hpp"
#include "engine/run.hpp"
#include "graph/interpreter.hpp"
#include "lang/compile.hpp"
#include "theory/ideal_normal.hpp"
#include "theory/points.hpp"

namespace rngcount::test {
namespace {

const std::vector<Generator> generators = curand_generators();

Outcomes outcomes_for(const Source& source, Generator generator) {
  return outcomes_of(compile(source), generator).value();
}

struct OnCpu {
  Request request;
  Machine machine{{}};
  Session session{request, machine};
  Entry row{.ran = {.math = "exact"}};
  CaseRunner trial = engine::aside(session, row);
};

// Raw words of a stretch for which `where` holds, by trying each.
RangeSet brute_force(const Outcomes& outcomes, Range stretch) {
  Interpreter interpreter(outcomes.program.graph);
  RangeSet found;
  for (u64 raw = stretch.first; raw <= stretch.last; ++raw) {
    interpreter.set(outcomes.raw, raw);
    interpreter.run();
    if (interpreter[*outcomes.program.where].bits != 0) append(found, {raw, raw});
  }
  return found;
}

}  // namespace

TEST_CASE("a point is the whole run of words that give one float") {
  Dice dice(1);
  for (const Generator generator : generators) {
    const Outcomes outcomes = outcomes_for({.where = "u > 0"}, generator);
    const Points points = Points::in_order(outcomes);
    const RangeSet all = points.covering({outcomes.domain});
    CHECK((points.raws_of(all) == RangeSet{outcomes.domain}));
    for (int trial = 0; trial < 2000; ++trial) {
      const u64 power = u64{1} << dice.between(26, 32);
      const u64 raw =
          std::min(outcomes.domain.last,
                   dice.one_in(2) ? dice.between(power / 2, power) : power + dice.below(600) - 300);
      const RangeSet point = points.covering({{raw, raw}});
      const Range run = points.raws_of(point).at(0);
      const float u = uniform_of(generator, raw);
      if (u <= 0x1p-7F) continue;
      CAPTURE(name(generator), raw);
      REQUIRE(uniform_of(generator, run.first - 1) < u);
      REQUIRE(uniform_of(generator, run.first) == u);
      REQUIRE(uniform_of(generator, run.last) == u);
      REQUIRE((run.last == outcomes.domain.last || uniform_of(generator, run.last + 1) > u));
    }
  }
}

TEST_CASE("the weights of all points add up to the generator's outputs") {
  OnCpu cpu;
  for (const Generator generator : {generator_of<Philox>, generator_of<Mrg32k3a>}) {
    const Outcomes outcomes = outcomes_for({.value = "u / 0"}, generator);
    CHECK(value_census(outcomes, cpu.trial).value().infinite == outcomes.domain.size());
  }
  const Outcomes periodic =
      outcomes_for({.value = "(w % 1000 + (w & 5) + 1) / 0.0"}, generator_of<Philox>);
  CHECK_FALSE(Points::fewest(periodic).ordered());
  CHECK(value_census(periodic, cpu.trial).value().infinite == u64{1} << 32);
}

TEST_CASE("a census equals brute force") {
  Dice dice(2);
  OnCpu cpu;
  for (int trial = 0; trial < 90; ++trial) {
    const Generator generator = generators[trial % generators.size()];
    const Range raws = raw_words(generator);
    const u64 first =
        dice.pick({raws.first, (1 << 25) - 5000, raws.last - 10'000, dice.between(1, 4e9)});
    const Range stretch{first, first + 10'000};
    const std::string tests[] = {
        fmt::format("__float_as_uint(u) % {} == 1", dice.between(2, 40)),
        fmt::format("(long)(u * {}.0) % 3 != 1", dice.between(1e6, 4e9)),
        fmt::format("fmodf(u * {}.0f, 1) < 0.3f", dice.between(1e3, 1e7)),
        fmt::format("w * {}u % 97 < 9", dice.between(1, 4e9)),
        fmt::format("(w ^ w >> 3) % {} == 0 || u == 1", dice.between(2, 3000))};
    const std::string where =
        fmt::format("u >= {:a}f && u <= {:a}f && ({})", uniform_of(generator, stretch.first),
                    uniform_of(generator, stretch.last), tests[dice.below(5)]);
    CAPTURE(name(generator), where);
    const Outcomes outcomes = outcomes_for({.where = where}, generator);
    // A float stands for at most 257 words.
    const RangeSet truth = brute_force(outcomes, {std::max(stretch.first, raws.first + 300) - 300,
                                                  std::min(stretch.last + 300, raws.last)});
    const u64 max_ranges = dice.pick({4, 100, 6000});
    const Census census = take_census(outcomes, partition(outcomes), max_ranges, cpu.trial);
    REQUIRE(census.words == size_of(truth));
    REQUIRE(census.ranges.size() >= std::min(max_ranges, truth.size()));
    REQUIRE(census.ranges.size() <= truth.size());
    REQUIRE(std::equal(census.ranges.begin(), census.ranges.end(), truth.begin()));
    REQUIRE((!census.complete || census.ranges.size() == truth.size()));
  }
}

TEST_CASE("a periodic predicate is counted from one period") {
  OnCpu cpu;
  for (const auto& [where, words] : {std::pair<std::string, u64>{"w & 1", u64{1} << 31},
                                     {"w % 7 == 3", 613'566'757},
                                     {"w % 7 == 4", 613'566'756},
                                     {"w % 6 == 1 && (w & 1) == 0", 0},
                                     {"((int)(w << 24) >> 8 & 1 << 30) != 0", u64{1} << 31},
                                     {"w % 2 == (w & 1)", u64{1} << 32}}) {
    const Outcomes outcomes = outcomes_for({.where = where}, generator_of<Philox>);
    CHECK(take_census(outcomes, partition(outcomes), 4, cpu.trial).words == words);
  }
}

TEST_CASE("a census of keys equals brute force") {
  OnCpu cpu;
  for (const Generator generator : generators) {
    for (const std::string key :
         {"(int)(u * 1e6f)", "(long)(u * 1e15) % 11", "w % 5", "(int)(-logf(u) * 3e5f)"}) {
      const Outcomes outcomes = outcomes_for({.where = "u > 0.99999f", .key = key}, generator);
      std::map<i64, u64> truth;
      const Range hits = brute_force(outcomes, {0xFFFF0000, outcomes.domain.last}).at(0);
      for (u64 raw = hits.first; raw <= hits.last; ++raw)
        ++truth[value_at(outcomes, *outcomes.program.key, raw).as<i64>()];
      std::map<i64, u64> found;
      const std::vector<Group> groups =
          key_census(outcomes, partition_keys(outcomes), cpu.trial).value();
      for (const Group& group : groups) found[group.key] = group.count;
      CHECK(found == truth);
    }
  }
}

TEST_CASE("a predicate of z has an ideal normal's chance") {
  const auto chance = [](const std::string& where) {
    const auto found = ideal_normal_chance(compile({.where = where}));
    return found ? std::optional(found->ideal) : std::nullopt;
  };
  CHECK(chance("z > 5").value() / 2.866515719e-7 == Approx(1).epsilon(1e-5));
  CHECK(chance("fabsf(z) < 1").value() == Approx(0.682689492));
  CHECK(chance("z * z > 9").value() == Approx(0.002699796).epsilon(1e-4));
  CHECK(chance("expf(z) > 1").value() == Approx(0.5).epsilon(1e-4));
  CHECK(chance("isnan(z)") == 0);
  for (const char* where :
       {"z > u", "z > i", "(int)(z * 1e5f) % 2 == 0", "z > 12", "z == 0", "z != 0", "half(z) > z",
        "fabsf(z - rintf(z)) < 1e-3f", "fabsf(z) < 1e-7f"}) {
    CAPTURE(where);
    CHECK_FALSE(chance(where));
  }
}

}  // namespace rngcount::test
