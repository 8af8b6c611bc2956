// Random programs with loops, branches, arrays and draws under conditions, in every scalar type.
// None has undefined behaviour, so a host program must give the same bits. RNGCOUNT_TEST_SEED=N
// makes other programs.
#include <random>

#include "code/oracle.hpp"

namespace rngcount::test {
namespace {

constexpr std::string_view preamble = R"(#include <cstdint>
#include <cstring>
using u64 = std::uint64_t;
template <class T> __device__ T cut(double x) { return fabs(x) < 127 ? T(fabs(x)) : T(5); }
template <class T> __device__ T over(T a, T b) { return b == 0 || b == T(-1) ? a : T(a / b); }
template <class T> __device__ T rest(T a, T b) { return b == 0 || b == T(-1) ? a : T(a % b); }
template <class T> __device__ __noinline__ T apart(T a, T b) { return a < b ? b : a; }
template <class T> __device__ void mix(u64& hash, T value) {
  u64 bits = 0;
  if (value == value) memcpy(&bits, &value, sizeof value);
  hash = (hash ^ bits ^ hash >> 29) * 0x9e3779b97f4a7c15ull;
}
)";

constexpr std::array types{"int8_t",   "uint8_t", "int16_t",  "uint16_t", "int32_t",
                           "uint32_t", "int64_t", "uint64_t", "float",    "double"};
constexpr std::size_t integers = 8, array_size = 3;

class ProgramWriter {
 public:
  explicit ProgramWriter(u64 seed) : random_(seed) {}

  // A program whose draws do not vary can be unrolled, and any other is walked.
  std::string function(std::size_t number, bool draws_vary) {
    draws_vary_ = draws_vary;
    std::string body, ending;
    for (std::size_t type = 0; type < types.size(); ++type) {
      body += fmt::format("{0} v{1} = {2}, a{1}[{3}] = {{v{1}, {4}}};\n", types.at(type), type,
                          draw(type), array_size, constant(type));
      ending += fmt::format("mix(hash, v{0}); for (auto x : a{0}) mix(hash, x);\n", type);
    }
    // The result reads the first value of a variable, so that no program is constant.
    body += "u64 hash = v5;\n" + statements(8, 2);
    return fmt::format(
        "template <class State> __device__ u64 program{}(State* s) {{\n{}{}return "
        "hash >> 11;\n}}\n",
        number, body, ending);
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }
  const char* one_of(std::initializer_list<const char*> words) {
    return *(words.begin() + below(words.size()));
  }

  // Puts random text in the place of each letter after a $, from left to right: T is the type and N
  // its number; E is an expression of it, K a constant and D a draw; I is an integer, R a real, C a
  // condition, X an index and S some statements.
  std::string filled(std::string_view pattern, std::size_t type, int depth) {
    std::string text;
    for (std::size_t k = 0; k < pattern.size(); ++k) {
      if (pattern[k] != '$') {
        text += pattern[k];
        continue;
      }
      switch (pattern[++k]) {
        case 'T': text += types.at(type); break;
        case 'N': text += std::to_string(type); break;
        case 'E': text += expression(type, depth); break;
        case 'I': text += expression(below(integers), depth); break;
        case 'R': text += expression(integers + below(2), depth); break;
        case 'K': text += constant(type); break;
        case 'D': text += draw(type); break;
        case 'S': text += statements(1 + below(3), depth); break;
        case 'X': text += filled("uint8_t($I) % ", type, 0) + std::to_string(array_size); break;
        default: text += condition(depth);
      }
    }
    return text;
  }

  static std::string draw(std::size_t type) {
    if (type >= integers)
      return type == integers ? "8 * curand_uniform(s) - 3" : "curand_uniform_double(s) - 0.25";
    return fmt::format("{}(curand(s) * 0x100000193ull)", types.at(type));
  }

  std::string constant(std::size_t type) {
    return fmt::format("{}({})", types.at(type),
                       type >= integers ? one_of({"0", "1", "-2", "0.3", "1e-39", "3e38", "7.5"})
                                        : one_of({"0", "1", "3", "16", "-1", "-128", "255", "65535",
                                                  "0x80000000", "0xffff0000", "0x7fffffffffff"}));
  }

  std::string condition(int depth) {
    return filled(one_of({"($E < $E)", "($E >= $E)", "!($E <= $K)", "($E != $K)", "($I & 4)",
                          "($E > $E && ($I & 1))", "($E == $E || $I < $I)"}),
                  below(types.size()), depth);
  }

  std::string expression(std::size_t type, int depth) {
    if (depth <= 0) return below(5) == 0 ? constant(type) : fmt::format("v{}", type);
    const char* const pattern =
        below(4) == 0 ? one_of({"$I", "a$N[$X]", "$C ? $E : $E", "apart<$T>($E, $E)", "$C ? 1 : 0"})
        : type >= integers
            ? one_of({"$E + $E", "$E - $E", "$E * $E", "$E / $E", "sqrt(fabs($E))", "$R",
                      "fma($E, $E, $E)", "floor($E)", "rint($E)", "-$E", "fmin($E, $E) + $T(0)"})
            : one_of({"u64($E) + $E", "u64($E) - $E", "u64($E) * $E", "$E & $E", "$E | $E",
                      "$E ^ $E", "~$E", "$E >> ($I & 31)", "$E >> 7", "$E >> 16",
                      "u64($E) << ($I & 63)", "u64($E) << 16 | uint16_t($I)", "over<$T>($E, $E)",
                      "rest<$T>($E, $E)", "$E / 7", "$E % 10", "cut<$T>($R)"});
    return filled(fmt::format("$T({})", pattern), type, depth - 1);
  }

  std::string statements(std::size_t count, int depth) {
    std::string text;
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t type = below(types.size());
      if (depth == 0 || below(2) == 0) {
        text += draws_vary_ && below(4) == 0
                    ? filled("v$N = $D;\n", type, 0)
                    : filled(one_of({"v$N = $E;\n", "a$N[$X] = $E;\n"}), type, 2);
      } else if (draws_vary_ && below(4) == 0) {
        text += filled("while (curand(s) % 3 != 0) {\n$S}\n", type, depth - 1);
      } else {
        text += filled(
            one_of(
                {"if ($C) {\n$S}\n", "if ($C) {\n$S} else {\n$S}\n",
                 "for (int k = 0; k < 3; ++k) {\n$S if ($C) break;\n$S}\n",
                 "for (int k = $X; k < 3; ++k) {\nif ($C) continue;\n$S v$N = a$N[k];\n}\n",
                 "switch ($I & 7) {\ncase 0: $S case 3: $S break;\ncase 4: break;\ndefault: $S}\n",
                 "if ($C && $C && $C) return hash + uint32_t($I);\n"}),
            type, depth - 1);
      }
    }
    return text;
  }

  std::mt19937_64 random_;
  bool draws_vary_ = false;
};

// Writes the programs into a header.
Comparison random_programs(const Scratch& scratch, u64 seed, std::size_t count) {
  ProgramWriter writer(seed);
  std::string header(preamble);
  Comparison comparison;
  for (std::size_t k = 0; k < count; ++k) {
    header += writer.function(k, k % 2 == 1);
    comparison.expressions.push_back(fmt::format("program{}(&state)", k));
  }
  comparison.headers = {scratch.write("programs.cuh", header)};
  return comparison;
}

u64 chosen_seed() {
  const char* const seed = std::getenv("RNGCOUNT_TEST_SEED");
  return seed != nullptr ? std::stoull(seed) : 1;
}

}  // namespace

TEST_CASE("random programs give a host's bits", "[random]") {
  if (!has_nvcc()) return;
  const Scratch scratch;
  CAPTURE(chosen_seed());
  check_against_host(random_programs(scratch, chosen_seed(), 12));
}

TEST_CASE("draw prints a host's bits for random programs", "[random]") {
  if (!has_nvcc()) return;
  const Scratch scratch;
  Comparison programs = random_programs(scratch, ~chosen_seed(), 2);
  programs.generator = "mrg32k3a";
  const std::vector<std::vector<double>> wanted = programs.on_host();
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    for (const std::string& backend : backends()) {
      CAPTURE(chosen_seed(), k, backend);
      const Outcome drawn = answer(fmt::format("draw --backend {} --value '{}' {}", backend,
                                               programs.expressions[k], programs.options()));
      std::vector<double> got;
      for (const std::string& bits : drawn.column("bits"))
        got.push_back(static_cast<double>(std::stoull(bits, nullptr, 16)));
      CHECK(got == wanted[k]);
    }
  }
}

}  // namespace rngcount::test
