// The one list of what a checkpoint stores of an entry. The encoder and the decoder both follow it.
#pragma once

#include <tuple>

#include "checkpoint/entry.hpp"

namespace rngcount {

// The members of a small structure, which is stored as a list of them.
template <class T>
auto stored_members(T& x) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, Tile>) {
    return std::tie(x.stream_begin, x.stream_end, x.turn_begin, x.turn_end);
  } else if constexpr (std::is_same_v<Plain, Group>) {
    return std::tie(x.key, x.count, x.nans, x.sum.high, x.sum.low, x.min, x.max);
  } else if constexpr (std::is_same_v<Plain, StreamBookmark>) {
    return std::tie(x.stream, x.mark.turn, x.mark.position, x.mark.float_flag, x.mark.cached_float,
                    x.mark.double_flag, x.mark.cached_double);
  } else {
    auto& [first, second] = x;
    return std::tie(first, second);
  }
}

// A field of this type is left out of the file while it has its default value.
template <class T>
constexpr bool is_optional_field = std::is_same_v<T, DrawKind>;

// Calls visit(key, member) for each field that this format version has, in the order of the file.
void for_each_field(auto& entry, u64 version, const auto& visit) {
  auto& sampling = entry.spec.sampling;
  visit("gen", sampling.generator);
  visit("layout", sampling.layout);
  visit("seed", sampling.seed);
  visit("subsequence", sampling.subsequence);
  visit("offset", sampling.offset);
  visit("blocks", sampling.grid.blocks);
  visit("threads", sampling.grid.threads);
  visit("n", sampling.n);
  visit("calls", sampling.calls);
  visit("draw", sampling.draw);
  visit("where", entry.spec.where);
  visit("key", entry.spec.key);
  visit("value", entry.spec.value);
  visit("fuse", entry.spec.flags.fmad);
  visit("tables", entry.spec.tables);
  visit("defines", entry.spec.defines);
  if (version >= 2) visit("meaning", entry.meaning);  // only its digest
  if (version >= 2) visit("revised", entry.meaning.revised);
  visit("begin", entry.begin);
  visit("extends", entry.extends);
  visit("done", entry.done);
  visit("todo", entry.state.todo);
  visit("counts", entry.state.tally.counts);
  visit("sums", entry.state.tally.sums);
  visit("groups", entry.state.tally.groups);
  visit("theory", entry.theory.kind);
  visit("words", entry.theory.words);
  visit("of", entry.theory.of);
  visit("ideal", entry.theory.ideal);
  if (version >= 2) visit("slack", entry.theory.slack);
  if (version >= 2) visit("depends_on_fusing", entry.theory.depends_on_fusing);
  visit("key_words", entry.theory.keys);
  visit("backend", entry.ran.side);
  visit("kernel", entry.ran.kernel);
  visit("math", entry.ran.math);
  visit("device", entry.ran.device);
  visit("setup_seconds", entry.ran.setup_seconds);
  visit("run_seconds", entry.ran.run_seconds);
  if (!entry.ran.compiler.empty()) {
    visit("compiler", entry.ran.compiler);
    visit("walks", entry.meaning.walks);
    visit("bookmarks", entry.state.bookmarks);
  }
  if (!sampling.init) return;
  visit("init", sampling.init->text);
  visit("shared_draws", entry.shared_draws);
}

}  // namespace rngcount
