#include "trials/gate/blocks.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace headroom::gate {
namespace {

bool is_named(const Relation& table, const std::string& name) {
  return name == table.name || name == table.schema + "." + table.name;
}

// A table that the user did not name grows in step with the largest.
std::optional<double> production_rows(const Request& request, const TableUses& uses,
                                      const Relation& table) {
  double most_rows = 0;
  for (const auto& [name, use] : uses) most_rows = std::max(most_rows, use.rows);
  std::optional<double> rows;
  for (const ProductionRows& given : request.production_rows) {
    if (!given.table.empty() && is_named(table, given.table)) return given.rows;
    if (given.table.empty()) rows = given.rows * ratio(uses.at(table).rows, most_rows);
  }
  return rows;
}

// The work is taken to grow in proportion to the table. Sorts, and tables that outgrow the cache,
// grow faster.
std::optional<double> add_projection(const CheckContext& context, const TableUses& uses,
                                     const Block& block, const MigrationStep& step,
                                     Finding& finding) {
  if (!uses.contains(block.grows_with)) return std::nullopt;
  const double rows = uses.at(block.grows_with).rows;
  const std::optional<double> wanted = production_rows(context.request, uses, block.grows_with);
  if (!wanted || rows == 0) {
    finding.caveats.emplace_back(rows == 0
                                     ? "The table is empty here, so no stall can be projected."
                                     : "Give --rows to project the stall to production.");
    return std::nullopt;
  }
  const double ms = step.ms * *wanted / rows;
  finding.evidence.push_back(fmt::format(
      "Projection, not a measurement: with {} rows in {} in place of {}, the stall would be about "
      "{}, if the time grows in proportion on a machine like this one.",
      format_number(*wanted), block.grows_with.label(), format_number(rows), format_ms(ms)));
  return ms;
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
  TableUses uses = table_uses(context.baseline, context.request.limits);
  for (const ProductionRows& given : context.request.production_rows) {
    if (given.table.empty()) continue;
    std::vector<std::string> names;
    bool is_known = false;
    for (auto& [table, use] : uses) {
      names.push_back(table.label());
      if (!is_named(table, given.table)) continue;
      is_known = true;
      use.is_lookup = given.rows < context.request.limits.small_table;
    }
    if (is_known) continue;
    throw InputError(fmt::format("--rows: the store has no table '{}'.{}", given.table,
                                 suggestion(given.table, names)));
  }
  return uses;
}

void report_blocks(const CheckContext& context, const Rehearsal& rehearsal, const TableUses& uses) {
  const std::vector<MigrationStep>& steps = rehearsal.quiet.steps;
  std::map<std::size_t, Finding> findings;
  std::map<int, double> projected;  // by transaction
  for (const Block& block : rehearsal.blocking.blocks) {
    Finding& finding = findings[block.step] = finding_of(block, steps);
    if (const auto ms = add_projection(context, uses, block, steps[block.step], finding)) {
      const double sum = projected[steps[block.step].transaction] += *ms;
      context.gate.projected_stall_ms = std::max(context.gate.projected_stall_ms.value_or(0), sum);
    }
  }
  for (const Stall& stall : rehearsal.stalls) {
    findings[stall.step] = finding_of(stall, steps[stall.step], context.request.limits);
  }
  if (!findings.empty() && rehearsal.loaded) offer_safe_forms(context, rehearsal, uses, findings);
  for (auto& [step, finding] : findings) context.report.findings.push_back(std::move(finding));
  std::ranges::copy(rehearsal.blocking.remarks, std::back_inserter(context.gate.remarks));
  add_gaps(context, rehearsal);
}

}  // namespace headroom::gate
