// Faults, refusals and bad input: each names its cause, and nothing is skipped.
#include <cstdlib>
#include <fstream>

#include "code/oracle.hpp"

namespace rngcount::test {
namespace {

// "faulty.cuh:12", for the line that ends in this comment.
std::string place_of(const std::string& comment) {
  std::ifstream file(code_path("faulty.cuh"));
  int number = 1;
  for (std::string line; std::getline(file, line) && !line.ends_with("// " + comment);) ++number;
  return fmt::format("faulty.cuh:{}", number);
}

std::string refusal(const std::string& line) {
  const Outcome outcome = run(line);
  CAPTURE(line, outcome.out, outcome.err);
  CHECK(outcome.status == 2);
  return outcome.err;
}

std::string asking(const std::string& where) {
  return fmt::format("count --n 5000 --grid 3x7 --where '{}' {} {}", where, including("faulty.cuh"),
                     nvcc_flags());
}

// Hides nvcc while it lives.
class WithoutNvcc {
 public:
  WithoutNvcc() {
    if (const char* const named = std::getenv("CUDACXX")) named_ = named;
    setenv("CUDACXX", "/nonexistent", 1);
  }
  WithoutNvcc(const WithoutNvcc&) = delete;
  WithoutNvcc& operator=(const WithoutNvcc&) = delete;
  ~WithoutNvcc() { setenv("CUDACXX", named_.c_str(), 1); }

 private:
  std::string named_;
};

}  // namespace

TEST_CASE("a fault names its first sample and its line, unrolled or walked", "[errors]") {
  if (!has_nvcc()) return;
  struct Case {
    const char *call, *comment, *what;
    int sample;
  };
  constexpr Case cases[] = {
      {"past_table(weights, i / 10)", "past a table", "weights at an index outside 0 to 100", 1010},
      {"past_constant(4 - i / 100)", "past a constant", "(it is -1)", 500},
      {"read_past_local(w, i / 100)", "read past a local array", "outside 0 to 3", 400},
      {"write_past_local(w, i / 100)", "write past a local array", "writes a local array", 600},
      {"asserted(i / 777)", "an assert", "assert", 777}};
  for (const auto& [call, comment, what, sample] : cases) {
    for (const std::string& backend : backends()) {
      for (const char* const walk : {"", " + endless(&state, false)"}) {
        CHECK_THAT(refusal(asking(fmt::format("{}{} == 1", call, walk)) + "--backend " + backend +
                           (call == cases[0].call ? with_weights() : "")),
                   mentions(fmt::format("at sample {} ", sample)) &&
                       mentions(place_of(comment) + " ") && mentions(what));
      }
    }
  }
}

TEST_CASE("an endless loop and a state that was never set up are faults", "[errors]") {
  if (!has_nvcc()) return;
  for (const std::string& backend : backends()) {
    CHECK_THAT(refusal(asking("endless(&state, i >= 100) > 3") + "--backend " + backend),
               mentions("at sample 100 ") && mentions(place_of("an endless loop")) &&
                   mentions("2^24 steps"));
    CHECK_THAT(refusal(asking("from_unset_state() > 0.5f") + "--backend " + backend),
               mentions(place_of("an unset state")) && mentions("does not come from `state`"));
  }
}

TEST_CASE("what one thread cannot model is refused by name and line", "[errors]") {
  if (!has_nvcc()) return;
  const std::pair<std::string, std::string> cases[] = {
      {"through_shared(u)", "shared memory"}, {"from_neighbour(u)", "a warp operation"},
      {"counted(w)", "an atomic operation"},  {"after_barrier(w)", "a barrier"},
      {"stored(w)", "a write to total"},      {"from_other_state(t)", "does not come from `state`"},
      {"reseeded(i)", "curand_init inside"},  {"slept(w)", "'nanosleep.u32' is unknown"}};
  for (const auto& [call, name] : cases)
    CHECK_THAT(refusal(asking(call + " > 0.5f")), mentions(name) && mentions(place_of(name) + ":"));
}

TEST_CASE("a refusal inside a header of the toolkit names the line that called it", "[errors]") {
  if (!has_nvcc()) return;
  const Scratch scratch;
  const std::string header = scratch.write("add.cuh", R"(#include <cuda/atomic>
__device__ int total = 1;
__device__ int added() { return cuda::atomic_ref<int>(total).fetch_add(1); })");
  CHECK_THAT(refusal("count --where 'added() > w' --include " + header + nvcc_flags()),
             mentions("add.cuh:3:"));
}

TEST_CASE("exact proves nothing of code from the default grid", "[errors]") {
  if (!has_nvcc()) return;
  for (const std::string where : {"threadIdx.x >= 64", "blockDim.x == 256"})
    CHECK_THAT(refusal("exact --where '" + where + " && u < 0.5f'"), mentions("in the grid"));
}

TEST_CASE("a flag that nvcc is to hand on stays with its option", "[errors]") {
  if (!has_nvcc()) return;
  CHECK(run("count -q --n 9 --where 'i < M'" + nvcc_flags("-Xptxas -w -DM=4")).out == "4\n");
}

TEST_CASE("a checkpoint is not resumed once the type of its value has changed", "[errors]") {
  if (!has_nvcc()) return;
  const Scratch scratch;
  const auto tally = [&](const std::string& type) {
    return fmt::format("tally --n 9 --value 'T(w)' --include {} --checkpoint {}",
                       scratch.write("type.cuh", "using T = " + type + ";"), scratch.path("saved"));
  };
  CHECK(run(tally("int")).status == 0);
  CHECK_THAT(refusal(tally("unsigned")), mentions("compiled code differs"));
}

TEST_CASE("nvcc's errors are shown, and a state of the wrong type names --gen", "[errors]") {
  if (!has_nvcc()) return;
  const Scratch scratch;
  CHECK_THAT(
      refusal("count --where 'u < 1' --include " + scratch.write("bad.cuh", "\nint x = y;\n")),
      mentions("bad.cuh(2)") && mentions("\"y\" is undefined"));
  CHECK_THAT(refusal("count --where 'pick(weights, 100, &state) == 100'" + including("pick.cuh") +
                     with_weights()),
             mentions("give --gen xorwow."));
  CHECK_THAT(refusal("count --where 'u < 1' --include " + scratch.path("absent.cuh")),
             mentions("absent.cuh") && mentions("give the path"));
  CHECK_THAT(refusal("count --include " + scratch.path("absent.cuh")), mentions("absent.cuh"));
  CHECK_THAT(refusal("tally --nvcc --key u"), mentions("must be an integer"));
}

TEST_CASE("no shell reads a file's name or a flag", "[errors]") {
  if (!has_nvcc()) return;
  const Scratch scratch;
  const std::string made = "made-by-a-shell",
                    odd = "a b;$(touch made-by-a-shell)`touch made-by-a-shell`,\"&";
  std::filesystem::create_directory(scratch.path(odd));
  scratch.write(odd + "/inner.cuh", "constexpr int seven = 7;\n");
  const std::string header = scratch.write(odd + ".cuh", "#include <inner.cuh>\n");
  CHECK(answer(fmt::format("count --n 100 --where 'i < seven + MORE' --include '{}' -I '{}' {}",
                           header, scratch.path(odd), nvcc_flags("-DMORE=2")))
            .row()["count"] == "9");
  for (const char* const flag : {"-DX=$(touch made-by-a-shell)", "-DX=`touch made-by-a-shell`",
                                 "-DX=1;touch made-by-a-shell", "-DX=1 >made-by-a-shell"})
    CHECK_THAT(refusal("count --where 'u < 1'" + nvcc_flags(flag)), mentions("shell"));
  CHECK(!std::filesystem::remove(made));
}

TEST_CASE("a slip is refused, and never handed to nvcc", "[errors]") {
  const WithoutNvcc hidden;
  const std::pair<std::string, std::string> slips[] = {
      {"w < 2^20", "exclusive or"}, {"w // 65536 == 3", "comment"}, {"0 < u < 0.5f", "&&"}};
  for (const auto& [slip, remedy] : slips) {
    for (const char* const before : {"--where '", "--nvcc --where '", "--where 'for (;0;) {} "})
      CHECK_THAT(refusal(fmt::format("count {}{}'", before, slip)),
                 mentions(remedy) && !mentions("nvcc"));
  }
  CHECK_THAT(refusal("count --where 'curand(&a) == curand(&b)'"), !mentions("needs nvcc"));
  CHECK_THAT(refusal("count --where 'lgof(u) > 1'"), mentions("logf") && !mentions("needs nvcc"));
}

TEST_CASE("without nvcc, the message says what needs it and how to get it", "[errors]") {
  const WithoutNvcc hidden;
  const std::pair<std::string, std::string> needs[] = {
      {"--where 'int k = 0; while (k < 3) ++k; k == 3'", "'while' in --where"},
      {"--where 'curand_poisson(&state, 2.0) > 3'", "'curand_poisson' in --where"},
      {"-D T=float --where 'T(u) < 1'", "-D T"},
      {"--where 'u < 1'" + including("pick.cuh"), "your own code"}};
  for (const auto& [options, reason] : needs)
    CHECK_THAT(refusal("count " + options),
               mentions(reason + " needs nvcc") && mentions("CUDACXX"));
  CHECK(run("count --n 100 --param g=2 --where 'i < g' -q").out == "2\n");
}

TEST_CASE("a question that may give no answer is refused, and a reference goes to nvcc",
          "[errors]") {
  if (!has_nvcc()) return;
  const std::string nvcc = " --n 100 " + nvcc_flags();
  for (const char* line : {"count --where 'for (;;); u > 1'", "draw --value 'modf(u, 0)'",
                           "exact --where '__builtin_unreachable(); u > 1'",
                           "tally --key 'w % 2' --value 'return; u'"})
    CHECK_THAT(refusal(line + nvcc), mentions("no sample reaches the last expression"));
  CHECK_THAT(refusal("draw --value 'if (i == 7) return; u'" + nvcc),
             mentions("sample 7") && mentions("returns before its last expression"));
  CHECK(run("tally -D N=0 --where 'w < N' --value u --fields count" + nvcc).err.empty());
  CHECK(run("count -q --n 100 --where 'float x = u; float& y = x; y < 2'").out == "100\n");
}

}  // namespace rngcount::test
