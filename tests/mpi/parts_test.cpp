#include <algorithm>

#include "common/catch.hpp"
#include "cpu/backend.hpp"
#include "lang/compile.hpp"
#include "library/lower.hpp"
#include "library/programs.hpp"
#include "mpi/rank_share.hpp"
#include "mpi/whole_rank.hpp"
#include "mpi/wire.hpp"
#include "support/error.hpp"

using namespace rngcount;
using namespace rngcount::mpi;

namespace {

enum class Wanted { hits, values };

Job job_of(const std::string& where, const std::string& value, Wanted wanted) {
  Source source;
  source.where = where;
  source.value = value;
  source.tables = {std::make_shared<Table>(Table{"k", Type::i64, {5, 6, 7}})};
  const Program program = compile(source);
  Outputs outputs;
  if (wanted == Wanted::hits) outputs.listing = {*program.where, *program.value};
  if (wanted == Wanted::values) outputs.stored = program.value;
  Job job;
  job.generator = generator_of<Xorwow>;
  job.streams.seed = 12;
  job.lattice.streams = 5000;
  job.question = lower(formula_of(program, outputs), job.generator);
  return job;
}

Backends three_threads() {
  Backends backends;
  backends.push_back(cpu::open(3, cpu::targets().front()));
  return backends;
}

}  // namespace

TEST_CASE("a job crosses the wire with the same nodes and shared tables") {
  const Job job = job_of("z > 1 && u * u + u < 0.5f", "k[w % 3]", Wanted::hits);
  Reader reader(Writer::pack(job, std::string("end")));
  const Job copy = reader.next<Job>();
  CHECK(reader.next<std::string>() == "end");
  CHECK_THROWS_AS(reader.next<u8>(), Failure);

  CHECK(copy.generator == job.generator);
  CHECK(copy.streams == job.streams);
  CHECK(copy.lattice == job.lattice);
  const auto &sent = std::get<Evaluation>(job.question), &got = std::get<Evaluation>(copy.question);
  CHECK(std::ranges::equal(got.step.graph.nodes(), sent.step.graph.nodes()));
  CHECK(std::ranges::equal(got.formula.graph.nodes(), sent.formula.graph.nodes()));
  CHECK(got.formula.draws == sent.formula.draws);
  CHECK(got.step.turns.at(1).roots() == sent.step.turns.at(1).roots());
  CHECK(got.step.graph.tables()[0]->entries == std::vector<u64>{5, 6, 7});
  CHECK(got.step.graph.tables()[0] == got.formula.graph.tables()[0]);
  CHECK(math_name(Side::cpu, copy) == cpu::math_library());
  CHECK(math_name(Side::cpu, job_of("u < 1", "u", Wanted::hits)) == "exact");
}

TEST_CASE("a rank puts its workers' values in the order of the whole tile") {
  const Backends backends = three_threads();
  WholeRank rank(job_of("true", "i + 0 * w", Wanted::values), backends);
  const Tile tile{3, 4999, 7, 400};
  const std::vector<std::byte> values = rank.run(tile, {}, [] {}).value().values;
  std::vector<u64> indices;
  for (u64 turn = tile.turn_begin; turn < tile.turn_end; ++turn) {
    for (u64 stream = tile.stream_begin; stream < tile.stream_end; ++stream) {
      indices.push_back(turn * 5000 + stream);
    }
  }
  CHECK(std::ranges::equal(values, std::as_bytes(std::span(indices))));
}

TEST_CASE("a rank hands back a tile with too many hits") {
  const Backends backends = three_threads();
  WholeRank rank(job_of("u > 0", "i", Wanted::hits), backends);
  CHECK(rank.run({0, 1024, 0, 1024}, {}, [] {}).value().hits.size() == max_tile_hits);
  CHECK(!rank.run({0, 1024, 0, 1025}, {}, [] {}));
}

TEST_CASE("the ranks of a node share the cores that they may run on") {
  const auto deal = [](const std::vector<CoreMask>& masks, std::optional<unsigned> quota = {}) {
    return deal_cores(masks, quota);
  };
  using Cores = std::vector<unsigned>;
  CHECK(deal({0xFFFF, 0xFFFF, 0xFFFF}) == Cores{6, 5, 5});
  CHECK(deal({0x00FF, 0xFF00, 0x00FF}) == Cores{4, 8, 4});
  CHECK(deal({0x1, 0x2}) == Cores{1, 1});
  CHECK(deal({0x3, 0x3, 0x3}) == Cores{1, 1, 1});
  CHECK(deal({0xFFFF, 0xFFFF}, 6) == Cores{3, 3});
}

TEST_CASE("a node's GPUs are dealt round its ranks") {
  const auto deal = [](const std::vector<int>& devices, std::size_t rank, std::size_t ranks) {
    RankShare share;
    share.node_rank = rank;
    share.node_ranks = ranks;
    return deal_devices(devices, share);
  };
  CHECK(deal({0, 1, 2, 3}, 2, 4) == std::vector{2});
  CHECK(deal({4, 6}, 3, 5) == std::vector{6});
  CHECK(deal({0, 1, 2, 3, 4}, 0, 2) == std::vector{0, 2, 4});
  CHECK(deal({1, 0}, 0, 1) == std::vector{1, 0});
}
