#include <algorithm>

#include <fmt/core.h>

#include "advisors/account/proportion.h"
#include "advisors/failed_tries.h"
#include "advisors/rewrites/lock_order.h"
#include "advisors/rewrites/proposal.h"
#include "advisors/routines.h"
#include "advisors/rules.h"
#include "advisors/usage.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "sql/abridge.h"

namespace headroom::advisors {
namespace {

using rewrites::Place;

void add_cheaper_forms(const Statement& statement, const Run& run,
                       std::vector<Proposal>& proposals) {
  using namespace rewrites;
  if (auto proposal =
          propose_forms({not_exists, exists_for_count, skip_scan, union_for_or, seek_to_cursor,
                         bare_column, filters_first, seed_recursion, lateral_group, lateral_latest,
                         lateral_first, bounded_candidates, limit_first, page_by_key},
                        statement, run)) {
    proposal->finding.summary =
        fmt::format("{} reads far more than its result needs, and another form of it may not.",
                    cited(statement));
    proposals.push_back(std::move(*proposal));
  }
}

// What never finished has no counts, so the statements inside it are found in their functions.
void add_batches(const Statement& statement, const Run& run, std::vector<Proposal>& proposals) {
  Proposal proposal{
      .finding = {
          .actor = Actor::authors,
          .subject = {About::statement, label_of(statement)},
          .summary = fmt::format(
              "{} times out, which undoes all of its work, so the next try has as much to do.",
              cited(statement))}};
  proposal.options = rewrites::options_for({rewrites::batched_purge},
                                           rewrites::places_of(statement, run), statement, run);
  for (const Definition* function : routines_behind(statement, run.catalog)) {
    for (const Place& place : rewrites::places_in(*function)) {
      const std::vector<Option> options =
          rewrites::options_for({rewrites::batched_purge}, {place}, statement, run);
      if (!options.empty())
        proposal.finding.evidence = {
            fmt::format("The work is done in {}.", name_routine(function->name, run.catalog))};
      proposal.options.insert(proposal.options.end(), options.begin(), options.end());
    }
  }
  std::erase_if(proposal.options, [](const Option& option) { return option.change.empty(); });
  const Operation* operation =
      statement.operations.empty() ? nullptr : run.find_operation(statement.operations.front());
  if (proposal.options.empty() || !operation) return;
  weigh_failures(run, failed_tries_of(*operation, FailureKind::timeout), proposal);
  proposal.finding.statements = {{statement.sql, 1}};
  proposals.push_back(std::move(proposal));
}

// The side of a deadlock that wins may never be a victim, so all of the load is put in one order.
void add_lock_order(const Run& run, std::vector<Proposal>& proposals) {
  const auto victim = std::ranges::max_element(run.statements, {}, [](const Statement& one) {
    return count_of(one.errors, FailureKind::deadlock);
  });
  const FailedTries victims = failed_tries_of(run, FailureKind::deadlock);
  if (victims.tries == 0 || victim == run.statements.end()) return;
  std::vector<std::vector<Place>> bodies;
  bodies.reserve(run.scripts.size());
  for (const ScriptText& script : run.scripts)
    bodies.push_back(rewrites::places_in(script, run.server.dialect));
  std::vector<const Definition*> functions;
  for (const Statement& statement : run.statements) {
    for (const Definition* function : routines_behind(statement, run.catalog)) {
      if (std::ranges::count(functions, function) == 0)
        bodies.push_back(rewrites::places_in(*function));
      functions.push_back(function);
    }
  }
  const std::optional<Option> option = rewrites::locks_in_key_order(bodies, *victim, run);
  if (!option) return;
  Proposal proposal{
      .finding = {.actor = Actor::authors,
                  .subject = {About::operation, joined(victims.operations)},
                  .summary = fmt::format(
                      "{} deadlocks, because rows are locked in whatever order they come.",
                      joined(victims.operations))},
      .options = {*option}};
  weigh_failures(run, victims, proposal);
  proposal.load_share = 1;  // a deadlock is a defect however rare
  proposal.finding.severity = std::min(proposal.finding.severity, Severity::warning);
  proposals.push_back(std::move(proposal));
}

void add_unsafe_claim(const Statement& statement, const Run& run,
                      std::vector<Proposal>& proposals) {
  if (!has_word(scan(statement.sql, run.server.dialect), {"locked"}) ||
      !rewrites::may_claim_too_many(
          {statement.source.empty() ? statement.sql : statement.source, run.server.dialect})) {
    return;
  }
  const auto claims_again = [](const PlanNode* step) {
    return step->operation == "Limit" && step->loops > 1 && !step->children.empty() &&
           step->children.back().operation == "LockRows";
  };
  const bool does = statement.plan && std::ranges::any_of(steps_of(*statement.plan), claims_again);
  proposals.push_back(
      {.finding = {
           .severity = does ? Severity::warning : Severity::note,
           .actor = Actor::authors,
           .subject = {About::statement, "the claim in " + label_of(statement)},
           .summary = fmt::format("{} can claim more rows than its LIMIT: a nested loop {} its "
                                  "SKIP LOCKED subquery again for each row.",
                                  cited(statement), does ? "runs" : "may run"),
           .action = "Move the subquery into a WITH query, which runs once, and join to that."}});
}

Advice statement_rewrite(const Run& run) {
  Advice advice;
  const auto times_out = [](const Statement& statement) {
    return count_of(statement.errors, FailureKind::timeout) > 0;
  };
  for (const Statement* statement : out_of_proportion(run)) {
    if (!times_out(*statement)) add_cheaper_forms(*statement, run, advice.proposals);
  }
  for (const Statement& statement : run.statements) {
    if (times_out(statement)) add_batches(statement, run, advice.proposals);
    add_unsafe_claim(statement, run, advice.proposals);
  }
  add_lock_order(run, advice.proposals);
  return advice;
}

}  // namespace

const Rule kStatementRewrite{
    .id = "statement-rewrite", .needs = {Evidence::statements}, .in_run = statement_rewrite};

}  // namespace headroom::advisors
