// Compiling needs no GPU, so this much of the generated code is checked everywhere.
#include "gpu/nvrtc.hpp"

#include "common/catch.hpp"
#include "gpu/constant_doubles.hpp"
#include "gpu/formulas.hpp"
#include "gpu/generator_kernels.hpp"
#include "gpu/kernels/symbols.hpp"
#include "gpu/program_source.hpp"
#include "gpu/survey.hpp"
#include "lang/compile.hpp"
#include "nvcc/front_end.hpp"
#include "toolchain/compilers.hpp"

namespace rngcount::test {
namespace {

struct Case {
  Ask ask;
  Source source;
  Generator generator;
  u64 offset;
};

std::vector<Case> cases() {
  const auto table = std::make_shared<Table>(Table{"k", Type::f64, std::vector<u64>(100)});
  return {{Ask::count,
           {.where = "float x = curand_uniform(); x * x + u * u <= 1"},
           generator_of<Philox>,
           1},
          {Ask::list, {.where = "z > 5", .value = "z"}, generator_of<Xorwow>, 0},
          {Ask::store, {.value = "w + u + d + i + t"}, generator_of<Mrg32k3a>, 0},
          {Ask::group,
           {.key = "w % 7", .value = "k[w >> 25]", .tables = {table}},
           generator_of<Philox>,
           0},
          {Ask::group, {.key = "(long)w * i"}, generator_of<Xorwow>, 0},
          {Ask::sum, {.value = "i * 0.5"}, generator_of<Philox>, 0}};
}

Job job_for(const Case& each) {
  const Lattice lattice{.streams = 12288};
  return {each.generator,
          {.offset = each.offset},
          lattice,
          lower(formula_for(each.ask, each.source), each.generator)};
}

bool is_machine_code(const std::string& image) { return image.starts_with("\177ELF"); }

}  // namespace

TEST_CASE("every kind of fast kernel compiles, for a compute card and for a small one") {
  gpu::Device device{.architecture = 90, .shared_memory = 227 << 10, .fast_fp64 = true};
  for (const Case& each : cases()) {
    const Job job = job_for(each);
    const gpu::KernelSource source = gpu::source_of(job, device);
    CHECK(source.shared_bytes <= device.shared_memory);
    CHECK(is_machine_code(gpu::compile_module(source.text, device.architecture)));
    device = device.fast_fp64
                 ? gpu::Device{.architecture = 75, .shared_memory = 64 << 10}
                 : gpu::Device{.architecture = 90, .shared_memory = 227 << 10, .fast_fp64 = true};
  }
}

TEST_CASE("brief jobs share a kernel, unless a math function could tell their constants apart") {
  const gpu::Device device{.architecture = 90, .multiprocessors = 100};
  const auto source_for = [&](const std::string& where, double samples = 1e6) {
    Job job = job_for({Ask::count, {.where = where}, generator_of<Philox>, 0});
    job.likely_samples = samples;
    return gpu::source_of(job, device);
  };
  const gpu::KernelSource seven = source_for("logf(u) < -7"), nine = source_for("logf(u) < -9");
  CHECK(seven.text == nine.text);
  CHECK(seven.constants == std::vector{Value(-7.0F).bits});
  CHECK(nine.constants == std::vector{Value(-9.0F).bits});
  CHECK(is_machine_code(gpu::compile_module(seven.text, 90)));
  CHECK(source_for("logf(u) < -7", 1e12).constants.empty());
  CHECK(source_for("powf(u, 3) < 0.1f").text != source_for("powf(u, 5) < 0.1f").text);
}

TEST_CASE("light programs go in passes, and rare ones take candidates") {
  const gpu::Device device{.architecture = 90, .shared_memory = 227 << 10, .fast_fp64 = true};
  const auto source_for = [&](const char* where, Generator generator, u64 offset = 0) {
    return gpu::source_of(job_for({Ask::count, {.where = where}, generator, offset}), device);
  };
  const gpu::KernelSource light = source_for("u < curand_uniform()", generator_of<Philox>, 2);
  CHECK(light.feed == gpu::Feed::passes);
  CHECK(is_machine_code(gpu::compile_module(light.text, 90)));
  CHECK(source_for("u < curand_uniform()", generator_of<Philox>, 1).feed == gpu::Feed::lanes);
  for (const Generator generator : {generator_of<Philox>, generator_of<Xorwow>}) {
    const gpu::KernelSource rare = source_for("z > 5.1f", generator);
    CHECK(rare.feed == gpu::Feed::candidates);
    CHECK(is_machine_code(gpu::compile_module(rare.text, 90)));
    CHECK(source_for("z > 4", generator).feed == gpu::Feed::lanes);
  }
}

TEST_CASE("only doubles that no instruction can hold go to constant memory, each once") {
  const auto literal = [](const char* bits) {
    return fmt::format("ops::from_bits<double>({});", bits);
  };
  const std::string tenth = literal("0x3fb999999999999aul"), one = literal("0x3ff0000000000000ul");
  CHECK(gpu::with_doubles_in_constant_memory(one) == one);
  CHECK(gpu::with_doubles_in_constant_memory(tenth + one + tenth) ==
        "__constant__ unsigned long doubles[] = {0x3fb999999999999aul};\n" + literal("doubles[0]") +
            one + literal("doubles[0]"));
}

TEST_CASE("every generator's sources compile") {
  const Generator generator = GENERATE(from_range(every<Generator>()));
  const gpu::Device device{.architecture = 90, .fast_fp64 = GENERATE(false, true)};
  const Job job = job_for({Ask::count, {.where = "u < curand_uniform()"}, generator, 1});
  CHECK(is_machine_code(gpu::compile_module(gpu::source_of(job, device).text, 90)));
}

TEST_CASE("the reference kernel compiles against cuRAND's headers, or is refused") {
  const Generator generator = GENERATE(from_range(every<Generator>()));
  Job job = job_for({Ask::store, {.value = "w + u + d + i + t"}, generator, 0});
  job.kernel = Kernel::reference;
  if (traits_of(generator).curand_state == nullptr) {
    CHECK_THROWS_WITH(gpu::source_of(job, {}), mentions("cuRAND has no"));
    CHECK_THROWS_WITH(gpu::reference_symbol(generator), mentions("cuRAND has no"));
    return;
  }
  const std::string source = gpu::source_of(job, {}).text;
  CHECK_THAT(source, mentions("curand_uniform_double(state)"));
  CHECK(is_machine_code(gpu::compile_module(source, 80)));
}

TEST_CASE("the walk of each generator compiles, with every kind of output") {
  REQUIRE(find_nvcc());
  const std::string loop =
      "auto copy = state; float x[4] = {}; while (curand_uniform(&state) > 0.5f) x[curand(&copy) % "
      "4] += __expf(z); ";
  std::vector<nvcc::Question> questions;
  for (const Generator generator : curand_generators())
    questions.push_back(
        {{.where = loop + "x[i % 4] > 1", .key = "w % 9", .value = "x[1] * 2"}, {}, generator});
  const nvcc::FrontEnd front_end({.flags = "--use_fast_math"}, questions, {});
  for (std::size_t k = 0; k < questions.size(); ++k) {
    Program program = front_end.program(k);
    const NodeId where = *program.where, value = program.graph.cast(*program.value, Type::f64);
    const Outputs outputs{
        {where}, {value}, {{where, *program.key, value}}, {{where, value}}, value};
    Evaluation evaluation = lower(formula_of(program, outputs), questions[k].generator);
    evaluation.walk = program.compiled->walk.value();
    const Job job{questions[k].generator,
                  {},
                  {.streams = 12288},
                  evaluation,
                  k == 0 ? Kernel::reference : Kernel::fast};
    CHECK(is_machine_code(gpu::compile_module(
        gpu::source_of(job, {.architecture = 90, .shared_memory = 227 << 10}).text,
        k == 1 ? 75 : 90)));
  }
}

TEST_CASE("the plain kernel of compiled code compiles in the user's dialect, without a warning") {
  REQUIRE(find_nvcc());
  const std::vector<nvcc::Question> questions{
      {{.where = "while (curand_uniform(&state) > 0.5f) {} i > 1", .value = "z"},
       {},
       curand_generators()[0]}};
  const nvcc::FrontEnd front_end({.flags = "-std=c++17"}, questions, {.reference = true});
  Walk::Reference plain = front_end.program(0).compiled->walk.value().reference.value();
  plain.arguments.insert(plain.arguments.end(), {"-cubin", "-code=sm_90"});
  const auto [image, messages, path] = run_nvcc(plain.source, plain.arguments);
  CHECK(messages.empty());
  CHECK(is_machine_code(image.value_or(messages)));
}

TEST_CASE("a long chain of integers that each use the last twice compiles") {
  Formula formula{.draws = {DrawKind::word}};
  Graph& graph = formula.graph;
  NodeId hash = graph.cast(graph.leaf(Op::index, Type::i64), Type::u32);
  for (u32 k = 0; k < 100; ++k) {
    const NodeId is_small = graph.apply(Op::less, {hash, graph.constant(1000 * k + 1)});
    hash = graph.select(is_small, graph.apply(Op::multiply, {hash, hash}),
                        graph.apply(Op::add, {hash, graph.constant(k + 1)}));
  }
  formula.outputs.counted = {graph.apply(Op::less, {hash, graph.leaf(Op::draw, Type::u32)})};
  const Job job{Generator{}, {}, {.streams = 12288}, lower(formula, Generator{})};
  CHECK(is_machine_code(gpu::compile_module(gpu::source_of(job, {}).text, 90)));
}

TEST_CASE("a card newer than the compiler gets PTX") {
  const Job job = job_for(cases()[5]);
  const std::string source = gpu::source_of(job, {}).text;
  CHECK_THAT(gpu::compile_module(source, 9990), mentions(".entry kernel"));
}

TEST_CASE("a card that is too old for the kernels counts as no GPU") {
  const gpu::Device pascal{0, "Tesla P100", 60}, turing{1, "Tesla T4", 75};
  const gpu::Survey old = gpu::survey_of({pascal});
  CHECK(old.devices.empty());
  CHECK(old.problem.starts_with("Tesla P100 is sm_60"));
  const gpu::Survey mixed = gpu::survey_of({pascal, turing});
  CHECK(mixed.devices.size() == 2);
  CHECK(mixed.problem.empty());
}

// With the default shape, which a fault of nvcc 12.0 can leave it, Philox's filter loops without
// end.
TEST_CASE("the wide filters keep their launch shapes with any nvcc") {
  const auto shape_of = [](Generator generator) {
    return gpu::kernels_for(generator, {{}, 12288, true, true}).wide.value().shape;
  };
  CHECK(shape_of(generator_of<Philox>).by_blocks);
  CHECK(shape_of(generator_of<Philox>).step_multiple == 2);
  CHECK(shape_of(generator_of<Mrg32k3a>).step_multiple == 8);
  CHECK(shape_of(generator_of<Xorwow>).thread_lanes == 32);
}

}  // namespace rngcount::test
