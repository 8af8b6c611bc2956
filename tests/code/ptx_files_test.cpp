// Functions and kernels of --ptx files, against the same arithmetic in the built-in language.
#include "code/oracle.hpp"
#include "toolchain/compilers.hpp"

namespace rngcount::test {
namespace {

// As Triton writes it: untyped registers, and accesses under a predicate.
constexpr std::string_view untyped_kernel = R"(.version 8.4
.target sm_90a
.address_size 64
.visible .entry to_uniform(.param .u64 .ptr .global .align 1 in, .param .u64 .ptr .global .align 1 out)
.reqntid 32, 1, 1
{
  .reg .pred %p<3>;
  .reg .b32 %r<9>;
  .reg .b64 %rd<3>;
  ld.param.b64 %rd1, [in];
  ld.param.b64 %rd2, [out];
  // begin inline asm
  mov.u32 %r1, 0x0;
  ld.global.b32 { %r1 }, [ %rd1 + 0 ];
  // end inline asm
  shr.s32 %r2, %r1, 31;
  xor.b32 %r3, %r2, %r1;
  cvt.rn.f32.s32 %r4, %r3;
  mul.f32 %r5, %r4, 0f2FFFFFFF;
  mov.u32 %r6, %tid.x;
  and.b32 %r7, %r6, 31;
  setp.eq.b32 %p1, %r7, 0;
  @%p1 st.global.b32 [ %rd2 + 0 ], { %r5 };
  ret;
}
)";

void check_alike(const std::string& file, const std::string& call, const std::string& plain) {
  for (const std::string& backend : backends()) {
    CAPTURE(call, backend);
    const std::string draw = fmt::format("draw --n 200 --backend {} --value ", backend);
    CHECK(answer(fmt::format("{}'{}' --ptx {}", draw, call, file)).column("bits") ==
          answer(fmt::format("{}'{}'", draw, plain)).column("bits"));
  }
}

}  // namespace

TEST_CASE("a kernel with untyped registers can be called and proved of", "[ptx]") {
  const Scratch scratch;
  const std::string file = scratch.write("kernel.ptx", untyped_kernel);
  check_alike(file, "to_uniform(w)", "((int)w < 0 ? ~(int)w : (int)w) * 0x1.fffffep-32f");
  const Outcome outcome =
      answer("exact --where 'to_uniform(w) >= 1' --where 'to_uniform(w) == 0' --ptx " + file);
  CHECK(outcome.rows.at(0)["verdict"] == "never");
  CHECK(outcome.rows.at(1)["words"] == "2");
  CHECK_THAT(outcome.rows.at(0)["compiler"], mentions("as it stands"));
}

TEST_CASE("a real that is only chosen stays a real", "[ptx]") {
  const Scratch scratch;
  std::string text(untyped_kernel);
  text.insert(text.find("mov.u32 %r6"),
              "setp.lt.s32 %p2, %r1, 0; selp.f32 %r8, 0f3F800000, 0f40000000, %p2;\n");
  text.replace(text.find("{ %r5 }"), 7, "{ %r8 }");
  check_alike(scratch.write("kernel.ptx", text), "to_uniform(w) * 2", "(int)w < 0 ? 2.f : 4.f");
}

TEST_CASE("each comparison of reals tells less, equal, greater and unordered apart", "[ptx]") {
  // Whether it holds for 0, 1, 2 and a NaN, each against 1.
  const std::pair<std::string_view, std::string_view> comparisons[] = {
      {"eq", "0100"},  {"ne", "1010"},  {"lt", "1000"},  {"le", "1100"},  {"gt", "0010"},
      {"ge", "0110"},  {"num", "1110"}, {"equ", "0101"}, {"neu", "1011"}, {"ltu", "1001"},
      {"leu", "1101"}, {"gtu", "0011"}, {"geu", "0111"}, {"nan", "0001"}};
  const Scratch scratch;
  for (const auto& [suffix, holds] : comparisons) {
    const std::string file = scratch.write("compare.ptx", fmt::format(R"(.version 8.4
.target sm_90
.address_size 64
.visible .func (.param .b32 out) against_one(.param .b32 in)
{{
  .reg .pred %p;
  .reg .f32 %f<2>;
  ld.param.f32 %f0, [in];
  setp.{}.f32 %p, %f0, 0f3F800000;
  selp.f32 %f1, 0f3F800000, 0f00000000, %p;
  st.param.f32 [out], %f1;
  ret;
}}
)",
                                                                      suffix));
    const Outcome outcome = answer(
        "draw --n 4 --value 'against_one(i < 3 ? (float)i : NAN) != 0 ? 1 : 0' --ptx " + file);
    CAPTURE(suffix);
    CHECK(fmt::to_string(fmt::join(outcome.column("value"), "")) == holds);
  }
}

TEST_CASE("a PTX file may have a byte-order mark and any line ends", "[ptx]") {
  const Scratch scratch;
  std::string text = "\xEF\xBB\xBF" + std::string(untyped_kernel);
  std::ranges::replace(text, '\n', '\r');
  CHECK(
      run("exact -q --where 'to_uniform(w) == 0' --ptx " + scratch.write("kernel.ptx", text)).out ==
      "2\n");
}

TEST_CASE("a bad PTX file is refused with its line", "[ptx]") {
  const Scratch scratch;
  std::string text(untyped_kernel);
  text.replace(text.find("xor.b32"), 3, "zap");
  const std::pair<std::string, std::string> files[] = {
      {scratch.write("odd.ptx", text), "odd.ptx:17: the PTX instruction 'zap.b32'"},
      {scratch.write("cut.ptx", untyped_kernel.substr(0, 300)), "cut.ptx"},
      {scratch.path("absent.ptx"), "cannot be read"}};
  for (const auto& [file, message] : files) {
    const Outcome outcome = run("count --where 'to_uniform(w) == 0' --ptx " + file);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, mentions(message));
  }
}

TEST_CASE("the functions and kernels that nvcc makes can be called by name", "[ptx]") {
  if (!has_nvcc()) return;
  const Compilation made = run_nvcc(R"(
namespace lib { __device__ float mixed(float x, int k) { return x * k + 0.5f; } }
extern "C" __device__ double third(double x) { return x / 3; }
__device__ unsigned long long folded(unsigned a, long b) { for (int k = 0; k < 5; ++k) b = b * 3 + a; return b; }
__device__ float of_lane(float x) { return threadIdx.x == 3 ? 2 : x; }
__device__ unsigned bits(float x) { return __float_as_uint(x * 2); }
__device__ bool is_small(float x) { return x < 0.25f; }
__global__ void spread(const float* a, const unsigned* b, double* out) { *out = *a < 0.5f ? *b : -1.0; }
)",
                                    {"-ptx", "-rdc=true", "-arch=compute_90"});
  INFO(made.messages);
  const Scratch scratch;
  const std::string file = scratch.write("made.ptx", made.output.value());
  check_alike(file, "mixed(u, 3)", "fmaf(u, 3.f, 0.5f)");
  check_alike(file, "third(d)", "d / 3");
  check_alike(file, "(unsigned)bits(u)", "__float_as_uint(u * 2)");
  check_alike(file, "(long)folded(w, i)", "243 * i + 121l * w");
  check_alike(file, "(int)is_small(u) ? 3 : 4", "u < 0.25f ? 3 : 4");
  check_alike(file, "spread(u, w)", "u < 0.5f ? w : -1.0");
  CHECK_THAT(run("exact --where 'of_lane(u) == 2' --ptx " + file).err,
             mentions("reads more than its arguments"));
}

}  // namespace rngcount::test
