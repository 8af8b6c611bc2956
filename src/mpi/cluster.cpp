#include "mpi/roles.hpp"

#include "mpi/whole_rank.hpp"
#include "support/error.hpp"

namespace rngcount::mpi {
namespace {

class RemoteWorker final : public Worker {
 public:
  RemoteWorker(Link& link, int rank, const Outgoing& prepare)
      : link_(link), rank_(rank), job_(prepare.number), prepared_(link.ask(rank, prepare)) {}
  ~RemoteWorker() override { link_.tell(rank_, Kind::release, job_); }

  // Waits for the rank to compile the job. False if the process is interrupted first.
  bool is_ready(const std::string& math) {
    std::optional<Reader> answer = prepared_.get();
    if (!answer) return false;
    hints_ = answer->next<TileHints>();
    if (const auto its_math = answer->next<std::string>(); its_math != math) {
      throw UsageError(
          "rank {} has the math library {} and rank 0 has {}, whose last bits differ; use nodes "
          "that have the same one",
          rank_, its_math, math);
    }
    return true;
  }

  TileHints tile_hints() const override { return hints_; }

  std::optional<Tally> run(const Tile& tile, const std::atomic<bool>& stop) override {
    return resume(tile, {}, stop);
  }

  std::optional<Tally> resume(const Tile& tile, std::span<Bookmark> marks,
                              const std::atomic<bool>& stop) override {
    std::optional<Reader> answer =
        link_
            .ask(rank_,
                 link_.request(Kind::run, job_, tile, std::vector(marks.begin(), marks.end())),
                 &stop)
            .get();
    if (!answer) return std::nullopt;
    auto tally = answer->next<std::optional<Tally>>();
    std::ranges::copy(answer->next<std::vector<Bookmark>>(), marks.begin());
    return tally;
  }

 private:
  Link& link_;
  int rank_;
  u64 job_;
  Answer prepared_;
  TileHints hints_;
};

// The back ends of rank 0, and one worker for each other rank.
class ClusterBackend final : public Backend {
 public:
  ClusterBackend(Link& link, Side side, Backends local, std::map<int, Answer>& opened)
      : link_(link), side_(side), local_(std::move(local)) {
    for (const auto& backend : local_) descriptions_.push_back(backend->description());
    for (auto& [rank, answer] : opened) {
      std::optional<Reader> reader = answer.get();
      if (!reader) continue;
      ranks_.push_back(rank);
      descriptions_.push_back(reader->next<std::string>());
    }
  }

  std::string description() const override { return joint_description(descriptions_); }

  // All ranks get the job before any is waited for, so that they compile it at the same time.
  std::vector<std::unique_ptr<Worker>> workers(const Job& job) override {
    const Outgoing prepare = link_.request(Kind::prepare, side_, job);
    std::vector<std::unique_ptr<RemoteWorker>> remote;
    for (const int rank : ranks_)
      remote.push_back(std::make_unique<RemoteWorker>(link_, rank, prepare));

    std::vector<std::unique_ptr<Worker>> all;
    for (const auto& backend : local_)
      std::ranges::move(backend->workers(job), std::back_inserter(all));
    const std::string math = math_name(side_, job);
    for (auto& worker : remote) {
      if (worker->is_ready(math)) all.push_back(std::move(worker));
    }
    return all;
  }

 private:
  Link& link_;
  Side side_;
  Backends local_;
  std::vector<int> ranks_;
  std::vector<std::string> descriptions_;
};

// Once `jobs` is set, --backend auto compares one rank's cores with its GPU. It would otherwise
// compare the cores of all ranks with a single GPU.
RunOptions with_jobs(RunOptions options, unsigned cores) {
  options.jobs = options.jobs.value_or(cores);
  return options;
}

class Cluster final : public Machine {
 public:
  Cluster(const RunOptions& options, RankShare share, Link& link, OpenShare open_share)
      : Machine(with_jobs(options, share.cores)),
        asked_(options),
        share_(std::move(share)),
        link_(link),
        open_share_(std::move(open_share)) {}

  unsigned threads() const override {
    return asked_.jobs ? *asked_.jobs * static_cast<unsigned>(share_.ranks) : share_.all_cores;
  }

 private:
  Backends open(Side side) override {
    const Outgoing request = link_.request(Kind::open, build_id(), asked_, side);
    std::map<int, Answer> answers;
    for (int rank = 1; rank < share_.ranks; ++rank) answers[rank] = link_.ask(rank, request);

    Backends all;
    all.push_back(
        std::make_unique<ClusterBackend>(link_, side, open_share_(asked_, side, share_), answers));
    return all;
  }

  RunOptions asked_;
  RankShare share_;
  Link& link_;
  OpenShare open_share_;
};

}  // namespace

std::unique_ptr<Machine> make_cluster(const RunOptions& options, const RankShare& share, Link& link,
                                      const OpenShare& open_share) {
  return std::make_unique<Cluster>(options, share, link, open_share);
}

}  // namespace rngcount::mpi
