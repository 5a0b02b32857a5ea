#include <fstream>

#include <fmt/core.h>

#include "analyzer/capture/learn.h"
#include "analyzer/logs/recorder.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/flags/log_flags.h"
#include "cli/flags/server_flags.h"
#include "cli/interruption.h"
#include "cli/output.h"
#include "engines/odbc/session.h"
#include "engines/postgres/live/source.h"
#include "engines/postgres/odbc_session.h"
#include "loadgen/capture/folder.h"
#include "model/traits.h"
#include "reports/capture/summary.h"

namespace headroom::cli {
namespace {

namespace fs = std::filesystem;

constexpr Duration kWatchWithoutLog = std::chrono::seconds(20);
constexpr Duration kWatchBesideLog = std::chrono::seconds(2);
constexpr std::uint64_t kCapturedPages = 20'000;
constexpr std::size_t kMostLogBytes = 130'000'000;  // held in memory, by the recorder's count

postgres::Conninfo captured_store(const Flags& flags) {
  const std::optional<std::string> url = flags.operand();
  if (!url) throw InputError("capture needs a store. Usage: headroom capture URL --out DIR");
  const std::optional<odbc::ConnectionString> target = odbc_target(*url);
  if (url->starts_with("sqlite:") ||
      (target && !traits_of(odbc::dialect_of_server(*target)).logs_events))
    throw InputError("capture reads only PostgreSQL. For this store, use headroom inspect");
  return target ? postgres::conninfo_of(*target) : postgres::parse_conninfo(*url, "the store");
}

// Someone may have edited what is there, so it is moved aside, and never written over.
void set_earlier_aside(const fs::path& folder) {
  std::vector<std::string> names{capture::kLoadFile, "schema.sql", "shape.json", "scripts"};
  std::erase_if(names, [&](const std::string& name) { return !fs::exists(folder / name); });
  fs::path aside = folder / "previous";
  for (int number = 2; fs::exists(aside); ++number)
    aside.replace_filename(fmt::format("previous.{}", number));
  if (!names.empty()) fs::create_directory(aside);
  for (const std::string& name : names) fs::rename(folder / name, aside / name);
}

// Before the store is read, so that a slip costs nothing.
void require_own_folder(const fs::path& folder) {
  std::error_code error;
  const bool is_capture = fs::exists(folder / capture::kLoadFile, error);
  for (const char* name : {"schema.sql", "shape.json", "scripts"}) {
    if (!is_capture && fs::exists(folder / name, error))
      throw InputError(fmt::format("--out: '{}' has its own {}. Give a capture a folder to itself",
                                   folder.string(), name));
  }
  const bool is_new = fs::create_directories(folder, error);
  if (error)
    throw InputError(
        fmt::format("--out: cannot write to '{}': {}", folder.string(), error.message()));
  if (is_new) fs::remove(folder, error);
}

double write_capture(const capture::Capture& captured, const fs::path& folder) try {
  double bytes = 0;
  set_earlier_aside(folder);
  fs::create_directories(folder / "scripts");
  for (const auto& [name, text] : capture::files_of(captured)) {
    if (!(std::ofstream(folder / name, std::ios::binary) << text << std::flush))
      throw fs::filesystem_error("", folder / name,
                                 std::error_code(errno, std::generic_category()));
    bytes += static_cast<double>(text.size());
  }
  return bytes;
} catch (const fs::filesystem_error& error) {
  throw MeasureError(
      fmt::format("could not write {}: {}", error.path1().string(), error.code().message()));
}

}  // namespace

Usage capture_usage() {
  return {
      .synopsis = "headroom capture URL [FLAGS]",
      .about =
          "Learns a PostgreSQL store's load, its schema and the shape of its data, and writes "
          "them\n"
          "without private values. It only reads. tune, stress, check and capacity take the "
          "folder\n"
          "as --capture, and need no rows from production.",
      .groups =
          {{"Capturing",
            {{"log", "FILE",
              "Take the load from a statement log, and not from the server's counters; may repeat",
              Flag::Takes::many},
             {"log-since", "TIME", "The time in the log to start from"},
             {"log-until", "TIME", "Where to stop"},
             {"log-database", "NAME",
              "The database whose statements to take (default: the store's, or the busiest)"},
             {"duration", "TIME", "How long to watch (default: 20s, or 2s with --log)"},
             {"max-pages", "N", "The most pages of the store to read (default: 20000)"},
             profile_flag(),
             {"out", "DIR", "Where the files go (default: headroom-capture)"}}}},
      .operands = Flag::Takes::one,
      .examples = {
          "headroom capture postgresql://monitor@db/airflow --out site",
          "headroom capture postgresql://monitor@db/airflow --log postgresql.log --out site"}};
}

Exit capture_store(const Flags& flags) {
  if (!flags.has("log")) flags.refuse({"log-since", "log-until", "log-database"}, "needs --log");
  const fs::path folder = flags.text("out").value_or("headroom-capture");
  const postgres::Conninfo store = captured_store(flags);
  for (const std::string& log : flags.all("log")) {
    if (std::error_code absent; log != "-" && !fs::exists(log, absent))
      throw InputError(log + ": there is no such file");
  }
  require_own_folder(folder);
  Console console(flags.has("quiet"));
  Interruption interruption;
  capture::LearnOptions options{
      .watch = flags.duration("duration")
                   .value_or(flags.has("log") ? kWatchBesideLog : kWatchWithoutLog),
      .most_pages =
          static_cast<double>(flags.whole("max-pages", 1, 1'000'000'000).value_or(kCapturedPages)),
      .profiles = profiles_from(flags),
      .step = [&](const std::string& line) { console.step(line); },
      .stop = interruption.token()};
  analyzer::logs::RecordOptions recording{.reading = reading_from(flags, "log-"),
                                          .database = flags.text("log-database").value_or(""),
                                          .most_bytes = kMostLogBytes};
  recording.reading.stop = interruption.token();
  if (flags.has("log")) {
    options.read_log = [&](const std::string& database) {
      recording.likely_database = database;
      return analyzer::logs::record_logs(log_inputs(flags.all("log")), recording);
    };
  }
  const auto source = postgres::open_source(store);
  interruption.listen();
  const capture::Learnt learnt = capture::learn(*source, options);
  const double bytes = write_capture(learnt.capture, folder);
  console.clear();
  print(reports::capture_summary(learnt.capture,
                                 {folder.string(), bytes, learnt.pages_read, learnt.scheduler},
                                 terminal_style()));
  return Exit::done;
}

}  // namespace headroom::cli
