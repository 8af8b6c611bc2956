#include "library/sampling.hpp"

#include "library/library.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace rngcount {

namespace {

void check_init(const SamplingOptions& options, Generator generator) {
  if (options.layout != Layout{}) {
    throw UsageError("--init and --layout {} each say how threads start; drop one of them",
                     name(options.layout));
  }
  if (options.subsequence || options.offset) {
    throw UsageError("--init gives the subsequence and the offset; move the value of {} into it",
                     options.offset ? "--offset" : "--subsequence");
  }
  if (traits_of(generator).curand_state == nullptr)
    throw UsageError("--init models curand_init, and cuRAND has no {}; choose another --gen",
                     name(generator));
}

}  // namespace

Generator Sampling::word_source(bool scanned) const {
  return library_of(layout).word_source(*this, scanned);
}

Streams Sampling::streams() const { return library_of(layout).streams(*this); }

Lattice Sampling::lattice() const { return library_of(layout).lattice(*this); }

void Sampling::check_room(u64 words_per_step, u64 turns_per_step) const {
  if (samples() == 0) return;
  using Wide = unsigned __int128;
  Wide end = Wide{offset} + samples();
  if (!library_of(layout).offset_counts_samples) {
    const u64 turns = lattice().place(samples() - 1).turn + 1;
    end = streams().offset + Wide{divide_up(turns, turns_per_step)} * words_per_step;
  }
  if (end > Wide{1} << 64) {
    throw UsageError("from --offset {}, {} samples would pass position 2^64; lower --offset or --n",
                     offset, grouped(samples()));
  }
}

std::optional<u64> Sampling::degenerate_seed() const {
  if (init) return std::nullopt;
  return degenerate_seed_among(
      generator, seed, library_of(layout).seed_per_stream ? std::min(grid.size(), samples()) : 1);
}

std::optional<u64> degenerate_seed_among(Generator generator, u64 first, u64 count) {
  if (generator != generator_of<Mrg32k3a>) return std::nullopt;
  // A component is zero when both halves of the salted seed are multiples of its modulus.
  for (const u64 modulus : {Mrg32k3a::First::modulus, Mrg32k3a::Second::modulus}) {
    for (const u64 salted : {u64{0}, modulus, modulus << 32, modulus << 32 | modulus}) {
      const u64 degenerate = salted ^ Mrg32k3a::seed_salt;
      if (degenerate - first < count) return degenerate;
    }
  }
  return std::nullopt;
}

std::string degeneracy_of(u64 seed) {
  return fmt::format("seed {} is degenerate for mrg32k3a: {}, in cuRAND too", seed,
                     seed == Mrg32k3a::seed_salt ? "its state is all zero, so every uniform is 1.0"
                                                 : "one of its two components stays at zero");
}

Sampling resolve(const SamplingOptions& options) {
  const Library& library = library_of(options.layout);
  Sampling sampling{options.generator.value_or(library.generator.value_or(Generator{})),
                    options.layout,
                    options.seed,
                    options.subsequence.value_or(0),
                    options.offset.value_or(0),
                    options.grid.value_or(Grid{}),
                    options.n,
                    options.calls.value_or(1),
                    options.init,
                    library.function.empty() ? DrawKind::word : options.draw};
  if (options.init) check_init(options, sampling.generator);
  if (options.calls && !library.takes_calls) {
    throw UsageError("--calls needs --layout {}; with --layout {}, raise --n instead",
                     layouts_with(&Library::takes_calls), library.name);
  }
  if (sampling.n != 0 && sampling.calls > max_samples / sampling.n) {
    throw UsageError("--n times --calls passes 2^63-1 samples; lower one of them");
  }
  const auto refuse_if = [&](bool given, std::string_view option) {
    if (given)
      throw UsageError("--layout {} fixes {}; leave that option out", library.name, option);
  };
  refuse_if(!library.takes_subsequence && options.subsequence, "--subsequence");
  refuse_if(!library.takes_offset && options.offset, "--offset");
  if (library.generator && sampling.generator != library.generator) {
    throw UsageError("--layout {} models {} only, not {}; leave --gen out", library.name,
                     name(*library.generator), name(sampling.generator));
  }
  if (!library.generator && traits_of(sampling.generator).picked_from != nullptr)
    throw UsageError("there is no generator {}; choose another --gen", name(sampling.generator));
  if (const auto owner = only_layout_of(sampling.generator); owner && !library.generator) {
    throw UsageError("cuRAND has no {}; use --layout {}, or choose another --gen",
                     name(sampling.generator), name(*owner));
  }
  refuse_if(library.grid_from == Library::GridFrom::library && options.grid, "--grid");
  if (library.complete != nullptr) library.complete(sampling, options);

  const int bits = traits_of(sampling.generator).subsequence_bits;
  const u64 last =
      (~u64{0} >> (64 - bits)) - (library.seed_per_stream ? 0 : sampling.grid.size() - 1);
  if (sampling.subsequence > last) {
    throw UsageError(
        "{} has 2^{} subsequences, and --subsequence {} with {} threads passes them; use "
        "at most {}",
        name(sampling.generator), bits, sampling.subsequence, grouped(sampling.grid.size()), last);
  }
  return sampling;
}

}  // namespace rngcount
