#include "cli/parse.hpp"

#include <iomanip>
#include <sstream>

#include "cli/help.hpp"
#include "cli/options.hpp"
#include "common/catch.hpp"
#include "report/capture.hpp"
#include "support/error.hpp"

using namespace rngcount;
using Numbers = std::vector<u64>;
using Texts = std::vector<std::string>;

namespace {

// Splits `line` as a shell would, with single quotes round whole words.
std::optional<Request> run(std::string_view line) {
  std::istringstream stream{std::string(line)};
  Texts words = {"rngcount"};
  for (std::string word; stream >> std::quoted(word, '\'');) words.push_back(word);
  std::vector<const char*> argv;
  for (const std::string& word : words) argv.push_back(word.c_str());
  return parse_command_line(static_cast<int>(argv.size()), argv.data(), "rngcount 9.9");
}

Request parse(std::string_view line) { return run(line).value(); }

std::string output_of(std::string_view line) {
  return printed_by([&] { run(line); });
}

using Refusals = std::initializer_list<std::pair<const char*, const char*>>;

void check_refusals(Refusals refusals) {
  for (const auto& [line, reason] : refusals) {
    INFO(line);
    CHECK_THROWS_AS(parse(line), UsageError);
    CHECK_THROWS_WITH(parse(line), mentions(reason) && !mentions("\n"));
  }
}

}  // namespace

TEST_CASE("count is the default, and what is not given stays empty") {
  const Request request = parse("");
  CHECK(request.command == Command::count);
  CHECK((request.sizes.empty() && request.generators.empty() && request.seeds.empty() &&
         request.grids.empty() && request.wheres.empty() && request.offsets.empty()));
  CHECK(parse("--n=1e9 --gen PHILOX").sizes == Numbers{1'000'000'000});
  CHECK(parse("--format json Draw").command == Command::draw);
  CHECK(parse("--checkpoint draw").command == Command::count);
}

TEST_CASE("lists, ranges and repeats make up a sweep") {
  const Request request = parse(
      "--n 5,1e2..1e3:x10 --n 7 --gen all --seed 1..3 --grid 1x1,0x10X2^10 --kernel fast,reference "
      "--backend cpu,GPU --layout seed-plus-id --where 'u > 0.5' --where 'min(u, d) < 1'");
  CHECK(request.sizes == Numbers{5, 100, 1000, 7});
  CHECK(request.generators.size() == 3);
  CHECK(request.seeds == Numbers{1, 2, 3});
  CHECK(request.grids == std::vector<Grid>{{1, 1}, {16, 1024}});
  CHECK(request.kernels == std::vector{Kernel::fast, Kernel::reference});
  CHECK(request.backends == std::vector{BackendChoice::cpu, BackendChoice::gpu});
  CHECK(request.layouts == std::vector{*named<Layout>("seed-plus-id")});
  CHECK(request.wheres == Texts{"u > 0.5", "min(u, d) < 1"});

  CHECK(parse("--blocks 1..2").grids == std::vector<Grid>{{1, 64}, {2, 64}});
  CHECK(parse("--threads 32").grids == std::vector<Grid>{{192, 32}});
  CHECK(parse("--seed 100,200").seeds == Numbers{100, 200});
  CHECK(parse("--seed 098,099").seeds == Numbers{98, 99});
  CHECK(parse("--seed 1..1000 --n 1..1000").seeds.size() == 1000);
  CHECK(parse("--seed random").random_seed);
  CHECK(parse("--seed random").seeds != parse("--seed random").seeds);
}

TEST_CASE("tally and integrate sweep every option that count does") {
  for (const OptionSpec& option : option_specs()) {
    if (!option.commands.has(Command::count) || !option.sweeps(Command::count)) continue;
    INFO(option.name);
    CHECK(find_option(option.name, Command::tally)->sweeps(Command::tally));
    const OptionSpec& for_integrate = *find_option(option.name, Command::integrate);
    CHECK(for_integrate.sweeps(Command::integrate) == (option.name != "--where"));
  }
  CHECK(parse("tally --key w --gen all --where u --where w").wheres == Texts{"u", "w"});
  CHECK(parse("integrate x --from 0 --to 1 --n 10..1e3:x10").sizes == Numbers{10, 100, 1000});
}

TEST_CASE("constants and tables") {
  const Request request = parse(
      "exact -D N=-1..1,1e-7f -DM=3 --define N=9 --table k=a=b.txt --table 'j:long long=-' "
      "--column weight --no-fmad");
  REQUIRE(request.defines.size() == 2);
  CHECK(request.defines[0].literals == Texts{"-1", "0", "1", "1e-7f", "9"});
  CHECK(request.defines[1].name == "M");
  REQUIRE(request.tables.size() == 2);
  CHECK((request.tables[0].path == "a=b.txt" && request.tables[0].type == Type::f64));
  CHECK((request.tables[1].name == "j" && request.tables[1].type == Type::i64));
  CHECK(request.column == "weight");
  CHECK_FALSE(request.flags.fmad);
}

TEST_CASE("a real range gives the literals that one would type") {
  const std::pair<const char*, Texts> cases[] = {
      {"0.2f..0.5f:0.1f", {"0.2f", "0.3f", "0.4f", "0.5f"}},
      {"-1..1:0.5", {"-1.0", "-0.5", "0.0", "0.5", "1.0"}},
      {"-0.03..-0.005:1e-2", {"-0.03", "-0.02", "-0.01"}},
      {"10f..2E+1F:10f", {"10.0f", "20.0f"}},
      {"1e-6f..1e-3f:x10", {"1e-6f", "1e-5f", "0.0001f", "0.001f"}},
      {"2.5e-300..1e300:x1e200", {"2.5e-300", "2.5e-100", "2.5e100"}},
      {"1..3:x1.5", {"1.0", "1.5", "2.25"}},
      {"1e18..1e20:x10", {"1e18", "1e19", "1e20"}},
      {"7,.5..1:.5", {"7", "0.5", "1.0"}},
      // These are ranges of whole numbers.
      {"1e6..1e8:x10", {"1000000", "10000000", "100000000"}},
      {"0xe..0xf", {"14", "15"}},
      {"1.0..2.0", {"1", "2"}}};
  for (const auto& [range, literals] : cases) {
    CHECK(parse(fmt::format("-D X={}", range)).defines.at(0).literals == literals);
  }
  CHECK(parse("-D X=0..1:0.001").defines.at(0).literals.size() == 1001);
  check_refusals({{"-D X=0.2f..0.5f", "needs a step"},
                  {"-D X=0.2f..0.5:0.1f", "suffixes differ"},
                  {"-D X=0.2f..0.5f:0.1", "suffixes differ"},
                  {"-D X=0.1..10:x10f", "suffixes differ"},
                  {"-D X=0.5..0.2:0.1", "upwards"},
                  {"-D X=0.2..0.5:0", "above 0"},
                  {"-D X=0.2..0.5:-0.1", "above 0"},
                  {"-D X=0..0.5:x2", "start above 0"},
                  {"-D X=0.2..0.5:x1", "factor above 1"},
                  {"-D X=0...5:0.1", "three dots"},
                  {"-D X=0.5..0x10:1", "not a decimal number"},
                  {"-D X=0.5..1:x", "not a decimal number"},
                  {"-D X=0.5..1e999:1", "too large"},
                  {"-D X=1..2:x1.000001", "1,000 digits"},
                  {"--seed 1..1000 -D X=0..1:1e-9", "1,000,000 rows"},
                  {"draw -D X=0..1:0.5", "one value of -D"},
                  {"--n 0..1:0.5", "fraction"}});
}

TEST_CASE("expressions and numbers may look like options") {
  CHECK(parse("--where '-logf(u) > 3'").wheres == Texts{"-logf(u) > 3"});
  CHECK(parse("--where=u==1").wheres == Texts{"u==1"});
  for (const std::string text :
       {"-x*x", "-x", "-hypot(x,1)", "-q*x", "-D*x", "[x,x]", "++", "{}"}) {
    CHECK(parse(fmt::format("integrate -D N=1 {} --from 0 --to 1", text)).value == text);
  }
  const Request request = parse("integrate --from -2 --to -.5 --step 1e-3 -- -h");
  CHECK(request.value == "-h");
  CHECK((request.from == -2 && request.to == -0.5 && request.step == 0.001));
}

TEST_CASE("each command's own options arrive") {
  CHECK(parse("find").limit == 10);
  CHECK(parse("find --limit 3").limit == 3);
  CHECK_FALSE(parse("find --limit ALL").limit);
  CHECK(parse("force --words 0xffffffff,0").words == std::vector<u32>{0xFFFFFFFF, 0});
  CHECK(parse("tally --key w --value u").key == "w");
  CHECK(parse("sample --weights - --list").weights == "-");
  CHECK(parse("sample --weights - --list").list);
  CHECK(parse("merge a.json --expect 4 b.json").files == Texts{"a.json", "b.json"});
  CHECK(parse("merge a.json --expect 4").expect == 4);
  CHECK(parse("draw --format raw").output.format == Format::raw);
  CHECK(parse("integrate x --from 0 --to 1 --method monte-carlo --seed 1").method ==
        Method::monte_carlo);

  const Request request = parse(
      "--subsequence 2 --offset 2^64-1 --calls 3 --device 0,0,1 --jobs 4096 --shard 6/7 "
      "--backend gpu,cpu "
      "--checkpoint f --format csv --fields n,count --no-header");
  CHECK((request.subsequence == 2 && request.offsets == Numbers{~0UL} && request.calls == 3));
  CHECK(request.run.devices == std::vector{0, 0, 1});
  CHECK((request.run.jobs == 4096U && request.run.shard == Shard{6, 7}));
  CHECK(request.run.checkpoint == "f");
  CHECK((request.output.fields == Texts{"n", "count"} && !request.output.header));
  CHECK(parse("--device all").run.all_devices);
  CHECK(parse("devices -q").output.quiet);
}

TEST_CASE("slips get the nearest name") {
  check_refusals({{"cuont", "did you mean count?"},
                  {"--sede 1", "did you mean --seed?"},
                  {"--json", "did you mean --format json?"},
                  {"--jit", "see rngcount count --help"},
                  {"draw --valeu=w", "did you mean --value?"},
                  {"-n 5", "did you mean --n?"},
                  {"draw -seed 5", "did you mean --seed?"},
                  {"--gen philx", "did you mean philox?"},
                  {"--zzz", "--help"},
                  {"'u == 1'", "after --where"},
                  {"count --where u == 1", "quote"},
                  {"--n", "--n needs a value"},
                  {"--where --n 5", "--where needs a value"},
                  {"--where ''", "--where needs a value"},
                  {"--n=", "--n needs a value"},
                  {"--no-fmad=1", "takes no value"}});
}

TEST_CASE("values outside their limits are refused") {
  check_refusals({{"--n 2^63", "2^63-1"},
                  {"--n 33,554,432", "33_554_432"},
                  {"--n 100,200", "--n 100 --n 200"},
                  {"--seed 1,000", "thousands"},
                  {"-D N=1,000", "thousands"},
                  {"--n 1,,2", "missing"},
                  {"--threads 1025", "1 to 1024"},
                  {"--grid 0x64", "blocks 0: too small"},
                  {"--grid 2^31x1", "too large"},
                  {"--grid 192", "BLOCKSxTHREADS"},
                  {"--jobs 0", "1 to 4096"},
                  {"--device all,0", "give it alone"},
                  {"--device 0 --device all", "give it alone"},
                  {"--calls 0", "too small"},
                  {"--seed 0..2^64-1", "1,000,000 rows"},
                  {"--seed 1..1000 --n 0..1000", "1,000,000 rows"},
                  {"--gen all -D A=1..1000 -D B=1..1000", "1,000,000 rows"},
                  {"-D N", "NAME=VALUE"},
                  {"-D 1N=2", "NAME=VALUE"},
                  {"-D A=1,B=2", "once for each name"},
                  {"--table k", "NAME=FILE"},
                  {"--table k:flaot=f", "did you mean float?"},
                  {"--shard 7/7 --checkpoint f", "from 0"},
                  {"find --limit 0", "too small"},
                  {"force --words 1,2,3,4,5", "at most 4"},
                  {"force --words 2^32", "too large"},
                  {"integrate x --from 0 --to inf", "finite"},
                  {"integrate x --from 0 --to 1 --step 0", "above 0"}});
}

TEST_CASE("no option is ignored") {
  check_refusals({{"draw --where u", "draw does not take --where"},
                  {"exact --seed 1", "exact does not take"},
                  {"force --calls 1", "force does not take"},
                  {"force --n 5 --element 5", "less than --n"},
                  {"find --checkpoint f", "count, compare and tally"},
                  {"devices --jobs 1", "devices does not take"},
                  {"draw --gen all", "one value of --gen"},
                  {"exact --n 1,2", "one value of --n"},
                  {"find --where u --where w", "one value of --where"},
                  {"draw -D N=1..2", "one value of -D"},
                  {"--subsequence 1 --subsequence 1", "more than once"},
                  {"-q -q", "more than once"},
                  {"--grid 1x1 --threads 2", "--threads"},
                  {"--format raw", "draw only"},
                  {"-q --format json", "--format"},
                  {"-q --fields n", "--fields"},
                  {"--format json --no-header", "--no-header"},
                  {"draw --format raw --fields value", "--fields"},
                  {"--backend cpu --device 0", "--device"},
                  {"--backend gpu --jobs 2", "--jobs"},
                  {"--device 0 --jobs 2", "--jobs"},
                  {"exact --value u --n 10", "add --where"},
                  {"--shard 0/2", "needs --checkpoint"},
                  {"--seed random --checkpoint f", "--seed random"},
                  {"--column 2", "--table"},
                  {"--table k=a --table k=b", "twice"},
                  {"--table k=- --table j=-", "standard input"},
                  {"force --words 1 --where u", "--where"},
                  {"force --words 1 --gen xorwow", "philox only"},
                  {"sample", "--weights"},
                  {"sample w.csv", "--weights"},
                  {"merge", "FILE"},
                  {"integrate --from 0 --to 1", "expression"},
                  {"integrate x --to 1", "both bounds"},
                  {"integrate x x --from 0 --to 1", "quote"},
                  {"integrate x --from 0 --to 1 --seed 1", "monte-carlo"},
                  {"integrate x --from 0 --to 1 --step 1 --n 2", "--n"},
                  {"integrate x --from 0 --to 1 --step 1 --method monte-carlo", "--step"}});
  CHECK_NOTHROW(parse("--backend cpu,gpu --device 1 --jobs 2"));
}

TEST_CASE("help shows each command's options, and examples that parse") {
  CHECK(output_of("--version") == "rngcount 9.9\n");
  CHECK(output_of("help draw") == output_of("draw -h"));
  for (const Command command : all_commands.members()) {
    CHECK_THAT(output_of("--help"), mentions(fmt::format("\n  {} ", name(command))));
    const std::string help = output_of(fmt::format("{} --help", name(command)));
    for (const OptionSpec& option : option_specs()) {
      const bool listed = help.find(fmt::format("\n  {}", option.name)) != help.npos;
      if (option.commands.has(command)) CHECK(listed);
    }
    REQUIRE_FALSE(topic_of(command).examples.empty());
    for (const Example& example : topic_of(command).examples) {
      CHECK_THAT(help, mentions(std::string(example.arguments)));
      CHECK(parse(example.arguments).command == command);
    }
  }
}

TEMPLATE_TEST_CASE("help and completion offer every name, the first as the default", "", Generator,
                   Layout) {
  const char* const option = std::is_same_v<TestType, Generator> ? "--gen" : "--layout";
  const OptionSpec& spec = *find_option(option, Command::count);
  CHECK_THAT(spec.help, mentions(fmt::format("{} (default)", name(TestType{}))));
  for (const TestType each : every<TestType>()) {
    if constexpr (std::is_same_v<TestType, Generator>) {
      if (traits_of(each).picked_from != nullptr) continue;
    }
    CHECK_THAT(spec.help, mentions(std::string(name(each))));
    CHECK(std::ranges::count(spec.choices, name(each)) == 1);
  }
}

TEST_CASE("the words offered for completion are accepted") {
  for (const OptionSpec& option : option_specs()) {
    if (!option.commands.has(Command::count)) continue;
    for (const std::string_view word : option.choices) {
      CHECK_NOTHROW(parse(fmt::format("{} {}{}", option.name, word,
                                      option.name == "--card" ? " --layout torch" : "")));
    }
  }
}

TEST_CASE("-I may be joined to its folder wherever an option may stand") {
  for (const char* line : {"exact -Iinc", "exact -q -Iinc", "exact --no-fmad -Iinc", "-Iinc exact"})
    CHECK(parse(line).nvcc.folders == Texts{"inc"});
  CHECK(parse("draw --value -INFINITY").value == "-INFINITY");
}
