#pragma once

#include <map>
#include <memory>
#include <thread>
#include <tuple>

#include "db/probes.h"

namespace headroom::analyzer {

// Adds up looks at the server's sessions.
class ActivityTally {
 public:
  explicit ActivityTally(Dialect dialect) : dialect_(dialect) {}

  void add_look(const std::vector<db::BusySession>& sessions);
  Activity activity() const;

 private:
  void note_snapshots(const std::vector<db::BusySession>& sessions);

  struct Holder {
    OldSnapshot snapshot;
    std::uint64_t looks = 0;
  };

  Dialect dialect_;
  std::uint64_t looks_ = 0;
  std::uint64_t peak_sessions_ = 0;
  std::map<std::pair<WaitKind, std::string>, Wait> waits_;
  std::map<std::tuple<std::string, std::string, bool, std::string>, std::uint64_t> blockings_;
  std::map<std::string, Holder> open_;  // the transactions of the last look, by id
  Holder longest_;
};

// Looks at the server's sessions, on a thread of its own, until finish().
class Sampler {
 public:
  enum class Looks { seldom, often };  // often, for a run of a few seconds

  explicit Sampler(std::unique_ptr<db::Probes> probes, Looks looks, Dialect dialect);

  // Also closes the probes' session.
  Activity finish();

 private:
  ActivityTally tally_;
  std::jthread thread_;
};

}  // namespace headroom::analyzer
