#include "trials/gate/blocks.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "sql/tokens.h"
#include "trials/gate/downtime.h"

namespace headroom::gate {
namespace {

// Returns whether `ms` is a projection: without rows here and there, it is only the time here.
bool add_projection(const TableUses& uses, const Block& block, double ms, Finding& finding) {
  if (!uses.contains(block.grows_with)) return false;
  const double rows = uses.at(block.grows_with).rows;
  const std::optional<double> wanted = uses.at(block.grows_with).production_rows;
  if (!wanted || rows == 0) {
    finding.caveats.emplace_back(rows == 0
                                     ? "The table is empty here, so no stall can be projected."
                                     : "Give --rows to project the stall to production.");
    return false;
  }
  finding.evidence.push_back(fmt::format(
      "Projection, not a measurement: with {} rows in {} in place of {}, the stall would be about "
      "{}, if the time grows in proportion on a machine like this one.",
      format_number(*wanted), block.grows_with.label(), format_number(rows), format_ms(ms)));
  return true;
}

Finding finding_of(const Block& block, const std::vector<MigrationStep>& steps) {
  const MigrationStep& step = steps[block.step];
  Finding finding = finding_at(step, kMigrationBlocks, {About::table, block.locked.label()},
                               fmt::format("it {} while holding {}.", block.work, block.lock));
  finding.lock = block.lock;
  if (block.locked_at != block.step) {
    finding.evidence.push_back(
        fmt::format("The lock was taken at {}, and is held until the transaction ends.",
                    place_of(steps[block.locked_at])));
  }
  const auto work = std::ranges::find(step.work, block.grows_with, &TableWork::table);
  finding.evidence.push_back(fmt::format("Without load it read {} of {} in {}.",
                                         format_count(std::llround(work->rows_read), "row"),
                                         block.grows_with.label(), format_ms(step.ms)));
  if (step.stall_ms) {
    finding.evidence.push_back(
        fmt::format("Under load it took {}, and the load was stalled for {}.",
                    format_ms(*step.loaded_ms), format_ms(*step.stall_ms)));
  }
  return finding;
}

Finding finding_of(const Stall& stall, const MigrationStep& step, const GateLimits& limits) {
  const auto lock = std::ranges::max_element(step.locks, {}, &HeldLock::shuts_out);
  Finding finding = finding_at(
      step, kMigrationBlocks,
      lock == step.locks.end() ? Subject{About::load, "the load"}
                               : Subject{About::table, lock->table.label()},
      fmt::format("the load was stalled for {} while it {}. The limit is {}.", format_ms(stall.ms),
                  stall.waited_for_lock ? "waited for a lock" : "ran", format_ms(limits.stall_ms)));
  finding.evidence.emplace_back("A second run passed the limit too.");
  return finding;
}

// Numbered files without marks may be sqlx's or tern's, which hold each lock to the file's end.
void remark_on_wrapping(const CheckContext& context, std::vector<MigrationStep> steps,
                        const TableUses& uses) {
  const Convention* tool = context.request.migration.convention;
  if (tool != &conventions().front()) return;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const std::vector<Token> tokens = scan(steps[at].sql, steps[at].dialect);
    if (controls_transaction(steps[at].sql, steps[at].dialect) ||
        has_word(tokens, {"concurrently"}) || std::ranges::any_of(steps[at].work, [](auto& work) {
          return work.largest_batch.has_value();
        })) {
      return;
    }
    if (at == 0 || steps[at].file != steps[at - 1].file) continue;
    steps[at].transaction = steps[at - 1].transaction;
    for (const HeldLock& lock : steps[at - 1].locks) {
      if (std::ranges::count(steps[at].locks, lock) == 0) steps[at].locks.push_back(lock);
    }
  }
  const Blocking wrapped =
      find_blocks(steps, uses, context.baseline.catalog, context.request.limits);
  if (wrapped.blocks.empty() || !syntax_of(steps.front().dialect).atomic_queries) return;
  context.gate.remarks.push_back(
      fmt::format("{} would block if its file ran in one transaction. If your tool does that, give "
                  "--convention or --single-transaction.",
                  place_of(steps[wrapped.blocks.front().step])));
}

void add_gaps(const CheckContext& context, const Rehearsal& rehearsal) {
  std::vector<NotChecked>& gaps = context.report.not_checked;
  if (!rehearsal.traced) {
    gaps.push_back({kMigrationBlocks,
                    fmt::format("Locks, rewrites and scans are not traced on {}. Only the stall on "
                                "this store is judged, and a larger store may stall for longer.",
                                context.baseline.server.engine)});
  }
  for (const MigrationStep& step : rehearsal.quiet.steps) {
    if (!step.unseen.empty()) {
      gaps.push_back({kMigrationBlocks,
                      fmt::format("Of {}, we could not see {}.", place_of(step), step.unseen)});
    }
  }
}

}  // namespace

TableUses uses_in_production(const CheckContext& context) {
  const Request& request = context.request;
  TableUses uses = table_uses(context.baseline, request.limits, request.production_rows);
  std::vector<std::string> names;
  for (const auto& [table, use] : uses) names.push_back(table.label());
  for (const ProductionRows& given : request.production_rows) {
    const auto is_named = [&](const auto& entry) { return given.names(entry.first); };
    if (given.table.empty() || std::ranges::any_of(uses, is_named)) continue;
    throw InputError(fmt::format("--rows: the store has no table '{}'.{}", given.table,
                                 suggestion(given.table, names)));
  }
  return uses;
}

void report_blocks(const CheckContext& context, const Rehearsal& rehearsal, const TableUses& uses) {
  const std::vector<MigrationStep>& steps = rehearsal.quiet.steps;
  std::map<std::size_t, Finding> findings;
  const std::vector<double> step_ms = projected_ms_of(steps, uses);
  std::map<int, double> projected;  // by transaction
  for (const Block& block : rehearsal.blocking.blocks) {
    Finding& finding = findings[block.step] = finding_of(block, steps);
    if (add_projection(uses, block, step_ms[block.step], finding)) {
      const double sum = projected[steps[block.step].transaction] += step_ms[block.step];
      context.gate.projected_stall_ms = std::max(context.gate.projected_stall_ms.value_or(0), sum);
    }
  }
  for (const Stall& stall : rehearsal.stalls) {
    findings[stall.step] = finding_of(stall, steps[stall.step], context.request.limits);
  }
  if (!findings.empty() && rehearsal.loaded) offer_safe_forms(context, rehearsal, uses, findings);
  for (auto& [step, finding] : findings) context.report.findings.push_back(std::move(finding));
  std::ranges::copy(rehearsal.blocking.remarks, std::back_inserter(context.gate.remarks));
  if (rehearsal.blocking.blocks.empty()) remark_on_wrapping(context, steps, uses);
  add_gaps(context, rehearsal);
}

}  // namespace headroom::gate
