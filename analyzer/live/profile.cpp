#include "analyzer/live/profile.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "base/toml_file.h"
#include "sql/tokens.h"

namespace headroom::analyzer {

const EmbeddedFiles& profile_files();

namespace {

using Words = std::vector<std::string>;

// One table of a profile. Every member throws InputError.
class Part {
 public:
  Part(const toml::node& node, const Words& keys) : node_(node) {
    if (!node.is_table()) refuse_at(node, "expected a table of " + joined(keys));
    refuse_other_keys(*node.as_table(), keys);
  }

  const toml::node* find(std::string_view key) const { return node_.as_table()->get(key); }

  std::string text(std::string_view key) const {
    return find(key) ? headroom::text_of(*find(key)) : "";
  }

  std::string required(std::string_view key) const {
    std::string value = text(key);
    if (value.empty()) refuse(key, fmt::format("'{}' is missing", key));
    return value;
  }

  Words words(std::string_view key) const {
    Words all;
    for (const toml::node* item : items(key)) all.push_back(headroom::text_of(*item));
    return all;
  }

  std::vector<Part> parts(std::string_view key, const Words& keys) const {
    std::vector<Part> all;
    for (const toml::node* item : items(key)) all.emplace_back(*item, keys);
    return all;
  }

  std::optional<double> amount(std::string_view key) const {
    if (!find(key)) return std::nullopt;
    const std::optional<double> value = amount_in(text(key));
    if (!value) refuse(key, fmt::format("{}: expected a number, a size or a time", key));
    return value;
  }

  // The place in `choices` of `word`, which is the value of `key`.
  std::size_t choice(std::string_view key, const std::string& word, const Words& choices) const {
    const auto found = std::ranges::find(choices, word);
    if (found == choices.end()) {
      refuse(key, fmt::format("{}: '{}' is none of {}", key, word, joined(choices)));
    }
    return found - choices.begin();
  }

  Severity severity() const {
    if (!find("severity")) return Severity::warning;
    return static_cast<Severity>(
        choice("severity", text("severity"), {"critical", "warning", "note"}));
  }

  [[noreturn]] void refuse(std::string_view key, std::string_view cause) const {
    refuse_at(find(key) ? *find(key) : node_, cause);
  }

 private:
  // One value stands for a list of it.
  std::vector<const toml::node*> items(std::string_view key) const {
    const toml::node* node = find(key);
    if (!node) return {};
    if (!node->is_array()) return {node};
    std::vector<const toml::node*> all;
    for (const toml::node& item : *node->as_array()) all.push_back(&item);
    return all;
  }

  const toml::node& node_;
};

Scheduler::Recommendation recommendation_in(const Part& part) {
  Scheduler::Recommendation it{.setting = part.required("setting"),
                               .why = part.text("why"),
                               .severity = part.severity(),
                               .fix = {part.text("where"), part.text("text")},
                               .equals = part.text("equals"),
                               .at_least = part.amount("at_least"),
                               .at_least_share = part.amount("at_least_share")};
  if (it.at_least_share) it.of = part.required("of");
  if (int{!it.equals.empty()} + int{it.at_least.has_value()} + int{!it.of.empty()} != 1) {
    part.refuse("setting", "give exactly one of equals, at_least and at_least_share");
  }
  return it;
}

Scheduler::Retention retention_in(const Part& part) {
  return {.purges_by_default = part.choice("purges_by_default", part.required("purges_by_default"),
                                           {"false", "true"}) == 1,
          .by_default = part.required("by_default"),
          .tables = part.words("tables"),
          .fix = {part.text("where"), part.text("text")},
          .severity = part.severity()};
}

Scheduler scheduler_in(const Part& file) {
  Scheduler it{.name = file.required("name"),
               .tables = file.words("tables"),
               .databases = file.words("databases"),
               .log_tables = file.words("log_tables"),
               .client = file.text("client"),
               .manual = file.text("manual"),
               .notes = file.words("notes"),
               .url_variables = file.words("url_variables")};
  if (it.tables.empty() && it.databases.empty()) {
    file.refuse("tables", "give the tables or the databases that it is recognised by");
  }
  for (const std::string& word : file.words("dialects")) {
    it.dialects.push_back(static_cast<Dialect>(
        file.choice("dialects", word, {"postgres", "mariadb", "mysql", "sqlite", "sqlserver"})));
  }
  for (const Part& part :
       file.parts("settings", {"about", "name", "where", "example", "rules", "sender"})) {
    it.settings.push_back({part.required("about"), part.text("name"), part.required("where"),
                           part.text("example"), part.words("rules"), part.text("sender")});
  }
  for (const Part& part :
       file.parts("recommends", {"setting", "equals", "at_least", "at_least_share", "of", "why",
                                 "severity", "where", "text"})) {
    it.recommendations.push_back(recommendation_in(part));
  }
  for (const Part& part : file.parts("never", {"containing", "why"})) {
    it.bans.push_back({part.required("containing"), part.text("why")});
  }
  for (const Part& part : file.parts("retention", {"purges_by_default", "by_default", "tables",
                                                   "severity", "where", "text"})) {
    it.retention = retention_in(part);
  }
  it.tasks = file.words("tasks");
  for (const Part& part : file.parts("senders", {"name", "statements"})) {
    it.senders.push_back({part.required("name"), part.words("statements")});
    if (it.senders.back().statements.empty()) part.refuse("statements", "'statements' is missing");
  }
  return it;
}

bool fits(const Table& table, const std::string& pattern) {
  const std::size_t dot = pattern.find('.');
  return matches(pattern.substr(0, dot), table.name.name) &&
         (dot == std::string::npos || std::ranges::any_of(table.columns, [&](const Column& column) {
            return matches(pattern.substr(dot + 1), column.name);
          }));
}

bool has_tables_of(const Scheduler& profile, const Catalog& catalog) {
  std::map<std::string, std::set<std::string>> found;  // patterns, by schema
  for (const Table& table : catalog.tables) {
    for (const std::string& pattern : profile.tables) {
      if (fits(table, pattern)) found[table.name.schema].insert(pattern);
    }
  }
  const std::set<std::string> wanted(profile.tables.begin(), profile.tables.end());
  return std::ranges::any_of(found, [&](const auto& schema) { return schema.second == wanted; });
}

// Any name in a statement may be a column of each table in it.
void note_tables(std::string_view sql, Dialect dialect,
                 std::map<std::string, std::set<std::string>>& columns) {
  const std::vector<Token> tokens = scan(sql, dialect);
  std::set<std::string> tables;
  std::set<std::string> names;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].is_name()) names.insert(tokens[i].value());
    if (!tokens[i].is_any({"from", "join", "update", "into"})) continue;
    const Token& name = token_at(tokens, i + (token_at(tokens, i + 2).is(".") ? 3 : 1));
    if (name.is_name()) tables.insert(name.value());
  }
  for (const std::string& table : tables) columns[table].insert(names.begin(), names.end());
}

Catalog tables_named_in(const Digest& digest) {
  constexpr std::size_t kMostRead = 1000;  // of the classes that take the most time
  Catalog catalog{.dialect = digest.dialect()};
  std::map<std::string, std::set<std::string>> columns;
  for (std::size_t i = 0; i < std::min(kMostRead, digest.statements.size()); ++i) {
    note_tables(digest.statements[i].sql, catalog.dialect, columns);
  }
  for (const auto& [name, its] : columns) {
    Table& table = catalog.tables.emplace_back(Table{.name = {"", name}});
    for (const std::string& column : its) table.columns.push_back({.name = column});
  }
  return catalog;
}

bool runs_on(const Scheduler& profile, Dialect dialect) {
  return profile.dialects.empty() || std::ranges::count(profile.dialects, dialect) > 0;
}

}  // namespace

Scheduler parse_profile(std::string_view text, const std::string& path) {
  const toml::table file = parse_toml(text, path);
  return scheduler_in(Part(file, {"name", "dialects", "tables", "databases", "log_tables", "client",
                                  "manual", "url_variables", "notes", "settings", "recommends",
                                  "never", "retention", "senders", "tasks"}));
}

std::vector<Scheduler> builtin_profiles() {
  std::vector<Scheduler> profiles;
  for (const auto& [path, text] : profile_files()) {
    profiles.push_back(parse_profile(text, std::string(path)));
  }
  return profiles;
}

std::optional<Scheduler> recognise(const std::vector<Scheduler>& profiles, const Catalog& catalog,
                                   const std::string& database) {
  const auto names_it = [&](const std::string& pattern) { return matches(pattern, database); };
  for (const Scheduler& profile : profiles) {
    if (runs_on(profile, catalog.dialect) &&
        (std::ranges::any_of(profile.databases, names_it) || has_tables_of(profile, catalog))) {
      return profile;
    }
  }
  return std::nullopt;
}

std::optional<Scheduler> recognise(const std::vector<Scheduler>& profiles, const Digest& digest) {
  const Catalog catalog = tables_named_in(digest);
  const auto is_named = [&](const std::string& pattern) {
    return std::ranges::any_of(catalog.tables,
                               [&](const Table& table) { return fits(table, pattern); });
  };
  const auto is_traced = [&](const std::string& pattern) {
    return digest.traced && matches(pattern, digest.traced->database);
  };
  for (const Scheduler& profile : profiles) {
    if (runs_on(profile, catalog.dialect) &&
        (std::ranges::any_of(profile.log_tables, is_named) || has_tables_of(profile, catalog) ||
         std::ranges::any_of(profile.databases, is_traced))) {
      return profile;
    }
  }
  return std::nullopt;
}

}  // namespace headroom::analyzer
