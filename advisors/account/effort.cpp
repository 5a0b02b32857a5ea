#include "advisors/account/effort.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/core.h>

#include "advisors/timing.h"
#include "base/text.h"
#include "base/units.h"
#include "model/server/live.h"
#include "model/traits.h"
#include "sql/kinds.h"

namespace headroom::advisors {
namespace {

constexpr double kRowSlack = 10;  // times the rows that the result needs

// Its last child gives it the rows; those before are subqueries.
double rows_written_in(const PlanNode& step) {
  const bool writes = step.operation == "Insert" || step.operation == "Update" ||
                      step.operation == "Delete" || step.operation == "Merge";
  if (!writes || step.children.empty()) return 0;
  return step.rows > 0 ? step.rows_out() : step.children.back().rows_out();
}

std::optional<PlanEffort> plan_effort(const Statement& statement, double buffers) {
  constexpr double kTypical = 0.25;  // of the average call's buffers
  constexpr double kFewBuffers = 25;
  if (!statement.plan || statement.plan->loops <= 0) return std::nullopt;
  const PlanNode& plan = *statement.plan;
  if (plan.buffers + kFewBuffers < kTypical * buffers) return std::nullopt;
  double scanned = 0;
  PlanEffort effort{.ms = plan.ms};
  for (const PlanNode* step : steps_of(plan)) {
    if (step->children.empty()) scanned += step->rows_met();
    effort.rows_handled = std::max({effort.rows_handled, scanned, step->rows_met()});
    effort.rows_written += rows_written_in(*step);
    if (!step->adds_up) continue;
    for (const PlanNode& child : step->children) effort.rows_summed += child.rows_out();
  }
  // The plan is of the slowest call.
  const double scale = std::min(1.0, (buffers + kFewBuffers) / (plan.buffers + kFewBuffers));
  effort.rows_handled *= scale;
  effort.rows_summed *= scale;
  effort.rows_written *= scale;
  return effort;
}

// To find one row of the result in each table and, for a write, to change it.
double buffers_for_a_row(const Statement& statement, const Catalog& catalog, bool writes) {
  constexpr double kLookup = 4;  // down an index and into the table
  constexpr double kUnseenIndexes = 3;
  if (!statement.shape) return kLookup * (writes ? 2 + kUnseenIndexes : 1);
  double lookups = 0;
  for (const Access& access : statement.shape->accesses) {
    lookups += 1;
    if (access.write == Write::none) continue;
    const auto checks = std::ranges::count_if(catalog.foreign_keys, [&](const ForeignKey& key) {
      return key.table == access.table ||
             (key.parent == access.table && access.write == Write::remove);
    });
    lookups += static_cast<double>(std::ssize(catalog.indexes_on(access.table)) + checks);
  }
  return kLookup * std::max(1.0, lookups);
}

// The values in its lists, or the rows that it makes of an array, a series or a document.
double keys_given(const Statement& statement, Tokens tokens) {
  constexpr double kMostKeys = 2000;
  double listed = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].kind == Token::Kind::parameter && token_at(tokens, at - 1).is(",")) ++listed;
  }
  const auto makes_rows = [](const Token& token) {
    return token.is_any({"unnest", "generate_series", "json_to_recordset", "jsonb_to_recordset",
                         "json_array_elements_text", "jsonb_array_elements_text"});
  };
  double made = 0;
  if (statement.plan && std::ranges::any_of(tokens, makes_rows)) {
    for (const PlanNode* step : steps_of(*statement.plan)) {
      if (step->operation == "Function Scan" || step->operation == "ProjectSet")
        made = std::max(made, step->rows);
    }
  }
  return std::min(kMostKeys, std::max(listed, made));
}

// A statement's log includes that of its triggers.
bool writes_own_log(const Statement& statement, const Run& run) {
  const double bytes = statement.work.wal_bytes;
  return std::ranges::none_of(run.statements, [&](const Statement& other) {
    return other.nested && &other != &statement && other.work.wal_bytes <= bytes &&
           2 * other.work.wal_bytes > bytes;
  });
}

std::string name_of_step(const PlanNode& step) {
  std::string name = step.operation;
  if (!step.index.empty()) name += " using " + step.index;
  return step.table ? name + " on " + step.table->label() : name;
}

double own_buffers(const PlanNode& step) {
  double buffers = step.buffers;
  for (const PlanNode& child : step.children) buffers -= child.buffers;
  return buffers;
}

std::string rows_words(double rows) {
  return format_count(static_cast<std::uint64_t>(std::llround(rows)), "row");
}

}  // namespace

Effort effort_of(const Statement& statement) {
  Effort effort{.buffers = ratio(statement.work.buffers, statement.calls),
                .rows = ratio(statement.work.rows, statement.calls),
                .ms = ratio(statement.work.server_ms, statement.calls)};
  effort.plan = plan_effort(statement, effort.buffers);
  effort.undisturbed_ms = effort.ms;
  if (!statement.latency_ms.empty())
    effort.undisturbed_ms = std::min(effort.undisturbed_ms, statement.latency_ms.quantile(0.5));
  if (effort.plan && effort.plan->ms)
    effort.undisturbed_ms = std::min(effort.undisturbed_ms, *effort.plan->ms);
  effort.ms += statement.planning_ms;
  effort.undisturbed_ms += statement.planning_ms;
  return effort;
}

double weighted_calls(const Statement& statement) {
  return static_cast<double>(statement.calls) * statement.weight;
}

double transactions_in(const Run& run) {
  double transactions = run.live ? run.live->counts.commits.value_or(0) : 0;
  for (const Operation& operation : run.operations)
    transactions += static_cast<double>(operation.ok) * operation.weight;
  return transactions;
}

bool are_few(double calls, const Run& run) {
  constexpr double kTransactionsForACall = 15;
  return kTransactionsForACall * calls <= transactions_in(run);
}

bool is_rare(const Statement& statement, const Run& run) {
  constexpr double kLittleLoad = 0.02;  // of one processor
  const auto is_background = [&](const std::string& name) {
    const Operation* operation = run.find_operation(name);
    return operation && operation->background;
  };
  // A replay's weights stand for the whole log, however soon the replay was over.
  const auto logged = run.settings.find("log_seconds");
  const double seconds =
      logged == run.settings.end() ? run.load.seconds : std::stod(logged->second);
  return are_few(weighted_calls(statement), run) ||
         statement.total_ms() < kLittleLoad * seconds * 1000 ||
         (!statement.operations.empty() &&
          std::ranges::all_of(statement.operations, is_background));
}

bool is_rare_roll_up(const Statement& statement, const Run& run) {
  if (statement.calls == 0 || !is_rare(statement, run)) return false;
  // A scan can pass over index entries without counting them as rows.
  constexpr double kFewBuffers = 50;
  if (const Effort effort = effort_of(statement); effort.plan) {
    const double most = kRowSlack * effort.plan->rows_summed;
    return most > 0 && effort.plan->rows_handled <= most && effort.buffers <= kFewBuffers + most;
  }
  const auto takes_all = [](const Access& access) { return access.filters.empty(); };
  return statement.shape && !statement.shape->accesses.empty() &&
         std::ranges::all_of(statement.shape->accesses, takes_all) &&
         adds_up(scan(statement.sql, run.server.dialect));
}

bool is_far_slower_in_log(const Statement& statement) {
  constexpr double kFarSlower = 20;
  constexpr double kSlowMs = 20;
  const double logged_ms = statement.logged ? statement.logged->mean_ms.value_or(0) : 0;
  return logged_ms >=
         std::max(kSlowMs, kFarSlower * ratio(statement.work.server_ms, statement.calls));
}

Allowance allowance_for(const Statement& statement, const Effort& effort, double rows_needed,
                        const Run& run) {
  // What any call may take: a few small tables read whole, or a large value fetched.
  constexpr double kFreeBuffers = 100;
  constexpr double kFreeMs = 1;
  // Times the least that the result needs.
  constexpr double kBufferSlack = 5;
  // About ten times what a slow machine takes.
  constexpr double kMsToPlanATable = 0.5;
  constexpr double kMsForABuffer = 0.005;
  constexpr double kMsForARow = 0.005;
  constexpr double kMsForARead = 0.2;
  constexpr double kMsForALogByte = 2e-5;
  constexpr double kUnknownFlushMs = 10;
  constexpr double kLogBytesForABuffer = 400;  // a large value is stored in many small rows

  const Traits& engine = traits_of(run.server.dialect);
  const std::vector<Token> tokens = scan(statement.sql, run.server.dialect);
  const bool writes = is_write(tokens);
  const Work each = statement.work * ratio(1, statement.calls);
  const double rows = std::max(1.0, rows_needed);
  const auto tables = static_cast<double>(statement.shape ? statement.shape->accesses.size() : 1);

  Allowance allowed{.rows_handled = Allowance::kFreeRows + kRowSlack * rows,
                    .free_buffers = engine.work_in_rows ? Allowance::kFreeRows : kFreeBuffers,
                    .free_ms = kFreeMs + kMsToPlanATable * tables};
  allowed.buffers = allowed.free_buffers +
                    kBufferSlack * rows * buffers_for_a_row(statement, run.catalog, writes);
  // It must look up each key that it is asked about, also one that it does not find.
  constexpr double kBuffersForAKey = 6;
  allowed.buffers += kBuffersForAKey * keys_given(statement, tokens);
  if (token_at(tokens, 0).is("insert") && writes_own_log(statement, run))
    allowed.buffers += each.wal_bytes / kLogBytesForABuffer;
  allowed.ms = allowed.free_ms + kMsForABuffer * effort.buffers +
               kMsForARow * std::max(rows, effort.plan ? effort.plan->rows_handled : 0) +
               kMsForALogByte * each.wal_bytes +
               (each.io_ms > 0 ? each.io_ms : kMsForARead * each.buffers_read);
  if (engine.times_commits && writes)
    allowed.ms += flush_ms(run) > 0 ? 3 * flush_ms(run) : kUnknownFlushMs;
  return allowed;
}

std::optional<BusiestStep> busiest_step(const PlanNode& plan, const Server& server) {
  const std::vector<const PlanNode*> steps = steps_of(plan);
  // The deepest among equals: it is where the rows come from.
  const PlanNode& step = **std::max_element(
      steps.rbegin(), steps.rend(), [](const PlanNode* one, const PlanNode* other) {
        return own_buffers(*one) + one->rows_met() / kRowsInABuffer <
               own_buffers(*other) + other->rows_met() / kRowsInABuffer;
      });
  std::vector<std::string> figures;
  if (step.rows_met() >= 1) figures.push_back(rows_words(step.rows_met()));
  if (own_buffers(step) >= 1 && !traits_of(server.dialect).work_in_rows)
    figures.push_back(format_number(own_buffers(step)) + " " + server.work_unit);
  if (figures.empty()) return std::nullopt;
  std::string words = "handles " + joined(figures, " and ");
  if (step.loops > 1) words += fmt::format(" in {} loops", format_number(step.loops));
  if (step.rows_removed > 0) {
    words += fmt::format(", and throws {} of the rows away",
                         format_share(ratio(step.rows_removed, step.rows + step.rows_removed)));
  }
  return BusiestStep{name_of_step(step), std::move(words)};
}

}  // namespace headroom::advisors
