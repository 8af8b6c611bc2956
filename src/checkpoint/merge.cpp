// Adding up the files of one job, one file at a time.
#include <algorithm>
#include <map>
#include <set>

#include "checkpoint/carve.hpp"
#include "checkpoint/format.hpp"
#include "input/text_file.hpp"
#include "support/error.hpp"
#include "support/listed.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

// "shard 2 of 7 is", "shards 0-3, 5 and 9 of 12 are".
std::string shards_are(const RangeSet& parts, u64 of) {
  constexpr std::size_t most_items = 16;
  std::vector<std::string> items;
  u64 unnamed = 0;
  for (const Range& range : parts) {
    if (items.size() >= most_items) {
      unnamed += range.size();
    } else if (range.size() > 2) {
      items.push_back(fmt::format("{}-{}", range.first, range.last));
    } else {
      for (u64 part = range.first; part <= range.last; ++part)
        items.push_back(std::to_string(part));
    }
  }
  if (unnamed != 0) items.push_back(grouped(unnamed) + " more");
  const bool one = size_of(parts) == 1;
  return fmt::format("shard{} {} of {} {}", one ? "" : "s", listed(items, "and"), of,
                     one ? "is" : "are");
}

// Ranks the theories of several files, so that the best is kept. That of a file with samples ranks
// higher, since it surely came from the same math library as the samples.
int merit(const Entry& entry) {
  using enum Theory::Kind;
  if (entry.theory.kind == unknown) return 0;
  if (entry.theory.kind == left_out) return 1;
  return (entry.done == 0 ? 2 : 4) + (entry.meaning.digest ? 1 : 0);
}

// Which files the parts of a merged entry came from.
struct Sources {
  Region done;
  std::vector<const std::string*> paths;  // of each tile of `done`
  int theory_merit = -1;
  std::string theory_math;
};

// The files of one division of the job into N shards.
struct Sharding {
  RangeSet given, unfinished;  // in any order
};

class Merger {
 public:
  void add(const std::string& path, Saved file) {
    if (first_path_ == nullptr) start(path, file);
    if (const std::string difference = job_difference(file, total_.command, total_.entries);
        !difference.empty()) {
      throw UsageError("{} belongs to another job than {}: {}; merge each job's files separately",
                       file_name(path), file_name(*first_path_), difference);
    }
    bool finished = true;
    for (std::size_t k = 0; k < file.entries.size(); ++k) {
      Entry& entry = file.entries[k];
      finished = finished && samples_in(entry.spec.sampling.lattice(), entry.state.todo) == 0;
      add(path, file.shard, std::move(entry), total_.entries[k], sources_[k]);
    }
    Sharding& sharding = shardings_[file.shard.of];
    sharding.given.push_back({file.shard.part, file.shard.part});
    if (!finished) sharding.unfinished.push_back(sharding.given.back());
  }

  Merged finish() && {
    bool complete = true;
    for (std::size_t k = 0; k < sources_.size(); ++k) {
      Entry& entry = total_.entries[k];
      entry.state.todo = undone(entry, sources_[k]);
      complete = complete && entry.state.todo.empty();
      const std::string& theory_math = sources_[k].theory_math;
      if (entry.done != 0 && !theory_math.empty() && theory_math != entry.ran.math)
        entry.theory = {};
    }
    check_math_of_chains();
    return {std::move(total_), complete ? "" : missing()};
  }

 private:
  void start(const std::string& path, const Saved& file) {
    first_path_ = &path;
    total_.command = file.command;
    for (const Entry& entry : file.entries) {
      Entry& blank = total_.entries.emplace_back();
      blank.spec = entry.spec;
      blank.meaning = entry.meaning;
      blank.shared_draws = entry.shared_draws;
      blank.ran.compiler = entry.ran.compiler;
      blank.begin = entry.begin;
      blank.extends = entry.extends;
    }
    sources_.resize(file.entries.size());
  }

  static void check_math(const std::string& path, const Entry& entry, const Entry& other,
                         const Sources& others) {
    if (entry.done == 0 || other.done == 0 || entry.ran.math == other.ran.math) return;
    throw UsageError(
        "{} used the math library {} and {} used {}, whose last bits differ; run all shards with "
        "one --backend and one library",
        file_name(path), cited(entry.ran.math), file_name(*others.paths[0]), cited(other.ran.math));
  }

  static void add(const std::string& path, Shard shard, Entry entry, Entry& total,
                  Sources& sources) {
    check_math(path, entry, total, sources);
    if (entry.meaning.digest) total.meaning = entry.meaning;
    const Lattice lattice = entry.spec.sampling.lattice();
    for (const Tile& tile : carve(part_of(entry, shard), entry.state.todo).rest) {
      if (samples_in(lattice, tile) == 0) continue;
      sources.done.push_back(tile);
      sources.paths.push_back(&path);
    }
    if (merit(entry) > sources.theory_merit) {
      sources.theory_merit = merit(entry);
      sources.theory_math = entry.ran.math;
      total.theory = std::move(entry.theory);
    }
    const double setup_seconds = total.ran.setup_seconds + entry.ran.setup_seconds;
    const double run_seconds = total.ran.run_seconds + entry.ran.run_seconds;
    if (entry.done != 0 || total.ran.math.empty()) total.ran = std::move(entry.ran);
    total.ran.setup_seconds = setup_seconds;
    total.ran.run_seconds = run_seconds;
    total.done += entry.done;
    total.state.tally.add(std::move(entry.state.tally));
  }

  static Region undone(const Entry& entry, const Sources& sources) {
    Carved carved = carve(part_of(entry, {}), sources.done);
    if (carved.clash) {
      const std::size_t one = *carved.clash;
      std::size_t other = 0;
      while (other == one || intersection(sources.done[one], sources.done[other]).empty()) ++other;
      throw UsageError(
          "{} and {} overlap, so some samples would count twice; leave one of them out",
          file_name(*sources.paths[std::min(one, other)]),
          file_name(*sources.paths[std::max(one, other)]));
    }
    const Lattice lattice = entry.spec.sampling.lattice();
    std::erase_if(carved.rest, [&](const Tile& tile) { return samples_in(lattice, tile) == 0; });
    return std::move(carved.rest);
  }

  // A row's result includes the rows that it extends, which other files may have done.
  void check_math_of_chains() const {
    const std::vector<Entry>& entries = total_.entries;
    for (std::size_t k = 0; k < entries.size(); ++k) {
      if (entries[k].done == 0) continue;
      std::optional<std::size_t> base = entries[k].extends;
      while (base && entries[*base].done == 0) base = entries[*base].extends;
      if (base) check_math(*sources_[k].paths[0], entries[k], entries[*base], sources_[*base]);
    }
  }

  std::string missing() const {
    std::vector<std::string> clauses;
    for (const auto& [of, sharding] : shardings_) {
      const RangeSet absent = subtract(RangeSet{{0, of - 1}}, unite(sharding.given));
      if (shardings_.size() == 1 && !absent.empty())
        clauses.push_back(shards_are(absent, of) + " missing");
      if (sharding.unfinished.empty()) continue;
      clauses.push_back(of == 1 ? "the run is unfinished"
                                : shards_are(unite(sharding.unfinished), of) + " unfinished");
    }
    // If the job was divided in several ways, the shards of one division may fill the gaps of
    // another, so the missing ones cannot be listed.
    if (shardings_.size() > 1) {
      clauses.emplace_back("the files, which divide the job in different ways, leave samples out");
    }
    return fmt::to_string(fmt::join(clauses, ", and "));
  }

  const std::string* first_path_ = nullptr;
  Saved total_;
  std::vector<Sources> sources_;
  std::map<u64, Sharding> shardings_;  // by N
};

}  // namespace

Merged merge_files(std::span<const std::string> paths) {
  Merger merger;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    std::optional<Saved> file = read_checkpoint(path, Purpose::merge);
    if (!file) {
      throw UsageError("{} does not exist; merge the files that --checkpoint wrote",
                       file_name(path));
    }
    std::error_code error;
    if (!seen.insert(std::filesystem::canonical(path, error)).second && !error) {
      throw UsageError("{} is given twice, so it overlaps itself; name each file once",
                       file_name(path));
    }
    merger.add(path, std::move(*file));
  }
  return std::move(merger).finish();
}

}  // namespace rngcount
