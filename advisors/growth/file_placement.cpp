#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/rules.h"
#include "advisors/sqlite/forms.h"
#include "advisors/sqlserver/forms.h"
#include "base/units.h"
#include "model/traits.h"
#include "sql/idiom.h"

// A separate disk helps only where two kinds of I/O compete for one.
namespace headroom::advisors {
namespace {

constexpr double kMuchWaiting = 0.1;  // of the sessions' time
constexpr double kSlowFlushMs = 10;   // a bare spinning disk; flash takes about 1 ms or less
constexpr std::uint64_t kLeastFileSamples = 20;

std::string answer(bool log_waits, bool data_waits, bool slow_flush) {
  if (log_waits && data_waits) {
    return "Yes for the log: commits and data files both keep sessions waiting, and on one disk "
           "they compete. Separating indexes from tables gains little.";
  }
  if (log_waits && slow_flush) {
    return "Yes for the log, if its new disk flushes faster: commits wait for a slow one. Data and "
           "indexes can stay together.";
  }
  if (log_waits) {
    return "No: commits wait for the log, but nothing competes with it, so only a faster flush or "
           "fewer commits would help.";
  }
  if (data_waits) {
    return "No: sessions wait for data files, not for the log, so more memory or fewer pages read "
           "would help more than another disk.";
  }
  return "No: sessions hardly wait for the disk, so separate ones would gain nothing.";
}

Finding about_disks(Finding finding = {}) {
  finding.subject = {About::server, "disks"};
  finding.question = "Should data, indexes and log be on separate disks?";
  return finding;
}

Advice file_placement(const Run& run) {
  Finding finding = about_disks();
  if (run.connection && run.connection->flush_ms) {
    finding.evidence.push_back(fmt::format("A durable commit costs {}.", format_ms(flush_ms(run))));
  }
  if (run.server.is_private) {
    finding.caveats.emplace_back(
        "This is the disk of the private server's temporary folder: use --target for your own.");
  }
  if (!run.server.durable) {
    finding.caveats.emplace_back("Commits here do not wait for the disk; durable ones would.");
  }
  if (busy_samples(run.activity) < kLeastFileSamples) {
    finding.summary = run.activity.looks < kLeastFileSamples
                          ? "The run was too short to tell what the sessions wait for."
                          : "No: the server was nearly always idle under this load.";
    return only(std::move(finding));
  }
  const double log = wait_share(run.activity, WaitKind::log_flush);
  // MariaDB shows no such wait, but its private server times each statement's reads.
  const bool by_statement = !traits_of(run.server.dialect).shows_data_waits;
  const Work work = run.total_work();
  const double data = by_statement ? ratio(work.io_ms, work.server_ms)
                                   : wait_share(run.activity, WaitKind::data_io);
  const bool slow_flush = flush_ms(run) >= kSlowFlushMs;
  finding.summary = answer(log >= kMuchWaiting, data >= kMuchWaiting, slow_flush);
  const bool sees_data = !by_statement || run.server.is_private;
  finding.evidence.push_back(fmt::format(
      "Sessions spent {} of their time on the log{}.", format_share(log),
      sees_data ? fmt::format(" and {} on data and index files", format_share(data)) : ""));
  if (!sees_data)
    finding.caveats.emplace_back(
        "Waits for data files could not be seen, so this rests on the log alone.");
  const bool disks_break_objective = missed_wait(run) && data >= kMuchWaiting && log + data >= 0.5;
  if (!run.server.is_private && log >= kMuchWaiting && (slow_flush || disks_break_objective)) {
    finding.severity = Severity::warning;
    finding.action =
        "Move the log to a device of its own, with a write cache that survives a "
        "power cut.";
    finding.caveats.emplace_back(idiom_of(run.server.dialect).moving_the_log);
  }
  return only(std::move(finding));
}

// Where the server times its files, they can rule the disks out with no look at the sessions.
Advice by_file_times(const Run& run) {
  if (auto slow = sqlserver::slow_files(run)) return only(about_disks(std::move(*slow)));
  return run.live ? Advice() : file_placement(run);
}

}  // namespace

const Rule kFilePlacement{.id = "file-placement",
                          .needs = {Evidence::sessions, Evidence::writes, Evidence::files},
                          .in_run = file_placement,
                          .on_engines = {{Dialect::sqlite, sqlite::file_placement},
                                         {Dialect::sqlserver,
                                          by_file_times,
                                          {Evidence::files},
                                          "No file of the store or of tempdb answers slowly."}},
                          .ruled_out = "Sessions do not wait for a slow disk under the log."};

}  // namespace headroom::advisors
