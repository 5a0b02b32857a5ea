#include "engines/postgres/rerunnable.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/quote.h"
#include "sql/shapes/identifier.h"

namespace headroom::postgres::rerunnable {
namespace {

constexpr std::string_view kOurExtension = "Created for an index that Headroom advised";

std::string row_of(const Relation& index) {
  return fmt::format("SELECT FROM pg_index WHERE indexrelid = to_regclass({})",
                     literal(identifier(index)));
}

std::string create_words(const Build& index) {
  return index.unique ? "CREATE UNIQUE INDEX" : "CREATE INDEX";
}

// A WITH clause: `part` has a row for the table and each partition, with the index that it is due.
std::string with_parts(const Build& index) {
  const IndexPart& root = index.parts.front();
  std::vector<std::string> known;
  known.reserve(index.parts.size());
  for (const IndexPart& part : index.parts) {
    known.push_back(fmt::format("({}, {}, {})", literal(identifier(part.table)), literal(part.name),
                                literal(part.body)));
  }
  return fmt::format(R"(WITH part AS (
  SELECT relid, parentrelid, isleaf, level, ix, coalesce(body, {}) AS body,
         format('%s.%I', relnamespace::regnamespace, ix) AS path
  FROM pg_partition_tree({}) JOIN pg_class ON oid = relid
  LEFT JOIN (VALUES {}) known (tab, old_name, body) ON to_regclass(tab) = relid,
  coalesce(old_name, left(regexp_replace(relname, '[^a-zA-Z0-9_]', '', 'g'), 50) || '_'
                     || left(md5(relname || {}), 8) || '_idx') ix))",
                     literal(root.body), literal(identifier(root.table)), joined(known, ",\n    "),
                     literal(root.name));
}

// A partitioned table refuses CONCURRENTLY, but its partitions take it. The indexes above theirs
// are made and attached in one transaction, so that none is ever seen invalid.
Statements build_by_partition(const Build& index, const std::string& check) {
  const std::string parts = with_parts(index);
  const std::string is_done = is_valid(index.name());
  const std::string leaves = fmt::format(R"({}
SELECT CASE WHEN NOT indisvalid THEN 'DROP INDEX CONCURRENTLY ' || path END,
       format('{} CONCURRENTLY %I ON %s %s', ix, relid, body)
FROM part LEFT JOIN pg_index ON indexrelid = to_regclass(path) AND indrelid = relid
WHERE isleaf AND indisvalid IS NOT TRUE AND NOT {} \gexec)",
                                         parts, create_words(index), is_done);
  const std::string attach = fmt::format(R"(FOR step IN {}
  SELECT command FROM (
    SELECT 0, 0, format('{} IF NOT EXISTS %I ON ONLY %s %s', ix, relid, body) FROM part WHERE NOT isleaf
    UNION ALL SELECT 1, -part.level, format('ALTER INDEX %s ATTACH PARTITION %s', up.path, part.path)
    FROM part JOIN part up ON up.relid = part.parentrelid) steps (stage, depth, command)
  WHERE NOT {} ORDER BY stage, depth
  LOOP EXECUTE step; END LOOP;
  {})",
                                         parts, create_words(index), is_done, check);
  return {leaves, with_lock_timeout(attach, "DECLARE step text; ")};
}

}  // namespace

std::string literal(const std::string& text) {
  return in_quotes(without_controls(text, Dialect::postgres), '\'');
}

std::string is_valid(const Relation& index) {
  return fmt::format("EXISTS ({} AND indisvalid)", row_of(index));
}

std::string block(const std::string& body, const std::string& declarations) {
  const std::string code =
      without_controls(fmt::format("{}BEGIN\n  {}\nEND", declarations, body), Dialect::postgres);
  std::string tag = "$$";
  while (code.find(tag) != std::string::npos) tag.insert(1, "x");
  return fmt::format("DO {0} {1} {0};", tag, code);
}

std::string with_lock_timeout(const std::string& body, const std::string& declarations) {
  return block("SET LOCAL lock_timeout = '5s';\n  " + body, declarations);
}

Statements build(const Build& index) {
  const IndexPart& root = index.parts.front();
  const std::string name = identifier(index.name());
  const std::string table = identifier(root.table);
  const std::string row =
      fmt::format("{} AND indrelid = {}::regclass", row_of(index.name()), literal(table));
  const std::string check = fmt::format(
      "IF NOT EXISTS ({} AND indisvalid{})\n  THEN RAISE '% is invalid, or another index has its "
      "name', {}; END IF;",
      row, index.mark.empty() ? "" : " AND " + index.mark, literal(name));
  Statements sql =
      index.partitioned
          ? build_by_partition(index, check)
          : Statements{with_lock_timeout(fmt::format(
                           "IF EXISTS ({} AND NOT indisvalid)\n  THEN DROP INDEX {}; END "
                           "IF; -- left by a build that was stopped",
                           row, name)),
                       fmt::format("{} CONCURRENTLY IF NOT EXISTS {} ON {} {};",
                                   create_words(index), identifier(root.name), table, root.body),
                       block(check)};
  for (const IndexPart& part : index.parts) {
    if (part.settings.empty()) continue;
    // Its partition may be gone by now.
    sql.push_back(with_lock_timeout(fmt::format("IF {} THEN\n  {}\n  END IF;",
                                                is_valid({part.table.schema, part.name}),
                                                joined(part.settings, "\n  "))));
  }
  return sql;
}

std::string drop(const Relation& index, bool partitioned, const std::vector<Relation>& successors) {
  std::vector<std::string> conditions;
  conditions.reserve(successors.size());
  for (const Relation& successor : successors) conditions.push_back(is_valid(successor));
  const std::string condition = joined(conditions, " AND ");
  const std::string sql = fmt::format("DROP INDEX {}IF EXISTS {}",
                                      partitioned ? "" : "CONCURRENTLY ", identifier(index));
  if (partitioned) {
    return with_lock_timeout(
        condition.empty() ? sql + ";" : fmt::format("IF {} THEN {}; END IF;", condition, sql));
  }
  return condition.empty() ? sql + ";"
                           : fmt::format("SELECT {}\nWHERE {} \\gexec", literal(sql), condition);
}

std::string drop_unattached(const Build& index) {
  return with_parts(index) + R"(
SELECT 'DROP INDEX CONCURRENTLY ' || path
FROM part JOIN pg_index ON indexrelid = to_regclass(path) AND indrelid = relid
WHERE isleaf AND pg_partition_root(indexrelid) IS NULL \gexec)";
}

std::string create_extension(const std::string& name, const std::string& schema) {
  return block(fmt::format(
      "IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = '{0}')\n"
      "  THEN CREATE EXTENSION {0} SCHEMA {1}; COMMENT ON EXTENSION {0} IS '{2}'; END IF;",
      name, schema, kOurExtension));
}

std::string drop_extension(const std::string& name) {
  return block(fmt::format(
      "IF EXISTS (SELECT FROM pg_extension WHERE extname = '{0}' AND obj_description(oid, "
      "'pg_extension') = '{1}')\n"
      "  THEN DROP EXTENSION {0}; END IF;\nEXCEPTION WHEN dependent_objects_still_exist THEN NULL;",
      name, kOurExtension));
}

std::string drop_reindex_leftovers(const Relation& index) {
  return with_lock_timeout(fmt::format(R"(FOR leftover IN SELECT DISTINCT copy.indexrelid
  FROM pg_index own JOIN pg_class o ON o.oid = own.indexrelid
  JOIN pg_index copy ON copy.indrelid = own.indrelid AND NOT copy.indisvalid
  JOIN pg_class c ON c.oid = copy.indexrelid AND c.oid <> o.oid
  WHERE to_regclass({}) IN (o.oid, pg_partition_root(o.oid))
    AND starts_with(o.relname, substring(c.relname FROM '^(.*)_cc(?:new|old)[0-9]*$'))
  LOOP EXECUTE 'DROP INDEX ' || leftover; END LOOP; -- left by a rebuild that was stopped)",
                                       literal(identifier(index))),
                           "DECLARE leftover regclass; ");
}

}  // namespace headroom::postgres::rerunnable
