// `force`, checked against cuRAND's own code.
#include <fmt/ranges.h>

#include "commands/replay.hpp"
#include "common/catch.hpp"

namespace rngcount::test {

TEST_CASE("force finds the smallest seed whose first sample hits") {
  for (const std::string& backend : backends()) {
    for (const auto& [gen, seed] :
         {std::pair{"philox", 16390493}, {"xorwow", 7681983}, {"mrg32k3a", 21226373}}) {
      const Outcome outcome = run_json(fmt::format("force --gen {} --backend {}", gen, backend));
      CHECK(outcome.row().real("seed") == seed);
      CHECK(uniform(outcome.row(), words_at(outcome.row(), 1)[0]) == 1);
    }
    const Outcome second =
        run_json("force --gen xorwow --seed 1000 --subsequence 4 --offset 3 --backend " + backend +
                 " --where 'auto a = curand(); auto b = curand(); a % 9 == 0 && b % 7 == 0'");
    for (u64 seed = 1000; seed <= second.row().whole("seed"); ++seed) {
      const std::vector<u32> words = oracle_words(generator_of<Xorwow>, {seed, 4, 3}, 0, 0, 2);
      CHECK((words[0] % 9 == 0 && words[1] % 7 == 0) == (seed == second.row().whole("seed")));
    }
  }
  CHECK(run_json("force --layout torch --seed 16390000").row()["line"] ==
        "torch.manual_seed(16390493); torch.rand(1, device=\"cuda\")[0]");
  CHECK_THAT(run("force --gen mrg32k3a --seed 0xAAAAAAAA55555554").err, mentions("degenerate"));
  const std::string host = " --layout curand-host --offset 1001 --where 'u < 1e-4f' -q";
  CHECK(run("--n 1 --seed " + words_of(run("force" + host).out).at(0) + host).out == "1\n");
}

TEST_CASE("force searches no seeds for a thread whose --init ignores them") {
  for (const char* init : {"1234, t, 0", "seed * t, 3, 1", "seed * blockIdx.x, threadIdx.x, 0"}) {
    CAPTURE(init);
    const std::string line = fmt::format("force -q --seed 5 --init '{}' --where ", init);
    const Outcome miss = run(line + "'u < 1e-3f'");
    CHECK(miss.status == 1);
    CHECK_THAT(miss.err, mentions("the same place under every seed"));
    CHECK(run(line + "'u >= 1e-3f'").out == "5\n");
  }
  CHECK(run("force -q --init 'seed * t, 3, 1' --element 1 --where 'u < 1e-3f'").out ==
        run("force -q --subsequence 3 --offset 1 --where 'u < 1e-3f'").out);
}

TEST_CASE("force ends where --init repeats its starts") {
  const std::pair<const char*, const char*> cases[] = {
      {"seed & 255, t, 0", "256"},
      {"(seed * 7 + t) % 1024, t, 0", "1,024"},
      {"(seed + t) % 1000, t, seed % 3", "3,000"},
      {"(short)(seed << 1) ^ (short)(seed << 1) >> 7, 0, 0", "65,536"},
      {"5, seed & 0xf0, 0", "256"}};
  for (const auto& [init, period] : cases) {
    CAPTURE(init);
    const Outcome miss = run(fmt::format("force --seed 9 --init '{}' --where 'w == 5'", init));
    CHECK(miss.status == 1);
    CHECK_THAT(miss.out, mentions(fmt::format("again after {} seeds", period)));
  }
  // Each of these starts comes late, after many seeds that a wrong period would end with.
  const std::pair<const char*, u64> late[] = {{"seed & 255", 255},
                                              {"seed % 1000", 999},
                                              {"seed >> 12 & 3", 3 << 12},
                                              {"seed / 1000 % 4", 3000},
                                              {"seed == 777", 777},
                                              {"(bool)(seed & 64)", 64},
                                              {"seed * seed % 1009", 500},
                                              {"(1 << seed) & 512", 9},
                                              {"(seed & 1) + seed / 50 * 2", 51},
                                              {"(int)(seed * 0.01) & 1", 100}};
  for (const auto& [rule, seed] : late) {
    const std::string init = fmt::format("--init '{}, 0, 0'", rule);
    CAPTURE(init);
    const std::string word =
        words_of(run(fmt::format("draw -q --value w --seed {} {}", seed, init)).out).at(0);
    CHECK(run(fmt::format("force -q --where 'w == {}u' {}", word, init)).out ==
          fmt::format("{}\n", seed));
  }
}

TEST_CASE("force --element finds the first seed of a sweep that has a hit there") {
  const std::string cases[] = {
      "--gen xorwow --grid 3x5 --offset 2 --subsequence 9 --where 'u < 0.02f'",
      "--gen xorwow --grid 1x7 --where 'd < 0.05 && t == i % 7'",
      "--gen mrg32k3a --grid 2x3 --where 'z > 2'",
      "--grid 2x3 --where 'z > 1 && u < 0.2f'",
      "--layout seed-plus-id --grid 4x4 --where 'u < 0.02f'",
      "--gen xorwow --grid 4x4 --init 'seed * 3 + blockIdx.x, threadIdx.x, t' --where 'z > 2'",
      "--layout curand-host --offset 6 --where 'u < 0.02f'",
      "--layout torch --grid 1x256 --where 'u < 0.02f'"};
  for (const std::string& backend : backends()) {
    for (const std::string& options : cases) {
      for (const u64 element : {0, 7, 19, 1030}) {
        const std::string line = fmt::format("{} --backend {}", options, backend);
        CAPTURE(line, element);
        const u64 seed = run_json(fmt::format("force --seed 3 --element {} {}", element, line))
                             .row()
                             .whole("seed");
        // The last option is --where, so this adds to its expression.
        const std::string there = fmt::format(
            "{} && i == {}' --backend {}", options.substr(0, options.size() - 1), element, backend);
        std::vector<std::string> expected(seed - 3, "0");
        expected.emplace_back("1");
        CHECK(
            words_of(run(fmt::format("-q --seed 3..{} --n {} {}", seed, element + 1, there)).out) ==
            expected);
      }
    }
  }
}

#if RNGCOUNT_HAS_CUDA
TEST_CASE("force --element refuses code whose draws vary") {
  const Outcome outcome =
      run("force --element 70 --where 'int k = 0; while (curand(&state) & 1) ++k; k > 2'");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, mentions("--subsequence T"));
}
#endif

TEST_CASE("force says no when no seed will do") {
  for (const std::string where : {"u == 0", "z > 7", "i == 5", "w % 4 * 2 == 1"}) {
    const Outcome outcome = run("force --backend cpu --where '" + where + "'");
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.out, mentions("never holds"));
  }
  const Outcome last = run("force --seed 0xfffffffffffffff0");
  CHECK(last.status == 1);
  CHECK_THAT(last.out, mentions("lower --seed"));
}

TEST_CASE("force --words inverts Philox") {
  for (const std::vector<u32>& words :
       {std::vector<u32>{0xffffffff, 0xffffffff, 0}, {0}, {5, 0x80000000}}) {
    const Outcome outcome =
        run_json(fmt::format("force --seed 7 --words {}", fmt::join(words, ",")));
    CHECK(outcome.row()["seed"] == "7");
    CHECK(words_at(outcome.row(), words.size()) == words);
  }
  const Outcome beyond = run("force --words 1,2,3,4");
  CHECK(beyond.status == 1);
  CHECK_THAT(beyond.out, mentions("--seed 4"));
  CHECK(words_at(run_json("force --words 1,2,3,4 --seed 4").row(), 4) ==
        std::vector<u32>{1, 2, 3, 4});
}

}  // namespace rngcount::test
