// Runs a routine on symbols. Branches become selects, loops unroll, and local arrays become values.
#pragma once

#include <set>

#include "graph/program.hpp"
#include "ptx/paths.hpp"
#include "support/range_set.hpp"

namespace rngcount::ptx {

// The most raw words that one graph may read.
constexpr u32 max_words = 256;

// Thrown when the graph would be too large, with the head of the loop to blame if there is one.
struct TooLarge {
  std::optional<u32> loop;
};

class Executor {
 public:
  struct Options {
    Range raw_words;
    bool fusing_is_open = false;

    // The loops that are not unrolled in full, by their heads. Only their first passes are run,
    // unless `any_pass` is set. Then one pass is run that stands for the last, whichever that is:
    // all that the loop changes may start with any value, as may the normals that the state has
    // cached.
    std::set<u32> cut;
    bool any_pass = false;

    u64 most_work = 2'000'000;  // in statements
  };

  // The routine and its live registers must outlive the executor.
  Executor(const Routine& routine, const std::vector<Registers>& live, Options options);

  // Runs a sample, from the state that the last one left. Raw word k is the Op::word of payload k.
  // The program has no draws.
  Program run_sample();

  // After a sample: the slot's value, if it is the same for all draws.
  std::optional<u64> constant_in(Slot slot) const;

  Simplifier nodes;
  u32 words = 0;                // one more than the last that was read
  std::vector<u32> free_words;  // those that stand for any value, and are not draws
  int loops_cut = 0;            // how often a loop was left unfinished
  std::optional<u32> cut_from;  // the words before the last such loop, if every sample reaches it

 private:
  void run_blocks(u32 first, u32 end);
  void run_loop(u32 head);
  void run_block(u32 number, Path path);
  bool run_statement(const Statement& statement, Path& path);
  bool add_fault(const Path& path, NodeId condition, u32 fault, std::optional<NodeId> index);
  NodeId value_of(NodeId expression, const Path& path);
  NodeId word_at(NodeId position, std::map<NodeId, NodeId>& known);
  NodeId next_word(std::optional<Interval> values);
  NodeId any_value(Type type);
  void forget_changes(u32 head, Path& path);
  void check_size() const;

  const Routine& routine_;
  const std::vector<Registers>& live_;
  Options options_;
  Memory memory_;
  std::vector<std::vector<Path>> waiting_;  // at each block
  std::vector<std::pair<u32, u64>> loops_;  // that are being run, with their passes so far
  std::vector<NodeId> slots_;
  std::vector<Fault> faults_;
  NodeId unfinished_ = 0;
  u64 work_ = 0;
};

}  // namespace rngcount::ptx
