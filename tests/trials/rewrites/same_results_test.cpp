#include "tests/trials/rewrites/store.h"

namespace headroom::trials {
namespace {

using testing::HasSubstr;

using SameResults = OnRuns;

TEST_F(SameResults, RejectsRewritesThatAreWrongOnPurpose) {
  const std::vector<std::pair<std::string, std::string>> wrong{
      {"SELECT id FROM run WHERE id NOT IN (SELECT run FROM loose)",
       "SELECT id FROM run WHERE NOT EXISTS (SELECT FROM loose WHERE run = id)"},
      {"SELECT id FROM run WHERE id NOT IN (SELECT run FROM hold)",
       "SELECT id FROM run WHERE EXISTS (SELECT FROM hold WHERE run = id)"},
      {"SELECT DISTINCT lane FROM run", "SELECT DISTINCT lane FROM run WHERE lane IS NOT NULL"},
      {"SELECT DISTINCT lane FROM run", "SELECT lane FROM run"},
      {"SELECT rank FROM run WHERE flow = 3", "SELECT DISTINCT rank FROM run WHERE flow = 3"},
      {"SELECT id FROM run ORDER BY id DESC LIMIT 5", "SELECT id FROM run ORDER BY id LIMIT 5"},
      {"SELECT id FROM run WHERE id < 9 ORDER BY id DESC",
       "SELECT id FROM run WHERE id < 9 ORDER BY id"},
      {"SELECT id FROM run WHERE id < 9 ORDER BY id", "SELECT id FROM run WHERE id < 9"},
      {"SELECT id FROM run ORDER BY id LIMIT 5", "SELECT id FROM run ORDER BY id LIMIT 4"},
      {"SELECT id FROM run ORDER BY id LIMIT 5 OFFSET 5", "SELECT id FROM run ORDER BY id LIMIT 5"},
      {"SELECT id FROM run ORDER BY ended DESC, id LIMIT 5",
       "SELECT id FROM run ORDER BY ended DESC NULLS LAST, id LIMIT 5"},
      {"SELECT id FROM run JOIN hold ON run = id ORDER BY id LIMIT 5",
       "SELECT id FROM (SELECT id FROM run ORDER BY id LIMIT 5) r JOIN hold ON run = id ORDER BY "
       "id"},
      {"SELECT id, name FROM flow WHERE id = 1", "SELECT id FROM flow WHERE id = 1"},
      {"SELECT count(*) > 40 FROM run WHERE flow = 3",
       "SELECT EXISTS (SELECT FROM run WHERE flow = 3)"},
      {"SELECT count(lane) FROM run", "SELECT count(*) FROM run"},
      {"SELECT id, clock_timestamp() FROM flow", "SELECT id + 1, clock_timestamp() FROM flow"},
      {"SELECT id FROM flow", "SELECT id / 0 FROM flow"},
      {"DELETE FROM run WHERE rank = 1", "DELETE FROM run WHERE rank = 2"},
      {"DELETE FROM run WHERE rank = 1",
       "DELETE FROM run WHERE id IN (SELECT id FROM run WHERE rank = 1 LIMIT 9)"},
      {"UPDATE run SET rank = 9, seen = clock_timestamp() WHERE id = 4",
       "UPDATE run SET rank = 8, seen = clock_timestamp() WHERE id = 4"},
      {"UPDATE run SET rank = 9 WHERE id = 4",
       "WITH gone AS (DELETE FROM hold) UPDATE run SET rank = 9 WHERE id = 4"},
      {"SELECT sweep()", "SELECT 1::bigint"}};
  for (const auto& [sql, other] : wrong)
    EXPECT_EQ(compared(sql, other).kind, Sameness::Kind::differs) << other;

  const std::string purge = "DELETE FROM run WHERE ended < '2021-01-01'";
  for (const char* condition : {"ended <= '2021-01-01'", "ended < '2021-01-01' AND lane <> ''"}) {
    const Sameness batches =
        compared(purge,
                 std::string("DELETE FROM run WHERE id IN (SELECT id FROM run WHERE ") + condition +
                     " LIMIT 7)",
                 true);
    EXPECT_THAT(batches.words, HasSubstr("another number of rows in run"));
  }
  EXPECT_EQ(value_of("SELECT count(*) FROM run"), "600");
}

TEST_F(SameResults, AllowsForTiesAndTheClockButNotForCallsThatShowNothing) {
  EXPECT_EQ(
      compared(
          "SELECT id FROM run ORDER BY rank LIMIT 5",
          "SELECT id FROM (SELECT * FROM run ORDER BY id DESC OFFSET 0) r ORDER BY rank LIMIT 5")
          .kind,
      Sameness::Kind::same);
  EXPECT_EQ(compared("UPDATE run SET seen = clock_timestamp() WHERE id = 4 RETURNING id, seen",
                     "UPDATE run SET seen = clock_timestamp() WHERE id IN (4) RETURNING id, seen")
                .kind,
            Sameness::Kind::same);
  EXPECT_EQ(compared("SELECT id FROM run WHERE rank = 77", "SELECT id FROM run WHERE false").kind,
            Sameness::Kind::unknown);
  EXPECT_EQ(compared("DELETE FROM run WHERE rank = 77", "DELETE FROM run WHERE false").kind,
            Sameness::Kind::unknown);
}

}  // namespace
}  // namespace headroom::trials
