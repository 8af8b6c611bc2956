// `compare`.
#include <fmt/format.h>

#include <cmath>
#include <set>
#include <sstream>

#include "commands/harness.hpp"
#include "common/catch.hpp"

namespace rngcount::test {
namespace {

// XORWOW's neighbouring seeds put too many points in the unit ball.
const std::string in_the_ball =
    "compare --layout seed-plus-id --seed 1984 --grid 15000x64 --n 960000 --where 'float x = 2 * "
    "curand_uniform() - 1, y = 2 * curand_uniform() - 1, v = 2 * curand_uniform() - 1; x * x + y * "
    "y + v * v < 1'";

float float_of(const Record& row, const std::string& field) { return std::stof(row[field]); }

}  // namespace

TEST_CASE("compare opens with what each of cuRAND's generators can return") {
  const std::vector<Record> known = run_json("compare --n 0").generators;
  REQUIRE(known.size() == 3);
  for (const Record& row : known) {
    const bool is_mrg = row["gen"] == "mrg32k3a";
    CHECK(row["layout"] == "subsequence");
    CHECK(float_of(row, "least_u") == (is_mrg ? 0x1p-32F : 0x1p-33F));
    CHECK(float_of(row, "greatest_u") == 1);
    CHECK(row.real("chance_of_zero") == 0);
    CHECK(row.real("chance_of_one") == 128 / (is_mrg ? 4294967087.0 : 0x1p32));
    CHECK(row.whole("double_bits") == (row["gen"] == "xorwow" ? 53 : 32));
    CHECK(row.real("greatest_z") ==
          Approx(std::sqrt(-2 * std::log(row.real("least_u")))).epsilon(1e-5));
  }
}

TEST_CASE("compare --layout all tells which library can return what") {
  struct Known {
    double zeros, ones;  // among 2^32 words
    const char* double_bits;
  };
  const std::map<std::string, Known> known{
      {"subsequence", {0, 128, "32"}}, {"curand-host", {0, 128, "53"}}, {"cupy", {128, 0, "53"}},
      {"torch", {128, 0, "53"}},       {"triton", {2, 0, "null"}},      {"jax", {512, 0, "52"}},
      {"jax-legacy", {512, 0, "52"}},  {"numba", {0x1p-21, 128, "53"}}};
  std::set<std::string> seen;
  for (const Record& row : run_json("compare --layout all --n 1000 --card h100").generators) {
    // Only a layout's first generator is checked, which for cuRAND is Philox.
    if (!seen.insert(row["layout"]).second) continue;
    CAPTURE(row["layout"]);
    const Known& its = known.at(row["layout"]);
    CHECK(row.real("chance_of_zero") * 0x1p32 == its.zeros);
    CHECK(row.real("chance_of_one") * 0x1p32 == its.ones);
    CHECK((float_of(row, "least_u") == 0) == (its.zeros != 0));
    CHECK((float_of(row, "greatest_u") == 1) == (its.ones != 0));
    CHECK(row["double_bits"] == its.double_bits);
    CHECK((row["greatest_z"] == "inf") == (row["layout"] == "numba"));
  }
  CHECK(seen.size() == known.size());
}

TEST_CASE("compare flags XORWOW's neighbouring seeds, and passes Philox's") {
  for (const std::string& backend : backends()) {
    const Outcome outcome = run_json(
        "compare --layout seed-plus-id --grid 4096x256 --n 2^20 --offset 1 --where 'w & 1' "
        "--gen philox,xorwow --backend " +
        backend);
    CHECK(outcome.column("verdict") == Texts{"ok", "flagged"});
    CHECK(outcome.rows.at(1)["count"] == "786432");
    CHECK(outcome.rows.at(1).real("expected") == 524288);
    CHECK(outcome.summary["verdict"] == "flagged");
    CHECK(outcome.status == 0);
  }
}

TEST_CASE("with no theory, the generators are tested against each other") {
  const Outcome outcome = run_json(in_the_ball);
  CHECK(outcome.column("verdict") == Texts{"ok", "flagged", "ok"});
  CHECK(outcome.column("against") == Texts{"others", "others", "others"});
  CHECK(outcome.column("expected") == Texts{"null", "null", "null"});
  CHECK_THAT(run(in_the_ball).out, mentions("contradicted by xorwow"));
  CHECK(run_json(in_the_ball + " --gen xorwow").summary["verdict"] == "untested");
  CHECK(run(in_the_ball + " --format csv --fields verdict --no-header").out == "ok\nflagged\nok\n");

  // This holds for all of Philox's doubles, half of MRG32k3a's and hardly any of XORWOW's.
  const std::string grids =
      "compare --n 1000 --where 'double a = d * 0x1p32, b = d * 4294967087.0; "
      "i >= 0 && (a == rint(a) || (fabs(b - rint(b)) < 1e-4 && d < 0.5))'";
  CHECK(run_json(grids).column("verdict") == Texts{"untested", "untested", "untested"});
  CHECK(run_json(grids + " --gen philox,xorwow").column("verdict") == Texts{"flagged", "flagged"});
}

TEST_CASE("--probability supplies a theory") {
  const Outcome outcome = run_json(in_the_ball + " --probability 0.5235987756");
  CHECK(outcome.column("verdict") == Texts{"ok", "flagged", "ok"});
  CHECK(outcome.column("theory") == Texts{"given", "given", "given"});
  CHECK(outcome.rows.at(1).real("z_score") == Approx(7.1).margin(0.05));
  CHECK(run_json("--n 1000 --where 'u < 0.5f' --probability 0.25").row().real("expected") == 250);
  CHECK_THAT(run("compare --probability 0.5").err, mentions("--where once"));
  CHECK_THAT(run("compare --where u --probability 2").err, mentions("from 0 to 1"));
}

TEST_CASE("--expect ok fails for a flagged row, and not for an unusual one") {
  const Outcome flagged = run(in_the_ball + " --expect ok -q");
  CHECK(flagged.status == 1);
  CHECK_THAT(flagged.err, mentions("--expect ok: row 2"));
  CHECK(run(in_the_ball + " --expect ok --gen philox,mrg32k3a").status == 0);

  // Ten hits in ten samples have a p-value of 2 / 2^10.
  const std::string always = "compare --gen philox --where 'u > 0' --probability 0.5 --expect ok";
  const Outcome unusual = run_json(always + " --n 10");
  CHECK(unusual.row().real("p_value") == Approx(0x1p-9));
  CHECK(unusual.summary["verdict"] == "unusual");
  CHECK(unusual.status == 0);
  CHECK_THAT(run(always + " --n 10").out, mentions("no count contradicts theory"));
  CHECK(run(always + " --n 14").status == 0);
  CHECK(run(always + " --n 15").status == 1);
  CHECK(run("compare --expect 3").status == 2);

  const Scratch scratch;
  const std::string compared = scratch.path("compare.json"), counted = scratch.path("count.json");
  run(in_the_ball + " --checkpoint " + compared);
  run("--n 9 --checkpoint " + counted);
  CHECK(run("merge --expect ok " + compared).status == 1);
  CHECK(run("merge --expect ok " + counted).status == 2);
}

TEST_CASE("compare's text is grouped by question, in columns that line up") {
  const std::string text = run("compare --n 1e6 --backend cpu").out;
  CHECK(text.starts_with("gen "));
  CHECK_THAT(text, !mentions("/s") && !mentions("speed"));
  std::istringstream lines(text.substr(text.find("\nwhere") + 1));
  std::string header;
  std::getline(lines, header);
  const Texts generators{"philox", "xorwow", "mrg32k3a"};
  std::size_t rows = 0;
  std::set<std::size_t> bars;
  for (std::string line; std::getline(lines, line) && !line.empty(); ++rows) {
    CHECK(line.find(generators[rows % 3]) == header.find("gen"));
    CHECK(line.starts_with(' ') == (rows % 3 != 0));
    const std::string before = line.substr(0, line.find("│"));
    bars.insert(before.size() - 2 * std::ranges::count(before, '\xE2'));
  }
  CHECK(rows == 21);
  CHECK(bars.size() == 1);
}

TEST_CASE("compare says when it cannot tell") {
  CHECK_THAT(run("compare --n 1000 --where 'u == 1'").out, mentions("n is too small to tell"));
  const std::string no_theory = "compare --where 'w * curand() % 7 == 1'";
  CHECK(run_json(no_theory + " --n 1000 --gen philox").summary["verdict"] == "untested");
  CHECK(run_json(no_theory + " --n 10").summary["verdict"] == "too-few");
  const Outcome usual = run_json("compare --n 1e6 --gen philox,xorwow --backend cpu");
  CHECK(usual.rows.size() == 14);
  CHECK(usual.summary["verdict"] == "ok");
  CHECK(run_json("compare --n 1000 --layout cupy").rows.size() == 4);
}

TEST_CASE("compare's false alarms match its stated levels") {
  // Reading i leaves a question without a theory.
  for (const std::string also : {"", " && i >= 0"}) {
    int alarms = 0;
    for (int seed = 1; seed <= 200; ++seed) {
      const Outcome outcome =
          run_json(fmt::format("compare --backend cpu --grid 1x64 --n 20000 --where 'u < 0.5f{0}' "
                               "--where 'u > 0.99f{0}' --seed {1}",
                               also, seed));
      REQUIRE(outcome.summary.real("level") == 0.05);
      REQUIRE(outcome.rows.at(0)["against"] == (also.empty() ? "theory" : "others"));
      CHECK(outcome.summary["flagged"] == "0");
      alarms += outcome.summary["verdict"] == "unusual" ? 1 : 0;
    }
    // Binomial(200, 0.05) leaves this range once in 500 times. A row must differ from each of the
    // others, which makes that test stricter than its level.
    if (also.empty()) CHECK(alarms >= 2);
    CHECK(alarms <= 20);
  }
}

}  // namespace rngcount::test
