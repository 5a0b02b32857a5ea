#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "db/meeting.h"
#include "loadgen/share.h"

namespace headroom::loadgen {

// The ranks of one launch, as one of them sees the others. When any rank is lost or
// interrupted, every rank gets a stop request. Members throw MeasureError, and are thread-safe.
class Team {
 public:
  using Notes = std::vector<std::optional<std::string>>;  // by rank

  // Starts no thread. `stop` is this process's own.
  Team(std::unique_ptr<db::Meeting> meeting, Share share, std::stop_source stop);
  // Rank 0 dismisses the others.
  ~Team();

  // Returns the ranks' hosts, once all have come.
  std::vector<std::string> assemble();

  const Share& share() const { return share_; }
  // Why the team broke up, if it has.
  std::optional<std::string> loss() const;
  bool has_lost_leader() const;

  void post(const std::string& topic, const std::string& note = "");
  // Waits for each other rank's note. It is empty for a rank that left, or took over `patience`.
  Notes gather(const std::string& topic, Duration patience);
  // Waits for the note of rank 0. Empty where none will come.
  std::optional<std::string> await_leader(const std::string& topic);
  // Every rank returns at one instant, which rank 0 sets. Gives how late this one is for it.
  Duration start_together(const std::string& topic);

  std::string name_of(db::Database& database);
  std::unique_ptr<db::Database> join(const std::string& name);

 private:
  std::vector<db::Meeting::Seat> read(const std::string& topic);
  void keep_watch(const std::stop_token& done);
  void note_loss(int rank, const std::string& how);

  mutable std::mutex mutex_;
  std::unique_ptr<db::Meeting> meeting_;
  Share share_;
  std::stop_source stop_;
  std::optional<std::string> loss_;
  bool has_lost_leader_ = false;
  bool is_dismissed_ = false;
  std::jthread watcher_;
};

// The topic on which a rank says why it is leaving.
constexpr const char* kFailureTopic = "failure";

}  // namespace headroom::loadgen
