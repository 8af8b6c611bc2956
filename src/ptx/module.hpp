// A file of PTX as it was written: its variables, and its functions as lists of instructions.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/portable.hpp"

namespace rngcount::ptx {

struct ScalarType {
  enum class Kind : u8 { predicate, bits, unsigned_integer, signed_integer, real, bfloat };

  Kind kind = Kind::bits;
  u32 width = 32;  // in bits, of all its lanes together
  u32 lanes = 1;   // 2 for a pair of 16-bit floats

  bool is_float() const { return kind == Kind::real || kind == Kind::bfloat; }
  bool is_signed() const { return kind == Kind::signed_integer; }
  ScalarType lane() const { return {kind, width / lanes}; }
  ScalarType as_bits() const {
    return kind == Kind::predicate ? *this : ScalarType{Kind::bits, width};
  }
  bool operator==(const ScalarType&) const = default;
};

// The type that a word such as `f32` names.
std::optional<ScalarType> scalar_type(std::string_view word);

struct Operand {
  enum class Kind : u8 {
    integer,    // `number` has its bits
    real,       // `number` has the bits of a double
    real_bits,  // `number` has the bits of a float
    variable,   // `number` is its position among the function's variables
    label,      // `number` is the position of the instruction that follows it
    name,       // of a global, a function or a special register
    list,       // in braces or parentheses, or joined by |
    address,    // in brackets; its one item is the base
  };

  Kind kind = Kind::name;
  u64 number = 0;
  std::string_view name;
  u64 offset = 0;        // added to a name or an address
  bool negated = false;  // by a !
  std::vector<Operand> items;
};

struct Instruction {
  std::vector<std::string_view> words;  // the opcode and its modifiers: "ld", "global", "f32"
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  std::size_t place = 0;  // see Module::places
  bool is_labelled = false;
  bool is_inline_asm = false;

  std::string_view opcode() const { return words[0]; }
  bool has(std::string_view modifier) const;
  std::string spelling() const;

  // The modifiers that are types, in order.
  std::vector<ScalarType> types() const;
};

struct Variable {
  std::string name;
  std::string_view space;  // "reg", "param", "local", "global", "const" or "shared"
  ScalarType type;
  u64 size = 0, alignment = 8;  // in bytes
  bool is_array = false;
  std::string_view initializer;  // the text after =, if there is any
};

struct Function {
  std::string_view name;
  bool is_kernel = false;
  bool has_body = false;
  std::vector<Variable> variables;  // its results, then its parameters, then the rest
  std::size_t results = 0, parameters = 0;
  std::vector<Instruction> body;
};

struct Module {
  std::shared_ptr<const std::string> text;  // which the views refer to
  std::string_view target;                  // "sm_90"
  std::map<std::string_view, Function> functions;
  std::map<std::string, Variable, std::less<>> globals;

  // Where an instruction came from: a line of a source file, which may have been inlined at an
  // earlier place.
  struct Place {
    u64 file = 0;  // a key of `files`, where 0 is the PTX itself
    u64 line = 0;
    std::optional<std::size_t> inlined_at;
  };
  std::vector<Place> places;
  std::map<u64, std::string> files;  // messages avoid those whose name begins with <
};

// Throws a UsageError, which names the file and the line, for text that is not PTX.
Module read_module(std::string text, std::string file_name);

// The elements of a variable's initializer: numbers, and the names of other variables.
std::vector<Operand> initial_values(const Variable& variable);

}  // namespace rngcount::ptx
