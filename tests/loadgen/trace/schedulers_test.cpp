#include <fmt/format.h>

#include "tests/loadgen/trace/read_text.h"

// Each scheduler's own files, and tables whose columns have to be held against each other.
namespace headroom::loadgen {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;

// "TASKSxPROCESSORS RUN_TIME OUTCOME" of each job, in order.
Names jobs_in(const Trace& trace) {
  constexpr std::array kOutcomes{"completed", "failed", "cancelled", "timeout", "unknown"};
  Names jobs;
  for (const TraceJob& job : trace.jobs) {
    jobs.push_back(fmt::format("{}x{} {:g} {}", job.tasks, job.processors, job.run_seconds,
                               kOutcomes.at(static_cast<std::size_t>(job.outcome))));
  }
  return jobs;
}

TEST(Samples, AreReadAsTheirSchedulersMeantThem) {
  const Names two{"1x4 100 completed", "1x1 200 failed"};
  for (const auto& [name, format, jobs] : std::vector<std::tuple<std::string, std::string, Names>>{
           {"slurm-job-table.csv",
            "slurmdb",
            {"1x4 100 completed", "1x4 100 failed", "1x4 100 cancelled", "1x4 3600 timeout"}},
           {"condor-columns.txt", "htcondor", {"2x4 100 completed", "1x1 50 cancelled"}},
           {"limit-as-run-time.csv", "csv", {"1x1 100 completed", "1x1 100 completed"}},
           {"duration-in-ms.csv", "csv", {"1x1 2 completed", "1x1 2 completed", "1x1 3 failed"}},
           {"pbs-ids-as-steps.csv",
            "csv",
            {"1x4 100 completed", "1x4 200 failed", "1x1 50 completed"}},
           {"lsf-stat.csv", "csv", {"2x1 100 completed", "1x1 200 failed"}},
           {"grouped-processors.csv", "csv", {"1x4 100 completed", "1x2048 100 completed"}},
           {"fixed-width-shifted.txt", "sacct", Names(3, "1x4 100 completed")},
           {"extra-fields.swf",
            "swf",
            {"1x64 300 completed", "1x12 900 completed", "1x64 60 failed", "1x4 120 completed",
             "1x1 45 completed", "1x2 600 completed"}},
           {"bars-in-several-columns.txt", "sacct", {"1x1 100 completed", "1x1 200 failed"}},
           {"jobcomp.log", "jobcomp", two},
           {"pbs-accounting.log", "pbs", two},
       }) {
    const Trace trace = read_trace(HEADROOM_SOURCE_DIR "/tests/loadgen/trace/samples/" + name);
    EXPECT_EQ(jobs_in(trace), jobs) << name;
    EXPECT_EQ(trace.summary.jobs, jobs.size()) << name;
    EXPECT_EQ(trace.summary.format, format) << name;
  }
}

// Rows that start at second 4,000 and end so many seconds later.
std::string timed_table(const std::string& column,
                        const std::vector<std::pair<int, std::string>>& rows) {
  std::string text = "start|end|submit|" + column + "\n";
  for (const auto& [span, stated] : rows)
    text += fmt::format("4000|{}|0|{}\n", 4000 + span, stated);
  return text;
}

TEST(RunTimes, AreNeverTakenSilentlyAgainstStartAndEnd) {
  struct Case {
    std::string column;
    std::vector<std::pair<int, std::string>> rows;
    double last_run;
    std::string note;
  };
  for (const Case& one : std::vector<Case>{
           {"duration", {{0, "0"}, {0, "0"}, {1, "1250"}}, 1.25, "is in milliseconds"},
           {"run_time", {{600, "10"}, {90, "1.5"}}, 90, "is in minutes"},
           {"runtime_ms", {{600, "600"}, {90, "90"}}, 90, "is in seconds"},
           {"walltime", {{100, "60"}, {500, "60"}}, 500, "Start and end are used"},
           {"walltime", {{900, "900"}, {900, "900"}, {5, "900"}}, 5, "first on line 4"},
           {"Elapsed", {{100, "12:00:00"}, {200, "12:00:00"}}, 200, "Start and end are used"},
           {"Elapsed", {{900, "00:01:40"}}, 100, "'Elapsed' is used"},
           {"duration", {{9, "9"}, {9, "9"}, {-3500, "100"}}, 100, "'duration' is used"},
       }) {
    const std::string text = timed_table(one.column, one.rows);
    const Trace trace = read_text(text);
    EXPECT_EQ(trace.jobs.back().run_seconds, one.last_run) << text;
    EXPECT_THAT(trace.summary.notes, ElementsAre(HasSubstr(one.note))) << text;
  }
}

TEST(RunTimes, AgreeAsFarAsTheClockShows) {
  for (const char* text :
       {"submit,start,end,duration\n2024-03-14 10:00,2024-03-14 10:00,2024-03-14 10:01,100\n",
        "Submit|Start|End|Suspended|Elapsed\n5|10|510|00:06:40|100\n"}) {
    const Trace trace = read_text(text);
    EXPECT_EQ(trace.jobs.at(0).run_seconds, 100);
    EXPECT_THAT(trace.summary.notes, IsEmpty());
  }
}

TEST(RunTimes, AreHeldAgainstWhateverTimesThereAre) {
  EXPECT_THAT(refusal("submit,end,duration\n0,10,9000\n5,20,3000\n"),
              HasSubstr("history:2: 'duration' is longer than the time from submission to end"));
  EXPECT_THAT(read_text("submit,walltime\n0,12:00:00\n").summary.notes,
              ElementsAre(HasSubstr("If it is their limit")));
  EXPECT_THAT(read_text("submit,start,end\n50,0,90\n").summary.notes,
              ElementsAre(HasSubstr("the start is before the submit time")));
}

TEST(Outcomes, AreHeldAgainstExitCodes) {
  EXPECT_THAT(read_text("submit,run_time,state,exit_code\n0,5,finished,1\n").summary.notes,
              ElementsAre(HasSubstr("its exit code is not 0")));
}

TEST(Ids, HaveAStepOfAnyNameAmongThoseOfSacct) {
  EXPECT_EQ(read_text("JobID|Submit|Elapsed\n1|5|9\n1.bat|5|9\n1.0+1|5|9\n").summary.step_rows, 2);
}

TEST(RunTimes, ComeInEachSchedulersSpelling) {
  for (const char* value : {"1+02:03:04", "1.02:03:04", "93784 second(s)"}) {
    EXPECT_EQ(read_text("submit,run_time\n0,"s + value).jobs.at(0).run_seconds, 93'784) << value;
  }
}

TEST(Marks, AreSettledByTheRestOfTheirColumn) {
  const auto last = [](const std::string& rows) {
    return jobs_in(read_text("submit;run_time;cores\n" + rows)).back();
  };
  EXPECT_EQ(last("0;5;4\n1;7.164;2.048\n"), "1x2048 7164 unknown");
  EXPECT_EQ(last("0;5,5;0,5\n1;7,164;2,048\n"), "1x3 7.164 unknown");
  EXPECT_EQ(last("0;5.5;2.000\n1;7.164;4.000\n"), "1x4 7.164 unknown");
  EXPECT_THAT(read_text("submit,run_time,cores\n0,5,many\n").summary.notes,
              ElementsAre(HasSubstr("processors cannot be read")));
}

TEST(Aligned, ValuesThatAreTooWideShiftNothing) {
  const Trace trace = read_text(
      "JobID  Name    Submit Elapsed NCPUS\n"
      "------ ------ ------- ------- -----\n"
      "1      a very-long-name      10     100     4\n"
      "2      several more words here 20 100 4\n"
      "3      \x1B[32mb\x1B[0m\u00A0          30     100     4\n");
  EXPECT_EQ(jobs_in(trace), Names(2, "1x4 100 unknown"));
  EXPECT_EQ(trace.summary.not_replayable, (Counts{{"values out of line with the header", 1}}));
}

// The server's clock is an hour ahead of UTC. 10:00:00 on it is 1710406800.
TEST(Pbs, CountsProcessorsHoweverTheyAreWritten) {
  for (const auto& [words, job] :
       {std::pair("Resource_List.mppwidth=64 Resource_List.ncpus=1", "1x64 100 completed"),
        {"exec_host=a-1/0-19+a-2/0,4-5", "1x23 100 completed"},
        {"exec_host=a/0*4+b/1*4", "1x8 100 completed"}}) {
    EXPECT_THAT(
        jobs_in(read_text(fmt::format("03/14/2024 10:01:50;E;1.s;ctime=1710406800 start=1710406810 "
                                      "end=1710406910 Exit_status=0 {}\n",
                                      words))),
        ElementsAre(job));
  }
}

TEST(Pbs, CountsTheTasksOfAnArrayThatWasDeletedBeforeTheyRan) {
  EXPECT_THAT(
      jobs_in(read_text("03/14/2024 10:00:00;Q;7[].s;ctime=1710406800 array_indices=1-1000\n"
                        "03/14/2024 10:01:50;E;7[1].s;ctime=1710406800 start=1710406810 "
                        "end=1710406910 Exit_status=0\n"
                        "03/14/2024 10:01:51;D;7[].s;requestor=a@h\n")),
      ElementsAre("1000x1 100 cancelled"));
}

TEST(Pbs, FollowsJobsThroughTheirRecords) {
  const auto end = [](const std::string& id, int status, const std::string& more) {
    return fmt::format(
        "03/14/2024 10:01:50;E;{};user=a jobname=\"x end=1\" ctime=1710406800 "
        "start=1710406810 end=1710406910 Exit_status={} {}\n",
        id, status, more);
  };
  const Trace trace = read_text(
      "03/14/2024 10:00:00;Q;1[].s;queue=q\n03/14/2024 10:00:00;L;license;floating license "
      "hour:0\n" +
      end("1[1].s", 0, "total_execution_slots=8") + end("1[2].s", 0, "") + end("1[].s", 0, "") +
      "03/14/2024 10:01:49;D;2.s;requestor=a@h\n" + end("2.s", 271, "exec_host=n/0+n/1") +
      end("3.s", -29, "") + "03/14/2024 10:01:49;D;4.s;requestor=root@h\n" +
      end("4.s", 271, "Resource_List.walltime=00:01:30 resources_used.walltime=100") +
      "03/14/2024 10:01:51;D;4.s;requestor=root@h\n" + end("5[].s", 1, "") +
      "03/14/2024 10:02:00;Q;6.s;queue=q\n03/14/2024 10:03:00;D;6.s;requestor=a@h\n"
      "03/14/2024 10:04:00;Q;7.s;queue=q\n03/14/2024 10:0");
  EXPECT_THAT(jobs_in(trace),
              ElementsAre("2x8 100 completed", "1x2 100 cancelled", "1x1 100 timeout",
                          "1x1 100 timeout", "1x1 100 failed", "1x1 0 cancelled"));
  EXPECT_EQ(trace.jobs.back().submit_seconds, 120);
  EXPECT_EQ(trace.summary.not_replayable,
            (Counts{{"not finished", 1}, {"not an accounting record", 1}}));
}

TEST(JobCompletions, JoinsArraysAndTakesNoNameForAField) {
  const auto record = [](int id, const std::string& name, const std::string& more) {
    return fmt::format(
        "JobId={} UserId=a(1) Name={} JobState=COMPLETED StartTime=2024-03-14T10:00:10 "
        "EndTime=2024-03-14T10:01:50 ProcCnt=2 {}\n",
        id, name, more);
  };
  const std::string submit = "SubmitTime=2024-03-14T10:00:00 ";
  const Trace trace =
      read_text(record(8, "a JobState=FAILED JobId=1", submit + "ArrayJobId=7 ArrayTaskId=0") +
                record(7, "two\nlines", submit + "ArrayJobId=7 ArrayTaskId=1") +
                record(9, "b", submit) + "JobId=10 UserId=a(1) Na");
  EXPECT_THAT(jobs_in(trace), ElementsAre("2x2 100 completed", "1x2 100 completed"));
  EXPECT_EQ(trace.summary.not_replayable, (Counts{{"too few fields", 1}}));
  EXPECT_THAT(read_text(record(1, "a", "")).summary.notes, ElementsAre(HasSubstr("stand in")));
}

TEST(SlurmTable, ReadsArraysRequeuesAndResourcesAsMysqlPrintsThem) {
  const Trace trace = read_text(
      "+--------+\n"
      "| id_job | id_array_job | id_array_task | state | tres_alloc | time_submit | time_start | "
      "time_end | time_suspended |\n"
      "+--------+\n"
      "| 8 | 7 | 0 | 3 | 1=4,2=100 | 1700000000 | 1700000010 | 1700000210 | 100 |\n"
      "| 7 | 7 | 1 | 11 | 1=4,2=100 | 1700000000 | 1700000010 | 1700000110 | 0 |\n"
      "| 9 | 0 | 4294967294 | 1024 | 1=2 | 1700000001 | 1700000010 | 1700000110 | 0 |\n"
      "| 9 | 0 | 4294967294 | 3 | 1=2 | 1700000200 | 1700000210 | 1700000310 | 0 |\n"
      "| 10 | 0 | 4294967294 | 1 | 1=2 | 1700000300 | 1700000310 | 0 | 0 |\n"
      "+--------+\n");
  EXPECT_THAT(jobs_in(trace), ElementsAre("2x4 100 failed", "1x2 100 completed"));
  EXPECT_EQ(trace.summary.not_replayable, (Counts{{"not finished", 1}}));
}

TEST(Htcondor, TakesAJobThatEndedBadlyAsFailed) {
  EXPECT_THAT(jobs_in(read_text("ID QDate JobStatus ExitCode RemoteWallClockTime\n"
                                "7.0 10 4 0 5.0\n7.1 10 4 0 5.0\n8.0 20 4 2 5.0\n"
                                "9.0 30 4 undefined 5.0\n10.0 40 5 undefined 5.0\n")),
              ElementsAre("2x1 5 completed", "1x1 5 failed", "1x1 5 failed"));
}

TEST(KnownFormats, AreRefusedByNameWithAnExport) {
  for (const auto& [text, name, command] : std::vector<std::array<std::string, 3>>{
           {R"({"meta": {"slurm": {}}, "jobs": []})", "Slurm's JSON", "sacct --allusers"},
           {" JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n 1 p a u R 0:05 1 n1\n",
            "squeue", "sacct"},
           {"job_db_inx,id_step,state,time_start,time_end\n1,0,3,10,20\n", "table of steps",
            "CLUSTER_job_table"},
           {"Job Id: 1.s\n    Job_Name = a\n    job_state = F\n", "qstat -f",
            "server_priv/accounting"},
           {"=====\nqname        all.q\njobnumber    7\n", "qacct", "common/accounting"},
           {"\"JOB_FINISH\" \"10.1\" 1700000110 7 1001 0 4 1700000000 0 0 1700000010 \"a\"\n",
            "lsb.acct", "awk"},
           {"ProcId = 0\nClusterId = 7\n*** Offset = 0\n", "ClassAds", "condor_history -af:h"},
           {" ID     OWNER   SUBMITTED   RUN_TIME     ST COMPLETED   CMD\n"
            " 7.0   a    3/14 10:00   0+00:01:40 C   3/14 10:02 /bin/a\n",
            "no year", "condor_history"},
           {"Id        : 7\nState     : Finished\nSubmit Time   : 3/14/2024\n", "HPC Pack",
            "Get-HpcJob"},
           {"PAR1\x15\x04\x15\x10", "Parquet", "duckdb"},
       }) {
    EXPECT_THAT(refusal(text), testing::AllOf(HasSubstr(name), HasSubstr(command))) << text;
  }
}

TEST(KnownFormats, GiveExportsThatAreRead) {
  for (const char* text :
       {"job submit start end cores uid\n7[0] 1700000000 1700000010 1700000110 1 1001\n",
        "#TYPE "
        "Microsoft.ComputeCluster.CCPPSH.HpcJob\n\"Id\",\"Owner\",\"State\",\"SubmitTime\","
        "\"StartTime\",\"EndTime\"\n"
        "\"7\",\"D\\a\",\"Finished\",\"3/14/2024 9:00:00 AM\",\"3/14/2024 1:00:10 PM\",\"3/14/2024 "
        "1:01:50 PM\"\n",
        "SUBMIT   START   END\n2024-03-14T10:00:00Z   2024-03-14T10:00:10Z   2024-03-14T10:01:50Z\n"
        "2024-03-14T10:00:00Z   2024-03-14T10:00:10Z   <none>\n"}) {
    EXPECT_THAT(jobs_in(read_text(text)), ElementsAre(testing::StartsWith("1x1 100 "))) << text;
  }
}

TEST(Arrays, StayApartAmongThousandsOfJobsInAnyOrder) {
  std::string text = "JobID|Submit|Elapsed\n";
  for (const int task : {2, 0, 1, 2}) {
    for (int job = 1; job <= 3000; ++job) text += fmt::format("{}_{}|{}|5\n", job, task, job);
  }
  EXPECT_EQ(jobs_in(read_text(text)), Names(3000, "3x1 5 unknown"));
}

}  // namespace
}  // namespace headroom::loadgen
