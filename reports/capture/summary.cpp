#include "reports/capture/summary.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "reports/screen_parts.h"

namespace headroom::reports {
namespace {

std::string pace_of(const capture::Kind& kind) {
  if (!kind.follows.empty()) return "follows " + kind.follows;
  return kind.periodic ? "every " + format_ms(1000 / kind.per_second) : "grows with the jobs";
}

void show_gaps(const capture::Capture& captured, Screen& screen) {
  screen.part();
  for (const capture::TableShape& table : captured.shape.tables) {
    if (!table.unreadable.empty())
      screen.entry("",
                   {fmt::format("{} will be empty, and its statements unjudged: {}", table.name,
                                table.unreadable),
                    Tone::warning},
                   4);
  }
  double all = 0;
  double left_out = 0;
  const capture::CapturedStatement* largest = nullptr;
  for (const capture::CapturedStatement& statement : captured.shape.statements) {
    all += statement.total_ms;
    left_out += statement.left_out.empty() ? 0 : statement.total_ms;
    if (!largest && !statement.left_out.empty()) largest = &statement;
  }
  if (largest) {
    screen.entry("",
                 {fmt::format("Statements with {} of the time are left out. The largest {}: {}",
                              format_share(ratio(left_out, all)), largest->left_out,
                              shortened(largest->sql, 80)),
                  Tone::warning},
                 3);
  }
  for (const auto* lines : {&captured.shape.doubts, &captured.load.notes}) {
    for (const std::string& line : *lines) screen.entry("", {line, Tone::warning}, 5);
  }
}

}  // namespace

std::string capture_summary(const capture::Capture& captured, const CaptureFacts& facts,
                            TerminalStyle style) {
  Screen screen(style);
  screen.part();
  screen.entry("",
               {fmt::format("Captured {}: {} of transaction from {}, and {} of {}, of which {} "
                            "were read. The files take {}.",
                            facts.scheduler ? "a store of " + *facts.scheduler : "the store",
                            format_count(captured.load.kinds.size(), "kind"),
                            format_ms(1000 * captured.load.seconds),
                            format_count(captured.shape.tables.size(), "table"),
                            format_bytes(captured.shape.bytes()),
                            format_count(static_cast<std::uint64_t>(facts.pages_read), "page"),
                            format_bytes(facts.bytes)),
                Tone::good},
               4);
  show_gaps(captured, screen);
  Sheet kinds{"", {"Transaction", "Per second", "Pace"}};
  for (const capture::Kind& kind : captured.load.kinds)
    kinds.rows.push_back({kind.name, format_number(kind.per_second), pace_of(kind)});
  screen.table(kinds);
  return std::move(screen).text("Next: read what is there, then run: headroom tune --capture " +
                                path_in(facts.folder, ""));
}

}  // namespace headroom::reports
