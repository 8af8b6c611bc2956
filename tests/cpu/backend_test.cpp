#include "cpu/backend.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <thread>

#include "common/backend_checks.hpp"
#include "common/catch.hpp"
#include "cpu/cores.hpp"
#include "cpu/costs.hpp"
#include "job/bins.hpp"
#include "lang/compile.hpp"
#include "library/lower.hpp"
#include "rng/skip_ahead.hpp"
#include "support/error.hpp"

using namespace rngcount;

namespace {

const test::Backends& every_target() {
  static std::vector<std::unique_ptr<Backend>> owned;
  static test::Backends backends;
  if (backends.empty()) {
    for (const auto target : cpu::targets())
      backends.push_back(owned.emplace_back(cpu::open(1, target)).get());
  }
  return backends;
}

std::optional<Tally> run(Backend& backend, const Job& job, const Tile& tile, bool stopped = false) {
  return backend.workers(job)[0]->run(tile, std::atomic<bool>{stopped});
}

Job job_for(Question question, Generator generator = {}, u64 streams = 12288) {
  Job job;
  job.generator = generator;
  job.lattice.streams = streams;
  job.question = std::move(question);
  return job;
}

// The words that `curand_uniform` turns into 1.
Scan ones(Generator generator, bool list_hits = false) {
  const u64 last = raw_words(generator).last;
  return {{{{last - 127, last}}}, list_hits};
}

// `choose` fills the outputs from the compiled program.
template <class Chooser>
Job evaluation_of(const std::string& key, const std::string& value, const Chooser& choose) {
  Source source;
  source.where = "true";
  source.key = key;
  source.value = value;
  const Program program = compile(source);
  Formula formula{program.graph, program.draws, {}};
  choose(program, formula.outputs);
  return job_for(lower(std::move(formula), generator_of<Philox>));
}

void list_all(const Program& program, Outputs& outputs) {
  outputs.listing = {*program.where, *program.value};
}

}  // namespace

TEST_CASE("scans equal cuRAND on every target") {
  CHECK_THAT(test::check_scans(every_target(), 1, 250), no_complaint());
}

TEST_CASE("columns equal the interpreter on every target") {
  CHECK_THAT(test::check_evaluations(every_target(), 2, 250, {.library = true}), no_complaint());
}

#ifdef RNGCOUNT_CXX
TEST_CASE("compiled steps equal the interpreter") {
  const auto backend = cpu::open(1, cpu::targets().front(), cpu::Compiling::at_once);
  CHECK_THAT(test::check_evaluations({backend.get()}, 4, 12), no_complaint());
}

TEST_CASE("a compiled step gives the bits of the columns' sums on every target") {
  const Job job = evaluation_of("0", "(d - 0.5) * (i % 1000 + 0.1)",
                                [](const Program& program, Outputs& outputs) {
                                  outputs.summed = {*program.value, *program.value};
                                });
  const Tile tile = GENERATE(Tile{0, 1024, 0, 9}, Tile{3, 4, 1, 30'011}, Tile{5, 42, 0, 1});
  for (const auto target : cpu::targets()) {
    const Tally expected = run(*cpu::open(1, target), job, tile).value();
    const Tally tally = run(*cpu::open(1, target, cpu::Compiling::at_once), job, tile).value();
    for (const Sum& sum : tally.sums) {
      CHECK(Value(sum.high) == Value(expected.sums.at(0).high));
      CHECK(Value(sum.low) == Value(expected.sums.at(0).low));
    }
    CHECK(tally.sums.size() == 2);
  }
}

TEST_CASE("a long job asks for a compiler once, and goes on alike whether or not it works") {
  namespace fs = std::filesystem;
  const bool works = GENERATE(false, true);
  const fs::path script = fs::temp_directory_path() / ("rngcount-cxx-" + std::to_string(getpid()));
  const fs::path calls = script.string() + ".calls";
  std::ofstream(script) << "#!/bin/sh\nprintf . >> \"$0.calls\"\n"
                        << (works ? "exec '" RNGCOUNT_CXX "' \"$@\"\n" : "exit 1\n");
  fs::permissions(script, fs::perms::owner_all);
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
  const std::string usual = std::getenv("CXX") != nullptr ? std::getenv("CXX") : "";
  setenv("CXX", script.c_str(), 1);

  const Job job = evaluation_of(
      "0", "(1.5 + i) * (i + 10.5) * (i - 0.25)",
      [](const Program& program, Outputs& outputs) { outputs.summed = {*program.value}; });
  const auto workers = cpu::open(2, cpu::targets().back())->workers(job);
  const auto sum_by = [&](Worker& worker) {
    return Value(worker.run({0, 600, 0, 50}, std::atomic<bool>{}).value().sums.at(0).value());
  };
  const Value expected = sum_by(*workers[0]);
  CHECK(sum_by(*workers[1]) == expected);
  const double patience = cpu::seconds_before_compiling(job, cpu::Target::baseline);
  REQUIRE(patience < 1);
  std::this_thread::sleep_for(std::chrono::duration<double>(patience));
  for (const std::size_t k : {0, 1, 0}) CHECK(sum_by(*workers[k]) == expected);
  setenv("CXX", usual.c_str(), 1);
  // NOLINTEND(concurrency-mt-unsafe)
  CHECK(fs::file_size(calls) == 1);
  fs::remove(script);
  fs::remove(calls);
}
#endif

TEST_CASE("MRG32k3a's filter misses no word of the narrowest windows") {
  // Such a window leaves the filter no slack but its own. The turns reach past two of its jumps.
  const u64 seed = GENERATE(u64{0}, Mrg32k3a::seed_salt ^ 1, Mrg32k3a::seed_salt ^ u64{1} << 32);
  Job job = job_for(Scan{}, generator_of<Mrg32k3a>, 512);
  job.streams.seed = seed;
  for (u64 turn = 0; turn < 1040; turn += (turn + 8) % 512 < 10 ? 1 : 7) {
    RangeSet words;
    std::vector<Hit> expected;
    for (u64 k = 0; k <= turn % Bins::max_windows; ++k) {
      const u64 stream = turn % 128 + 128 * k;
      const u32 word = state_at<Mrg32k3a>(job.streams, stream, turn).next();
      words = unite(words, {{word, word}});
      expected.push_back({turn * 512 + stream, word});
    }
    job.question = Scan{{words}, true};
    for (Backend* const backend : every_target()) {
      std::vector<Hit> hits = run(*backend, job, {0, 512, 0, turn + 1}).value().hits;
      std::ranges::sort(hits);
      CHECK(std::ranges::includes(hits, expected));
    }
  }
}

TEST_CASE("MRG32k3a's filter misses no word whose six roundings all go one way") {
  // Of the first 512 turns of 512 streams of 1,000 seeds, the filter's sum is furthest from these
  // words: 3.2 of its units below the first three, and 2.8 above the others.
  constexpr std::array<u64, 3> samples[] = {{877, 114, 511}, {245, 1, 130},   {71, 286, 190},
                                            {366, 148, 4},   {801, 216, 105}, {388, 256, 450}};
  for (const auto& [seed, stream, turn] : samples) {
    Job job = job_for(Scan{}, generator_of<Mrg32k3a>, 512);
    job.streams.seed = seed;
    const u32 word = state_at<Mrg32k3a>(job.streams, stream, turn).next();
    job.question = Scan{{{{word, word}}}, true};
    const std::vector<Hit> expected{{turn * 512 + stream, word}};
    CAPTURE(job.streams.seed);
    for (Backend* const backend : every_target())
      CHECK((run(*backend, job, {0, 512, 0, 512}).value().hits == expected));
  }
}

TEST_CASE("the reference kernel equals the interpreter") {
  CHECK_THAT(test::check_evaluations({every_target()[0]}, 3, 40, {Kernel::reference, true}),
             no_complaint());
}

TEST_CASE("a billion samples hold the known number of ones") {
  const auto [generator, count] =
      GENERATE(std::pair(generator_of<Philox>, 33U), std::pair(generator_of<Xorwow>, 27U),
               std::pair(generator_of<Mrg32k3a>, 23U));
  const Job job = job_for(ones(generator), generator);
  const u64 turns = 1'000'000'000 / 12288, rest = 1'000'000'000 % 12288;
  Tally tally = run(*every_target()[0], job, {0, 12288, 0, turns}).value();
  tally.add(run(*every_target()[0], job, {0, rest, turns, turns + 1}).value());
  CHECK(tally.counts == std::vector<u64>{count});
}

TEST_CASE("where every word is a rare one, each sample is found once") {
  const auto [width, height] = GENERATE(
      std::pair<u64, u64>(1, 55'001), std::pair<u64, u64>(7, 8'003), std::pair<u64, u64>(600, 101));
  Job job = job_for(ones(generator_of<Mrg32k3a>, true), generator_of<Mrg32k3a>, width);
  job.streams.seed = Mrg32k3a::seed_salt;
  std::vector<Hit> expected;
  for (u64 index = 0; index < width * height; ++index)
    expected.push_back({index, Mrg32k3a::First::modulus});
  for (Backend* const backend : every_target()) {
    std::vector<Hit> hits = run(*backend, job, {0, width, 0, height}).value().hits;
    std::ranges::sort(hits);
    CHECK((hits == expected));
  }
}

TEST_CASE("division by a constant is exact at the edges of its fast path") {
  const std::string type = GENERATE("int", "unsigned", "long", "unsigned long");
  const std::string divisor =
      GENERATE("2", "3", "-7", "49", "2147483647", "INT_MIN", "0x3ffffffffffffl", "LLONG_MIN");
  // Numbers next to each power of 2 and to the multiples of the divisor near it, with both signs.
  const std::string d = "(" + type + ")(" + divisor + ")";
  const std::string power = "(1ul << i / 128 % 64)";
  const std::string near = "((i & 8192 ? " + power + " : " + power + " - " + power +
                           " % (unsigned long)" + d + ") - 1 - i % 64 + (i & 16384 ? 32 : 0))";
  const std::string a = "(" + type + ")(i & 64 ? -" + near + " : " + near + ")";
  Job job = evaluation_of(
      "0", "(unsigned long)(" + a + " / " + d + ") * 31 + " + a + " % " + d,
      [](const Program& program, Outputs& outputs) { outputs.stored = program.value; });
  job.lattice.streams = 512;
  job.kernel = Kernel::reference;
  const Tile tile{0, 512, 0, 64};
  const Tally expected = run(*every_target()[0], job, tile).value();
  job.kernel = Kernel::fast;
  for (Backend* const backend : every_target())
    CHECK((run(*backend, job, tile).value().values == expected.values));
}

TEST_CASE("long sums do not drift") {
  const Job job = evaluation_of(GENERATE("0", "i >> 62 << 40"), "0.1 + (i < 0)",
                                [](const Program& program, Outputs& outputs) {
                                  outputs.summed = {*program.value};
                                  outputs.grouping = {*program.where, *program.key, program.value};
                                });
  const Tally tally = run(*every_target()[0], job, {0, 10'000, 0, 2'000}).value();
  CHECK(std::abs(tally.sums.at(0).value() - 2e6) < 2e6 * 1e-13);
  CHECK(std::abs(tally.groups.at(0).sum.value() - 2e6) < 2e6 * 1e-13);
}

TEST_CASE("a tile with too many hits is handed back") {
  Job job = job_for(ones(generator_of<Mrg32k3a>, true), generator_of<Mrg32k3a>);
  job.streams.seed = Mrg32k3a::seed_salt;
  if (GENERATE(false, true)) job = evaluation_of("0", "w", list_all);
  Backend& backend = *every_target()[0];
  CHECK(run(backend, job, {0, 1, 0, cpu::max_thread_hits}).value().hits.size() ==
        cpu::max_thread_hits);
  CHECK_FALSE(run(backend, job, {0, 1, 0, cpu::max_thread_hits + 1}).has_value());
}

TEST_CASE("a stopped worker gives up a tile of any size") {
  const Generator generator = GENERATE(from_range(every<Generator>()));
  const Tile tile = GENERATE(Tile{0, 1, 0, u64{1} << 63}, Tile{0, u64{1} << 41, 0, 1000});
  Job reference = evaluation_of("0", "w", list_all);
  reference.kernel = Kernel::reference;
  for (Job job : {job_for(ones(generator)), job_for(Scan{{{{5, 1U << 31}}}}),
                  evaluation_of("0", "w", list_all), reference}) {
    job.generator = generator;
    CHECK_FALSE(run(*every_target()[0], job, tile, true).has_value());
  }
}

TEST_CASE("a back end has one worker for each thread, and knows its targets") {
  const Job job = job_for(ones(generator_of<Philox>));
  const auto backend = cpu::open(3, cpu::targets().back());
  CHECK(backend->workers(job).size() == 3);
  CHECK(backend->description() == "3 threads of baseline code");
  CHECK_THROWS_AS(cpu::open(1, "MMX"), UsageError);
}

TEST_CASE("estimates follow the work") {
  const Tile tall{0, 1000, 0, 1'000'000}, wide{0, 100'000'000, 0, 10};
  const Job xorwow = job_for(ones(generator_of<Xorwow>), generator_of<Xorwow>);
  const Job philox = job_for(ones(generator_of<Philox>));
  CHECK(cpu::estimate_seconds(philox, {}) == 0);
  CHECK(cpu::estimate_seconds(xorwow, tall) < cpu::estimate_seconds(philox, tall));
  CHECK(cpu::estimate_seconds(xorwow, wide) > 10 * cpu::estimate_seconds(xorwow, tall));
  CHECK(cpu::estimate_seconds(evaluation_of("0", "log(d)", list_all), tall) >
        cpu::estimate_seconds(evaluation_of("0", "d", list_all), tall));
}

TEST_CASE("a container's quota limits the cores") {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / ("rngcount-cores-" + std::to_string(getpid()));
  const auto write = [&](const char* file, const char* text) {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  };
  CHECK(cpu::quota_cores(root).value_or(0) == 0);

  write("proc/self/cgroup", "0::/jobs/one\n");
  write("sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
  CHECK(cpu::quota_cores(root).value_or(0) == 0);
  write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  CHECK(cpu::quota_cores(root).value_or(0) == 3);

  write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  CHECK(cpu::quota_cores(root).value_or(0) == 0);
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  CHECK(cpu::quota_cores(root).value_or(0) == 1);

  fs::remove_all(root);
  CHECK(cpu::available_cores() >= 1);
}
