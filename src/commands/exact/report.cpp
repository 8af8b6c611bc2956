#include "commands/exact/report.hpp"

#include <fmt/ranges.h>

#include <numeric>

namespace rngcount {
namespace {

using theory::Proof;
using theory::Verdict;

// The first kind of draw that the program makes, as its library makes it.
Draw first_draw(const Entry& entry) {
  const Program& program = *entry.plan.program;
  return draw_of(program.drawn_by, program.draws.empty() ? DrawKind::word : program.draws[0],
                 entry.spec.sampling.generator);
}

// The first ranges, as words and as values of u.
std::vector<std::string> range_texts(const ExactAnswer& answer) {
  if (!answer.census) return {};
  const Draw draw = draw_of(answer.entry.plan.program->drawn_by, DrawKind::word,
                            answer.entry.spec.sampling.generator);
  const auto uniform = [&](u64 raw) { return value_of(draw, Type::f32, raw).value().as<float>(); };
  const RangeSet& ranges = answer.census->ranges;
  std::vector<std::string> texts;
  for (const auto [first, last] : std::span(ranges).first(std::min(ranges.size(), shown_ranges))) {
    std::string& text =
        texts.emplace_back(first == last ? fmt::format("{:#010x}", first)
                                         : fmt::format("{:#010x}..{:#010x}", first, last));
    if (answer.of != draw.domain.size()) continue;
    const float low = uniform(first);
    const float high = uniform(last);
    text += low == high ? fmt::format(" (u = {})", low) : fmt::format(" (u = {} to {})", low, high);
  }
  if (ranges.size() > shown_ranges || !answer.census->complete) texts.emplace_back("...");
  return texts;
}

Cell extreme_cell(const std::optional<Value>& value) { return value ? cell_of(*value) : Cell(); }

std::optional<stats::Probability> chance_of(const ExactAnswer& answer) {
  if (answer.census) return stats::Probability::from_fraction(answer.census->words, answer.of);
  if (answer.where.low == answer.where.high)
    return stats::Probability::from_double(answer.where.low);
  return std::nullopt;
}

// "exactly 2^-50 = 8.88e-16", or "0.785361 to 0.785436", whose ends are rounded outwards.
std::string chance_text(const Proof& proof) {
  int exponent = 0;
  if (proof.low == proof.high) {
    const bool is_power = std::frexp(proof.low, &exponent) == 0.5 && exponent < -2;
    return fmt::format("exactly {}{}", is_power ? fmt::format("2^{} = ", exponent - 1) : "",
                       short_real(proof.low, 9));
  }
  const int digits =
      std::clamp(static_cast<int>(3 + std::log10(proof.high / (proof.high - proof.low))), 3, 15);
  const auto outwards = [&](double x, double direction) {
    const std::string nearest = short_real(x, digits);
    const double place = std::pow(10, std::floor(std::log10(x)) + 1 - digits);
    return (std::strtod(nearest.c_str(), nullptr) - x) * direction >= 0
               ? nearest
               : short_real(x + direction * place, digits);
  };
  return proof.low == 0 ? "at most " + outwards(proof.high, 1)
                        : outwards(proof.low, -1) + " to " + outwards(proof.high, 1);
}

std::string witness_text(const Proof& proof) {
  return fmt::format("{:#x}", fmt::join(proof.witness, ","));
}

std::vector<std::string> doubts_of(const Proof& proof) {
  std::vector<std::string> doubts;
  if (proof.doubts.fusing) doubts.emplace_back("fusing");
  for (const Op op : proof.doubts.functions) {
    const OpInfo& info = info_of(op);
    const std::string name =
        !info.spelling.empty() ? std::string(info.spelling)
        : info.math != Math::hardware
            ? "curand_normal"
            : fmt::format("the approximate {}", name_of(ordinary_operator(op)));
    if (std::ranges::count(doubts, name) == 0) doubts.push_back(name);
  }
  if (proof.doubts.fault) doubts.emplace_back("a fault");
  if (proof.doubts.earlier_work) doubts.emplace_back("earlier passes");
  return doubts;
}

// What the bounds are, what they depend on, and how to narrow them.
void print_proof(const Proof& proof) {
  if (proof.words && proof.words->size() > 1) {
    print_detail("bounds",
                 fmt::format("{} to {}, over all that a compiler and CUDA's library may do",
                             grouped(proof.words->first), quantity(proof.words->last, "word")));
  }
  if (!proof.words && !proof.witness.empty())
    print_detail("witness", witness_text(proof) + ", the raw words of a sample that hits");
  if (proof.low != proof.high) {
    if (proof.doubts.fusing) print_detail("fusing", fusing_remark);
    if (const auto functions = doubts_of({.doubts = {.functions = proof.doubts.functions}});
        !functions.empty()) {
      print_detail(
          "rounding",
          fmt::format(
              "the hits may depend on the last bits of {}; leave a margin, or clamp the result{}",
              fmt::join(functions, ", "),
              proof.words ? ", or settle them for one card with --backend gpu" : ""));
    }
    if (proof.doubts.fault)
      print_detail("fault",
                   "an index or a divisor may be bad; guard it with a condition, or clamp it");
    if (proof.doubts.earlier_work)
      print_detail("loops",
                   "what one pass or sample leaves to the next is not followed; `rngcount count` "
                   "estimates the chance");
    if (!proof.is_finished)
      print_detail("effort", "it ran out; a larger --effort may narrow the bounds");
  }
  if (proof.trusts_library)
    print_detail("assumes", "that the math functions give what they gave on this card");
  if (proof.doubts.measured)
    print_detail("assumes", "an error measured on an H100, where CUDA documents none");
}

std::string claim_of(const Proof& proof, std::optional<u64> words, u64 of, std::string_view is,
                     std::string_view may) {
  if (!words)
    return fmt::format("{} with a chance of {}", proof.verdict == Verdict::possible ? is : may,
                       chance_text(proof));
  if (*words != 0) return fmt::format("{} for {}", is, odds_text(*words, of));
  return fmt::format("{} for up to {}, though for none as computed here", may,
                     odds_text(proof.words->last, of));
}

void print_where(const Request& request, const ExactAnswer& answer) {
  const std::string question =
      question_text(answer.entry.spec.where.value_or(""), answer.entry.spec);
  const u64 words = answer.census ? answer.census->words : 0;
  if (answer.where.verdict != Verdict::never) {
    print_line("{} {}\n", question,
               claim_of(answer.where, answer.census ? std::optional(words) : std::nullopt,
                        answer.of, "holds", "may hold"));
  } else if (answer.census) {
    print_line("{} never holds, for any of the generator's {} outputs\n", question,
               grouped(answer.of));
  } else {
    print_line("{} never holds, for any draws\n", question);
  }
  const std::optional<stats::Probability> chance = chance_of(answer);
  if (const u64 common = std::gcd(words, answer.of); words != 0)
    print_detail("chance", fmt::format("{}/{} = {}", words / common, answer.of / common,
                                       short_real(chance->p, 9)));
  const std::vector<std::string> ranges = range_texts(answer);
  for (const std::string& range : ranges)
    print_detail(&range == ranges.data() ? "words" : "", range);
  if (answer.unfused_words) {
    print_detail("unfused", odds_text(*answer.unfused_words, answer.of) +
                                ", if the compiler does not fuse (--no-fmad)");
  }
  print_proof(answer.where);
  if (request.sizes.empty()) return;
  const u64 n = answer.entry.spec.sampling.samples();
  const bool is_settled = chance && (chance->p != 0 || answer.where.verdict == Verdict::never);
  const stats::Probability most =
      is_settled ? *chance : stats::Probability::from_double(answer.where.high);
  print_detail(
      "in a run",
      fmt::format("of {0}, expect {1}{2}; the chance of at least one hit is {1}{3}",
                  quantity(n, answer.census ? "draw" : "sample"), is_settled ? "" : "at most ",
                  short_real(most.p * static_cast<double>(n)),
                  short_real(stats::chance_of_any(n, most))));
}

void print_values(const ExactAnswer& answer, const ValueCensus& values) {
  const auto text = [](Value value) {
    return with_type(value.type, [&]<class T>(T) { return fmt::format("{}", value.as<T>()); });
  };
  const RowSpec& spec = answer.entry.spec;
  print_line("{}{} {}\n", spec.where ? "\nthere, " : "",
             question_text(spec.value.value_or(""), spec), claim_text(answer));
  print_detail(
      "finite",
      !values.least || !values.greatest
          ? "for no draw"
          : fmt::format("{} {} to {}{}", answer.census ? "from" : "within", text(*values.least),
                        text(*values.greatest),
                        answer.census && is_real(values.least->type) ? ", as computed here" : ""));
  if (answer.claimed_words().value_or(0) != 0) {
    print_detail("infinite", odds_text(values.infinite, answer.of));
    print_detail("NaN", odds_text(values.nans, answer.of));
  }
  print_proof(answer.claim());
}

// What -q prints. It is 0 only with a proof.
Cell bare_answer(const ExactAnswer& answer) {
  const Proof& claim = answer.claim();
  if (claim.verdict == Verdict::never) return u64{0};
  if (!claim.words) return claim.high;
  return answer.claimed_words() != 0 ? *answer.claimed_words() : claim.words->last;
}

void add_bounds(Record& record, const Proof& proof, const std::string& words,
                const std::string& chance) {
  record.add(words + "_least", proof.words ? Cell(proof.words->first) : Cell())
      .add(words + "_most", proof.words ? Cell(proof.words->last) : Cell())
      .add(chance + "_low", proof.low)
      .add(chance + "_high", proof.high);
}

}  // namespace

std::string claim_text(const ExactAnswer& answer) {
  const Proof& claim = answer.claim();
  if (claim.verdict == Verdict::never)
    return answer.values ? "is never infinite or NaN" : "never holds";
  return claim_of(claim, answer.claimed_words(), answer.of,
                  answer.values ? "is not finite" : "holds",
                  answer.values ? "may be infinite or NaN" : "may hold");
}

Record exact_record(const Request& request, const ExactAnswer& answer) {
  const RowSpec& spec = answer.entry.spec;
  const Sampling& sampling = spec.sampling;
  const bool sized = !request.sizes.empty();
  const std::optional<stats::Probability> chance = chance_of(answer);
  const auto counted = [&](u64 words) { return answer.census ? Cell(words) : Cell(); };
  Record record;
  record.add("gen", name(sampling.generator)).add("layout", name(sampling.layout));
  add_parameters(record, spec);
  record.add("words", counted(answer.census.value_or(Census{}).words))
      .add("of", counted(answer.of))
      .add("probability", chance ? Cell(chance->p) : Cell())
      .add("unfused_words", answer.unfused_words)
      .add("n", sized ? Cell(sampling.samples()) : Cell())
      .add("chance_of_any",
           sized && chance ? Cell(stats::chance_of_any(sampling.samples(), *chance)) : Cell());
  if (request.value) {
    const ValueCensus values = answer.values.value_or(ValueCensus{});
    record.add("min", extreme_cell(values.least))
        .add("max", extreme_cell(values.greatest))
        .add("infinite", counted(values.infinite))
        .add("nans", counted(values.nans))
        .add("non_finite", answer.claimed_words());
  }
  add_provenance(record, answer.entry.ran, 0);
  record.add("ranges", fmt::format("{}", fmt::join(range_texts(answer), ", ")))
      .add("where", spec.where);
  if (request.value) record.add("expression", spec.value);

  const Proof& claim = answer.claim();
  const std::string doubts =
      claim.low == claim.high ? "" : fmt::format("{}", fmt::join(doubts_of(claim), ", "));
  record.add("verdict", name(claim.verdict));
  add_bounds(record, answer.where, "words", "probability");
  if (request.value) add_bounds(record, claim, "non_finite", "non_finite");
  return record.add("witness", claim.witness.empty() ? Cell() : Cell(witness_text(claim)))
      .add("depends_on", doubts.empty() ? Cell() : Cell(doubts))
      .add("answer", bare_answer(answer));
}

std::vector<std::string> exact_text_fields(const Request& request, bool several_draws) {
  std::vector<std::string> fields{"gen"};
  if (request.layouts.size() > 1) fields.insert(fields.begin(), "layout");
  if (request.backends.size() > 1) fields.emplace_back("backend");
  if (!request.wheres.empty() || !request.value) fields.emplace_back("where");
  for (const SweptDefine& define : request.defines) fields.push_back(define_field(define.name));
  fields.insert(fields.end(), {"verdict", "words", "probability"});
  if (several_draws) fields.insert(fields.end(), {"probability_low", "probability_high"});
  if (!several_draws) fields.insert(fields.end(), {"words_least", "words_most"});
  if (!request.sizes.empty()) fields.emplace_back("chance_of_any");
  if (request.value) fields.insert(fields.end(), {"min", "max", "infinite", "nans"});
  fields.insert(fields.end(), {"depends_on", "math"});
  return fields;
}

void print_exact(const Request& request, const ExactAnswer& answer) {
  if (answer.entry.spec.where) print_where(request, answer);
  if (answer.values) print_values(answer, *answer.values);
  if (answer.claim().doubts.fusing && !answer.entry.plan.program->compiled &&
      request.parameters.size() < request.defines.size())
    print_detail("constants", "if a -D value is an argument of your kernel, give it with --param");
  const Sampling& sampling = answer.entry.spec.sampling;
  std::string generator(name(sampling.generator));
  if (!fills_words(sampling.generator) && answer.entry.spec.where &&
      answer.where.verdict == Verdict::possible)
    generator += "; the words are its raw outputs, which curand() rescales";
  if (const Draw draw = first_draw(answer.entry); !draw.remark.empty())
    generator += fmt::format(", through {}, which {}", draw.function, draw.remark);
  print_detail("generator", generator);
  if (!answer.entry.ran.compiler.empty() || answer.entry.ran.run_seconds > 0 ||
      answer.entry.ran.math != "exact")
    print_provenance(answer.entry.ran, 0, {});
}

}  // namespace rngcount
