#include "analyzer/logs/digest.h"

#include <fmt/core.h>
#include <unistd.h>

#include "advisors/logs/account.h"
#include "advisors/logs/forms.h"
#include "advisors/rules.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/flags/log_flags.h"
#include "cli/interruption.h"
#include "cli/output.h"
#include "engines/sqlserver/results/results.h"

namespace headroom::cli {

Usage digest_usage() {
  return {
      .synopsis = "headroom digest FILE... [FLAGS]",
      .about =
          "Ranks the statements in server logs, and reports timeouts, resent statements, "
          "deadlocks, lock\n"
          "waits, connections and autovacuum over time. Reads PostgreSQL's stderr, csvlog and "
          "jsonlog,\n"
          "the slow logs of MySQL and MariaDB, SQL Server's traces as XML and the HPC "
          "scheduler's log,\n"
          "compressed or not. FILE may be a folder, or - for a pipe.",
      .groups = {{"Flags",
                  {{"since", "TIME", "Leave out what is earlier, such as '2024-03-01 14:05'"},
                   {"until", "TIME", "Leave out this time and what is later"},
                   {"show-literals", "", "Add each class's slowest call, with its values",
                    Flag::Takes::nothing},
                   {"script", "", "Print the Extended Events session for a SQL Server DBA to run",
                    Flag::Takes::nothing},
                   profile_flag(),
                   out_flag()}}},
      .operands = Flag::Takes::many,
      .examples = {"headroom digest /var/log/postgresql/postgresql-15-main.log*",
                   "journalctl -u postgresql --since today | headroom digest -",
                   "headroom digest slow.log.gz --since '2024-03-01 03:00'"}};
}

Exit digest(const Flags& flags) {
  std::vector<std::string> names = flags.operands();
  if (flags.has("script")) {
    if (!names.empty()) throw InputError("--script takes no file: it only prints a script");
    flags.refuse({"since", "until", "out"}, "does not go with --script, which only prints");
    fmt::print("{}", sqlserver::tracing_script());
    return Exit::done;
  }
  if (names.empty() && isatty(STDIN_FILENO) != 0) {
    throw InputError("digest needs a log. Usage: headroom digest FILE... [FLAGS]");
  }
  if (names.empty()) names.emplace_back("-");
  analyzer::logs::DigestOptions options{reading_from(flags, ""), flags.has("show-literals")};
  Output output(flags, "digest");
  Console console(flags.has("quiet"));
  Interruption interruption;
  interruption.listen();
  options.reading.stop = interruption.token();
  options.reading.on_progress = [&, shown = Clock::now()](const LogFile& file) mutable {
    if (Clock::now() - shown < std::chrono::milliseconds(200)) return;
    shown = Clock::now();
    console.detail(fmt::format("{}: {}", file.name, format_count(file.lines, "line")));
  };

  Report& report = output.report();
  report.digest = std::make_shared<Digest>(analyzer::logs::digest_logs(log_inputs(names), options));
  advisors::LogAdvice advice = advisors::advise(*report.digest);
  report.findings = std::move(advice.findings);
  report.not_checked = std::move(advice.not_checked);
  if (options.reading.stop.stop_requested()) report.partial = "interrupted";
  advisors::logs::add_account(report);
  console.clear();
  output.publish();
  if (report.partial) throw MeasureError("interrupted; the report is partial");
  return Exit::done;
}

}  // namespace headroom::cli
