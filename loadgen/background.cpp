#include "loadgen/background.h"

#include "loadgen/pacer.h"
#include "loadgen/sleep.h"

namespace headroom::loadgen {

using namespace std::chrono_literals;

Background::Background(const BackgroundScript& script, const Stage& stage, Protocol protocol,
                       const Defines& defines, int client_id)
    : rate_(script.rate),
      script_(script.checked, stage, protocol, true),
      owes_a_pass_(rate_ && stage.plan.parts > 1),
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
  while (owes_a_pass_ && stage_.meter.measuring() && Clock::now() < limit &&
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
    caller.recorder().measuring = true;
    client_.run_pass(script_, Clock::now(), false, 1);
    return;
  }
  if (owes_a_pass_) {
    // However rare it is and however short the run, advice must not overlook it.
    while (!stage_.meter.measuring() && caller.sleep_until(Clock::now() + 1ms)) {
    }
    if (caller.is_cut_off()) return;
    caller.recorder().measuring = true;
    client_.run_pass(script_, Clock::now(), false, 1);
  }
  owes_a_pass_ = false;
  Pacer pacer(*rate_, stage_.seed + script_.operation + 1, Clock::now());
  for (auto due = *pacer.take(); caller.sleep_until(due) && !caller.is_cut_off();
       due = *pacer.take()) {
    caller.recorder().measuring = stage_.meter.measuring();
    client_.run_pass(script_, due, false, 1);
  }
}

}  // namespace headroom::loadgen
