#pragma once

#include <optional>
#include <string>

#include "model/capture/capture.h"
#include "reports/reports.h"

namespace headroom::reports {

struct CaptureFacts {
  std::string folder;
  double bytes = 0;  // of its files
  double pages_read = 0;
  std::optional<std::string> scheduler;
};

// The one screen of `capture`.
std::string capture_summary(const capture::Capture& captured, const CaptureFacts& facts,
                            TerminalStyle style);

}  // namespace headroom::reports
