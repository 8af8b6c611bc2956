#include "lang/scope.hpp"

#include <algorithm>

#include "graph/bounds.hpp"
#include "lang/compile.hpp"
#include "lang/typing.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

constexpr std::size_t max_draws = 64;

// A short name's slot is its kind of draw, which puts them first and in the documented order.
constexpr DrawCall short_calls[] = {{"u", DrawKind::word, Type::f32},
                                    {"w", DrawKind::word, Type::u32},
                                    {"d", DrawKind::uniform_double, Type::f64},
                                    {"z", DrawKind::normal, Type::f32}};
constexpr u64 first_call_slot = 3;
constexpr auto sample_names = names("u", "w", "d", "z", "i", "t");

bool is_builtin(std::string_view name) {
  return find_type({name}) || find_constant(name) || find_function(name) || find_draw(name);
}

}  // namespace

Value value_of(const Define& define) {
  const std::string option = fmt::format("-D {}", define.name);
  const Passage passage{option, define.literal};
  const std::vector<Token> tokens = tokenize(passage);
  const bool negated = tokens[0].text == "-";
  const std::size_t at = negated || tokens[0].text == "+" ? 1 : 0;
  const Token& token = tokens[at];
  const auto constant = find_constant(token.text);
  const bool is_value = constant || token.kind == Token::Kind::number;
  if (!is_value || tokens[at + 1].kind != Token::Kind::end) {
    passage.fail(tokens[is_value ? at + 1 : at].place,
                 "expected one C literal, such as 31 or 1e-7f");
  }
  const Value value = constant ? *constant : literal_value(passage, token);
  if (!negated) return value;
  Graph graph;
  const NodeId promoted = graph.cast(graph.constant(value), common_type(value.type, Type::i32));
  return graph.constant_value(graph.apply(Op::negate, {promoted})).value();
}

Scope::Scope(const Source& source)
    : tree(source.tables, source.as_version_1 && source.flags.fmad), source_(source) {
  for (const Define& define : source.defines) {
    check_new_name("-D", define.name);
    const TermId value = tree.constant(rngcount::value_of(define));
    const bool is_unknown = std::ranges::count(source.parameters, define.name) != 0 &&
                            tree.type(value) != Type::boolean;
    defines_[define.name] = is_unknown ? tree.apply(Op::argument, {value}) : value;
  }
  for (const auto& table : source.tables) {
    check_new_name("--table", table->name);
    tables_.emplace(table->name, tables_.size());
  }
}

bool Scope::is_short_name(std::string_view name) const {
  return source_.integrand ? name == "x" : std::ranges::count(sample_names, name) > 0;
}

bool Scope::is_known(std::string_view name) const {
  return is_declared(name) || is_define(name) || is_table(name) || is_short_name(name) ||
         is_builtin(name);
}

void Scope::check_new_name(std::string_view option, std::string_view name) const {
  if (!is_identifier(name)) {
    throw UsageError("{}: '{}' is not a name; use letters, digits and _, with no digit first",
                     option, name);
  }
  if (is_define(name) || is_table(name)) {
    throw UsageError("{}: '{}' is given twice; give each constant and table its own name", option,
                     name);
  }
  const bool is_variable = source_.integrand && is_short_name(name);
  if (is_variable || is_keyword(name) || is_builtin(name)) {
    throw UsageError("{}: '{}' already has a meaning in expressions; choose another name", option,
                     name);
  }
}

void Scope::declare(const Passage& passage, const Token& name, TermId term) {
  const char* const owner = is_define(name.text)     ? "given by -D"
                            : is_table(name.text)    ? "given by --table"
                            : is_declared(name.text) ? "declared"
                                                     : nullptr;
  if (owner != nullptr) {
    passage.fail(name.place,
                 fmt::format("'{}' is already {}; choose another name", name.text, owner));
  }
  declared_[name.text] = term;
}

TermId Scope::value_of(const Passage& passage, const Token& name) {
  const std::string_view text = name.text;
  if (is_declared(text)) return declared_[text];
  if (is_define(text)) return defines_[*mentioned_.insert(text).first];
  if (const auto value = find_constant(text)) return tree.constant(*value);
  if (is_table(text)) unknown(passage, name, false);
  mentioned_.insert(text);
  if (const auto call = std::ranges::find(short_calls, text, &DrawCall::name);
      call != std::end(short_calls)) {
    return draw_in(static_cast<u64>(call->draw), passage, name, *call);
  }
  if (!is_short_name(text)) unknown(passage, name, false);
  if (source_.integrand) return tree.leaf(Op::variable, Type::f64);
  return tree.leaf(text == "i" ? Op::index : Op::thread, Type::i64);
}

TermId Scope::draw(const Passage& passage, const Token& name, const DrawCall& call) {
  return draw_in(first_call_slot + draws_.size(), passage, name, call);
}

void Scope::check_state(const Passage& passage, const Token& start, const std::string& state) {
  if (state_.empty()) state_ = state;
  if (state.empty() || state == state_) return;
  passage.fail(start.place,
               fmt::format("'{}' and '{}' are two states, and a thread here has one; draw from one "
                           "state, if its next values will do for the other's",
                           state_, state));
}

TermId Scope::draw_in(u64 slot, const Passage& passage, const Token& name, const DrawCall& call) {
  if (source_.integrand) {
    passage.fail(name.place,
                 fmt::format("'{}' is a random draw; write the integrand in x alone", name.text));
  }
  draws_[slot] = call.draw;
  if (draws_.size() > max_draws) {
    passage.fail(name.place, fmt::format("a sample may make at most {} draws", max_draws));
  }
  return tree.leaf(Op::draw, call.type, slot);
}

TermId Scope::entry_of(std::string_view table, TermId index, TermId reached) {
  mentioned_.insert(table);
  const std::size_t number = tables_[table];
  const u64 last = source_.tables[number]->entries.size() - 1;
  index = tree.cast(index, Type::i64);
  const TermId outside = call(tree, {Op::greater}, {index, tree.constant(last)});
  faults.push_back({tree.apply(Op::logical_and, {reached, outside}),
                    fmt::format("the index of {} is outside 0 to {}", table, last), index});
  return tree.lookup(number, index);
}

void Scope::check_divisor(TermId divisor, TermId reached) {
  const TermId is_zero = call(tree, {Op::equal}, {divisor, tree.constant(0)});
  faults.push_back(
      {tree.apply(Op::logical_and, {reached, is_zero}), "integer division by zero", {}});
}

TermId Scope::call_of(const Passage& passage, const Token& name, std::vector<TermId> arguments,
                      TermId reached, bool is_cast) {
  const auto& [parameters, body, is_sign_known] = *callable(name.text);
  // Nothing fuses across the call in a run. A kernel that inlines it may fuse the product inside a
  // float draw, which only proofs look into, so such an argument stays open.
  const auto pinned = [&](TermId term) {
    return is_real(tree.type(term)) ? tree.apply(Op::pin, {term}) : term;
  };
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const auto [type, is_certain] = parameters[k];
    if (!is_certain && is_real(type) != is_real(tree.type(arguments[k]))) {
      passage.fail(
          name.place,
          fmt::format(
              "the PTX uses argument {} as {}; cast it to that, or give the function's parameter "
              "another type",
              k + 1, is_real(type) ? "a real number" : "an integer"));
    }
    if (type != Type::f32 || tree.type(arguments[k]) != type || !tree.is_draw(arguments[k]))
      arguments[k] = pinned(tree.cast(arguments[k], type));
  }
  const Type type = body.graph.type(*body.value);
  if (!is_real(type) && !is_sign_known && !is_cast) {
    // A small negative result is taken for what it seems, as with a -1 that stands for none.
    constexpr Rank small = 1 << 20;
    if (rank_of(integer_bounds(body.graph, *body.value).first) < -small)
      passage.fail(name.place, fmt::format("the PTX does not say whether this integer is signed; "
                                           "cast it, as in ({0}){1}(...) or (unsigned {0}){1}(...)",
                                           rngcount::name(type), name.text));
  }
  const std::vector<TermId> terms = tree.import(body.graph, arguments);
  for (const auto& [condition, what, index] : body.faults)
    faults.push_back({tree.apply(Op::logical_and, {reached, terms[condition]}), what,
                      index ? std::optional(terms[*index]) : std::nullopt});
  return pinned(terms[*body.value]);
}

void Scope::unknown(const Passage& passage, const Token& name, bool called) const {
  const std::string_view text = name.text;
  const auto fail = [&](std::string_view complaint) {
    passage.fail(name.place, fmt::format("'{}' {}", text, complaint));
  };
  if (is_table(text)) fail(fmt::format("is a table; write {}[index]", text));
  if (called &&
      (is_declared(text) || is_define(text) || is_short_name(text) || find_constant(text))) {
    fail("is not a function; to multiply, write *");
  }
  if (find_function(text) || find_draw(text))
    fail(fmt::format("is a function; write {}(...)", text));
  if (is_keyword(text)) fail("cannot stand here; write declarations, then one expression");
  if (source_.integrand && !called && text.size() == 1) fail("is unknown; the variable is x");

  const std::vector<std::string> builtins = builtin_names(called);
  std::vector<std::string_view> known;
  if (!called) {
    for (const auto& entry : declared_) known.push_back(entry.first);
    for (const auto& entry : defines_) known.push_back(entry.first);
    for (const auto& entry : tables_) known.push_back(entry.first);
    std::ranges::copy_if(sample_names, std::back_inserter(known),
                         [&](auto short_name) { return is_short_name(short_name); });
  }
  known.insert(known.end(), builtins.begin(), builtins.end());
  const auto nearest = nearest_name(text, known);
  const std::string remedy = nearest  ? fmt::format("did you mean '{}'?", *nearest)
                             : called ? "docs/expressions.md lists the functions"
                                      : "declare it, or give it with -D or --table";
  passage.fail(name.place,
               fmt::format("unknown {} '{}'; {}", called ? "function" : "name", text, remedy));
}

std::vector<std::string> Scope::unused() const {
  std::vector<std::string> names;
  for (const Define& define : source_.defines) names.push_back(define.name);
  for (const auto& table : source_.tables) names.push_back(table->name);
  std::erase_if(names, [&](const std::string& name) { return mentioned_.contains(name); });
  return names;
}

std::size_t Scope::short_draws() const {
  return std::distance(draws_.begin(), draws_.lower_bound(first_call_slot));
}

std::string Scope::names_remark() const {
  constexpr auto readings =
      names("a curand_uniform() of its own", "a curand() of its own",
            "a curand_uniform_double() of its own", "a curand_normal() of its own",
            "the sample's index", "the thread's number");
  if (short_draws() == draws_.size()) return {};
  std::string remark;
  std::string_view last;
  for (std::size_t k = 0; k < sample_names.size(); ++k) {
    const std::string_view name = sample_names[k];
    if (!mentioned_.contains(name) || is_define(name) || is_table(name)) continue;
    remark += fmt::format("{} is {}; ", name,
                          name == "w" && last == "u" ? "the word behind u" : readings[k]);
    last = name;
  }
  return remark.empty() ? ""
                        : fmt::format("{}for a value of yours, give -D {}=VALUE", remark, last);
}

}  // namespace rngcount
