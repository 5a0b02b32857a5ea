#include "advisors/account/proportion.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "advisors/account/by_tables.h"
#include "advisors/account/small_faults.h"
#include "advisors/timing.h"
#include "base/units.h"
#include "model/accesses.h"
#include "model/limits.h"
#include "model/server/live.h"
#include "model/traits.h"
#include "sql/kinds.h"

namespace headroom::advisors {
namespace {

using Kind = Proportion::Kind;

constexpr double kSmallSum = 1000;  // rows that any call may add up
constexpr double kNoisyMs = 10;

std::string rows_text(double rows) {
  if (rows <= 0) return "no row";
  if (rows < 0.95) return "at most a row";
  return format_count(static_cast<std::uint64_t>(std::llround(rows)), "row");
}

std::string result_of(Tokens tokens, const Effort& effort) {
  return (is_write(tokens) ? "to change " : "to return ") + rows_text(effort.rows);
}

// Without a second measure, a busy machine can make any statement look slow.
bool has_one_measure(const Statement& statement, const Effort& effort) {
  return statement.latency_ms.empty() && !effort.plan;
}

// Within what any call may take, yet on an idle server far slower than a sound one is.
bool is_slowish(const Statement& statement, const Effort& effort, const Allowance& allowed) {
  constexpr double kSoundMs = 0.6;
  constexpr double kMsForATable = 0.1;
  const auto tables = static_cast<double>(statement.shape ? statement.shape->accesses.size() : 1);
  return effort.plan && effort.plan->ms &&
         effort.undisturbed_ms - statement.planning_ms >
             allowed.ms - allowed.free_ms + kSoundMs + kMsForATable * tables;
}

bool runs_inside(const Statement& nested, const Statement& caller) {
  const auto is_shared = [&](const std::string& operation) {
    return std::ranges::count(caller.operations, operation) > 0;
  };
  return nested.nested && !caller.nested &&
         (nested.operations.empty() || std::ranges::any_of(nested.operations, is_shared));
}

class Assessor {
 public:
  explicit Assessor(const Run& run)
      : run_(run), total_ms_(run.total_ms()), rows_read_(run), all_(run.statements.size()) {
    for (std::size_t at = 0; at < all_.size(); ++at) {
      if (run.statements[at].nested) nested_.push_back(at);
    }
  }

  std::vector<Proportion> all() && {
    // What a caller may take depends on what runs inside it.
    for (const std::size_t at : nested_) all_[at] = judge(run_.statements[at]);
    for (std::size_t at = 0; at < all_.size(); ++at) {
      if (!run_.statements[at].nested) all_[at] = judge(run_.statements[at]);
    }
    for (std::size_t at = 0; at < all_.size(); ++at)
      all_[at].time_share = std::min(1.0, ratio(run_.statements[at].total_ms(), total_ms_));
    excuse_the_small(all_, run_);
    return std::move(all_);
  }

 private:
  // A write can fire triggers, and a call can be to the user's function.
  bool may_nest(const Statement& statement) const {
    const std::optional<Shape>& shape = statement.shape;
    if (statement.nested) return false;
    if (!shape || shape->accesses.empty() || writes(shape)) return true;
    return std::ranges::any_of(run_.catalog.functions, [&](const Definition& function) {
      return std::ranges::count(shape->functions, function.name.name) > 0;
    });
  }

  Proportion judge(const Statement& statement) const {
    const std::vector<Token> tokens = scan(statement.sql, run_.server.dialect);
    Proportion result{.effort = effort_of(statement)};
    // The server counts only the last part's rows, and not those that a WITH clause writes.
    if (token_at(tokens, 0).is("with") && is_write(tokens)) {
      const Effort& effort = result.effort;
      result.effort.rows = std::max(
          effort.rows, effort.plan ? effort.plan->rows_written : rows_written_by(statement, run_));
    }
    std::tie(result.kind, result.reason) = without_counts(statement, tokens);
    if (!result.reason.empty()) return result;
    std::tie(result.kind, result.reason) = by_work(statement, tokens, result.effort);
    if (result.kind == Kind::fair && !result.effort.plan) by_rows_read(statement, tokens, result);
    if (result.kind == Kind::excessive || result.kind == Kind::fair)
      result.inner = inner_of(statement, result.effort);
    if (result.inner && result.kind == Kind::fair) {
      result.kind = Kind::excessive;
      result.reason += ", and most of its time goes to a statement that runs inside it";
    }
    if (result.kind == Kind::fair) doubt(statement, tokens, result);
    return result;
  }

  // An empty reason leaves the decision to the counts.
  std::pair<Kind, std::string> without_counts(const Statement& statement, Tokens tokens) const {
    if (!statement.unlike_production.empty()) return {Kind::unknown, statement.unlike_production};
    if (statement.failed_ms.sum() > statement.work.server_ms) {
      const std::uint64_t refused = count_of(statement.errors, FailureKind::other);
      if (2 * refused < total_of(statement.errors))
        return {Kind::failing, "spends most of its time on tries that fail"};
      return {Kind::unknown, statement.logged ? "fails in the replay, though not in the log"
                                              : "is refused by the server"};
    }
    if (statement.calls == 0) {
      return {Kind::unknown,
              statement.longest_ms ? "did not finish during the watch" : "never ran"};
    }
    if (is_sleep(tokens)) return {Kind::fair, "only sleeps"};
    if (is_control(tokens)) return {Kind::fair, "does no work of its own on the store"};
    if (!statement.counted && statement.work.buffers <= 0) return by_time_alone(statement, tokens);
    return {Kind::unknown, ""};
  }

  std::pair<Kind, std::string> by_time_alone(const Statement& statement, Tokens tokens) const {
    const double ms = ratio(statement.work.server_ms, statement.calls);
    if (!run_.live || ms < limits::kSlowCallMs || !is_query(tokens) || waits_for_locks(statement) ||
        (adds_up(tokens) && is_rare(statement, run_))) {
      return {Kind::unknown, "was not counted by the server"};
    }
    return {
        Kind::excessive,
        fmt::format("takes {} a call, and the server keeps no count of its work", format_ms(ms))};
  }

  std::pair<Kind, std::string> by_work(const Statement& statement, Tokens tokens,
                                       const Effort& effort) const {
    const bool rare = is_rare(statement, run_);
    const double summed = effort.plan ? effort.plan->rows_summed : 0;
    const double needed = effort.rows + (rare ? summed : std::min(summed, kSmallSum));
    Allowance allowed = allowance_for(statement, effort, needed, run_);
    add_nested(statement, effort, allowed);
    const std::string result = result_of(tokens, effort);
    const std::string buffers =
        fmt::format("{} {}", format_number(std::round(effort.buffers)), run_.server.work_unit);

    const bool sums_too_many =
        summed > 2 * needed + Allowance::kFreeRows && summed > 10 * effort.rows;
    const bool handles_too_many =
        sums_too_many || (effort.plan && effort.plan->rows_handled > allowed.rows_handled);
    const bool touches_too_much = effort.buffers > allowed.buffers;
    const bool is_slow = effort.undisturbed_ms >
                         allowed.ms + (has_one_measure(statement, effort) ? kNoisyMs / 4 : 0);
    const std::string takes_long = fmt::format("takes {} {}, far longer than its {} explain",
                                               format_ms(effort.ms), result, buffers);
    if (!handles_too_many && !touches_too_much && !is_slow) {
      if (is_slowish(statement, effort, allowed)) return {Kind::unknown, takes_long};
      return {Kind::fair, fmt::format("takes {} {}", buffers, result)};
    }

    // An expression in a function starts with any word.
    if (!statement.nested && !is_query(tokens) && !token_at(tokens, 0).is("do"))
      return {Kind::unknown, "is not a query, so its work cannot be compared with a result"};
    if (rare && !effort.plan && adds_up(tokens)) return rare_sum(statement, buffers);
    if (handles_too_many && 2 * summed >= effort.plan->rows_handled) {
      return {Kind::excessive,
              fmt::format("adds up {} again in every call, {}", rows_text(summed), result)};
    }
    if (handles_too_many && !traits_of(run_.server.dialect).work_in_rows) {
      return {Kind::excessive, fmt::format("handles {} and {} {}",
                                           rows_text(effort.plan->rows_handled), buffers, result)};
    }
    if (handles_too_many || touches_too_much)
      return {Kind::excessive, fmt::format("takes {} {}", buffers, result)};
    if (!(effort.plan && effort.plan->ms) && waits_for_locks(statement))
      return {Kind::waiting, "mostly waits for locks"};
    return {effort.ms < sure_ms(statement, effort) ? Kind::unknown : Kind::excessive, takes_long};
  }

  // The time from which a call that no count explains is a fault, and not only a doubt.
  double sure_ms(const Statement& statement, const Effort& effort) const {
    // A rare one may compute what it was asked to, such as a password's hash.
    constexpr double kLongMs = 500;
    if (is_rare(statement, run_)) return kLongMs;
    // A sample's time includes the commit, and long calls are the likeliest to be sampled.
    if (!statement.counted) return limits::kSlowCallMs;
    return has_one_measure(statement, effort) ? kNoisyMs : 0;
  }

  // Few buffers can hold many rows. A statement that runs many times in each transaction does not
  // get, in each turn, the rows that are free for a call.
  void by_rows_read(const Statement& statement, Tokens tokens, Proportion& result) const {
    constexpr double kFewRows = 100;
    const double read = rows_read_.by(statement);
    const double turns = ratio(weighted_calls(statement), transactions_in(run_));
    const double share = statement.nested ? 1 / std::max(1.0, turns) : 1;
    const double summed = adds_up(tokens) ? std::min(read, share * kSmallSum) : 0;
    const double needed = result.effort.rows + summed;
    const double allowed = allowance_for(statement, result.effort, needed, run_).rows_handled -
                           (1 - share) * Allowance::kFreeRows;
    if (read <= std::max(kFewRows, allowed)) return;
    if (is_rare(statement, run_) && adds_up(tokens)) {
      std::tie(result.kind, result.reason) = rare_sum(statement, "about " + rows_text(read));
      return;
    }
    result.kind = Kind::excessive;
    result.reason =
        fmt::format("reads about {} {}", rows_text(read), result_of(tokens, result.effort));
  }

  std::pair<Kind, std::string> rare_sum(const Statement& statement,
                                        const std::string& buffers) const {
    if (is_rare_roll_up(statement, run_))
      return {Kind::fair, "runs seldom, and adds up every row that it reads"};
    return {Kind::unknown,
            fmt::format("adds up rows from {}, and we could not see whether it needs them all",
                        buffers)};
  }

  // A caller is allowed what its nested statements write, and a few lookups for each row of that.
  void add_nested(const Statement& caller, const Effort& effort, Allowance& allowed) const {
    constexpr double kLookupsForARow = 4;
    if (!may_nest(caller)) return;
    double rows = std::max(1.0, effort.rows);
    for (const std::size_t at : nested_) {
      const Statement& nested = run_.statements[at];
      if (runs_inside(nested, caller) && writes(nested.shape))
        rows += ratio(nested.work.rows, caller.calls);
    }
    for (const std::size_t at : nested_) {
      const Statement& nested = run_.statements[at];
      if (!runs_inside(nested, caller) || all_[at].kind != Kind::fair) continue;
      const double calls = std::min(ratio(nested.calls, caller.calls), kLookupsForARow * rows);
      // A loop does not get, in each turn, what is free for a call.
      constexpr double kMsToCall = 0.05;
      const Effort& each = all_[at].effort;
      // The rows that it reads are of use only as far as the caller has a result for them.
      constexpr double kReadForARow = 20;
      const double useful =
          writes(nested.shape) ? each.rows : std::min(each.rows, ratio(kReadForARow * rows, calls));
      const Allowance its = allowance_for(nested, each, useful, run_);
      const double once = std::min(calls, 1.0);
      allowed.buffers += std::min(
          calls * each.buffers, once * its.free_buffers + calls * (its.buffers - its.free_buffers));
      // Time is earned by work on the store. A view of the server's state does work that no count
      // sees.
      const bool uses_store = !nested.shape || !nested.shape->accesses.empty();
      const double earned = uses_store ? calls * std::min(each.ms, its.ms - its.free_ms) : 0;
      const double free = std::min(calls * each.ms - earned, once * its.free_ms);
      allowed.ms += calls * kMsToCall + earned + free;
      allowed.free_ms += free;
    }
  }

  std::optional<std::size_t> inner_of(const Statement& caller, const Effort& effort) const {
    constexpr double kMuch = 0.4;
    constexpr double kSlack = 1.1;
    // Its own plan shows enough rows to explain it.
    const bool is_own = effort.plan && effort.plan->rows_handled > effort.buffers + kSmallSum;
    if (!may_nest(caller) || is_own) return std::nullopt;
    std::optional<std::size_t> best;
    for (const std::size_t at : nested_) {
      const Work& work = run_.statements[at].work;
      const bool explains = work.server_ms >= kMuch * caller.work.server_ms &&
                            work.server_ms <= kSlack * caller.work.server_ms &&
                            work.buffers <= kSlack * caller.work.buffers + 1;
      if (all_[at].kind == Kind::excessive && runs_inside(run_.statements[at], caller) &&
          explains && (!best || work.server_ms > run_.statements[*best].work.server_ms)) {
        best = at;
      }
    }
    return best;
  }

  bool waits_for_locks(const Statement& statement) const {
    constexpr double kMuchWaiting = 0.25;
    const auto locks = [](const Access& access) {
      return access.locks_rows || access.write != Write::none;
    };
    const bool may_wait =
        !statement.shape || statement.shape->accesses.empty() ||
        std::ranges::any_of(statement.shape->accesses, locks) ||
        std::ranges::count(run_.activity.blockings, statement.sql, &Blocking::waiter_sql) > 0;
    return may_wait && wait_share(run_.activity, WaitKind::lock) >= kMuchWaiting;
  }

  // What keeps fair counts from settling the matter.
  void doubt(const Statement& statement, Tokens tokens, Proportion& result) const {
    const Effort& effort = result.effort;
    const auto settle = [&](Kind kind, std::string reason) {
      result.kind = kind;
      result.reason = std::move(reason);
    };
    if (!statement.counted) {
      settle(Kind::unknown, "was only sampled, so its work is not known");
    } else if (is_far_slower_in_log(statement)) {
      settle(Kind::unknown,
             fmt::format("took {} in the log, but {} on this store",
                         format_ms(*statement.logged->mean_ms), format_ms(effort.ms)));
    } else if (effort.ms > 3 * effort.undisturbed_ms && waits_for_locks(statement)) {
      settle(Kind::waiting, "mostly waits for locks");
    } else if (is_quick_only_at_rest(statement, effort)) {
      settle(Kind::unknown,
             fmt::format("takes {} under the load and {} without it, and reads the server's own "
                         "state, of which no work is counted",
                         format_ms(effort.ms), format_ms(effort.undisturbed_ms)));
    } else if (!is_rare(statement, run_) &&
               !token_at(tokens, 0).is_any({"insert", "delete", "copy"}) &&
               takes_much_of_a_table(statement, run_)) {
      settle(Kind::unknown,
             fmt::format("{} {} in every call, and only its client knows whether it needs them",
                         is_write(tokens) ? "changes" : "returns", rows_text(effort.rows)));
    } else if (!is_rare(statement, run_) && may_rewrite_in_vain(statement, tokens, run_)) {
      settle(Kind::unknown, fmt::format("updates {} in every call, the same ones again and again, "
                                        "and we cannot tell whether they need it",
                                        rows_text(effort.rows)));
    } else if (const Table* table = replaced_by(statement)) {
      settle(Kind::unknown,
             fmt::format("deletes many rows of {} and inserts as many in every call, "
                         "and we cannot tell whether they differ",
                         table->name.label()));
    }
  }

  // A plan is taken without the load, when the server has few locks and sessions to list.
  bool is_quick_only_at_rest(const Statement& statement, const Effort& effort) const {
    constexpr double kQuickMs = 2;
    if (effort.ms < std::max(kQuickMs, 2 * effort.undisturbed_ms)) return false;
    const auto reads_state = [&](const Statement& one) {
      return reads_server_state(scan(one.sql, run_.server.dialect));
    };
    const auto explains = [&](std::size_t at) {
      const Statement& nested = run_.statements[at];
      return runs_inside(nested, statement) &&
             2 * nested.work.server_ms >= statement.work.server_ms && reads_state(nested);
    };
    return reads_state(statement) ||
           (may_nest(statement) && std::ranges::any_of(nested_, explains));
  }

  // Null unless what runs inside the statement replaces a collection whole.
  const Table* replaced_by(const Statement& caller) const {
    if (!may_nest(caller) || is_rare(caller, run_)) return nullptr;
    std::vector<const Statement*> inside;
    for (const std::size_t at : nested_) {
      const Statement& nested = run_.statements[at];
      if (runs_inside(nested, caller) && nested.work.buffers <= caller.work.buffers)
        inside.push_back(&nested);
    }
    return table_replaced(caller, inside, run_);
  }

  const Run& run_;
  double total_ms_;
  RowsRead rows_read_;
  std::vector<Proportion> all_;
  std::vector<std::size_t> nested_;
};

}  // namespace

std::vector<Proportion> proportions_of(const Run& run) { return Assessor(run).all(); }

std::vector<const Statement*> out_of_proportion(const Run& run) {
  const std::vector<Proportion> proportions = proportions_of(run);
  std::vector<const Statement*> found;
  for (std::size_t at = 0; at < proportions.size(); ++at) {
    const Proportion& one = proportions[at];
    const bool may_be =
        one.kind == Kind::excessive || (one.kind == Kind::unknown && one.effort.plan);
    if (may_be && one.time_share >= limits::kWarningShare) found.push_back(&run.statements[at]);
  }
  return found;
}

}  // namespace headroom::advisors
