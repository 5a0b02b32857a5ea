#include <gmock/gmock.h>

#include "loadgen/caller.h"
#include "loadgen/faults/fault.h"
#include "loadgen/script_client.h"
#include "tests/support/fake_database.h"
#include "tests/support/refusal.h"

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::StartsWith;

TEST(Retries, BackoffDoublesToACeilingAndJitterOnlyShortensIt) {
  Retries retries({.limit = std::nullopt, .backoff = 10ms, .jitter = 0.5});
  EXPECT_EQ(retries.backoff(1, 0), 10ms);
  EXPECT_EQ(retries.backoff(3, 0), 40ms);
  EXPECT_EQ(retries.backoff(3, 1), 20ms);
  EXPECT_EQ(retries.backoff(1'000'000, 0), 320ms);
}

TEST(Retries, StopAtTheLimit) {
  Retries retries({.limit = 2});
  EXPECT_TRUE(retries.backoff(2, 0));
  EXPECT_FALSE(retries.backoff(3, 0));
  EXPECT_FALSE(Retries({}).backoff(1, 0));
}

TEST(Retries, ABudgetHoldsThemToAShareOfOperationsEvenAfterAQuietSpell) {
  Retries retries({.limit = std::nullopt, .budget = 0.1});
  for (int n = 0; n < 100'000; ++n) retries.note_operation();
  int granted = 0;
  for (int n = 0; n < 1000; ++n) {
    retries.note_operation();
    while (retries.backoff(1, 0)) ++granted;
  }
  EXPECT_GE(granted, 100);
  EXPECT_LE(granted, 111);
}

// One transaction, over a database that fails the statements it is told to.
class CallerTest : public testing::Test {
 protected:
  void fail(const std::string& sql, FailureKind kind, int times = 1) {
    while (times-- > 0) failures_.emplace(sql, kind);
  }

  Ending perform(bool idempotent = false) {
    caller_.recorder().measuring = true;
    caller_.open();
    return caller_.perform({operation_, Clock::now() - 1h, false, idempotent}, [&](int /*retry*/) {
      for (const std::string sql : {"BEGIN", "DELETE", "COMMIT"}) {
        caller_.send({.sql = sql, .writes = writes_of(sql)});
      }
    });
  }

  const Operation& tally() { return caller_.recorder().operation(operation_); }

  std::multimap<std::string, FailureKind> failures_;
  std::vector<std::string> sent_;
  tests::FakeDatabase database_{[this](const std::string& sql) -> db::Result {
    sent_.push_back(sql);
    const auto failure = failures_.extract(sql);
    if (failure) return {.failure = Failure{failure.mapped(), "", "as ordered"}};
    return {.row_count = 1};
  }};
  Meter meter_{1s, [](const Tick&) {}};
  std::size_t operation_ = meter_.add_operation("purge");
  Retries retries_{{.limit = 2}};
  Caller caller_{database_, {}, meter_, retries_};
};

TEST_F(CallerTest, CountsLatencyFromWhenTheOperationWasDue) {
  EXPECT_EQ(perform(), Ending::ok);
  EXPECT_GE(tally().latency_ms.max(), to_ms(1h));
  EXPECT_LT(tally().service_ms.max(), to_ms(1h));
}

TEST_F(CallerTest, RollsBackAndRetriesADeadlock) {
  fail("DELETE", FailureKind::deadlock);
  EXPECT_EQ(perform(), Ending::ok);
  EXPECT_THAT(sent_, ElementsAre("BEGIN", "DELETE", "ROLLBACK", "BEGIN", "DELETE", "COMMIT"));
  EXPECT_EQ(tally().errors, (FailureCounts{{FailureKind::deadlock, 1}}));
  EXPECT_EQ(tally().retries, 1U);
  EXPECT_EQ(tally().round_trips, 3U);
  EXPECT_EQ(tally().commits, 1U);
}

TEST_F(CallerTest, GivesUpAtTheLimitAndCountsOneFailure) {
  fail("DELETE", FailureKind::timeout, 10);
  EXPECT_EQ(perform(), Ending::failed);
  EXPECT_EQ(tally().failed, 1U);
  EXPECT_EQ(tally().errors, (FailureCounts{{FailureKind::timeout, 3}}));
  EXPECT_EQ(tally().first_error, "as ordered");
}

TEST_F(CallerTest, DoesNotRetryWhatWouldFailAgain) {
  fail("DELETE", FailureKind::other);
  EXPECT_EQ(perform(), Ending::failed);
  EXPECT_EQ(tally().retries, 0U);
}

TEST_F(CallerTest, ReconnectsAfterABreakBeforeTheCommit) {
  fail("DELETE", FailureKind::lost_connection);
  EXPECT_EQ(perform(), Ending::ok);
  EXPECT_EQ(database_.connections_opened(), 2);
  EXPECT_EQ(tally().errors, (FailureCounts{{FailureKind::lost_connection, 1}}));
}

TEST_F(CallerTest, RepeatsACommitOfUnknownOutcomeOnlyIfThatIsHarmless) {
  fail("COMMIT", FailureKind::lost_connection, 2);
  EXPECT_EQ(perform(false), Ending::failed);
  EXPECT_EQ(perform(true), Ending::ok);
  EXPECT_EQ(tally().errors, (FailureCounts{{FailureKind::unknown_commit, 2}}));
}

TEST_F(CallerTest, AnOperationThatIsCutOffIsSkippedAndIsNoError) {
  caller_.cut_off();
  EXPECT_EQ(perform(), Ending::skipped);
  EXPECT_EQ(tally().skipped, 1U);
  EXPECT_TRUE(tally().errors.empty());
}

// A statement that found rows in every `stride`th pass up to `last`.
DryWatch finding_rows(std::uint64_t last, std::uint64_t stride = 1, std::size_t statement = 0) {
  DryWatch watch;
  for (std::uint64_t pass = stride; pass <= last; pass += stride) watch.note_rows(statement, pass);
  return watch;
}

TEST(DryWatch, FindsThePassAfterWhichRowsRanOut) {
  EXPECT_EQ(finding_rows(500).dry_after(5000), 500U);
  DryWatch all = finding_rows(5000, 1, 0);
  all.merge(finding_rows(900, 2, 3));
  all.merge(finding_rows(700, 2, 3));
  EXPECT_EQ(all.dry_after(5000), 900U);
}

TEST(DryWatch, KeepsQuietOnALoadThatStillHasWork) {
  EXPECT_FALSE(finding_rows(4950).dry_after(5000));
  EXPECT_FALSE(finding_rows(1000, 100).dry_after(100'000));  // a reaper that seldom finds any
  EXPECT_FALSE(finding_rows(3).dry_after(5000));  // a sweep that clears what the set-up left
  EXPECT_FALSE(DryWatch().dry_after(5000));
}

TEST(Fault, ReadsKindTimeAndLength) {
  const Fault pause = parse_fault("pause@5s+250ms", "--fault");
  EXPECT_EQ(pause.kind, Fault::Kind::pause);
  EXPECT_EQ(pause.at, 5s);
  EXPECT_EQ(pause.lasts, 250ms);
  for (const char* name : {"drop", "lost-commit", "restart", "pause"}) {
    EXPECT_EQ(name_of(parse_fault(name, "--fault").kind), name);
    EXPECT_FALSE(parse_fault(name, "--fault").at);
  }
}

TEST(Fault, RefusesAnythingElse) {
  for (const char* text : {"", "crash", "@1s", "drop@", "drop@soon", "drop@1s+1s", "pause@1s+"}) {
    EXPECT_THAT(tests::refusal_of([&] { parse_fault(text, "--fault"); }), StartsWith("--fault"))
        << text;
  }
}

}  // namespace
}  // namespace headroom::loadgen
