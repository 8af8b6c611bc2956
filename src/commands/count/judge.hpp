// The verdicts of `compare`. Each of m distinct tests is judged at a level / m (Bonferroni), and no
// two are ever pooled, so the levels hold however the rows share their draws.
#pragma once

#include "commands/sweep_table.hpp"

namespace rngcount {

// From the one that says least to the gravest. That of a whole table is the last that a row has.
enum class Grade { untested, too_few, ok, unusual, flagged };
constexpr auto names_of(Grade) { return names("untested", "too-few", "ok", "unusual", "flagged"); }

// What the test of one row found. A row that is untested may have no figures.
struct Judgement {
  Grade grade = Grade::untested;
  std::optional<double> p_value{}, z_score{};
  bool against_others = false;  // the other generators stood in for a theory
};

class Judge {
 public:
  // For sound generators, the most that the chance can be of any unusual or flagged row, and of any
  // flagged row.
  static constexpr double unusual_level = 0.05, flagged_level = 1e-4;

  Judge(std::span<const Entry> rows, engine::Totals& totals);

  // A row without a theory is tested against the other generators, so all rows must be final first.
  static bool needs_others(const Entry& row) { return !row.theory.chance(); }

  // Judges a final row, and counts it in the verdict of the table.
  Judgement judge(std::size_t row);

  // Adds that verdict to the summary and, in prose, prints it.
  void conclude(Record& summary, bool prose) const;

 private:
  Grade grade_of(double p_value) const;
  Judgement against_theory(std::size_t row) const;
  Judgement against_others(std::size_t row) const;
  std::vector<stats::Count> counts_of_others(std::size_t row) const;
  u64 rows_with(Grade grade) const { return grades_.at(static_cast<std::size_t>(grade)); }
  std::string verdict_text() const;

  std::span<const Entry> rows_;
  engine::Totals& totals_;
  u64 tests_ = 0;

  // For each question and its other options, the first row of each generator.
  std::map<std::string, std::map<Generator, std::size_t>> peers_;

  std::array<u64, names_of(Grade{}).size()> grades_{};
  Grade verdict_ = Grade::untested;
  u64 against_others_ = 0;
  std::set<std::string> contradicting_, differing_;  // the streams of flagged rows
};

}  // namespace rngcount
