#include "engines/postgres/ddl.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <fmt/core.h>

#include "analyzer/sql/escapes.h"
#include "engines/postgres/index_ddl.h"
#include "engines/postgres/quoting.h"
#include "model/text.h"

namespace headroom::postgres {
namespace {

// In ascending order of harm.
enum class Lock { none, gentle, brief, writes, everything };

constexpr std::array kLockWords{
    "",
    "SHARE UPDATE EXCLUSIVE: reads and writes go on",
    "A brief lock that blocks writes (and reads, for a drop) and waits for open transactions",
    "SHARE: writes wait until the index is built",
    "ACCESS EXCLUSIVE: reads and writes wait until the table is rewritten",
};

constexpr const char* kLimitLockWait = "SET lock_timeout = '5s';";
constexpr const char* kLiftLockWait = "SET lock_timeout = 0;";

struct StepSql {
  std::vector<std::string> apply;
  std::vector<std::string> undo;
  Lock lock = Lock::none;
};

using Options = StorageOptions;

std::string assignments(const Options& options) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : options) parts.push_back(fmt::format("{} = {}", name, value));
  return joined(parts);
}

// The clauses of an ALTER TABLE that takes `changed` back to `earlier`.
std::string restoring(const Options& earlier, const Options& changed) {
  std::vector<std::string> added;
  for (const auto& [option, value] : changed) {
    if (std::ranges::count(earlier, option, &Options::value_type::first) == 0)
      added.push_back(option);
  }
  std::vector<std::string> clauses;
  if (!added.empty()) clauses.push_back(fmt::format("RESET ({})", joined(added)));
  // Setting an option moves it to the end, so setting all of them restores their order too.
  if (added.size() < changed.size())
    clauses.push_back(fmt::format("SET ({})", assignments(earlier)));
  return joined(clauses);
}

void replace_first(std::string& text, std::string_view old_part, std::string_view new_part) {
  const std::size_t at = text.find(old_part);
  if (at != std::string::npos) text.replace(at, old_part.size(), new_part);
}

class Renderer {
 public:
  explicit Renderer(const Catalog& catalog) : catalog_(catalog) {}

  StepSql operator()(const CreateIndex& step) const {
    const Table& table = table_of(step.table);
    const std::string body = index_body(step);
    const auto index_on = [&](const Relation& owner) {
      return Relation{owner.schema, index_name(step, owner, catalog_)};
    };
    const auto create = [&](std::string_view how, std::string_view only, const Relation& owner) {
      return fmt::format("CREATE INDEX {}{} ON {}{} {};", how, identifier(index_on(owner).name),
                         only, identifier(owner), body);
    };
    const std::string index = identifier(index_on(table.name));
    if (table.partitions.empty()) {
      return {{create("CONCURRENTLY ", "", table.name)},
              {fmt::format("DROP INDEX CONCURRENTLY IF EXISTS {};", index)},
              Lock::gentle};
    }
    const std::string drop = fmt::format("DROP INDEX IF EXISTS {};", index);
    if (table.subpartitioned) return {{create("", "", table.name)}, {drop}, Lock::writes};
    // A partitioned table refuses CONCURRENTLY, but its partitions take it.
    StepSql sql{{create("", "ONLY ", table.name)}, {drop}, Lock::brief};
    for (const Relation& partition : table.partitions) {
      sql.apply.push_back(create("CONCURRENTLY ", "", partition));
      sql.apply.push_back(fmt::format("ALTER INDEX {} ATTACH PARTITION {};", index,
                                      identifier(index_on(partition))));
    }
    return sql;
  }

  StepSql operator()(const DropIndex& step) const {
    const auto index = std::ranges::find(catalog_.indexes, step.index, &Index::name);
    if (index == catalog_.indexes.end()) throw std::logic_error("no index " + step.index.label());
    std::string create = index->definition + ";";
    const bool is_partitioned = create.find(" ON ONLY ") != std::string::npos;
    if (is_partitioned) {
      replace_first(create, " ON ONLY ", " ON ");
      replace_first(create, " INDEX ", " INDEX IF NOT EXISTS ");
      return {
          {fmt::format("DROP INDEX IF EXISTS {};", identifier(step.index))}, {create}, Lock::brief};
    }
    replace_first(create, " INDEX ", " INDEX CONCURRENTLY IF NOT EXISTS ");
    return {{fmt::format("DROP INDEX CONCURRENTLY IF EXISTS {};", identifier(step.index))},
            {create},
            Lock::gentle};
  }

  StepSql operator()(const RebuildIndex& step) const {
    return maintain("REINDEX INDEX CONCURRENTLY", step.index);
  }
  StepSql operator()(const ReorganizeIndex& step) const {
    return (*this)(RebuildIndex{step.index});
  }
  StepSql operator()(const SetIndexFillFactor& step) const {
    const std::string alter = "ALTER INDEX " + identifier(step.index);
    const std::string rebuild = (*this)(RebuildIndex{step.index}).apply.front();
    return {{fmt::format("{} SET (fillfactor = {});", alter, step.percent), rebuild},
            {alter + " RESET (fillfactor);", rebuild},
            Lock::gentle};
  }
  StepSql operator()(const Vacuum& step) const {
    return maintain("VACUUM (INDEX_CLEANUP ON)", step.table);
  }
  StepSql operator()(const Analyze& step) const { return maintain("ANALYZE", step.table); }

  // A rewrite empties the visibility map, which index-only scans need; a vacuum fills it again.
  StepSql operator()(const RewriteTable& step) const {
    const std::string table = identifier(step.table);
    return {{fmt::format("VACUUM FULL {};", table), fmt::format("VACUUM {};", table)},
            {},
            Lock::everything};
  }

  StepSql operator()(const SetFillFactor& step) const {
    return set_options(step.table, {{"fillfactor", std::to_string(step.percent)}});
  }

  StepSql operator()(const SetAutovacuum& step) const {
    Options options;
    const auto start_after = [&](std::string_view task, std::optional<std::int64_t> rows) {
      if (!rows) return;
      options.emplace_back(fmt::format("autovacuum_{}_scale_factor", task), "0");
      options.emplace_back(fmt::format("autovacuum_{}_threshold", task), std::to_string(*rows));
    };
    if (!table_of(step.table).autovacuum.enabled)
      options.emplace_back("autovacuum_enabled", "true");
    start_after("vacuum", step.vacuum_after_rows);
    start_after("analyze", step.analyze_after_rows);
    return set_options(step.table, options);
  }

  template <class ClientSideStep>
  StepSql operator()(const ClientSideStep& /*step*/) const {
    return {};
  }

 private:
  const Table& table_of(const Relation& name) const {
    const Table* table = catalog_.find_table(name);
    if (!table) throw std::logic_error("no table " + name.label());
    return *table;
  }

  static StepSql maintain(std::string_view command, const Relation& relation) {
    return {{fmt::format("{} {};", command, identifier(relation))}, {}, Lock::gentle};
  }

  // Storage parameters belong to the partitions, not to their parent.
  StepSql set_options(const Relation& name, const Options& options) const {
    const Table& table = table_of(name);
    const bool is_plain = table.partitions.empty();
    StepSql sql{.lock = Lock::gentle};
    for (std::size_t n = 0; n < (is_plain ? 1 : table.partitions.size()); ++n) {
      const std::string alter = "ALTER TABLE " + identifier(is_plain ? name : table.partitions[n]);
      const Options& earlier =
          n < table.partition_options.size() ? table.partition_options[n] : table.options;
      sql.apply.push_back(fmt::format("{} SET ({});", alter, assignments(options)));
      sql.undo.push_back(fmt::format("{} {};", alter, restoring(earlier, options)));
    }
    return sql;
  }

  const Catalog& catalog_;
};

// While a statement queues for a lock that blocks the scheduler, the scheduler queues behind it. So
// it gives up soon. Concurrent builds block no one, and must never give up half-way.
std::vector<std::string> impatient(const std::vector<std::string>& statements) {
  std::vector<std::string> guarded;
  bool limited = false;
  for (const std::string& statement : statements) {
    const bool blocks = !statement.starts_with("CREATE INDEX CONCURRENTLY ");
    if (blocks != std::exchange(limited, blocks))
      guarded.emplace_back(blocks ? kLimitLockWait : kLiftLockWait);
    guarded.push_back(statement);
  }
  if (limited) guarded.emplace_back(kLiftLockWait);
  return guarded;
}

}  // namespace

ChangeSql to_sql(const Change& change, const Catalog& catalog) {
  ChangeSql sql;
  Lock strongest = Lock::none;
  for (const Step& step : change) {
    StepSql part = std::visit(Renderer(catalog), step);
    if (part.lock >= Lock::brief) part = {impatient(part.apply), impatient(part.undo), part.lock};
    sql.apply.insert(sql.apply.end(), part.apply.begin(), part.apply.end());
    sql.undo.insert(sql.undo.begin(), part.undo.begin(), part.undo.end());
    strongest = std::max(strongest, part.lock);
  }
  for (std::string& statement : sql.apply) statement = analyzer::without_controls(statement);
  for (std::string& statement : sql.undo) statement = analyzer::without_controls(statement);
  sql.lock = kLockWords.at(static_cast<std::size_t>(strongest));
  return sql;
}

}  // namespace headroom::postgres
