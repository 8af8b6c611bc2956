// Numbers, lists and ranges on the command line. Each reader throws a UsageError.
#pragma once

#include <optional>
#include <vector>

#include "cli/given.hpp"
#include "input/whole.hpp"
#include "support/portable.hpp"

namespace rngcount {

struct Limits {
  Wide least = 0;
  Wide most = ~u64{0};
};

// 1000, 1_000, 2.5e9, 0xff, 2^40 or 2^63-1.
Wide read_whole(const Given& given, const Limits& limits = {});

// Refuses a number that is not finite.
double read_real(const Given& given);

// The numbers of a range, which can be counted before they are listed.
struct Progression {
  Wide first = 0;
  Wide factor = 1, addend = 0;  // each number is the one before times `factor`, plus `addend`
  Wide count = 1;

  std::vector<Wide> values() const;
};

// The three numbers of A..B, A..B:STEP or A..B:xFACTOR, as they were typed.
struct RangeText {
  Given first, last;
  std::optional<Given> stride;  // the step, or the factor without its x
  bool multiplies = false;
};

// The text must hold "..".
RangeText split_range(const Given& given);

// One number, A..B, A..B:STEP or A..B:xFACTOR.
Progression read_progression(const Given& given, const Limits& limits = {});

// The items of a list of numbers. Commas that surely separate thousands are refused (1,000), and
// if `strict`, so are those that might (33,554,432).
std::vector<Given> number_items(const Given& list, bool strict = false);

// A range of -D is real if one of its numbers is a fraction or ends in f, or if an end such as 1e30
// is too large for a long. So 1e6..1e9:x10 is a range of whole numbers.
bool is_real_range(const Given& range);

// The values as floating-point literals of C. They are worked out exactly, in decimal, so each is
// the literal that the user would have typed. The list is cut off after `most` values.
std::vector<std::string> real_literals(const Given& range, std::size_t most);

}  // namespace rngcount
