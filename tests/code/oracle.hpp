// What the tests of compiled code share. Their oracle is the same code, built as an ordinary host
// program against the real cuRAND.
#pragma once

#include <fmt/ranges.h>

#include "commands/harness.hpp"
#include "common/catch.hpp"

namespace rngcount::test {

// It says so each time that there is none.
bool has_nvcc();

// The path of a file of tests/data/code, and the option that includes it.
std::string code_path(std::string_view name);
std::string including(std::string_view name);

// The option that gives pick.cuh its table.
inline std::string with_weights() {
  return fmt::format(" --table 'weights:float={}' ", code_path("weights.txt"));
}

// Each text in quotes, after the option.
std::string each_as(std::string_view option, const std::vector<std::string>& texts);

// The flags that RNGCOUNT_TEST_NVCC_FLAGS adds, such as -arch=sm_100, and then these, as an option.
std::string nvcc_flags(std::string_view flags = "");

// Runs a command that must succeed.
Outcome answer(const std::string& line);

// Builds a host program with on_host.hpp and these headers, and gives the numbers that it prints.
std::vector<double> host_output(const std::vector<std::string>& headers, const std::string& main);

// Expressions of `state`, `i` and `t`, and the samples at which they are compared.
struct Comparison {
  std::vector<std::string> headers, expressions;
  std::string generator = "philox";
  std::string flags = "--fmad=false";
  double tolerance = 0;  // against the host, as a share of 1 + |value|

  static constexpr u64 seed = 11, blocks = 3, threads = 7, samples = 300;
  std::string options() const;

  // For each expression, the value of each sample.
  std::vector<std::vector<double>> on_host() const;
};

// Checks each kernel on each back end against the host. The kernels of one back end must agree in
// every bit, and so must the back ends, unless the CPU has stand-ins for approximations.
void check_against_host(const Comparison& comparison);

}  // namespace rngcount::test
