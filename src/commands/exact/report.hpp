// The records and sentences of `exact`.
#pragma once

#include "commands/sweep_table.hpp"

namespace rngcount {

constexpr std::size_t shown_ranges = 4;

struct ExactAnswer {
  const Entry& entry;
  theory::Proof where{};                      // of --where
  std::optional<theory::Proof> non_finite{};  // with --value, of its being infinite or NaN
  std::optional<ValueCensus> values{};        // for several draws, only bounds on the extremes

  // For one draw, under the default fusing and with the math library that ran.
  std::optional<Census> census{};
  u64 of = 1;
  std::optional<u64> unfused_words{};  // if it differs

  // What the verdict, -q and --expect are about.
  const theory::Proof& claim() const { return non_finite ? *non_finite : where; }
  std::optional<u64> claimed_words() const {
    if (!census) return std::nullopt;
    return values ? values->infinite + values->nans : census->words;
  }
};

Record exact_record(const Request& request, const ExactAnswer& answer);
std::vector<std::string> exact_text_fields(const Request& request, bool several_draws);
void print_exact(const Request& request, const ExactAnswer& answer);

// "holds for 128 words", "may hold for up to 56 words", or the like, as the claim stands.
std::string claim_text(const ExactAnswer& answer);

}  // namespace rngcount
