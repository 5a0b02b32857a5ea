#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/core.h>

#include "advisors/live/diagnosis.h"
#include "advisors/sqlserver/forms.h"
#include "analyzer/live/watch.h"
#include "analyzer/logs/sqlserver/files.h"
#include "base/error.h"
#include "base/text_stream.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interruption.h"
#include "cli/live_store.h"
#include "cli/output.h"
#include "engines/sqlserver/results/results.h"
#include "model/json/json.h"

namespace headroom::cli {
namespace {

using namespace std::chrono_literals;

constexpr Duration kDefaultWatch = 10s;
constexpr Duration kDefaultRefresh = 2s;
constexpr std::uint64_t kDefaultPages = 20'000;

std::optional<Report> earlier_report(const Flags& flags) {
  constexpr std::size_t kMostBytes = 200'000'000;
  if (!flags.has("since")) return std::nullopt;
  std::filesystem::path path = *flags.text("since");
  if (std::error_code absent; is_directory(path, absent)) path /= "report.json";
  const std::string text = read_small_file(path, kMostBytes);
  try {
    Report report = report_from_json(text);
    if (report.command != "inspect") {
      throw InputError(fmt::format("--since takes a report of inspect, and this is one of '{}'",
                                   report.command));
    }
    return report;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

analyzer::WatchOptions options_from(const Flags& flags) {
  return {.most_pages = static_cast<double>(
              flags.whole("max-pages", 0, 1'000'000'000).value_or(kDefaultPages)),
          .shows_literals = flags.has("show-literals")};
}

// A trace among the saved results shows the client's real limit.
void add_traces(const std::filesystem::path& place, Run& run) {
  const Digest digest = analyzer::logs::digest_traces_in(place);
  for (const LogFile& file : digest.files) {
    if (file.damage) run.doubts.push_back(fmt::format("{}: {}.", file.name, *file.damage));
  }
  if (!digest.traced) return;
  advisors::sqlserver::add_traced_timeouts(*digest.traced, run);
  run.doubts.emplace_back(
      "Of the traces, only timeouts are used. `headroom digest` gives the rest.");
}

class Inspector {
 public:
  explicit Inspector(const Flags& flags)
      : flags_(flags),
        earlier_(earlier_report(flags)),
        output_(flags, "inspect"),
        console_(flags.has("quiet")) {}

  void run() {
    const bool keeps_on = flags_.has("watch");
    const std::optional<Duration> length = flags_.duration("duration");
    const Duration refresh = flags_.duration("refresh").value_or(kDefaultRefresh);
    analyzer::WatchOptions options = options_from(flags_);
    options.profiles = output_.profiles();
    store_ = live_store_from(flags_);
    watch_.emplace(*store_, std::move(options));
    interruption_.listen();
    if (watch_->is_single_look()) {
      flags_.refuse({"watch"}, "needs a store that can be watched, and this is a single snapshot");
      conclude();
    } else if (keeps_on) {
      keep_up_to_date(length ? Clock::now() + *length : Clock::time_point::max(), refresh);
    } else {
      watch_once(length.value_or(kDefaultWatch));
    }
    if (is_down()) output_.report().partial = output_.report().run->live->outages.back().error;
    console_.clear();
    output_.publish();
    if (const auto& cause = output_.report().partial)
      throw MeasureError(*cause + "; the report is partial");
  }

 private:
  using News = std::tuple<Inspection::Outcome, std::size_t, bool>;  // with outages, and is_down()

  bool is_down() { return output_.report().run->live->is_down(); }
  bool stopped() const { return interruption_.token().stop_requested(); }

  void go_on(Clock::time_point end) {
    watch_->go_on(end, interruption_.token(), [&](const Moment& moment) {
      console_.detail(
          fmt::format("{} busy (peak {}), {} blocked, {} commits/s",
                      format_number(moment.busy.mean), moment.busy.peak, moment.blocked.peak,
                      moment.commits_per_second ? format_number(*moment.commits_per_second) : "-"));
    });
  }

  void watch_once(Duration length) {
    console_.expect(length);
    console_.step(fmt::format("Watching the store for {}, reading only", format_ms(to_ms(length))));
    go_on(Clock::now() + length);
    if (stopped()) output_.report().partial = "interrupted";
    conclude();
  }

  void conclude() {
    analyzer::Watched watched = watch_->conclude();
    Report& report = output_.report();
    report.run = std::move(watched.run);
    if (flags_.has("from")) add_traces(*flags_.text("from"), *report.run);
    for (Outage& outage : report.run->live->outages) outage.error = without_passwords(outage.error);
    advisors::live::diagnose(
        report, watched.earlier ? &*watched.earlier : nullptr,
        {[&](const Change& change) { return store_->render(change, report.run->catalog); },
         [&](const std::string& sql, const std::vector<CreateIndex>& indexes) {
           return store_->consult_planner(sql, indexes);
         }});
    if (!earlier_) return;
    report.inspection->since = earlier_->started_at;
    report.inspection->follow_ups = advisors::live::follow_up(*earlier_, report);
  }

  // A fault that comes and goes during a long watch stays on the page, as cleared.
  void remember_faults() {
    constexpr std::size_t kMostRemembered = 50;
    const Report& report = output_.report();
    if (!earlier_) {
      if (report.inspection->outcome == Inspection::Outcome::faults) {
        earlier_ = {.started_at = report.started_at,
                    .findings = report.findings,
                    .not_checked = report.not_checked};
      }
      return;
    }
    for (const FollowUp& one : report.inspection->follow_ups) {
      if (one.state != FollowUp::State::appeared || flags_.has("since") ||
          earlier_->findings.size() >= kMostRemembered)
        continue;
      const auto is_it = [&](const Finding& finding) {
        return finding.rule == one.rule && finding.subject.name == one.subject;
      };
      earlier_->findings.push_back(*std::ranges::find_if(report.findings, is_it));
    }
  }

  void keep_up_to_date(Clock::time_point end, Duration refresh) {
    constexpr int kRestForWork = 10;  // so that a large catalog is not read all the time
    Report& report = output_.report();
    console_.step("Watching the store, reading only; Ctrl-C ends the watch");
    for (Duration pause = refresh; !report.run || (Clock::now() < end && !stopped());) {
      go_on(std::min(end, Clock::now() + pause));
      const auto start = Clock::now();
      conclude();
      pause = is_down() ? refresh : std::max(refresh, kRestForWork * (Clock::now() - start));
      remember_faults();
      report.inspection->refresh_seconds = std::ceil(to_seconds(refresh));
      console_.clear();
      output_.refresh(*report.inspection->refresh_seconds);
      const News news{report.inspection->outcome, report.run->live->outages.size(), is_down()};
      if (std::exchange(told_, news) != news) console_.step(report.inspection->verdict);
    }
    report.inspection->refresh_seconds.reset();
  }

  const Flags& flags_;
  std::optional<Report> earlier_;
  Output output_;
  Console console_;
  Interruption interruption_;
  std::unique_ptr<db::LiveStore> store_;
  std::optional<analyzer::Watch> watch_;
  std::optional<News> told_;
};

}  // namespace

Usage inspect_usage() {
  return {
      .synopsis = "headroom inspect URL [FLAGS]",
      .about =
          "Watches a store that is in use, and says what is wrong with it. It only reads, and "
          "works\n"
          "with whatever its login is granted. URL is postgresql://..., mysql://..., mariadb://... "
          "or odbc:CONNECTION-STRING.",
      .groups = {{"Inspecting",
                  {{"duration", "TIME",
                    "How long to watch (default: 10s, or with --watch until Ctrl-C)"},
                   {"watch", "", "Keep the report up to date", Flag::Takes::nothing},
                   {"refresh", "TIME", "How often --watch does that (default: 2s)"},
                   {"since", "FILE", "Say which findings of this earlier report.json have cleared"},
                   {"max-pages", "N", "The most pages of the store to read (default: 20000)"},
                   profile_flag(),
                   {"from", "DIR", "Saved results of --script and any trace, in place of a URL"},
                   {"script", "", "Print the read-only T-SQL for a SQL Server DBA to run",
                    Flag::Takes::nothing},
                   show_literals_flag(),
                   out_flag()}}},
      .operands = Flag::Takes::one,
      .examples = {
          "headroom inspect postgresql://monitor@db/scheduler",
          "headroom inspect postgresql://monitor@db/scheduler --since headroom-report/report.json",
          "headroom inspect sqlite:/var/lib/scheduler/jobs.db",
          "headroom inspect postgresql://monitor@db/scheduler --watch",
          "headroom inspect --script > collect.sql", "headroom inspect --from results/"}};
}

Exit inspect(const Flags& flags) {
  if (flags.has("script")) {
    if (flags.operand())
      throw InputError(
          "--script takes no URL or file: it prints a script, and connects to nothing");
    flags.refuse({"from", "watch", "since", "out"}, "does not go with --script, which only prints");
    fmt::print("{}", sqlserver::collecting_script());
    return Exit::done;
  }
  if (!flags.has("watch")) flags.refuse({"refresh"}, "needs --watch");
  Inspector(flags).run();
  return Exit::done;
}

}  // namespace headroom::cli
