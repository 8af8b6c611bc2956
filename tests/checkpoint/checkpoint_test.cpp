#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>

#include "checkpoint/checkpoint_samples.hpp"
#include "common/catch.hpp"
#include "support/error.hpp"

using namespace rngcount;
using namespace rngcount::testing;
namespace fs = std::filesystem;

namespace {

std::vector<Entry> resumed(const std::string& path, std::vector<Entry> entries = {fresh_entry()},
                           std::string_view command = "count", Shard shard = {}) {
  const Checkpoint checkpoint(path, command, shard, entries);
  return entries;
}

// The message of the UsageError that `action` must throw.
std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const UsageError& error) {
    CHECK_THAT(error.what(), !mentions("\n"));
    return error.what();
  }
  return "no refusal";
}

std::vector<std::string> write_shards(const Folder& folder, const Sampling& sampling, u64 of) {
  std::vector<std::string> paths;
  for (u64 part = 0; part < of; ++part) {
    paths.push_back(folder / fmt::format("{}-of-{}", part, of));
    put(paths.back(), bytes_of({finished(fresh_entry(sampling, {part, of}))}, {part, of}));
  }
  return paths;
}

// Changes the one entry of a file.
void edit(const std::string& path, const std::function<void(Entry&)>& change) {
  Saved saved = decode_checkpoint(contents(path));
  change(saved.entries[0]);
  put(path, bytes_of(saved.entries, saved.shard));
}

}  // namespace

TEST_CASE("a checkpoint is saved at once, and resumes where it was") {
  const Folder folder;
  const std::string path = folder / GENERATE(std::string("run.json"), std::string(255, 'x'));
  std::vector entries{fresh_entry()};
  {
    Checkpoint checkpoint(path, "count", {}, entries);
    CHECK(contents(path) == bytes_of(entries));
    entries[0] = begun();
    entries[0].theory.kind = Theory::Kind::left_out;
    entries[0].ran.run_seconds = 4;
    checkpoint.save(entries);
  }
  CHECK(folder.files() == 1);

  Entry spec = fresh_entry();
  spec.ran.kernel = entries[0].ran.kernel = Kernel::reference;
  CHECK(bytes_of(resumed(path, {spec})) == bytes_of(entries));
}

TEST_CASE("another job's file is refused, by the option that differs") {
  const Folder folder;
  const std::string path = folder / "run.json", bytes = bytes_of({begun()});
  put(path, bytes);
  const auto check = [&](const std::string& message, const std::function<void(RowSpec&)>& change) {
    Entry entry = fresh_entry();
    change(entry.spec);
    CHECK_THAT(refusal([&] { resumed(path, {entry}); }), mentions(path) && mentions(message));
  };
  check("--gen is philox, not xorwow",
        [](RowSpec& a) { a.sampling.generator = generator_of<Xorwow>; });
  check("--layout", [](RowSpec& a) { a.sampling.layout = *named<Layout>("seed-plus-id"); });
  check("--seed is 0, not 5", [](RowSpec& a) { a.sampling.seed = 5; });
  check("--subsequence", [](RowSpec& a) { a.sampling.subsequence = 1; });
  check("--offset", [](RowSpec& a) { a.sampling.offset = 1; });
  check("--grid is 3x7, not 7x3", [](RowSpec& a) { a.sampling.grid = {7, 3}; });
  check("--n", [](RowSpec& a) { a.sampling.n = 5; });
  check("--calls", [](RowSpec& a) { a.sampling.calls = 5; });
  check("--where is 'u == 1', not 'u == 0'", [](RowSpec& a) { a.where = "u ==\n0"; });
  check("--key is absent", [](RowSpec& a) { a.key = "i"; });
  check("--value", [](RowSpec& a) { a.value = "u"; });
  check("-D is absent, not 'N=3'", [](RowSpec& a) { a.defines = {{"N", "3"}}; });
  check("--no-fmad", [](RowSpec& a) { a.flags.fmad = false; });
  check("--table", [](RowSpec& a) { a.tables = 1; });
  const Entry entry = fresh_entry();
  CHECK_THAT(refusal([&] { resumed(path, {entry}, "tally"); }), mentions("count, not tally"));
  CHECK_THAT(refusal([&] { resumed(path, {entry}, "count", {1, 2}); }), mentions("not 1/2"));
  CHECK_THAT(refusal([&] { resumed(path, {entry, entry}); }), mentions("1 row, not 2"));
  CHECK(contents(path) == bytes);
  CHECK(folder.files() == 1);
}

TEST_CASE("rows that extend each other do not resume as separate rows") {
  const Folder folder;
  const std::string path = folder / "run.json";
  const std::vector separate{fresh_entry(small_sampling(100)), fresh_entry()};
  std::vector chained = separate;
  chained[1].begin = 100;
  chained[1].extends = 0;
  chained[1].state.todo = part_of(chained[1], {});
  put(path, bytes_of(chained));
  CHECK(resumed(path, chained)[1].extends == 0);
  CHECK_THAT(refusal([&] { resumed(path, separate); }), mentions("share their samples"));
}

TEST_CASE("a damaged or foreign file is refused and left as it is") {
  const Folder folder;
  const std::string path = folder / "run\n.json", good = bytes_of({begun()});
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  const std::vector<std::pair<std::string, std::string>> files{
      {"", "is empty"},
      {"my thesis\n", "is not a checkpoint"},
      {R"({"schema":1,"results":[]})", "is not a checkpoint"},
      {good.substr(0, good.size() / 2), "truncated"},
      {with("1003", "1004"), "checksum"},
      {with("{", "{\n  "), "reformatted"},
      {with("\"version\":2", "\"version\":3"), "use a newer rngcount"},
  };
  for (const auto& [bytes, message] : files) {
    put(path, bytes);
    CHECK_THAT(refusal([&] { resumed(path); }), mentions("run?.json") && mentions(message));
    CHECK_THAT(refusal([&] { merge_files(std::vector{path}); }), mentions(message));
    CHECK(contents(path) == bytes);
    CHECK(folder.files() == 1);
  }
  put(path, good);
  fs::resize_file(path, max_checkpoint_bytes + 1);
  CHECK_THAT(refusal([&] { resumed(path); }), mentions("larger than any"));
}

TEST_CASE("only a regular file in a real folder can be a checkpoint") {
  const Folder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  CHECK_THAT(refusal([&] { resumed(folder / "pipe"); }), mentions("pipe or socket"));
  CHECK_THAT(refusal([&] { resumed(folder / ""); }), mentions("a directory"));
  CHECK_THAT(refusal([&] { resumed(folder / "absent/"); }), mentions("names no file"));
  CHECK_THAT(refusal([&] { merge_files(std::vector{folder / "pipe"}); }),
             mentions("pipe or socket"));
  CHECK_THAT(refusal([&] { merge_files(std::vector{folder / "absent"}); }), mentions("not exist"));
  CHECK_THROWS_AS(resumed(folder / "absent/run.json"), Failure);
  CHECK(folder.files() == 1);
}

TEST_CASE("a save that fails leaves the one before") {
  const Folder folder;
  const std::string path = folder / "run.json";
  std::vector entries{fresh_entry()};
  Checkpoint checkpoint(path, "count", {}, entries);
  const std::string before = contents(path);
  entries[0] = begun();

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  std::string message;
  setrlimit(RLIMIT_FSIZE, &tight);
  try {
    checkpoint.save(entries);
  } catch (const Failure& failure) {
    message = failure.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  CHECK_THAT(message, mentions("cannot save") && mentions(path));
  CHECK(contents(path) == before);
  CHECK(folder.files() == 2);  // with the lock
  checkpoint.save(entries);
  CHECK(contents(path) == bytes_of(entries));
}

TEST_CASE("links are followed and share the lock, and permissions are kept") {
  const Folder folder;
  fs::create_directory(folder / "real");
  fs::create_symlink("real/run.json", folder / "link");
  std::vector entries{begun()};
  Checkpoint checkpoint(folder / "link", "count", {}, entries);
  fs::permissions(folder / "real/run.json", static_cast<fs::perms>(0662));
  checkpoint.save(entries);
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(fs::status(folder / "real/run.json").permissions() == static_cast<fs::perms>(0662));
  for (const char* name : {"link", "real/run.json", "link"}) {
    CHECK_THAT(refusal([&] { resumed(folder / name); }), mentions("another process"));
  }
}

TEST_CASE("a process that is killed while it saves leaves a whole file and no lock") {
  const Folder folder;
  const std::string path = folder / "run.json";
  for (unsigned round = 0; round < 10; ++round) {
    int ready[2];
    REQUIRE(pipe(ready) == 0);
    const pid_t parent = getpid(), child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
      [&]() noexcept {
        std::vector entries{begun()};
        Checkpoint checkpoint(path, "count", {}, entries);
        close(ready[1]);
        while (getppid() == parent) checkpoint.save(entries);
        _exit(0);
      }();
    }
    close(ready[1]);
    char none = 0;
    CHECK(read(ready[0], &none, 1) == 0);
    close(ready[0]);
    CHECK_THAT(refusal([&] { resumed(path); }), mentions("another process"));
    usleep(round * 137);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    CHECK(resumed(path)[0].done == begun().done);
    CHECK(folder.files() == 1);
  }
}

TEST_CASE("shards merge in any order to the whole run") {
  SamplingOptions options;
  options.layout = GENERATE(*named<Layout>("subsequence"), *named<Layout>("curand-host"),
                            *named<Layout>("torch"));
  options.n = 1003;
  if (options.layout == *named<Layout>("curand-host")) options.offset = 4 * 65536 - 301;
  if (options.layout == *named<Layout>("torch")) options.grid = {1, 256};
  if (options.layout == *named<Layout>("torch")) options.calls = 3;
  const Sampling sampling = resolve(options);
  const Folder folder;
  std::vector<std::string> paths = write_shards(folder, sampling, GENERATE(1, 7, 1000));
  std::mt19937_64 random(4);
  for (int round = 0; round < 2; ++round) {
    std::shuffle(paths.begin(), paths.end(), random);
    const Merged merged = merge_files(paths);
    CHECK(merged.missing.empty());
    CHECK(bytes_of(merged.saved.entries, merged.saved.shard) ==
          bytes_of({finished(fresh_entry(sampling))}));
  }
}

TEST_CASE("a merge names what is missing") {
  const Folder folder;
  std::vector<std::string> paths = write_shards(folder, small_sampling(), 7);
  const auto missing = [&](const std::vector<int>& parts) {
    std::vector<std::string> some;
    for (const int part : parts) some.push_back(paths.at(part));
    const Merged merged = merge_files(some);
    CHECK_NOTHROW(validate(merged.saved));
    CHECK(finished(merged.saved.entries[0]).state.tally.counts[0] == 335);
    return merged.missing;
  };
  CHECK(missing({0, 1, 2, 3, 4, 5}) == "shard 6 of 7 is missing");
  CHECK(missing({6, 0, 1, 3, 4}) == "shards 2 and 5 of 7 are missing");
  CHECK(missing({4}) == "shards 0-3, 5 and 6 of 7 are missing");
  put(paths[3], bytes_of({begun(fresh_entry(small_sampling(), {3, 7}))}, {3, 7}));
  CHECK(missing({3, 4, 5, 6}) == "shards 0-2 of 7 are missing, and shard 3 of 7 is unfinished");
  put(paths[0], bytes_of({begun()}));
  CHECK(missing({0}) == "the run is unfinished");

  paths = write_shards(folder, small_sampling(), 100);
  std::vector<int> even;
  for (int part = 0; part < 100; part += 2) even.push_back(part);
  CHECK_THAT(missing(even), mentions("29, 31 and 34 more of 100 are missing"));
}

TEST_CASE("overlap is judged on the samples that are done") {
  const Folder folder;
  const auto halves = write_shards(folder, small_sampling(), 2);
  const auto quarters = write_shards(folder, small_sampling(), 4);
  CHECK(merge_files(std::vector{quarters[3], halves[0], quarters[2]}).missing.empty());
  CHECK_THAT(merge_files(std::vector{quarters[3], halves[0]}).missing, mentions("different ways"));
  CHECK_THAT(refusal([&] {
               merge_files(std::vector{halves[1], halves[0], quarters[1]});
             }),
             mentions("0-of-2' and ") && mentions("1-of-4' overlap"));
  CHECK_THAT(refusal([&] {
               merge_files(std::vector{halves[0], folder / "./0-of-2"});
             }),
             mentions("twice"));

  Entry whole = fresh_entry();
  for (const Tile& tile : part_of(whole, {0, 2})) work(whole, tile);
  put(folder / "whole", bytes_of({whole}));
  const std::vector paths{halves[1], folder / "whole"};
  CHECK(merge_files(paths).missing.empty());
  edit(paths[1], [](Entry& entry) { work(entry, {3, 4, 40, 41}); });
  CHECK_THAT(refusal([&] { merge_files(paths); }), mentions("overlap"));
}

TEST_CASE("a merge keeps jobs and math libraries apart, and takes the best theory") {
  const Folder folder;
  const auto paths = write_shards(folder, small_sampling(), 3);
  edit(paths[0], [](Entry& e) { e.theory.kind = Theory::Kind::left_out; });
  edit(paths[1], [](Entry& e) { e.theory = {Theory::Kind::exact, 1, 3, 0, {}}; });
  for (const std::string& path : paths) edit(path, [](Entry& e) { e.ran.run_seconds = 2; });
  CHECK(merge_files(paths).saved.entries[0].theory.of == 3);
  CHECK(merge_files(paths).saved.entries[0].ran.run_seconds == 6);

  edit(paths[2], [](Entry& e) { e.ran.math = "glibc 2.36"; });
  CHECK_THAT(refusal([&] { merge_files(paths); }), mentions("math library 'glibc 2.36'"));
  edit(paths[2], [](Entry& e) {
    e = fresh_entry(small_sampling(), {2, 3});
    e.ran.math = "glibc 2.36";
  });
  CHECK(merge_files(paths).saved.entries[0].ran.math == "exact");
  edit(paths[2], [](Entry& e) { e.spec.sampling.seed = 9; });
  CHECK_THAT(refusal([&] { merge_files(paths); }), mentions("--seed is 9, not 0"));
}

TEST_CASE("a file that names no meaning does not let two meanings merge") {
  const Folder folder;
  const std::string old = RNGCOUNT_TEST_DATA "/checkpoint-v1-tally.json";
  // Another shard of the old file's job, with nothing done yet.
  const auto shard_with = [&](Shard shard, u64 digest) {
    Entry entry = decode_checkpoint(contents(old)).entries.at(0);
    entry.meaning.digest = digest;
    entry.done = 0;
    entry.state.tally = {};
    entry.state.todo = part_of(entry, shard);
    std::string path = folder / fmt::format("{}-means-{}", shard.part, digest);
    put(path, encode_checkpoint("tally", shard, std::vector{entry}));
    return path;
  };
  std::vector paths{old, shard_with({0, 4}, 1), shard_with({1, 4}, 1)};
  CHECK_NOTHROW(merge_files(paths));
  paths[2] = shard_with({1, 4}, 2);
  CHECK_THAT(refusal([&] { merge_files(paths); }), mentions("another meaning"));
}

TEST_CASE("a row and the row that it extends share one math library") {
  const Folder folder;
  const std::vector paths{folder / "0", folder / "1"};
  for (u64 k = 0; k < 2; ++k) {
    std::vector entries{fresh_entry(small_sampling(100)), fresh_entry()};
    entries[1].begin = 100;
    entries[1].extends = 0;
    entries[1].state.todo = part_of(entries[1], {});
    entries[k] = finished(entries[k]);
    entries[k].ran.math = fmt::format("CUDA 1{}.0", k + 2);
    put(paths[k], bytes_of(entries));
  }
  CHECK_THAT(refusal([&] { merge_files(paths); }), mentions("math library"));
}
