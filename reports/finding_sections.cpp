#include <fmt/core.h>

#include "base/units.h"
#include "reports/plots.h"
#include "reports/reports.h"
#include "reports/sections.h"
#include "reports/verdict.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

std::string with_margin(const Estimate& estimate, Formatter format) {
  return format(estimate.mean) + (estimate.margin ? " ± " + format(*estimate.margin) : "");
}

Bars pairs_of(const Trial& trial) {
  Bars bars{"Each pair of runs: " + trial.metric, formatter_of(trial.unit)};
  for (const Pair& pair : trial.pairs) {
    bars.rows.push_back({fmt::format("Pair {}", bars.rows.size() + 1), pair.before, pair.after});
  }
  return bars;
}

Sheet effects_of(const Trial& trial) {
  Sheet sheet{"Costs and other effects (means, with 95% intervals)",
              {"Effect", "Before", "After", "Change"}};
  for (const Effect& effect : trial.effects) {
    const Formatter format = formatter_of(effect.unit);
    sheet.rows.push_back({effect.what, with_margin(effect.before, format),
                          with_margin(effect.after, format),
                          change(effect.before.mean, effect.after.mean)});
  }
  return sheet;
}

void add_trial(const Trial& trial, Blocks& blocks) {
  blocks.add(pairs_of(trial));
  blocks.add(effects_of(trial));
  if (trial.plan_before) blocks.add(Code{"Plan before", plan_text(*trial.plan_before), "plan"});
  if (trial.plan_after) blocks.add(Code{"Plan after", plan_text(*trial.plan_after), "plan"});
}

Sheet sheet_of(const Curve& curve) {
  Sheet sheet{"", {curve.x_label, curve.y_label}};
  for (const Curve::Point& point : curve.points) {
    sheet.rows.push_back({format_number(point.x), format_number(point.y)});
  }
  return sheet;
}

Sheet sheet_of(const Grid& grid) {
  Sheet sheet{grid.title, grid.columns};
  for (const auto& row : grid.rows) sheet.rows.emplace_back(row.begin(), row.end());
  return sheet;
}

Facts facts_of(const Finding& finding, const std::string& title) {
  const bool refuted = finding.status == Status::refuted;
  const auto unless_title = [&](const std::string& words) { return words == title ? "" : words; };
  Facts facts{{"Question", unless_title(finding.question)},
              {finding.question.empty() ? "Finding" : "Answer", unless_title(finding.summary)},
              {refuted ? "Tried" : "Action", unless_title(finding.action)},
              {"Concerns", finding.subject.name}};
  if (finding.trial) {
    const Tone tone = finding.status == Status::verified ? Tone::good : Tone::plain;
    facts.push_back({"Measured", {result_of(*finding.trial), tone}});
    facts.push_back({fmt::format("Why {}", name_of(finding.status)), finding.trial->reason});
    facts.push_back({"Both runs had", finding.trial->baseline});
  }
  facts.push_back({"A symptom of", finding.caused_by});
  facts.push_back({"Predicted from", finding.basis});
  if (!refuted) facts.push_back({"Who can act", words_for(finding.actor)});
  facts.push_back({"Lock", finding.lock});
  facts.push_back({"Risk", finding.risk});
  facts.push_back({"Not in apply.sql", finding.left_out_because});
  return facts;
}

Card card_of(const Finding& finding, const std::string& title, const std::string& prefix = "") {
  const bool refuted = finding.status == Status::refuted;
  Card card{prefix + title,
            {badge_of(finding.status), badge_of(finding.severity), {finding.rule, Tone::muted}}};
  if (finding.in_apply_sql) card.badges.emplace_back("in apply.sql", Tone::good);
  if (finding.in_review_sql) card.badges.emplace_back("in review.sql", Tone::warning);
  if (finding.in_rewrites) card.badges.emplace_back("in rewrites/", Tone::good);
  card.folded = !finding.is_handed_over() && (refuted || finding.severity == Severity::note) &&
                !finding.curve;
  card.finding = &finding;
  Blocks& blocks = card.blocks;
  blocks.add(facts_of(finding, title));
  blocks.add(Bullets{"Evidence", finding.evidence});
  if (finding.curve && !finding.curve->points.empty()) {
    blocks.add(Plots{curve_plot(*finding.curve)});
    blocks.add(sheet_of(*finding.curve));
  }
  blocks.add(Code{refuted ? "What was tried; do not apply it" : "Change", finding.apply, "sql"});
  blocks.add(Code{"To check the risk, run this on production", finding.risk_query, "sql"});
  if (!refuted) blocks.add(Code{"Undo", finding.undo, "sql"});
  for (const Snippet& snippet : finding.snippets) blocks.add(Code{snippet.where, snippet.text});
  blocks.add(Bullets{"Before you act", finding.caveats});
  if (finding.trial) add_trial(*finding.trial, blocks);
  for (const Grid& grid : finding.grids) blocks.add(sheet_of(grid));
  return card;
}

Card combined_card(const Trial& trial) {
  Card card{"All of apply.sql together, against the store as given"};
  card.blocks.add(Facts{{"Measured", result_of(trial)}, {"Verdict", trial.reason}});
  add_trial(trial, card.blocks);
  return card;
}

// The page is often forwarded without the files beside it.
Card files_card(const Report& report) {
  const bool reviews = !findings_to_review(report).empty();
  Card card{.title = reviews ? "apply.sql, review.sql and undo.sql" : "apply.sql and undo.sql",
            .folded = true};
  card.blocks.add(Code{"apply.sql", apply_sql(report), "sql"});
  if (reviews) card.blocks.add(Code{"review.sql", review_sql(report), "sql"});
  card.blocks.add(Code{"undo.sql", undo_sql(report), "sql"});
  return card;
}

}  // namespace

Section changes_section(const Report& report) {
  Section section{"What to change"};
  Sheet overview{"", {"Change", "Severity", "Status", "Measured", "How"}};
  for (const Finding* finding : groups_of(report).changes) {
    const std::string number = fmt::format("{}. ", section.cards.size() + 1);
    section.cards.push_back(card_of(*finding, title_of(*finding), number));
    overview.rows.push_back(
        {section.cards.back().title, badge_of(finding->severity), badge_of(finding->status),
         finding->trial ? result_of(*finding->trial) : "not tried", route_of(*finding)});
  }
  if (overview.rows.size() > 1) section.blocks.add(overview);
  if (report.combined) section.cards.push_back(combined_card(*report.combined));
  if (std::ranges::any_of(report.findings, &Finding::is_handed_over))
    section.cards.push_back(files_card(report));
  return section;
}

Section answers_section(const Report& report) {
  Section section{"Common questions"};
  Sheet overview{"", {"Question", "Answer"}};
  for (const Finding& finding : report.findings) {
    if (!finding.question.empty()) overview.rows.push_back({finding.question, finding.summary});
  }
  if (!overview.rows.empty() && !findings_to_apply(report).empty()) {
    section.blocks.add(
        Text("An answer that was not tried is for the store without apply.sql. "
             "Run tune again once that is applied.",
             Tone::muted));
  }
  section.blocks.add(overview);
  for (const Finding* finding : groups_of(report).answers) {
    section.cards.push_back(card_of(*finding, finding->question));
  }
  return section;
}

Section refuted_section(const Report& report) {
  Section section{"Tried and refuted"};
  for (const Finding* finding : groups_of(report).refuted) {
    section.cards.push_back(card_of(*finding, title_of(*finding), "Refuted: "));
  }
  if (!section.cards.empty()) {
    section.blocks.add(Text("These looked promising, but did not help when tried on a copy."));
  }
  return section;
}

Section notes_section(const Report& report) {
  Section section{"Notes"};
  for (const Finding* finding : groups_of(report).notes) {
    section.cards.push_back(card_of(*finding, finding->summary));
  }
  return section;
}

Section not_checked_section(const Report& report) {
  Section section{"Not checked"};
  Sheet sheet{"", {"Rule", "Reason"}};
  for (const auto& [rule, reason] : all_not_checked(report)) sheet.rows.push_back({rule, reason});
  section.blocks.add(sheet);
  return section;
}

}  // namespace headroom::reports
