// Orders the blocks so that every edge goes forwards, but those that repeat a loop. A loop is a set
// of blocks that all reach each other. Its head comes first, and the rest are ordered in the same
// way (Bourdoncle, 1993).
#include <algorithm>

#include "ptx/frame.hpp"
#include "support/error.hpp"

namespace rngcount::ptx {
namespace {

constexpr int deepest_loop = 256;

class Orderer {
 public:
  explicit Orderer(std::vector<Block>& blocks) : blocks_(blocks), marks_(blocks.size()) {}

  // Appends the blocks among `members` that `starts` reach.
  void append(const std::vector<u32>& members, const std::vector<u32>& starts, int depth) {
    if (depth > deepest_loop)
      throw UsageError("the code nests loops more than {} deep; ask about a part of it",
                       deepest_loop);
    std::vector<std::vector<u32>> components = components_of(members, starts);
    for (auto component = components.rbegin(); component != components.rend(); ++component) {
      const u32 head = component->front();
      order.push_back(head);
      if (component->size() == 1 && std::ranges::count(blocks_[head].next, head) == 0) continue;
      component->erase(component->begin());
      append(*component, blocks_[head].next, depth + 1);
      blocks_[head].loop_end = static_cast<u32>(order.size());
    }
  }

  std::vector<u32> order;

 private:
  static constexpr std::size_t outside = 0, unvisited = ~std::size_t{0};

  // Gabow's algorithm. It gives later components first, each starting with the block where it was
  // entered.
  std::vector<std::vector<u32>> components_of(const std::vector<u32>& members,
                                              const std::vector<u32>& starts) {
    for (const u32 block : members) marks_[block] = unvisited;
    std::vector<std::vector<u32>> components;
    std::vector<u32> open;           // a block's mark is one more than its position here
    std::vector<std::size_t> roots;  // the marks at which components may begin
    std::vector<std::pair<u32, std::size_t>> path;
    const auto reach = [&](u32 block) {
      if (marks_[block] == unvisited) {
        open.push_back(block);
        roots.push_back(marks_[block] = open.size());
        path.emplace_back(block, 0);
      }
      while (marks_[block] != outside && roots.back() > marks_[block]) roots.pop_back();
    };
    for (const u32 start : starts) {
      for (reach(start); !path.empty();) {
        const auto [block, edge] = path.back();
        if (edge < blocks_[block].next.size()) {
          ++path.back().second;
          reach(blocks_[block].next[edge]);
          continue;
        }
        path.pop_back();
        if (roots.back() != marks_[block]) continue;
        roots.pop_back();
        components.emplace_back(open.begin() + static_cast<std::ptrdiff_t>(marks_[block] - 1),
                                open.end());
        open.resize(marks_[block] - 1);
        for (const u32 member : components.back()) marks_[member] = outside;
      }
    }
    for (const u32 block : members) marks_[block] = outside;
    return components;
  }

  std::vector<Block>& blocks_;
  std::vector<std::size_t> marks_;
};

// Lets edges pass over empty blocks that only jump.
void shorten_edges(std::vector<Block>& blocks) {
  constexpr int longest_chain = 8;
  for (Block& block : blocks) {
    for (u32& target : block.next) {
      for (int k = 0; k < longest_chain && blocks[target].statements.empty() &&
                      blocks[target].next.size() == 1;
           ++k)
        target = blocks[target].next[0];
    }
  }
}

}  // namespace

void order_blocks(Routine& routine, u32 last_block) {
  std::vector<Block> blocks = std::exchange(routine.blocks, {});
  shorten_edges(blocks);
  std::vector<u32> numbers;
  for (u32 block = 0; block < blocks.size(); ++block) {
    if (block != last_block) numbers.push_back(block);
  }
  Orderer orderer(blocks);
  orderer.append(numbers, {0}, 0);
  orderer.order.push_back(last_block);

  numbers.resize(blocks.size());
  for (u32 k = 0; k < orderer.order.size(); ++k) numbers[orderer.order[k]] = k;
  for (const u32 old : orderer.order) {
    Block& block = routine.blocks.emplace_back(std::move(blocks[old]));
    for (u32& target : block.next) target = numbers[target];
    if (block.loop_end == 0) continue;
    const u32 fault = routine.add_fault(fmt::format(
        "the loop at {} takes the sample past 2^24 steps; give the loop a limit", block.place));
    block.statements.insert(block.statements.begin(),
                            {.kind = Statement::Kind::step, .fault = fault});
  }
}

}  // namespace rngcount::ptx
