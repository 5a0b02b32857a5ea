#include "reports/check/files.h"

#include <filesystem>

#include <fmt/core.h>

#include "base/text.h"
#include "model/commands/gate.h"
#include "reports/check/downtime.h"
#include "reports/check/sections.h"
#include "reports/formats/markdown.h"
#include "reports/formats/printable.h"
#include "reports/presentation.h"
#include "reports/sections.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

constexpr std::size_t kLongestComment = 60'000;  // GitHub takes 65,536 characters

std::string escaped(std::string_view words, std::string_view special) {
  std::string text;
  for (const char letter : printable(words)) {
    if (special.find(letter) == std::string_view::npos) {
      text += letter;
    } else {
      text += fmt::format("%{:02X}", letter);
    }
  }
  return text;
}

std::string annotation(std::string_view level, const std::string& title, const std::string& message,
                       const Finding* finding = nullptr) {
  constexpr std::string_view kInMessage = "%\r\n";
  constexpr std::string_view kInProperty = "%\r\n:,";
  std::string place;
  if (finding && finding->file) {
    const std::string path = std::filesystem::path(*finding->file).lexically_normal();
    place = fmt::format("file={},line={},", escaped(path, kInProperty), finding->line.value_or(1));
  }
  return fmt::format("::{} {}title={}::{}\n", level, place, escaped(title, kInProperty),
                     escaped(message, kInMessage));
}

std::string summary_with(const Report& report, std::size_t most_cards, bool has_tables) {
  const Presentation& presentation = presentation_of(report);
  Document document{.title = "Headroom check",
                    .subtitle = subject_of(report),
                    .verdict = presentation.verdict(report),
                    .key_figures = presentation.key_figures(report)};
  Section failures = gate_findings_section(report, true);
  if (failures.cards.size() > most_cards) {
    failures.blocks.add(Text(fmt::format("Only {} of {} are shown. report.html has them all.",
                                         most_cards, failures.cards.size())));
    failures.cards.resize(most_cards);
  }
  document.sections.push_back(std::move(failures));
  if (has_tables) {
    for (const auto section_of : {downtime_section, untouched_section, waivers_section,
                                  work_section, remarks_section, not_checked_section}) {
      document.sections.push_back(section_of(report));
    }
  }
  std::erase_if(document.sections, [](const Section& section) {
    return section.blocks.all().empty() && section.cards.empty();
  });
  return markdown(document);
}

}  // namespace

std::string gate_summary(const Report& report) {
  constexpr std::size_t kMostGateCards = 8;
  // Whole parts go, since a cut could leave a fence open.
  for (const bool has_tables : {true, false}) {
    for (std::size_t cards = kMostGateCards; cards > 0; cards /= 2) {
      std::string text = summary_with(report, cards, has_tables);
      if (text.size() <= kLongestComment) return text;
    }
  }
  return summary_with(report, 0, false);
}

std::string annotations(const Report& report) {
  constexpr std::size_t kLongestMessage = 4000;
  std::string text;
  for (const Finding& finding : report.findings) {
    std::vector<std::string> parts{finding.summary, finding.waived_because
                                                        ? "Waived: " + *finding.waived_because
                                                        : finding.action};
    if (fails_gate(finding) && finding.apply.size() < kLongestMessage / 2) {
      parts.emplace_back(trimmed(finding.apply));
    }
    std::erase(parts, "");
    text += annotation(fails_gate(finding) ? "error" : "notice", finding.rule,
                       shortened(joined(parts, "\n"), kLongestMessage), &finding);
  }
  for (const std::string& unused : gate_of(report).unused_waivers) {
    text += annotation("warning", "unused waiver", unused);
  }
  if (report.partial) text += annotation("error", "could not measure", *report.partial);
  return text;
}

std::string safe_sql(const Report& report) {
  const std::string& sql = gate_of(report).safe_sql;
  if (sql.empty()) return "";
  return "-- The migration in a form that does not block. Each statement must commit by itself:\n"
         "-- do not wrap it in a transaction, or send it as one query.\n" +
         sql;
}

}  // namespace headroom::reports
