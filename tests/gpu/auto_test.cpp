// Wherever `auto` runs a question, and with whichever kernel, it gives the answer of a real GPU.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "commands/harness.hpp"
#include "common/catch.hpp"

namespace rngcount::test {
namespace {

void require_gpu() {
  if (has_gpu()) return;
  fmt::print("SKIPPED: this needs a GPU\n");
  std::exit(77);
}

// Gives the rows of the default.
Outcome check_as_on_gpu(const std::string& line, const std::string& field) {
  CAPTURE(line);
  Outcome chosen = run_json(line);
  REQUIRE_FALSE(chosen.rows.empty());
  CHECK(chosen.column(field) == run_json(line + " --backend gpu").column(field));
  return chosen;
}

}  // namespace

TEST_CASE("counts near a threshold are the GPU's") {
  require_gpu();
  const std::string value = GENERATE("z", "logf(u)", "__sinf(6 * u)", "powf(u, 2.2f)");
  // The host's value of a sample that the two libraries disagree on.
  const std::string draws = fmt::format("draw --n 1000 --value '{}' --backend ", value);
  const std::vector<std::string> on_gpu = run_json(draws + "gpu").column("bits"),
                                 on_cpu = run_json(draws + "cpu").column("bits");
  const auto differing = std::ranges::mismatch(on_cpu, on_gpu).in1;
  REQUIRE(differing != on_cpu.end());

  const Outcome chosen =
      check_as_on_gpu(fmt::format("--n 1000 --fields count,math -D K=-3000,-1,0,1,3000 "
                                  "--where '{} >= __int_as_float(0x{} + K)'",
                                  value, *differing),
                      "count");
  CHECK(chosen.rows[0]["math"] == "exact");
  CHECK(chosen.rows[2]["math"] != "exact");
}

TEST_CASE("theories, searches and tallies are the GPU's") {
  require_gpu();
  check_as_on_gpu("--n 1e6 --where 'logf(u) < -P' -D P=1,2,20,30", "probability");
  check_as_on_gpu("exact --where '__logf(u) < -P' -D P=0,1,30", "words");
  check_as_on_gpu("force --where 'z > 5'", "seed");
  check_as_on_gpu("find --where 'z > 4' --value z", "bits");
  check_as_on_gpu("tally --n 1e8 --key '(int)(4 * z)'", "count");
}

}  // namespace rngcount::test
