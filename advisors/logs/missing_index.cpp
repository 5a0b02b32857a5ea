#include <fmt/core.h>

#include "advisors/logs/forms.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"
#include "model/limits.h"
#include "sql/abridge.h"

// A log has times, not work. Only a slow log's row counts and auto_explain's plans tell a statement
// that reads too much from one that has much to do.
namespace headroom::advisors::logs {
namespace {

constexpr std::uint64_t kFewestCalls = 3;
constexpr double kManyRows = 1000;  // examined in each call
constexpr double kWasteful = 100;   // examined for each that is sent or changed
constexpr double kSlowScanMs = 10;

bool examines_too_much(const LoggedStatement& one) {
  const double examined = one.rows_examined.value_or(0);
  return ratio(examined, one.calls) >= kManyRows &&
         examined >= kWasteful * std::max(one.rows.value_or(0), static_cast<double>(one.calls));
}

bool scans_slowly(const LoggedStatement& one) {
  return one.plan && one.plan->find("Seq Scan") != std::string::npos &&
         one.mean_ms() >= kSlowScanMs;
}

double wasteful_ms(const LoggedStatement& one) {
  const std::string sql = lower_case(one.sql);
  const bool is_selective =
      sql.find(" where ") != std::string::npos || sql.find(" limit ") != std::string::npos;
  const bool is_wasteful =
      one.calls >= kFewestCalls && (examines_too_much(one) || scans_slowly(one));
  return is_selective && is_wasteful ? one.total_ms.value_or(0) : 0;
}

}  // namespace

std::string rows_examined_by(const LoggedStatement& one) {
  return fmt::format("examines {} rows a call, {}",
                     format_number(ratio(one.rows_examined.value_or(0), one.calls)),
                     one.rows ? "to send or change " + format_number(ratio(*one.rows, one.calls))
                              : "and the log does not say how many it changes");
}

void missing_index(const Digest& digest, LogAdvice& advice) {
  for (const LoggedStatement* one : worst_by(digest, wasteful_ms)) {
    const double share = ratio(*one->total_ms, digest.total_ms.value_or(0));
    Finding finding{
        .severity = share >= limits::kWarningShare ? Severity::warning : Severity::note,
        .subject = {About::statement, abridged(one->sql)},
        .summary = examines_too_much(*one)
                       ? fmt::format("{} {}.", cited(one->sql), rows_examined_by(*one))
                       : fmt::format("{} reads a whole table, and takes {} a call.",
                                     cited(one->sql), format_ms(*one->mean_ms())),
        .action = fmt::format("Look for an index that fits the filter and the order of {}.",
                              cited(one->sql)),
        .evidence = {fmt::format("Its {} took {} of the logged time.",
                                 format_count(one->calls, "call"), format_share(share))},
        .caveats = {"A sum over many rows would look the same in a log. `headroom tune` tries an "
                    "index on a copy."},
        .statements = {{one->sql, 1}}};
    if (!one->rows && one->rows_examined)
      finding.caveats.emplace_back("If it changes most of those rows, no index will help.");
    if (one->plan) finding.snippets.push_back({"Its slowest plan", *one->plan});
    advice.findings.push_back(std::move(finding));
  }
  if (digest.has_events()) {
    advice.not_checked.push_back(
        {.reason = "a log shows the time of a statement, not its work. `headroom tune --replay` "
                   "measures that on a copy, and `headroom inspect` on the store itself"});
  }
}

}  // namespace headroom::advisors::logs
