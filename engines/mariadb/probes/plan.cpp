#include "engines/mariadb/probes/plan.h"

#include <charconv>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/scanning.h"
#include "db/require.h"
#include "engines/mariadb/counted_session.h"
#include "engines/mariadb/driver_text.h"
#include "engines/mariadb/probes/plan_tree.h"
#include "engines/mariadb/probes/server_state.h"
#include "engines/mariadb/session.h"
#include "engines/odbc/watchdog.h"
#include "sql/kinds.h"
#include "sql/message.h"
#include "sql/quote.h"
#include "sql/tokens.h"

namespace headroom::mariadb {
namespace {

using Json = nlohmann::ordered_json;

std::string literal(const db::Value& value) {
  if (!value) return "NULL";
  std::int64_t number = 0;
  std::from_chars(value->data(), value->data() + value->size(), number);
  if (std::to_string(number) == *value) return *value;
  return sql_string(*value, Dialect::mariadb);
}

// It keeps the comments, since MySQL's hints are among them.
std::string with_values(std::string_view text, db::Parameters parameters, Dialect dialect) {
  std::string sql;
  while (!text.empty()) {
    const Token token = first_token(text, syntax_of(dialect));
    const std::size_t number = token.position();
    sql += number > 0 && number <= parameters.size() ? literal(parameters[number - 1])
                                                     : std::string(token.text);
    text.remove_prefix(token.text.size());
  }
  return sql.substr(0, sql.find_last_not_of("; \t\r\n") + 1);
}

double number(const Json& object, const char* name, double otherwise = 0) {
  const auto found = object.find(name);
  return found != object.end() && found->is_number() ? found->get<double>() : otherwise;
}

class PlanReader {
 public:
  PlanReader(Tokens tokens, std::set<std::string> tables)
      : tokens_(tokens), tables_(std::move(tables)) {}

  // The document nests its steps under many names, so every object is searched.
  void add_steps(const Json& json, PlanNode& parent) const {
    for (auto item = json.begin(); item != json.end(); ++item) {
      if (!item->is_structured()) continue;
      const bool is_table = item->is_object() && item->contains("table_name");
      if (!is_table && !(json.is_object() && item.key() == "filesort")) {
        add_steps(*item, parent);
        continue;
      }
      PlanNode step = is_table ? scan_of(*item) : sort_of(*item);
      add_steps(*item, step);
      parent.buffers += step.buffers;
      parent.children.push_back(std::move(step));
    }
  }

  // A plan calls a table by its alias.
  std::optional<Relation> table_called(const std::string& alias) const {
    const auto name_at = [&](std::size_t i) {
      const Token& token = token_at(tokens_, i);
      return token.kind == Token::Kind::quoted_name ? token.value() : std::string(token.text);
    };
    for (std::size_t i = 1; i < tokens_.size(); ++i) {
      const std::string before = name_at(i - (tokens_[i - 1].is("as") ? 2 : 1));
      if (name_at(i) == alias && tables_.contains(before)) return Relation{"", before};
    }
    return tables_.contains(alias) ? std::optional(Relation{"", alias}) : std::nullopt;
  }

 private:
  static PlanNode sort_of(const Json& json) {
    const double rows = number(json, "r_output_rows");
    PlanNode sort{.operation = "Sort",
                  .estimated_rows = rows,
                  .rows = rows,
                  .loops = number(json, "r_loops", 1)};
    if (json.contains("sort_key")) sort.details = {"Sort Key: " + json.value("sort_key", "")};
    return sort;
  }

  PlanNode scan_of(const Json& json) const {
    const std::string access = json.value("access_type", "");
    const bool is_single = access == "const" || access == "system";
    const double read = number(json, "r_rows", is_single ? 1 : 0);
    const double kept = read * number(json, "r_filtered", 100) / 100;
    PlanNode scan{.operation = access == "ALL"                ? "Seq Scan"
                               : json.contains("using_index") ? "Index Only Scan"
                                                              : "Index Scan",
                  .table = table_called(json.value("table_name", "")),
                  .index = json.value("key", ""),
                  .estimated_rows = number(json, "rows") * number(json, "filtered", 100) / 100,
                  .rows = kept,
                  .rows_removed = read - kept,
                  .loops = is_single ? 1 : number(json, "r_loops", 1)};
    if (!scan.table) scan.operation = "Subquery Scan";
    if (access.empty()) scan.operation = "Insert";
    scan.buffers =
        read * scan.loops + number(json.value("r_engine_stats", Json::object()), "pages_accessed");
    for (const auto& [name, label] :
         {std::pair{"index_condition", "Index Cond: "}, {"attached_condition", "Filter: "}}) {
      if (json.contains(name)) scan.details.push_back(label + json.value(name, ""));
    }
    return scan;
  }

  Tokens tokens_;
  std::set<std::string> tables_;
};

bool locks_rows(Tokens tokens) {
  return std::ranges::any_of(tokens, [](const Token& token) {
    return token.is_any({"update", "delete", "share"});
  });
}

// MySQL runs no plan for a write to one table, so that becomes the query which finds its rows.
// Empty for any other statement.
std::optional<std::string> search_of(Tokens tokens) {
  const std::size_t verb =
      find_outermost(tokens, {"select", "insert", "replace", "update", "delete"});
  if (!token_at(tokens, verb).is_any({"update", "delete"})) return std::nullopt;
  Tokens rest = tokens.subspan(verb + 1);
  while (token_at(rest, 0).is_any({"low_priority", "quick", "ignore", "from"}))
    rest = rest.subspan(1);
  const Tokens table = rest.first(find_outermost(rest, {"set", "where", "order", "limit"}));
  return fmt::format(
      "{} SELECT * FROM {} {} FOR UPDATE", without_comments(tokens.first(verb)),
      without_comments(table),
      without_comments(rest.subspan(find_outermost(rest, {"where", "order", "limit"}))));
}

// Each of these two returns why it has no plan, or else nothing.
std::string read_json_plan(ProbeConnection& probe, const std::string& sql, Duration limit,
                           const PlanReader& reader, PlanNode& root) {
  const db::Result result = probe.session().run(
      fmt::format("SET STATEMENT max_statement_time = {:.3f} FOR ANALYZE FORMAT=JSON {}",
                  to_seconds(limit), sql),
      {}, db::Fetch::rows);
  if (!result.ok()) return shown_error(*result.failure);
  const Json document =
      result.rows.empty() ? Json() : Json::parse(text(result.rows[0][0]), nullptr, false);
  if (!document.is_object()) return "the server's plan is not valid JSON";
  reader.add_steps(document, root);
  return "";
}

std::string read_tree_plan(ProbeConnection& probe, const std::string& sql, Duration limit,
                           const PlanReader& reader, PlanNode& root) {
  probe.run(fmt::format("SET {}", kNoPushedConditions));
  const auto explain = [&](const std::string& statement) {
    db::Session& session = probe.session();
    odbc::Watchdog watchdog(limit, [&] { session.cancel(); });
    watchdog.start();
    return session.run("EXPLAIN ANALYZE FORMAT=TREE " + statement, {}, db::Fetch::rows);
  };
  const auto start = Clock::now();
  db::Result result = explain(sql);
  const auto tree = [&] { return result.rows.empty() ? "" : text(result.rows[0][0]); };
  const std::vector<Token> tokens = scan(sql, probe.flavour().dialect);
  const std::optional<std::string> search =
      contains(tree(), "<not executable by iterator") ? search_of(tokens) : std::nullopt;
  if (search) result = explain(*search);
  if (!result.ok()) return shown_error(*result.failure);
  // A plan that is stopped still comes back, with the rows that it had read by then.
  if (Clock::now() - start >= limit) return "the statement outlasted its timeout";
  PlanNode write{.operation = "Update", .loops = 1};
  add_tree_steps(
      tree(), [&](const std::string& alias) { return reader.table_called(alias); },
      search ? write : root);
  if (search && !write.children.empty()) {
    if (!has_word(tokens, {"set"})) write.operation = "Delete";
    write.rows = write.children.back().rows;
    root.buffers = write.buffers;
    root.children = {std::move(write)};
  }
  return root.children.empty() ? "the server's plan has no step" : "";
}

}  // namespace

std::optional<PlanNode> analyze_statement(ProbeConnection& probe, const std::string& sql,
                                          db::Parameters parameters, Duration limit,
                                          std::string& why_not) {
  const Flavour& flavour = probe.flavour();
  const std::vector<Token> tokens = scan(sql, flavour.dialect);
  if (!token_at(tokens, 0).is_any(
          {"select", "with", "insert", "replace", "update", "delete", "("}) ||
      find_outermost(tokens, {";"}) < tokens.size()) {
    why_not = flavour.product() + " shows a plan only for a single query or write";
    return std::nullopt;
  }
  std::set<std::string> tables;
  for (const db::Row& row : probe.run("SHOW TABLES")) tables.insert(text(row[0]));

  PlanNode root{.operation = "Statement", .loops = 1};
  probe.run("START TRANSACTION");
  const std::string failure = (flavour.analyzes_writes ? read_json_plan : read_tree_plan)(
      probe, with_values(sql, parameters, flavour.dialect), limit,
      PlanReader(tokens, std::move(tables)), root);
  if (failure.empty() && locks_rows(tokens)) root.rows_locked = rows_locked_by(probe);
  probe.run("ROLLBACK");
  if (!failure.empty()) {
    why_not = failure;
    return std::nullopt;
  }
  root.adds_up = adds_up(tokens);  // the plan has no step for that
  if (!root.children.empty()) {
    root.rows = root.children.back().rows;
    root.estimated_rows = root.children.back().estimated_rows;
  }
  return root;
}

}  // namespace headroom::mariadb
