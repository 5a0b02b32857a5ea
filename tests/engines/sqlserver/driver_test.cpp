#include <future>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "engines/odbc/drivers.h"
#include "engines/odbc/session.h"
#include "engines/sqlserver/session.h"
#include "tests/engines/sqlserver/tds_peer.h"
#include "tests/support/eventually.h"

// The real FreeTDS driver against a scripted peer. This tests the driver and our use of it, and
// shows nothing of what a server does.
namespace headroom::sqlserver {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Then = TdsReply::Then;

constexpr const char* kClaim = "SELECT value FROM claim WHERE id = $1";

class FreeTds : public testing::Test {
 protected:
  void SetUp() override {
    try {
      odbc::require_driver(target());
    } catch (const InputError&) {
      GTEST_SKIP() << "the ODBC driver FreeTDS (Debian's tdsodbc) is not installed";
    }
  }

  odbc::ConnectionString target() const {
    return odbc::ConnectionString::parse(fmt::format(
        "Driver=FreeTDS;Server=127.0.0.1;Port={};TDS_Version=7.4;Database=Store;UID=ops;"
        "PWD=made-up-password",
        peer ? peer->port() : 0));
  }

  // Requests about a claim get these replies in turn, and then a row.
  void start(std::vector<TdsReply> replies, TdsReply login = {}) {
    peer.emplace(
        [this, replies = std::move(replies)](const std::string& request) -> TdsReply {
          if (request.find("claim") == std::string::npos) return {};
          const std::size_t turn = claims++;
          return turn < replies.size() ? replies[turn] : TdsReply{.results = {{"7"}}};
        },
        std::move(login));
  }

  std::unique_ptr<db::Session> session_with(const db::SessionOptions& options = {}) const {
    db::Connected connected = connect(target(), options);
    if (connected.failure) throw MeasureError(connected.failure->message);
    return std::move(connected.session);
  }

  // The value, or the failure.
  static std::string claim(db::Session& session) {
    const db::Row id{"1"};
    const db::Result result = session.execute(0, kClaim, id, db::Fetch::rows);
    if (result.failure) return std::string(name_of(result.failure->kind));
    return result.rows.at(0).at(0).value_or("NULL");
  }

  std::atomic<std::size_t> claims = 0;
  std::optional<TdsPeer> peer;
};

TEST_F(FreeTds, PreparesAStatementOnce) {
  start({});
  const auto session = session_with();
  for (int call = 0; call < 3; ++call) EXPECT_EQ(claim(*session), "7");
  EXPECT_EQ(peer->prepared(), 1);
  EXPECT_THAT(driver_of(*session), HasSubstr("tdsodbc"));
}

TEST_F(FreeTds, GoesOnAfterTheFirstExecutionTimesOut) {
  start({{Then::waits_for_attention}});
  const auto session = session_with({.statement_timeout = 500ms});
  EXPECT_EQ(claim(*session), name_of(FailureKind::timeout));
  EXPECT_EQ(peer->attentions(), 1);
  int succeeded = 0;
  for (int call = 0; call < 48; ++call) succeeded += claim(*session) == "7" ? 1 : 0;
  EXPECT_EQ(succeeded, 48);
  EXPECT_EQ(peer->prepared(), 1);
}

TEST_F(FreeTds, KeepsAPreparedStatementWhoseLaterExecutionIsCancelled) {
  start({{.results = {{"1"}}}, {Then::waits_for_attention}});
  const auto session = session_with();
  EXPECT_EQ(claim(*session), "1");
  auto call = std::async(std::launch::async, [&] { return claim(*session); });
  EXPECT_TRUE(tests::eventually([&] { return claims == 2; }));
  session->cancel();
  EXPECT_EQ(call.get(), name_of(FailureKind::timeout));
  EXPECT_EQ(claim(*session), "7");
  EXPECT_EQ(peer->prepared(), 1);
}

TEST_F(FreeTds, TellsADeadlockFromALockTimeoutAndGoesOn) {
  start({{.errors = {{1205, "Chosen as the deadlock victim."}}},
         {.errors = {{1222, "Lock request time out period exceeded."}}}});
  const auto session = session_with();
  EXPECT_EQ(claim(*session), name_of(FailureKind::deadlock));
  EXPECT_EQ(claim(*session), name_of(FailureKind::lock_timeout));
  EXPECT_EQ(claim(*session), "7");
}

TEST_F(FreeTds, GivesTheLastOfSeveralResultsOrAnErrorAfterThem) {
  const std::vector<std::vector<std::string>> results{{"a", "b"}, {}, {"c"}};
  start({{.results = results},
         {.results = results},
         {.results = results, .errors = {{2627, "Twice."}}}});
  const auto session = session_with();
  EXPECT_EQ(claim(*session), "c");
  const db::Result batch = session->run("EXECUTE claim", {}, db::Fetch::rows);
  EXPECT_EQ(batch.rows, std::vector<db::Row>{{"c"}});
  const db::Result failed = session->run("EXECUTE claim", {}, db::Fetch::rows);
  EXPECT_EQ(failed.failure.value_or(Failure()).native_code, 2627);
  EXPECT_EQ(claim(*session), "7");
}

TEST_F(FreeTds, NoticesALostConnection) {
  start({{Then::hangs_up}});
  const auto session = session_with();
  EXPECT_EQ(claim(*session), name_of(FailureKind::lost_connection));
  EXPECT_TRUE(session->broken());
}

TEST_F(FreeTds, GivesEveryReasonForARefusedLogin) {
  start({}, {.errors = {{4060, "Cannot open database \"Store\" requested by the login."},
                        {18456, "Login failed for user 'ops'."}}});
  try {
    odbc::dialect_of_server(target());
    FAIL() << "it connected";
  } catch (const MeasureError& error) {
    EXPECT_THAT(error.what(), AllOf(HasSubstr("Cannot open database"), HasSubstr("Login failed"),
                                    HasSubstr("CREATE USER"), Not(HasSubstr("made-up-password"))));
  }
}

TEST_F(FreeTds, GivesUpOnALoginThatIsNotAnswered) {
  start({}, {Then::waits_for_attention});
  const db::Connected connected = connect(target(), {.connect_timeout = 1s});
  EXPECT_EQ(connected.failure.value_or(Failure()).kind, FailureKind::connect_timeout);
}

TEST_F(FreeTds, ReachesANamedInstanceThroughTheProxysPort) {
  start({});
  const db::Connected connected =
      connect(target().erase(odbc::kPort).set(odbc::kServer, "127.0.0.1\\HPC"),
              {.proxy_port = peer->port()});
  ASSERT_TRUE(connected.session);
  EXPECT_EQ(claim(*connected.session), "7");
}

}  // namespace
}  // namespace headroom::sqlserver
