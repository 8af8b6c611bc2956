#include "report/human.hpp"

#include <cmath>

#include "common/catch.hpp"
#include "report/progress.hpp"

using namespace rngcount;

TEST_CASE("durations change unit where rounding would overflow one") {
  CHECK(duration_text(0.00042) == "420 µs");
  CHECK(duration_text(0.0081) == "8.1 ms");
  CHECK(duration_text(0.9999) == "1.0 s");
  CHECK(duration_text(59.7) == "1 min 00 s");
  CHECK(duration_text(3599.9) == "1 h 00 min");
  CHECK(duration_text(7500) == "2 h 05 min");
  CHECK(duration_text(273600) == "3 d 04 h");
  CHECK(duration_text(1e9) == "32 years");
}

TEST_CASE("rates and reals are short") {
  CHECK(rate_text(870) == "870");
  CHECK(rate_text(2.0612e9) == "2.06 G");
  CHECK(rate_text(999'700) == "1 M");
  CHECK(short_real(29.8023) == "29.8");
  CHECK(short_real(3.3e-8) == "3.3e-08");
  CHECK(short_real(999.6) == "1,000");
  CHECK(short_real(-524288.2) == "-524,288");
  CHECK(short_real(19470.52, 6) == "19,470.5");
  CHECK(short_real(2e18) == "2e+18");
  CHECK(short_real(-HUGE_VAL) == "-inf");
}

TEST_CASE("what is not quite 1 never prints as 1") {
  CHECK(short_real(0.99999994) == "0.9999999");
  CHECK(one_in(0.9999) == "1 in 1.0001");
  CHECK(one_in(0x1p-25) == "1 in 33,554,432");
  CHECK(one_in(0) == "never");
  CHECK(one_in(1) == "always");
}

TEST_CASE("bars keep to their width") {
  CHECK(bar(0, 10).empty());
  CHECK(bar(1e-9, 10) == "▏");
  CHECK(bar(0.25, 10) == "██▌");
  CHECK(display_width(bar(7, 10)) == 10);
  CHECK(deviation_bar(-2.2) == "  ██│    ");
  CHECK(deviation_bar(0.3) == "    │    ");
  CHECK(deviation_bar(HUGE_VAL) == "    │███▶");
  for (double z = -6; z <= 6; z += 0.25) CHECK(display_width(deviation_bar(z)) == 9);
}

TEST_CASE("text beside a label breaks between words") {
  CHECK(beside("ran", "in 5 µs of set-up", 4, 11) == "ran in 5 µs\n    of\n    set-up\n");
  CHECK(beside("", "a  b", 2, 80) == "  a  b\n");
  CHECK(beside("", "unbreakable word", 0, 8) == "unbreakable\nword\n");
}

TEST_CASE("the progress line never wraps") {
  const ProgressState state{250'000'000'000, 1'000'000'000'000, 7450, 2.5e9};
  CHECK(progress_line(state, 80) ==
        "[█████               ]  25%  2.5 G/s  7,450 hits  5 min 00 s left");
  CHECK(progress_line({5000, 0, std::nullopt, 1000}, 80) == "5 k done  1 k/s");
  for (std::size_t width = 1; width < 90; ++width) {
    CHECK(display_width(progress_line(state, width)) < width);
  }
}
