#include "cli/parse.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "cli/arguments.hpp"
#include "cli/help.hpp"
#include "cli/numbers.hpp"
#include "lang/lexer.hpp"
#include "report/stdout.hpp"

namespace rngcount {
namespace {

constexpr u64 max_jobs = 4096, max_devices = 1024, max_words = 4;

std::optional<std::string> text_of(const Arguments& arguments, std::string_view option) {
  const auto given = arguments.one(option);
  return given ? std::optional(std::string(given->text)) : std::nullopt;
}

std::vector<std::string> texts_of(const Arguments& arguments, std::string_view option) {
  std::vector<std::string> texts;
  for (const Given& given : arguments.all(option)) texts.emplace_back(given.text);
  return texts;
}

std::optional<u64> whole_of(const Arguments& arguments, std::string_view option,
                            const Limits& limits = {}) {
  const auto given = arguments.one(option);
  return given ? std::optional(static_cast<u64>(read_whole(*given, limits))) : std::nullopt;
}

// Reads a list that is a single setting, such as the GPUs of --device, and so is not swept.
template <class T>
std::vector<T> wholes_of(const Arguments& arguments, std::string_view option, const Limits& limits,
                         u64 max_count) {
  std::vector<T> values;
  for (const Given& list : arguments.all(option)) {
    for (const Given& item : number_items(list)) {
      const Progression range = read_progression(item, limits);
      if (values.size() + range.count > max_count) {
        list.refuse(fmt::format("too many values; give at most {}", max_count));
      }
      for (const Wide value : range.values()) values.push_back(static_cast<T>(value));
    }
  }
  return values;
}

Type read_type(const Given& given) {
  constexpr std::pair<std::string_view, Type> synonyms[] = {
      {"int32_t", Type::i32}, {"uint32_t", Type::u32},  {"unsigned int", Type::u32},
      {"int64_t", Type::i64}, {"long long", Type::i64}, {"unsigned long long", Type::u64},
      {"uint64_t", Type::u64}};
  for (const auto& [spelling, type] : synonyms) {
    if (given.is(spelling)) return type;
  }
  return given.as<Type>();
}

TableFile read_table_file(const Given& given) {
  const std::size_t equals = given.text.find('=');
  const std::vector<std::string_view> head = split(given.text.substr(0, equals), ':');
  if (equals == given.text.npos || equals + 1 == given.text.size() || head.size() > 2 ||
      !is_identifier(head[0])) {
    given.refuse("write NAME=FILE or NAME:TYPE=FILE, such as k:float=table.txt");
  }
  return {std::string(head[0]), head.size() == 2 ? read_type({"--table type", head[1]}) : Type::f64,
          std::string(given.text.substr(equals + 1))};
}

Shard read_shard(const Given& given) {
  const std::vector<std::string_view> halves = split(given.text, '/');
  if (halves.size() != 2 || halves[0].empty() || halves[1].empty()) {
    given.refuse("write K/N for part K of N, such as 0/8");
  }
  const Shard shard{static_cast<u64>(read_whole(given.part(halves[0]))),
                    static_cast<u64>(read_whole(given.part(halves[1]), {0, max_samples}))};
  if (shard.part >= shard.of) given.refuse("parts count from 0, so K must be less than N");
  return shard;
}

RunOptions read_run_options(const Arguments& arguments) {
  RunOptions run;
  const std::vector<Given> lists = arguments.all("--device");
  for (const Given& list : lists) {
    if (std::ranges::none_of(list.items(), [](const Given& gpu) { return gpu.is("all"); }))
      continue;
    if (lists.size() > 1 || !list.is("all")) {
      list.refuse("all already means every GPU; give it alone, or list numbers such as 0,1");
    }
    run.all_devices = true;
  }
  if (!run.all_devices) {
    run.devices = wholes_of<int>(arguments, "--device", {0, max_devices - 1}, max_devices);
  }
  if (const auto jobs = whole_of(arguments, "--jobs", {1, max_jobs})) {
    run.jobs = static_cast<unsigned>(*jobs);
  }
  run.checkpoint = text_of(arguments, "--checkpoint");
  if (const auto shard = arguments.one("--shard")) run.shard = read_shard(*shard);
  return run;
}

OutputOptions read_output_options(const Arguments& arguments) {
  OutputOptions output;
  if (const auto format = arguments.one("--format")) output.format = format->as<Format>();
  for (const Given& list : arguments.all("--fields")) {
    for (const Given& field : list.items()) output.fields.emplace_back(field.text);
  }
  output.header = !arguments.has("--no-header");
  output.quiet = arguments.has("-q");
  return output;
}

void read_integral(const Arguments& arguments, Request& request) {
  if (!arguments.operands.empty()) request.value = arguments.operands[0];
  if (const auto from = arguments.one("--from")) request.from = read_real(*from);
  if (const auto to = arguments.one("--to")) request.to = read_real(*to);
  if (const auto method = arguments.one("--method")) request.method = method->as<Method>();
  if (const auto step = arguments.one("--step")) {
    request.step = read_real(*step);
    if (*request.step <= 0) step->refuse("give a step above 0; the bounds decide the direction");
  }
}

void read_expectations(const Arguments& arguments, Request& request) {
  if (const auto expect = arguments.one("--expect")) {
    const bool compares = request.command == Command::compare;
    request.expect_ok = expect->is("ok") && (compares || request.command == Command::merge);
    if (compares && !request.expect_ok)
      expect->refuse("compare takes only ok; to check a number of hits, use count");
    if (!request.expect_ok) request.expect = whole_of(arguments, "--expect");
  }
  if (const auto below = arguments.one("--expect-below")) {
    request.expect_below = read_real(*below);
    if (*request.expect_below <= 0 || *request.expect_below > 1)
      below->refuse("give a chance above 0, such as 1e-12; for none at all, use --expect 0");
  }
  if (const auto chance = arguments.one("--probability")) {
    request.probability = read_real(*chance);
    if (*request.probability < 0 || *request.probability > 1)
      chance->refuse("give a chance from 0 to 1, such as 0.25");
  }
}

Request read_request(const Arguments& arguments) {
  Request request;
  request.command = arguments.command;
  read_sweep(arguments, request);
  request.subsequence = whole_of(arguments, "--subsequence");
  if (const auto card = arguments.one("--card")) request.card = card->as<Card>();
  request.init = text_of(arguments, "--init");
  request.calls = whole_of(arguments, "--calls", {1, max_samples});

  request.key = text_of(arguments, "--key");
  request.value = text_of(arguments, "--value");
  for (const Given& table : arguments.all("--table")) {
    request.tables.push_back(read_table_file(table));
  }
  request.column = text_of(arguments, "--column");
  request.nvcc = {arguments.has("--nvcc") || arguments.has("--include") ||
                      arguments.has("--nvcc-flags") || arguments.has("-I"),
                  texts_of(arguments, "--include"), texts_of(arguments, "-I"),
                  fmt::to_string(fmt::join(texts_of(arguments, "--nvcc-flags"), " "))};
  request.ptx_files = texts_of(arguments, "--ptx");
  request.names = texts_of(arguments, "--name");
  request.flags.fmad = !arguments.has("--no-fmad");

  read_expectations(arguments, request);
  request.effort = whole_of(arguments, "--effort", {1, max_samples});
  if (const auto limit = arguments.one("--limit")) {
    request.limit =
        limit->is("all") ? std::nullopt : whole_of(arguments, "--limit", {1, max_samples});
  }
  request.element = whole_of(arguments, "--element", {0, max_samples - 1}).value_or(0);
  request.words = wholes_of<u32>(arguments, "--words", {0, 0xFFFFFFFF}, max_words);
  request.weights = text_of(arguments, "--weights").value_or("");
  request.list = arguments.has("--list");
  if (request.command == Command::integrate) read_integral(arguments, request);
  if (request.command == Command::merge) request.files = arguments.operands;

  request.run = read_run_options(arguments);
  request.output = read_output_options(arguments);
  check_conflicts(arguments, request);
  return request;
}

}  // namespace

std::optional<Request> parse_command_line(int argc, const char* const* argv,
                                          std::string_view version_text) {
  const std::span words(argv, static_cast<std::size_t>(argc));
  const Arguments arguments = read_arguments(words.subspan(words.empty() ? 0 : 1));
  if (arguments.has("--help")) {
    print(help_text(arguments.named_command ? std::optional(arguments.command) : std::nullopt));
  } else if (arguments.has("--version")) {
    print_line("{}", version_text);
  } else {
    return read_request(arguments);
  }
  flush_output();
  return std::nullopt;
}

}  // namespace rngcount
