#include <future>

#include "engines/postgres/conninfo.h"
#include "tests/engines/postgres/server.h"
#include "tests/support/refusal.h"

namespace headroom::postgres {
namespace {

using namespace std::chrono_literals;
using db::Fetch;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using SessionTest = OnAServer;

// The name of its failure, or "ok".
std::string outcome_of(db::Session& session, const std::string& sql) {
  const db::Result result = session.run(sql, {}, Fetch::count);
  return result.ok() ? "ok" : std::string(name_of(result.failure->kind));
}

db::Result copy(db::Session& session, const std::string& sql, std::vector<std::string> chunks) {
  std::size_t next = 0;
  return session.bulk_load(sql, [&](std::string& chunk) {
    if (next == chunks.size()) return false;
    chunk = chunks[next++];
    return true;
  });
}

TEST_F(SessionTest, PreparesOnceAndKeepsValuesAsTheyAre) {
  const std::string echo = "SELECT $1::text AS a, $2::text AS b, $3::text AS c";
  for (const db::Row& row :
       {db::Row{"it's \\ \"é\"\n", std::nullopt, ""}, db::Row{"1", "2", "3"}}) {
    const db::Result result = session_->execute(5, echo, row, Fetch::rows);
    EXPECT_THAT(result.columns, ElementsAre("a", "b", "c"));
    EXPECT_THAT(result.rows, ElementsAre(row));
  }
  EXPECT_EQ(value_of("SELECT generic_plans + custom_plans FROM pg_prepared_statements"), "2");

  const db::Result counted = session_->run("SELECT generate_series(1, 4)", {}, Fetch::count);
  EXPECT_EQ(counted.row_count, 4U);
  EXPECT_TRUE(counted.rows.empty());

  // A slot whose statement could not be prepared can be used later.
  const std::string insert = "INSERT INTO t VALUES (1), (2)";
  EXPECT_EQ(session_->execute(0, insert, {}, Fetch::count).failure.value().code, "42P01");
  EXPECT_EQ(session_->check(insert).value().code, "42P01");
  run("CREATE TABLE t (n int)");
  EXPECT_FALSE(session_->check(insert));
  EXPECT_EQ(session_->execute(0, insert, {}, Fetch::count).row_count, 2U);
  EXPECT_EQ(value_of("SELECT count(*) FROM t"), "2");
}

TEST_F(SessionTest, LoadsInBulkAndSurvivesBadData) {
  run("CREATE TABLE t (n int PRIMARY KEY, word text)");
  EXPECT_TRUE(copy(*session_, "COPY t FROM STDIN (FORMAT csv)", {"1,\"a,", "b\"\n2,\n"}).ok());
  EXPECT_THAT(tests::column_of(*session_, "SELECT word FROM t ORDER BY n"),
              ElementsAre("a,b", "NULL"));

  const Failure repeated = copy(*session_, "COPY t FROM STDIN", {"2\tprivate\n"}).failure.value();
  EXPECT_EQ(repeated.code, "23505");
  EXPECT_THAT(repeated.message, AllOf(HasSubstr("duplicate key"), Not(HasSubstr("\n"))));
  EXPECT_FALSE(copy(*session_, "COPY absent FROM STDIN", {"1\n"}).ok());
  EXPECT_EQ(value_of("SELECT count(*) FROM t"), "2");
}

TEST_F(SessionTest, TellsTimeoutsApartAndStaysUsable) {
  const auto hasty = database_->connect({.statement_timeout = 100ms}).session;
  EXPECT_EQ(outcome_of(*hasty, "SELECT pg_sleep(60)"), "timeout");
  EXPECT_FALSE(hasty->broken());

  run("CREATE TABLE t ()");
  run("BEGIN; LOCK t");
  EXPECT_TRUE(session_->in_transaction());
  const auto with_lock_timeout = database_->connect({.lock_timeout = 50ms}).session;
  EXPECT_EQ(outcome_of(*with_lock_timeout, "BEGIN; TABLE t"), "lock_timeout");
  EXPECT_TRUE(with_lock_timeout->in_transaction());
  EXPECT_EQ(outcome_of(*with_lock_timeout, "SELECT 1"), "other");
  EXPECT_EQ(outcome_of(*with_lock_timeout, "ROLLBACK"), "ok");
  EXPECT_FALSE(with_lock_timeout->in_transaction());

  // A cancel that comes before its statement is lost, so it is repeated.
  auto sleep = std::async([&] { return outcome_of(*with_lock_timeout, "SELECT pg_sleep(60)"); });
  while (sleep.wait_for(50ms) != std::future_status::ready) with_lock_timeout->cancel();
  EXPECT_EQ(sleep.get(), "timeout");
}

TEST_F(SessionTest, TellsADeadlockFromASerializationFailure) {
  run("CREATE TABLE t AS SELECT generate_series(1, 2) AS id");
  const auto other = db::open_session(*database_);
  const std::string touch = "UPDATE t SET id = id WHERE id = ";

  run("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE t");
  tests::run(*other, touch + "1");
  EXPECT_EQ(outcome_of(*session_, touch + "1"), "serialization");
  run("ROLLBACK");

  run("SET deadlock_timeout = 50; BEGIN;" + touch + "1");
  tests::run(*other, "SET deadlock_timeout = 50; BEGIN;" + touch + "2");
  auto crossing = std::async([&] { return outcome_of(*other, touch + "1"); });
  EXPECT_THAT((std::vector{outcome_of(*session_, touch + "2"), crossing.get()}),
              testing::UnorderedElementsAre("ok", "deadlock"));
}

TEST_F(SessionTest, StaysBrokenAfterARestartWhileProbesRecover) {
  const auto probes = database_->probes();
  run("CREATE TABLE t AS SELECT 7");
  engine_->control()->restart();
  EXPECT_EQ(outcome_of(*session_, "SELECT 1"), "lost_connection");
  EXPECT_TRUE(session_->broken());
  EXPECT_EQ(outcome_of(*session_, "SELECT 1"), "lost_connection");
  EXPECT_EQ(tests::value_of(*db::open_session(*database_), "TABLE t"), "7");
  EXPECT_EQ(probes->catalog().tables.size(), 1U);

  engine_->control()->pause();
  const db::Connected late = database_->connect({.connect_timeout = 2s});
  engine_->control()->resume();
  EXPECT_EQ(late.failure.value().kind, FailureKind::connect_timeout);
}

TEST(Conninfo, ReadsUrlsAndKeywords) {
  const Conninfo expected{{"host", "db"},     {"port", "6432"},         {"user", "ops"},
                          {"dbname", "jobs"}, {"password", "p@'s /\\"}, {"sslmode", "require"}};
  EXPECT_EQ(parse_conninfo("postgresql://ops:p%40's%20%2F%5C@db:6432/jobs?sslmode=require"),
            expected);
  EXPECT_EQ(parse_conninfo(to_string(expected)), expected);
}

TEST(Conninfo, RefusesWhatItCannotSplitWithoutQuotingIt) {
  for (const char* target : {"postgresql://ops:sec@ret@db/jobs", "postgresql://ops:sec/ret@db/jobs",
                             "postgresql://ops:sec%ret@db/jobs", "mysql://ops:secret@db", ""}) {
    EXPECT_THAT(tests::refusal_of([&] { parse_conninfo(target); }),
                AllOf(HasSubstr("--target"), Not(HasSubstr("ops:sec"))))
        << target;
  }
}

}  // namespace
}  // namespace headroom::postgres
