#pragma once

#include <string>
#include <string_view>

// What relays put around each line of a server's log.
namespace headroom::analyzer::logs {

// A piece of the log, with what its wrapper says of it.
struct Piece {
  std::string_view wrapper;  // for people; empty where the line had none
  std::string text;
  std::string source;      // the process or container that wrote it
  std::string time;        // "2024-03-01 14:05:09.123", or empty
  std::string process;     // its id, or empty
  bool goes_on = false;    // it is not the first piece of its message
  bool lacks_end = false;  // the rest of its line is in the next piece
};

// Of syslog, journald, Heroku, Docker, Kubernetes or CloudWatch. Any other line comes back whole.
Piece unwrap_text(std::string_view line);

// Whether it could be a line of JSON, of which a blank one is.
bool is_json(std::string_view line);

// Of Docker, journald, Cloud SQL, Azure, RDS or CloudWatch. Removes the next piece from the line.
// Its wrapper is empty where there is none left.
Piece take_json_piece(std::string_view& line);

}  // namespace headroom::analyzer::logs
