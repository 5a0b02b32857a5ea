#pragma once

#include <memory>
#include <optional>

#include "loadgen/driver.h"
#include "loadgen/stand_in/rows.h"
#include "model/capture/capture.h"

namespace headroom::capture {

struct CaptureLoad {
  std::shared_ptr<const Capture> capture;
  std::optional<double> speed;
  std::optional<int> clients;  // by default, as many as were captured, times the speed
  std::optional<Duration> duration;
  std::optional<StandInSize> stand_in;  // empty where the rows are given
  Duration connect_delay{};
  loadgen::RetryPolicy retry;
  bool confined = false;  // the server is the user's
};

// Throws InputError.
std::unique_ptr<loadgen::Driver> make_capture_driver(CaptureLoad load);

}  // namespace headroom::capture
