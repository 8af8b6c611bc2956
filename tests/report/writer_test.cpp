#include "report/writer.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <bit>
#include <cmath>
#include <csignal>
#include <limits>
#include <nlohmann/json.hpp>
#include <random>
#include <sstream>

#include "common/catch.hpp"
#include "report/capture.hpp"
#include "support/error.hpp"

using namespace rngcount;
using Json = nlohmann::json;

namespace {

OutputOptions in_format(Format format, std::vector<std::string> fields = {}) {
  return {format, std::move(fields)};
}

Writer make_writer(const OutputOptions& options) {
  return {options, "count", {"seed", "count", "p", "where"}, "count", {"where", "count", "p"}};
}

std::string written(const OutputOptions& options, const std::vector<Record>& rows) {
  return printed_by([&] {
    Writer writer = make_writer(options);
    for (const Record& record : rows) writer.write(record);
    writer.finish(Record().add("rows", rows.size()));
  });
}

std::vector<Record> two_rows() {
  return {
      Record()
          .add("seed", Decimal{~u64{0}})
          .add("count", 33)
          .add("p", 0.605)
          .add("where", "u == 1"),
      Record().add("where", "w & 1").add("count", u64{1234567}).add("p", std::optional<double>())};
}

std::string one_cell(Format format, const Cell& cell) {
  OutputOptions options = in_format(format, {"where"});
  options.header = false;
  return written(options, {Record().add("where", cell)});
}

}  // namespace

TEST_CASE("every format holds the same rows") {
  CHECK(written(in_format(Format::csv), two_rows()) ==
        "seed,count,p,where\n18446744073709551615,33,0.605,u == 1\n,1234567,,w & 1\n");
  CHECK(written(in_format(Format::tsv, {"where", "count"}), two_rows()) ==
        "where\tcount\nu == 1\t33\nw & 1\t1234567\n");
  CHECK(written({Format::text, {}, true, true}, two_rows()) == "33\n1234567\n");
  CHECK(written({}, two_rows()) ==
        "where       count      p\n"
        "u == 1         33  0.605\n"
        "w & 1   1,234,567  -\n");

  const Json json = Json::parse(written(in_format(Format::json), two_rows()));
  CHECK(json["schema"] == 1);
  CHECK(json["version"] == RNGCOUNT_VERSION);
  CHECK(json["command"] == "count");
  CHECK(json["summary"]["rows"] == 2);
  CHECK(json["results"][0]["seed"] == "18446744073709551615");
  CHECK(json["results"][0]["p"] == 0.605);
  CHECK(json["results"][1]["count"] == 1234567);
  CHECK(json["results"][1].at("p").is_null());
}

TEST_CASE("no rows still give a header, except in prose") {
  CHECK(written(in_format(Format::csv), {}) == "seed,count,p,where\n");
  CHECK(written(in_format(Format::text, {"count", "p"}), {}) == "count  p\n");
  CHECK(written({}, {}).empty());
  CHECK(Json::parse(written(in_format(Format::json), {}))["results"] == Json::array());
}

TEST_CASE("prose is plain text with no other output option") {
  CHECK(make_writer({}).prose());
  CHECK_FALSE(make_writer(in_format(Format::csv)).prose());
  CHECK_FALSE(make_writer(in_format(Format::text, {"p"})).prose());
  CHECK_FALSE(make_writer({Format::text, {}, false}).prose());
  CHECK_FALSE(make_writer({Format::text, {}, true, true}).prose());
}

TEST_CASE("bad fields are refused before any work") {
  CHECK_THROWS_WITH(make_writer(in_format(Format::csv, {"cuont"})), mentions("mean 'count'"));
  CHECK_THROWS_WITH(make_writer(in_format(Format::csv, {"p", "p"})), mentions("twice"));
  CHECK_THROWS_AS(Writer({}, "count", {"n", "n"}, "n", {}), UsageError);
}

TEST_CASE("an error leaves valid JSON, or nothing if it came before the first row") {
  const auto fail_after = [](int rows) {
    return printed_by([&] {
      try {
        Writer writer = make_writer(in_format(Format::json));
        for (int i = 0; i < rows; ++i) writer.write(two_rows()[0]);
        writer.flush();
        throw Failure("the device was lost");
      } catch (const Failure&) {
      }
    });
  };
  CHECK(fail_after(0).empty());
  const Json json = Json::parse(fail_after(2));
  CHECK(json["results"].size() == 2);
  CHECK(json["summary"]["error"] == true);
}

TEST_CASE("reals read back exactly") {
  CHECK(one_cell(Format::csv, 0.1F) == "0.1\n");
  CHECK(one_cell(Format::text, 0x1.fffffep-1F) == "0.99999994\n");
  CHECK(one_cell(Format::csv, -std::nan("")) == "nan\n");

  std::mt19937_64 random(1);
  std::vector<Record> rows;
  std::vector<std::pair<float, double>> values;
  while (rows.size() < 3000) {
    const auto narrow = std::bit_cast<float>(static_cast<u32>(random()));
    const auto wide = std::bit_cast<double>(static_cast<u64>(random()));
    if (!std::isfinite(narrow) || !std::isfinite(wide)) continue;
    values.emplace_back(narrow, wide);
    rows.push_back(Record().add("count", narrow).add("p", wide));
  }
  std::istringstream lines(written({Format::csv, {"count", "p"}, false}, rows));
  std::vector<std::pair<float, double>> read_back;
  for (std::string line; std::getline(lines, line);) {
    char* comma = nullptr;
    const float narrow = std::strtof(line.c_str(), &comma);
    read_back.emplace_back(narrow, std::strtod(comma + 1, nullptr));
  }
  CHECK(read_back == values);

  const Record odd =
      Record().add("count", -HUGE_VALF).add("p", std::nan("")).add("where", HUGE_VAL);
  const Json json = Json::parse(written(in_format(Format::json), {odd}))["results"][0];
  CHECK(json["count"] == "-inf");
  CHECK(json["p"] == "nan");
  CHECK(json["where"] == "inf");
}

TEST_CASE("text stays text") {
  CHECK(one_cell(Format::csv, "a,\"b\"\nc") == "\"a,\"\"b\"\"\nc\"\n");
  CHECK(one_cell(Format::tsv, "a\tb\nc\\") == "a\\tb\\nc\\\\\n");
  CHECK(one_cell(Format::text, "\x1b[2Jé\xff") == "\\x1b[2Jé\\xff\n");

  const std::string json =
      written(in_format(Format::json), {Record().add("where", "\"\\\n\x01é\xff")});
  CHECK(Json::parse(json)["results"][0]["where"] == "\"\\\n\x01é\uFFFD");
}

TEST_CASE("formulas are guarded, and numbers are not") {
  for (const Format format : {Format::csv, Format::tsv}) {
    for (const std::string formula : {"=1+1", "+A1", "-logf(u)", "@SUM(A1)", " =1", "-1+1"}) {
      CHECK(one_cell(format, formula) == fmt::format("'{}\n", formula));
    }
    CHECK(one_cell(format, -3) == "-3\n");
    CHECK(one_cell(format, "-1e-7f") == "-1e-7f\n");
  }
  CHECK(one_cell(Format::tsv, "\"=1\"") == "'\"=1\"\n");
}

TEST_CASE("a table lines numbers up on their points, beyond its first batch too") {
  CHECK(written(in_format(Format::text, {"p", "count"}),
                {Record().add("p", 1234.5).add("count", std::numeric_limits<i64>::min()),
                 Record().add("p", 0.12345678).add("count", 1)}) ==
        "           p                       count\n"
        "1,234.5       -9,223,372,036,854,775,808\n"
        "    0.123457                           1\n");

  const std::vector<Record> many(2500, Record().add("count", 7));
  std::string expected = "count\n";
  for (std::size_t i = 0; i < many.size(); ++i) expected += "    7\n";
  CHECK(written(in_format(Format::text, {"count"}), many) == expected);
}

TEST_CASE("output keeps its order across the buffer's size") {
  const std::string large(200'000, 'x');
  CHECK(printed_by([&] {
          print("a");
          print_bytes(std::as_bytes(std::span(large)));
          print_line("{}", 1);
        }) == 'a' + large + "1\n");
}

TEST_CASE("a full disk is a failure") {
  const int full = open("/dev/full", O_WRONLY);
  REQUIRE(full >= 0);
  const auto write_to_full = [&] {
    const Redirection redirection(full);
    print("33\n");
    flush_output();
  };
  CHECK_THROWS_AS(write_to_full(), Failure);
  close(full);
}

TEST_CASE("a closed pipe ends the program, even if SIGPIPE is ignored") {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  close(ends[0]);
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGPIPE, SIG_IGN);
    dup2(ends[1], STDOUT_FILENO);
    print("33\n");
    flush_output();
    _exit(0);
  }
  close(ends[1]);
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WIFSIGNALED(status));
  CHECK(WTERMSIG(status) == SIGPIPE);
}
