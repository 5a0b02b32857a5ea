#include "analyzer/privacy.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "model/commands/gate.h"
#include "model/json/json.h"
#include "sql/mask.h"
#include "sql/message.h"
#include "sql/shapes/state_constants.h"
#include "sql/tokens.h"

namespace headroom::analyzer {
namespace {

constexpr std::string_view kNotToRun =
    "-- Not to be run: ? hides a value. The SQL files and --show-literals have them.\n";

void replace_in(std::string& text, const std::string& part, const std::string& other) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += other.size()) {
    text.replace(at, part.size(), other);
  }
}

// A timeout, a deadlock or a lost connection quotes no value.
void hide_error(Operation& operation, Report& report) {
  std::string& error = operation.first_error;
  if (error.empty() || count_of(operation.errors, FailureKind::other) == 0) return;
  const std::string masked = masked_with_hint(error);
  for (Finding& finding : report.findings) {
    for (std::string& sentence : finding.evidence) replace_in(sentence, error, masked);
  }
  if (report.partial) replace_in(*report.partial, error, masked);
  error = masked;
}

bool holds(const Filter& filter, const Token& literal) {
  const auto is_in = [&](const std::string& text) {
    return text.find(literal.text) != std::string::npos;
  };
  return is_in(filter.expression) || std::ranges::any_of(filter.constants, is_in);
}

void hide_in_runnable(std::string& sql, Dialect dialect) {
  const std::string masked = masked_sql(sql, dialect);
  if (masked != sql) sql = std::string(kNotToRun) + masked;
}

// Our own SQL holds a value of the user's only where it repeats an index's definition or comment.
bool repeats_values(const std::string& sql, const Index& index, const Index& shown,
                    Dialect dialect) {
  if (sql.find(index.name.name.substr(0, index.name.name.find_first_of("'\"`]"))) ==
      std::string::npos) {
    return false;
  }
  if (sql.find("COMMENT ") != std::string::npos) return true;
  if (index.definition == shown.definition) return false;
  return std::ranges::any_of(scan(index.definition, dialect), [&](const Token& token) {
    if (!token.is_literal()) return false;
    const std::string value =
        token.kind == Token::Kind::string ? token.value() : std::string(token.text);
    return sql.find(value.substr(0, value.find_first_of("'\\\n"))) != std::string::npos;
  });
}

void hide_values(Index& index, const shapes::States& states, Dialect dialect) {
  Shape shape{.accesses = {{.table = index.table, .filters = index.filters}}};
  states.keep_in(shape);
  index.filters = std::move(shape.accesses.front().filters);
  const auto is_private = [&](const Token& token) {
    return token.is_literal() && std::ranges::none_of(index.filters, [&](const Filter& filter) {
             return holds(filter, token);
           });
  };
  bool hides = std::ranges::any_of(scan(index.predicate, dialect), is_private);
  if (hides) index.predicate = without_literals(index.predicate, dialect);
  for (Key& key : index.keys) {
    // "?" is an expression that we could not write out, and so cannot vouch for.
    if (key.expression != "?" && shapes::holds_no_data(key.expression)) continue;
    key.expression = without_literals(key.expression, Dialect::postgres);
    hides = true;
  }
  if (hides) index.definition = without_literals(index.definition, dialect);
}

// A look at a live store writes no undo.sql, so a change that ran could not be taken back.
void disarm_without_undo(Finding& finding) {
  if (!finding.undo.starts_with(kNotToRun) || finding.apply.starts_with(kNotToRun)) return;
  std::string lines(trimmed(finding.apply));
  for (const char* end : {"\n", "\r"}) replace_in(lines, end, std::string(end) + "-- ");
  finding.apply =
      "-- Not to be run: its undo hides a value. --show-literals gives both.\n-- " + lines;
}

void hide_indexes(Report& report) {
  Catalog& catalog = report.run->catalog;
  const shapes::States states = shapes::states_in(report.run->statements, catalog);
  for (Index& index : catalog.indexes) {
    const Index whole = index;
    hide_values(index, states, catalog.dialect);
    for (Finding& finding : report.findings) {
      for (std::string* sql : {&finding.apply, &finding.undo}) {
        if (!sql->starts_with(kNotToRun) && repeats_values(*sql, whole, index, catalog.dialect))
          hide_in_runnable(*sql, catalog.dialect);
      }
    }
  }
}

void hide_migration(Report& report, Dialect dialect) {
  report.gate = std::make_shared<Gate>(*report.gate);
  for (MigrationStep& step : report.gate->steps) step.sql = masked_sql(step.sql, dialect);
  hide_in_runnable(report.gate->safe_sql, dialect);
  for (Finding& finding : report.findings) {
    hide_in_runnable(finding.apply, dialect);
    for (Snippet& snippet : finding.snippets) snippet.text = masked_sql(snippet.text, dialect);
  }
}

// SQLite takes "text" for a string where nothing has that name.
std::set<std::string> strings_in_double_quotes(const Report& report) {
  const Catalog& catalog = report.run->catalog;
  std::set<std::string> names;
  for (const Table& table : catalog.tables) {
    names.insert(lower_case(table.name.name));
    for (const Column& column : table.columns) names.insert(lower_case(column.name));
  }
  std::vector<Token> quoted;
  const auto read = [&](const std::string& sql) {
    const std::vector<Token> tokens = scan(sql, report.run->server.dialect);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (!tokens[at].text.starts_with('"')) continue;
      quoted.push_back(tokens[at]);
      if (token_at(tokens, at + 1).is(".") ||
          token_at(tokens, at - 1)
              .is_any({".", "as", "table", "index", "view", "trigger", "column", "add",
                       "constraint", "exists", "to", "with", "join"})) {
        names.insert(lower_case(tokens[at].value()));
      }
    }
  };
  for (const Statement& statement : report.run->statements) read(statement.sql);
  for (const Index& index : catalog.indexes) {
    read(index.definition);
    read(index.predicate);
  }
  if (report.gate) {
    for (const MigrationStep& step : report.gate->steps) read(step.sql);
    for (const Finding& finding : report.findings) {
      for (const Snippet& snippet : finding.snippets) read(snippet.text);
    }
  }
  std::set<std::string> strings;
  for (const Token& token : quoted) {
    if (!names.contains(lower_case(token.value()))) strings.emplace(token.text);
  }
  return strings;
}

// They have passed for names until now, and so may be in any field.
void hide_double_quoted(Report& report) {
  const std::set<std::string> strings = strings_in_double_quotes(report);
  if (strings.empty()) return;
  std::string json = to_json(report);
  for (std::string text : strings) {
    for (const auto& [letter, escape] :
         {std::pair{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}, {"\r", "\\r"}, {"\t", "\\t"}}) {
      replace_in(text, letter, escape);
    }
    replace_in(json, text, "?");
  }
  Report hidden = report_from_json(json);
  const auto mark = [](std::string& sql, const std::string& whole) {
    if (sql != whole && !sql.starts_with(kNotToRun)) sql.insert(0, kNotToRun);
  };
  for (std::size_t at = 0; at < hidden.findings.size(); ++at) {
    mark(hidden.findings[at].apply, report.findings[at].apply);
    mark(hidden.findings[at].undo, report.findings[at].undo);
  }
  if (report.gate) mark(hidden.gate->safe_sql, report.gate->safe_sql);
  report = std::move(hidden);
}

}  // namespace

Report for_readers(Report report) {
  if (!report.run) return report;
  const Dialect dialect = report.run->server.dialect;
  for (Operation& operation : report.run->operations) hide_error(operation, report);
  if (report.gate) hide_migration(report, dialect);
  hide_indexes(report);
  if (syntax_of(dialect).names_may_be_strings) hide_double_quoted(report);
  if (report.run->live) std::ranges::for_each(report.findings, disarm_without_undo);
  return report;
}

bool lacks_values(const Report& report) {
  if (report.gate) return report.gate->safe_sql.starts_with(kNotToRun);
  return std::ranges::any_of(report.findings, [](const Finding& finding) {
    return finding.apply.starts_with(kNotToRun) || finding.undo.starts_with(kNotToRun);
  });
}

}  // namespace headroom::analyzer
