#pragma once

#include <set>

#include "loadgen/capture/capture_driver.h"
#include "loadgen/capture/supply.h"

namespace headroom::capture {

// What all runs of one capture share.
struct PreparedCapture {
  CaptureLoad load;
  std::vector<Script> scripts;  // by kind
  std::unique_ptr<Supply> supply;
  std::set<const ScriptStatement*> as_text;  // the server cannot tell their parameters' types
  std::map<std::string, const CapturedStatement*> captured;  // by class key

  // A second, at speed 1: tasks, or where no kind ends any, the passes that are not periodic.
  double own_rate() const;
  bool counts_tasks() const;
  int clients_at(double speed) const;
};

// Returns once the load has ended and its sessions are closed.
loadgen::Driver::Conclusion run_capture(const PreparedCapture& prepared,
                                        const loadgen::Stage& stage);

}  // namespace headroom::capture
