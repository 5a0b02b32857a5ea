#include "loadgen/meter.h"

#include <algorithm>
#include <ctime>
#include <thread>

#include <fmt/core.h>

#include "loadgen/sleep.h"

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostTicks = 600;
constexpr double kLateMs = 10;           // at the 90th percentile of our own lag
constexpr double kProcessorShare = 0.5;  // of the cores that the clients could use

Duration processor_time() {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + Duration(used.tv_nsec);
}

// Joins neighbours, keeping the worse of their percentiles.
std::vector<Tick> halved(const std::vector<Tick>& ticks) {
  std::vector<Tick> fewer;
  for (std::size_t second = 1; second < ticks.size(); second += 2) {
    const Tick& first = ticks[second - 1];
    Tick& both = fewer.emplace_back(ticks[second]);
    both.per_second = (both.per_second + first.per_second) / 2;
    both.p50_ms = std::max(both.p50_ms, first.p50_ms);
    both.p99_ms = std::max(both.p99_ms, first.p99_ms);
    both.errors += first.errors;
  }
  return fewer;
}

}  // namespace

Meter::Meter(Duration expected_length, std::function<void(const Tick&)> on_tick)
    : on_tick_(std::move(on_tick)), tick_interval_(expected_length > 30s ? 1000ms : 250ms) {}

std::size_t Meter::add_operation(std::string name, bool background) {
  const std::lock_guard lock(mutex_);
  operations_.push_back({.name = std::move(name), .background = background});
  return operations_.size() - 1;
}

std::size_t Meter::add_statement(std::size_t operation, std::string name, std::string sql) {
  const std::lock_guard lock(mutex_);
  statements_.push_back({.operation = operations_.at(operation).name,
                         .name = std::move(name),
                         .sql = std::move(sql)});
  return statements_.size() - 1;
}

void Meter::expect(std::size_t statement, std::string sql, std::optional<LoggedCalls> logged) {
  const std::lock_guard lock(mutex_);
  expected_[statement] = std::move(sql);
  statements_.at(statement).logged = logged;
}

void Meter::add_sample(std::size_t statement, SampleCall call) {
  constexpr std::size_t kMostSamples = 12;
  const std::lock_guard lock(mutex_);
  std::vector<SampleCall>& samples = statements_.at(statement).samples;
  if (samples.size() < kMostSamples && std::ranges::count(samples, call) == 0)
    samples.push_back(std::move(call));
}

bool Meter::claim_plan(std::size_t statement, std::uint64_t call) {
  const std::lock_guard lock(mutex_);
  std::uint64_t& last = last_claimed_[statement];
  return std::exchange(last, std::max(last, call)) < call;
}

void Meter::add_plan(std::size_t statement, PlanNode plan) {
  const std::lock_guard lock(mutex_);
  statements_.at(statement).plans.push_back(std::move(plan));
}

Recorder& Meter::add_recorder(bool background) {
  const std::lock_guard lock(mutex_);
  Recorder& recorder = recorders_.emplace_back();
  if (!background) foreground_.push_back(&recorder);
  return recorder;
}

void Meter::time(bool measured, std::function<std::uint64_t()> backlog,
                 const std::function<void()>& stretch) {
  const Duration processor_before = processor_time();
  {
    const std::lock_guard lock(mutex_);
    backlog_ = std::move(backlog);
    for (Recorder* recorder : foreground_) recorder->measuring = measured;
    if (measured && !measuring_) peak_busy_ = 0;
    measuring_ = measured;
    stretch_start_ = Clock::now();
    running_ = true;
  }
  {
    const std::jthread ticker([this](const std::stop_token& stop) {
      while (sleep_for(last_tick_ + tick_interval_ - elapsed(), stop)) tick();
    });
    stretch();
  }
  const std::lock_guard lock(mutex_);
  const Duration length = Clock::now() - stretch_start_;
  running_ = false;
  backlog_ = nullptr;
  earlier_stretches_ += length;
  if (!measured) return;
  measured_ += length;
  processor_time_ += processor_time() - processor_before;
}

void Meter::time_aside(const std::function<void()>& stretch) {
  {
    const std::lock_guard lock(mutex_);
    for (Recorder* recorder : foreground_) recorder->measuring = true;
  }
  stretch();
}

Duration Meter::elapsed() const {
  const std::lock_guard lock(mutex_);
  return running_ ? earlier_stretches_ + (Clock::now() - stretch_start_) : earlier_stretches_;
}

Pulse Meter::pulse() const {
  const std::lock_guard lock(mutex_);
  Pulse sum;
  for (const Recorder* recorder : foreground_) {
    const Pulse one = recorder->pulse();
    sum.ok += one.ok;
    sum.errors += one.errors;
  }
  return sum;
}

std::uint64_t Meter::backlog() const {
  const std::lock_guard lock(mutex_);
  return backlog_ ? backlog_() : 0;
}

void Meter::enter() {
  const int busy = busy_.fetch_add(1, std::memory_order_relaxed) + 1;
  int peak = peak_busy_.load(std::memory_order_relaxed);
  while (busy > peak && !peak_busy_.compare_exchange_weak(peak, busy)) {
  }
}

void Meter::tick() {
  const Duration now = elapsed();
  const Pulse totals = pulse();
  Tick slice{.at_seconds = to_seconds(now),
             .per_second = ratio(totals.ok - last_pulse_.ok, to_seconds(now - last_tick_)),
             .errors = totals.errors - last_pulse_.errors,
             .backlog = backlog()};
  Histogram recent;
  for (Recorder* recorder : foreground_) recent.merge(recorder->take_recent());
  if (!recent.empty()) {
    slice.p50_ms = recent.quantile(0.5);
    slice.p99_ms = recent.quantile(0.99);
  }
  last_tick_ = now;
  last_pulse_ = totals;
  timeline_.push_back(slice);
  if (timeline_.size() == kMostTicks) {
    timeline_ = halved(timeline_);
    tick_interval_ *= 2;
  }
  on_tick_(slice);
}

Measured Meter::merge() const {
  const std::lock_guard lock(mutex_);
  Measured all{.operations = operations_, .statements = statements_};
  for (const Recorder& recorder : recorders_) {
    for (std::size_t id = 0; id < recorder.operations().size(); ++id) {
      all.operations[id] += recorder.operations()[id];
    }
    for (std::size_t id = 0; id < recorder.statements().size(); ++id) {
      headroom::merge(all.statements[id], recorder.statements()[id]);
    }
    all.load.lag_ms.merge(recorder.lag_ms);
    all.load.pool_wait_ms.merge(recorder.pool_wait_ms);
  }
  for (const auto& [id, sql] : expected_) {
    if (all.statements[id].sample_sql.empty()) all.statements[id].sample_sql = sql;
  }
  std::erase_if(all.operations, [](const Operation& one) { return one.scheduled == 0; });
  std::erase_if(all.statements, [](const SentStatement& one) { return one.sample_sql.empty(); });
  // Last, so that a call that was sent stands for its class.
  std::ranges::stable_partition(all.statements, [](const SentStatement& one) {
    return !one.latency_ms.empty() || !one.failed_ms.empty();
  });

  Load& load = all.load;
  load.seconds = to_seconds(measured_);
  load.timeline = timeline_;
  load.peak_busy_connections = peak_busy_;
  for (const Operation& operation : all.operations) {
    if (operation.background) continue;
    load.per_second += ratio(operation.ok, load.seconds);
    load.mean_busy_connections +=
        ratio(operation.service_ms.sum() + operation.wasted_ms, to_ms(measured_));
  }
  describe_generator(all);
  return all;
}

void Meter::describe_generator(Measured& measured) const {
  Load& load = measured.load;
  load.generator_cores = ratio(to_seconds(processor_time_), load.seconds);
  if (measured_ < 500ms) return;  // mostly the cost of starting
  const auto usable =
      std::min<std::size_t>(std::thread::hardware_concurrency(), foreground_.size());
  if (!load.lag_ms.empty() && load.lag_ms.quantile(0.9) > kLateMs) {
    load.generator_limit = fmt::format("it started a tenth of the operations {} late or more",
                                       format_ms(load.lag_ms.quantile(0.9)));
  } else if (ratio(load.generator_cores, usable) > kProcessorShare) {
    load.generator_limit =
        fmt::format("it used {} of the {} that its clients could run on",
                    format_number(load.generator_cores), format_count(usable, "core"));
  }
}

}  // namespace headroom::loadgen
