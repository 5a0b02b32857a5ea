#include "reports/check/sections.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

void add_trial(const Trial& trial, bool is_brief, Blocks& blocks) {
  if (trial.plan_before) blocks.add(Code{"Plan before", plan_text(*trial.plan_before), "plan"});
  if (trial.plan_after) blocks.add(Code{"Plan after", plan_text(*trial.plan_after), "plan"});
  if (is_brief) return;
  Bars bars{"Each pair of runs: " + trial.metric, formatter_of(trial.unit)};
  for (const Pair& pair : trial.pairs) {
    bars.rows.push_back({fmt::format("Pair {}", bars.rows.size() + 1), pair.before, pair.after});
  }
  blocks.add(bars);
  blocks.add(Text(trial.reason, Tone::muted));
}

Card card_of(const Finding& finding, bool is_brief) {
  Card card{
      .title = finding.summary,
      .badges = {fails_gate(finding) ? Text("fails", Tone::bad) : Text("waived", Tone::warning),
                 {finding.rule, Tone::muted}},
      .folded = !fails_gate(finding),
      .finding = &finding};
  Blocks& blocks = card.blocks;
  for (const Snippet& snippet : finding.snippets) blocks.add(Code{snippet.where, snippet.text});
  blocks.add(Facts{{"Concerns", finding.subject.name},
                   {"What to do", finding.action},
                   {"Waived because", finding.waived_because.value_or("")}});
  blocks.add(Bullets{"Evidence", finding.evidence});
  blocks.add(Code{"Safe form", finding.apply, "sql"});
  blocks.add(Bullets{"Before you act", finding.caveats});
  if (finding.trial) add_trial(*finding.trial, is_brief, blocks);
  return card;
}

std::string words_for_locks(const std::vector<HeldLock>& locks) {
  std::vector<std::string> words;
  words.reserve(locks.size());
  for (const HeldLock& lock : locks) words.push_back(lock.mode + " on " + lock.table.label());
  return joined(words, "; ");
}

std::string words_for_work(const TableWork& work) {
  std::vector<std::string> words;
  const auto add = [&](double count, const char* noun, const char* verb) {
    if (count > 0) words.push_back(format_count(std::llround(count), noun) + verb);
  };
  if (work.rewritten) words.emplace_back("rewritten");
  add(work.indexes_built, "index build", "");
  add(work.whole_scans, "scan", "");
  add(work.rows_read, "row", " read");
  add(work.rows_inserted, "row", " added");
  add(work.rows_locked, "row", " locked");
  add(work.largest_batch.value_or(0), "row", " at most in a batch");
  return work.table.label() + ": " + joined(words);
}

Text step_verdict(const MigrationStep& step, const std::vector<Finding>& findings) {
  if (step.failure) return {"refused", Tone::warning};
  std::vector<std::string> verbs;
  if (step.blocks) verbs.emplace_back("blocks");
  for (const auto& [rule, verb] :
       {std::pair(kMigrationBreaks, "breaks"), std::pair(kMigrationRegresses, "regresses")}) {
    const auto is_its_doing = [&, wanted = rule](const Finding& finding) {
      return finding.rule == wanted && finding.file.value_or("") == step.file &&
             finding.line == step.line;
    };
    if (std::ranges::any_of(findings, is_its_doing)) verbs.emplace_back(verb);
  }
  return verbs.empty() ? Text("ok", Tone::good) : Text(joined(verbs), Tone::bad);
}

}  // namespace

const Gate& gate_of(const Report& report) {
  static const Gate none;
  return report.gate ? *report.gate : none;
}

Section gate_findings_section(const Report& report, bool only_failures) {
  Section section{"What the migration does wrong"};
  for (const Finding& finding : report.findings) {
    if (fails_gate(finding) || !only_failures) {
      section.cards.push_back(card_of(finding, only_failures));
    }
  }
  return section;
}

Section waivers_section(const Report& report) {
  Section section{"Waivers"};
  Sheet used{"", {"Waived", "Reason"}};
  for (const Finding& finding : report.findings) {
    if (finding.waived_because) used.rows.push_back({finding.summary, *finding.waived_because});
  }
  section.blocks.add(used);
  section.blocks.add(Bullets{"Unused waivers", gate_of(report).unused_waivers});
  return section;
}

Section steps_section(const Report& report) {
  const Gate& gate = gate_of(report);
  std::vector<MigrationStep> steps = gate.steps;
  steps.insert(steps.end(), gate.rollback_steps.begin(), gate.rollback_steps.end());
  constexpr std::size_t kLongestSql = 160;
  Sheet sheet{"", {"Place", "Statement", "Verdict", "Time", "Stall", "Locks held", "Work"}};
  for (const MigrationStep& step : steps) {
    const char* part = sheet.rows.size() < gate.steps.size() ? "" : "rollback, ";
    std::vector<std::string> work;
    work.reserve(step.work.size());
    for (const TableWork& table : step.work) work.push_back(words_for_work(table));
    sheet.rows.push_back(
        {part + place_of(step), shortened(on_one_line(step.sql), kLongestSql),
         step_verdict(step, report.findings), format_ms(step.loaded_ms.value_or(step.ms)),
         figure(step.stall_ms, format_ms), gate.traced ? words_for_locks(step.locks) : kNotMeasured,
         gate.traced ? joined(work, "; ") : kNotMeasured});
  }
  Section section{"Statement by statement"};
  section.blocks.add(sheet);
  return section;
}

Sheet work_sheet(const Report& report) {
  const std::string unit = report.run ? report.run->server.work_unit : "buffers";
  const Gate& gate = gate_of(report);
  Sheet sheet{"", {"Operation", "Work in " + unit, "Change", "WAL", "Change"}};
  std::vector<WorkChange> operations = gate.operations;
  std::ranges::stable_sort(operations, std::greater(), [](const WorkChange& one) {
    return std::abs(one.work.after - one.work.before);
  });
  for (const WorkChange& one : operations) {
    const bool regresses = std::ranges::any_of(report.findings, [&](const Finding& finding) {
      return finding.rule == kMigrationRegresses && finding.subject.name == one.operation;
    });
    const Pair& wal = one.wal_bytes;
    const bool writes = wal.before + wal.after >= 1;
    sheet.rows.push_back(
        {one.operation,
         from_to(one.work.before, one.work.after, format_number),
         {change(one.work.before, one.work.after), regresses ? Tone::bad : Tone::plain},
         writes ? from_to(wal.before, wal.after, format_bytes) : kNotMeasured,
         writes ? change(wal.before, wal.after) : kNotMeasured});
  }
  return sheet;
}

Section work_section(const Report& report) {
  Section section{"Work per operation, before and after"};
  section.blocks.add(work_sheet(report));
  return section;
}

Section untouched_section(const Report& report) {
  Section section{"Changed, but never touched by the load"};
  section.blocks.add(Bullets{"", gate_of(report).untouched});
  return section;
}

Section remarks_section(const Report& report) {
  Section section{"Notes"};
  section.blocks.add(Bullets{"", gate_of(report).remarks});
  return section;
}

Section limits_section(const Report& report) {
  Section section{"Limits"};
  if (!report.gate) return section;
  const GateLimits& limits = report.gate->limits;
  section.blocks.add(
      Facts{{"Rise in an operation's work", format_share(limits.work_rise)},
            {"Rise in its WAL", limits.wal_rise ? format_share(*limits.wal_rise) : "not judged"},
            {"Stall", format_ms(limits.stall_ms)},
            {"Rows locked in one transaction", format_number(limits.locked_rows)},
            {"Rows of a lookup table", "under " + format_number(limits.small_table)},
            {"Time for the migration", format_ms(limits.migration_ms)}});
  return section;
}

}  // namespace headroom::reports
