#include "advisors/rewrites/lock_order.h"
#include "tests/trials/rewrites/store.h"

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long statements are split over lines
namespace headroom::trials {
namespace {

using namespace advisors::rewrites;
using testing::HasSubstr;
using testing::IsEmpty;

class Patterns : public OnRuns {
 protected:
  std::vector<Rewritten> forms_of(Pattern* pattern, const std::string& sql) const {
    std::vector<Rewritten> forms = pattern(Written(sql, Dialect::postgres), catalog_);
    std::erase_if(forms, [](const Rewritten& form) { return form.sql.empty(); });
    return forms;
  }

  void expect_same(Pattern* pattern, const std::vector<std::string>& statements) {
    for (const std::string& sql : statements) {
      const std::vector<Rewritten> forms = forms_of(pattern, sql);
      EXPECT_FALSE(forms.empty()) << sql;
      for (const Rewritten& form : forms) {
        const Sameness sameness = compared(sql, form.sql, form.repeats);
        EXPECT_EQ(sameness.kind, Sameness::Kind::same) << form.sql << "\n" << sameness.words;
      }
    }
  }

  void expect_none(Pattern* pattern, const std::vector<std::string>& statements) const {
    for (const std::string& sql : statements) EXPECT_TRUE(forms_of(pattern, sql).empty()) << sql;
  }

  // The script with its locks in order.
  std::string in_lock_order(const std::vector<std::string>& statements) const {
    ScriptText script{"load.sql"};
    for (const std::string& sql : statements) {
      script.statements.emplace_back(script.text.size(), script.text.size() + sql.size());
      script.text += sql + ";\n";
    }
    const auto option =
        locks_in_key_order({places_in(script, Dialect::postgres)}, {}, {.catalog = catalog_});
    return option ? edited(script.text, edits_of(steps_in<Rewrite>(option->change))) : "";
  }
};

TEST_F(Patterns, GiveTheSameRowsForSubqueriesAndCounts) {
  expect_same(
      not_exists,
      {"SELECT id FROM run WHERE rank = 1 AND id NOT IN (SELECT run FROM hold)",
       R"(SELECT "r"."id" FROM "run" "r" WHERE (NOT ("r"."id" IN (SELECT U0."run" FROM "hold" U0))))",
       "SELECT id FROM run WHERE ((id, rank) NOT IN (SELECT run, rank FROM hold ORDER BY 1 LIMIT "
       "9))",
       "DELETE FROM run WHERE id NOT IN (SELECT run FROM hold UNION SELECT id FROM flow)"});
  expect_same(union_for_or, {"SELECT r.id FROM run r WHERE rank > 0 AND ((r.id IN (SELECT run FROM "
                             "hold) OR lane = 'a') OR flow = 2)"});
  expect_none(union_for_or, {"SELECT id FROM run WHERE lane = 'a' OR flow = 2"});
  expect_none(not_exists, {"SELECT id FROM run WHERE id NOT IN (1, 2)",
                           "SELECT id FROM run WHERE id IN (SELECT run FROM hold)"});
  expect_same(
      exists_for_count,
      {"SELECT count(*) > 0 AS some FROM run WHERE rank = 1",
       "SELECT CASE WHEN count(r.lane)>0 THEN true ELSE false END FROM run r WHERE r.lane IS NULL",
       "SELECT id FROM flow f WHERE (SELECT COUNT(*) FROM run WHERE flow = f.id) = 0",
       "SELECT id FROM flow f WHERE (SELECT count(*)::int FROM run WHERE flow = f.id) >= 1",
       "SELECT id FROM flow f WHERE (SELECT count(*) FROM run WHERE flow = f.id) <= 31"});
  expect_none(exists_for_count, {"SELECT count(*) FROM run WHERE rank = 1",
                                 "SELECT count(DISTINCT lane) > 1 FROM run",
                                 "SELECT count(*) > 0 FROM run GROUP BY lane"});
}

TEST_F(Patterns, GiveTheSameRowsForGroupsAndLimits) {
  expect_same(skip_scan,
              {"SELECT DISTINCT lane FROM run",
               "SELECT DISTINCT rank, flow FROM run WHERE flow < 5 AND lane = 'a'",
               R"(SELECT DISTINCT "run"."lane" FROM "run" WHERE (lane LIKE 'a%') AND rank = 1)",
               "SELECT r.flow FROM public.run r GROUP BY r.flow ORDER BY r.flow DESC LIMIT 3",
               "SELECT name FROM flow WHERE id IN (SELECT DISTINCT rank FROM run)"});
  expect_none(skip_scan, {"SELECT DISTINCT lane, rank FROM run",
                          "SELECT lane FROM run GROUP BY lane HAVING count(*) > 1"});
  expect_same(
      lateral_latest,
      {"SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY flow ORDER BY id DESC) n "
       "FROM run WHERE flow IN (1, 2, 2)) r WHERE n <= 3",
       "SELECT id FROM (SELECT r.id, ROW_NUMBER() OVER (PARTITION BY r.lane ORDER BY "
       "r.rank, r.id) AS n FROM run r) t WHERE (t.n = 2)",
       "SELECT DISTINCT ON (flow) flow, id FROM run WHERE flow = ANY ('{3,4}') AND rank > "
       "0 ORDER BY flow, ended DESC, id",
       "SELECT r.flow, max(r.id) FROM run AS r JOIN flow f ON f.id = r.flow WHERE f.id < 9 "
       "AND (r.lane = 'a' OR rank = 1) GROUP BY r.flow",
       "SELECT DISTINCT ON (flow, rank) id FROM run WHERE lane = 'a' ORDER BY flow, rank, id DESC",
       "SELECT id FROM (SELECT id, rank() OVER (PARTITION BY flow ORDER BY rank) n FROM run) r "
       "WHERE n = 1",
       "SELECT flow, max(ended) FROM run WHERE flow IN (SELECT id FROM flow WHERE id < 5) "
       "GROUP BY flow"});
  expect_none(lateral_latest,
              {"SELECT row_number() OVER (PARTITION BY flow ORDER BY id) FROM run",
               "SELECT flow, max(id), count(*) FROM run GROUP BY flow",
               "SELECT r.flow, max(r.id) FROM run r JOIN hold h ON h.run = r.id GROUP BY r.flow",
               "SELECT * FROM (SELECT count(*) OVER (), row_number() OVER "
               "(PARTITION BY flow ORDER BY id) n FROM run) r WHERE n = 1"});
  expect_same(
      limit_first,
      {"SELECT id, md5(lane) FROM run WHERE rank = 1 ORDER BY id DESC LIMIT 5 OFFSET 2",
       "SELECT f.id, count(r.id) FROM flow f LEFT JOIN run r ON r.flow = f.id GROUP BY f.id ORDER "
       "BY f.name LIMIT 4",
       "SELECT r.id, f.name FROM run r LEFT JOIN flow f ON f.id = r.flow ORDER BY r.id LIMIT 4 "
       "OFFSET 30",
       "SELECT f.id, r.id FROM flow f LEFT JOIN run r ON r.flow = f.id AND r.id < 40 ORDER BY f.id "
       "LIMIT 4 OFFSET 3",
       "SELECT r.id, f.name FROM run r JOIN flow f ON f.id = r.flow ORDER BY r.id DESC LIMIT 4"});
  expect_none(limit_first,
              {"SELECT r.id FROM run r JOIN hold h ON h.run = r.id ORDER BY r.id LIMIT 4",
               "SELECT f.id FROM flow f LEFT JOIN run r ON r.flow = f.id WHERE r.rank = 1 ORDER BY "
               "f.id LIMIT 4",
               "SELECT f.id, count(*) AS name FROM flow f LEFT JOIN run r ON r.flow = f.id GROUP "
               "BY f.id ORDER BY name LIMIT 4",
               "SELECT rank, count(*) FROM run GROUP BY rank ORDER BY rank LIMIT 2"});
  expect_same(lateral_first, {"SELECT id FROM run WHERE lane IN ('a', 'b') AND rank > 0 ORDER BY "
                              "rank, id LIMIT 3 FOR UPDATE SKIP LOCKED",
                              "SELECT r.id, name FROM flow f JOIN run r ON f.id = r.flow AND f.id "
                              "> 3 WHERE r.rank = 2 ORDER BY r.id DESC LIMIT 5"});
  expect_none(
      lateral_first,
      {"SELECT r.id FROM run r JOIN flow f ON f.id = r.flow ORDER BY r.id LIMIT 5 FOR UPDATE",
       "SELECT r.id FROM run r JOIN flow f ON f.id = r.flow ORDER BY r.rank, f.name LIMIT 5"});
  expect_same(bounded_candidates, {"WITH c AS MATERIALIZED (SELECT id FROM run ORDER BY id DESC) "
                                   "SELECT id FROM c WHERE pg_try_advisory_lock(id) LIMIT 2"});
  expect_none(bounded_candidates, {"WITH c AS MATERIALIZED (SELECT * FROM run ORDER BY id) SELECT "
                                   "id FROM c WHERE rank = 4 LIMIT 2"});
}

TEST_F(Patterns, GiveTheSameRowsWithConditionsThatAnIndexCanUse) {
  expect_same(
      seek_to_cursor,
      {"SELECT id FROM run r WHERE lane = 'a' AND ((r.rank = 2 AND r.id > 300) OR r.rank > 2) "
       "ORDER BY rank, id LIMIT 90",
       "SELECT id FROM run WHERE rank < 3 OR (rank = 3 AND id >= 500) OR (rank = 4 AND flow = 2)"});
  expect_none(seek_to_cursor, {"SELECT id FROM run WHERE rank > 2 OR id > 300",
                               "SELECT id FROM run WHERE rank > 2 OR rank < 1"});
  run("UPDATE run SET seen = timestamptz '2020-01-01' + id * interval '1 hour'");
  expect_same(bare_column,
              {"SELECT id FROM run WHERE seen + interval '5 hours' <= '2020-01-03'::timestamptz",
               "SELECT id FROM run WHERE (seen::date = '2020-01-05')",
               "SELECT id FROM run WHERE DATE(run.seen) > '2020-01-20' AND CAST(seen AS date) <= "
               "'2020-01-22'"});
  expect_same(filters_first,
              {"SELECT count(*) FILTER (WHERE lane = 'a' AND rank > 1), coalesce(max(CASE WHEN "
               "rank = 4 THEN id END), 0), now() FROM run WHERE flow < 9"});
  expect_none(filters_first,
              {"SELECT count(*) FILTER (WHERE rank = 1), max(id) FROM run",
               "SELECT sum(CASE WHEN rank = 1 THEN 1 ELSE 0 END) FROM run",
               "SELECT flow, count(*) FILTER (WHERE rank = 1) FROM run GROUP BY flow"});
  const std::string walk =
      "WITH RECURSIVE w (root, id) AS (SELECT flow, id FROM run WHERE id > 20 UNION ALL SELECT "
      "w.root, r.flow FROM w JOIN run r ON r.id = w.id WHERE w.id > 20) ";
  expect_same(seed_recursion, {walk + "SELECT id FROM w WHERE root = 3"});
  expect_none(seed_recursion, {walk + "SELECT root FROM w WHERE id = 3"});
  expect_none(bare_column, {"SELECT id FROM run WHERE id + rank < 5"});
  expect_same(lateral_group,
              {"SELECT f.id, s.n, t.id FROM flow f LEFT JOIN (SELECT flow, count(*) AS n FROM run "
               "WHERE rank = 1 OR rank = 2 GROUP BY flow) s ON s.flow = f.id "
               "JOIN (SELECT DISTINCT ON (r.flow) r.flow AS f, r.id FROM run r ORDER BY r.flow, "
               "r.id) t ON f.id = t.f"});
  expect_none(lateral_group, {"SELECT 1 FROM flow f JOIN (SELECT flow, row_number() OVER (ORDER BY "
                              "id) n FROM run) s ON s.flow = f.id",
                              "SELECT 1 FROM flow f JOIN (SELECT flow FROM run GROUP BY flow LIMIT "
                              "3) s ON s.flow = f.id"});
}

TEST_F(Patterns, LeaveTheSameRowsInBatchesAndInsideFunctions) {
  expect_same(batched_purge, {"DELETE FROM run WHERE ended < '2021-01-01' OR rank = 1",
                              "DELETE FROM hold h USING run r WHERE r.id = h.run AND r.flow > 3",
                              "UPDATE run SET lane = 'z' WHERE lane = 'a'"});
  expect_none(batched_purge,
              {"UPDATE run SET rank = 1 WHERE lane = 'a'", "DELETE FROM loose WHERE run = 1"});

  const std::vector<Option> options = [&] {
    std::vector<Option> all;
    for (const Place& place : places_in(catalog_.functions.at(0))) {
      std::ranges::move(options_for({exists_for_count, batched_purge, skip_scan}, {place}, {},
                                    {.catalog = catalog_}),
                        std::back_inserter(all));
    }
    return all;
  }();
  ASSERT_GE(options.size(), 4);
  for (const Option& option : options) {
    const Sameness sameness = same_results(*database_, steps_in<Rewrite>(option.change),
                                           {{"SELECT sweep()"}}, catalog_, {});
    EXPECT_EQ(sameness.kind, Sameness::Kind::same) << option.snippets.back().text << sameness.words;
  }
}

TEST_F(Patterns, TrustNeitherLooseKeysNorRowsThatAFunctionMakes) {
  expect_none(limit_first,
              {"SELECT id, unnest(ARRAY[rank, flow]) FROM run ORDER BY id LIMIT 5 OFFSET 9"});
  const std::string joined =
      "SELECT r.id, name FROM run r JOIN flow f ON f.id = r.flow ORDER BY r.id LIMIT 5";
  const std::string either =
      "SELECT id FROM flow WHERE name = 'flow 1' OR id IN (SELECT run FROM hold)";
  expect_same(limit_first, {joined});
  expect_same(union_for_or, {either});
  run("ALTER TABLE run DROP CONSTRAINT run_flow_fkey, ADD FOREIGN KEY (flow) REFERENCES flow NOT "
      "VALID");
  catalog_.loose_tables = database_->probes()->catalog().loose_tables;
  expect_none(limit_first, {joined});
  run("CREATE TABLE old_flow () INHERITS (flow)");
  catalog_.loose_tables = database_->probes()->catalog().loose_tables;
  expect_none(union_for_or, {either});

  const std::string bounded =
      forms_of(exists_for_count, "SELECT (SELECT count(*) FROM run) < $1").at(0).sql;
  for (const auto& [most, answer] :
       {std::pair("9223372036854775807", "t"), {"-2", "f"}, {"600", "f"}})
    EXPECT_EQ(db::require(*session_, "count", bounded, {most}).rows.at(0).at(0), answer);
}

TEST_F(Patterns, TakeLocksByTableAndKey) {
  const std::string script =
      in_lock_order({"BEGIN", "UPDATE run SET rank = 1 WHERE id = 9",
                     "UPDATE run r SET rank = 2 FROM hold WHERE r.id = run AND run < 7",
                     "UPDATE flow SET name = '' WHERE id = 2", "COMMIT"});
  EXPECT_THAT(script,
              testing::ContainsRegex("BEGIN;\nSELECT 1 FROM flow .* ORDER BY flow.id FOR NO KEY "
                                     "UPDATE.*SELECT 1 FROM run .* ORDER BY run.id"));
  run(script);
  const std::string many = in_lock_order({"DELETE FROM hold WHERE rank = 1"});
  EXPECT_THAT(many, HasSubstr("ORDER BY hold.run, hold.rank FOR UPDATE"));
  EXPECT_EQ(run(many).row_count, 20);
  EXPECT_THAT(in_lock_order(
                  {"UPDATE run SET rank = 1 WHERE id = 9", "UPDATE run SET rank = 1 WHERE id = 8"}),
              IsEmpty());
}

TEST(Hints, AreTakenOutOneByOneAndAllTogether) {
  const std::vector<Rewritten> forms =
      without_hints(Written("SELECT 1 FROM a USE INDEX (x) JOIN b FORCE KEY FOR JOIN (y, z) ON :n",
                            Dialect::mariadb),
                    {});
  ASSERT_EQ(forms.size(), 3);
  EXPECT_EQ(forms[0].sql, "SELECT 1 FROM a  JOIN b FORCE KEY FOR JOIN (y, z) ON :n");
  EXPECT_EQ(forms[2].sql, "SELECT 1 FROM a  JOIN b  ON :n");
  EXPECT_EQ(
      without_hints(Written("SELECT 1 FROM a INDEXED BY x WHERE 1", Dialect::sqlite), {}).at(0).sql,
      "SELECT 1 FROM a  WHERE 1");
}

TEST(Claims, AreFlaggedOnlyWhereTheSubqueryCanRunAgain) {
  const auto is_flagged = [](const std::string& before, const std::string& after) {
    return may_claim_too_many(Written(
        before + "SELECT id FROM job LIMIT 5 FOR UPDATE SKIP LOCKED" + after, Dialect::postgres));
  };
  EXPECT_TRUE(is_flagged("UPDATE job SET n = 1 WHERE id IN (", ")"));
  EXPECT_TRUE(is_flagged("DELETE FROM job USING (", ") c WHERE c.id = job.id"));
  EXPECT_FALSE(is_flagged("UPDATE job SET n = 1 WHERE id = ANY (ARRAY(", "))"));
  EXPECT_FALSE(is_flagged("WITH c AS (", ") UPDATE job SET n = 1 FROM c WHERE c.id = job.id"));
}

}  // namespace
}  // namespace headroom::trials
// NOLINTEND(bugprone-suspicious-missing-comma)
