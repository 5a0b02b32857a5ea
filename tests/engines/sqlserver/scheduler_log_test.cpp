#include "tests/engines/sqlserver/digested.h"

// All entries here are made up.
namespace headroom::sqlserver {
namespace {

using boost::algorithm::replace_all_copy;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

TEST(SchedulerLog, GivesTimeoutsAndRetriesInEitherLayout) {
  const std::string text = made_up_file("logs/scheduler.log");
  std::string tabs = replace_all_copy(text, "..   at", "\r\n   at");
  for (const auto& [from, to] :
       {std::pair{"e,03/", "03/"},
        {"i,03/", "03/"},
        {R"(, SrcFile="HpcScheduler" SrcFunc="" SrcLine="0" Pid="2492" Tid=")",
         "\te\tHpcScheduler\t2492\t"}}) {
    boost::algorithm::replace_all(tabs, from, to);
  }
  for (const std::string& saved :
       {text, tabs, replace_all_copy(text, "03/14/2024", "14/03/2024")}) {
    EXPECT_THAT(screen_for(saved),
                AllOf(HasSubstr("from 2024-03-14 09:00:00"),
                      HasSubstr("Validator.ValidateTasks was cut off 5 times at a limit of at most "
                                "31 s, and was resent 4 times"),
                      HasSubstr("Connect Timeout=500")));
  }
}

TEST(SchedulerLog, TakesNeitherAnEchoNorALongPauseForTheLimit) {
  const auto screen_at = [](const std::vector<int>& seconds) {
    std::string text;
    for (const int second : seconds) {
      text += fmt::format(
          "03/14/2024 09:{:02}:{:02}.000\te\tHpcScheduler\t1\t2\tExecution Timeout Expired\n",
          second / 60, second % 60);
    }
    return screen_for(text);
  };
  EXPECT_THAT(screen_at({0, 1, 32, 33, 64, 65}), HasSubstr("3 times at a limit of at most 32 s"));
  EXPECT_THAT(screen_at({0, 240, 480}),
              AllOf(HasSubstr("The limit is not known"), Not(HasSubstr("Timeout="))));
}

TEST(SchedulerLog, TellsOtherFailuresFromACommandsTimeout) {
  const auto log_of = [](const std::vector<std::string>& messages) {
    std::string text;
    for (const std::string& message : messages)
      text += "03/14/2024 09:00:01.000\te\tHpcScheduler\t1\t2\t" + message + "\n";
    return text;
  };
  const std::string timeout = "SqlException: Timeout expired. The timeout period elapsed prior to ";
  EXPECT_THAT(
      digest_of(
          log_of({timeout + "obtaining a connection from the pool.",
                  timeout +
                      "completion of the operation. at System.Data.SqlClient.SqlConnection.Open()",
                  "The scheduler server is busy.",
                  "SqlException: It was deadlocked on lock resources",
                  "Node heartbeat timeout expired"}))
          .events,
      UnorderedElementsAre(testing::Pair(LogEvent::refused_connections, 3),
                           testing::Pair(LogEvent::deadlocks, 1)));
  EXPECT_THAT(
      digest_of(log_of({timeout + "completion", "Again: " + timeout + "completion"})).events,
      ElementsAre(testing::Pair(LogEvent::timeouts, 1)));
  EXPECT_EQ(report_on(log_of({"Job 1 finished"})).account->outcome, Account::Outcome::unsure);
}

}  // namespace
}  // namespace headroom::sqlserver
