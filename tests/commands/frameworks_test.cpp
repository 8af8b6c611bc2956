// The layouts of PyTorch, CuPy, Triton, JAX, Numba and cuRAND's host API, against what they gave.
#include <fmt/ranges.h>

#include "commands/harness.hpp"
#include "common/catch.hpp"

#if RNGCOUNT_HAS_CUDA
#include <curand.h>
#endif

namespace rngcount::test {
namespace {

bool are_close(float a, float b) { return std::abs(a - b) <= 1e-5F; }

u64 words_where(const std::string& layout, const std::string& where) {
  return run_json(fmt::format("exact --layout {} --where '{}'", layout, where))
      .row()
      .whole("words");
}

}  // namespace

TEST_CASE("each library's layout gives what that library gave") {
  const Scratch scratch;
  for (const std::string& backend : backends()) {
    for (const Record& row : known_answers("frameworks")) {
      const u64 n = row.whole("n");
      if (backend == "cpu" && sanitized && n > 10'000) continue;
      const std::string options = fmt::format("{} --n {} --backend {}", row["options"], n, backend);
      const std::string value = " --value " + row["value"],
                        where = " --where '" + row["where"] + "'";
      CAPTURE(row["call"], options);
      CHECK(run_json(options + where).row()["count"] == row["count"]);
      CHECK(run_json("find --limit 6 " + options + where + value).column("index") ==
            words_of(row["first_indices"]));

      // A table keeps the expression, and so the compiled kernel, the same for every row.
      const std::string ends = " --where 'i < 4 || i == last[0]' --table last:long=" +
                               scratch.write("last", std::to_string(n - 1));
      const Texts bits = run_json("find " + options + ends + value).column("bits");
      const Texts known = words_of(row["first_four_bit_patterns"] + " " + row["last_bit_pattern"]);
      // Only cuRAND's normals, on a GPU, use the very functions that the library did.
      const bool is_curands = row["call"].starts_with("torch") || row["call"].starts_with("cupy");
      if (row["value"] != "z" || (backend == "gpu" && is_curands)) {
        CHECK(bits == known);
      } else {
        CHECK(std::ranges::equal(bits, known, are_close, float_of, float_of));
      }
    }
  }
}

TEST_CASE("a key from a report of an infinite logistic draw has its zero") {
  for (const std::string key : {"2308802225,3876068305", "'[2308802225 3876068305]'"}) {
    const Outcome found =
        run_json("find --layout jax-legacy --n 120000 --where 'u == 0' --jax-key " + key);
    CHECK(found.row()["element"] == "39924");
    CHECK(found.row().whole("seed") == (u64{2308802225} << 32) + 3876068305);
    CHECK_THAT(found.row()["line"], mentions("[2308802225, 3876068305]"));
  }
}

TEST_CASE("exact knows each library's edges") {
  CHECK(run("exact --layout subsequence,torch,triton,jax,jax-legacy --where 'u == 0' -q").out ==
        "0\n128\n2\n512\n512\n");
  for (const std::string layout : {"torch", "cupy", "triton", "jax"}) {
    CHECK(run("exact --expect 0 --where 'u == 1' --layout " + layout).status == 0);
    CHECK(run("exact --expect 0 --where 'fabsf(z) > 7' --layout " + layout).status == 0);
  }
  CHECK(words_where("numba", "u == 1") == u64{1} << 28);
  CHECK(words_where("numba", "u == 0") == 1);
  CHECK(words_where("jax", "d == 0") == 1);
  CHECK(words_where("jax", "z < -5.4f") == 512);
  CHECK(words_where("torch", "d == 1") == 0);
  CHECK(run("exact --layout triton --where 'z > 5.7f' --expect 0").status == 0);
  CHECK(run_json("exact --layout numba --where 'isinf(z)'").row()["verdict"] == "possible");
}

TEST_CASE("scans, evaluations and the reference kernel agree under every library") {
  for (const std::string& backend : backends()) {
    for (const std::string where :
         {"u < 0x1p-19f", "u > 0.999999f", "u < 0.25f", "d < 0x1p-20", "z > 4"}) {
      const std::string options = "--layout all --card h100 --seed 5 --n 300001 --where '" + where;
      const Texts fast = run_json(options + "' --backend " + backend).column("count");
      CAPTURE(backend, where);
      CHECK(fast.size() >= 7);
      CHECK(fast == run_json(options + " && i >= 0' --backend " + backend).column("count"));
      CHECK(fast == run_json(options + "' --backend cpu --kernel reference").column("count"));
    }
  }
}

TEST_CASE("--layout all gives each library the options that it takes") {
  const Outcome all = run_json("--layout all --offset 0,8 --n 1000 --where 'd < 0.5' --card a100");
  CHECK(all.column("layout") == Texts{"subsequence", "subsequence", "curand-host", "curand-host",
                                      "cupy", "cupy", "torch", "torch", "jax", "jax-legacy",
                                      "numba"});
  CHECK(all.rows.at(7)["offset"] == "8");
  CHECK(all.rows.at(7)["grid"] == "864x256");
  CHECK(all.rows.at(10)["gen"] == "xoroshiro128p");
  CHECK_THAT(all.err, mentions("triton has no double"));
  CHECK(run("--layout all --n 10 --where 'u < 1' --where 'u <'").status == 2);
  CHECK(run_json("--gen all --n 10").column("gen") == Texts{"philox", "xorwow", "mrg32k3a"});
  CHECK(run_json("--gen threefry --n 10").row()["layout"] == "jax");
}

TEST_CASE("the rows of a sweep have the counts of their own runs") {
  for (const std::string layout : {"torch --card t4", "jax-legacy", "numba", "cupy"}) {
    Texts alone;
    const std::string line = "--backend cpu --layout " + layout;
    const Outcome sweep =
        run_json(line + " --n 70001,200000 --where 'u < 0.5f' --where 'd < 0.5' --where 'z < 0'");
    for (const Record& row : sweep.rows)
      alone.push_back(run_json(fmt::format("{} --n {} --where '{}'", line, row["n"], row["where"]))
                          .row()["count"]);
    CHECK(sweep.rows.size() == 6);
    CHECK(sweep.column("count") == alone);
  }
}

TEST_CASE("each call of PyTorch goes on at the offset where the last one ended") {
  const std::string torch = "--layout torch --grid 2x256 --backend cpu --n 2049 ";
  for (const auto& [value, advance] : {std::pair{"d", 12}, {"z", 8}}) {
    const std::string options = torch + "--value " + value;
    const std::string second =
        run(fmt::format("draw --format raw {} --offset {}", options, 4 + advance)).out;
    CHECK((run("draw --format raw --offset 4 --calls 2 " + options).out.substr(second.size()) ==
           second));
    CHECK_THAT(run_json("find --where 'i == 2049' --offset 4 --calls 2 " + options).row()["line"],
               mentions(fmt::format("set_offset({})", 4 + advance)));
  }
}

TEST_CASE("a checkpoint keeps the function that made its samples") {
  const Scratch scratch;
  for (const std::string layout :
       {"torch --card t4 --calls 3", "jax-legacy", "cupy --offset 77", "numba"}) {
    const std::string line = "--n 100001 --where 'd < 0.5' --layout " + layout;
    const std::string stem = scratch.path(layout.substr(0, 3));
    for (const int part : {0, 1})
      CHECK(run(fmt::format("{0} --shard {1}/2 --checkpoint {2}{1}", line, part, stem)).status ==
            0);
    const Outcome merged = run_json(fmt::format("merge {0}0 {0}1", stem));
    CHECK(merged.row()["count"] == run_json(line).row()["count"]);
    CHECK(merged.row()["models"] == run_json(line).row()["models"]);
  }
}

TEST_CASE("force, sample, tally and integrate run under the libraries with their own generators") {
  const Scratch scratch;
  const std::string weights = scratch.write("weights", "1\n3\n");
  for (const std::string& backend : backends()) {
    for (const std::string layout :
         {"triton --offset 9", "jax", "jax-legacy", "numba --subsequence 3"}) {
      const std::string options = fmt::format(" --layout {} --backend {}", layout, backend);
      CAPTURE(options);
      for (const std::string where : {" --where 'u < 1e-3f'", " --where 'z > 3'"}) {
        const u64 seed = run_json("force" + options + where).row().whole("seed");
        const Texts counts = run_json(fmt::format("--n 1 --seed 0..{}{} --layout {} --backend cpu",
                                                  seed, where, layout))
                                 .column("count");
        CHECK(static_cast<u64>(std::ranges::find(counts, "1") - counts.begin()) == seed);
      }
      CHECK(run_json("tally --n 1e5 --key 'u < 0.25f'" + options).rows.at(1)["count"] ==
            run_json("--n 1e5 --where 'u < 0.25f'" + options).row()["count"]);
      CHECK(run_json("integrate x --from 0 --to 2 --method monte-carlo --n 1e6" + options)
                .row()
                .real("value") == Approx(2).margin(0.01));
      if (layout == "jax-legacy") continue;
      CHECK(run_json("sample --n 1e5 --weights " + weights + options).rows.at(1).real("count") ==
            Approx(75'000).margin(700));
    }
  }
}

TEST_CASE("what a library does not have is refused, with a remedy") {
  const std::pair<std::string, std::string> cases[] = {
      {"--layout triton --where 'd == 0'", "has no double"},
      {"--layout numba --where 'w == 0'", "no 32-bit word"},
      {"--layout jax --where 'curand_uniform() == 0'", "does not use cuRAND"},
      {"--layout jax --where 'u < z'", "just one of u, d and z"},
      {"--layout cupy --n 9 --where 'curand_normal() > 0'", "write z"},
      {"--layout cupy --n 9 --calls 2 --where 'z > 0'", "give --n 10"},
      {"--layout jax --offset 4", "fixes --offset"},
      {"--layout jax --calls 2", "cupy or torch"},
      {"--layout jax-legacy", "needs --n"},
      {"--layout jax-legacy --n 4294967295", "splits its key"},
      {"--layout jax-legacy --n 2^31 --where 'd == 0'", "splits its key"},
      {"--layout triton --offset 2^62 --where 'z > 0'", "below 2^62"},
      {"--layout torch --card h100 --n 9 --offset 2", "multiple of 4"},
      {"--layout torch --card h101 --n 9", "not one of h100"},
      {"--layout torch --card h100 --grid 2x256 --n 9", "drop one"},
      {"--card h100", "needs --layout torch"},
      {"--jax-key 1,2", "jax or jax-legacy"},
      {"--layout jax --jax-key 1", "two words"},
      {"--layout jax --jax-key 1,2 --seed 3", "drop one"},
      {"--layout seed-plus-id --gen threefry", "use --layout jax"},
      {"--gen threefry-xor", "not one of"}};
  for (const auto& [line, complaint] : cases) {
    const Outcome outcome = run(line);
    CAPTURE(line);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, mentions(complaint));
  }
}

#if RNGCOUNT_HAS_CUDA
TEST_CASE("doubles and normals are those of cuRAND's host API, from any offset") {
  const std::pair<std::string, curandRngType_t> kinds[] = {
      {"philox", CURAND_RNG_PSEUDO_PHILOX4_32_10},
      {"xorwow", CURAND_RNG_PSEUDO_XORWOW},
      {"mrg32k3a", CURAND_RNG_PSEUDO_MRG32K3A}};
  constexpr std::size_t n = 600'002, first_call = 1002;
  for (const auto& [gen, kind] : kinds) {
    for (const u64 offset : {u64{0}, u64{2}, u64{263'171}, (u64{1} << 40) + 4098}) {
      const auto generate = [&, kind = kind](auto& values, const auto& call) {
        curandGenerator_t generator = nullptr;
        REQUIRE(curandCreateGeneratorHost(&generator, kind) == CURAND_STATUS_SUCCESS);
        CHECK(curandSetPseudoRandomGeneratorSeed(generator, 77) == CURAND_STATUS_SUCCESS);
        CHECK(curandSetGeneratorOffset(generator, offset) == CURAND_STATUS_SUCCESS);
        CHECK(call(generator, values.data(), first_call) == CURAND_STATUS_SUCCESS);
        CHECK(call(generator, &values[first_call], n - first_call) == CURAND_STATUS_SUCCESS);
        CHECK(curandDestroyGenerator(generator) == CURAND_STATUS_SUCCESS);
      };
      std::vector<double> doubles(n);
      std::vector<float> normals(n);
      generate(doubles, curandGenerateUniformDouble);
      generate(normals, [](curandGenerator_t generator, float* to, std::size_t count) {
        return curandGenerateNormal(generator, to, count, 0, 1);
      });
      for (const std::string& backend : backends()) {
        const std::string options =
            fmt::format("--layout curand-host --seed 77 --gen {} --n {} --offset {} --backend {}",
                        gen, n, offset, backend);
        CAPTURE(options);
        CHECK((raw_draw<double>(options + " --value d") == doubles));
        CHECK(std::ranges::equal(raw_draw<float>(options + " --value z"), normals, are_close));
        if (backend == "gpu")
          CHECK((raw_draw<double>(options + " --value d --kernel reference") == doubles));
      }
    }
  }
}
#endif

}  // namespace rngcount::test
