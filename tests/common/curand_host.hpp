// The oracle for raw words: cuRAND's device API, run on the host. A build without CUDA has the
// scalar generators of src/rng in its place.
#pragma once

#include <vector>

#include "rng/generator.hpp"

namespace rngcount::test {

// `count` raw words of a stream, from `first_word` words past its start.
std::vector<u32> oracle_words(Generator generator, const Streams& streams, u64 stream,
                              u64 first_word, std::size_t count);

}  // namespace rngcount::test
