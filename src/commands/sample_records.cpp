#include "commands/sample_records.hpp"

#include <fmt/ranges.h>

namespace rngcount {
namespace {

Record shared_fields(const RowSpec& spec) {
  Record record;
  record.add("gen", name(spec.sampling.generator))
      .add("layout", name(spec.sampling.layout))
      .add("grid", spec.sampling.grid.text());
  if (library_of(spec.sampling.layout).makes_arrays) record.add("n", spec.sampling.n);
  add_parameters(record, spec);
  return record;
}

}  // namespace

SampleRecords::SampleRecords(const Request& request, const Entry& entry)
    : spec_(entry.spec),
      program_(*entry.plan.program),
      library_(library_of(spec_.sampling.layout)),
      type_(program_.graph.type(program_.value.value())),
      step_(program_, spec_.sampling.generator),
      finds_(request.command == Command::find),
      walks_(program_.walks()),
      shows_first_draw_(walks_ && !request.value && program_.graph.constant_value(*program_.value)),
      shared_(shared_fields(spec_)),
      writer(request.output, name(request.command), record_of(0, 0).names(),
             finds_ ? "index" : "value", text_fields()) {}

std::vector<std::string> SampleRecords::text_fields() const {
  if (!finds_) return {"index", "thread", "value", "bits"};
  if (walks_) return {"index", "thread", "value", "skip", "line", "uniforms", "words"};
  if (library_.takes_calls) return {"index", "call", "element", "value", "line"};
  if (library_.makes_arrays) return {"element", "value", "line"};
  if (step_.turns > 1) return {"index", "thread", "value", "bits", "skip", "line"};
  return {"index", "thread", "value", "bits", "line"};
}

// The position is that of the sample's step. In a step of two turns, the second sample must skip
// the first, which caches the normal that it uses.
Record& SampleRecords::record_of(u64 index, u64 bits, const Trace* trace) {
  const Sampling& sampling = spec_.sampling;
  const auto [thread, turn] = sampling.lattice().place(index);
  // An array that does not come from cuRAND has no position but that of its element.
  Start at{sampling.seed, 0, sampling.offset + index};
  if (!library_.makes_arrays || library_.uses_curand) {
    at = sampling.streams().start_of(thread);
    at.offset += trace != nullptr ? trace->clean_position : turn / step_.turns * step_.words;
  }
  const auto [seed, subsequence, offset] = at;
  const bool is_placed = !walks_ || trace != nullptr;
  const std::vector<u32> words =
      trace != nullptr ? engine::words_of(*trace, sampling) : std::vector<u32>{};
  std::vector<float> uniforms;
  for (const u32 word : words) uniforms.push_back(uniform_of(sampling.generator, word));
  const u64 size = std::max<u64>(sampling.n, 1);
  const Value value = shows_first_draw_ && !words.empty() ? uniforms[0] : Value{type_, bits};
  record_.clear();
  record_.add("index", index)
      .add("thread", thread)
      .add("seed", Decimal{seed})
      .add("subsequence", Decimal{subsequence})
      .add("offset", is_placed ? Cell(Decimal{offset}) : Cell())
      .add("skip", is_placed ? Cell(trace != nullptr ? trace->skip : turn % step_.turns) : Cell())
      .add("value", cell_of(value))
      .add("bits", hex_bits(value));
  if (library_.makes_arrays) record_.add("call", index / size).add("element", index % size);
  record_.cells.insert(record_.cells.end(), shared_.cells.begin(), shared_.cells.end());
  if (finds_) {
    record_
        .add("line", library_.makes_arrays
                         ? replay_line(sampling, program_, index / size, index % size)
                         : library_.resume(sampling, at))
        .add("where", spec_.where);
  }
  if (finds_ && walks_) {
    record_.add("uniforms", fmt::to_string(fmt::join(uniforms, ",")))
        .add("words", fmt::format("{:#x}", fmt::join(words, ",")));
  }
  return record_.add("expression", spec_.value);
}

}  // namespace rngcount
