#include <random>
#include <thread>

#include <fmt/core.h>

#include "base/text.h"
#include "db/generated.h"
#include "loadgen/set_up.h"
#include "reports/reports.h"
#include "sql/files/sql_file.h"
#include "tests/engines/postgres/server.h"
#include "tests/support/eventually.h"
#include "tests/support/folder.h"

// apply.sql, review.sql and undo.sql, stopped anywhere and run again.
namespace headroom::postgres {
namespace {

class StoppedFiles : public OnAServer {
 protected:
  StoppedFiles() {
    run("SET allow_in_place_tablespaces = on");
    run("CREATE TABLESPACE fast LOCATION ''");
  }

  void write_files() {
    const Catalog catalog = database_->probes()->catalog();
    const Relation job{"public", "job"};
    Report report;
    const auto add = [&](const Change& change, bool needs_review) {
      const ChangeSql sql = engine_->render(change, catalog);
      report.findings.push_back({.apply = joined(sql.apply, "\n"),
                                 .undo = joined(sql.undo, "\n"),
                                 .in_apply_sql = !needs_review,
                                 .in_review_sql = needs_review});
      for (const std::string& query : sql.risk_queries) EXPECT_FALSE(run(query).rows.empty());
    };
    add({CreateIndex{job, {{"lane"}, {"id"}}}, DropIndex{{"public", "by_lane"}}}, false);
    add({RebuildIndex{{"public", "kept"}}, SetAutovacuum{job, 1000}}, false);
    add({DropIndex{{"public", "it's $$ idle"}}, SetFillFactor{job, 70}, RewriteTable{job}}, true);
    apply_ = reports::apply_sql(report);
    review_ = reports::review_sql(report);
    undo_ = reports::undo_sql(report);
  }

  std::vector<std::string> dump() {
    return tests::column_of(*session_, R"(
      SELECT concat_ws(' ', oid::regclass, reloptions, reltablespace, pg_get_indexdef(oid), indisvalid,
                       indisclustered, obj_description(oid, 'pg_class'), pg_partition_root(oid),
                       (SELECT max(attstattarget) FROM pg_attribute WHERE attrelid = oid))
        FROM pg_class LEFT JOIN pg_index ON indexrelid = oid
       WHERE relnamespace = 'public'::regnamespace ORDER BY 1)");
  }

  std::string invalid() { return value_of("SELECT count(*) FROM pg_index WHERE NOT indisvalid"); }

  // As --apply does.
  void run_whole(const std::string& text) {
    loadgen::run_sql_file(*database_, {folder_.write("file.sql", text)}, {}, true, {},
                          Dialect::postgres);
  }

  // Cancels a concurrent statement once it has left its mark in the catalog.
  void cancel_inside(db::Session& session, const std::string& sql) {
    const auto reader = db::open_session(*database_);
    tests::run(*reader, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM job");
    std::atomic<bool> has_ended = false;
    const std::jthread client([&] {
      session.run(sql, {}, db::Fetch::count);
      has_ended = true;
    });
    EXPECT_TRUE(tests::eventually([&] {
      run("SELECT pg_cancel_backend(pid) FROM pg_locks WHERE NOT granted");
      return has_ended.load();
    }));
    left_invalid_ += invalid() != "0" ? 1 : 0;
  }

  // Each statement is on another connection, as behind a pooler, and leaves no setting there.
  void run_part(const std::string& text) {
    struct Stopped {};
    std::size_t left = random_() % 24;
    const auto admit = [&](const std::string& sql) {
      const bool is_concurrent = !sql.starts_with("SELECT") && !sql.starts_with("WITH") &&
                                 sql.find("INDEX CONCURRENTLY") != std::string::npos;
      if (is_concurrent && random_() % 4 == 0) {
        cancel_inside(*pool_[0], sql);
        throw Stopped();
      }
      if (left-- == 0) throw Stopped();
    };
    SqlFile file("file", text, {}, Dialect::postgres);
    file.allow_gexec();
    try {
      while (const auto command = file.next()) {
        admit(command->sql);
        db::Session& session = *pool_[left % 2];
        const std::string settings =
            "SELECT string_agg(name || setting, ',') FROM pg_settings WHERE source = 'session'";
        const std::string before = tests::value_of(session, settings);
        const db::Result result = db::run_as_psql(session, command->sql, {}, admit);
        ASSERT_TRUE(result.ok()) << command->sql << '\n' << result.failure->message;
        EXPECT_EQ(tests::value_of(session, settings), before) << command->sql;
      }
    } catch (const Stopped&) {
      return;
    }
  }

  void expect_promises_kept() {
    const auto original = dump();
    run_whole(apply_);
    const auto applied = dump();
    run_whole(review_);
    const auto reviewed = dump();
    EXPECT_EQ(invalid(), "0");
    EXPECT_NE(applied, original);
    EXPECT_NE(reviewed, applied);
    run_whole(undo_);
    ASSERT_EQ(dump(), original);
    // Whether the user went on with the file, as its head advises, or turned to undo.sql.
    const auto finishes = [&](const std::string& file, const std::vector<std::string>& promised) {
      run_part(file);
      if (random_() % 3 == 0) return false;
      run_whole(file);
      EXPECT_EQ(dump(), promised);
      return true;
    };
    for (int round = 0; round < 12; ++round) {
      SCOPED_TRACE(round);
      if (finishes(apply_, applied)) finishes(review_, reviewed);
      run_part(undo_);
      run_whole(undo_);
      ASSERT_EQ(dump(), original);
    }
    EXPECT_GT(left_invalid_, 2);
  }

  static constexpr const char* kIndexes = R"(
    INSERT INTO job SELECT n, n % 3, 'x' FROM generate_series(1, 30) n;
    CREATE INDEX kept ON job (id);
    CREATE INDEX by_lane ON job (lane) WITH (fillfactor = 80) TABLESPACE fast;
    CREATE INDEX "it's $$ idle" ON job (lower(note)) TABLESPACE fast WHERE note <> 'a''s WHERE %';
    ALTER INDEX "it's $$ idle" ALTER COLUMN 1 SET STATISTICS 500;
    COMMENT ON INDEX by_lane IS E'Ann''s\n\\ index';)";

  tests::Folder folder_;
  std::array<std::unique_ptr<db::Session>, 2> pool_{db::open_session(*database_),
                                                    db::open_session(*database_)};
  std::mt19937 random_{14};
  int left_invalid_ = 0;
  std::string apply_;
  std::string review_;
  std::string undo_;
};

TEST_F(StoppedFiles, EndAsPromisedOnAPlainTable) {
  run(fmt::format("CREATE TABLE job (id int, lane int, note text); {} CLUSTER job USING by_lane",
                  kIndexes));
  write_files();
  expect_promises_kept();

  // A timeout could stop a build half-way, so it starts none.
  const auto original = dump();
  run("SET statement_timeout = '1min'");
  const auto guard = SqlFile("file", apply_, {}, Dialect::postgres).next();
  const db::Result refused = session_->run(guard.value().sql, {}, db::Fetch::count);
  EXPECT_THAT(refused.failure.value().message, testing::HasSubstr("has a timeout"));

  run("CREATE INDEX job_lane_id_idx ON job (note)");
  EXPECT_ANY_THROW(run_whole(apply_));
  run("DROP INDEX job_lane_id_idx");
  EXPECT_EQ(dump(), original);
}

TEST_F(StoppedFiles, EndAsPromisedOnPartitionsThatHaveChangedSince) {
  run(fmt::format(R"(
    CREATE TABLE job (id int, lane int, note text) PARTITION BY LIST (lane);
    CREATE TABLE "Lane 0" PARTITION OF job FOR VALUES IN (0) WITH (fillfactor = 90);
    CREATE TABLE middle PARTITION OF job FOR VALUES IN (1, 2) PARTITION BY LIST (lane);
    CREATE TABLE leaf PARTITION OF middle DEFAULT;
    CREATE TABLE gone PARTITION OF job FOR VALUES IN (3); {}
    ALTER INDEX leaf_lane_idx RENAME TO renamed; CLUSTER leaf USING renamed;
    COMMENT ON INDEX gone_lane_idx IS 'gone')",
                  kIndexes));
  write_files();
  // The indexes of a new partition come back under names of ours.
  run("DROP TABLE gone; CREATE TABLE later PARTITION OF job FOR VALUES IN (4)");
  const auto original = dump();
  run_whole(apply_);
  EXPECT_EQ(invalid(), "0");
  EXPECT_EQ(value_of("SELECT count(*) FROM pg_partition_tree('job_lane_id_idx')"), "5");
  EXPECT_THAT(value_of("SELECT reloptions FROM pg_class WHERE relname = 'later'"),
              testing::HasSubstr("threshold=1000"));
  const auto of_known = [](std::vector<std::string> lines) {
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("later_"); });
    return lines;
  };
  run_whole(review_);
  run_whole(undo_);
  EXPECT_EQ(of_known(dump()), of_known(original));
  expect_promises_kept();
}

}  // namespace
}  // namespace headroom::postgres
