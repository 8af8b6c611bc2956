// Pearson's test of counts against their expected values.
#include <boost/math/special_functions/gamma.hpp>
#include <limits>
#include <utility>

#include "stats/stats.hpp"

namespace rngcount::stats {
namespace {

constexpr double least_expected = 5;

struct Cell {
  long double observed = 0;
  long double expected = 0;

  void absorb(const Cell& other) {
    observed += other.observed;
    expected += other.expected;
  }
  [[nodiscard]] long double term() const {
    return (observed - expected) * (observed - expected) / expected;
  }
};

// P(X >= statistic) for a chi-square X. An overflow on the way to a result of 0 or 1 is harmless.
double chi_square_at_least(long double statistic, u64 degrees) {
  using namespace boost::math::policies;
  return static_cast<double>(boost::math::gamma_q(static_cast<long double>(degrees) / 2,
                                                  statistic / 2,
                                                  policy<overflow_error<ignore_error>>()));
}

}  // namespace

std::optional<ChiSquare> chi_square(std::span<const u64> observed,
                                    std::span<const double> expected) {
  long double statistic = 0;
  u64 cells = 0;
  bool impossible = false;
  Cell pool;
  Cell smallest;  // added last, together with any pool that is left over
  const auto add = [&](Cell cell) {
    if (cells == 0 || cell.expected < smallest.expected) std::swap(cell, smallest);
    if (cells++ != 0) statistic += cell.term();
  };

  for (std::size_t j = 0; j < observed.size(); ++j) {
    const Cell cell{static_cast<long double>(observed[j]), expected[j]};
    if (cell.expected == 0) {
      impossible = impossible || cell.observed != 0;
    } else if (cell.expected >= least_expected) {
      add(cell);
    } else {
      pool.absorb(cell);
      if (pool.expected >= least_expected) add(std::exchange(pool, {}));
    }
  }

  const u64 degrees = cells == 0 ? 0 : cells - 1;
  if (impossible) return ChiSquare{std::numeric_limits<double>::infinity(), degrees, 0};
  if (degrees == 0) return std::nullopt;
  smallest.absorb(pool);
  const auto total = static_cast<double>(statistic + smallest.term());
  return ChiSquare{total, degrees, chi_square_at_least(total, degrees)};
}

}  // namespace rngcount::stats
