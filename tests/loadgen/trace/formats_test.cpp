#include <fmt/core.h>

#include "tests/loadgen/trace/read_text.h"

namespace headroom::loadgen {
namespace {

std::string swf_row(int job, int submit, double run_time, int status) {
  return fmt::format("{} {} 0 {} -1 -1 -1 8 99 -1 {} 1 1 -1 -1 -1 -1 -1\n", job, submit, run_time,
                     status);
}

TEST(Swf, ReadsJobsWithAnySeparator) {
  const std::string rows = swf_row(1, 100, 2.5, 1) + swf_row(2, 40, 9, 0) + swf_row(2, -1, 4, 2) +
                           swf_row(3, 120, -1, 5) + swf_row(4, 130, -1, 1);
  for (const char* separator : {" ", "\t", ",", ";"}) {
    const Trace trace =
        read_text("Our log\n; Job Submit Wait Run\n" + replaced(rows, " ", separator) + "5 140 0");
    EXPECT_EQ(trace.summary.format, "swf");
    EXPECT_EQ(trace.summary.jobs, 4);
    EXPECT_EQ(trace.summary.step_rows, 1);
    EXPECT_EQ(trace.summary.not_replayable, (Counts{{"no run time", 1}, {"too few fields", 1}}));
    ASSERT_EQ(trace.jobs.size(), 3);
    EXPECT_EQ(trace.jobs[0].outcome, Outcome::failed);
    EXPECT_EQ(trace.jobs[1].submit_seconds, 60);
    EXPECT_EQ(trace.jobs[1].run_seconds, 2.5);
    EXPECT_EQ(trace.jobs[1].processors, 8);
  }
}

TEST(Summary, DescribesArrivalsAndSizes) {
  const TraceSummary summary = read_text(swf_row(1, 0, 1, 1) + swf_row(2, 0, 2, 1) +
                                         swf_row(3, 30, 3, 1) + swf_row(4, 300, 10, 1))
                                   .summary;
  EXPECT_FALSE(summary.calendar_times);
  EXPECT_EQ(summary.jobs_per_second, 4.0 / 300);
  EXPECT_NEAR(summary.gap_variation.value(), 1.2083, 1e-4);  // gaps of 0, 30 and 270
  EXPECT_EQ(summary.peak_jobs_in_a_second, 2);
  EXPECT_EQ(summary.peak_jobs_in_a_minute, 3);
  ASSERT_EQ(summary.arrivals.size(), 200);
  EXPECT_EQ(summary.arrivals.front(), 2);
  EXPECT_EQ(summary.arrivals.back(), 1);
  EXPECT_EQ(summary.run_seconds.value().mean, 4);
  EXPECT_EQ(summary.run_seconds.value().p50, 2);
  EXPECT_EQ(summary.run_seconds.value().p95, 10);
}

// Submitted at 1,700,000,000 s plus the job's number, and runs for 20 s.
std::string accounting_row(int job, int task, int failed, std::int64_t per_second = 1,
                           std::string_view parallel_task = "NONE") {
  const auto time = [&](int after) { return (1'700'000'000 + job + after) * per_second; };
  return fmt::format(
      "all.q:n1:g:u1:run:{}:sge:0:{}:{}:{}:{}:0:20:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:p:d:NONE:2:{}:"
      "0:0:0:NONE:0:{}:0:0:0\n",
      job, time(0), time(5), time(25), failed, task, parallel_task);
}

TEST(GridEngine, ReadsSecondsMillisecondsAndJsonInOneFile) {
  const Trace trace = read_text(
      "# Version: 8.1.9\n" + accounting_row(1, 1, 0) + accounting_row(1, 2, 100) +
      accounting_row(2, 0, 37, 1000) + accounting_row(2, 0, 0, 1000, "1.n2") +
      R"({"job_number":3,"task_number":0,"submission_time":1700000003000000,"slots":2,)"
      R"("start_time":1700000008000000,"end_time":1700000028000000,"failed":0,"exit_status":0,)"
      R"("usage":{"slots":9}})"
      "\n{\"job_number\":4,");
  EXPECT_EQ(trace.summary.format, "gridengine");
  EXPECT_EQ(trace.summary.tasks, 4);
  EXPECT_EQ(trace.summary.step_rows, 1);
  EXPECT_EQ(trace.summary.not_replayable, (Counts{{"not valid JSON", 1}}));
  EXPECT_EQ(trace.summary.outcomes, (Counts{{"completed", 1}, {"failed", 1}, {"timeout", 1}}));
  ASSERT_EQ(trace.jobs.size(), 3);
  for (int submit = 0; const TraceJob& job : trace.jobs) {
    EXPECT_EQ(job.submit_seconds, submit++);
    EXPECT_EQ(job.run_seconds, 20);
    EXPECT_EQ(job.processors, 2);
  }
}

const std::string kWorkflow = R"({"workflow": {"specification": {"tasks": [
  {"id": "merge", "name": "x", "parents": ["left", "right"]},
  {"id": "left", "name": "x", "parents": ["split"], "children": ["merge"]},
  {"id": "right", "name": "x"},
  {"id": "split", "name": "x", "children": ["right"]}]},
  "execution": {"tasks": [
  {"id": "split", "runtimeInSeconds": 1, "command": {"id": "other"}},
  {"id": "left", "runtimeInSeconds": 2, "coreCount": 8},
  {"id": "right", "runtimeInSeconds": 3},
  {"id": "merge", "runtimeInSeconds": 4}]}}})";

TEST(Workflow, NumbersTasksAfterTheirPredecessors) {
  const Trace trace = read_text(kWorkflow);
  const TraceJob& job = trace.jobs.at(0);
  EXPECT_EQ(job.task_seconds, (std::vector<float>{1, 2, 3, 4}));
  EXPECT_EQ(job.edges, (std::vector<Edge>{{1, 0}, {2, 0}, {3, 1}, {3, 2}}));
  EXPECT_EQ(job.processors, 8);
  EXPECT_EQ(trace.summary.depth, 3);
}

TEST(Workflow, ReadsEarlierVersions) {
  const Trace trace = read_text(R"({"workflow": {"jobs": [{"name": "a", "id": "1", "runtime": 5},
    {"name": "b", "id": "2", "runtime": 7, "parents": ["a"], "files": [{"name": "f"}]}]}})");
  EXPECT_EQ(trace.summary.edges, 1);
  EXPECT_EQ(trace.jobs.at(0).run_seconds, 6);
}

TEST(Workflow, NamesTheLineOfAFault) {
  const auto with = [](const char* from, const char* to) {
    return refusal(replaced(kWorkflow, from, to));
  };
  EXPECT_THAT(with(R"(["split"])", R"(["merge"])"), HasSubstr("form a cycle"));
  EXPECT_THAT(with(R"("right", "name")", R"("left", "name")"),
              HasSubstr("history:4: task 'left' is listed twice"));
  EXPECT_THAT(with(R"(["split"])", R"(["gone"])"), HasSubstr("history:3: task 'gone' is named"));
  EXPECT_THAT(with(": 3}", ": -3}"), HasSubstr("history:9: the run time of task 'right'"));
  EXPECT_THAT(with(": 3}", ": 3,}"), HasSubstr("history:9: this is not valid JSON"));
  EXPECT_THAT(with("workflow", "other"), HasSubstr("has no tasks"));
}

class RealHistories : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(folder_)) GTEST_SKIP() << "the public histories are not in " << folder_;
  }

  TraceSummary read(const char* name) const { return read_trace(folder_ / name).summary; }

 private:
  std::filesystem::path folder_ = HEADROOM_SOURCE_DIR "/../shared/traces";
};

TEST_F(RealHistories, Swf) {
  const TraceSummary kth = read("KTH-SP2-first10000.swf");
  EXPECT_EQ(kth.outcomes, (Counts{{"completed", 6954}, {"failed", 3046}}));
  EXPECT_EQ(kth.last_submit, 11'571'033);
  const TraceSummary nasa = read("NASA-iPSC-1993-3.1-cln-first10000.swf");
  EXPECT_EQ(nasa.outcomes, (Counts{{"unknown", 10'000}}));
  EXPECT_EQ(nasa.last_submit, 4'629'742);
}

TEST_F(RealHistories, Sacct) {
  EXPECT_EQ(read("sacct-xdmod-phillips.txt").row_outcomes,
            (Counts{{"failed", 1474}, {"completed", 1259}, {"cancelled", 66}, {"timeout", 1}}));
  const TraceSummary arrays = read("sacct-xdmod-array-ids.txt");
  EXPECT_EQ(arrays.jobs, 1);
  EXPECT_EQ(arrays.largest_job_rows, 6);
  const TraceSummary steps = read("sacct-sonar-steps.txt");
  EXPECT_EQ(steps.rows, 96);
  EXPECT_EQ(steps.jobs, 29);
}

TEST_F(RealHistories, GridEngine) {
  const TraceSummary wynton = read("gridengine-wynton.txt");
  EXPECT_EQ(wynton.rows, 1000);
  EXPECT_EQ(wynton.jobs, 376);
  EXPECT_EQ(wynton.largest_job_rows, 300);
  EXPECT_EQ(wynton.not_replayable, (Counts{{"no submit time", 1}}));
  EXPECT_EQ(read("gridengine-milliseconds.txt").first_submit, 1'310'761'621);
}

TEST_F(RealHistories, Csv) {
  const TraceSummary eagle = read("nrel-eagle-2019-sample.csv");
  EXPECT_EQ(eagle.jobs, 1000);
  EXPECT_EQ(eagle.first_submit, 1'546'332'955);
  EXPECT_EQ(eagle.last_submit, 1'546'511'274);
}

TEST_F(RealHistories, Workflows) {
  const TraceSummary blast = read("blast-chameleon-small-001.json");
  EXPECT_EQ(std::tuple(blast.tasks, blast.edges, blast.depth), std::tuple(43, 120, 3));
  const TraceSummary montage = read("montage-chameleon-2mass-01d-001.json");
  EXPECT_EQ(std::tuple(montage.tasks, montage.edges, montage.depth), std::tuple(103, 231, 8));
}

}  // namespace
}  // namespace headroom::loadgen
