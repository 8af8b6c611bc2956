// The fields, phrases and endings that several commands print.
#pragma once

#include "engine/resumable.hpp"
#include "report/human.hpp"
#include "report/stdout.hpp"
#include "report/writer.hpp"
#include "stats/stats.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace rngcount {

using engine::Shortfall;

// gen, layout, seed, subsequence, offset, grid, n and calls, and init if it is given.
void add_sampling(Record& record, const Sampling& sampling);

// fmad, and one field for each -D. One that is named like another field is called D_name.
void add_parameters(Record& record, const RowSpec& spec);
std::string define_field(const std::string& name);

// backend, kernel, math, the timings and device.
void add_provenance(Record& record, const Provenance& ran, u64 samples);

Cell cell_of(Value value);
std::string hex_bits(Value value);

// "u * N < 1 with N = 3", fit for a terminal.
std::string question_text(const std::string& expression, const RowSpec& spec);

constexpr std::string_view fusing_remark =
    "the hits may depend on which products the compiler fuses; fmaf(), __fmul_rn() or --no-fmad "
    "pins that";

// "2^32" for a power of two, and otherwise "4,294,967,087".
std::string power_text(u64 number);

// "128 of 2^32 words, 1 in 33,554,432". It says nothing of the odds of no words, since "never"
// needs a proof.
std::string odds_text(u64 words, u64 of);

// "philox, seed 0, grid 192x64", or the library call that a layout models.
std::string stream_text(const Sampling& sampling);

// The labelled lines under an answer.
void print_detail(std::string_view label, std::string_view text);
void print_provenance(const Provenance& ran, u64 samples, std::string_view unit);

// "p = 0.61, as chance predicts"
std::string p_value_text(double p_value);

// Adds chi_square, degrees and p_value to a record and, in prose, prints them.
void report_chi_square(const std::optional<stats::ChiSquare>& test, Record& summary, bool prose);

// Under --init, adds the field shared_draws: "0 and 1", or null.
void add_shared_draws(Record& record, const Entry& entry);

// Names two threads that share draws, if any do: in prose as a detail, and otherwise as a warning.
void report_shared_draws(std::span<const Entry> rows, bool prose);

// "partial  of 1,000 asked for: interrupted", if the result is partial.
void print_shortfall(u64 asked, const Shortfall& shortfall);

// Ends the output. Unless it is prose, which has said so, a partial result gets a warning.
Exit conclude(Writer& writer, Record summary, const Shortfall& shortfall);

// The same for a result of one run, whose stream and provenance it adds.
Exit conclude(Writer& writer, Record summary, const Shortfall& shortfall, const Entry& row,
              u64 done, std::string_view unit);

// Shows records as they finish. A table keeps the widths of its first ones, so it gathers some,
// while other formats go out at once.
class Pacer {
 public:
  explicit Pacer(Format format) : patient_(format == Format::text) {}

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
