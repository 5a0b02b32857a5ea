#include "tests/engines/sqlserver/saved.h"

#include "base/table_text.h"
#include "engines/sqlserver/queries.h"

// The reading of saved results.
namespace headroom::sqlserver {
namespace {

using boost::algorithm::replace_all_copy;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Cells = std::vector<std::vector<std::string>>;

// Without spaces, which a statement loses around a separator that was not quoted.
std::string all_that_was_read(const std::filesystem::path& place) {
  std::string json = to_json(Report{.run = run_in(place)});
  std::erase(json, ' ');
  return json;
}

Cells cells_of(std::string_view result) {
  const std::string text = made_up("troubled", result);
  Cells cells;
  for (const std::string_view line : split(trimmed(text), '\n')) {
    const Fields fields = split(line, ',');
    cells.emplace_back(fields.begin(), fields.end());
  }
  return cells;
}

std::string utf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char letter : ascii) bytes += {letter, '\0'};
  return bytes;
}

std::string unquoted(const Cells& rows, std::string_view separator) {
  std::string text;
  for (const auto& row : rows) text += joined(row, separator) + "\r\n";
  return text;
}

std::string as_sqlcmd(Cells cells, std::string_view separator, bool pads) {
  const std::size_t rows = cells.size() - 1;
  cells.insert(cells.begin() + 1, cells.front());
  for (std::size_t column = 0; column < cells[0].size(); ++column) {
    const std::size_t width = pads ? 100 : cells[0][column].size();
    cells[1][column].assign(width, '-');
    for (auto& row : cells) row[column] = fmt::format("{:{}}", row[column], pads ? width : 1);
  }
  return fmt::format("{}\r\n({} rows affected)\r\n\r\n", unquoted(cells, separator), rows);
}

// Semicolons, decimal commas, grouped thousands, and every row as wide as the widest.
std::string as_german_excel(Cells cells) {
  for (auto& row : cells) {
    for (std::string& cell : row) {
      if (cell.find_first_not_of("0123456789.") != std::string::npos) continue;
      if (std::ranges::count(cell, '.') == 1) {
        std::ranges::replace(cell, '.', ',');
      } else if (cell.find('.') == std::string::npos) {
        for (auto at = std::ssize(cell) - 3; at > 0; at -= 3) cell.insert(at, ".");
      }
    }
    row.resize(25);
  }
  return unquoted(cells, ";") + "(3 Zeilen betroffen);;;;\r\n;;;;\r\n";
}

TEST(Results, AreTheSameInTheScriptTheReaderAndTheGuide) {
  const std::string guide = content_of(HEADROOM_SOURCE_DIR "/docs/hpc-pack.md");
  for (const ResultKind& kind : result_kinds()) {
    const std::string sql = query(fmt::format("collect/{}", kind.name));
    std::size_t at = sql.find(fmt::format("'{}' AS result,\n", kind.name));
    for (const std::string& column : kind.columns) {
      const char* end = &column == &kind.columns.back() ? "\n  FROM" : ",\n";
      at = sql.find(" AS " + column + end, at);
      ASSERT_NE(at, std::string::npos) << kind.name << "." << column;
    }
    EXPECT_THAT(guide, HasSubstr(fmt::format("`{}`", kind.name)));
    EXPECT_THAT(collecting_script(), HasSubstr(sql + "GO\n"));
  }
}

TEST(Results, ReadAlikeHoweverTheyWereSaved) {
  const std::string expected = all_that_was_read(in_tests("made-up/troubled"));
  const std::vector<std::function<std::string(const Cells&)>> tools{
      [](const Cells& cells) {
        return unquoted({cells.begin() + 1, cells.end()}, ",");
      },
      [](const Cells& cells) { return unquoted(cells, "\t"); },
      [](const Cells& cells) { return as_sqlcmd(cells, ",", false); },
      [](const Cells& cells) { return as_sqlcmd(cells, "|", true); },
      [](const Cells& cells) { return as_sqlcmd(cells, " ", true); },
      as_german_excel};
  for (const auto& tool : tools) {
    const tests::Folder apart;
    const tests::Folder together;
    std::string all = "Changed database context to 'HPCScheduler'.\r\n";
    int count = 0;
    for (const ResultKind& kind : result_kinds()) {
      const std::string text = tool(cells_of(kind.name));
      apart.write(fmt::format("Query {}.txt", ++count), "\xEF\xBB\xBF" + text);
      all += text + "Warning: Null value is eliminated by an aggregate or other SET operation.\r\n";
    }
    apart.write("collect.sql", collecting_script());
    const auto file = together.write("out.rpt", utf16(all));
    EXPECT_EQ(all_that_was_read(apart.path()), expected) << &tool - tools.data();
    EXPECT_EQ(all_that_was_read(file), expected) << &tool - tools.data();
  }
}

TEST_F(Saved, GivesTheFiguresOfTheFiles) {
  start_from("troubled");
  const headroom::Run run = run_in(folder.path());
  const Index& index = run.catalog.indexes.at(2);
  EXPECT_EQ(index.definition,
            "CREATE INDEX [IX_Task_Job] ON [dbo].[Task] ([JobId], [Id] DESC) ON [PRIMARY]");
  EXPECT_EQ(index.after.density, 0.125);
  EXPECT_THAT(run.catalog.indexes.at(3).columns, ElementsAre("NodeId", "State"));
  EXPECT_EQ(run.server.files.at(1).write_ms, 24);
  EXPECT_EQ(run.server.record->neighbours.at("HPCReporting"), 3 * 0x1p30);
  EXPECT_EQ(run.server.record->waits->front().event, "WRITELOG");
  EXPECT_THAT(run.server.record->cut_offs->front().sql, testing::StartsWith("UPDATE Task"));
  EXPECT_THAT(run.not_checked, IsEmpty());
}

TEST_F(Saved, TakesColumnsInAnyOrderAndTextOnSeveralLines) {
  folder.write("a.csv",
               "Statement_Text,total_rows,total_physical_reads,total_logical_reads,max_elapsed_ms,"
               "total_elapsed_ms,execution_count\n\"SELECT \"\"a\"\",\n  b FROM café\",1,2,3,4,5,"
               "1.5E+06");
  const Statement statement = run_in(folder.path()).statements.at(0);
  EXPECT_EQ(statement.sql, "SELECT \"a\",\n  b FROM café");
  EXPECT_EQ(statement.calls, 1'500'000);
}

TEST_F(Saved, KeepsAnUnquotedTextAsItWas) {
  replace("statements", "statements,1,2,3,4,5,6,SELECT a, b,c FROM t\nstatements,1,2,3,4,5,6,,x\n");
  const headroom::Run run = run_in(folder.path());
  EXPECT_EQ(run.statements.at(0).sql, "SELECT a, b,c FROM t");
  EXPECT_EQ(run.statements.at(1).sql, "x");
}

TEST_F(Saved, ReadsStringsWhoseQuotesAWordProcessorCurled) {
  start_from("troubled");
  const std::string clean = to_json(report());
  edit("timeouts", "'", "’");
  EXPECT_EQ(to_json(report()), clean);
  edit("timeouts", ",1412,", ",,");
  EXPECT_THAT(refusal(), HasSubstr("'aborted_count' should hold a count"));
}

TEST_F(Saved, NamesWhatIsWrongAndWhere) {
  EXPECT_THAT(refusal(), HasSubstr("holds none of the results"));
  const std::string pages = made_up("troubled", "pages");
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {",page_count", "", "p.csv:1: the result 'pages' lacks the column 'page_count'"},
           {"12.5", "12. Mai", "p.csv:4: the column 'avg_page_space_used_in_percent' should"},
           {"12.5", "125", "p.csv:4: the column 'avg_page_space_used_in_percent' should"},
           {"12.5", "12,5", "p.csv:4: this row of 'pages' has 8 values for 7 columns"},
           {",96.2,NULL", "", "p.csv:6: this row of 'pages' ends before its column 'avg_page"},
           {"pages,dbo,Trace", "pagez,dbo,Trace", "p.csv:6: the column 'result' should hold"},
           {",Trace", ",\"Trace", "p.csv:6: a quote is never closed"},
           {"result", std::string(1, '\0'), "p.csv: it is not text"},
           {pages, "a,b\n1,2\n", "p.csv:1: this is none of the results"}}) {
    folder.write("p.csv", replace_all_copy(pages, from, to));
    EXPECT_THAT(refusal(), HasSubstr(message));
  }
  folder.write("p.csv", pages);
  folder.write("q.csv", made_up("healthy", "pages"));
  EXPECT_THAT(refusal(), HasSubstr("q.csv: the result 'pages' is also in"));
}

TEST_F(Saved, DoesNotTakeWhatItLacksForHealth) {
  start_from("healthy");
  folder.write("pages.csv", "Msg 297, Level 16, State 1, Server A, Line 2\nNo permission.\n");
  edit("server", "READ_WRITE", "OFF");
  std::map<std::string, std::string> reasons;
  for (const NotChecked& gap : run_in(folder.path()).not_checked) reasons[gap.rule] = gap.reason;
  EXPECT_THAT(reasons["sparse-index"], AllOf(HasSubstr("'pages'"), HasSubstr("No permission.")));
  EXPECT_THAT(reasons["timeout"], HasSubstr("SET QUERY_STORE = ON"));
}

}  // namespace
}  // namespace headroom::sqlserver
