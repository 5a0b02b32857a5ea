#include "reports/verdict.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/caveats.h"
#include "reports/account.h"
#include "reports/tune/replay_section.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

// The end of any run cuts off a few operations.
constexpr double kUsualSkips = 0.01;

bool is_recommended(const Finding& finding) {
  return finding.status == Status::verified && finding.left_out_because.empty();
}

auto rank_of(const Finding* finding) {
  const bool recommended = is_recommended(*finding);
  // With an account, what a fix saves is known in time.
  const double gain = finding->saved_share.value_or(finding->trial ? finding->trial->gain() : 0);
  // A rewrite was measured on top of the SQL, and so comes after it.
  return std::tuple(!recommended, recommended ? Severity::critical : finding->severity,
                    finding->in_rewrites, -gain);
}

// Why the command exits with 1; empty where it does not.
std::string broken_promises(const Report& report) {
  std::vector<std::string> broken;
  if (report.run && report.run->violations() > 0) {
    broken.push_back(format_count(report.run->violations(), "invariant violation"));
  }
  if (const auto missed = std::ranges::count(report.thresholds, false, &ThresholdResult::passed)) {
    broken.push_back(fmt::format("{} of {} missed", missed,
                                 format_count(report.thresholds.size(), "threshold")));
  }
  return joined(broken, " and ");
}

Text tuning_headline(const Report& report) {
  const std::vector<const Finding*> changes = groups_of(report).changes;
  const std::size_t in_sql = findings_to_apply(report).size();
  const auto others = std::ranges::count_if(changes, [](const Finding* finding) {
    return !finding->is_handed_over() && !finding->in_rewrites && finding->left_out_because.empty();
  });
  const std::string attention = format_count(others, "finding needs", "findings need");
  const std::size_t in_review = findings_to_review(report).size();
  const auto rewritten = std::ranges::count_if(report.findings, &Finding::in_rewrites);
  if (in_sql + in_review > 0 || rewritten > 0) {
    std::string words = in_sql > 0 ? format_count(in_sql, "verified change") + " to apply"
                                   : "There is nothing in apply.sql";
    if (report.combined && report.combined->gain() > 0) {
      words += fmt::format(", cutting {} by {}", report.combined->metric,
                           format_share(report.combined->gain()));
    }
    if (in_review > 0) {
      words +=
          fmt::format(". {} your decision, in review.sql",
                      format_count(in_review, "verified change needs", "verified changes need"));
    }
    if (rewritten > 0)
      words += fmt::format(". {} in rewrites/",
                           format_count(rewritten, "verified rewrite is", "verified rewrites are"));
    words += others > 0 ? fmt::format(". {} attention beyond that.", attention) : ".";
    return {words, Tone::warning};
  }
  if (!changes.empty()) {
    return {format_count(changes.size(), "finding needs", "findings need") +
                " attention. There is nothing in apply.sql.",
            Tone::warning};
  }
  if (report.partial) return {"Stopped before any change was verified.", Tone::warning};
  if (Text outcome = outcome_text(report); !outcome.words.empty()) return outcome;
  const auto untried = std::ranges::count_if(report.findings, [](const Finding& finding) {
    return std::ranges::count(finding.caveats, caveats::kOutOfTime) > 0;
  });
  if (untried > 0) {
    return {fmt::format("The time ran out before {} could be tried. Raise --budget.",
                        format_count(untried, "change")),
            Tone::warning};
  }
  if (totals_of(*report.run).failed > 0) {
    return {"Operations fail under this load, and no change was found that helps.", Tone::warning};
  }
  // A report of an earlier release has no account.
  return {"No fix was found under this load.", report.account ? Tone::warning : Tone::plain};
}

Text load_headline(const Report& report) {
  const Run& run = *report.run;
  const Totals totals = totals_of(run);
  std::string words =
      fmt::format("{} operations a second for {}", format_number(run.load.per_second),
                  format_seconds(run.load.seconds));
  if (!totals.foreground_ms.empty()) words += ", p99 " + percentile(totals.foreground_ms, 0.99);
  words += totals.failed == 0 ? ", none failed." : ".";
  if (!report.thresholds.empty() && broken_promises(report).empty()) {
    words += " Every threshold was met.";
  }
  return {words, Tone::good};
}

Text trace_headline(const TraceSummary& trace) {
  std::string words =
      fmt::format("{} with {}", format_count(trace.jobs, "job"), format_count(trace.tasks, "task"));
  if (trace.first_submit && trace.last_submit > trace.first_submit) {
    words += ", submitted over " + format_seconds(*trace.last_submit - *trace.first_submit);
  }
  const bool all = trace.replayable_jobs == trace.jobs;
  return fmt::format("{}. {} can be replayed.", words, all ? "All" : count(trace.replayable_jobs));
}

Text headline_of(const Report& report) {
  if (report.run) {
    return report.command == "tune" ? tuning_headline(report) : load_headline(report);
  }
  if (report.trace && (report.command == "trace" || !report.partial)) {
    return trace_headline(*report.trace);
  }
  return {"Nothing was measured.", Tone::warning};
}

void add_run_remarks(const Run& run, std::vector<Text>& remarks) {
  const auto warn = [&](std::string words) {
    remarks.emplace_back(std::move(words), Tone::warning);
  };
  const Totals totals = totals_of(run);
  if (totals.failed > 0) {
    warn(fmt::format("{} of {} failed.", count(totals.failed),
                     format_count(totals.scheduled, "operation")));
  }
  if (ratio(totals.skipped, totals.scheduled) > kUsualSkips) {
    warn(fmt::format("{} of the operations were skipped: too late to start, or cut off by the end.",
                     format_share(ratio(totals.skipped, totals.scheduled))));
  }
  if (totals.timeouts > 0) warn(format_count(totals.timeouts, "try", "tries") + " timed out.");
  for (const UserWait& wait : run.user_waits) {
    if (!wait.misses_objective()) continue;
    warn(fmt::format("Objective missed: {} has a p95 of {}{}, against {}.", wait.name,
                     wait.unfinished > 0 ? "at least " : "", percentile(wait.ms, 0.95),
                     format_ms(*wait.objective_ms)));
  }
  for (const FaultOutcome& fault : run.load.faults) {
    if (fault.recovery_seconds || !fault.note.empty()) continue;
    warn(fmt::format("The load did not recover from the {} at {}.", fault.kind,
                     format_seconds(fault.at_seconds)));
  }
  if (run.load.generator_limit) {
    warn("Headroom's load generator was the limit, not the server: " + *run.load.generator_limit);
  }
  if (run.load.ran_dry_after) {
    warn(fmt::format("The load ran out of rows: after {} its writes found none.",
                     format_count(*run.load.ran_dry_after, "transaction")));
  }
  for (const FaultOutcome& fault : run.load.faults) {
    if (!fault.note.empty())
      warn(fmt::format("The fault '{}' had no effect: {}.", fault.kind, fault.note));
  }
  for (Text& remark : replay_remarks(run)) remarks.push_back(std::move(remark));
  if (!run.server.durable) warn("Commits on this server are not durable, so writes look cheap.");
}

}  // namespace

Verdict verdict_of(const Report& report) {
  Verdict verdict{.headline = headline_of(report)};
  if (report.command == "stress" && report.account) {
    const std::size_t faults = groups_of(report).changes.size();
    const Text outcome = outcome_text(report);
    if (faults > 0) {
      verdict.headline.words +=
          " " + format_count(faults, "finding needs", "findings need") + " attention.";
      verdict.headline.tone = Tone::warning;
    } else if (!outcome.words.empty()) {
      verdict.details.push_back(std::exchange(verdict.headline, outcome).words);
    }
  }
  if (report.partial) {
    verdict.remarks.emplace_back("Partial report: " + *report.partial, Tone::warning);
  }
  for (const ThresholdResult& threshold : report.thresholds) {
    if (threshold.passed) continue;
    verdict.remarks.emplace_back(
        fmt::format("Missed {}: {}", threshold.threshold, threshold.measured), Tone::bad);
  }
  for (const Finding* finding : groups_of(report).changes) {
    if (finding->severity != Severity::critical || is_recommended(*finding)) continue;
    verdict.remarks.emplace_back("Critical: " + finding->summary, Tone::bad);
  }
  for (const Finding* finding : findings_to_review(report)) {
    verdict.remarks.emplace_back(
        fmt::format("In review.sql, for {}: {}", finding->subject.name, finding->risk),
        Tone::warning);
  }
  if (report.run) add_run_remarks(*report.run, verdict.remarks);
  if (!verdict.remarks.empty()) verdict.headline.tone = Tone::warning;
  if (const std::string broken = broken_promises(report); !broken.empty()) {
    verdict.headline = {fmt::format("Failed: {}. {}", broken, verdict.headline.words), Tone::bad};
  }
  return verdict;
}

FindingGroups groups_of(const Report& report) {
  FindingGroups groups;
  for (const Finding& finding : report.findings) {
    if (finding.status == Status::refuted) {
      groups.refuted.push_back(&finding);
    } else if (finding.is_handed_over() || finding.severity != Severity::note) {
      groups.changes.push_back(&finding);
    } else {
      (finding.question.empty() ? groups.notes : groups.answers).push_back(&finding);
    }
  }
  // Those of inspect are in order already, each cause before its symptoms.
  if (!report.inspection) std::ranges::stable_sort(groups.changes, {}, rank_of);
  return groups;
}

std::vector<const Finding*> findings_to_apply(const Report& report) {
  std::vector<const Finding*> found;
  for (const Finding& finding : report.findings) {
    if (finding.in_apply_sql) found.push_back(&finding);
  }
  return found;
}

std::vector<const Finding*> findings_to_review(const Report& report) {
  std::vector<const Finding*> found;
  for (const Finding& finding : report.findings) {
    if (finding.in_review_sql) found.push_back(&finding);
  }
  return found;
}

std::vector<NotChecked> all_not_checked(const Report& report) {
  std::vector<NotChecked> all = report.not_checked;
  if (!report.run) return all;
  for (const NotChecked& entry : report.run->not_checked) {
    if (std::ranges::count(all, entry) == 0) all.push_back(entry);
  }
  return all;
}

Totals totals_of(const Run& run) {
  Totals totals;
  for (const Operation& operation : run.operations) {
    totals.scheduled += operation.scheduled;
    totals.failed += operation.failed;
    totals.skipped += operation.skipped;
    totals.timeouts += timeouts_in(operation.errors);
    if (!operation.background) totals.foreground_ms.merge(operation.latency_ms);
  }
  return totals;
}

}  // namespace headroom::reports
