#include "nvcc/front_end.hpp"

#include <fmt/ranges.h>

#include <filesystem>
#include <future>
#include <sstream>

#include "library/lower.hpp"
#include "ptx/source.hpp"
#include "ptx/translate.hpp"
#include "support/ascii.hpp"
#include "support/printable.hpp"
#include "support/symbols.hpp"
#include "toolchain/compilers.hpp"

namespace rngcount::nvcc {
namespace {

// NVRTC takes about a second for each 5,000 nodes of a graph, and far less for the same loops.
constexpr std::size_t most_quick_nodes = 2500;

namespace fs = std::filesystem;

// Thrust's headers lie some folders below cuda_runtime.h.
bool is_in_toolkit(const fs::path& file) {
  return file.has_relative_path() &&
         (fs::exists(file.parent_path() / "cuda_runtime.h") || is_in_toolkit(file.parent_path()));
}

// Files are named from the working folder, as the user named them. The toolkit's and the system's
// are put in angle brackets.
void name_files(ptx::Module& module, const std::string& wrapper) {
  const std::string here = fs::current_path() / "";
  for (auto& [number, file] : module.files) {
    const fs::path path = fs::path(file).lexically_normal();
    const bool is_system = number == 0 || file == wrapper || file.starts_with("/usr/include/") ||
                           file.find("-linux/include/") != file.npos ||
                           file.find("/include/c++/") != file.npos || is_in_toolkit(path);
    const bool is_ours =
        path.filename().string().starts_with("the ") && path.filename() != "the integrand";
    file = is_system || is_ours ? fmt::format("<{}>", path.filename().string())
           : !fs::exists(path) && !path.has_extension() ? path.filename().string()
           : path.string().starts_with(here)            ? path.string().substr(here.size())
                                                        : path.string();
  }
}

}  // namespace

FrontEnd::FrontEnd(Options options, std::vector<Question> questions, Needs needs)
    : options_(std::move(options)),
      questions_(std::move(questions)),
      needs_(needs),
      arguments_(arguments_of(options_, questions_.at(0).source.flags.fmad)) {
  for (const Question& question : questions_) texts_.push_back(text_of(question));
  std::string messages, open_messages;
  do {
    auto open = std::async(std::launch::async, [&]() -> std::optional<Kernels> {
      if (!needs_.bounds || !allows_fusing(arguments_)) return std::nullopt;
      std::optional<Kernels> kernels = compile(true, true, open_messages);
      // The question may need its constants at compile time.
      const bool hid_some = parameters_of(questions_[0], texts_[0], true) !=
                            parameters_of(questions_[0], texts_[0], false);
      return kernels || !hid_some ? kernels : compile(true, false, open_messages);
    });
    counted_ = compile(false, false, messages);
    open_ = open.get();
  } while (forget_unread_names(messages));
  if (!counted_) refuse(messages);
  if (!open_ && needs_.bounds && allows_fusing(arguments_)) refuse(open_messages);
  read_declarations();
}

// PTX keeps an array as bytes, so nvcc is asked for the type of each that a table may fill.
void FrontEnd::read_declarations() {
  std::vector<std::string> filled;
  std::string probes;
  for (const auto& global : counted_->module.globals) {
    // Nothing outside a function can name its static variables.
    if (global.first.find("_ZZ") != global.first.npos ||
        std::ranges::none_of(questions_[0].source.tables,
                             [&](const auto& table) { return ptx::fills(*table, global.second); }))
      continue;
    filled.push_back(name_in_source(global.first));
    probes += fmt::format(
        "__device__ unsigned rngcount_declaration_{} = "
        "rngcount_marks::declaration<decltype(({}))>;\n",
        filled.size(), filled.back());
  }
  if (filled.empty()) return;
  std::vector<std::string> arguments = arguments_;
  arguments.emplace_back("-ptx");
  Compilation made =
      run_nvcc(kernel_file("library/curand_marks.cuh", options_, {}) + probes, arguments);
  if (!made.output) refuse(made.messages);
  const ptx::Module module = ptx::read_module(std::move(*made.output), "nvcc's PTX");
  for (std::size_t k = 0; const std::string& name : filled) {
    const std::vector<ptx::Operand> values =
        ptx::initial_values(module.globals.at(fmt::format("rngcount_declaration_{}", ++k)));
    const u32 bits = values.empty() ? 0 : low_half(values[0].number);
    declarations_[name] = {static_cast<ptx::Declaration::Kind>(bits & 255), bits >> 8 & 255,
                           bits >> 16 != 0};
  }
}

ptx::Declaration FrontEnd::declaration_of(const std::string& symbol) const {
  const auto found = declarations_.find(name_in_source(symbol));
  return found != declarations_.end() ? found->second : ptx::Declaration{};
}

std::optional<FrontEnd::Kernels> FrontEnd::compile(bool is_open, bool hides_constants,
                                                   std::string& messages) const {
  Kernels kernels{.hides_constants = hides_constants};
  std::vector<std::string> bodies;
  std::map<std::string, std::size_t> numbers;
  for (std::size_t k = 0; k < questions_.size(); ++k) {
    const auto [known, is_new] =
        numbers.try_emplace(kernel_body(questions_[k], texts_[k], hides_constants), bodies.size());
    if (is_new) bodies.push_back(known->first);
    kernels.numbers.push_back(known->second);
  }
  std::vector<std::string> arguments = arguments_;
  arguments.insert(arguments.end(), {"-ptx", "-lineinfo"});
  if (is_open) arguments.insert(arguments.end(), {"--fmad=false", "-DRNGCOUNT_MARK_PINS"});
  Compilation made = run_nvcc(kernel_file("library/curand_marks.cuh", options_, bodies), arguments);
  messages = std::move(made.messages);
  if (!made.output) return std::nullopt;
  kernels.module = ptx::read_module(std::move(*made.output), "nvcc's PTX");
  name_files(kernels.module, made.source_path);
  return kernels;
}

// A short name that the question declares for itself must not draw. The compiler tells which those
// are.
bool FrontEnd::forget_unread_names(const std::string& messages) {
  const auto is_unread = [&](const std::string& name) {
    const std::string complaint =
        fmt::format("variable \"{}\" was declared but never referenced", name);
    for (std::size_t at = 0; (at = messages.find("the short names(", at)) != messages.npos; ++at) {
      if (messages.substr(at, messages.find('\n', at) - at).ends_with(complaint)) return true;
    }
    return false;
  };
  if (std::ranges::none_of(texts_, [&](const CppText& text) {
        return std::ranges::any_of(text.short_draws, is_unread);
      }))
    return false;
  const auto same_text = [&](const Question& other) {
    return other.source.where == questions_[0].source.where;
  };
  if (std::ranges::all_of(questions_, same_text)) {
    for (CppText& text : texts_) std::erase_if(text.short_draws, is_unread);
    return true;
  }
  // The message does not say which question it means, so each text is compiled alone.
  std::map<std::optional<std::string>, std::set<std::string>> read;
  bool changed = false;
  for (std::size_t k = 0; k < questions_.size(); ++k) {
    const auto [names, is_new] = read.try_emplace(questions_[k].source.where);
    if (is_new) names->second = FrontEnd(options_, {questions_[k]}, {}).texts_[0].short_draws;
    changed = std::exchange(texts_[k].short_draws, names->second) != names->second || changed;
  }
  return changed;
}

void FrontEnd::refuse(const std::string& messages) {
  std::string remedy;
  if (messages.find("curandState") != messages.npos && has_state(questions_[0])) {
    std::vector<std::string_view> suitable;
    for (const Generator generator : every<Generator>()) {
      if (traits_of(generator).curand_state == nullptr) continue;
      for (Question& question : questions_) question.generator = generator;
      if (std::string ignored; compile(false, false, ignored)) suitable.push_back(name(generator));
    }
    if (!suitable.empty())
      remedy = fmt::format("the code takes another type of state; give --gen {}. ",
                           fmt::join(suitable, " or --gen "));
  }
  std::string shown;
  std::istringstream lines(messages);
  for (std::string line; std::getline(lines, line);) shown += '\n' + printable(line, " ");
  throw UsageError("{}nvcc could not compile the question. It said:{}", remedy, shown);
}

ptx::Routine FrontEnd::routine_of(const Kernels& kernels, std::size_t k, bool is_open) const {
  const Question& question = questions_[k];
  using enum ptx::Fusing;
  const ptx::Fusing fusing = is_open                     ? open_in_source
                             : allows_fusing(arguments_) ? as_assembled
                                                         : none;
  ptx::Bindings bindings{
      fusing, {}, question.source.tables, question.grid.blocks, question.grid.threads};
  for (const auto& parameter : parameters_of(question, texts_[k], kernels.hides_constants))
    bindings.parameters.push_back(parameter.second);
  for (const auto& global : kernels.module.globals)
    bindings.declarations[global.first] = declaration_of(global.first);
  const auto kernel =
      kernels.module.functions.find(fmt::format("rngcount_question_{}", kernels.numbers[k]));
  if (kernel == kernels.module.functions.end())
    throw UsageError("nvcc made no kernel of the question; check its brackets, and --nvcc-flags");
  ptx::Routine routine = ptx::translate_shallowly(kernels.module, kernel->second, bindings);
  // nvcc drops what it cannot reach, which is in order only after a --where that is always false.
  for (const auto& [slot, part] : texts_[k].parts) {
    if (!routine.results.contains(slot)) {
      throw UsageError(
          "{}: nvcc finds that no sample reaches the last expression; look for a return, an "
          "endless "
          "loop, or undefined behaviour such as a write through a null pointer",
          part.option);
    }
    if (slot == Slot::where) break;
  }
  return routine;
}

Walk::Reference FrontEnd::reference_of(std::size_t k, const ptx::Routine& routine) const {
  const Question& question = questions_[k];
  Walk::Reference reference{
      kernel_file("nvcc/plain.cuh", options_, std::array{kernel_body(question, texts_[k], false)}),
      arguments_};
  for (const auto& parameter : parameters_of(question, texts_[k], false))
    reference.parameters.push_back(parameter.second.bits);
  for (const auto& table : question.source.tables) {
    reference.tables.push_back(ptx::bytes_of(*table));
    reference.symbols.emplace_back();
  }
  for (const auto& [symbol, object] : routine.filled_variables) {
    reference.tables.push_back(routine.objects[object].bytes);
    reference.symbols.push_back(symbol);
  }
  reference.grid_blocks = routine.reads_grid ? low_half(question.grid.blocks) : 0;
  return reference;
}

// "nvcc 13.0.88 for sm_90, with -std=c++17 --expt-relaxed-constexpr"
std::string FrontEnd::description() const {
  const std::string_view text = *counted_->module.text;
  const std::size_t version =
      std::min(text.find(", V", text.find("Cuda compilation tools")), text.size() - 3) + 3;
  std::vector<std::string> flags = arguments_;
  std::erase_if(flags, [&](const std::string& flag) { return flag.starts_with("-arch="); });
  return fmt::format("nvcc {} for {}, with {}",
                     trimmed(text.substr(version, text.find('\n', version) - version)),
                     counted_->module.target, fmt::join(flags, " "));
}

Program FrontEnd::program(std::size_t k) const {
  const Question& question = questions_[k];
  const CppText& text = texts_[k];
  const Routines routines{routine_of(*counted_, k, false),
                          open_ ? std::optional(routine_of(*open_, k, true)) : std::nullopt,
                          has_state(question) ? question.generator : Generator{}};
  if (routines.counted.reads_grid && !has_state(question))
    throw UsageError(
        "this question has no kernel of its own, so it cannot read threadIdx or blockIdx; use i, "
        "or x in an integrand");
  std::optional<Program> program = unrolled_program(routines);
  if (!program && !has_state(question)) {
    throw UsageError(
        "{} needs code whose loops unroll into one expression, and this is too long for that; give "
        "its loops a smaller limit",
        question.source.integrand ? "integrate"
                                  : fmt::format("--layout {}", name(question.layout)));
  }
  Compiled compiled{description(), ptx::digest_of(routines.counted)};
  compiled.reads_grid = routines.counted.reads_grid;
  compiled.is_long = program && has_state(question) && program->draws.size() > 4 &&
                     program->graph.nodes().size() > most_quick_nodes;
  if (!program || compiled.is_long || (needs_.reference && has_state(question))) {
    Compiled walked = compiled;
    walked.walk = ptx::walk_of(routines.counted);
    if (program) {
      const StepPlan step(*program, routines.generator);
      walked.walk->step_turns = step.turns;
      walked.walk->step_words = step.words;
    }
    if (needs_.reference) walked.walk->reference = reference_of(k, routines.counted);
    if (needs_.bounds) {
      std::optional<Passes> passes =
          program ? Passes{*program, {}, false, true} : passes_of(routines);
      if (passes) walked.passes = std::make_shared<const Passes>(std::move(*passes));
    }
    Program result = walked_program(routines.counted, std::move(walked));
    if (program) {
      compiled.as_walk = std::make_shared<const Program>(std::move(result));
    } else {
      program = std::move(result);
    }
  }
  if (!program->compiled) program->compiled = std::make_shared<const Compiled>(std::move(compiled));
  if (question.source.integrand) {
    program = with_leaves(std::move(*program), [](Graph& graph, const Node& leaf) {
      if (leaf.op != Op::draw)
        throw UsageError("the integrand reads its thread; write it in x alone");
      return graph.leaf(Op::variable, Type::f64);
    });
  } else if (!has_state(question)) {
    Program open = *program->open;
    open.draws = program->draws = input_draws(text);
    open.short_draws = program->short_draws = open.draws.size();
    program->open = std::make_shared<const Program>(std::move(open));
  }
  for (const auto& define : text.defines) {
    if (!text.names.contains(define.first)) program->unused.push_back(define.first);
  }
  for (const auto& table : question.source.tables) {
    const auto is_filled = [&](const auto& global) {
      return ptx::fills(*table, global.second) && !declaration_of(global.first).is_const;
    };
    if (!text.names.contains(table->name) &&
        std::ranges::none_of(counted_->module.globals, is_filled))
      program->unused.push_back(table->name);
  }
  return std::move(*program);
}

}  // namespace rngcount::nvcc
