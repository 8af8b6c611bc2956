#include "commands/count/generator_table.hpp"

#include <bit>

#include "lang/compile.hpp"
#include "theory/read_bits.hpp"

namespace rngcount {
namespace {

// These expressions are so plain that bisection is done long before this.
constexpr u64 effort = 100'000;

// So many of a draw's equally likely values.
struct Share {
  u64 values = 0, of = 1;
};

// The draws of one generator under one layout. Each answer is empty if the layout has no such draw,
// or if interval arithmetic cannot settle it.
class Draws {
 public:
  explicit Draws(const Sampling& sampling)
      : generator_(sampling.generator), layout_(sampling.layout) {}

  std::optional<Share> share_where(const std::string& where) const {
    const std::optional<Outcomes> outcomes = outcomes_for({.where = where});
    if (!outcomes) return std::nullopt;
    const Partition parts = partition(*outcomes);
    if (!parts.undecided.empty()) return std::nullopt;
    return Share{size_of(parts.holds), outcomes->domain.size()};
  }

  // A bound on `u` is its extreme only if some word gives it.
  std::array<std::optional<float>, 2> extremes_of_u() const {
    const auto reached = [&](const std::optional<Value>& bound) -> std::optional<float> {
      if (!bound) return std::nullopt;
      const auto share = share_where(fmt::format("u == {:a}", bound->to_double()));
      return share && share->values != 0 ? std::optional(bound->as<float>()) : std::nullopt;
    };
    const auto [least, greatest] =
        theory::value_bounds(*compiled({.value = "u"}), generator_, effort);
    return {reached(least), reached(greatest)};
  }

  // The random bits that the value of `d` depends on.
  std::optional<int> double_bits() const {
    const std::optional<Outcomes> outcomes = outcomes_for({.value = "d"});
    if (!outcomes) return std::nullopt;
    std::vector<u64> moduli;
    const u64 varying = ~u64{0} >> std::countl_zero(outcomes->domain.last);
    return std::popcount(read_bits(outcomes->program, outcomes->raw, moduli) & varying);
  }

  // A bound over all of CUDA's documented errors.
  std::optional<float> greatest_z() const {
    const std::optional<Program> z = compiled({.value = "z"});
    if (!z) return std::nullopt;
    const Program infinite = compiled({.where = "z > FLT_MAX"}).value();
    if (theory::prove_boxes(infinite, generator_, effort).verdict != theory::Verdict::never)
      return HUGE_VALF;
    const std::optional<Value> greatest = theory::value_bounds(*z, generator_, effort).second;
    return greatest ? std::optional(greatest->as<float>()) : std::nullopt;
  }

 private:
  std::optional<Program> compiled(const Source& source) const {
    try {
      return fused_with_draws(under_library(read_program(source), layout_, generator_), generator_);
    } catch (const UsageError&) {
      return std::nullopt;
    }
  }

  std::optional<Outcomes> outcomes_for(const Source& source) const {
    const std::optional<Program> program = compiled(source);
    return program ? outcomes_of(*program, generator_) : std::nullopt;
  }

  Generator generator_;
  Layout layout_;
};

// For people, a share is "128 of 2^32", in terms no finer than it needs or than a word is.
Cell chance_cell(std::optional<Share> share, bool prose) {
  if (!share) return {};
  auto [values, of] = *share;
  if (!prose) return stats::Probability::from_fraction(values, of).p;
  if (values == 0) return "never";
  for (; of > u64{1} << 32 && values % 2 == 0 && of % 2 == 0; of /= 2) values /= 2;
  return fmt::format("{} of {}", grouped(values), power_text(of));
}

Record record_of(const Sampling& sampling, bool prose) {
  const Draws draws(sampling);
  const auto [least, greatest] = draws.extremes_of_u();
  Record record;
  record.add("gen", name(sampling.generator))
      .add("layout", name(sampling.layout))
      .add("least_u", least)
      .add("greatest_u", greatest)
      .add("chance_of_zero", chance_cell(draws.share_where("u == 0"), prose))
      .add("chance_of_one", chance_cell(draws.share_where("u == 1"), prose))
      .add("double_bits", draws.double_bits())
      .add("greatest_z", draws.greatest_z());
  return record;
}

}  // namespace

Record::Table report_generators(std::span<const Entry> rows, bool prose) {
  Record::Table table{"generators", {}};
  std::set<std::pair<Layout, Generator>> seen;
  for (const Entry& row : rows) {
    const Sampling& sampling = row.spec.sampling;
    if (seen.emplace(sampling.layout, sampling.generator).second)
      table.records.push_back(record_of(sampling, prose));
  }
  if (!prose) return table;
  Writer writer({}, "compare", table.records[0].names(), {}, {});
  for (const Record& record : table.records) writer.write(record);
  writer.finish();
  print_line("");
  return table;
}

}  // namespace rngcount
