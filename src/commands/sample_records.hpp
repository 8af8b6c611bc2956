// The records of `draw` and `find`: single samples, and where to find them again.
#pragma once

#include "commands/output.hpp"
#include "library/lower.hpp"

namespace rngcount {

class SampleRecords {
 public:
  SampleRecords(const Request& request, const Entry& entry);

  // A sample of a walk has a position only if its trace is given.
  void write(u64 index, u64 bits, const Trace* trace = nullptr) {
    writer.write(record_of(index, bits, trace));
  }

 private:
  std::vector<std::string> text_fields() const;
  Record& record_of(u64 index, u64 bits, const Trace* trace = nullptr);

  const RowSpec& spec_;
  const Program& program_;
  const Library& library_;
  Type type_;
  StepPlan step_;
  bool finds_, walks_;
  bool shows_first_draw_;  // the walk gives no value
  Record shared_, record_;

 public:
  Writer writer;
};

}  // namespace rngcount
