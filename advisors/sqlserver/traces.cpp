#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "advisors/logs/forms.h"
#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/wording.h"
#include "base/units.h"

// The rules for a digest of SQL Server's traces, or of its scheduler's log.
namespace headroom::advisors::sqlserver {
namespace {

struct TracedTrouble {
  LogEvent kind;
  const char* subject;
  const char* summary;
  const char* action;
};

constexpr std::array kTracedTroubles{
    TracedTrouble{LogEvent::disk_full_errors, "disk space", "A data file or the log was full",
                  "Let the file grow, free space on its volume, or back up the log."},
    TracedTrouble{LogEvent::storage_errors, "storage", "The server met damaged or unreadable data",
                  "Check the disk and run DBCC CHECKDB, and restore what is damaged."},
    TracedTrouble{LogEvent::memory_errors, "memory", "The server ran out of memory",
                  "Index the statements that sort or hash many rows, or add memory."},
    TracedTrouble{LogEvent::refused_connections, "refused requests",
                  "Requests were turned away, or found no connection",
                  "Run `headroom inspect` while it lasts, to see what the server waits for. On "
                  "Azure, that is most often the limit of the service tier."}};

void add_traced_troubles(const Digest& digest, LogAdvice& advice) {
  for (const TracedTrouble& trouble : kTracedTroubles) {
    const std::uint64_t count = count_of(digest.events, trouble.kind);
    if (count == 0) continue;
    const auto commonest = std::ranges::find(digest.errors, trouble.kind, &LoggedError::kind);
    advice.findings.push_back(
        {.severity = Severity::critical,
         .subject = {About::server, trouble.subject},
         .summary =
             fmt::format("{}: {}, most often {}.", trouble.summary, format_count(count, "error"),
                         commonest == digest.errors.end() ? "unknown" : commonest->message),
         .action = trouble.action,
         .evidence = {logs::peak_of(digest, trouble.kind)}});
  }
}

// A trace shows nothing of the server but what each call got from it.
void add_size_answer(const Digest& digest, LogAdvice& advice) {
  constexpr double kNearlyAll = 0.8;
  constexpr double kOneCore = 1.2;
  const auto has_met = [&](const TracedTrouble& one) {
    return count_of(digest.events, one.kind) > 0;
  };
  if (digest.traced->cut_offs.empty() || std::ranges::any_of(kTracedTroubles, has_met)) return;
  const CutOff& worst = digest.traced->cut_offs.front();
  if (!worst.processor_ms || worst.mean_ms < 1000) return;
  const double cores = *worst.processor_ms / worst.mean_ms;
  Finding finding{.subject = kServerSize, .question = "Is the server large enough?"};
  if (cores >= kNearlyAll && cores <= kOneCore) {
    finding.summary = fmt::format(
        "The server is large enough for the statement that is cut off: it runs on one core, which "
        "it had {} of the time. More cores, memory or disks would not speed it up.",
        format_share(std::min(cores, 1.0)));
  } else {
    finding.summary = fmt::format(
        "The statement that is cut off {}. `headroom inspect` shows whether the server is short of "
        "anything.",
        cores < kNearlyAll ? fmt::format("waited for {} of its time", format_share(1 - cores))
                           : fmt::format("ran on {} cores", format_number(cores)));
  }
  advice.findings.push_back(std::move(finding));
}

// Empty where the files can show a fault of this rule.
std::string why_not_traced(const Rule& rule, const Digest& digest) {
  const Traced& traced = *digest.traced;
  const char* session = "`headroom digest --script` prints a session that records them";
  if ((&rule == &kTimeout || &rule == &kRetryStorm) && !traced.shows_timeouts)
    return fmt::format("the trace has no attention events or results of calls. {}", session);
  if (&rule == &kDeadlock && !traced.shows_deadlocks)
    return fmt::format("the trace has no deadlock graphs, and may not ask for them. {}", session);
  if (&rule == &kLockContention && !digest.lock_ms)
    return "the trace has no blocked process reports. They need a blocked process threshold";
  if (&rule == &kMissingIndex || &rule == &kConnectionPool)
    return "a trace does not show this. `headroom inspect` does";
  return "";
}

}  // namespace

void advise_on_traces(const Rule& rule, const Digest& digest, LogAdvice& advice) {
  if (&rule == &kTimeout) {
    advice.findings = timeout_findings(digest.traced->cut_offs);
    for (Finding& finding : advice.findings) finding.statements.front().relief = 1;
  } else if (&rule == &kServerSettings) {
    add_size_answer(digest, advice);
  } else if (&rule == &kServerErrors) {
    add_traced_troubles(digest, advice);
    logs::add_floods(digest, advice);
  } else if (&rule == &kRetryStorm || &rule == &kDeadlock || &rule == &kLockContention) {
    rule.in_log(digest, advice);
  }
  advice.not_checked.clear();  // those name another engine's settings
  if (std::string reason = why_not_traced(rule, digest); !reason.empty())
    advice.not_checked.push_back({.reason = std::move(reason)});
}

}  // namespace headroom::advisors::sqlserver
