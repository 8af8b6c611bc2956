// How a table fills a variable of the code.
#pragma once

#include "graph/graph.hpp"
#include "ptx/module.hpp"

namespace rngcount::ptx {

// What the source says of a variable's elements, and PTX does not. nvcc/results.cuh numbers the
// kinds alike.
struct Declaration {
  enum class Kind : u8 { other, boolean, signed_integer, unsigned_integer, real, pointer };

  Kind kind = Kind::other;
  u32 size = 0;  // in bytes
  bool is_const = false;
};

// "weights", for `_ZN5noise7weightsE`.
std::string own_name(const Variable& variable);

// A table's entries as they lie in a device array.
std::string bytes_of(const Table& table);

// Whether a variable of a module has the table's name, so that the table gives its values.
bool fills(const Table& table, const Variable& variable);

// The table's entries as they lie in the variable. It throws a UsageError if they do not suit it.
std::string bytes_in(const Variable& variable, Declaration declared, const Table& table,
                     std::string_view place);

// For a struct, of which only the alignment and the loads show that a table does not suit it.
[[noreturn]] void refuse_table_type(std::string_view place, std::string_view variable, Type type);

}  // namespace rngcount::ptx
