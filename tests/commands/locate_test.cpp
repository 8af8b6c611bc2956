// `draw`, `find` and `force`: single samples, checked against cuRAND's own code.
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <sstream>

#include "commands/harness.hpp"
#include "common/catch.hpp"
#include "common/curand_host.hpp"

#if RNGCOUNT_HAS_CUDA
#include <curand.h>
#endif

namespace rngcount::test {
namespace {

using Texts = std::vector<std::string>;

Texts words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::vector<u32> raw_draw(const std::string& options) {
  const Outcome outcome = run("draw --format raw " + options);
  REQUIRE(outcome.status == 0);
  std::vector<u32> values(outcome.out.size() / sizeof(u32));
  std::memcpy(values.data(), outcome.out.data(), outcome.out.size());
  return values;
}

// The raw words that come next after a row's `curand_init`.
std::vector<u32> words_at(const Record& row, std::size_t count) {
  return oracle_words(named<Generator>(row["gen"]).value(),
                      {row.whole("seed"), row.whole("subsequence"), row.whole("offset")}, 0, 0,
                      count);
}

float uniform(const Record& row, u32 raw) {
  if (row["gen"] == "mrg32k3a") return static_cast<float>(raw * 2.3283065498378288e-10);
  return static_cast<float>(raw) * 0x1p-32F + 0x1p-33F;
}

float float_of(const std::string& hex) {
  return std::bit_cast<float>(static_cast<u32>(std::stoul(hex, nullptr, 16)));
}

}  // namespace

TEST_CASE("draw gives the known bit patterns") {
  for (const std::string& backend : backends()) {
    for (const Record& row : known_answers("draws")) {
      for (const std::string kernel : {"fast", "reference"}) {
        if (backend == "gpu" && kernel == "reference") continue;
        const std::string line = fmt::format(
            "draw --n 6 --grid 1x1 --gen {} --seed {} --subsequence {} --offset {} --value '{}()' "
            "--backend {} --kernel {}",
            row["gen"], row["seed"], row["subsequence"], row["offset"], row["call"], backend,
            kernel);
        CAPTURE(line);
        const Texts bits = run_json(line).column("bits");
        const Texts known = words_of(row["first_six_bit_patterns"]);
        if (backend == "gpu" || row["call"] != "curand_normal") {
          CHECK(bits == known);
          continue;
        }
        for (std::size_t k = 0; k < known.size(); ++k)
          CHECK(float_of(bits.at(k)) == Approx(float_of(known[k])).margin(1e-5));
      }
    }
  }
}

TEST_CASE("draw deals samples to threads as a grid-stride loop does") {
  const Texts values = words_of(run("draw --gen xorwow --seed 1234 --n 32 -q").out);
  REQUIRE(values.size() == 32);
  const auto digits = [&](std::size_t k) { return fmt::format("{:.6g}", std::stod(values[k])); };
  CHECK(Texts{digits(0), digits(1), digits(2), digits(3), digits(31)} ==
        Texts{"0.145468", "0.820181", "0.550399", "0.29483", "0.935035"});

  // More than one batch of output.
  constexpr std::size_t threads = 21, rows = 200'001;
  for (const std::string& backend : backends()) {
    const std::vector<u32> all = raw_draw(fmt::format(
        "--value w --grid 3x7 --offset 3 --n {} --backend {}", threads * rows, backend));
    REQUIRE(all.size() == threads * rows);
    for (const std::size_t thread : {0, 13, 20}) {
      std::vector<u32> own;
      for (std::size_t k = thread; k < all.size(); k += threads) own.push_back(all[k]);
      CHECK((own == oracle_words(generator_of<Philox>, {0, 0, 3}, thread, 0, rows)));
    }
  }
}

TEST_CASE("raw output without --n ends with the streams") {
  CHECK(raw_draw("--value w --grid 1x1 --offset 0xfffffffffffffffe") ==
        oracle_words(generator_of<Philox>, {0, 0, ~u64{1}}, 0, 0, 2));
  CHECK(raw_draw("--value z --grid 1x3 --offset 0xfffffffffffffffb --backend cpu").size() == 12);
  CHECK(run("draw --format raw --value d --n 5").out.size() == 40);
  CHECK(run("draw --n 2 --value 'sqrtf(-u)' --fields value,bits --format csv --no-header").out ==
        "nan,7fffffff\nnan,7fffffff\n");
}

#if RNGCOUNT_HAS_CUDA
TEST_CASE("the curand-host layout is cuRAND's host API") {
  const std::pair<std::string, curandRngType_t> kinds[] = {
      {"philox", CURAND_RNG_PSEUDO_PHILOX4_32_10},
      {"xorwow", CURAND_RNG_PSEUDO_XORWOW},
      {"mrg32k3a", CURAND_RNG_PSEUDO_MRG32K3A}};
  constexpr std::size_t n = 300'001;
  for (const auto& [gen, kind] : kinds) {
    for (const u64 offset : {u64{0}, u64{262'147}, (u64{1} << 40) + 4098}) {
      curandGenerator_t generator = nullptr;
      REQUIRE(curandCreateGeneratorHost(&generator, kind) == CURAND_STATUS_SUCCESS);
      curandSetPseudoRandomGeneratorSeed(generator, 77);
      curandSetGeneratorOffset(generator, offset);
      std::vector<u32> words(n);
      std::vector<float> uniforms(n);
      CHECK(curandGenerate(generator, words.data(), n) == CURAND_STATUS_SUCCESS);
      CHECK(curandGenerateUniform(generator, uniforms.data(), n) == CURAND_STATUS_SUCCESS);
      curandDestroyGenerator(generator);
      for (const std::string& backend : backends()) {
        const auto options = [&, &gen = gen](u64 from) {
          return fmt::format(
              "--layout curand-host --seed 77 --gen {} --n {} --offset {} --backend {}", gen, n,
              from, backend);
        };
        CAPTURE(options(offset));
        CHECK((raw_draw(options(offset) + " --value w") == words));
        CHECK(std::ranges::equal(raw_draw(options(offset + n)), uniforms, {}, {},
                                 [](float u) { return std::bit_cast<u32>(u); }));
        CHECK(run_json(options(offset + n) + " --where 'u < 0.25f'").row().real("count") ==
              std::ranges::count_if(uniforms, [](float u) { return u < 0.25F; }));
      }
    }
  }
}
#endif

TEST_CASE("the torch and cupy layouts give what those libraries gave") {
  for (const std::string& backend : backends()) {
    for (const Record& row : known_answers("libraries")) {
      const u64 n = row.whole("n");
      if (backend == "cpu" && sanitized && n > 100'000'000) continue;
      const u64 call = row.whole("calls_before");
      const std::string options =
          fmt::format("--layout {} --seed {} --n {} --calls {} --backend {}",
                      row["library"] == "torch.rand" ? "torch --grid 1056x256" : "cupy",
                      row["seed"], n, call + 1, backend);
      CAPTURE(options);
      const Outcome found = run_json("find --limit all " + options);
      CHECK(run_json(options).row().whole("count") == found.rows.size());
      Texts elements;
      for (const Record& hit : found.rows) {
        CHECK(hit["bits"] == "00000000");
        if (hit.whole("call") == call) elements.push_back(hit["element"]);
      }
      CHECK(elements.size() == row.whole("count"));
      elements.resize(std::min<std::size_t>(elements.size(), 6));
      CHECK(elements == words_of(row["first_indices"]));
      // A table keeps the expression, and so the compiled kernel, the same for every row.
      const Scratch scratch;
      const std::string table = scratch.write("first", std::to_string(call * n));
      CHECK(run_json("find --limit 4 --where 'i >= k[0]' --table k:long=" + table + " " + options)
                .column("bits") == words_of(row["first_four_bit_patterns"]));
    }
  }
}

TEST_CASE("each call of torch.rand starts on a fresh Philox block") {
  constexpr u64 threads = 512, calls = 5;
  for (const std::string& backend : backends()) {
    for (const u64 n : {1, 300, 513, 2048, 2049, 5000}) {
      const u64 advance = (n + 4 * threads - 1) / (4 * threads) * 4;
      std::vector<u32> words;
      for (u64 k = 0; k < calls * n; ++k) {
        words.push_back(oracle_words(generator_of<Philox>, {9, 0, k / n * advance}, k % n % threads,
                                     k % n / threads, 1)[0]);
      }
      const std::string options = fmt::format(
          "--layout torch --grid 2x256 --seed 9 --n {} --calls {} --backend {}", n, calls, backend);
      CAPTURE(options);
      CHECK((raw_draw("--value w " + options) == words));
      CHECK(run_json("--where 'w < 1u << 31' " + options).row().real("count") ==
            std::ranges::count_if(words, [](u32 word) { return word < 1U << 31; }));
    }
  }
  CHECK(run_json("find --layout torch --grid 2x256 --n 2049 --calls 3 --where 'i == 4100'")
            .row()["line"] ==
        "torch.manual_seed(0); torch.cuda.init(); torch.cuda.default_generators[0].set_offset(16); "
        "torch.rand(2049, device=\"cuda\")[2]");
}

TEST_CASE("find's curand_init makes each hit the next draw") {
  for (const std::string& backend : backends()) {
    for (const std::string gen : {"philox", "xorwow", "mrg32k3a"}) {
      for (const std::string stream :
           {"--grid 5x7 --subsequence 9", "--layout seed-plus-id", "--layout curand-host"}) {
        const std::string options =
            fmt::format("--gen {} --seed 5 --offset 7 --n 3e6 --where 'u < 3e-6f' --backend {} {}",
                        gen, backend, stream);
        CAPTURE(options);
        const Outcome found = run_json("find --limit all " + options);
        CHECK(found.status == 0);
        CHECK(found.rows.size() == run_json(options).row().whole("count"));
        for (const Record& hit : found.rows)
          CHECK(uniform(hit, words_at(hit, 1)[0]) == float_of(hit["bits"]));
      }
    }
  }
}

TEST_CASE("find says which hits need the cached normal") {
  const Outcome found = run_json("find --where 'z > 3' --grid 1x3 --offset 1 --limit 20");
  REQUIRE(found.rows.size() == 20);
  for (const Record& hit : found.rows) {
    const std::vector<u32> words = words_at(hit, 2);
    const double radius = std::sqrt(-2 * std::log(uniform(hit, words[0])));
    const double angle = 2 * std::numbers::pi * uniform(hit, words[1]);
    CHECK(hit.whole("skip") == hit.whole("index") / 3 % 2);
    CHECK(hit.real("value") ==
          Approx(radius * (hit["skip"] == "1" ? std::cos(angle) : std::sin(angle))).margin(1e-4));
  }
}

TEST_CASE("find lists hits in order, and says when it stopped early") {
  for (const std::string& backend : backends()) {
    Texts indices;
    const std::vector<u32> words = raw_draw("--value w --n 700000");
    for (std::size_t k = 0; k < words.size(); ++k) {
      if (words[k] % 2 != 0) indices.push_back(std::to_string(k));
    }
    const std::string line = "find --where 'w & 1' --n 700000 --backend " + backend;
    CHECK((words_of(run(line + " --limit all -q").out) == indices));
    const Outcome few = run_json(line + " --limit 3");
    CHECK(few.column("index") == Texts(indices.begin(), indices.begin() + 3));
    CHECK(few.summary["stopped_early"] == "true");
  }
  CHECK_THAT(run("find --where 'w & 1'").out, mentions("there may be more"));
  CHECK(run("find --n 1000").status == 1);
  CHECK(run("find --n 0").status == 1);
  CHECK_THAT(run("find --n 1e18 --where 'u == 0'").out, mentions("never holds"));
  CHECK(run("find --n 9223372036854775807 --where 'u < 0.5f' --limit 1 -q").out == "0\n");
  CHECK(run("find --where 'i == 7' --n 9 --value 'i * 2' --fields value --no-header").out ==
        "14\n");
  // A fault counts only if it comes before the last hit that was asked for.
  CHECK(run("find --where '10 / (5 - i) > 0' --limit 5").status == 0);
  CHECK_THAT(run("find --where '10 / (5 - i) > 0' --limit 6").err, mentions("at sample 5 "));
}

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

TEST_CASE("draw and find show the bits of a NaN that is only moved") {
  for (const std::string& backend : backends()) {
    const std::string options =
        " --n 1 --backend " + backend + " --value '__uint_as_float(0xff800001 + i)";
    CHECK(run_json("draw" + options + "'").row()["bits"] == "ff800001");
    CHECK(run_json("find --where true" + options + "'").row()["bits"] == "ff800001");
    CHECK(run_json("draw" + options + " * 2'").row()["bits"] == "7fffffff");
  }
}

}  // namespace rngcount::test
