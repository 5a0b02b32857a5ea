#include "analyzer/logs/resends.h"

#include "analyzer/logs/limits.h"
#include "base/scanning.h"

namespace headroom::analyzer::logs {
namespace {

constexpr double kLongestPauseSeconds = 300;
// Failures on two connections that are closer than this were under way side by side.
constexpr double kShortestPauseSeconds = 0.01;

double seconds_between(std::optional<double> from, std::optional<double> to) {
  return from && to ? *to - *from : kShortestPauseSeconds;
}

}  // namespace

Resends::Try Resends::try_of(const Event& event) {
  const std::hash<std::string_view> hash;
  const bool has_none = event.parameters.empty();
  return {hash(event.sql), has_none ? 0 : hash(event.parameters), event.entry->session,
          has_none && contains(event.sql, "$1")};
}

// By default a failed statement is logged without its parameters. The same text on another
// connection is then most likely other work.
std::uint64_t Resends::key_of(const Try& one) {
  return one.text * 31 + (one.lacks_parameters ? one.session : one.parameters);
}

std::uint64_t Resends::note_failure(const Try& failed, std::optional<double> at) {
  if (failures_.size() >= kMaxSessions) failures_.clear();
  Failures& failures = failures_[key_of(failed)];
  const double pause = seconds_between(failures.at, at);
  ++noted_;
  const bool began_later = failures.last.session == failed.session ||
                           failed.failures_before >= failures.number ||
                           (!failed.start_is_known && pause >= kShortestPauseSeconds);
  if (!began_later) return 1;
  failures = {failed, at, pause > kLongestPauseSeconds ? 1 : failures.count + 1, noted_};
  return failures.count;
}

bool Resends::note_success(const Try& succeeded, std::optional<double> at) {
  failures_.erase(key_of({succeeded.text, 0, succeeded.session, true}));
  const auto node = failures_.extract(key_of(succeeded));
  if (!node || seconds_between(node.mapped().at, at) > kLongestPauseSeconds) return false;
  return node.mapped().count > 1 || node.mapped().last.session == succeeded.session;
}

}  // namespace headroom::analyzer::logs
