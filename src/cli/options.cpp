#include "cli/options.hpp"

#include "support/listed.hpp"

namespace rngcount {
namespace {

using enum Command;
using enum Section;

constexpr CommandSet none, all = all_commands;
constexpr CommandSet sweeps = {count, compare, tally, integrate};
constexpr CommandSet computing = all - merge - devices;
constexpr CommandSet with_expression = computing - sample;
constexpr CommandSet seeded = computing - exact;
constexpr CommandSet resumable = {count, compare, tally};

template <class Enum>
std::vector<std::string_view> choices(std::string_view extra = {}) {
  std::vector<std::string_view> words = names_of_each(every<Enum>());
  if (!extra.empty()) words.push_back(extra);
  return words;
}

// The names as help lists them: "a (default), b or c".
template <class Enum>
std::string alternatives() {
  const auto all_names = names_of(Enum{});
  std::vector<std::string> words(all_names.begin(), all_names.end());
  words[0] += " (default)";
  return listed(words, "or");
}

std::vector<std::string_view> generator_choices() {
  std::vector<std::string_view> words = names_of_each(offered_generators());
  words.emplace_back("all");
  return words;
}

std::string generators_help() {
  std::vector<std::string> words;
  for (const Generator generator : offered_generators()) {
    const std::optional<Layout> layout = only_layout_of(generator);
    const std::string note = layout ? fmt::format(" (for {})", name(*layout)) : "";
    words.push_back(std::string(name(generator)) + (words.empty() ? " (default)" : note));
  }
  return listed(words, "or") + ".";
}

// clang-format off
std::vector<OptionSpec> option_table() {
  return {
    {question, "--where", "EXPR", {count, exact, find, force}, {count, exact},
     "The event, as a line of CUDA C (default u == 1, or u == 0 if the library's u is below 1)."},
    {question, "--where", "EXPR", {compare}, {compare},
     "Compare on this event instead of the standard edge values."},
    {question, "--where", "EXPR", {tally}, {tally}, "Tally only the samples for which this holds."},
    {question, "--probability", "P", {count, compare}, none,
     "Test the counts against this chance of --where, in place of any theory."},
    {question, "--key", "EXPR", {tally}, none,
     "The integer to group by. Without it there is one group."},
    {question, "--value", "EXPR", {draw, find}, none, "The value to print (default u)."},
    {question, "--value", "EXPR", {exact}, none,
     "Give the least and greatest finite result of this, and count its infinities and NaNs."},
    {question, "--value", "EXPR", {tally}, none, "The value to sum, average and bound."},
    {question, "--limit", "K", {find}, none, "Stop after K hits (default 10), or give all.",
     {"all"}},
    {question, "--element", "K", {force}, none, "The sample that is to hit, from 0 (default 0)."},
    {question, "--words", "A,B,...", {force}, none,
     "Instead of a seed, invert the generator to find where these 1 to 4 words come next."},
    {question, "--weights", "FILE", {sample}, none,
     "The weights: a list of numbers, or CSV or TSV with labels; - is standard input."},
    {question, "--list", "", {sample}, none, "Print each index drawn instead of the counts."},
    {question, "--from", "A", {integrate}, none, "The lower bound."},
    {question, "--to", "B", {integrate}, none, "The upper bound."},
    {question, "--step", "H", {integrate}, none,
     "The width of a Simpson panel, shortened if it does not divide the interval."},
    {question, "--method", "METHOD", {integrate}, none, alternatives<Method>() + ".",
     choices<Method>()},
    {question, "-D", "NAME=VALUE", with_expression, sweeps + exact,
     "Define a constant, as a C literal such as 31 or 1e-7f. Give -D once for each name.", {},
     "--define"},
    {question, "--param", "NAME=VALUE", with_expression, sweeps + exact,
     "Like -D, for a kernel argument: a value that the compiler does not know."},
    {question, "--table", "NAME[:TYPE]=FILE", with_expression, none,
     "Read NAME[j] from a file, as doubles or as the given C type."},
    {question, "--column", "COLUMN", computing, none,
     "The column of the file to read: a header name, or a number from 1."},
    {question, "--no-fmad", "", with_expression, none,
     "Do not fuse a product with the sum that uses it."},
    {question, "--include", "FILE", with_expression, none,
     "Compile the question with nvcc, after this header or .cu file. It may be repeated."},
    {question, "-I", "DIR", with_expression, none, "Add a folder to nvcc's search path."},
    {question, "--nvcc", "", with_expression, none, "Compile the question with nvcc, with no file."},
    {question, "--nvcc-flags", "FLAGS", with_expression, none,
     "Compile it with these flags, such as '--use_fast_math -DMACRO=1'."},
    {question, "--ptx", "FILE", with_expression, none,
     "Let the question call the functions and kernels of this PTX. It needs no nvcc."},
    {question, "--name", "TEXT", with_expression, none,
     "Show this in the place of a long question. Give it once for each --where."},

    {samples, "--n", "N", {count, compare, find, tally}, sweeps, "Samples (default 1e9)."},
    {samples, "--n", "N", {draw}, none, "Values (default 10; with --format raw, no end)."},
    {samples, "--n", "N", {exact}, none, "Also give the chance of at least one hit in N samples."},
    {samples, "--n", "N", {force}, none,
     "The size of the array, where the layout depends on it (default: up to --element)."},
    {samples, "--n", "N", {sample}, none, "Indices to draw (default 1e6)."},
    {samples, "--n", "N", {integrate}, sweeps, "Simpson panels or random points (default 1e6)."},
    {samples, "--gen", "GENERATOR", computing - compare, sweeps - compare + exact,
     generators_help() + " In a sweep, all stands for cuRAND's.", generator_choices()},
    {samples, "--gen", "GENERATOR", {compare}, {compare},
     listed(names_of_each(offered_generators()), "or") + ", or all (default) for cuRAND's.",
     generator_choices()},
    {samples, "--seed", "SEED", seeded - force, sweeps,
     "0 (default) to 2^64-1, or random, which prints the seed that it chose.", {"random"}},
    {samples, "--seed", "SEED", {force}, none,
     "The first seed to try, or with --words the seed to use (default 0).", {"random"}},
    {samples, "--jax-key", "A,B", seeded, none,
     "The two words of a JAX key, in place of --seed. It is the seed A * 2^32 + B."},
    {samples, "--grid", "BxT", seeded, sweeps,
     "Blocks and threads of the kernel being reproduced (default 192x64)."},
    {samples, "--blocks", "B", seeded, sweeps, "The blocks of --grid alone (default 192)."},
    {samples, "--threads", "T", seeded, sweeps,
     "The threads in a block alone, at most 1024 (default 64)."},
    {samples, "--card", "NAME", seeded, none,
     "The GPU whose grid PyTorch uses, such as h100, a100 or rtx4090 (default: the one here).",
     choices<Card>()},
    {samples, "--subsequence", "S", seeded, none,
     "Thread t starts from curand_init(seed, S + t, offset) (default 0)."},
    {samples, "--offset", "K", seeded, sweeps,
     "The offset of curand_init, or of the library that --layout names (default 0)."},
    {samples, "--init", "ARGUMENTS", seeded, none,
     "The arguments of your kernel's curand_init, such as 'seed + blockIdx.x, threadIdx.x, 0': "
     "C expressions of seed, t, threadIdx.x, blockIdx.x, blockDim.x and gridDim.x."},
    {samples, "--layout", "LAYOUT", computing, sweeps + exact,
     "Whose streams and draws: " + alternatives<Layout>() + ". In a sweep, all is each library.",
     choices<Layout>("all")},
    {samples, "--calls", "K", computing - force, none,
     "K consecutive library calls of size --n, if --layout models them (default 1)."},

    {running, "--backend", "BACKEND", computing, sweeps + exact,
     "gpu, cpu, or auto (default) for whichever will finish first.", choices<BackendChoice>()},
    {running, "--effort", "E", {exact}, none,
     "The most work for a proof, in operations on intervals (default 3e7, about a second)."},
    {running, "--effort", "E", {force}, none,
     "The most work for a proof that no seed will do, in operations on intervals (default 1.5e6)."},
    {running, "--kernel", "KERNEL", seeded, sweeps,
     "fast (default), or reference for the plain cuRAND program.", choices<Kernel>()},
    {running, "--device", "GPU", computing, none,
     "A GPU (default 0), several that share the job (0,1), or all.", {"all"}},
    {running, "--jobs", "K", computing, none, "CPU threads (default: every usable core)."},
    {running, "--checkpoint", "FILE", resumable, none,
     "Save progress to this file, and resume from it."},
    {running, "--shard", "K/N", resumable, none,
     "Do part K, from 0, of N, into the file of --checkpoint, for merge."},

    {output, "--format", "FORMAT", all - draw, none, "text (default), json, csv or tsv.",
     {"text", "json", "csv", "tsv"}},
    {output, "--format", "FORMAT", {draw}, none,
     "text (default), json, csv, tsv, or raw for binary values.", choices<Format>()},
    {output, "--fields", "A,B,...", all, none, "Print these fields only, in this order."},
    {output, "--no-header", "", all, none, "Leave out the line of field names."},
    {output, "-q", "", all, none, "Print the bare result, one line a row.", {}, "--quiet"},
    {output, "--expect", "K", {exact}, none,
     "Exit with status 1 unless every row has K words. For 0, that must be proved."},
    {output, "--expect-below", "P", {exact}, none,
     "Exit with status 1 unless every row's chance is proved to be below P."},
    {output, "--expect", "K", {count}, none,
     "Exit with status 1 unless every row is complete and equals K."},
    {output, "--expect", "ok", {compare}, none, "Exit with status 1 if a row is flagged.", {"ok"}},
    {output, "--expect", "K", {merge}, none,
     "Exit with status 1 unless every row is complete and equals K. For the files of compare, ok "
     "asks that no row be flagged.", {"ok"}},
    {output, "--help", "", all, none, "Print help and exit.", {}, "-h"},
    {output, "--version", "", all, none, "Print the version and exit."},
  };
}
// clang-format on

}  // namespace

std::vector<Command> CommandSet::members() const {
  std::vector<Command> commands = every<Command>();
  std::erase_if(commands, [&](Command command) { return !has(command); });
  return commands;
}

std::string CommandSet::text() const { return listed(names_of_each(members()), "and"); }

std::vector<std::string_view> OptionSpec::spellings() const {
  if (alias.empty()) return {name};
  return {name, alias};
}

std::span<const OptionSpec> option_specs() {
  static const std::vector<OptionSpec> table = option_table();
  return table;
}

const OptionSpec* find_option(std::string_view name, Command command) {
  const OptionSpec* found = nullptr;
  for (const OptionSpec& spec : option_specs()) {
    if (spec.name != name && (spec.alias.empty() || spec.alias != name)) continue;
    if (found == nullptr || spec.commands.has(command)) found = &spec;
  }
  return found;
}

}  // namespace rngcount
