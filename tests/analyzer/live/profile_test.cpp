#include "analyzer/live/profile.h"

#include <gmock/gmock.h>

#include "tests/support/refusal.h"

namespace headroom::analyzer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using tests::refusal_of;

Table table(const std::string& schema, const std::string& name, const std::string& column = "id") {
  return {.name = {schema, name}, .columns = {{.name = column}}};
}

std::string scheduler_of(std::vector<Table> tables, Dialect dialect = Dialect::postgres,
                         const std::string& database = "store") {
  Catalog catalog;
  catalog.dialect = dialect;
  catalog.tables = std::move(tables);
  const std::optional<Scheduler> found = recognise(builtin_profiles(), catalog, database);
  return found ? found->name : "unknown";
}

TEST(Profiles, RecogniseEachSchedulerInAnySchema) {
  EXPECT_EQ(scheduler_of({table("q", "job", "singleton_key"), table("q", "version"),
                          table("q", "schedule"), table("q", "subscription")}),
            "pg-boss");
  EXPECT_EQ(scheduler_of({table("w", "_private_jobs", "run_at"), table("w", "migrations"),
                          table("w", "_private_job_queues", "locked_by")}),
            "Graphile Worker");
  EXPECT_EQ(scheduler_of({table("a", "dag"), table("a", "dag_run"), table("a", "task_instance")}),
            "Airflow");
  EXPECT_EQ(scheduler_of({table("main", "oban_jobs")}, Dialect::sqlite), "Oban");
  EXPECT_EQ(scheduler_of({table("s", "cluster_table"), table("s", "qos_table"),
                          table("s", "tres_table"), table("s", "txn_table")},
                         Dialect::mariadb),
            "Slurm");
  EXPECT_EQ(scheduler_of({}, Dialect::sqlserver, "hpcscheduler_2"), "HPC Pack");
}

TEST(Profiles, DoNotTakeALookAlikeForAScheduler) {
  EXPECT_EQ(scheduler_of({table("q", "job"), table("q", "version"), table("q", "schedule"),
                          table("q", "subscription")}),
            "unknown");
  EXPECT_EQ(scheduler_of({table("a", "dag"), table("a", "dag_run"), table("b", "task_instance")}),
            "unknown");
  EXPECT_EQ(scheduler_of({}, Dialect::postgres, "HPCScheduler"), "unknown");
}

std::optional<Scheduler> scheduler_in_log(const std::string& sql,
                                          Dialect dialect = Dialect::postgres) {
  return recognise(builtin_profiles(),
                   Digest{.files = {{.format = "stderr", .dialect = dialect, .entries = 1}},
                          .statements = {{.sql = sql}}});
}

TEST(Profiles, RecogniseALogByOneStatementAndNameItsSender) {
  const auto told = [](const std::string& sql, Dialect dialect = Dialect::postgres) {
    const std::optional<Scheduler> found = scheduler_in_log(sql, dialect);
    return found ? found->name + ": " + found->sender_of(sql) : "unknown";
  };
  EXPECT_EQ(told("SELECT dag_run.id FROM dag_run ORDER BY dag_run.dag_id LIMIT $1 OFFSET $2"),
            "Airflow: the UI");
  EXPECT_EQ(told("SELECT dag_run.id FROM dag_run WHERE dag_run.dag_id = $1"), "Airflow: ");
  EXPECT_EQ(
      told("WITH nextJob as ( SELECT id FROM q.job WHERE startAfter < now() LIMIT $1 FOR UPDATE "
           "SKIP LOCKED ) UPDATE q.job j SET state = $2 FROM nextJob"),
      "pg-boss: a worker");
  EXPECT_EQ(told(R"(UPDATE "public"."oban_jobs" AS o0 SET "state" = $1, "attempted_by" = $2)"),
            "Oban: a queue");
  EXPECT_EQ(told("select id_job from `c_job_table`", Dialect::mariadb), "Slurm: ");
  EXPECT_EQ(told("SELECT dag_id, task_instance FROM job"), "unknown");
  EXPECT_EQ(told("SELECT id FROM task_instance"), "unknown");
}

TEST(Profile, GivesTheFirstSenderWhosePatternMatchesAllOfAStatement) {
  const Scheduler profile = parse_profile(
      "name = 'Tasker'\ntables = 'task'\n"
      "[[senders]]\nname = 'one'\nstatements = ['select a[1] from *task', 'END', 'ab*ba']\n"
      "[[senders]]\nname = 'other'\nstatements = '*task*'\n",
      "p.toml");
  EXPECT_EQ(profile.sender_of("SELECT a[1] FROM \"Task\""), "one");
  EXPECT_EQ(profile.sender_of("SELECT a[1] FROM task WHERE a"), "other");
  EXPECT_EQ(profile.sender_of("end"), "one");
  for (const char* sql : {"the end", "aba", "cabba", ""})
    EXPECT_EQ(profile.sender_of(sql), "") << sql;
}

TEST(Profile, TakesOneValueForAListAndAmountsWithUnits) {
  const Scheduler profile = parse_profile(
      "name = 'Tasker'\ntables = 'task'\n"
      "[[recommends]]\nsetting = 'cache'\nat_least = '2KiB'\nseverity = 'note'\n"
      "[[recommends]]\nsetting = 'log'\nat_least_share = 0.25\nof = 'cache'\n"
      "[retention]\npurges_by_default = false\nby_default = 'It keeps all.'\n",
      "p.toml");
  EXPECT_THAT(profile.tables, ElementsAre("task"));
  EXPECT_EQ(profile.recommendations.at(0).at_least, 2048);
  EXPECT_EQ(profile.recommendations.at(0).severity, Severity::note);
  EXPECT_EQ(profile.recommendations.at(1).at_least_share, 0.25);
  EXPECT_EQ(profile.recommendations.at(1).severity, Severity::warning);
  EXPECT_FALSE(profile.retention.value().purges_by_default);
}

TEST(Profile, IsRefusedWithTheLineAndTheCause) {
  const std::string start = "name = 'Tasker'\ntables = 'task'\n";
  for (const auto& [text, refusal] : std::vector<std::pair<std::string, std::string>>{
           {"name = 'Tasker", "p.toml:1: "},
           {"tables = 'task'", "p.toml:1: 'name' is missing"},
           {"name = 'Tasker'", "p.toml:1: give the tables or the databases"},
           {start + "clinet = 'libpq'", "p.toml:3: unknown key 'clinet'. Did you mean 'client'?"},
           {start + "dialects = ['oracle']", "p.toml:3: dialects: 'oracle' is none of"},
           {start + "manual.page = 1", "p.toml:3: expected a number"},
           {start + "[[senders]]\nname = 'a'", "p.toml:3: 'statements' is missing"},
           {start + "settings = [1]", "p.toml:3: expected a table"},
           {start + "[[recommends]]\nsetting = 'a'", "p.toml:4: give exactly one of"},
           {start + "[[recommends]]\nsetting = 'a'\nat_least = 'much'", "p.toml:5: at_least: "},
           {start + "#" + std::string(2000, 'x'), "p.toml:3: the line is longer"},
       }) {
    EXPECT_THAT(refusal_of([&, &text = text] { parse_profile(text, "p.toml"); }),
                HasSubstr(refusal));
  }
}

}  // namespace
}  // namespace headroom::analyzer
