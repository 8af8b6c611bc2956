#include <cstring>

#include "commands/commands.hpp"
#include "commands/fields.hpp"
#include "commands/sample_rows.hpp"
#include "job/lower.hpp"
#include "report/stdout.hpp"
#include "run/interrupt.hpp"

namespace rngcount {
namespace {

// Copies a tile's values to their places among the samples from `begin` on.
void scatter(const Lattice& lattice, const Tile& tile, std::span<const std::byte> values, u64 begin,
             std::span<std::byte> out) {
  const std::size_t size = values.size() / tile.size();
  const bool in_order = lattice.run == 1 && lattice.call_rows == 0;
  const u64 run = !in_order ? 1 : tile.width() == lattice.streams ? tile.size() : tile.width();
  for (u64 k = 0; k < tile.size(); k += run) {
    const Place at{tile.stream_begin + k % tile.width(), tile.row_begin + k / tile.width()};
    if (lattice.is_sample(at))
      std::memcpy(&out[(lattice.index(at) - begin) * size], &values[k * size], run * size);
  }
}

// Without --n, raw output goes on for as long as the streams do.
Sampling endless(Sampling sampling, const Step& step) {
  const u64 steps = ~sampling.offset / std::max(step.words, 1U);
  sampling.n =
      sampling.layout == Layout::curand_host || steps < max_samples / sampling.grid.size()
          ? std::min(max_samples, steps * (is_library(sampling.layout) ? 1 : sampling.grid.size()))
          : max_samples;
  return sampling;
}

}  // namespace

Exit draw(Session& session) {
  const Request& request = session.request;
  const bool raw = request.output.format == Format::raw;
  const Asked asked = session.ask(session.sampling(10), {}, {}, request.value.value_or("u"));
  Program program = session.compile(asked);
  const Type type = program.graph.type(*program.value);
  Outputs outputs;
  outputs.stored = program.value;
  // A NaN's bits differ between processors, so it is stored as a standard one. A draw is never NaN.
  if (is_real(type) && program.graph[*program.value].op != Op::draw) {
    const NodeId nan = program.graph.constant(canonical(converted(NAN, type)));
    outputs.stored =
        program.graph.select(program.graph.apply(Op::isnan, {*program.value}), nan, *program.value);
  }
  Evaluation evaluation =
      lower(formula_of(program, outputs, asked.sampling.lattice()), asked.sampling.generator);
  const bool unending = raw && request.sizes.empty();
  const Sampling sampling = unending ? endless(asked.sampling, evaluation.step) : asked.sampling;
  Job job = job_of(sampling, std::move(evaluation), session.kernel());
  std::optional<SampleRows> rows;
  if (!raw) rows.emplace(request, asked, program);
  session.begin_work();

  // Printing takes longer than drawing on any back end, so only the math can favour a GPU.
  const Math math = math_of(program);
  const Choice choice = session.machine.choose(session.backend(), demand_of(job, 0, math));
  Runner runner(session.machine, std::move(job), choice, math);
  const Lattice lattice = sampling.lattice();
  const std::size_t size = size_of(type);
  const u64 batch = raw ? u64{1} << 22 : u64{1} << 18;
  std::vector<std::byte> values(std::min(batch, sampling.samples()) * size);
  Meter meter{unending ? 0 : sampling.samples()};
  u64 begin = 0;
  while (begin < sampling.samples() && !interrupted()) {
    const u64 end = begin + std::min(batch, sampling.samples() - begin);
    Ledger ledger{region_of(lattice, begin, end), {}};
    RunHooks hooks;
    hooks.on_values = [&](const Tile& tile, std::span<const std::byte> made) {
      scatter(lattice, tile, made, begin, values);
    };
    runner.run(ledger, meter, hooks);
    check_faults(session.machine, choice.side, sampling, program, ledger.tally);
    if (!ledger.todo.empty()) break;
    if (raw) print_bytes(std::span(values).first((end - begin) * size));
    for (u64 index = begin; !raw && index < end; ++index) {
      u64 bits = 0;
      std::memcpy(&bits, &values[(index - begin) * size], size);
      rows->write(index, bits);
    }
    begin = end;
  }

  const bool partial = begin < sampling.samples();
  if (rows) {
    Row summary;
    add_provenance(summary.add("n_done", begin).add("partial", partial), runner.ran, begin);
    rows->writer.finish(summary);
  }
  return partial ? Exit::interrupted : Exit::done;
}

}  // namespace rngcount
