#include <fmt/core.h>

#include "advisors/mariadb/forms.h"
#include "advisors/pages/upkeep.h"
#include "base/units.h"
#include "model/limits.h"

// InnoDB purges no version of a row that some open transaction can still see.
namespace headroom::advisors::mariadb {

Advice old_snapshot(const Run& run) {
  constexpr double kLeastTransactions = 100;
  constexpr double kManyTransactions = 100'000;
  const OldSnapshot* snapshot = lasting_snapshot(run);
  if (!snapshot || snapshot->transactions_behind < kLeastTransactions) return {};

  const double drift = work_drift(run);
  Proposal proposal{
      .finding = {
          .subject = {About::server, "purge of old versions"},
          .summary =
              "A long transaction keeps InnoDB from purging old versions of rows, so scans of "
              "a queue pass ever more deleted entries.",
          .action = "End the long transaction, and run long reports on a replica.",
          .evidence = {fmt::format(
              "It was open for {}, and the old rows of {} transactions were being kept.",
              format_ms(snapshot->age_ms), format_number(snapshot->transactions_behind))},
          .caveats = {"Ending it loses its work."},
          .snippets = {{"To find the holder (end it with KILL)",
                        "SELECT trx_mysql_thread_id, trx_started, trx_query\n"
                        "  FROM information_schema.innodb_trx ORDER BY trx_started LIMIT 5;"},
                       {"In the holder's sessions, to bound it from now on",
                        // MySQL has a limit only for any idle session, in a transaction or not.
                        fmt::format("SET SESSION {} = 60;",
                                    by_dialect<std::string_view>(run.server.dialect, "",
                                                                 "idle_transaction_timeout",
                                                                 "wait_timeout", "", ""))}}}};
  Finding& finding = proposal.finding;
  if (snapshot->transactions_behind >= kManyTransactions) finding.severity = Severity::warning;
  if (drift >= limits::kLeastGain && !is_foreground(run, *snapshot)) {
    finding.severity = Severity::warning;
    finding.evidence.push_back(
        fmt::format("The work per operation rose by {} during the run.", format_share(drift)));
    proposal.options = {{finding.action, {EndHeldTransactions{}}}};
    proposal.aim.depends_on_ageing = true;
    proposal.load_share = drift / (1 + drift);
  }
  return {.proposals = {std::move(proposal)}};
}

}  // namespace headroom::advisors::mariadb
