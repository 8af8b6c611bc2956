// The rows of tests/data/code.csv, which real kernels gave on an H100.
#include <cmath>

#include "code/oracle.hpp"

namespace rngcount::test {
namespace {

std::string question_of(const Record& known) {
  std::string options = fmt::format(" --gen {} --where '{}' {}", known["gen"], known["where"],
                                    nvcc_flags(known["flags"]));
  if (!known["include"].empty()) options += including(known["include"]);
  if (!known["param"].empty()) options += " --param " + known["param"];
  if (known["where"].find("weights") != std::string::npos) options += with_weights();
  return options;
}

// Stand-ins for approximations move a few samples across the threshold. In a walk, such a sample
// also shifts the rest of its stream.
void check_count(const Record& row, const std::string& field, u64 wanted) {
  if (row["math"].find("stand-ins") == std::string::npos) {
    CHECK(row.whole(field) == wanted);
  } else {
    const auto real = static_cast<double>(wanted);
    CHECK(std::abs(row.real(field) - real) <= 1 + std::sqrt(real) / 2);
  }
}

}  // namespace

TEST_CASE("each run of code.csv gives its count and its first hit", "[known]") {
  if (!has_nvcc()) return;
  for (const Record& known : known_answers("code")) {
    if (known["n"].empty()) continue;
    for (const std::string& backend : backends()) {
      const std::string line =
          fmt::format("{} --seed {} --grid {} --n {} --backend {}", question_of(known),
                      known["seed"], known["grid"], known["n"], backend);
      CAPTURE(line);
      const Outcome counted =
          answer("count" + line + (backend == "gpu" ? " --kernel fast,reference" : ""));
      for (const Record& row : counted.rows) check_count(row, "count", known.whole("count"));
      CHECK(answer("find --limit 1" + line).row()["index"] == known["first_index"]);
    }
  }
}

TEST_CASE("each row of code.csv about all words gives their number and the first", "[known]") {
  if (!has_nvcc()) return;
  for (const Record& known : known_answers("code")) {
    if (!known["n"].empty()) continue;
    for (const std::string& backend : backends()) {
      const std::string line = "exact --backend " + backend + question_of(known);
      CAPTURE(line);
      const Record row = answer(line).row();
      check_count(row, "words", known.whole("count"));
      CHECK(row.whole("words_least") <= known.whole("count"));
      CHECK(row.whole("words_most") >= known.whole("count"));
      if (!known["first_index"].empty() && row["math"] == "exact")
        CHECK(std::stoull(row["ranges"], nullptr, 0) == known.whole("first_index"));
    }
  }
}

}  // namespace rngcount::test
