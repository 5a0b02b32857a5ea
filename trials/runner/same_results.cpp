#include "trials/runner/same_results.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "db/require.h"
#include "sql/idiom.h"
#include "sql/kinds.h"
#include "sql/message.h"
#include "trials/runner/row_sums.h"

namespace headroom::trials {
namespace {

constexpr Duration kTimeToCompare = std::chrono::seconds(30);

struct Outcome {
  db::Result result;
  RowSums sums;  // where the call may write
};

bool is_sorted_query(Tokens tokens) { return find_outermost(tokens, {"order"}) < tokens.size(); }

// Rows that tie may come in any order, and a limit may take any of them. This leaves no tie.
std::string with_ties_broken(const std::string& sql, std::size_t columns, Dialect dialect) {
  const std::vector<Token> tokens = scan(sql, dialect);
  const std::size_t end = find_outermost(tokens, {"limit", "offset", "fetch", "for"});
  std::string order = is_sorted_query(tokens) ? "," : " ORDER BY";
  for (std::size_t column = 1; column <= columns; ++column)
    order += fmt::format(" {}{}", column, column < columns ? "," : " ");
  return std::string(text_of(Tokens(tokens).first(end))) + order +
         std::string(end < tokens.size() ? text_of(Tokens(tokens).subspan(end)) : "");
}

// What the clock, chance or a sequence fills in differs between any two runs. Takes out of `old`
// and `other` whatever `again`, a second run of the old form, shows to be of that kind.
void leave_out_unsteady(Outcome& old, Outcome& other, const Outcome& again) {
  for (const Summed& sum : unequal_sums(old.sums, again.sums)) {
    if (sum.of == Summed::Of::rows) continue;
    old.sums.erase(sum);
    other.sums.erase(sum);
  }
  std::vector<db::Row>& rows = old.result.rows;
  if (rows.empty() || rows.size() != again.result.rows.size()) return;
  std::vector<std::size_t> unsteady;
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    const auto value = [&](const db::Row& row) { return row[column]; };
    if (!std::ranges::equal(rows, again.result.rows, {}, value, value)) unsteady.push_back(column);
  }
  if (unsteady.size() == rows.front().size() && old.sums.empty()) return;  // nothing would be left
  for (Outcome* outcome : {&old, &other}) {
    for (db::Row& row : outcome->result.rows) {
      for (const std::size_t column : unsteady) {
        if (column < row.size()) row[column].reset();
      }
    }
  }
}

class FormComparison {
 public:
  FormComparison(db::Database& copy, const std::vector<Rewrite>& rewrites, const Catalog& catalog,
                 const std::stop_token& stop)
      : rewrites_(rewrites),
        functions_(function_sql(edits_of(rewrites)).after),
        catalog_(catalog),
        stop_(stop),
        repeats_(std::ranges::any_of(rewrites, &Rewrite::repeats)) {
    db::Connected connected =
        copy.connect({.statement_timeout = kTimeToCompare, .prepares = false});
    if (connected.failure) throw MeasureError("could not connect: " + connected.failure->message);
    session_ = std::move(connected.session);
  }

  Sameness of(const std::vector<SampleCall>& calls) {
    constexpr int kEnoughWrites = 3;
    const std::stop_callback cancel(stop_, [&] { session_->cancel(); });
    int telling = 0;
    std::string why_not = "no call of the load returned or changed a row on the copy";
    for (const SampleCall& call : calls) {
      if (Clock::now() > end_ || (may_write_ && telling == (repeats_ ? 1 : kEnoughWrites))) break;
      db::require(*session_, "compare a rewrite", std::string(idiom_of(catalog_.dialect).begin));
      const Sameness one = of(call);
      if (stop_.stop_requested()) throw Interrupted();
      db::require(*session_, "compare a rewrite", "ROLLBACK");
      if (one.kind == Sameness::Kind::differs)
        return {one.kind, fmt::format("It is not the same: {}.", one.words)};
      telling += one.kind == Sameness::Kind::same ? 1 : 0;
      if (!one.words.empty()) why_not = one.words;
    }
    if (telling == 0)
      return {.words = fmt::format("Its results could not be compared: {}.", why_not)};
    return {Sameness::Kind::same,
            repeats_ ? "Called until nothing is left, it leaves the same rows in every table as "
                       "the original."
                     : fmt::format("It gave the same results{} in {} with the load's own values.",
                                   may_write_ ? " and left the same rows" : "",
                                   format_count(telling, "call"))};
  }

 private:
  // Its words are a clause.
  Sameness of(const SampleCall& call) {
    const std::vector<Token> tokens = scan(call.sql, catalog_.dialect);
    const auto calls_function = [&](const Token& token) {
      return token.is_name() && std::ranges::any_of(catalog_.functions, [&](const Definition& one) {
               return one.name.name == token.value();
             });
    };
    may_write_ = is_write(tokens) || std::ranges::any_of(tokens, calls_function);
    const std::string sql = rewritten_call(call.sql, rewrites_);
    if (!is_query(tokens) || (sql == call.sql && functions_.empty())) return {};
    if (may_write_ && at_start_.empty()) at_start_ = row_sums_of(*session_, catalog_);

    Outcome old = outcome_of(call.sql, call, false);
    if (!old.result.ok())
      return {.words = "the original fails on the copy, with: " + shown_error(*old.result.failure)};
    Outcome other = outcome_of(sql, call, true);
    if (!other.result.ok() && other.result.failure->kind == FailureKind::timeout)
      return {.words = "that takes over " + format_ms(to_ms(kTimeToCompare))};
    if (!other.result.ok())
      return {Sameness::Kind::differs, "it fails with: " + shown_error(*other.result.failure)};

    const bool writes = may_write_ && old.sums != at_start_;
    const bool tells = writes || (!repeats_ && !old.result.rows.empty());
    const bool is_sorted = is_sorted_query(tokens);
    if (is_sorted && !is_sorted_query(scan(sql, catalog_.dialect)))
      return {Sameness::Kind::differs, "it does not sort its rows"};
    std::string difference = difference_between(old, other, is_sorted);
    if (!difference.empty()) {
      leave_out_unsteady(old, other, outcome_of(call.sql, call, false));
      difference = difference_between(old, other, is_sorted);
    }
    if (!difference.empty() && !writes && agree_without_ties(call, sql, old.result.columns.size()))
      difference.clear();
    if (!difference.empty()) return {Sameness::Kind::differs, difference};
    return {tells ? Sameness::Kind::same : Sameness::Kind::unknown};
  }

  bool agree_without_ties(const SampleCall& call, const std::string& sql, std::size_t columns) {
    const Outcome old =
        outcome_of(with_ties_broken(call.sql, columns, catalog_.dialect), call, false);
    const Outcome other = outcome_of(with_ties_broken(sql, columns, catalog_.dialect), call, true);
    return old.result.ok() && other.result.ok() && difference_between(old, other, true).empty();
  }

  std::string difference_between(const Outcome& old, const Outcome& other, bool is_sorted) const {
    if (const std::set<Summed> unequal = unequal_sums(old.sums, other.sums); !unequal.empty())
      return difference_in(*unequal.begin());
    if (repeats_) return "";
    if (old.result.row_count != other.result.row_count)
      return fmt::format("it gives {} where the original gives {}",
                         format_count(other.result.row_count, "row"), old.result.row_count);
    std::vector<db::Row> rows = old.result.rows;
    std::vector<db::Row> others = other.result.rows;
    if (rows == others) return "";
    std::ranges::sort(rows);
    std::ranges::sort(others);
    return rows != others ? "it returns other values"
           : is_sorted    ? "it returns its rows in another order"
                          : "";
  }

  Outcome outcome_of(const std::string& sql, const SampleCall& call, bool is_rewritten) {
    constexpr int kCallsBetweenLooks = 32;
    db::require(*session_, "compare a rewrite", "SAVEPOINT before_call");
    Outcome outcome;
    for (const std::string& function : functions_) {
      if (is_rewritten && outcome.result.ok())
        outcome.result = session_->run(function, {}, db::Fetch::count);
    }
    const bool goes_on = is_rewritten && repeats_;
    for (RowSums last = at_start_; outcome.result.ok(); last = outcome.sums) {
      for (int n = 0; n < (goes_on ? kCallsBetweenLooks : 1) && outcome.result.ok(); ++n)
        outcome.result = session_->run(sql, call.parameters, db::Fetch::rows);
      if (outcome.result.ok() && may_write_) outcome.sums = row_sums_of(*session_, catalog_);
      if (!goes_on || outcome.sums == last) break;
      if (Clock::now() > end_ || stop_.stop_requested())
        outcome.result.failure = {.kind = FailureKind::timeout};
    }
    db::require(*session_, "compare a rewrite", "ROLLBACK TO SAVEPOINT before_call");
    return outcome;
  }

  const std::vector<Rewrite>& rewrites_;
  std::vector<std::string> functions_;  // as rewritten
  const Catalog& catalog_;
  const std::stop_token& stop_;
  bool repeats_;
  bool may_write_ = false;
  RowSums at_start_;
  Clock::time_point end_ = Clock::now() + kTimeToCompare;
  std::unique_ptr<db::Session> session_;
};

}  // namespace

Sameness same_results(db::Database& copy, const std::vector<Rewrite>& rewrites,
                      const std::vector<SampleCall>& calls, const Catalog& catalog,
                      const std::stop_token& stop) {
  const auto only_locks = [](const Rewrite& one) {
    return !one.of_a_call && !one.edits.empty() && !one.edits.front().file.empty();
  };
  if (std::ranges::all_of(rewrites, only_locks))
    return {Sameness::Kind::same,
            "It only locks rows sooner, and changes none that the original does not."};
  try {
    return FormComparison(copy, rewrites, catalog, stop).of(calls);
  } catch (const MeasureError& error) {  // such as a table that is too large to sum in time
    if (stop.stop_requested()) throw Interrupted();
    return {.words = fmt::format("Its results could not be compared: {}.", error.what())};
  }
}

}  // namespace headroom::trials
