// Checks the documented interval of every real function against a real GPU, and prints the largest
// errors that it saw.
#include <cstdlib>
#include <future>
#include <iostream>

#include "common/catch.hpp"
#include "gpu/check.hpp"
#include "gpu/function_values.hpp"
#include "graph/interval.hpp"
#include "graph/reference.hpp"
#include "lang/random_values.hpp"

namespace rngcount::test {
namespace {

void skip_without_gpu() {
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status == cudaSuccess && devices > 0) return;
  std::cout << "SKIPPED, for want of a GPU: " << cudaGetErrorString(status) << std::endl;
  std::_Exit(77);
}

// Compares one function's results with their intervals.
class Audit {
 public:
  Audit(Op op, Type type) : operation_(operation_of(op, type)), type_(type) {}

  void check(const Interval& a, const Interval& b, const Interval& results) {
    const Interval operands[] = {a, b};
    const Interval allowed =
        result_interval(operation_, {operands, operation_.node.arity}, Tolerance::documented);
    // Showing only every failure whose number is a power of two spreads them over the arguments.
    if (holds(allowed, results) || !std::has_single_bit(++failures_)) return;
    complaints_ += fmt::format("#{}: {}, {} give {}, outside {}\n", failures_, text_of(type_, a),
                               text_of(type_, b), text_of(type_, results), text_of(type_, allowed));
  }

  void check(const Evaluation& at) {
    const Value a(type_, at.a), b(type_, at.b), result(type_, at.result);
    check(point(a), point(b), point(result));
    if (info_of(operation_.node.op).math != Math::exact) measure(a, b, result);
  }

  void report() const {
    const OpInfo& info = info_of(operation_.node.op);
    if (info.math != Math::exact) {
      std::cout << fmt::format("{:12} {:7}", info.name, name(type_));
      if (info.shape != Shape::approximation) std::cout << fmt::format(" {} ulps", ulps_);
      if (measured_share_ > 0)
        std::cout << fmt::format(" ({:.2g} of a measured bound)", measured_share_);
      std::cout << std::endl;
    }
    CAPTURE(info.name, name(type_), failures_);
    if (failures_ > 0) FAIL_CHECK(complaints_);
    SUCCEED();
  }

 private:
  void measure(Value a, Value b, Value result) {
    const Interval operands[] = {point(a), point(b)};
    const std::span box(operands, operation_.node.arity);
    const long double truth =
        reference<long double>(ordinary_operator(operation_.node.op), a.to_double(), b.to_double());
    const Value rounded =
        type_ == Type::f32 ? Value(static_cast<float>(truth)) : Value(static_cast<double>(truth));
    const double error = result.to_double() - rounded.to_double();
    if (!std::isfinite(error) || error == 0) return;
    if (rests_on_measurement(operation_, box)) {
      const Interval allowed = result_interval(operation_, box, Tolerance::documented);
      const double room =
          value_at(type_, error > 0 ? allowed.high : allowed.low).to_double() - rounded.to_double();
      // Beyond this, an approximate sine may be anywhere in its range.
      constexpr double largest_angle = 1e4;
      if (std::abs(a.to_double()) < largest_angle)
        measured_share_ = std::max(measured_share_, error / room);
    } else {
      const Rank steps = rank_of(result) - rank_of(rounded);
      ulps_ = std::max(ulps_, static_cast<u64>(steps < 0 ? -steps : steps));
    }
  }

  Operation operation_;
  Type type_;
  u64 failures_ = 0, ulps_ = 0;
  double measured_share_ = 0;
  std::string complaints_;
};

Audit audit_all_floats(Op op) {
  Audit audit(op, Type::f32);
  u32 first = 0;
  for (const BlockSummary& block : summarise_on_gpu(op)) {
    for (int k = 0; k < 3; ++k) {
      if (k == 0 || block.arguments[k] != block.arguments[k - 1])
        audit.check({block.arguments[k], 0, block.results[k]});
    }
    Interval arguments = point({Type::f32, first}), results{.may_be_nan = block.has_nan};
    arguments.include(Value(Type::f32, first + BlockSummary::size - 1));
    results.include(block.least);
    results.include(block.most);
    audit.check(arguments, {}, results);
    first += BlockSummary::size;
  }
  return audit;
}

std::vector<u64> special_values(Type type) {
  const Rank infinity = whole(type).high;
  // These are a signalling and a quiet NaN.
  std::vector<u64> bits{static_cast<u64>(infinity + 1), converted(NAN, type).bits};
  for (const double size : {0.0, 0x1p-126, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 0x1p24, 0x1p31, 0x1p53,
                            0x1p63, 0x1p64, 0x1p126, HUGE_VAL}) {
    const Rank middle = rank_of(converted(size, type));
    for (Rank rank = middle - 1; rank <= std::min(middle + 1, infinity); ++rank)
      bits.insert(bits.end(), {value_at(type, rank).bits, value_at(type, ~rank).bits});
  }
  return bits;
}

double random_argument(std::mt19937_64& random, Type type) {
  const double unit = std::uniform_real_distribution<double>(-1, 1)(random);
  const Interval all = whole(type);
  switch (random() % 6) {
    case 0: return value_at(type, random_rank(random, type)).to_double();
    case 1: return value_at(type, random_between(random, all.low, all.high)).to_double();
    case 2: return 1 + std::ldexp(unit, -static_cast<int>(random() % 50));
    default: return std::ldexp(unit, static_cast<int>(random() % 14) - 3);
  }
}

Audit audit_samples(Op op, Type type) {
  const OpInfo& info = info_of(op);
  std::vector<Evaluation> evaluations;
  const std::vector<u64> specials = special_values(type);
  for (const u64 a : specials) {
    for (const u64 b : specials) evaluations.push_back({a, b});
  }
  std::mt19937_64 random(static_cast<u64>(op));
  const int samples = info.math == Math::exact ? 50'000 : 500'000 * info.arity;
  for (int k = 0; k < samples; ++k) {
    const double a = random_argument(random, type);
    double b = random_argument(random, type);
    // Few random pairs have a power that is large but finite, which is where it errs most.
    if (ordinary_operator(op) == Op::pow && k % 2 == 0) b /= std::log2(std::abs(a));
    evaluations.push_back({converted(a, type).bits, converted(b, type).bits});
  }
  evaluate_on_gpu(op, type, evaluations);
  Audit audit(op, type);
  for (const Evaluation& evaluation : evaluations) audit.check(evaluation);
  return audit;
}

}  // namespace

TEST_CASE("every function of one float is within its documented interval at every float") {
  skip_without_gpu();
  std::vector<std::future<Audit>> audits;
  for (const OpInfo& info : op_table()) {
    if (info.math != Math::exact && info.arity == 1 && accepts(info.operands, Type::f32))
      audits.push_back(std::async(std::launch::async, audit_all_floats, info.op));
  }
  for (std::future<Audit>& audit : audits) audit.get().report();
}

TEST_CASE("every real function is within its documented interval at special and seeded values") {
  skip_without_gpu();
  for (const Type type : {Type::f32, Type::f64}) {
    std::vector<std::future<Audit>> audits;
    for (const OpInfo& info : op_table()) {
      if (accepts(info.operands, type) && !info.result && info.arity <= 2)
        audits.push_back(std::async(std::launch::async, audit_samples, info.op, type));
    }
    for (std::future<Audit>& audit : audits) audit.get().report();
  }
}

}  // namespace rngcount::test
