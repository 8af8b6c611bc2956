#include <fmt/ranges.h>

#include <cmath>

#include "tally_helpers.hpp"

namespace rngcount::test {
namespace {

struct Drawn {
  std::vector<u64> indices;
  std::vector<u64> counts;
  u64 attempts = 0;
};

// The rule of docs/tally.md, for --grid 3x11.
Drawn by_the_rule(Generator generator, const std::vector<double>& weights, u64 n, u64 seed) {
  const bool mrg = generator == generator_of<Mrg32k3a>;
  const u64 m = mrg ? 4294967087 : 4294967296, least = mrg ? 1 : 0;
  const double greatest = std::ranges::max(weights);
  Drawn drawn{{}, std::vector<u64>(weights.size())};
  for_each_sample(generator, seed, 33, [&](auto& stream) {
    const u64 a = stream.next() - least, b = stream.next() - least;
    const u64 index = a / (m / weights.size());
    ++drawn.attempts;
    if (index < weights.size() && static_cast<double>(b) < std::round(weights[index] / greatest *
                                                                      static_cast<double>(m - 1))) {
      drawn.indices.push_back(index);
      ++drawn.counts[index];
    }
    return drawn.indices.size() < n;
  });
  return drawn;
}

template <class Number>
std::string lines_of(const std::vector<Number>& numbers) {
  return fmt::format("{}\n", fmt::join(numbers, "\n"));
}

void check_rule(Generator generator, const std::vector<double>& weights, u64 n,
                const std::vector<std::string>& ways, u64 seed = 5) {
  const Scratch scratch;
  const std::string file = scratch.write("weights", lines_of(weights));
  const Drawn drawn = by_the_rule(generator, weights, n, seed);
  for (const std::string& way : ways) {
    const std::string line =
        fmt::format("sample --weights {} --gen {} --seed {} --grid 3x11 --n {} {}", file,
                    name(generator), seed, n, way);
    CAPTURE(line, weights.size());
    // In parentheses, so that a failure does not print megabytes.
    CHECK((run(line + " -q").out == lines_of(drawn.counts)));
    if (weights.size() <= 100)
      CHECK(succeed("{}", line).summary.whole("attempts") == drawn.attempts);
    if (way == ways.back()) CHECK((run(line + " --list").out == lines_of(drawn.indices)));
  }
}

std::vector<double> varied(std::size_t size) {
  std::vector<double> weights(size);
  for (std::size_t k = 0; k < size; ++k) weights[k] = static_cast<double>(k * 37 % 10) / 3;
  return weights;
}

std::vector<std::string> each_backend() {
  std::vector<std::string> ways;
  for (const std::string& backend : backends()) ways.push_back("--backend " + backend);
  return ways;
}

}  // namespace

TEST_CASE("sample follows its rule on every generator, kernel and back end") {
  std::vector<std::string> ways{"--backend cpu --kernel reference", "--backend cpu --jobs 1",
                                "--backend cpu --jobs 5"};
  if (has_gpu()) ways.emplace_back("--backend gpu");
  for (const Generator generator : all_generators) {
    for (const u64 n : {100, 150'001}) check_rule(generator, varied(100), n, ways);
  }
  if (has_gpu())
    check_rule(generator_of<Xorwow>, varied(100), 70'001,
               {"--backend gpu --kernel reference", "--device 0,0"});
}

TEST_CASE("sample gives the same where it changes from tallying attempts to listing them") {
  for (const u64 n : {1, 65'536, 65'537, 300'000})
    check_rule(generator_of<Philox>, varied(100), n, each_backend());
}

TEST_CASE("sample gives the same where a span of attempts accepts more than are wanted") {
  // This seed needs over three standard deviations fewer attempts than the expected 105,000.
  constexpr u64 seed = 787;
  REQUIRE(by_the_rule(generator_of<Philox>, {1, 3}, 70'000, seed).attempts < 104'270);
  check_rule(generator_of<Philox>, {1, 3}, 70'000, each_backend(), seed);
}

TEST_CASE("sample takes one weight, a million, and very uneven ones") {
  std::vector<double> uneven(300, 1e-5);
  uneven[299] = 1;
  for (const Generator generator : {generator_of<Philox>, generator_of<Mrg32k3a>}) {
    check_rule(generator, {0.25}, 70'000, each_backend());
    check_rule(generator, uneven, 1000, each_backend());
  }
  check_rule(generator_of<Xorwow>, {1.7e308, 0, 1.7e308, 5e-324}, 1000, each_backend());
  check_rule(generator_of<Xorwow>, varied(sanitized ? 100'000 : 1'000'000), 100'000,
             each_backend());
}

TEST_CASE("a large sample fits its weights, and never has one of zero") {
  const Scratch scratch;
  const std::string file = scratch.write("weights", lines_of(varied(100)));
  for (const std::string& backend : backends()) {
    const u64 n = backend == "gpu" ? 10'000'000'000 : 10'000'000;
    const Outcome got = succeed("sample --weights {} --n {} --backend {}", file, n, backend);
    u64 total = 0;
    for (const Record& row : got.rows) {
      total += row.whole("count");
      CHECK((row.whole("count") == 0) == (row.real("weight") == 0));
      CHECK(row.real("expected") == Approx(row.real("weight") / 150 * static_cast<double>(n)));
    }
    CHECK(total == n);
    CHECK(got.summary.whole("degrees") == 89);
    CHECK(std::abs(got.summary.real("p_value") - 0.5) < 0.499);
    CHECK(got.summary.real("acceptance_rate") == Approx(0.5).epsilon(0.002));
  }
}

TEST_CASE("sample prints labels, and refuses what it cannot do") {
  const Scratch scratch;
  const std::string line = "sample --backend cpu --weights " +
                           scratch.write("w.csv", "name,old,new\n\"a, b\",1,0\nc,0,2\n");
  CHECK(run(line + " --column old --n 7 --format csv --fields index,label,count").out ==
        "index,label,count\n0,\"a, b\",7\n1,c,0\n");
  CHECK(run(line + " --column new --n 2 --list").out == "1  c\n1  c\n");
  CHECK(run(line + " --column new --n 2 --list -q").out == "1\n1\n");
  CHECK(run(line + " --column new --n 0 -q").out == "0\n0\n");
  CHECK(succeed("{} --column new --n 2 --list", line).column("label") ==
        std::vector<std::string>{"c", "c"});
  CHECK_THAT(refusal("{}", line), mentions("--column"));
  CHECK_THAT(refusal("{} --column new --layout cupy", line), mentions("an attempt makes two"));
  CHECK_THAT(refusal("{} --column new --n 5e18", line), mentions("lower --n"));
  CHECK_THAT(refusal("sample --weights {}", scratch.write("bad", "1\n-2\n")), mentions("line 2"));
  CHECK_THAT(refusal("sample --weights {} --n 1e12", scratch.write("tiny", "1\n1e-10\n")),
             mentions("visibly off"));
}

}  // namespace rngcount::test
