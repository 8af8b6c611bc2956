// Device functions of the kinds that real projects have, sample by sample against a host program.
#include <random>

#include "code/oracle.hpp"

namespace rngcount::test {
namespace {

std::vector<std::string> corpus() {
  return {code_path("sampling.cuh"), code_path("graphics.cuh"), code_path("numerics.cuh"),
          code_path("states.cuh")};
}

// C++ leaves the order of a call's arguments open, so the draws are made first.
std::string of_draws(std::string_view draw, std::string_view expression) {
  return fmt::format("[&] {{ const auto a = {0}; const auto b = {0}; return {1}; }}()", draw,
                     expression);
}
std::string of_words(std::string_view expression) { return of_draws("curand(&state)", expression); }
std::string of_uniforms(std::string_view expression) {
  return of_draws("curand_uniform(&state)", expression);
}
std::string of_doubles(std::string_view expression) {
  return of_draws("curand_uniform_double(&state)", expression);
}

}  // namespace

TEST_CASE("samplers give a host's bits", "[corpus]") {
  if (!has_nvcc()) return;
  check_against_host(
      {{code_path("sampling.cuh")},
       {"alias_pick(&state)", "lower_bound(cumulative, 9, curand_uniform_double(&state))",
        "top_k_top_p(&state, 5, 0.8f)", "shuffled<int, 10>(&state)",
        "shuffled<signed char, 52>(&state)", "shuffled<double, 5>(&state)",
        "below(&state, 3000000000u)", "reservoir(&state, 20)", "knuth_poisson(&state, 0.05f)",
        "dropout_mask(&state, 0.9f)", "markov_steps(&state)", "first_birthday_match(&state)",
        "first_equal_pair(&state)"}});
}

TEST_CASE("structs, calls, recursion and pointers give a host's bits", "[corpus]") {
  if (!has_nvcc()) return;
  check_against_host(
      {{code_path("graphics.cuh")},
       {"in_sphere(&state).y", "radiance(&state)", "split_ray(&state, 6)", "descendants(&state, 4)",
        "radical_inverse(i, 3)", of_words("dice_game(a, b % 2001 - 1000)"), "ping_pong(&state)",
        "traverse(&state)", "two_buffers(&state)"},
       "xorwow"});
}

TEST_CASE("unusual pointers and control flow give a host's bits", "[corpus]") {
  if (!has_nvcc()) return;
  check_against_host({{code_path("memory.cuh")},
                      {"through_tables(curand(&state))", of_words("changed_copy(shifts_of(a), b)"),
                       "from_the_ends(curand(&state))", "members_and_middles(curand(&state))",
                       "large_array(curand(&state))", "into_a_loop(curand(&state))",
                       "twice_recursive(curand(&state) % 8)", "wide_remainder(curand(&state))",
                       of_words("wide_quotient(a, b)")}});
}

TEST_CASE("hashes, intrinsics, narrow types and roundings give a host's bits", "[corpus]") {
  if (!has_nvcc()) return;
  check_against_host(
      {{code_path("numerics.cuh")},
       {"pcg_third(i, t)", "splitmix_uniform(i)", of_words("tea(a, b)"),
        of_words("fnv_of_bytes(a / 7.0, b)"), of_words("power_modulo(a, b)"),
        of_words("wide_product(a, b)"), of_uniforms("quantise(2.2f * a - 1.1f, b)"),
        of_uniforms("stochastic_half(a - 0.5f, b)"), of_uniforms("half_pair(a - 0.5f, 3 * b)"),
        of_uniforms("bfloat_step(a, b)"), of_words("bit_counts(a, b)"),
        of_words("products_and_shuffles(a, b)"), of_words("packed_bytes(a, b)"),
        of_words("through_fp8(a, b)"), of_uniforms("interval_width(a - 0.5f, b)"),
        of_doubles("directed_doubles(a - 0.5, b)"),
        of_words("directed_conversions(a, b / 3e9 - 0.7)"), of_words("assembled(a, b)")}});
}

TEST_CASE("a state may be copied, rewound and skipped, for each generator", "[corpus]") {
  if (!has_nvcc()) return;
  for (const char* const generator : {"philox", "xorwow", "mrg32k3a"}) {
    check_against_host(
        {{code_path("states.cuh")},
         {"ahead_of_next(state)", "written_back(&state)", "rewound(state)", "after_skip(&state, 5)",
          "after_skip(&state, curand(&state) % 2 * 1000003 + i % 3)", "through_member(state)",
          "place_in_grid() + curand(&state) % 2"},
         generator});
  }
}

// A host's math library differs from CUDA's in the last places, and it fuses nothing.
TEST_CASE("code that calls the math library is close to a host's", "[corpus]") {
  if (!has_nvcc()) return;
  check_against_host(
      {corpus(),
       {"gamma_variate(&state, 0.7f)", "truncated_normal(&state, 0.8f)", "some_normals(&state)",
        of_uniforms("cosine_hemisphere(a, b)"), "schlick(curand_uniform(&state))",
        "float_functions(curand(&state) % 1024 / 1024.0f)", "curand_poisson(&state, 4.5)",
        "curand_normal2(&state).y", "curand_log_normal(&state, 0.1f, 0.5f)"},
       "xorwow",
       "",
       1e-4});
  check_against_host(
      {corpus(),
       {"polar_normal(&state)", of_doubles("black_scholes(0.5 + a, b)"),
        "double_functions(curand_uniform_double(&state))", "curand_normal_double(&state)"},
       "philox",
       "",
       1e-12});
}

TEST_CASE("a walk may take a double's rsqrt", "[corpus]") {
  if (!has_nvcc()) return;
  const std::string line = "draw --n 50 --value 'rsqrt(d)' --backend cpu" + nvcc_flags();
  const Outcome walked = run(line + "-q --kernel reference");
  CHECK(walked.status == 0);
  CHECK(walked.out == run(line + "-q").out);
}

// Inlined 64 deep, this one would pass the limit on instructions.
TEST_CASE("a recursion that ends soon is not inlined further", "[corpus]") {
  if (!has_nvcc()) return;
  const Scratch scratch;
  const std::string header = scratch.write("shape.cuh", R"(
__device__ __noinline__ float raised(float shape) {
  if (shape < 1) return 2 * raised(shape + 1) - shape;
#pragma unroll
  for (int k = 0; k < 1200; ++k) shape = fminf(3 * shape, 5) + 1;
  return shape;
})");
  CHECK(run("count -q --n 9 --where 'raised(u / 2) > 11' --include " + header + nvcc_flags()).out ==
        "9\n");
}

TEST_CASE("a debug build gives the same values", "[corpus]") {
  if (!has_nvcc()) return;
  const std::string line = "draw -q --n 9 --value 'float a[4] = {u, 1, 2, 3}; a[w & 3]'";
  const Outcome debug = run(line + nvcc_flags("-G"));
  CHECK(debug.status == 0);
  CHECK(debug.out == run(line + nvcc_flags()).out);
}

TEST_CASE("fast math is close to a host's", "[corpus]") {
  if (!has_nvcc()) return;
  check_against_host(
      {corpus(),
       {"gamma_variate(&state, 2.5f)", "radiance(&state)", of_uniforms("cosine_hemisphere(a, b)"),
        of_uniforms("softplus_gate(a / (b + 1))")},
       "mrg32k3a",
       "--use_fast_math",
       1e-3});
}

TEST_CASE("a whole program, with a main and Thrust, can be included", "[corpus]") {
  if (!has_nvcc()) return;
  std::minstd_rand engine;
  u64 small = 0;
  for (int k = 0; k < 5000; ++k) small += engine() < 1U << 29 ? 1 : 0;
  const std::string samples = " --gen xorwow --n 5000 --backend " + backends().back();
  const Outcome compiled =
      answer("tally --key '0 + in_circle(&state)' --value 'thrust_draw(i) < 1u << 29'" + samples +
             including("program.cu") + nvcc_flags("--fmad=false"));
  CHECK(compiled.summary.real("sum") == static_cast<double>(small));
  CHECK(compiled.rows.at(1)["count"] ==
        answer("count --no-fmad --where 'float x = curand_uniform(), y = curand_uniform(); x*x + "
               "y*y <= 1'" +
               samples)
            .row()["count"]);
}

}  // namespace rngcount::test
