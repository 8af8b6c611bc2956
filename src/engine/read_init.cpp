// The text of --init, compiled by the built-in language.
#include <boost/algorithm/string/replace.hpp>

#include "engine/init_cache.hpp"
#include "lang/parser.hpp"
#include "support/ascii.hpp"

namespace rngcount::engine {
namespace {

constexpr std::string_view option = "--init";

// The language has no members, so it reads `threadIdx.x` as one name of the same length.
constexpr auto members = names("threadIdx.x", "blockIdx.x", "blockDim.x", "gridDim.x");
constexpr auto member_names = names("threadIdx_x", "blockIdx_x", "blockDim_x", "gridDim_x");

std::string respelt(std::string text, std::span<const std::string_view> from,
                    std::span<const std::string_view> to) {
  for (std::size_t k = 0; k < from.size(); ++k) boost::replace_all(text, from[k], to[k]);
  return text;
}

void declare_inputs(Scope& scope, const Passage& passage, Grid grid) {
  Tree& tree = scope.tree;
  const TermId t = tree.leaf(Op::thread, Type::i64);
  const TermId threads = tree.constant(static_cast<i64>(grid.threads));
  const auto declare = [&](std::string_view name, TermId term, Type type) {
    scope.declare(passage, {Token::Kind::name, name, passage.text, {}}, tree.cast(term, type));
  };
  declare("seed", tree.leaf(Op::variable, Type::u64), Type::u64);
  declare("t", t, Type::i64);
  declare(member_names[0], tree.apply(Op::remainder, {t, threads}), Type::u32);
  declare(member_names[1], tree.apply(Op::divide, {t, threads}), Type::u32);
  declare(member_names[2], threads, Type::u32);
  declare(member_names[3], tree.constant(grid.blocks), Type::u32);
}

// Refuses the names that only a sample has, and those that the language does not know.
void check_names(const Scope& scope, const Passage& passage, std::span<const Token> tokens) {
  constexpr auto of_a_sample = names("u", "w", "d", "z", "i");
  for (const Token& token : tokens) {
    if (token.kind != Token::Kind::name || is_keyword(token.text)) continue;
    if (scope.is_known(token.text) && !is_one_of(token.text, of_a_sample) && !find_draw(token.text))
      continue;
    passage.fail(token.place,
                 fmt::format("'{}' is unknown here; use seed, t, threadIdx.x, blockIdx.x, "
                             "blockDim.x, gridDim.x and numbers",
                             token.text));
  }
}

// The pieces of the text between the commas that are outside all parentheses.
std::vector<std::string_view> split_arguments(std::string_view text,
                                              std::span<const Token> tokens) {
  std::vector<std::string_view> arguments;
  const char* begin = text.data();
  int depth = 0;
  for (const Token& token : tokens) {
    if (token.text == "(") ++depth;
    if (token.text == ")") --depth;
    if (token.kind != Token::Kind::end && (token.text != "," || depth != 0)) continue;
    arguments.push_back(trimmed({begin, token.place.data()}));
    begin = token.place.data() + token.place.size();
  }
  return arguments;
}

InitFormula compile_arguments(std::string_view text, Grid grid) {
  const Passage whole{option, text};
  const std::vector<Token> tokens = tokenize(whole);
  const std::vector<std::string_view> arguments = split_arguments(text, tokens);
  if (arguments.size() != 3) {
    throw UsageError(
        "--init takes the seed, the subsequence and the offset of curand_init, without the state; "
        "write three expressions, such as 'seed, t, 0'");
  }
  const Source no_defines;
  Scope scope(no_defines);
  Tree& tree = scope.tree;
  declare_inputs(scope, whole, grid);
  check_names(scope, whole, tokens);

  std::vector<TermId> roots;
  for (const std::string_view argument : arguments) {
    const TermId term = parse({option, argument}, scope, tree.constant(true));
    if (is_real(tree.type(term)))
      whole.fail(argument, "this argument is not an integer; cast it, or write its numbers out");
    roots.push_back(tree.cast(term, Type::u64));
  }
  TermId faults = tree.constant(false);
  for (const Fault& fault : scope.faults)
    faults = tree.apply(Op::logical_or, {faults, fault.condition});
  roots.push_back(faults);

  Tree::Translation draft = tree.translate(roots);
  const auto node = [&](std::size_t root) { return draft.ids[roots[root]]; };
  return {std::move(draft.graph), {node(0), node(1), node(2)}, node(3)};
}

}  // namespace

InitFormula read_init(std::string_view text, Grid grid) {
  try {
    return compile_arguments(respelt(std::string(text), members, member_names), grid);
  } catch (const UsageError& error) {
    throw UsageError("{}", respelt(error.what(), member_names, members));
  }
}

}  // namespace rngcount::engine
