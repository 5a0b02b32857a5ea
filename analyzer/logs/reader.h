#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "model/commands/digest.h"

namespace headroom::analyzer::logs {

struct Event;
class Traces;

struct LogInput {
  std::string name;               // of a file, a pipe or a folder of logs
  std::istream* bytes = nullptr;  // where set, it is read instead
};

struct ReadOptions {
  unsigned threads = 1;  // that parse. With 1, none is started
  std::optional<double> since;
  std::optional<double> until;
  std::stop_token stop;
  std::function<void(const LogFile&)> on_progress = [](const LogFile&) {};
  Traces* traces = nullptr;  // takes the files from SQL Server, of which no listener hears
};

// Where an event stands in the logs.
struct Place {
  std::size_t file = 0;
  std::uint64_t line = 0;    // from 1
  std::optional<double> at;  // its own time, or else the last before it
  Dialect dialect{};
};

// Returns false to read no further.
using Listener = std::function<bool(const Event&, const Place&)>;

// Reads the files oldest first. The listener hears of each event in order and on this thread,
// however many parse. Throws InputError for a file that cannot be opened, and if none is a log.
std::vector<LogFile> read_logs(std::vector<LogInput> inputs, const ReadOptions& options,
                               const Listener& listener);

// Throws an InputError that gives the cause, and the settings that make a server log what we read.
[[noreturn]] void refuse_logs(const std::vector<LogFile>& files, std::string_view cause);

// For --since and --until. Throws InputError, with `what` at the start of the message.
double parse_log_time(std::string_view text, std::string_view what);

}  // namespace headroom::analyzer::logs
