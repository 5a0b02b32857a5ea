#include "trials/gate/waivers.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "base/text_stream.h"
#include "base/toml_file.h"
#include "model/commands/gate.h"

namespace headroom::gate {
namespace {

constexpr std::int64_t kFormat = 1;
constexpr std::size_t kMostWaiverBytes = 1'000'000;

void check_format(const toml::table& file) {
  const toml::node* format = file.get("format");
  if (!format) return;
  const std::optional<std::int64_t> version = format->value_exact<std::int64_t>();
  if (!version || *version < 1) refuse_at(*format, "format must be a whole number, from 1");
  if (*version > kFormat) {
    refuse_at(*format, fmt::format("format {} needs a newer Headroom. This one reads format {}.",
                                   *version, kFormat));
  }
}

std::optional<std::string> text_at(const toml::table& entry, std::string_view key) {
  const toml::node* node = entry.get(key);
  if (!node) return std::nullopt;
  std::optional<std::string> text = node->value_exact<std::string>();
  if (!text || trimmed(*text).empty()) {
    refuse_at(*node, fmt::format("{} must be text in quotes, and not empty", key));
  }
  return text;
}

Waiver waiver_in(const toml::table& entry) {
  const std::vector<std::string> rules{kMigrationBlocks, kMigrationBreaks, kMigrationRegresses};
  refuse_other_keys(entry, {"rule", "reason", "file", "line", "subject", "expires"});
  Waiver waiver{.place = place_of(entry),
                .rule = text_at(entry, "rule").value_or(""),
                .reason = on_one_line(text_at(entry, "reason").value_or("")),
                .file = text_at(entry, "file"),
                .subject = text_at(entry, "subject")};
  if (std::ranges::count(rules, waiver.rule) == 0) {
    refuse_at(entry, fmt::format("a waiver's rule must be one of {}", joined(rules)));
  }
  if (waiver.reason.empty()) refuse_at(entry, "this waiver has no reason");
  if (const toml::node* line = entry.get("line")) {
    waiver.line = line->is_integer() ? line->value<int>() : std::nullopt;
    if (waiver.line.value_or(0) < 1) refuse_at(*line, "line must be a whole number, from 1");
  }
  if (const toml::node* expires = entry.get("expires")) {
    const std::optional<toml::date> day = expires->value_exact<toml::date>();
    if (!day) refuse_at(*expires, "expires must be a date without quotes, such as 2030-01-31");
    waiver.expires = fmt::format("{:04}-{:02}-{:02}", day->year, day->month, day->day);
  }
  return waiver;
}

bool is_same_file(const std::string& named, const std::string& found) {
  const std::string tail = std::filesystem::path(named).lexically_normal();
  const std::string path = std::filesystem::path(found).lexically_normal();
  return path == tail || path.ends_with("/" + tail);
}

bool matches(const Waiver& waiver, const Finding& finding) {
  return waiver.rule == finding.rule && finding.subject.kind != About::migration &&
         (!waiver.file || (finding.file && is_same_file(*waiver.file, *finding.file))) &&
         (!waiver.line || waiver.line == finding.line) &&
         (!waiver.subject || waiver.subject == finding.subject.name);
}

}  // namespace

std::vector<Waiver> read_waivers(const std::filesystem::path& path) {
  const toml::table file = parse_toml(read_small_file(path, kMostWaiverBytes), path);
  if (file.empty()) return {};
  refuse_other_keys(file, {"format", "waiver"});
  check_format(file);
  std::vector<Waiver> waivers;
  const toml::node* list = file.get("waiver");
  if (!list) return waivers;
  if (!list->is_array_of_tables()) refuse_at(*list, "start each entry with [[waiver]]");
  for (const toml::node& entry : *list->as_array()) waivers.push_back(waiver_in(*entry.as_table()));
  return waivers;
}

std::vector<std::string> apply_waivers(const std::vector<Waiver>& waivers, const std::string& today,
                                       std::vector<Finding>& findings) {
  std::vector<std::string> unused;
  for (const Waiver& waiver : waivers) {
    if (waiver.expires && *waiver.expires < today) {
      unused.push_back(fmt::format("{}: the waiver of {} expired on {}.", waiver.place, waiver.rule,
                                   *waiver.expires));
      continue;
    }
    bool is_used = false;
    for (Finding& finding : findings) {
      if (!matches(waiver, finding)) continue;
      is_used = true;
      finding.severity = Severity::note;
      finding.waived_because = waiver.reason;
    }
    if (is_used) continue;
    unused.push_back(fmt::format("{}: the waiver of {} is unused. Its reason was: {}", waiver.place,
                                 waiver.rule, waiver.reason));
  }
  return unused;
}

}  // namespace headroom::gate
