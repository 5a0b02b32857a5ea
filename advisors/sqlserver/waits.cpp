#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "advisors/sqlserver/forms.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/units.h"
#include "model/server/live.h"
#include "sql/tsql.h"

// A wait's total over a period, divided by that period, is the number of sessions that were waiting
// on average. Unlike its share of all waits, that stays small on a server with little to do.
namespace headroom::advisors::sqlserver {
namespace {

enum class Awaited {
  locks,
  data,
  log,
  replica,
  processor,
  worker,
  memory,
  service,
  latch,
  client,
  threads,
  unknown
};

std::string_view words_for(Awaited what) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"locks", "data files", "the log's disk", "a replica", "a processor", "a free worker",
       "memory to run a query", "the limits of the service tier", "each other's use of hot pages",
       "clients to read their results", "the other threads of a parallel query",
       "something that we do not know"});
  return kWords.at(static_cast<std::size_t>(what));
}

Awaited awaited_in(const WaitTotal& wait) {
  using enum Awaited;
  constexpr auto kParts =
      std::to_array<std::pair<std::string_view, Awaited>>({{"RESOURCE_SEMAPHORE", memory},
                                                           {"SLEEP_BPOOL_STEAL", memory},
                                                           {"SLEEP_BUFFERPOOL_HELPLW", memory},
                                                           {"SLEEP_MEMORYPOOL_", memory},
                                                           {"THREADPOOL", worker},
                                                           {"LOG_RATE_", service},
                                                           {"RBIO_RG_", service},
                                                           {"IO_QUEUE_LIMIT", service},
                                                           {"RESOURCE_GOVERNOR_IDLE", service},
                                                           {"CXPACKET", threads},
                                                           {"CXCONSUMER", threads},
                                                           {"CXSYNC_", threads},
                                                           {"EXECSYNC", threads}});
  for (const auto& [part, what] : kParts) {
    if (wait.event.find(part) != kNowhere) return what;
  }
  // In the order of WaitKind.
  constexpr std::array kByKind{processor, locks,  data,    log,    replica,
                               latch,     client, unknown, unknown};
  return kByKind.at(static_cast<std::size_t>(wait.kind));
}

struct WaitPeriod {
  std::vector<WaitTotal> waits;  // longest first
  double seconds = 0;
  std::string words;  // "in the 60 s sampled"

  double sessions() const {
    double ms = 0;
    for (const WaitTotal& wait : waits) ms += wait.ms;
    return ratio(ms, 1000 * seconds);
  }

  WaitPeriod only(Awaited what) const {
    WaitPeriod part = *this;
    std::erase_if(part.waits, [&](const WaitTotal& wait) { return awaited_in(wait) != what; });
    return part;
  }

  double sessions(Awaited what) const { return only(what).sessions(); }
  double share(Awaited what) const { return ratio(sessions(what), sessions()); }
};

WaitPeriod sampled_period(const WaitSample& sample) {
  return {sample.waits, sample.seconds, fmt::format("in the {:.0f} s sampled", sample.seconds)};
}

// The sample comes first.
std::vector<WaitPeriod> periods_of(const Run& run) {
  const ServerRecord& record = record_of(run);
  std::vector<WaitPeriod> periods;
  if (record.sample) periods.push_back(sampled_period(*record.sample));
  if (record.waits && record.seconds > 0)
    periods.push_back({*record.waits, *record.seconds, span_of(run)});
  return periods;
}

struct Shortage {
  Awaited what;
  double least_sessions;  // since the start; a short sample needs more
  double least_share;
  const char* subject;
  const char* action;
};

constexpr double kRoomy = 0.6;  // of the processors, or of a limit

constexpr const char* kRaiseTier =
    "Move the database to a higher service tier, or have the scheduler write and read less.";

constexpr std::array kShortages{
    Shortage{Awaited::service, 0.05, 0, "service tier", kRaiseTier},
    Shortage{Awaited::memory, 0.05, 0, "query memory",
             "Index the statements that sort or hash many rows, or give the server more memory."},
    Shortage{Awaited::worker, 0.05, 0, "workers",
             "Have fewer requests run at once. More workers seldom help."},
    Shortage{Awaited::processor, 1, 0.2, "processors",
             "Make the statements that read the most cheaper, or give the server more processors."},
    Shortage{Awaited::latch, 0.5, 0.3, "hot pages",
             "Spread the writes that meet on one page, such as an index's last, or add files to "
             "tempdb."},
    Shortage{Awaited::client, 0.5, 0.3, "slow readers",
             "Find the client that reads large results slowly, or check its link."}};

Finding waiting_for(const Shortage& shortage, const WaitPeriod& period) {
  constexpr std::size_t kMostNamed = 3;
  WaitPeriod own = period.only(shortage.what);
  Finding finding{
      .severity = Severity::warning,
      .subject = {About::server, shortage.subject},
      .summary = fmt::format("On average {} sessions waited for {} {}: {} of all waiting.",
                             format_number(own.sessions()), words_for(shortage.what), period.words,
                             format_share(period.share(shortage.what))),
      .action = shortage.action,
      .caveats = {"These waits are the whole instance's, so another database may have a part."},
      .basis = "The instance's totals of waits. No fix was tried."};
  own.waits.resize(std::min(own.waits.size(), kMostNamed));
  for (const WaitTotal& wait : own.waits) {
    finding.evidence.push_back(fmt::format("{}: {} in all, {} each.", wait.event,
                                           format_ms(wait.ms),
                                           format_ms(ratio(wait.ms, wait.count))));
  }
  return finding;
}

bool is_short(const Shortage& shortage, const WaitPeriod& period) {
  constexpr double kShortPeriod = 600;
  constexpr double kLeastInSample = 0.25;
  const double sessions = period.sessions(shortage.what);
  // Each blocked session keeps a worker.
  if (shortage.what == Awaited::worker && period.sessions(Awaited::locks) > sessions) return false;
  return sessions >= std::max(shortage.least_sessions,
                              period.seconds < kShortPeriod ? kLeastInSample : 0) &&
         period.share(shortage.what) >= shortage.least_share;
}

// The finding about that subject, which is added where there is none.
Finding& finding_about(const char* subject, std::string summary, std::vector<Finding>& findings) {
  const auto found =
      std::ranges::find(findings, Subject{About::server, subject}, &Finding::subject);
  if (found != findings.end()) {
    found->evidence.push_back(std::move(summary));
    return *found;
  }
  const auto* known = std::ranges::find(kShortages, std::string_view(subject), &Shortage::subject);
  return findings.emplace_back(Finding{.severity = Severity::warning,
                                       .subject = {About::server, subject},
                                       .summary = std::move(summary),
                                       .action = known->action});
}

void add_service_limits(const Run& run, std::vector<Finding>& findings) {
  constexpr double kOften = 0.05;
  constexpr double kNearly = 0.8;
  for (const ServiceLimit& limit : record_of(run).limits.value_or(std::vector<ServiceLimit>())) {
    if (limit.time_at_limit < kOften && limit.mean < kNearly) continue;
    finding_about(
        "service tier",
        fmt::format("The database was at its tier's limit on {} for {} of the last hour, "
                    "and used {} of it on average.",
                    limit.resource, format_share(limit.time_at_limit), format_share(limit.mean)),
        findings);
  }
}

double cores_used(const WaitSample& sample) { return sample.processor_ms / 1000 / sample.seconds; }
double sessions_ready(const WaitSample& sample) { return sample.signal_ms / 1000 / sample.seconds; }

// Sessions queue for processors that the server does not use where other programs have them.
void add_busy_processors(const WaitSample& sample, std::vector<Finding>& findings) {
  constexpr double kFull = 0.8;
  const double ready = sessions_ready(sample);
  if (cores_used(sample) < kFull * sample.cores && ready < std::max(1.0, sample.cores / 4)) return;
  finding_about("processors",
                fmt::format("The server used {} of its {} cores {}, and on average {} sessions "
                            "queued for one.",
                            format_number(cores_used(sample)), format_number(sample.cores),
                            sampled_period(sample).words, format_number(ready)),
                findings);
}

std::string main_wait_sentence(const WaitPeriod& period) {
  constexpr double kHardly = 0.05;
  if (period.sessions() < kHardly) return "Sessions hardly waited " + period.words + ".";
  std::map<Awaited, double> ms;
  for (const WaitTotal& wait : period.waits) ms[awaited_in(wait)] += wait.ms;
  const WaitTotal& main = *std::ranges::max_element(
      period.waits, {}, [&](const WaitTotal& wait) { return ms[awaited_in(wait)]; });
  return fmt::format("On average {} sessions waited {}, {} of that for {} ({}).",
                     format_number(period.sessions()), period.words,
                     format_share(period.share(awaited_in(main))), words_for(awaited_in(main)),
                     main.event);
}

// Why Azure's own figures do not show the tier large enough. Empty where they do.
std::string doubt_about_tier(const std::vector<ServiceLimit>& limits) {
  constexpr double kSeldom = 0.01;
  for (const char* resource : {"processors", "data reads and writes", "log writes"}) {
    if (std::ranges::count(limits, resource, &ServiceLimit::resource) == 0)
      return "Azure's limits were not seen";
  }
  const auto tight = std::ranges::find_if(limits, [](const ServiceLimit& limit) {
    return limit.mean > kRoomy || limit.time_at_limit > kSeldom;
  });
  return tight == limits.end() ? "" : "it came near its tier's limit on " + tight->resource;
}

// Why a sample without a shortage still does not show the server large enough. Empty where it does.
std::string doubt_about_size(const Run& run, const WaitSample& sample) {
  constexpr double kAtWork = 0.2;  // sessions
  const WaitPeriod period = sampled_period(sample);
  const double at_work = cores_used(sample) + period.sessions();
  if (at_work < kAtWork) return "it was nearly idle. Sample again while the scheduler is slow";
  if (cores_used(sample) > kRoomy * sample.cores)
    return "it used " + format_share(cores_used(sample) / sample.cores) + " of its processors";
  // Sessions that wait for others say nothing of the hardware, and would hide those that do.
  double working = at_work;
  for (const Awaited other :
       {Awaited::locks, Awaited::threads, Awaited::client, Awaited::replica, Awaited::latch})
    working -= period.sessions(other);
  const auto is_much = [&](double sessions) {
    return sessions >= std::min(1.0, kAtWork * std::max(working, 0.5));
  };
  if (is_much(period.sessions(Awaited::data) + period.sessions(Awaited::log)))
    return "sessions often waited for its disks";
  if (is_much(period.sessions(Awaited::unknown))) return "we do not know some of its main waits";
  if (is_much(sessions_ready(sample) + period.sessions(Awaited::memory) +
              period.sessions(Awaited::worker) + period.sessions(Awaited::service))) {
    return "sessions queued for processors, workers, memory or a limit";
  }
  if (run.server.edition.empty()) return "its edition, which may set limits, was not seen";
  return tsql::is_azure(run.server.edition)
             ? doubt_about_tier(record_of(run).limits.value_or(std::vector<ServiceLimit>()))
             : "";
}

std::string size_sentence(const Run& run, const std::vector<Finding>& short_of) {
  std::vector<std::string> lacks;
  for (const Finding& finding : short_of) {
    const std::string& name = finding.subject.name;
    if (name != "hot pages" && name != "slow readers") lacks.push_back(name);
  }
  if (!lacks.empty())
    return fmt::format("The server is held back by its {}.", joined(lacks, " and "));
  const std::optional<WaitSample>& sample = record_of(run).sample;
  if (!sample) return "The server's size cannot be judged without a sample of its waits.";
  if (const std::string doubt = doubt_about_size(run, *sample); !doubt.empty())
    return fmt::format("We cannot call the server large enough: {}.", doubt);
  const double used = cores_used(*sample);
  return fmt::format(
      "The server is large enough: it used {}, and hardly waited for memory or disks.",
      tsql::is_azure(run.server.edition)
          ? "less than its tier allows"
          : fmt::format("{} of its {} cores", format_number(used), format_number(sample->cores)));
}

}  // namespace

std::vector<Finding> shortages(const Run& run) {
  std::vector<Finding> findings;
  const std::vector<WaitPeriod> periods = periods_of(run);
  for (const Shortage& shortage : kShortages) {
    const auto period = std::ranges::find_if(
        periods, [&](const WaitPeriod& one) { return is_short(shortage, one); });
    if (period != periods.end()) findings.push_back(waiting_for(shortage, *period));
  }
  add_service_limits(run, findings);
  if (const auto& sample = record_of(run).sample) add_busy_processors(*sample, findings);
  for (Finding& finding : findings) {
    const std::string& name = finding.subject.name;
    if (tsql::is_azure(run.server.edition) && (name == "query memory" || name == "processors"))
      finding.action = kRaiseTier;
    if (!tsql::is_azure(run.server.edition) && name == "service tier")
      finding.action = "Look at Resource Governor's caps, and at any replica that lags.";
  }
  return findings;
}

std::optional<Finding> size_answer(const Run& run, const std::vector<Finding>& short_of) {
  const std::vector<WaitPeriod> periods = periods_of(run);
  if (periods.empty()) return std::nullopt;
  Finding finding{
      .subject = kServerSize,
      .question = "Is the server large enough?",
      .summary = size_sentence(run, short_of) + " " + main_wait_sentence(periods.front()),
      .caveats = {"A wait is counted when it ends, so a sample misses one that outlasts it."},
      .basis = "The instance's totals of waits and processor time."};
  if (periods.size() > 1) finding.evidence = {main_wait_sentence(periods.back())};
  return finding;
}

}  // namespace headroom::advisors::sqlserver
