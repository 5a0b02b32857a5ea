#include "reports/tune/replay_section.h"

#include <fmt/core.h>

#include "base/units.h"
#include "model/commands/recording.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

Sheet sheet_of(const char* what, const std::map<std::string, std::uint64_t>& counts) {
  Sheet sheet{"", {what, "Statements"}};
  for (const auto& [reason, number] : counts) sheet.rows.push_back({reason, count(number)});
  return sheet;
}

}  // namespace

Section replay_section(const Run& run) {
  Section section{"Replay"};
  if (!run.load.replay) return section;
  const ReplayOutcome& replay = *run.load.replay;
  section.blocks.add(Facts{{"Sent", fmt::format("{} of {}", count(replay.sent),
                                                format_count(replay.recorded, "statement"))},
                           {"Failed only in the replay", trouble(replay.failed)},
                           {"Invalid", {replay.invalid.value_or(""), Tone::bad}}});
  section.blocks.add(sheet_of("Failed only in the replay, with", replay.failures));
  section.blocks.add(sheet_of("Left out because", replay.left_out));
  section.blocks.add(Bullets{"", replay.notes});
  return section;
}

std::vector<Text> replay_remarks(const Run& run) {
  std::vector<Text> remarks;
  if (!run.load.replay) return remarks;
  const ReplayOutcome& replay = *run.load.replay;
  for (const std::string& note : replay.notes) remarks.emplace_back(note, Tone::warning);
  if (replay.failed > 0 && !replay.invalid) {
    remarks.emplace_back(
        fmt::format("{} failed in the replay, though not in the log. That is a flaw of the replay, "
                    "and says nothing against the store.",
                    format_count(replay.failed, "transaction")),
        Tone::warning);
  }
  std::uint64_t left_out = 0;
  for (const auto& [reason, number] : replay.left_out) {
    const bool is_load = reason != Recording::kInStore && reason != Recording::kAdministrator &&
                         reason != Recording::kBackupTool;
    left_out += is_load ? number : 0;
  }
  if (left_out > 0) {
    remarks.emplace_back(fmt::format("The replay leaves out {} of the log. The report says why.",
                                     format_count(left_out, "statement")),
                         Tone::warning);
  }
  return remarks;
}

}  // namespace headroom::reports
