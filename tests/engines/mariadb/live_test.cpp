#include <thread>

#include "tests/engines/mariadb/innodb.h"
#include "tests/support/eventually.h"
#include "tests/support/refusal.h"

namespace headroom::mariadb {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

// As on a MySQL with its default settings.
constexpr const char* kInstruments =
    "UPDATE performance_schema.setup_instruments SET enabled = 'YES', timed = 'YES' "
    "WHERE name LIKE 'statement/%' OR name = 'wait/lock/metadata/sql/mdl'";

// The session that another waits for, once one does.
db::LiveSession holder_in(db::LiveStore& store) {
  db::LiveSession holder;
  EXPECT_TRUE(tests::eventually([&] {
    const std::vector<db::LiveSession> sessions = store.look().sessions;
    const auto found = std::ranges::find_if(sessions, [&](const db::LiveSession& one) {
      return std::ranges::count(sessions, one.id, &db::LiveSession::blocked_by) > 0;
    });
    if (found != sessions.end()) holder = *found;
    return found != sessions.end();
  }));
  return holder;
}

TEST_P(OnEither, AWritableServerInAnotherTimeZoneIsNoStandbyAndHasNoOldTransaction) {
  const std::string name = tests::value_of(*session_, "SELECT database()");
  tests::run(*session_, "SET GLOBAL time_zone = '+13:00'");
  const auto store = inspect_store(host_->connection_string(name));
  tests::run(*session_, "SET GLOBAL time_zone = 'SYSTEM'");
  EXPECT_FALSE(store->facts().standby);
  tests::run(*session_, "BEGIN");
  tests::run(*session_, "UPDATE job SET lane = 2 WHERE id = 1");
  std::optional<double> age_ms;
  ASSERT_TRUE(tests::eventually([&] {
    for (const db::LiveSession& one : store->look().sessions) {
      if (one.busy.transaction_age_ms > 0) age_ms = one.busy.transaction_age_ms;
    }
    return age_ms.has_value();
  }));
  EXPECT_LT(*age_ms, 30 * 60'000);
  tests::run(*session_, "ROLLBACK");
}

TEST_P(OnEither, ALiveStoreShowsARunningStatementWithStandardStrings) {
  const std::string name = tests::value_of(*session_, "SELECT database()");
  EXPECT_THAT(tests::refusal_of([&] { inspect_store(server->connection_string()); }),
              HasSubstr(name));
  const auto store = inspect_store(host_->connection_string(name));
  EXPECT_EQ(store->facts().database, name);
  EXPECT_EQ(store->catalog().tables.size(), 2);
  const std::jthread sleeper(
      [&] { session_->run("SELECT sleep(60), \"text\"", {}, db::Fetch::count); });
  EXPECT_TRUE(tests::eventually([&] {
    return std::ranges::any_of(store->look().sessions, [](const db::LiveSession& one) {
      return one.busy.sql == "SELECT sleep(60), 'text'";
    });
  }));
  session_->cancel();
  EXPECT_THAT(store->unseen(), Contains(Field(&Unseen::evidence, Evidence::index_pages)));
}

TEST_F(OnMysql, AWatchCountsNoneOfItsOwnCommits) {
  const auto store =
      inspect_store(host_->connection_string(tests::value_of(*session_, "SELECT database()")));
  const double before = store->counts().commits.value();
  for (int look = 0; look < 20; ++look) store->catalog();
  EXPECT_NEAR(store->counts().commits.value(), before, 10);
  EXPECT_EQ(store->server().settings.at("innodb_redo_log_capacity"), "104857600");
  EXPECT_FALSE(store->server().settings.contains("innodb_log_file_size"));
}

TEST_P(OnEither, SeesALockBetweenSessionsThatOnlyNameTheStore) {
  const std::string name = tests::value_of(*session_, "SELECT database()");
  const auto store = inspect_store(host_->connection_string(name));
  const auto holder = db::open_session(*database_);
  const std::string update = fmt::format("UPDATE `{}`.job SET lane = 2 WHERE id = 1", name);
  for (db::Session* one : {holder.get(), session_.get()}) tests::run(*one, "USE mysql");
  tests::run(*holder, "BEGIN; " + update);
  const std::jthread waiter([&] { tests::run(*session_, update); });
  EXPECT_EQ(holder_in(*store).id, tests::value_of(*holder, "SELECT connection_id()"));
  tests::run(*holder, "ROLLBACK");
}

TEST_P(OnEither, GivesAKillOnlyForTheSessionThatIsKnownToHoldATable) {
  if (!is_mariadb()) tests::run(*session_, kInstruments);
  const auto store =
      inspect_store(host_->connection_string(tests::value_of(*session_, "SELECT database()")));
  const auto bystander = db::open_session(*database_);
  const auto holder = db::open_session(*database_);
  tests::run(*bystander, "CREATE TABLE other (id int); BEGIN; INSERT INTO other VALUES (1)");
  tests::run(*holder, "LOCK TABLES job READ");
  const std::jthread waiter([&] { tests::run(*session_, "UPDATE job SET lane = 2 WHERE id = 1"); });
  if (is_mariadb()) {
    EXPECT_THAT(holder_in(*store).end_sql, testing::StartsWith("-- The server does not say"));
  } else {
    EXPECT_EQ(holder_in(*store).end_sql,
              "KILL " + tests::value_of(*holder, "SELECT connection_id()") + ";");
  }
  tests::run(*holder, "UNLOCK TABLES");
}

TEST_F(OnMysql, AWatchDoubtsAStoreWhoseStatementsFail) {
  tests::run(*session_, kInstruments);
  const auto store =
      inspect_store(host_->connection_string(tests::value_of(*session_, "SELECT database()")));
  headroom::Run run{.live = std::make_shared<Live>(Live{.facts = store->facts()})};
  store->statements();
  for (int n = 0; n < 9; ++n)
    session_->run("UPDATE job SET lane = NULL WHERE id = 7391", {}, db::Fetch::count);
  store->statements();
  store->complete(run);
  EXPECT_THAT(run.doubts, ElementsAre(testing::AllOf(HasSubstr("9 statements failed"),
                                                     testing::Not(HasSubstr("7391")))));
  tests::run(*session_,
             "UPDATE performance_schema.setup_consumers SET enabled = 'NO' WHERE name = "
             "'global_instrumentation'");
  EXPECT_FALSE(store->facts().counts_statements);
  tests::run(*session_,
             "UPDATE performance_schema.setup_consumers SET enabled = 'YES' WHERE name = "
             "'global_instrumentation'");
}

}  // namespace
}  // namespace headroom::mariadb
