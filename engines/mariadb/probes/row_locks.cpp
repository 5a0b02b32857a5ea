#include "engines/mariadb/probes/row_locks.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "db/require.h"
#include "engines/mariadb/session.h"

namespace headroom::mariadb {
namespace {

constexpr double kFewRows = 50;

// A session's running totals.
class SessionCounts {
 public:
  SessionCounts(db::Session& session, const ProbeConnection& probe) {
    for (const db::Row& row :
         db::require(session, "trace the migration", probe.query("session_counts")).rows) {
      totals_[lower_case(text(row[0]))] = db::number(row[1]);
    }
  }

  // Of all the counters whose names start so.
  double since(const SessionCounts& earlier, std::initializer_list<std::string_view> names) const {
    double sum = 0;
    for (const auto& [name, total] : totals_) {
      const auto starts_it = [&, &whole = name](auto start) { return whole.starts_with(start); };
      if (std::ranges::any_of(names, starts_it)) sum += total - earlier.totals_.at(name);
    }
    return sum;
  }

 private:
  std::map<std::string, double> totals_;
};

// Rows read and rows changed, by table. Empty where the server keeps no such counts.
std::map<std::string, std::pair<double, double>> table_counts(ProbeConnection& probe) {
  std::optional<Rows> rows = probe.try_ask("row_counts");
  if (!rows || rows->empty()) rows = probe.try_ask("user_statistics");
  std::map<std::string, std::pair<double, double>> counts;
  for (const db::Row& row : rows.value_or(Rows())) {
    counts[text(row[0])].first += db::number(row[2]);
    counts[text(row[0])].second += db::number(row[4]) + db::number(row[5]);
  }
  return counts;
}

}  // namespace

void RowLockTracer::add_locks(db::Session& session, std::vector<Relation> tables, double rows_read,
                              MigrationStep& step) {
  const bool locks_gaps =
      db::require(session, "trace the migration", probe_.query("locks_gaps")).rows.at(0).at(0) ==
      "1";
  const std::size_t named = tables.size();
  // A view, a trigger or a foreign key may lead to others.
  for (const auto& [name, rows] : sizes_) tables.push_back({"", name});
  std::set<Relation> tried;
  for (std::size_t at = 0; at < tables.size() && (at < named || rows_read >= kFewRows); ++at) {
    if (!tried.insert(tables[at]).second) continue;
    // MySQL answers count(*) from whichever index it likes.
    const std::string count = "SELECT sum(1) FROM " + identifier(tables[at].name);
    const double all = db::number(probe_.run(count).at(0).at(0));
    const double held =
        all - db::number(probe_.run(count + " USE INDEX () FOR UPDATE SKIP LOCKED").at(0).at(0));
    const double more = held - std::exchange(locked_[tables[at].name], held);
    if (more <= 0) continue;
    rows_read -= more;
    step.work.push_back({.table = tables[at], .rows_read = more, .rows_locked = more});
    if (held == all && locks_gaps)
      step.locks.push_back({tables[at], "locks on every row and gap", ShutsOut::writers});
  }
}

db::Result RowLockTracer::trace(db::Session& session, const db::Send& send,
                                const std::vector<Relation>& named, MigrationStep& step) {
  // LOCK TABLES keeps the other connection out, and a transaction would end it.
  const bool can_look = step.locks.empty();
  const bool wraps = can_look && !session.in_transaction();
  if (wraps) session.run("START TRANSACTION", {}, db::Fetch::count);
  const SessionCounts before(session, probe_);
  db::Result result = send();
  if (!result.ok()) {
    if (wraps) session.run("ROLLBACK", {}, db::Fetch::count);
    return result;
  }
  const SessionCounts after(session, probe_);
  const double read = after.since(before, {"handler_read"});
  const double changed = after.since(before, {"handler_update", "handler_delete"});
  if (can_look && read >= kFewRows) add_locks(session, named, read, step);
  if (step.work.empty() && !named.empty() && (changed > 0 || read >= kFewRows)) {
    const Relation& table = changed > 0 ? named.front() : named.back();
    step.work.push_back(
        {.table = table, .rows_read = std::max(changed, read - kFewRows), .rows_locked = changed});
    locked_[table.name] += changed;
  }
  if (wraps) session.run("COMMIT", {}, db::Fetch::count);
  return result;
}

void RowLockTracer::trace_copy(db::Session& session, Tokens tokens,
                               const std::vector<Relation>& named, MigrationStep& step) {
  std::size_t at = 0;
  while (at < tokens.size() && !tokens[at].is("select") &&
         (!tokens[at].is("with") || token_at(tokens, at + 1).is("system"))) {
    ++at;
  }
  if (at == tokens.size() || !step.locks.empty()) return;
  while (tokens[at - 1].is("(")) --at;
  const bool is_temporary = has_word(tokens.first(at), {"temporary"});
  if (!is_temporary) session.run("COMMIT", {}, db::Fetch::count);
  if (!session.in_transaction()) forget_locks();
  const std::string copy =
      fmt::format("CREATE TEMPORARY TABLE headroom_copy {}", text_of(tokens.subspan(at)));
  trace(
      session, [&] { return session.run(copy, {}, db::Fetch::count); }, named, step);
  session.run("DROP TEMPORARY TABLE IF EXISTS headroom_copy", {}, db::Fetch::count);
}

db::Result RowLockTracer::trace_routine(db::Session& session, const db::Send& send,
                                        MigrationStep& step, double& rows_copied) {
  auto earlier = table_counts(probe_);
  const bool was_in_transaction = session.in_transaction();
  const SessionCounts before(session, probe_);
  db::Result result = send();
  if (!result.ok()) return result;
  const SessionCounts after(session, probe_);
  const double written = after.since(before, {"handler_write"});
  const bool alters = after.since(before, {"com_alter_table", "com_create_index"}) > 0;
  rows_copied = alters && written >= kFewRows ? written : 0;
  const double commits = after.since(before, {"com_commit"});
  const double writes = after.since(before, {"com_update", "com_delete", "com_insert_select",
                                             "com_replace_select", "com_create_table"});
  if (writes == 0) return result;
  const bool autocommits = !was_in_transaction && after.since(before, {"com_begin"}) == 0;
  const double transactions = std::max(1.0, autocommits ? writes : commits);
  const bool copies =
      after.since(before, {"com_insert_select", "com_replace_select", "com_create_table"}) > 0;
  for (const auto& [name, counts] : table_counts(probe_)) {
    const double read = counts.first - earlier[name].first;
    const double changed = counts.second - earlier[name].second;
    const double locked = changed > 0 || !copies ? changed : read;
    if (locked <= 0) continue;
    step.work.push_back({.table = {"", name}, .rows_read = read, .rows_locked = locked});
    if (transactions > 1) step.work.back().largest_batch = locked / transactions;
  }
  return result;
}

}  // namespace headroom::mariadb
