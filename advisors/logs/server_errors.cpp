#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "advisors/live/forms.h"
#include "advisors/logs/forms.h"
#include "advisors/rules.h"
#include "advisors/wording.h"
#include "base/units.h"

// The errors that no other rule explains: the server's own troubles, and any that come in a flood.
namespace headroom::advisors::logs {
namespace {

// Some of a log's errors, taken together.
struct ErrorGroup {
  std::vector<const LoggedError*> errors;  // commonest first
  std::uint64_t count = 0;
  std::optional<double> first_at;
  std::optional<double> last_at;

  double per_second() const {
    return ratio(count, std::max(1.0, last_at.value_or(0) - first_at.value_or(0)));
  }
  bool says(std::string_view words) const {
    return std::ranges::any_of(errors, [&](const LoggedError* error) {
      return error->message.find(words) != std::string::npos;
    });
  }
};

template <class Test>
ErrorGroup errors_where(const Digest& digest, const Test& test) {
  ErrorGroup group;
  for (const LoggedError& error : digest.errors) {
    if (!test(error)) continue;
    group.errors.push_back(&error);
    group.count += error.count;
    if (!group.first_at || (error.first_at && error.first_at < group.first_at))
      group.first_at = error.first_at;
    group.last_at = std::max(group.last_at, error.last_at);
  }
  return group;
}

std::string period_words(const ErrorGroup& group) {
  if (!group.first_at || !group.last_at) return "";
  const std::string first = format_log_time(*group.first_at);
  const std::string last = format_log_time(*group.last_at);
  return first == last ? " at " + first : fmt::format(" between {} and {}", first, last);
}

std::vector<std::string> error_sentences(const ErrorGroup& group) {
  constexpr std::size_t kShown = 5;
  std::vector<std::string> sentences;
  for (const LoggedError* error : group.errors) {
    if (sentences.size() == kShown) break;
    sentences.push_back(fmt::format("{}: {}{}.", format_count(error->count, "time"), error->message,
                                    error->sql.empty() ? "" : ", last for " + cited(error->sql)));
  }
  return sentences;
}

struct Trouble {
  LogEvent kind;
  std::string_view subject;
  std::string_view summary;
  std::string_view action;
};

// What can crash a server comes before the crash.
constexpr std::array kServerTroubles{
    Trouble{LogEvent::disk_full_errors, "disk space", "The server ran out of disk space",
            "Free or add space, and find what took it: history, temporary files, or WAL that a "
            "replication slot or a failing archive keeps."},
    Trouble{LogEvent::storage_errors, "storage", "The server met damaged or unreadable data",
            "Copy the store's files before anything else, check the disk, and restore what is "
            "damaged from a backup."},
    Trouble{LogEvent::memory_errors, "memory", "The server ran out of memory",
            "Allow fewer connections or less memory for each sort. If it is shared memory, take "
            "fewer locks in one transaction, or give the container more."},
    Trouble{LogEvent::crash_reports, "crash", "The server crashed",
            "Find the cause in the server's log and the kernel's, just before that time."}};

void add_troubles(const Digest& digest, LogAdvice& advice) {
  for (const Trouble& trouble : kServerTroubles) {
    const ErrorGroup group =
        errors_where(digest, [&](const LoggedError& error) { return error.kind == trouble.kind; });
    if (group.count == 0) continue;
    Finding finding{.severity = Severity::critical,
                    .subject = {About::server, std::string(trouble.subject)},
                    .summary = fmt::format("{}{}.", trouble.summary, period_words(group)),
                    .action = std::string(trouble.action),
                    .evidence = error_sentences(group)};
    if (group.says("signal 9"))
      finding.evidence.emplace_back("Signal 9 is most often the kernel's, when memory runs out.");
    advice.findings.push_back(std::move(finding));
  }
}

// Schedulers use these to find out that another worker came first. 1062 is MySQL's duplicate key,
// and 2601 and 2627 are SQL Server's.
bool is_routine(const LoggedError& error) {
  constexpr std::array kStarts{"duplicate key value",
                               "conflicting key value",
                               "could not obtain lock",
                               "error 1062",
                               "error 3572",
                               "error 2601",
                               "error 2627"};
  return std::ranges::any_of(kStarts,
                             [&](const char* start) { return error.message.starts_with(start); });
}

// A log with a threshold has few of the calls that succeeded, so a share alone proves nothing.
bool is_flood(const ErrorGroup& group, bool routine, const Digest& digest) {
  constexpr std::uint64_t kThousands = 1000;
  constexpr std::uint64_t kHundreds = 100;
  constexpr std::uint64_t kDozens = 20;
  constexpr double kEveryMinute = 1.0 / 60;
  const bool is_much = 10 * group.count >= digest.calls;
  if (routine) return group.count >= kThousands && is_much && group.per_second() >= 1;
  return group.count >= kThousands ||
         (group.count >= (is_much ? kDozens : kHundreds) && group.per_second() >= kEveryMinute);
}

void add_flood(const Digest& digest, bool routine, LogAdvice& advice) {
  const ErrorGroup group = errors_where(digest, [&](const LoggedError& error) {
    // key-exhaustion has the last.
    return error.kind == LogEvent::other_errors && is_routine(error) == routine &&
           !error.message.starts_with("nextval: reached");
  });
  if (!is_flood(group, routine, digest)) return;
  const std::string& commonest = group.errors.front()->message;
  const bool is_read_only = commonest.find("read-only transaction") != std::string::npos ||
                            commonest == "error 1290" || commonest == "error 1792";
  advice.findings.push_back(
      {.severity = is_read_only ? Severity::critical : Severity::warning,
       .actor = is_read_only ? Actor::configuration : Actor::authors,
       .subject = {About::load, routine ? "conflicts" : "errors"},
       .summary = fmt::format("The server logged {}{}. The commonest: {}.",
                              format_count(group.count, "error"), period_words(group), commonest),
       .action = is_read_only ? "Point the scheduler at the primary, or make the store writable."
                              : "Find the client that meets these errors, and fix their cause.",
       .evidence = error_sentences(group)});
}

}  // namespace

void add_floods(const Digest& digest, LogAdvice& advice) {
  for (const bool routine : {false, true}) add_flood(digest, routine, advice);
}

void server_errors(const Digest& digest, LogAdvice& advice) {
  add_troubles(digest, advice);
  add_floods(digest, advice);
  if (!digest.has_events()) {
    advice.not_checked.push_back(
        {.reason = "a slow log does not record crashes. The server's error log does"});
  }
}

}  // namespace headroom::advisors::logs

namespace headroom::advisors {

const Rule kServerErrors{.id = "server-errors",
                         .also_in_watch = live::outages,
                         .in_log = logs::server_errors,
                         .log_order = 1};

}  // namespace headroom::advisors
