#include "engines/mariadb/ddl.h"

#include <algorithm>
#include <cctype>

#include <boost/algorithm/string/erase.hpp>
#include <fmt/core.h>

#include "base/text.h"
#include "engines/mariadb/session.h"
#include "sql/quote.h"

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
    ChangeSql sql{{online(step.table, "ADD " + index_sql(index, keys))}, restoring_implicit(step)};
    sql.undo.push_back(drop(step.table, index));
    return sql;
  }

  ChangeSql operator()(const DropIndex& step) const {
    const Index* index = find(step.index);
    if (!index) return {};
    const std::string add = restoring(*index);
    return {{drop(index->table, *index)},
            {index->method == "btree" ? online(index->table, add) : alter(index->table, add)},
            "",
            false,
            {fmt::format("SELECT index_name, count_read FROM "
                         "performance_schema.table_io_waits_summary_by_index_usage WHERE "
                         "object_schema = database() AND object_name = {};",
                         sql_string(index->table.name, Dialect::mariadb))}};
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

  // An added index comes last, so those that followed it are named again, behind it.
  std::string restoring(const Index& index) const {
    const auto add = [](const Index& one) {
      return "ADD " + (one.parts.empty() ? one.definition : one.parts.front().body);
    };
    std::vector<const Index*> others = catalog_.indexes_on(index.table);
    std::ranges::sort(others, {}, &Index::position);
    std::string clauses = add(index);
    for (const Index* other : others) {
      if (other->position <= index.position || other->unique || other->method != "btree") continue;
      // With IF NOT EXISTS, the server would skip the ADD and still carry out the DROP.
      clauses += fmt::format(", DROP INDEX IF EXISTS {}, {}", identifier(other->name.name),
                             boost::algorithm::erase_first_copy(add(*other), "IF NOT EXISTS "));
    }
    return clauses;
  }

  // The server drops the index that it made for a foreign key once another can do its job, and
  // then refuses to drop that other.
  std::vector<std::string> restoring_implicit(const CreateIndex& step) const {
    std::vector<std::string> sql;
    for (const Index* index : catalog_.indexes_on(step.table)) {
      const auto is_for = [&](const ForeignKey& key) {
        return key.table == step.table && key.columns == index->columns;
      };
      const bool is_covered =
          std::ranges::mismatch(index->columns, step.keys, {}, {}, &Key::column).in1 ==
          index->columns.end();
      if (!index->unique && is_covered && std::ranges::any_of(catalog_.foreign_keys, is_for))
        sql.push_back(online(step.table, restoring(*index)));
    }
    return sql;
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
    std::ranges::copy(part.risk_queries, std::back_inserter(sql.risk_queries));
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
