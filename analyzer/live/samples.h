#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "db/live.h"

namespace headroom::analyzer {

// The calls of one class of statements that we happened to see. It holds the user's literals.
struct Sample {
  std::string first;     // as it was sent
  std::string constant;  // with the literals that every call had
  bool cut_off = false;
  std::uint64_t texts = 0;  // that went into `constant`
  std::uint64_t calls = 0;  // that ran during the watch
  double total_ms = 0;
  double longest_ms = 0;
  std::uint64_t times_running = 0;  // sessions that were running it, over all looks
  std::vector<double> ended_ms;     // of some of the calls that we saw running, and that then ended
  std::uint64_t ended_waiting = 0;  // those of them that were last seen waiting for a lock
};

// Collects statements from looks at the server's sessions.
class Samples {
 public:
  explicit Samples(Dialect dialect) : dialect_(dialect) {}

  void add_look(const std::vector<db::LiveSession>& sessions);
  // By class_key() or, where cut off, key_of_start().
  const std::map<std::string, Sample>& by_key() const { return samples_; }

 private:
  struct Call {
    std::string id;
    Sample* sample = nullptr;  // null where it is not counted
    double ms = 0;
    bool was_running = false;
    bool was_waiting = false;
  };

  Sample* note_text(const db::LiveSession& session);
  Call follow(const db::LiveSession& session);

  Dialect dialect_;
  std::map<std::string, Sample> samples_;
  std::map<std::string, Call> calls_;  // of the last look, by session
  bool has_looked_ = false;
};

}  // namespace headroom::analyzer
