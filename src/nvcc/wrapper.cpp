#include "nvcc/wrapper.hpp"

#include <boost/tokenizer.hpp>
#include <filesystem>

#include "graph/walk.hpp"
#include "support/ascii.hpp"
#include "support/printable.hpp"

namespace rngcount::nvcc {
namespace {

// As results.cuh has them.
std::string_view marked_type(Type type) {
  return names("unsigned short", "int", "unsigned", "long long", "unsigned long long", "float",
               "double")
      .at(static_cast<std::size_t>(type));
}

std::string literal_of(Value value) {
  if (!is_real(value.type))
    return fmt::format("static_cast<{}>({}ul)", name(value.type), value.bits);
  const double x = value.to_double();
  const std::string size = std::isnan(x)   ? "NAN"
                           : std::isinf(x) ? "INFINITY"
                                           : fmt::format("{:a}", std::abs(x));
  return fmt::format("static_cast<{}>({}{})", name(value.type), std::signbit(x) ? "-" : "", size);
}

bool reads(const CppText& text, const char* name) { return text.short_draws.contains(name); }

// Whether this part or a later one mentions the state.
bool may_draw(const CppText& text, Slot first = Slot::where) {
  return std::ranges::any_of(
      text.parts, [&](const auto& part) { return part.first >= first && part.second.may_draw; });
}

std::string constants(const Question& question, const CppText& text, bool hides_constants) {
  std::string code;
  const auto add = std::back_inserter(code);
  const auto parameters = parameters_of(question, text, hides_constants);
  for (const Define& define : question.source.defines) {
    const std::optional<Value> value = text.defines.at(define.name);
    const auto parameter =
        std::ranges::find(parameters, define.name, &std::pair<std::string, Value>::first);
    if (parameter != parameters.end()) {
      fmt::format_to(add, "const {} {} = rngcount_thread.parameter<{}, {}>();\n", name(value->type),
                     define.name, marked_type(value->type), parameter - parameters.begin());
    } else if (value) {
      fmt::format_to(add, "constexpr auto {} = {};\n", define.name, literal_of(*value));
    } else {
      fmt::format_to(add, "using {} = {};\n", define.name, define.literal);
    }
  }
  for (int k = 0; const auto& table : question.source.tables)
    fmt::format_to(add, "auto* const {} = rngcount_thread.table<{}, {}>();\n", table->name,
                   name(table->type), k++);
  return code;
}

// `u` and `w` are two views of one draw, which is made before `d` and `z`.
std::string short_names(const Question& question, const CppText& text) {
  if (question.source.integrand) return "const double x = rngcount_thread.input<double, 0>();\n";
  std::string code;
  const std::vector<DrawKind> inputs = input_draws(text);
  const auto declare = [&](const char* short_name, Type type, DrawKind kind,
                           std::string_view call) {
    if (!reads(text, short_name)) return;
    const std::string input = fmt::format("rngcount_thread.input<{}, {}>()", name(type),
                                          std::ranges::find(inputs, kind) - inputs.begin());
    code += fmt::format("const {} {} = {};\n", name(type), short_name,
                        has_state(question) ? call : input);
  };
  declare("w", Type::u32, DrawKind::word,
          reads(text, "u") ? "[](auto copy) { return curand(&copy); }(state)" : "curand(&state)");
  declare("u", Type::f32, DrawKind::word, "curand_uniform(&state)");
  declare("d", Type::f64, DrawKind::uniform_double, "curand_uniform_double(&state)");
  declare("z", Type::f32, DrawKind::normal, "curand_normal(&state)");
  for (const auto& [short_name, value] :
       {std::pair("i", "rngcount_index"), std::pair("t", "rngcount_stream")}) {
    const bool is_taken =
        text.defines.contains(short_name) ||
        std::ranges::any_of(question.source.tables,
                            [name = short_name](const auto& table) { return table->name == name; });
    if (!is_taken) code += fmt::format("[[maybe_unused]] const long {} = {};\n", short_name, value);
  }
  return code;
}

// It opens a scope, in which the later parts lie. The compiler's messages name the option and its
// line.
std::string part_code(const CppText::Part& part, std::string_view start) {
  return fmt::format(
      "{{\n#line 1 \"{0}\"\n{1}\n#line {2} \"{0}\"\n{3}(\n#line {2} \"{0}\"\n{4}));\n", part.option,
      part.statements, 1 + std::ranges::count(part.statements, '\n'), start, part.expression);
}

std::string parts_code(const CppText& text) {
  const auto give = [](Slot slot, std::string_view as) {
    return fmt::format("rngcount_thread.give<{}>(rngcount_marks::{}", static_cast<int>(slot), as);
  };
  std::string code;
  for (const auto& [slot, part] : text.parts) {
    if (slot != Slot::where) {
      code += part_code(part, give(slot, slot == Slot::key ? "as_key" : "as_value"));
      continue;
    }
    code = part_code(part, "const bool rngcount_where = (static_cast<bool>") +
           give(slot, "as_value(rngcount_where));\n");
    // Every sample makes all the draws, as in the built-in language.
    if (text.parts.size() > 1 && !may_draw(text, Slot::key)) code += "if (rngcount_where) ";
  }
  return code + std::string(text.parts.size(), '}');
}

std::string include_line(const std::string& file) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error))
    throw UsageError("--include {}: {}; give the path of a header or a .cu file", printable(file),
                     error ? error.message() : "it is no file");
  const std::string path = std::filesystem::absolute(file).lexically_normal();
  const bool quotes = path.find('"') == path.npos;
  if (path.find_first_of(quotes ? "\n\r" : "\n\r>") != path.npos)
    throw UsageError("--include {}: C cannot include a file of that name; rename it",
                     printable(file));
  return quotes ? fmt::format("#include \"{}\"\n", path) : fmt::format("#include <{}>\n", path);
}

std::vector<std::string> words_of(const std::string& flags) {
  std::vector<std::string> words;
  for (const std::string& word :
       boost::tokenizer(flags, boost::escaped_list_separator<char>("", " \t\n", "'\""))) {
    // nvcc hands its arguments to a shell.
    if (word.find_first_of("$`\\;|&<>") != word.npos)
      throw UsageError(
          "--nvcc-flags: nvcc would let a shell read '{}'; put such a macro in a header, or give a "
          "folder with -I",
          printable(word));
    // Warnings are not shown, and one of them tells which short names a question reads.
    const bool is_passed_on =
        !words.empty() && words.back().find('=') == word.npos &&
        (words.back().starts_with("-X") || words.back().ends_with("-options"));
    if (!word.empty() && (is_passed_on || (word != "-w" && word != "--disable-warnings")))
      words.push_back(word);
  }
  return words;
}

// Takes the flags that name architectures out, and gives the first that they name, as "90".
std::string take_architecture(std::vector<std::string>& arguments) {
  std::string named;
  for (auto flag = arguments.begin(); flag != arguments.end();) {
    const std::string head = flag->substr(0, flag->find('='));
    if (!is_one_of(head, names("-arch", "--gpu-architecture", "-gencode", "--generate-code",
                               "-code", "--gpu-code"))) {
      ++flag;
      continue;
    }
    const auto last = head == *flag && flag + 1 != arguments.end() ? flag + 1 : flag;
    const std::size_t digits = last->find_first_of("0123456789");
    if (digits == last->npos)
      throw UsageError(
          "--nvcc-flags: the answer is for one architecture; name it, as in -arch=sm_80");
    if (named.empty()) named = last->substr(digits, last->find_first_of(",]", digits) - digits);
    flag = arguments.erase(flag, last + 1);
  }
  return named.empty() ? "90" : named;
}

}  // namespace

bool has_state(const Question& question) {
  const Library& library = library_of(question.layout);
  return !question.source.integrand && library.function.empty() && library.uses_curand;
}

CppText text_of(const Question& question) {
  CppText text = read_cpp(question.source);
  if (question.source.integrand && (may_draw(text) || !text.short_draws.empty()))
    throw UsageError("the integrand makes a random draw; write it in x alone");
  if (!has_state(question) && may_draw(text)) {
    throw UsageError(
        "--layout {} gives a sample its value and no cuRAND state; write the question in the "
        "short names, such as u",
        name(question.layout));
  }
  return text;
}

std::vector<DrawKind> input_draws(const CppText& text) {
  std::vector<DrawKind> draws;
  if (reads(text, "u") || reads(text, "w")) draws.push_back(DrawKind::word);
  if (reads(text, "d")) draws.push_back(DrawKind::uniform_double);
  if (reads(text, "z")) draws.push_back(DrawKind::normal);
  return draws;
}

std::vector<std::pair<std::string, Value>> parameters_of(const Question& question,
                                                         const CppText& text,
                                                         bool hides_constants) {
  std::vector<std::pair<std::string, Value>> parameters;
  for (const auto& [name, value] : text.defines) {
    if (value && (std::ranges::count(question.source.parameters, name) != 0 ||
                  (hides_constants && is_real(value->type))))
      parameters.emplace_back(name, *value);
  }
  return parameters;
}

std::string kernel_body(const Question& question, const CppText& text, bool hides_constants) {
  const char* const state =
      traits_of(has_state(question) ? question.generator : Generator{}).curand_state;
  return fmt::format(R"({{
rngcount_marks::Thread<{0}> rngcount_thread(rngcount_launch);
if (!rngcount_thread.has_samples()) return;
{0} {1};
long rngcount_index, rngcount_stream;
{2}#pragma unroll 1
do {{
rngcount_thread.begin({1}, rngcount_index, rngcount_stream);
#line 1 "the short names"
{3}bool rngcount_answered = false;
[&]() -> void {{
{4}
rngcount_answered = true;
}}();
#line 1 "the kernel round the question"
if (!rngcount_answered) rngcount_thread.give_nothing();
}} while (rngcount_thread.end({1}));
}}
)",
                     state, has_state(question) ? "state" : "rngcount_state",
                     constants(question, text, hides_constants), short_names(question, text),
                     parts_code(text));
}

std::string kernel_file(std::string_view prelude, const Options& options,
                        std::span<const std::string> bodies) {
  std::string file = fmt::format("#include \"{}\"\n#include \"nvcc/results.cuh\"\n", prelude);
  // These take long to compile, so they are included only where a question seems to need them.
  for (const auto& [word, header] :
       {std::pair("half", "cuda_fp16.h"), std::pair("bf", "cuda_bf16.h"),
        std::pair("std::", "limits"), std::pair("std::", "algorithm"),
        std::pair("CUDART_", "math_constants.h")}) {
    if (std::ranges::any_of(bodies, [part = word](const std::string& body) {
          return body.find(part) != body.npos;
        }))
      file += fmt::format("#include <{}>\n", header);
  }
  for (const std::string& include : options.includes) file += include_line(include);
  file += "#pragma nv_diag_warning 177\n";
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    file += fmt::format(
        "#line 1 \"the kernel round the question\"\nextern \"C\" __global__ void "
        "rngcount_question_{}(rngcount_marks::Launch rngcount_launch) {}",
        k, bodies[k]);
  }
  return file;
}

std::vector<std::string> arguments_of(const Options& options, bool fmad) {
  std::vector<std::string> arguments = words_of(options.flags);
  const auto unless_given = [&](std::string_view flag,
                                std::initializer_list<std::string_view> spellings) {
    for (const std::string_view spelling : spellings) {
      if (std::ranges::any_of(
              arguments, [&](const std::string& given) { return given.starts_with(spelling); }))
        return;
    }
    arguments.emplace_back(flag);
  };
  unless_given("-std=c++17", {"-std", "--std"});
  unless_given("--expt-relaxed-constexpr", {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr"});
  // For a virtual architecture, nvcc spends no time on machine code.
  const std::string architecture = take_architecture(arguments);
  arguments.push_back("-arch=compute_" + architecture);
  if (!fmad) arguments.emplace_back("--fmad=false");
  for (const std::string& folder : options.folders) arguments.push_back("-I" + folder);
  return arguments;
}

bool allows_fusing(std::span<const std::string> arguments) {
  bool allows = true;
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const std::string& flag = arguments[k];
    if (!flag.starts_with("-fmad") && !flag.starts_with("--fmad")) continue;
    allows = !(flag.ends_with("fmad") && k + 1 < arguments.size() ? arguments[k + 1] : flag)
                  .ends_with("false");
  }
  return allows;
}

}  // namespace rngcount::nvcc
