// The options that may have several values. Each combination of their values gives a row.
#include <algorithm>
#include <limits>
#include <random>

#include "cli/arguments.hpp"
#include "cli/numbers.hpp"
#include "cli/options.hpp"
#include "lang/lexer.hpp"
#include "support/ascii.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

constexpr Limits block_limits{1, Grid::max_blocks}, thread_limits{1, Grid::max_threads};
constexpr Limits define_limits{-std::numeric_limits<i64>::max(), std::numeric_limits<i64>::max()};

u64 random_seed() {
  std::random_device source;
  return std::uniform_int_distribution<u64>()(source);
}

Grid read_grid(const Given& given) {
  const std::size_t cross = given.text.find_last_of("xX");
  if (cross == given.text.npos || cross == 0 || cross + 1 == given.text.size() ||
      given.text.find("..") != given.text.npos) {
    given.refuse("write BLOCKSxTHREADS, such as 192x64; --blocks and --threads take ranges");
  }
  const std::string context = fmt::format("--grid {}:", given.text);
  const auto half = [&](std::string_view what, std::string_view text, const Limits& limits) {
    return static_cast<u64>(read_whole({fmt::format("{} {}", context, what), text}, limits));
  };
  return {half("blocks", given.text.substr(0, cross), block_limits),
          half("threads", given.text.substr(cross + 1), thread_limits)};
}

// JAX prints a key as [A B], so that form is taken too.
u64 read_key(const Given& given) {
  std::string text(given.text);
  std::ranges::replace_if(
      text, [](char c) { return c == ',' || c == '[' || c == ']'; }, ' ');
  std::vector<std::string_view> words = split(text, ' ');
  std::erase(words, "");
  if (words.size() != 2) given.refuse("write the key's two words, such as 0,42");
  const auto word = [&](std::size_t k) {
    return static_cast<u64>(read_whole(given.part(words[k]), {0, 0xFFFFFFFF}));
  };
  return word(0) << 32 | word(1);
}

class SweepReader {
 public:
  SweepReader(const Arguments& arguments, Request& request)
      : arguments_(arguments), request_(request) {}

  void read() {
    request_.sizes = wholes("--n", {0, max_samples});
    request_.seeds = wholes("--seed", {});
    if (const auto key = arguments_.one("--jax-key")) request_.seeds = {read_key(*key)};
    request_.offsets = wholes("--offset", {});
    request_.generators = choices<Generator>("--gen");
    request_.layouts = choices<Layout>("--layout");
    if (request_.layouts.empty() && request_.generators.size() == 1) {
      if (const auto layout = only_layout_of(request_.generators[0])) request_.layouts = {*layout};
    }
    request_.kernels = choices<Kernel>("--kernel");
    request_.backends = choices<BackendChoice>("--backend");
    read_grids();
    read_defines();
    for (const Given& where : arguments_.all("--where")) request_.wheres.emplace_back(where.text);
    add_dimension("--where", request_.wheres.size());
  }

 private:
  // Throws unless the sweep has room for an option with this many values.
  void check_room(std::string_view option, Wide count) const {
    const Command command = arguments_.command;
    if (count > 1 && !find_option(option, command)->sweeps(command)) {
      throw UsageError(
          "{} takes one value of {}, not a list, range or repeat; run it once for each",
          name(command), option);
    }
    if (count > max_sweep_rows / rows_) {
      throw UsageError("{} takes the sweep past {} rows; shorten a list or range", option,
                       grouped(max_sweep_rows));
    }
  }

  void add_dimension(std::string_view option, std::size_t count) {
    check_room(option, count);
    rows_ *= std::max<u64>(count, 1);
  }

  std::vector<Wide> expand(const Given& item, const Limits& limits, std::size_t so_far) const {
    const Progression range = read_progression(item, limits);
    check_room(item.option, so_far + range.count);
    return range.values();
  }

  std::vector<u64> wholes(std::string_view option, const Limits& limits) {
    std::vector<u64> values;
    for (const Given& list : arguments_.all(option)) {
      for (const Given& item : number_items(list, option == "--n")) {
        if (option == "--seed" && item.is("random")) {
          request_.random_seed = true;
          values.push_back(random_seed());
          continue;
        }
        for (const Wide value : expand(item, limits, values.size())) {
          values.push_back(static_cast<u64>(value));
        }
      }
    }
    add_dimension(option, values.size());
    return values;
  }

  template <class Enum>
  std::vector<Enum> choices(std::string_view option) {
    std::vector<Enum> values;
    for (const Given& list : arguments_.all(option)) {
      for (const Given& item : list.items()) add_choice(item, values);
    }
    add_dimension(option, values.size());
    return values;
  }

  template <class Enum>
  static void add_choice(const Given& item, std::vector<Enum>& values) {
    values.push_back(item.as<Enum>());
  }

  static void add_choice(const Given& item, std::vector<Generator>& values) {
    if (item.is("all")) {
      std::ranges::copy(curand_generators(), std::back_inserter(values));
    } else {
      const std::vector<Generator> offered = offered_generators();
      values.push_back(offered[item.choose(names_of_each(offered))]);
    }
  }

  void add_choice(const Given& item, std::vector<Layout>& values) {
    if (!item.is("all")) return values.push_back(item.as<Layout>());
    request_.all_layouts = true;
    std::ranges::copy_if(every<Layout>(), std::back_inserter(values),
                         [](Layout layout) { return library_of(layout).is_in_all; });
  }

  void read_grids() {
    for (const Given& list : arguments_.all("--grid")) {
      for (const Given& item : list.items()) request_.grids.push_back(read_grid(item));
    }
    add_dimension("--grid", request_.grids.size());

    std::vector<u64> blocks = wholes("--blocks", block_limits);
    std::vector<u64> threads = wholes("--threads", thread_limits);
    if (blocks.empty() && threads.empty()) return;
    if (blocks.empty()) blocks = {Grid{}.blocks};
    if (threads.empty()) threads = {Grid{}.threads};
    for (const u64 b : blocks) {
      for (const u64 t : threads) request_.grids.push_back({b, t});
    }
  }

  // The literals stay text here. The front end checks them, since it knows the rules of C.
  void read_defines() {
    for (const std::string_view option : {"-D", "--param"}) {
      const std::size_t before = request_.defines.size();
      read_values_of_names(option);
      for (const SweptDefine& define : std::span(request_.defines).subspan(before)) {
        add_dimension(option, define.literals.size());
        if (option == "--param") request_.parameters.push_back(define.name);
      }
    }
  }

  void read_values_of_names(std::string_view option) {
    auto& defines = request_.defines;
    const std::ptrdiff_t others = std::ssize(defines);
    for (const Given& given : arguments_.all(option)) {
      const std::size_t equals = given.text.find('=');
      const std::string_view define = trimmed(given.text.substr(0, equals));
      if (equals == given.text.npos || !is_identifier(define) || given.text.ends_with('=')) {
        given.refuse("write NAME=VALUE, such as N=31 or EPS=1e-7f");
      }
      // A name that comes again adds to its values.
      auto known = std::ranges::find(defines, define, &SweptDefine::name);
      if (known - defines.begin() < others) given.refuse("-D gives this name too; keep one");
      if (known == defines.end()) known = defines.insert(known, {std::string(define), {}});
      for (const Given& item : number_items(given.part(given.text.substr(equals + 1)))) {
        if (item.text.find('=') != item.text.npos)
          given.refuse(fmt::format("give {} once for each name", option));
        add_literals(item, known->literals);
      }
    }
  }

  void add_literals(const Given& item, std::vector<std::string>& values) const {
    if (item.text.find("..") == item.text.npos) {
      values.emplace_back(item.text);
    } else if (is_real_range(item)) {
      std::ranges::move(real_literals(item, max_sweep_rows / rows_ + 1),
                        std::back_inserter(values));
      check_room(item.option, values.size());
    } else {
      for (const Wide value : expand(item, define_limits, values.size())) {
        values.push_back(std::to_string(static_cast<i64>(value)));
      }
    }
  }

  const Arguments& arguments_;
  Request& request_;
  u64 rows_ = 1;
};

}  // namespace

void read_sweep(const Arguments& arguments, Request& request) {
  SweepReader(arguments, request).read();
}

}  // namespace rngcount
