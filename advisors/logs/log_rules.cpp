#include "advisors/logs/log_rules.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "model/units.h"

namespace headroom::advisors::logs {
namespace {

struct Rule {
  std::string_view id;
  void (*advise)(const Digest&, LogAdvice&);
};

// Causes come before what they may lead to.
constexpr auto kRules = std::to_array<Rule>({{"server-errors", server_errors},
                                             {"key-exhaustion", key_exhaustion},
                                             {"retry-storm", retry_storm},
                                             {"deadlock", deadlock},
                                             {"old-snapshot", old_snapshot},
                                             {"missing-index", missing_index},
                                             {"lock-contention", lock_contention},
                                             {"timeout", timeout},
                                             {"connection-pool", connection_pool},
                                             {"autovacuum", autovacuum},
                                             {"server-settings", server_settings}});

}  // namespace

LogAdvice advise(const Digest& digest) {
  LogAdvice all;
  for (const Rule& rule : kRules) {
    LogAdvice advice;
    rule.advise(digest, advice);
    for (Finding& finding : advice.findings) {
      finding.rule = rule.id;
      finding.basis = "the server's log";
      std::erase(finding.evidence, "");
      all.findings.push_back(std::move(finding));
    }
    for (const NotChecked& gap : advice.not_checked) {
      all.not_checked.push_back({std::string(rule.id), gap.reason});
    }
  }
  std::ranges::stable_sort(all.findings, {}, &Finding::severity);
  return all;
}

std::vector<const LoggedStatement*> worst_by(const Digest& digest,
                                             double (*figure)(const LoggedStatement&)) {
  constexpr std::size_t kMost = 5;
  std::vector<const LoggedStatement*> worst;
  for (const LoggedStatement& one : digest.statements) {
    if (figure(one) > 0 && one.sql != kOtherStatements) worst.push_back(&one);
  }
  std::ranges::stable_sort(worst, std::greater(),
                           [&](const LoggedStatement* one) { return figure(*one); });
  worst.resize(std::min(worst.size(), kMost));
  return worst;
}

std::string peak_of(const Digest& digest, LogEvent event) {
  const auto peak = std::ranges::max_element(
      digest.timeline, {}, [&](const LogSlice& slice) { return count_of(slice.events, event); });
  if (digest.timeline.size() < 2 || count_of(peak->events, event) < 2) return "";
  return fmt::format("Of the log's {}, the most came in the {} from {}: {}.",
                     format_number(static_cast<double>(count_of(digest.events, event))),
                     format_ms(digest.slice_seconds * 1000), format_log_time(peak->at),
                     format_number(static_cast<double>(count_of(peak->events, event))));
}

}  // namespace headroom::advisors::logs
