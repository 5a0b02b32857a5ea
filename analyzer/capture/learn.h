#pragma once

#include <functional>
#include <optional>
#include <stop_token>

#include "db/source.h"
#include "model/capture/capture.h"
#include "model/commands/recording.h"
#include "model/server/scheduler.h"

// From a live store, and perhaps its log, to a capture. README.md has the method.
namespace headroom::capture {

struct LearnOptions {
  // Gives the log of the database of that name. Empty where there is no log.
  std::function<Recording(const std::string&)> read_log;
  Duration watch{};
  double most_pages = 0;
  std::vector<Scheduler> profiles;
  std::function<void(const std::string&)> step = [](const std::string&) {};
  std::stop_token stop;
};

struct Learnt {
  Capture capture;  // it holds no private value
  double pages_read = 0;
  std::optional<std::string> scheduler;
};

// Throws InputError for a log that will not do, and MeasureError.
Learnt learn(db::Source& source, const LearnOptions& options);

}  // namespace headroom::capture
