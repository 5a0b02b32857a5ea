#include "loadgen/capture/script.h"

#include <gmock/gmock.h>

#include "loadgen/capture/dispatcher.h"
#include "loadgen/capture/pass.h"
#include "tests/support/refusal.h"

namespace headroom::capture {
namespace {

using testing::HasSubstr;

Script parsed(const std::string& text) {
  return parse_script({.path = "a.sql", .script = text}, {});
}

TEST(CaptureScript, NamesTheLineOfEachSlip) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"\n\\rwo job :id=id\nSELECT 1;", "a.sql:2: expected one of"},
           {"\\number :a 1 2\n\nSELECT :b;", "a.sql:3: nothing has set :b"},
           {"SELECT 1\n\\sleep 1 ms",
            "a.sql:2: the statement before this command has no semicolon"},
           {"\\bind 1\nSELECT $1,\n$2;", "a.sql:3: nothing gives $2 a value"},
           {"\\result :a=id\nSELECT 1;", "a.sql:1: \\result must follow a statement"},
           {"\\number :a 5 1\nSELECT 1;", "a.sql:1: 1 is not from 5"},
           {"SELECT 1;\nSELECT 'open", "a.sql:2: a quote or a comment is not closed"},
           {"\\choose :a, :b 1 2 9  3\nSELECT 1;", "a.sql:1: expected a :variable, a string"},
           {"-- nothing", "a.sql: the script has no statement"}}) {
    EXPECT_THAT(tests::refusal_of([&] { parsed(text); }), HasSubstr(message));
  }
}

TEST(CaptureScript, WritesAStoresValueInAsText) {
  const Script script =
      parsed("\\number :a 1 2\nSELECT :a, :'a', ':a' WHERE 1 IN (:a) AND 2-:a > 0;");
  const Wording wording(script.statements.at(0), script.statements.at(0).sql);
  EXPECT_EQ(wording.text({{"-7", "8"}}),
            "SELECT  -7, '-7', ':a' WHERE 1 IN ( -7, 8) AND 2- -7 > 0");
  EXPECT_THAT(wording.text({{"1; DROP TABLE job --'"}}),
              HasSubstr("SELECT '1; DROP TABLE job --''', "));
}

TEST(Dispatcher, SpeedsUpJobsAndNotPollsAndStartsWhatFollowsAClaim) {
  const std::vector<Kind> kinds{{.per_second = 10},
                                {.per_second = 10, .periodic = true},
                                {.per_second = 10, .follows = "claimed"}};
  Dispatcher dispatcher(kinds, {1, 1, 1}, 9, Dispatcher::Pace::counted, 1, 1);
  dispatcher.begin(Clock::time_point::max(), 1900);
  std::vector<int> passes(kinds.size());
  while (const auto start = dispatcher.next({})) {
    std::vector<Item> rows{{{"id", std::to_string(++passes[start->kind])}}};
    if (start->kind == 0) dispatcher.follow(*start, "claimed", rows);
    if (start->kind == 2) {
      EXPECT_EQ(start->rows, rows);
    }
  }
  EXPECT_NEAR(passes[0], 900, 2);
  EXPECT_NEAR(passes[1], 100, 2);
  EXPECT_NEAR(passes[2], 900, 2);
}

}  // namespace
}  // namespace headroom::capture
