#include <fstream>

#include <gmock/gmock.h>

#include "base/text.h"
#include "sql/files/rights.h"
#include "sql/migrations/migration_file.h"
#include "tests/support/folder.h"
#include "tests/support/refusal.h"

namespace headroom {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Files = std::vector<std::pair<std::string, std::string>>;

// A statement to a line, and an empty line between transactions.
std::string sent_by(const std::vector<MigrationPath>& files, const Reading& reading) {
  std::string text;
  bool is_open = false;
  for (const MigrationPath& path : files) {
    MigrationFile file(path, reading);
    while (const std::optional<SqlCommand> command = file.next()) {
      const bool controls = controls_transaction(command->sql, reading.dialect);
      if (!controls) text += on_one_line(command->sql) + "\n";
      if (controls) is_open = command->sql != "COMMIT";
      if (!is_open && !text.empty() && !text.ends_with("\n\n")) text += "\n";
    }
  }
  return std::string(trimmed(text)) + (is_open ? " (left open)" : "");
}

class ToolFixture : public testing::TestWithParam<std::string> {};

TEST_P(ToolFixture, IsSentAsItsToolSendsIt) {
  const std::string folder = HEADROOM_SOURCE_DIR "/tests/migrations/tools/" + GetParam();
  const Convention* given = GetParam() == "sqlx" ? &convention_named("sqlx") : nullptr;
  for (const Direction direction : {Direction::up, Direction::down}) {
    std::ifstream record(folder + (direction == Direction::up ? ".up.txt" : ".down.txt"));
    if (!record && GetParam() == "prisma") continue;
    const std::string wanted{std::istreambuf_iterator<char>(record), {}};
    const auto files = in_running_order({folder}, direction, given);
    EXPECT_EQ(files.at(0).convention->name, GetParam());
    EXPECT_EQ(sent_by(files, {.direction = direction}), trimmed(wanted));
  }
}

INSTANTIATE_TEST_SUITE_P(Tools, ToolFixture,
                         testing::Values("flyway", "goose", "dbmate", "sql-migrate",
                                         "golang-migrate", "tern", "mybatis", "prisma", "sqlx",
                                         "postgrator"));

std::vector<std::string> order_of(const std::vector<std::string>& names,
                                  Direction direction = Direction::up) {
  const tests::Folder folder;
  for (const std::string& name : names) folder.write(name, "");
  std::vector<std::string> order;
  for (const MigrationPath& file : in_running_order({folder.path()}, direction))
    order.push_back(file.path.lexically_relative(folder.path()));
  return order;
}

std::string sent_for(const Files& files, const Reading& reading = {}) try {
  const tests::Folder folder;
  for (const auto& [name, text] : files) folder.write(name, text);
  return sent_by(in_running_order({folder.path()}, reading.direction), reading);
} catch (const InputError& error) {
  return error.what();
}

TEST(MigrationFolder, RunsByVersionWhereverThatStands) {
  const std::vector<std::string> flyway{"V10__c.sql",       "R__views.sql", "V2__b.sql",
                                        "old/V1_10__y.sql", "V1.9__x.sql",  "U2__b.sql",
                                        "U10__c.sql",       "notes.txt",    ".V3__swap.sql"};
  EXPECT_THAT(order_of(flyway), ElementsAre("V1.9__x.sql", "old/V1_10__y.sql", "V2__b.sql",
                                            "V10__c.sql", "R__views.sql"));
  EXPECT_THAT(order_of(flyway, Direction::down), ElementsAre("U10__c.sql", "U2__b.sql"));
  EXPECT_THAT(order_of({"Schema.v12.sql", "Schema.v3.sql", "embed.go"}),
              ElementsAre("Schema.v3.sql", "Schema.v12.sql"));
  EXPECT_THAT(order_of({"v2.10/a.sql", "v2.8/02_b.sql", "v2.8/01_z.sql", "v2.8.1/c.sql"}),
              ElementsAre("v2.8/01_z.sql", "v2.8/02_b.sql", "v2.8.1/c.sql", "v2.10/a.sql"));
  EXPECT_THAT(order_of({"upgrade-10.sql", "upgrade-9.sql", "down/upgrade-9.sql"}),
              ElementsAre("upgrade-9.sql", "upgrade-10.sql"));
  EXPECT_THAT(
      order_of({"2024-02-01-1_b/up.sql", "2024-01-01-1_a/up.sql", "2024-01-01-1_a/down.sql"}),
      ElementsAre("2024-01-01-1_a/up.sql", "2024-02-01-1_b/up.sql"));
}

TEST(MigrationFolder, SortsNamedFilesOnlyIfAllHaveAVersion) {
  const auto first_of = [](const std::vector<std::string>& paths) {
    return in_running_order(paths, Direction::up).front().path;
  };
  EXPECT_EQ(first_of({"b.sql", "a.sql"}), "b.sql");
  EXPECT_EQ(first_of({"add_v2.sql", "drop_v1.sql"}), "add_v2.sql");
  EXPECT_EQ(first_of({"V10__a.sql", "V9__b.sql"}), "V9__b.sql");
  EXPECT_EQ(first_of({"10_a.sql", "9_b.sql"}), "9_b.sql");
}

TEST(MigrationFolder, TakesOneWayFromNamedFilesOfBoth) {
  for (const auto& both : std::vector<std::vector<std::string>>{{"2_a.down.sql", "2_a.up.sql"},
                                                                {"U2__a.sql", "V2__a.sql"}}) {
    EXPECT_THAT(in_running_order(both, Direction::up),
                ElementsAre(testing::Field(&MigrationPath::path, both[1])));
    EXPECT_THAT(in_running_order(both, Direction::down),
                ElementsAre(testing::Field(&MigrationPath::path, both[0])));
  }
}

TEST(MigrationFolder, RefusesWhatItCannotRunAsTheToolWould) {
  const std::string goose = "-- +goose Up\nSELECT 1;\n";
  for (const auto& [files, why] : std::vector<std::pair<Files, std::string>>{
           {{{"V2__a.sql", ""}, {"V02.0__twin.sql", ""}}, "the same version"},
           {{{"tables.sql", ""}, {"indexes.sql", ""}}, "order is not known"},
           {{{"1_a.sql", ""}, {"extra.sql", ""}}, "order is not known"},
           {{{"README.md", ""}}, "no .sql file"},
           {{{"V1__a.sql", ""}, {"V2_b.sql", ""}}, "flyway would not run"},
           {{{"V1__a.sql", ""}, {"afterMigrate.sql", ""}}, "flyway would not run"},
           {{{"1_a.sql", goose}, {"later/2_b.sql", goose}}, "goose would not run"},
           {{{"1_a.sql", goose}, {"2_b.sql", "SELECT 2;"}}, "no comment that starts"},
           {{{"1_a.sql", goose}, {"2_b.go", ""}}, "not a .sql file"},
           {{{"V1__a.sql", ""}, {"V2__B.java", ""}}, "not a .sql file"},
           {{{"1_a.sql", "-- +goose ENVSUB ON\n" + goose}}, "only the tool"},
           {{{"1_a.sql", "SELECT {{ .n }};"}, {"tern.conf", ""}}, "-D n=VALUE"},
           {{{"V1__a.sql", ""}, {"flyway.conf", "flyway.group=true"}}, "share a transaction"}}) {
    const std::string message = sent_for(files);
    EXPECT_THAT(message, HasSubstr(why));
    EXPECT_THAT(message, HasSubstr("--migrate-with"));
  }
  EXPECT_THAT(sent_for({{"1_a.sql", "SELECT 0;\n" + goose}}),
              HasSubstr("1_a.sql:2: goose would not"));
  EXPECT_THAT(sent_for({{"1_a.sql", "-- migrate:up\nBEGIN;\nSELECT 1;\nCOMMIT;\n-- migrate:down"}}),
              HasSubstr("1_a.sql:4: dbmate fails"));
}

TEST(MigrationFile, HasTheTransactionsOfItsToolAndOfTheServer) {
  const std::string commits_midway = "SELECT 1; COMMIT; SELECT 2; SELECT 3;";
  EXPECT_EQ(sent_for({{"V1__a.sql", commits_midway}}), "SELECT 1\n\nSELECT 2\nSELECT 3");
  EXPECT_EQ(sent_for({{"1_a.up.sql", "SELECT 1; SELECT 2"}}), "SELECT 1\nSELECT 2");
  EXPECT_EQ(sent_for({{"1_a.up.sql", "SELECT 1; SELECT 2"}}, {.dialect = Dialect::mariadb}),
            "SELECT 1\n\nSELECT 2");
  EXPECT_EQ(sent_for({{"1_a.up.sql", "BEGIN; SELECT 1;"}}), "SELECT 1 (left open)");
  EXPECT_EQ(sent_for({{"1_a.sql", "-- +goose NO TRANSACTION\n-- +goose Up\nSELECT 1;\nSELECT 2;"}},
                     {.single_transaction = true}),
            "SELECT 1\n\nSELECT 2");
  EXPECT_EQ(sent_for({{"V1__a.sql", "TABLE ${place}.job"}}, {.defines = {{"place", "app"}}}),
            "TABLE app.job");
  const std::string trigger = "CREATE TRIGGER t BEFORE INSERT ON job FOR EACH ROW BEGIN DO 1; END";
  EXPECT_EQ(sent_for({{"1_a.sql", "-- +goose Up\n-- +goose StatementBegin\n" + trigger +
                                      ";\n-- +goose StatementEnd\n"}},
                     {.dialect = Dialect::mariadb}),
            trigger);
}

TEST(MigrationFile, NamesACommandOfAnotherEnginesClient) {
  EXPECT_THAT(sent_for({{"a.sql", "SELECT 1;\nDELIMITER //\nSELECT 2 //"}}),
              HasSubstr("a.sql:2: DELIMITER is a command of mariadb"));
  EXPECT_THAT(sent_for({{"a.sql", "DROP TABLE a\nGO\nDROP TABLE b\nGO"}}),
              HasSubstr("GO is a command"));
  EXPECT_THAT(sent_for({{"a.sql", ".read b.sql"}}), HasSubstr(".read is a command of sqlite3"));
  EXPECT_THAT(sent_for({{"a.sql", "\\set a 1\nSELECT 1;"}}, {.dialect = Dialect::sqlite}),
              HasSubstr("\\set is a command of psql"));
  EXPECT_EQ(sent_for({{"a.sql", "SELECT '\nGO\n'"}}), "SELECT ' GO '");
}

TEST(Rights, AreToldFromOtherChanges) {
  for (const auto& [sql, rights] : std::vector<std::pair<std::string, Rights>>{
           {"ALTER FUNCTION f(a int, b int) OWNER TO app", Rights::grants},
           {"ALTER TABLE owner OWNER TO app", Rights::grants},
           {"REVOKE ALL ON t FROM PUBLIC", Rights::grants},
           {"ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO app", Rights::grants},
           {"GRANT CONNECT ON DATABASE live TO app", Rights::elsewhere},
           {"SET SESSION AUTHORIZATION 'app'", Rights::elsewhere},
           {"CREATE POLICY p ON t TO app USING (true)", Rights::names_roles},
           {"ALTER TABLE t RENAME owner TO holder", Rights::none},
           {"ALTER TABLE t ADD c int, OWNER TO app", Rights::none}}) {
    EXPECT_EQ(rights_in(sql, Dialect::postgres), rights) << sql;
  }
}

}  // namespace
}  // namespace headroom
