// What `exact` proves of compiled code must hold for every run of it.
#include <cmath>

#include "code/oracle.hpp"

namespace rngcount::test {
namespace {

std::string loops() { return including("loops.cuh") + nvcc_flags(); }

void check_no_proof(const Record& row, u64 real) {
  CAPTURE(row["where"]);
  CHECK(row["verdict"] != "never");
  CHECK(row.whole("words_least") <= real);
  CHECK(row.whole("words_most") >= real);
  CHECK(row["answer"] != "0");
}

// Each question's bounds must hold the rate of a long run, within five standard errors.
std::vector<Record> bounds_of_measured(const std::vector<std::string>& wheres) {
  constexpr double samples = 200'000;
  const std::string questions = loops() + each_as("--where", wheres);
  const Outcome proved = answer("exact --effort 1e6" + questions);
  const Outcome counted = answer("count --n 200000 --grid 4x50" + questions);
  for (std::size_t k = 0; k < wheres.size(); ++k) {
    CAPTURE(wheres[k]);
    const Record& proof = proved.rows.at(k);
    const double rate = counted.rows.at(k).real("count") / samples;
    const double noise = 5 * std::sqrt(rate * (1 - rate) / samples);
    CHECK(rate > 0);
    CHECK(proof["verdict"] != "never");
    CHECK(proof.real("probability_low") <= rate + noise);
    CHECK(proof.real("probability_high") >= rate - noise);
  }
  return proved.rows;
}

}  // namespace

TEST_CASE("what a real kernel hits passes for no proof under nvcc", "[proofs]") {
  if (!has_nvcc()) return;
  const std::string exact = "exact --expect 0" + nvcc_flags();
  const Outcome literal = run_json(
      exact + each_as("--where", {"u*u*0.3f - 0.3f*0.1f == 0", "0.1f*(1 - u) + 0.2f*u >= 0.2f",
                                  "float p = u*0.4f; p + 0.3f >= 0.7f || p - 0.4f > 0.f"}));
  CHECK(literal.status == 1);
  check_no_proof(literal.rows.at(0), 127);
  check_no_proof(literal.rows.at(1), 383);
  check_no_proof(literal.rows.at(2), 640);
  check_no_proof(run_json(exact + "--gen mrg32k3a --where 'isnan(sqrt(1.0 - d))'").row(), 1);
  for (const char* const option : {"-D", "--param"}) {
    const Outcome outcome =
        run_json(fmt::format("{} {} g=0.57f {} --where 'fabsf(scatter_cosine(g, u)) > 1'", exact,
                             option, including("photon.cuh")));
    CHECK(outcome.status == 1);
    check_no_proof(outcome.row(), 56);
  }
  CHECK(run(exact + "--value '1 / (u*u*0.3f - 0.3f*0.1f)'").status == 1);
}

TEST_CASE("a difference that nvcc folds into a comparison stays open", "[proofs]") {
  if (!has_nvcc()) return;
  const Outcome outcome =
      run_json("exact --gen mrg32k3a --nvcc-flags -arch=sm_100" +
               each_as("--where", {"isnan(sqrt(1.0 - d))", "isnan(sqrt(1.0 - __dmul_rn(d, 0.5)))",
                                   "u * 3.0f > 3.0f"}));
  if (outcome.err.find("compute_100") != std::string::npos) {
    fmt::print("SKIPPED: this nvcc does not know sm_100\n");
    return;
  }
  check_no_proof(outcome.rows.at(0), 1);
  CHECK(outcome.rows.at(1)["verdict"] == "never");
  CHECK(outcome.rows.at(2)["verdict"] == "never");
}

TEST_CASE("an intrinsic or inline PTX pins a product", "[proofs]") {
  if (!has_nvcc()) return;
  const auto residue = [](std::string_view product) {
    return fmt::format("float r = {} - 0.25f; r != 0 && fabsf(r) < 1.4e-8f", product);
  };
  const Outcome outcome =
      answer("exact" + loops() +
             each_as("--where", {residue("u * 0.3f"), residue("__fmul_rn(u, 0.3f)"),
                                 residue("rounded_product(u, 0.3f)")}));
  CHECK(outcome.column("verdict") == std::vector<std::string>{"possible", "never", "never"});
}

TEST_CASE("a rejection loop has tight bounds and a witness", "[proofs]") {
  if (!has_nvcc()) return;
  const Record row = bounds_of_measured({"upper_half(&state) < 0.6f"}).at(0);
  CHECK(row["verdict"] == "possible");
  CHECK(row.real("probability_high") - row.real("probability_low") < 1e-6);
  const double witness = static_cast<double>(std::stoull(row["witness"], nullptr, 16)) * 0x1p-32;
  CHECK(std::abs(witness - 0.55) < 0.0501);
}

TEST_CASE("what passes and samples leave behind never makes the bounds unsound", "[proofs]") {
  if (!has_nvcc()) return;
  bounds_of_measured(
      {"heads(&state) == 3", "last_rejected(&state) > 0.25f", "widening(&state) > 0.5f",
       "counted_in_array(&state) == 2", "below_first(&state) < 0.25f",
       "upper_half(&state) + upper_half(&state) > 1.9f", "short_normal(&state) > 0.5f",
       "collatz_steps(w >> 12) > 200",
       "bool cached = state.boxmuller_flag; upper_half(&state); curand_normal(&state); cached",
       "stops_before_large(&state) < 0.25f", "stops_before_large(&state) > 0.75f",
       "skips_one_small(&state) < 0.25f"});
}

TEST_CASE("never is proved of loops only where no pass can hit", "[proofs]") {
  if (!has_nvcc()) return;
  const Outcome outcome =
      answer("exact --effort 1e6" + loops() +
             each_as("--where", {"upper_half(&state) < 0.5f", "fabsf(short_normal(&state)) > 1",
                                 "float ahead = peek(state); ahead != curand_uniform(&state)",
                                 "heads(&state) > 100", "counted_in_array(&state) > 60"}));
  CHECK(outcome.column("verdict") ==
        std::vector<std::string>{"never", "never", "never", "unknown", "unknown"});
  for (const char* const faulty :
       {"late_fault(&state) < 0", "int n = heads(&state); assert(n < 40); n < 0"}) {
    CAPTURE(faulty);
    CHECK(
        run(fmt::format("exact --expect 0 --effort 1e6 {} --where '{}'", loops(), faulty)).status !=
        0);
  }
  CHECK(run("exact --expect 0 --value '1 / (upper_half(&state) - 0.25f)'" + loops()).status == 0);
  CHECK(run("exact --expect 0 --value '1 / (heads(&state) - 50.0f)'" + loops()).status == 1);
}

TEST_CASE("pick.cuh can return its size, and once repaired it never does", "[proofs]") {
  if (!has_nvcc()) return;
  const Outcome outcome =
      answer("exact --gen xorwow" + including("pick.cuh") + loops() + with_weights() +
             each_as("--where", {"pick(weights, 100, &state) == 100",
                                 "repaired_pick(weights, 100, &state) == 100"}));
  CHECK(outcome.column("verdict") == std::vector<std::string>{"possible", "never"});
  CHECK(outcome.rows.at(0).real("probability_low") < 0.01246);
  CHECK(outcome.rows.at(0).real("probability_high") > 0.01239);
}

TEST_CASE("the line that find gives replays a walked sample on the real cuRAND", "[proofs]") {
  if (!has_nvcc()) return;
  const std::string sample = "short_normal(&state)";
  for (const std::string& backend : backends()) {
    const Outcome found = answer(fmt::format(
        "find --gen xorwow --seed 9 --grid 2x3 --offset 5 --limit 20 --where 'float x = {}; x > "
        "0.8f' --value x --backend {} {}",
        sample, backend, loops()));
    REQUIRE(found.rows.size() == 20);
    // The words of a sample end where the real state stands after it.
    std::string main = "curandState state, start;\n";
    for (const Record& row : found.rows) {
      main += fmt::format(R"({0} for (int k = 0; k < {1}; ++k) {2};
          start = state;
          printf("%a\n", {2});
          {{ bool same = true; for (unsigned word : std::initializer_list<unsigned>{{{3}}}) same = curand(&start) == word && same;
            printf("%d\n", same && curand(&start) == curand(&state)); }})",
                          row["line"], row["skip"], sample, row["words"]);
    }
    const std::vector<double> replayed = host_output({code_path("loops.cuh")}, main);
    for (std::size_t k = 0; k < found.rows.size(); ++k) {
      CAPTURE(backend, found.rows[k]["index"]);
      CHECK(replayed.at(2 * k) == Approx(found.rows[k].real("value")).epsilon(1e-4));
      CHECK(replayed.at(2 * k + 1) == 1);
    }
    CHECK(std::ranges::count(found.column("skip"), "0") < 20);
  }
}

}  // namespace rngcount::test
