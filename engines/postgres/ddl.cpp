#include "engines/postgres/ddl.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <boost/algorithm/string/erase.hpp>
#include <fmt/core.h>

#include "base/text.h"
#include "engines/postgres/index_ddl.h"
#include "engines/postgres/planner_ddl.h"
#include "engines/postgres/rerunnable.h"
#include "sql/quote.h"
#include "sql/shapes/identifier.h"

namespace headroom::postgres {
namespace {

// In ascending order of harm.
enum class Lock { none, gentle, brief, everything };

constexpr std::array kLockWords{
    "",
    "SHARE UPDATE EXCLUSIVE: reads and writes go on",
    "A brief lock that blocks writes (and reads, for a drop) and waits for open transactions",
    "ACCESS EXCLUSIVE: reads and writes wait until the table is rewritten",
};

using rerunnable::literal;

struct StepSql {
  std::vector<std::string> apply;
  std::vector<std::string> undo;
  Lock lock = Lock::none;
  std::string risk_query;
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

// The relation itself, and its partitions.
std::string is_under(std::string_view oid, const Relation& relation) {
  return fmt::format("{0}::regclass IN ({1}, pg_partition_root({1}))",
                     literal(identifier(relation)), oid);
}

class Renderer {
 public:
  // `step` is the place in `change` of the one to render.
  Renderer(const Catalog& catalog, const Change& change, std::size_t step)
      : catalog_(catalog), change_(change), step_(step) {}

  StepSql operator()(const CreateIndex& step) const {
    const rerunnable::Build index = build_of(step);
    StepSql sql{rerunnable::build(index),
                {rerunnable::drop(index.name(), index.partitioned, dropped_later())},
                index.partitioned ? Lock::brief : Lock::gentle};
    if (index.partitioned) sql.undo.push_back(rerunnable::drop_unattached(index));
    if (step.extension.empty()) return sql;
    sql.apply.insert(sql.apply.begin(),
                     rerunnable::create_extension(step.extension, extension_schema(step)));
    sql.undo.push_back(rerunnable::drop_extension(step.extension));
    return sql;
  }

  template <class PlannerStep>
    requires requires(const PlannerStep& step, const Catalog& catalog) {
      planner_sql(step, catalog);
    }
  StepSql operator()(const PlannerStep& step) const {
    ChangeSql sql = planner_sql(step, catalog_);
    const bool locks = requires { step.table; };
    return {std::move(sql.apply), std::move(sql.undo), locks ? Lock::gentle : Lock::none,
            joined(sql.risk_queries, "\n")};
  }

  StepSql operator()(const DropIndex& step) const {
    const auto index = std::ranges::find(catalog_.indexes, step.index, &Index::name);
    if (index == catalog_.indexes.end()) throw std::logic_error("no index " + step.index.label());
    const std::string& definition = index->definition;
    rerunnable::Build old{index->parts, index->unique,
                          definition.find(" ON ONLY ") != std::string::npos};
    // A live store's table was locked when we asked for its parts.
    if (old.parts.empty() || old.name() != step.index) {
      const std::size_t body = std::min(definition.find("USING "), definition.size());
      old.parts = {{index->table, step.index.name, definition.substr(body)}};
    }
    std::vector<std::string> drop{rerunnable::drop(step.index, old.partitioned, built_earlier())};
    if (old.partitioned) drop.push_back(rerunnable::drop_unattached(old));
    return {drop, rerunnable::build(old), old.partitioned ? Lock::brief : Lock::gentle,
            fmt::format("SELECT indexrelid::regclass, idx_scan FROM pg_stat_user_indexes WHERE {};",
                        is_under("indexrelid", step.index))};
  }

  StepSql operator()(const RebuildIndex& step) const {
    const std::string tidy = rerunnable::drop_reindex_leftovers(step.index);
    return {{tidy, fmt::format("REINDEX INDEX CONCURRENTLY {};", identifier(step.index))},
            {tidy},
            Lock::gentle};
  }
  StepSql operator()(const ReorganizeIndex& step) const {
    return (*this)(RebuildIndex{step.index});
  }
  StepSql operator()(const SetIndexFillFactor& step) const {
    const std::string alter = "ALTER INDEX " + identifier(step.index);
    const std::vector<std::string> rebuild = (*this)(RebuildIndex{step.index}).apply;
    return {{fmt::format("{} SET (fillfactor = {});", alter, step.percent), rebuild[0], rebuild[1]},
            {alter + " RESET (fillfactor);", rebuild[0], rebuild[1]},
            Lock::gentle};
  }
  StepSql operator()(const Vacuum& step) const {
    return maintain("VACUUM (INDEX_CLEANUP ON)", step.table);
  }
  StepSql operator()(const Analyze& step) const { return maintain("ANALYZE", step.table); }

  // A rewrite empties the visibility map, which index-only scans need; a vacuum fills it again.
  StepSql operator()(const RewriteTable& step) const {
    const std::string table = identifier(step.table);
    // VACUUM cannot limit its own wait, so a trial of its lock fails first behind a long
    // transaction.
    return {
        {rerunnable::with_lock_timeout(fmt::format("LOCK TABLE {};", table)),
         fmt::format("VACUUM FULL {};", table), fmt::format("VACUUM {};", table)},
        {},
        Lock::everything,
        fmt::format("SELECT pg_size_pretty(sum(pg_total_relation_size(oid))) AS to_rewrite FROM "
                    "pg_class WHERE {};",
                    is_under("oid", step.table))};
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

  bool is_installed(const std::string& extension) const {
    return catalog_.extensions.contains(extension) && !catalog_.extensions.at(extension).empty();
  }

  std::string extension_schema(const CreateIndex& step) const {
    return identifier(is_installed(step.extension) ? catalog_.extensions.at(step.extension)
                                                   : step.table.schema);
  }

  rerunnable::Build build_of(CreateIndex step) const {
    const Table& table = table_of(step.table);
    if (!step.extension.empty()) step.operator_class.insert(0, extension_schema(step) + ".");
    return {.parts = {{table.name, index_name(step, table.name, catalog_), index_body(step)}},
            .partitioned = !table.partitions.empty(),
            .mark = fmt::format("indnatts = {} AND indpred IS {}NULL",
                                step.keys.size() + step.included.size(),
                                step.predicate.empty() ? "" : "NOT ")};
  }

  std::vector<Relation> built_earlier() const {
    std::vector<Relation> names;
    for (std::size_t n = 0; n < step_; ++n) {
      if (const auto* step = std::get_if<CreateIndex>(&change_[n]))
        names.push_back(build_of(*step).name());
    }
    return names;
  }

  // The undo builds these again before it comes to this step.
  std::vector<Relation> dropped_later() const {
    std::vector<Relation> names;
    for (std::size_t n = step_ + 1; n < change_.size(); ++n) {
      if (const auto* step = std::get_if<DropIndex>(&change_[n])) names.push_back(step->index);
    }
    return names;
  }

  // Storage parameters belong to the partitions, not to their parent.
  StepSql set_options(const Relation& name, const Options& options) const {
    const Table& table = table_of(name);
    const bool is_plain = table.partitions.empty();
    StepSql sql{.lock = Lock::gentle};
    for (std::size_t n = 0; n < (is_plain ? 1 : table.partitions.size()); ++n) {
      const std::string alter = is_plain
                                    ? "ALTER TABLE " + identifier(name)
                                    : "ALTER TABLE IF EXISTS " + identifier(table.partitions[n]);
      const Options& earlier =
          n < table.partition_options.size() ? table.partition_options[n] : table.options;
      sql.apply.push_back(fmt::format("{} SET ({});", alter, assignments(options)));
      sql.undo.push_back(fmt::format("{} {};", alter, restoring(earlier, options)));
    }
    if (!is_plain) set_on_new_partitions(table, options, sql);
    return sql;
  }

  // One that has its own value for any of the options keeps it, since the undo could not know it.
  static void set_on_new_partitions(const Table& table, const Options& options, StepSql& sql) {
    std::vector<std::string> known;
    std::vector<std::string> names;
    std::vector<std::string> ours;
    known.reserve(table.partitions.size());
    for (const Relation& partition : table.partitions)
      known.push_back(fmt::format("to_regclass({})", literal(identifier(partition))));
    for (const auto& [name, value] : options) {
      names.push_back(name);
      ours.push_back(fmt::format("'{}={}'", name, value));
    }
    const auto alter_each = [&](const std::string& clause, const std::string& condition) {
      return fmt::format(
          "SELECT format('ALTER TABLE %s {}', relid)\nFROM pg_partition_tree({}) JOIN pg_class ON "
          "oid "
          "= relid\nWHERE relkind = 'r' AND {}\n  AND (relid IN ({})) IS NOT TRUE \\gexec",
          clause, literal(identifier(table.name)), condition, joined(known));
    };
    sql.apply.push_back(
        alter_each(fmt::format("SET ({})", assignments(options)),
                   fmt::format("concat(reloptions) !~ '[{{,]({})='", joined(names, "|"))));
    sql.undo.push_back(alter_each(fmt::format("RESET ({})", joined(names)),
                                  fmt::format("reloptions @> ARRAY[{}]", joined(ours))));
  }

  const Catalog& catalog_;
  const Change& change_;
  std::size_t step_;
};

}  // namespace

ChangeSql to_sql(const Change& change, const Catalog& catalog) {
  ChangeSql sql;
  Lock strongest = Lock::none;
  for (std::size_t n = 0; n < change.size(); ++n) {
    const StepSql part = std::visit(Renderer(catalog, change, n), change[n]);
    sql.apply.insert(sql.apply.end(), part.apply.begin(), part.apply.end());
    sql.undo.insert(sql.undo.begin(), part.undo.begin(), part.undo.end());
    if (!part.risk_query.empty()) sql.risk_queries.push_back(part.risk_query);
    strongest = std::max(strongest, part.lock);
  }
  sql.blocks = strongest > Lock::brief;
  for (std::string& statement : sql.apply)
    statement = without_controls(statement, Dialect::postgres);
  for (std::string& statement : sql.undo)
    statement = without_controls(statement, Dialect::postgres);
  sql.lock = kLockWords.at(static_cast<std::size_t>(strongest));
  return sql;
}

ChangeSql to_advice_sql(const Change& change, const Catalog& catalog) {
  ChangeSql sql = to_sql(change, catalog);
  if (change.size() != 1) return sql;
  if (std::holds_alternative<RebuildIndex>(change.front()))
    return {{sql.apply.back()}, {}, sql.lock};
  for (std::vector<std::string>* statements : {&sql.apply, &sql.undo}) {
    // The build, between its two checks.
    if (statements->size() == 3 && statements->at(1).starts_with("CREATE "))
      *statements = {boost::algorithm::erase_first_copy(statements->at(1), "IF NOT EXISTS ")};
  }
  return sql;
}

}  // namespace headroom::postgres
