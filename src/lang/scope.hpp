// What the parts of one program share: its names, its draws and its faults.
#pragma once

#include <map>
#include <set>

#include "lang/builtins.hpp"
#include "lang/compile.hpp"
#include "lang/lexer.hpp"
#include "lang/tree.hpp"

namespace rngcount {

// The value of a -D or a --param. It throws a UsageError unless that is one literal.
Value value_of(const Define& define);

class Scope {
 public:
  // Checks the names of the defines and tables. The source must outlive the scope.
  explicit Scope(const Source& source);

  Tree tree;
  std::vector<Fault> faults;  // their ids are terms

  void declare(const Passage& passage, const Token& name, TermId term);
  bool is_declared(std::string_view name) const { return declared_.contains(name); }
  bool is_define(std::string_view name) const { return defines_.contains(name); }
  bool is_table(std::string_view name) const { return tables_.contains(name); }
  bool is_known(std::string_view name) const;

  // The value of a name that stands alone.
  TermId value_of(const Passage& passage, const Token& name);
  TermId draw(const Passage& passage, const Token& name, const DrawCall& call);

  // Refuses a state other than the one that earlier calls named. An empty text names none.
  void check_state(const Passage& passage, const Token& start, const std::string& state);

  // These record a fault, which counts where the boolean `reached` holds.
  TermId entry_of(std::string_view table, TermId index, TermId reached);
  void check_divisor(TermId divisor, TermId reached);

  // A function of --ptx, or null; and a call of one, whose faults count where `reached` holds.
  const Callable* callable(std::string_view name) const {
    return source_.function && !is_declared(name) ? source_.function(name) : nullptr;
  }
  TermId call_of(const Passage& passage, const Token& name, std::vector<TermId> arguments,
                 TermId reached, bool is_cast);

  [[noreturn]] void unknown(const Passage& passage, const Token& name, bool called) const;

  // A draw's term holds a slot, since its place among the draws is known only at the end.
  const std::map<u64, DrawKind>& draws_by_slot() const { return draws_; }
  std::vector<std::string> unused() const;

  // How many of the draws the short names make, and what those names read if calls draw too.
  std::size_t short_draws() const;
  std::string names_remark() const;

 private:
  void check_new_name(std::string_view option, std::string_view name) const;
  bool is_short_name(std::string_view name) const;
  TermId draw_in(u64 slot, const Passage& passage, const Token& name, const DrawCall& call);

  const Source& source_;
  std::map<std::string_view, TermId> declared_, defines_;
  std::map<std::string_view, std::size_t> tables_;
  std::set<std::string_view> mentioned_;
  std::map<u64, DrawKind> draws_;
  std::string state_;
};

}  // namespace rngcount
