// `find`, checked against cuRAND's own code.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "commands/replay.hpp"
#include "common/catch.hpp"

namespace rngcount::test {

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

}  // namespace rngcount::test
