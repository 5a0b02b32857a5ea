#include "sql/shapes/shape.h"

#include <array>

#include <gmock/gmock.h>

#include "base/text.h"

namespace headroom::shapes {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

Catalog store() {
  Catalog catalog{.search_path = {"public"}};
  catalog.tables = {
      {.name = {"public", "job"},
       .columns = {{"id", "bigint"}, {"owner", "text"}, {"held", "boolean"}, {"tags", "jsonb"}}},
      {.name = {"public", "task"},
       .columns = {{"id", "bigint"},
                   {"job_id", "bigint"},
                   {"state", "character varying"},
                   {"stage", "enum stage"},
                   {"due", "date"}},
       .partitions = {{"public", "task_1"}},
       .after = {.rows = 1000}},
      {.name = {"Ops", "Run Log"}, .columns = {{"Task Id", "bigint"}}}};
  catalog.views = {
      {{"public", "ready"}, "SELECT id, job_id AS job, due, stage FROM task WHERE state = 'ready'"},
      {{"public", "loop"}, "SELECT * FROM loop a, loop b"}};
  return catalog;
}

std::string text_of(const Filter& filter) {
  constexpr std::array kSigns{"=",   "in",   "<>",       "range",    "prefix",    "null",
                              "set", "join", "contains", "overlaps", "substring", "other"};
  return (filter.expression.empty() ? filter.column : "[" + filter.expression + "]") + " " +
         kSigns.at(static_cast<std::size_t>(filter.comparison)) + joined(filter.constants, ",");
}

std::vector<std::string> texts_of(const std::vector<Filter>& filters) {
  std::vector<std::string> texts;
  std::ranges::transform(filters, std::back_inserter(texts), text_of);
  return texts;
}

// Each access as "table: filters by keys limit".
std::vector<std::string> outline(const Shape& shape) {
  std::vector<std::string> lines;
  for (const Access& access : shape.accesses) {
    std::string line = access.table.label() + ": " + joined(texts_of(access.filters));
    for (const Key& key : access.order) {
      line += " by " + key.column + key.expression + (key.descending ? " desc" : "");
    }
    lines.push_back(line + (access.limited ? " limit" : ""));
  }
  return lines;
}

Shape shape(std::string_view sql) { return shape_of(sql, store()).value(); }
std::vector<std::string> read(std::string_view sql) { return outline(shape(sql)); }

TEST(Shape, ReadsAClaim) {
  const Shape claim = shape(
      "UPDATE task SET state = 'busy' WHERE id = (SELECT id FROM task WHERE state = 'ready' "
      "AND due <= now() ORDER BY due DESC NULLS LAST, id LIMIT 1 FOR UPDATE SKIP LOCKED)");
  ASSERT_THAT(outline(claim),
              ElementsAre("task: id =", "task: state ='ready', due range by due desc by id limit"));
  EXPECT_EQ(claim.accesses[0].write, Write::update);
  EXPECT_THAT(claim.accesses[0].columns_written, ElementsAre("state"));
  EXPECT_TRUE(claim.accesses[1].locks_rows);
  EXPECT_EQ(claim.accesses[1].order[0].nulls_first, false);
  EXPECT_THAT(claim.functions, ElementsAre("now"));
}

TEST(Shape, ClassifiesConditions) {
  EXPECT_THAT(read("SELECT FROM task WHERE state NOT IN ('a', 'b') AND id = ANY ($1) AND -1 = "
                   "job_id AND due IS NULL AND 'x' > stage"),
              ElementsAre("task: state <>'a','b', id in, job_id =-1, due null, stage range, "
                          "[stage < 'x'] =true"));
  EXPECT_THAT(read("SELECT FROM job WHERE NOT held AND lower(owner) = $1 AND owner LIKE 'a%' AND "
                   "tags @> $2 AND id::text = $3 AND held IS NOT TRUE"),
              ElementsAre("job: held =false, [lower(owner)] =, owner prefix, tags contains, "
                          "[id::text] =, [held IS NOT TRUE] =true"));
}

TEST(Shape, KeepsWhatAllBranchesOfAnOrDemand) {
  EXPECT_THAT(read("SELECT FROM task WHERE state = 'a' OR (state = 'b' AND due < now())"),
              ElementsAre("task: state in'a','b', due other"));
  EXPECT_THAT(read("SELECT FROM task WHERE id = $1 OR job_id = $1"),
              ElementsAre("task: id other, job_id other"));
}

TEST(Shape, ReadsJoins) {
  EXPECT_THAT(read("SELECT FROM job j JOIN task t ON t.job_id = j.id WHERE owner = $1"),
              ElementsAre("job: id join, owner =", "task: job_id join"));
  EXPECT_THAT(read("SELECT FROM job j, task t WHERE t.job_id = j.id AND j.id = $1"),
              ElementsAre("job: id join, id =", "task: job_id ="));
  EXPECT_THAT(read("SELECT FROM job LEFT JOIN task USING (id)"),
              ElementsAre("job: ", "task: id join"));
  EXPECT_THAT(read("DELETE FROM task USING job WHERE job.id = job_id AND held"),
              ElementsAre("task: job_id join", "job: id join, held =true"));
}

TEST(Shape, ReadsSubqueries) {
  EXPECT_THAT(read("SELECT FROM job j WHERE NOT EXISTS (SELECT FROM task WHERE job_id = j.id)"),
              ElementsAre("job: ", "task: job_id = limit"));
  EXPECT_THAT(read("SELECT FROM task WHERE EXISTS (SELECT FROM job WHERE job.id = job_id)"),
              ElementsAre("task: job_id join", "job: id = limit"));
  EXPECT_THAT(read("SELECT FROM task WHERE job_id IN (SELECT id FROM job WHERE held)"),
              ElementsAre("task: job_id join", "job: held =true, id join"));
  EXPECT_THAT(read("SELECT FROM job j, LATERAL (SELECT max(due) FROM task WHERE job_id = j.id) x"),
              ElementsAre("job: ", "task: job_id = by due desc limit"));
}

TEST(Shape, StopsConditionsAtALimit) {
  EXPECT_THAT(read("WITH next AS (SELECT id FROM task ORDER BY 1 LIMIT 5) "
                   "UPDATE task t SET state = 'x' FROM next WHERE t.id = next.id AND next.id > $1"),
              ElementsAre("task:  by id limit", "task: id in"));
}

TEST(Shape, PushesConditionsThroughViewsAndUnions) {
  const Shape view = shape("SELECT id FROM ready WHERE job = $1 ORDER BY due LIMIT 1");
  ASSERT_THAT(outline(view), ElementsAre("task: state ='ready', job_id = by due limit"));
  EXPECT_THAT(view.accesses[0].columns_read, UnorderedElementsAre("id", "state", "job_id", "due"));
  EXPECT_THAT(read("SELECT FROM (SELECT id FROM job UNION ALL SELECT job_id FROM task) u (n) "
                   "WHERE n = $1"),
              ElementsAre("job: id =", "task: job_id ="));
}

TEST(Shape, ALimitOnGroupsDoesNotLimitRows) {
  const Shape counts = shape("SELECT state, count(*) FROM task GROUP BY 1 ORDER BY 1 LIMIT 3");
  ASSERT_THAT(outline(counts), ElementsAre("task: "));
  EXPECT_THAT(counts.accesses[0].grouped_by, ElementsAre("state"));
}

TEST(Shape, AnUpsertIsAnInsertAndAnUpdate) {
  const Shape upsert =
      shape("INSERT INTO job VALUES ($1) ON CONFLICT (id) DO UPDATE SET owner = excluded.owner");
  ASSERT_THAT(outline(upsert), ElementsAre("job: ", "job: id ="));
  EXPECT_EQ(upsert.accesses[0].write, Write::insert);
  EXPECT_THAT(upsert.accesses[1].columns_written, ElementsAre("owner"));
}

TEST(Shape, ReadsMerge) {
  const Shape merge = shape(
      "MERGE INTO task t USING job j ON t.job_id = j.id WHEN MATCHED THEN UPDATE SET due = NULL");
  ASSERT_THAT(outline(merge), ElementsAre("task: job_id join", "job: "));
  EXPECT_THAT(merge.accesses[0].columns_written, ElementsAre("due"));
}

TEST(Shape, ResolvesQuotedNamesSchemasAndPartitions) {
  EXPECT_THAT(read(R"(DELETE FROM ONLY "Ops"."Run Log" WHERE $1 OPERATOR(pg_catalog.=) "Task Id")"),
              ElementsAre("Ops.Run Log: Task Id ="));
  EXPECT_THAT(read("SELECT FROM task_1 WHERE task_1.id = $1"), ElementsAre("task: id ="));
  EXPECT_THAT(read(R"(SELECT FROM "Run Log")"), IsEmpty());
}

TEST(Shape, ReadsWhatFunctionsAndTriggersRun) {
  EXPECT_THAT(read("n := (SELECT count(*) FROM task WHERE job_id = NEW.job_id AND id > v_last)"),
              ElementsAre("task: job_id =, id range"));
  EXPECT_THAT(read("NOT EXISTS (SELECT FROM job WHERE held)"),
              ElementsAre("job: held =true limit"));
  EXPECT_THAT(read("SELECT FROM task WHERE due < now() - interval $1"),
              ElementsAre("task: due range"));
  EXPECT_THAT(shape("CALL ops.sweep(1)").functions, ElementsAre("sweep"));
}

TEST(Shape, RefusesWhatItCannotParseSafely) {
  EXPECT_FALSE(shape_of("SELEC id FROM task", store()));
  EXPECT_FALSE(
      shape_of("SELECT " + std::string(5000, '(') + "1" + std::string(5000, ')'), store()));
  EXPECT_THAT(read("VACUUM task"), IsEmpty());
  EXPECT_THAT(read("SELECT * FROM loop"), IsEmpty());
}

TEST(ParseDefinition, ReadsKeysAndPredicateAsAStatementWouldGiveThem) {
  Index index{.definition =
                  "CREATE INDEX i ON ONLY public.task USING btree (job_id, due DESC NULLS LAST, "
                  "lower((state)::text)) INCLUDE (id) WHERE (((state)::text = ANY "
                  "((ARRAY['a'::character varying, 'b'::character varying])::text[])) AND "
                  "(rank = '-1'::integer) AND (stage < 'x'::stage))"};
  parse_definition(index);
  EXPECT_THAT(index.keys, ElementsAre(Key{"job_id"}, Key{"due", true, false},
                                      Key{.expression = "lower(state)"}));
  EXPECT_THAT(index.included, ElementsAre("id"));
  EXPECT_THAT(texts_of(index.filters),
              ElementsAre("state in'a','b'", "rank =-1", "stage range", "[stage < 'x'] =true"));
  EXPECT_THAT(index.columns, UnorderedElementsAre("job_id", "due", "state", "id", "rank", "stage"));
  EXPECT_TRUE(index.predicate.starts_with("(((state)"));
  EXPECT_TRUE(index.plain_keys);
}

TEST(ParseDefinition, MarksKeysThatAreNotPlain) {
  for (const char* definition : {"CREATE INDEX i ON t (a text_pattern_ops)", "nonsense"}) {
    Index index{.definition = definition};
    parse_definition(index);
    EXPECT_FALSE(index.plain_keys) << definition;
  }
}

}  // namespace
}  // namespace headroom::shapes
