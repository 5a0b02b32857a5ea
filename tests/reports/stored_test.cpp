#include "tests/reports/stored.h"

#include <set>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "base/utf8.h"
#include "reports/reports.h"

namespace headroom::reports {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;
using testing::Not;

TEST(StoredReport, EveryFieldOfFormatOneKeepsItsPlaceAndValue) {
  const Json stored = Json::parse(stored_text()).flatten();
  const Json today = Json::parse(to_json(tune_report())).flatten();
  ASSERT_GT(stored.size(), 1000U);
  for (const auto& field : stored.items()) {
    if (field.key().ends_with("/queued_tasks")) continue;  // no release wrote anything but null
    const Json now = today.value(field.key(), Json("missing"));
    if (field.value().is_number_float() && now.is_number()) {
      EXPECT_NEAR(now.get<double>() / field.value().get<double>(), 1, 1e-9) << field.key();
    } else {
      EXPECT_EQ(now, field.value()) << field.key();
    }
  }
}

// The stored report with `text` in place of every string that a user could have had a hand in.
Report with_text(const std::string& text, const std::string& command) {
  const std::set<std::string> enumerations{"severity", "status",     "actor", "unit",
                                           "kind",     "comparison", "write"};
  Json json = Json::parse(stored_text());
  const Json flat = json.flatten();
  for (const auto& field : flat.items()) {
    const Json::json_pointer path(field.key());
    if (field.value().is_string() && !enumerations.contains(path.back())) json[path] = text;
  }
  json["trace"]["not_replayable"][text] = 1;
  json["settings"][text] = text;
  Report report = report_from_json(json.dump());
  report.command = command;
  report.partial = text + "\xFF";
  report.run->load.faults.at(0).kind = text;
  report.findings.at(1).curve = Curve{text, text, {{1, 2}, {3, 4}}};
  return report;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

TEST(UsersText, IsNeverMarkupInThePage) {
  const std::string page = html(with_text("</svg></pre><script>\"' &amp; {{title}}", "tune"));
  EXPECT_THAT(page, Not(HasSubstr("</pre><script")));
  EXPECT_THAT(page, HasSubstr("&lt;script&gt;&quot;&apos; &amp;amp; {{title}}"));
  const std::string plain = html(with_text("plain", "tune"));
  EXPECT_EQ(std::ranges::count(page, '<'), std::ranges::count(plain, '<'));
}

TEST(UsersText, IsNeverMarkupInMarkdown) {
  const std::string text = markdown(with_text("- a|b <i>[c](d) *e* _f_ g_h\n```\n# z", "tune"));
  EXPECT_THAT(text, HasSubstr(R"(| - a\|b &lt;i&gt;\[c\](d) \*e\* \_f\_ g_h \`\`\` \# z |)"));
  EXPECT_THAT(text, HasSubstr("\n- \\- a"));
  bool fenced = false;
  for (const std::string& line : lines_of(text)) {
    if (line.starts_with("````")) fenced = !fenced;
    const bool is_raw = line == "# z" || line.find("a|b") != std::string::npos;
    EXPECT_TRUE(fenced || !is_raw) << line;
  }
  EXPECT_FALSE(fenced);
}

TEST(UsersText, StaysInsideSqlComments) {
  Report report = with_text("x\nSELECT 1;\rSELECT 2;", "tune");
  for (Finding& finding : report.findings) finding.apply = finding.undo = "ANALYZE;";
  for (const std::string& line : lines_of(apply_sql(report) + undo_sql(report))) {
    EXPECT_TRUE(line.empty() || line.starts_with("-- ") || line == "\\set ON_ERROR_STOP on" ||
                line == "ANALYZE;")
        << line;
    EXPECT_THAT(line, Not(HasSubstr("\r")));
  }
}

TEST(UsersText, SurvivesInXml) {
  const std::string text = "a<b & \"c\" ]]>";
  pugi::xml_document document;
  ASSERT_TRUE(document.load_string(junit(with_text(text, "stress")).c_str()));
  EXPECT_EQ(document.select_node("//testcase/@name").attribute().value(), text);
}

TEST(UsersText, BringsNoControlCharactersOrBrokenBytes) {
  const std::string text = "\x1b[2J\a\b\xC2\x9B";
  for (const char* command : {"tune", "stress"}) {
    const Report report = with_text(text, command);
    for (const std::string& output :
         {terminal(report, text, {}), markdown(report), html(report), junit(report)}) {
      EXPECT_EQ(output.find_first_of("\x1b\a\b\x9B"), std::string::npos);
      EXPECT_THAT(output, HasSubstr("u001b"));
      EXPECT_TRUE(is_utf8(output));
    }
  }
}

}  // namespace
}  // namespace headroom::reports
