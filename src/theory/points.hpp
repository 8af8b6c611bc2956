// The fewest cases that must be tried to know a program for every raw value. Point k stands for
// `weight(k)` raw values that all give the same result as `raw(k)`.
#pragma once

#include "graph/term.hpp"
#include "theory/outcomes.hpp"

namespace rngcount {

class Points {
 public:
  // Each point is a run of consecutive raw values, and `raw` is its last. The run is all the words
  // of one float, if the draw is read only as a float, or those that differ only in unread low
  // bits.
  static Points in_order(const Outcomes& outcomes);

  // The same, unless the word is read only modulo a small number: then only one period has points.
  static Points fewest(const Outcomes& outcomes);

  bool ordered() const { return period_ == 0; }

  // The points that cover these raw values (all of them, unless ordered), and the reverse.
  RangeSet covering(const RangeSet& raws) const;
  RangeSet raws_of(const RangeSet& points) const;
  u64 first_raw(u64 point) const;
  u64 first_point() const { return domain_.first; }

  // The raw values that stand for all others: the domain, or its first period. `points_of` and
  // `words_in` take subsets of those, and the latter counts all that they stand for.
  Range representatives() const {
    return ordered() ? domain_ : Range{domain_.first, domain_.first + period_ - 1};
  }
  RangeSet points_of(const RangeSet& raws) const;
  u64 words_in(const RangeSet& raws) const;

  // `point` is an i64 node. The weight is an f64, and nothing where it is always 1.
  Term raw(Term point) const;
  std::optional<Term> weight(Term point) const;

 private:
  explicit Points(const Outcomes& outcomes);

  Term last_raw_of_float(Term bits) const;
  u64 last_raw(u64 point) const;
  u64 point_of(u64 raw) const;

  Generator generator_;
  Range domain_;
  Type type_;
  u64 period_ = 0;
  int unread_bits_ = 0;
  std::shared_ptr<const Table> weights_;  // of the points of a period, where words are rescaled
  std::optional<u64> last_single_;        // above this raw word, points are floats
};

}  // namespace rngcount
