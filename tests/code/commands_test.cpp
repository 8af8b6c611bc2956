// Each command serves compiled code. Where the built-in language can say the same, it is the
// oracle.
#include <numeric>

#include "code/oracle.hpp"

namespace rngcount::test {
namespace {

std::string csv(const std::string& line, std::string_view fields) {
  const Outcome outcome = run(fmt::format("{} --format csv --fields {}", line, fields));
  CAPTURE(line, outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

}  // namespace

TEST_CASE("each command answers alike with and without nvcc", "[commands]") {
  if (!has_nvcc()) return;
  const std::pair<std::string, std::string> commands[] = {
      {"count --gen all --n 7,100003 --seed 1,2 -D K=3,5 --where w%K==0&&u<0.5f --where z>d",
       "gen,n,seed,K,count"},
      {"count --n 100003 --param p=0.1f..0.3f:0.1f --where u<p", "p,count,expected"},
      {"count --n 100003 --layout subsequence,seed-plus-id,curand-host,cupy --where u<0.25f",
       "count"},
      {"count --n 100003 --layout torch --grid 3x256 --calls 3 --where u<0.25f", "count"},
      {"count --n 100003 --init seed+blockIdx.x,threadIdx.x,t%7 --where u<0.25f", "count"},
      {"compare --n 1e6 --where u<1e-3f", "gen,count,expected"},
      {"exact --gen all --where u==1 --where w>>8==5", "gen,words,verdict,ranges"},
      {"find --gen xorwow --n 1e6 --where u<1e-4f", "index,value,line"},
      {"find --n 1e5 --where z>3", "index,skip,line"},
      {"force --where u==1", "seed,offset,line"},
      {"draw --gen mrg32k3a --n 50 --grid 2x3 --value d", "index,bits,offset"},
      {"tally --n 100003 --where u<0.5f --key w%K -D K=2,3 --value w>>20", "K,key,count,sum,max"},
      {"integrate x*x/(1+x) --no-fmad --from 0 --to 2 --n 1000", "value"},
      {"integrate x*x --method monte-carlo --from 0 --to 2 --n 2", "value"}};
  for (const auto& [command, fields] : commands) {
    for (const std::string& backend : backends()) {
      const std::string line = fmt::format("{} --backend {}", command, backend);
      CAPTURE(line);
      CHECK(csv(line + nvcc_flags(), fields) == csv(line, fields));
    }
  }
}

TEST_CASE("text that the language lacks goes to nvcc by itself", "[commands]") {
  if (!has_nvcc()) return;
  const Outcome outcome = answer(
      "count --n 1000" +
      each_as("--where", {"i < 10", "int sum = 0; for (int k = 1; k < 5; ++k) sum += k; i < sum",
                          "int k = 9; if (i < 100) k++; i < k", "float u = 10; u *= 1; i < u",
                          "i < std::numeric_limits<float>::digits - 14",
                          "blockIdx.x == 0 && threadIdx.x < 10"}));
  CHECK(outcome.column("count") == std::vector<std::string>(6, "10"));
  CHECK(outcome.rows.at(0)["compiler"] == "the built-in language");
  CHECK_THAT(outcome.rows.at(1)["compiler"], mentions("nvcc 1") && mentions("sm_90"));
}

TEST_CASE("a draw that C may skip goes to nvcc, and is skipped", "[commands]") {
  if (!has_nvcc()) return;
  // Sample 5 is the first to draw, so it gets the first word.
  const std::string is_first = fmt::format("curand() == {}u", raw_draw("--n 1 --value w").at(0));
  for (const std::string start : {"i == 5 && ", "i != 5 ? false : "})
    CHECK(
        answer("count --n 9 --grid 1x1" + each_as("--where", {start + is_first})).row()["count"] ==
        "1");
}

TEST_CASE("-D names types, and --name stands for a question", "[commands]") {
  if (!has_nvcc()) return;
  CHECK(answer("exact -D T=float,double --where 'T(u) + T(1) == T(2)'").column("words") ==
        std::vector<std::string>{"383", "128"});
  const Outcome named = run("count --n 100 --name early --where 'int k = 4; k *= 2; i < k'");
  CHECK_THAT(named.out, mentions("early") && !mentions("k *= 2"));
}

TEST_CASE("force finds a seed whose first walked sample hits", "[commands]") {
  if (!has_nvcc()) return;
  const Record row = answer("force --where 'heads(&state) == 12'" + including("loops.cuh")).row();
  CHECK(host_output({code_path("loops.cuh")}, "curandStatePhilox4_32_10 state;" + row["line"] +
                                                  R"(printf("%d", heads(&state));)") ==
        std::vector{12.0});
}

TEST_CASE("sweeps and shards of a walk add up to a host's answer", "[commands]") {
  if (!has_nvcc()) return;
  const Comparison walk{{code_path("loops.cuh")}, {"heads(&state)"}};
  const std::vector<double> heads = walk.on_host().at(0);
  const Outcome sweep = answer("count --n 5,99 --where 'heads(&state) == 0'" + walk.options());
  for (const Record& row : sweep.rows) {
    CHECK(row.real("count") ==
          static_cast<double>(std::count(heads.begin(), heads.begin() + std::stoi(row["n"]), 0.0)));
  }
  const Scratch scratch;
  std::string files;
  for (std::size_t part = 0; part < 3; ++part) {
    const std::string file = scratch.path(std::to_string(part));
    answer(fmt::format("tally --value 'heads(&state)' --shard {}/3 --checkpoint {} --backend {} {}",
                       part, file, backends().at(part % backends().size()), walk.options()));
    files += " " + file;
  }
  CHECK(answer("merge" + files).row().real("sum") ==
        std::accumulate(heads.begin(), heads.end(), 0.0));
}

TEST_CASE("a walk may start at any word of one of Philox's blocks", "[commands]") {
  if (!has_nvcc()) return;
  const std::vector<u32> words = raw_draw("--grid 1x1 --n 1000 --value w");
  const Outcome outcome =
      answer(fmt::format("tally --grid 1x1 --n 200 --offset 0..7 --backend {} --value x "
                         "--where 'unsigned x; do x = curand(&state); while (x & 1); true'",
                         fmt::join(backends(), ",")));
  REQUIRE(outcome.rows.size() == 8 * backends().size());
  for (const Record& row : outcome.rows) {
    double sum = 0;
    for (u64 at = row.whole("offset"), samples = 0; samples < 200; ++at) {
      if (words.at(at) % 2 != 0) continue;
      sum += words[at];
      ++samples;
    }
    CAPTURE(row["offset"], row["backend"]);
    CHECK(row.real("sum") == sum);
  }
}

TEST_CASE("a walk on a wide grid adds up to a host's answer", "[commands]") {
  if (!has_nvcc()) return;
  const std::vector<double> heads =
      host_output({code_path("loops.cuh")},
                  "print_samples<curandStatePhilox4_32_10>(5, 2400, 256, 2000003, [](auto& state, "
                  "long, long) { return heads(&state); });");
  for (const std::string& backend : backends()) {
    const Outcome tallied =
        answer("tally --value 'heads(&state)' --seed 5 --grid 2400x256 --n 2000003 --backend " +
               backend + including("loops.cuh"));
    CHECK(tallied.row().real("sum") == std::accumulate(heads.begin(), heads.end(), 0.0));
  }
}

TEST_CASE("long unrolled code is entered far along its streams, as a graph and as a walk",
          "[commands]") {
  if (!has_nvcc()) return;
  for (const std::string& backend : backends()) {
    const Scratch scratch;
    std::vector<std::string> counts;
    for (const std::string kernel : {"fast", "reference"}) {
      counts.push_back(
          answer(fmt::format("count --gen xorwow --n 1e18 --shard 12345678901234/50000000000000 "
                             "--checkpoint {} --kernel {} --backend {} "
                             "--where 'mean_price<double>(&state, 31, 40.0, 0.03, 0.2) > 41' {} {}",
                             scratch.path(kernel), kernel, backend, including("option.cuh"),
                             nvcc_flags()))
              .row()["count"]);
    }
    CHECK(std::stoi(counts[0]) > 1000);
    CHECK(counts[0] == counts[1]);
  }
}

TEST_CASE("an edited header is neither resumed nor merged, nor answered as before", "[commands]") {
  if (!has_nvcc()) return;
  const Scratch scratch;
  const auto count = [&](int limit, const std::string& options) {
    const std::string header = scratch.write(
        "limit.cuh", fmt::format("__device__ const int limits[2] = {{{}, 0}};\n", limit));
    return run("count -q --n 1000 --where 'i < limits[i % 2]' --include " + header + options);
  };
  const std::string whole = " --checkpoint " + scratch.path("whole");
  CHECK(count(10, whole).out == "5\n");
  CHECK(count(20, "").out == "10\n");
  const Outcome resumed = count(20, whole);
  CHECK(resumed.status == 2);
  CHECK_THAT(resumed.err, mentions("code"));
  CHECK(count(10, " --shard 0/2 --checkpoint " + scratch.path("0")).status == 0);
  CHECK(count(20, " --shard 1/2 --checkpoint " + scratch.path("1")).status == 0);
  CHECK(run("merge " + scratch.path("0") + " " + scratch.path("1")).status == 2);
}

}  // namespace rngcount::test
