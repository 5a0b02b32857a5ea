#include <sstream>

#include "advisors/rules.h"
#include "base/text.h"
#include "cli/flags/config_file.h"
#include "cli/help/completion.h"
#include "cli/help/manual_page.h"
#include "cli/help/rule_pages.h"
#include "tests/cli/program.h"
#include "tests/cli/report.h"
#include "tests/support/refusal.h"

namespace headroom::cli {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* kStored = HEADROOM_SOURCE_DIR "/tests/reports/stored/format-1.json";

const Command& command_named(std::string_view name) {
  return *std::ranges::find(commands(), name, &Command::name);
}

std::string output_of(const std::string& shell_command) {
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(shell_command.c_str(), "r"), pclose);
  std::string text;
  for (int letter = 0; (letter = std::fgetc(pipe.get())) != EOF;) text += static_cast<char>(letter);
  return text;
}

// The shell splits each example into words, and stands in for the program.
TEST(Help, EveryCommandHasExamplesThatParse) {
  for (const Command& command : commands()) {
    const Usage usage = command.usage();
    EXPECT_THAT(usage.examples, Not(IsEmpty())) << command.name;
    for (const std::string& example : usage.examples) {
      const std::string start = "headroom " + std::string(command.name);
      ASSERT_THAT(example, HasSubstr("headroom "));
      if (!example.starts_with(start)) continue;
      std::string words = example.substr(start.size());
      for (const char* end : {" | ", " > "}) words = words.substr(0, words.find(end));
      Arguments arguments;
      std::istringstream lines(output_of("printf '%s\\n' '' " + words));
      for (std::string line; std::getline(lines, line);) arguments.push_back(line);
      std::erase(arguments, "");
      EXPECT_EQ(tests::refusal_of([&] { Flags::parse(arguments, usage); }), "accepted") << example;
    }
  }
}

TEST(Help, TheManualAndEachCompletionNameEveryFlag) {
  std::string manual = manual_page(commands());
  std::erase(manual, '\\');
  const std::string bash = completion_script("bash", commands());
  const std::string zsh = completion_script("zsh", commands());
  const std::string fish = completion_script("fish", commands());
  for (const Command& command : commands()) {
    for (const Flag& flag : command.usage().all_flags()) {
      const std::string name = "--" + flag.long_name();
      for (const std::string& text : {manual, bash, zsh}) EXPECT_THAT(text, HasSubstr(name));
      EXPECT_THAT(fish, HasSubstr("-l " + flag.long_name()));
    }
  }
}

TEST(Help, BashCompletesCommandsFlagsValuesAndFiles) {
  const tests::Folder folder;
  folder.write("completion", completion_script("bash", commands()));
  folder.write("dump.sql", "");
  const auto offered = [&](const std::string& typed) {
    return output_of("cd " + folder.path().string() + " && bash -c '. ./completion; COMP_WORDS=(" +
                     typed + "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _headroom; " +
                     "echo -n ${COMPREPLY[@]}'");
  };
  EXPECT_EQ(offered("headroom tu"), "tune");
  EXPECT_EQ(offered("headroom tune --budg"), "--budget");
  EXPECT_EQ(offered("headroom stress --budg"), "");
  EXPECT_EQ(offered("headroom tune --scenario fan"), "fan-out");
  EXPECT_EQ(offered("headroom tune --scenario = fan"), "fan-out");
  EXPECT_EQ(offered("headroom tune -f du"), "dump.sql");
  EXPECT_EQ(offered("headroom tune --out du"), "");
  EXPECT_EQ(offered("headroom explain deadl"), "deadlock");
}

TEST(Explain, HasAPageForEveryRule) {
  for (const advisors::Rule* rule : advisors::kRules) {
    EXPECT_THAT(documented_rules(), Contains(std::string(rule->id)));
  }
  for (const std::string& rule : documented_rules()) {
    const std::string page = rule_page(rule, {});
    for (const char* markup : {"**", "](", "|---", "\x1b"}) {
      EXPECT_THAT(page, Not(HasSubstr(markup))) << rule;
    }
  }
  EXPECT_THAT(on_one_line(rule_page("costly-statement", {})), HasSubstr("is as large."));
  const std::string page = on_one_line(rule_page("deadlock", {}));
  EXPECT_THAT(page, HasSubstr("Fires on any deadlock"));
  EXPECT_THAT(page, Not(HasSubstr("advisory lock"))) << "that is the rule before it";
  EXPECT_THAT(tests::refusal_of([] { rule_page("dedlock", {}); }), HasSubstr("'deadlock'?"));
}

Flags configured(std::string_view name, std::string_view text, const Words& typed = {}) {
  const tests::Folder folder;
  const Command& command = command_named(name);
  Flags flags =
      *Flags::parse(typed + Words{"--config", folder.write("h.toml", text)}, command.usage());
  const ConfigFile config(command, flags);
  return flags;
}

TEST(Config, GivesWayToItsCommandsTableAndToTheCommandLine) {
  const char* text = R"(
    seed = 1
    clients = 2
    rtt = "3ms"
    reconnect = true
    scenario = "purge"
    budget = "1min"
    script = ["a.sql", "b.sql"]
    columns = ["submit", "tasks"]
    set = {nodes = 5}
    [stress]
    clients = 20
    reconnect = false
    set = ["slots=6"]
    [tune]
    seed = 10)";
  const Flags flags = configured("stress", text, {"--rtt", "30ms", "--set", "nodes=7"});
  EXPECT_EQ(flags.text("seed"), "1");
  EXPECT_EQ(flags.text("clients"), "20");
  EXPECT_EQ(flags.text("scenario"), "purge");
  EXPECT_THAT(flags.all("rtt"), ElementsAre("30ms"));
  EXPECT_THAT(flags.all("script"), ElementsAre("a.sql", "b.sql"));
  EXPECT_THAT(flags.list("columns"), ElementsAre("submit", "tasks"));
  EXPECT_THAT(flags.all("set"), ElementsAre("nodes=5", "slots=6", "nodes=7"));
  EXPECT_FALSE(flags.has("reconnect") || flags.has("budget"));
  EXPECT_TRUE(configured("tune", text).has("reconnect"));
  EXPECT_THAT(configured("tune", text, {"-f", "c.sql"}).all("script"), ElementsAre("c.sql"));
}

TEST(Config, NamesTheLineAndTheCause) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"\nclinets = 1", "h.toml:2: no command has a flag 'clinets'. Did you mean 'clients'?"},
           {"[stres]\nseed = 1", "h.toml:1: [stres] is not a command. Did you mean 'stress'?"},
           {"[stress]\nbudget = 1", "h.toml:2: stress has no flag 'budget'"},
           {"duration = 30s", "h.toml:1: "},
           {"seed = [1, 2]", "takes one value"},
           {"quiet = 'yes'", "true or false"},
           {"out = ''", "needs a value"},
           {"config = 'h.toml'", "no command has a flag"}}) {
    EXPECT_THAT(tests::refusal_of([&text = text] { configured("tune", text); }), HasSubstr(cause));
  }
}

using Terminal = ProgramTest;

TEST_F(Terminal, ABadValueInTheConfigIsTracedToItsLine) {
  folder_.write("h.toml", "\xEF\xBB\xBFseed = 1\r\nrtt = 'soon'");
  EXPECT_THAT(headroom({"tune", "--config", "h.toml"}), exits_with(2, "h.toml:2: --rtt"));
}

TEST_F(Terminal, ShowsNoPasswordThatWasGivenAsToMysql) {
  EXPECT_THAT(headroom({"inspect", "-pmade-up-secret"}), exits_with(2, "unknown flag '-p'."));
}

TEST_F(Terminal, ReportRendersASavedOneAndKeepsFieldsThatItDoesNotKnow) {
  const std::string saved = "{\"later\": 1," + folder_.read(kStored).substr(1);
  folder_.write("old/report.json", saved);
  EXPECT_THAT(headroom({"report", "old", "--quiet"}), exits_with(0, "\nNext: "));
  EXPECT_THAT(headroom({"report", "headroom-report/report.json"}), exits_with(0));
  EXPECT_EQ(folder_.read("headroom-report/report.json"), saved);
  EXPECT_THAT(folder_.read("headroom-report/report.html"), HasSubstr("Headroom tune report"));
  EXPECT_THAT(folder_.read("headroom-report/apply.sql"), HasSubstr("CREATE INDEX"));
  EXPECT_FALSE(folder_.has("headroom-report/apply.previous.sql"));
}

TEST_F(Terminal, ReportComparesAndRendersItsOwnComparison) {
  Json other = Json::parse(folder_.read(kStored));
  other["seed"] = 99;
  folder_.write("other.json", other.dump());
  EXPECT_THAT(headroom({"report", kStored, "other.json"}), exits_with(0, "conditions differ"));
  EXPECT_EQ(item_with(report_in(folder_)["side_by_side"]["conditions"], "differs", true)["name"],
            "Seed");
  EXPECT_THAT(headroom({"report", "headroom-report", "--out", "again"}), exits_with(0));
  EXPECT_EQ(folder_.read("again/report.md"), folder_.read("headroom-report/report.md"));
}

TEST_F(Terminal, ReportMergesCountsAndHistograms) {
  EXPECT_THAT(headroom({"report", "--merge", kStored, kStored, kStored}), exits_with(0));
  const Json part = Json::parse(folder_.read(kStored))["operations"][0];
  const Json whole = report_in(folder_);
  EXPECT_EQ(whole["operations"][0]["ok"], 3 * part["ok"].get<int>());
  EXPECT_EQ(whole["operations"][0]["latency_ms"]["p99"], part["latency_ms"]["p99"]);
  EXPECT_THAT(whole["findings"], IsEmpty());
}

TEST_F(Terminal, ReportRefusesBadInputAndLosesNothing) {
  const std::string saved = folder_.read(kStored);
  folder_.write("headroom-report/report.json", saved);
  folder_.write("cut.json", saved.substr(0, 500));
  folder_.write("odd.json", R"({"format": 1, "command": "Tune"})");
  folder_.write("new.json", R"({"format": 99})");
  folder_.write("trace.json", R"({"format": 1, "command": "trace"})");
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, "needs a file"},
      {{"absent.json"}, "absent.json"},
      {{"odd.json"}, "odd.json: command: 'Tune' is not known"},
      {{"cut.json"}, "cut.json: not JSON"},
      {{kStored, "new.json"}, "new.json: format: 99 needs a newer"},
      {{kStored, "headroom-report"}, "would be overwritten"},
      {{"--merge", kStored, "trace.json"}, "trace.json: it holds no load"},
      {Words(7, kStored), "at most 6"}};
  for (const auto& [arguments, cause] : cases) {
    EXPECT_THAT(headroom(Words{"report"} + arguments), exits_with(2, cause));
    EXPECT_EQ(folder_.read("headroom-report/report.json"), saved);
  }
}

}  // namespace
}  // namespace headroom::cli
