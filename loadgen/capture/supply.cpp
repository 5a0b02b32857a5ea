#include "loadgen/capture/supply.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "db/require.h"
#include "loadgen/stand_in/builder.h"
#include "sql/message.h"
#include "sql/quote.h"

namespace headroom::capture {

const EmbeddedFiles& supply_files();

namespace {

constexpr double kMostInAPool = 20'000;

std::string column_sql(const std::string& name) { return sql_name(name, Dialect::postgres); }

struct TableSize {
  double pages = 0;
  double rows = 0;
  bool is_plain = false;

  // A clause that brings a scan to about so many rows.
  std::string sample_of(double wanted) const {
    constexpr double kMostScanned = 30'000;  // pages
    constexpr double kRowsInAPage = 40;
    const double share = wanted / std::max(rows > 0 ? rows : pages * kRowsInAPage, 1.0);
    if (share >= 1) return "";
    return fmt::format(" TABLESAMPLE {} ({:.9f}) REPEATABLE (1)",
                       pages > kMostScanned ? "SYSTEM" : "BERNOULLI", 100 * share);
  }
};

TableSize size_of(const std::string& table, db::Session& session) {
  const db::Result result =
      session.run(std::string(supply_files().at("sql/size.sql")), db::Row{table}, db::Fetch::rows);
  if (!result.ok()) return {};
  return {db::number(result.rows[0][0]), db::number(result.rows[0][1]), result.rows[0][2] == "t"};
}

// Each wanted value gets the one at its place, if the column still has as many; or else the one
// with the nearest share that no other has got.
void match(std::vector<std::pair<std::string*, const NamedValue*>> wanted,
           std::vector<std::pair<std::string, double>> found) {
  constexpr double kSameShare = 3;  // times
  std::ranges::sort(found);
  const auto count = static_cast<double>(found.size());
  std::vector<bool> is_taken(found.size());
  std::ranges::stable_sort(wanted, std::greater(),
                           [](const auto& one) { return one.second->share; });
  for (const auto& [text, value] : wanted) {
    const bool has_place = value->of == std::ssize(found);
    std::optional<std::pair<double, std::size_t>> best;
    for (std::size_t at = 0; at < found.size(); ++at) {
      const double apart = std::abs(std::log(found[at].second / std::max(value->share, 1e-9)));
      const double misplaced =
          value->of > 0
              ? std::abs((static_cast<double>(at) + 0.5) / count - (value->place - 0.5) / value->of)
              : 0;
      const double cost = has_place ? misplaced : apart + misplaced;
      if (!is_taken[at] && (has_place || apart < std::log(kSameShare) || value->share > 0.01))
        best = std::min(best.value_or(std::pair(cost, at)), std::pair(cost, at));
    }
    if (!best) continue;
    is_taken[best->second] = true;
    *text = found[best->second].first;
  }
}

// `rest` follows the table's name.
std::vector<db::Row> distinct_rows(const Script& script, const Command& row,
                                   const std::vector<std::string>& columns, const std::string& rest,
                                   double most, db::Session& session) {
  std::vector<std::string> names(columns.size());
  for (std::size_t at = 0; at < names.size(); ++at) names[at] = fmt::format("c{}", at);
  db::Result result = session.run(
      fmt::format("SELECT /* headroom */ {0} FROM (SELECT {1}, ctid FROM {2}{3} LIMIT 200000) s "
                  "({0}, place) "
                  "GROUP BY {0} ORDER BY {4} LIMIT {5:.0f}",
                  joined(names), joined(columns), row.name, rest,
                  row.option("newest", 0) > 0 ? "max(place) DESC"
                                              : fmt::format("hashtext(concat({}))", joined(names)),
                  most),
      {}, db::Fetch::rows);
  if (session.broken())
    throw MeasureError("the connection was lost while the capture's rows were drawn");
  if (!result.ok()) {
    throw InputError(fmt::format("{}:{}: {}. The rows must be of the store that was captured",
                                 script.path, row.line, shown_error(*result.failure)));
  }
  return std::move(result.rows);
}

}  // namespace

bool is_fixed(const Argument& argument, const Script& script) {
  return !argument.variable || script.is_named[*argument.variable];
}

std::string Pool::key_of(std::span<const db::Value> conditions) {
  std::string key;
  for (const db::Value& value : conditions) key += value.value_or("") + '\0';
  return key;
}

Supply::Supply(const std::vector<Script>& scripts, const LoadModel& load, bool is_stand_in,
               db::Session& session)
    : clock_(clock_of(session)) {
  for (const auto& [name, value] : load.values)
    named_[name] = is_stand_in ? value.token : value.real.value_or(value.token);
  if (!is_stand_in) look_up_values(load, session);
  std::map<std::string, std::shared_ptr<std::atomic<std::int64_t>>> counters;
  for (const Script& script : scripts) {
    for (const Command& command : script.commands) {
      if (command.verb == Command::Verb::row)
        pools_[&command] = read_pool(script, command, session);
      if (command.verb != Command::Verb::make || command.unit != "number") continue;
      const std::string sql = fmt::format("SELECT /* headroom */ max({})::bigint FROM {}",
                                          column_sql(command.outputs[0].column), command.name);
      if (!counters.contains(sql)) {
        const db::Result most = session.run(sql, {}, db::Fetch::rows);
        if (!most.ok())
          throw InputError(
              fmt::format("{}:{}: {}", script.path, command.line, shown_error(*most.failure)));
        counters[sql] = std::make_shared<std::atomic<std::int64_t>>(db::integer(most.rows[0][0]));
      }
      next_keys_[&command] = counters[sql];
    }
  }
}

void Supply::look_up_values(const LoadModel& load, db::Session& session) {
  constexpr double kRowsToCount = 1e6;
  std::map<std::pair<std::string, std::string>,
           std::vector<std::pair<std::string*, const NamedValue*>>>
      by_column;
  for (const auto& [name, value] : load.values) {
    if (!value.table.empty() && !value.real)
      by_column[{value.table, value.column}].emplace_back(&named_[name], &value);
  }
  for (const auto& [place, wanted] : by_column) {
    const db::Result counted =
        session.run(fmt::format("SELECT /* headroom */ * FROM (SELECT {}::text AS v, count(*) / "
                                "sum(count(*)) OVER () AS share FROM {}{} GROUP BY 1) s "
                                "WHERE v IS NOT NULL ORDER BY share DESC, v LIMIT 1000",
                                column_sql(place.second), place.first,
                                size_of(place.first, session).sample_of(kRowsToCount)),
                    {}, db::Fetch::rows);
    std::vector<std::pair<std::string, double>> found;
    found.reserve(counted.rows.size());
    for (const db::Row& row : counted.rows) found.emplace_back(*row[0], db::number(row[1]));
    match(wanted, std::move(found));
  }
}

std::shared_ptr<const Pool> Supply::read_pool(const Script& script, const Command& row,
                                              db::Session& session) {
  constexpr double kNewestPages = 300;
  constexpr double kUsualNewest = 200;
  std::vector<std::string> columns;
  std::string given = "true";
  std::string fixed;
  for (const Pairing& output : row.outputs) {
    columns.push_back(column_sql(output.column) + "::text");
    if (row.option("nullable", 0) == 0)
      given += fmt::format(" AND {} IS NOT NULL", column_sql(output.column));
  }
  for (const auto& [column, argument] : row.inputs) {
    const db::Value value = argument.variable && is_fixed(argument, script)
                                ? named(script.variables[*argument.variable])
                                : argument.literal;
    if (!is_fixed(argument, script)) columns.push_back(column_sql(column) + "::text");
    if (value)
      fixed += fmt::format(" AND {}::text = {}", column_sql(column),
                           sql_string(*value, Dialect::postgres));
  }
  const bool is_newest = row.option("newest", 0) > 0;
  const bool has_conditions = columns.size() > row.outputs.size();
  const double most =
      has_conditions
          ? kMostInAPool
          : std::clamp(row.option("among", is_newest ? kUsualNewest : kMostInAPool),
                       row.option("count", 1), std::max(kMostInAPool, row.option("count", 1)));
  const std::string list = joined(columns);
  std::shared_ptr<const Pool>& known = pools_by_query_[fmt::format(
      "{} {} {} {} {} {} {}", row.name, list, given, fixed, is_newest, most, row.outputs.size())];
  if (known) return known;

  const TableSize size = size_of(row.name, session);
  const std::string part = is_newest && size.is_plain
                               ? fmt::format(" WHERE ctid >= '({:.0f},0)' AND ",
                                             std::max(0.0, size.pages - kNewestPages))
                               : size.sample_of(2 * kMostInAPool) + " WHERE ";
  auto pool = std::make_shared<Pool>();
  // A sample may miss the rows that fit, and the store may have none.
  const std::array tries{part + given + fixed, " WHERE " + given + fixed, part + given,
                         " WHERE " + given};
  for (std::size_t at = 0; at < tries.size() && pool->rows.empty(); ++at)
    pool->rows = distinct_rows(script, row, columns, tries[at], most, session);
  for (std::size_t at = 0; has_conditions && at < pool->rows.size(); ++at)
    pool->by_conditions[Pool::key_of(std::span(pool->rows[at]).subspan(row.outputs.size()))]
        .push_back(at);
  return known = pool;
}

const Refill* Supply::refill(const Command& command) const {
  const auto found = refills_.find(&command);
  return found == refills_.end() ? nullptr : &found->second;
}

void Supply::prepare_refill(const Command& command, const db::Value& key, db::Session& session) {
  constexpr const char* kFirstBacklog = "200";
  // Where the load adds rows of its own, copies of one that is not waiting would only distort it.
  if (constexpr double kNearlyAll = 0.9; !key && command.option("share", 1) < kNearlyAll) return;
  const db::Result like = session.run(
      fmt::format("SELECT /* headroom */ to_jsonb(t) FROM {} t WHERE {} LIMIT 1", command.name,
                  key ? fmt::format("{} = {}", column_sql(command.inputs[0].column),
                                    sql_string(*key, Dialect::postgres))
                      : "true"),
      {}, db::Fetch::rows);
  const db::Result insert =
      session.run(std::string(supply_files().at("sql/refill.sql")),
                  db::Row{command.name, key ? "false" : "true"}, db::Fetch::rows);
  if (like.rows.empty() || insert.rows.empty()) return;
  const Refill& refill = refills_[&command] = {*insert.rows[0][0], like.rows[0][0]};
  if (!key) session.run(refill.sql, db::Row{refill.like, kFirstBacklog}, db::Fetch::count);
}

}  // namespace headroom::capture
