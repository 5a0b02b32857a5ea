#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "sql/message.h"
#include "sql/tokens.h"
#include "trials/gate/harm/aftermath.h"

namespace headroom::gate {
namespace {

using Kind = Harm::Kind;

constexpr std::size_t kLongestSql = 300;
constexpr const char* kFindWhatSwallows =
    "Look for a trigger, a policy or a default that changes what the load writes. If that is "
    "meant, waive this.";

struct Wording {
  std::string metric;
  std::string summary;
  std::string action;
};

std::string rise_in_words(const Trial& trial) {
  if (trial.before <= 0) return "more";
  const double factor = trial.after / trial.before;
  return factor >= 2 ? format_number(factor) + " times the" : format_share(factor - 1) + " more";
}

std::string fix_for(const MigrationStep& step) {
  const std::vector<Token> tokens = scan(step.sql, step.dialect);
  if (has_word(tokens, {"drop"}) && has_word(tokens, {"index"})) {
    return "Keep the index, or first build one that serves the same statements.";
  }
  if (has_word(tokens, {"index"})) {
    return "Keep the columns that the load changes out of the index, or waive the cost if the "
           "index is worth it.";
  }
  if (std::ranges::any_of(step.work, [](const TableWork& work) { return work.rows_locked > 0; })) {
    return "Changed rows leave the table and its indexes larger. Change fewer, or REINDEX "
           "CONCURRENTLY afterwards.";
  }
  return "Give the statement an index that fits, or leave this change out.";
}

// A value is private, unless the load's statements already show it.
std::string state_in_words(const std::string& value, const Run& baseline) {
  const std::string quoted = "'" + value + "'";
  const bool is_public = std::ranges::any_of(baseline.statements, [&](const Statement& statement) {
    return statement.sql.find(quoted) != std::string::npos;
  });
  return !value.empty() && (is_public || shows_literals()) ? "state " + quoted : "one state";
}

Wording wording_of(const Harm& harm, const Trial& trial, const MigrationStep& step,
                   const Run& before) {
  const std::string& unit = before.server.work_unit;
  const std::string& name = harm.subject;
  const std::string figures =
      fmt::format("{} → {}", format_number(trial.before), format_number(trial.after));
  switch (harm.kind) {
    case Kind::fails:
      return {
          fmt::format("share of tries of {} that fail", name),
          fmt::format("{} now fails in {} of its tries: {}", name, format_share(trial.after),
                      shown_message(harm.message, before.catalog)),
          "Add the new form first, and remove the old one in a later release. If the statements "
          "change with this migration, give them with --script-after."};
    case Kind::violates:
      return {"violations", fmt::format("the invariant \"{}\" no longer holds.", name),
              "Leave this change out, or fix the statements that rely on the old behaviour."};
    case Kind::finds_nothing:
      return {"rows found by each call",
              fmt::format("a statement of {} still runs, but no longer finds any row.", name),
              "Keep the values that the running release looks for, or give the new statements with "
              "--script-after."};
    case Kind::other_states:
      return {"rows that a run leaves in that state",
              fmt::format("the load still runs, but {} rows in {} of {} ({} rows).",
                          trial.after == 0 ? "no longer leaves" : "now leaves",
                          state_in_words(harm.message, before), name, figures),
              kFindWhatSwallows};
    case Kind::writes_nothing:
      return {"runs that change the column",
              fmt::format("the load still runs, but no longer changes {}.", name),
              kFindWhatSwallows};
    case Kind::more_wal:
      return {"bytes of WAL per " + name,
              fmt::format("each run of {} writes {} WAL ({} bytes).", name, rise_in_words(trial),
                          figures),
              fix_for(step)};
    case Kind::more_time:
      return {
          "time per " + name,
          fmt::format("each run of {} takes {} time ({} → {}), which its {} do not explain.", name,
                      rise_in_words(trial), format_ms(trial.before), format_ms(trial.after), unit),
          "Find what the statement now computes or waits for, or leave this change out."};
    case Kind::grows:
      return {unit + " per call, on the smaller store and on the larger",
              fmt::format("the work of a statement of {} now grows with the table ({} {}).", name,
                          figures, unit),
              fix_for(step)};
    default:
      return {fmt::format("{} per {}", unit, name),
              fmt::format("each run of {} takes {} work ({} {}).", name, rise_in_words(trial),
                          figures, unit),
              fix_for(step)};
  }
}

void add_statements(const Harm& harm, const RunPair& first, Finding& finding) {
  if (const Statement* statement = find_statement(first.after, harm.statement)) {
    finding.evidence.push_back(fmt::format("The statement is {}: {}", statement->name,
                                           shortened(statement->sql, kLongestSql)));
  }
  if (harm.kind != Kind::more_work) return;
  // Plans leave out triggers, functions and the checks of foreign keys.
  const Statement* inner = largest_regression(first.before, first.after, harm.subject, true);
  const Operation* operation = first.after.find_operation(harm.subject);
  const double rise =
      (harm.figures.after - harm.figures.before) * static_cast<double>(operation->ok);
  if (inner && inner->work.buffers >= rise / 4) {
    finding.evidence.push_back(
        fmt::format("Inside a function, trigger or foreign key, this takes {} {} per call: {}",
                    format_number(ratio(inner->work.buffers, inner->calls)),
                    first.after.server.work_unit, shortened(inner->sql, kLongestSql)));
  }
}

}  // namespace

Finding finding_of(const Confirmed& confirmed, const MigrationStep& step, const RunPair& first,
                   const CheckContext& context) {
  const Harm& harm = confirmed.harm;
  Trial trial{.unit = harm.kind == Kind::more_wal ? Effect::Unit::bytes : Effect::Unit::count,
              .pairs = confirmed.pairs,
              .reason = fmt::format("All {} pairs of runs show it.", confirmed.pairs.size())};
  for (const Pair& pair : trial.pairs) {
    trial.before += pair.before / static_cast<double>(trial.pairs.size());
    trial.after += pair.after / static_cast<double>(trial.pairs.size());
  }
  if (harm.kind == Kind::more_work) {
    trial.reason +=
        fmt::format(" The limit is a rise of {}.", format_share(context.request.limits.work_rise));
  }
  if (harm.kind == Kind::more_time) trial.unit = Effect::Unit::ms;
  Wording wording = wording_of(harm, trial, step, context.baseline);
  trial.metric = std::move(wording.metric);
  const bool is_an_operation = harm.kind != Kind::violates && !harm.is_about_a_column();
  Finding finding = finding_at(step, harm.breaks() ? kMigrationBreaks : kMigrationRegresses,
                               {is_an_operation ? About::operation : About::server, harm.subject},
                               wording.summary);
  if (!harm.breaks()) finding.severity = Severity::warning;
  finding.action = std::move(wording.action);
  finding.trial = std::move(trial);
  add_statements(harm, first, finding);
  if (confirmed.rows) {
    finding.evidence.push_back(fmt::format("Its plan handles {} rows, where it handled {}.",
                                           format_number(confirmed.rows->after),
                                           format_number(confirmed.rows->before)));
  }
  return finding;
}

void add_plans(Arms& arms, const Run& baseline, const RunPair& first, const Harm& harm,
               Trial& trial) {
  if (harm.statement.empty()) return;
  trial.statement = harm.statement;
  // Where the next release words it otherwise, the operation's costliest statement stands in.
  std::string earlier = harm.statement;
  if (!find_statement(first.before, earlier)) {
    const Statement* costliest =
        largest_regression({}, first.before, harm.subject, false,
                           harm.kind == Kind::more_time ? &Work::server_ms : &Work::buffers);
    earlier = costliest ? costliest->sql : "";
  }
  if (const Statement* known = find_statement(baseline, earlier); known && known->plan) {
    trial.plan_before = known->plan;
  } else if (!earlier.empty() && harm.kind != Kind::fails) {
    trial.plan_before = arms.plan_before(earlier);
  }
  if (harm.kind != Kind::fails) trial.plan_after = arms.plan_after(harm.statement);
}

}  // namespace headroom::gate
