// What is known of one sample without drawing any.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "stats/stats.hpp"
#include "support/names.hpp"

namespace rngcount {

struct Theory {
  enum class Kind {
    unknown,
    left_out,  // it is exact, but would have cost a small job too much
    exact,     // `words` of `of` equally likely outputs
    normal,    // `ideal`, for an ideal normal draw
    bounded,   // `ideal` is the middle of proved bounds; a tally has `keys` instead
    given,     // `ideal`, as --probability says
  };
  struct KeyWords {
    i64 key = 0;
    u64 words = 0;
  };

  Kind kind = Kind::unknown;
  u64 words = 0;
  u64 of = 1;
  double ideal = 0;
  std::vector<KeyWords> keys;      // of a tally: how `words` divides among the keys, sorted
  double slack = 0;                // how far the true chance may lie from `ideal`
  bool depends_on_fusing = false;  // it is not proved that every fusing gives the same hits

  std::optional<stats::Probability> chance() const {
    if (kind == Kind::exact) return stats::Probability::from_fraction(words, of);
    if (kind == Kind::normal || kind == Kind::bounded || kind == Kind::given)
      return stats::Probability::from_double(ideal);
    return std::nullopt;
  }

  // Of the chances that the slack allows, this takes the one that suits the count best.
  std::optional<double> p_value(u64 count, u64 n) const {
    if (!chance()) return std::nullopt;
    if (slack == 0 || n == 0) return stats::binomial_p_value(count, n, *chance());
    const double rate = static_cast<double>(count) / static_cast<double>(n);
    return stats::binomial_p_value(
        count, n, stats::Probability::from_double(std::clamp(rate, ideal - slack, ideal + slack)));
  }
};
constexpr auto names_of(Theory::Kind) {
  return names("unknown", "left-out", "exact", "normal", "bounds", "given");
}

}  // namespace rngcount
