// What every command starts from: the request with its tables, the rows that it asks for, and the
// machine.
#pragma once

#include <deque>
#include <set>

#include "checkpoint/entry.hpp"
#include "engine/init_cache.hpp"
#include "engine/settled.hpp"
#include "engine/user_code.hpp"
#include "library/programs.hpp"

namespace rngcount {

constexpr u64 default_samples = 1'000'000'000;

// What a command makes of the options that are not given.
struct SweepOptions {
  enum class Where { none, first_usual, every_usual };

  u64 n = default_samples;
  Where where = Where::none;
  std::optional<std::string> value;
  bool all_generators = false;  // where the layout leaves a choice
  bool shares_samples = false;  // one reading of a stream may serve several rows
  bool draws_a_run = true;      // if not, neither the size of an array nor the grid matters
};

// Consecutive rows of one stream, kernel and back end: some sizes, each with the same questions.
struct RowSet {
  std::size_t first = 0, sizes = 1, questions = 1;
};

class Session {
 public:
  // Reads the tables.
  Session(const Request& given, Machine& on);

  // A row for every combination of the request's values, compiled and checked. It refuses a -D or
  // a table that nothing uses. From then on, an interrupt gives a partial result.
  std::vector<Entry> sweep(const SweepOptions& options);

  Program compile(const RowSpec& spec, bool as_version_1 = false);

  // Whether the output, or a checkpoint, will hold anything that theory gives.
  bool shows_theory() const;

  const Request& request;
  Machine& machine;
  engine::InitCache inits;
  engine::Settler settler{machine};
  std::vector<RowSet> row_sets;         // of the sweep
  std::set<std::string> names_remarks;  // of the programs

 private:
  template <class T>
  std::vector<std::optional<T>> values_for(bool is_taken, const std::vector<T>& given) const;
  void unless_left_out(Layout layout, const std::function<void()>& work);
  std::vector<SamplingOptions> streams_for(const Library& library) const;
  void add_stream(std::vector<Entry>& rows, const SweepOptions& options, SamplingOptions stream,
                  std::span<const Entry> questions);
  std::vector<Entry> questions_for(const SweepOptions& options, const Sampling& sampling);
  Source source_of(RowSpec spec);
  void note_use(const Program& program);
  Sampling sampling_for(SamplingOptions options, bool draws_a_run);
  void add_row_sets(std::vector<Entry>& rows, std::span<const Sampling> samplings,
                    std::span<const Entry> questions);
  void begin_work(const SweepOptions& options, std::span<const Entry> rows) const;

  std::vector<std::shared_ptr<const Table>> tables_;
  u32 tables_checksum_ = 0;
  engine::UserCode code_;
  std::deque<Program> programs_;
  std::set<std::string> unused_;
  std::vector<std::string> left_out_;  // the reasons
};

}  // namespace rngcount
