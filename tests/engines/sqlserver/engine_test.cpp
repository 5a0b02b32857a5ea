#include "engines/sqlserver/engine.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "base/table_text.h"
#include "base/text.h"
#include "db/migration.h"
#include "engines/sqlserver/ddl.h"
#include "engines/sqlserver/host.h"
#include "engines/sqlserver/live_store.h"
#include "engines/sqlserver/session.h"
#include "loadgen/cluster/parts.h"
#include "model/server/server_record.h"
#include "schema/schema.h"
#include "sql/shapes/shape.h"
#include "tests/engines/sqlserver/made_up.h"
#include "tests/support/fake_database.h"

// With no server to ask, these show what we send and what we make of documented answers. Whether
// a server agrees is for the contract suite.
namespace headroom::sqlserver {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

db::Result table(std::string_view csv) {
  db::Result result;
  for (const std::string_view line : split(trimmed(csv), '\n')) {
    const Fields fields = split(line, ',');
    if (result.columns.empty()) {
      result.columns.assign(fields.begin(), fields.end());
      continue;
    }
    db::Row& row = result.rows.emplace_back(fields.begin(), fields.end());
    std::ranges::replace(row, db::Value("NULL"), db::Value());
  }
  return result;
}

// Answers the queries in sql/ from tables, and keeps whatever else it is sent.
class StandIn : public testing::Test {
 protected:
  StandIn() {
    stand("16.0.1000.6", "1,1,1");
    for (const ResultKind& kind : result_kinds()) {
      answer(fmt::format("collect/{}", kind.name), made_up("troubled", kind.name));
    }
  }

  void answer(std::string_view name, std::string_view csv) { answers[query(name)] = table(csv); }
  void stand(std::string_view version, std::string_view rights) {
    answer("probe/standing",
           fmt::format("database_name,login_name,product_version,edition,data_path,log_path,"
                       "sees_server,creates_databases,adds_devices,is_read_only\n"
                       "HPCScheduler,ops,{},Developer Edition,D:\\o'Data\\,L:\\,{},0",
                       version, rights));
  }
  Host host() {
    return {[this](const std::string&, const db::SessionOptions& options) {
              return server.connect(options);
            },
            "headroom_0a1b_"};
  }
  std::string refusal() {
    try {
      host();
    } catch (const MeasureError& error) {
      return error.what();
    }
    return "accepted";
  }
  std::unique_ptr<db::LiveStore> store() {
    return connected_store([this] { return server.connect({}); });
  }

  std::map<std::string, db::Result> answers;
  std::vector<std::string> sent;
  tests::FakeDatabase server{[this](const std::string& sql) {
    if (answers.contains(sql)) return answers[sql];
    sent.push_back(sql);
    return db::Result();
  }};
};

constexpr const char* kSessions =
    "session_id,login_name,program_name,is_running,open_transactions,wait_type,blocked_by,"
    "call_started,statement_ms,transaction_id,transaction_ms,snapshots,server_sessions,"
    "statement_text\n"
    "51,ops,SSMS,0,1,NULL,NULL,t1,3,900,60000,0,9,UPDATE Job SET Owner = 1\n"
    "52,hpc,Scheduler,1,1,LCK_M_U,51,t2,5000,901,5000,0,9,(@P1 decimal(9))DELETE Job\n"
    "53,hpc,Scheduler,1,0,CXPACKET,53,t3,10,NULL,NULL,0,9,SELECT 1\n"
    "54,hpc,Scheduler,0,0,NULL,NULL,t4,1,NULL,NULL,0,9,SELECT 2";

std::vector<Change> every_kind_of_change() {
  const Relation task{"dbo", "Task"};
  const Relation index{"dbo", "IX_Task_Open"};
  return {{CreateIndex{task, {{"State"}}}},
          {CreateIndex{task,
                       {{"Priority", true}, {"Id"}},
                       {"JobId"},
                       {{"State", Comparison::any_of, {"1", "2"}},
                        {"Kind", Comparison::not_equal, {"N'a'", "N'b'"}},
                        {"Held", Comparison::equal, {"false"}},
                        {"Ended At", Comparison::is_null}}},
           DropIndex{index}},
          {ReorganizeIndex{index}, Analyze{task}, SetPoolSize{4}},
          {RebuildIndex{index}},
          {SetFillFactor{task, 80}},
          {RewriteTable{{"dbo", "Trace"}}}};
}

// scripts/acceptance has sqlfluff parse that file.
TEST_F(StandIn, GeneratesTheSqlOnFile) {
  answer("host/files", "file_name,file_id,type_desc\nstore,1,ROWS\nstore_log,2,LOG");
  {
    Host ours = host();
    const auto original = ours.create_database();
    const auto copy = original->clone();
    copy->checkpoint();
    std::string why_not;
    copy->probes()->explain("SELECT 1", {}, std::chrono::seconds(9), why_not);
    copy->probes()->flush_ms();
  }
  const Catalog catalog = inspect_saved(in_tests("made-up/troubled"))->catalog();
  for (const bool online : {true, false}) {
    for (const Change& change : every_kind_of_change()) {
      const ChangeSql sql = to_sql(change, catalog, online);
      sent.push_back(joined(sql.apply, "\n"));
      if (!sql.undo.empty()) sent.push_back(joined(sql.undo, "\n"));
    }
  }
  stand("16.0.1000.6", "0,0,0");
  sent.push_back(refusal().substr(refusal().find("ALTER")));
  answer("probe/sessions", kSessions);
  sent.push_back(store()->look().sessions.at(0).end_sql);

  std::string text = "-- Every form of T-SQL that the engine generates.\n";
  for (const std::string& sql : sent) {
    const bool is_new = text.find("\n" + sql + "\nGO\n") == std::string::npos;
    if (is_new && sql != query("collect/preface")) text += sql + "\nGO\n";
  }
  EXPECT_EQ(text, content_of(in_tests("generated.sql")));
}

TEST_F(StandIn, RefusesAServerTooOldForALoad) {
  stand("13.0.6300.2", "1,1,1");
  EXPECT_THAT(refusal(), HasSubstr("2017 or later"));
}

TEST_F(StandIn, BacksUpOnceForManyCopiesAndLeavesNothing) {
  {
    Host ours = host();
    const auto original = ours.create_database();
    original->clone();
    original->clone();
  }
  const auto count = [&](std::string_view start) {
    return std::ranges::count_if(sent, [&](const auto& sql) { return sql.starts_with(start); });
  };
  EXPECT_EQ(count("BACKUP"), 1);
  EXPECT_EQ(count("EXECUTE sys.sp_dropdevice"), 1);
  EXPECT_EQ(count("DROP DATABASE"), 3);
}

TEST_F(StandIn, InspectsWithTheScriptsQueriesAndSendsNothingElse) {
  const auto asked = store();
  const auto saved = inspect_saved(in_tests("made-up/troubled"));
  answer("probe/values",
         "schema_name,table_name,column_name,distinct_values,null_share\n"
         "dbo,Task,State,7,0");
  answers[query("probe/sample")] = {};
  Catalog catalog = asked->catalog();
  EXPECT_EQ(catalog.indexes.at(2).after.density, std::nullopt);
  EXPECT_GT(asked->measure_pages(catalog, 200'000), 0);
  EXPECT_EQ(catalog.indexes.at(2).after.density, saved->catalog().indexes.at(2).after.density);
  EXPECT_EQ(find_column(catalog.tables.at(1), "State")->distinct_values, 7);
  EXPECT_EQ(asked->server().files.at(1).write_ms, saved->server().files.at(1).write_ms);
  EXPECT_EQ(asked->facts().counters_seconds, 1'036'800);
  EXPECT_THAT(asked->unseen(), IsEmpty());
  EXPECT_THAT(sent, ElementsAre(StartsWith("SET NOCOUNT ON;\nSET LOCK_TIMEOUT")));
  asked->measure_pages(catalog, 500);
  EXPECT_THAT(sent.back(), StartsWith("DECLARE @most_pages bigint = 500;"));
}

TEST_F(StandIn, NamesTheGrantThatItLacks) {
  answers[query("collect/waits")] = {.failure = Failure{.native_code = 300}};
  const auto asked = store();
  asked->server();
  ASSERT_EQ(asked->unseen().size(), 1);
  EXPECT_THAT(asked->unseen()[0].reason, HasSubstr("VIEW SERVER STATE"));
}

TEST_F(StandIn, SeesWhoWaitsForWhom) {
  answer("probe/sessions", kSessions);
  const std::vector<db::LiveSession> sessions = store()->look().sessions;
  EXPECT_EQ(sessions.at(0).state, db::LiveSession::State::idle_in_transaction);
  const Blocking blocking = sessions.at(1).busy.blocking.value_or(Blocking());
  EXPECT_EQ(blocking.waiter_sql, "DELETE Job");
  EXPECT_EQ(blocking.holder_sql, "UPDATE Job SET Owner = 1");
  EXPECT_TRUE(blocking.holder_idle);
  EXPECT_EQ(sessions.at(2).blocked_by, "");
  EXPECT_EQ(sessions.at(3).state, db::LiveSession::State::idle);
}

TEST_F(StandIn, TracesAMigrationInATransactionOfItsOwn) {
  const std::string partitions =
      "object_id,schema_name,table_name,index_id,partition_id,row_count,inserted,changed\n"
      "7,dbo,Task,1,100,5000,0,0\n";
  answer("probe/partitions", partitions);
  answer("probe/locks", "object_id,request_mode,lock_timeout_ms\n7,IS,-1\n7,S,-1\n34,IX,-1");
  Host ours = host();
  const auto database = ours.create_database();
  const auto probes = database->migration_probes();
  sent.clear();
  MigrationStep step{.sql = "CREATE INDEX i ON Task (State);"};
  const auto send = [&] {
    answer("probe/partitions", partitions + "7,dbo,Task,2,101,5000,NULL,NULL");
    return db::Result();
  };
  probes->trace(*server.connect({}).session, send, step);
  EXPECT_THAT(sent, ElementsAre("BEGIN TRANSACTION", "COMMIT"));
  EXPECT_THAT(step.locks, ElementsAre(HeldLock{{"dbo", "Task"}, "S", ShutsOut::row_lockers}));
  EXPECT_EQ(step.work.at(0).indexes_built, 1);
  EXPECT_FALSE(step.work.at(0).rewritten);
  EXPECT_THAT(probes->safe_form(step.sql, {}).value_or(db::SafeForm()).statements,
              ElementsAre("CREATE INDEX i ON Task (State) WITH (ONLINE = ON)"));
}

TEST(Session, ClassesErrorsAndFindsTheAddress) {
  EXPECT_EQ(kind_of({"40001", 1205}), FailureKind::deadlock);
  EXPECT_EQ(kind_of({"42000", 1222}), FailureKind::lock_timeout);
  EXPECT_EQ(kind_of({"23000", 2627}), FailureKind::other);
  for (const char* target : {"Server=tcp:db\\HPC, 1500", "Server=db;Port=1500"}) {
    const db::Address address = address_of(odbc::ConnectionString::parse(target), [] { return 0; });
    EXPECT_EQ(fmt::format("{}:{}", address.host, address.port), "db:1500");
  }
}

TEST_F(StandIn, AsksANamedInstanceForItsPort) {
  answer("host/port", "port\n49731");
  Host ours = host();
  const auto port_of = [&](const char* target) {
    return address_of(odbc::ConnectionString::parse(target), [&] { return ours.port(); }).port;
  };
  EXPECT_EQ(port_of("Server=db\\HPC"), 49731);
  EXPECT_EQ(port_of("Server=db"), 1433);
}

TEST_F(StandIn, DoesNotTakeAnEmptyQueryStoreForNoWork) {
  const std::string columns = "actual_state,capture_mode,recorded_executions\n";
  answer("collect/query_store", columns + "READ_WRITE,ALL,0");
  Host ours = host();
  const auto database = ours.create_database();
  const auto probes = database->probes();
  EXPECT_THAT(probes->statements(), IsEmpty());
  EXPECT_EQ(std::ranges::count(probes->unseen(), Evidence::statements, &Unseen::evidence), 1);
  for (const char* state : {"READ_ONLY,ALL,9", "READ_WRITE,AUTO,9"}) {
    answer("collect/query_store", columns + state);
    EXPECT_THROW(probes->statements(), MeasureError) << state;
  }
}

TEST_F(StandIn, SamplesWaitsWithoutPausingTheServer) {
  const std::string columns =
      "sample_ms,schedulers,processor_ms,waited_for,waits_begun,waited_ms,signal_ms\n";
  const auto asked = store();
  answer("probe/sample", columns + "900000,4,70000,WRITELOG,50,100,7");
  EXPECT_FALSE(asked->server().record->sample);
  answer("probe/sample",
         columns + "910000,4,75000,WRITELOG,60,130,9\n910000,4,75000,LCK_M_S,1,800,0");
  const WaitSample sample = asked->server().record->sample.value_or(WaitSample());
  EXPECT_EQ(sample.seconds, 10);
  EXPECT_EQ(sample.processor_ms, 5000);
  EXPECT_EQ(sample.waits.at(0).event, "LCK_M_S");
  EXPECT_EQ(sample.waits.at(1).ms, 30);
}

// HPC Pack runs on SQL Server 2014.
TEST(Queries, OfAWatchNeedNothingNewerThan2014) {
  for (const char* name : {"probe/sessions", "probe/sample", "collect/blocking", "collect/sample"})
    EXPECT_THAT(query(name), testing::Not(HasSubstr("DATEDIFF_BIG"))) << name;
}

TEST(Schema, ClaimsInTheQueuesOrder) {
  const auto parts = loadgen::parts_of("claim", schema::sql("sqlserver", "statements/claim"));
  EXPECT_THAT(std::string(trimmed(parts.at(0).sql)),
              testing::EndsWith("ORDER BY head.priority DESC, head.job_id, head.task_no"));
}

// Advice on indexes rests on this. A loop has no shape.
TEST(Schema, HasEveryStatementInAFormWhoseShapeIsKnown) {
  Catalog catalog{.search_path = {"dbo"}, .dialect = Dialect::sqlserver};
  for (const char* name : {"nodes", "jobs", "tasks", "dependencies", "allocations", "events"}) {
    catalog.tables.push_back({.name = {"dbo", name}});
  }
  const std::vector<std::string> names = schema::names_in("sqlserver", "statements");
  EXPECT_EQ(names, schema::names_in("postgres", "statements"));
  for (const std::string& name : names) {
    if (name == "cancel-successors") continue;
    for (const auto& part :
         loadgen::parts_of(name, schema::sql("sqlserver", "statements/" + name))) {
      const std::optional<Shape> shape = shapes::shape_of(part.sql, catalog);
      const bool has_tables = name != "begin" && name != "commit";
      EXPECT_TRUE(shape && shape->accesses.empty() != has_tables) << part.name;
    }
  }
}

}  // namespace
}  // namespace headroom::sqlserver
