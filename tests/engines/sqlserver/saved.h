#pragma once

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "advisors/live/diagnosis.h"
#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "analyzer/live/profile.h"
#include "analyzer/live/watch.h"
#include "analyzer/logs/sqlserver/files.h"
#include "base/text.h"
#include "engines/sqlserver/engine.h"
#include "model/json/json.h"
#include "model/server/live.h"
#include "model/server/server_record.h"
#include "reports/reports.h"
#include "tests/engines/sqlserver/made_up.h"
#include "tests/support/folder.h"
#include "tests/support/refusal.h"

namespace headroom::sqlserver {

inline Run run_in(const std::filesystem::path& place) {
  const auto store = inspect_saved(place);
  Run run{.live = std::make_shared<Live>(Live{.facts = store->facts()})};
  run.server = store->server();
  run.catalog = store->catalog();
  for (const db::StatementCounters& one : store->statements()) {
    run.statements.push_back({.sql = one.sql, .calls = one.calls, .work = one.work});
  }
  run.unseen = store->unseen();
  advisors::note_unchecked_rules(run);
  return run;
}

// A made-up set, with edits.
class Saved : public testing::Test {
 protected:
  void start_from(const std::string& set) {
    std::filesystem::copy(in_tests("made-up/" + set), folder.path());
  }
  void edit(const std::string& result, const std::string& from, const std::string& to) {
    const std::string text = folder.read(result + ".csv");
    ASSERT_THAT(text, testing::HasSubstr(from));
    folder.write(result + ".csv", boost::algorithm::replace_all_copy(text, from, to));
  }
  std::string refusal() const {
    return tests::refusal_of([&] { run_in(folder.path()); });
  }

  std::vector<Proposal> advice(std::string_view rule) const {
    std::vector<Proposal> proposals = advisors::advise(run_in(folder.path())).proposals;
    std::erase_if(proposals, [&](const Proposal& one) { return one.finding.rule != rule; });
    return proposals;
  }
  // "rule: subject" for each that is more than a note.
  std::vector<std::string> faults() const {
    std::vector<std::string> found;
    for (const Proposal& proposal : advisors::advise(run_in(folder.path())).proposals) {
      const Finding& finding = proposal.finding;
      if (finding.severity != Severity::note)
        found.push_back(finding.rule + ": " + finding.subject.name);
    }
    return found;
  }

  // Rows without a header.
  void replace(const std::string& result, const std::string& rows) const {
    folder.write(result + ".csv", rows);
  }
  void remove(std::initializer_list<const char*> results) const {
    for (const char* result : results)
      std::filesystem::remove(folder.path() / (result + std::string(".csv")));
  }
  // 60 s on 16 cores; each wait is "NAME,COUNT,MS,SIGNAL_MS".
  void sample(int processor_ms, const std::vector<std::string>& waits) const {
    std::string rows;
    for (const std::string& wait : waits)
      rows += fmt::format("sample,60000,16,{},{}\n", processor_ms, wait);
    replace("sample", rows);
  }

  // As `inspect --from` makes it.
  Report report() const {
    const auto store = inspect_saved(folder.path());
    Report made{.command = "inspect"};
    made.run = analyzer::Watch(*store, {.profiles = analyzer::builtin_profiles()}).conclude().run;
    if (const auto traced = analyzer::logs::digest_traces_in(folder.path()).traced)
      advisors::sqlserver::add_traced_timeouts(*traced, *made.run);
    advisors::live::diagnose(
        made, nullptr,
        {[&](const Change& change) { return store->render(change, made.run->catalog); },
         [&](const std::string& sql, const std::vector<CreateIndex>& indexes) {
           return store->consult_planner(sql, indexes);
         }});
    return made;
  }
  std::string screen() const { return on_one_line(reports::terminal(report(), "out", {})); }
  std::string size_answer() const {
    const std::vector<Finding> findings = report().findings;
    const auto found = std::ranges::find(findings, kServerSize, &Finding::subject);
    return found == findings.end() ? "none" : found->summary;
  }
  bool is_ruled_out(const std::string& rule) const {
    return std::ranges::count(report().inspection->ruled_out, rule, &RuledOut::rule) > 0;
  }

  tests::Folder folder;
};

}  // namespace headroom::sqlserver
