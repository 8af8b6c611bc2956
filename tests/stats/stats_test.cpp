// The tables come from mpmath at 45 digits: by summing terms, or by integrating the beta density.

#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

#include "common/catch.hpp"
#include "stats/stats.hpp"

namespace rngcount::stats {
namespace {

constexpr u64 largest_n = std::numeric_limits<i64>::max();
constexpr double infinity = std::numeric_limits<double>::infinity();

Approx near(double value, double relative) { return Approx(value).epsilon(relative).scale(0); }

std::optional<ChiSquare> test_of(const std::vector<u64>& observed,
                                 const std::vector<double>& expected) {
  return chi_square(observed, expected);
}

TEST_CASE("p-values are right in every regime, for hits and for misses") {
  struct Row {
    u64 count, n;
    double p, p_value;
  };
  const std::vector<Row> rows = {
      {2, 10, 0x1p-1, 0.109375},
      {33, 1'000'000'000, 0x1p-25, 0.605041186782},
      {0, 1'000'000'000, 0x1p-25, 2.28058173579e-13},
      {9999, 20500, 0x1p-1, 0.000466488844985},
      {10001, 20500, 0x1p-1, 0.00051783985113},
      {17404, 30609, 0x1p-1, 1.26798435612e-127},
      {500, 999'999'998, 0x1p-21, 0.299572589726},
      {500, 1'000'000'000, 0x1p-21, 0.299572610234},
      {1, 1'000'000'000, 0x1p-53, 2.22044592599e-7},
      {30000, 1'000'000'000'000, 0x1p-25, 0.253502607312},
      {298'025'000, 10'000'000'000'000'000, 0x1p-25, 0.918070412029},
      {900, largest_n, 0x1p-53, 8.29156220827e-5},
      {2000, largest_n, 0x1p-53, 9.41582327802e-160},
      {0, largest_n, 0x1p-60, 0.000670925255805},
      {274'878'906'944, largest_n, 0x1p-25, 0.0564756846763},
      {4'611'686'021'427'387'904, largest_n, 0x1p-1, 0.048196298891},
      {4'611'686'018'427'388'904, largest_n, 0x1p-1, 0.999999474538},
      {2'305'842'969'213'693'952, largest_n, 0x1p-2, 3.28701071074e-203},
  };
  for (const auto& [count, n, p, p_value] : rows) {
    CAPTURE(count, n, p);
    CHECK(binomial_p_value(count, n, {p, 1 - p}) == near(p_value, 1e-7));
    CHECK(binomial_p_value(n - count, n, {1 - p, p}) == near(p_value, 1e-7));
  }
}

TEST_CASE("a certain count has p-value 1 and any other 0") {
  const auto never = Probability::from_fraction(0, 7);
  const auto always = Probability::from_fraction(7, 7);
  CHECK(binomial_p_value(0, 0, {0.5, 0.5}) == 1);
  for (const u64 n : {u64{1}, u64{1000}, largest_n}) {
    CHECK(binomial_p_value(0, n, never) == 1);
    CHECK(binomial_p_value(1, n, never) == 0);
    CHECK(binomial_p_value(n, n, always) == 1);
    CHECK(binomial_p_value(n - 1, n, always) == 0);
    CHECK(z_score(0, n, never) == 0);
    CHECK(z_score(1, n, never) == infinity);
    CHECK(z_score(n - 1, n, always) == -infinity);
  }
}

TEST_CASE("Clopper-Pearson intervals are right in every regime") {
  struct Row {
    u64 count, n;
    double low, high;
  };
  const std::vector<Row> rows = {
      {1, 2, 0.01257911709342505, 0.9874208829065749},
      {3, 10, 0.06673951117773447, 0.6524528500599972},
      {33, 1'000'000'000, 2.271568167817965e-8, 4.634426895995408e-8},
      {1, largest_n, 2.744962241913793e-21, 6.040787868770455e-19},
      {9999, 30000, 0.3279654712853114, 0.3386668257199714},
      {10000, 1'000'000'000'000, 9.804952468211496e-9, 1.019795162365212e-8},
      {274'877'906'944, largest_n, 2.980221097674594e-8, 2.980243379895849e-8},
      {2'305'843'009'213'693'952, largest_n, 0.2499999997205502, 0.2500000002794498},
  };
  for (const auto& [count, n, low, high] : rows) {
    CAPTURE(count, n);
    const double margin = 1e-8 * (high - low) + 1e-14 * high;
    CHECK(std::abs(clopper_pearson(count, n).low - low) < margin);
    CHECK(std::abs(clopper_pearson(count, n).high - high) < margin);
    CHECK(clopper_pearson(n - count, n).low == near(1 - high, 1e-9));
  }
}

TEST_CASE("a count of 0 or n has an interval in closed form") {
  CHECK(clopper_pearson(0, 0).low == 0);
  CHECK(clopper_pearson(0, 0).high == 1);
  for (const u64 n : {u64{1}, u64{5}, u64{999'999'999}, largest_n}) {
    const double high = -std::expm1(std::log(0.025) / static_cast<double>(n));
    CHECK(clopper_pearson(0, n).low == 0);
    CHECK(clopper_pearson(0, n).high == near(high, 1e-9));
    CHECK(clopper_pearson(n, n).low == near(1 - high, 1e-9));
    CHECK(clopper_pearson(n, n).high == 1);
  }
}

TEST_CASE("any count, size and probability gives a sane answer") {
  std::mt19937_64 random(1);
  const auto any_size = [&] {
    const u64 bits = random();
    return bits >> (1 + random() % 63);
  };
  for (int trial = 0; trial < 3000; ++trial) {
    const u64 n = std::max<u64>(1, any_size());
    const u64 few = std::min(n, any_size());
    const u64 count = trial % 2 == 0 ? few : n - few;
    const auto p = Probability::from_fraction(any_size(), largest_n);
    CAPTURE(count, n, p.p);
    const double p_value = binomial_p_value(count, n, p);
    REQUIRE((p_value >= 0 && p_value <= 1));
    const auto [low, high] = clopper_pearson(count, n);
    const double rate = Probability::from_fraction(count, n).p;
    REQUIRE((0 <= low && low <= rate * (1 + 1e-15) && rate <= high * (1 + 1e-15) && high <= 1));
  }
}

TEST_CASE("the chance of any hit keeps its digits") {
  CHECK(chance_of_any(0, {1, 0}) == 0);
  CHECK(chance_of_any(1, {1, 0}) == 1);
  CHECK(chance_of_any(largest_n, {0, 1}) == 0);
  CHECK(chance_of_any(3, {0.5, 0.5}) == near(0.875, 1e-15));
  CHECK(chance_of_any(10, Probability::from_double(1e-30)) == near(1e-29, 1e-14));
  CHECK(chance_of_any(u64{1} << 53, Probability::from_double(0x1p-53)) ==
        near(1 - 1 / std::numbers::e, 1e-14));
}

TEST_CASE("a z-score sees single counts at any size") {
  CHECK(z_score(60, 100, {0.5, 0.5}) == 2);
  CHECK(z_score((u64{1} << 61) + 1, u64{1} << 62, {0.5, 0.5}) == 0x1p-30);
  CHECK(z_score((u64{1} << 62) - 6, u64{1} << 62, {1, 0x1p-60}) == -1);
}

TEST_CASE("normal masses are accurate in far tails and narrow bands") {
  CHECK(normal_mass(-infinity, infinity) == 1);
  CHECK(normal_mass(0, infinity) == 0.5);
  CHECK(normal_mass(2, 1) == 0);
  CHECK(normal_mass(-1, 2) == near(0.8185946141203637, 1e-14));
  CHECK(normal_mass(5, infinity) == near(2.866515718791939e-7, 1e-14));
  CHECK(normal_mass(-infinity, -37) == near(5.725571222524577e-300, 1e-14));
  CHECK(normal_mass(-9, -8) == near(6.21983198586583e-16, 1e-14));
  CHECK(normal_mass(1e-20, 2e-20) == near(3.989422804014327e-21, 1e-14));
}

TEST_CASE("chi-square keeps cells that expect 5, and leaves out those that expect 0") {
  const auto test = test_of({8, 0, 9, 3}, {5, 0, 10, 5}).value();
  CHECK(test.statistic == near(2.7, 1e-15));
  CHECK(test.degrees == 2);
  CHECK(test.p_value == near(std::exp(-1.35), 1e-14));
  CHECK(test_of({9, 1}, {10, 0}).value().p_value == 0);
}

TEST_CASE("chi-square pools small cells") {
  // The first three small cells make a pool of 6, which as the smallest cell takes in the last.
  const auto test = test_of({4, 16, 1, 3, 2}, {2, 19, 2, 2, 1}).value();
  CHECK(test.degrees == 1);
  CHECK(test.statistic == near(9.0 / 19 + 9.0 / 7, 1e-15));
  CHECK_FALSE(test_of({}, {}));
  CHECK_FALSE(test_of({100, 1}, {100, 1}));
  CHECK_FALSE(test_of({1, 1, 1}, {1, 1, 1}));
}

TEST_CASE("chi-square holds for a million cells") {
  std::vector<u64> observed(1 << 20, 90);
  for (std::size_t j = 0; j < observed.size(); j += 2) observed[j] = 110;
  const auto test = test_of(observed, std::vector<double>(observed.size(), 100)).value();
  CHECK(test.statistic == 1 << 20);
  CHECK(test.p_value == near(0.499540861318, 1e-10));
}

TEST_CASE("two counts are tested as in Fisher's exact test") {
  const auto log_choose = [](u64 n, u64 k) {
    return std::lgamma(n + 1.0L) - std::lgamma(k + 1.0L) - std::lgamma(n - k + 1.0L);
  };
  const auto by_definition = [&](Count a, Count b) {
    const u64 hits = a.hits + b.hits;
    long double at_most = 0, at_least = 0;
    for (u64 k = hits > b.n ? hits - b.n : 0; k <= std::min(hits, a.n); ++k) {
      const long double term =
          std::exp(log_choose(a.n, k) + log_choose(b.n, hits - k) - log_choose(a.n + b.n, hits));
      if (k <= a.hits) at_most += term;
      if (k >= a.hits) at_least += term;
    }
    return static_cast<double>(std::min(1.0L, 2 * std::min(at_most, at_least)));
  };
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const u64 n = 1 + random() % 300, m = 1 + random() % 300;
    const Count a{random() % (n + 1), n}, b{random() % (m + 1), m};
    CAPTURE(a.hits, a.n, b.hits, b.n);
    CHECK(two_count_test(a, b).p_value == near(by_definition(a, b), 1e-9));
    CHECK(two_count_test(a, b).z_score == Approx(-two_count_test(b, a).z_score).margin(1e-12));
  }
  // A rare event among very many trials is binomial, given the sum.
  CHECK(two_count_test({0, largest_n}, {20, largest_n}).p_value == near(0x1p-19, 1e-9));
  // These lie on the two sides of the change to the normal form, five standard deviations out.
  for (const u64 n : {7'990'000U, 8'010'000U}) {
    const TwoCountTest test = two_count_test({n / 2 + 5000, n}, {n / 2 - 5000, n});
    CHECK(test.p_value == near(std::erfc(4999.5 / std::sqrt(n / 4.0)), 1e-4));
  }
  CHECK(two_count_test({0, 0}, {3, 9}).p_value == 1);
}

}  // namespace
}  // namespace rngcount::stats
