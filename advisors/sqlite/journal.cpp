
#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/sqlite/forms.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "model/server/server_facts.h"
#include "model/server/sqlite_facts.h"

// The journal, the log and the file.
namespace headroom::advisors::sqlite {
namespace {

namespace facts = headroom::sqlite;

// Of the time that sessions worked, as opposed to queuing behind that work.
double commit_share(const Activity& activity) {
  return ratio(samples_of(activity, WaitKind::log_flush),
               busy_samples(activity) - samples_of(activity, WaitKind::lock));
}

std::optional<Proposal> rollback_journal(const Run& run) {
  const std::string mode = setting_of(run, "journal_mode");
  if (mode.empty() || mode == "wal") return std::nullopt;
  const Activity& activity = run.activity;
  const double writing = counter(run, facts::kWriterShare).value_or(0);
  const double waiting =
      wait_share(activity, WaitKind::log_flush) + wait_share(activity, WaitKind::lock);
  Proposal proposal{
      .finding = {.subject = {About::setting, "journal_mode"},
                  .summary = "The store has a rollback journal, so readers and the writer wait for "
                             "each other, and each commit flushes the disk more than once.",
                  .action = "Switch the store to a write-ahead log.",
                  .caveats = {"Every process that opens it must then be on this machine: a log "
                              "does not work on a network file system.",
                              "A backup must take the -wal file too, or use .backup."}},
      .aim = {.metric = Metric::latency},
      // On a live store only the lock can be seen.
      .load_share = run.live ? writing : waiting,
      .summary_if_refuted = "A write-ahead log would not speed up this load."};
  Finding& finding = proposal.finding;
  finding.severity = severity_at(proposal.load_share);
  if (activity.looks > 0) {
    finding.evidence.push_back(
        fmt::format("The write lock was held {} of the time.", format_share(writing)));
  }
  if (!run.live && waiting > 0) {
    finding.evidence.push_back(fmt::format("Sessions spent {} of their time on commits and locks.",
                                           format_share(waiting)));
  }
  if (setting_of(run, "synchronous") == "normal") {
    finding.severity = Severity::note;
    finding.caveats.emplace_back(
        "With synchronous = NORMAL, a power cut would then lose the last commits.");
    finding.snippets.push_back({"Once, on the store", "PRAGMA journal_mode = WAL;"});
  } else {
    proposal.options.push_back({finding.action, {SetJournalMode{"wal", mode}}});
  }
  return proposal;
}

// It weakens durability, so it is always a note.
std::optional<Proposal> flushes_every_commit(const Run& run) {
  constexpr double kMuch = 0.25;
  const double share = commit_share(run.activity);
  if (!run.server.durable || setting_of(run, "journal_mode") != "wal" || share < kMuch)
    return std::nullopt;
  return Proposal{
      .finding = {
          .actor = Actor::authors,
          .subject = {About::setting, "synchronous"},
          .summary = fmt::format("Commits take {} of the time that sessions work, and SQLite "
                                 "flushes for one writer at a time.",
                                 format_share(share)),
          .caveats = {"A power cut then loses the last commits, so a task could run twice. "
                      "It does not corrupt the store."},
          .snippets = {{"On each connection", "PRAGMA synchronous = NORMAL;"}}}};
}

std::optional<Proposal> unsafe_writes(const Run& run) {
  if (setting_of(run, "synchronous") != "off") return std::nullopt;
  return Proposal{.finding = {.subject = {About::setting, "synchronous"},
                              .summary = "With synchronous off, a power cut can corrupt the store, "
                                         "and these times are better than a safe one's.",
                              .snippets = {{"On each connection", "PRAGMA synchronous = FULL;"}}}};
}

std::optional<Proposal> free_pages(const Run& run) {
  constexpr double kMuch = 0.25;
  constexpr double kLeastBytes = 8e6;
  const double free = counter(run, facts::kFreeBytes).value_or(0);
  const double all = counter(run, facts::kFileBytes).value_or(0);
  if (free < kLeastBytes || free < kMuch * all) return std::nullopt;
  return Proposal{
      .finding = {
          .subject = {About::server, "free pages"},
          .summary = fmt::format("{} of the file's {} is free pages, which new rows will "
                                 "fill; they slow only backups.",
                                 format_bytes(free), format_bytes(all)),
          .caveats = {"VACUUM stops every writer, and needs twice the store's size on disk."},
          .snippets = {{"While the scheduler is stopped", "VACUUM;"}}}};
}

}  // namespace

Advice server_settings(const Run& run) {
  Advice advice;
  for (const auto check : {rollback_journal, flushes_every_commit, unsafe_writes, free_pages}) {
    if (std::optional<Proposal> proposal = check(run))
      advice.proposals.push_back(std::move(*proposal));
  }
  return advice;
}

Advice file_placement(const Run& run) {
  Finding finding{.subject = {About::server, "disks"},
                  .question = "Should data, indexes and log be on separate disks?",
                  .summary =
                      "No: SQLite keeps them in one file and a journal beside it. Put that "
                      "on a local disk that flushes quickly."};
  if (run.connection && run.connection->flush_ms) {
    finding.evidence.push_back(fmt::format("A durable commit costs {}.", format_ms(flush_ms(run))));
  }
  if (run.server.is_private) {
    finding.caveats.emplace_back(
        "This is the disk of the temporary folder: use --target for your own.");
  }
  return only(std::move(finding));
}

// The log starts afresh only when no reader needs its older part.
Advice old_snapshot(const Run& run) {
  constexpr double kUsualPages = 1000;  // at which a checkpoint starts
  constexpr double kFarBeyond = 10;
  const double bytes = counter(run, facts::kLogBytes).value_or(0);
  if (bytes == 0) return {};
  const double usual = kUsualPages * parse_number(setting_of(run, "page_size"), "page_size");
  const std::optional<OldSnapshot>& reader = run.activity.oldest_snapshot;
  const bool is_held = reader && reader->share_of_run >= 0.5;
  // On a live store the readers are out of sight, and one large write leaves a large file too.
  if (bytes < (is_held ? 2 : kFarBeyond) * usual || (!is_held && !run.live)) return {};
  Finding finding{
      .severity = is_held ? Severity::warning : Severity::note,
      .actor = Actor::authors,
      .subject = {About::server, "write-ahead log"},
      .summary = fmt::format("The log has grown to {}, where {} is usual: {}.", format_bytes(bytes),
                             format_bytes(usual),
                             is_held ? "a reader's snapshot keeps it from starting afresh"
                                     : "a long reader or one large write does that"),
      .action = "End long read transactions, or run reports on a copy.",
      .caveats = {"The file keeps its size until it is truncated."},
      .snippets = {{"Once the reader has ended", "PRAGMA wal_checkpoint(TRUNCATE);"}}};
  if (is_held) {
    finding.evidence.push_back(fmt::format(
        "A transaction was open for {} after {}, and fell {} commits behind.",
        format_ms(reader->age_ms), cited(reader->sql), format_number(reader->transactions_behind)));
  }
  return only(std::move(finding));
}

}  // namespace headroom::advisors::sqlite
