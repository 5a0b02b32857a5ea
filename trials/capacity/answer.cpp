#include "trials/capacity/answer.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/text.h"
#include "base/units.h"
#include "sql/mask.h"

namespace headroom::trials {
namespace {

constexpr double kSameSize = 1.1;  // times

std::string in_words(Resource resource) {
  switch (resource) {
    case Resource::flush:
      return "the disk's rate of flushes";
    case Resource::locks:
      return "the wait for locks";
    case Resource::connections:
      return "the number of connections";
    case Resource::serial_client:
      return "a client that does one thing at a time";
    case Resource::generator:
      return "our load generator";
    case Resource::processor:
    case Resource::memory:
    case Resource::network:
      break;
  }
  return fmt::format("the {}", name_of(resource));
}

double passes_in(const Run& run) {
  double passes = 0;
  for (const Operation& operation : run.operations)
    passes += operation.weight * static_cast<double>(operation.ok);
  return passes;
}

// Counts decide, since time is noisy. Only a slow call that gets far slower is believed without
// them.
double slowdown_of(const Statement& small, const Statement& large) {
  constexpr double kMoreBuffers = 1.25;
  constexpr double kFewBuffers = 20;  // an index gains a level now and then
  constexpr double kMoreTime = 1.6;
  constexpr double kSlowMs = 2;
  const Work before = small.work * ratio(1, small.calls);
  const Work after = large.work * ratio(1, large.calls);
  if (after.buffers > kMoreBuffers * before.buffers + kFewBuffers)
    return after.buffers / std::max(before.buffers, kFewBuffers);
  return before.server_ms >= kSlowMs && after.server_ms >= kMoreTime * before.server_ms
             ? after.server_ms / before.server_ms
             : 1;
}

class Forecast {
 public:
  Forecast(const Capacity& capacity, const Outlook& outlook, const Standing& standing)
      : capacity_(capacity), outlook_(outlook), standing_(standing) {}

  double bytes_after(double days) const {
    if (!capacity_.growth || capacity_.growth->sizes.empty())
      return outlook_.store_bytes.value_or(standing_.measured_bytes);
    const std::vector<Growth::Size>& sizes = capacity_.growth->sizes;
    const auto next = std::ranges::lower_bound(sizes, days, {}, &Growth::Size::days);
    if (next == sizes.begin() || next == sizes.end())
      return next == sizes.end() ? sizes.back().bytes : next->bytes;
    const Growth::Size& last = *(next - 1);
    return last.bytes + (next->bytes - last.bytes) * (days - last.days) / (next->days - last.days);
  }

  double limit_after(double days) const {
    const double slowdown =
        capacity_.ageing ? capacity_.ageing->slowdown(standing_.measured_bytes, bytes_after(days))
                         : 1;
    return capacity_.search->rate / std::max(1.0, slowdown);
  }

  // The first day on which the load is above the limit.
  std::optional<double> days_left() const {
    for (int day = 0; day <= outlook_.horizon_days; ++day) {
      if (limit_after(day) < standing_.peak_rate * outlook_.factor_after(day)) return day;
    }
    return std::nullopt;
  }

  std::string cause_after(double days) const {
    const double by_size = capacity_.search->rate / limit_after(days);
    if (by_size > std::max(kSameSize, outlook_.factor_after(days)))
      return fmt::format("`{}`, which slows as the store grows",
                         shortened(capacity_.ageing->slowing.front().sql, 80));
    return capacity_.limit ? in_words(*capacity_.limit) : "the rate";
  }

 private:
  const Capacity& capacity_;
  const Outlook& outlook_;
  const Standing& standing_;
};

std::string about_buying(const Capacity& capacity) {
  const std::optional<Resource> limit = capacity.before ? capacity.limit_before : capacity.limit;
  const std::string machine =
      limit == Resource::processor
          ? "Twice the cores would buy at most 2 times the rate (projected)."
      : limit ? fmt::format("More cores would buy little, since the limit is {}.", in_words(*limit))
              : "";
  if (!capacity.before)
    return machine +
           " To see what fixes buy, run tune --capture and give its apply.sql to --apply.";
  if (capacity.before->rate <= 0)
    return "Without the fixes of --apply, no rate met the objective. " + machine;
  return fmt::format("The fixes of --apply buy {} times the rate (measured). {}",
                     format_number(capacity.search->rate / capacity.before->rate), machine);
}

}  // namespace

Ageing ageing_between(const SizedRun& small, const SizedRun& large) {
  Ageing ageing{small.store_bytes, large.store_bytes};
  std::map<std::string, const Statement*> later;
  for (const Statement& statement : large.run.statements) {
    if (!statement.nested && statement.calls > 0)
      later[class_key(statement.sql, large.run.server.dialect)] = &statement;
  }
  const double passes = passes_in(small.run);
  for (const Statement& statement : small.run.statements) {
    const double ms = ratio(statement.weight * statement.latency_ms.sum(), passes);
    const auto same = later.find(class_key(statement.sql, small.run.server.dialect));
    const double slowdown =
        statement.nested || same == later.end() ? 1 : slowdown_of(statement, *same->second);
    if (slowdown > 1) {
      const double server_ms = ratio(statement.total_ms(), passes);
      ageing.slowing.push_back({statement.sql, server_ms, server_ms * slowdown});
      ageing.steady_ms -= std::min(ms, server_ms);
    }
    ageing.steady_ms += ms;
  }
  std::ranges::stable_sort(ageing.slowing, std::greater(),
                           [](const Ageing::Slowing& one) { return one.large_ms - one.small_ms; });
  return ageing;
}

Answer answer_for(const Capacity& capacity, const Outlook& outlook, const Standing& standing) {
  const Forecast forecast(capacity, outlook, standing);
  const bool is_larger = forecast.bytes_after(0) > kSameSize * standing.measured_bytes;
  Answer answer{.times_today = (is_larger ? forecast.limit_after(0) : capacity.search->rate) /
                               standing.today_rate,
                .basis = is_larger ? Figure::Basis::projected : Figure::Basis::measured,
                .days = forecast.days_left()};
  if (answer.days) answer.runs_out_first = forecast.cause_after(*answer.days);
  for (const Growth::Deadline& deadline :
       capacity.growth ? capacity.growth->deadlines : std::vector<Growth::Deadline>()) {
    // A store that outgrows its cache gets slower, but does not stop.
    if (deadline.what == "cache" || !deadline.days ||
        *deadline.days >= answer.days.value_or(outlook.horizon_days))
      continue;
    answer.days = deadline.days;
    answer.runs_out_first = deadline.bytes ? "the " + deadline.what : "the key " + deadline.what;
  }
  if (answer.days || (capacity.growth && capacity.ageing)) answer.holds = !answer.days;
  if (answer.days) answer.date = format_date(standing.now + *answer.days * kSecondsPerDay);

  std::vector<std::string>& says = answer.sentences;
  says.push_back(
      fmt::format("The limit is {} times today's load{}.", format_number(answer.times_today),
                  is_larger ? fmt::format(", projected from a store of {} to production's {}",
                                          format_bytes(standing.measured_bytes),
                                          format_bytes(forecast.bytes_after(0)))
                            : ""));
  if (!answer.holds) {
    says.emplace_back(
        "It holds today. For how long was not measured: that needs the part `growth`, and time for "
        "it.");
  } else if (*answer.holds) {
    says.push_back(
        fmt::format("It holds until {} at least, with {} times the load to spare (projected).",
                    format_date(standing.now + outlook.horizon_days * kSecondsPerDay),
                    format_number(forecast.limit_after(outlook.horizon_days) / standing.peak_rate /
                                  outlook.factor_after(outlook.horizon_days))));
  } else {
    says.push_back(fmt::format("{} What runs out first is {}.",
                               *answer.days < 1
                                   ? "It does not hold today."
                                   : fmt::format("It holds until {} (projected).", answer.date),
                               answer.runs_out_first));
  }
  says.emplace_back(trimmed(about_buying(capacity)));
  return answer;
}

}  // namespace headroom::trials
