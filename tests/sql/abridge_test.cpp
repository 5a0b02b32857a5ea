#include "sql/abridge.h"

#include <gtest/gtest.h>

#include "sql/kinds.h"

namespace headroom {
namespace {

TEST(Abridge, LeavesAShortStatementAsItIs) {
  EXPECT_EQ(abridged("SELECT id\n  FROM job WHERE owner = $1"),
            "SELECT id FROM job WHERE owner = $1");
}

TEST(Abridge, NamesAQueryByItsTablesFilterAndOrder) {
  EXPECT_EQ(
      abridged("SELECT j.id AS j_id, j.state, extract(epoch FROM j.due_at), l.name FROM "
               "app.job AS j LEFT JOIN \"Lane\" l ON l.id = j.lane_id WHERE lower(j.state) IN "
               "($1, …) AND j.due_at < $2::timestamp AND l.paused IS NOT TRUE ORDER BY "
               "j.due_at DESC NULLS LAST LIMIT $3 FOR UPDATE OF j SKIP LOCKED"),
      "SELECT … FROM job, Lane WHERE state, due_at, paused ORDER BY due_at DESC");
}

TEST(Abridge, NamesAWriteByItsTargetAndPassesOverCommonTableExpressions) {
  EXPECT_EQ(abridged("WITH next AS (SELECT id FROM job WHERE state = $1 ORDER BY rank LIMIT $2 FOR "
                     "UPDATE) UPDATE job SET state = $3 FROM next, lane WHERE job.id = next.id"),
            "UPDATE job … FROM lane WHERE state, id ORDER BY rank");
  EXPECT_EQ(
      abridged("INSERT INTO audit (job_id, what, happened_at, who) VALUES ($1, $2, now(), $3) "
               "ON CONFLICT (job_id) DO UPDATE SET what = excluded.what"),
      "INSERT INTO audit …");
}

TEST(Abridge, ReadsOtherDialectsQuotes) {
  EXPECT_EQ(
      abridged("DELETE FROM `cluster_job_table` WHERE `time_end` < $1 AND [deleted] = $2 LIMIT $3"),
      "DELETE FROM cluster_job_table … WHERE time_end, deleted");
}

TEST(Abridge, NamesACallByItsFunction) {
  EXPECT_EQ(
      abridged("SELECT * FROM worker.get_job($1, $2::text[], $3, $4, $5, $6, $7) AS picked_job"),
      "SELECT get_job(…)");
}

TEST(Abridge, IsShortForAnyText) {
  for (const std::string& text :
       {std::string(100'000, '('), "SELECT " + std::string(9000, ')'),
        "SELECT a FROM " + std::string(9000, 'x'), std::string("UPDATE")}) {
    EXPECT_LT(abridged(text).size(), 200U);
  }
}

TEST(Abridge, GivesAScriptsLineButNotALogs) {
  Statement statement{.sql = "SELECT $1", .name = "a.sql:3"};
  EXPECT_EQ(label_of(statement), "SELECT $1 (a.sql:3)");
  statement.logged.emplace();
  EXPECT_EQ(label_of(statement), "SELECT $1");
}

TEST(Kinds, TellsWhatDoesNoWorkFromWhatOnlyStartsLikeIt) {
  EXPECT_TRUE(is_control(scan("SET LOCAL lock_timeout = $1", Dialect::postgres)));
  EXPECT_FALSE(is_control(scan("BEGIN; DELETE FROM job; COMMIT", Dialect::postgres)));
  EXPECT_FALSE(is_control(scan("SET @n = (SELECT count(*) FROM job)", Dialect::mariadb)));
  EXPECT_TRUE(is_sleep(scan("SELECT pg_sleep($1)", Dialect::postgres)));
  EXPECT_FALSE(is_sleep(scan("SELECT pg_sleep($1) FROM job", Dialect::postgres)));
  EXPECT_FALSE(is_sleep(scan("SELECT pg_sleep((SELECT count(*) FROM job))", Dialect::postgres)));
}

TEST(Kinds, TellsAWriteFromALockAndASumFromAnExtreme) {
  EXPECT_TRUE(
      is_write(scan("WITH a AS (DELETE FROM job RETURNING *) SELECT 1", Dialect::postgres)));
  EXPECT_FALSE(
      is_write(scan("SELECT replace(a, b, c) FROM job FOR NO KEY UPDATE", Dialect::postgres)));
  EXPECT_TRUE(adds_up(scan("SELECT jsonb_agg(a) FROM job", Dialect::postgres)));
  EXPECT_FALSE(adds_up(scan("SELECT DISTINCT max(a), count FROM job", Dialect::postgres)));
}

}  // namespace
}  // namespace headroom
