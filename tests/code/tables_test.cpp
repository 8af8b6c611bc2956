// The variables of the code that a --table fills.
#include "code/oracle.hpp"

namespace rngcount::test {
namespace {

// The table holds 1, 2, 3 and 200.
Outcome count_with(std::string_view table, std::string_view where, std::string_view more = "",
                   std::string_view flags = "") {
  const Scratch scratch;
  const std::string header = scratch.write("tables.cuh", R"(
__constant__ int steps[8];
__device__ __managed__ int2 pairs[2];
struct Span { float low, high; };
__constant__ Span spans[2];
namespace noise { namespace { __constant__ unsigned char order[2][2]; } }
static __constant__ signed char slopes[4];
__device__ const float fixed[4] = {9, 8, 5, 9};
__device__ float first_fixed() { return fixed[0]; }
__device__ float* somewhere;
namespace a { __constant__ float twin[4]; }
namespace b { __constant__ float twin[4]; }
__device__ int own(int k) { static const int entries[] = {7, 5, 7, 6}; return entries[k]; })");
  return run(fmt::format("count -q --n 4 --where '{}' --include {} --table {}={} {} {}", where,
                         header, table, scratch.write("table.txt", "1\n2\n3\n200\n"),
                         nvcc_flags(flags), more));
}

}  // namespace

TEST_CASE("a table that does not suit the variable of its name is refused", "[tables]") {
  if (!has_nvcc()) return;
  constexpr std::array<const char*, 3> cases[] = {
      {"steps:float", "::steps[i] == 1", "--table steps:int=FILE"},
      {"steps:unsigned", "::steps[i] == 1", "--table steps:int=FILE"},
      {"pairs:float", "::pairs[i & 1].y == 2", "--table pairs:int=FILE"},
      {"spans:int", "::spans[i & 1].high < 3", "--table spans:TYPE=FILE"},
      {"slopes:int", "::slopes[i] == 1", "holds -128 to 127, and its --table has 200"},
      {"fixed:float", "::fixed[i] * u > 3", "fixed is const"},
      {"somewhere:float", "::somewhere[i] == 1", "somewhere is a pointer"},
      {"twin:float", "a::twin[i] == b::twin[i]", "could fill either"}};
  for (const auto& [table, where, message] : cases) {
    const Outcome outcome = count_with(table, where);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, mentions(message));
  }
  // nvcc leaves no read of this one.
  CHECK_THAT(count_with("fixed:float", "first_fixed() == 1").err, mentions("fixed"));
}

TEST_CASE("a table fills a variable of its type or a narrower one, and no function's own",
          "[tables]") {
  if (!has_nvcc()) return;
  CHECK(count_with("steps:int", "::steps[i] == i + 1").out == "3\n");
  CHECK(count_with("entries:int", "own(i) > entries[i]").out == "3\n");
  CHECK(count_with("order:int", "noise::order[i / 2][i % 2] < 9", "", "-rdc=true").out == "3\n");
  for (const std::string& backend : backends()) {
    CHECK(count_with("order:int", "noise::order[i / 2][i % 2] == order[i]",
                     "--kernel reference --backend " + backend)
              .out == "4\n");
    CHECK(count_with("steps:int", "::steps[i] == i + 1", "--kernel reference --backend " + backend)
              .out == "3\n");
  }
}

}  // namespace rngcount::test
