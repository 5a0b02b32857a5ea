#include <fmt/core.h>

#include "tests/cli/program.h"
#include "tests/cli/report.h"

namespace headroom::cli {
namespace {

using testing::HasSubstr;

// A small, brisk cluster on the included schema.
class Stress : public ProgramTest {
 protected:
  Exited stress(const Words& flags) {
    folder_.write("small.toml",
                  "history = 500\nbacklog = 100\nnodes = 4\nslots = 4\ntask_time = '100ms'\n"
                  "jobs_per_second = 10\nburstiness = 1\npool_size = 4\nretry_limit = 'unlimited'\n"
                  "[[phase]]\nduration = '3s'\n");
    return headroom(Words{"stress", "--scenario", "small.toml"} + flags);
  }

  // Runs with the fault, checks that nothing was lost, and returns the report.
  Json survive(const std::string& fault, const Words& flags = {}) {
    EXPECT_THAT(stress(Words{"--fault", fault} + flags), exits_with(0));
    Json report = report_in(folder_);
    expect_all_accounted_for(report);
    const Json outcome = report.at("load").at("faults").at(0);
    EXPECT_EQ(outcome.at("kind"), fault.substr(0, fault.find('@')));
    EXPECT_EQ(outcome.at("note"), "");
    return report;
  }

  static void expect_all_accounted_for(const Json& report) {
    EXPECT_EQ(report.at("invariants").at("violations"), 0);
    EXPECT_EQ(report.at("invariants").at("checks").size(), 3U);
    EXPECT_GT(report.at("load").at("tasks_finished"), 0);
    for (const Json& operation : report.at("operations")) {
      const auto count = [&](const char* field) { return operation.at(field).get<int>(); };
      EXPECT_EQ(count("ok") + count("failed") + count("skipped"), count("scheduled"))
          << operation.at("name");
    }
  }

  static int errors_in(const Json& report, const std::string& kind) {
    int errors = 0;
    for (const Json& operation : report.at("operations")) {
      errors += operation.at("errors").value(kind, 0);
    }
    return errors;
  }
};

TEST_F(Stress, ReportsTheDocumentedFieldsAndLeavesNothingBehind) {
  ASSERT_THAT(headroom({"stress", "--set", "history=500", "--set", "backlog=100", "--duration",
                        "2s", "--threshold", "claim.p99<1h", "--threshold", "load.failed<1"}),
              exits_with(0, "claim"));
  const Json report = report_in(folder_);
  expect_all_accounted_for(report);
  EXPECT_EQ(report.at("format"), 1);
  EXPECT_TRUE(report.at("partial").is_null());
  EXPECT_GT(report.at("load").at("per_second"), 0);
  EXPECT_GT(report.at("connection").at("connect_ms"), 0);
  EXPECT_GT(report.at("connection").at("round_trip_ms"), 0);

  const Json claim = operation_in(report, "claim");
  const Json& latency = claim.at("latency_ms");
  EXPECT_GT(latency.at("p50"), 0);
  EXPECT_LE(latency.at("p50"), latency.at("p95"));
  EXPECT_LE(latency.at("p95"), latency.at("p99"));
  EXPECT_LE(latency.at("p99"), latency.at("max"));
  const Json statement = item_with(report.at("statements"), "name", "claim");
  EXPECT_EQ(statement.at("calls"), claim.at("ok")) << "the server's count, and the client's";
  EXPECT_GT(statement.at("total_ms"), 0);
  EXPECT_THAT(statement.at("sql").get<std::string>(), testing::Not(HasSubstr("'queued'")));
  const Json index = item_with(report.at("indexes"), "name", "tasks_pkey");
  EXPECT_GT(index.at("bytes"), 0);
  EXPECT_GT(index.at("density"), 0);
  EXPECT_LE(index.at("density"), 1);

  EXPECT_THAT(folder_.read("headroom-report/junit.xml"), HasSubstr(R"(tests="5" failures="0")"));
  EXPECT_THAT(folder_.read("headroom-report/report.md"), HasSubstr("claim"));
  EXPECT_THAT(folder_.read("headroom-report/report.html"), HasSubstr("</html>"));
  EXPECT_FALSE(folder_.has("headroom-report/apply.sql"));
  EXPECT_TRUE(is_empty(scratch_.path()));
}

TEST_F(Stress, FailsOnABrokenThreshold) {
  EXPECT_THAT(stress({"--set", "schema=tuned", "--duration", "1s", "--out", "ci/run", "--threshold",
                      "claim.p50<1us", "--threshold", "claim.ok>0"}),
              exits_with(1, "claim.p50<1us"));
  EXPECT_THAT(folder_.read("ci/run/junit.xml"), HasSubstr(R"(tests="5" failures="1")"));
}

TEST_F(Stress, CatchesAClaimThatHandsATaskOutTwice) {
  folder_.write("claim.sql",
                "INSERT INTO allocations (allocation_id, job_id, task_no, attempt, node_id)\n"
                "SELECT $1, job_id, task_no, attempt, $2 FROM tasks WHERE state = 'queued'\n"
                " ORDER BY job_id, task_no LIMIT 1 RETURNING job_id, task_no, attempt;\n");
  EXPECT_THAT(stress({"--statement", "claim=claim.sql", "--duration", "2s"}), exits_with(1));
  const Json checks = report_in(folder_).at("invariants").at("checks");
  EXPECT_GT(item_with(checks, "name", "no task ran twice").at("violations"), 0);
}

TEST_F(Stress, CatchesAStoreThatLosesTasks) {
  folder_.write("leak.sql",
                "CREATE FUNCTION vanish() RETURNS trigger LANGUAGE plpgsql\n"
                "  AS 'BEGIN RETURN NULL; END';\n"
                "CREATE TRIGGER leak BEFORE INSERT ON tasks FOR EACH ROW\n"
                "  WHEN (NEW.task_no = 0) EXECUTE FUNCTION vanish();\n");
  EXPECT_THAT(stress({"--apply", "leak.sql", "--set", "dependency_rate=0", "--duration", "2s"}),
              exits_with(1));
  const Json checks = report_in(folder_).at("invariants").at("checks");
  EXPECT_GT(item_with(checks, "name", "no task was lost").at("violations"), 0);
}

TEST_F(Stress, SurvivesDroppedConnections) {
  const Json report = survive("drop@1s");
  EXPECT_GT(errors_in(report, "lost_connection") + errors_in(report, "unknown_commit"), 0);
}

TEST_F(Stress, SurvivesACommitWhoseReplyIsLost) {
  EXPECT_EQ(errors_in(survive("lost-commit@500ms"), "unknown_commit"), 1);
}

TEST_F(Stress, SurvivesARestart) {
  EXPECT_GT(errors_in(survive("restart@500ms", {"--duration", "4s"}), "lost_connection"), 0);
}

TEST_F(Stress, ShowsAPauseInTheLatencies) {
  const Json report = survive("pause@500ms+1s");
  EXPECT_GT(operation_in(report, "heartbeat").at("latency_ms").at("max"), 500);
}

TEST_F(Stress, RunsPipelinesThatConnectForEachCall) {
  ASSERT_THAT(headroom({"stress", "--scenario", "fan-out", "--duration", "3s", "--set",
                        "history=500", "--set", "stage_tasks=3", "--set", "task_time=20ms", "--set",
                        "connect_delay=0", "--set", "pool_size=4"}),
              exits_with(0));
  const Json report = report_in(folder_);
  expect_all_accounted_for(report);
  const Json callback = operation_in(report, "count-siblings");
  EXPECT_EQ(callback.at("connections_opened"), callback.at("ok"));
  EXPECT_EQ(report.at("user_waits").at(0).at("name"), "turn-around");
}

TEST_F(Stress, SummarisesAHistoryAndRunsItAndItsFittedScenario) {
  std::string history = "; Version: 2.2\n";
  for (int job = 1; job <= 20; ++job) {
    history += fmt::format("{} {} 5 60 4 -1 -1 4 600 -1 1 7 1 1 1 1 -1 -1\n", job, job * 100);
  }
  folder_.write("jobs.swf", history);
  ASSERT_THAT(headroom({"trace", "jobs.swf"}), exits_with(0, "20 jobs"));
  EXPECT_EQ(report_in(folder_).at("trace").at("jobs"), 20);
  EXPECT_EQ(report_in(folder_).at("trace").at("tasks"), 20);
  EXPECT_THAT(folder_.read("headroom-report/scenario.toml"), HasSubstr("tasks_per_job = 1\n"));

  ASSERT_THAT(
      headroom({"stress", "--scenario", "headroom-report/scenario.toml", "--trace", "jobs.swf",
                "--duration", "2s", "--set", "history=500", "--set", "backlog=0"}),
      exits_with(0));
  const Json report = report_in(folder_);
  expect_all_accounted_for(report);
  // On a busy machine, the run can end before the last of them is released.
  EXPECT_THAT(operation_in(report, "submit").at("scheduled").get<int>(),
              testing::AllOf(testing::Ge(15), testing::Le(20)));
}

}  // namespace
}  // namespace headroom::cli
