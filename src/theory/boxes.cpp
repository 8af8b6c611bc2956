#include "theory/boxes.hpp"

#include <algorithm>

#include "graph/bounds.hpp"

namespace rngcount::theory {
namespace {

// They take some 200 bytes each.
constexpr std::size_t max_open_boxes = 1 << 22;

struct Box {
  std::vector<Range> sides;
  Mass mass = 1;
  Examiner::Finding finding;
  u64 age = 0;  // breaks ties, so that the order is the same with any standard library
};

std::array<Box, 2> cut(Examiner& examiner, const Box& box, std::size_t axis,
                       Doubts* doubts = nullptr) {
  std::array<Box, 2> halves{box, box};
  for (std::size_t k = 0; k < 2; ++k) {
    Box& half = halves.at(k);
    half.sides[axis] = halves_of(box.sides[axis]).at(k);
    half.mass *=
        static_cast<Mass>(half.sides[axis].size()) / static_cast<Mass>(box.sides[axis].size());
    half.finding = examiner.examine(half.sides);
    if (doubts != nullptr && half.finding.inputs.none()) examiner.add_doubts(*doubts);
  }
  return halves;
}

// The inputs that matter to a box, from the one whose side is the largest share of its domain.
std::vector<std::size_t> axes_of(const Box& box, std::span<const Range> whole) {
  std::vector<std::size_t> axes;
  for (std::size_t k = 0; k < whole.size(); ++k) {
    if (box.finding.inputs[k]) axes.push_back(k);
  }
  const auto share = [&](std::size_t k) {
    return static_cast<double>(box.sides[k].size()) / static_cast<double>(whole[k].size());
  };
  std::ranges::sort(axes, {}, [&](std::size_t k) { return std::pair(-share(k), k); });
  return axes;
}

// A cut that decides a half is as good as any. A rare event needs many such cuts of one side, which
// taking the widest side would never get to. Failing that, the widest is cut.
std::array<Box, 2> best_cut(Examiner& examiner, const Box& box, std::span<const Range> whole,
                            Doubts& doubts) {
  std::optional<std::array<Box, 2>> widest;
  for (const std::size_t axis : axes_of(box, whole)) {
    std::array<Box, 2> halves = cut(examiner, box, axis, &doubts);
    const auto is_progress = [&](const Box& half) {
      return half.finding.inputs.count() < box.finding.inputs.count();
    };
    if (std::ranges::any_of(halves, is_progress)) return halves;
    if (!widest) widest = std::move(halves);
  }
  return std::move(widest.value());
}

// The box that comes first in the order given.
template <class Key>
class Queue {
 public:
  explicit Queue(Key key) : key_(key) {}

  void push(Box box) {
    box.age = ++pushed_;
    boxes.push_back(std::move(box));
    std::ranges::push_heap(boxes, {}, key_);
  }
  Box pop() {
    std::ranges::pop_heap(boxes, {}, key_);
    Box box = std::move(boxes.back());
    boxes.pop_back();
    return box;
  }

  std::vector<Box> boxes;

 private:
  Key key_;
  u64 pushed_ = 0;
};

}  // namespace

InputSpace::InputSpace(const Program& program, Generator generator, u32 turn) {
  const StepPlan plan(program, generator);
  const auto calls =
      std::span(plan.calls).subspan(turn * program.draws.size(), program.draws.size());
  for (const StepPlan::Call& call : calls)
    least_words_.resize(
        std::max<std::size_t>(least_words_.size(), call.first_word + call.draw.words),
        traits_of(generator).first_word);
  spelled_out = with_leaves(program, [&](Graph& graph, const Node& leaf) -> std::optional<NodeId> {
    if (leaf.op != Op::draw)
      return graph.constant({leaf.type, 0});  // what fusing found to be needless
    const auto& [draw, first_word, result] = calls[leaf.payload];
    std::vector<Term> terms;
    for (u32 word = first_word; word < first_word + draw.words; word += draw.input_words()) {
      if (std::ranges::count(inputs_, word, &Input::word) == 0) {
        inputs_.push_back({word, draw.split});
        whole.push_back(draw.domain);
      }
      terms.push_back({&graph, graph.leaf(Op::variable, draw.input_type(), word)});
    }
    return draw.build(terms, leaf.type, result).id;
  });
}

std::vector<NodeId> InputSpace::inputs_in(Graph& graph) const {
  std::vector<NodeId> nodes;
  for (const Input& input : inputs_)
    nodes.push_back(
        graph.leaf(Op::variable, input.split != nullptr ? Type::u64 : Type::u32, input.word));
  return nodes;
}

std::vector<u32> InputSpace::words_at(std::span<const Range> point) const {
  std::vector<u32> words = least_words_;
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    words[inputs_[k].word] = low_half(point[k].first);
    if (inputs_[k].split != nullptr)
      std::ranges::copy(inputs_[k].split(point[k].first), &words[inputs_[k].word]);
  }
  return words;
}

BoxCensus bisect_boxes(Examiner& examiner, const std::vector<Range>& whole, u64 work) {
  BoxCensus census;
  Queue queue([](const Box& box) { return std::pair(box.mass, box.age); });
  std::vector<BoxCensus::Undecided> uncertain;
  const auto file = [&](Box box) {
    const Interval& value = box.finding.value;
    if (value.is_point()) {
      census.decided[static_cast<i64>(value.low)] += box.mass;
      if (value.low != 0 && !census.nonzero) census.nonzero = std::move(box.sides);
    } else if (box.finding.inputs.none()) {
      uncertain.push_back({std::move(box.sides), box.mass, value});
    } else {
      queue.push(std::move(box));
    }
  };
  file({whole, 1, examiner.examine(whole)});
  if (queue.boxes.empty()) examiner.add_doubts(census.doubts);
  while (!queue.boxes.empty() && examiner.work() < work &&
         queue.boxes.size() + uncertain.size() < max_open_boxes) {
    for (Box& half : best_cut(examiner, queue.pop(), whole, census.doubts)) file(std::move(half));
  }
  census.is_finished = queue.boxes.empty();
  if (!census.is_finished) {
    examiner.examine(queue.boxes[0].sides);
    examiner.add_doubts(census.doubts);
  }
  while (!queue.boxes.empty()) {
    Box box = queue.pop();
    census.undecided.push_back({std::move(box.sides), box.mass, box.finding.value});
  }
  std::ranges::move(uncertain, std::back_inserter(census.undecided));
  return census;
}

std::optional<Value> extreme_bound(Examiner& examiner, Type type, const std::vector<Range>& whole,
                                   bool greatest, u64 work) {
  const Interval all = rngcount::whole(type);
  const Interval finite = is_real(type) ? Interval{all.low + 1, all.high - 1} : all;
  const auto end_of = [&](const Box& box) {
    return greatest ? std::min(box.finding.value.high, finite.high)
                    : std::max(box.finding.value.low, finite.low);
  };
  // Of boxes with the same bound, the newest goes first, which soon leads down to a single point.
  Queue queue(
      [&](const Box& box) { return std::pair(greatest ? end_of(box) : -end_of(box), box.age); });
  const auto file = [&](Box box) {
    const Interval& value = box.finding.value;
    if (std::max(value.low, finite.low) <= std::min(value.high, finite.high))
      queue.push(std::move(box));
  };
  file({whole, 1, examiner.examine(whole)});
  while (!queue.boxes.empty()) {
    const Box box = queue.pop();
    if (box.finding.inputs.none() || examiner.work() >= work ||
        queue.boxes.size() >= max_open_boxes)
      return value_at(type, end_of(box));
    for (Box& half : cut(examiner, box, axes_of(box, whole)[0])) file(std::move(half));
  }
  return std::nullopt;
}

}  // namespace rngcount::theory
