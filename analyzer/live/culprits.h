#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "db/live.h"

namespace headroom::analyzer {

// Follows, from look to look, the transactions that others wait for or that hold a snapshot.
class Culprits {
 public:
  explicit Culprits(Dialect dialect) : dialect_(dialect) {}

  void add_look(const std::vector<db::LiveSession>& sessions, Clock::time_point now);
  // Sets the chains, the oldest snapshot with its holder, and the longest running statement.
  void conclude(Run& run) const;

 private:
  struct Seen {
    Clock::time_point first;
    std::uint64_t looks = 0;
    double lasted_ms = 0;

    void again(Clock::time_point now);
  };
  struct Block {
    Seen seen;
    Chain chain;
  };
  struct Snapshot {
    Seen seen;
    db::LiveSession holder;
  };

  void note_chains(const std::vector<db::LiveSession>& sessions, Clock::time_point now);
  void note_snapshots(const std::vector<db::LiveSession>& sessions, Clock::time_point now);

  Dialect dialect_;
  std::uint64_t looks_ = 0;
  // Of the last look, by transaction.
  std::map<std::string, Block> blocks_;
  std::map<std::string, Snapshot> snapshots_;
  std::vector<Block> ended_;  // the worst few
  std::optional<db::LiveSession> longest_running_;
};

}  // namespace headroom::analyzer
