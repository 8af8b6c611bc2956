#include <climits>

#include "common/catch.hpp"
#include "graph/cuda_source.hpp"
#include "lang/compile.hpp"
#include "lang/evaluate.hpp"
#include "support/error.hpp"

using namespace rngcount;
using namespace rngcount::test;

namespace {

void check_values(const std::vector<std::pair<const char*, Value>>& cases) {
  for (const auto& [text, value] : cases) {
    CAPTURE(text);
    CHECK(evaluate(text) == canonical(value));
  }
}

std::string error_of(const Source& source) {
  try {
    compile(source);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "no error";
}

std::string error_of(const std::string& text) { return error_of(value_source(text)); }

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

Source with_table(const std::string& text) {
  Source source = value_source(text);
  source.tables = {table_of("k", {1.5, 2.5, 3.5})};
  return source;
}

bool faults(const Source& source, const Sample& sample) {
  const Program program = compile(source);
  return std::ranges::any_of(program.faults, [&](const Fault& fault) {
    return evaluate(program.graph, fault.condition, sample).bits != 0;
  });
}

}  // namespace

// clang-format off
TEST_CASE("literals, casts and overloads have C's types") {
  check_values({
      {"2147483647", INT_MAX}, {"2147483648", 2147483648L}, {"0x80000000", 0x80000000u},
      {"-2147483648", -2147483648L}, {"0xffffffffffffffff", ULONG_MAX}, {"1LLU", 1UL}, {"010", 8},
      {"0b101u", 5u}, {"1'000", 1000}, {".5", 0.5}, {"5.F", 5.f}, {"1e-45f", 1e-45f},
      {"0x1.8p-1f", 0.75f}, {"0xe+1", 15}, {"09.5", 9.5}, {"-1 < 1u", false}, {"-1l < 1u", true},
      {"true + true", 2}, {"u < 1 ? true : false", true}, {"1 ? 1 : 2.f", 1.f}, {"1 << 2l", 4},
      {"7 / -2", -3}, {"(unsigned char)300", 44}, {"(short)40000", -25536}, {"-(uint16_t)1", -1},
      {"(long unsigned int)-1", ULONG_MAX}, {"static_cast<const int>(u * 10)", 2},
      {"(int(2.5) + 1)", 3}, {"std::sqrt(u)", 0.5f}, {"sqrt(4)", 2.0}, {"sqrtf(d + 0.25)", 1.f},
      {"pow(u, 2)", 0.0625}, {"ldexp(u, 2.9)", 1.f}, {"min(w, -1)", 7u}, {"lroundf(-2.5f)", -3L},
      {"not u or w", true}, {"i * 10 + t", 53L}, {"CURAND_2POW32_INV", 0x1p-32f},
      {"__float_as_int(-0.f)", INT_MIN}, {"__float2int_rn(2.5f)", 2}, {"__ffs(8)", 4},
      {"const float a = u, b = a * 2; auto c = b > a; /* x */ c; // y", true},
      {"float u = 1 - u; int i = 2.9; u * i", 1.5f}, {"float half = 0.5f; (half) + 1", 1.5f},
  });
}

TEST_CASE("what C leaves undefined has one result") {
  check_values({
      {"INT_MAX + 1", INT_MIN}, {"INT_MIN / -1", INT_MIN}, {"INT_MIN % -1", 0},
      {"LONG_MIN / -1", LONG_MIN}, {"abs(INT_MIN)", INT_MIN}, {"w / 0", 0u}, {"i % 0", 0L},
      {"w << 32", 0u}, {"w >> -1", 0u}, {"-8 >> 40", -1}, {"w << (1l << 32)", 0u}, {"i << 64", 0L},
      {"(int)3e9f", INT_MAX}, {"(int)-3e9", INT_MIN}, {"(int)2147483647.5", INT_MAX},
      {"(unsigned)-2.f", 0u}, {"(unsigned)4294967040.f", 4294967040u}, {"(unsigned)5e9", UINT_MAX},
      {"(long)INFINITY", LONG_MAX}, {"(uint64_t)0x1p64", ULONG_MAX}, {"(int)NAN", 0},
      {"(unsigned)NAN", 0u}, {"(int)(double)NAN", INT_MIN}, {"(uint64_t)NAN", 1UL << 63},
      {"min(0.f, -0.f)", -0.f}, {"max(-0.f, 0.f)", 0.f}, {"fmin(NAN, u)", 0.25f},
      {"max(u, NAN)", 0.25f}, {"signbit(-NAN)", false}, {"copysign(u, -NAN)", 0.25f},
      {"__float_as_uint(0.f / 0)", 0x7fffffffu}, {"__saturatef(NAN)", 0.f},
  });
}

TEST_CASE("roundings happen once, to nearest even") {
  check_values({
      {"half(1 + 0x1p-11)", 1.f}, {"half(1 + 0x1p-11 + 0x1p-40)", 1 + 0x1p-10f},
      {"__float2half(1 + 0x1p-11 + 0x1p-40)", 1.f}, {"(half)65519.f", 65504.f},
      {"half(-65520)", -INFINITY}, {"half(-0x1p-25f)", -0.f}, {"half(0x1.8p-24f)", 0x1p-23f},
      {"half(NAN)", NAN}, {"bf16(1 + 0x1p-8f)", 1.f}, {"bf16(1 + 0x1p-8 + 0x1p-40)", 1 + 0x1p-7f},
      {"bf16(FLT_MAX)", INFINITY}, {"bf16(1e300)", INFINITY}, {"bf16(0x1.1p-134)", 0x1p-133f},
      {"bf16(__uint_as_float(0x7fffffff))", NAN}, {"roundf(0.49999997f)", 0.f},
      {"round(-2.5)", -3.0}, {"ldexpf(0x1.000002p0f, -150)", 0x1p-149f},
  });
}

TEST_CASE("two operands of one 16-bit type give that type") {
  check_values({
      {"half(1) + half(0x1p-12f)", 1.f}, {"half(1) + 0x1p-12f", 1 + 0x1p-12f},
      {"half(1) + bf16(0x1p-12f)", 1 + 0x1p-12f}, {"bf16(1) - bf16(0x1p-10f)", 1.f},
      {"auto h = half(1); -h / +(w ? half(3) : h)", -0x1.554p-2f}, {"half(300) * half(300)", INFINITY},
      {"float f = half(1); f + half(0x1p-12f)", 1 + 0x1p-12f},
      {"__half2float(half(1)) + half(0x1p-12f)", 1 + 0x1p-12f},
      {"half h = u * 4 + 0x1p-10f; h * h - half(1 + 0x1p-9f)", 0x1p-20f},
      {"bf16 h = u * 6; h * bf16(1 + 0x1p-7f) - bf16(1e-30f)", 1.5f + 0x1p-7f},
      {"bf16 h = u * 6; h * bf16(1 + 0x1p-7f) + bf16(1e-30f)", 1.5f + 0x1p-6f},
  });
}

TEST_CASE("a NaN that is only moved keeps its bits") {
  check_values({
      {"__float_as_uint(__uint_as_float(0xffc00000 + w))", 0xffc00007u},
      {"__float_as_uint(u < 1 ? __uint_as_float(0x7f800000 + w) : u)", 0x7f800007u},
      {"__float_as_uint(__uint_as_float(0x7f800000 + w) * 2)", 0x7fffffffu},
      {"__double_as_longlong(__longlong_as_double(-i))", -5L}, {"__float_as_uint(NAN)", 0x7fc00000u},
      {"signbit(__uint_as_float(-w))", true}, {"copysignf(u, __int_as_float(-1))", -0.25f},
      {"__float_as_uint(copysignf(__uint_as_float(0x7fc00000 + w), -u))", 0xffc00007u},
  });
}

TEST_CASE("a program knows whether its text once meant something else") {
  for (const char* text : {"half(u) + half(d)", "half(half(u) * half(u) + half(1))", "signbit(__uint_as_float(w))"}) {
    CHECK(compile(value_source(text)).revised);
  }
  for (const char* text : {"half(u) + 1", "half(half(u) * half(d))", "-half(u) < half(d)", "__float_as_uint(logf(u))",
                           "__float_as_uint(__uint_as_float(w >> 9))", "copysignf(u, -1)"}) {
    CAPTURE(text);
    CHECK_FALSE(compile(value_source(text)).revised);
  }
}

TEST_CASE("a real name of CUDA is not taken for a slip") {
  for (const char* text : {"curand_poisson(&s, 4)", "do", "__fadd_rz(u, u)", "__hmul(u, u)", "logbf(u)", "erfcxf(u)", "hlog(u)",
                           "curand_uniform4(&s)", "__mulhi(w, w)", "rcbrtf(u)", "__frsqrt_rn(u)", "modf(u, u)", "INT8_MAX",
                           "curand_log_normal(&s)", "__ffsll(w)", "__tanhf(u)", "scalbln(u, 1)", "uint4", "__uint2float_rz(w)"}) {
    CHECK_THAT(error_of(text), !mentions("did you mean") && !mentions("no error"));
  }
}

TEST_CASE("the host has CUDA's extra functions") {
  check_values({
      {"erfinvf(-1)", -INFINITY}, {"erfinvf(2)", NAN}, {"erfcinv(0)", HUGE_VAL},
      {"normcdfinvf(u * 4)", INFINITY}, {"normcdfinv(0.5)", 0.0}, {"normcdf(0)", 0.5},
      {"rsqrt(u)", 2.f}, {"sinpi(-3)", -0.0}, {"sinpi(1.5)", -1.0}, {"cospi(1.5)", 0.0},
      {"cospi(1e300)", 1.0}, {"lgamma(1)", 0.0}, {"exp10(u * 8)", 100.f},
  });
  CHECK(evaluate("normcdfinv(0.975)").to_double() == Approx(1.959963984540054).epsilon(1e-14));
  CHECK(evaluate("erf(erfinv(d))").to_double() == Approx(0.75).epsilon(1e-14));
}

TEST_CASE("a product that is used once fuses") {
  const std::pair<const char*, const char*> cases[] = {
      {"u*0.3f + 0.7f", "fma(u, 0.3f, 0.7f)"}, {"u*0.3f - 0.1f", "fma(u, 0.3f, -0.1f)"},
      {"0.7f + u*0.3f", "fma(u, 0.3f, 0.7f)"}, {"0.1f - u*0.3f", "fma(-u, 0.3f, 0.1f)"},
      {"u*u - u*0.3f", "fma(u, u, -__fmul_rn(u, 0.3f))"},
      {"u*0.3f + u*0.3f", "fma(u, 0.3f, __fmul_rn(u, 0.3f))"},
      {"-(u*0.3f) + 0.1f", "fma(-u, 0.3f, 0.1f)"},
      {"-(u*u) + u*0.3f", "fma(u, 0.3f, -__fmul_rn(u, u))"},
      {"float p = u*0.3f; float idle = p; p - 0.1f", "fma(u, 0.3f, -0.1f)"},
      {"(1 ? u*0.3f : 0) - 0.1f", "fma(u, 0.3f, -0.1f)"},
      {"0.1f*0.3f - u*0.7f", "fma(-u, 0.7f, __fmul_rn(0.1f, 0.3f))"},
  };
  for (const auto& [text, meaning] : cases) {
    CAPTURE(text);
    CHECK(compile(value_source(text)).fused);
    CHECK_FALSE(compile(value_source(text, false)).fused);
    for (float u = 0.01f; u < 1; u *= 1.1f) {
      REQUIRE(evaluate(text, {.u = u}) == evaluate(meaning, {.u = u}));
    }
  }
  for (const char* text : {"float p = u*0.3f; (p + 1) / p", "u*0.3f + 1.0", "w*3 + 1",
                           "logf(3)*0.3f + u", "__fmul_rn(u, u) + 1", "__fadd_rn(u*u, 1)"}) {
    CAPTURE(text);
    CHECK_FALSE(compile(value_source(text)).fused);
  }
}

TEST_CASE("an error says what was expected, and where") {
  // Each text has a $ where the caret belongs.
  const std::pair<std::string, const char*> cases[] = {
      {"$", "expected an expression, but the text ends"}, {"(u + 1$", "expected ')'"},
      {"u $u", "expected an operator or the end"}, {"u ? 1 $; 2", "expected ':'"},
      {"u < $@", "this character"}, {"u $/* 1", "'*/'"}, {"$logff(u)", "did you mean 'logf'"},
      {"float rate = 1; $rat", "did you mean 'rate'"}, {"$U", "did you mean 'u'"},
      {"$N", "give it with -D"}, {"$logf + 1", "is a function"}, {"$u(1)", "is not a function"},
      {"$pow(u)", "takes 2 arguments, not 1"}, {"$k[0]", "--table k=FILE"},
      {"w < 2$^20", "(1 << 20)"}, {"w % 2$^32", "(1ll << 32)"}, {"u * 10$^6", "1e6"},
      {"u < 2$^-24", "0x1p-24"}, {"u$^2", "pow(a, b)"}, {"u $** 2", "pow(a, b)"},
      {"u $% 1", "fmod"}, {"$~u", "needs integers"}, {"u $= 1", "'=='"}, {"w$++", "would change"},
      {"0.1 < u $< 0.2 || w", "write 0.1 < u && u < 0.2"}, {"u == d $== 1", "u == d && d == 1"},
      {"w && $curand()", "declare it first"}, {"w ? 1 : $curand_normal(&s)", "declare it first"},
      {"curand_normal($0, 1)", "a state"}, {"curand(s$, 1)", "after the state"},
      {"curand(&s[$curand()])", "after the state"}, {"$1f", "1.0f"}, {"$08", "a C number"},
      {"$1e", "a C number"}, {"$0x1.8", "a C number"}, {"$1_000", "a C number"},
      {"$1e39f", "range of a float"}, {"$9223372036854775808", "suffix u"},
      {"$18446744073709551616u", "64 bits"}, {"float x$; x", "'=' and a value"},
      {"float x = 1;$", "expected an expression"}, {"int a = 1, $a = 2; a", "already declared"},
      {"$long float a = 1; a", "expected a type"}, {"$u; w", "only the last statement"},
      {"($auto)u", "other than 'auto'"}, {"$return u", "cannot stand here"},
      {"curand(&a) - curand($&b)", "two states"}, {"curand(&s[t]) ^ curand($&s[t + 1])", "two states"},
      {"w $// 65536 == 0", "starts a comment"}, {"(w$//3) == 0", "starts a comment"},
      {"(int)(u * 100) $// (int)d // 2", "starts a comment"}, {"w $// n == 0", "starts a comment"},
      {"$curand_unifrm()", "did you mean 'curand_uniform'"}, {"$sqtrf(u)", "did you mean 'sqrtf'"},
  };
  for (auto [text, words] : cases) {
    const std::size_t column = text.find('$');
    text.erase(column, 1);
    CHECK_THAT(error_of(text), mentions(words));
    CHECK_THAT(error_of(text), mentions(fmt::format("\n  {}\n  {:{}}^", text, "", column)));
  }
  for (const char* text : {"w ^ 2", "0x2 ^ 20", "w >> 2 ^ 5", "w % 2 ^ 1", "(0.1 < u) < 0.2",
                           "u < 0.5 == d < 0.5", "curand() && w", "u == 1 // note", "w & 1 // odd", "u == 1 // 128 words",
                           "u < 0.5f // half", "u == 1 // x == 1", "u == 1 //", "u; // 5", "u // it's 1/2",
                           "curand(&s) + curand() + curand(&(s))"}) {
    CHECK(error_of(text) == "no error");
  }
}
// clang-format on

TEST_CASE("an error shows only its own line, and names its option") {
  Source source;
  source.where = "float x = u;\n/* \u03c0 */\tx +* 1\n// more";
  CHECK(error_of(source) ==
        "--where: expected an expression, but found '*'\n  /* \u03c0 */ x +* 1\n             ^");
  source.where = repeated("u + ", 1000) + "@" + repeated(" + u", 1000);
  CHECK(error_of(source).size() < 300);
  source.where.reset();
  source.key = "u * 10";
  CHECK_THAT(error_of(source), mentions("--key: this is a float"));
}

TEST_CASE("short names are drawn first, then every call in order") {
  Source source;
  source.where = "float idle = curand_normal(&states[t + 1]); curand(states[t+1]) > z";
  source.key = "w";
  source.value = "curand_uniform_double() + u + d";
  const Program program = compile(source);
  CHECK(program.draws == std::vector{DrawKind::word, DrawKind::uniform_double, DrawKind::normal,
                                     DrawKind::normal, DrawKind::word, DrawKind::uniform_double});
  std::vector<std::pair<u64, Type>> leaves;
  for (const Node& node : program.graph.nodes()) {
    if (node.op == Op::draw) leaves.emplace_back(node.payload, node.type);
  }
  std::ranges::sort(leaves);
  CHECK(leaves == decltype(leaves){{0, Type::u32},
                                   {0, Type::f32},
                                   {1, Type::f64},
                                   {2, Type::f32},
                                   {4, Type::u32},
                                   {5, Type::f64}});
  CHECK(program.graph.type(*program.key) == Type::i64);
  CHECK(compile(value_source("float u = 1, z = 2; u + z")).draws.empty());
}

TEST_CASE("a program asks for the math that it uses") {
  const auto math = [](const char* text) {
    const Program program = compile(value_source(text));
    return math_of(program.graph, {&*program.value, 1}, program.draws);
  };
  CHECK(math("float idle = logf(z); sqrtf(u)") == Math::exact);
  CHECK(math("z") == Math::library);
  CHECK(math("u < log(2)") == Math::library);
  CHECK(math("__logf(u) + logf(u)") == Math::hardware);
}

TEST_CASE("defines are C literals with names of their own") {
  Source source = with_table("N * EPS");
  source.defines = {{"N", "31"}, {"EPS", "-1e-7f"}, {"IDLE", "0xffu"}};
  CHECK(evaluate(source) == Value(31 * -1e-7f));
  CHECK(compile(source).unused == std::vector<std::string>{"IDLE", "k"});
  source.value = "int N = 1; N";
  CHECK_THAT(error_of(source), mentions("already given by -D"));
  CHECK(evaluate({.value = "u + w", .defines = {{"w", "0.5f"}}}) == Value(0.75f));
  source.value = "2^N";
  CHECK_THAT(error_of(source), mentions("pow(2, N)"));
  const auto error_for = [&](const Define& define) {
    source.defines = {define};
    return error_of(source);
  };
  for (const char* name : {"logf", "int", "M_PI", "half"}) {
    CHECK_THAT(error_for({name, "1"}), mentions("already has a meaning"));
  }
  for (const char* name : {"", "1a", "a b"})
    CHECK_THAT(error_for({name, "1"}), mentions("not a name"));
  for (const char* text : {"", "-", "1+1", "u"}) {
    CHECK_THAT(error_for({"N", text}), mentions("-D N: expected one C literal"));
  }
  CHECK_THAT(error_for({"k", "1"}), mentions("given twice"));
}

TEST_CASE("faults count just where C would reach them") {
  CHECK(evaluate(with_table("k[w]"), {.w = 2}) == Value(3.5));
  CHECK_FALSE(faults(with_table("k[w]"), {.w = 2}));
  CHECK(faults(with_table("k[w]"), {.w = 3}));
  CHECK(faults(with_table("k[i]"), {.i = -1}));
  CHECK(compile(with_table("k[w]")).faults.at(0).what == "the index of k is outside 0 to 2");
  CHECK_THAT(error_of(with_table("k[u]")), mentions("must be an integer"));
  CHECK_FALSE(faults(with_table("w < 3 && k[w] > 2"), {.w = 3}));
  CHECK_FALSE(faults(value_source("w == 0 || 5 / w"), {.w = 0}));
  CHECK_FALSE(faults(value_source("w ? 5 % w : 0"), {.w = 0}));
  CHECK(faults(value_source("w ? 0 : 5 % w"), {.w = 0}));
  CHECK(faults(value_source("int idle = 5 / w; u"), {.w = 0}));
  CHECK(compile(with_table("k[w % 3] + u / 0 + i / (w % 5 + 1)")).faults.empty());

  Source source = value_source("n / w");
  source.where = "int n = 5; i > 0";
  CHECK(faults(source, {.w = 0, .i = 1}));
  CHECK_FALSE(faults(source, {.w = 0, .i = 0}));
}

TEST_CASE("an integrand is in x alone") {
  Source source = value_source("(1 + x) * (x + 10)");
  source.integrand = true;
  CHECK(evaluate(source, {.d = 2}) == Value(36.0));
  for (const char* text : {"u", "curand()", "i", "t"}) {
    source.value = text;
    CHECK_THAT(error_of(source), mentions("the integrand: '"));
  }
}

TEST_CASE("limits hold exactly, and long chains need no stack") {
  const auto nested = [](int depth) { return repeated("(", depth) + "w" + repeated(")", depth); };
  CHECK(evaluate(nested(200)) == Value(7u));
  CHECK_THAT(error_of(nested(201)), mentions("200 deep"));
  for (const char* opener : {"(", "!", "+ ", "(int)", "abs(", "int(", "w?", "w?1:", "k["}) {
    CHECK_THAT(error_of(with_table(repeated(opener, 10'000))), mentions("200 deep"));
  }
  const std::string longest = repeated("w+", 32767) + "w ";
  CHECK(evaluate(longest) == Value(7u * 32768));
  CHECK_THAT(error_of(longest + " "), mentions("64 KiB"));
  CHECK(compile(value_source(repeated("curand() + ", 63) + "u + w")).draws.size() == 64);
  CHECK_THAT(error_of(repeated("curand() + ", 64) + "u"), mentions("at most 64 draws"));
}

TEST_CASE("CUDA statements hold nothing of the text") {
  const Program program = compile(with_table("float secret = u; k[w] < secret"));
  const std::string code =
      cuda_statements(program.graph, {&*program.value, 1}, [](const Node&) { return "leaf"; });
  CHECK_THAT(code, mentions("float n0 = leaf;\n") && mentions("< 3ul ?") &&
                       mentions("ops::Apply_less::of(") && !mentions("secret"));
}
