#include "cli/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cli/options.hpp"
#include "lang/lexer.hpp"
#include "support/ascii.hpp"
#include "support/error.hpp"
#include "support/printable.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

// CLI11 would take -hypot(x, 1) for flags, and has its own meanings for [a,b], {} and ++. So this
// mark is put before each word that is not spelt as an option, and is removed after parsing.
constexpr char value_mark = ':';

bool is_marked(std::string_view word) { return word.starts_with(value_mark); }

std::vector<std::string> mark_values(std::span<const char* const> words) {
  std::vector<std::string> marked;
  const auto add_value = [&](std::string_view text) {
    marked.push_back(fmt::format("{}{}", value_mark, text));
  };
  bool operands_only = false;
  for (const std::string_view word : words) {
    const std::string_view head = word.substr(0, word.find('='));
    const OptionSpec* known = find_option(head, Command::count);
    const OptionSpec* last = marked.empty() ? nullptr : find_option(marked.back(), Command::count);
    // The value of --nvcc-flags looks like an option.
    if (operands_only || (!marked.empty() && marked.back() == "--nvcc-flags")) {
      add_value(word);
    } else if (word.starts_with("-I") && word.size() > 2 && word[2] != '=' &&
               (last == nullptr || last->is_flag())) {
      marked.emplace_back("-I");
      add_value(word.substr(2));
    } else if (word == "--") {
      operands_only = true;
    } else if (known != nullptr || word.starts_with("--")) {
      marked.emplace_back(head);
      if (head == word || known == nullptr) continue;
      if (known->is_flag()) throw UsageError("{} takes no value; give it alone", head);
      add_value(word.substr(head.size() + 1));
    } else if (head != word && word.starts_with("-D") && is_identifier(head.substr(2))) {
      marked.emplace_back("-D");
      add_value(word.substr(2));
    } else {
      add_value(word);
    }
  }
  return marked;
}

[[noreturn]] void refuse_missing_value(std::string_view option, Command command) {
  throw UsageError("{0} needs a value: {0} {1}", option, find_option(option, command)->value);
}

[[noreturn]] void refuse_unknown_option(std::string_view word, Command command) {
  const auto bare = [](std::string_view text) {
    return text.substr(std::min(text.find_first_not_of('-'), text.size()));
  };
  std::string hint = fmt::format("see rngcount {} --help", name(command));
  for (const OptionSpec& spec : option_specs()) {
    if (!spec.commands.has(command)) continue;
    for (const std::string_view spelling : spec.spellings()) {
      if (nearest_name(bare(word), std::array{bare(spelling)}))
        hint = fmt::format("did you mean {}?", spelling);
    }
    if (bare(word) != "all" && is_one_of(bare(word), spec.choices)) {
      hint = fmt::format("did you mean {} {}?", spec.name, bare(word));
    }
  }
  throw UsageError("unknown option {}; {}", printable(abridged(word)), hint);
}

// Returns the words that belong to no option.
std::vector<std::string> collect_options(std::vector<std::string> words, Arguments& arguments) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::map<std::string_view, const CLI::Option*> added;
  for (const std::string& word : words) {
    const OptionSpec* spec = find_option(word, Command::count);
    if (spec == nullptr || added.contains(spec->name)) continue;
    std::string spellings(spec->name);
    if (!spec->alias.empty()) spellings.append(",").append(spec->alias);
    added[spec->name] =
        (spec->is_flag() ? app.add_flag(spellings) : app.add_option(spellings))->take_all();
  }

  const std::string last = words.empty() ? "" : words.back();
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::ArgumentMismatch&) {
    refuse_missing_value(last, arguments.command);
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}", printable(error.what()));
  }

  for (const auto& [option, parsed] : added) {
    for (const std::string& value : parsed->results()) {
      const bool flag = find_option(option, Command::count)->is_flag();
      if (!flag && !is_marked(value)) refuse_missing_value(option, arguments.command);
      arguments.options[option].push_back(flag ? "" : value.substr(1));
    }
  }
  return app.remaining();
}

bool looks_like_option(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && is_identifier(word.substr(1, word.find('=') - 1));
}

Command read_command(std::string_view word) {
  if (looks_like_option(word)) refuse_unknown_option(word, Command::count);
  for (const Command command : all_commands.members()) {
    if (same_but_for_case(word, name(command))) return command;
  }
  const std::string hint = suggestion(word, names_of(Command{}));
  const bool expression = word.find_first_of("<>=(") != word.npos;
  throw UsageError("unknown command '{}'{}", printable(abridged(word)),
                   expression     ? "; an expression goes after --where"
                   : hint.empty() ? "; the commands are " + all_commands.text()
                                  : hint);
}

void check_operands(const Arguments& arguments) {
  const Command command = arguments.command;
  const std::size_t allowed = command == Command::integrate ? 1 : 0;
  if (command == Command::merge || arguments.operands.size() <= allowed) return;
  const std::string& extra = arguments.operands[allowed];
  if (looks_like_option(extra)) refuse_unknown_option(extra, command);
  throw UsageError("{} does not know what to do with '{}'; {}", name(command),
                   printable(abridged(extra)),
                   command == Command::sample
                       ? "a file goes after --weights"
                       : "give each value after its option, and quote an expression whole");
}

void check_applies(std::string_view option, Command command) {
  if (find_option(option, command)->commands.has(command)) return;
  CommandSet takers;
  for (const Command other : all_commands.members()) {
    if (find_option(option, other)->commands.has(other)) takers = takers + other;
  }
  throw UsageError("{} does not take {}, which is for {}", name(command), option, takers.text());
}

}  // namespace

std::vector<Given> Arguments::all(std::string_view option) const {
  std::vector<Given> values;
  if (const auto found = options.find(option); found != options.end()) {
    for (const std::string& text : found->second) values.push_back({found->first, text});
  }
  return values;
}

std::optional<Given> Arguments::one(std::string_view option) const {
  const std::vector<Given> values = all(option);
  if (values.size() > 1) throw UsageError("{} is given more than once; keep one", option);
  return values.empty() ? std::nullopt : std::optional(values[0]);
}

Arguments read_arguments(std::span<const char* const> words) {
  Arguments arguments;
  for (const std::string& word : collect_options(mark_values(words), arguments)) {
    if (!is_marked(word)) refuse_unknown_option(word, arguments.command);
    const std::string text = word.substr(1);
    if (arguments.named_command) {
      arguments.operands.push_back(text);
    } else if (text == "help") {
      arguments.options["--help"] = {""};
    } else {
      arguments.command = read_command(text);
      arguments.named_command = true;
    }
  }
  if (arguments.has("--help") || arguments.has("--version")) return arguments;

  check_operands(arguments);
  for (const auto& [option, values] : arguments.options) {
    check_applies(option, arguments.command);
    const bool flag = find_option(option, arguments.command)->is_flag();
    if (flag) {
      arguments.one(option);
    } else if (option != "--nvcc-flags" &&  // a script may well have none to give
               std::ranges::any_of(values,
                                   [](const auto& text) { return trimmed(text).empty(); })) {
      refuse_missing_value(option, arguments.command);
    }
  }
  return arguments;
}

}  // namespace rngcount
