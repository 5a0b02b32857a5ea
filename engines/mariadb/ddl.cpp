#include "engines/mariadb/ddl.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "engines/mariadb/session.h"
#include "model/text.h"

namespace headroom::mariadb {
namespace {

constexpr std::size_t kLongestStem = 56;  // of the 64 characters of a name

// An ALTER that waits for its metadata lock keeps every later statement waiting behind it, so it
// gives up soon. With LOCK=NONE, the server refuses rather than block.
std::string alter(const Relation& table, const std::string& clauses) {
  return fmt::format("ALTER TABLE {} WAIT 5 {};", identifier(table.name), clauses);
}

std::string online(const Relation& table, const std::string& clause) {
  return alter(table, clause + ", ALGORITHM=INPLACE, LOCK=NONE");
}

std::string free_name(const CreateIndex& index, const Catalog& catalog) {
  std::string words = index.table.name;
  for (const Key& key : index.keys) words += "_" + key.column + (key.descending ? "_desc" : "");
  std::string stem = lower_case(words).substr(0, kLongestStem);
  std::ranges::replace_if(
      stem, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  const std::vector<const Index*> others = catalog.indexes_on(index.table);
  for (int copy = 1;; ++copy) {
    std::string name = stem + (copy == 1 ? "_idx" : fmt::format("_idx{}", copy));
    const auto has_it = [&](const Index* other) { return lower_case(other->name.name) == name; };
    if (std::ranges::none_of(others, has_it)) return name;
  }
}

// Each statement can be sent twice, so that undo.sql works wherever apply.sql stopped.
class Renderer {
 public:
  explicit Renderer(const Catalog& catalog) : catalog_(catalog) {}

  ChangeSql operator()(const CreateIndex& step) const {
    const Index index{.name = {step.table.name, free_name(step, catalog_)}};
    std::vector<std::string> keys;
    keys.reserve(step.keys.size());
    for (const Key& key : step.keys) keys.push_back(key_sql(key));
    return {{online(step.table, "ADD " + index_sql(index, keys))}, {drop(step.table, index)}};
  }

  ChangeSql operator()(const DropIndex& step) const {
    const Index* index = find(step.index);
    if (!index) return {};
    const std::string add = "ADD " + index->definition;
    return {{drop(index->table, *index)},
            {index->method == "btree" ? online(index->table, add) : alter(index->table, add)}};
  }

  // InnoDB rebuilds an index only with its table.
  ChangeSql operator()(const RebuildIndex& step) const {
    const Index* index = find(step.index);
    return index ? (*this)(RewriteTable{index->table}) : ChangeSql();
  }
  ChangeSql operator()(const ReorganizeIndex& step) const {
    return (*this)(RebuildIndex{step.index});
  }
  ChangeSql operator()(const RewriteTable& step) const { return {{online(step.table, "FORCE")}}; }

  ChangeSql operator()(const Analyze& step) const {
    return {{fmt::format("ANALYZE TABLE {};", identifier(step.table.name))}};
  }

  template <class Other>
  ChangeSql operator()(const Other& /*step*/) const {
    return {};
  }

 private:
  const Index* find(const Relation& name) const {
    const auto found = std::ranges::find(catalog_.indexes, name, &Index::name);
    return found == catalog_.indexes.end() ? nullptr : &*found;
  }

  static std::string drop(const Relation& table, const Index& index) {
    return online(table, "DROP INDEX IF EXISTS " + identifier(index.name.name));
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
  }
  if (std::ranges::any_of(sql.apply,
                          [](const std::string& one) { return one.starts_with("ALTER"); })) {
    sql.lock =
        "A metadata lock for a moment at its start and its end, which it waits at most 5 s for. "
        "Reads "
        "and writes go on in between.";
  } else if (!sql.apply.empty()) {
    sql.lock = "None that blocks reads or writes.";
  }
  return sql;
}

std::string key_sql(const Key& key, const std::string& prefix) {
  return identifier(key.column) + (prefix.empty() ? "" : "(" + prefix + ")") +
         (key.descending ? " DESC" : "");
}

std::string index_sql(const Index& index, const std::vector<std::string>& keys) {
  if (index.name.name == "PRIMARY") return fmt::format("PRIMARY KEY ({})", joined(keys));
  const std::string_view kind = index.unique                 ? "UNIQUE "
                                : index.method == "fulltext" ? "FULLTEXT "
                                : index.method == "spatial"  ? "SPATIAL "
                                                             : "";
  return fmt::format("{}INDEX IF NOT EXISTS {} ({})", kind, identifier(index.name.name),
                     joined(keys));
}

}  // namespace headroom::mariadb
