#include "cli/flags/outlook_flags.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

namespace headroom::cli {
namespace {

bool has_unit(const std::string& text) {
  const std::string_view plain = trimmed(text);
  return !plain.empty() && std::isdigit(static_cast<unsigned char>(plain.back())) == 0;
}

std::optional<double> number(const Flags& flags, const std::string& name, double least,
                             double most) {
  const std::optional<std::string> text = flags.text(name);
  if (!text) return std::nullopt;
  const double value = parse_number(*text, "--" + name);
  if (value >= least && value <= most && !trimmed(*text).ends_with('%')) return value;
  throw InputError(fmt::format("--{}: '{}' is not a number from {} to {}", name, *text,
                               format_number(least), format_number(most)));
}

std::optional<double> whole(const Flags& flags, const std::string& name, std::uint64_t most) {
  const std::optional<std::uint64_t> value = flags.whole(name, 1, most);
  return value ? std::optional(static_cast<double>(*value)) : std::nullopt;
}

// Elsewhere a bare number is seconds, which nobody means here.
std::optional<double> days(const Flags& flags, const std::string& name) {
  const std::optional<Duration> time = flags.duration(name);
  if (!time) return std::nullopt;
  if (has_unit(*flags.text(name)) && *time >= std::chrono::hours(1)) {
    return to_seconds(*time) / kSecondsPerDay;
  }
  throw InputError(
      fmt::format("--{}: '{}' is not an hour or more, with a unit, such as 30d, 6mo or 2y", name,
                  *flags.text(name)));
}

std::optional<double> bytes(const Flags& flags, const std::string& name) {
  const std::optional<std::string> text = flags.text(name);
  if (!text) return std::nullopt;
  const double value = parse_bytes(*text, "--" + name);
  if (value >= 1e6) return value;
  throw InputError(
      fmt::format("--{}: '{}' is under 1 MB. Give a size such as 500GB.", name, *text));
}

double yearly_growth(const Flags& flags) {
  const std::string text = flags.text("growth").value_or("0");
  const double share = parse_number(text, "--growth");
  if (share <= (has_unit(text) ? 10 : 1)) return share;
  throw InputError(
      fmt::format("--growth: '{}' is not a share from 0% to 1,000% a year, such as 20%", text));
}

}  // namespace

FlagGroup outlook_flags() {
  return {"Your cluster, for growth and sizing (default: the trace's, or the scenario's)",
          {{"nodes", "N", "Compute nodes"},
           {"slots", "N", "On each node"},
           {"task-time", "TIME", "How long a task runs, on average"},
           {"peak-rate", "N", "Tasks a second at the peak, in place of those three"},
           {"jobs-per-day", "N", "On average"},
           {"tasks-per-job", "N", "On average"},
           {"retention", "TIME", "How long ended jobs are kept, such as 90d"},
           {"growth", "SHARE", "How much the load grows per year, such as 20%"},
           {"horizon", "TIME", "How far ahead to size (default: 3y)"},
           {"store-size", "SIZE", "The store's size today (default: the one that is measured)"},
           {"disk", "SIZE", "The space that the store may fill, such as 500GB"},
           {"cache", "SIZE", "The server's cache (default: the one that is measured)"},
           {"size-cap", "SIZE", "The largest store that the server's edition allows"}}};
}

trials::Outlook outlook_from(const Flags& flags) {
  if (flags.has("peak-rate")) {
    flags.refuse({"nodes", "slots", "task-time"}, "does not go with --peak-rate");
  }
  trials::Outlook outlook{.nodes = whole(flags, "nodes", 10'000'000),
                          .slots = whole(flags, "slots", 100'000),
                          .peak_rate = number(flags, "peak-rate", 1e-3, 1e9),
                          .jobs_per_day = number(flags, "jobs-per-day", 1e-3, 1e12),
                          .tasks_per_job = number(flags, "tasks-per-job", 1, 1e8),
                          .retention_days = days(flags, "retention"),
                          .yearly_growth = yearly_growth(flags),
                          .store_bytes = bytes(flags, "store-size"),
                          .disk_bytes = bytes(flags, "disk"),
                          .cache_bytes = bytes(flags, "cache"),
                          .size_cap_bytes = bytes(flags, "size-cap")};
  if (const auto time = flags.duration("task-time")) outlook.task_seconds = to_seconds(*time);
  outlook.horizon_days = days(flags, "horizon").value_or(outlook.horizon_days);
  return outlook;
}

}  // namespace headroom::cli
