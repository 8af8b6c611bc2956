#include "ptx/module.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace rngcount::ptx {

std::optional<ScalarType> scalar_type(std::string_view word) {
  using enum ScalarType::Kind;
  constexpr std::pair<std::string_view, ScalarType> others[] = {
      {"pred", {predicate, 1}},   {"f16", {real, 16}},      {"f32", {real, 32}},
      {"f64", {real, 64}},        {"f16x2", {real, 32, 2}}, {"bf16", {bfloat, 16}},
      {"bf16x2", {bfloat, 32, 2}}};
  for (const auto& [spelling, type] : others) {
    if (word == spelling) return type;
  }
  if (word.size() < 2 || word.find_first_of("bus") != 0) return std::nullopt;
  const auto kind = word[0] == 'b' ? bits : word[0] == 'u' ? unsigned_integer : signed_integer;
  for (const u32 width : {8, 16, 32, 64}) {
    if (word.substr(1) == std::to_string(width)) return ScalarType{kind, width};
  }
  return std::nullopt;
}

bool Instruction::has(std::string_view modifier) const {
  return std::find(words.begin() + 1, words.end(), modifier) != words.end();
}

std::string Instruction::spelling() const { return fmt::to_string(fmt::join(words, ".")); }

std::vector<ScalarType> Instruction::types() const {
  std::vector<ScalarType> all;
  for (const std::string_view word : words) {
    if (const auto type = scalar_type(word)) all.push_back(*type);
  }
  return all;
}

}  // namespace rngcount::ptx
