#include "tests/advisors/indexes/store.h"

namespace headroom::advisors {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class MissingIndex : public IndexRule {
 protected:
  std::vector<std::string> options() { return options_of(kMissingIndex.advise(run_)); }

  Statement& add_claim(double buffers) {
    return add_statement("claim",
                         "UPDATE task SET state = 'busy' WHERE id = (SELECT id FROM task WHERE "
                         "state = 'ready' AND lane = $1 ORDER BY rank DESC, id LIMIT 1 FOR UPDATE)",
                         buffers);
  }
};

TEST_F(MissingIndex, GivesAClaimAnOrderedPartialIndex) {
  add_index("by_state ON task (state)");
  add_claim(1400).plan = scan_of_task("by_state", 1400, 20'000, 60'000);
  ASSERT_THAT(options(), ElementsAre("+task (lane, rank DESC, id) where state = 'ready'",
                                     "+task (lane, state, rank DESC, id)"));
  const Proposal proposal = kMissingIndex.advise(run_).proposals[0];
  EXPECT_GT(proposal.load_share, 0.9);
  EXPECT_EQ(proposal.finding.severity, Severity::warning);
  EXPECT_THAT(proposal.aim.operations, ElementsAre("claim"));
  EXPECT_THAT(proposal.finding.evidence, Contains(HasSubstr("80,000")));
}

TEST_F(MissingIndex, MakesTheStateAKeyWhereThereAreNoPartialIndexes) {
  add_claim(1400);
  for (const Dialect dialect : {Dialect::mariadb, Dialect::sqlserver}) {
    run_.server.dialect = dialect;
    EXPECT_THAT(options(), ElementsAre("+task (lane, state, rank DESC, id)"));
  }
}

TEST_F(MissingIndex, DoesNotSurviveEitherFixEvenWhileDeadEntriesPileUp) {
  add_claim(300);
  for (const char* fix : {"fix ON task (lane, rank DESC, id) WHERE state = 'ready'::text",
                          "fix ON task (state, lane, rank, id DESC)"}) {
    add_index(fix);
    EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet()) << fix;
    run_.catalog.indexes.pop_back();
  }
}

TEST_F(MissingIndex, TakesTheColumnsOfACompoundForeignKeyTogether) {
  task().activity.whole_scans = 100;
  add_statement("list", "SELECT t.* FROM job j JOIN task t ON t.lane = j.owner AND t.job_id = j.id",
                2000);
  add_index("by_job ON task (job_id, lane)");
  const auto leads_with_lane = Contains(testing::StartsWith("+task (lane"));
  EXPECT_THAT(options(), leads_with_lane);
  run_.catalog.foreign_keys = {
      {"fk", task().name, {"job_id", "lane"}, job().name, {"id", "owner"}}};
  EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet());
}

TEST_F(MissingIndex, PutsTwoColumnsThatAreComparedInThePredicate) {
  add_statement("next", "SELECT * FROM task WHERE rank < lane ORDER BY due LIMIT 1", 2000).plan =
      scan_of_task("", 2000, 50, 99'000);
  EXPECT_THAT(options(), Contains("+task (due) where rank < lane"));
}

TEST_F(MissingIndex, KeepsAPathOrALengthInAnExpressionButNoValue) {
  for (const std::string key : {"body #>> '{parent,flow}'", "split_part(body, ':', 2)"}) {
    run_.statements.clear();
    add_statement("find", "SELECT * FROM task WHERE " + key + " = $1", 2000);
    EXPECT_THAT(options(), ElementsAre("+task (" + key + ")"));
  }
  run_.statements.clear();
  add_statement("find", "SELECT * FROM task WHERE coalesce(body, 'private') = $1", 2000);
  EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet());
}

TEST_F(MissingIndex, IndexesOnlyTheArmsOfAnOrThatLackAnIndex) {
  add_index("by_due ON task (state, due)");
  add_statement("prune",
                "DELETE FROM task WHERE (state = 'done' AND due < $1) OR (state = 'lost' AND beat "
                "< $1) OR job_id = $2",
                2000)
      .plan = scan_of_task("", 2000, 5, 99'000);
  EXPECT_THAT(options(), Contains("+task (beat) where state = 'lost'; +task (job_id)"));
}

TEST_F(MissingIndex, NamesThePackageOfAnExtensionThatTheServerLacksAndGoesOn) {
  add_statement("find", "SELECT id FROM task WHERE body ILIKE $1 AND job_id = $2", 2000).plan =
      scan_of_task("", 2000, 5, 99'000);
  EXPECT_THAT(options(), Contains("+task (job_id)"));
  EXPECT_THAT(kMissingIndex.advise(run_).not_checked.at(0).reason, HasSubstr("postgresql-contrib"));
  run_.catalog.extensions["pg_trgm"] = "";
  EXPECT_THAT(options(), Contains("+task (body) using GIN with gin_trgm_ops"));
}

TEST_F(MissingIndex, OffersBrinOnlyForATableThatIsOnlyAppendedTo) {
  add_statement("recent", "SELECT body FROM task WHERE due > $1", 2000).plan =
      scan_of_task("", 2000, 500, 99'000);
  task().columns[6].correlation = 1;
  task().activity.inserts = 100;
  EXPECT_THAT(options(), ElementsAre("+task (due)", "+task (due) using BRIN"));
  task().activity.deletes = 1;
  EXPECT_THAT(options(), ElementsAre("+task (due)"));
}

TEST_F(MissingIndex, GuessesNoJoinIndexForARareSum) {
  run_.operations = {{.name = "other", .ok = 100'000}};
  add_statement("count",
                "SELECT count(*) FROM job j JOIN task t ON t.job_id = j.id WHERE j.id > $1", 4000);
  EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet());
}

TEST_F(MissingIndex, SeesThatAnIndexSortsTheWrongWay) {
  add_index("wrong ON task (lane, rank, id) WHERE state = 'ready'");
  add_claim(500);
  EXPECT_THAT(options(), Contains("+task (lane, rank DESC, id) where state = 'ready'"));
}

TEST_F(MissingIndex, AParameterCannotUseAPartialIndex) {
  add_index("partial ON task (due) WHERE state = 'ready'");
  add_statement("next", "SELECT * FROM task WHERE state = $1 ORDER BY due LIMIT 1", 2000);
  EXPECT_THAT(options(), ElementsAre("+task (state, due)"));
}

TEST_F(MissingIndex, MakesANameAKeyYetSeesThatAPartialIndexOnItServes) {
  add_statement("next",
                "SELECT * FROM task WHERE state = 'ready' AND rank = 2 ORDER BY due LIMIT 1", 300);
  add_index("other ON task (due) WHERE state = 'ready' AND rank = 1");
  run_.statements[0].plan = scan_of_task("", 300, 20, 90'000);
  EXPECT_THAT(options(), Contains("+task (rank, due) where state = 'ready'"));
  add_index("own ON task (due) WHERE state = 'ready' AND rank = 2");
  run_.statements[0].plan = scan_of_task("own", 300, 1, 5);
  EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet());
}

TEST_F(MissingIndex, PutsAnEnumRangeInThePredicateAndTriesBothOrderAndRange) {
  add_statement("fetch",
                "SELECT * FROM task WHERE stage < 'active' AND due < now() ORDER BY rank LIMIT 1",
                2000);
  EXPECT_THAT(options(), testing::IsSupersetOf({"+task (rank, due) where stage < 'active'",
                                                "+task (due) where stage < 'active'"}));
  add_index("fix ON task (rank, due) WHERE (stage < 'active'::stage)");
  run_.statements[0].work.buffers = 100 * 30;
  EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet());
}

TEST_F(MissingIndex, WidensOneIndexForTwoStatements) {
  add_index("by_job ON task (job_id)");
  add_statement("left", "SELECT count(*) FROM task WHERE job_id = $1 AND state <> 'done'", 90);
  add_statement("failed", "SELECT count(*) FROM task WHERE job_id = $1 AND state = 'failed'", 80);
  ASSERT_THAT(options(), ElementsAre("+task (job_id, state); -by_job",
                                     "+task (job_id) where state <> 'done'"));
  EXPECT_THAT(kMissingIndex.advise(run_).proposals[0].aim.operations,
              ElementsAre("left", "failed"));
}

TEST_F(MissingIndex, NeverReplacesAUniqueIndex) {
  add_index("by_lane ON task (lane) WHERE rank = 1").unique = true;
  add_index("by_job ON task (job_id)").required = true;
  add_statement("count", "SELECT count(*) FROM task WHERE job_id = $1 AND state = $2", 90);
  EXPECT_THAT(options(), ElementsAre("+task (job_id, state)"));
}

TEST_F(MissingIndex, CoversAnAggregateWithKeysThatDeduplicate) {
  add_statement("board", "SELECT max(rank), lane, state FROM task GROUP BY lane, state", 2000);
  EXPECT_THAT(options(), ElementsAre("+task (lane, state, rank)"));
  add_index("fix ON task (lane, state, rank)");
  EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet());
}

TEST_F(MissingIndex, IncludesNarrowColumnsOnly) {
  add_index("by_job ON task (job_id)");
  add_statement("list", "SELECT due FROM task WHERE job_id = $1", 200);
  add_statement("read", "SELECT body FROM task WHERE job_id = $1", 200);
  EXPECT_THAT(options(), ElementsAre("+task (job_id) including due; -by_job"));
}

TEST_F(MissingIndex, TriesBothSidesOfAJoinTogether) {
  task().activity.whole_scans = 100;
  job().activity.whole_scans = 50;
  add_statement("mine", "SELECT t.body FROM job j JOIN task t ON job_id = j.id WHERE owner = $1",
                4000);
  EXPECT_THAT(options(),
              ElementsAre("+task (job_id)", "+job (owner)", "+task (job_id); +job (owner)"));
}

TEST_F(MissingIndex, IndexesEachBranchOfAnOr) {
  add_statement("either", "SELECT * FROM task WHERE job_id = $1 OR due = $2", 2000);
  EXPECT_THAT(options(), Contains("+task (job_id); +task (due)"));
}

TEST_F(MissingIndex, OffersToSpareHeapOnlyUpdates) {
  add_statement("reap", "SELECT * FROM task WHERE state = 'busy' AND beat < $1", 2000);
  add_statement("beat", "UPDATE task SET beat = now() WHERE id = $1", 5);
  ASSERT_THAT(options(), Contains("+task (state) where state = 'busy'"));
  EXPECT_THAT(kMissingIndex.advise(run_).proposals[0].finding.caveats,
              Contains(HasSubstr("task.beat")));
}

TEST_F(MissingIndex, BlamesANestedStatementAndNotItsCaller) {
  add_statement("finish", "UPDATE task SET rank = 1 WHERE id = $1", 2010);
  Statement& inner = add_statement("", "SELECT body FROM task WHERE job_id = NEW.job_id", 2000);
  inner.nested = true;
  inner.operations = {"finish"};
  ASSERT_THAT(options(), ElementsAre("+task (job_id)"));
  EXPECT_THAT(kMissingIndex.advise(run_).proposals[0].aim.operations, ElementsAre("finish"));
}

TEST_F(MissingIndex, AimsAtFailuresWhereEveryTryTimesOut) {
  Statement& purge = add_statement("purge", "DELETE FROM task WHERE due < $1", 0);
  purge.calls = 0;
  purge.errors[FailureKind::timeout] = 9;
  ASSERT_THAT(options(), ElementsAre("+task (due)"));
  EXPECT_EQ(kMissingIndex.advise(run_).proposals[0].aim.metric, Metric::failures);
  add_index("by_due ON task (due)", 0);
  EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet());
}

TEST_F(MissingIndex, KeepsQuietOnATinyTable) {
  add_claim(40);
  ASSERT_THAT(kMissingIndex.advise(run_), testing::Not(IsQuiet()));
  task().after = {.bytes = 12 * 8192, .rows = 900};
  EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet());
}

TEST_F(MissingIndex, KeepsQuietWhereTheRowsExplainTheWork) {
  add_statement("first", "SELECT id FROM task WHERE lane = $1 LIMIT 1", 4);
  add_statement("bulk", "UPDATE task SET rank = 0 WHERE lane = $1", 3000).work.rows = 100 * 500;
  add_statement("export", "SELECT * FROM task WHERE state = 'done'", 2000).plan =
      scan_of_task("", 2000, 95'000, 5000);
  EXPECT_THAT(kMissingIndex.advise(run_), IsQuiet());
}

TEST_F(MissingIndex, ListsWhatItCouldNotParse) {
  add_statement("odd", "SELECT TOP 1 id FROM task", 2000);
  const Advice advice = kMissingIndex.advise(run_);
  ASSERT_EQ(advice.not_checked.size(), 1);
  EXPECT_THAT(advice.not_checked[0].reason, HasSubstr("odd"));
}

}  // namespace
}  // namespace headroom::advisors
