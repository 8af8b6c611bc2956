// --init.
#include <fmt/format.h>

#include <random>
#include <set>

#include "commands/harness.hpp"
#include "common/catch.hpp"

namespace rngcount::test {

TEST_CASE("--init gives the counts and first hits of cuRAND's own curand_init") {
  for (const Record& known : known_answers("init")) {
    for (const std::string& backend : backends()) {
      const std::string options = fmt::format(
          "--gen {} --seed {} --grid {} --n {} --init '{}' --where '{}' --backend {}", known["gen"],
          known["seed"], known["grid"], known["n"], known["init"], known["where"], backend);
      CAPTURE(options);
      CHECK(run_json(options).row()["count"] == known["count"]);
      CHECK(run_json("tally --key 0 " + options).row()["count"] == known["count"]);
      if (backend == "gpu")
        CHECK(run_json(options + " --kernel reference").row()["count"] == known["count"]);
      const Record hit = run_json("find --limit 1 " + options).row();
      CHECK(hit["index"] == known["first_index"]);
      const Outcome replayed =
          run_json(fmt::format("draw --n 1 --gen {} --seed {} --subsequence {} --offset {}",
                               known["gen"], hit["seed"], hit["subsequence"], hit["offset"]));
      CHECK(replayed.row()["bits"] == hit["bits"]);
    }
  }
}

TEST_CASE("--init can spell the layouts of a kernel") {
  for (const std::string& backend : backends()) {
    const std::string line =
        "--gen all --seed 5 --grid 9x50 --n 1000003 --where 'u < 0.3f' --where 'z > d' "
        "-q --backend " +
        backend;
    CHECK(run(line + " --init 'seed, 7 + blockIdx.x * blockDim.x + threadIdx.x, 3'").out ==
          run(line + " --subsequence 7 --offset 3").out);
    CHECK(run(line + " --init 'seed + t, 0, gridDim.x'").out ==
          run(line + " --layout seed-plus-id --offset 9").out);
    // Rows that differ only in their kernel must agree, or the status is 1.
    CHECK(run(line + " --kernel fast,reference --init 'seed ^ t * 77777777777, t % 5, t'").status ==
          0);
  }
}

TEST_CASE("--init follows C's types") {
  const Outcome outcome =
      run_json("draw --n 2 --grid 1x2 --seed 3 --init '(int)t - 2, threadIdx.x - 1, max(seed, 4)'");
  CHECK(outcome.column("seed") ==
        std::vector<std::string>{"18446744073709551614", "18446744073709551615"});
  CHECK(outcome.column("subsequence") == std::vector<std::string>{"4294967295", "0"});
  CHECK(outcome.column("offset") == std::vector<std::string>{"4", "4"});
}

TEST_CASE("threads are said to share draws just if two samples have one position") {
  std::mt19937 random(1);
  int shared = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const u64 threads = 2 + random() % 12, n = 1 + random() % 60, modulus = 20 + random() % 200;
    const u64 stride = random() % 40, subsequences = 1 + random() % 3;
    const std::string line =
        fmt::format("--grid 1x{} --n {} --init 'seed, t % {}, t * {} % {}' --backend cpu", threads,
                    n, subsequences, stride, modulus);
    CAPTURE(line);
    std::map<std::pair<u64, u64>, std::vector<u64>> drawers;
    std::set<std::string> pairs;
    for (u64 i = 0; i < n; ++i) {
      const u64 t = i % threads;
      std::vector<u64>& others = drawers[{t % subsequences, t * stride % modulus + i / threads}];
      for (const u64 other : others)
        pairs.insert(fmt::format("{} and {}", std::min(t, other), std::max(t, other)));
      others.push_back(t);
    }
    const std::string named = run_json(line).row()["shared_draws"];
    CHECK((pairs.empty() ? named == "null" : pairs.contains(named)));
    shared += pairs.empty() ? 0 : 1;
  }
  CHECK(shared > 20);
  CHECK(shared < 180);
}

TEST_CASE("the first normal of a pair draws the words of both") {
  const auto shared_in = [](int n) {
    return run_json(fmt::format("--where 'z > 0' --grid 1x2 --init 'seed, 0, 3 * t' --n {}", n))
        .row()["shared_draws"];
  };
  CHECK(shared_in(4) == "null");
  CHECK(shared_in(5) == "0 and 1");
}

TEST_CASE("shared draws leave no p-value, interval or standard error") {
  const std::string init = " --grid 1x2 --init 'seed, 0, 100 * t' --backend cpu";
  const std::string both = "threads 0 and 1 draw some of the same words";
  CHECK(run_json("--n 200 --where 'u < 0.5f'" + init).row()["p_value"] != "null");
  CHECK(run_json("--n 102 --where 'u < d'" + init).row()["shared_draws"] == "0 and 1");

  const Outcome count = run_json("--n 201 --where 'u < 0.5f'" + init);
  CHECK_THAT(count.err, mentions(both));
  CHECK(count.row()["expected"] != "null");
  for (const char* field : {"p_value", "rate_low", "rate_high"})
    CHECK(count.row()[field] == "null");
  CHECK_THAT(run("--n 201 --where 'u < 0.5f'" + init).out,
             mentions(both) && !mentions("p =") && !mentions("95%"));
  CHECK(run_json("compare --n 201 --where 'u < 0.5f'" + init).summary["verdict"] == "untested");
  CHECK(run_json("tally --n 999 --key 'w % 2'" + init).summary["p_value"] == "null");
  CHECK(run_json("tally --n 999 --value u" + init).row()["standard_error"] == "null");
  CHECK(
      run_json("integrate x --from 0 --to 1 --method monte-carlo --n 999" + init).row()["error"] ==
      "null");

  const Scratch scratch;
  const std::string sample = "sample --weights " + scratch.write("weights", "1\n1\n") + init;
  CHECK(run_json(sample + " --n 100").summary["p_value"] != "null");
  CHECK(run_json(sample + " --n 101").summary["p_value"] == "null");
}

TEST_CASE("--init goes into checkpoints") {
  const Scratch scratch;
  const std::string job = "--n 1e6 --gen xorwow --where 'u < 0.1f' --init 'seed, t / 2, 7 * t'";
  const std::string first = scratch.path("0.json"), second = scratch.path("1.json");
  REQUIRE(run(job + " --shard 0/2 --checkpoint " + first).status == 0);
  REQUIRE(run(job + " --shard 1/2 --checkpoint " + second).status == 0);
  CHECK(run(job + " --shard 1/2 --checkpoint " + second).status == 0);
  const Record whole = run_json(job).row();
  const Record merged = run_json(fmt::format("merge {} {}", first, second)).row();
  for (const char* field : {"count", "init", "shared_draws", "p_value"})
    CHECK(merged[field] == whole[field]);
  CHECK(merged["shared_draws"] == "0 and 1");
  CHECK_THAT(run("--n 1e6 --gen xorwow --where 'u < 0.1f' --shard 0/2 --checkpoint " + first).err,
             mentions("its --init is"));
}

TEST_CASE("--init costs only the threads that draw") {
  CHECK(run("--grid 2147483647x1024 --n 1000 --init 'seed, t, 0' --where 'u > 0' -q").out ==
        "1000\n");
}

TEST_CASE("--init warns of a degenerate seed") {
  CHECK_THAT(run("--gen mrg32k3a --n 9 --init '0xAAAAAAAA55555550 + t, 0, 0'").err,
             mentions("degenerate"));
  CHECK(run("--gen mrg32k3a --n 9 --seed 0xAAAAAAAA55555555 --init '1, t, 0'").err.empty());
}

TEST_CASE("a bad --init is refused with its remedy") {
  const std::pair<const char*, const char*> cases[] = {
      {"--init 'seed, t'", "three expressions"},
      {"--init 'seed, t, 0, &state'", "without the state"},
      {"--init 'seed, , 0'", "expected an expression"},
      {"--init 'seed, idx, 0'", "threadIdx.x"},
      {"--init 'seed, threadIdx.y, 0'", "threadIdx.x"},
      {"--init 'seed, i, 0'", "'i' is unknown"},
      {"--init 'curand(), t, 0'", "'curand' is unknown"},
      {"--init 'seed, blockIdx.x +, 0'", "blockIdx.x +"},
      {"--init 'seed, t, 1e3'", "not an integer"},
      {"--init 'seed, 9 / (t - 5), 0'", "thread 5"},
      {"--init 'seed, t, -1'", "2^64"},
      {"--init 'seed, t << 50, 0' --gen mrg32k3a", "2^51"},
      {"draw --format raw --init 'seed, t, -1'", "2^64"},
      {"draw --format raw --init 'seed, t << 50, 0' --gen mrg32k3a", "2^51"},
      {"--init 'seed, t, 0' --offset 1", "--offset"},
      {"--init 'seed, t, 0' --layout seed-plus-id", "drop one"},
      {"--init 'seed, t, 0' --grid 4194304x1024 --n 1e10", "2^31"},
  };
  for (const auto& [line, remedy] : cases) {
    CAPTURE(line);
    const Outcome outcome = run(line);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, mentions(remedy));
  }
}

}  // namespace rngcount::test
