#include "graph/interval.hpp"
#include "common/catch.hpp"
#include "lang/random_values.hpp"

using namespace rngcount;
using namespace rngcount::test;

namespace {

using Box = std::array<Interval, 3>;

Interval random_interval(std::mt19937_64& random, Type type) {
  const bool may_be_nan = is_real(type) && random() % 6 == 0;
  if (may_be_nan && random() % 3 == 0) return {1, 0, true};
  const Interval all = whole(type);
  const Rank a = random_rank(random, type);
  const Rank reach = Rank{1} << (random() % (8 * size_of(type) - 6));
  const Rank b = random() % 4 == 0 ? a
                 : random() % 2 == 0
                     ? random_rank(random, type)
                     : std::clamp(a + random_between(random, -reach, reach), all.low, all.high);
  return {std::min(a, b), std::max(a, b), may_be_nan};
}

Value random_member(std::mt19937_64& random, Type type, const Interval& x) {
  if (x.may_be_nan && (!x.has_numbers() || random() % 4 == 0)) return converted(NAN, type);
  const Rank rank = random() % 2 == 0 ? random_between(random, x.low, x.high)
                                      : std::clamp(random_rank(random, type), x.low, x.high);
  return value_at(type, rank);
}

bool exposes_nan(Op op) {
  return op == Op::signbit || op == Op::copysign || op == Op::float_as_uint ||
         op == Op::double_as_long;
}

void check_rule(std::mt19937_64& random, const Operation& operation) {
  const Node& node = operation.node;
  const Type type = operation.operand_type;
  const bool is_exact = node.op == Op::cast || info_of(node.op).math == Math::exact;
  const auto interval_of = [&](const Box& box, Tolerance tolerance) {
    return result_interval(operation, {box.data(), node.arity}, tolerance);
  };
  for (int trial = 0; trial < (is_exact ? 400 : 1500); ++trial) {
    Box box, points;
    for (Interval& x : box) x = random_interval(random, type);
    box[1] = box[node.args[1]];
    const Interval wide = interval_of(box, Tolerance::any_library);
    const Interval documented = interval_of(box, Tolerance::documented);
    for (int member = 0; member < 8; ++member) {
      std::array<Value, 3> x;
      for (int k = 0; k < 3; ++k) x[k] = random_member(random, type, box[k]);
      x[1] = x[node.args[1]];
      std::ranges::transform(x, points.begin(), point);
      const Interval host = point({node.type, operation.function(x[0].bits, x[1].bits, x[2].bits)});
      const Interval wide_point = interval_of(points, Tolerance::any_library);
      const Interval documented_point = interval_of(points, Tolerance::documented);
      const auto require = [&](const char* claim, const Interval& outer, const Interval& inner) {
        if (holds(outer, inner)) return;
        for (int k = 0; k < node.arity; ++k)
          UNSCOPED_INFO(text_of(type, points[k]) << " in " << text_of(type, box[k]));
        FAIL(claim << ": " << text_of(node.type, outer) << " lacks " << text_of(node.type, inner));
      };
      require("any library holds the host's value", wide_point, host);
      require("any library holds its points", wide, wide_point);
      require("documented holds its points", documented, documented_point);
      require("any library holds documented", wide, documented);
      require("any library holds documented at a point", wide_point, documented_point);
      if (!is_exact) continue;
      require("an exact operator gives the host's value", documented_point, host);
      if (node.op == Op::unrounded) continue;
      if (!exposes_nan(node.op) || !points[node.arity - 1].may_be_nan)
        require("an exact operator gives nothing else", host, wide_point);
    }
  }
  SUCCEED();
}

// The documented interval of an operator, on operands from the first of a pair to the second.
template <class T = float>
struct Documented {
  static constexpr Type type = Value(T{}).type;

  Documented(Op op, std::pair<T, T> a, std::pair<T, T> b = {}) {
    const Interval box[] = {{rank_of(a.first), rank_of(a.second)},
                            {rank_of(b.first), rank_of(b.second)}};
    const Operation operation = operation_of(op, type);
    const std::span operands(box, operation.node.arity);
    interval = result_interval(operation, operands, Tolerance::documented);
    is_measured = rests_on_measurement(operation, operands);
    low = value_at(type, interval.low).template as<T>();
    high = value_at(type, interval.high).template as<T>();
  }

  bool is_exactly(T value) const { return interval.is_point() && holds(interval, point(value)); }
  bool is_near(double least, double most, double margin) const {
    return std::abs(low - least) <= margin && std::abs(high - most) <= margin;
  }

  Interval interval;
  bool is_measured;
  T low, high;
};
using OfFloats = Documented<float>;
using OfDoubles = Documented<double>;

}  // namespace

TEST_CASE("every rule's interval holds the intervals and values of its points") {
  std::mt19937_64 random(1);
  constexpr Type types[] = {Type::boolean, Type::i32, Type::u32, Type::i64,
                            Type::u64,     Type::f32, Type::f64};
  for (const Type type : types) {
    for (const Type to : types) {
      CAPTURE(name(type), name(to));
      check_rule(random, {{Op::cast, to, 1, {0, 1, 2}}, type, scalar_cast(type, to)});
    }
    for (const OpInfo& info : op_table()) {
      if (!accepts(info.operands, type)) continue;
      // The second operand is another node, and then the same as the first.
      for (const NodeId second : {1, 0}) {
        CAPTURE(name(type), info.name, second);
        Operation operation = operation_of(info.op, type);
        operation.node.args[1] = second;
        check_rule(random, operation);
      }
    }
  }
}

TEST_CASE("a documented interval is the correctly rounded result and the table's error") {
  const Interval log = OfFloats(Op::log, {3, 3}).interval;
  CHECK(log.low + 1 == rank_of(0x1.193ea8p0F));
  CHECK(log.high - 1 == rank_of(0x1.193ea8p0F));
  const Interval exp = OfDoubles(Op::exp, {1, 1}).interval;
  CHECK(exp.low + 1 == rank_of(std::numbers::e));
  CHECK(exp.high - 1 == rank_of(std::numbers::e));
  CHECK(OfFloats(Op::exp2, {1, 1}).is_near(2 - 0x1p-21, 2 + 0x1p-21, 0));
}

TEST_CASE("documented intervals keep special values and signs, and assume nothing more") {
  CHECK(OfFloats(Op::log, {1, 1}).is_exactly(0));
  CHECK(OfFloats(Op::log, {-0.0F, 0}).is_exactly(-INFINITY));
  CHECK(OfFloats(Op::log, {-2, -1}).is_exactly(NAN));
  CHECK(OfFloats(Op::exp, {-0.0F, 0}).is_exactly(1));
  CHECK(OfFloats(Op::exp, {100, 200}).is_exactly(INFINITY));
  CHECK(OfFloats(Op::sin, {-0.0F, -0.0F}).is_exactly(-0.0F));
  CHECK(OfDoubles(Op::pow, {-5, 5}, {0, 0}).is_exactly(1));
  CHECK(OfDoubles(Op::pow, {-HUGE_VAL, -HUGE_VAL}, {-0x1p63, -0x1p63}).is_exactly(0));
  CHECK(OfFloats(Op::log, {0x1p-33F, 1}).interval.high == 0);
  CHECK(OfFloats(Op::exp, {-1000, 0}).interval.low == 0);
  CHECK(OfFloats(Op::exp, {-1, 0}).high > 1);
  CHECK(OfFloats(Op::sin, {1, 2}).high > 1);
  CHECK(OfFloats(Op::sinpi, {1, 1}).low < 0);
  CHECK(OfFloats(Op::acos, {-1, 1}).is_near(0, std::numbers::pi_v<float>, 0));
}

TEST_CASE("functions that turn or jump have tight intervals") {
  CHECK(OfDoubles(Op::sin, {1, 3}).is_near(std::sin(3.0), 1, 1e-15));
  CHECK(OfDoubles(Op::cos, {1, 5}).is_near(-1, std::cos(1.0), 1e-15));
  CHECK(OfDoubles(Op::cospi, {2.5, 3.25}).is_near(-1, 0, 1e-15));
  CHECK(OfDoubles(Op::tan, {2, 4}).is_near(std::tan(2.0), std::tan(4.0), 1e-14));
  CHECK(OfFloats(Op::tan, {1, 2}).high < 2e9);
  CHECK(OfDoubles(Op::tgamma, {1, 3}).is_near(0.8856031944108887, 2, 1e-14));
  CHECK(OfDoubles(Op::tgamma, {-0.75, -0.5}).high == Approx(-3.544643611155005).epsilon(1e-14));
  CHECK(OfDoubles(Op::lgamma, {1, 2}).is_near(-0.1214862905358496, 0, 1e-15));
  CHECK(OfDoubles(Op::pow, {-3, -2}, {2, 3}).is_near(-27, 9, 1e-13));
  CHECK(OfDoubles(Op::pow, {-3, -2}, {2.25, 2.75}).is_exactly(NAN));
  CHECK(OfDoubles(Op::fmod, {-7.5, -7}, {3, 3.25}).is_near(-1.5, -0.5, 0));
  CHECK(OfDoubles(Op::ieee_remainder, {5, 7}, {-3, -3}).is_near(-1, 1, 0));
  CHECK(OfDoubles(Op::ieee_remainder, {5, 8}, {3, 3}).is_near(-1.5, 1.5, 0));
}

TEST_CASE("hardware approximations have bounds, and say when those are measured") {
  const OfFloats log(Op::fast_log, {0x1p-33F, 1});
  CHECK((log.is_near(-22.873857, 0, 1e-5) && !log.interval.may_be_nan && !log.is_measured));
  const OfFloats sine(Op::normal_sin, {0, 6.2832F});
  CHECK((sine.is_near(-1, 1, 1e-6) && !sine.interval.may_be_nan && sine.is_measured));
  CHECK_FALSE(OfFloats(Op::fast_sin, {-3, 3}).is_measured);
  CHECK(OfFloats(Op::fast_pow, {-2, -2}, {2, 2}).is_exactly(NAN));
  CHECK(OfFloats(Op::fast_divide, {1e38F, 1e38F}, {1e38F, 1e38F}).interval.contains(0));
  CHECK(OfFloats(Op::fast_divide, {INFINITY, INFINITY}, {1e38F, 1e38F}).interval.may_be_nan);
  CHECK(OfFloats(Op::lgamma, {-2.5, -2.5}).is_measured);
  CHECK_FALSE(OfFloats(Op::lgamma, {-2, 10}).is_measured);
}

TEST_CASE("the sign and bits of a NaN are open") {
  const Interval nan = point(NAN);
  const auto of_nan = [&](Op op, Type type) {
    return result_interval(operation_of(op, type), {&nan, 1}, Tolerance::documented);
  };
  CHECK(holds(of_nan(Op::signbit, Type::f32), {0, 1}));
  CHECK(holds(of_nan(Op::float_as_uint, Type::f32), {0x7f800001, 0xffffffff}));
  CHECK(holds(of_nan(Op::double_as_long, Type::f64), point(static_cast<i64>(0xfff0000000000001))));
}
