#include "input/column.hpp"

#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>

#include "common/catch.hpp"
#include "support/error.hpp"

using namespace rngcount;
using namespace std::string_literals;
using Values = std::vector<double>;
using Texts = std::vector<std::string>;

namespace {

using Name = std::optional<std::string>;

struct Reading : Column {
  std::string notices;
};

Reading read(const std::string& text, const Name& column = std::nullopt) {
  std::string notices;
  TextFile file = text_file("f", text);
  file.notify = [&](std::string_view notice) { notices.append(notice) += '\n'; };
  return {read_weights(file, column), notices};
}

void check_reading(const std::string& text, const Values& values, const char* notice = nullptr,
                   const Name& column = std::nullopt) {
  INFO(text);
  const Reading reading = read(text, column);
  CHECK(reading.values == values);
  if (notice == nullptr) CHECK(reading.notices.empty());
  if (notice != nullptr)
    CHECK_THAT(reading.notices, mentions(notice) && mentions("the entries are"));
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", type, shape);
  return fmt::format("\x93NUMPY\1{0}v{0}{1:117}\n{2}", '\0', header, data);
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
        "# note\n\n 0.5  # half\n// more\n1200\n3\n\n", "My weights\nw\n50%\n1_200\n0x3\n",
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
  CHECK_THROWS_WITH(read("w,w\n1,2\n", "w"), mentions("several columns may be meant"));
}

TEST_CASE("a bad first cell is not taken for a header") {
  check_refusals({{"1.2.3\n2\n3\n", "line 1: '1.2.3'"},
                  {"a,about 0.5\nb,2\n", "line 1: 'about 0.5'"},
                  {"a,１\nb,2\n", "line 1"},
                  {"a,N/A\nb,2\n", "line 1: 'N/A'"},
                  {"a,\nb,2\n", "line 1: an empty cell"},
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
                  {"a;1,5\nb;2.5\n", "line 2: '2.5' differs in its decimal mark"},
                  {"1,a,$5\n2,b,$6\n", "several columns"},
                  {"a;€1,5\nb;€2,5\n", "line 1"},
                  {"a,1\n#b,2\nc,3\n", "line 2: '#b' may start a comment"},
                  {"a,1\nb,2\nTotal,9\n", "line 3: '9' is called a total"},
                  {"a,1\n\"b,2\nc,3\n", "line 2: a quote"},
                  {"1\n1e999\n", "line 2: '1e999' is outside"},
                  {"a,1\n\x81,2\n", "line 2: this is not UTF-8"},
                  {"", "empty"},
                  {"name,w\n", "no column holds numbers"}});
}

TEST_CASE("ids never stand in for spoilt weights") {
  check_refusals({{"id,weight\n1,NA\n2,NA\n3,NA\n4,5\n5,7\n", "line 2"},
                  {"id,weight\n1,1/6\n2,5/6\n", "line 2"},
                  {"id,weight\n1,12 kg\n2,5 kg\n", "line 2"},
                  {"id,weight\n1,USD 5\n2,USD 6\n", "line 2"},
                  {"id,weight\n1,\n2,\n", "line 2"},
                  {"id,weight\n1,tbd\n2,tbd\n3,tbd\n4,5\n", "line 2"},
                  {"name,id,weight\na,1,€5\nb,2,€6\n", "line 2"},
                  {"name,weight\na,1/6\nb,5/6\n", "line 2: '1/6'"},
                  {",city\n0,Oslo\n1,Rome\n", "index"}});
  CHECK_THROWS_WITH(read("id,weight\n1,NA\n2,5\n", "weight"), mentions("line 2: 'NA'"));
  check_reading("id,size\n1,big\n2,small\n", {1, 2}, "column 1 'id'");
  check_reading("12 kg,1\n5 kg,2\n", {1, 2}, "column 2");
  check_reading("age,count\n18-24,5\n25-34,7\n", {5, 7});
}

TEST_CASE("what pandas and R write is read without its index") {
  check_reading("0\n0.5\n12.25\n", {0, 0.5, 12.25}, "0 0.5 12.25 (3 in all)");
  check_reading(",0\nOslo,0.5\nRome,3.0\n", {0.5, 3}, "line 1");
  check_reading(",0\n0,0.5\n1,3.0\n", {0.5, 3}, "line 1");
  for (const char* text : {"\"\",\"city\",\"weight\"\n\"1\",\"Oslo\",0.5\n\"2\",\"Bergen\",12\n",
                           ",city,weight\n0,Oslo,0.5\n1,Bergen,12.0\n",
                           "\tcity\tweight\n0\tOslo\t0.5\n1\tBergen\t12\n",
                           "\"city\" \"weight\"\n\"1\" \"Oslo\" 0.5\n\"2\" \"Bergen\" 12\n",
                           "     city  weight\n0    Oslo     0.5\n1  Bergen    12.0"}) {
    INFO(text);
    CHECK(read(text).values == Values{0.5, 12});
    CHECK(read(text, "weight").values == Values{0.5, 12});
    CHECK(read(text).labels == Texts{"Oslo", "Bergen"});
  }
  check_reading("age\tweight\n1\t30\t0.5\n2\t40\t12\n", {0.5, 12}, "one name short", "weight");
  check_reading("age\tweight\n1\t30\t0.5\n2\t40\t12\n", {30, 40}, "one name short", "age");
  CHECK_THROWS_WITH(read("name,w\na,0,5\nb,1,5\n", "w"), mentions("line 2: no column 'w'"));
  check_refusals({{"w\n1.0\n\"\"\n3.0\n", "line 3: no number"}, {"w\n0,5\n1,5\n", "line 2"}});
}

TEST_CASE("a total is the last row, and both its label and its value say so") {
  check_reading("a,4\nb,5\nAll,9\n", {4, 5}, "line 3: skipped a total, 'All'");
  check_reading("op,weight\nsum,50\nmin,25\nmax,25\n", {50, 25, 25});
  check_reading("heads,0.5\ntails,0.5\n", {0.5, 0.5});
  check_reading("a,1\nb,2\nc,3\n", {1, 2, 3});
  check_reading("a,1\nb,2\nsum,7\n", {1, 2, 7}, "line 3");
  check_reading("a,1\nb,2\n,3\n", {1, 2, 3}, "line 3");
  check_reading("a,1\nb,2\nc,4\nSumma,7\n", {1, 2, 4, 7}, "line 4");
  check_reading("Total,3\na,1\nb,2\n", {3, 1, 2}, "line 1");
}

TEST_CASE("no row is lost or gained without a word") {
  check_reading("op,weight\n#,5\n+,3\n//,2\n", {5, 3, 2});
  check_refusals({{"op\tweight\n#\t5\n+\t3\n", "line 2: '#'"},
                  {"a 3\n# 5\nb 2\n", "line 2: '#'"},
                  {"Table 1\na 5\nb 7\n", "line 1: this may be a title"}});
  check_reading("a,1\n# of b,2\nc,4\n", {1, 4}, "line 2");
  check_reading("CaseRunner 1\na 5\nb 7\n", {1, 5, 7}, "line 1");
  check_reading("city,2024\na,5\nb,7\n", {2024, 5, 7}, "line 1");
  check_reading("Weights in 2024\na 5\nb 7\n", {5, 7}, "line 1: skipped a title");
  check_reading("Table 1\ncity,w\na,5\nb,7\n", {5, 7}, "line 1: skipped a title, 'Table 1'");
  check_reading("a,about 1\nb,2\n", {2}, "'about 1'");
  check_reading("0,5, 1,5\n", {0, 5, 1, 5}, "every comma");
  check_refusals({{"New York 5\nRome 3\nOslo 2\n", "line 1: 3 cells"},
                  {"Paris, TX,5\nRome,3\nOslo,2\n", "line 1: 3 cells"},
                  {"weights\n1 2\n3 4\n", "line 2: several"}});
  check_reading("1\n\n3\n", {1, 3}, "line 2: empty rows");
}

TEST_CASE("arrays read as NumPy, torch, Python and C spell them") {
  check_reading("[0.1 0.2\n 0.3 0.4]\n", {0.1, 0.2, 0.3, 0.4});
  for (const char* text : {"tensor([0.5, 2.0])", "{0.5f, 2.0f}", "array([0.5, 2. ], dtype=float32)",
                           "tensor([0.5000,\n 2.0000], device='cuda:0')", "w = np.array([.5, 2])",
                           "[np.float64(0.5), np.float64(2.0)]", "{0x1p-1f, 2ULL}",
                           "// Odds\nconst float w[2] = {\n  0.5f,  // a, b\n  2.f  // c\n};\n"}) {
    check_reading(text, {0.5, 2});
  }
  check_reading("{0xff}", {255});
  check_reading("[a],1\n[b],2\n", {1, 2});
  check_refusals({{"[[1 2]\n [3 4]]", "line 1: '[1'"},
                  {"# w\n[1, 2,\n ..., 9]", "line 3: '...'"},
                  {"[1,,2]", "line 1: no number"},
                  {"[1]\n[2]\n", "line 1"},
                  {"[]", "empty"}});
}

TEST_CASE("a binary file is not taken for text with a stray byte") {
  for (const std::string& bytes : {"PK\3\4\x14\0\0\0"s, "\x1f\x8b\x08\0\0"s})
    CHECK_THROWS_WITH(read(bytes), mentions("save it as CSV"));
  CHECK_THROWS_WITH(read("1\n2\x1a"), mentions("line 2: the byte 0x1a"));
}

TEST_CASE("a .npy file is read in either byte order") {
  check_reading(npy("<f8", "(1,)", "\0\0\0\0\0\0\xe0\x3f"s), {0.5});
  check_reading(npy(">f4", "(1,)", "\x3d\xcc\xcc\xcd"), {0.1F});
  check_reading(npy("<f2", "(2,)", "\0\x3e\1\0"s), {1.5, 0x1p-24});
  check_reading(npy("|b1", "(2,)", "\0\1"s), {0, 1});
  CHECK(entry(Type::i32, npy(">i2", "(1,)", "\xff\xfe")) == Value(-2));
  CHECK(entry(Type::u64, npy("<u8", "(1,)", std::string(8, '\xff'))) == Value(~u64{0}));
  CHECK(entry(Type::u64, npy("<f4", "(1,)", "\0\0\0\x5f"s)) == Value(u64{1} << 63));
  CHECK_THROWS_WITH(read(npy("|u1", "(1, 2)", "ab")), mentions("not one-dimensional"));
  CHECK_THROWS_WITH(read(npy("<c8", "(1,)", "abcdefgh")), mentions("real numbers"));
  CHECK_THROWS_WITH(read(npy("<i4", "(2,)", "abcd")), mentions("not as long"));
}

TEST_CASE("labels may be in Windows-1252") {
  CHECK(read("Zo\xEB,1\n\x80 zone,2\n").labels == Texts{"Zoë", "€ zone"});
}

TEST_CASE("a table with one spoilt row is never misread in silence") {
  const Texts labels = {"a", "#", "//", "sum", "All", "Total", "NA", "1st", "x y"};
  const Texts cells = {"", "NA", "1/6", "12 kg", "oops", "$5", "\"\"", "#N/A", "7"};
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 1000; ++trial) {
    const char separator = ",;|"[random() % 3];
    std::string text = random() % 2 == 0 ? fmt::format("name{}w\n", separator) : "";
    const u64 rows = 2 + random() % 5, odd = random() % rows;
    Values expected;
    for (u64 row = 0; row < rows; ++row) {
      const std::string cell = row == odd ? cells[random() % cells.size()] : "7";
      const std::string label = row == odd ? labels[random() % labels.size()] : "b";
      text += fmt::format("{}{}{}\n", label, separator, cell);
      expected.push_back(cell == "7" ? 7 : NAN);
    }
    INFO(text);
    try {
      const Reading reading = read(text);
      if (reading.values != expected) REQUIRE_THAT(reading.notices, mentions(", line "));
    } catch (const UsageError& error) {
      REQUIRE_THAT(error.what(), mentions(", line "));
    }
  }
}

TEST_CASE("weights are finite, not negative, and not all zero") {
  CHECK(read("0\n5e-324\n").values == Values{0, 5e-324});
  CHECK_THROWS_WITH(read("1\n\u22122\n"), mentions("line 2") && mentions("negative"));
  CHECK_THROWS_WITH(read("NaN\n1\n"), mentions("line 1") && mentions("not finite"));
  CHECK_THROWS_WITH(read("1\ninf\n"), mentions("line 2") && mentions("not finite"));
  CHECK_THROWS_WITH(read("w\n0\n0.0\n"), mentions("line 2") && mentions("zero"));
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
      expected.values.push_back(std::ldexp(static_cast<double>(random()), -60));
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
  CHECK(read_weights(load_text_file(path), {}).values == Values{1, 2});
  std::ofstream(path) << std::string(2 * max_entries + 1, '\n');
  CHECK_THROWS_WITH(read_weights(load_text_file(path), {}), mentions("2^24"));
  std::filesystem::remove(path);

  CHECK_THROWS_WITH(read_weights(load_text_file(path), {}), mentions("cannot open"));
  CHECK_THROWS_WITH(load_text_file(folder.string()), mentions("a folder"));
  CHECK_THROWS_WITH(load_text_file("/dev/zero"), mentions("not UTF-8"));
}
