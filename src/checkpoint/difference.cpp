// Telling a user why two jobs are not the same one.
#include "checkpoint/format.hpp"
#include "input/text_file.hpp"

namespace rngcount {
namespace {

std::string shown(u64 number) { return std::to_string(number); }
std::string shown(Generator generator) { return std::string(name(generator)); }
std::string shown(Layout layout) { return std::string(name(layout)); }
std::string shown(Grid grid) { return grid.text(); }
std::string shown(bool fuse) { return fuse ? "absent" : "given"; }
std::string shown(const std::optional<std::string>& text) { return text ? cited(*text) : "absent"; }
std::string shown(const std::optional<InitOption>& init) {
  return init ? cited(init->text) : "absent";
}

std::string shown(const std::vector<Define>& defines) {
  if (defines.empty()) return "absent";
  std::string text;
  for (const Define& define : defines) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", define.name, define.literal);
  }
  return cited(text);
}

std::string difference(const RowSpec& saved, const RowSpec& other) {
  std::string found;
  const auto compare = [&](std::string_view option, const auto& its, const auto& wanted) {
    if (!found.empty() || its == wanted) return;
    // Long texts are abridged, so two that differ may look the same.
    found = shown(its) == shown(wanted)
                ? fmt::format("its {} differs", option)
                : fmt::format("its {} is {}, not {}", option, shown(its), shown(wanted));
  };
  const Sampling &a = saved.sampling, &b = other.sampling;
  compare("--layout", a.layout, b.layout);
  compare("--gen", a.generator, b.generator);
  compare("--seed", a.seed, b.seed);
  compare("--subsequence", a.subsequence, b.subsequence);
  compare("--offset", a.offset, b.offset);
  compare("--init", a.init, b.init);
  compare("--grid", a.grid, b.grid);
  compare("--n", a.n, b.n);
  compare("--calls", a.calls, b.calls);
  compare("--where", saved.where, other.where);
  compare("--key", saved.key, other.key);
  compare("--value", saved.value, other.value);
  compare("-D", saved.defines, other.defines);
  compare("--no-fmad", saved.flags.fmad, other.flags.fmad);
  return found.empty() ? "its --table has other names, types or entries, or its --ptx differs"
                       : found;
}

}  // namespace

std::string job_difference(const Saved& saved, std::string_view command,
                           std::span<const Entry> entries) {
  if (saved.command != command) {
    return fmt::format("its command is {}, not {}", saved.command, command);
  }
  const std::size_t rows = saved.entries.size();
  for (std::size_t k = 0; k < std::min(rows, entries.size()); ++k) {
    const Entry& its = saved.entries[k];
    if (its.spec == entries[k].spec && its.meaning.agrees_with(entries[k].meaning)) continue;
    const std::string found =
        its.spec == entries[k].spec
            ? std::string(its.ran.compiler.empty() ? changed_meaning : changed_code)
            : difference(its.spec, entries[k].spec);
    return rows == 1 ? found : fmt::format("in row {} {}", k + 1, found);
  }
  if (rows != entries.size()) {
    return fmt::format("it has {}, not {}", quantity(rows, "row"), grouped(entries.size()));
  }
  for (std::size_t k = 0; k < rows; ++k) {
    if (saved.entries[k].begin != entries[k].begin ||
        saved.entries[k].extends != entries[k].extends) {
      return "its rows share their samples differently, as with another list of --kernel or "
             "--backend";
    }
  }
  return {};
}

}  // namespace rngcount
