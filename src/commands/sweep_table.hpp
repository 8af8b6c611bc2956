// What the tables of all sweeps share: the columns that tell rows apart, a footer with what the
// rows have in common, and the checks that make the exit status 1.
#pragma once

#include <map>

#include "commands/output.hpp"

namespace rngcount {

// Equal for the rows of a sweep that ask the same of the same samples.
std::string identity_of(const RowSpec& spec);

class SweepTable {
 public:
  // With `always_table`, even one row makes a table, and the generator always has a column.
  SweepTable(const Request& request, std::span<const Entry> rows, bool always_table = false);

  // Those that vary, and then these.
  std::vector<std::string> columns(const std::vector<std::string>& results = {}) const;

  // Whether the command gives its one row as sentences, and not as a table.
  bool is_lone_answer(const Writer& writer) const {
    return rows_.size() == 1 && writer.prose() && !always_table_;
  }

  // How many rows to show: after an interrupt, not those at the end that were never begun.
  std::size_t begun(const Shortfall& shortfall, std::size_t least = 1);

  // Complains if an earlier row that differs only in kernel or back end has another result.
  void check_twins(std::size_t row, const std::string& result);
  void complain(std::string complaint) { complaints_.push_back(std::move(complaint)); }
  std::string row_name(std::size_t row) const;

  // Follows the rows that were written: in prose, with what they have in common.
  void end_rows(Writer& writer, std::size_t shown, const Shortfall& shortfall);

  // Prints the complaints, which turn a status of 0 into 1.
  Exit status(Exit otherwise) const;

  engine::Totals totals;

 private:
  void print_footer(std::size_t shown, const Shortfall& shortfall);
  void print_partial(std::size_t shown, const Shortfall& shortfall);

  const Request& request_;
  std::span<const Entry> rows_;
  bool always_table_;
  std::vector<std::string> varying_;
  std::map<std::string, std::pair<std::size_t, std::string>> first_results_;
  std::vector<std::string> complaints_;
};

}  // namespace rngcount
