#pragma once

#include <stop_token>
#include <thread>
#include <vector>

#include "db/engine.h"
#include "loadgen/faults/fault.h"
#include "loadgen/meter.h"
#include "loadgen/proxy/proxy.h"

namespace headroom::loadgen {

// Causes each fault at its time on the meter's clock, and watches the load recover.
class FaultInjector {
 public:
  // Every fault has its time set. `proxy` and `server` may be null where no fault needs them.
  FaultInjector(std::vector<Fault> faults, const Meter& meter, Proxy* proxy,
                db::ServerControl* server);

  // Thread-safe. Ends a pause at once and causes no more faults.
  void stop() { thread_.request_stop(); }
  // Throws MeasureError where the server did not come back.
  std::vector<FaultOutcome> finish();

 private:
  void run(const std::stop_token& stop);
  void cause(const Fault& fault, FaultOutcome& outcome, const std::stop_token& stop);
  void watch(FaultOutcome& outcome, std::uint64_t errors_before, Duration until,
             const std::stop_token& stop) const;

  std::vector<Fault> faults_;
  const Meter& meter_;
  Proxy* proxy_;
  db::ServerControl* server_;
  std::vector<FaultOutcome> outcomes_;
  std::exception_ptr error_;
  std::jthread thread_;
};

}  // namespace headroom::loadgen
