#include "sql/migrations/convention.h"

#include <algorithm>
#include <map>
#include <regex>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace headroom {

// Each follows the part of the tool's source that its comment names.
std::span<const Convention> conventions() {
  using enum Convention::Query;
  using enum Convention::AfterCommit;
  static const std::vector<Convention> all{
      {.name = "plain",
       .summary = "the engine's own client runs it: each statement commits by itself",
       .up_file = R"((.*)\.sql)",
       .down_file = R"((?=(?:.*[/.])?(?:down|undo|rollback)(?:\.sql|/.*))(.*)\.sql)",
       .ignores_case = true},
      // ResourceNameParser, DbMigrate, PostgreSQLParser, SqlScriptMetadata
      {.name = "flyway",
       .summary = "Flyway runs it: a transaction for each file, unless it opts out",
       .how_to_opt_out = "set executeInTransaction=false in the file's .sql.conf",
       .up_file = R"((?:.*/)?(?:[Vv](\d[\d._]*?)|[Rr])__[^/]*\.sql)",
       .down_file = R"((?:.*/)?[Uu](\d[\d._]*?)__[^/]*\.sql)",
       .names_tell = true,
       .config_files = {"flyway.conf", "flyway.toml"},
       .unfollowed_setting =
           R"((?:flyway\.)?(?:group\s*=\s*"?true|executeInTransaction\s*=\s*"?false).*)",
       .placeholder_start = "${",
       .placeholder_end = "}",
       .wraps = true,
       .spots_unwrappable = true,
       .settings_file = "{}.conf",
       .opt_out_setting = R"(executeInTransaction\s*=\s*false)",
       .after_commit = begins_again},
      // internal/sqlparser/parser.go, migration_sql.go
      {.name = "goose",
       .summary = "goose runs it: a transaction for each file, unless it opts out",
       .how_to_opt_out = "start the file with -- +goose NO TRANSACTION",
       .up_file = R"((\d+)_[^/]*\.sql)",
       .ignores_case = true,
       .up_line = R"(--\s*\+goose\s+up)",
       .down_line = R"(--\s*\+goose\s+down)",
       .opt_out_line = R"(--\s*\+goose\s+no transaction)",
       .opts_out_both_ways = true,
       .group_start = R"(--\s*\+goose\s+statementbegin)",
       .group_end = R"(--\s*\+goose\s+statementend)",
       .unfollowed_line = R"(--\s*\+goose\s+envsub on)",
       .wraps = true,
       .query = line},
      // pkg/dbmate/migration.go
      {.name = "dbmate",
       .summary = "dbmate runs it: a transaction for each file, unless it opts out",
       .how_to_opt_out =
           "give each statement a file that starts with -- migrate:up transaction:false",
       .up_file = R"((\d+)[^/]*\.sql)",
       .text_order = true,
       .up_line = R"(--\s*migrate:up(?:\s.*)?)",
       .down_line = R"(--\s*migrate:down(?:\s.*)?)",
       .opt_out_line = R"(--\s*migrate:(?:up|down)\s.*transaction:false.*)",
       .wraps = true,
       .after_commit = fails,
       .query = part},
      // migrate.go, sqlparse/sqlparse.go
      {.name = "sql-migrate",
       .summary = "sql-migrate runs it: a transaction for each file, unless it opts out",
       .how_to_opt_out = "start the file with -- +migrate Up notransaction",
       .up_file = R"((\d+)?[^/]*\.sql)",
       .allows_ties = true,
       .up_line = R"(-- \+migrate Up(?:\s.*)?)",
       .down_line = R"(-- \+migrate Down(?:\s.*)?)",
       .opt_out_line = R"(-- \+migrate (?:Up|Down)\s.*notransaction.*)",
       .group_start = R"(-- \+migrate StatementBegin)",
       .group_end = R"(-- \+migrate StatementEnd)",
       .wraps = true,
       .after_commit = fails,
       .query = line},
      // source/parse.go, database/postgres
      {.name = "golang-migrate",
       .summary = "golang-migrate runs it: each file is one query",
       .how_to_opt_out = "give each statement a file of its own",
       .up_file = R"((\d+)_[^/]*\.up\.\w*sql)",
       .down_file = R"((\d+)_[^/]*\.down\.\w*sql)",
       .names_tell = true,
       .query = part},
      // migrate/migrate.go
      {.name = "tern",
       .summary = "tern runs it: a transaction for each file, unless it opts out",
       .how_to_opt_out = "start the file with ---- tern: disable-tx ----",
       .up_file = R"((\d+)_[^/]+\.sql)",
       .other_file = R"(.*/.*\.sql)",
       .config_files = {"tern.conf"},
       .down_line = "---- create above / drop below ----",
       .opt_out_line = "---- tern: disable-tx ----",
       .placeholder_start = "{{",
       .placeholder_end = "}}",
       .wraps = true,
       .query = part,
       .query_after_opt_out = statement},
      // FileMigrationLoader, MigrationReader, ScriptRunner
      {.name = "mybatis",
       .summary = "MyBatis runs it: a transaction for each file",
       .how_to_opt_out = "set auto_commit=true in the environment's properties",
       .up_file = R"((\d+(?:\.\d+)?)_[^/]*\.sql)",
       .other_file = R"((?:bootstrap|onabort)\.sql)",
       .config_files = {"environments/development.properties"},
       .unfollowed_setting = R"(auto_commit\s*=\s*true)",
       .down_line = R"(--\s*//.*@UNDO.*)",
       .delimiter_line = R"(--\s*(?://\s*)?@(?:DELIMITER|delimiter)\s+(\S+).*)",
       .placeholder_start = "${",
       .placeholder_end = "}",
       .wraps = true,
       .after_commit = begins_at_next_line},
      // listMigrations.ts, and the engine's postgres connector. From 7.4 it sends the statements
      // one by one, unless it cannot parse them, so one query is the case that holds locks longest.
      {.name = "prisma",
       .summary = "Prisma runs it: each file is one query",
       .how_to_opt_out = "give each statement a migration of its own",
       .up_file = R"(([^/]+)/migration\.sql)",
       .down_file = R"(([^/]+)/down\.sql)",
       .names_tell = true,
       .text_order = true,
       .spots_unwrappable = true,
       .query = part,
       .query_after_opt_out = statement},
      // sqlx-core/src/migrate/source.rs, sqlx-postgres/src/migrate.rs
      {.name = "sqlx",
       .summary = "sqlx runs it: a transaction for each file, unless it opts out",
       .how_to_opt_out = "give each statement a file that starts with -- no-transaction",
       .up_file = R"((\d+)_[^/]*\.sql)",
       .down_file = R"((\d+)_[^/]*\.down\.sql)",
       .config_files = {"sqlx.toml", ".sqlx", "sqlx-data.json"},
       .opt_out_line = "-- no-transaction.*",
       .wraps = true,
       .query = part},
      // migrations_internals/src/lib.rs
      {.name = "diesel",
       .summary = "Diesel runs it: a transaction for each file, unless it opts out",
       .how_to_opt_out =
           "give each statement a folder with run_in_transaction = false in its metadata.toml",
       .up_file = R"((\d[^/_]*)_[^/]*/up\.sql)",
       .down_file = R"((\d[^/_]*)_[^/]*/down\.sql)",
       .names_tell = true,
       .text_order = true,
       .wraps = true,
       .settings_file = "metadata.toml",
       .opt_out_setting = R"(run_in_transaction\s*=\s*false.*)",
       .query = part},
      // postgrator.js
      {.name = "postgrator",
       .summary = "Postgrator runs it: each file is one query",
       .how_to_opt_out = "give each statement a file of its own",
       .up_file = R"((\d+)\.do(?:\.[^/]*)?\.sql)",
       .down_file = R"((\d+)\.undo(?:\.[^/]*)?\.sql)",
       .names_tell = true,
       .query = part}};
  return all;
}

const Convention& convention_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Convention& convention : conventions()) {
    if (convention.name == name) return convention;
    names.emplace_back(convention.name);
  }
  throw InputError(fmt::format("--convention: there is no '{}'. Choose from {}.",
                               shortened(name, 40), joined(names)));
}

std::optional<std::vector<std::string>> Convention::match(Pattern pattern,
                                                          std::string_view text) const {
  constexpr std::size_t kLongest = 1000;  // std::regex recurses for each character
  if (!pattern || text.size() > kLongest) return std::nullopt;
  thread_local std::map<std::pair<Pattern, bool>, std::regex> compiled;
  const auto flags = ignores_case ? std::regex::icase : std::regex::ECMAScript;
  const std::regex& regex =
      compiled.try_emplace({pattern, ignores_case}, pattern, flags).first->second;
  std::cmatch groups;
  if (!std::regex_match(text.data(), text.data() + text.size(), groups, regex)) return std::nullopt;
  return std::vector<std::string>(groups.begin(), groups.end());
}

bool Convention::marks(std::string_view line) const {
  return std::ranges::any_of(
      std::array{up_line, down_line, opt_out_line, group_start, group_end, delimiter_line},
      [&](Pattern pattern) { return match(pattern, line).has_value(); });
}

}  // namespace headroom
