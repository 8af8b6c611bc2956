// Counts that are called real here were measured with nvcc 13 on an H100.
#include <cmath>
#include <numbers>

#include "commands/harness.hpp"
#include "common/catch.hpp"

namespace rngcount::test {
namespace {

const std::string two = "float a = curand_uniform(), b = curand_uniform(); ";
const std::string scattering =
    " --where 'float s = (1.0f - g*g) / (1 - g + 2*g*u); fabsf((1.0f + g*g - s*s) / (2*g)) > 1'";

Record exact(const std::string& where, const std::string& options = "") {
  return run_json("exact --where '" + where + "' " + options).row();
}

}  // namespace

TEST_CASE("what a real kernel hits is within the bounds, and passes for no proof") {
  const std::pair<std::string, u64> questions[] = {
      {"-D g=0.57f" + scattering, 56},
      {"--gen mrg32k3a --where 'isnan(sqrt(1.0 - d))'", 1},
      {"--where 'u*u*0.3f - 0.3f*0.1f == 0'", 127},
      {"--where '0.1f*(1 - u) + 0.2f*u >= 0.2f'", 383},
      {"--where 'float p = u*0.4f; p + 0.3f >= 0.7f || p - 0.4f > 0.f'", 640},
      {"--where 'fabsf(__logf(u)) < 1e-7f'", 640}};
  for (const auto& [options, real] : questions) {
    CAPTURE(options);
    const Outcome outcome = run_json("exact --expect 0 " + options);
    CHECK(outcome.status == 1);
    CHECK(outcome.row()["verdict"] != "never");
    CHECK(outcome.row().whole("words_least") <= real);
    CHECK(outcome.row().whole("words_most") >= real);
    CHECK(outcome.row()["answer"] != "0");
  }
  const Outcome reciprocal = run("exact --value '1 / (u*u*0.3f - 0.3f*0.1f)' --expect 0");
  CHECK(reciprocal.status == 1);
  CHECK_THAT(reciprocal.out, mentions("may be infinite or NaN for up to 127") && mentions("fmaf"));
}

TEST_CASE("a product that nvcc fuses through a function or an idle step is not lost") {
  for (const std::string residue :
       {"__fdividef(u, 3.f) - 0.25f", "__logf(u) + 1.f", "-(double)(u*0.3f) + 0.25",
        "ldexpf(u*0.3f, 0) - 0.25f", "fminf(u*0.3f, INFINITY) - 0.25f",
        "__uint_as_float(__float_as_uint(u*0.3f)) - 0.25f",
        "__uint_as_float(__float_as_uint(u*0.3f) ^ 0x80000000) + 0.25f",
        "u - (float)(1.0*0.57f*0.57f)"}) {
    CAPTURE(residue);
    CHECK(exact("float r = " + residue + "; r != 0 && fabsf(r) < 1.4e-8f")["verdict"] != "never");
  }
  CHECK(exact("(__uint_as_float(0x3f800000 | w >> 9) - 1) == 1")["verdict"] == "never");
}

TEST_CASE("a scaled product may be rounded once") {
  CHECK(exact("u == 1 && isfinite(u * 1.5f * 3e38f * 0.5f)")["verdict"] == "depends");
  CHECK(exact("u == 1 && isfinite(u * 1.5f * 3e38f * 0.5f)", "--no-fmad")["verdict"] == "never");
  CHECK(exact("u * 0x1p-100f * 0x1.8p-51f * 4 != 0")["verdict"] == "depends");
}

TEST_CASE("a product by a power of two may fuse where it is subnormal") {
  // The product is a tie. Fused or not, the sum then rounds to another neighbour.
  const std::string where = "u == 0x1.000002p-1f && u * 0x1p-126f + 0x1p-149f == ";
  const Record fused = exact(where + "0x1.000008p-127f");
  CHECK(fused["verdict"] == "possible");
  CHECK(fused.whole("words_least") == 0);
  CHECK(fused.whole("words_most") == exact("u == 0x1.000002p-1f").whole("words"));
  CHECK(exact(where + "0x1.000004p-127f")["verdict"] == "depends");
  CHECK(exact(where + "0x1.000008p-127f", "--no-fmad")["verdict"] == "never");
}

TEST_CASE("a proof covers both turns of an odd number of normals") {
  // Two normals of one pair share a radius, whose square is below 46. The pair is a and b in one
  // turn, and b and c in the next.
  const auto verdict = [](const std::string& where) {
    return exact("float a = curand_normal(), b = curand_normal(), c = curand_normal(); " + where,
                 "--effort 1e6")["verdict"];
  };
  CHECK(verdict("b*b + c*c > 70") == "possible");
  CHECK(verdict("a*a + b*b > 70") != "never");
  CHECK(verdict("a*a + b*b + c*c > 100") == "never");
}

TEST_CASE("a chance just below 1 is not called 1") {
  CHECK(exact(two + "float c = curand_uniform(); a < 1 || b < 1 || c < 1").real("probability_low") <
        1);
}

TEST_CASE("force does not search for what only another fusing can hit") {
  const Outcome outcome = run("force --where '" + two + "a*a*0.3f - 0.3f*0.1f == 0 && b < 0.5f'");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, mentions("a compiler may differ"));
}

TEST_CASE("the default fusing gives the real kernel's count") {
  CHECK(run("exact -q --param g=0.57f" + scattering).out == "56\n");
  CHECK(exact("0.1f*(1 - u) + 0.2f*u >= 0.2f")["words"] == "383");
  CHECK(exact("float p = u*0.4f; p + 0.3f >= 0.7f || p - 0.4f > 0.f")["words"] == "640");
  for (const std::string& backend : backends()) {
    CHECK(run("-q --gen mrg32k3a --seed 1864581849 --n 1 --where 'isnan(sqrt(1.0 - d))' "
              "--backend " +
              backend)
              .out == "1\n");
  }
}

TEST_CASE("pinning a product closes the bounds") {
  for (const auto& [where, options, words] :
       {std::tuple("fmaf(u, 0.4f, 0.3f) >= 0.7f", "", "640"),
        std::tuple("__fmul_rn(u, 0.4f) + 0.3f >= 0.7f", "", "383"),
        std::tuple("u * 0.4f + 0.3f >= 0.7f", "--no-fmad", "383")}) {
    const Record row = exact(where, options);
    CHECK(row["words_least"] == words);
    CHECK(row["words_most"] == words);
  }
  CHECK(exact("u * 0.4f + 0.3f >= 0.7f")["depends_on"] == "fusing");
  CHECK(run_json("--n 1e6 --where 'u * 0.4f + 0.3f >= 0.7f'").row()["depends_on_fusing"] == "true");
  CHECK(run_json("--n 1e6 --where 'u * 2 - 1 == -1'").row()["depends_on_fusing"] == "false");
}

TEST_CASE("repairs are proved with no back end named") {
  for (const std::string options :
       {"--where '(w >> 8) * 0x1p-24f == 1.0f'", "--where 'isinf(logf(u))'",
        "--where 'isinf(-logf(-logf(fminf(u, 0x1.fffffep-1f))))'",
        "--where 'u < 1 && -logf(-logf(u)) > 20.5f'",
        "--value '-logf(-log1pf(-fminf(u, 0x1.fffffep-1f)))'",
        "--where 'half((w >> 21) * 0x1p-11f) == 1'", "--where '__umulhi(w, 100) >= 100'",
        "--where 'fminf(0.3f + u * 0.4f, nextafterf(0.7f, 0)) >= 0.7f'",
        "--where 'float x = 0.3f + u * 0.4f; (x >= 0.7f ? 0.69f : x) >= 0.7f'",
        "--where 'isinf(__logf(u))'", "--where 'fabsf(z) > 6.77f'", "--where '!isfinite(z)'"}) {
    CAPTURE(options);
    const Outcome outcome = run_json("exact --gen all --expect 0 " + options);
    CHECK(outcome.status == 0);
    CHECK(outcome.column("verdict") == std::vector<std::string>(outcome.rows.size(), "never"));
  }
}

TEST_CASE("several draws have exact chances") {
  const std::pair<std::string, double> questions[] = {
      {two + "b == 1", 0x1p-25},
      {two + "a * b == 1", 0x1p-50},
      {"float a = (curand() >> 1) * 0x1p-31f, b = (curand() >> 1) * 0x1p-31f; "
       "!isfinite(sqrtf(-2 * logf(a)) * cosf(6.2831853f * b))",
       0x1p-31}};
  for (const auto& [where, chance] : questions) {
    const Record row = exact(where);
    CHECK(row["verdict"] == "possible");
    CHECK(row.real("probability_low") == chance);
    CHECK(row.real("probability_high") == chance);
  }
}

TEST_CASE("several draws have bounds") {
  const Record tail = exact("fabsf(z) > 6.7f");
  CHECK(tail.real("probability_low") == Approx(2.04e-11).epsilon(0.01));
  CHECK(tail.real("probability_high") == Approx(2.04e-11).epsilon(0.01));

  const Record gumbel = exact(two + "30 + -logf(-logf(a)) < -logf(-logf(b))");
  CHECK(gumbel["verdict"] == "possible");
  CHECK(gumbel.real("probability_high") == Approx(0x1p-25).epsilon(0.001));
  CHECK(exact(two + "float x = fminf(a, 0x1.fffffep-1f), y = fminf(b, 0x1.fffffep-1f); "
                    "30 + -logf(-logf(x)) < -logf(-logf(y))")["verdict"] == "never");

  const Record normal = run_json("exact --value z --effort 1e6").row();
  CHECK(normal["verdict"] == "never");
  CHECK(normal.real("max") == Approx(6.76).epsilon(0.001));
  CHECK(normal.real("min") == Approx(-6.76).epsilon(0.001));

  if (sanitized) return;
  const Record circle = exact(two + "a*a + b*b <= 1");
  CHECK(circle.real("probability_low") < std::numbers::pi / 4);
  CHECK(circle.real("probability_high") > std::numbers::pi / 4);
  CHECK(circle.real("probability_high") - circle.real("probability_low") < 1e-4);
}

TEST_CASE("too little effort proves nothing") {
  const std::string line = "exact --effort 100 --where '" + two + "a * b - b * a > 0.25f'";
  CHECK(run_json(line).row()["verdict"] == "unknown");
  CHECK(run(line + " --expect 0").status == 1);
}

TEST_CASE("--expect-below holds the upper bound to a limit") {
  const std::string line = "exact --where '" + two + "a * b == 1' --expect-below ";
  CHECK(run(line + "1e-15").status == 0);
  CHECK(run(line + "8e-16").status == 1);
  CHECK_THAT(run("exact --where 'u > d' --expect 5").err, mentions("--expect-below"));
}

TEST_CASE("force places a witness that no search would reach") {
  const std::string where = two + "a * b == 1";
  CHECK(run("force --words " + exact(where)["witness"]).status == 0);
  CHECK_THAT(run("force -q --where '" + where + "'").out, mentions("curand_init(0, "));
  const Record placed = run_json("force --where '" + where + "'").row();
  CHECK(run("-q --n 1 --grid 1x1 --where '" + where + "' --seed " + placed["seed"] +
            " --subsequence " + placed["subsequence"] + " --offset " + placed["offset"])
            .out == "1\n");
}

TEST_CASE("tight bounds serve as a theory") {
  const Record circle = run_json("--n 1e6 --where '" + two + "a*a + b*b <= 1'").row();
  CHECK(circle["theory"] == "bounds");
  CHECK(circle.real("expected") == Approx(1e6 * std::numbers::pi / 4).epsilon(0.01));
  CHECK(circle.real("p_value") > 1e-3);

  const Outcome dice = run_json("tally --n 1e6 --key '(curand() >> 31) + (curand() >> 31)'");
  REQUIRE(dice.rows.size() == 3);
  CHECK(dice.rows[1].real("expected") == 5e5);
}

TEST_CASE("few bits of a word, and long lists of words, are counted") {
  CHECK(exact("(uint8_t)w == 7")["words"] == "16777216");
  CHECK(run_json("exact --value 'sqrtf(-2 * logf((w >> 8) * 0x1p-24f))'").row()["infinite"] ==
        "256");
  std::string list = "w == 5";
  for (u32 k = 1; k < 1000; ++k) list += " || w == " + std::to_string(k * 2654435761u) + "u";
  CHECK(exact(list)["words"] == "1000");
}

}  // namespace rngcount::test
