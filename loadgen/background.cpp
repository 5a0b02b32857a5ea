#include "loadgen/background.h"

#include "loadgen/pacer.h"
#include "loadgen/sleep.h"

namespace headroom::loadgen {

using namespace std::chrono_literals;

Background::Background(const BackgroundScript& script, const Stage& stage, Protocol protocol,
                       const Defines& defines, int client_id)
    : rate_(script.rate),
      script_(script.checked, stage, protocol, true),
      client_(stage, {.session = stage.session, .background = true}, no_retries_, client_id,
              defines) {
  client_.caller().open();
  thread_ = std::jthread([this, &stage] {
    run(stage);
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
  for (int wait = 0; !done_; ++wait) {
    if (wait % 25 == 0) client_.caller().cut_off();
    std::this_thread::sleep_for(2ms);
  }
}

void Background::run(const Stage& stage) {
  Caller& caller = client_.caller();
  if (runs_once()) {
    caller.recorder().measuring = true;
    client_.run_pass(script_, Clock::now(), false, 1);
    return;
  }
  Pacer pacer(*rate_, stage.seed + script_.operation + 1, Clock::now());
  for (auto due = pacer.take(); caller.sleep_until(due) && !caller.is_cut_off();
       due = pacer.take()) {
    caller.recorder().measuring = stage.meter.measuring();
    client_.run_pass(script_, due, false, 1);
  }
}

}  // namespace headroom::loadgen
