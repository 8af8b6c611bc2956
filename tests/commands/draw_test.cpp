// `draw`, checked against cuRAND's own code.
#include <fmt/format.h>

#include <bit>

#include "commands/harness.hpp"
#include "common/catch.hpp"
#include "common/curand_host.hpp"

#if RNGCOUNT_HAS_CUDA
#include <curand.h>
#endif

namespace rngcount::test {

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
