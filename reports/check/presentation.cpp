#include "reports/presentation.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "reports/check/downtime.h"
#include "reports/check/sections.h"
#include "reports/screen_parts.h"
#include "reports/sections.h"
#include "reports/tune/fidelity_section.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

struct Question {
  const char* rule;
  const char* verb;
};

constexpr std::array kQuestions{Question{kMigrationBlocks, "blocks"},
                                Question{kMigrationBreaks, "breaks"},
                                Question{kMigrationRegresses, "regresses"}};

bool fails_by(const Report& report, std::string_view rule) {
  return std::ranges::any_of(report.findings, [&](const Finding& finding) {
    return finding.rule == rule && fails_gate(finding);
  });
}

Text answer_to(const Question& question, const Report& report) {
  if (fails_by(report, question.rule)) return {"yes", Tone::bad};
  if (std::ranges::count(report.findings, question.rule, &Finding::rule) > 0) {
    return {"waived", Tone::warning};
  }
  const Gate& gate = gate_of(report);
  const bool was_measured = question.rule == std::string_view(kMigrationRegresses)
                                ? !gate.operations.empty()
                                : gate.stall_ms.has_value();
  return gate.passed && was_measured ? Text("no", Tone::good) : Text("not checked", Tone::muted);
}

std::string untouched_in_words(const Gate& gate) {
  constexpr std::size_t kMostNamed = 6;
  std::vector<std::string> names = gate.untouched;
  if (names.size() > kMostNamed) {
    names.resize(kMostNamed);
    names.push_back(fmt::format("and {} more", gate.untouched.size() - kMostNamed));
  }
  return fmt::format("Not judged, since the load never touches them: {}.", joined(names));
}

Verdict gate_verdict(const Report& report) {
  const Gate& gate = gate_of(report);
  Verdict verdict;
  std::vector<std::string> verbs;
  for (const Question& question : kQuestions) {
    if (fails_by(report, question.rule)) verbs.emplace_back(question.verb);
  }
  const auto is_the_migrations = [](const Finding& finding) {
    return fails_gate(finding) && finding.subject.name != "the rollback";
  };
  const char* culprit =
      std::ranges::any_of(report.findings, is_the_migrations) ? "migration" : "rollback";
  if (!gate.passed) {
    verdict.headline = {"Could not measure, so this is not a pass: " +
                            report.partial.value_or("the check did not end"),
                        Tone::bad};
  } else if (!gate.stall_ms) {
    verdict.headline = {"The gate fails: the migration does not run to its end.", Tone::bad};
  } else if (!verbs.empty()) {
    verdict.headline = {fmt::format("The gate fails: the {} {}.", culprit, joined(verbs, " and ")),
                        Tone::bad};
  } else if (report.findings.empty()) {
    verdict.headline = {gate.traced
                            ? "The gate passes: the migration does not block, break or regress."
                            : "The gate passes: the migration does not break or regress, and "
                              "its stall on this store is within the limit.",
                        Tone::good};
  } else {
    verdict.headline = {fmt::format("The gate passes, with {} waived.",
                                    format_count(report.findings.size(), "failure")),
                        Tone::warning};
  }
  if (gate.store_is_empty && gate.passed) {
    verdict.remarks.emplace_back(
        "The store has no rows, so only scans and rewrites show, and no time can be projected. Add "
        "rows in --setup.",
        Tone::warning);
  }
  if (!gate.untouched.empty())
    verdict.remarks.emplace_back(untouched_in_words(gate), Tone::warning);
  if (!gate.unused_waivers.empty()) {
    verdict.remarks.emplace_back(format_count(gate.unused_waivers.size(), "unused waiver") + ".",
                                 Tone::warning);
  }
  return verdict;
}

Facts gate_figures(const Report& report) {
  const Gate& gate = gate_of(report);
  Facts figures;
  for (const Question& question : kQuestions) {
    figures.push_back({question.verb, answer_to(question, report)});
  }
  if (gate.stall_ms) {
    figures.push_back(
        {"longest stall", (gate.stall_was_cut ? "over " : "") + format_ms(*gate.stall_ms)});
  }
  if (gate.projected_stall_ms) {
    figures.push_back({"stall in production (a projection)", format_ms(*gate.projected_stall_ms)});
  }
  if (gate.downtime) figures.push_back({"downtime (a projection)", format_ms(gate.downtime->ms)});
  if (gate.rolls_back) {
    figures.push_back(
        {"rolls back", *gate.rolls_back ? Text("yes", Tone::good) : Text("no", Tone::bad)});
  }
  return figures;
}

std::vector<Section> gate_sections(const Report& report) {
  std::vector<Section> sections{gate_findings_section(report, false),
                                downtime_section(report),
                                untouched_section(report),
                                waivers_section(report),
                                steps_section(report),
                                work_section(report),
                                remarks_section(report),
                                fidelity_section(report),
                                not_checked_section(report),
                                limits_section(report)};
  if (report.run) sections.push_back(conditions_section(*report.run));
  return sections;
}

void show_list(const char* heading, const std::vector<std::string>& lines, Screen& screen) {
  if (lines.empty()) return;
  screen.part(heading);
  for (const std::string& line : lines) screen.entry("- ", line, 3);
}

// Only where all of it fits.
void show_sql(std::string_view sql, Screen& screen) {
  constexpr std::ptrdiff_t kMostLines = 6;
  if (std::ranges::count(sql, '\n') > kMostLines) return;
  for (std::size_t end = 0; (end = sql.find('\n')) != std::string_view::npos;
       sql.remove_prefix(end + 1)) {
    screen.more("         ", {std::string(sql.substr(0, end)), Tone::good}, 3);
  }
}

void show_gate(const Report& report, Screen& screen) {
  const Gate& gate = gate_of(report);
  if (gate.downtime) show_downtime(report, screen);
  if (!report.findings.empty()) screen.part();
  for (const Finding& finding : report.findings) {
    screen.entry(fails_gate(finding) ? Text("FAIL   ", Tone::bad) : Text("waived ", Tone::warning),
                 finding.summary + " [" + finding.rule + "]", 4);
    if (const std::string words = finding.waived_because.value_or(finding.action); !words.empty()) {
      screen.more("       ", words, 6);
    }
    if (fails_gate(finding)) show_sql(finding.apply, screen);
  }
  screen.facts(gate_figures(report));
  screen.table(work_sheet(report));
  show_list("Unused waivers", gate.unused_waivers, screen);
  show_list("Notes", gate.remarks, screen);
  std::vector<std::string> gaps;
  for (const NotChecked& gap : report.not_checked) {
    if (std::ranges::count(gaps, gap.reason) == 0) gaps.push_back(gap.reason);
  }
  show_list("Not checked", gaps, screen);
}

std::string after_gate(const Report& report, const std::string& out_dir) {
  const std::string read = "Next: open " + path_in(out_dir, "report.html");
  if (!gate_of(report).safe_sql.empty()) {
    return read + ", or take the safe form from " + path_in(out_dir, "safe.sql");
  }
  if (std::ranges::any_of(report.findings, fails_gate)) {
    return read + ", fix or waive each failure, and check again";
  }
  return read + " for each statement's locks and work";
}

std::vector<Highlight> gate_highlights(const Report& report) {
  constexpr std::size_t kMost = 3;
  std::vector<Highlight> highlights;
  for (const Finding& finding : report.findings) {
    if (!fails_gate(finding) || highlights.size() == kMost) continue;
    const auto* question = std::ranges::find(kQuestions, finding.rule, &Question::rule);
    highlights.push_back(
        {.title = finding.summary,
         .figure = {question == kQuestions.end() ? "fails" : question->verb, Tone::bad},
         .detail = finding.subject.name,
         .finding = &finding});
  }
  return highlights;
}

}  // namespace

const Presentation kGatePresentation{gate_verdict, gate_figures, gate_sections,
                                     show_gate,    after_gate,   gate_highlights};

}  // namespace headroom::reports
