#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyzer/logs/classes.h"
#include "analyzer/logs/event.h"
#include "analyzer/logs/reader.h"

namespace headroom::analyzer::logs {

// The lists of a digest other than its statements. Of a message they keep only names and figures.
class Incidents {
 public:
  // For an event that has `counted`.
  void add(const Event& event, const Place& place);
  void add_session(double ms) { session_ms_.record(ms); }

  // Call before the classes are finished.
  void describe(const Classes& classes, Digest& digest) const;

 private:
  struct Error {
    std::uint64_t count = 0;
    std::uint64_t fingerprint = 0;
    bool was_understood = false;  // by the server, so its statement is well-formed
    std::optional<double> first_at;
    std::optional<double> last_at;
  };

  void add_error(const Event& event, const Place& place);
  void add_deadlock(const Event& event, const Place& place);
  void add_connection(const Event& event, const Place& place);
  void add_vacuum(const Event& event);

  std::map<std::pair<std::string, LogEvent>, Error> errors_;
  std::map<std::vector<std::uint64_t>, LoggedDeadlock> deadlocks_;  // by sorted fingerprints
  std::map<std::string, LoggedVacuums, std::less<>> vacuums_;
  LoggedConnections connections_;
  Histogram session_ms_;
  double second_ = -1;
  std::uint64_t connections_in_second_ = 0;
};

}  // namespace headroom::analyzer::logs
