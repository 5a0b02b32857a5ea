#include "loadgen/background.h"

#include "loadgen/pacer.h"
#include "loadgen/sleep.h"

namespace headroom::loadgen {

using namespace std::chrono_literals;

namespace {

// However rare a script is and however short the run, advice must not overlook it.
std::uint64_t passes_owed_in(const Plan& plan) {
  if (plan.runs_everything) return plan.fewest_passes;
  return plan.parts > 1 ? 1 : 0;
}

}  // namespace

Background::Background(const BackgroundScript& script, const Stage& stage, Protocol protocol,
                       const Defines& defines, int client_id)
    : rate_(script.rate),
      script_(script.checked, stage, protocol, true),
      owed_passes_(rate_ ? passes_owed_in(stage.plan) : 0),
      stage_(stage),
      client_(stage, {.session = stage.session, .background = true}, no_retries_, client_id,
              defines) {
  if (rate_) script_.expect_statements(stage.meter);
  client_.caller().open();
  thread_ = std::jthread([this] {
    run();
    done_ = true;
  });
  // A statement or a sleep that has lasted this long is what the script was written to hold.
  constexpr Duration kSettled = 150ms;
  const auto limit = Clock::now() + 5s;
  while (runs_once() && !done_ && Clock::now() < limit &&
         Clock::now() - kSettled < client_.busy_since() && sleep_for(5ms, stage.stop)) {
  }
}

Background::~Background() {
  const auto limit = Clock::now() + stage_.plan.grace;
  while (owed_passes_ > 0 && stage_.meter.measuring() && Clock::now() < limit &&
         sleep_for(2ms, stage_.stop)) {
  }
  for (int wait = 0; !done_; ++wait) {
    if (wait % 25 == 0) client_.caller().cut_off();
    std::this_thread::sleep_for(2ms);
  }
}

void Background::run() {
  Caller& caller = client_.caller();
  if (runs_once()) {
    client_.keep_sleeps_in_transactions();
    caller.recorder().measuring = true;
    client_.run_pass(script_, Clock::now(), false, 1);
    return;
  }
  for (; owed_passes_ > 0; --owed_passes_) {
    while (!stage_.meter.measuring() && caller.sleep_until(Clock::now() + 1ms)) {
    }
    if (caller.is_cut_off()) return;
    caller.recorder().measuring = true;
    client_.run_pass(script_, Clock::now(), false, 1);
  }
  Pacer pacer(*rate_, stage_.seed + script_.operation + 1, Clock::now());
  for (auto due = *pacer.take(); caller.sleep_until(due) && !caller.is_cut_off();
       due = *pacer.take()) {
    caller.recorder().measuring = stage_.meter.measuring();
    client_.run_pass(script_, due, false, 1);
  }
}

}  // namespace headroom::loadgen
