#include <cmath>

#include "rng/generator.hpp"
#include "tally_helpers.hpp"

namespace rngcount::test {
namespace {

// Ways to run, each of which cuts other tiles or uses other code.
Texts ways() {
  Texts all{"--backend cpu --jobs 1", "--backend cpu --jobs 5", "--backend cpu --kernel reference"};
  if (has_gpu()) all.insert(all.end(), {"--backend gpu", "--backend gpu --device 0,0"});
  return all;
}

}  // namespace

TEST_CASE("tally reduces a table by key on both kernels") {
  const Scratch scratch;
  const std::string table =
      scratch.write("k", "0\n0\n0\n6\n8\n0\n2\n4\n6\n8\n1\n3\n5\n7\n8\n1\n3\n5\n7\n8\n");
  const double sums[] = {0.4, 2.2, 2.1, 6.2, 4.1, 10.2, 12.2, 14.2, 32.4};
  for (const std::string& backend : backends()) {
    for (const char* kernel : {"fast", "reference"}) {
      const Outcome got = succeed(
          "tally --n 20 --table k={} --key (int)k[i] --value 'k[i] + 0.1' --backend {} --kernel {}",
          table, backend, kernel);
      REQUIRE(got.column("count") == Texts{"4", "2", "1", "2", "1", "2", "2", "2", "4"});
      for (u64 key = 0; key < 9; ++key) {
        CHECK(got.rows[key].whole("key") == key);
        CHECK(std::abs(got.rows[key].real("sum") - sums[key]) < 1e-13);
        CHECK(got.rows[key].real("min") == static_cast<double>(key) + 0.1);
      }
      CHECK(std::abs(got.summary.real("sum") - 84) < 1e-13);
      CHECK(got.summary["chi_square"] == "null");
    }
  }
}

TEST_CASE("the chi-square test exposes XORWOW's seed + id") {
  for (const std::string& backend : backends()) {
    const std::string line =
        "tally --layout seed-plus-id --grid 4096x256 --n 2^20 --key w>>24 --backend " + backend;
    const Outcome xorwow = succeed("{} --gen xorwow", line);
    REQUIRE(xorwow.rows.size() == 256);
    CHECK(xorwow.rows[0].whole("count") == 3843);
    CHECK(xorwow.rows[255].whole("count") == 3939);
    CHECK(xorwow.rows[7].real("expected") == 4096);
    CHECK(xorwow.summary.real("chi_square") == Approx(19470.5).epsilon(0).margin(0.05));
    CHECK(xorwow.summary.real("p_value") < 1e-100);
    const Outcome philox = succeed("{}", line);
    CHECK(philox.summary.real("chi_square") == Approx(261.7).epsilon(0).margin(0.05));
    CHECK(philox.summary.whole("degrees") == 255);
  }
}

TEST_CASE("expected counts follow the key and --where, whatever the value draws") {
  const Outcome got =
      succeed("tally --n 16000 --where w>>28!=0 --key w>>30 --value z --backend cpu");
  CHECK(got.column("expected") == Texts{"3000", "4000", "4000", "4000"});
  CHECK(got.summary.whole("degrees") == 4);
  const Outcome fine = succeed("tally --n 2^10 --key (w>>12)/3 --backend cpu");
  CHECK(fine.rows.at(0).real("expected") == 3.0 / 1024);
  CHECK(succeed("tally --n 100 --key (w^curand())>>31").rows.at(0)["expected"] == "50");
  CHECK(succeed("tally --n 100 --key w*curand()%2").rows.at(0)["expected"] == "null");
}

TEST_CASE("every way to tally agrees with a plain loop") {
  struct Plain {
    u64 count = 0, nans = 0;
    long double sum = 0, magnitude = 0;
    double min = HUGE_VAL, max = -HUGE_VAL;
  };
  struct Key {
    const char* text;
    i64 (*of)(u32);
  };
  constexpr u64 n = 300'007;
  for (const Key key : {Key{"(long)(w%5)-2", [](u32 w) { return i64{w % 5} - 2; }},
                        Key{"w%1500", [](u32 w) { return i64{w % 1500}; }},
                        Key{"((long)(w%41)-20)*400000000000000003",
                            [](u32 w) { return (i64{w % 41} - 20) * 400000000000000003; }}}) {
    std::map<i64, Plain> groups;
    u64 done = 0;
    for_each_sample(generator_of<Philox>, 3, 70, [&](auto& stream) {
      const u32 w = stream.next(), v = stream.next();
      if (v % 3 != 0) {
        Plain& group = groups[key.of(w)];
        const double value = (v - 2e9) / 7;
        ++group.count;
        if (v < 2'000'000) {
          ++group.nans;
        } else {
          group.sum += value;
          group.magnitude += std::abs(value);
          group.min = std::min(group.min, value);
          group.max = std::max(group.max, value);
        }
      }
      return ++done < n;
    });
    for (const std::string& way : ways()) {
      CAPTURE(key.text, way);
      const Outcome got = succeed(
          "tally --seed 3 --grid 2x35 --n {} --where 'unsigned v = curand(); v % 3 != 0' --key {} "
          "--value 'v < 2000000 ? NAN : (v - 2e9) / 7' --fields key,count,nans,sum,mean,min,max {}",
          n, key.text, way);
      REQUIRE(got.rows.size() == groups.size());
      auto row = got.rows.begin();
      for (const auto& [number, group] : groups) {
        REQUIRE((*row)["key"] == std::to_string(number));
        REQUIRE(row->whole("count") == group.count);
        REQUIRE(row->whole("nans") == group.nans);
        REQUIRE(row->real("min") == group.min);
        REQUIRE(row->real("max") == group.max);
        REQUIRE(std::abs(row->real("sum") - group.sum) <= 5e-13 * group.magnitude);
        REQUIRE(row->real("mean") ==
                row->real("sum") / static_cast<double>(group.count - group.nans));
        ++row;
      }
    }
  }
}

TEST_CASE("sums do not stall") {
  for (const std::string& backend : backends()) {
    const u64 n = backend == "gpu" ? 30'000'000'000 : sanitized ? 3'000'000 : 60'000'000;
    for (const char* key : {"", "--key i%3", "--key i%3*2000", "--key i%3*10000000000"}) {
      // A plain sum of tenths drifts by 1e-10 and more.
      const Outcome got =
          succeed("tally --n {} {} --value 'i < 0 ? 0 : 0.1' --backend {}", n, key, backend);
      CHECK(got.summary.whole("count") == n);
      for (const Record& row : got.rows) CHECK(std::abs(row.real("mean") - 0.1) < 5e-14);
    }
  }
}

TEST_CASE("the least and greatest keys, and values that are not finite") {
  for (const std::string& way : ways()) {
    CAPTURE(way);
    const Outcome got = succeed(
        "tally --n 3000 --key 'i % 3 == 0 ? 9223372036854775807 : i % 3 == 1 ? "
        "-9223372036854775807 - 1 : 0' --value 'i % 3 == 0 ? NAN : i == 7 ? -INFINITY : -0.0' {}",
        way);
    CHECK(got.column("key") == Texts{"-9223372036854775808", "0", "9223372036854775807"});
    CHECK(got.column("nans") == Texts{"0", "0", "1000"});
    CHECK(got.column("sum") == Texts{"-inf", "0", "0"});
    CHECK(got.column("min") == Texts{"-inf", "0", "null"});
    CHECK(got.column("mean") == Texts{"-inf", "0", "null"});
  }
}

TEST_CASE("without a key there is one row, with the mean's standard error") {
  for (const std::string& backend : backends()) {
    // The numbers 0 to n - 1 have the sample variance n (n + 1) / 12.
    const Record row =
        succeed("tally --n 1001 --value 'i == 1000 ? NAN : 1e12 + i' --backend {}", backend).row();
    CHECK(row["key"] == "null");
    CHECK(row.whole("nans") == 1);
    CHECK(row.real("mean") == Approx(1e12 + 499.5).epsilon(1e-15));
    CHECK(row.real("standard_error") == Approx(std::sqrt(1001.0 / 12)).epsilon(1e-9));
  }
  const auto error_of = [](const char* options) {
    return succeed("tally --backend cpu {}", options).row();
  };
  CHECK(error_of("--n 1e6 --where u<1e-3 --value 1e9+d").real("standard_error") ==
        Approx(std::sqrt(1e-3 / 12)).epsilon(0.1));
  CHECK(error_of("--n 100 --where i>5 --value 'i > 5 ? 0.1 : 7'").real("standard_error") == 0);
  for (const char* unknowable :
       {"--n 1 --value u", "--n 0 --value u", "--n 99 --value 1e200*u", "--n 99 --value 1e-200*u"})
    CHECK(error_of(unknowable)["standard_error"] == "null");
}

TEST_CASE("a sum that overflows gives no false mean") {
  CHECK(succeed("tally --n 99 --value 1e308").row().real("mean") == 1e308);
  CHECK(succeed("tally --n 99 --value 1e308*u").row()["mean"] == "null");
  CHECK(run("tally --n 99 --value 1e308*u").out.find("scale --value down") != std::string::npos);
}

TEST_CASE("a tally leaves a layout's padding out") {
  for (const std::string& backend : backends()) {
    const Outcome got = succeed(
        "tally --layout torch --grid 2x256 --n 1001 --calls 3 --key i/1001 --value i --backend {}",
        backend);
    CHECK(got.column("count") == Texts(3, "1001"));
    CHECK(got.summary.real("sum") == 3003.0 * 3002 / 2);
  }
}

TEST_CASE("many sparse keys, whether tiles share them or not") {
  for (const std::string& backend : backends()) {
    for (const char* key : {"i%100000", "i/40"}) {
      const Outcome got = run(fmt::format(
          "tally --n 4e6 --key ({})*1000003 --value 0.5 -q --backend {}", key, backend));
      std::string sums;
      for (int k = 0; k < 100'000; ++k) sums += "20\n";
      CHECK((got.out == sums));
    }
  }
}

TEST_CASE("one key too many is an error") {
  if (sanitized) return;  // it takes gigabytes there
  for (const std::string& backend : backends()) {
    CHECK_THAT(refusal("tally --n 16777217 --key i --grid 1x1 --backend {}", backend),
               mentions("more than 16,777,216 distinct values"));
  }
}

TEST_CASE("an index off the table names the first bad sample") {
  const Scratch scratch;
  std::string hundred;
  for (int k = 0; k < 100; ++k) hundred += "1\n";
  u64 first = 0;
  for_each_sample(generator_of<Philox>, 0, 192 * 64, [&](auto& stream) {
    const float u = static_cast<float>(stream.next()) * 0x1p-32F + 0x1p-33F;
    return static_cast<int>(u * (100 + 0.999999)) < 100 && ++first != 0;
  });
  for (const std::string& way : ways()) {
    const std::string error =
        refusal("tally --n 1e15 --table k={} --value 'k[(int)(u * (100 + 0.999999))]' {}",
                scratch.write("k", hundred), way);
    CHECK_THAT(error, mentions(fmt::format("at sample {} ", first)) && mentions("it is 100"));
  }
}

TEST_CASE("a tally prints in every form") {
  const std::string line = "tally --backend cpu --n 5 --key i%2 ";
  CHECK(run(line + "-q").out == "3\n2\n");
  CHECK(run(line + "--value i -q").out == "6\n4\n");
  CHECK(run("tally --backend cpu --n 5 --value i -q").out == "2\n");
  CHECK(run(line + "--value i --format csv --fields max,key").out == "max,key\n4,0\n3,1\n");
  CHECK(run(line + "--format tsv --no-header --fields key,count,n_done").out ==
        "0\t3\t5\n1\t2\t5\n");
  CHECK(run("tally --backend cpu --n 8 --key w>=0 --format csv --fields expected").out ==
        "expected\n8\n");
  CHECK_THAT(run(line).out, mentions("█") && mentions("5 of 5 draws, in 2 keys"));
  CHECK_THAT(run("tally --backend cpu --n 5 --value i").out,
             mentions("the mean of i is 2\n") && mentions("0 to 4"));
  CHECK_THAT(run(line + "--value 0.0/i -q").err, mentions("leaves out 1 NaN"));
  CHECK(succeed("{} --where i>9", line).rows.empty());
  CHECK_THAT(refusal("tally"), mentions("--key"));
  CHECK_THAT(refusal("tally --key u"), mentions("integer"));
  CHECK_THAT(refusal("tally --key i --fields size"), mentions("no field 'size'"));
}

TEST_CASE("a sweep of tallies gives what each would alone") {
  const std::string question = " --n 100003 --value 'fmaxf(40 * u - X, 0)'";
  const Outcome sweep = run_json("tally --gen all -D X=30,35" + question);
  REQUIRE(sweep.rows.size() == 2 * curand_generators().size());
  for (const Record& row : sweep.rows) {
    const Outcome alone =
        run_json(fmt::format("tally --gen {} -D X={}{}", row["gen"], row["X"], question));
    CHECK(row.real("mean") == Approx(alone.row().real("mean")).epsilon(1e-12));
    CHECK(row["max"] == alone.row()["max"]);
  }
  const Outcome keyed = run_json(
      "tally --key w%2 --where 'u < P' -D P=0.25f..0.75f:0.25f --n 1000 --kernel fast,reference");
  CHECK(keyed.status == 0);
  CHECK(keyed.rows.size() == 12);
}

TEST_CASE("a sweep of integrals has a row for each value") {
  const Outcome outcome =
      run_json("integrate 'pow(x, P)' -D P=1.0..2.0:0.5 --from 0 --to 1 --n 1000,2000");
  REQUIRE(outcome.rows.size() == 6);
  for (const Record& row : outcome.rows)
    CHECK(row.real("value") == Approx(1 / (row.real("P") + 1)));
}

}  // namespace rngcount::test
