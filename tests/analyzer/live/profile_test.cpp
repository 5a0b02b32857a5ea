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
