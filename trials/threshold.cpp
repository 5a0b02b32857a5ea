#include "trials/threshold.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "model/commands/sent.h"
#include "sql/message.h"

namespace headroom::trials {
namespace {

constexpr const char* kWholeLoad = "load";

const std::map<std::string, double>& quantiles() {
  static const std::map<std::string, double> shares{{"p50", 0.5},  {"p90", 0.9},    {"p95", 0.95},
                                                    {"p99", 0.99}, {"p999", 0.999}, {"max", 1}};
  return shares;
}

bool is_time(const std::string& metric) { return metric == "mean" || quantiles().contains(metric); }

std::map<std::string, double> counts_of(const Operation& operation, double seconds) {
  const auto count = [](std::uint64_t value) { return static_cast<double>(value); };
  return {{"ok", count(operation.ok)},
          {"failed", count(operation.failed)},
          {"skipped", count(operation.skipped)},
          {"retries", count(operation.retries)},
          {"errors", count(total_of(operation.errors))},
          {"timeouts", count(timeouts_in(operation.errors))},
          {"deadlocks", count(count_of(operation.errors, FailureKind::deadlock))},
          {"failure_rate", ratio(operation.failed, operation.ok + operation.failed)},
          {"per_second", ratio(operation.ok, seconds)}};
}

Operation subject_in(const Run& run, const std::string& subject) {
  if (const Operation* named = run.find_operation(subject)) return *named;
  Operation sum;
  if (const UserWait* wait = run.find_user_wait(subject)) sum.latency_ms = wait->ms;
  for (const Operation& operation : run.operations) {
    if (subject == kWholeLoad && !operation.background) sum += operation;
  }
  return sum;
}

[[noreturn]] void refuse_name(const std::string& what, std::string_view kind,
                              const std::string& typed, const std::vector<std::string>& known) {
  throw InputError(fmt::format("{}: there is no {} '{}'.{} Choose from {}.", what, kind, typed,
                               suggestion(typed, known), joined(known)));
}

void check_names(const Threshold& threshold, const std::string& what,
                 std::vector<std::string> subjects, const std::vector<std::string>& user_waits) {
  subjects.insert(subjects.end(), user_waits.begin(), user_waits.end());
  subjects.emplace_back(kWholeLoad);
  if (std::ranges::count(subjects, threshold.subject) == 0)
    refuse_name(what, "operation", threshold.subject, subjects);
  std::vector<std::string> metrics{"mean"};
  for (const auto& [name, share] : quantiles()) metrics.push_back(name);
  if (std::ranges::count(user_waits, threshold.subject) == 0) {
    for (const auto& [name, count] : counts_of({}, 0)) metrics.push_back(name);
  }
  if (std::ranges::count(metrics, threshold.metric) == 0)
    refuse_name(what, "figure", threshold.metric, metrics);
}

std::string why_no_success(const std::string& name, const Operation& operation) {
  if (total_of(operation.errors) == 0) return fmt::format("no {} ended during the run", name);
  const bool is_plain = shows_literals() || count_of(operation.errors, FailureKind::other) == 0;
  return fmt::format("{} never succeeded: {}", name,
                     is_plain ? operation.first_error : masked_with_hint(operation.first_error));
}

}  // namespace

Threshold parse_threshold(std::string_view text, const std::vector<std::string>& operations,
                          const std::vector<std::string>& user_waits) {
  const std::string what = fmt::format("--threshold '{}'", text);
  const std::size_t sign = text.find_last_of("<>");
  if (sign == std::string_view::npos) {
    throw InputError(what + ": expected a comparison, such as 'claim.p99<50ms'");
  }
  const std::string_view name = trimmed(text.substr(0, sign));
  const std::size_t dot = name.rfind('.');
  Threshold threshold{
      .text = std::string(text),
      .subject = dot == std::string_view::npos ? kWholeLoad : std::string(name.substr(0, dot)),
      .metric = lower_case(name.substr(dot + 1)),
      .is_upper = text[sign] == '<',
      .is_strict = !text.substr(sign + 1).starts_with('=')};
  check_names(threshold, what, operations, user_waits);

  const std::string_view limit = trimmed(text.substr(sign + (threshold.is_strict ? 1 : 2)));
  if (!is_time(threshold.metric)) {
    threshold.limit = parse_number(limit, what);
  } else if (!limit.empty() && std::isdigit(static_cast<unsigned char>(limit.back()))) {
    throw InputError(fmt::format("{}: give the time a unit, such as {}ms", what, limit));
  } else {
    threshold.limit = to_ms(parse_duration(limit, what));
  }
  return threshold;
}

ThresholdResult check(const Threshold& threshold, const Run& run) {
  const Operation subject = subject_in(run, threshold.subject);
  const std::string& metric = threshold.metric;
  ThresholdResult result{.threshold = threshold.text};
  double value = 0;
  if (subject.ok == 0 && !run.find_user_wait(threshold.subject)) {
    result.measured = why_no_success(threshold.subject, subject);
    return result;
  }
  if (!is_time(metric)) {
    value = counts_of(subject, run.load.seconds).at(metric);
    result.measured = metric == "failure_rate" ? format_share(value) : format_number(value);
  } else if (subject.latency_ms.empty()) {
    result.measured = fmt::format("no {} ended during the run", threshold.subject);
    return result;
  } else if (const UserWait* wait = run.find_user_wait(threshold.subject);
             wait && 2 * wait->unfinished > wait->ms.count()) {
    result.measured = fmt::format("{} of {} never ended; the longest had lasted {}",
                                  wait->unfinished, wait->ms.count(), format_ms(wait->ms.max()));
    return result;
  } else {
    value = metric == "mean" ? subject.latency_ms.mean()
                             : subject.latency_ms.quantile(quantiles().at(metric));
    result.measured = format_ms(value);
  }
  const bool is_inside = threshold.is_upper ? value < threshold.limit : value > threshold.limit;
  result.passed = is_inside || (!threshold.is_strict && value == threshold.limit);
  return result;
}

}  // namespace headroom::trials
