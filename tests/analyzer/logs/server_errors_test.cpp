#include <gmock/gmock.h>

#include "advisors/logs/forms.h"
#include "advisors/rules.h"
#include "tests/analyzer/logs/logs.h"

namespace headroom::analyzer::logs::made_up {
namespace {

using testing::ElementsAre;

// "SUBJECT" of each finding of server-errors.
std::vector<std::string> troubles_in(const std::string& log) {
  std::vector<std::string> subjects;
  for (const Finding& one : advisors::advise(read(log)).findings) {
    if (one.rule == "server-errors" && one.severity != Severity::note)
      subjects.push_back(one.subject.name);
  }
  return subjects;
}

TEST(ServerErrors, NamesACrashAndWhatLedToIt) {
  EXPECT_THAT(
      troubles_in(
          failed(11, "could not extend file \"base/5/16400\": No space left on device",
                 "INSERT INTO job (state) VALUES ('ready')") +
          line(12, "PANIC:  could not write to file \"pg_wal/x\": No space left on device")),
      ElementsAre("disk space", "crash"));
  for (const char* sign :
       {"PANIK:  etwas", "LOG:  server process (PID 12) was terminated by signal 9: Killed",
        "LOG:  database system was not properly shut down; automatic recovery in progress"}) {
    EXPECT_THAT(troubles_in(line(1, sign)), ElementsAre("crash")) << sign;
  }
  EXPECT_THAT(troubles_in(failed(1, "out of memory", "SELECT 1")), ElementsAre("memory"));
  EXPECT_THAT(troubles_in(failed(1, "invalid page in block 7 of relation base/5/1", "SELECT 1")),
              ElementsAre("storage"));
}

TEST(ServerErrors, TakesNoWordsOfAUserForTheServers) {
  EXPECT_THAT(troubles_in(timed(1, "SELECT 'a (PID 1) was terminated by signal 9: b'") +
                          line(1, "ERROR:  out of memory on node 7") +
                          line(1, "CONTEXT:  PL/pgSQL function f() line 1 at RAISE") +
                          line(1, "LOG:  background worker \"a\" (PID 9) exited with exit code 1")),
              ElementsAre());
}

TEST(ServerErrors, TellsAFloodFromASchedulersOrdinaryConflicts) {
  const auto repeated = [](const std::string& error, int times, int seconds_apart) {
    std::string log;
    for (int n = 0; n < times; ++n)
      log += failed(1, error, "INSERT INTO job VALUES (1)", n * seconds_apart);
    return log;
  };
  const std::string duplicate = "duplicate key value violates unique constraint \"job_pkey\"";
  EXPECT_THAT(troubles_in(repeated("cannot execute INSERT in a read-only transaction", 2000, 1)),
              ElementsAre("errors"));
  EXPECT_THAT(troubles_in(repeated(duplicate, 300, 1)), ElementsAre());
  EXPECT_THAT(troubles_in(repeated(duplicate, 2000, 0)), ElementsAre("conflicts"));
  EXPECT_THAT(troubles_in(repeated("division by zero", 25, 120)), ElementsAre());
}

}  // namespace
}  // namespace headroom::analyzer::logs::made_up
