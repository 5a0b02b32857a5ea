#include "reports/presentation.h"

#include <algorithm>

#include "base/units.h"
#include "model/traits.h"
#include "reports/account.h"
#include "reports/bottleneck_section.h"
#include "reports/screen_parts.h"
#include "reports/sections.h"
#include "reports/tune/fidelity_section.h"
#include "reports/tune/replay_section.h"
#include "reports/verdict.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

void add_run_figures(const Run& run, Facts& figures) {
  const Totals totals = totals_of(run);
  figures.push_back({"operations a second", format_number(run.load.per_second)});
  figures.push_back({"p99 latency", percentile(totals.foreground_ms, 0.99)});
  figures.push_back({"failed operations", trouble(totals.failed)});
  figures.push_back({"timeouts", trouble(totals.timeouts)});
  if (!run.invariants.empty()) {
    figures.push_back({"invariant violations", trouble(run.violations())});
  }
}

Facts key_figures_of(const Report& report) {
  Facts figures;
  if (report.combined) {
    const Trial& trial = *report.combined;
    const Tone tone = trial.gain() > 0 ? Tone::good : Tone::bad;
    figures.push_back(
        {trial.metric + ", with apply.sql", {change(trial.before, trial.after), tone}});
  }
  if (report.run) {
    add_run_figures(*report.run, figures);
  } else if (report.trace) {
    figures.push_back({"jobs", count(report.trace->jobs)});
    figures.push_back({"tasks", count(report.trace->tasks)});
    if (report.trace->first_submit) {
      figures.push_back({"jobs in the busiest minute", count(report.trace->peak_jobs_in_a_minute)});
    }
  }
  return figures;
}

std::vector<Section> sections_of(const Report& report) {
  std::vector<Section> sections{changes_section(report),   account_section(report),
                                answers_section(report),   refuted_section(report),
                                notes_section(report),     checks_section(report),
                                bottleneck_section(report)};
  if (report.run) {
    sections.push_back(load_section(*report.run));
    sections.push_back(replay_section(*report.run));
    sections.push_back(fidelity_section(report));
    sections.push_back(statements_with_fixes_section(*report.run, report.findings));
    for (const auto section_of :
         {failures_section, storage_section, connection_section, activity_section}) {
      sections.push_back(section_of(*report.run));
    }
  }
  if (report.trace) sections.push_back(trace_section(*report.trace));
  sections.push_back(ranks_section(report));
  sections.push_back(not_checked_section(report));
  if (report.run) sections.push_back(conditions_section(*report.run));
  return sections;
}

void show(const Report& report, Screen& screen) {
  show_bottleneck(report, screen);
  if (report.run && (report.command != "tune" || report.findings.empty())) {
    show_load(*report.run, screen);
  }
  if (report.trace && !report.run) show_trace(*report.trace, screen);
  show_findings(report, screen);
  screen.table(thresholds_sheet(report));
  show_assurances(report, screen);
}

std::string next_step(const Report& report, const std::string& out_dir) {
  std::string read = "Next: open " + path_in(out_dir, "report.html");
  if (report.run && !findings_to_apply(report).empty()) {
    return read + ", then run: " + std::string(traits_of(report.run->server.dialect).client) + " " +
           path_in(out_dir, "apply.sql");
  }
  if (std::ranges::any_of(report.findings, &Finding::in_rewrites))
    return read + ", then send " + path_in(out_dir, "rewrites/note.txt") +
           " to the scheduler's authors";
  if (!findings_to_review(report).empty())
    return read + ", then decide on each change in " + path_in(out_dir, "review.sql");
  if (report.partial) return read + ", or run again for a whole report";
  if (report.command == "trace") {
    return read + ", or run: headroom stress --scenario " + path_in(out_dir, "scenario.toml");
  }
  if (report.run && report.run->load.ran_dry_after) {
    return "Next: run again with more rows, or with a script that adds work as it is used up";
  }
  if (report.command == "stress") return read + "; headroom tune tries fixes on the same load";
  return read + " for the evidence";
}

}  // namespace

const Presentation kLoadPresentation{verdict_of, key_figures_of, sections_of, show, next_step};

}  // namespace headroom::reports
