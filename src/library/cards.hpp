// The GPUs that --card names, for a library whose grid fills the card.
#pragma once

#include "library/sampling.hpp"

namespace rngcount {

// A position in the list of cards. The first stands in where `--layout all` finds no GPU.
enum class Card : u8 {};
std::vector<std::string_view> names_of(Card);

Grid full_grid(Card card);

}  // namespace rngcount
