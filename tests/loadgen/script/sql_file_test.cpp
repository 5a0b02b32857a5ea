#include "sql/files/sql_file.h"

#include <gmock/gmock.h>
#include <zlib.h>

#include "loadgen/script/limits.h"
#include "sql/files/limits.h"
#include "tests/loadgen/script/folder.h"

namespace headroom::loadgen {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Lines = std::vector<std::string>;

// Each statement as "line: sql", and each COPY's rows after it.
Lines read_all(const std::filesystem::path& path, const Defines& defines = {}) {
  Lines all;
  SqlFile file(path, defines, Dialect::postgres);
  while (const auto command = file.next()) {
    all.push_back(std::to_string(command->line) + ": " + command->sql);
    if (!command->copies_from_stdin) continue;
    all.emplace_back();
    for (std::string chunk; file.read_copy_data(chunk);) all.back() += chunk;
  }
  return all;
}

class SqlFileTest : public testing::Test {
 protected:
  Lines read(std::string_view text, const Defines& defines = {}) {
    return read_all(folder_.write("a.sql", text), defines);
  }
  std::string refusal(std::string_view text) {
    return refusal_of([&] { read(text); });
  }

  Folder folder_;
};

TEST_F(SqlFileTest, SplitsAtSemicolonsAndDropsOuterComments) {
  EXPECT_THAT(read("-- one; two\nSELECT 1;;SELECT\n 2 -- why\n;\n/* a /* b; */ */ SELECT 3"),
              ElementsAre("2: SELECT 1", "2: SELECT\n 2", "5: SELECT 3"));
}

TEST_F(SqlFileTest, KeepsSemicolonsInsideAStatement) {
  for (const std::string sql : {
           "SELECT 'a;''b', \"c;\"\"d\", E'\\';', '\\' /* ; */ || $$;$$ || $a$ $$; $a$, a$b$",
           "CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)",
           "CREATE PROCEDURE p() BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; SELECT 2; END",
           "CREATE FUNCTION begin(atomic int) RETURNS int RETURN $1",
           "BEGIN",
       }) {
    EXPECT_THAT(read(sql + "; END;"), ElementsAre("1: " + sql, "1: END"));
  }
}

TEST_F(SqlFileTest, FollowsStandardConformingStrings) {
  EXPECT_EQ(read("SET standard_conforming_strings = off;\nSELECT 'a\\';b';").back(),
            "2: SELECT 'a\\';b'");
}

TEST_F(SqlFileTest, PassesCopyRowsUntouched) {
  EXPECT_THAT(read("COPY t (a) FROM stdin; SELECT 1;\nit's\t:n\t\\N\n\n\\\\.\n\\.\nSELECT 2;",
                   {{"n", "5"}}),
              ElementsAre("1: COPY t (a) FROM stdin", "it's\t:n\t\\N\n\n\\\\.\n", "5: SELECT 1",
                          "6: SELECT 2"));
}

TEST_F(SqlFileTest, StreamsLongCopiesAndSkipsRowsThatAreNotRead) {
  const std::string rows = repeated("1\tsome text\n", 30'000);
  const auto path = folder_.write("a.sql", "COPY t FROM stdin;\n" + rows + "\\.\nSELECT 1;");
  EXPECT_THAT(read_all(path), ElementsAre(testing::_, rows, "30003: SELECT 1"));

  SqlFile file(path, {}, Dialect::postgres);
  file.next();
  std::string chunk;
  ASSERT_TRUE(file.read_copy_data(chunk));
  EXPECT_LT(chunk.size(), rows.size() / 4);
  EXPECT_EQ(file.next().value().sql, "SELECT 1");
}

TEST_F(SqlFileTest, ReadsAQuoteThatSpansManyBlocks) {
  const std::string sql = "SELECT $$" + repeated("a;\n", 100'000) + "$$";
  EXPECT_THAT(read(sql + ";\nSELECT 2"), ElementsAre("1: " + sql, "100002: SELECT 2"));
}

TEST_F(SqlFileTest, RefusesADumpThatEndsInsideItsRows) {
  const std::string copy = "COPY t FROM stdin;\n1\n";
  EXPECT_THAT(read(copy), ElementsAre(testing::_, "1\n"));
  EXPECT_THAT(refusal("-- PostgreSQL database dump\n" + copy),
              HasSubstr("a.sql:2: the rows of this COPY do not end"));
}

TEST_F(SqlFileTest, RefusesADumpThatIsCutOffAnywhere) {
  const std::string head = "-- PostgreSQL database dump\n";
  const std::string dump = head + "CREATE TABLE t (a int);\nCREATE INDEX ON t (a);\n" +
                           "-- PostgreSQL database dump complete";
  EXPECT_EQ(read(dump).size(), 2);
  EXPECT_EQ(read(dump + "\n" + dump + "\nANALYZE;").size(), 5);
  for (std::size_t size = head.size(); size < dump.size(); ++size) {
    EXPECT_THAT(refusal(dump.substr(0, size)), HasSubstr("the dump is cut off")) << size;
  }
  EXPECT_THAT(refusal(head + "SELECT 1;\n" + dump), HasSubstr("a.sql:3: the dump is cut off"));

  const auto read_mariadb = [&](const std::string& text) {
    SqlFile file(folder_.write("a.sql", text), {}, Dialect::mariadb);
    while (file.next()) {
    }
  };
  const std::string rows = "-- MySQL dump 10.13\nDO 1;\n";
  EXPECT_THAT(refusal_of([&] { read_mariadb(rows); }), HasSubstr("'-- Dump completed'"));
  EXPECT_NO_THROW(read_mariadb(rows + "-- Dump completed on 2024-03-01\n"));
}

TEST_F(SqlFileTest, LeavesOutWhatOnlyANewerServerKnows) {
  EXPECT_THAT(read("\\restrict k3y\nSET transaction_timeout = 0;\nSELECT 1;\n\\unrestrict k3y"),
              ElementsAre("3: SELECT 1"));
}

TEST_F(SqlFileTest, WritesVariablesInAsPsqlDoes) {
  EXPECT_THAT(
      read("\\set who 'O''Neil' :n\n\\echo it's :who\n\\timing on\n"
           "SELECT :n, :'who', :\"who\", ':n', a::n, b[1:other], :'path';\n"
           "\\unset n\nSELECT :n",
           {{"n", "5"}, {"path", "a\\b"}}),
      ElementsAre("4: SELECT 5, 'O''Neil5', \"O'Neil5\", ':n', a::n, b[1:other],  E'a\\\\b'",
                  "6: SELECT :n"));
}

TEST_F(SqlFileTest, IncludesFilesAndNamesThem) {
  folder_.write("parts/b.sql", "\\ir c.sql\nSELECT 'b'");
  const auto inner = folder_.write("parts/c.sql", "\n\nSELECT 'c';");
  const auto outer = folder_.write("a.sql", "\\i parts/b.sql\nSELECT 'a';");
  EXPECT_THAT(read_all(outer), ElementsAre("3: SELECT 'c'", "2: SELECT 'b'", "2: SELECT 'a'"));
  EXPECT_EQ(SqlFile(outer, {}, Dialect::postgres).next().value().path, inner);
}

TEST_F(SqlFileTest, NamesTheLineAndTheCause) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"\n\\connect other", "a.sql:2: \\connect is refused"},
           {"\\c other", "a.sql:1: \\c is refused"},
           {"\\! ls", "a.sql:1: the psql command \\! is not supported"},
           {"SELECT 1 \\gexec", "a.sql:1: the psql command \\gexec"},
           {"\\copy t from rows.csv", "a.sql:1: \\copy is not supported"},
           {"\\set a `date`", "a.sql:1: a `shell command`"},
           {"\\i", "a.sql:1: \\i needs a name"},
           {"\\ir a.sql", "included more than 16 deep"},
           {"\\i /dev/null", "a.sql:1: /dev/null is a pipe or a device"},
           {"\\ir absent.sql", "absent.sql: cannot open it: No such file"},
           {"SELECT\n'open;\nSELECT 2;", "a.sql:2: this quote is never closed: 'open;"},
           {"\n/* open", "a.sql:2: this comment is never closed"},
           {"SELECT 1,\nf(1;\nSELECT 2;", "a.sql:2: a ( on this line is never closed"},
           {"CREATE PROCEDURE p()\nBEGIN ATOMIC SELECT 1;",
            "a.sql:2: this BEGIN ATOMIC has no END"},
           {"\x1B[32mSELECT 1", "a.sql:1: this line holds a terminal's colour codes"},
           {"PGDMP\1\0"s, "pg_restore -f"},
           {"SELECT\0"s, "a.sql: holds a zero byte"},
       }) {
    EXPECT_THAT(refusal(text), HasSubstr(message)) << text;
  }
  EXPECT_THAT(refusal_of([&] { read_all(folder_.path()); }), HasSubstr("is a folder"));
}

TEST_F(SqlFileTest, RefusesALinePastTheLimit) {
  EXPECT_THAT(refusal("SELECT 1;\n" + std::string(kMaxStatementBytes + 200'000, 'x')),
              HasSubstr("a.sql:2: a line, quote or comment that starts here is longer than"));
}

TEST_F(SqlFileTest, ReadsAFileHoweverItWasSaved) {
  const auto text = [](const std::string& end) {
    return "\\set n 1" + end + "COPY t FROM stdin;" + end + "é" + end + "\\." + end + "SELECT :n";
  };
  const Lines plain = read(text("\n"));
  ASSERT_THAT(plain, ElementsAre("2: COPY t FROM stdin", "é\n", "5: SELECT 1"));
  EXPECT_EQ(read(text("\r\n")), plain);
  EXPECT_EQ(read(text("\r")), plain);
  EXPECT_EQ(read("\xEF\xBB\xBF" + text("\n")), plain);

  const std::u16string_view wide =
      u"\uFEFF\\set n 1\r\nCOPY t FROM stdin;\r\né\r\n\\.\r\nSELECT :n";
  EXPECT_EQ(read({reinterpret_cast<const char*>(wide.data()), 2 * wide.size()}), plain);

  const auto packed = folder_.path() / "a.sql.gz";
  gzFile file = gzopen(packed.c_str(), "wb");
  gzputs(file, text("\n").c_str());
  gzclose(file);
  EXPECT_EQ(read_all(packed), plain);
  std::filesystem::resize_file(packed, 30);
  EXPECT_THAT(refusal_of([&] { read_all(packed); }), HasSubstr("cut off or damaged"));
}

TEST_F(SqlFileTest, KeepsOddCharactersInsideStringsOnly) {
  EXPECT_THAT(read("\\set\u00A0n\u00A01\n\uFEFFSELECT\u00A0:n\u00A0|| 'a\u00A0b\r\n'"),
              ElementsAre("2: SELECT 1 || 'a\u00A0b\r\n'"));
}

}  // namespace
}  // namespace headroom::loadgen
