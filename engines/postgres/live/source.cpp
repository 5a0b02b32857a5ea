#include "engines/postgres/live/source.h"

#include <algorithm>
#include <thread>

#include <fmt/core.h>

#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"
#include "db/require.h"
#include "engines/postgres/live/read_only_connection.h"
#include "engines/postgres/live/store.h"
#include "engines/postgres/probes/queries.h"
#include "sql/quote.h"
#include "sql/shapes/identifier.h"

namespace headroom::postgres {
namespace {

using ValueKind = capture::ColumnShape::Kind;

constexpr int kVersionWithPageScans = 140000;

std::vector<std::string> items_of(const db::Value& list) {
  std::vector<std::string> items;
  if (!list) return items;
  for (std::string_view rest = *list; !rest.empty();) items.emplace_back(take_until(rest, "\x1f"));
  return items;
}

ValueKind value_kind_named(const std::string& name) {
  static const std::map<std::string, ValueKind> kinds{
      {"label", ValueKind::label}, {"integer", ValueKind::integer},   {"real", ValueKind::real},
      {"time", ValueKind::time},   {"interval", ValueKind::interval}, {"text", ValueKind::text},
      {"uuid", ValueKind::uuid},   {"json", ValueKind::json},         {"bytea", ValueKind::bytes},
      {"array", ValueKind::array}, {"other", ValueKind::other}};
  return kinds.at(name);
}

db::SourceColumn source_column_in(const db::Row& row) {
  db::SourceColumn column{.name = *row[1],
                          .type = *row[2],
                          .kind = value_kind_named(*row[3]),
                          .longest = static_cast<int>(db::integer(row[4])),
                          .generated = is_true(row[5]),
                          .has_fresh_default = is_true(row[6]),
                          .is_indexed = is_true(row[7]),
                          .is_checked = is_true(row[8]),
                          .partitions = is_true(row[9]),
                          .distinct = maybe_number(row[10]),
                          .null_share = db::number(row[11])};
  const std::vector<std::string> values = items_of(row[12]);
  const std::vector<std::string> shares = items_of(row[13]);
  for (std::size_t at = 0; at < std::min(values.size(), shares.size()); ++at)
    column.common[values[at]] = db::number(shares[at]);
  return column;
}

// None of these fetches a value that is stored out of line.
std::string sampled_value(const db::SourceColumn& column) {
  std::string name = "t." + identifier(column.name);
  switch (column.kind) {
    case ValueKind::label:
    case ValueKind::integer:
    case ValueKind::real:
    case ValueKind::uuid:
      return name;
    case ValueKind::time:
      return fmt::format("date_part('epoch', {}::timestamptz) - date_part('epoch', now())", name);
    case ValueKind::interval:
      return fmt::format("date_part('epoch', {})", name);
    case ValueKind::text:
      return fmt::format(
          "CASE WHEN pg_column_size({0}) <= 200 AND octet_length({0}::text) <= 200 "
          "THEN {0}::text END",
          name);
    case ValueKind::json:
      return fmt::format(
          "CASE WHEN t.ctid::text LIKE '%,1)' AND pg_column_size({0}) <= 1500 "
          "THEN left({0}::text, 4000) END",
          name);
    case ValueKind::bytes:
    case ValueKind::array:
    case ValueKind::other:
      break;
  }
  return "NULL";
}

class PostgresSource final : public db::Source {
 public:
  explicit PostgresSource(const Conninfo& conninfo)
      : live_(inspect_store(conninfo)), reader_(conninfo), standing_(need("source/facts").at(0)) {
    if (db::integer(standing_[7]) < kVersionWithPageScans)
      throw MeasureError("capture needs PostgreSQL 14 or later, which can read single pages");
  }

  db::LiveStore& live() override { return *live_; }

  db::SourceFacts facts() override {
    const db::Row row = need("source/facts").at(0);
    db::SourceFacts facts{.database = *row[0],
                          .version = *row[1],
                          .locale = *row[2],
                          .search_path = *row[3],
                          .now = db::number(row[4]),
                          .cache_bytes = db::number(row[5]),
                          .log_threshold_ms = maybe_number(row[6])};
    for (const db::Row& one : need("source/settings")) facts.settings[*one[0]] = *one[1];
    for (const db::Row& one : need("source/sequences")) {
      if (one[1]) facts.sequences[*one[0]] = db::number(one[1]);
    }
    for (const db::Row& one : need("source/other_relations")) facts.other_relations.insert(*one[0]);
    return facts;
  }

  std::vector<db::SourceTable> tables() override {
    std::vector<db::SourceTable> tables;
    for (const db::Row& row : need("source/tables")) {
      if (tables.empty() || tables.back().name != *row[0])
        tables.push_back({.name = *row[0], .relation = {*row[1], *row[2]}});
      add_leaf(row, tables.back());
    }
    const auto each = [&](std::string_view query, const auto& add) {
      for (const db::Row& row : need(query)) {
        const auto table = std::ranges::find(tables, *row[0], &db::SourceTable::name);
        if (table != tables.end()) add(*table, row);
      }
    };
    each("source/columns", [](db::SourceTable& table, const db::Row& row) {
      table.columns.push_back(source_column_in(row));
    });
    each("source/keys", [](db::SourceTable& table, const db::Row& row) {
      if (row[2])
        return table.foreign_keys.push_back({items_of(row[1]), *row[2], items_of(row[3])});
      table.unique_keys.push_back(items_of(row[1]));
    });
    each("source/index_pages", [](db::SourceTable& table, const db::Row& row) {
      table.index_pages[*row[1]] = db::number(row[2]);
    });
    return tables;
  }

  std::vector<db::SchemaPart> schema() override {
    using Holds = db::SchemaPart::Holds;
    const std::string sql = marked("SET LOCAL search_path = ''; ") + query("source/schema");
    std::vector<db::SchemaPart> parts;
    for (const db::Row& row : insist("the schema", [&] { return reader_.send(sql); })) {
      parts.push_back({row[0].value_or(""), *row[1], is_true(row[2]) ? Holds::values : Holds::code,
                       is_true(row[3])});
    }
    return parts;
  }

  std::vector<db::SeenStatement> running() override {
    std::vector<db::SeenStatement> seen;
    for (const db::Row& row : reader_.ask("source/running").value_or(Rows{}))
      seen.push_back({*row[0], *row[1], db::number(row[2]), is_true(row[3]), is_true(row[4]),
                      is_true(row[5]), is_true(row[6])});
    return seen;
  }

  std::optional<Rows> read_rows(const db::SourceTable& table, const std::string& leaf,
                                const std::vector<db::PageRange>& ranges,
                                std::string& why_not) override {
    std::string values;
    for (const db::SourceColumn& column : table.columns) {
      if (column.generated) continue;
      values +=
          fmt::format(", {}, pg_column_size(t.{})", sampled_value(column), identifier(column.name));
    }
    std::vector<std::string> bounds;
    bounds.reserve(ranges.size());
    for (const db::PageRange& range : ranges)
      bounds.push_back(fmt::format("('({},0)'::tid, '({},0)'::tid)", range.from, range.to));
    // OFFSET keeps each range a scan of its own.
    const std::string sql =
        marked("SET LOCAL enable_seqscan = off; ") +
        marked(fmt::format("SELECT s.* FROM (VALUES {}) r (first, past), LATERAL (SELECT "
                           "(t.ctid::text::point)[0]{} FROM ONLY {} t WHERE t.ctid >= r.first AND "
                           "t.ctid < r.past OFFSET 0) s",
                           joined(bounds), values, leaf));
    std::optional<Rows> rows = patiently([&] { return reader_.send(sql); });
    if (!rows) why_not = reader_.refusal();
    return rows;
  }

  std::vector<std::string> plan_of(const std::string& sql,
                                   const std::string& search_path) override {
    const std::string text = marked(fmt::format("SELECT set_config('search_path', {}, true); ",
                                                sql_string(search_path, Dialect::postgres))) +
                             marked("EXPLAIN " + sql);
    std::vector<std::string> lines;
    for (const db::Row& row : reader_.send(text).value_or(Rows{})) lines.push_back(*row[0]);
    return lines;
  }

 private:
  // A lock that is in our way is often brief.
  static std::optional<Rows> patiently(const auto& ask) {
    constexpr int kTries = 3;
    std::optional<Rows> rows = ask();
    for (int tries = 1; !rows && tries < kTries; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      rows = ask();
    }
    return rows;
  }

  Rows insist(std::string_view what, const auto& ask) {
    std::optional<Rows> rows = patiently(ask);
    if (!rows) throw MeasureError(fmt::format("could not read {}: {}", what, reader_.refusal()));
    return std::move(*rows);
  }

  Rows need(std::string_view name) {
    return insist(name, [&] { return reader_.ask(name); });
  }

  void add_leaf(const db::Row& row, db::SourceTable& table) const {
    table.leaves.push_back({*row[3], db::number(row[4])});
    table.bytes += db::number(row[5]);
    table.rows += db::number(row[6]);
    table.dead_rows += db::number(row[7]);
    table.changed_since_analyze += db::number(row[8]);
    table.analyzed |= is_true(row[9]);
    table.has_large_values |= is_true(row[13]);
    table.vacuumed |= is_true(row[10]);
    const std::string& login = *standing_[8];
    if (row[11] == "rows") {
      table.unreadable =
          fmt::format("row security hides its rows. That needs: ALTER ROLE {} BYPASSRLS;", login);
    } else if (row[11]) {
      table.unreadable = fmt::format(
          "this login may not read it. That needs: {}GRANT SELECT ON {} TO {};",
          row[11] == "schema" ? fmt::format("GRANT USAGE ON SCHEMA {} TO {}; ", *row[12], login)
                              : "",
          *row[3], login);
    }
  }

  std::unique_ptr<db::LiveStore> live_;
  ReadOnlyConnection reader_;
  db::Row standing_;
};

}  // namespace

std::unique_ptr<db::Source> open_source(const Conninfo& conninfo) {
  return std::make_unique<PostgresSource>(conninfo);
}

}  // namespace headroom::postgres
