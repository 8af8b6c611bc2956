#include <bit>
#include <random>

#include "common/catch.hpp"
#include "support/names.hpp"
#include "support/range_set.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

// The set that has `base + k` for each bit k of the mask.
RangeSet set_of(u64 mask, u64 base) {
  RangeSet set;
  for (u64 k = 0; k < 64; ++k) {
    if ((mask >> k & 1) != 0) append(set, {base + k, base + k});
  }
  return set;
}

enum class Colour { red, green };
constexpr auto names_of(Colour) { return names("red", "green"); }

}  // namespace

TEST_CASE("sets of ranges behave as sets of bits, at both ends of 64 bits") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const u64 base = trial % 2 == 0 ? 0 : ~u64{63};
    const u64 a = random() | random();
    const u64 b = trial % 3 == 0 ? random() & random() : random() | random();
    const RangeSet set = set_of(a, base);
    REQUIRE(set.size() == static_cast<std::size_t>(std::popcount(a & ~(a << 1))));
    REQUIRE(size_of(set) == static_cast<u64>(std::popcount(a)));
    REQUIRE((unite(set, set_of(b, base)) == set_of(a | b, base)));
    REQUIRE((subtract(set, set_of(b, base)) == set_of(a & ~b, base)));
    REQUIRE(contains(set, base + b % 64) == ((a >> b % 64 & 1) != 0));
  }
}

TEST_CASE("numbers are grouped, and nouns agree with them") {
  CHECK(grouped(0) == "0");
  CHECK(grouped(999) == "999");
  CHECK(grouped(1000) == "1,000");
  CHECK(grouped(~u64{0}) == "18,446,744,073,709,551,615");
  CHECK(quantity(0, "draw") == "0 draws");
  CHECK(quantity(1, "draw") == "1 draw");
  CHECK(quantity(1001, "draw") == "1,001 draws");
}

TEST_CASE("a slip gets the nearest name, and nonsense gets none") {
  constexpr auto known = names("philox", "xorwow", "mrg32k3a");
  CHECK(nearest_name("philx", known) == "philox");
  CHECK(nearest_name("XROWOW", known) == "xorwow");
  CHECK_FALSE(nearest_name("banana", known));
  CHECK_FALSE(nearest_name("", known));
}

TEST_CASE("enumerations go to their names and back") {
  CHECK(name(Colour::green) == "green");
  CHECK((named<Colour>("green") == Colour::green));
  CHECK_FALSE(named<Colour>("blue"));
}

}  // namespace rngcount
