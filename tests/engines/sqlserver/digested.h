#pragma once

#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "advisors/logs/account.h"
#include "advisors/rules.h"
#include "advisors/scheduler_fit.h"
#include "analyzer/live/profile.h"
#include "analyzer/logs/digest.h"
#include "base/text.h"
#include "reports/reports.h"
#include "tests/engines/sqlserver/made_up.h"
#include "tests/support/refusal.h"

namespace headroom::sqlserver {

inline Digest digest_of(const std::string& text, const std::string& name = "t.xml") {
  std::istringstream bytes(text);
  return analyzer::logs::digest_logs({{name, &bytes}}, {});
}

inline std::string why_refused(const std::string& text, const std::string& name = "t.xml") {
  return tests::refusal_of([&] { digest_of(text, name); });
}

inline std::string made_up_file(const std::string& name) {
  return content_of(in_tests("made-up/" + name));
}

// As `digest` makes it.
inline Report report_on(const std::string& text) {
  Report report{.command = "digest", .digest = std::make_shared<Digest>(digest_of(text))};
  advisors::LogAdvice advice = advisors::advise(*report.digest);
  report.findings = std::move(advice.findings);
  report.not_checked = std::move(advice.not_checked);
  advisors::logs::add_account(report);
  if (const auto scheduler = analyzer::recognise(analyzer::builtin_profiles(), *report.digest)) {
    report.scheduler = std::make_shared<Scheduler>(*scheduler);
    advisors::fit_to_scheduler(report);
  }
  return report;
}

inline std::string screen_for(const std::string& text) {
  return on_one_line(reports::terminal(report_on(text), "out", {}));
}

}  // namespace headroom::sqlserver
