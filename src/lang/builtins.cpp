#include "lang/builtins.hpp"

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>

#include "graph/ops.hpp"

namespace rngcount {
namespace {

template <class T>
struct Entry {
  std::string_view name;
  T meaning;
};

// clang-format off
constexpr Entry<NamedType> types[] = {
    {"bool", {Type::boolean}}, {"float", {Type::f32}}, {"double", {Type::f64}},
    {"int8_t", {Type::i32, 8}}, {"uint8_t", {Type::u32, 8}},
    {"int16_t", {Type::i32, 16}}, {"uint16_t", {Type::u32, 16}},
    {"int32_t", {Type::i32}}, {"uint32_t", {Type::u32}}, {"uint", {Type::u32}},
    {"int64_t", {Type::i64}}, {"uint64_t", {Type::u64}}, {"ulong", {Type::u64}},
    {"ptrdiff_t", {Type::i64}}, {"size_t", {Type::u64}},
    {"half", {Type::f32, 0, Op::half}}, {"__half", {Type::f32, 0, Op::half}},
    {"bf16", {Type::f32, 0, Op::bf16}}, {"nv_bfloat16", {Type::f32, 0, Op::bf16}},
    {"__nv_bfloat16", {Type::f32, 0, Op::bf16}},
};

#define RNGCOUNT_AS_IN_C(name) {#name, Value(name)}
constexpr Entry<Value> constants[] = {
    {"true", true}, {"false", false},
    RNGCOUNT_AS_IN_C(FLT_EPSILON), RNGCOUNT_AS_IN_C(FLT_MIN), RNGCOUNT_AS_IN_C(FLT_MAX),
    RNGCOUNT_AS_IN_C(FLT_TRUE_MIN), RNGCOUNT_AS_IN_C(FLT_MANT_DIG),
    RNGCOUNT_AS_IN_C(DBL_EPSILON), RNGCOUNT_AS_IN_C(DBL_MIN), RNGCOUNT_AS_IN_C(DBL_MAX),
    RNGCOUNT_AS_IN_C(DBL_TRUE_MIN), RNGCOUNT_AS_IN_C(DBL_MANT_DIG),
    RNGCOUNT_AS_IN_C(INFINITY), RNGCOUNT_AS_IN_C(NAN),
    RNGCOUNT_AS_IN_C(HUGE_VAL), RNGCOUNT_AS_IN_C(HUGE_VALF),
    RNGCOUNT_AS_IN_C(UCHAR_MAX), RNGCOUNT_AS_IN_C(SHRT_MIN), RNGCOUNT_AS_IN_C(SHRT_MAX),
    RNGCOUNT_AS_IN_C(USHRT_MAX), RNGCOUNT_AS_IN_C(UINT8_MAX), RNGCOUNT_AS_IN_C(UINT16_MAX),
    RNGCOUNT_AS_IN_C(INT_MIN), RNGCOUNT_AS_IN_C(INT_MAX), RNGCOUNT_AS_IN_C(UINT_MAX),
    RNGCOUNT_AS_IN_C(INT32_MIN), RNGCOUNT_AS_IN_C(INT32_MAX), RNGCOUNT_AS_IN_C(UINT32_MAX),
    RNGCOUNT_AS_IN_C(LONG_MIN), RNGCOUNT_AS_IN_C(LONG_MAX), RNGCOUNT_AS_IN_C(ULONG_MAX),
    RNGCOUNT_AS_IN_C(INT64_MIN), RNGCOUNT_AS_IN_C(INT64_MAX), RNGCOUNT_AS_IN_C(UINT64_MAX),
    {"LLONG_MIN", LONG_MIN}, {"LLONG_MAX", LONG_MAX}, {"ULLONG_MAX", ULONG_MAX},
    RNGCOUNT_AS_IN_C(SIZE_MAX), RNGCOUNT_AS_IN_C(RAND_MAX),
    RNGCOUNT_AS_IN_C(M_PI), RNGCOUNT_AS_IN_C(M_PI_2), RNGCOUNT_AS_IN_C(M_PI_4),
    RNGCOUNT_AS_IN_C(M_1_PI), RNGCOUNT_AS_IN_C(M_2_PI), RNGCOUNT_AS_IN_C(M_2_SQRTPI),
    RNGCOUNT_AS_IN_C(M_E), RNGCOUNT_AS_IN_C(M_LOG2E), RNGCOUNT_AS_IN_C(M_LOG10E),
    RNGCOUNT_AS_IN_C(M_LN2), RNGCOUNT_AS_IN_C(M_LN10),
    RNGCOUNT_AS_IN_C(M_SQRT2), RNGCOUNT_AS_IN_C(M_SQRT1_2),
    {"CUDART_PI", M_PI}, {"CUDART_PI_F", static_cast<float>(M_PI)},
    {"CUDART_INF", HUGE_VAL}, {"CUDART_INF_F", HUGE_VALF},
    {"CURAND_2POW32_INV", 0x1p-32f}, {"CURAND_2POW32_INV_DOUBLE", 0x1p-32},
    {"CURAND_2POW53_INV_DOUBLE", 0x1p-53}, {"CURAND_2POW32", 0x1p32f},
};
#undef RNGCOUNT_AS_IN_C

// Other names for operators of ops.def, with the conversions that their signatures imply.
constexpr Entry<Function> aliases[] = {
    {"labs", {Op::abs, Type::i64}}, {"llabs", {Op::abs, Type::i64}},
    {"umin", {Op::min, Type::u32}}, {"umax", {Op::max, Type::u32}},
    {"__float2half", {Op::half, Type::f32}}, {"__float2half_rn", {Op::half, Type::f32}},
    {"__float2bfloat16", {Op::bf16, Type::f32}}, {"__float2bfloat16_rn", {Op::bf16, Type::f32}},
    {"__double2half", {Op::half, Type::f64}}, {"__double2bfloat16", {Op::bf16, Type::f64}},
    {"__half2float", {Op::half, {}, Type::f32}}, {"__bfloat162float", {Op::bf16, {}, Type::f32}},
    {"__float_as_int", {Op::float_as_uint, Type::f32, Type::i32}},
    {"__int_as_float", {Op::uint_as_float, Type::u32}},
    {"__float2int_rn", {Op::rint, Type::f32, Type::i32}},
    {"__float2int_rz", {Op::cast, Type::f32, Type::i32}},
    {"__float2int_rd", {Op::floor, Type::f32, Type::i32}},
    {"__float2int_ru", {Op::ceil, Type::f32, Type::i32}},
    {"__float2uint_rn", {Op::rint, Type::f32, Type::u32}},
    {"__float2uint_rz", {Op::cast, Type::f32, Type::u32}},
    {"__float2uint_rd", {Op::floor, Type::f32, Type::u32}},
    {"__float2uint_ru", {Op::ceil, Type::f32, Type::u32}},
    {"__int2float_rn", {Op::cast, Type::i32, Type::f32}},
    {"__uint2float_rn", {Op::cast, Type::u32, Type::f32}},
    {"__double2float_rn", {Op::cast, Type::f64, Type::f32}},
    {"__fadd_rn", {Op::add, Type::f32}}, {"__dadd_rn", {Op::add, Type::f64}},
    {"__fsub_rn", {Op::subtract, Type::f32}}, {"__dsub_rn", {Op::subtract, Type::f64}},
    {"__fmul_rn", {Op::multiply, Type::f32}}, {"__dmul_rn", {Op::multiply, Type::f64}},
    {"__fdiv_rn", {Op::divide, Type::f32}}, {"__ddiv_rn", {Op::divide, Type::f64}},
    {"__fmaf_rn", {Op::fma, Type::f32}}, {"__fma_rn", {Op::fma, Type::f64}},
    {"__fsqrt_rn", {Op::sqrt, Type::f32}}, {"__dsqrt_rn", {Op::sqrt, Type::f64}},
};
// clang-format on

constexpr DrawCall draws[] = {{"curand", DrawKind::word, Type::u32},
                              {"curand_uniform", DrawKind::word, Type::f32},
                              {"curand_uniform_double", DrawKind::uniform_double, Type::f64},
                              {"curand_normal", DrawKind::normal, Type::f32}};

constexpr auto type_keywords = names("signed", "unsigned", "char", "short", "int", "long");
constexpr auto other_keywords = names(
    "bool", "float", "double", "auto", "const", "constexpr", "static_cast", "true", "false", "and",
    "or", "not", "xor", "if", "else", "for", "while", "do", "switch", "return", "sizeof");

template <class T, std::size_t N>
std::optional<T> find(const Entry<T> (&entries)[N], std::string_view name) {
  const auto entry = std::ranges::find(entries, name, &Entry<T>::name);
  return entry == std::end(entries) ? std::nullopt : std::optional(entry->meaning);
}

bool has_float_form(const OpInfo& info) {
  return accepts(info.operands, Type::f32) && accepts(info.operands, Type::f64) &&
         info.operands != Operands::number && info.result != Type::f32;
}

bool is_type_keyword(std::string_view word) { return std::ranges::count(type_keywords, word) > 0; }

}  // namespace

bool is_keyword(std::string_view word) {
  return is_type_keyword(word) || std::ranges::count(other_keywords, word) > 0;
}

std::optional<NamedType> find_type(std::vector<std::string_view> words) {
  if (words.empty()) return std::nullopt;
  if (words.size() == 1 && !is_type_keyword(words[0])) return find(types, words[0]);
  const auto take = [&](std::string_view keyword) {
    const auto word = std::ranges::find(words, keyword);
    if (word == words.end()) return false;
    words.erase(word);
    return true;
  };
  const bool is_signed = take("signed") || !take("unsigned");
  NamedType named{is_signed ? Type::i32 : Type::u32};
  if (take("char")) {
    named.narrow_bits = 8;
  } else {
    take("int");
    if (take("short")) {
      named.narrow_bits = 16;
    } else if (take("long")) {
      take("long");
      named.type = is_signed ? Type::i64 : Type::u64;
    }
  }
  return words.empty() ? std::optional(named) : std::nullopt;
}

std::optional<Value> find_constant(std::string_view name) { return find(constants, name); }

std::optional<Function> find_function(std::string_view name) {
  const std::string_view stem = name.substr(0, name.size() - (name.ends_with('f') ? 1 : 0));
  for (const OpInfo& info : op_table()) {
    if (name != info.spelling && (stem != info.spelling || !has_float_form(info))) continue;
    std::optional<Function> function(std::in_place);
    function->op = info.op;
    if (name != info.spelling) function->operand = Type::f32;
    return function;
  }
  return find(aliases, name);
}

std::optional<DrawCall> find_draw(std::string_view name) {
  const auto call = std::ranges::find(draws, name, &DrawCall::name);
  return call == std::end(draws) ? std::nullopt : std::optional(*call);
}

std::vector<std::string> builtin_names(bool callable) {
  std::vector<std::string> all(type_keywords.begin(), type_keywords.end());
  const auto add = [&](const auto& entries) {
    for (const auto& entry : entries) all.emplace_back(entry.name);
  };
  add(types);
  if (!callable) {
    add(constants);
    return all;
  }
  add(draws);
  for (const OpInfo& info : op_table()) {
    if (info.op < Op::min || info.spelling.empty()) continue;  // no function of the language
    all.emplace_back(info.spelling);
    if (has_float_form(info)) all.push_back(std::string(info.spelling) + 'f');
  }
  add(aliases);
  return all;
}

}  // namespace rngcount
