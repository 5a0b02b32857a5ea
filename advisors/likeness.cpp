#include "advisors/likeness.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/capture/fidelity.h"
#include "model/limits.h"
#include "sql/mask.h"
#include "sql/shapes/identifier.h"
#include "sql/tokens.h"

namespace headroom::advisors {
namespace {

bool is_sent_by_any(const Statement& statement, const std::vector<std::string>& operations) {
  return std::ranges::find_first_of(statement.operations, operations) != statement.operations.end();
}

// Null where the statements that it is about are reproduced.
const Statement* unlike_in(const Proposal& proposal, const Run& run) {
  constexpr double kMostUnlike = 0.2;  // of the aimed operations' time
  const std::string first = proposal.finding.statements.empty()
                                ? proposal.aim.statement()
                                : proposal.finding.statements.front().sql;
  if (const Statement* aimed = run.find_statement(first))
    return aimed->unlike_production.empty() ? nullptr : aimed;
  double all_ms = 0;
  double unlike_ms = 0;
  const Statement* largest = nullptr;
  for (const Statement& statement : run.statements) {
    if (statement.nested ||
        (!proposal.aim.operations.empty() && !is_sent_by_any(statement, proposal.aim.operations)))
      continue;
    all_ms += statement.total_ms();
    if (statement.unlike_production.empty()) continue;
    unlike_ms += statement.total_ms();
    if (!largest || statement.total_ms() > largest->total_ms()) largest = &statement;
  }
  return unlike_ms > kMostUnlike * all_ms ? largest : nullptr;
}

// Why a trial could not show that dropping it is safe. Empty where it could.
std::string risk_in(const DropIndex& drop, const Option& option, const Run& run) {
  const Fidelity& fidelity = *run.fidelity;
  const std::string name = postgres::identifier(drop.index);
  // Its undo would make the index as the stand-in has it.
  if (fidelity.altered_indexes.contains(name) ||
      fidelity.altered_indexes.contains(postgres::identifier(drop.index.name)))
    return fmt::format("the stand-in does not have {} as production has it", name);
  const auto index = std::ranges::find(run.catalog.indexes, drop.index, &Index::name);
  if (!fidelity.used_indexes.contains(name) || index == run.catalog.indexes.end()) return "";
  if (index->scans == 0 && steps_in<CreateIndex>(option.change).empty())
    return fmt::format("production uses {}, though the captured load does not", name);
  const auto may_use_it = [&](const Fidelity::Line& line) {
    constexpr double kLeastShare = 0.05;
    const auto is_its_table = [&](const Token& token) {
      return token.is_name() && token.value() == index->table.name;
    };
    return !line.difference.empty() && line.time_share >= kLeastShare &&
           std::ranges::any_of(scan(line.sql, run.server.dialect), is_its_table);
  };
  return std::ranges::any_of(fidelity.statements, may_use_it)
             ? fmt::format("a statement that is not reproduced may use {}", name)
             : "";
}

}  // namespace

void note_fidelity(std::shared_ptr<Fidelity> fidelity, Run& run) {
  for (Statement& statement : run.statements) {
    const auto found = fidelity->differences.find(class_key(statement.sql, run.server.dialect));
    if (!statement.nested && found != fidelity->differences.end())
      statement.unlike_production = found->second;
  }
  for (Statement& nested : run.statements) {
    const auto may_call_it = [&](const Statement& caller) {
      return !caller.nested && !caller.unlike_production.empty() &&
             (nested.caller.empty() ? is_sent_by_any(caller, nested.operations) &&
                                          caller.work.buffers >= nested.work.buffers
                                    : caller.sql == nested.caller);
    };
    if (nested.nested && std::ranges::any_of(run.statements, may_call_it))
      nested.unlike_production = "runs inside a statement that is not as in production";
  }
  std::ranges::copy(fidelity->doubts, std::back_inserter(run.doubts));
  const auto largest = std::ranges::find_if(
      fidelity->statements, [](const Fidelity::Line& line) { return !line.difference.empty(); });
  if (fidelity->reproduced_share < limits::kHealthyShare && largest != fidelity->statements.end()) {
    run.doubts.push_back(
        fmt::format("Statements with only {} of production's time do the same work here. `{}` {}.",
                    format_share(fidelity->reproduced_share), shortened(largest->sql, 60),
                    largest->difference));
  }
  run.fidelity = std::move(fidelity);
}

void hold_to_production(const Run& run, std::vector<Proposal>& proposals) {
  if (!run.fidelity) return;
  for (Proposal& proposal : proposals) {
    std::string risk;
    const auto is_unsafe = [&](const Option& option) {
      return std::ranges::any_of(steps_in<DropIndex>(option.change), [&](const DropIndex& drop) {
        const std::string why = risk_in(drop, option, run);
        if (!why.empty()) risk = why;
        return !why.empty();
      });
    };
    const Statement* unlike = unlike_in(proposal, run);
    if (std::erase_if(proposal.options, is_unsafe) > 0 && proposal.options.empty()) {
      proposal.finding.caveats.push_back(fmt::format("Nothing was tried: {}.", risk));
    } else if (unlike) {
      proposal.finding.caveats.push_back(
          fmt::format("Nothing was tried, and this may not hold in production: the statement {}.",
                      unlike->unlike_production));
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
    finding.caveats.insert(
        finding.caveats.begin(),
        scale == 1 ? "Verified on a stand-in, whose rows are made up in production's shape."
                   : fmt::format("Verified on a stand-in, with made-up rows and {} times as many "
                                 "as production. Sizes "
                                 "and build times are the stand-in's.",
                                 format_number(scale)));
  }
}

}  // namespace headroom::advisors
