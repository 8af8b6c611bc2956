// What the files that give instructions their meaning share.
#pragma once

#include <algorithm>

#include "graph/term.hpp"
#include "ptx/translate.hpp"

namespace rngcount::ptx {

constexpr ScalarType word{}, pointer{ScalarType::Kind::bits, 64},
    single{ScalarType::Kind::real, 32}, truth{ScalarType::Kind::predicate, 1};

// The routine while it is made. Its loads and stores still have an address for `a`, and a position
// in `places` for `fault`.
class Builder {
 public:
  Builder(const Module& its_module, const Bindings& its_bindings);

  Term constant(Value value) { return {&routine.graph, routine.graph.constant(value)}; }
  Term value_of(Register source);
  Register new_register(Type type);
  void assign(Register target, Term value, bool is_real = false);
  void add(const Statement& statement);
  void check(Term condition, const std::string& what);

  // The value as it is now, whatever is assigned later.
  Term keep(Term value);

  u32 new_block();
  // Ends the current block, and goes on in `then`.
  void jump(u32 target, u32 then);
  void branch(Term condition, u32 target, u32 otherwise);

  // These give the address of an object.
  u64 new_object(Object object);
  u64 address_of(const Variable& global, const std::string& place);

  const Module& module;
  const Bindings& bindings;
  Routine routine;
  std::vector<std::string> places;
  std::vector<u64> tables;     // their addresses
  std::vector<u32> unset;      // the objects that have no initial value
  std::map<u32, Type> filled;  // those that are a variable and a table, with the table's type
  u32 block = 0;
  static constexpr u32 last_block = 1;

 private:
  std::map<std::string, u64> globals_;
  std::size_t statements_ = 0;
};

// An object's addresses are so far from those of the others that no 32-bit index reaches them.
constexpr int object_bits = 44;
constexpr u64 address_of(u32 object) { return (2 * u64{object} + 3) << (object_bits - 1); }
constexpr u64 object_at(u64 address) { return (address >> object_bits) - 1; }

// For each sum that ptxas fuses, by its position in the function: with which product.
struct Contraction {
  std::size_t product;
  int operand;  // of the sum, which the product stands for
  bool negated;
};
std::map<std::size_t, Contraction> contractions(const Function& function);

// One inlined call of a function, at one of its instructions.
class Frame {
 public:
  Frame(Builder& its_builder, const Function& its_function, const Frame* its_caller);

  // Moves to an instruction. `finish` refuses it if it has a modifier that nothing asked about.
  void start(std::size_t at);
  void finish() const;
  bool has(std::string_view modifier);
  bool is(std::string_view opcode) const { return instruction->opcode() == opcode; }
  ScalarType type(std::size_t k = 0) const;
  const Operand& operand(std::size_t k) const;

  // An integer is extended to 32 bits at least, and a 16-bit float is given as a float.
  Term read(const Operand& source, ScalarType as, u32 lane = 0);
  Term read(std::size_t k, ScalarType as, u32 lane = 0) { return read(operand(k), as, lane); }
  void write(const Operand& target, Term value, ScalarType as);
  void write(Term value, ScalarType as) { write(operand(0), value, as); }

  // The address of a variable that is no register, at this offset into it.
  u64 address(std::size_t variable, u64 offset = 0);
  void bind(std::size_t variable, u64 its_address) { addresses_[variable] = {{0, its_address}}; }
  // The address that %SP or %SPL plus this offset has, if the operand is one of those.
  std::optional<Term> stack_address(const Operand& base, u64 offset);

  std::string place() const;
  [[noreturn]] void refuse(std::string_view what, std::string_view remedy) const;
  [[noreturn]] void refuse_unknown() const;
  [[noreturn]] void refuse_shared() const;

  Builder& builder;
  const Function& function;
  const Frame* const caller;
  const Instruction* instruction = nullptr;
  std::size_t position = 0;
  const Register carry;
  const std::map<std::size_t, Contraction> fused;
  std::map<std::pair<std::size_t, u32>, std::array<Term, 2>> factors;  // by product and lane

 private:
  Term bits(const Operand& source, ScalarType as);
  Term named(const Operand& source);
  Register register_of(const Operand& variable);

  std::map<std::size_t, Register> registers_;
  std::map<std::size_t, std::map<u64, u64>> addresses_;  // of each variable's parts, by offset
  u64 known_modifiers_ = 0;
};

// The low bits of an integer, extended as the type says.
Term extended(Term value, ScalarType type);

// The bits of a real that has been rounded to the type, as a u32 or a u64; and the reverse.
Term bits_of(Term value, ScalarType type);
Term real_of(Term bits, ScalarType type);

// The same for a value of any type, as a register holds it.
Term held(Term value);
Term value_in(Term bits, Type type);

// Each of these translates the frame's instruction, if it is of its kind.
bool translate_move(Frame& at);
bool translate_integer(Frame& at);
bool translate_bit_field(Frame& at);
bool translate_packed(Frame& at);
bool translate_real(Frame& at);
bool translate_comparison(Frame& at);
bool translate_conversion(Frame& at);
bool translate_mark(Frame& at);

// The direction in which an instruction rounds, as the fma that does so. It is nothing for nearest.
std::optional<Op> direction_of(Frame& at);

// Moves the nearest value by one place if it lies on the wrong side of the true one.
Term corrected(Term near, Term is_above, Term is_below, ScalarType type, Op direction);

// Gives each load and store its object, its offset and a check of its bounds.
void resolve_memory(Builder& builder);

// Drops the blocks that nothing reaches, puts the rest in order, and counts the steps of loops.
void order_blocks(Routine& routine, u32 last_block);

}  // namespace rngcount::ptx
