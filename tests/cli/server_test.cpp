#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "engines/postgres/server/private_server.h"
#include "engines/postgres/session.h"
#include "tests/cli/program.h"
#include "tests/cli/report.h"
#include "tests/support/eventually.h"
#include "tests/support/sql.h"

// What the program leaves behind on a server, its own or the user's, however it ends.
namespace headroom::cli {
namespace {

using testing::HasSubstr;
using testing::Not;
using tests::eventually;

class Load : public ProgramTest {
 protected:
  Load() {
    folder_.write("setup.sql", "CREATE TABLE ledger (n int);\n");
    folder_.write("add.sql", "INSERT INTO ledger VALUES (1);\n");
  }

  // Returns once it shows its first figures.
  void start_long_load(const Words& flags = {}) {
    start(stress_ + Words{"--duration", "3min", "--rate", "50"} + flags);
    ASSERT_TRUE(eventually([&] { return has_printed("ops/s"); })) << folder_.read("output");
  }

  const Words stress_{"stress", "--setup", "setup.sql", "--script", "add.sql"};
};

TEST_F(Load, CtrlCLeavesAPartialReportAndNoServer) {
  ASSERT_NO_FATAL_FAILURE(start_long_load());
  EXPECT_THAT(stop_with(SIGINT), exits_with(3, "partial"));
  const Json report = report_in(folder_);
  EXPECT_EQ(report.at("partial"), "interrupted");
  EXPECT_GT(operation_in(report, "add").at("ok"), 0);
  EXPECT_TRUE(is_empty(scratch_.path()));
}

TEST_F(Load, SigkillLeavesNoServerAndNoFolder) {
  ASSERT_NO_FATAL_FAILURE(start_long_load());
  ASSERT_FALSE(is_empty(scratch_.path()));
  const auto server_folder = std::filesystem::directory_iterator(scratch_.path())->path();
  const std::filesystem::path process =
      fmt::format("/proc/{}", std::stoi(scratch_.read(server_folder / "data/postmaster.pid")));
  ASSERT_TRUE(exists(process));

  EXPECT_THAT(stop_with(SIGKILL), exits_with(128 + SIGKILL));
  EXPECT_TRUE(eventually([&] { return !exists(process) && is_empty(scratch_.path()); }));
}

TEST_F(Load, AnUnreachableTargetIsNamedWithoutItsPassword) {
  // A port that we hold and do not listen on, so that nothing else can answer there.
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int held = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  ASSERT_EQ(bind(held, reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(getsockname(held, reinterpret_cast<sockaddr*>(&address), &size), 0);
  const std::string port = std::to_string(ntohs(address.sin_port));
  const std::string url = "postgresql://ops:swordfish@127.0.0.1:" + port + "/jobs";

  EXPECT_THAT(headroom({"tune", "--target", url}), exits_with(3, port));
  EXPECT_FALSE(has_printed("swordfish"));
  for (const Words& slip : {Words{"tune", url}, Words{"tune", "--traget=" + url}, Words{url}}) {
    EXPECT_THAT(headroom(slip), exits_with(2));
    EXPECT_FALSE(has_printed("swordfish"));
  }
  close(held);
}

// A server that the test starts stands in for the user's. It has a table of the same name as the
// load's, and a database named like ours.
class Target : public Load {
 protected:
  Target() {
    tests::run(*admin_, "CREATE TABLE ledger AS SELECT 42 AS n");
    tests::run(*admin_, "CREATE DATABASE headroom_of_another_run");
    untouched_ = contents();
  }

  Words target(const std::string& password) const {
    return {"--target", fmt::format("postgresql://{}:{}@127.0.0.1:{}/postgres", login_.at("user"),
                                    password, login_.at("port"))};
  }
  Words target() const { return target(login_.at("password")); }

  Words contents() const {
    return tests::column_of(*admin_,
                            "SELECT datname::text FROM pg_database UNION ALL "
                            "SELECT rolname FROM pg_roles UNION ALL "
                            "SELECT extname FROM pg_extension UNION ALL "
                            "SELECT relname FROM pg_stat_user_tables UNION ALL "
                            "SELECT setconfig::text FROM pg_db_role_setting UNION ALL "
                            "SELECT n::text FROM ledger ORDER BY 1");
  }

  postgres::PrivateServer server_{{}, {}};
  postgres::Conninfo login_ = server_.conninfo();
  std::unique_ptr<db::Session> admin_ = postgres::connect(login_, {}).session;
  Words untouched_;
};

TEST_F(Target, IsLeftAsItWasFoundAndItsPasswordIsWrittenNowhere) {
  ASSERT_THAT(headroom(stress_ + target() + Words{"-t", "20"}), exits_with(0));
  EXPECT_EQ(operation_in(report_in(folder_), "add").at("ok"), 20);
  EXPECT_EQ(report_in(folder_).at("server").at("is_private"), false);
  EXPECT_EQ(contents(), untouched_);
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder_.path())) {
    if (!file.is_regular_file()) continue;
    EXPECT_THAT(folder_.read(file), Not(HasSubstr(login_.at("password")))) << file;
  }

  EXPECT_THAT(headroom(stress_ + target("swordfish")), exits_with(3, "password"));
  EXPECT_FALSE(has_printed("swordfish"));
  EXPECT_FALSE(folder_.has("headroom-report/report.json"));
  const Json earlier = Json::parse(folder_.read("headroom-report/report.previous.json"));
  EXPECT_EQ(operation_in(earlier, "add").at("ok"), 20);
}

TEST_F(Target, RefusesWhatWouldReachBeyondOurDatabases) {
  for (const std::string sql : {"CREATE ROLE visitor", "DROP DATABASE headroom_of_another_run",
                                "ALTER SYSTEM SET work_mem = '8MB'"}) {
    folder_.write("wide.sql", "SELECT 1;\n" + sql + ";\n");
    for (const std::string flag : {"--setup", "--script", "--apply", "--age", "--background"}) {
      EXPECT_THAT(headroom(stress_ + target() + Words{"-t", "1", flag, "wide.sql"}),
                  exits_with(2, "wide.sql:2: "))
          << flag << " " << sql;
    }
  }
  EXPECT_THAT(headroom(stress_ + target() + Words{"--fault", "restart"}),
              exits_with(2, "private server"));
  EXPECT_EQ(contents(), untouched_);
}

TEST_F(Target, LosesOurDatabasesEvenAfterSigkill) {
  ASSERT_NO_FATAL_FAILURE(start_long_load(target()));
  EXPECT_NE(contents(), untouched_);
  stop_with(SIGKILL);
  eventually([&] { return contents() == untouched_; });
  EXPECT_EQ(contents(), untouched_);
}

}  // namespace
}  // namespace headroom::cli
