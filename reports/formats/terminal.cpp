#include <fmt/core.h>

#include "reports/formats/screen.h"
#include "reports/presentation.h"
#include "reports/reports.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

void show_verdict(const Report& report, Screen& screen) {
  const std::string subject = subject_of(report);
  screen.part(fmt::format("headroom {}{}{}{}", report.command, report.partial ? " (partial)" : "",
                          subject.empty() ? "" : ": ", subject));
  const Verdict verdict = full_verdict(report);
  screen.entry("", verdict.headline, 5);
  for (const Text& detail : verdict.details) screen.more("", detail, 3);
  for (const Text& remark : verdict.remarks) screen.entry({"! ", remark.tone}, remark, 2);
}

}  // namespace

std::string terminal(const Report& report, const std::string& out_dir, TerminalStyle style) {
  const Presentation& presentation = presentation_of(report);
  Screen screen(style);
  show_verdict(report, screen);
  presentation.show(report, screen);
  return std::move(screen).text(presentation.next_step(report, out_dir));
}

}  // namespace headroom::reports
