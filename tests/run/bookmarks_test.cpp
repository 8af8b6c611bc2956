#include "run/bookmarks.hpp"

#include <atomic>

#include "common/catch.hpp"
#include "places.hpp"
#include "run/scheduler.hpp"
#include "support/error.hpp"

namespace rngcount::test {
namespace {

// What the workers of a fake walk share. In it, each sample of stream s takes s + 1 words.
struct Ledger {
  std::atomic<u64> wrong_marks = 0, turns_walked = 0;
  std::atomic<i64> tiles_until_failure = INT64_MAX;
};

struct FakeWalker final : Worker {
  FakeWalker(const TileHints& its_hints, Ledger& its_ledger)
      : hints(its_hints), ledger(its_ledger) {}
  TileHints tile_hints() const override { return hints; }
  std::optional<Tally> run(const Tile& tile, const std::atomic<bool>& stop) override {
    return resume(tile, {}, stop);
  }

  std::optional<Tally> resume(const Tile& tile, std::span<Bookmark> marks,
                              const std::atomic<bool>& /*stop*/) override {
    for (u64 k = 0; k < tile.width(); ++k) {
      const u64 words = tile.stream_begin + k + 1;
      const Bookmark mark = marks.empty() ? Bookmark{} : marks[k];
      if (mark.turn > tile.turn_begin || mark.position != mark.turn * words) ++ledger.wrong_marks;
      ledger.turns_walked += tile.turn_end - mark.turn;
      if (!marks.empty()) marks[k] = {tile.turn_end, tile.turn_end * words};
    }
    if (--ledger.tiles_until_failure < 0) throw Failure("a test made a worker fail");
    Tally tally;
    tally.counts = {tile.size()};
    return tally;
  }

  TileHints hints;
  Ledger& ledger;
};

struct FakeBackend final : Backend {
  FakeBackend(Dice& its_dice, Ledger& its_ledger) : dice(its_dice), ledger(its_ledger) {}
  std::string description() const override { return "fake"; }
  std::vector<std::unique_ptr<Worker>> workers(const Job& /*job*/) override {
    std::vector<std::unique_ptr<Worker>> all(dice.between(1, 5));
    for (auto& worker : all) worker = std::make_unique<FakeWalker>(dice.tile_hints(), ledger);
    return all;
  }

  Dice& dice;
  Ledger& ledger;
};

void walk(Dice& dice, const Lattice& lattice, RunState& state, Ledger& ledger) {
  Evaluation evaluation;
  evaluation.walk = Walk{};
  const Job job{.lattice = lattice, .question = evaluation};
  const std::unique_ptr<Backend> backend = std::make_unique<FakeBackend>(dice, ledger);
  Scheduler(job, {&backend, 1}).run(state);
}

std::vector<u64> turns_of(const std::vector<Bookmark>& marks) {
  std::vector<u64> turns(marks.size());
  std::ranges::transform(marks, turns.begin(), &Bookmark::turn);
  return turns;
}

}  // namespace

TEST_CASE("a tile gets the bookmarks that are not past it") {
  Bookmarks all{{1, {4}}, {2, {9}}, {5, {3}}};
  CHECK(turns_of(marks_for(all, {0, 4, 4, 20})) == std::vector<u64>{0, 4, 0, 0});
  replace_marks(all, {2, 4, 0, 7}, std::vector<Bookmark>{{7}, {7}});
  CHECK(turns_of(marks_for(all, {0, 6, 9, 10})) == std::vector<u64>{0, 4, 7, 7, 0, 3});
  replace_marks(all, {0, 3, 0, 7}, {});
  CHECK(turns_of(marks_for(all, {0, 6, 9, 10})) == std::vector<u64>{0, 0, 0, 7, 0, 3});
  CHECK(turns_of(marks_for(marks_within(all, {{4, 8, 3, 9}}), {0, 6, 9, 10})) ==
        std::vector<u64>{0, 0, 0, 0, 0, 3});
}

TEST_CASE("where the draws are fixed, a stream starts at the last whole step") {
  CHECK(known_mark(9, 2, 5).turn == 8);
  CHECK(known_mark(9, 2, 5).position == 20);
  CHECK(known_mark(9, 0, 0).turn == 0);
}

TEST_CASE("a run's partial turns join the columns of their streams") {
  CHECK(in_columns(region_of({.streams = 10}, 7, 53)) ==
        Region{{0, 3, 1, 6}, {3, 7, 1, 5}, {7, 10, 0, 5}});
}

TEST_CASE("a wide grid is walked rightly where some tiles keep no bookmarks") {
  Dice dice;
  const Lattice lattice{.streams = 100'003};
  RunState state{region_of(lattice, 150'000, 1'234'567)};
  Ledger ledger;
  walk(dice, lattice, state, ledger);
  CHECK(state.tally.counts == std::vector<u64>{1'234'567 - 150'000});
  CHECK(ledger.wrong_marks == 0);
}

TEST_CASE("a scheduler walks each turn of each stream once") {
  Dice dice;
  for (int trial = 0; trial < 200; ++trial) {
    const Lattice lattice{.streams = dice.between(1, 40)};
    const u64 begin = trial % 2 == 0 ? 0 : dice.between(1, 200), end = dice.between(300, 2000);
    RunState state{region_of(lattice, begin, end)};
    Ledger ledger;
    walk(dice, lattice, state, ledger);
    REQUIRE(state.tally.counts == std::vector{end - begin});
    REQUIRE(ledger.wrong_marks == 0);
    REQUIRE(ledger.turns_walked == end);
  }
}

TEST_CASE("a walk whose workers failed resumes from its bookmarks") {
  Dice dice;
  for (int trial = 0; trial < 10; ++trial) {
    const Lattice lattice{.streams = dice.between(1, 12)};
    RunState state{region_of(lattice, 0, 20'000)};
    Ledger failing, sound;
    failing.tiles_until_failure = 10;
    REQUIRE_THROWS_AS(walk(dice, lattice, state, failing), Failure);
    const u64 left = samples_in(lattice, state.todo);
    walk(dice, lattice, state, sound);
    REQUIRE(state.tally.counts == std::vector<u64>{20'000});
    REQUIRE(failing.wrong_marks + sound.wrong_marks == 0);
    REQUIRE(sound.turns_walked == left);
  }
}

}  // namespace rngcount::test
