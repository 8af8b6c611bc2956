// Reads the form of PTX, and gives no meaning to its opcodes. So a file may hold any instruction in
// the functions that a question does not call.
#include <algorithm>
#include <tuple>
#include <utility>

#include "ptx/scanner.hpp"
#include "support/ascii.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace rngcount::ptx {
namespace {

constexpr u64 largest_variable = u64{1} << 32;
constexpr std::size_t deepest_scope = 64;
constexpr auto spaces = names("reg", "param", "local", "global", "const", "shared", "tex");

std::vector<std::string_view> between_dots(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0, dot = 0; dot != text.npos; at = dot + 1) {
    dot = text.find('.', at);
    if (dot != at) words.push_back(text.substr(at, dot - at));
  }
  return words;
}

// The names that a pair of braces declares.
struct Scope {
  std::optional<std::size_t> parent;
  std::map<std::string, Operand, std::less<>> names;
  std::map<std::string, Variable, std::less<>> families;  // `%r<9>` declares %r0 to %r8
};

class Reader : Scanner {
 public:
  explicit Reader(Module& module) : Scanner(*module.text, module.files[0]), module_(module) {}

  void read() {
    if (peek() != ".version") expected("'.version'");
    while (!peek().empty()) read_top_level();
  }

 private:
  void read_top_level() {
    while (is_one_of(peek(), names(".visible", ".extern", ".weak", ".common"))) next();
    if (accept(".target")) {
      module_.target = peek();
      skip_line();
    } else if (peek() == ".version" || peek() == ".address_size") {
      skip_line();
    } else if (accept(".file")) {
      const u64 number = whole_number();
      if (peek().size() < 2 || peek()[0] != '"') expected("the name of a file");
      module_.files.try_emplace(number, peek().substr(1, peek().size() - 2));
      skip_line();
    } else if (accept(".section")) {
      next();
      skip_group();
    } else if (peek() == ".entry" || peek() == ".func") {
      read_function();
    } else if (accept(".pragma") || accept(".alias")) {
      until_semicolon();
      expect(";");
    } else {
      read_declarations(
          [&](const Variable& variable, bool) { module_.globals[variable.name] = variable; });
    }
  }

  // The words before the names in a declaration.
  Variable read_kind() {
    Variable kind;
    u64 lanes = 1;
    while (peek().starts_with('.')) {
      for (const std::string_view word : between_dots(next())) {
        if (kind.space.empty() && is_one_of(word, spaces)) kind.space = word;
        if (word == "v2" || word == "v4") lanes = word == "v2" ? 2 : 4;
        if (word == "align") kind.alignment = whole_number();
        if (word == "attribute") operand();
        kind.type = scalar_type(word).value_or(kind.type);
      }
    }
    if (kind.space.empty()) expected("a declaration");
    kind.size = lanes * kind.type.width / 8;
    return kind;
  }

  Variable read_variable(Variable variable) {
    variable.name = next();
    while (accept("[")) {
      const u64 length = peek() == "]" ? 0 : whole_number();
      if (length >= largest_variable || variable.size * length > largest_variable)
        expected("an array of at most 4 GiB");
      variable.size *= length;
      variable.is_array = true;
      expect("]");
    }
    return variable;
  }

  // Calls `take(variable, is_family)` for each name.
  void read_declarations(const auto& take) {
    const Variable kind = read_kind();
    do {
      Variable variable = read_variable(kind);
      const bool is_family = accept("<");
      if (is_family) {
        whole_number();
        expect(">");
      }
      if (accept("=")) variable.initializer = until_semicolon();
      take(variable, is_family);
    } while (accept(","));
    expect(";");
  }

  void declare(Function& function, std::size_t scope, const Variable& variable) {
    scopes_[scope].names[variable.name] = {Operand::Kind::variable, function.variables.size()};
    function.variables.push_back(variable);
  }

  std::size_t read_parameters(Function& function) {
    std::size_t count = 0;
    for (const bool has_list = accept("("); has_list && !accept(")"); ++count) {
      if (count != 0) expect(",");
      declare(function, 0, read_variable(read_kind()));
    }
    return count;
  }

  void read_function() {
    Function function;
    function.is_kernel = next() == ".entry";
    scopes_.assign(1, {});
    if (accept(".attribute")) operand();
    function.results = read_parameters(function);
    function.name = next();
    function.parameters = read_parameters(function);
    while (peek() != "{" && peek() != ";") next();
    function.has_body = next() == "{";
    if (function.has_body) read_body(function);
    if (function.has_body || !module_.functions.contains(function.name))
      module_.functions[function.name] = std::move(function);
  }

  void read_body(Function& function) {
    std::vector<std::size_t> open{0}, scope_of;
    bool is_labelled = false;
    place_.reset();
    while (!open.empty()) {
      const std::size_t scope = open.back();
      if (accept("{")) {
        if (open.size() == deepest_scope) expected("less nesting");
        open.push_back(scopes_.size());
        scopes_.push_back({scope});
      } else if (accept("}")) {
        open.pop_back();
      } else if (accept(".loc")) {
        read_place();
      } else if (accept(".pragma")) {
        until_semicolon();
      } else if (peek().starts_with('.')) {
        read_declarations([&](const Variable& variable, bool is_family) {
          if (is_family) scopes_[scope].families[variable.name] = variable;
          if (!is_family) declare(function, scope, variable);
        });
      } else if (!accept(";")) {
        std::optional<Instruction> instruction =
            read_statement(scopes_[scope], function.body.size());
        if (!instruction) is_labelled = true;
        if (!instruction) continue;
        instruction->is_labelled = std::exchange(is_labelled, false);
        function.body.push_back(std::move(*instruction));
        scope_of.push_back(scope);
      }
    }
    for (std::size_t k = 0; k < function.body.size(); ++k) {
      Instruction& instruction = function.body[k];
      if (instruction.guard) resolve(function, scope_of[k], *instruction.guard);
      for (Operand& each : instruction.operands) resolve(function, scope_of[k], each);
    }
  }

  // Nothing for a label.
  std::optional<Instruction> read_statement(Scope& scope, std::size_t position) {
    Instruction instruction;
    instruction.is_inline_asm = in_inline_asm();
    const u64 first_line = line();
    if (accept("@")) {
      const bool negated = accept("!");
      instruction.guard = {.name = next(), .negated = negated};
    }
    const std::string_view first = next();
    if (accept(":")) {
      read_label(scope.names[std::string(first)], position);
      return std::nullopt;
    }
    instruction.words = between_dots(first);
    while (peek().starts_with('.'))
      std::ranges::copy(between_dots(next()), std::back_inserter(instruction.words));
    if (instruction.words.empty() || !is_letter(first[0])) expected("an opcode before this");
    while (!accept(";")) {
      if (!instruction.operands.empty()) expect(",");
      instruction.operands.push_back(operand());
    }
    if (!place_) module_.places.push_back({0, first_line});
    instruction.place = place_.value_or(module_.places.size() - 1);
    return instruction;
  }

  // A label names the next instruction, or the targets of an indirect branch or call.
  void read_label(Operand& label, std::size_t position) {
    label = {Operand::Kind::label, position};
    if (accept(".callprototype") || accept(".calltargets")) until_semicolon();
    if (!accept(".branchtargets")) return;
    label = {Operand::Kind::list};
    do label.items.push_back({.name = next()});
    while (accept(","));
  }

  void read_place() {
    const auto position = [&] {
      return std::tuple{whole_number(), whole_number(), whole_number()};
    };
    const auto own = position();
    Module::Place place{std::get<0>(own), std::get<1>(own)};
    while (accept(",")) {
      if (!accept("inlined_at")) {
        next();
        operand();
        continue;
      }
      const auto outer = position();
      const auto [known, is_new] = latest_places_.try_emplace(outer, module_.places.size());
      if (is_new) module_.places.push_back({std::get<0>(outer), std::get<1>(outer)});
      place.inlined_at = known->second;
    }
    place_ = latest_places_[own] = module_.places.size();
    module_.places.push_back(place);
  }

  const Operand* find(Function& function, std::size_t innermost, std::string_view name) {
    const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (std::optional<std::size_t> k = innermost; k; k = scopes_[*k].parent) {
      Scope& scope = scopes_[*k];
      const auto kind = scope.families.find(family);
      if (family != name && kind != scope.families.end() && !scope.names.contains(name)) {
        Variable member = kind->second;
        member.name = name;
        declare(function, *k, member);
      }
      if (const auto found = scope.names.find(name); found != scope.names.end())
        return &found->second;
    }
    return nullptr;
  }

  void resolve(Function& function, std::size_t scope, Operand& operand, bool in_targets = false) {
    for (Operand& item : operand.items) resolve(function, scope, item);
    if (operand.kind != Operand::Kind::name) return;
    const Operand* const meaning = find(function, scope, operand.name);
    if (meaning == nullptr || (in_targets && !meaning->items.empty())) return;
    operand.kind = meaning->kind;
    operand.number = meaning->number;
    operand.items = meaning->items;
    for (Operand& target : operand.items) resolve(function, scope, target, true);
  }

  Module& module_;
  std::vector<Scope> scopes_;
  std::optional<std::size_t> place_;  // of the last .loc
  std::map<std::tuple<u64, u64, u64>, std::size_t> latest_places_;
};

void flatten(Operand operand, std::vector<Operand>& values) {
  if (operand.kind != Operand::Kind::list) return values.push_back(std::move(operand));
  for (Operand& item : operand.items) flatten(std::move(item), values);
}

}  // namespace

Module read_module(std::string text, std::string file_name) {
  Module module;
  module.text = std::make_shared<const std::string>(with_plain_lines(std::move(text)));
  module.files[0] = std::move(file_name);
  Reader(module).read();
  return module;
}

std::vector<Operand> initial_values(const Variable& variable) {
  std::vector<Operand> values;
  if (variable.initializer.empty()) return values;
  Scanner scanner(variable.initializer, variable.name);
  flatten(scanner.operand(), values);
  if (!scanner.peek().empty()) scanner.expected("';'");
  return values;
}

}  // namespace rngcount::ptx
