#include "engine/session.hpp"

#include <fmt/ranges.h>

#include "checkpoint/crc32.hpp"
#include "input/column.hpp"
#include "lang/compile.hpp"
#include "library/lower.hpp"
#include "run/interrupt.hpp"
#include "support/ascii.hpp"
#include "support/text.hpp"

namespace rngcount {
namespace {

// The given values, or else the default alone.
template <class Result, class T>
std::vector<Result> or_else(const std::vector<T>& given, Result fallback) {
  return given.empty() ? std::vector<Result>{std::move(fallback)}
                       : std::vector<Result>(given.begin(), given.end());
}

// Every combination of the -D values.
std::vector<std::vector<Define>> define_sets(const Request& request) {
  std::vector<std::vector<Define>> sets(1);
  for (const SweptDefine& define : request.defines) {
    for (const std::vector<Define>& set : std::exchange(sets, {})) {
      for (const std::string& literal : define.literals)
        sets.emplace_back(set).push_back({define.name, literal});
    }
  }
  return sets;
}

// With no card known, a small array has a thread for each element, which a tiny GPU may lack.
void warn_of_unknown_card(Machine& machine, std::span<const Entry> rows) {
  u64 threads = 0;
  for (const Entry& row : rows) {
    if (library_of(row.spec.sampling.layout).grid_from == Library::GridFrom::user_or_gpu)
      threads = std::max(threads, row.spec.sampling.grid.size());
  }
  constexpr u64 on_every_gpu = 1024;
  if (threads <= on_every_gpu || machine.full_grid()) return;
  warn(
      fmt::format("this is the stream of any GPU that runs {} threads at once, as all that --card "
                  "names do; for a smaller one, give --grid",
                  grouped(threads)));
}

}  // namespace

Session::Session(const Request& given, Machine& on) : request(given), machine(on), code_(given) {
  tables_checksum_ = code_.checksum;
  for (const SweptDefine& define : request.defines) unused_.insert(define.name);
  for (const TableFile& file : request.tables) {
    const Table& table = *tables_.emplace_back(
        read_table(file.name, file.type, load_text_file(file.path), request.column));
    unused_.insert(table.name);
    if (!request.run.checkpoint) continue;
    const std::string_view entries(reinterpret_cast<const char*>(table.entries.data()),
                                   table.entries.size() * sizeof(u64));
    tables_checksum_ += crc32_of(entries, crc32_of(table.name + static_cast<char>(table.type)));
  }
}

std::vector<Entry> Session::sweep(const SweepOptions& options) {
  std::vector<Entry> rows;
  for (const Layout layout : or_else(request.layouts, Layout{})) {
    // Generators whose draws fuse alike share their programs.
    std::map<bool, std::vector<Entry>> compiled;
    const Library& library = library_of(layout);
    const bool all = request.generators.empty() && options.all_generators && !library.generator;
    for (const auto& generator :
         values_for(!library.generator, all ? curand_generators() : request.generators)) {
      const Generator drawing = generator.value_or(library.generator.value_or(Generator{}));
      std::vector<Entry>& questions = compiled[fills_words(drawing)];
      std::optional<Grid> asked_grid;
      for (SamplingOptions stream : streams_for(library)) {
        // Compiled code has the generator's own state, and may read the grid.
        const Grid grid = stream.grid.value_or(Grid{});
        if (std::exchange(asked_grid, grid) != grid && (questions.empty() || code_.has_deferred()))
          questions =
              questions_for(options, {.generator = drawing, .layout = layout, .grid = grid});
        stream.layout = layout;
        stream.generator = generator;
        add_stream(rows, options, stream, questions);
      }
    }
  }
  for (const std::string& reason : left_out_) warn("left out of --layout all: " + reason);
  code_.compile(rows, shows_theory(), machine);
  for (const Program& program : programs_) note_use(program);
  for (Entry& row : rows)
    row.shared_draws = inits.shared_draws(row.spec.sampling, *row.plan.program);
  begin_work(options, rows);
  return rows;
}

// Under `--layout all`, a library that does not take an option runs once without it.
template <class T>
std::vector<std::optional<T>> Session::values_for(bool is_taken,
                                                  const std::vector<T>& given) const {
  return or_else(is_taken || !request.all_layouts ? given : std::vector<T>{}, std::optional<T>());
}

// Under `--layout all`, what one library does not model is left out, and the others go on. The
// default layout models everything, so what it refuses is a mistake.
void Session::unless_left_out(Layout layout, const std::function<void()>& work) {
  try {
    work();
  } catch (const UsageError& error) {
    if (!request.all_layouts || layout == Layout{}) throw;
    if (std::ranges::count(left_out_, error.what()) == 0) left_out_.emplace_back(error.what());
  }
}

std::vector<SamplingOptions> Session::streams_for(const Library& library) const {
  const bool has_card = request.card && library.grid_from == Library::GridFrom::user_or_gpu;
  const bool takes_grid = library.grid_from != Library::GridFrom::library && !has_card;
  SamplingOptions stream;
  if (library.takes_subsequence || !request.all_layouts) stream.subsequence = request.subsequence;
  if (library.takes_calls || !request.all_layouts) stream.calls = request.calls;
  std::vector<SamplingOptions> streams;
  for (const auto& grid : values_for(takes_grid, request.grids)) {
    stream.grid = has_card ? full_grid(*request.card) : grid;
    for (const u64 seed : or_else(request.seeds, u64{0})) {
      stream.seed = seed;
      for (const auto& offset : values_for(library.takes_offset, request.offsets)) {
        stream.offset = offset;
        streams.push_back(stream);
      }
    }
  }
  return streams;
}

// A library's functions have samples of their own, so only neighbours that call the same one share.
void Session::add_stream(std::vector<Entry>& rows, const SweepOptions& options,
                         SamplingOptions stream, std::span<const Entry> questions) {
  const auto draw_of_question = [&](const Entry& question) {
    const std::vector<DrawKind>& draws = question.plan.program->draws;
    return draws.empty() || library_of(stream.layout).function.empty() ? DrawKind::word : draws[0];
  };
  while (!questions.empty()) {
    stream.draw = draw_of_question(questions[0]);
    std::size_t alike = 1;
    while (alike < questions.size() && draw_of_question(questions[alike]) == stream.draw) ++alike;
    std::vector<Sampling> samplings;
    for (const u64 n : or_else(request.sizes, options.n)) {
      stream.n = n;
      unless_left_out(stream.layout,
                      [&] { samplings.push_back(sampling_for(stream, options.draws_a_run)); });
    }
    const auto is_nested = [&](const Sampling& each) {
      return each.shares_samples_with(samplings[0]);
    };
    const std::size_t sizes =
        options.shares_samples && std::ranges::all_of(samplings, is_nested) ? samplings.size() : 1;
    const std::size_t shared = options.shares_samples ? alike : 1;
    for (std::size_t s = 0; s < samplings.size(); s += sizes) {
      for (std::size_t q = 0; q < alike; q += shared)
        add_row_sets(rows, std::span(samplings).subspan(s, sizes), questions.subspan(q, shared));
    }
    questions = questions.subspan(alike);
  }
}

std::vector<Entry> Session::questions_for(const SweepOptions& options, const Sampling& sampling) {
  const Generator generator = sampling.generator;
  std::vector<std::string> usual = library_of(sampling.layout).usual_questions;
  if (options.where != SweepOptions::Where::every_usual)
    usual.resize(options.where == SweepOptions::Where::none ? 0 : 1);
  std::vector<Entry> questions;
  for (const auto& where : or_else(request.wheres.empty()  ? usual
                                   : request.names.empty() ? request.wheres
                                                           : request.names,
                                   std::optional<std::string>())) {
    for (const std::vector<Define>& defines : define_sets(request)) {
      Entry question;
      question.spec = {
          sampling, where,         request.key,     request.value ? request.value : options.value,
          defines,  request.flags, tables_checksum_};
      if (request.wheres.empty() && !request.names.empty())
        (request.value ? question.spec.value : question.spec.key) = request.names[0];
      const bool is_users = !request.wheres.empty() || request.key || request.value;
      Program* deferred = nullptr;
      unless_left_out(sampling.layout, [&] {
        if (is_users) deferred = code_.defer(source_of(question.spec), sampling, programs_);
        question.plan.program =
            deferred != nullptr ? deferred : &programs_.emplace_back(compile(question.spec));
      });
      if (question.plan.program != nullptr) questions.push_back(question);
      if (question.plan.program == nullptr || deferred != nullptr) continue;
      if (!request.run.checkpoint) continue;
      const Program& program = *question.plan.program;
      const u64 digest = stored_digest(program, generator);
      questions.back().meaning = {
          digest,
          program.revised || digest != stored_digest(compile(question.spec, true), generator)};
    }
  }
  return questions;
}

Sampling Session::sampling_for(SamplingOptions options, bool draws_a_run) {
  const Library& library = library_of(options.layout);
  if (library.needs_size && request.sizes.empty() && draws_a_run && !request.all_layouts) {
    throw UsageError("--layout {} needs --n, the size of the array that one call makes",
                     library.name);
  }
  if (library.grid_from == Library::GridFrom::user_or_gpu && !options.grid) {
    // Only the first element of a small array is the same on every grid.
    const bool grid_matters = draws_a_run || (request.command == Command::force && options.n > 1);
    options.grid = grid_matters ? machine.full_grid() : full_grid(1, 256);
    if (!options.grid && request.all_layouts) options.grid = full_grid(Card{});
  }
  if (request.init) options.init = inits.compiled(*request.init, options.grid.value_or(Grid{}));
  return resolve(options);
}

void Session::add_row_sets(std::vector<Entry>& rows, std::span<const Sampling> samplings,
                           std::span<const Entry> questions) {
  for (const Entry& question : questions) {
    const StepPlan step(*question.plan.program, samplings[0].generator);
    for (const Sampling& sampling : samplings) sampling.check_room(step.words, step.turns);
  }
  for (const Kernel kernel : or_else(request.kernels, Kernel::fast)) {
    for (const BackendChoice backend : or_else(request.backends, BackendChoice::automatic)) {
      if (rows.size() + samplings.size() * questions.size() > max_sweep_rows) {
        throw UsageError("this sweep has more than {} rows; split it", grouped(max_sweep_rows));
      }
      row_sets.push_back({rows.size(), samplings.size(), questions.size()});
      for (const Sampling& sampling : samplings) {
        for (const Entry& question : questions) {
          Entry& row = rows.emplace_back(question);
          row.spec.sampling = sampling;
          row.ran.kernel = kernel;
          row.plan.backend = backend;
        }
      }
    }
  }
}

// A row holds the --name of its question, if that has one, in the place of the text.
Source Session::source_of(RowSpec spec) {
  if (request.wheres.empty() && !request.names.empty()) {
    spec.key = request.key;
    if (request.value) spec.value = request.value;
  } else if (!request.names.empty()) {
    spec.where = request.wheres.at(static_cast<std::size_t>(
        std::ranges::find(request.names, spec.where) - request.names.begin()));
  }
  return {spec.where,
          spec.key,
          spec.value,
          spec.defines,
          tables_,
          spec.flags,
          request.command == Command::integrate,
          request.parameters,
          false,
          [this](std::string_view function) { return code_.function(function); }};
}

void Session::note_use(const Program& program) {
  std::erase_if(unused_, [&](const std::string& defined) {
    return std::ranges::count(program.unused, defined) == 0;
  });
  if (!program.names_remark.empty()) names_remarks.insert(program.names_remark);
}

Program Session::compile(const RowSpec& spec, bool as_version_1) {
  Source source = source_of(spec);
  source.as_version_1 = as_version_1;
  if (as_version_1) source.parameters.clear();
  Program program = read_program(source);
  const Layout layout = spec.sampling.layout;
  const Generator generator = spec.sampling.generator;
  if (request.command == Command::find)
    program = with_default_value(std::move(program), library_of(layout), generator);
  return fused_with_draws(under_library(std::move(program), layout, generator), generator);
}

void Session::begin_work(const SweepOptions& options, std::span<const Entry> rows) const {
  if (!unused_.empty()) {
    throw UsageError("no expression uses {}; use it, or drop its -D or --table", *unused_.begin());
  }
  std::set<u64> degenerate_seeds;
  for (const Entry& row : rows) {
    if (const auto seed = row.spec.sampling.degenerate_seed(); seed && options.draws_a_run)
      degenerate_seeds.insert(*seed);
  }
  for (const u64 seed : degenerate_seeds) warn(degeneracy_of(seed));
  if (request.grids.empty() && !request.card && !request.all_layouts)
    warn_of_unknown_card(machine, rows);
  const OutputOptions& output = request.output;
  const bool hides_seed = output.quiet || output.format == Format::raw ||
                          output.format == Format::text || !output.fields.empty();
  if (request.random_seed && hides_seed) {
    warn(fmt::format("--seed random gave --seed {}", fmt::join(request.seeds, ",")));
  }
  catch_interrupts();
}

bool Session::shows_theory() const {
  constexpr auto fields =
      names("probability", "expected", "p_value", "theory", "z_score", "verdict", "deviation",
            "depends_on_fusing", "chi_square", "degrees", "against");
  const OutputOptions& output = request.output;
  const bool in_summary = output.format == Format::json && request.command != Command::count;
  return request.run.checkpoint || request.expect_ok || in_summary ||
         (output.fields.empty() && !output.quiet) ||
         std::ranges::any_of(output.fields,
                             [&](const auto& field) { return is_one_of(field, fields); });
}

}  // namespace rngcount
