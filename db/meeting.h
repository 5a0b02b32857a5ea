#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "db/engine.h"

namespace headroom::db {

// Where the ranks of one launch leave notes for each other: a database that rank 0 creates on the
// server, which is the one thing that all of them can reach. Throws MeasureError. Not thread-safe.
class Meeting {
 public:
  struct Seat {
    std::optional<std::string> note;
    bool has_left = false;  // it came, and its connection has ended
  };

  virtual ~Meeting() = default;

  // False where rank 0 has not made the place yet.
  virtual bool enter() = 0;
  // A rank posts on each topic once.
  virtual void post(const std::string& topic, const std::string& note) = 0;
  // One seat for each rank.
  virtual std::vector<Seat> read(const std::string& topic) = 0;
  // The server's, since the clocks of load machines need not agree.
  virtual double clock_seconds() = 0;

  // The name by which other ranks can join a database of rank 0.
  virtual std::string name_of(Database& database) = 0;
  // It serves only to connect, and stays when the result is destroyed.
  virtual std::unique_ptr<Database> join(const std::string& name) = 0;
};

}  // namespace headroom::db
