// Shows rows as they finish.
#pragma once

#include "report/writer.hpp"
#include "support/stopwatch.hpp"

namespace rngcount {

class Pacer {
 public:
  explicit Pacer(Format format) : patient_(format == Format::text) {}

  // A table keeps the widths of its first rows, so it gathers some. Other formats go out at once.
  void show(Writer& writer) {
    if (patient_ && since_shown_.seconds() < 1) return;
    writer.flush();
    since_shown_ = {};
  }

 private:
  bool patient_;
  Stopwatch since_shown_;
};

}  // namespace rngcount
