#include "base/dates.h"
#include "loadgen/trace/values.h"
#include "tests/loadgen/trace/read_text.h"

namespace headroom::loadgen {
namespace {

const std::string kHeader = "JobID|JobName|User|Submit|Start|End|NCPUS|State\n";
const std::string kTimes = "2024-01-31T10:00:00|2024-01-31T10:01:00|2024-01-31T10:03:00";

std::string row(const std::string& id, const std::string& state = "COMPLETED",
                const std::string& name = "run") {
  return id + "|" + name + "|u1|" + kTimes + "|4|" + state + "\n";
}

TEST(Sacct, AnArrayIsOneJobAndStepsAreNone) {
  const Trace trace = read_text(kHeader + row("7_1") + row("7_1.batch") + row("7_2", "FAILED") +
                                row("7_2") + row("7_[9-11,20%2]", "CANCELLED by 12") + row("8+0") +
                                row("8+1") + row("8+1.0") + row("9_[0-10:5]", "TIMEOUT"));
  EXPECT_EQ(trace.summary.format, "sacct");
  EXPECT_EQ(trace.summary.rows, 9);
  EXPECT_EQ(trace.summary.step_rows, 2);
  EXPECT_EQ(trace.summary.tasks, 11);
  EXPECT_EQ(trace.summary.largest_job_rows, 4);
  EXPECT_EQ(trace.summary.outcomes, (Counts{{"completed", 1}, {"failed", 1}, {"timeout", 1}}));
  ASSERT_EQ(trace.jobs.size(), 3);
  EXPECT_EQ(trace.jobs[0].tasks, 6);
  EXPECT_EQ(trace.jobs[0].run_seconds, 120);
  EXPECT_EQ(trace.jobs[0].processors, 4);
}

TEST(Sacct, CountsWhatCannotBeReplayed) {
  const Trace trace = read_text(kHeader + row("1") +
                                "2|a|u1|2024-01-31T10:00:00|Unknown|Unknown|1|PENDING\n"
                                "3|a|u1|Unknown|Unknown|Unknown|1|COMPLETED\n"
                                "4|a|u1|2024-01-31T10:00:00|None|2024-01-31T10:00:09|1|CANCELLED\n"
                                "5|a|u1|2024-01-");
  EXPECT_EQ(trace.summary.jobs, 4);
  EXPECT_EQ(trace.summary.replayable_jobs, 2);
  EXPECT_EQ(trace.summary.not_replayable,
            (Counts{{"not finished", 1}, {"no submit time", 1}, {"fewer fields than columns", 1}}));
}

TEST(Sacct, NamesMayHoldBarsQuotesAndLineEnds) {
  const Trace middle = read_text(kHeader + row("1", "FAILED", "a|b|c") + row("2", "FAILED", "\"a") +
                                 row("3", "FAILED", "a\nb\nc") + row("4", "FAILED"));
  EXPECT_EQ(middle.summary.rows, 4);
  EXPECT_EQ(middle.summary.outcomes, (Counts{{"failed", 4}}));
  const Trace last =
      read_text("JobID|Submit|Elapsed|JobName\n1|5|00:01|a\nb\n2|6|00:01|c|d\n3|7|00:01|e\n");
  EXPECT_EQ(last.summary.rows, 3);
  EXPECT_EQ(last.jobs.size(), 3);
}

TEST(Sacct, ReadsFixedWidthOutput) {
  const Trace trace = read_text(
      "JobID           JobName              Submit    Elapsed      State \n"
      "------------ ---------- ------------------- ---------- ---------- \n"
      "11           two words  2024-01-31T10:00:00 1-00:00:05 CANCELLED+ \n"
      "11.batch                2024-01-31T10:00:00 1-00:00:05  CANCELLED \n"
      "12                    b 2024-01-31T10:00:30   00:00:07 OUT_OF_ME+ \n");
  EXPECT_EQ(trace.summary.outcomes, (Counts{{"cancelled", 1}, {"failed", 1}}));
  EXPECT_EQ(trace.jobs.at(0).run_seconds, 86'405);
}

TEST(Sacct, TheSameIdOnAnotherClusterOrMonthsLaterIsAnotherJob) {
  EXPECT_EQ(read_text("JobID|Cluster|Submit|Elapsed\n1|a|2024-01-01|5\n1|b|2024-01-01|5\n"
                      "1|a|2024-01-02|5\n1|a|2024-09-01|5\n")
                .summary.jobs,
            3);
}

TEST(Sacct, TakesColumnsFromTheUser) {
  const Names columns{"jobid", "JobName%30", "User", "Submit", "Start", "End", "NCPUS", "State"};
  const std::string rows = row("1") + row("2");
  for (const std::string& text :
       {rows, replaced(rows, "\n", "|\n"), "Last week\n" + rows, "a|b|c|d|e|f|g|h\n" + rows}) {
    const Trace trace = read_text(text, columns);
    EXPECT_EQ(trace.summary.rows, 2) << text;
    EXPECT_EQ(trace.jobs.at(1).processors, 4);
  }
  EXPECT_THAT(refusal(rows, {"JobID", "Submit", "Elapsed"}),
              HasSubstr("--columns names 3 columns, but the rows have 8"));
  EXPECT_THAT(refusal(rows, {"JobID", "State"}), HasSubstr("no column for the submit time"));
}

TEST(Sacct, InfersColumnsOnlyWhereTheValuesLeaveNoDoubt) {
  const Trace trace = read_text(
      "1|2024-01-31T10:09:00|FAILED|2024-01-31T10:00:00|2024-01-31T10:08:00|cpu=6,mem=1G\n"
      "2|2024-01-31T10:19:00|COMPLETED|2024-01-31T10:00:30|2024-01-31T10:09:00|cpu=2\n");
  ASSERT_EQ(trace.jobs.size(), 2);
  EXPECT_EQ(trace.jobs[1].submit_seconds, 30);
  EXPECT_EQ(trace.jobs[1].run_seconds, 600);
  EXPECT_EQ(trace.jobs[0].processors, 6);
  EXPECT_THAT(trace.summary.notes, testing::ElementsAre(HasSubstr("Submit is column 4")));
  EXPECT_THAT(refusal("1|FAILED|2024-01-31T10:00:00|2024-01-31T10:08:00\n"),
              HasSubstr("--columns"));
}

TEST(Sacct, DoesNotInferColumnsThatCommasMayHaveShifted) {
  const std::string rows = row("1") + row("2") + row("3_[1,5]");
  EXPECT_THAT(refusal(replaced(rows, "|", ",")), HasSubstr("history:3: the rows differ"));
}

TEST(Sacct, SaysWhatTheHeaderLacks) {
  EXPECT_THAT(refusal("JobID|AllocCPUS|State\n1|4|FAILED\n"),
              HasSubstr("history:1: the header has no column for the submit time"));
}

TEST(Csv, EachRowIsAJobUnlessItNamesATask) {
  EXPECT_EQ(read_text("job_id,submit_time,run_time\n1,0,5\n1,0,5\n").summary.jobs, 2);
  EXPECT_EQ(read_text("job_id,submit_time,run_time\n1.0,0,5\n2.pbs,0,5\n").summary.jobs, 2);
  EXPECT_EQ(read_text("job,task_id,arrival,duration\na,1,0,5\na,2,0,5\n").jobs.at(0).tasks, 2);
  EXPECT_EQ(read_text("submit_time,run_time,tasks\n0,5,40\n").summary.tasks, 40);
}

TEST(Csv, ReadsQuotesUnitsAndOwners) {
  const Trace trace = read_text(
      "Name,Submitted At,Run time (min),User,Exit Code\n"
      "\"a, \"\"b\"\"\nc\",2024-01-31 10:00:00,2,u7,0\n"
      "d,2024-01-31 09:00:00,\"1,000.5\",u3,1\n");
  EXPECT_EQ(trace.summary.format, "csv");
  ASSERT_EQ(trace.jobs.size(), 2);
  EXPECT_EQ(trace.jobs[0].run_seconds, 60'030);
  EXPECT_EQ(trace.jobs[0].outcome, Outcome::failed);
  EXPECT_EQ(trace.jobs[0].owner, 1);
  EXPECT_EQ(trace.jobs[1].submit_seconds, 3600);
}

TEST(Csv, SettlesAmbiguousValuesFromTheRestOrSaysSo) {
  const std::string text = "submit_time,run_time\n01/02/2024 10:00,5\n";
  EXPECT_THAT(refusal(text), HasSubstr("history:2: the date '01/02/2024 10:00' could have"));
  EXPECT_EQ(read_text(text + "01/13/2024 10:00,5\n").jobs.at(1).submit_seconds, 11 * 86'400);
  EXPECT_EQ(read_text(text + "13/02/2024 10:00,5\n").jobs.at(1).submit_seconds, 12 * 86'400);
  EXPECT_THAT(refusal("submit_time,run_time\n45322.5,5\n"), HasSubstr("spreadsheet"));
  const Trace points = read_text("start;end;duration\n0;7164;7.164\n1;8;7.164\n");
  EXPECT_EQ(points.jobs.at(0).run_seconds, 7164);
  EXPECT_EQ(points.jobs.at(1).run_seconds, 7.164);
}

TEST(Csv, RefusesRowsThatMostlyMakeNoSense) {
  EXPECT_THAT(refusal("submit_time,run_time\n1,5\nsoon,5\nlater,5\n"),
              HasSubstr("history:3: unreadable submit time: 'soon'. 2 of 3 rows"));
  EXPECT_THAT(refusal("submit_time,run_time,name\n1,5,\"a\n2,5,b\n"),
              HasSubstr("history:2: a quote opens"));
  EXPECT_THAT(refusal("submit_time,run_time,state\n1,5,RUNNING\n"),
              HasSubstr("no job can be replayed: not finished in 1 row"));
}

TEST(Values, Dates) {
  for (const char* text :
       {"2024-01-31T13:05:00", "2024-01-31 13:05", "2024/01/31 13:05:00.000Z",
        "31.01.2024 13:05:00", "2024-01-31T15:05:00+02:00", "2024-01-31 08:05:00 -0500",
        "31 Jan 2024 1:05 PM", "Wed Jan 31 13:05:00 2024"}) {
    EXPECT_EQ(parse_date(text), 1'706'706'300) << text;
  }
  for (const char* text : {"2024-02-30", "2024-01-31T25:00:00", "10-13:27:06", "1706706300"}) {
    EXPECT_EQ(parse_date(text), std::nullopt) << text;
  }
}

TEST(Values, RunTimes) {
  for (const char* text : {"93784", "93 784,0", "1-02:03:04", "26:03:04", "1 days 02:03:04"}) {
    EXPECT_EQ(trace::parse_run_time(text), 93'784) << text;
  }
  EXPECT_EQ(trace::parse_run_time("22:53.5"), 1373.5);
  for (const char* text : {"", "inf", "1,234", "UNLIMITED", "1:2:3:4"}) {
    EXPECT_EQ(trace::parse_run_time(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace headroom::loadgen
