#include "cli/help.hpp"

namespace rngcount {

CommandTopic topic_of(Command command) {
  switch (command) {
    case Command::count:
      return {"",
              "count the samples for which an event holds (the default)",
              "Counts how many of N samples satisfy --where, and says whether that is what theory "
              "predicts. The count is the one that a plain cuRAND kernel would get.",
              {{"How often is curand_uniform() exactly 1?", "--n 1e9"},
               {"Can this line of my kernel misfire?", "count --where 'isinf(-logf(-logf(u)))'"},
               {"Sweep sizes and generators", "count --n 1e6..1e9:x10 --gen all --format csv"}}};
    case Command::draw:
      return {"",
              "print the values that a stream holds",
              "Prints --value for each of the first N samples, with its bits and the arguments of "
              "curand_init that reproduce it.",
              {{"The first values of one thread", "draw --seed 1234 --grid 1x1"},
               {"Binary words for a test battery", "draw --value w --format raw --n 1e6"}}};
    case Command::exact:
      return {"",
              "find exactly which generator outputs satisfy an event",
              "Gives the chance of --where without sampling: exactly for one draw, and as proved "
              "bounds for several. \"Never\" holds however the compiler fuses, and for any error "
              "that CUDA allows its math functions.",
              {{"How many words round to 1 in half precision?", "exact --where 'half(u) == 1'"},
               {"Keep a repair proved", "exact --where '(int)(u * 99.999f) >= 100' --expect 0"},
               {"The range of an expression", "exact --value '-logf(u)'"}}};
    case Command::compare:
      return {"",
              "set the generators side by side on edge values",
              "Shows what each generator can return. Then counts the usual edge values, or "
              "--where, on each, and tests the counts against theory or, if there is none, against "
              "each other. The verdict allows for the number of tests.",
              {{"The standard edge values", "compare --n 1e9"},
               {"Is seeding with seed + id safe?",
                "compare --layout seed-plus-id --grid 4096x256 --n 2^20 --offset 1 "
                "--where 'w & 1'"}}};
    case Command::find:
      return {"",
              "locate the hits in a run",
              "Prints the first samples that satisfy --where, in order, each with the arguments of "
              "curand_init that make it the next draw.",
              {{"Where does my run draw a 1?", "find --seed 42 --grid 256x256 --limit 3"},
               {"The zeros of torch.rand on an H100",
                "find --layout torch --card h100 --n 3e8 --limit all"},
               {"Those of a JAX array, from its key", "find --layout jax --jax-key 0,42 --n 1e8"}}};
    case Command::force:
      return {"",
              "find a seed that makes the first sample hit, or another",
              "Finds the smallest seed, from --seed up, whose first sample, or sample --element, "
              "satisfies --where. With --words it inverts the generator instead, which reaches any "
              "event, however rare.",
              {{"A seed for a regression test", "force --where 'u == 1'"},
               {"The same for a later sample", "force --element 1000 --grid 4x64"},
               {"Two largest words in a row", "force --seed 7 --words 0xffffffff,0xffffffff"}}};
    case Command::tally:
      return {"",
              "count, sum and bound a value by key",
              "Groups the samples by the integer --key, and gives each group's count and the sum, "
              "mean, minimum and maximum of --value.",
              {{"Is this die fair?", "tally --key '(int)(u * 6)'"},
               {"A mean with its standard error", "tally --value 'z * z' --n 1e8"}}};
    case Command::sample:
      return {"--weights FILE",
              "draw indices from a file of weights",
              "Draws N indices by rejection, each with a chance in proportion to its weight, and "
              "compares the counts with those expected.",
              {{"Counts against expected", "sample --weights weights.csv --n 1e8"},
               {"The indices themselves",
                "sample --weights cities.csv --column population --n 20 --list"}}};
    case Command::integrate:
      return {"EXPR --from A --to B",
              "integrate an expression in x",
              "Integrates EXPR over x in double precision, with an error estimate. The options "
              "that choose samples, other than --n, need --method monte-carlo.",
              {{"Simpson's rule", "integrate '(1+x)*(x+10)' --from 0 --to 10 --step 1e-5"},
               {"Random points",
                "integrate -D S=2 'exp(-x*x/S)' --from 0 --to 1 --method monte-carlo"}}};
    case Command::merge:
      return {"FILE...",
              "add up shards or checkpoints",
              "Gives the result of several files that --checkpoint wrote. If parts are missing it "
              "names them, and exits with status 1.",
              {{"Join the parts of a run", "merge part0.json part1.json"}}};
    case Command::devices: break;
  }
  return {"",
          "show which GPUs and CPU features are usable",
          "Shows the GPUs, the CPU's vector target and the run-time compiler, and why any of them "
          "cannot be used.",
          {{"For people", "devices"}, {"For scripts", "devices --format json"}}};
}

std::vector<Note> notes() {
  return {
      {"Expressions", "--where",
       "An expression is CUDA C: declarations, then one value. u is curand_uniform(), w is the "
       "32-bit word behind it, d is a double uniform and z a normal; i is the sample's index and t "
       "its thread. Each call of curand(), curand_uniform(), curand_uniform_double() or "
       "curand_normal() is a further draw. Casts, <math.h>, half() and bf16() are there too."},
      {"Numbers", "--jobs",
       "Whole numbers are read exactly, and may be written 1000000, 1_000_000, 2.5e9, 2^40, "
       "2^63-1 or 0xff."},
      {"Sweeps", "--gen",
       "An option marked * may be repeated and, except for --where, takes a list (a,b,c). Whole "
       "numbers also take ranges with both ends included: 1..100, 0..1000:50, 1e6..1e12:x10. "
       "A range of -D may be real: 0.2f..0.5f:0.1f. Every combination is a row.",
       true},
      {"Exit status", "--help",
       "0 done; 1 the answer is no; 2 bad usage or input; 3 a device, memory or file failure; 130 "
       "interrupted."},
  };
}

}  // namespace rngcount
