#include "trials/search/verdict.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "base/statistics.h"
#include "base/units.h"
#include "model/limits.h"

namespace headroom::trials {
namespace {

using Comparisons = std::vector<Comparison>;

// Below this, growth is a handful of pages or a first index on a tiny table.
constexpr double kNegligibleBytes = 8e6;

bool is_timed(const Aim& aim) {
  return aim.metric == Metric::latency || aim.metric == Metric::user_wait ||
         aim.metric == Metric::server_time;
}

template <class Figure>
std::vector<double> each(const Comparisons& pairs, const Figure& figure) {
  std::vector<double> values;
  for (const Comparison& pair : pairs) values.push_back(std::invoke(figure, pair));
  return values;
}

Effect effect_on(std::string what, Effect::Unit unit, const Comparisons& pairs,
                 Pair Comparison::*figure) {
  return {std::move(what), unit,
          estimate(each(pairs, [&](const Comparison& pair) { return (pair.*figure).before; })),
          estimate(each(pairs, [&](const Comparison& pair) { return (pair.*figure).after; }))};
}

std::vector<Effect> effects_of(const Aim& aim, const Comparisons& pairs) {
  using Unit = Effect::Unit;
  std::vector<Effect> effects;
  if (aim.metric != Metric::latency) {
    effects.push_back(effect_on("mean latency", Unit::ms, pairs, &Comparison::latency_ms));
  }
  if (!measures_work(aim.metric)) return effects;
  if (pairs.front().writer_buffers.before > 0) {
    effects.push_back(effect_on(fmt::format("{} per write to the table", pairs.front().work_unit),
                                Unit::count, pairs, &Comparison::writer_buffers));
  }
  effects.push_back(
      effect_on(fmt::format("other work, in {} per operation", pairs.front().work_unit),
                Unit::count, pairs, &Comparison::other_buffers));
  // Only PostgreSQL counts the log of every statement.
  if (pairs.front().log == "WAL" || pairs.front().wal_bytes.before > 0) {
    effects.push_back(effect_on(fmt::format("{} per operation", pairs.front().log), Unit::bytes,
                                pairs, &Comparison::wal_bytes));
  }
  effects.push_back(effect_on("size of the store", Unit::bytes, pairs, &Comparison::store_bytes));
  return effects;
}

// Why the change costs more than it gives, or nothing.
std::string outweighed(const Aim& aim, const Comparisons& pairs, double gain) {
  const auto failing =
      std::ranges::count_if(pairs, [](const Comparison& pair) { return !pair.fails_more.empty(); });
  if (2 * failing > std::ssize(pairs)) {
    return std::ranges::max(pairs, {}, &Comparison::fails_more).fails_more +
           " fails more often with it.";
  }
  if (!measures_work(aim.metric)) return "";
  // Planning is in no count of the server's, and a setting touches every statement.
  const auto is_slower = [](const Comparison& pair) {
    return pair.load_latency_ms.after > (1 + limits::kLeastGain) * pair.load_latency_ms.before;
  };
  if (aim.per_statement && std::ssize(pairs) >= limits::kPairs &&
      std::ranges::all_of(pairs, is_slower))
    return "The load as a whole was slower with it in every pair of runs.";
  const double saved = mean(each(pairs, &Comparison::buffers_saved));
  const double added = mean(each(pairs, &Comparison::buffers_added));
  constexpr double kMsForABuffer = 0.002;
  const double saved_ms = mean(each(
      pairs, [](const Comparison& pair) { return pair.aimed_ms.before - pair.aimed_ms.after; }));
  if (aim.metric == Metric::server_time && kMsForABuffer * added >= saved_ms) {
    return fmt::format("It saves {} per operation, but adds {} {} elsewhere.", format_ms(saved_ms),
                       format_number(added), pairs.front().work_unit);
  }
  if (aim.metric == Metric::buffers && added >= saved) {
    return fmt::format("It saves {} {} per operation, but adds {} elsewhere.", format_number(saved),
                       pairs.front().work_unit, format_number(added));
  }
  const Pair size = pairs.back().store_bytes;
  const double growth = size.after - size.before;
  if (growth < kNegligibleBytes || growth < gain * size.before) return "";
  return fmt::format("It saves {}, but makes the store {} larger.", format_share(gain),
                     format_share(ratio(growth, size.before)));
}

// Why a gain in time could be chance, or nothing.
std::string within_noise(const Trial& trial) {
  std::vector<double> before;
  std::vector<double> after;
  for (const Pair& pair : trial.pairs) {
    before.push_back(pair.before);
    after.push_back(pair.after);
  }
  const double noise = std::max(spread(before), spread(after));
  if (trial.before - trial.after > limits::kSpreads * noise) return "";
  return fmt::format("It gained {}, but identical runs differed by {}.",
                     format_ms(trial.before - trial.after), format_ms(noise));
}

// The same for a gain in failures. What failed most of the time and now never does is no chance.
std::string too_few_failures(const Comparisons& pairs, const Trial& trial, std::string_view what) {
  Pair all;
  for (const Comparison& pair : pairs)
    all = {all.before + pair.failed_tries.before, all.after + pair.failed_tries.after};
  constexpr double kMostly = 50;
  if ((all.after == 0 && trial.before >= kMostly) ||
      exceeds_by_more_than_chance(all.before, all.after))
    return "";
  return fmt::format("{} {} against {} could be chance.", format_number(all.after), what,
                     format_number(all.before));
}

// Fewer buffers can hold as many rows. Where pages are only written less often, the server's time
// does not show that, and the log does.
std::pair<Status, std::string> by_time(const Aim& aim, const Comparisons& pairs) {
  constexpr double kLeastOfOperations = 0.1;
  constexpr double kLeastOfLog = 0.05;
  const std::vector<double> gains = each(pairs, &Comparison::time_gain);
  const double least = aim.per_statement ? limits::kLeastGain : kLeastOfOperations;
  const auto logs_less = [](const Comparison& pair) {
    return pair.wal_bytes.after < (1 - kLeastOfLog) * pair.wal_bytes.before;
  };
  if (pairs.front().work_in_rows || pairs.front().aimed_ms.before <= 0 ||
      (median(gains) >= least && std::ranges::min(gains) > (aim.per_statement ? 0 : -least)) ||
      (!aim.per_statement && std::ranges::all_of(pairs, logs_less))) {
    return {Status::verified, ""};
  }
  return {std::ranges::max(gains) < least ? Status::refuted : Status::inconclusive,
          fmt::format("It saves {}, but the server's time did not follow in every pair of runs: "
                      "the median gain was {}.",
                      pairs.front().work_unit, format_share(std::max(0.0, median(gains))))};
}

std::pair<Status, std::string> decide(const Aim& aim, const Comparisons& pairs,
                                      const Trial& trial) {
  const double least_gain =
      aim.metric == Metric::server_time ? limits::kLeastTimeGain : limits::kLeastGain;
  const std::string least = format_share(least_gain);
  const auto gaining = std::ranges::count_if(
      pairs, [&](const Comparison& pair) { return pair.gain() >= least_gain; });
  if (gaining == 0) {
    const double best = std::ranges::max(each(pairs, &Comparison::gain));
    return {Status::refuted, best >= 0.01
                                 ? fmt::format("It gained {} at best, and {} is needed.",
                                               format_share(std::floor(100 * best) / 100), least)
                                 : "It did not lower its target: " + trial.metric + "."};
  }
  if (std::string cost = outweighed(aim, pairs, trial.gain()); !cost.empty())
    return {Status::refuted, cost};
  if (gaining < std::ssize(pairs)) {
    return {Status::inconclusive,
            fmt::format("Only {} of {} pairs of runs gained {}.", gaining, pairs.size(), least)};
  }
  if (gaining < limits::kPairs) {
    return {Status::inconclusive, fmt::format("There was time for only {} of {} pairs of runs.",
                                              gaining, limits::kPairs)};
  }
  const std::string noise =
      aim.metric == Metric::failures     ? too_few_failures(pairs, trial, "failed tries")
      : aim.metric == Metric::lock_waits ? too_few_failures(pairs, trial, "lock waits")
      : is_timed(aim)                    ? within_noise(trial)
                                         : "";
  if (!noise.empty()) return {Status::inconclusive, noise};
  if (aim.metric == Metric::buffers) {
    if (auto timed = by_time(aim, pairs); timed.first != Status::verified) return timed;
  }
  return {Status::verified,
          fmt::format("Each of {} pairs of runs gained at least {}.", gaining,
                      format_share(std::ranges::min(each(pairs, &Comparison::gain))))};
}

}  // namespace

Verdict judge(const Aim& aim, const std::vector<Sample>& before, const std::vector<Sample>& after,
              int sharers) {
  Verdict verdict{
      .trial = {.metric = metric_name(aim, before.empty() ? "buffers" : before.front().work_unit),
                .unit = is_timed(aim) ? Effect::Unit::ms : Effect::Unit::count}};
  Trial& trial = verdict.trial;
  Comparisons pairs;
  for (std::size_t n = 0; n < after.size(); ++n) {
    const Comparison& pair = pairs.emplace_back(compare(aim, before.at(n), after[n], sharers));
    if (!pair.metric) {
      trial.pairs.clear();
      trial.reason = "In one of the runs, the statement that it is for did not finish.";
      return verdict;
    }
    trial.pairs.push_back(*pair.metric);
  }
  trial.before = mean(each(pairs, [](const Comparison& pair) { return pair.metric->before; }));
  trial.after = mean(each(pairs, [](const Comparison& pair) { return pair.metric->after; }));
  trial.effects = effects_of(aim, pairs);
  trial.statement_ms = time_of_a_call(aim.statement(), before, after);
  const double load = mean(each(pairs, &Comparison::load_buffers));
  const double saved = mean(each(pairs, &Comparison::buffers_saved));
  const double elsewhere = mean(each(pairs, [](const Comparison& pair) {
    return pair.other_buffers.after - pair.other_buffers.before;
  }));
  verdict.load_buffers = {load, load - saved + elsewhere};
  verdict.share_of_load = ratio(saved, load);
  verdict.share_of_time = std::ranges::min(each(pairs, &Comparison::time_saved));
  std::tie(verdict.status, trial.reason) = decide(aim, pairs, trial);
  if (std::ranges::any_of(after, &Sample::violations) &&
      !std::ranges::any_of(before, &Sample::violations)) {
    verdict.status = Status::refuted;
    trial.reason = "An invariant was violated with it.";
  }
  return verdict;
}

std::optional<Pair> time_of_a_call(const std::string& sql, const std::vector<Sample>& before,
                                   const std::vector<Sample>& after) {
  std::vector<double> earlier;
  std::vector<double> later;
  for (std::size_t n = 0; n < after.size(); ++n) {
    const Sample::Class* one = before.at(n).find(sql);
    const Sample::Class* other = after[n].find(sql);
    if (!one || !other) continue;
    earlier.push_back(one->work.server_ms);
    later.push_back(other->work.server_ms);
  }
  return earlier.empty() ? std::nullopt : std::optional(Pair{median(earlier), median(later)});
}

bool is_promising(const Comparison& first) {
  // Counts move by up to 5% between runs, so a near miss may be a gain.
  constexpr double kNear = 0.05;
  return first.gain() >= limits::kLeastGain - kNear;
}

bool is_fading(const std::vector<double>& trend) {
  if (trend.size() < 2) return false;
  // A saw-tooth between vacuums ends low by chance; a fall ends at about its lowest.
  const bool ends_lowest = trend.back() <= std::ranges::min(trend) * (1 + limits::kFading / 2);
  return ends_lowest && trend.back() <= trend.front() * (1 - limits::kFading);
}

void discount_fading(Verdict& verdict, const std::vector<double>& long_trend) {
  if (long_trend.empty()) return;
  const auto [before, after] = verdict.load_buffers;
  const double lasting = verdict.trial.gain() * ratio(long_trend.back() - after, before - after);
  const std::string fall =
      fmt::format("Left alone, the load's work falls from {} to {} per operation",
                  format_number(long_trend.front()), format_number(long_trend.back()));
  if (lasting < limits::kLeastGain) {
    verdict.status = Status::refuted;
    verdict.trial.reason = fall + ", so the gain does not last.";
  } else if (is_fading(
                 {long_trend.begin() + std::ssize(long_trend) / 2 - (long_trend.size() > 1 ? 1 : 0),
                  long_trend.end()})) {
    verdict.status = Status::inconclusive;
    verdict.trial.reason = fall + " and is still falling, so the gain may not last.";
  }
}

}  // namespace headroom::trials
