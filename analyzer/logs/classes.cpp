#include "analyzer/logs/classes.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analyzer/logs/limits.h"
#include "sql/fingerprint.h"

namespace headroom::analyzer::logs {
namespace {

using Class = Classes::Class;

constexpr std::size_t kMostKeptCalls = 64;
constexpr std::size_t kMostHistograms = 1500;

std::size_t size_of(const std::optional<std::string>& text) { return text ? text->size() : 0; }

// Where the server logged no duration itself, auto_explain's are all that we have.
void count_plans(Class& one) {
  LoggedStatement& figures = one.figures;
  if (figures.timed_calls > 0 || one.plans == 0) return;
  figures.timed_calls = one.plans;
  figures.calls = std::max(figures.calls, one.plans);
  figures.total_ms = one.plans_ms;
  figures.max_ms = one.slowest_plan_ms;
}

void add_percentiles(Class& one) {
  LoggedStatement& figures = one.figures;
  const bool has_all = !one.first_ms.empty() && one.first_ms.size() == figures.timed_calls;
  if (!one.ms && !has_all) return;
  std::ranges::sort(one.first_ms);
  const auto quantile = [&](double share) {
    if (one.ms) return one.ms->quantile(share);
    const double rank = std::ceil(share * static_cast<double>(one.first_ms.size()));
    return std::min<double>(one.first_ms[static_cast<std::size_t>(rank) - 1], *figures.max_ms);
  };
  figures.p50_ms = quantile(0.5);
  figures.p95_ms = quantile(0.95);
  figures.p99_ms = quantile(0.99);
}

void merge(LoggedStatement& into, const LoggedStatement& part) {
  using Of = LoggedStatement;
  into.calls += part.calls;
  into.timed_calls += part.timed_calls;
  into.max_ms = std::max(into.max_ms, part.max_ms);
  for (const auto sum : {&Of::total_ms, &Of::planning_ms, &Of::lock_ms, &Of::temporary_bytes,
                         &Of::rows, &Of::rows_examined}) {
    if (part.*sum) add_to(into.*sum, *(part.*sum));
  }
  for (const auto& [event, count] : part.events) into.events[event] += count;
}

// What never ran may be malformed, with values where names should be.
bool is_worth_showing(const LoggedStatement& figures) {
  return figures.calls > 0 || figures.events.size() > figures.events.count(LogEvent::other_errors);
}

// What `inspect` asks of the catalog is no part of the load.
bool is_our_look(const LoggedStatement& figures) {
  return figures.sql.find(kMarkOfHeadroom) != std::string::npos &&
         figures.sql.find("pg_") != std::string::npos;
}

}  // namespace

Class& Classes::find_or_add(std::uint64_t fingerprint, std::string_view sql, Dialect dialect) {
  if (const auto found = classes_.find(fingerprint); found != classes_.end()) return found->second;
  while (classes_.size() >= kMaxClasses || (bytes_ > kMaxClassBytes && !classes_.empty())) halve();
  Class& added = classes_[fingerprint];
  added.figures.sql = sql.substr(0, kMaxShownBytes);
  added.dialect = dialect;
  bytes_ += added.figures.sql.size();
  return added;
}

Class& Classes::find(std::uint64_t fingerprint) {
  const auto found = classes_.find(fingerprint);
  return found == classes_.end() ? others_ : found->second;
}

bool Classes::add_call(Class& to, double ms) {
  LoggedStatement& figures = to.figures;
  ++figures.calls;
  ++figures.timed_calls;
  add_to(figures.total_ms, ms);
  if (to.first_ms.size() == kMostKeptCalls && figures.timed_calls == kMostKeptCalls + 1 &&
      histograms_ < kMostHistograms) {
    ++histograms_;
    to.ms = std::make_unique<Histogram>();
    for (const float earlier : to.first_ms) to.ms->record(earlier);
  }
  if (to.ms) {
    to.ms->record(ms);
  } else if (to.first_ms.size() < kMostKeptCalls) {
    to.first_ms.push_back(static_cast<float>(ms));
  }
  const bool is_slowest = ms > figures.max_ms;
  if (is_slowest) figures.max_ms = ms;
  return is_slowest;
}

void Classes::keep(std::optional<std::string>& kept, std::string_view text) {
  if (bytes_ > kMaxClassBytes) return;
  bytes_ -= size_of(kept);
  kept = std::string(text.substr(0, kMaxShownBytes));
  bytes_ += size_of(kept);
}

std::string Classes::text_of(std::uint64_t fingerprint) const {
  const auto found = classes_.find(fingerprint);
  return found == classes_.end() ? ""
                                 : class_text(found->second.figures.sql, found->second.dialect);
}

bool Classes::has_run(std::uint64_t fingerprint) const {
  const auto found = classes_.find(fingerprint);
  return found != classes_.end() && found->second.figures.calls > 0;
}

void Classes::halve() {
  overflowed_ = true;
  std::vector<std::tuple<bool, double, std::uint64_t, std::uint64_t>> weights;
  weights.reserve(classes_.size());
  for (const auto& [fingerprint, one] : classes_) {
    weights.emplace_back(is_worth_showing({.events = one.figures.events}),
                         one.figures.total_ms.value_or(one.plans_ms), one.figures.calls,
                         fingerprint);
  }
  const auto middle = weights.begin() + (std::ssize(weights) + 1) / 2;
  std::ranges::nth_element(weights, middle);
  for (auto weight = weights.begin(); weight != middle; ++weight) {
    auto node = classes_.extract(std::get<3>(*weight));
    Class& light = node.mapped();
    count_plans(light);
    merge(others_.figures, light.figures);
    bytes_ -=
        light.figures.sql.size() + size_of(light.figures.plan) + size_of(light.figures.example);
    histograms_ -= light.ms ? 1 : 0;
  }
}

std::vector<LoggedStatement> Classes::finish() && {
  for (auto& [fingerprint, one] : classes_) {
    if (std::string text = text_of(one.blocker); !text.empty()) one.figures.blocked_by = text;
  }
  std::vector<LoggedStatement> statements;
  statements.reserve(classes_.size() + 1);
  while (!classes_.empty()) {
    auto node = classes_.extract(classes_.begin());
    Class& one = node.mapped();
    count_plans(one);
    if (!is_worth_showing(one.figures) || is_our_look(one.figures)) continue;
    add_percentiles(one);
    one.figures.sql = class_text(one.figures.sql, one.dialect);
    statements.push_back(std::move(one.figures));
  }
  std::ranges::sort(statements, [](const LoggedStatement& one, const LoggedStatement& other) {
    return std::tie(other.total_ms, other.calls, one.sql) <
           std::tie(one.total_ms, one.calls, other.sql);
  });
  if (is_worth_showing(others_.figures)) {
    merge(statements.emplace_back(LoggedStatement{std::string(kOtherStatements)}), others_.figures);
  }
  return statements;
}

}  // namespace headroom::analyzer::logs
