#include "ptx/tables.hpp"

#include <cstring>

#include "support/error.hpp"
#include "support/symbols.hpp"
#include "support/text.hpp"

namespace rngcount::ptx {
namespace {

using enum Declaration::Kind;

std::size_t entry_size(Type type) { return type == Type::boolean ? 1 : size_of(type); }

std::string packed(const Table& table, std::size_t size) {
  std::string bytes(table.entries.size() * size, '\0');
  for (std::size_t k = 0; k < table.entries.size(); ++k)
    std::memcpy(&bytes[k * size], &table.entries[k], size);
  return bytes;
}

// No table is of `char` or `short`, so one of `int` fills those.
Type table_type_for(Declaration declared) {
  if (declared.kind == boolean) return Type::boolean;
  if (declared.kind == real) return declared.size == 8 ? Type::f64 : Type::f32;
  return integer_type(8 * declared.size, declared.size < 4 || declared.kind == signed_integer);
}

void check_narrowing(const Table& table, Declaration declared, std::string_view place) {
  const int count = 1 << 8 * declared.size,
            least = declared.kind == signed_integer ? -count / 2 : 0, most = least + count - 1;
  for (const u64 entry : table.entries) {
    if (const auto value = static_cast<i32>(entry); value < least || value > most) {
      throw UsageError("{}: {} holds {} to {}, and its --table has {}; mend the table", place,
                       table.name, least, most, value);
    }
  }
}

}  // namespace

std::string own_name(const Variable& variable) {
  const std::string full = demangled(variable.name);
  return full.substr(full.rfind(':') + 1);
}

std::string bytes_of(const Table& table) { return packed(table, entry_size(table.type)); }

// A function's own static variable, whose symbol has `_ZZ`, keeps the values that it was given.
bool fills(const Table& table, const Variable& variable) {
  return own_name(variable) == table.name &&
         (variable.initializer.empty() || variable.name.find("_ZZ") == variable.name.npos);
}

std::string bytes_in(const Variable& variable, Declaration declared, const Table& table,
                     std::string_view place) {
  if (declared.is_const) {
    throw UsageError(
        "{}: {} is const, so nvcc may have used its own values, and a --table cannot replace them; "
        "drop the const, or give the table another name",
        place, table.name);
  }
  if (declared.kind == pointer) {
    throw UsageError(
        "{}: {} is a pointer, which a --table cannot fill; make it an array, or pass the table as "
        "an argument",
        place, table.name);
  }
  std::size_t size = entry_size(table.type);
  if (declared.kind == other) {
    if (size > variable.alignment) refuse_table_type(place, table.name, table.type);
  } else if (const Type wanted = table_type_for(declared); wanted != table.type) {
    throw UsageError(
        "{0}: {1} does not hold the type of its table, which is {2}; write --table "
        "{3}{1}:{4}{3}=FILE",
        place, table.name, name(table.type), wanted == Type::u64 ? "'" : "", name(wanted));
  } else if (declared.size < size) {
    check_narrowing(table, declared, place);
    size = declared.size;
  }
  if (size * table.entries.size() > variable.size) {
    throw UsageError(
        "{}: {} has {} bytes and its --table has {}; give the table that variable's type and size",
        place, table.name, grouped(variable.size), grouped(size * table.entries.size()));
  }
  return packed(table, size);
}

void refuse_table_type(std::string_view place, std::string_view variable, Type type) {
  throw UsageError(
      "{0}: {1} does not hold the type of its table, which is {2}; name its own type, as in "
      "--table {1}:TYPE=FILE",
      place, variable, name(type));
}

}  // namespace rngcount::ptx
