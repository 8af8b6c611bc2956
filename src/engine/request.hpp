// What the user asked for, checked for form. An option that was not given is empty.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/value.hpp"
#include "job/backend.hpp"
#include "library/library.hpp"
#include "nvcc/options.hpp"
#include "report/output.hpp"
#include "run/options.hpp"

namespace rngcount {

enum class Command {
  count,
  draw,
  exact,
  compare,
  find,
  force,
  tally,
  sample,
  integrate,
  merge,
  devices
};
constexpr auto names_of(Command) {
  return names("count", "draw", "exact", "compare", "find", "force", "tally", "sample", "integrate",
               "merge", "devices");
}

enum class Method { simpson, monte_carlo };
constexpr auto names_of(Method) { return names("simpson", "monte-carlo"); }

constexpr u64 max_sweep_rows = 1'000'000;

struct SweptDefine {
  std::string name;
  std::vector<std::string> literals;
};

struct TableFile {
  std::string name;
  Type type = Type::f64;
  std::string path;
};

struct Request {
  Command command = Command::count;

  // Every combination of these is a row of the sweep.
  std::vector<u64> sizes;
  std::vector<Generator> generators;
  std::vector<u64> seeds;
  std::vector<u64> offsets;
  std::vector<Grid> grids;
  std::vector<Layout> layouts;
  std::vector<Kernel> kernels;
  std::vector<BackendChoice> backends;
  std::vector<SweptDefine> defines;
  std::vector<std::string> wheres;

  bool random_seed = false;  // `--seed random` chose one of `seeds`
  bool all_layouts = false;  // `--layout all` gave `layouts`, and each takes what options it can
  std::optional<u64> subsequence, calls;
  std::optional<Card> card;
  std::optional<std::string> init;

  std::optional<std::string> key, value;  // `value` is also the integrand
  std::vector<TableFile> tables;
  CompileFlags flags;
  nvcc::Options nvcc;
  std::vector<std::string> ptx_files;
  std::vector<std::string> names;       // of the questions, in order
  std::vector<std::string> parameters;  // the defines that --param gave

  std::optional<u64> expect;
  std::optional<double> expect_below;
  bool expect_ok = false;             // of `compare`: no row is to be flagged
  std::optional<double> probability;  // of a hit, to be taken as the theory
  std::optional<u64> effort;
  std::optional<u64> limit = 10;  // of `find`; empty for all
  std::vector<u32> words;         // of `force`
  u64 element = 0;

  std::string weights;  // of `sample`
  std::optional<std::string> column;
  bool list = false;

  double from = 0, to = 0;  // of `integrate`
  std::optional<double> step;
  Method method = Method::simpson;

  std::vector<std::string> files;  // of `merge`

  RunOptions run;
  OutputOptions output;
};

}  // namespace rngcount
