#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/live/forms.h"
#include "advisors/logs/forms.h"
#include "advisors/rules.h"
#include "base/units.h"

// Retries that keep failing add load just when the server has none to spare.
namespace headroom::advisors {
namespace {

bool storms(const Operation& operation) {
  constexpr std::uint64_t kLeastRetries = 3;
  constexpr double kAmplified = 0.5;  // retries for each operation
  // A deadlock is fixed by lock order, whatever the retry policy.
  if (2 * count_of(operation.errors, FailureKind::deadlock) > total_of(operation.errors)) {
    return false;
  }
  return operation.retries >= kLeastRetries &&
         (ratio(operation.retries, operation.scheduled) >= kAmplified ||
          operation.wasted_ms > operation.service_ms.sum());
}

FailureKind commonest(const FailureCounts& errors) {
  FailureKind kind = FailureKind::other;
  for (const auto& [other, count] : errors) {
    if (count > count_of(errors, kind)) kind = other;
  }
  return kind;
}

std::string policy_sentence(const Client& client) {
  return fmt::format(
      "The client retries {}, {}.",
      client.retry_limit ? "up to " + format_count(*client.retry_limit, "time") : "without limit",
      client.retry_backoff_ms > 0 ? "after a pause of " + format_ms(client.retry_backoff_ms)
                                  : "at once");
}

Proposal storm_of(const Run& run, const Operation& operation) {
  const FailureKind kind = commonest(operation.errors);
  Proposal proposal{
      .finding = {
          .actor = Actor::authors,
          .subject = {About::operation, operation.name},
          .summary =
              fmt::format("{} was resent {}, and its failed tries wasted {}.", operation.name,
                          format_count(operation.retries, "time"), format_ms(operation.wasted_ms)),
          .action = kind == FailureKind::timeout
                        ? "Stop after three tries, and set the job aside so that others get "
                          "through; fix the timeout with a longer limit or smaller batches."
                        : "Stop after a few tries, double a randomised pause between them, and "
                          "cap retries at a tenth of all calls.",
          .evidence = {policy_sentence(run.client)}}};
  if (!operation.first_error.empty()) {
    proposal.finding.evidence.push_back("The first error was: " + operation.first_error);
  }
  if (kind == FailureKind::timeout) {
    proposal.finding.caveats = {
        "Backing off does not fix work that always outlasts its limit, and each cancelled write "
        "leaves its rows behind as dead ones."};
  }
  weigh_failures(run, failed_tries_of(operation, kind), proposal);
  return proposal;
}

Advice retry_storm(const Run& run) {
  Advice advice;
  for (const Operation& operation : run.operations) {
    if (storms(operation)) advice.proposals.push_back(storm_of(run, operation));
  }
  return advice;
}

}  // namespace

const Rule kRetryStorm{.id = "retry-storm",
                       .needs = {Evidence::statements},
                       .in_run = retry_storm,
                       .in_watch = live::retry_storm,
                       .in_log = logs::retry_storm,
                       .log_order = 3,
                       .ruled_out = "Few transactions are rolled back.",
                       .fix = Rule::Fix::ends_failures};

}  // namespace headroom::advisors
