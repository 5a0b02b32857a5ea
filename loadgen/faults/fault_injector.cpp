#include "loadgen/faults/fault_injector.h"

#include <algorithm>

#include "loadgen/sleep.h"

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLook = 5ms;
constexpr Duration kQuiet = 1s;  // without an error, before recovery is believed
constexpr Duration kWaitForCommit = 2s;

}  // namespace

FaultInjector::FaultInjector(std::vector<Fault> faults, const Meter& meter, Proxy* proxy,
                             db::ServerControl* server)
    : faults_(std::move(faults)), meter_(meter), proxy_(proxy), server_(server) {
  std::ranges::stable_sort(faults_, {}, &Fault::at);
  for (const Fault& fault : faults_) {
    outcomes_.push_back({.kind = std::string(name_of(fault.kind)),
                         .at_seconds = to_seconds(*fault.at),
                         .note = "the run ended before its time"});
  }
  thread_ = std::jthread([this](const std::stop_token& stop) {
    try {
      run(stop);
    } catch (...) {
      error_ = std::current_exception();
    }
  });
}

std::vector<FaultOutcome> FaultInjector::finish() {
  stop();
  thread_.join();
  if (error_) std::rethrow_exception(error_);
  return outcomes_;
}

void FaultInjector::run(const std::stop_token& stop) {
  for (std::size_t n = 0; n < faults_.size(); ++n) {
    while (!meter_.running() || meter_.elapsed() < *faults_[n].at) {
      if (!sleep_for(kLook, stop)) return;
    }
    FaultOutcome& outcome = outcomes_[n];
    const std::uint64_t errors_before = meter_.pulse().errors;
    const auto start = Clock::now();
    outcome.note.clear();
    outcome.at_seconds = to_seconds(meter_.elapsed());
    cause(faults_[n], outcome, stop);
    outcome.lasted_seconds = to_seconds(Clock::now() - start);
    watch(outcome, errors_before, n + 1 < faults_.size() ? *faults_[n + 1].at : Duration::max(),
          stop);
  }
}

void FaultInjector::cause(const Fault& fault, FaultOutcome& outcome, const std::stop_token& stop) {
  switch (fault.kind) {
    case Fault::Kind::drop:
      if (proxy_->drop_connections() == 0) outcome.note = "no connection was open";
      break;
    case Fault::Kind::lost_commit: {
      const int before = proxy_->commit_replies_lost();
      const auto limit = Clock::now() + kWaitForCommit;
      proxy_->lose_commit_replies(1);
      while (proxy_->commit_replies_lost() == before && Clock::now() < limit &&
             sleep_for(1ms, stop)) {
      }
      proxy_->lose_commit_replies(0);
      if (proxy_->commit_replies_lost() == before)
        outcome.note = "the load committed nothing, or TLS hid its commits";
      break;
    }
    case Fault::Kind::restart:
      server_->restart();
      break;
    case Fault::Kind::pause:
      server_->pause();
      sleep_for(fault.lasts, stop);
      server_->resume();
      break;
  }
}

void FaultInjector::watch(FaultOutcome& outcome, std::uint64_t errors_before, Duration until,
                          const std::stop_token& stop) const {
  std::optional<Duration> recovered;
  Pulse last = meter_.pulse();
  while (sleep_for(kLook, stop)) {
    const Duration now = meter_.elapsed();
    const Pulse pulse = meter_.pulse();
    if (pulse.errors > last.errors) {
      recovered.reset();
    } else if (!recovered && pulse.ok > last.ok && meter_.backlog() == 0) {
      recovered = now;
    }
    last = pulse;
    if (now >= until || (recovered && now - *recovered >= kQuiet)) break;
  }
  outcome.errors = last.errors - errors_before;
  if (recovered) outcome.recovery_seconds = to_seconds(*recovered) - outcome.at_seconds;
}

}  // namespace headroom::loadgen
