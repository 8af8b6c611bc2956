// rngcount-manual writes the man page and the shell completions into a folder, at build time.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cstdio>
#include <fstream>

#include "cli/help.hpp"

namespace rngcount {
namespace {

using Escapes = std::initializer_list<std::pair<char, std::string_view>>;

std::string escaped(std::string_view text, Escapes escapes) {
  std::string result;
  for (const char& c : text) {
    const auto escape = std::ranges::find(escapes, c, &Escapes::value_type::first);
    result += escape == escapes.end() ? std::string_view(&c, 1) : escape->second;
  }
  return result;
}

std::string roff(std::string_view text) {
  return escaped(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'^', "\\(ha"}});
}

std::string man_commands() {
  std::string text = ".SH COMMANDS\n";
  for (const Command command : all_commands.members()) {
    const CommandTopic topic = topic_of(command);
    text += fmt::format(".SS {}\n{}\n", name(command), roff(topic.description));
    for (const Example& example : topic.examples) {
      text += fmt::format(".IP\n.EX\n# {}\nrngcount {}\n.EE\n", roff(example.purpose),
                          roff(example.arguments));
    }
  }
  return text;
}

std::string man_options() {
  std::string text = ".SH OPTIONS\n";
  std::optional<Section> section;
  for (const OptionSpec& option : option_specs()) {
    if (section != option.section) text += fmt::format(".SS {}\n", name(option.section));
    section = option.section;
    const std::vector<Command> takers = option.commands.members();
    text +=
        fmt::format(".TP\n.B {}\n{}\n", roff(option_heading(option, takers[0])), roff(option.help));
    if (takers != all_commands.members()) text += fmt::format("For {}.\n", option.commands.text());
    if (option.sweeps(takers[0]) && option.swept.members() != takers) {
      text += fmt::format("Several values are for {} only.\n", option.swept.text());
    }
  }
  return text;
}

std::string man_page() {
  std::string text = fmt::format(
      ".TH RNGCOUNT 1 \"\" \"rngcount {}\" \"User Commands\"\n.SH NAME\nrngcount \\- {}\n"
      ".SH SYNOPSIS\n.nf\n",
      RNGCOUNT_VERSION, roff(program_summary));
  for (const Command command : all_commands.members()) text += roff(usage_line(command)) + '\n';
  text += ".fi\n" + man_commands() + man_options();
  for (const Note& note : notes())
    text +=
        fmt::format(".SH {}\n{}\n", boost::to_upper_copy(std::string(note.title)), roff(note.text));
  return text;
}

std::string bash_case(Command command) {
  std::vector<std::string_view> spellings;
  std::string values;
  for (const OptionSpec& option : option_specs()) {
    if (!option.commands.has(command)) continue;
    for (const std::string_view spelling : option.spellings()) spellings.push_back(spelling);
    if (option.is_flag()) continue;
    const std::string words = fmt::format("words='{}'", fmt::join(option.choices, " "));
    values += fmt::format("        {}) {} ;;\n", fmt::join(option.spellings(), "|"),
                          option.takes_file() ? "files=1" : words);
  }
  return fmt::format(
      "    {})\n      case $previous in\n{}"
      "        *) if [[ $current == -* ]]; then words='{}'; else {}; fi ;;\n      esac ;;\n",
      name(command), values, fmt::join(spellings, " "),
      command == Command::merge ? "files=1" : "words=$commands");
}

std::string bash_completion() {
  std::string cases;
  for (const Command command : all_commands.members()) cases += bash_case(command);
  return fmt::format(R"bash(# bash completion for rngcount
_rngcount() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  local commands='{}' command=count word words='' files=''
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD - 1}}"; do
    if [[ " $commands " == *" $word "* ]]; then command=$word commands=; fi
  done
  case $command in
{}  esac
  if [[ -n $files ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -f -- "$current")
  else
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  fi
}}
complete -F _rngcount rngcount
)bash",
                     fmt::join(names_of(Command{}), " "), cases);
}

// Escapes text for single quotes and for _arguments, to which brackets and colons are special.
std::string zsh(std::string_view text) {
  return escaped(text, {{'\'', "'\\''"}, {'[', "\\["}, {']', "\\]"}, {':', "\\:"}});
}

std::string zsh_case(Command command) {
  std::string text = fmt::format("  {}) _arguments", name(command));
  for (const OptionSpec& option : option_specs()) {
    if (!option.commands.has(command)) continue;
    const std::string action = option.takes_file() ? "_files"
                               : option.choices.empty()
                                   ? " "
                                   : fmt::format("({})", fmt::join(option.choices, " "));
    const bool repeats = option.sweeps(command) || option.value.starts_with("NAME");
    for (const std::string_view spelling : option.spellings()) {
      text += fmt::format(" \\\n    '{}{}[{}]{}'", repeats ? "*" : "", spelling, zsh(option.help),
                          option.is_flag() ? "" : fmt::format(":{}:{}", zsh(option.value), action));
    }
  }
  if (command == Command::merge) text += " \\\n    '*:file:_files'";
  if (command == Command::integrate) text += " \\\n    '1:expression in x: '";
  return text + " ;;\n";
}

std::string zsh_completion() {
  std::string commands, cases;
  for (const Command command : all_commands.members()) {
    commands += fmt::format("  '{}:{}'\n", name(command), zsh(topic_of(command).summary));
    cases += zsh_case(command);
  }
  return fmt::format(R"zsh(#compdef rngcount
local command=count
local -a summaries=(
{})
if [[ $words[2] != -* ]]; then
  if (( CURRENT == 2 )); then
    _describe command summaries
    return
  fi
  command=$words[2]
  shift words
  (( CURRENT-- ))
fi
case $command in
{}esac
)zsh",
                     commands, cases);
}

bool save(const std::string& path, const std::string& text) {
  std::ofstream file(path);
  if (file << text << std::flush) return true;
  std::perror(path.c_str());
  return false;
}

}  // namespace
}  // namespace rngcount

int main(int argc, char** argv) {
  using namespace rngcount;
  if (argc != 2) {
    std::fputs("usage: rngcount-manual FOLDER\n", stderr);
    return 2;
  }
  const std::string folder = argv[1];
  const bool saved = save(folder + "/rngcount.1", man_page()) &&
                     save(folder + "/rngcount.bash", bash_completion()) &&
                     save(folder + "/_rngcount", zsh_completion());
  return saved ? 0 : 3;
}
