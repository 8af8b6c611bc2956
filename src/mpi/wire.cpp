#include "mpi/wire.hpp"

#include <algorithm>
#include <climits>

#include "support/error.hpp"

namespace rngcount::mpi {

void Writer::put_bytes(std::span<const std::byte> bytes) {
  const std::size_t at = bytes_.size();
  if (at + bytes.size() > INT_MAX)
    throw Failure("a message between ranks would pass 2 GiB; use fewer or smaller tables");
  bytes_.resize(at + bytes.size());
  std::ranges::copy(bytes, bytes_.data() + at);
}

void Reader::expect(std::size_t size) const {
  if (size > bytes_.size() - at_) {
    throw Failure("the ranks do not understand each other; start one build of rngcount-mpi on all");
  }
}

void Reader::get_bytes(std::span<std::byte> bytes) {
  expect(bytes.size());
  std::copy_n(bytes_.data() + at_, bytes.size(), bytes.data());
  at_ += bytes.size();
}

void Reader::get(Job& job) {
  std::apply([&](auto&... member) { (get(member), ...); }, members(job));
  job.streams.rule = job.init.get();  // what arrived is an address in another process
}

void Writer::put(const std::shared_ptr<const Init>& init) {
  put(init != nullptr);
  if (init != nullptr) put(init->formula);
}

void Reader::get(std::shared_ptr<const Init>& init) {
  if (next<bool>()) init = std::make_shared<const Init>(next<InitFormula>());
}

void Writer::put(const Question& question) {
  put(std::holds_alternative<Scan>(question));
  std::visit([this](const auto& kind) { put(kind); }, question);
}

void Reader::get(Question& question) {
  question = next<bool>() ? Question(next<Scan>()) : Question(next<Evaluation>());
}

void Writer::put(const Graph& graph) {
  put(graph.tables().size());
  for (const auto& table : graph.tables()) {
    const auto number =
        static_cast<std::size_t>(std::ranges::find(tables_, table.get()) - tables_.begin());
    put(number);
    if (number < tables_.size()) continue;
    tables_.push_back(table.get());
    put(*table);
  }
  put(std::vector(graph.nodes().begin(), graph.nodes().end()));
}

void Reader::get(Graph& graph) {
  std::vector<std::shared_ptr<const Table>> tables(next<std::size_t>());
  for (auto& table : tables) {
    const auto number = next<std::size_t>();
    if (number == tables_.size()) tables_.push_back(std::make_shared<Table>(next<Table>()));
    table = tables_.at(number);
  }
  // The sender's graph has no constants left to fold and no repeated nodes, so each keeps its id.
  std::vector<NodeId> ids;
  for (const Node& node : next<std::vector<Node>>()) {
    ids.push_back(graph.copy(node, ids, tables));
    if (ids.back() != ids.size() - 1)
      throw std::logic_error("a graph changed on its way to a rank");
  }
}

}  // namespace rngcount::mpi
