#include <bit>

#include <fmt/core.h>

#include "advisors/account/proportion.h"
#include "advisors/indexes/facts.h"
#include "advisors/indexes/needs.h"
#include "advisors/planner/estimates.h"
#include "advisors/rewrites/proposal.h"
#include "advisors/rules.h"
#include "advisors/usage.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "sql/abridge.h"

namespace headroom::advisors {
namespace {

Proposal aimed_at(const std::vector<const Statement*>& statements, const Run& run) {
  Proposal proposal{
      .finding = {.severity = Severity::warning}, .aim = indexes::aim_at(statements), .relief = 0};
  proposal.aim.per_statement = true;
  for (const Statement* statement : statements) {
    proposal.finding.evidence.push_back(cost_sentence(run, *statement));
    proposal.load_share =
        std::min(1.0, proposal.load_share + ratio(statement->total_ms(), run.total_ms()));
  }
  return proposal;
}

// One setting serves all the statements that `is_misled`, so they share a proposal.
template <class Test>
std::optional<Proposal> setting_for(std::vector<const Statement*> statements, const Test& is_misled,
                                    const SetStoreSetting& setting, std::string_view fault,
                                    const Run& run) {
  std::erase_if(statements, [&](const Statement* one) { return !one->plan || !is_misled(*one); });
  if (statements.empty()) return std::nullopt;
  Proposal proposal = aimed_at(statements, run);
  proposal.finding.subject = {About::setting, setting.name};
  proposal.finding.summary = fmt::format("{} {}.", cited(*statements.front()), fault);
  proposal.options = {
      {.action = fmt::format("Set {} to {} for this database.", setting.name, setting.value),
       .change = {setting}}};
  proposal.finding.action = proposal.options.front().action;
  proposal.finding.caveats = {
      "It holds for new sessions, so have the scheduler reconnect. To spare other clients, set it "
      "with ALTER ROLE for the scheduler's role instead."};
  return proposal;
}

bool is_hurt_by_generic_plan(const Statement& statement) {
  constexpr double kFewBuffersMore = 20;
  const PlanNode& plan = *statement.plan;
  return plan.custom_work && plan.work() > 2 * *plan.custom_work + kFewBuffersMore;
}

SetStoreSetting more_work_memory(const std::vector<const Statement*>& statements) {
  // Rows take about three times the room in memory that they take in a temporary file.
  constexpr double kRoomInMemory = 4;
  constexpr double kMostMegabytes = 256;
  double megabytes = 16;
  for (const Statement* one : statements)
    megabytes =
        std::max(megabytes, kRoomInMemory * ratio(one->work.temp_bytes, one->calls) / (1 << 20));
  return {"work_mem",
          fmt::format("{}MB",
                      std::bit_ceil(static_cast<unsigned>(std::min(megabytes, kMostMegabytes)))),
          "Each sort and hash of every session may take that much memory at once."};
}

void add_settings(const std::vector<const Statement*>& costly, const Run& run,
                  std::vector<Proposal>& proposals) {
  if (auto custom = setting_for(
          costly, is_hurt_by_generic_plan, {"plan_cache_mode", "force_custom_plan"},
          "runs with a cached generic plan, which does far more work than one made for its values",
          run)) {
    custom->finding.caveats.emplace_back("Every prepared statement is then planned at each call.");
    proposals.push_back(std::move(*custom));
  }
  for (auto proposal :
       {setting_for(
            costly, [](const Statement& one) { return one.plan->compiled; }, {"jit", "off"},
            "is compiled anew at every call, because the planner expects it to be far more "
            "expensive",
            run),
        setting_for(
            costly, [](const Statement& one) { return one.work.temp_bytes > 0; },
            more_work_memory(costly), "spills its sorts or hashes to temporary files", run)}) {
    if (!proposal) continue;
    proposal->aim.metric = Metric::server_time;
    proposals.push_back(std::move(*proposal));
  }
}

std::size_t tables_joined(const Statement& statement) {
  return statement.shape ? statement.shape->accesses.size() : 0;
}

bool scans_past_an_index(const Statement& statement, const Catalog& catalog) {
  const auto readings = indexes::readings_of(statement, catalog);
  return readings && std::ranges::any_of(*readings, [&](const indexes::Reading& reading) {
           const auto fits = [&](const Index* index) {
             return index->valid && !index->keys.empty() &&
                    std::ranges::any_of(reading.access->filters, [&](const Filter& filter) {
                      return filter.comparison != Comparison::other &&
                             indexes::has_key({index->keys.front()}, indexes::key_of(filter));
                    });
           };
           return reading.whole && !indexes::is_tiny(*reading.table) &&
                  (reading.filters_out() || reading.is_dropped_later()) &&
                  std::ranges::any_of(catalog.indexes_on(reading.table->name), fits);
         });
}

// These bear on every plan in the store, also on those that this load does not have.
void add_guessed_settings(const std::vector<const Statement*>& costly, const Run& run,
                          std::vector<Proposal>& proposals) {
  constexpr std::size_t kDefaultJoinLimit = 8;
  constexpr std::size_t kMostJoined = 16;
  constexpr const char* kRisk =
      "It can change the plan of any statement, also of one outside this load.";
  std::size_t tables = 0;
  for (const Statement* one : costly) tables = std::clamp(tables_joined(*one), tables, kMostJoined);
  for (auto proposal :
       {setting_for(
            costly, [](const Statement& one) { return tables_joined(one) > kDefaultJoinLimit; },
            {"join_collapse_limit", std::to_string(tables), kRisk},
            "joins more tables than the planner will reorder, so it keeps a poor order", run),
        setting_for(
            costly, [&](const Statement& one) { return scans_past_an_index(one, run.catalog); },
            {"random_page_cost", "1.1", kRisk},
            "scans a table although an index fits, because the planner reckons with a slow disk",
            run)}) {
    if (!proposal) continue;
    proposal->is_a_guess = true;
    proposals.push_back(std::move(*proposal));
  }
}

void add_estimates(const Statement& statement, const Run& run, std::vector<Proposal>& proposals) {
  if (!statement.plan) return;
  Proposal proposal = aimed_at({&statement}, run);
  proposal.options = better_estimates(*statement.plan, run.catalog, proposal.finding.evidence);
  if (proposal.options.empty()) return;
  proposal.is_a_guess = true;
  proposal.finding.summary =
      fmt::format("{} has a poor plan, because the planner misjudges how many rows it will find.",
                  cited(statement));
  proposal.finding.subject = {About::statement, label_of(statement)};
  proposals.push_back(std::move(proposal));
}

Advice misled_planner(const Run& run) {
  const std::vector<const Statement*> costly = out_of_proportion(run);
  const bool has_settings = traits_of(run.server.dialect).planner_settings;
  Advice advice;
  if (has_settings) {
    add_settings(costly, run, advice.proposals);
    add_guessed_settings(costly, run, advice.proposals);
  }
  for (const Statement* statement : costly) {
    if (has_settings) add_estimates(*statement, run, advice.proposals);
    if (auto hinted = rewrites::propose_forms({rewrites::without_hints}, *statement, run)) {
      hinted->finding.summary = fmt::format(
          "{} has an index hint, which can force the planner to scan.", cited(*statement));
      advice.proposals.push_back(std::move(*hinted));
    }
  }
  return advice;
}

}  // namespace

const Rule kMisledPlanner{.id = "misled-planner",
                          .needs = {Evidence::statements, Evidence::plans},
                          .in_run = misled_planner};

}  // namespace headroom::advisors
