// `count`.
#include <fmt/format.h>

#include <cmath>

#include "commands/harness.hpp"
#include "common/catch.hpp"

namespace rngcount::test {
namespace {

// The most samples that a known answer may take on the CPU.
constexpr u64 cpu_fast = sanitized ? 100'000'000 : 5'000'000'000;
constexpr u64 cpu_reference = sanitized ? 1'100'000 : 11'000'000;

std::string options_of(const Record& row) {
  return fmt::format("--gen {} --layout {} --seed {} --offset {} --grid {} --n {} --where '{}'",
                     row["gen"], row["layout"], row["seed"], row["offset"], row["grid"], row["n"],
                     row["where"]);
}

bool uses_normals(const Record& row) { return row["where"].find('z') != std::string::npos; }

// Runs each row of a sweep again by itself, from the options that the row carries.
void check_rows_alone(const std::string& sweep, const std::string& backend, std::size_t rows) {
  CAPTURE(sweep, backend);
  const Outcome together = run_json(sweep + " --backend " + backend);
  CHECK(together.status == 0);
  REQUIRE(together.rows.size() == rows);
  for (const Record& row : together.rows) {
    std::string alone =
        fmt::format("--backend cpu --gen {} --layout {} --seed {} --n {} --where '{}'", row["gen"],
                    row["layout"], row["seed"], row["n"], row["where"]);
    if (row["layout"] != "cupy" && row["layout"] != "curand-host")
      alone += " --grid " + row["grid"];
    if (row["calls"] != "1") alone += " --calls " + row["calls"];
    if (row["offset"] != "0") alone += " --offset " + row["offset"];
    if (row.has("N")) alone += " -D N=" + row["N"];
    CAPTURE(alone);
    const Outcome single = run_json(alone);
    CHECK(single.row()["count"] == row["count"]);
    CHECK(single.row()["n_done"] == row["n_done"]);
  }
}

}  // namespace

TEST_CASE("count and find give the known counts and first hits") {
  for (const std::string& backend : backends()) {
    for (const Record& row : known_answers("counts")) {
      if (backend == "cpu" && row.whole("n") > cpu_fast) continue;
      const std::string options = options_of(row) + " --backend " + backend;
      CAPTURE(options);
      const double slack = backend == "cpu" && uses_normals(row) ? 2 : 0;
      CHECK(std::abs(run_json(options).row().real("count") - row.real("count")) <= slack);
      const Outcome first = run("find --limit 1 -q " + options);
      CHECK(first.status == (row["count"] == "0" ? 1 : 0));
      CHECK(first.out == (row["count"] == "0" ? "" : row["first_index"] + "\n"));
    }
  }
}

TEST_CASE("the reference kernel gives the known counts") {
  for (const std::string& backend : backends()) {
    for (const Record& row : known_answers("counts")) {
      // On a GPU, every expression but the default takes a second to compile.
      const bool affordable =
          backend == "cpu"
              ? row.whole("n") <= cpu_reference && !uses_normals(row)
              : (row["where"] == "u == 1" && row["grid"] != "1x1" && row.whole("n") < 1e10) ||
                    row["where"] == "fabsf(z) > 3" || row["where"].starts_with("unsigned");
      if (!affordable) continue;
      CAPTURE(options_of(row), backend);
      CHECK(run_json(options_of(row) + " --kernel reference --backend " + backend).row()["count"] ==
            row["count"]);
    }
  }
}

TEST_CASE("the default count comes with its statistics") {
  if (sanitized) return;
  const Outcome outcome = run_json("--gen all");
  CHECK(outcome.column("count") == std::vector<std::string>{"33", "27", "23"});
  const Record& philox = outcome.rows.at(0);
  CHECK(philox.real("expected") == Approx(29.8023).epsilon(1e-5));
  CHECK(philox.real("p_value") == Approx(0.605).margin(5e-4));
  CHECK(philox.real("rate_low") * 1e8 == Approx(2.272).margin(5e-4));
  CHECK(philox.real("rate_high") * 1e8 == Approx(4.634).margin(5e-4));
  CHECK_THAT(run("--n 1e9 --gen philox").out,
             mentions("u == 1 held for 33 of 1,000,000,000 draws\n\n"
                      "  expected  29.8 (128 of 2^32 words, 1 in 33,554,432); p = 0.61, as chance "
                      "predicts\n"
                      "  rate      3.3e-08 (95% interval 2.27e-08 to 4.63e-08)\n"
                      "  stream    philox, seed 0, grid 192x64\n"));
}

TEST_CASE("theory is exact, an ideal normal's, bounds, left out or unknown") {
  const auto count = [](const std::string& where) {
    return run_json("--backend cpu --n 1000 --where '" + where + "'").row();
  };
  CHECK(count("w < 1u << 30").real("probability") == 0.25);
  CHECK(count("z > 1")["theory"] == "normal");
  CHECK(count("z > 1").real("probability") == Approx(0.158655254));
  CHECK(count("u < curand_uniform()")["theory"] == "bounds");
  CHECK(count("w * curand() % 7 == 1")["p_value"] == "null");
  CHECK(count("w * w % 7 == 1")["probability"] == "null");
  CHECK_THAT(run("--n 1000 --where 'w * w % 7 == 1'").out, mentions("rngcount exact"));
  CHECK(count("true")["count"] == "1000");
  CHECK(count("true").real("rate_high") == 1);
  CHECK(count("false").real("p_value") == 1);
  CHECK(run_json("--n 0").row()["n_done"] == "0");
  CHECK_THAT(run("--n 1").out, mentions("0 of 1 draw\n"));
}

TEST_CASE("i and t are the sample's index and thread, on any grid") {
  for (const std::string& backend : backends()) {
    const Outcome outcome =
        run("--n 10000 --grid 1x1,7x33,2147483647x1024 -q --where 'i % 10 == 3' "
            "--where 't == 0' --backend " +
            backend);
    CHECK(outcome.out == "1000\n10000\n1000\n44\n1000\n1\n");
  }
}

TEST_CASE("rows that share a pass equal the rows run alone") {
  for (const std::string& backend : backends()) {
    check_rows_alone(
        "--gen all --n 30001,7,0,30001,12289 --seed 3,4 --where 'u < 0.3f' "
        "--where 'u > 0.999f' --where 'w < 9000' --where 'u < 0'",
        backend, 120);
    check_rows_alone(
        "--grid 3x5,64x256 --n 20000,999 -D N=2,3,5 --offset 3 --where 'w % N == 0' "
        "--where 'u * N < 1' --where 'u * N < d'",
        backend, 36);
    check_rows_alone(
        "--layout subsequence,seed-plus-id,curand-host --gen all --offset 6 "
        "--n 300001,13 --where 'u < 0.01f'",
        backend, 18);
    check_rows_alone(
        "--layout torch --grid 1x256 --calls 3 --n 1024,2048,1000,5 --seed 16390493 "
        "--where 'u == 0' --where 'u < 0.5f'",
        backend, 8);
    check_rows_alone("--layout cupy --calls 3 --n 5000,17 --where 'u < 0.5f'", backend, 2);
  }
  check_rows_alone("--gen all --grid 3x5 --n 1000,16,31 --where 'z > 1' --where 'z < -2'", "cpu",
                   18);
}

TEST_CASE("a table of rows says what they share") {
  const Outcome outcome = run("--n 10,20 --offset 5 --subsequence 3 --no-fmad");
  CHECK_THAT(outcome.out,
             mentions("u == 1, philox, seed 0, subsequence 3, offset 5, grid 192x64, unfused"));
  const Scratch scratch;
  CHECK_THAT(run("--n 10,20 --shard 0/2 --checkpoint " + scratch.path("part")).out,
             mentions("row 2 covers 10 samples"));
  CHECK_THAT(run("--layout cupy --n 10,20").out, mentions("cupy.random.random"));
  CHECK(run("--n 10,20 --where true --format csv --fields n,count").out ==
        "n,count\n10,10\n20,20\n");
  CHECK(run("--n 10 --where true --format tsv --fields n,count --no-header").out == "10\t10\n");
}

TEST_CASE("--no-fmad changes a count as it changes the arithmetic") {
  // The fused difference is the product's rounding error.
  const std::string line = "--n 1000 -q --where 'float p = u * 0.3f + 0.0f; u * 0.3f - p != 0'";
  CHECK(run(line + " --no-fmad").out == "0\n");
  CHECK(std::stoi(run(line).out) > 900);
}

TEST_CASE("--expect names the rows that differ") {
  CHECK(run("--n 100 --where true --expect 100").status == 0);
  const Outcome outcome = run("--n 100,2000 --where true --expect 100");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("row 2") && mentions("counted 2000") && !mentions("row 1"));
}

TEST_CASE("--expect needs --backend only where no GPU is there and one might count otherwise") {
  for (const std::string settled :
       {"--n 100 --where 'z > 9'", "--n 1e5 --where 'z > 1'", "--n 1e5 --where 'logf(u) < -1'",
        "exact --where 'isinf(logf(1 - u))'"}) {
    CAPTURE(settled);
    const u64 count = std::stoull(run(settled + " -q --backend cpu").out);
    CHECK(run(fmt::format("{} --expect {}", settled, count)).status == 0);
    CHECK(run(fmt::format("{} --expect {}", settled, count + 1)).status == 1);
  }
  const std::string first_normal = words_of(run("draw -q --value z --backend cpu").out).at(0);
  for (const std::string& open : {fmt::format("--n 1 --where 'z >= (float){}'", first_normal),
                                  std::string("exact --where 'logf(u) < -1'")}) {
    CAPTURE(open);
    const u64 count = std::stoull(run(open + " -q --backend " + backends().back()).out);
    const std::string line = fmt::format("{} --expect {}", open, std::max<u64>(count, 1));
    CHECK(run(line + " --backend cpu").status != 2);
    const Outcome outcome = run(line);
    CHECK(outcome.status == (!has_gpu() ? 2 : count == 0 ? 1 : 0));
    if (!has_gpu()) CHECK_THAT(outcome.err, mentions("may differ") && mentions("--backend cpu"));
  }
}

TEST_CASE("a degenerate seed is reproduced, and named") {
  for (const std::string& backend : backends()) {
    const std::string line = "--gen mrg32k3a --n 1e6 -q --backend " + backend;
    const Outcome zero = run(line + " --seed 0xAAAAAAAA55555555");
    CHECK(zero.out == "1000000\n");
    CHECK_THAT(zero.err, mentions("every uniform is 1.0"));
    const Outcome one_thread =
        run(line + " --seed 0xAAAAAAAA55555553 --layout seed-plus-id --grid 1x4");
    CHECK(one_thread.out == "250000\n");
    CHECK_THAT(one_thread.err, mentions("degenerate"));
    CHECK(run(line + " --seed 0xAAAAAAAA55555553").err.empty());
  }
}

TEST_CASE("a fault names the first sample at which it happens") {
  const Scratch scratch;
  const std::string table = " --table k=" + scratch.write("k", "1\n2\n3\n");
  for (const std::string& backend : backends()) {
    const Outcome division =
        run("--n 1e7 --where '(w | 1) / ((i + 1) % 700001) > 0' --backend " + backend);
    CHECK(division.status == 2);
    CHECK_THAT(division.err, mentions("at sample 700000 (thread 11872), integer division by zero"));
    const Outcome index =
        run("--seed 16390493 --n 1e7 --where 'k[(int)(u * 3)] > 1' --backend " + backend + table);
    CHECK(index.status == 2);
    CHECK_THAT(index.err, mentions("at sample 0 ") && mentions("it is 3"));
  }
  CHECK(run("--n 1000 -q --where 'k[i % 3] > 1'" + table).out == "666\n");
}

TEST_CASE("bad usage gives one line and status 2") {
  const std::pair<std::string, std::string> cases[] = {
      {"--n 1.5", "--n"},
      {"--n -1", "--n"},
      {"--n 1e30", "--n"},
      {"--gen philx", "philox"},
      {"--threads 2048", "1024"},
      {"--grid 0x64", "--grid"},
      {"--grid 1x1 --n 2 --offset 0xffffffffffffffff", "2^64"},
      {"--gen xorwow --n 1 --offset 0xffffffffffffffff --where 'd < 1'", "2^64"},
      {"--gen mrg32k3a --subsequence 2^51", "2^51"},
      {"--calls 2", "--calls"},
      {"-D N=3", "no expression uses N"},
      {"--fields cuont", "count"},
      {"--layout cupy", "--n"},
      {"--layout cupy --n 9 --gen philox", "xorwow"},
      {"--layout cupy --n 9 --subsequence 1", "--subsequence"},
      {"--layout cupy --n 9 --where 'd < u'", "several draws"},
      {"--layout curand-host --grid 1x1", "--grid"},
      {"--layout torch --n 9 --grid 4x64", "256"},
      {"exact --where 'u * i < 1'", "rngcount count"},
      {"exact --layout torch --calls 5", "--n"},
      {"force --words 1 --jobs 2", "--jobs"},
      {"find --seed 1,2", "one value"},
  };
  for (const auto& [line, remedy] : cases) {
    CAPTURE(line);
    const Outcome outcome = run(line);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, mentions(remedy));
    CHECK(outcome.err.find('\n') == outcome.err.size() - 1);
  }
}

TEST_CASE("what needs a GPU says so where there is none") {
  CHECK(run("--n 9 --backend gpu").status == (has_gpu() ? 0 : 3));
  const Outcome torch = run("--n 36865 --layout torch");
  CHECK(torch.status == (has_gpu() ? 0 : 2));
  if (!has_gpu()) CHECK_THAT(torch.err, mentions("1056x256"));
  const Outcome devices = run_json("devices");
  CHECK(devices.rows.at(0)["usable"] == (has_gpu() ? "true" : "false"));
  CHECK(std::ranges::count(devices.column("kind"), "cpu") == 1);
}

TEST_CASE("a tensor that fills no card needs none to be named") {
  for (const u64 n : {1, 1024, 1025, 36864}) {
    for (const char* value : {"u", "d", "z"}) {
      const std::string line = fmt::format(
          "draw --format raw --layout torch --backend cpu --calls 2 --n {} --value {}", n, value);
      CAPTURE(line);
      const Outcome outcome = run(line);
      CHECK(outcome.status == 0);
      CHECK((outcome.out == run(line + " --card h100").out));
      CHECK((outcome.out == run(line + " --card rtx4060").out));
      CHECK((outcome.err.find("for a smaller one") != std::string::npos) ==
            (n > 1024 && !has_gpu()));
    }
  }
}

TEST_CASE("the text says what short names read, where calls draw too") {
  const std::string line = "--n 1000 --where 'float xi = curand_uniform(&s); xi > w'";
  CHECK_THAT(run(line).out, mentions("w is a curand() of its own") && mentions("-D w="));
  CHECK_THAT(run(line + " -q").err, mentions("w is a curand() of its own"));
  const Outcome shadowed = run(line + " -D w=0.25f -q");
  CHECK(shadowed.out == run("--n 1000 --where 'u > 0.25f' -q").out);
  CHECK(shadowed.err.empty());
}

TEST_CASE("a predicate of z has a true expectation, or none") {
  const Outcome outcome = run_json(
      "compare --n 1e6 --where 'half(z) > z' --where 'fabsf(z - rintf(z)) < 1e-3f' --where 'z == "
      "0' --where 'z > 1'");
  CHECK(outcome.rows.at(3)["theory"] == "normal");
  for (const Record& row : outcome.rows) {
    if (row["expected"] != "null") CHECK(row.real("p_value") > 1e-6);
  }
}

TEST_CASE("theory is left out where it would cost far more than the run") {
  CHECK(run_json("compare --backend cpu --n 1000 --gen philox --where 'w * w % 7 == 1'")
            .row()["theory"] == "null");
  CHECK(run_json("tally --backend cpu --n 1 --key __popc(w)").row()["expected"] == "null");
  const Outcome outcome = run_json("tally --backend cpu --n 1000 --key '(int)(-log(d)*10)'");
  CHECK(outcome.rows.at(0).real("expected") == Approx(1000 * (1 - std::exp(-0.1))));
}

}  // namespace rngcount::test
