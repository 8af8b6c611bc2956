#include "input/column.hpp"

#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>

#include "common/catch.hpp"
#include "support/error.hpp"

using namespace rngcount;
using Values = std::vector<double>;
using Texts = std::vector<std::string>;

namespace {

Column read(const std::string& text, const std::optional<std::string>& column = std::nullopt) {
  return read_column(text_file("f", text), column);
}

Value entry(Type type, const std::string& text) {
  return {type, read_table("k", type, text_file("f", text), std::nullopt)->entries.at(0)};
}

using Refusals = std::initializer_list<std::pair<const char*, const char*>>;

void check_refusals(Refusals refusals) {
  for (const auto& [text, reason] : refusals) {
    INFO(text);
    CHECK_THROWS_AS(read(text), UsageError);
    CHECK_THROWS_WITH(read(text), mentions(reason) && !mentions("\n"));
  }
}

}  // namespace

TEST_CASE("a list reads the same however it is typed") {
  for (const char* text :
       {"0.5\n1200\n3\n", "0.5 1200\t3", "0.5, 1200, 3,", "0.5,1200,3", "0,5;1200;3", "0,5 1200 3",
        "[0.5, 1200, 3]\n", "weight\r\n.5\r\n1.2E3\r\n+3", "\357\273\2770.5\r1200\r3\r",
        "# note\n\n 0.5  # half\n// more\n1200\n\"\"\n3\n\n", "My weights\nw\n50%\n1_200\n0x3\n",
        "0.5,\n1200,\n3,\n", "\"0,5\"\n\"1.200\"\n3\n", "sep=,\nw\n0.5\n1200\n3\n",
        "weights\n0.5 1200 3\n", "\t0.5\n\t1200\n\t3\n"}) {
    INFO(text);
    const Column column = read(text);
    CHECK(column.values == Values{0.5, 1200, 3});
    CHECK(column.labels.empty());
  }
}

TEST_CASE("a labelled table reads the same however it is saved") {
  for (const char* text :
       {"a b,0.5\nZoë,1200\nc,3\n", "name\tw\na b\t0.5\nZoë\t1,200\nc\t3\n",
        "name;w\na b;0,5\nZoë;1.200\nc;3\n", "a b;0,5\nZoë;1\u00A0200\nc;3\n",
        "a b|0.5\nZoë|1'200\nc|3\n", "name  w\n\"a b\"  0.5\nZoë 1200\nc\t3\n",
        "\"name\",\"w\"\n\"a b\",\"0.5\"\n\"Zoë\",\"1,200\"\n\"c\",\"3\"\n",
        "Weights, by name,\n,,\nname,w,\na b,0.5,\n,,\nZoë,1200,\nc,3,\nTOTAL:,1203.5,\n",
        "Weights in 2024\n#name,w\n0.5 , a b\n1200 , Zoë\n3 , c\n",
        "day,name,w,note\n2024-01-02,a b,0.5\n2024-01-03,Zoë,1200,big\n2024-01-04,c,3\n"}) {
    INFO(text);
    const Column column = read(text);
    CHECK(column.values == Values{0.5, 1200, 3});
    CHECK(column.labels == Texts{"a b", "Zoë", "c"});
  }
}

TEST_CASE("quotes keep labels whole, and lines are counted through them") {
  const Column column = read("name,w\n\"a,\"\"b\"\"\nc\",1\n\n\"#1\",2\nsum,9\n=1+1,4\n");
  CHECK(column.labels == Texts{"a,\"b\"\nc", "#1", "sum", "=1+1"});
  CHECK(column.lines == std::vector<u64>{2, 5, 6, 7});
}

TEST_CASE("--column chooses among several numeric columns") {
  const std::string text = "id,name,Weight\n1,a,10\n2,b,20\nTotal,,30\n";
  CHECK_THROWS_WITH(read(text), mentions("--column: 1 'id', 3 'Weight'"));
  CHECK(read(text, "WEIGHT").values == Values{10, 20});
  CHECK(read(text, "3").labels == Texts{"a", "b"});
  CHECK(read("city,2020,2021\na,1,2\nb,3,4\n", "2021").values == Values{2, 4});
  CHECK_THROWS_WITH(read(text, "mass"), mentions("no column 'mass'"));
  CHECK_THROWS_WITH(read(text, "4"), mentions("no column '4'"));
  CHECK_THROWS_WITH(read(text, "0"), mentions("no column '0'"));
  CHECK_THROWS_WITH(read(text, "name"), mentions("line 2: 'a' is not a number"));
  CHECK_THROWS_WITH(read("w,w\n1,2\n", "w"), mentions("several columns are named"));
}

TEST_CASE("a bad first cell is not taken for a header") {
  check_refusals({{"1.2.3\n2\n3\n", "line 1: '1.2.3'"},
                  {"O.5\n2\n3\n", "line 1: 'O.5'"},
                  {"a,N/A\nb,2\n", "line 1: 'N/A'"},
                  {"a,about 1\nb,2\n", "line 1: 'about 1'"},
                  {"a,１\nb,2\n", "line 1"},
                  {"a,\nb,2\n", "line 1: an empty cell"},
                  {"item1,oops\nitem2,2\n", "line 1: 'oops'"},
                  {"#DIV/0!\n2\n", "line 1: '#DIV/0!'"},
                  {"name,w\na,oops\nb,2\n", "line 2: 'oops'"},
                  {"w\noops\n2\n", "line 2: 'oops'"}});
}

TEST_CASE("a doubt is an error that names the line") {
  check_refusals({{"1\n2\nx\n", "line 3: 'x' is not a number"},
                  {"1 2 x 4", "line 1: 'x'"},
                  {"a,1\nb,\nc,3\n", "line 2: no number"},
                  {"a,1\nb,1,000\nc,3\n", "line 2: 3 cells"},
                  {"0,5\n1,5\n", "no comma"},
                  {"1,000", "without commas"},
                  {"a\t1,234\nb\t5\n", "write 1234 or 1.2340"},
                  {"a;1.234\nb;5\n", "write 1234 or 1.2340"},
                  {"a;1,5\nb;2.5\n", "line 2: '2.5' and '1,5' on line 1"},
                  {"1,a,$5\n2,b,$6\n", "several columns"},
                  {"a;€1,5\nb;€2,5\n", "line 1"},
                  {"a,1\n#b,2\nc,3\n", "line 2: '#b' may start a comment"},
                  {"a,1\nb,2\nTotal,9\n", "line 3: '9' is called a total"},
                  {"a,1\nb,2\n,3\n", "line 3: '3' has no label"},
                  {"a,1\n\"b,2\nc,3\n", "line 2: a quote"},
                  {"1\n1e999\n", "line 2: '1e999' is outside"},
                  {"a,1\n\xE9,2\n", "line 2: the byte 0xe9 is not UTF-8"},
                  {"\xFF\xFE"
                   "1",
                   "not UTF-8"},
                  {"", "empty"},
                  {"name,w\n", "no column holds numbers"}});
}

TEST_CASE("weights are finite, not negative, and not all zero") {
  const auto weights = [](const char* text) { return read_weights(text_file("f", text), {}); };
  CHECK(weights("0\n5e-324\n").values == Values{0, 5e-324});
  CHECK_THROWS_WITH(weights("1\n\u22122\n"), mentions("line 2") && mentions("negative"));
  CHECK_THROWS_WITH(weights("NaN\n1\n"), mentions("line 1") && mentions("not finite"));
  CHECK_THROWS_WITH(weights("1\ninf\n"), mentions("line 2") && mentions("not finite"));
  CHECK_THROWS_WITH(weights("w\n0\n0.0\n"), mentions("line 2") && mentions("zero"));
}

TEST_CASE("tables hold integers exactly and round reals once") {
  CHECK(entry(Type::u64, "18446744073709551615") == Value(~u64{0}));
  CHECK(entry(Type::i64, "-9223372036854775807") == Value(i64{-9223372036854775807}));
  CHECK(entry(Type::i32, "-2147483648") == Value(i32{-2147483647 - 1}));
  CHECK(entry(Type::u32, "0xffffffff") == Value(0xFFFFFFFFU));
  CHECK(entry(Type::i32, "2.50e1") == Value(25));
  CHECK(entry(Type::boolean, "1") == Value(true));
  // Through a double this would be a tie, and round down to 1.
  CHECK(entry(Type::f32, "1.00000005960464477539062500001") == Value(0x1.000002p0F));
  CHECK(entry(Type::f32, "-1e-60") == Value(-0.0F));
  CHECK(entry(Type::f64, "-0x1.8p-3") == Value(-0x1.8p-3));
  CHECK(entry(Type::f64, "-inf") == Value(-HUGE_VAL));

  CHECK_THROWS_WITH(entry(Type::i32, "2147483648"), mentions("outside the range of int"));
  CHECK_THROWS_WITH(entry(Type::u32, "-1"), mentions("outside"));
  CHECK_THROWS_WITH(entry(Type::boolean, "2"), mentions("0 to 1"));
  CHECK_THROWS_WITH(entry(Type::i64, "0.5"), mentions("not a whole number"));
  CHECK_THROWS_WITH(entry(Type::i64, "nan"), mentions("not a whole number"));
  CHECK_THROWS_WITH(entry(Type::f32, "1e39"), mentions("outside the range of a float"));
}

TEST_CASE("random tables survive every dialect") {
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 200; ++trial) {
    const char separator = ",;\t|"[random() % 4];
    const bool comma = random() % 2 == 0, quote = comma && separator == ',';
    const char* end = random() % 2 == 0 ? "\n" : "\r\n";
    std::string text = random() % 2 == 0 ? fmt::format("name{}w{}", separator, end) : "";
    Column expected;
    for (u64 rows = 1 + random() % 300; rows > 0; --rows) {
      expected.values.push_back(std::ldexp(static_cast<double>(random()), -60) - 8);
      expected.labels.push_back(fmt::format("row {}", rows));
      std::string number =
          fmt::format(fmt::runtime(quote ? "\"{}\"" : "{}"), expected.values.back());
      if (comma) std::replace(number.begin(), number.end(), '.', ',');
      text += fmt::format("{}{}{}{}", expected.labels.back(), separator, number, end);
    }
    INFO(text);
    const Column column = read(text);
    REQUIRE(column.values == expected.values);
    REQUIRE(column.labels == expected.labels);
  }
}

TEST_CASE("files are read from disk, and endless or absent ones are refused") {
  const auto folder = std::filesystem::temp_directory_path();
  const std::string path = folder / fmt::format("rngcount-column-{}.txt", getpid());
  std::ofstream(path) << "1\n2\n";
  CHECK(read_column(path, {}).values == Values{1, 2});
  std::ofstream(path) << std::string(2 * max_entries + 1, '\n');
  CHECK_THROWS_WITH(read_column(path, {}), mentions("2^24"));
  std::filesystem::remove(path);

  CHECK_THROWS_WITH(read_column(path, {}), mentions("cannot open"));
  CHECK_THROWS_WITH(read_column(folder.string(), {}), mentions("a folder"));
  CHECK_THROWS_WITH(read_column("/dev/zero", {}), mentions("not UTF-8"));
}
