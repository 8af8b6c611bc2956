#include "code/oracle.hpp"

#include <cmath>
#include <cstdlib>
#include <sstream>

#include "toolchain/compilers.hpp"
#include "toolchain/process.hpp"

namespace rngcount::test {
namespace {

std::string first_difference(const std::vector<double>& got, const std::vector<double>& wanted,
                             double tolerance) {
  if (got.size() != wanted.size()) return fmt::format("{} of {} values", got.size(), wanted.size());
  for (std::size_t k = 0; k < got.size(); ++k) {
    if (!(std::abs(got[k] - wanted[k]) <= tolerance * (1 + std::abs(wanted[k]))))
      return fmt::format("sample {} is {}, and not {}", k, got[k], wanted[k]);
  }
  return "";
}

}  // namespace

bool has_nvcc() {
  if (find_nvcc()) return true;
  fmt::print("SKIPPED, for want of nvcc: {}\n", Catch::getResultCapture().getCurrentTestName());
  return false;
}

std::string code_path(std::string_view name) {
  return std::filesystem::absolute(data_path("code")) / name;
}

std::string including(std::string_view name) {
  return fmt::format(" --include '{}' ", code_path(name));
}

std::string each_as(std::string_view option, const std::vector<std::string>& texts) {
  std::string options;
  for (const std::string& text : texts) options += fmt::format(" {} '{}' ", option, text);
  return options;
}

std::string nvcc_flags(std::string_view flags) {
  const char* const added = std::getenv("RNGCOUNT_TEST_NVCC_FLAGS");
  if (added == nullptr && flags.empty()) return " --nvcc ";
  return fmt::format(" --nvcc-flags '{} {}' ", added != nullptr ? added : "", flags);
}

Outcome answer(const std::string& line) {
  Outcome outcome = run_json(line);
  CAPTURE(line, outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome;
}

std::vector<double> host_output(const std::vector<std::string>& headers, const std::string& main) {
  std::string source = fmt::format("#include \"{}\"\n", code_path("on_host.hpp"));
  for (const std::string& header : headers) source += fmt::format("#include \"{}\"\n", header);
  const ScratchFolder folder;
  const auto built = folder.run(
      {find_nvcc().value(), folder.write("host.cpp", source + "int main() {\n" + main + "}\n"),
       "-std=c++17", "-w", "-cudart=none", "-cudadevrt=none", "--no-device-link",
       "-Xcompiler=-ffp-contract=off", "-o", folder.path("host")});
  INFO(built.messages);
  REQUIRE(built.succeeded);
  const auto ran = folder.run({folder.path("host")});
  REQUIRE(ran.succeeded);
  std::vector<double> numbers;
  std::istringstream words(ran.messages);
  for (std::string word; words >> word;) numbers.push_back(std::strtod(word.c_str(), nullptr));
  return numbers;
}

std::string Comparison::options() const {
  return fmt::format(" --gen {} --seed {} --grid {}x{} --n {} ", generator, seed, blocks, threads,
                     samples) +
         each_as("--include", headers) + nvcc_flags(flags);
}

std::vector<std::vector<double>> Comparison::on_host() const {
  const std::map<std::string, std::string> states{{"philox", "curandStatePhilox4_32_10"},
                                                  {"xorwow", "curandStateXORWOW"},
                                                  {"mrg32k3a", "curandStateMRG32k3a"}};
  std::string main;
  for (const std::string& expression : expressions) {
    main += fmt::format(
        "print_samples<{}>({}, {}, {}, {}, [](auto& state, long i, long t) {{ return {}; }});\n",
        states.at(generator), seed, blocks, threads, samples, expression);
  }
  const std::vector<double> all = host_output(headers, main);
  REQUIRE(all.size() == samples * expressions.size());
  std::vector<std::vector<double>> values(expressions.size());
  for (std::size_t k = 0; k < all.size(); ++k) values[k / samples].push_back(all[k]);
  return values;
}

// One sweep of `tally` compiles all the expressions at once. Each sample is a group of its own.
void check_against_host(const Comparison& comparison) {
  std::vector<std::string> wheres;
  for (const std::string& expression : comparison.expressions)
    wheres.push_back(fmt::format("const double result = {}; true", expression));
  const Outcome outcome =
      answer(fmt::format("tally --key i --value result --kernel fast,reference --backend {}",
                         fmt::join(backends(), ",")) +
             comparison.options() + each_as("--where", wheres));
  using Run = std::array<std::string, 3>;
  std::map<Run, std::vector<double>> values;
  std::map<Run, std::string> maths;
  for (const Record& row : outcome.rows) {
    const Run which{row["where"], row["backend"], row["kernel"]};
    values[which].push_back(row["min"] == "null" ? NAN : row.real("min"));
    maths[which] = row["math"];
  }

  const std::vector<std::vector<double>> wanted = comparison.on_host();
  for (std::size_t k = 0; k < wheres.size(); ++k) {
    const Run on_cpu{wheres[k], "cpu", "fast"};
    CAPTURE(comparison.expressions[k], comparison.generator);
    CHECK(std::ranges::count(wanted[k], wanted[k][0]) < std::ssize(wanted[k]));
    for (const std::string& backend : backends()) {
      CAPTURE(backend);
      const std::vector<double>& fast = values[{wheres[k], backend, "fast"}];
      CHECK_THAT(first_difference(fast, wanted[k], comparison.tolerance), no_complaint());
      CHECK_THAT(first_difference(fast, values[{wheres[k], backend, "reference"}], 0),
                 no_complaint());
      if (maths[on_cpu] == "exact")
        CHECK_THAT(first_difference(fast, values[on_cpu], 0), no_complaint());
    }
  }
}

}  // namespace rngcount::test
