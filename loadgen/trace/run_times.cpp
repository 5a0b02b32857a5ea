#include "loadgen/trace/run_times.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

constexpr std::array<std::string_view, 5> kMeasuredNames{
    "elapsed", "elapsedraw", "remotewallclocktime", "resourcesusedwalltime", "ruwallclock"};
constexpr std::array<std::string_view, 3> kNamesOfLimits{"walltime", "wallclock", "wall"};

constexpr std::array<std::pair<double, std::string_view>, 7> kOtherUnits{{{1, "seconds"},
                                                                          {1e-3, "milliseconds"},
                                                                          {1e-6, "microseconds"},
                                                                          {1e-9, "nanoseconds"},
                                                                          {60, "minutes"},
                                                                          {3600, "hours"},
                                                                          {86'400, "days"}}};

template <class Test>
bool holds_for_most(const std::vector<Timing>& rows, Test test) {
  return 2 * std::ranges::count_if(rows, test) > std::ssize(rows);
}

}  // namespace

RunTimes::RunTimes(const Input& input, const Columns& columns, const std::vector<Timing>& sample,
                   double tick)
    : tick_(tick) {
  const std::optional<Column>& column = columns[Role::run_time];
  if (!column) return;
  const std::string name = shown(column->name);
  unit_ = column->unit.value_or(1);
  is_measured_ = std::ranges::count(kMeasuredNames, column->key) > 0;
  column_is_used_ = fmt::format("{0} is not the time from start to end. {0} is used", name);
  span_is_used_ = name + " is not the time from start to end. Start and end are used";
  outlasts_ = name + " is longer than the time from submission to end";

  // A run time of 0 is the same in every unit.
  std::vector<Timing> ended;
  std::ranges::copy_if(sample, std::back_inserter(ended), [&](const Timing& timing) {
    const std::optional<double> seconds = stated(timing, unit_);
    if (!seconds || !timing.end) return false;
    if (!columns[Role::start]) return timing.submit && *seconds > 0;
    return timing.start && (*seconds > 0 || !agrees(0, *timing.span(), tick_));
  });
  if (columns[Role::start] && !ended.empty()) {
    judge_by_spans(ended, name);
    return;
  }
  const auto outlasts = std::bind_front(&RunTimes::outlasts_job, this);
  if (holds_for_most(ended, outlasts)) {
    input.fail(std::ranges::find_if(ended, outlasts)->line,
               fmt::format("{}, here and in most rows, so it is a limit or has another unit. Add "
                           "the start time, or put the unit in its name, as in runtime_ms",
                           outlasts_));
  }
  if (std::ranges::count(kNamesOfLimits, column->key) > 0) {
    note_ = name + " is taken for the time that jobs ran. If it is their limit, add start and end.";
  }
}

void RunTimes::judge_by_spans(const std::vector<Timing>& sample, const std::string& name) {
  const auto agreeing = [&](double unit) {
    return std::ranges::count_if(sample, [&](const Timing& timing) {
      return agrees(*stated(timing, unit), *timing.span(), tick_);
    });
  };
  const auto& [unit, word] = *std::ranges::max_element(
      kOtherUnits, {}, [&](const auto& other) { return agreeing(other.first); });
  if (2 * agreeing(unit) > std::ssize(sample) && agreeing(unit) > agreeing(unit_)) {
    unit_ = unit;
    note_ = fmt::format("By the start and end times, {} is in {}.", name, word);
  }
  // A job that was suspended or moved ran for less than its span, but none runs for more.
  is_trusted_ = 2 * agreeing(unit_) > std::ssize(sample) ||
                (is_measured_ && holds_for_most(sample, [&](const Timing& timing) {
                   return *stated(timing, unit_) <= *timing.span() + tick_;
                 }));
}

std::optional<double> RunTimes::stated(const Timing& timing, double unit) const {
  const std::optional<double> seconds = parse_run_time(timing.run_time, unit);
  return seconds >= 0 ? seconds : std::nullopt;
}

bool RunTimes::outlasts_job(const Timing& timing) const {
  const std::optional<double> seconds = stated(timing, unit_);
  if (!seconds || !timing.submit || !timing.end) return false;
  const double life = *timing.end - *timing.submit;
  return *seconds > life && !agrees(*seconds, life, tick_);
}

void RunTimes::settle(const Timing& timing, Row& row) const {
  constexpr double kChangeOfClocks = 3600;
  if (timing.start && timing.submit && *timing.start + tick_ < *timing.submit)
    row.doubts.emplace_back("the start is before the submit time");
  const std::optional<double> seconds = stated(timing, unit_);
  const std::optional<double> span = timing.span();
  if (!seconds || !span) {
    row.run_seconds = span || !is_trusted_ ? span : seconds;
    if (row.run_seconds && outlasts_job(timing)) row.doubts.emplace_back(outlasts_);
  } else if (agrees(*seconds, *span, tick_)) {
    row.run_seconds = seconds;
  } else {
    const bool has_lost_thousands = agrees(*seconds * 1000, *span, tick_);  // "7.164"
    const bool is_possible =
        is_measured_ || *seconds < *span || agrees(*seconds, *span + kChangeOfClocks, tick_);
    const bool takes_column = is_trusted_ && is_possible && !has_lost_thousands;
    row.run_seconds = takes_column ? seconds : span;
    row.doubts.emplace_back(takes_column ? column_is_used_ : span_is_used_);
  }
}

}  // namespace headroom::loadgen::trace
