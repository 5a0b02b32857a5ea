#include "engines/sqlite/ddl.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "engines/common/index_ddl.h"
#include "engines/sqlite/statement_text.h"

namespace headroom::sqlite {
namespace {

constexpr const char* kWriteLock = "The write lock: every other writer waits until it is done";
constexpr const char* kExclusiveLock =
    "The whole file: no other connection may have a transaction open";

// SQLite has no INCLUDE and no order of NULLs in an index, and its LIKE ignores case.
CreateIndex in_our_terms(CreateIndex index) {
  constexpr std::string_view kBytewise = " COLLATE \"C\"";
  for (const std::string& column : std::exchange(index.included, {}))
    index.keys.push_back({column});
  for (Key& key : index.keys) {
    key.nulls_first.reset();
    if (!key.expression.ends_with(kBytewise)) continue;
    key.expression.resize(key.expression.size() - kBytewise.size());
    key.expression += " COLLATE NOCASE";
  }
  return index;
}

class Renderer {
 public:
  explicit Renderer(const Catalog& catalog) : catalog_(catalog) {}

  ChangeSql operator()(const CreateIndex& step) const {
    const CreateIndex index = in_our_terms(step);
    const std::string name = engines::index_name(index, index.table, catalog_, identifier);
    const std::string create =
        fmt::format("CREATE INDEX IF NOT EXISTS {} ON {} {};", identifier(name),
                    identifier(index.table.name), engines::index_body(index, identifier));
    return {with_statistics(create, name, index.table), {drop(name)}, kWriteLock};
  }

  ChangeSql operator()(const DropIndex& step) const {
    const auto index = std::ranges::find(catalog_.indexes, step.index, &Index::name);
    if (index == catalog_.indexes.end()) throw std::logic_error("no index " + step.index.label());
    // SQLite stores these first words in this spelling, whatever was typed.
    constexpr std::string_view kWord = " INDEX ";
    std::string create = index->definition + ";";
    create.insert(create.find(kWord) + kWord.size(), "IF NOT EXISTS ");
    return {{drop(step.index.name)},
            with_statistics(create, step.index.name, index->table),
            kWriteLock};
  }

  ChangeSql operator()(const RebuildIndex& step) const { return upkeep("REINDEX", step.index); }
  ChangeSql operator()(const ReorganizeIndex& step) const { return upkeep("REINDEX", step.index); }
  ChangeSql operator()(const Analyze& step) const { return upkeep("ANALYZE", step.table); }
  ChangeSql operator()(const RewriteTable& /*step*/) const {
    return {{"VACUUM;"}, {}, kExclusiveLock};
  }

  ChangeSql operator()(const SetJournalMode& step) const {
    const auto pragma = [](const std::string& mode) {
      return "PRAGMA journal_mode = " + mode + ";";
    };
    return {{pragma(step.mode)}, {pragma(step.previous)}, kExclusiveLock};
  }

  // On the client's side, or something that SQLite does not have.
  template <class OtherStep>
  ChangeSql operator()(const OtherStep& /*step*/) const {
    return {};
  }

 private:
  static std::string drop(const std::string& index) {
    return fmt::format("DROP INDEX IF EXISTS {};", identifier(index));
  }

  static ChangeSql upkeep(std::string_view command, const Relation& relation) {
    return {{fmt::format("{} {};", command, identifier(relation.name))}, {}, kWriteLock};
  }

  // Beside indexes that have statistics, the planner takes one without for very selective.
  std::vector<std::string> with_statistics(const std::string& create, const std::string& index,
                                           const Relation& owner) const {
    const Table* table = catalog_.find_table(owner);
    if (!table || !table->analyzed) return {create};
    return {create, fmt::format("ANALYZE {};", identifier(index))};
  }

  const Catalog& catalog_;
};

}  // namespace

ChangeSql to_sql(const Change& change, const Catalog& catalog) {
  ChangeSql sql;
  for (const Step& step : change) {
    const ChangeSql part = std::visit(Renderer(catalog), step);
    sql.apply.insert(sql.apply.end(), part.apply.begin(), part.apply.end());
    sql.undo.insert(sql.undo.begin(), part.undo.begin(), part.undo.end());
    if (!part.lock.empty() && sql.lock != kExclusiveLock) sql.lock = part.lock;
  }
  // SQLite does nothing beside a writer.
  sql.blocks = !sql.lock.empty();
  if (sql.blocks) {
    sql.risk_queries = {
        "SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size;"};
  }
  return sql;
}

}  // namespace headroom::sqlite
