#include "engines/mariadb/ddl.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "base/text.h"
#include "engines/mariadb/session.h"
#include "sql/quote.h"

namespace headroom::mariadb {
namespace {

constexpr std::size_t kLongestStem = 56;  // of the 64 characters of a name

constexpr int kLockSeconds = 5;
constexpr std::string_view kOnline = ", ALGORITHM=INPLACE, LOCK=NONE";

// One ALTER TABLE, which does nothing where it has been done already.
struct Alteration {
  struct Added {
    std::string name;
    std::string definition;
  };

  std::string table;
  std::string dropped;
  // Indexes after the first are moved behind it, whether or not they are there.
  std::vector<Added> added;
  bool is_online = true;  // with LOCK=NONE, the server refuses rather than block

  std::string options() const { return std::string(is_online ? kOnline : ""); }
};

std::string with_if_exists(const Alteration& it) {
  std::vector<std::string> clauses;
  if (!it.dropped.empty()) clauses.push_back("DROP INDEX IF EXISTS " + identifier(it.dropped));
  for (auto [name, definition] : it.added) {
    // With IF NOT EXISTS, the server would skip the ADD and still carry out the DROP.
    if (clauses.empty()) {
      definition.insert(definition.find('`'), "IF NOT EXISTS ");
    } else {
      clauses.push_back("DROP INDEX IF EXISTS " + identifier(name));
    }
    clauses.push_back("ADD " + definition);
  }
  return fmt::format("ALTER TABLE {} WAIT {} {}{};", identifier(it.table), kLockSeconds,
                     clauses.empty() ? "FORCE" : joined(clauses), it.options());
}

// MySQL has no IF EXISTS for an index, so the statement is chosen from what the table has.
std::string with_a_look_first(const Alteration& it) {
  const auto quoted = [](const std::string& text) { return sql_string(text, Dialect::mysql); };
  const std::string limit = fmt::format("SET SESSION lock_wait_timeout = {};\n", kLockSeconds);
  const std::string alter = fmt::format("ALTER TABLE {} ", identifier(it.table));
  if (it.dropped.empty() && it.added.empty()) return limit + alter + "FORCE" + it.options() + ";";

  std::vector<std::string> pieces;
  std::string text = alter + (it.added.empty() ? "DROP INDEX " + identifier(it.dropped)
                                               : "ADD " + it.added.front().definition);
  for (std::size_t next = 1; next < it.added.size(); ++next) {
    const auto& [name, definition] = it.added[next];
    pieces.push_back(quoted(std::exchange(text, ", ADD " + definition)));
    pieces.push_back(fmt::format("if({} MEMBER OF (@indexes), {}, '')", quoted(name),
                                 quoted(", DROP INDEX " + identifier(name))));
  }
  pieces.push_back(quoted(text + it.options()));
  const std::string ddl =
      pieces.size() == 1 ? pieces.front() : "concat(" + joined(pieces, ",\n  ") + ")";
  return fmt::format(
      "{}SET @indexes = (SELECT json_arrayagg(index_name) FROM information_schema.statistics\n"
      "  WHERE table_schema = database() AND table_name = {});\n"
      "SET @ddl = if({} MEMBER OF (@indexes),{});\n"
      "PREPARE ddl FROM @ddl; EXECUTE ddl;",
      limit, quoted(it.table), quoted(it.added.empty() ? it.dropped : it.added.front().name),
      it.added.empty() ? "\n  " + ddl + ", 'DO 0'" : " 'DO 0',\n  " + ddl);
}

// Not so a full-text or spatial index, or MySQL's on an expression.
bool builds_online(const Index& index) {
  return (index.method == "btree" || index.method == kHiddenMethod) &&
         std::ranges::count(index.keys, "", &Key::column) == 0;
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
  Renderer(const Catalog& catalog, const Flavour& flavour) : catalog_(catalog), flavour_(flavour) {}

  ChangeSql operator()(const CreateIndex& step) const {
    const Index index{.name = {step.table.name, free_name(step, catalog_)}};
    std::vector<std::string> keys;
    keys.reserve(step.keys.size());
    for (const Key& key : step.keys) keys.push_back(key_sql(key));
    ChangeSql sql{
        {alter({.table = step.table.name, .added = {{index.name.name, index_sql(index, keys)}}})},
        restoring_implicit(step)};
    sql.undo.push_back(drop(step.table, index));
    return sql;
  }

  ChangeSql operator()(const DropIndex& step) const {
    const Index* index = find(step.index);
    if (!index) return {};
    return {{drop(index->table, *index)},
            {restoring(*index)},
            "",
            false,
            {fmt::format("SELECT index_name, count_read FROM "
                         "performance_schema.table_io_waits_summary_by_index_usage WHERE "
                         "object_schema = database() AND object_name = {};",
                         sql_string(index->table.name, flavour_.dialect))}};
  }

  // InnoDB rebuilds an index only with its table.
  ChangeSql operator()(const RebuildIndex& step) const {
    const Index* index = find(step.index);
    return index ? (*this)(RewriteTable{index->table}) : ChangeSql();
  }
  ChangeSql operator()(const ReorganizeIndex& step) const {
    return (*this)(RebuildIndex{step.index});
  }
  ChangeSql operator()(const RewriteTable& step) const {
    return {{alter({.table = step.table.name})}};
  }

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

  // An ALTER that waits for its metadata lock keeps every later statement waiting behind it, so it
  // gives up soon.
  std::string alter(const Alteration& it) const {
    return flavour_.conditional_ddl ? with_if_exists(it) : with_a_look_first(it);
  }

  // An added index comes last, so those that followed it are named again, behind it.
  std::string restoring(const Index& index) const {
    Alteration it{.table = index.table.name, .is_online = builds_online(index)};
    const auto add = [&](const Index& one) {
      it.added.push_back(
          {one.name.name, one.parts.empty() ? one.definition : one.parts.front().body});
    };
    std::vector<const Index*> others = catalog_.indexes_on(index.table);
    std::ranges::sort(others, {}, &Index::position);
    add(index);
    for (const Index* other : others) {
      if (other->position > index.position && !other->unique && builds_online(*other)) add(*other);
    }
    return alter(it);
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
        sql.push_back(restoring(*index));
    }
    return sql;
  }

  std::string drop(const Relation& table, const Index& index) const {
    return alter({.table = table.name, .dropped = index.name.name});
  }

  const Catalog& catalog_;
  const Flavour& flavour_;
};

}  // namespace

ChangeSql to_sql(const Change& change, const Catalog& catalog, const Flavour& flavour) {
  ChangeSql sql;
  for (const Step& step : change) {
    const ChangeSql part = std::visit(Renderer(catalog, flavour), step);
    sql.apply.insert(sql.apply.end(), part.apply.begin(), part.apply.end());
    sql.undo.insert(sql.undo.begin(), part.undo.begin(), part.undo.end());
    std::ranges::copy(part.risk_queries, std::back_inserter(sql.risk_queries));
  }
  // The index of a foreign key comes back both as one that was dropped and as one that was covered.
  sql.undo.erase(std::unique(sql.undo.begin(), sql.undo.end()), sql.undo.end());
  if (std::ranges::any_of(sql.apply,
                          [](const std::string& one) { return !one.starts_with("ANALYZE"); })) {
    sql.lock =
        "A metadata lock for a moment at its start and its end, which it waits at most 5 s for. "
        "Reads "
        "and writes go on in between.";
    const auto blocks = [](const std::string& one) {
      return one.find(kOnline) == std::string::npos;
    };
    if (std::ranges::any_of(sql.undo, blocks))
      sql.lock += " Its undo keeps writes waiting until the index is built.";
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
  return fmt::format("{}INDEX {} ({})", kind, identifier(index.name.name), joined(keys));
}

}  // namespace headroom::mariadb
