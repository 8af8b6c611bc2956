#include "engine/user_code.hpp"

#include <fmt/ranges.h>

#include "library/programs.hpp"
#include "ptx/callable.hpp"
#include "run/interrupt.hpp"
#include "support/printable.hpp"
#include "toolchain/compilers.hpp"
#include "toolchain/process.hpp"

namespace rngcount::engine {
namespace {

// Why the built-in language refuses the question, if only nvcc can read it.
std::optional<std::string> reason_for_nvcc(const Source& source) {
  std::optional<std::string> reason = what_needs_nvcc(source);
  try {
    if (reason) read_program(source);
    return std::nullopt;
  } catch (const UsageError&) {
    return reason;
  }
}

// `find` shows the first short name that a question reads, unless it is given a value.
std::optional<std::string> default_value(const Source& source) {
  const CppText text = read_cpp(source);
  for (const char* const name : {"u", "w", "d", "z"}) {
    if (text.short_draws.contains(name)) return name;
  }
  return std::nullopt;
}

// Failing that, it shows the first draw, which for a walk it gets from the stream itself.
Program with_a_value(Program program, const Library& library, Generator generator) {
  if (program.value) return program;
  if (program.walks()) {
    program.value = program.graph.constant(0.0F);
    return program;
  }
  if (const auto& twin = program.compiled->as_walk) {
    Compiled compiled = *program.compiled;
    compiled.as_walk = std::make_shared<const Program>(with_a_value(*twin, library, generator));
    program.compiled = std::make_shared<const Compiled>(std::move(compiled));
  }
  program.open =
      std::make_shared<const Program>(with_default_value(*program.open, library, generator));
  return with_default_value(std::move(program), library, generator);
}

}  // namespace

UserCode::UserCode(const Request& request) : request_(request) {
  for (const std::string& path : request.ptx_files) {
    std::optional<std::string> text = contents_of(path);
    if (!text)
      throw UsageError("--ptx {}: it cannot be read; give the path of a file that `nvcc -ptx` made",
                       printable(path));
    checksum += low_half(hash_of(*text));
    modules_.push_back(ptx::read_module(std::move(*text), printable(path)));
  }
}

const Callable* UserCode::function(std::string_view name) {
  if (const auto known = functions_.find(name); known != functions_.end()) return &known->second;
  std::optional<Callable> found = ptx::find_callable(modules_, name);
  return found ? &functions_.emplace(name, std::move(*found)).first->second : nullptr;
}

Program* UserCode::defer(Source source, const Sampling& sampling, std::deque<Program>& programs) {
  if (!modules_.empty()) return nullptr;
  const std::optional<std::string> reason =
      request_.nvcc.is_asked_for ? "your own code" : reason_for_nvcc(source);
  if (!reason) return nullptr;
  if (request_.command == Command::find && !source.value) source.value = default_value(source);
  nvcc::Question question{std::move(source), sampling.layout, sampling.generator, sampling.grid};
  const CppText text = nvcc::text_of(question);
  if (!has_deferred() && !find_nvcc())
    throw UsageError("{} needs nvcc, which was not found; {}", *reason, nvcc_remedy);
  Program program;
  if (!nvcc::has_state(question)) program.draws = nvcc::input_draws(text);
  program.short_draws = program.draws.size();
  program = under_library(std::move(program), sampling.layout, sampling.generator);
  questions_.push_back(std::move(question));
  return programs_.emplace_back(&programs.emplace_back(std::move(program)));
}

void UserCode::compile(std::span<Entry> rows, bool shows_theory, Machine& machine) {
  if (!modules_.empty()) {
    for (Entry& row : rows)
      row.ran.compiler =
          fmt::format("the PTX of {}, as it stands", fmt::join(request_.ptx_files, " and "));
  }
  if (!has_deferred() && !request_.nvcc.includes.empty())
    throw UsageError(
        "--include {}: no question was given that could call it; write one, as in --where 'f(u) > "
        "1'",
        printable(request_.nvcc.includes[0]));
  if (!has_deferred()) return;
  const Command command = request_.command;
  const bool counts = command == Command::count || command == Command::compare;
  const nvcc::Needs needs{command == Command::exact || command == Command::force ||
                              command == Command::find || (counts && shows_theory),
                          std::ranges::count(request_.kernels, Kernel::reference) != 0};
  // nvcc gets an interrupt too, and then fails. This leaves time to remove its files.
  catch_interrupts();
  try {
    const nvcc::FrontEnd front_end(request_.nvcc, questions_, needs);
    for (std::size_t k = 0; k < questions_.size() && !interrupted(); ++k) {
      const auto& [source, layout, generator, grid] = questions_[k];
      Program& program = *programs_[k] = front_end.program(k);
      if (command == Command::find)
        program = with_a_value(std::move(program), library_of(layout), generator);
      if (!nvcc::has_state(questions_[k]))
        program = under_library(std::move(program), layout, generator);
    }
  } catch (const UsageError&) {
    if (!interrupted()) throw;
  }
  if (interrupted()) throw Interrupted{};

  for (Entry& row : rows) {
    const Compiled* const compiled = row.plan.program->compiled.get();
    row.ran.compiler = compiled != nullptr ? compiled->compiler : "the built-in language";
    if (compiled == nullptr) continue;
    row.meaning = {.digest = compiled->digest, .revised = true, .walks = row.plan.program->walks()};
    const bool walks_sooner =
        compiled->is_long && (counts || command == Command::tally) &&
        machine.choose(row.plan.backend, {.core_seconds = HUGE_VAL}).side == Side::gpu;
    if ((row.ran.kernel == Kernel::reference || walks_sooner) && compiled->as_walk)
      row.plan.program = compiled->as_walk.get();
  }
}

}  // namespace rngcount::engine
