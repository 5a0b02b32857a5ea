#include <fmt/core.h>

#include "engines/postgres/server/private_server.h"
#include "engines/postgres/session.h"
#include "tests/cli/program.h"
#include "tests/cli/report.h"
#include "tests/support/eventually.h"
#include "tests/support/sql.h"

// Ranks as srun starts them: the same command, and variables that tell them apart.
namespace headroom::cli {
namespace {

using testing::HasSubstr;
using tests::eventually;

constexpr int kRanks = 3;

Words variables_of(int rank) {
  return {fmt::format("SLURM_PROCID={}", rank), fmt::format("SLURM_STEP_NUM_TASKS={}", kRanks),
          "SLURM_JOB_ID=7", "SLURM_STEP_ID=0"};
}

class Ranks : public ProgramTest {
 protected:
  Words stress() const {
    return {"stress", "--target",
            fmt::format("postgresql://{}:{}@127.0.0.1:{}/postgres", login_.at("user"),
                        login_.at("password"), login_.at("port"))};
  }

  void launch(const Words& flags, Words (*variables)(int rank) = variables_of) {
    for (int rank = 1; rank < kRanks; ++rank) {
      others_.push_back(spawn(stress() + flags, variables(rank), fmt::format("rank-{}", rank)));
    }
    start(stress() + flags, variables(0));
  }

  void launch_long_load() {
    launch({"--builtin", "select-only", "--clients", "3", "--rate", "90", "--duration", "3min"});
    ASSERT_TRUE(eventually([&] { return has_printed("ops/s"); })) << folder_.read("output");
  }

  Words exit_codes_of_others() const {
    Words codes;
    for (const pid_t other : others_) {
      int status = 0;
      waitpid(other, &status, 0);
      codes.push_back(WIFEXITED(status) ? std::to_string(WEXITSTATUS(status)) : "killed");
    }
    return codes;
  }

  bool nothing_is_left() const {
    return eventually([&] {
      return tests::column_of(*admin_, "SELECT datname FROM pg_database WHERE datname ~ 'headroom'")
          .empty();
    });
  }

  postgres::PrivateServer server_{{}, {}};
  postgres::Conninfo login_ = server_.conninfo();
  std::unique_ptr<db::Session> admin_ = postgres::connect(login_, {}).session;
  std::vector<pid_t> others_;
};

TEST_F(Ranks, ShareOneClusterAndTheirCountsAddUp) {
  launch({"--duration", "1s", "--set", "history=500", "--set", "backlog=50"});
  ASSERT_THAT(wait(), exits_with(0));
  EXPECT_EQ(exit_codes_of_others(), (Words{"0", "0"}));
  const Json report = report_in(folder_);
  EXPECT_EQ(report.at("invariants").at("violations"), 0);
  EXPECT_EQ(report.at("client").at("connections"), 9);  // the pool of 8, in three equal shares
  for (const Json& operation : report.at("operations")) {
    int sum = 0;
    for (const Json& rank : report.at("ranks").at("each")) {
      sum += rank.at("ok").value(operation.at("name").get<std::string>(), 0);
    }
    EXPECT_EQ(operation.at("ok"), sum) << operation.at("name");
  }
  for (const Json& rank : report.at("ranks").at("each")) EXPECT_GT(rank.at("per_second"), 0);
  EXPECT_TRUE(nothing_is_left());
}

TEST_F(Ranks, EachClientOfAScriptRunsOnExactlyOneRank) {
  folder_.write("setup.sql", "CREATE TABLE seen (client int PRIMARY KEY CHECK (client < 5));\n");
  folder_.write("add.sql", "INSERT INTO seen VALUES (:client_id);\n");
  launch({"--setup", "setup.sql", "--script", "add.sql", "--clients", "5", "-t", "1"});
  ASSERT_THAT(wait(), exits_with(0));
  const Json report = report_in(folder_);
  EXPECT_EQ(operation_in(report, "add").at("ok"), 5);
  EXPECT_EQ(operation_in(report, "add").at("latency_ms").at("count"), 5);
  EXPECT_EQ(exit_codes_of_others(), (Words{"0", "0"}));
}

TEST_F(Ranks, NeedAnIdWhereTheLauncherGivesNone) {
  const auto under_mpiexec = [](int rank) {
    return Words{fmt::format("PMI_RANK={}", rank), fmt::format("PMI_SIZE={}", kRanks)};
  };
  folder_.write("ping.sql", "SELECT 1");
  const Words load{"--script", "ping.sql", "--clients", "3", "-t", "2"};
  start(stress() + load, under_mpiexec(0));
  EXPECT_THAT(wait(), exits_with(2, "--launch-id"));
  launch(load + Words{"--launch-id", "nightly"}, under_mpiexec);
  ASSERT_THAT(wait(), exits_with(0));
  EXPECT_EQ(operation_in(report_in(folder_), "ping").at("ok"), 6);
  EXPECT_EQ(exit_codes_of_others(), (Words{"0", "0"}));
}

TEST_F(Ranks, ALostRankMakesTheReportPartial) {
  ASSERT_NO_FATAL_FAILURE(launch_long_load());
  kill(others_[1], SIGKILL);
  EXPECT_THAT(wait(), exits_with(3, "rank 2 of 3 died"));
  EXPECT_EQ(exit_codes_of_others(), (Words{"0", "killed"}));
  const Json report = report_in(folder_);
  EXPECT_EQ(report.at("partial"), "rank 2 of 3 died");
  EXPECT_EQ(report.at("ranks").at("each").at(2).at("reported"), false);
  EXPECT_TRUE(nothing_is_left());
}

TEST_F(Ranks, Rank1ReportsWhenRank0IsLost) {
  ASSERT_NO_FATAL_FAILURE(launch_long_load());
  stop_with(SIGKILL);
  EXPECT_EQ(exit_codes_of_others(), (Words{"3", "0"})) << folder_.read("rank-1");
  EXPECT_THAT(report_in(folder_).at("partial").get<std::string>(), HasSubstr("rank 0 of 3 died"));
  EXPECT_TRUE(nothing_is_left());
}

using LoneRank = ProgramTest;

TEST_F(LoneRank, RefusesWhatCannotBeShared) {
  const Words target{"--target", "postgresql://127.0.0.1:1/unused"};
  for (const auto& [flags, cause] : std::vector<std::pair<Words, std::string>>{
           {{}, "--target"},
           {target + Words{"--clients", "2"}, "at least 3"},
           {target + Words{"--scenario", "giant-job"}, "one client"},
           {target + Words{"--fault", "drop"}, "faults"}}) {
    start(Words{"stress"} + flags, variables_of(0));
    EXPECT_THAT(wait(), exits_with(2, cause));
  }
}

TEST_F(LoneRank, IgnoresTheLauncherWhenAlone) {
  folder_.write("ping.sql", "SELECT 1");
  start({"stress", "--alone", "--script", "ping.sql", "--clients", "1", "-t", "7"},
        variables_of(1));
  ASSERT_THAT(wait(), exits_with(0));
  EXPECT_EQ(operation_in(report_in(folder_), "ping").at("ok"), 7);
}

}  // namespace
}  // namespace headroom::cli
