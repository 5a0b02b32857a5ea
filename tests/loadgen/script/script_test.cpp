#include "loadgen/script/script.h"

#include <random>

#include <gmock/gmock.h>

#include "loadgen/script/interpreter.h"
#include "loadgen/script/limits.h"
#include "sql/files/guard.h"
#include "sql/files/sql_file.h"
#include "tests/loadgen/script/folder.h"

namespace headroom::loadgen {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Examples = std::vector<std::pair<std::string, std::string>>;

ScriptStatement statement(const std::string& text) {
  return parse_script(text, "a.sql", Dialect::postgres).statements().at(0);
}

std::string refusal(const std::string& text, const Defines& defines = {}) {
  return refusal_of([&] {
    const Script script = parse_script(text, "a.sql", Dialect::postgres);
    check_variables({&script}, defines);
  });
}

TEST(Script, FindsStatementsAndTheirLines) {
  const Script script = parse_script(
      "-- why\n\\set a 1 + \\\n  2\nBEGIN; SELECT ';',\n $$\\set$$ \\gset\n/*+ hint */ END",
      "jobs/claim.sql", Dialect::postgres);
  EXPECT_EQ(script.name(), "claim");
  std::vector<std::string> found;
  for (const auto& one : script.statements()) {
    found.push_back(std::to_string(one.line) + ": " + one.text);
  }
  EXPECT_THAT(found,
              testing::ElementsAre("4: BEGIN", "4: SELECT ';',\n $$\\set$$", "6: /*+ hint */ END"));
}

TEST(Script, GivesEachUseOfAVariableAParameter) {
  for (const auto& [text, sql] : Examples{
           {"SELECT :a::int + :a, /* :a */ b::text", "SELECT $1::int + $2, /* :a */ b::text"},
           {"SELECT '12:30', 'HH:MI', v[1:n], v[:i]", "SELECT '12:30', 'HH:MI', v[1:n], v[$1]"},
           {"SELECT a IS DISTINCT FROM :a LIMIT :n", "SELECT a IS DISTINCT FROM $1 LIMIT $2"},
           {"SELECT f(a := :a) ORDER BY :p <-> b", "SELECT f(a := $1) ORDER BY $2 <-> b"},
           {"CALL p(:größe)", "CALL p($1)"},
           {"BEGIN", "BEGIN"},
       }) {
    EXPECT_EQ(statement(text).sql, sql);
    EXPECT_TRUE(statement(text).preparable) << text;
  }
}

TEST(Script, SendsAsTextWhereNoParameterMayStand) {
  for (const std::string text :
       {"SET lock_timeout = :n", "SELECT * FROM part_:n", "SELECT * FROM :n", "SELECT :n.id",
        "SELECT 'node-:n', :n", "SELECT 1 ORDER BY :n", "SELECT v[1:n]", "DO $$ SELECT :n $$",
        "SELECT 1 \\; SELECT 2"}) {
    const ScriptStatement parsed = statement("\\set n 1\n" + text);
    EXPECT_FALSE(parsed.preparable) << text;
    EXPECT_EQ(parsed.sql, parsed.text);
  }
}

TEST(Script, NotesTimeoutsThatItSets) {
  using Sets = ScriptStatement::Sets;
  EXPECT_EQ(statement("set local Statement_Timeout = '20ms'").sets, Sets::statement_timeout);
  EXPECT_TRUE(statement("SET LOCAL lock_timeout = 1").sets_local);
  EXPECT_EQ(statement("SET SESSION lock_timeout TO 5").sets, Sets::lock_timeout);
  EXPECT_FALSE(statement("SET SESSION lock_timeout TO 5").sets_local);
  EXPECT_EQ(statement("SET LOCAL work_mem = 64").sets, Sets::nothing);
}

TEST(Script, NamesTheLineAndTheCause) {
  for (const auto& [text, message] : Examples{
           {"-- nothing", "a.sql: the script has no commands"},
           {"\n\\shell ls", "a.sql:2: \\shell is refused"},
           {"\\setshell a ls", "a.sql:1: \\setshell is refused"},
           {"\\slep 1",
            "a.sql:1: \\slep is not a command of pgbench scripts. Did you mean 'sleep'"},
           {"\\set a", "a.sql:1: the expression ends where a value should follow"},
           {"\\set a=1", "a.sql:1: \\set needs a name"},
           {"\\set a 1;", "a.sql:1: expected an operator or the end of the line, not ';'"},
           {"\\set a randm(1, 2)", "a.sql:1: unknown function randm. Did you mean 'random'?"},
           {"\\set a random(1)", "a.sql:1: random takes 2 arguments, not 1"},
           {"\\set a 1 < 2 < 3", "a.sql:1: comparisons cannot be chained"},
           {"\\set a 9223372036854775808", "a.sql:1: the number 9223372036854775808 is out of"},
           {"\\sleep 1.5 ms", "a.sql:1: \\sleep takes a whole number"},
           {"\\sleep 1 min", "a.sql:1: \\sleep takes a whole number"},
           {"\\set a 1\n\\gset", "a.sql:2: \\gset must follow an SQL statement"},
           {"SELECT 1 \\gset a b", "a.sql:1: unexpected 'b' after \\gset"},
           {"\n\\if 1\nSELECT 1;", "a.sql:2: this \\if has no \\endif"},
           {"\\endif", "a.sql:1: this \\endif has no \\if"},
           {"\\if 1\n\\else\n\\elif 1\n\\endif", "a.sql:3: \\elif cannot come after \\else"},
           {"\\startpipeline\nSELECT 1;", "a.sql:1: this \\startpipeline has no \\endpipeline"},
           {"SELECT 1;\nSELECT 'open;", "a.sql:2: this quote is never closed"},
           {"COPY t FROM stdin;", "a.sql:1: a script cannot COPY from stdin"},
       }) {
    EXPECT_THAT(refusal(text), StartsWith(message));
  }
}

TEST(Script, RefusesInputPastItsLimits) {
  EXPECT_THAT(refusal(std::string(kMaxScriptBytes + 1, '\n')), HasSubstr("may be at most 4 MB"));
  EXPECT_THAT(refusal('\n' + std::string(kMaxScriptLineBytes + 1, 'x')),
              StartsWith("a.sql:2: this line is longer"));
  EXPECT_THAT(refusal(repeated("\\if 1\n", 101)), StartsWith("a.sql:101: \\if is nested more"));
  for (const char* opening : {"(", "- ", "abs(", "not "}) {
    EXPECT_THAT(refusal("\\set a " + repeated(opening, 50'000)), HasSubstr("more than 500 deep"));
  }
  EXPECT_THAT(refusal("\\set a least(" + repeated("1,", 16) + "1)"),
              HasSubstr("1 to 16 arguments"));
}

TEST(Script, FindsVariablesThatNothingSets) {
  EXPECT_THAT(refusal("\\set lane 1\nSELECT 1,\n :lanes"),
              testing::AllOf(StartsWith("a.sql:3: nothing has set :lanes"), HasSubstr("'lane'?")));
  EXPECT_THAT(refusal("\\set n :n + 1"), StartsWith("a.sql:1: nothing has set :n"));
  EXPECT_THAT(refusal("SELECT count(*) AS n \\gset p_\nSELECT :p_m"), HasSubstr("set :p_m"));
  EXPECT_EQ(refusal("\\set n :n + :scale + :client_id", {{"n", "0"}}), "accepted");
  for (const char* text : {"SELECT count(*), 1 AS \"Id\" \\gset p_\nSELECT :p_count, :p_Id",
                           "SELECT * FROM t \\aset\nSELECT :anything", "SELECT 'HH:MI', v[1:n]",
                           "\\if random(0, 1)\n\\set b :a\n\\endif\n\\set a 1"}) {
    EXPECT_EQ(refusal(text), "accepted") << text;
  }

  const Script sets = parse_script("\\set a 1", "sets.sql", Dialect::postgres);
  const Script uses = parse_script("\\set b :a", "uses.sql", Dialect::postgres);
  EXPECT_NO_THROW(check_variables({&uses, &sets}, {}));
  EXPECT_THROW(check_variables({&uses}, {}), InputError);
}

TEST(Script, HasPgbenchsBuiltIns) {
  EXPECT_EQ(builtin_script("tpcb-like", Dialect::postgres).statements().size(), 7);
  EXPECT_EQ(builtin_script("si", Dialect::postgres).statements().size(), 5);
  EXPECT_EQ(builtin_script("se", Dialect::postgres).name(), "select-only");
  EXPECT_EQ(builtin_script("select-only", Dialect::postgres).statements().at(0).sql,
            "SELECT abalance FROM pgbench_accounts WHERE aid = $1");
  EXPECT_THAT(refusal_of([] { builtin_script("s", Dialect::postgres); }),
              HasSubstr("more than one"));
  EXPECT_THAT(refusal_of([] { builtin_script("x", Dialect::postgres); }),
              HasSubstr("simple-update, tpcb-like"));
}

TEST(Script, ReadsAFileAsWindowsOrAWebPageLeftIt) {
  const Folder folder;
  const Script script = read_script(
      folder.write("a.sql", "\uFEFF\\set\u00A0a 1 + \\\r\n 2\r\nSELECT\u00A0:a\u00A0+\r\n1"),
      Dialect::postgres);
  EXPECT_EQ(script.statements().at(0).sql, "SELECT $1 +\n1");
  EXPECT_EQ(script.statements().at(0).line, 3);
}

TEST(Script, EitherRunsOrRefusesAnyJumble) {
  const std::vector<std::string> pieces = {
      "\n\\set a ", "\n\\if ", "\n\\else\n", "\n\\endif\n", "\\gset", "\n\\sleep ", "\\", "\\;",
      "SELECT ",    ":a",      ":",          "'",           "$$",     "/*",         "(",  ")",
      "1",          "-",       " and ",      "hash(",       ",",      "\n",         ";",  "e"};
  std::mt19937 random(1);
  int ran = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (auto count = random() % 8; count > 0; --count) text += pieces[random() % pieces.size()];
    const std::string outcome = refusal_of([&] {
      Interpreter interpreter(0, 1, {{"a", "2"}});
      interpreter.start(parse_script(text, "a.sql", Dialect::postgres));
      while (interpreter.next().kind == Interpreter::Action::Kind::execute) {
        ASSERT_FALSE(interpreter.text().empty()) << text;
      }
      ++ran;
    });
    ASSERT_TRUE(outcome == "accepted" || outcome.starts_with("a.sql:")) << text;
  }
  EXPECT_GT(ran, 500);
}

void expect_readable(const std::filesystem::path& path) {
  SCOPED_TRACE(path);
  if (path.stem() == "workload" || path.stem() == "hold") {
    const Script script = read_script(path, Dialect::postgres);
    check_variables({&script}, {});
    for (const auto& one : script.statements())
      EXPECT_EQ(reaches_outside(one.text, Dialect::postgres), std::nullopt);
  } else if (path.stem() == "setup" || path.stem() == "age") {
    SqlFile file(path, {}, Dialect::postgres);
    while (const auto one = file.next())
      EXPECT_EQ(reaches_outside(one->sql, Dialect::postgres), std::nullopt);
  }
}

TEST(Script, ReadsEveryCaseWithoutAnAlarm) {
  int files = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(HEADROOM_SOURCE_DIR "/tests/cases")) {
    if (entry.path().extension() != ".sql") continue;
    expect_readable(entry.path());
    ++files;
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace headroom::loadgen
