#include <gmock/gmock.h>

#include "base/error.h"
#include "base/text.h"
#include "sql/message.h"
#include "sql/shapes/shape.h"
#include "tests/engines/postgres/server.h"
#include "tests/support/folder.h"
#include "trials/gate/blocking.h"
#include "trials/gate/schema_change.h"

namespace headroom::gate {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A load that changes `job` and reads `kind`, and never touches `idle`.
class Migrating : public postgres::OnAServer {
 protected:
  Migrating() {
    run("CREATE TABLE job (id int PRIMARY KEY, n int, name varchar(9));"
        "INSERT INTO job SELECT n, n, 'a' FROM generate_series(1, 2000) n;"
        "CREATE TABLE kind AS SELECT generate_series(1, 2000) AS id; ALTER TABLE kind ADD UNIQUE "
        "(id);"
        "CREATE TABLE idle AS TABLE kind; ANALYZE");
    catalog_ = database_->probes()->catalog();
    for (Index& index : catalog_.indexes) shapes::parse_definition(index, catalog_);
    for (Table& table : catalog_.tables) table.before = table.after;
  }

  Applied apply(const Migration& migration, Duration limit = 1min) {
    return run_migration(*database_, migration, {.limit = limit, .traces = true}, {});
  }

  Applied apply(const std::string& sql) {
    return apply(read_migration({{folder_.write("m.sql", sql)}}, {}));
  }

  // "LINE: WORK" for each statement that blocks.
  std::vector<std::string> blocks_in(const Applied& applied) const {
    EXPECT_EQ(applied.ending, Applied::Ending::done)
        << applied.steps.at(applied.stopped_at).failure.value_or(Failure()).message;
    const TableUses uses{{{"public", "job"}, {2000, true, true, true}},
                         {{"public", "kind"}, {2000, true}},
                         {{"public", "idle"}, {2000}}};
    std::vector<std::string> found;
    for (const Block& block : find_blocks(applied.steps, uses, catalog_, {}).blocks) {
      found.push_back(std::to_string(applied.steps[block.step].line) + ": " + block.work);
    }
    return found;
  }

  tests::Folder folder_;
  Catalog catalog_;
};

TEST_F(Migrating, BlocksOnlyWhereALockIsHeldOverWorkThatGrows) {
  const std::string loop = "DO $$ BEGIN FOR i IN 0..3 LOOP UPDATE job SET n = 0 WHERE id % 4 = i; ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"CREATE INDEX a ON job (n)", "1: builds an index on job"},
      {"CREATE INDEX CONCURRENTLY b ON job (name)", ""},
      {"CREATE INDEX ON kind (id); CREATE INDEX ON idle (id)", ""},
      {"REINDEX TABLE kind", "1: builds an index on kind"},
      {"REINDEX INDEX CONCURRENTLY a", ""},
      {"ALTER TABLE job ALTER name TYPE text, ADD x int DEFAULT 1", ""},
      {"ALTER TABLE job ALTER n TYPE bigint", "1: rewrites job"},
      {"VACUUM FULL job", "1: rewrites job"},
      {"VACUUM ANALYZE job", ""},
      {"BEGIN;\nSET TRANSACTION ISOLATION LEVEL SERIALIZABLE; LOCK job;\nSELECT sum(id) FROM idle; "
       "END",
       "3: scans idle"},
      {"BEGIN; SELECT sum(id) FROM idle; LOCK job; SELECT FROM job LIMIT 1; END", ""},
      {"BEGIN; SAVEPOINT s; LOCK job; ROLLBACK TO s; SELECT sum(id) FROM idle; END", ""},
      {"BEGIN; CREATE TABLE fresh AS TABLE job; ALTER TABLE fresh ADD PRIMARY KEY (id); END", ""},
      {"UPDATE job SET n = 1", "1: works through 2,000 rows of job"},
      {"UPDATE job SET n = 1 WHERE id IN (SELECT id FROM job LIMIT 500)", ""},
      {"UPDATE job SET n = 1 WHERE id BETWEEN 1 AND 1000; UPDATE job SET n = 1 WHERE id BETWEEN "
       "1001 AND 2000",
       ""},
      {"UPDATE idle SET id = 1", ""},
      {loop + "COMMIT; END LOOP; END $$", "1: works through 500 rows of job"},
      {"DO $$ BEGIN FOR i IN 0..3 LOOP UPDATE job SET n = 0 WHERE id > i * 500 AND id <= i * 500 + "
       "500; COMMIT; END LOOP; END $$",
       ""},
      {"UPDATE job SET n = (SELECT max(id) FROM job)", "1: works through 2,000 rows of job"},
      {"UPDATE job SET n = (SELECT id FROM job LIMIT 1) WHERE id % 3 = 0",
       "1: works through 666 rows of job"},
      {"UPDATE job SET n = 1 WHERE id IN (SELECT id FROM job LIMIT 9000000)",
       "1: works through 2,000 rows of job"},
      {"UPDATE job SET n = 1 WHERE id > 1500", "1: works through 500 rows of job"},
      {"INSERT INTO idle SELECT id FROM job FOR UPDATE", "1: works through 2,000 rows of job"},
      {"INSERT INTO idle SELECT id FROM job FOR KEY SHARE", ""},
      {"DELETE FROM idle; INSERT INTO idle TABLE kind", ""},
      {loop + "END LOOP; END $$", "1: works through 2,000 rows of job"},
      {loop + "END LOOP; COMMIT; END $$", "1: works through 2,000 rows of job"},
      {"DO $$ BEGIN COMMIT; ALTER TABLE job ADD CHECK (id > 0); END $$", "1: scans job"},
      {"SELECT FROM job FOR UPDATE", "1: works through 2,000 rows of job"},
      {"BEGIN; ALTER TABLE job RENAME TO old;\nCREATE TABLE job AS TABLE old; DROP TABLE old; END",
       "2: scans job"},
      {"TRUNCATE job", ""}};
  for (const auto& [sql, expected] : cases) {
    EXPECT_EQ(joined(blocks_in(apply(sql))), expected) << sql;
  }
}

TEST_F(Migrating, SafeFormsDoNotBlockAndEndInTheSameSchema) {
  const std::string reset =
      "DROP TABLE job; CREATE TABLE job (id int PRIMARY KEY, n int, name "
      "varchar(9)); INSERT INTO job SELECT n, n FROM generate_series(1, 2000) n";
  for (const std::string sql :
       {"CREATE UNIQUE INDEX IF NOT EXISTS a ON public.job (n) WHERE n > 0",
        "ALTER TABLE job ADD CHECK (n > 0), ADD CONSTRAINT k FOREIGN KEY (n) REFERENCES kind (id)",
        "ALTER TABLE job ADD UNIQUE (n) DEFERRABLE, ALTER n SET NOT NULL",
        "ALTER TABLE job ADD COLUMN t uuid NOT NULL DEFAULT gen_random_uuid() UNIQUE",
        "ALTER TABLE job ADD k int DEFAULT 1 REFERENCES kind (id) ON DELETE SET NULL"}) {
    const auto outcome = [&] {
      return std::pair(schema_of(*database_), value_of("SELECT sum(n) FROM job"));
    };
    run(reset);
    const Applied plain = apply(sql);
    ASSERT_EQ(blocks_in(plain).size(), 1U) << sql;
    const auto wanted = outcome();
    const auto form = plain.tracer->safe_form(plain.steps[0].sql, catalog_);
    ASSERT_TRUE(form) << sql;
    run(reset);
    EXPECT_THAT(blocks_in(apply(joined(form->statements, ";\n"))), IsEmpty()) << sql;
    const auto found = outcome();
    EXPECT_THAT(differences_between(wanted.first, found.first, Dialect::postgres), IsEmpty())
        << sql;
    EXPECT_EQ(wanted.second, found.second) << sql;
  }
}

TEST_F(Migrating, AToolIsSeenStatementByStatementAndSeesAnOrdinaryServer) {
  const auto tool = [&](const std::string& command) {
    show_literals(true);
    const std::shared_ptr<void> on_leaving(nullptr, [](void*) { show_literals(false); });
    return apply(Migration{.command = command});
  };
  // One message, and so one transaction.
  Applied applied = tool(R"(psql -X "$DATABASE_URL" -c 'ALTER TABLE job ADD x int; TABLE idle')");
  EXPECT_THAT(blocks_in(applied), ElementsAre("3: scans idle"));
  EXPECT_THAT(applied.tool_output, HasSubstr("(2000 rows)"));

  const std::string script =
      folder_.write("s.sql",
                    "\\set one 1\nCREATE INDEX CONCURRENTLY ON job (x);\nUPDATE job SET x = :one;\n"
                    "\\startpipeline\nLOCK job;\nSELECT sum(id) FROM idle;\n\\endpipeline\n");
  applied = tool("pgbench -n -t 1 -M extended -f " + script);
  EXPECT_THAT(blocks_in(applied),
              ElementsAre(HasSubstr("2,000 rows of job"), HasSubstr("scans idle")));

  applied =
      tool("seq 5 | psql -X -d other -c 'COPY idle FROM stdin' -c 'TABLE absent' -c 'SELECT 1'");
  EXPECT_EQ(applied.ending, Applied::Ending::done);
  EXPECT_EQ(value_of("SELECT count(*) FROM idle"), "2005");

  applied = tool("psql -X -c 'DELETE FROM idle; SELECT 1 / 0'");
  EXPECT_EQ(applied.ending, Applied::Ending::rejected);
  EXPECT_EQ(applied.steps[applied.stopped_at].failure->message, "division by zero");
  EXPECT_EQ(value_of("SELECT count(*) FROM idle"), "2005");

  EXPECT_THROW(tool("PGPASSWORD=wrong psql -X -c 'SELECT 1'"), MeasureError);
  EXPECT_THROW(tool("true"), MeasureError);
  EXPECT_THROW(apply(Migration{.command = "psql -X -c 'CREATE ROLE r'", .confined = true}),
               InputError);
}

TEST_F(Migrating, EndsWhereItIsRefusedLeftOpenOrHung) {
  Applied applied = apply("SELECT 1;\nALTER TABLE job DROP absent;\nSELECT 2;");
  EXPECT_THAT(finding_of(applied, {}).summary,
              HasSubstr("m.sql:2: the migration fails: column \"absent\""));
  applied = apply("SELECT 1;\nBEGIN;\nDROP TABLE job;");
  EXPECT_THAT(finding_of(applied, {}).summary,
              HasSubstr("m.sql:2: the migration fails: this trans"));
  applied = apply(read_migration({{folder_.write("m.sql", "SELECT pg_sleep(600)")}}, {}), 1s);
  EXPECT_EQ(applied.ending, Applied::Ending::hung);
}

}  // namespace
}  // namespace headroom::gate
