#include "loadgen/capture/capture_run.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "loadgen/capture/client.h"
#include "loadgen/crew.h"

namespace headroom::capture {
namespace {

using namespace std::chrono_literals;
using Pace = Dispatcher::Pace;

constexpr Duration kUsualLength = 20s;
constexpr Duration kLongestRarePasses = 30s;  // all together

std::vector<std::size_t> batches_of(const std::vector<Script>& scripts) {
  std::vector<std::size_t> batches;
  for (const Script& script : scripts) {
    const auto take = std::ranges::find(script.commands, Command::Verb::take, &Command::verb);
    batches.push_back(
        take == script.commands.end() ? 1 : static_cast<std::size_t>(take->option("count", 1)));
  }
  return batches;
}

class CaptureRun {
 public:
  CaptureRun(const PreparedCapture& prepared, const loadgen::Stage& stage)
      : prepared_(prepared),
        stage_(stage),
        kinds_(prepared.load.capture->load.kinds),
        speed_(stage.plan.adjustments.rate > 0.0
                   ? *stage.plan.adjustments.rate / prepared.own_rate()
                   : prepared.load.speed.value_or(1)),
        pace_(pace()),
        duration_(stage.plan.duration || stage.plan.passes
                      ? stage.plan.duration
                      : prepared.load.duration.value_or(kUsualLength)),
        shared_{prepared,
                stage,
                {},
                {},
                {*prepared.supply, stage.database},
                loadgen::Retries(prepared.load.retry)},
        // A job that runs for longer than a tenth of the run would seldom end in it.
        dispatcher_(kinds_, batches_of(prepared.scripts), speed_, pace_,
                    to_seconds(duration_.value_or(kUsualLength)) / 10, stage.seed),
        drawn_(kinds_.size()),
        ended_(kinds_.size()),
        added_(kinds_.size()) {
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind)
      shared_.kinds.emplace_back(prepared, kind, stage);
    // One connection makes the same calls in every run.
    const int count = pace_ == Pace::counted
                          ? 1
                          : stage.plan.adjustments.clients.value_or(
                                prepared.clients_at(prepared.load.speed.value_or(1)));
    for (int id = 0; id < count; ++id)
      callers_.push_back(&clients_.emplace_back(shared_, stage.seed * 7919 + id + 1).caller());
    loadgen::open_callers(callers_, {});
  }

  void run() {
    loadgen::run_stretches(
        stage_, duration_, stage_.plan.passes, [] {},
        [&](auto... arguments) { stretch(arguments...); });
    const std::vector<double> overdue = dispatcher_.overdue();
    for (std::size_t kind = 0; kind < kinds_.size() && !stage_.plan.passes; ++kind) {
      Operation& tally = callers_.front()->recorder().operation(shared_.kinds[kind].operation);
      tally.scheduled += std::llround(overdue[kind]);
      tally.skipped += std::llround(overdue[kind]);
    }
    passes_ = shared_.passes;
    run_the_rare();
  }

  loadgen::Driver::Conclusion conclusion() const {
    loadgen::DryWatch all;
    for (const CaptureClient& client : clients_) all.merge(client.dry_watch());
    const Client client{.connections = static_cast<int>(clients_.size()),
                        .open_loop = pace_ == Pace::timed,
                        .connect_delay_ms = to_ms(prepared_.load.connect_delay),
                        .retry_limit = prepared_.load.retry.limit,
                        .retry_backoff_ms = to_ms(prepared_.load.retry.backoff)};
    double tasks = 0;
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind)
      tasks += kinds_[kind].tasks * static_cast<double>(ended_[kind]);
    return [client, dry_after = all.dry_after(passes_), weights = weights(),
            tasks = prepared_.counts_tasks() ? std::optional<std::uint64_t>(std::llround(tasks))
                                             : std::nullopt](loadgen::Measured& measured) {
      for (Operation& operation : measured.operations) {
        if (weights.contains(operation.name)) operation.weight = weights.at(operation.name);
      }
      measured.client = client;
      measured.load.ran_dry_after = dry_after;
      measured.load.tasks_finished = tasks;
    };
  }

 private:
  Pace pace() const {
    const std::optional<double> rate = stage_.plan.adjustments.rate;
    if (stage_.plan.skips_idle_time) return Pace::counted;
    const bool is_flat_out =
        rate ? *rate == 0 : prepared_.load.capture->load.closed_loop && !prepared_.load.speed;
    return is_flat_out ? Pace::flat_out : Pace::timed;
  }

  void stretch(bool measured, std::optional<Duration> duration, std::uint64_t passes) {
    const auto end = duration ? Clock::now() + *duration : Clock::time_point::max();
    dispatcher_.begin(end, passes);
    const auto serve = [&](std::size_t id) {
      loadgen::Recorder& recorder = callers_[id]->recorder();
      for (auto idle_since = Clock::now(); const auto start = dispatcher_.next(stage_.stop);
           idle_since = Clock::now()) {
        if (pace_ == Pace::timed && measured) {
          if (start->due > idle_since && kinds_[start->kind].client.empty())
            recorder.lag_ms.record(to_ms(Clock::now() - start->due));
          recorder.pool_wait_ms.record(to_ms(std::max<Duration>(idle_since - start->due, 0s)));
        }
        const bool is_ok = clients_[id].run(*start, dispatcher_) == loadgen::Ending::ok;
        dispatcher_.finish(*start);
        drawn_[start->kind] += measured ? 1 : 0;
        ended_[start->kind] += measured && is_ok ? 1 : 0;
      }
    };
    shared_.retries.set_ending(false);
    const auto overdue = [&] {
      shared_.retries.set_ending(Clock::now() > end);
      return stage_.stop.stop_requested() || Clock::now() - stage_.plan.grace > end;
    };
    const auto backlog = [&] {
      const std::vector<double> late = dispatcher_.overdue();
      return static_cast<std::uint64_t>(std::accumulate(late.begin(), late.end(), 0.0));
    };
    stage_.meter.time(measured, backlog,
                      [&] { loadgen::run_callers(callers_, callers_.size(), serve, overdue); });
    dispatcher_.end();
    for (loadgen::Caller* caller : callers_) caller->publish_counters();
  }

  // The passes that did not come due. They come last, and stay out of the rate and the trend.
  void run_the_rare() {
    const std::uint64_t fewest = stage_.plan.fewest_passes;
    const auto end = Clock::now() + std::max(stage_.plan.grace, kLongestRarePasses);
    const auto overdue = [&] { return stage_.stop.stop_requested() || Clock::now() > end; };
    const auto run = [&](const Dispatcher::Start& start) {
      ++added_[start.kind];
      clients_.front().run(start, dispatcher_);
    };
    const auto serve = [&](std::size_t /*id*/) {
      for (const bool followers : {false, true}) {
        for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
          while (kinds_[kind].follows.empty() != followers &&
                 drawn_[kind] + added_[kind] < fewest && !overdue()) {
            // A rare end of a job, such as a failure, takes the place of a usual one.
            std::optional<Dispatcher::Start> waiting =
                followers ? dispatcher_.next_follower() : std::nullopt;
            const bool fits = waiting && kinds_[waiting->kind].follows == kinds_[kind].follows;
            run({.kind = kind,
                 .due = Clock::now(),
                 .rows = fits ? waiting->rows : std::vector<Item>()});
          }
        }
      }
    };
    if (fewest == 0) return;
    shared_.retries.set_ending(false);
    stage_.meter.time_aside([&] { loadgen::run_callers({callers_.front()}, 1, serve, overdue); });
    callers_.front()->publish_counters();
  }

  // By operation, for the kinds that are too rare for a run to show their share.
  std::map<std::string, double> weights() const {
    double passes = 0;
    double rate = 0;
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
      passes += static_cast<double>(drawn_[kind]);
      rate += dispatcher_.rate_of(kind);
    }
    std::map<std::string, double> weights;
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
      const double expected = std::max(passes, 1.0) * dispatcher_.rate_of(kind) / rate;
      if (const auto weight = loadgen::weight_in_mix(expected, drawn_[kind], added_[kind]))
        weights[kinds_[kind].name] = *weight;
    }
    return weights;
  }

  const PreparedCapture& prepared_;
  const loadgen::Stage& stage_;
  const std::vector<Kind>& kinds_;
  double speed_;
  Pace pace_;
  std::optional<Duration> duration_;
  Shared shared_;
  Dispatcher dispatcher_;
  std::deque<CaptureClient> clients_;
  std::vector<loadgen::Caller*> callers_;
  // Measured passes, by kind.
  std::vector<std::atomic<std::uint64_t>> drawn_;
  std::vector<std::atomic<std::uint64_t>> ended_;
  std::vector<std::uint64_t> added_;
  std::uint64_t passes_ = 0;  // before the rare ones
};

}  // namespace

bool PreparedCapture::counts_tasks() const {
  return std::ranges::any_of(load.capture->load.kinds,
                             [](const Kind& kind) { return kind.tasks > 0 && !kind.periodic; });
}

double PreparedCapture::own_rate() const {
  double rate = 0;
  double periodic = 0;
  for (const Kind& kind : load.capture->load.kinds)
    (kind.periodic ? periodic : rate) += kind.per_second * (counts_tasks() ? kind.tasks : 1);
  return rate > 0 ? rate : periodic;
}

int PreparedCapture::clients_at(double speed) const {
  constexpr double kMostAdded = 32;
  const double own = load.capture->load.connections;
  return load.clients.value_or(
      static_cast<int>(std::max(own, std::min(kMostAdded, std::ceil(own * speed)))));
}

loadgen::Driver::Conclusion run_capture(const PreparedCapture& prepared,
                                        const loadgen::Stage& stage) {
  CaptureRun run(prepared, stage);
  run.run();
  return run.conclusion();
}

}  // namespace headroom::capture
