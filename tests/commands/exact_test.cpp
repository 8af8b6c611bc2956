#include <cmath>

#include "commands/harness.hpp"
#include "common/catch.hpp"

namespace rngcount::test {

TEST_CASE("exact gives the known numbers of words") {
  for (const std::string& backend : backends()) {
    for (const Record& row : known_answers("exact")) {
      CAPTURE(row["where"], backend);
      const Outcome outcome = run_json("exact --where '" + row["where"] + "' --backend " + backend);
      const bool is_stand_in = backend == "cpu" && row["where"].find("__logf") != std::string::npos;
      if (!is_stand_in) CHECK(outcome.row()["words"] == row["words"]);
      CHECK(outcome.row().whole("words_least") <= row.whole("words"));
      CHECK(outcome.row().whole("words_most") >= row.whole("words"));
      CHECK(outcome.row()["of"] == "4294967296");
    }
  }
}

TEST_CASE("exact knows each generator's outputs") {
  const Outcome outcome =
      run_json("exact --gen all --where 'u == 1' --where 'd == 1' --where 'w >= 0xffffff80'");
  CHECK(outcome.column("words") == Texts{"128", "1", "128", "128", "1", "128", "128", "1", "129"});
  CHECK(outcome.rows.at(0)["ranges"] == "0xffffff80..0xffffffff (u = 1)");
  CHECK(outcome.rows.at(4).real("of") == 0x1p53);
  CHECK(outcome.rows.at(6)["of"] == "4294967087");
  CHECK(run_json("exact --layout torch").row()["ranges"] == "0xffffff80..0xffffffff (u = 0)");
  const Record countless =
      run_json("exact --gen xorwow --where '(long)(d * 1e15) % 7 == 0' --effort 1e5").row();
  CHECK(countless["verdict"] == "possible");
  CHECK(countless["words"] == "null");
}

TEST_CASE("exact gives the unfused count where it differs") {
  const std::string line = "exact --where '0.3f + u * 0.4f >= 0.7f'";
  CHECK(run_json(line).row()["unfused_words"] == "383");
  CHECK(run(line + " --no-fmad -q").out == "383\n");
  CHECK(run_json("exact --where '2 * u - 1 == -1'").row()["unfused_words"] == "null");
}

TEST_CASE("exact gives the chance of a hit in a run") {
  CHECK(run_json("exact --n 2^25").row().real("chance_of_any") == Approx(1 - std::exp(-1)));
  CHECK(run_json("exact --n 2^20 --layout cupy --calls 32").row().real("chance_of_any") ==
        Approx(1 - std::exp(-1)));
  CHECK(run_json("exact --n 9223372036854775807").row().real("chance_of_any") == 1);
}

TEST_CASE("exact --expect keeps a proof") {
  const Outcome never = run("exact --where 'u == 0' --expect 0");
  CHECK(never.status == 0);
  CHECK_THAT(never.out, mentions("u == 0 never holds"));
  const Outcome sweep =
      run("exact --where '(int)(u * (N + 0.999999f)) > N' -D N=31,32 --expect 0 -q");
  CHECK(sweep.status == 1);
  CHECK(sweep.out == "0\n128\n");
  CHECK_THAT(sweep.err, mentions("N = 32") && !mentions("N = 31"));
}

TEST_CASE("exact --value gives the extremes, infinities and NaNs") {
  for (const std::string& backend : backends()) {
    const Outcome outcome = run_json(
        "exact --where 'u > 0.5f' --value 'u < 0.75f ? sqrtf(-u) : 1 / (1 - u)' --expect 0 "
        "--backend " +
        backend);
    CHECK(outcome.status == 1);
    CHECK(outcome.row().real("min") == 4);
    CHECK(outcome.row().real("max") == 0x1p24);
    CHECK(outcome.row()["infinite"] == "128");
    CHECK(outcome.row().whole("nans") == (u64{1} << 30) - 257);
  }
  CHECK(run_json("exact --where false --value u").row()["min"] == "null");
}

TEST_CASE("exact --value gives every digit of a 64-bit extreme") {
  for (const std::string& backend : backends()) {
    const auto extremes = [&](const std::string& value) {
      return run("exact --where 'w < 5000' --fields min,max --format csv --no-header --backend " +
                 backend + " --value '" + value + "'")
          .out;
    };
    CHECK(extremes("(1L << 53) + (w == 7)") == "9007199254740992,9007199254740993\n");
    CHECK(extremes("w - 9223372036854775807L") == "-9223372036854775807,-9223372036854770808\n");
    CHECK(extremes("w - 3UL") == "0,18446744073709551615\n");
  }
  CHECK_THAT(run("exact --where 'w < 2' --value '~0UL - w'").out,
             mentions("from 18446744073709551614 to 18446744073709551615"));
}

TEST_CASE("exact names the first word that faults") {
  const Outcome outcome = run("exact --where '7 / (w - 1000) > 1'");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, mentions("for word 0x3e8, integer division by zero"));
}

TEST_CASE("exact gives what CUDA does for 16-bit sums, moved NaNs and cuRAND's own call") {
  for (const std::string& backend : backends()) {
    const auto words = [&](const std::string& options) {
      return run_json("exact --backend " + backend + " " + options).row().whole("words");
    };
    CHECK(
        words(
            "--where '__half h = __float2half(u); h < __half(1) && h + __half(1) >= __half(2)'") ==
        2'096'895);
    CHECK(words("--layout torch --where 'curand_uniform(&state) >= 1'") == 128);
    CHECK(words("--layout cupy --where 'u >= 1'") == 0);
    if (sanitized) continue;
    CHECK(words("--where 'float x = __uint_as_float(w); isnan(x) && "
                "!isnan(__uint_as_float(__float_as_uint(x) & 0xffff0000))'") == 131'070);
  }
}

}  // namespace rngcount::test
