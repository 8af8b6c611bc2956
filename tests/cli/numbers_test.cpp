#include "cli/numbers.hpp"

#include <fmt/format.h>

#include <random>

#include "common/catch.hpp"
#include "support/error.hpp"

using namespace rngcount;

namespace {

u64 whole(std::string_view text) { return static_cast<u64>(read_whole({"--n", text})); }

std::vector<u64> range(std::string_view text) {
  const std::vector<Wide> values = read_progression({"--n", text}).values();
  return {values.begin(), values.end()};
}

}  // namespace

TEST_CASE("whole numbers are exact in every spelling") {
  const std::pair<const char*, u64> cases[] = {{"0", 0},
                                               {"010", 10},
                                               {"1_000", 1000},
                                               {"1e9", 1'000'000'000},
                                               {"2.5E+3", 2500},
                                               {"1500e-2", 15},
                                               {"1000.0", 1000},
                                               {"0e99999999999999999999", 0},
                                               {"0XfF", 255},
                                               {"0x1e3", 0x1e3},
                                               {"2^40", 1UL << 40},
                                               {"2^64-1", ~0UL},
                                               {"10^3+1", 1001},
                                               {"1^1e30", 1},
                                               {"9007199254740993", (1UL << 53) + 1},
                                               {"1.8446744073709551615e19", ~0UL}};
  for (const auto& [text, value] : cases) CHECK(whole(text) == value);
}

TEST_CASE("what is no whole number is refused with its cause") {
  const std::pair<const char*, const char*> cases[] = {
      {"1.5", "fraction"},      {"1e-1", "fraction"},     {"1.0000000000000000000001", "fraction"},
      {"-1", "too small"},      {"2^3-9", "too small"},   {"1e30", "too large"},
      {"2^64", "2^64-1"},       {"2^200-2^3", "not a"},   {"2^200-1e60", "too large"},
      {"1,000", "write 1_000"}, {"1.000", "write 1_000"}, {"-2^3+9", "negative"}};
  for (const auto& [text, cause] : cases) CHECK_THROWS_WITH(whole(text), mentions(cause));
  for (const char* text : {"", "-", ".", "e5", "1e", "0x", "1__0", "_1", "1_", "1M", "2^", "^2",
                           "2^-1", "1 0", "inf", "0x1.8", "--1"}) {
    CHECK_THROWS_WITH(whole(text), mentions("not a whole number"));
  }
}

TEST_CASE("random whole numbers survive every spelling") {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const u64 value = (random() >> (random() % 64)) | 1;
    const std::string digits = std::to_string(value);
    const std::size_t cut = random() % digits.size();
    const std::string head = digits.substr(0, cut), tail = digits.substr(cut);
    REQUIRE(whole(digits) == value);
    REQUIRE(whole(fmt::format("{:#x}", value)) == value);
    REQUIRE(whole(fmt::format("0{}_{}", head, tail)) == value);
    REQUIRE(whole(fmt::format("{}.{}e{}", head, tail, tail.size())) == value);
    REQUIRE(whole(fmt::format("{}000e-3", value)) == value);
    REQUIRE(whole(fmt::format("2^64-{}", 0 - value)) == value);
    REQUIRE_THROWS_AS(whole(fmt::format("{}.{}e{}", head, tail, tail.size() - 1)), UsageError);
    REQUIRE_THROWS_AS(whole(fmt::format("2^64+{}", value - 1)), UsageError);
  }
}

TEST_CASE("ranges include their ends") {
  CHECK(range("1..3") == std::vector<u64>{1, 2, 3});
  CHECK(range("0..100:50") == std::vector<u64>{0, 50, 100});
  CHECK(range("1e2..1e4:x10") == std::vector<u64>{100, 1000, 10000});
  CHECK(range("2^64-2..2^64-1") == std::vector<u64>{~0UL - 1, ~0UL});
  CHECK(range("1..2^64-1:x2").size() == 64);
  CHECK((read_progression({"--seed", "0..2^64-1"}).count == Wide{1} << 64));
  for (const char* text : {"3..1", "1..", "..3", "1..3:", "1..3:0", "1..3:-1", "0..8:x2", "1..8:x1",
                           "1..2..3", "1..3:1:1", "1..2^64", "1...3"}) {
    CHECK_THROWS_AS(range(text), UsageError);
  }
}

TEST_CASE("random ranges equal a plain loop") {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 1000; ++trial) {
    const u64 first = 1 + random() % 50, last = first + random() % 500, stride = 2 + random() % 9;
    std::vector<u64> sums, products;
    for (u64 x = first; x <= last; x += stride) sums.push_back(x);
    for (u64 x = first; x <= last; x *= stride) products.push_back(x);
    REQUIRE(range(fmt::format("{}..{}:{}", first, last, stride)) == sums);
    REQUIRE(range(fmt::format("{}..{}:x{}", first, last, stride)) == products);
  }
}

TEST_CASE("reals are finite") {
  CHECK(read_real({"--from", "-1e-3"}) == -0.001);
  CHECK(read_real({"--from", "+.5"}) == 0.5);
  for (const char* text : {"", "inf", "nan", "1e999", "1,5", "pi", "+-1", "1x"}) {
    CHECK_THROWS_AS(read_real({"--from", text}), UsageError);
  }
}
