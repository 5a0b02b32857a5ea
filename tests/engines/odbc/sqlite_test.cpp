#include <algorithm>

#include <gmock/gmock.h>

#include "advisors/sqlite/forms.h"
#include "db/migration.h"
#include "engines/odbc/drivers.h"
#include "engines/sqlite/engine.h"
#include "engines/sqlite/probes/live.h"
#include "engines/sqlite/probes/probe_connection.h"
#include "model/server/live.h"
#include "model/server/sqlite_facts.h"
#include "tests/support/folder.h"
#include "tests/support/refusal.h"
#include "tests/support/sql.h"

namespace headroom::sqlite {
namespace {

using db::Fetch;
using db::Row;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kStore = R"(
  CREATE TABLE owners (id INTEGER PRIMARY KEY);
  CREATE TABLE jobs (id INTEGER PRIMARY KEY, owner INT REFERENCES owners ON DELETE CASCADE, state TEXT, "index");
  CREATE INDEX jobs_owner ON jobs (owner);
  CREATE INDEX jobs_state ON jobs (state);
  CREATE TRIGGER noted AFTER DELETE ON owners BEGIN SELECT ';'; SELECT 2; END;
  WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 4000)
  INSERT INTO jobs SELECT i, i % 100, iif(i % 4, 'done', 'ready'), NULL FROM n;
  INSERT INTO owners SELECT DISTINCT owner FROM jobs; -- that's all
)";

const Index& index_named(const Catalog& catalog, const std::string& name) {
  return catalog.indexes.at(std::ranges::find(catalog.indexes, Relation{"", name}, &Index::name) -
                            catalog.indexes.begin());
}

class Sqlite : public testing::Test {
 protected:
  void SetUp() override { tests::run(*db::open_session(*database_), kStore); }
  db::Result run(const std::string& sql) { return tests::run(*session_, sql); }

  MigrationStep trace(db::MigrationProbes& probes, const std::string& sql) {
    MigrationStep step{.sql = sql};
    probes.trace(
        *session_, [&] { return run(sql); }, step);
    return step;
  }

  std::unique_ptr<db::Engine> engine_ = start_private_engine({});
  std::unique_ptr<db::Database> database_ = engine_->create_database();
  std::unique_ptr<db::Session> session_ = database_->connect({}).session;
};

TEST_F(Sqlite, HandsOverRowsThatTheDriverWouldDropOrChokeOn) {
  const std::string claim =
      "/* it's ours? */ UPDATE jobs SET state = 'taken' WHERE id = $1 RETURNING owner";
  EXPECT_THAT(session_->execute(0, claim, Row{"107"}, Fetch::rows).rows, ElementsAre(Row{"7"}));
  EXPECT_THAT(session_->run(claim, Row{"108"}, Fetch::rows).rows, ElementsAre(Row{"8"}));

  const auto width = [&] {
    return session_->execute(1, "SELECT * FROM owners LIMIT 1", {}, Fetch::rows).rows.at(0).size();
  };
  EXPECT_EQ(width(), 1U);
  run("ALTER TABLE owners ADD name");
  EXPECT_GE(width(), 1U);  // the driver notices only after this call
  EXPECT_EQ(width(), 2U);
}

TEST_F(Sqlite, TellsARefusedUpgradeFromAWaitAndHeedsABusyTimeout) {
  const auto other = database_->connect({}).session;
  run("BEGIN IMMEDIATE");
  tests::run(*other, "PRAGMA busy_timeout = 5");
  EXPECT_EQ(other->run("DELETE FROM jobs", {}, Fetch::count).failure.value().kind,
            FailureKind::lock_timeout);
  tests::run(*other, "BEGIN; SELECT count(*) FROM jobs");
  const Failure refused = other->run("DELETE FROM jobs", {}, Fetch::count).failure.value();
  EXPECT_EQ(refused.kind, FailureKind::serialization);
  EXPECT_EQ(refused.message, "database is locked");
}

TEST_F(Sqlite, WritesToNoOtherFileAndLeavesNone) {
  const tests::Folder folder;
  const std::string other = folder.path() / "other.db";
  EXPECT_FALSE(session_->run("ATTACH '" + other + "' AS other", {}, Fetch::count).ok());
  EXPECT_FALSE(session_->run("VACUUM INTO '" + other + "'", {}, Fetch::count).ok());
  run("VACUUM");

  auto beside = use_place(odbc::ConnectionString()
                              .set(odbc::kDriver, odbc::installed_driver(Dialect::sqlite))
                              .set(odbc::kDatabase, other)
                              .set({"JournalMode"}, "WAL"));
  EXPECT_EQ(beside->create_database()->probes()->server().settings.at("journal_mode"), "wal");
  beside.reset();
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_THAT(tests::refusal_of([] {
                start_private_engine({.settings = {{"fsync", "off"}}});
              }),
              HasSubstr("synchronous"));
}

TEST_F(Sqlite, CountsWhatStatementsAndTheirCascadesDo) {
  run("DELETE FROM owners WHERE id = 1");
  run("DELETE FROM owners WHERE id = 2");
  run("SELECT max(\"index\") FROM jobs");
  const auto probes = database_->probes();
  EXPECT_EQ(probes->statements().size(), 2U);
  const Catalog catalog = probes->catalog();
  const Table& jobs = *catalog.find_table({"", "jobs"});
  EXPECT_EQ(jobs.after.rows, 3920);
  EXPECT_EQ(jobs.activity.deletes, 80);
  EXPECT_EQ(jobs.activity.whole_scans, 1);
  EXPECT_FALSE(jobs.analyzed);
  EXPECT_EQ(find_column(jobs, "state")->distinct_values, 2);
  EXPECT_EQ(find_column(jobs, "index")->null_share, 1);
  EXPECT_EQ(index_named(catalog, "jobs_owner").scans, 2);
  EXPECT_EQ(index_named(catalog, "jobs_state").scans, 0);
  EXPECT_GT(index_named(catalog, "jobs_state").after.density, 0.5);
  EXPECT_THAT(catalog.foreign_keys.at(0).parent_columns, ElementsAre("id"));

  std::string why_not;
  const auto plan =
      probes->explain("SELECT * FROM jobs WHERE state = $1", Row{"ready"}, {}, why_not);
  EXPECT_THAT(plan.value().children.at(0).operation, HasSubstr("jobs_state"));
}

TEST_F(Sqlite, TakesEveryChangeBack) {
  run("ANALYZE");
  const Relation jobs{"", "jobs"};
  const auto schema = [&] { return database_->migration_probes()->schema().value(); };
  const db::SchemaObjects before = schema();
  const ChangeSql sql = engine_->render(
      {CreateIndex{
           jobs, {{"index", true, false}}, {"owner"}, {{"state", Comparison::equal, {"'ready'"}}}},
       DropIndex{{"", "jobs_state"}}, RebuildIndex{{"", "jobs_owner"}},
       SetJournalMode{"wal", "delete"}},
      database_->probes()->catalog());
  for (const std::string& statement : sql.apply) run(statement);
  EXPECT_THAT(sql.apply.at(0), HasSubstr("(\"index\" DESC, owner) WHERE state = 'ready'"));
  EXPECT_EQ(tests::value_of(*session_, "PRAGMA journal_mode"), "wal");
  for (const std::string& statement : sql.undo) run(statement);
  EXPECT_EQ(tests::value_of(*session_, "PRAGMA journal_mode"), "delete");
  EXPECT_EQ(schema(), before);
}

TEST_F(Sqlite, SeesWhatAMigrationReadsUnderTheWriteLock) {
  const auto probes = database_->migration_probes();
  const MigrationStep added = trace(*probes, "ALTER TABLE jobs ADD note TEXT");
  EXPECT_EQ(added.locks.size(), 2U);
  EXPECT_THAT(added.work, IsEmpty());
  EXPECT_THAT(trace(*probes, "SELECT count(*) FROM jobs").locks, IsEmpty());
  EXPECT_EQ(trace(*probes, "UPDATE jobs SET note = ''").work.at(0).rows_locked, 4000);
  EXPECT_TRUE(trace(*probes, "ALTER TABLE jobs DROP note").work.at(0).rewritten);

  trace(*probes, "ALTER TABLE jobs RENAME TO work");
  const TableWork built = trace(*probes, "CREATE INDEX both ON work (state, owner)").work.at(0);
  EXPECT_EQ(built.table.name, "jobs");
  EXPECT_EQ(built.indexes_built, 1);
  EXPECT_EQ(built.rows_read, 4000);
}

TEST(SqliteFile, IsInspectedAndCopiedWithoutATrace) {
  const tests::Folder folder;
  const auto file = folder.path() / "a store; {odd}?.db";
  ProbeConnection({.driver = odbc::installed_driver(Dialect::sqlite), .file = file})
      .rows(std::string(kStore) + "PRAGMA journal_mode = WAL");
  const std::string bytes = folder.read(file);

  auto store = inspect_file(file);
  EXPECT_EQ(store->server().settings.at("journal_mode"), "wal");
  Catalog catalog = store->catalog();
  EXPECT_LE(store->measure_pages(catalog, 5), 5);
  EXPECT_THAT(store->unseen().back().reason, HasSubstr("jobs_state"));
  store->measure_pages(catalog, 1000);
  EXPECT_EQ(catalog.find_table({"", "jobs"})->after.rows, 4000);
  store.reset();

  const auto engine = start_private_engine({.backup = file});
  EXPECT_EQ(tests::run(*db::open_session(*engine->create_database()), "DELETE FROM jobs").row_count,
            4000U);
  EXPECT_EQ(folder.read(file), bytes);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  EXPECT_THAT(tests::refusal_of([&] { inspect_file(folder.write("notes", "not a store")); }),
              HasSubstr("not a SQLite"));
}

TEST(SqliteFile, AClosedStoreIsFollowedWhenItsSchedulerOpensAndClosesIt) {
  const tests::Folder folder;
  const Opening writing{.driver = odbc::installed_driver(Dialect::sqlite),
                        .file = folder.path() / "jobs.db"};
  ProbeConnection(writing).rows(std::string(kStore) + "PRAGMA journal_mode = WAL");
  const auto store = inspect_file(writing.file);
  EXPECT_EQ(store->catalog().find_table({"", "later"}), nullptr);
  EXPECT_FALSE(folder.has("jobs.db-wal") || folder.has("jobs.db-shm"));

  ProbeConnection(writing).rows(
      "CREATE TABLE later AS SELECT * FROM jobs; PRAGMA wal_checkpoint(TRUNCATE)");
  EXPECT_TRUE(folder.has("jobs.db-wal")) << "our lock keeps the writer's own files in place";
  Catalog catalog = store->catalog();
  store->measure_pages(catalog, 1000);
  ASSERT_NE(catalog.find_table({"", "later"}), nullptr);
  EXPECT_EQ(catalog.find_table({"", "later"})->after.rows, 4000);
}

TEST(SqliteFile, ALogWithoutItsIndexIsNotGivenOne) {
  const tests::Folder folder;
  const Opening writing{.driver = odbc::installed_driver(Dialect::sqlite),
                        .file = folder.path() / "jobs.db"};
  ProbeConnection(writing).rows(std::string(kStore) + "PRAGMA journal_mode = WAL");
  folder.write("jobs.db-wal", "frames");
  EXPECT_THROW(inspect_file(writing.file), MeasureError);
  EXPECT_FALSE(folder.has("jobs.db-shm"));
}

Run contended_run(const std::string& journal_mode, std::uint64_t queued) {
  Run run;
  run.server.settings = {
      {"journal_mode", journal_mode}, {"synchronous", "full"}, {"page_size", "4096"}};
  run.server.counters[kWriterShare] = 0.9;
  run.activity = {
      .looks = 100,
      .waits = {{WaitKind::lock, kAwaitsWriter, queued}, {WaitKind::log_flush, "commit", 80}}};
  return run;
}

TEST(SqliteAdvice, TriesALogButNeverLessDurability) {
  headroom::Run run = contended_run("delete", 300);
  const Proposal journal = advisors::sqlite::server_settings(run).proposals.at(0);
  EXPECT_EQ(journal.options.at(0).change, (Change{SetJournalMode{"wal", "delete"}}));
  run.server.settings["synchronous"] = "normal";
  EXPECT_THAT(advisors::sqlite::server_settings(run).proposals.at(0).options, IsEmpty());

  const Proposal flush =
      advisors::sqlite::server_settings(contended_run("wal", 300)).proposals.at(0);
  EXPECT_EQ(flush.finding.subject.name, "synchronous");
  EXPECT_EQ(flush.finding.severity, Severity::note);
  EXPECT_THAT(flush.options, IsEmpty());
}

TEST(SqliteAdvice, WarnsOfTheWriterOnlyWhereOthersQueueOrFail) {
  const auto last_finding = [](const headroom::Run& run) {
    return advisors::sqlite::lock_contention(run).proposals.back().finding;
  };
  EXPECT_EQ(last_finding(contended_run("wal", 300)).severity, Severity::warning);
  headroom::Run run = contended_run("wal", 0);
  EXPECT_EQ(last_finding(run).severity, Severity::note);
  run.operations = {{.name = "claim", .failed = 9, .errors = {{FailureKind::serialization, 9}}}};
  EXPECT_THAT(last_finding(run).action, HasSubstr("BEGIN IMMEDIATE"));
}

TEST_F(Sqlite, NotesAForeignKeyWithoutAnIndexInALiveFile) {
  run("DROP INDEX jobs_owner; UPDATE jobs SET \"index\" = printf('%100s', '')");
  headroom::Run live{.catalog = database_->probes()->catalog(), .live = std::make_shared<Live>()};
  EXPECT_EQ(advisors::sqlite::unindexed_foreign_key(live).proposals.at(0).finding.subject.name,
            "jobs (owner)");
  live.catalog.indexes.push_back({.table = {"", "jobs"}, .keys = {{"owner"}}});
  EXPECT_THAT(advisors::sqlite::unindexed_foreign_key(live).proposals, IsEmpty());
}

TEST(SqliteAdvice, BlamesAReaderForALongLog) {
  headroom::Run run = contended_run("wal", 0);
  run.server.counters[kLogBytes] = 5e7;
  EXPECT_THAT(advisors::sqlite::old_snapshot(run).proposals, IsEmpty());
  run.activity.oldest_snapshot = OldSnapshot{.share_of_run = 1};
  EXPECT_EQ(advisors::sqlite::old_snapshot(run).proposals.at(0).finding.severity,
            Severity::warning);
}

}  // namespace
}  // namespace headroom::sqlite
