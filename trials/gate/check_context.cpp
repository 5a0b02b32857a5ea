#include "trials/gate/check_context.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"
#include "db/require.h"
#include "sql/mask.h"
#include "sql/message.h"
#include "sql/tokens.h"

namespace headroom::gate {
namespace {

// In MySQL, a name's first part is its database. Empty unless the server missed such a one.
std::string unknown_database_in(const MigrationStep& step) {
  const std::string message = lower_case(step.failure->message);
  const std::vector<Token> tokens = scan(step.sql, step.dialect);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].is_name() || !token_at(tokens, at + 1).is(".")) continue;
    std::string name = tokens[at].is_quoted() ? tokens[at].value() : std::string(tokens[at].text);
    if (contains(message, "table '" + lower_case(name) + ".") ||
        contains(message, "unknown database '" + lower_case(name) + "'")) {
      return name;
    }
  }
  return "";
}

}  // namespace

Finding finding_at(const MigrationStep& step, const char* rule, Subject subject,
                   const std::string& summary) {
  constexpr std::size_t kLongestShown = 4000;
  Finding finding{.rule = rule,
                  .severity = Severity::critical,
                  .status = Status::verified,
                  .actor = Actor::authors,
                  .subject = std::move(subject),
                  .summary = step.line > 0 ? place_of(step) + ": " + summary : summary};
  if (step.line == 0) return finding;
  finding.snippets.push_back(
      {place_of(step), shortened(shown_sql(step.sql, step.file, step.dialect), kLongestShown)});
  if (step.file.empty()) {
    finding.summary =
        fmt::format("{} ({}): {}", place_of(step),
                    shortened(on_one_line(masked_sql(step.sql, step.dialect)), 60), summary);
  } else {
    finding.file = step.file;
  }
  finding.line = step.line;
  return finding;
}

Finding finding_of(const Applied& applied, const GateLimits& limits, std::string_view when) {
  const MigrationStep& step = applied.steps.at(applied.stopped_at);
  Finding finding;
  if (applied.ending == Applied::Ending::rejected) {
    const bool met_a_lock = step.failure->kind == FailureKind::deadlock;
    finding = finding_at(step, met_a_lock ? kMigrationBlocks : kMigrationBreaks,
                         {About::migration, "the migration"},
                         fmt::format("{}the migration fails: {}", when, step.failure->message));
    if (met_a_lock)
      finding.action = "Lock one table in each transaction, or lock in the load's order.";
    if (step.failure->code == "25001" || step.failure->code == "2D000")
      finding.action = "Run this statement outside any transaction.";
    if (const std::string database = unknown_database_in(step); !database.empty()) {
      finding.action = fmt::format(
          "The copy is not called {0}. If that is the store, leave '{0}.' out of the names.",
          database);
    }
  } else {
    finding = finding_at(step, kMigrationBlocks, {About::migration, "the migration"},
                         fmt::format("{}the migration had not ended after {}, and was stopped.",
                                     when, format_ms(limits.migration_ms)));
    finding.action = "If it is meant to take that long, raise --migration-timeout.";
  }
  if (!applied.tool_output.empty()) {
    finding.snippets.push_back({"The command printed", applied.tool_output});
  }
  return finding;
}

std::vector<MigrationStep> shown_steps(std::vector<MigrationStep> steps) {
  constexpr std::size_t kLongestSql = 2000;
  for (MigrationStep& step : steps)
    step.sql = shortened(shown_sql(step.sql, step.file, step.dialect), kLongestSql);
  return steps;
}

std::vector<InvariantCheck> check_invariants(db::Database& database,
                                             const std::vector<Invariant>& invariants) {
  std::vector<InvariantCheck> checks;
  if (invariants.empty()) return checks;
  const auto session = db::open_session(database);
  for (const Invariant& invariant : invariants) {
    const db::Result found = session->run(invariant.sql, {}, db::Fetch::rows);
    if (found.failure) {
      throw MeasureError(fmt::format("could not check the invariant {}: {}", invariant.file,
                                     shown_error(*found.failure)));
    }
    checks.push_back({invariant.file, found.rows.size()});
  }
  return checks;
}

std::size_t step_naming(const std::vector<MigrationStep>& steps, std::size_t count,
                        const std::vector<std::string>& names) {
  std::size_t best = count == 0 ? 0 : count - 1;
  auto best_name = names.end();
  for (std::size_t at = 0; at < count; ++at) {
    if (steps[at].failure || !may_change_store(steps[at].sql, steps[at].dialect)) continue;
    auto name = names.end();
    for (const Token& token : scan(steps[at].sql, steps[at].dialect)) {
      if (token.is_name()) name = std::min(name, std::ranges::find(names, token.value()));
    }
    if (name > best_name) continue;
    best = at;
    best_name = name;
  }
  return best;
}

std::vector<std::string> names_in(const std::string& sql, const std::string& message,
                                  const Catalog& catalog) {
  std::vector<std::string> names;
  for (const Token& token : scan(message, catalog.dialect)) {
    if (token.kind == Token::Kind::quoted_name) names.push_back(token.value());
  }
  std::vector<std::string> tables;
  for (const Token& token : scan(sql, catalog.dialect)) {
    for (const Table& table : catalog.tables) {
      if (table.name.name == token.value()) tables.push_back(token.value());
      if (token.is_name() && find_column(table, token.value())) names.push_back(token.value());
    }
  }
  names.insert(names.end(), tables.begin(), tables.end());
  return names;
}

std::string shown_message(std::string_view message, const Catalog& before) {
  for (const std::string_view pattern :
       {R"(column "{0}" of relation "{1}" does not exist)", R"(column "{0}" does not exist)",
        "column {1}.{0} does not exist", "no such column: {1}.{0}", "no such column: {0}",
        "Unknown column '{1}.{0}' in {2}", "Unknown column '{0}' in {1}",
        "Invalid column name '{0}'."}) {
    const std::optional<Holes> holes = matched(pattern, message);
    const auto has_it = [&](const Table& table) {
      return find_column(table, std::string(holes->front())) != nullptr;
    };
    if (holes && std::ranges::any_of(before.tables, has_it)) return filled(pattern, *holes);
  }
  if (const auto holes = matched(R"(relation "{0}" does not exist)", message)) {
    const std::string_view name = holes->front().substr(holes->front().rfind('.') + 1);
    const auto is_it = [&](const auto& relation) { return relation.name.name == name; };
    if (std::ranges::any_of(before.tables, is_it) || std::ranges::any_of(before.views, is_it))
      return std::string(message);
  }
  return shows_literals() ? std::string(message) : masked_with_hint(message);
}

}  // namespace headroom::gate
