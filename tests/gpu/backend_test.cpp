#include "gpu/backend.hpp"

#include <cstdlib>
#include <iostream>
#include <random>

#include "common/backend_checks.hpp"
#include "common/catch.hpp"
#include "common/random_jobs.hpp"
#include "cpu/backend.hpp"
#include "gpu/formulas.hpp"
#include "job/bins.hpp"
#include "lang/compile.hpp"
#include "lang/random_expression.hpp"
#include "run/scheduler.hpp"

namespace rngcount::test {
namespace {

// The first GPU, as a card with fast FP64 and as one with neither that nor tensor cores;
// and the CPU.
struct Rig {
  std::array<std::unique_ptr<Backend>, 3> backends;

  Rig() {
    if (gpu::survey().devices.empty()) {
      std::cout << "SKIPPED, for want of a GPU: " << gpu::survey().problem << std::endl;
      std::_Exit(77);
    }
    gpu::Device device = gpu::survey().devices[0];
    device.fast_fp64 = true;
    backends[0] = gpu::open(device);
    device.fast_fp64 = device.byte_matrices = false;
    backends[1] = gpu::open(device);
    backends[2] = cpu::open(cpu::available_cores(), cpu::targets()[0]);
  }

  enum Which { fp64, integer, host };

  Tally run(Which which, const Job& job, const Tile& tile) const {
    RunState state{{tile}, {}};
    Scheduler(job, std::span(backends).subspan(which, 1)).run(state);
    return state.tally;
  }
};

// The reference kernel runs only the generators that cuRAND has.
Generator nth_curand_generator(u64 n) {
  const std::vector<Generator> all = curand_generators();
  return all[n % all.size()];
}

// A tile of about `size` places, often at a carry of either half of Philox's counter.
Case large_case(std::mt19937_64& random, Generator generator, u64 size) {
  const auto one_of = [&](std::initializer_list<u64> values) {
    return values.begin()[random() % values.size()];
  };
  const u64 streams = one_of({1, 7, 33, 231, 1000, 12288, 70001, 1 << 20, 5'000'003});
  const u64 turns = size / streams + random() % 7;
  Job job;
  job.generator = generator;
  job.streams = {random(), one_of({0, 0, (u64{1} << 32) - streams / 2, random() >> 20}),
                 one_of({0, random() % 4, (u64{1} << 34) - turns / 2, random() >> 2}),
                 random() % 5 == 0};
  job.lattice.streams = streams;
  job.block_threads = low_half(one_of({1024, 33, 64, 256}));
  const u64 first_turn = one_of({0, 1, random() % 1000});
  return {job, {one_of({0, 0, random() % streams}), streams, first_turn, first_turn + turns}};
}

std::string describe(const Case& test) {
  const Streams& streams = test.job.streams;
  return fmt::format("{} seed {}{} subsequence {} offset {}, streams {}..{}, turns {}..{}",
                     name(test.job.generator), streams.seed, streams.seed_per_stream ? "+t" : "",
                     streams.subsequence, streams.offset, test.tile.stream_begin,
                     test.tile.stream_end, test.tile.turn_begin, test.tile.turn_end);
}

void check_same_groups(const std::vector<Group>& a, const std::vector<Group>& b) {
  const auto same = [](const Group& x, const Group& y) {
    const double size = static_cast<double>(x.count) * std::max(std::abs(x.min), std::abs(x.max));
    return x.key == y.key && x.count == y.count && x.nans == y.nans &&
           Value(x.min) == Value(y.min) && Value(x.max) == Value(y.max) &&
           (x.sum.value() == y.sum.value() ||
            std::abs(x.sum.value() - y.sum.value()) <= 1e-12 * size);
  };
  CHECK(!a.empty());
  CHECK(std::ranges::equal(a, b, same));
}

}  // namespace

TEST_CASE("scans of small tiles equal cuRAND's words, on both arithmetic paths") {
  const Rig rig;
  CHECK_THAT(check_scans({rig.backends[0].get(), rig.backends[1].get()}, 1, 300), no_complaint());
}

TEST_CASE("every kind of output equals the interpreter's, on both arithmetic paths") {
  const Rig rig;
  CHECK_THAT(check_evaluations({rig.backends[0].get()}, 2, 9), no_complaint());
  CHECK_THAT(check_evaluations({rig.backends[1].get()}, 3, 4), no_complaint());
}

TEST_CASE("every kind of output of a brief job equals the interpreter's") {
  const Rig rig;
  CHECK_THAT(check_evaluations({rig.backends[0].get()}, 4, 9, {.likely_samples = 1}),
             no_complaint());
}

TEST_CASE("scans of tiles that fill the device list and count what the CPU does") {
  const Rig rig;
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 120; ++trial) {
    Case test = large_case(random, nth_generator(trial), 300'000'000);
    const bool rare = trial % 4 != 3;
    Scan scan{{}, rare};
    for (u64 sets = rare ? 1 + random() % 4 : 1 + random() % 6; sets > 0; --sets) {
      const u64 size = 1 + random() % (rare ? Bins::rare_words / 4 : u64{1} << 31);
      const u64 first =
          random() % 3 == 0 ? (u64{1} << 32) - size : random() % ((u64{1} << 32) - size);
      scan.sets.push_back({{first, first + size - 1}});
    }
    test.job.question = scan;
    INFO(describe(test));
    const Tally expected = rig.run(Rig::host, test.job, test.tile);
    for (const auto path : {Rig::fp64, Rig::integer}) {
      const Tally found = rig.run(path, test.job, test.tile);
      CHECK(found.counts == expected.counts);
      CHECK((found.hits == expected.hits));
    }
  }
}

TEST_CASE("scans at either end of the words list what the CPU does") {
  const Rig rig;
  std::mt19937_64 random(9);
  for (const Generator generator : every<Generator>()) {
    for (const u64 size : {1 + random() % 200, u64{512}, Bins::rare_words - random() % 9}) {
      const u64 gap = size == 512 ? 0 : random() % 2 * (random() % 3000);
      const u64 top = (u64{1} << 32) - gap;
      for (const Range range : {Range{gap, gap + size - 1}, Range{top - size, top - 1}}) {
        Case test = large_case(random, generator, 100'000'000);
        test.job.question = Scan{{{range}}, true};
        INFO(describe(test) << ", words " << range.first << " to " << range.last);
        CHECK((rig.run(Rig::fp64, test.job, test.tile).hits ==
               rig.run(Rig::host, test.job, test.tile).hits));
      }
    }
  }
}

TEST_CASE("the fast scan equals the reference kernel") {
  const Rig rig;
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 36; ++trial) {
    Case test = large_case(random, nth_curand_generator(trial), 1);
    test.tile.turn_end += std::min<u64>(300'000'000 / test.tile.width(), 500'000);
    const bool rare = trial % 2 == 0;
    const u64 last = raw_words(test.job.generator).last;
    const bool mrg = test.job.generator == generator_of<Mrg32k3a>;
    test.job.question =
        Scan{{{rare ? Range{last - 127, last} : Range{0, mrg ? 2147483671U : 2147483776U}}}};
    Job reference = test.job;
    reference.kernel = Kernel::reference;
    reference.block_threads = test.job.block_threads = rare ? test.job.block_threads : 33;
    reference.question = lower(formula_for(Ask::count, {.where = rare ? "u == 1" : "u <= 0.5f"}),
                               test.job.generator);
    INFO(describe(test));
    CHECK(rig.run(Rig::fp64, test.job, test.tile).counts ==
          rig.run(Rig::fp64, reference, test.tile).counts);
  }
}

TEST_CASE("mixed draws and normals are cuRAND's own, bit for bit") {
  const Rig rig;
  std::mt19937_64 random(6);
  int trial = 0;
  for (const char* value :
       {"z", "z", "z", "float a = curand_normal(); w + u + d + z + a * curand_normal()",
        "w + u * z", "d + z + w"}) {
    Case test = large_case(random, nth_curand_generator(trial++), 2'000'000);
    test.tile.turn_begin |= 1;
    test.tile.turn_end += 2;
    test.tile.stream_end = std::min(test.tile.stream_end, test.tile.stream_begin + 50'000);
    test.job.question = lower(formula_for(Ask::store, {.value = value}), test.job.generator);
    Job reference = test.job;
    reference.kernel = Kernel::reference;
    const std::atomic<bool> never = false;
    const auto values = [&](const Job& job) {
      return rig.backends[0]->workers(job)[0]->run(test.tile, never).value().values;
    };
    INFO(value << ": " << describe(test));
    CHECK((values(test.job) == values(reference)));
  }
}

TEST_CASE("groups are the same from both kernels and the CPU") {
  const Rig rig;
  std::mt19937_64 random(7);
  int trial = 0;
  for (const Source& source :
       {Source{.key = "w % 101", .value = "u < 0.01f ? NAN : 0.1 + u"},
        Source{.key = "(int)(w >> 12) - 5000"}, Source{.key = "(int)(u * u * u * u * 100003)"},
        Source{.key = "w % 3000017"},
        Source{.where = "w & 1", .key = "(long)(w % 70001) << 47", .value = "-0.0 * u"}}) {
    Case test = large_case(random, nth_curand_generator(trial++), 20'000'000);
    test.job.question = lower(formula_for(Ask::group, source), test.job.generator);
    INFO(*source.key << ": " << describe(test));
    const Tally expected = rig.run(Rig::host, test.job, test.tile);
    check_same_groups(expected.groups, rig.run(Rig::fp64, test.job, test.tile).groups);
    test.job.kernel = Kernel::reference;
    test.tile.turn_end = std::min(test.tile.turn_end, test.tile.turn_begin + 100'000);
    check_same_groups(rig.run(Rig::host, test.job, test.tile).groups,
                      rig.run(Rig::fp64, test.job, test.tile).groups);
  }
}

TEST_CASE("light programs give the CPU's results in passes, on ragged tiles") {
  const Rig rig;
  Dice dice(10);
  const Source sources[] = {
      {.where = "u + i % 3 < curand_uniform() + t % 2"},
      {.where = "(int)(u * 100) % 7 == w % 3"},
      {.value = "auto a = curand(), b = curand(), c = curand(); w + a + 0.5 * (b ^ c)"}};
  for (int trial = 0; trial < 45; ++trial) {
    const u64 words = trial % 3 == 0 ? 2 : trial % 3 == 1 ? 1 : 4;
    Case test = random_case(dice, dice.pick({3'000, 3'000'000}), words, 1, false);
    Job& job = test.job;
    job.generator = generator_of<Philox>;
    job.streams.offset -= job.streams.offset % words;
    job.lattice = {.streams = u64{1} << 25};
    const Ask ask = words == 4 ? Ask::sum : Ask::count;
    job.question = lower(formula_for(ask, sources[trial % 3]), job.generator);
    INFO(describe(test));
    const Tally expected = rig.run(Rig::host, job, test.tile);
    const Tally found = rig.run(Rig::fp64, job, test.tile);
    CHECK(found.counts == expected.counts);
    if (ask == Ask::sum) CHECK(found.sums.at(0).value() == expected.sums.at(0).value());
  }
}

TEST_CASE("rare programs give the CPU's results from candidates, on ragged tiles") {
  const Rig rig;
  Dice dice(11);
  // The second has a step of two turns, and the third filters the last word of three.
  const Source sources[] = {
      {.where = "auto r = curand(); u < 3e-6f && r % 2 == 0", .value = "w"},
      {.where = "z > 5.01f", .value = "i"},
      {.where = "auto a = curand(), b = curand(), c = curand(); (a ^ b) % 3 && c - 77777u < 16000",
       .value = "t"}};
  std::size_t hits = 0;
  for (int trial = 0; trial < 90; ++trial) {
    Case test = random_case(dice, 10'000'000, 4, 1, false);
    Job& job = test.job;
    job.generator = nth_curand_generator(trial / 3);
    job.streams.subsequence %= u64{1} << 50;
    job.lattice = {.streams = u64{1} << 25};
    job.question = lower(formula_for(Ask::list, sources[trial % 3]), job.generator);
    INFO(describe(test));
    const Tally expected = rig.run(Rig::host, job, test.tile);
    CHECK((rig.run(Rig::fp64, job, test.tile).hits == expected.hits));
    hits += expected.hits.size();
  }
  CHECK(hits > 200);
}

TEST_CASE("fixed-point sums hold when they fill up, and for values that do not fit them") {
  const Rig rig;
  for (const char* value :
       {"(u - 0.3) * 1e9", "1 / (d - 0.5) / (d - 0.25)", "w < 3 ? -INFINITY : 1e-300 * u"}) {
    Job job{generator_of<Xorwow>, {.seed = 11}, {.streams = 12288}};
    job.question =
        lower(formula_for(Ask::group, {.key = "(int)(t % 3) - 1", .value = value}), job.generator);
    const Tile tile{0, 12288, 0, 150'001};
    INFO(value);
    check_same_groups(rig.run(Rig::host, job, tile).groups, rig.run(Rig::fp64, job, tile).groups);
  }
}

TEST_CASE("random expressions give the same bits as on the CPU") {
  const Rig rig;
  RandomExpressions expressions(8, {.integer_names = {"w", "t"}});
  for (int batch = 0; batch < 8; ++batch) {
    // Each expression's bits go into a count of their own, so one kernel tries many.
    Program all = compile({.value = "w + u + d"});
    Outputs outputs;
    std::vector<std::string> texts;
    while (texts.size() < 40) {
      const std::string& text = texts.emplace_back(expressions.value());
      const Program one =
          compile({.value = fmt::format("auto both = u + d; auto x = {}; uint64_t bits = "
                                        "__double_as_longlong((double)x) + (uint64_t)(long)x; "
                                        "(bits ^ bits >> 31) * 0x9E3779B97F4A7C15ul >> 63 != 0",
                                        text)});
      outputs.counted.push_back(all.graph.import(one.graph, std::array{*one.value})[0]);
    }
    Job job{nth_generator(batch), {.seed = 9}, {.streams = 256}};
    job.question = lower(formula_of(all, outputs), job.generator);
    const Tile tile{0, 256, 0, 1000};
    const std::vector<u64> expected = rig.run(Rig::host, job, tile).counts;
    const std::vector<u64> found = rig.run(Rig::fp64, job, tile).counts;
    for (std::size_t k = 0; k < texts.size(); ++k) {
      INFO(texts[k]);
      CHECK(found.at(k) == expected.at(k));
    }
  }
}

}  // namespace rngcount::test
