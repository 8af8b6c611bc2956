#include <fmt/ranges.h>

#include <random>

#include "checkpoint/checkpoint.hpp"
#include "checkpoint/file.hpp"
#include "tally_helpers.hpp"

namespace rngcount::test {
namespace {

struct Divisible {
  const char* line;
  const char* fields;
};

// The values are small whole numbers, so their sums are exact in any order.
constexpr Divisible jobs[] = {
    {"count --gen all --n 3,100003,2000003 --where u<0.01f --where w%7==curand()%5",
     "gen,where,n,n_done,count,expected"},
    {"count --layout torch --grid 3x256 --n 10007 --calls 5 --where u<0.5f", "n_done,count"},
    {"count --gen all --layout curand-host --offset 5 --n 300007 --where u<0.5f", "n_done,count"},
    {"compare --n 50000017 --where u==1 --where u<1e-6f", "gen,where,n_done,count,p_value"},
    {"tally --n 1000003 --key w%9 --value w>>20", "key,count,expected,sum,min,max,n_done"},
    {"tally --n 1000003 --key (int)(u*9) --value i --gen mrg32k3a",
     "key,count,expected,sum,min,max"},
    {"tally --n 3,100003 --gen all --key w%K -D K=2,3", "gen,n,K,key,count,n_done"},
    {"tally --n 100003 --value w>>24 --gen xorwow", "count,sum,min,max,standard_error"}};

std::string csv(const std::string& line, const char* fields) {
  const Outcome outcome = run(fmt::format("{} --format csv --fields {}", line, fields));
  INFO(line << "\n" << outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

// The last shard runs on the GPU, if there is one.
std::vector<std::string> run_shards(const Scratch& scratch, const std::string& line,
                                    std::size_t of) {
  std::vector<std::string> files;
  for (std::size_t part = 0; part < of; ++part) {
    files.push_back(scratch.path(std::to_string(part)));
    const bool last = part + 1 == of;
    succeed("{} --shard {}/{} --checkpoint {} --backend {}", line, part, of, files.back(),
            last ? backends().back() : "cpu");
  }
  return files;
}

}  // namespace

TEST_CASE("one process, seven shards in any order and a shared GPU agree") {
  std::mt19937 random(1);
  for (const auto& [line, fields] : jobs) {
    CAPTURE(line);
    const Scratch scratch;
    const std::string whole = csv(fmt::format("{} --backend cpu --jobs 1", line), fields);
    std::vector<std::string> files = run_shards(scratch, line, 7);
    for (int order = 0; order < 3; ++order) {
      std::ranges::shuffle(files, random);
      CHECK(csv(fmt::format("merge {}", fmt::join(files, " ")), fields) == whole);
    }
    const std::string saving =
        fmt::format("{} --backend cpu --jobs 3 --checkpoint {}", line, scratch.path("all"));
    CHECK(csv(saving, fields) == whole);
    CHECK(csv(saving, fields) == whole);
    if (has_gpu()) CHECK(csv(fmt::format("{} --backend gpu --device 0,0", line), fields) == whole);
  }
}

TEST_CASE("two workers on one GPU share a long count") {
  if (!has_gpu()) return;
  const std::string line = "count --gen all --n 100000000003 --backend gpu";
  CHECK(csv(line + " --device 0,0", "count,n_done") == csv(line, "count,n_done"));
}

TEST_CASE("a merge names missing parts, and refuses overlaps and other jobs") {
  for (const std::string line : {"count --n 3000 --where u<2", "tally --n 3000 --key w>>31"}) {
    const Scratch scratch;
    const std::vector<std::string> files = run_shards(scratch, line, 3);
    const Outcome partial = run_json(fmt::format("merge {} {}", files[2], files[0]));
    CHECK(partial.status == 1);
    CHECK(partial.rows.at(0).whole("n_done") == 2000);
    CHECK(partial.summary["partial"] == "true");
    CHECK_THAT(partial.err, mentions("shard 1 of 3"));
    CHECK_THAT(refusal("merge {} {}", files[0], files[0]), mentions(files[0]));
    succeed("{} --seed 1 --shard 1/3 --checkpoint {}", line, scratch.path("other"));
    CHECK_THAT(refusal("merge {} {}", files[0], scratch.path("other")), mentions("seed"));
    const int status = run(fmt::format("merge {} --expect 3000", fmt::join(files, " "))).status;
    CHECK(status == (line.starts_with("count") ? 0 : 2));
  }
}

TEST_CASE("shards need no --backend and no --card") {
  const Scratch scratch;
  const std::string line = "count --layout torch --n 1000 --calls 9 --where z>1";
  for (const int part : {0, 1})
    succeed("{} --shard {}/2 --checkpoint {}", line, part, scratch.path(std::to_string(part)));
  CHECK(csv(fmt::format("merge {} {}", scratch.path("0"), scratch.path("1")), "count,math") ==
        csv(line + " --backend " + backends().back(), "count,math"));
}

TEST_CASE("a run is not resumed with another math library") {
  for (const std::string command : {"count --where", "tally --value"}) {
    const Scratch scratch;
    const std::string path = scratch.path("saved");
    const std::string line = fmt::format("{} z>1 --n 1000 --checkpoint {}", command, path);
    succeed("{} --backend cpu", line);
    succeed("{}", line);
    if (has_gpu()) CHECK_THAT(refusal("{} --backend gpu", line), mentions("math library"));

    Saved saved = read_checkpoint(path, Purpose::resume).value();
    {
      Checkpoint file(path, saved.command, saved.shard, saved.entries);
      saved.entries[0].ran.math = "CUDA 1.0";
      file.save(saved.entries);
    }
    CHECK_THAT(refusal("{} --backend cpu", line), mentions("CUDA 1.0"));
    CHECK_THAT(refusal("{}", line), mentions("CUDA 1.0"));
    CHECK(read_checkpoint(path, Purpose::resume).value().entries[0].ran.math == "CUDA 1.0");
  }
}

TEST_CASE("a resumed run meets its fault again") {
  const Scratch scratch;
  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK_THAT(refusal("tally --key 1/(i-700001) --n 1e6 --backend cpu --checkpoint {}",
                       scratch.path("saved")),
               mentions("at sample 700001 "));
  }
}

TEST_CASE("a stored run resumes, unless its expression has changed meaning") {
  const std::pair<const char*, bool> cases[] = {
      {"v1-half-sum --where half(u)+half(1)>=2", false},
      {"v1-torch-call --layout torch --grid 3x256 --where curand_uniform(&s)>0.5f", false},
      {"v1-half-product --where half(half(u)*half(u))>0.5f", true},
      {"v1-two-products --where 0.1f*(1-u)+0.2f*u>=0.15f", false},
      {"v1-circle --where u*u+d*d<=1", true},
      {"v2-two-products --where 0.1f*(1-u)+0.2f*u>=0.15f", true},
      {"v2-circle --where u*u+d*d<=1", true}};
  for (const auto& [text, resumes] : cases) {
    const std::string_view words = text;
    const std::string_view name = words.substr(0, words.find(' '));
    CAPTURE(name);
    const Scratch scratch;
    const std::string old = scratch.path("old"), fresh = scratch.path("new");
    std::filesystem::copy(data_path(fmt::format("checkpoint-{}.json", name)), old);
    const std::string line = fmt::format("{} --n 1000 --checkpoint", words.substr(name.size()));
    succeed("{} {} --shard 1/2", line, fresh);
    CHECK(run_json("merge " + old).row().whole("n_done") == 500);
    for (const std::string& next : {"merge " + old + " " + fresh, "merge " + fresh + " " + old,
                                    line + " " + old + " --shard 0/2"}) {
      const Outcome outcome = run(next);
      CHECK(outcome.status == (resumes ? 0 : 2));
      if (!resumes) CHECK_THAT(outcome.err, mentions("another meaning"));
    }
  }
}

TEST_CASE("a file of format version 1 shows no false theory for a normal") {
  const Outcome outcome = run_json("merge " + data_path("checkpoint-v1-normal.json"));
  CHECK(outcome.rows.at(0)["expected"] == "null");
  CHECK(outcome.rows.at(1).real("expected") == Approx(158.655));
}

}  // namespace rngcount::test
