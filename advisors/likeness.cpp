#include "advisors/likeness.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/capture/fidelity.h"
#include "model/limits.h"
#include "sql/mask.h"
#include "sql/shapes/identifier.h"

namespace headroom::advisors {
namespace {

bool is_sent_by_any(const Statement& statement, const std::vector<std::string>& operations) {
  return std::ranges::find_first_of(statement.operations, operations) != statement.operations.end();
}

// Null where the statements that it is about are reproduced.
const Statement* unlike_in(const Proposal& proposal, const Run& run) {
  constexpr double kMostUnlike = 0.2;  // of the aimed operations' time
  const std::string first = proposal.finding.statements.empty() ? proposal.aim.statement() : proposal.finding.statements.front().sql;
  if (const Statement* aimed = run.find_statement(first)) return aimed->unlike_production.empty() ? nullptr : aimed;
  double all_ms = 0;
  double unlike_ms = 0;
  const Statement* largest = nullptr;
  for (const Statement& statement : run.statements) {
    if (statement.nested || (!proposal.aim.operations.empty() && !is_sent_by_any(statement, proposal.aim.operations))) continue;
    all_ms += statement.total_ms();
    if (statement.unlike_production.empty()) continue;
    unlike_ms += statement.total_ms();
    if (!largest || statement.total_ms() > largest->total_ms()) largest = &statement;
  }
  return unlike_ms > kMostUnlike * all_ms ? largest : nullptr;
}

// Its undo would make the index as the stand-in has it, and not as production does.
bool drops_altered_index(const Option& option, const Fidelity& fidelity) {
  return std::ranges::any_of(steps_in<DropIndex>(option.change), [&](const DropIndex& drop) {
    return fidelity.altered_indexes.contains(postgres::identifier(drop.index)) ||
           fidelity.altered_indexes.contains(postgres::identifier(drop.index.name));
  });
}

}  // namespace

void note_fidelity(std::shared_ptr<Fidelity> fidelity, Run& run) {
  for (Statement& statement : run.statements) {
    const auto found = fidelity->differences.find(class_key(statement.sql, run.server.dialect));
    if (!statement.nested && found != fidelity->differences.end()) statement.unlike_production = found->second;
  }
  for (Statement& nested : run.statements) {
    const auto may_call_it = [&](const Statement& caller) {
      return !caller.nested && !caller.unlike_production.empty() &&
             (nested.caller.empty() ? is_sent_by_any(caller, nested.operations) && caller.work.buffers >= nested.work.buffers
                                    : caller.sql == nested.caller);
    };
    if (nested.nested && std::ranges::any_of(run.statements, may_call_it))
      nested.unlike_production = "runs inside a statement that is not as in production";
  }
  std::ranges::copy(fidelity->doubts, std::back_inserter(run.doubts));
  const auto largest = std::ranges::find_if(fidelity->statements, [](const Fidelity::Line& line) { return !line.difference.empty(); });
  if (fidelity->reproduced_share < limits::kHealthyShare && largest != fidelity->statements.end()) {
    run.doubts.push_back(fmt::format("Statements with only {} of production's time do the same work here. `{}` {}.",
                                     format_share(fidelity->reproduced_share), shortened(largest->sql, 60), largest->difference));
  }
  run.fidelity = std::move(fidelity);
}

void hold_to_production(const Run& run, std::vector<Proposal>& proposals) {
  if (!run.fidelity) return;
  for (Proposal& proposal : proposals) {
    const auto is_unsafe = [&](const Option& option) { return drops_altered_index(option, *run.fidelity); };
    const Statement* unlike = unlike_in(proposal, run);
    if (std::erase_if(proposal.options, is_unsafe) > 0 && proposal.options.empty()) {
      proposal.finding.caveats.emplace_back("Nothing was tried: the stand-in does not have that index as production has it.");
    } else if (unlike) {
      proposal.finding.caveats.push_back(fmt::format("Nothing was tried, and this may not hold in production: the statement {}.", unlike->unlike_production));
    } else {
      continue;
    }
    proposal.options.clear();
    proposal.finding.severity = Severity::note;
  }
}

void note_stand_in(const Run& run, std::vector<Finding>& findings) {
  if (!run.fidelity || !run.fidelity->stand_in) return;
  const double scale = run.fidelity->store_scale;
  for (Finding& finding : findings) {
    if (finding.status != Status::verified) continue;
    finding.caveats.insert(finding.caveats.begin(),
                           scale == 1 ? "Verified on a stand-in, whose rows are made up in production's shape."
                                      : fmt::format("Verified on a stand-in, with made-up rows and {} times as many as production. Sizes "
                                                    "and build times are the stand-in's.", format_number(scale)));
  }
}

}  // namespace headroom::advisors
