// A library's mapping from raw words to a result, as nodes of a graph, and the mappings of cuRAND's
// device API. Every back end, and the interval arithmetic, gets them from this one statement.
#pragma once

#include "graph/program.hpp"
#include "graph/term.hpp"
#include "rng/generator.hpp"

namespace rngcount {

struct Draw {
  u32 words = 1;    // raw words that it takes
  u32 results = 1;  // calls that those serve
  Range domain;     // the equally likely values of each input

  // An input is a raw word, unless this makes each input, a u64, of two words.
  Term (*join)(Term, Term) = nullptr;

  // One of its results, read as `type`.
  std::function<Term(std::span<const Term> inputs, Type type, u32 result)> build;

  // The words that `join` makes this input of.
  std::array<u32, 2> (*split)(u64) = nullptr;

  // If a real result follows from that of cuRAND's call of the same kind, this makes it from that.
  Term (*from_curand)(Term) = nullptr;

  // For people: the function that it models, and what is worth knowing of that, after "which".
  std::string_view function, remark;

  // If not 0, a scan can see a joined input without this many low bits, as a word of its own.
  int unscanned_bits = 0;

  // For a normal: the most chance that is lumped together in the tail of its radius.
  double lumped = 0x1p-32;

  u32 input_words() const { return join != nullptr ? 2 : 1; }
  Type input_type() const { return join != nullptr ? Type::u64 : Type::u32; }

  // The result of a draw that has one input and one result.
  Term of(Term input, Type type) const { return build({&input, 1}, type, 0); }
};

Draw curand_draw(DrawKind kind, Generator generator);

// The draw with `adjust` applied to its real results. If it is cuRAND's, it must be unadjusted.
Draw adjusted(Draw draw, Term (*adjust)(Term));

// cuRAND's double of 53 bits from two words, which its device API gives only for XORWOW.
Draw curand_wide_double();

// A double from 0 up to 1, which is the top `Bits` bits of two words, with the high word first.
template <int Bits>
Draw top_bits_double();

// sqrt(-2 log(radial)) * cos(2 pi angular), in floats.
Term cosine_normal(Term radial, Term angular);

// What adding a mean of 0 does to a normal: -0 becomes +0.
Term plus_zero(Term normal);

// The uniform with 1 turned into 0, as CuPy and PyTorch return it.
Draw below_one(Draw uniform);

// The value of an unpaired draw for one input, if that takes no math function.
std::optional<Value> value_of(const Draw& draw, Type type, u64 input);

// `curand_uniform` of a raw word, as a node and as a number.
Term uniform_of(Generator generator, Term raw);
float uniform_of(Generator generator, u64 raw);

// Whether `curand()` gives the raw words as they are.
constexpr bool fills_words(Generator generator) {
  return raw_words(generator).size() == u64{1} << 32;
}

// Word k of a fixed random sequence, for trying a program at scattered inputs.
constexpr u32 scattered_word(u64 k) { return Philox::block(0, 0, k / 4).word[k % 4]; }

}  // namespace rngcount
