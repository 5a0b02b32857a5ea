#include "tests/engines/sqlserver/saved.h"

// The advice that saved results draw.
namespace headroom::sqlserver {
namespace {

using boost::algorithm::replace_all_copy;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

TEST_F(Saved, FindsEachFaultOfTheTroubledStore) {
  start_from("troubled");
  EXPECT_THAT(faults(),
              UnorderedElementsAre("sparse-index: dbo.IX_Task_Job",
                                   "missing-index: dbo.Task (State, ChangeTime) including JobId",
                                   "timeout: command timeout", "file-placement: disks",
                                   "remote-hosting: Always On"));
  EXPECT_THAT(advice("file-placement").at(0).finding.summary, HasSubstr("shares with the data"));
  const Finding timeout = advice("timeout").at(0).finding;
  EXPECT_EQ(timeout.severity, Severity::critical);
  EXPECT_THAT(timeout.action, HasSubstr("500 s"));
}

TEST_F(Saved, FindsNoneInTheHealthyOne) {
  start_from("healthy");
  EXPECT_THAT(faults(), IsEmpty());
  for (const char* rule : {"sparse-index", "missing-index", "timeout", "file-placement"}) {
    EXPECT_THAT(advice(rule), IsEmpty()) << rule;
  }
}

TEST_F(Saved, RebuildsOnlyWhereThatIsOnline) {
  start_from("troubled");
  const auto first_step = [&] { return advice("sparse-index").at(0).options.at(0).change.at(0); };
  EXPECT_TRUE(std::holds_alternative<RebuildIndex>(first_step()));
  edit("server", "Enterprise", "Standard");
  EXPECT_TRUE(std::holds_alternative<ReorganizeIndex>(first_step()));
}

TEST_F(Saved, JudgesDensityAgainstTheFillFactorAndHeapsToo) {
  start_from("healthy");
  edit("pages", "84.5", "40.0");
  edit("indexes", "IX_Task_Job,NONCLUSTERED,0,0,0,0", "IX_Task_Job,NONCLUSTERED,0,0,0,50");
  edit("pages", "96.2", "9.0");
  EXPECT_THAT(faults(), ElementsAre("sparse-index: dbo.Trace"));
}

TEST_F(Saved, DropsAWishThatAnIndexHasGrantedSince) {
  start_from("troubled");
  edit("indexes", "[JobId] [Id] DESC,NULL", "[State] [ChangeTime],[JobId]");
  EXPECT_THAT(advice("missing-index"), IsEmpty());
}

TEST_F(Saved, LowersTheFillFactorOnlyWherePagesSplitInside) {
  start_from("healthy");
  EXPECT_THAT(advice("fill-factor").at(0).finding.summary, HasSubstr("will not help"));
  edit("indexes", ",1300000,", ",9000000,");  // of a key that only grows
  edit("indexes", ",76000,", ",200000,");
  const std::vector<Proposal> found = advice("fill-factor");
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].options.at(0).change,
            (Change{SetIndexFillFactor{{"dbo", "IX_Task_Job"}, 90}}));
}

TEST_F(Saved, KnowsTheCapOfEachExpress) {
  start_from("healthy");
  edit("server", "Enterprise", "Express");
  edit("files", "8388608,6291456", "10485760,10200000");
  edit("files", "3145728", "9000000");
  EXPECT_THAT(faults(), UnorderedElementsAre("history-growth: size cap of HPCScheduler",
                                             "history-growth: size cap of HPCReporting"));
  edit("server", "15.0.", "17.0.");
  EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(Saved, FindsHarmfulOptionsAFullVolumeAndALaggingReplica) {
  start_from("healthy");
  edit("server", "NOTHING,DISABLED,0,0,0,1", "LOG_BACKUP,DISABLED,0,1,0,0");
  edit("files", "L:\\,209715200,2097152,204800", "L:\\,1000,20000000,19900000");
  edit("replicas", "SYNCHRONIZED", "NOT SYNCHRONIZING");
  edit("indexes", ",47000,12000", ",47000,300000");
  EXPECT_THAT(faults(), UnorderedElementsAre(
                            "server-settings: auto_shrink", "server-settings: auto_update_stats",
                            "stale-statistics: dbo.Job", "history-growth: room for the log",
                            "history-growth: log backups", "remote-hosting: replica SQL-B"));
}

TEST_F(Saved, AdvisesNoDropWhereHintsAreInUseOrScansAreForgotten) {
  start_from("troubled");
  headroom::Run run = run_in(folder.path());
  const Table& table = *run.catalog.find_table({"dbo", "Task"});
  run.catalog.indexes.push_back(
      {.name = {"dbo", "IX_Idle"}, .table = table.name, .keys = {{"Idle"}}});
  const auto drops_it = [](const headroom::Run& seen) {
    return std::ranges::any_of(
        advisors::kUnusedIndex.advise(seen).proposals, [](const Proposal& one) {
          return one.finding.subject.name.find("IX_Idle") != std::string::npos;
        });
  };
  EXPECT_TRUE(drops_it(run));
  for (const char* hint : {"forceseek", "INDEX([IX_Idle])"}) {
    headroom::Run hinted = run;
    hinted.statements.push_back(
        {.sql = fmt::format("SELECT Id FROM Task WITH ({})", hint), .calls = 1});
    EXPECT_FALSE(drops_it(hinted)) << hint;
  }
  edit("server", ",0,0,0,1", ",0,0,1,1");
  run.live = run_in(folder.path()).live;
  EXPECT_FALSE(drops_it(run));
}

TEST_F(Saved, TellsApartIndexesOfOneName) {
  start_from("troubled");
  for (const char* result : {"indexes", "pages"}) edit(result, "PK_Job", "IX_Task_Job");
  const auto store = inspect_saved(folder.path());
  const Change change = advice("sparse-index").at(0).options.at(0).change;
  EXPECT_THAT(joined(store->render(change, store->catalog()).apply),
              AllOf(HasSubstr("[IX_Task_Job] ON [dbo].[Task]"), Not(HasSubstr("[Job]"))));
}

TEST_F(Saved, WarnsOfLongLockWaits) {
  start_from("healthy");
  edit("waits", "LCK_M_U,40000,900000", "LCK_M_U,900000,900000000");
  EXPECT_THAT(faults(), ElementsAre("lock-contention: lock waits"));
}

TEST_F(Saved, WarnsOfManyAbortsOfAShortStatement) {
  start_from("healthy");
  edit("timeouts", "timeouts,2,", "timeouts,1412,");
  EXPECT_THAT(faults(), ElementsAre("timeout: aborted statements"));
  EXPECT_THAT(advice("timeout").at(0).finding.snippets, IsEmpty()) << "the limit is not known";
}

TEST_F(Saved, DoesNotCheckStatisticsThatItWasNotShown) {
  const auto gaps = [&] {
    return std::ranges::count(advisors::advise(run_in(folder.path())).not_checked,
                              "stale-statistics", &NotChecked::rule);
  };
  start_from("healthy");
  EXPECT_EQ(gaps(), 0);
  edit("indexes", ",47000,12000", ",47000,NULL");
  EXPECT_EQ(gaps(), 1);
}

TEST_F(Saved, TellsTheGiantJobOnTheFirstScreen) {
  start_from("giant-job");
  const auto is_told =
      AllOf(HasSubstr("The server is large enough: it used 1.1 of its 16 cores"),
            HasSubstr("UPDATE Task … WHERE JobId, State"), HasSubstr("resent"),
            HasSubstr("Connect Timeout=500"), HasSubstr("SchedulerDbConnectionString"),
            HasSubstr("we have not confirmed why"), HasSubstr("behind session 57"));
  EXPECT_THAT(screen(), AllOf(is_told, HasSubstr("limit of 30 s, and was resent 5 times")));
  EXPECT_EQ(report().findings.front().rule, "timeout") << "its own locks are not its cause";
  EXPECT_GT(report().account->fixable_share, 0.9) << "the aborted calls take most of the time";
  std::filesystem::remove(folder.path() / "trace.xml");
  EXPECT_THAT(screen(), AllOf(is_told, HasSubstr("after about 30 s")));
}

TEST_F(Saved, CountsWaitsThatItDoesNotKnowInEveryShare) {
  start_from("healthy");
  remove({"sample"});
  replace("waits", "waits,RESOURCE_SEMAPHORE,90000,900000000\nwaits,HADR_SYNC_COMMIT,2000,30000\n");
  EXPECT_THAT(faults(), ElementsAre("server-settings: query memory"));
  EXPECT_THAT(advice("remote-hosting").at(0).finding.evidence.at(0), HasSubstr("is 0.0% of"));
  edit("waits", "RESOURCE_SEMAPHORE", "A_WAIT_OF_NEXT_YEAR");
  EXPECT_THAT(faults(), IsEmpty());
  EXPECT_THAT(size_answer(),
              AllOf(HasSubstr("cannot be judged"), HasSubstr("A_WAIT_OF_NEXT_YEAR")));
}

TEST_F(Saved, CallsTheServerLargeEnoughOnlyWhereASampleShowsIt) {
  start_from("healthy");
  EXPECT_THAT(size_answer(), HasSubstr("is large enough"));
  for (const auto& [processor_ms, wait, answer] :
       std::vector<std::tuple<int, std::string, std::string>>{
           {900'000, "SOS_SCHEDULER_YIELD,9,100,90", "held back by its processors"},
           {60'000, "WRITELOG,9000,400000,390000", "held back by its processors"},
           {650'000, "WRITELOG,9,10,1", "used 68% of its processors"},
           {60'000, "RESOURCE_SEMAPHORE,9,120000,0", "held back by its query memory"},
           {60'000, "THREADPOOL,9,120000,0", "held back by its workers"},
           {60'000, "PAGEIOLATCH_SH,9000,120000,0", "waited for its disks"},
           {480'000, "PAGEIOLATCH_SH,9000,90000,0", "waited for its disks"},
           {60'000, "WRITELOG,100,6000,0", "held back by its disks"},
           {60'000, "SLEEP_BPOOL_STEAL,9,120000,0", "held back by its query memory"},
           {60'000, "A_WAIT_OF_NEXT_YEAR,9,120000,0", "do not know"},
           {900, "WAITFOR,1,60000,0", "nearly idle"},
           {60'000, "WRITELOG,-9,-10,-1", "cannot be judged"}}) {
    sample(processor_ms, {wait});
    EXPECT_THAT(size_answer(), AllOf(HasSubstr(answer), Not(HasSubstr("is large enough")))) << wait;
  }
  for (const std::string other : {"LCK_M_X", "ASYNC_NETWORK_IO", "HADR_SYNC_COMMIT"}) {
    sample(60'000, {other + ",9,3000000,0", "PAGEIOLATCH_SH,9000,40000,0"});
    EXPECT_THAT(size_answer(), HasSubstr("waited for its disks")) << other;
  }
  sample(60'000, {"WRITELOG,100,6000,0"});
  EXPECT_FALSE(is_ruled_out("file-placement"));
  sample(60'000, {"WRITELOG,9,,0"});
  EXPECT_THAT(refusal(), HasSubstr("'waited_ms' should hold a count"));
}

TEST_F(Saved, FindsLockWaitsOfTheSampleAloneAndNamesTheirIndex) {
  start_from("healthy");
  sample(60'000, {"LCK_M_U,90,240000,0"});
  EXPECT_THAT(faults(), ElementsAre("lock-contention: lock waits"));
  EXPECT_THAT(advice("lock-contention").at(0).finding.summary,
              AllOf(HasSubstr("4 sessions"), HasSubstr("PK_Task on dbo.Task")));
}

TEST_F(Saved, FollowsBlockingToItsHeadAndPassesOverACycle) {
  start_from("healthy");
  replace("blocking",
          "blocking,51,NULL,NULL,NULL,ops,SSMS,0,900,UPDATE Job SET Owner = N'made-up-secret'\n"
          "blocking,52,51,LCK_M_U,60000,hpc,Scheduler,1,60,DELETE Job\n"
          "blocking,53,52,LCK_M_S,5000,hpc,Scheduler,1,NULL,SELECT 1\n"
          "blocking,54,55,LCK_M_S,900,hpc,Scheduler,1,1,SELECT 2\n"
          "blocking,55,54,LCK_M_S,900,hpc,Scheduler,1,1,SELECT 3\n");
  const Report made = report();
  ASSERT_EQ(made.run->live->chains.size(), 1);
  EXPECT_EQ(made.run->live->chains[0].links.at(1).depth, 2);
  EXPECT_THAT(made.inspection->verdict,
              AllOf(HasSubstr("2 sessions"), HasSubstr("session 51"), HasSubstr("idle")));
  EXPECT_THAT(to_json(made), AllOf(Not(HasSubstr("made-up-secret")), Not(HasSubstr("KILL"))));
}

TEST_F(Saved, NeverAdvisesATimeoutBelowTheClientsOwn) {
  start_from("healthy");
  const std::string sql = "(@J int)INSERT INTO Task (JobId) SELECT @J FROM Template\n";
  const auto finding_for = [&](const std::string& figures) {
    replace("timeouts", "timeouts,1412," + figures + "," + sql);
    return advice("timeout").at(0).finding;
  };
  const Finding scattered = finding_for("1900,2400,1800,12,900000,2300");
  EXPECT_EQ(scattered.severity, Severity::warning);
  EXPECT_THAT(scattered.action, HasSubstr("digest --script"));
  EXPECT_THAT(scattered.snippets, IsEmpty());
  EXPECT_THAT(finding_for("1900,1950,1800,12,900000,2300").action, HasSubstr("to 200 s"));
  replace("aborted_in", "aborted_in,dbo,AddTasks," + sql);
  replace("procedures", "procedures,dbo,AddTasks,90,9000000,470000,8000000,70000\n");
  const Finding inside = finding_for("1900,1950,1800,12,900000,2300");
  EXPECT_THAT(inside.summary, HasSubstr("in dbo.AddTasks"));
  EXPECT_THAT(inside.action, HasSubstr("to 2000 s"));
}

TEST_F(Saved, KnowsWhatSsmsCutAt256Characters) {
  start_from("healthy");
  std::string select = "SELECT t.Id";
  std::string declarations = "(@p int";
  std::string columns;
  for (int n = 0; n < 40; ++n) {
    select += fmt::format(", t.Column{}", n);
    declarations += fmt::format(",@p{} int", n);
    columns += fmt::format("[Column{}] ", n);
  }
  const auto save = [&](std::size_t most) {
    replace("statements", "statements,46000,230000,29,2392000,90,460000," +
                              (select + " FROM Task t").substr(0, most));
    replace("timeouts", "timeouts,1412,30004,30190,28700,12,96,8400," +
                            (declarations + ")DELETE Task").substr(0, most));
  };
  save(4000);
  EXPECT_THAT(screen(), AllOf(HasSubstr("'DELETE Task'"), Not(HasSubstr("256"))));
  save(256);
  EXPECT_FALSE(is_ruled_out("missing-index"));
  EXPECT_THAT(screen(), AllOf(HasSubstr("cut at 256 characters"), HasSubstr("text cut off"),
                              Not(HasSubstr("''"))));
  edit("indexes", "[NodeId],[State]", "[NodeId]," + columns.substr(0, 256));
  EXPECT_THAT(refusal(), HasSubstr("'included_columns' was cut at 256 characters"));
}

TEST_F(Saved, KnowsHpcPackUnderAnotherName) {
  start_from("troubled");
  for (const char* name : {"TCHPCScheduler", "Jobs"}) {
    folder.write("server.csv",
                 replace_all_copy(made_up("troubled", "server"), "HPCScheduler", name));
    folder.write("files.csv", replace_all_copy(made_up("troubled", "files"), "files,HPCScheduler",
                                               fmt::format("files,{}", name)));
    EXPECT_THAT(to_json(report()), AllOf(HasSubstr("HPC Pack"), Not(HasSubstr("Command Timeout"))))
        << name;
  }
}

TEST_F(Saved, PointsAPurgeThatTimesOutToItsOwnSetting) {
  start_from("healthy");
  replace("timeouts", "timeouts,9,60004,60100,58000,12,0,NULL,DELETE FROM Job WHERE Id < @id\n");
  EXPECT_THAT(screen(), HasSubstr("-SchedulerDeleteOldJobsDefaultCommandTimeout 1000"));
}

TEST_F(Saved, GivesOnlyAdviceThatAzureCanFollow) {
  start_from("troubled");
  remove({"files", "replicas", "sample", "limits"});
  replace("server",
          "server,HPCScheduler,12.0.2000.8,SQL Azure,4,16777216,1443840,2147483647,7776000,"
          "FULL,LOG_BACKUP,DISABLED,0,0,0,1,READ_WRITE\n");
  replace("waits",
          "waits,LOG_RATE_GOVERNOR,9000000,900000000\nwaits,HADR_SYNC_COMMIT,200000,300000000\n");
  EXPECT_THAT(faults(), testing::Contains("server-settings: service tier"));
  for (const Finding& finding : report().findings) {
    EXPECT_THAT(finding.summary + finding.action +
                    (finding.snippets.empty() ? "" : finding.snippets[0].where),
                Not(testing::ContainsRegex("max server memory|SQL Server Agent|replica")));
  }
  replace("waits", "waits,WRITELOG,9,9\n");
  sample(60'000, {"WRITELOG,9,9,0"});
  EXPECT_THAT(size_answer(), HasSubstr("limits were not seen"));
  const std::string roomy =
      "limits,data reads and writes,2.0,3.0,0.0\nlimits,log writes,2.0,3.0,0.0\n";
  for (const auto& [processors, answer] :
       {std::pair("", "limits were not seen"),
        {"limits,processors,9.0,20.0,0.0\n", "is large enough"},
        {"limits,processors,78.0,94.0,0.0\n", "near its tier's limit on processors"}}) {
    replace("limits", roomy + processors);
    EXPECT_THAT(size_answer(), HasSubstr(answer));
  }
  replace("limits", "limits,processors,NULL,NULL,NULL\n");
  EXPECT_THAT(refusal(), HasSubstr("mean_percent"));
  replace("limits", "limits,log writes,71.5,100.0,40.0\nlimits,workers,2.0,3.0,0.0\n");
  EXPECT_THAT(screen(), AllOf(HasSubstr("held back by its service tier"),
                              HasSubstr("limit on log writes for 40%")));
}

TEST_F(Saved, GivesMaintenanceThatRunsUnderAgentAndWithoutPageLocks) {
  start_from("troubled");
  const auto plan = [&] { return advice("server-settings").back().finding.snippets.at(0).text; };
  EXPECT_THAT(plan(), AllOf(testing::StartsWith("SET QUOTED_IDENTIFIER ON;"),
                            HasSubstr("'IsPageLockDisallowed') = 0 ALTER INDEX [IX_Task_Job]")));
  edit("server", "Enterprise", "Standard");
  replace("index_locks", "index_locks,dbo,Task,IX_Task_Job,0,0,0,0\n");
  EXPECT_THAT(plan(), Not(HasSubstr("REORGANIZE")));
  const std::vector<Option> options = advice("sparse-index").at(0).options;
  ASSERT_EQ(options.size(), 1);
  EXPECT_TRUE(std::holds_alternative<RebuildIndex>(options[0].change.at(0)));
}

TEST_F(Saved, TakesNoDatabaseOfflineUnderAlwaysOn) {
  start_from("troubled");
  const auto steps = [&] { return advice("file-placement").at(0).finding.snippets.at(0).where; };
  EXPECT_THAT(steps(), AllOf(HasSubstr("secondary replica"), Not(HasSubstr("offline"))));
  replace("replicas",
          "result,replica_server_name,availability_mode,synchronization_state,log_send_queue_kb\n");
  EXPECT_THAT(steps(), AllOf(HasSubstr("offline"), Not(HasSubstr("replica"))));
}

TEST_F(Saved, RulesNoTimeoutOutByAnEmptyQueryStore) {
  start_from("healthy");
  const std::string rows = made_up("healthy", "timeouts");
  replace("timeouts", rows.substr(0, rows.find('\n') + 1));
  EXPECT_TRUE(is_ruled_out("timeout"));
  edit("query_store", "AUTO", "NONE");
  EXPECT_FALSE(is_ruled_out("timeout"));
  edit("query_store", "NONE,36000000", "AUTO,0");
  EXPECT_FALSE(is_ruled_out("timeout"));
}

TEST_F(Saved, KnowsHangfireByItsTablesAndNamesItsTimeout) {
  replace("server", replace_all_copy(made_up("healthy", "server"), "HPCScheduler", "App"));
  std::string columns;
  for (const char* column :
       {"JobQueue,FetchedAt", "JobParameter,Name", "AggregatedCounter,Key", "State,Id"})
    columns += fmt::format("columns,HangFire,{},int,4,0,NULL\n", column);
  replace("columns", columns);
  replace("timeouts",
          "timeouts,9,30004,30100,58,12,0,NULL,update top (1) JQ set FetchedAt = GETUTCDATE() "
          "from [HangFire].JobQueue JQ with (forceseek, readpast)\n");
  const Report made = report();
  ASSERT_TRUE(made.run->live->scheduler);
  EXPECT_EQ(made.run->live->scheduler->sender_of(made.findings.at(0).statements.at(0).sql),
            "a worker");
  EXPECT_THAT(screen(), HasSubstr("CommandTimeout = TimeSpan.FromSeconds(500)"));
}

}  // namespace
}  // namespace headroom::sqlserver
