#include "loadgen/replay/replay_run.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "loadgen/crew.h"
#include "loadgen/replay/excerpt.h"
#include "loadgen/replay/player.h"
#include "loadgen/replay/turnstile.h"

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;

// One run of a replay: a warm-up and some parts, each a further stretch of the log.
class ReplayRun {
 public:
  // Without an `excerpt`, it plays the log from its start.
  ReplayRun(const PreparedReplay& replay, const Excerpt* excerpt, const Stage& stage)
      : replay_(replay),
        load_(replay.load),
        excerpt_(excerpt),
        recording_(excerpt ? excerpt->recording : load_.recording),
        schedule_(excerpt ? excerpt->schedule : replay.schedule),
        stage_(stage),
        player_(replay, stage),
        turnstile_(schedule_.turns),
        retries_(load_.retry),
        played_in_lane_(schedule_.lanes.size()) {
    const Plan& plan = stage.plan;
    if (!plan.skips_idle_time && !std::isinf(load_.speed.value_or(1)))
      speed_ = load_.speed.value_or(1);
    if (plan.adjustments.rate) set_steady_rate(*plan.adjustments.rate);
    reconnects_ = !plan.skips_idle_time && !plan.adjustments.reuse_connections;
    for (std::size_t lane = 0; lane < schedule_.lanes.size(); ++lane) {
      const CallerOptions options{stage.session, load_.connect_delay, stage.seed + lane + 1};
      callers_.push_back(&owned_.emplace_back(stage.database, options, stage.meter, retries_));
    }
    open_callers(callers_, {});
  }

  void run() {
    const Plan& plan = stage_.plan;
    const std::size_t all = schedule_.passes.size();
    std::optional<Duration> left = plan.duration || plan.passes ? plan.duration : load_.duration;
    if (excerpt_) left.reset();
    const std::size_t first =
        excerpt_ ? 0 : quiet_at(std::min<std::size_t>(plan.warm_up_passes, all / 2));
    if (first > 0) stretch(false, first, left);
    stage_.observer.on_start();
    const std::uint64_t ok_before = stage_.meter.pulse().ok;
    const std::size_t count =
        excerpt_ ? all : std::min<std::size_t>(plan.passes.value_or(all), all - first);
    const int parts = static_cast<int>(std::min<std::size_t>(plan.parts, count));
    for (int part = 1; part <= parts && !stage_.stop.stop_requested() && !has_stalled_; ++part) {
      const Duration before = played_;
      stretch(true, quiet_at(first + count * part / parts),
              left ? std::optional(*left / (parts - part + 1)) : std::nullopt);
      if (left) *left -= played_ - before;
      stage_.observer.on_part(stage_.meter.pulse().ok - ok_before);
    }
    skip_those_due(first + count);
  }

  Driver::Conclusion conclusion() const {
    const Client client{.connections = static_cast<int>(callers_.size()),
                        .reconnects = reconnects_ && has_churn(),
                        .open_loop = keeps_time(),
                        .connect_delay_ms = to_ms(load_.connect_delay),
                        .retry_limit = load_.retry.limit,
                        .retry_backoff_ms = to_ms(load_.retry.backoff)};
    return [client, &replay = replay_, played = player_.played(),
            sets_aside = stage_.plan.sets_flaws_aside](Measured& measured) {
      measured.client = client;
      hold_to_log(replay, played, sets_aside, measured);
    };
  }

 private:
  // Whoever asks for a steady rate wants the load to last, and a log cannot be sent twice.
  void set_steady_rate(double rate) {
    constexpr double kLastingSeconds = 30;
    constexpr double kSlowest = 25;
    speed_ = rate > 0 ? std::optional(1.0) : std::nullopt;
    if (rate > 0)
      rate_ = std::min(rate, std::max(kSlowest, ratio(schedule_.passes.size(), kLastingSeconds)));
  }

  // Where the log's pauses were cut to make it fit, to fall behind is no fault of the server's.
  bool keeps_time() const { return speed_ && !(excerpt_ && excerpt_->is_compressed); }

  // Once set, it stays so.
  bool is_late() {
    if (excerpt_ && stage_.plan.duration && stage_.meter.elapsed() > *stage_.plan.duration)
      is_late_ = true;
    return is_late_;
  }

  Duration due_of(std::size_t pass) const {
    return rate_ ? from_seconds(ratio(pass, *rate_)) : schedule_.passes[pass].due;
  }

  // A pool replaces a connection now and then, too.
  bool has_churn() const {
    constexpr double kShareOfPasses = 0.05;
    constexpr std::ptrdiff_t kFewest = 10;
    const auto count = std::ranges::count(schedule_.passes, true, &Schedule::Pass::reconnects);
    return count >= kFewest && ratio(count, schedule_.passes.size()) >= kShareOfPasses;
  }

  // A stretch should end where nothing is under way, or a transaction could wait for a lock that
  // only the next stretch frees.
  std::size_t quiet_at(std::size_t pass) const {
    const std::size_t all = schedule_.passes.size();
    for (std::size_t later = pass; later < std::min(all, pass + pass / 4 + 2); ++later) {
      if (schedule_.passes[later].is_quiet) return later;
    }
    return pass;
  }

  // Plays on up to the pass `limit`, or for `duration`.
  void stretch(bool measured, std::size_t limit, std::optional<Duration> duration) {
    const auto start = Clock::now();
    const auto end = duration ? start + *duration : Clock::time_point::max();
    origin_ = start - played_;
    last_move_ = start;
    retries_.set_ending(false);
    const auto serve = [&](std::size_t lane) {
      while (play_next(lane, limit, end)) {
      }
    };
    const auto overdue = [&] {
      retries_.set_ending(Clock::now() > end);
      has_stalled_ = has_stalled_ || (!duration && is_stuck());
      if (has_stalled_ || stage_.stop.stop_requested()) turnstile_.abandon();
      return has_stalled_ || stage_.stop.stop_requested() || Clock::now() - stage_.plan.grace > end;
    };
    stage_.meter.time(
        measured, [&] { return backlog(limit); },
        [&] { run_callers(callers_, callers_.size(), serve, overdue); });
    played_ = std::min(Clock::now(), end) - origin_;
    for (Caller* caller : callers_) caller->publish_counters();
  }

  bool play_next(std::size_t lane, std::size_t limit, Clock::time_point end) {
    const std::vector<std::size_t>& passes = schedule_.lanes[lane];
    if (played_in_lane_[lane] == passes.size()) return false;
    const std::size_t number = passes[played_in_lane_[lane]];
    const Schedule::Pass& pass = schedule_.passes[number];
    Caller& caller = *callers_[lane];
    const auto now = Clock::now();
    if (number >= limit) return false;
    if (is_late() && !excerpt_->is_needed[number]) {
      ++played_in_lane_[lane];
      finish(pass, caller);
      return true;
    }
    auto due = speed_ && !is_late_ ? origin_ + due_of(number) : now;
    if (!keeps_time()) due = std::max(due, now);
    if (!caller.sleep_until(std::min(due, end)) || std::max(due, now) >= end) return false;
    if (Recorder& recorder = caller.recorder(); keeps_time() && due > now && recorder.measuring) {
      recorder.lag_ms.record(to_ms(Clock::now() - due));
    }
    if (!turnstile_.is_open(pass.turns_before)) {
      if (!turnstile_.await(pass.turns_before, end)) return false;
      due = Clock::now();  // that wait is ours, not the server's
    }
    if (caller.is_cut_off() || stage_.stop.stop_requested()) return false;
    if (pass.reconnects && reconnects_) caller.close();
    last_move_ = Clock::now();
    ++started_;
    ++played_in_lane_[lane];
    play(number, caller, due, limit, end);
    last_move_ = Clock::now();
    ++ended_;
    finish(pass, caller);
    return true;
  }

  void play(std::size_t number, Caller& caller, Clock::time_point due, std::size_t limit,
            Clock::time_point end) {
    const Schedule::Pass& pass = schedule_.passes[number];
    const auto before_statement = [&](std::size_t at) {
      if (at == pass.first_write && pass.last_awaited < limit)
        turnstile_.await(pass.turns_before_write, end);
    };
    player_.play({.transaction = recording_.transactions[number],
                  .due = due,
                  .speed = is_late_ ? std::nullopt : speed_,
                  .tick_seconds = recording_.tick_seconds,
                  .misses_no_write = !excerpt_ || (number < excerpt_->unbroken && !is_late_),
                  .before_statement = before_statement},
                 caller);
  }

  void finish(const Schedule::Pass& pass, Caller& caller) {
    if (pass.closes) caller.close();
    if (pass.turn) turnstile_.finish(*pass.turn);
  }

  // With no time limit, a lock that the log never shows being freed would hold the run for ever.
  bool is_stuck() const {
    const double patience_seconds =
        60 + 5 * to_seconds(schedule_.longest_pass) / std::min(speed_.value_or(1), 1.0);
    return started_ > ended_ && to_seconds(Clock::now() - last_move_.load()) > patience_seconds;
  }

  std::size_t due_by(Duration time) const {
    if (rate_) return static_cast<std::size_t>(to_seconds(time) * *rate_);
    return std::ranges::upper_bound(schedule_.passes, time, {}, &Schedule::Pass::due) -
           schedule_.passes.begin();
  }

  std::uint64_t backlog(std::size_t limit) const {
    const std::size_t due = keeps_time() ? std::min(limit, due_by(Clock::now() - origin_)) : 0;
    return due - std::min<std::size_t>(due, started_);
  }

  void skip_those_due(std::size_t limit) {
    if (!has_stalled_) limit = speed_ ? std::min(limit, due_by(played_)) : 0;
    for (std::size_t lane = 0; lane < callers_.size(); ++lane) {
      for (const std::size_t pass :
           std::span(schedule_.lanes[lane]).subspan(played_in_lane_[lane])) {
        if (pass >= limit) break;
        player_.skip(recording_.transactions[pass], *callers_[lane]);
      }
    }
  }

  const PreparedReplay& replay_;
  const ReplayLoad& load_;
  const Excerpt* excerpt_;
  const Recording& recording_;
  const Schedule& schedule_;
  const Stage& stage_;
  Player player_;
  Turnstile turnstile_;
  Retries retries_;
  std::optional<double> speed_;  // empty: no pauses
  std::optional<double> rate_;   // passes a second, in place of the schedule
  bool reconnects_ = false;
  std::deque<Caller> owned_;
  std::vector<Caller*> callers_;
  std::vector<std::size_t> played_in_lane_;
  Duration played_{};         // of the schedule
  Clock::time_point origin_;  // when it would have begun, without the pauses between stretches
  std::atomic<std::size_t> started_ = 0;
  std::atomic<std::size_t> ended_ = 0;
  std::atomic<Clock::time_point> last_move_;
  std::atomic<bool> is_late_ = false;
  bool has_stalled_ = false;
};

}  // namespace

Driver::Conclusion run_replay(const PreparedReplay& replay, const Stage& stage) {
  std::optional<Excerpt> excerpt;
  if (stage.plan.excerpt) excerpt = excerpt_of(replay, stage.plan);
  ReplayRun run(replay, excerpt ? &*excerpt : nullptr, stage);
  run.run();
  return run.conclusion();
}

}  // namespace headroom::loadgen
