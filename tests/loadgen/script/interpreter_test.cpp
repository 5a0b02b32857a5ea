#include "loadgen/script/interpreter.h"

#include <array>
#include <cmath>
#include <numbers>
#include <set>

#include <gmock/gmock.h>

#include "tests/loadgen/script/folder.h"

namespace headroom::loadgen {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Kind = Interpreter::Action::Kind;
using Lines = std::vector<std::string>;
using Row = std::vector<std::optional<std::string>>;
using Examples = std::vector<std::pair<std::string, std::string>>;

// What is left of the pass: statements as text, sleeps and any error.
Lines finish(Interpreter& interpreter) {
  Lines lines;
  for (auto action = interpreter.next(); action.kind != Kind::done; action = interpreter.next()) {
    if (action.kind == Kind::execute) lines.push_back(interpreter.text());
    if (action.kind == Kind::error) lines.push_back(interpreter.error());
    if (action.kind == Kind::sleep) lines.push_back(format_ms(to_ms(action.sleep)));
  }
  return lines;
}

Interpreter started(const std::string& text, const Defines& defines = {}, int client = 0,
                    std::uint64_t seed = 1) {
  Interpreter interpreter(client, seed, defines);
  interpreter.start(parse_script(text, "a.sql", Dialect::postgres));
  return interpreter;
}

Lines run(const std::string& text, const Defines& defines = {}, int client = 0,
          std::uint64_t seed = 1) {
  Interpreter interpreter = started(text, defines, client, seed);
  return finish(interpreter);
}

std::string value_of(const std::string& expression) {
  return run("\\set v " + expression + "\n:v", {{"n", "12"}, {"yes", "t"}, {"word", "abc"}}).at(0);
}

// The expected values are those of pgbench 15.
TEST(Expression, AgreesWithPgbench) {
  for (const auto& [expression, value] : Examples{
           {"1 + 2 * 3 - :n", "-5"},
           {"-7 / 2", "-3"},
           {"-7 % 3", "-1"},
           {"5.5 % 4", "2"},
           {"1 --2", "3"},
           {"double(1) / 3", "0.333333333333333"},
           {"1e15", "1e+15"},
           {"-1.0 / 0", "-Infinity"},
           {"int(2.5) + int(3.5)", "6"},
           {"-9223372036854775808", "-9223372036854775808"},
           {"1 | 2 << 2 # 1", "13"},
           {"~1 + 2", "-4"},
           {"-8 >> 1", "-4"},
           {"not 1 = 2 AND :yes", "true"},
           {"true or 1 / 0 = 1", "true"},
           {"null or true", "NULL"},
           {"false and null", "false"},
           {"1 + null is null", "true"},
           {"1 is true", "false"},
           {"1 notnull is not false", "true"},
           {"case when 0 then 1 / 0 when 0.1 then 2 else 3 end", "2"},
           {"case when null then 1 end", "NULL"},
           {"greatest(1, 2.5, 2) + least(4, 3) + abs(-1)", "6.5"},
           {"least(1, null)", "NULL"},
           {"pow(2, 10) + sqrt(4) + ln(exp(1)) + mod(7, 4)", "1030"},
           {"PI()", "3.14159265358979"},
           {"hash(1,2)", "-3827666828038376880"},
           {"hash_fnv1a(-5,9)", "-2282721522603853152"},
           {"permute(5,16,3)", "1"},
           {"permute(-5,17,77)", "9"},
           {"permute(5,9223372036854775807,5432)", "1714532105801689870"},
           {"permute(123456,1000000,77)", "788343"},
           {"hash(7) = hash_murmur2(7, :default_seed)", "true"},
       }) {
    EXPECT_EQ(value_of(expression), value) << expression;
  }
}

TEST(Expression, FailsThePassWherePgbenchAborts) {
  for (const auto& [expression, cause] : Examples{
           {"1 / 0", "division by zero"},
           {"9223372036854775807 + 1", "does not fit"},
           {"-9223372036854775808 / -1", "does not fit"},
           {"int(1e19)", "expected a 64-bit integer"},
           {"false or 1", "expected true or false, not 1"},
           {"true + 1", "expected a number, not true"},
           {":word", ":word holds 'abc'"},
           {":absent", ":absent is not set"},
           {"random(4, 3)", "range 4 to 3 is empty"},
           {"random(-9223372036854775808, 0)", "too large"},
           {"random_gaussian(1, 9, 1.9)", "at least 2"},
           {"random_exponential(1, 9, 0)", "above 0"},
           {"random_zipfian(1, 9, 1)", "from 1.001 to 1000"},
           {"permute(1, 0)", "above 0"},
       }) {
    EXPECT_THAT(value_of(expression), testing::AllOf(HasSubstr("a.sql:1: "), HasSubstr(cause)));
  }
}

TEST(Expression, MayBeLongWithoutBeingDeep) {
  EXPECT_EQ(value_of("0" + repeated("+1", 20'000)), "20000");
}

TEST(Expression, PermutesEveryValueToADifferentOne) {
  for (const std::size_t size : {1, 2, 3, 16, 17, 100}) {
    std::set<std::size_t> seen;
    for (std::size_t at = 0; at < size; ++at) {
      seen.insert(std::stoul(
          value_of("permute(" + std::to_string(at) + ", " + std::to_string(size) + ")")));
    }
    EXPECT_EQ(seen.size(), size);
    EXPECT_EQ(*seen.rbegin(), size - 1);
  }
}

// Draws from 1 to 10, and compares with the weights that pgbench's manual gives.
void expect_distribution(const std::string& expression, double (*weight)(double)) {
  constexpr int kDraws = 20'000;
  const Script script = parse_script("\\set v " + expression + "\n:v", "a.sql", Dialect::postgres);
  Interpreter interpreter(0, 1, {});
  std::array<int, 10> counts{};
  for (int draw = 0; draw < kDraws; ++draw) {
    interpreter.start(script);
    ++counts.at(std::stoul(finish(interpreter).at(0)) - 1);
  }
  double total = 0;
  for (int value = 1; value <= 10; ++value) total += weight(value);
  double chi_square = 0;
  for (int value = 1; value <= 10; ++value) {
    const double expected = kDraws * weight(value) / total;
    chi_square += std::pow(counts[value - 1] - expected, 2) / expected;
  }
  EXPECT_LT(chi_square, 27.9) << expression;  // one in a thousand, at 9 degrees of freedom
}

TEST(Expression, DrawsFromPgbenchsDistributions) {
  expect_distribution("random(1, 10)", [](double) { return 1.0; });
  expect_distribution("random_exponential(1, 10, 3)", [](double k) { return std::exp(-0.3 * k); });
  expect_distribution("random_exponential(1, 10, 1e-200)", [](double) { return 1.0; });
  expect_distribution("random_zipfian(1, 10, 2.5)", [](double k) { return std::pow(k, -2.5); });
  expect_distribution("random_zipfian(1, 10, 1.001)", [](double k) { return std::pow(k, -1.001); });
  expect_distribution("random_gaussian(1, 10, 2.5)", [](double k) {
    const auto below = [](double edge) { return std::erf((edge - 5) / 2 / std::numbers::sqrt2); };
    return below(k) - below(k - 1);
  });
}

TEST(Interpreter, TakesOneArmOfEachIf) {
  const std::string script =
      "\\if :n = 1\none;\n\\elif :n < 4\n\\if :n = "
      "2\ntwo;\n\\endif\nfew;\n\\else\nmany;\n\\endif\nend";
  EXPECT_THAT(run(script, {{"n", "1"}}), ElementsAre("one", "end"));
  EXPECT_THAT(run(script, {{"n", "2"}}), ElementsAre("two", "few", "end"));
  EXPECT_THAT(run(script, {{"n", "3"}}), ElementsAre("few", "end"));
  EXPECT_THAT(run(script, {{"n", "4"}}), ElementsAre("many", "end"));
}

TEST(Interpreter, SleepsInEachUnit) {
  EXPECT_THAT(run("\\sleep 2\n\\sleep 5ms\n\\sleep :n us", {{"n", "7.9"}}),
              ElementsAre(format_ms(2000), format_ms(5), format_ms(0.007)));
}

TEST(Interpreter, RunsAPipelineInSequence) {
  EXPECT_THAT(run("\\startpipeline\na;\n\\syncpipeline\nb;\n\\endpipeline"), ElementsAre("a", "b"));
}

TEST(Interpreter, SetsTheAutomaticVariablesUnlessTheyAreDefined) {
  EXPECT_THAT(run(":client_id :scale :random_seed", {}, 3, 42), ElementsAre("3 1 42"));
  EXPECT_THAT(run(":scale", {{"scale", "10"}}), ElementsAre("10"));
}

TEST(Interpreter, RepeatsForASeedAndDiffersBetweenClients) {
  const std::string draw = "\\set v random(1, 1000000000000)\n:v";
  EXPECT_EQ(run(draw, {}, 1, 5), run(draw, {}, 1, 5));
  EXPECT_NE(run(draw, {}, 1, 5), run(draw, {}, 2, 5));
  EXPECT_NE(run(draw, {}, 1, 5), run(draw, {}, 1, 6));
  EXPECT_EQ(run(":default_seed", {}, 1, 5), run(":default_seed", {}, 2, 5));
}

TEST(Interpreter, KeepsVariablesAcrossScriptsAndRestartsAPassAsItBegan) {
  Interpreter interpreter = started("\\set n 10");
  finish(interpreter);
  const Script script =
      parse_script("\\set n :n + 1\n\\set r random(1, 1e12)\n:n; :r", "b.sql", Dialect::postgres);
  interpreter.start(script);
  const Lines first = finish(interpreter);
  EXPECT_EQ(first.at(0), "11");
  interpreter.restart();
  EXPECT_EQ(finish(interpreter), first);
  interpreter.start(script);
  EXPECT_THAT(finish(interpreter), ElementsAre("12", testing::Ne(first.at(1))));
}

TEST(Interpreter, PassesValuesAsParameters) {
  Interpreter interpreter = started(
      "\\set a 1.5\n\\set b null\nSELECT :a, :b, :text, :unset, 'HH:MI'", {{"text", "007"}});
  EXPECT_FALSE(interpreter.next().as_text);
  EXPECT_EQ(interpreter.parameters(), (Row{"1.5", std::nullopt, "007", std::nullopt}));
  EXPECT_EQ(interpreter.text(), "SELECT 1.5, NULL, 007, :unset, 'HH:MI'");
}

TEST(Interpreter, SendsTextOnceAQuotedNameIsAVariable) {
  Interpreter interpreter = started("SELECT ':who', 5-:n", {{"who", "me"}, {"n", "-1"}});
  EXPECT_TRUE(interpreter.next().as_text);
  EXPECT_EQ(interpreter.text(), "SELECT 'me', 5- -1");
}

TEST(Interpreter, StoresARow) {
  Interpreter interpreter = started("SELECT \\gset p_\n\\set n :p_id + 1\n:n :p_gone ':p_gone'");
  ASSERT_TRUE(interpreter.next().wants_row);
  ASSERT_TRUE(interpreter.store({"id", "gone"}, 1, Row{"41", std::nullopt}));
  EXPECT_THAT(finish(interpreter), ElementsAre("42 NULL ''"));
}

TEST(Interpreter, GsetNeedsOneRowAndUsableNames) {
  Interpreter interpreter = started("\nSELECT \\gset\nlater");
  interpreter.next();
  EXPECT_FALSE(interpreter.store({"id"}, 0, {}));
  EXPECT_EQ(interpreter.error(), "a.sql:2: \\gset needs one row, and the statement returned 0");
  EXPECT_EQ(interpreter.next().kind, Kind::done);

  interpreter.restart();
  interpreter.next();
  EXPECT_FALSE(interpreter.store({"?column?"}, 1, Row{"1"}));
  EXPECT_THAT(interpreter.error(), HasSubstr("'?column?' cannot be a variable"));
}

TEST(Interpreter, AsetTakesAnyNumberOfRows) {
  Interpreter interpreter = started("SELECT \\; SELECT \\aset\n:a :b", {{"a", "old"}});
  ASSERT_TRUE(interpreter.next().wants_row);
  EXPECT_TRUE(interpreter.store({"a"}, 0, {}));
  EXPECT_TRUE(interpreter.store({"b"}, 3, Row{"last"}));
  EXPECT_THAT(finish(interpreter), ElementsAre("old last"));
}

}  // namespace
}  // namespace headroom::loadgen
