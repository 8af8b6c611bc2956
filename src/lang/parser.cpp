#include "lang/parser.hpp"

#include "graph/ops.hpp"
#include "lang/slips.hpp"
#include "lang/typing.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

constexpr int max_nesting = 200;

struct Infix {
  Op op;
  int precedence;
};

// clang-format off
constexpr Infix infixes[] = {
    {Op::logical_or, 1}, {Op::logical_and, 2}, {Op::bit_or, 3}, {Op::bit_xor, 4}, {Op::bit_and, 5},
    {Op::equal, 6}, {Op::not_equal, 6},
    {Op::less, 7}, {Op::less_equal, 7}, {Op::greater, 7}, {Op::greater_equal, 7},
    {Op::shift_left, 8}, {Op::shift_right, 8}, {Op::add, 9}, {Op::subtract, 9},
    {Op::multiply, 10}, {Op::divide, 10}, {Op::remainder, 10},
};
// clang-format on

const Infix* find_infix(const Token& token) {
  for (const Infix& infix : infixes) {
    if (token.text == info_of(infix.op).spelling) return &infix;
  }
  return nullptr;
}

bool is_qualifier(std::string_view word) { return word == "const" || word == "constexpr"; }

// What is known of the place that is being parsed.
struct Context {
  TermId reached;          // whether C gets here
  bool skippable = false;  // right of && or ||, or in an arm of ?:
  int depth = 0;
};

class Parser : private Cursor {
 public:
  Parser(const Passage& text, Scope& scope) : Cursor(text), scope_(scope), tree_(scope.tree) {}

  TermId part(Context context) {
    // A type that is followed by '(' is a cast.
    while (starts_type(0) && peek(1).text != "(") declaration(context);
    const Token& start = peek();
    const TermId term = expression(context);
    if (accept(";") && !at_end()) {
      fail(start, "expected a declaration with its type; only the last statement is an expression");
    }
    if (!at_end()) expected("an operator or the end");
    return term;
  }

 private:
  bool starts_type(int ahead) const {
    const std::string_view word = peek(ahead).text;
    return is_qualifier(word) || word == "auto" || (find_type({word}) && !scope_.is_declared(word));
  }

  // Nothing for `auto`.
  std::optional<NamedType> type_or_auto() {
    const Token& start = peek();
    std::vector<std::string_view> words;
    // After a type, a name such as `half` is the variable's.
    while (starts_type(0) && (words.empty() || is_keyword(peek().text))) {
      if (const std::string_view word = next().text; !is_qualifier(word)) words.push_back(word);
    }
    if (words.empty()) expected("a type");
    const auto type = find_type(words);
    if (!type && words != std::vector<std::string_view>{"auto"}) {
      fail(start, fmt::format("expected a type, but '{}' is none", since(start)));
    }
    return type;
  }

  NamedType cast_type() {
    const Token& start = peek();
    const auto type = type_or_auto();
    if (!type) fail(start, "a cast needs a type other than 'auto'");
    return *type;
  }

  void declaration(Context context) {
    const auto type = type_or_auto();
    do {
      if (peek().kind != Token::Kind::name || is_keyword(peek().text))
        expected("a name to declare");
      const Token& name = next();
      if (!accept("=")) expected("'=' and a value");
      const TermId term = expression(context);
      scope_.declare(passage, name, type ? convert_to(tree_, term, *type) : term);
    } while (accept(","));
    if (!accept(";")) expected("';' and then an expression");
  }

  Context deeper(Context context) const {
    if (++context.depth > max_nesting) {
      fail(peek(-1),
           fmt::format("this is nested more than {} deep; use declarations", max_nesting));
    }
    return context;
  }

  // The context of code that C reaches only if `condition` is `wanted`.
  Context guarded(Context context, TermId condition, bool wanted) {
    if (!wanted) condition = tree_.apply(Op::logical_not, {condition});
    return {tree_.apply(Op::logical_and, {context.reached, condition}), true, context.depth};
  }

  TermId expression(Context context) {
    const TermId term = binary(context, 1);
    refuse_foreign_operator(*this);
    if (!accept("?")) return term;
    const TermId condition = tree_.cast(term, Type::boolean);
    const TermId if_true = enclosed(guarded(context, condition, true), ":");
    const TermId if_false = expression(deeper(guarded(context, condition, false)));
    return choose(tree_, condition, if_true, if_false);
  }

  TermId enclosed(Context context, std::string_view closer) {
    const TermId term = expression(deeper(context));
    expect(closer);
    return term;
  }

  // Precedence climbing: a chain of one level is a loop, so its length costs no stack.
  TermId binary(Context context, int least_precedence) {
    const Token& start = peek();
    TermId left = unary(context);
    refuse_floor_division(*this, scope_);
    for (const Infix* infix;
         (infix = find_infix(peek())) && infix->precedence >= least_precedence;) {
      const Op op = infix->op;
      if (op == Op::bit_xor) refuse_power(*this, scope_);
      const Token& symbol = next();
      const Token& right_start = peek();
      Context right_context = context;
      if (op == Op::logical_and || op == Op::logical_or) {
        left = tree_.cast(left, Type::boolean);
        right_context = guarded(context, left, op == Op::logical_and);
      }
      const TermId right = binary(right_context, infix->precedence + 1);
      if (info_of(op).result == Type::boolean) refuse_chain(*infix, start, right_start, context);
      left = operate(symbol, op, {left, right});
      if ((op == Op::divide || op == Op::remainder) && !is_real(tree_.type(left))) {
        scope_.check_divisor(right, context.reached);
      }
    }
    return left;
  }

  // After a comparison: refuses a second one of the same level, as in `0.1 < u < 0.2`.
  void refuse_chain(const Infix& first, const Token& start, const Token& middle, Context context) {
    const Infix* const second = find_infix(peek());
    if (second == nullptr || second->precedence != first.precedence) return;
    const std::string_view comparison = since(start);
    const Token& symbol = next();
    binary(context, first.precedence + 1);
    fail(symbol, fmt::format("C would compare the 0 or 1 of '{0}'; write {0} && {1}", comparison,
                             since(middle)));
  }

  TermId operate(const Token& symbol, Op op, const std::vector<TermId>& operands) {
    for (const TermId operand : operands) {
      if (info_of(op).operands == Operands::integer && is_real(tree_.type(operand))) {
        refuse_real_operand(*this, symbol);
      }
    }
    return call(tree_, {op}, operands);
  }

  TermId unary(Context context) {
    const Token& token = peek();
    for (const Op op : {Op::negate, Op::bit_not, Op::logical_not}) {
      if (accept(info_of(op).spelling)) return operate(token, op, {unary(deeper(context))});
    }
    if (accept("+")) {
      const TermId term = unary(deeper(context));
      if (tree_.narrow_type(term)) return term;
      return tree_.cast(term, common_type(tree_.type(term), Type::i32));
    }
    if (!accept("(")) return primary(context);
    if (!starts_type(0) || peek(1).text == "(") return enclosed(context, ")");
    const NamedType type = cast_type();
    expect(")");
    return convert_to(tree_, unary(deeper(context)), type);
  }

  TermId primary(Context context) {
    if (peek().kind == Token::Kind::number) return tree_.constant(literal_value(passage, next()));
    if (peek().kind != Token::Kind::name) expected("an expression");
    const bool is_static_cast = accept("static_cast");
    if (is_static_cast || starts_type(0)) {
      if (is_static_cast) expect("<");
      const NamedType type = cast_type();
      if (is_static_cast) expect(">");
      expect("(");
      return convert_to(tree_, enclosed(context, ")"), type);
    }
    const Token& name = next();
    if (accept("(")) return function_call(name, context);
    if (accept("[")) return table_entry(name, context);
    return scope_.value_of(passage, name);
  }

  TermId table_entry(const Token& name, Context context) {
    if (!scope_.is_table(name.text)) {
      fail(name, fmt::format("'{0}' is not a table; give one with --table {0}=FILE", name.text));
    }
    const Token& start = peek();
    const TermId index = enclosed(context, "]");
    if (is_real(tree_.type(index))) fail(start, "an index must be an integer; cast it with (int)");
    return scope_.entry_of(name.text, index, context.reached);
  }

  TermId function_call(const Token& name, Context context) {
    if (const auto draw = find_draw(name.text)) {
      if (context.skippable) {
        fail(name, fmt::format("C might skip this draw; declare it first, as in auto r = {}(); ...",
                               name.text));
      }
      const Token& state = peek();
      scope_.check_state(passage, state, read_state());
      return scope_.draw(passage, name, *draw);
    }
    const auto function = find_function(name.text);
    const Callable* const callable = scope_.callable(name.text);
    if (callable == nullptr && (!function || scope_.is_declared(name.text)))
      scope_.unknown(passage, name, true);
    // An integer cast may stand before the name, as `(int)`, `int(` or `static_cast<int>(`.
    const auto cast_type = find_type({peek(peek(-4).text == ">" ? -5 : -4).text});
    const bool is_cast =
        (peek(-3).text == ")" || peek(-3).text == "(") && cast_type && !is_real(cast_type->type);
    std::vector<TermId> arguments;
    if (!accept(")")) {
      do arguments.push_back(expression(deeper(context)));
      while (accept(","));
      if (!accept(")")) expected("',' or ')'");
    }
    const std::size_t arity = callable != nullptr        ? callable->parameters.size()
                              : function->op == Op::cast ? 1
                                                         : info_of(function->op).arity;
    if (arguments.size() != arity) {
      fail(name, fmt::format("'{}' takes {}, not {}", name.text, quantity(arity, "argument"),
                             arguments.size()));
    }
    if (callable != nullptr)
      return scope_.call_of(passage, name, arguments, context.reached, is_cast);
    return call(tree_, *function, arguments);
  }

  // A state is any one argument that could be a pointer, and so holds no draw of its own. Its
  // text is given without spaces, parentheses or '&'.
  std::string read_state() {
    if (peek().kind == Token::Kind::number) expected("a state, such as &state, or ')'");
    std::string closers = ")";
    std::string state;
    while (!closers.empty()) {
      const std::string_view text = peek().text;
      const std::string_view closer = std::string_view(closers).substr(closers.size() - 1);
      if (text == closer) {
        closers.pop_back();
      } else if (text == "(" || text == "[") {
        closers += text == "(" ? ')' : ']';
      } else if (at_end() || text == ")" || text == "]" || text == ";" || find_draw(text) ||
                 (text == "," && closers.size() == 1)) {
        expected(fmt::format("'{}' after the state", closer));
      }
      if (text != "&" && text != "(" && text != ")") state += text;
      next();
    }
    return state;
  }

  Scope& scope_;
  Tree& tree_;
};

}  // namespace

TermId parse(const Passage& passage, Scope& scope, TermId reached) {
  return Parser(passage, scope).part({reached});
}

}  // namespace rngcount
