// The GPUs that --card names, for a library whose grid fills the card.
#include "library/library.hpp"

namespace rngcount {
namespace {

struct CardSize {
  std::string_view name;
  u64 multiprocessors, threads_on_each;
};

// A plain name is the SXM or desktop model, as it was first sold.
constexpr CardSize cards[] = {
    {"h100", 132, 2048},   {"h100-pcie", 114, 2048}, {"h200", 132, 2048},   {"gh200", 132, 2048},
    {"b200", 148, 2048},   {"a100", 108, 2048},      {"v100", 80, 2048},    {"t4", 40, 1024},
    {"a10", 72, 1536},     {"a10g", 80, 1536},       {"a40", 84, 1536},     {"a6000", 84, 1536},
    {"l4", 58, 1536},      {"l40", 142, 1536},       {"l40s", 142, 1536},   {"rtx2080ti", 68, 1024},
    {"rtx3060", 28, 1536}, {"rtx3070", 46, 1536},    {"rtx3080", 68, 1536}, {"rtx3090", 82, 1536},
    {"rtx4060", 24, 1536}, {"rtx4070", 46, 1536},    {"rtx4080", 76, 1536}, {"rtx4090", 128, 1536},
    {"rtx5080", 84, 1536}, {"rtx5090", 170, 1536}};

}  // namespace

std::vector<std::string_view> names_of(Card) {
  std::vector<std::string_view> all;
  for (const CardSize& card : cards) all.push_back(card.name);
  return all;
}

Grid full_grid(Card card) {
  const CardSize& size = cards[static_cast<std::size_t>(card)];
  return full_grid(size.multiprocessors, size.threads_on_each);
}

}  // namespace rngcount
