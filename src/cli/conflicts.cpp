// Options that need or exclude each other.
#include <algorithm>

#include "cli/arguments.hpp"
#include "cli/options.hpp"
#include "rng/inverse.hpp"
#include "support/error.hpp"

namespace rngcount {
namespace {

using Options = std::initializer_list<std::string_view>;

// `setting` is in force; `why` says what it does that rules `others` out.
void exclude(const Arguments& arguments, std::string_view setting, Options others,
             std::string_view why) {
  for (const std::string_view other : others) {
    if (arguments.has(other)) {
      throw UsageError("{} {}, so it does not go with {}; drop one of them", setting, why, other);
    }
  }
}

void require(bool holds, std::string_view complaint) {
  if (!holds) throw UsageError("{}", complaint);
}

template <class T>
bool only(const std::vector<T>& values, T value) {
  return std::ranges::all_of(values, [&](T each) { return each == value; });
}

void check_output(const Arguments& arguments, const Request& request) {
  const Format format = request.output.format;
  require(format != Format::raw || request.command == Command::draw,
          "--format raw is for draw only; use text, json, csv or tsv");
  if (request.output.quiet) {
    exclude(arguments, "-q", {"--fields", "--no-header"}, "prints the bare result");
    if (format != Format::text) exclude(arguments, "-q", {"--format"}, "prints the bare result");
  }
  if (format == Format::json) exclude(arguments, "--format json", {"--no-header"}, "has no header");
  if (format == Format::raw) {
    exclude(arguments, "--format raw", {"--fields", "--no-header"}, "prints binary values alone");
  }
}

void check_running(const Arguments& arguments, const Request& request) {
  if (!request.backends.empty() && only(request.backends, BackendChoice::cpu)) {
    exclude(arguments, "--backend cpu", {"--device"}, "uses no GPU");
  }
  if (!request.backends.empty() && only(request.backends, BackendChoice::gpu)) {
    exclude(arguments, "--backend gpu", {"--jobs"}, "uses no CPU threads");
  }
  if (arguments.has("--device") && std::ranges::count(request.backends, BackendChoice::cpu) == 0) {
    exclude(arguments, "--device", {"--jobs"}, "runs on a GPU");
  }
  if (request.random_seed) {
    exclude(arguments, "--seed random", {"--shard", "--checkpoint"}, "differs in every run");
  }
  require(!request.run.shard || request.run.checkpoint,
          "--shard needs --checkpoint FILE, which is what merge reads");
}

void check_tables(const Request& request) {
  require(!request.column || !request.tables.empty() || request.command == Command::sample,
          "--column chooses a column of a --table, and none is given");
  require(std::ranges::count(request.tables, "-", &TableFile::path) <= 1,
          "standard input can be read once only; give the other --table a file");
  for (const TableFile& table : request.tables) {
    if (std::ranges::count(request.tables, table.name, &TableFile::name) > 1 ||
        std::ranges::count(request.defines, table.name, &SweptDefine::name) > 0) {
      throw UsageError("the name {} is defined twice; give the --table another", table.name);
    }
  }
}

void check_words(const Arguments& arguments, const Request& request) {
  exclude(arguments, "--words",
          {"--where", "-D", "--param", "--table", "--no-fmad", "--effort", "--include", "-I",
           "--nvcc", "--nvcc-flags", "--ptx", "--name"},
          "needs no expression");
  exclude(arguments, "--words", {"--subsequence", "--offset", "--init"},
          "finds the position itself");
  exclude(arguments, "--words", {"--element", "--n", "--grid", "--blocks", "--threads"},
          "serves one thread");
  exclude(arguments, "--words", {"--backend", "--kernel", "--device", "--jobs"}, "runs no search");
  require(only(request.generators, invertible_generator),
          fmt::format("--words inverts {} only; for another generator, use --where",
                      name(invertible_generator)));
  require(only(request.layouts, Layout{}),
          "--words gives arguments for curand_init; for another --layout, use --where");
}

// An option that only some libraries take needs one of them, and under `--layout all` has one.
void check_library_options(const Arguments& arguments, const Request& request) {
  const auto all_take = [&](const auto& takes) {
    return request.all_layouts ||
           (!request.layouts.empty() && std::ranges::all_of(request.layouts, takes, library_of));
  };
  if (arguments.has("--jax-key")) {
    exclude(arguments, "--jax-key", {"--seed"}, "is a seed");
    require(all_take(&Library::takes_key),
            fmt::format("--jax-key needs --layout {}; otherwise give --seed",
                        layouts_with(&Library::takes_key)));
  }
  if (request.card) {
    if (!request.all_layouts)
      exclude(arguments, "--card", {"--grid", "--blocks", "--threads"}, "sets the grid");
    const auto takes_card = [](const Library& library) {
      return library.grid_from == Library::GridFrom::user_or_gpu;
    };
    require(all_take(takes_card), fmt::format("--card gives PyTorch's grid, so it needs --layout "
                                              "{}; to choose where to run, use --device",
                                              layouts_with(takes_card)));
  }
}

void check_integral(const Arguments& arguments, const Request& request) {
  require(request.value.has_value(),
          "integrate needs an expression in x: rngcount integrate 'x*x' --from 0 --to 1");
  require(arguments.has("--from") && arguments.has("--to"),
          "integrate needs both bounds: --from A --to B");
  require(std::ranges::count(request.sizes, 0) == 0, "integrate needs an --n of at least 1");
  if (request.step) exclude(arguments, "--step", {"--n"}, "sets the number of panels");
  if (request.method == Method::monte_carlo) {
    exclude(arguments, "--method monte-carlo", {"--step"}, "has no panels");
    return;
  }
  for (const auto& [option, values] : arguments.options) {
    const bool chooses_samples = find_option(option, request.command)->section == Section::samples;
    if ((chooses_samples && option != "--n") || option == "--kernel") {
      throw UsageError("Simpson's rule draws nothing; drop {}, or add --method monte-carlo",
                       option);
    }
  }
}

}  // namespace

void check_conflicts(const Arguments& arguments, const Request& request) {
  if (arguments.has("--grid")) {
    exclude(arguments, "--grid", {"--blocks", "--threads"}, "gives both blocks and threads");
  }
  check_output(arguments, request);
  check_running(arguments, request);
  check_tables(request);
  if (arguments.has("--ptx"))
    exclude(arguments, "--ptx", {"--include", "-I", "--nvcc", "--nvcc-flags"},
            "is compiled already");
  require(request.names.empty() ||
              request.names.size() == std::max<std::size_t>(request.wheres.size(),
                                                            request.key || request.value ? 1 : 0),
          "--name stands for a question; give it once for each --where");
  for (const std::string& each : request.names)
    require(std::ranges::count(request.names, each) == 1,
            "two questions have one --name; give each its own");
  check_library_options(arguments, request);
  if (!request.words.empty()) check_words(arguments, request);
  if (request.command == Command::integrate) check_integral(arguments, request);
  if (request.command == Command::exact && request.value && request.wheres.empty()) {
    require(request.sizes.empty(),
            "--n asks how likely --where is to hold in a run, and none is given; add --where");
  }
  require(request.command != Command::force || request.sizes.empty() ||
              request.element < request.sizes[0],
          "--element counts from 0, so it must be less than --n; raise --n");
  require(!request.probability || request.wheres.size() == 1,
          "--probability is the chance of one event; give --where once");
  require(request.command != Command::tally || request.key || request.value,
          "tally needs --key, --value or both: rngcount tally --key '(int)(u * 10)'");
  require(request.command != Command::exact || !request.calls || !request.sizes.empty(),
          "--calls repeats a call of --n samples, and none is given; add --n");
  require(request.command != Command::sample || arguments.has("--weights"),
          "sample needs --weights FILE, or --weights - for standard input");
  require(request.command != Command::merge || !request.files.empty(),
          "merge needs the files that --checkpoint wrote: rngcount merge FILE...");
}

}  // namespace rngcount
