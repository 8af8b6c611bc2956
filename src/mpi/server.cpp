#include "mpi/roles.hpp"

#include <map>
#include <thread>

#include "mpi/mailbox.hpp"
#include "mpi/whole_rank.hpp"
#include "run/interrupt.hpp"
#include "support/error.hpp"

namespace rngcount::mpi {
namespace {

// As a Machine, it opens the back ends of this rank's share when they are first needed.
class Server final : Machine {
 public:
  Server(const RankShare& share, const OpenShare& open_share)
      : Machine({}), share_(share), open_share_(open_share) {}

  void run() {
    for (Incoming message = wait(); message.kind != Kind::quit; message = wait()) {
      Reader reader(std::move(message.bytes));
      answer(message.kind, reader.next<u64>(), reader);
    }
    mailbox_.send(0, {Kind::gone, 0});
    while (!mailbox_.receive() && mailbox_.busy())
      std::this_thread::sleep_for(mailbox_.poll_interval());
  }

 private:
  Backends open(Side side) override { return open_share_(asked_, side, share_); }

  Incoming wait() {
    while (true) {
      if (interrupted() && !std::exchange(told_of_signal_, true))
        mailbox_.send(0, {Kind::interrupted, 0});
      if (std::optional<Incoming> message = mailbox_.receive()) return std::move(*message);
      std::this_thread::sleep_for(mailbox_.poll_interval());
    }
  }

  void answer(Kind kind, u64 number, Reader& reader) {
    const auto report = [&](Kind error_kind, std::string_view what) {
      mailbox_.send(0, {error_kind, number,
                        fmt::format("rank {} on {}: {}", share_.rank, share_.host, what)});
    };
    try {
      if (kind == Kind::open) check_build_and_open(number, reader);
      if (!same_build_) return;  // the bytes of another build would be misread
      if (kind == Kind::prepare) prepare(number, reader);
      if (kind == Kind::run) run_tile(number, reader);
      if (kind == Kind::release) jobs_.erase(number);
    } catch (const Interrupted&) {
      // No answer is due: rank 0 has cancelled the tile, or will when it hears of the signal.
    } catch (const TooManyKeys& error) {
      report(Kind::too_many_keys, error.what());
    } catch (const UsageError& error) {
      report(Kind::usage_error, error.what());
    } catch (const Failure& error) {
      report(Kind::failure, error.what());
    } catch (const std::bad_alloc&) {
      report(Kind::other_error, "out of memory");
    } catch (const std::exception& error) {
      report(Kind::other_error, error.what());
    }
  }

  void check_build_and_open(u64 number, Reader& reader) {
    const auto leader = reader.next<std::string>();
    same_build_ = leader == build_id();
    if (!same_build_) {
      throw UsageError("this is {} and rank 0 is {}; start one build on all ranks", build_id(),
                       leader);
    }
    asked_ = reader.next<RunOptions>();
    mailbox_.send(0, {Kind::answer, number, description(reader.next<Side>())});
  }

  void prepare(u64 number, Reader& reader) {
    const auto side = reader.next<Side>();
    const WholeRank& rank =
        jobs_.try_emplace(number, reader.next<Job>(), backends(side)).first->second;
    mailbox_.send(0, {Kind::answer, number, rank.tile_hints(), math_name(side, rank.job())});
  }

  void run_tile(u64 number, Reader& reader) {
    WholeRank& rank = jobs_.at(reader.next<u64>());
    // Messages keep their order, so a `cancel` that is waiting is for this tile.
    const auto check = [&] {
      if (mailbox_.has(Kind::cancel)) throw Interrupted{};
    };
    const auto tile = reader.next<Tile>();
    auto marks = reader.next<std::vector<Bookmark>>();
    const std::optional<Tally> tally = rank.run(tile, marks, check);
    mailbox_.send(0, {Kind::answer, number, tally, marks});
  }

  const RankShare& share_;
  const OpenShare& open_share_;
  Mailbox mailbox_;
  RunOptions asked_;               // as rank 0 sent them
  std::map<u64, WholeRank> jobs_;  // by the number of their `prepare`
  bool same_build_ = false;
  bool told_of_signal_ = false;
};

}  // namespace

void serve(const RankShare& share, const OpenShare& open_share) {
  catch_interrupts();
  Server(share, open_share).run();
}

}  // namespace rngcount::mpi
