#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

Observed reconnecting(double connecting_ms) {
  Observed run = healthy_run();
  run.client.reconnects = true;
  run.operations[0].connections_opened = 1000;
  run.operations[0].connecting_ms = connecting_ms;
  return run;
}

Observed queuing(WaitKind kind) {
  Observed run = healthy_run();
  run.client.pooled = run.client.open_loop = true;
  run.load.pool_wait_ms = times(1000, 20);
  set_waits(run, kind, 390, 10);
  return run;
}

TEST(ConnectionPool, ReusesConnectionsThatCostMuch) {
  const Advice advice = kConnectionPool.advise(reconnecting(1600));
  EXPECT_EQ(worst(advice), Severity::warning);
  EXPECT_EQ(changes_of(advice), (std::vector<Change>{{ReuseConnections{}}}));
  EXPECT_EQ(advice.proposals[0].aim.metric, Metric::latency);
  EXPECT_DOUBLE_EQ(advice.proposals[0].load_share, 0.8);
}

TEST(ConnectionPool, AimsAtTheWaitThatMissesItsObjective) {
  Observed run = reconnecting(1600);
  run.user_waits = {user_wait(9000, 5000)};
  const Proposal proposal = kConnectionPool.advise(run).proposals.at(0);
  EXPECT_EQ(proposal.aim.metric, Metric::user_wait);
  EXPECT_EQ(proposal.load_share, 1);
}

TEST(ConnectionPool, IsANoteWhereConnectingIsCheapBesideTheWork) {
  EXPECT_EQ(worst(kConnectionPool.advise(reconnecting(20))), Severity::note);
}

TEST(ConnectionPool, SweepsLargerSizesWithinTheServersLimit) {
  Observed run = queuing(WaitKind::log_flush);
  run.server.max_connections = 15;
  EXPECT_EQ(changes_of(kConnectionPool.advise(run)),
            (std::vector<Change>{{SetPoolSize{8}}, {SetPoolSize{12}}}));
}

TEST(ConnectionPool, AddsNoConnectionsToAQueueForLocks) {
  const Advice advice = kConnectionPool.advise(queuing(WaitKind::lock));
  EXPECT_EQ(worst(advice), Severity::note);
  EXPECT_EQ(advice.proposals.at(0).load_share, 0);  // its options only draw a curve
  EXPECT_THAT(advice.proposals[0].finding.summary, testing::HasSubstr("Keep the pool"));
}

TEST(ConnectionPool, SweepsSmallerSizesOnACrowdedServer) {
  Observed run = queuing(WaitKind::latch);
  run.client.connections = 64;
  run.load.mean_busy_connections = 60;
  EXPECT_EQ(changes_of(kConnectionPool.advise(run)),
            (std::vector<Change>{{SetPoolSize{32}}, {SetPoolSize{16}}}));
}

}  // namespace
}  // namespace headroom::advisors::samples
