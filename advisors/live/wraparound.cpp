#include <fmt/core.h>

#include "advisors/live/forms.h"
#include "base/units.h"

// PostgreSQL stops taking writes when a row is about two thousand million transactions old.
namespace headroom::advisors::live {

std::vector<Proposal> wraparound(const Run& run) {
  constexpr double kLimit = 2.1e9;
  const auto age = run.server.counters.find("transaction_id_age");
  if (age == run.server.counters.end() || age->second < kLimit / 2) return {};
  return {{.finding = {.severity =
                           age->second >= 0.75 * kLimit ? Severity::critical : Severity::warning,
                       .subject = {About::server, "transaction ids"},
                       .summary = fmt::format(
                           "The store has used {} of its transaction ids without being vacuumed "
                           "through, and the server stops all writes when they run out.",
                           format_share(age->second / kLimit)),
                       .action = "End whatever holds an old snapshot, then vacuum the whole store.",
                       .apply = "VACUUM;"},
           .load_share = 1}};
}

}  // namespace headroom::advisors::live
