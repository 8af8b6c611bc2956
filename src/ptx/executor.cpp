#include "ptx/executor.hpp"

namespace rngcount::ptx {
namespace {

using enum Statement::Kind;

// These keep a graph quick to make and to compile.
constexpr std::size_t most_nodes = 120'000, most_cells = 4096, longest_guard = 1100;

// A loop that is cut gets one pass if it draws, since each more would add sides to every box of a
// proof.
constexpr u64 passes_without_draws = 64;

void for_each_statement(const Routine& routine, u32 head, const auto& visit) {
  for (u32 block = head; block < routine.blocks[head].loop_end; ++block)
    std::ranges::for_each(routine.blocks[block].statements, visit);
}

}  // namespace

Executor::Executor(const Routine& routine, const std::vector<Registers>& live, Options options)
    : nodes(options.fusing_is_open),
      routine_(routine),
      live_(live),
      options_(std::move(options)),
      memory_(routine, nodes),
      waiting_(routine.blocks.size()) {
  if (memory_.first_cell(routine.objects.size()) - memory_.first_cell(0) > most_cells)
    throw TooLarge{};
  for (Register slot = 0; slot < number_of(Slot::where); ++slot)
    slots_.push_back(nodes.constant(
        {routine.registers[slot], Slot{slot} == Slot::position ? stream_origin : 0}));
  if (!options_.any_pass) return;
  // A flag of 1 means a standard normal, whose radius is at most that of the least uniform.
  const auto cache = [&](Slot flag, Slot value, Op to_bits, Value largest) {
    const Type type = routine.registers[number_of(value)];
    const NodeId any = any_value(type), most = nodes.constant(largest);
    const NodeId real = nodes.as_real(any);
    const NodeId normal =
        nodes.apply(Op::fmax, nodes.apply(Op::fmin, real, most), nodes.apply(Op::negate, most));
    slots_[number_of(flag)] = any_value(Type::u32);
    slots_[number_of(value)] = nodes.select(nodes.with(Op::equal, slots_[number_of(flag)], 1),
                                            nodes.cast(nodes.apply(to_bits, normal), type), any);
  };
  cache(Slot::float_flag, Slot::cached_float, Op::float_as_uint, 6.77F);
  cache(Slot::double_flag, Slot::cached_double, Op::double_as_long, 8.66);
}

std::optional<u64> Executor::constant_in(Slot slot) const {
  const std::optional<Value> value = nodes.graph.constant_value(slots_[number_of(slot)]);
  return value ? std::optional(value->bits) : std::nullopt;
}

Program Executor::run_sample() {
  Path start;
  for (const Type type : routine_.registers) start.values.push_back(nodes.constant({type, 0}));
  start.values.resize(memory_.first_cell(routine_.objects.size()), nodes.constant(0U));
  std::ranges::copy(slots_, start.values.begin());
  unfinished_ = nodes.constant(false);
  waiting_[0] = {start};
  run_blocks(0, static_cast<u32>(routine_.blocks.size() - 1));

  std::vector<Path> ends = std::exchange(waiting_.back(), {});
  const bool some_end = !ends.empty();
  const Path end = some_end ? joined(nodes, std::move(ends), live_.back()) : start;
  std::copy_n(end.values.begin(), slots_.size(), slots_.begin());
  Program program;
  for (const auto& [slot, type] : routine_.results) {
    const NodeId bits = end.values[number_of(slot)];
    program.result(slot) =
        is_real(type) ? nodes.as_real(nodes.cast(bits, integer_type(width_of(type), false)))
                      : nodes.cast(bits, type);
  }
  if (!options_.cut.empty()) program.finished = nodes.apply(Op::logical_not, unfinished_);
  program.faults = std::exchange(faults_, {});
  return program;
}

void Executor::run_blocks(u32 first, u32 end) {
  for (u32 block = first; block < end;
       block = std::max(block + 1, routine_.blocks[block].loop_end)) {
    if (routine_.blocks[block].loop_end != 0) {
      run_loop(block);
    } else if (!waiting_[block].empty()) {
      run_block(block, joined(nodes, std::exchange(waiting_[block], {}), live_[block]));
    }
  }
}

void Executor::run_loop(u32 head) {
  const u32 end = routine_.blocks[head].loop_end;
  const bool is_cut = options_.cut.contains(head);
  u64 passes = options_.any_pass ? 1 : passes_without_draws;
  if (is_cut)
    for_each_statement(routine_, head,
                       [&](const Statement& each) { passes = each.kind == draw ? 1 : passes; });
  loops_.emplace_back(head, 0);
  // A loop may also be entered in its middle.
  run_blocks(head + 1, end);
  const u32 words_before = words;
  bool is_always_reached = false;
  while (!waiting_[head].empty()) {
    Path path = joined(nodes, std::exchange(waiting_[head], {}), live_[head]);
    const u64 pass = loops_.back().second++;
    if (pass == 0) is_always_reached = path.guard.empty();
    if (is_cut && pass == passes) {
      unfinished_ = nodes.apply(Op::logical_or, unfinished_, all_of(nodes, path.guard));
      ++loops_cut;
      cut_from = is_always_reached && passes == 1 ? std::optional(words_before) : std::nullopt;
      break;
    }
    if (is_cut && options_.any_pass) forget_changes(head, path);
    run_block(head, std::move(path));
    run_blocks(head + 1, end);
  }
  loops_.pop_back();
}

void Executor::forget_changes(u32 head, Path& path) {
  std::set<std::size_t> changed;
  for_each_statement(routine_, head, [&](const Statement& each) {
    if (each.has_target() && live_[head][each.target]) changed.insert(each.target);
    for (std::size_t cell = memory_.first_cell(each.object);
         each.kind == store && cell < memory_.first_cell(each.object + 1); ++cell)
      changed.insert(cell);
  });
  for (const std::size_t k : changed) path.values[k] = any_value(nodes.graph.type(path.values[k]));
}

NodeId Executor::any_value(Type type) {
  free_words.push_back(words);
  const NodeId low = next_word({});
  if (type == Type::boolean) return nodes.with(Op::greater, low, INT32_MAX);
  if (size_of(type) == 4) return low;
  return nodes.apply(Op::bit_or, nodes.cast(low, Type::u64),
                     nodes.with(Op::shift_left, nodes.cast(any_value(Type::u32), Type::u64), 32));
}

NodeId Executor::next_word(std::optional<Interval> values) {
  return nodes.leaf(Op::word, Type::u32, words++, values);
}

void Executor::check_size() const {
  if (nodes.graph.nodes().size() <= most_nodes && work_ <= options_.most_work &&
      (words <= max_words || options_.any_pass))
    return;
  // The loop with the most passes is to blame, unless it is cut already.
  std::optional<std::pair<u64, u32>> longest;
  for (const auto& [head, passes] : loops_) {
    if (!options_.cut.contains(head))
      longest = std::max(longest, std::optional(std::pair(passes, head)));
  }
  throw TooLarge{longest ? std::optional(longest->second) : std::nullopt};
}

void Executor::run_block(u32 number, Path path) {
  const Block& block = routine_.blocks[number];
  work_ +=
      1 + path.values.size() / 256 + (path.guard.size() > longest_guard ? options_.most_work : 0);
  for (const Statement& statement : block.statements) {
    if (!run_statement(statement, path)) return;
    ++work_;
    check_size();
  }
  check_size();
  if (!block.condition) return waiting_[block.next[0]].push_back(std::move(path));
  const NodeId holds = value_of(*block.condition, path),
               fails = nodes.apply(Op::logical_not, holds);
  const auto is_known = [&](NodeId condition) {
    return nodes.graph.constant_value(condition) == Value(true) ||
           std::ranges::count(path.guard, condition) != 0;
  };
  if (is_known(holds) || is_known(fails)) {
    const u32 next = block.next[is_known(holds) ? 0 : 1];
    return waiting_[next].push_back(std::move(path));
  }
  waiting_[block.next[0]].emplace_back(path).guard.push_back(holds);
  waiting_[block.next[1]].emplace_back(std::move(path)).guard.push_back(fails);
}

NodeId Executor::value_of(NodeId expression, const Path& path) {
  return nodes.copy_of(routine_, expression, [&](const Node& leaf) {
    const bool is_place = leaf.op == Op::index || leaf.op == Op::thread;
    return leaf.op == Op::variable ? path.values[leaf.payload]
           : is_place              ? nodes.leaf(leaf.op, leaf.type, 0, Interval{0, INT64_MAX})
                                   : nodes.leaf(leaf.op, leaf.type, leaf.payload);
  });
}

// Returns whether some samples get past it.
bool Executor::add_fault(const Path& path, NodeId condition, u32 fault,
                         std::optional<NodeId> index) {
  const std::optional<Value> known = nodes.graph.constant_value(condition);
  if (known == Value(false)) return true;
  const NodeId reached = nodes.apply(Op::logical_and, all_of(nodes, path.guard), condition);
  const Walk::FaultKind& kind = routine_.faults[fault];
  if (std::ranges::count(faults_, reached, &Fault::condition) == 0)
    faults_.push_back({reached, kind.what, kind.has_index ? index : std::nullopt});
  return !known;
}

// A position that depends on the path is a tree of selects, perhaps with a constant added.
NodeId Executor::word_at(NodeId position, std::map<NodeId, NodeId>& known) {
  if (const auto found = known.find(position); found != known.end()) return found->second;
  const Interval domain{options_.raw_words.first, options_.raw_words.last};
  Node node = nodes.graph[nodes.uncast(position)];
  if (node.op == Op::constant) {
    const u64 k = node.payload - stream_origin;
    if (k >= stream_origin) return nodes.constant(0U);
    words = std::max(words, static_cast<u32>(std::min<u64>(k, max_words) + 1));
    return nodes.leaf(Op::word, Type::u32, k, domain);
  }
  u64 added = 0;
  if (const auto k = nodes.graph.constant_value(node.args[1]); k && node.op == Op::add) {
    added = k->bits;
    node = nodes.graph[nodes.uncast(node.args[0])];
  }
  if (node.op != Op::select || known.size() > most_cells) {
    work_ += options_.most_work;
    return nodes.constant(0U);
  }
  const NodeId if_true = word_at(nodes.with(Op::add, node.args[1], added), known);
  return known[position] = nodes.select(node.args[0], if_true,
                                        word_at(nodes.with(Op::add, node.args[2], added), known));
}

bool Executor::run_statement(const Statement& statement, Path& path) {
  if (statement.kind == step) return true;
  const NodeId a = value_of(statement.a, path);
  if (statement.kind == check) {
    return nodes.graph.constant_value(a) == Value(false) ||
           add_fault(path, a, statement.fault, value_of(statement.b, path));
  }
  if (statement.kind == assign) path.values[statement.target] = a;
  if (statement.kind == load)
    path.values[statement.target] = memory_.load(path, statement.object, a, statement.bytes);
  if (statement.kind == store)
    memory_.store(path, statement.object, a, statement.bytes, value_of(statement.b, path));
  if (statement.kind != draw) return true;
  path.values[statement.next] = nodes.with(Op::add, a, 1);
  if (options_.any_pass) {
    // Words that may be one and the same are taken to be independent, which only adds cases.
    const NodeId word = nodes.with(Op::max, next_word({}), options_.raw_words.first);
    path.values[statement.target] = options_.raw_words.size() >> 32 != 0
                                        ? next_word({})
                                        : nodes.with(Op::min, word, options_.raw_words.last);
    return true;
  }
  std::map<NodeId, NodeId> known;
  path.values[statement.target] = word_at(a, known);
  return add_fault(
      path,
      nodes.with(Op::greater_equal, nodes.with(Op::subtract, a, stream_origin), stream_origin),
      statement.fault, {});
}

}  // namespace rngcount::ptx
