#include "engines/sqlserver/ddl.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <stdexcept>

#include <boost/crc.hpp>
#include <fmt/core.h>

#include "base/text.h"
#include "sql/tsql.h"

namespace headroom::sqlserver {
namespace {

using tsql::identifier;

// In ascending order of harm.
enum class Lock { none, gentle, brief, writes, everything };

constexpr std::array kLockWords{
    "",
    "Short locks on single pages or on statistics: reads and writes go on",
    "A brief lock on the table, which waits for open transactions; reads and writes go on "
    "otherwise",
    "A shared table lock: writes wait until the index is built",
    "Sch-M: reads and writes wait until the rebuild is done",
};

constexpr long long kPatienceMs = 5000;

struct StepSql {
  std::vector<std::string> apply;
  std::vector<std::string> undo;
  Lock lock = Lock::none;
};

std::string with(const std::vector<std::string>& options) {
  return options.empty() ? "" : " WITH (" + joined(options) + ")";
}

std::string columns_sql(const std::vector<Key>& keys, const std::vector<std::string>& included) {
  std::vector<std::string> parts;
  parts.reserve(keys.size());
  for (const Key& key : keys) {
    parts.push_back(identifier(key.column) + (key.descending ? " DESC" : ""));
  }
  const std::string sql = "(" + joined(parts) + ")";
  parts.clear();
  for (const std::string& column : included) parts.push_back(identifier(column));
  return parts.empty() ? sql : sql + " INCLUDE (" + joined(parts) + ")";
}

// A filter takes IN but not NOT IN, and a bit is a number.
std::string filter_sql(const Filter& filter) {
  const std::string column = identifier(filter.column);
  if (filter.comparison == Comparison::is_null) return column + " IS NULL";
  if (filter.comparison == Comparison::is_not_null) return column + " IS NOT NULL";
  std::vector<std::string> constants = filter.constants;
  std::ranges::replace(constants, "true", "1");
  std::ranges::replace(constants, "false", "0");
  if (filter.comparison == Comparison::not_equal) {
    return column + " <> " + joined(constants, " AND " + column + " <> ");
  }
  return constants.size() == 1 ? column + " = " + constants.front()
                               : fmt::format("{} IN ({})", column, joined(constants));
}

std::string body_of(const CreateIndex& index) {
  std::vector<std::string> included = index.included;
  std::vector<std::string> filters;
  for (const Filter& filter : index.predicate) {
    filters.push_back(filter_sql(filter));
    // Unless the filter fixes a column's value, the server reads it again, from the table if need
    // be.
    const bool is_stored = std::ranges::count(index.keys, filter.column, &Key::column) +
                               std::ranges::count(included, filter.column) >
                           0;
    if (!is_stored && filter.comparison != Comparison::equal) included.push_back(filter.column);
  }
  return columns_sql(index.keys, included) +
         (filters.empty() ? "" : " WHERE " + joined(filters, " AND "));
}

// IX_table_keys, with a checksum wherever that does not say it all.
std::string name_for(const CreateIndex& index, const Catalog& catalog) {
  constexpr std::size_t kLongestStem = 120;
  std::string words = "IX_" + index.table.name;
  for (const Key& key : index.keys) words += "_" + key.column;
  std::string stem = words.substr(0, kLongestStem);
  std::ranges::replace_if(
      stem, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::any_of(catalog.indexes_on(index.table), [&](const Index* other) {
      return lower_case(other->name.name) == lower_case(name);
    });
  };
  const bool is_plain = stem == words && index.included.empty() && index.predicate.empty() &&
                        std::ranges::none_of(index.keys, &Key::descending);
  const std::string body = body_of(index);
  boost::crc_16_type checksum;
  std::string name = is_plain ? stem : "";
  while (name.empty() || is_taken(name)) {
    checksum.process_bytes(body.data(), body.size());
    name = fmt::format("{}_{:04x}", stem, checksum.checksum());
  }
  return name;
}

std::string id_of(const std::string& index, const Relation& table) {
  return fmt::format("INDEXPROPERTY(OBJECT_ID({}), {}, 'IndexID')",
                     tsql::literal(identifier(table)), tsql::literal(index));
}

// IF EXISTS came only with SQL Server 2016.
std::string drop(const std::string& index, const Relation& table) {
  return fmt::format("IF {} IS NOT NULL DROP INDEX {} ON {};", id_of(index, table),
                     identifier(index), identifier(table));
}

std::string alter(const Index& index) {
  return fmt::format("ALTER INDEX {} ON {}", identifier(index.name.name), identifier(index.table));
}

class Renderer {
 public:
  Renderer(const Catalog& catalog, bool online) : catalog_(catalog), online_(online) {}

  StepSql operator()(const CreateIndex& step) const {
    const std::string name = name_for(step, catalog_);
    return {{fmt::format("IF {} IS NULL CREATE INDEX {} ON {} {}{};", id_of(name, step.table),
                         identifier(name), identifier(step.table), body_of(step),
                         online_ ? " WITH (ONLINE = ON)" : "")},
            {drop(name, step.table)},
            online_ ? Lock::brief : Lock::writes};
  }

  StepSql operator()(const DropIndex& step) const {
    const Index& index = index_of(step.index);
    return {
        // The definition that we hold has no word on compression.
        {fmt::format(
             "IF EXISTS (SELECT * FROM sys.partitions AS p WHERE p.object_id = OBJECT_ID({}) AND "
             "p.index_id = {} AND p.data_compression <> 0) THROW 50000, {}, 1;",
             tsql::literal(identifier(index.table)), id_of(index.name.name, index.table),
             tsql::literal("This index is compressed, which undo.sql would not restore. Script "
                           "it, and drop it by hand.")),
         drop(index.name.name, index.table)},
        {fmt::format("IF {} IS NULL {};", id_of(index.name.name, index.table), index.definition)},
        Lock::brief};
  }

  StepSql operator()(const ReorganizeIndex& step) const {
    const Index& index = index_of(step.index);
    return {{tsql::reorganize(index.name.name, index.table)}, {}, Lock::gentle};
  }

  StepSql operator()(const RebuildIndex& step) const { return rebuild(index_of(step.index), {}); }

  StepSql operator()(const SetIndexFillFactor& step) const {
    const Index& index = index_of(step.index);
    const auto fill = [&](int percent) {
      return rebuild(index, {fmt::format("FILLFACTOR = {}", percent)});
    };
    StepSql sql = fill(step.percent);
    sql.undo = fill(index.fill_factor.value_or(100)).apply;
    return sql;
  }

  // A heap has no fill factor.
  StepSql operator()(const SetFillFactor& step) const {
    for (const Index* index : catalog_.indexes_on(step.table)) {
      if (index->clustered) return (*this)(SetIndexFillFactor{index->name, step.percent});
    }
    return {};
  }

  StepSql operator()(const RewriteTable& step) const {
    const bool online = online_ && !has_old_large_types(step.table);
    return {{fmt::format("ALTER TABLE {} REBUILD{};", identifier(step.table),
                         online ? " WITH (ONLINE = ON)" : "")},
            {},
            online ? Lock::brief : Lock::everything};
  }

  StepSql operator()(const Analyze& step) const {
    return {{fmt::format("UPDATE STATISTICS {};", identifier(step.table))}, {}, Lock::gentle};
  }

  // On the client's side, or another engine's.
  template <class OtherStep>
  StepSql operator()(const OtherStep& /*step*/) const {
    return {};
  }

 private:
  const Index& index_of(const Relation& name) const {
    const auto index = std::ranges::find(catalog_.indexes, name, &Index::name);
    if (index == catalog_.indexes.end()) throw std::logic_error("no index " + name.label());
    return *index;
  }

  // They rule out an online rebuild of the table's rows.
  bool has_old_large_types(const Relation& name) const {
    const Table* table = catalog_.find_table(name);
    return table && std::ranges::any_of(table->columns, [](const Column& column) {
             return column.type == "text" || column.type == "ntext" || column.type == "image";
           });
  }

  StepSql rebuild(const Index& index, std::vector<std::string> options) const {
    const bool online = online_ && !(index.clustered && has_old_large_types(index.table));
    if (online) options.emplace_back("ONLINE = ON");
    return {{fmt::format("{} REBUILD{};", alter(index), with(options))},
            {},
            online ? Lock::brief : Lock::everything};
  }

  const Catalog& catalog_;
  bool online_;
};

std::string usage_query(const Relation& index) {
  return fmt::format(
      "SELECT OBJECT_NAME(i.object_id), u.user_seeks, u.user_scans FROM sys.indexes i LEFT JOIN "
      "sys.dm_db_index_usage_stats u ON u.database_id = DB_ID() AND u.object_id = i.object_id AND "
      "u.index_id = i.index_id WHERE i.name = {};",
      tsql::literal(index.name));
}

// While a statement queues for a lock on the table, the scheduler queues behind it. So it gives up
// soon.
void set_short_timeouts(std::vector<std::string>& statements) {
  if (statements.empty()) return;
  // Without XACT_ABORT a batch goes on after a timeout, to drop what it has failed to replace.
  statements.insert(statements.begin(),
                    {"SET XACT_ABORT ON;", set_lock_timeout(kPatienceMs) + ";"});
  statements.push_back(set_lock_timeout(-1) + ";");
}

}  // namespace

std::string set_lock_timeout(long long ms) { return fmt::format("SET LOCK_TIMEOUT {}", ms); }

std::string definition_of(const Index& index, const std::string& filegroup) {
  std::string sql = fmt::format("CREATE {}{}INDEX {} ON {} {}", index.unique ? "UNIQUE " : "",
                                index.clustered ? "CLUSTERED " : "", identifier(index.name.name),
                                identifier(index.table), columns_sql(index.keys, index.included));
  if (!index.predicate.empty()) sql += " WHERE " + index.predicate;
  if (index.fill_factor.value_or(100) < 100) {
    sql += with({fmt::format("FILLFACTOR = {}", *index.fill_factor)});
  }
  return filegroup.empty() ? sql : sql + " ON " + identifier(filegroup);
}

ChangeSql to_sql(const Change& change, const Catalog& catalog, bool online) {
  ChangeSql sql;
  Lock strongest = Lock::none;
  for (const Step& step : change) {
    const StepSql part = std::visit(Renderer(catalog, online), step);
    sql.apply.insert(sql.apply.end(), part.apply.begin(), part.apply.end());
    sql.undo.insert(sql.undo.begin(), part.undo.begin(), part.undo.end());
    strongest = std::max(strongest, part.lock);
    if (const auto* drop = std::get_if<DropIndex>(&step))
      sql.risk_queries.push_back(usage_query(drop->index));
  }
  sql.blocks = strongest > Lock::brief;
  if (sql.blocks) {
    sql.risk_queries.emplace_back(
        "SELECT OBJECT_NAME(object_id), SUM(used_page_count) / 128 AS mb FROM "
        "sys.dm_db_partition_stats GROUP BY object_id;");
  }
  if (strongest >= Lock::brief) {
    set_short_timeouts(sql.apply);
    set_short_timeouts(sql.undo);
  }
  sql.lock = kLockWords.at(static_cast<std::size_t>(strongest));
  return sql;
}

}  // namespace headroom::sqlserver
