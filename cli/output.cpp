#include "cli/output.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

#include <fmt/chrono.h>
#include <unistd.h>

#include "advisors/scheduler_fit.h"
#include "analyzer/live/profile.h"
#include "analyzer/privacy.h"
#include "base/error.h"
#include "base/text_stream.h"
#include "cli/console.h"
#include "model/json/json.h"
#include "model/server/live.h"
#include "reports/check/files.h"
#include "reports/reports.h"
#include "reports/tune/rewrites.h"
#include "sql/message.h"

namespace headroom::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::array kReportEndings{".json", ".md", ".html"};

fs::path draft_in(const fs::path& folder) { return folder / fmt::format(".headroom-{}", getpid()); }

bool holds_statements(const fs::path& path) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.empty() && !line.starts_with("--")) return true;
  }
  return false;
}

bool holds(const fs::path& path, const std::string& text) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.view() == text;
}

// Such as the safe form of an earlier run, which this one checks.
bool is_input(const fs::path& file, const Flags& flags) {
  for (const char* flag : {"migration", "setup", "apply", "capture"}) {
    for (const std::string& path : flags.all(flag)) {
      if (std::error_code absent; fs::equivalent(file, path, absent)) return true;
    }
  }
  return flags.text("migrate-with").value_or("").find(file.filename()) != std::string::npos;
}

// NAME.sql becomes NAME.previous.sql, and what had that name gets the first free number.
void set_changes_aside(const fs::path& folder) {
  constexpr std::array stems{"apply", "review", "undo"};
  const auto is_there = [&](const std::string& stem, const std::string& ending) {
    return fs::exists(folder / (stem + ending));
  };
  const auto move_all = [&](const std::string& from, const std::string& to) {
    for (const std::string stem : stems) {
      if (is_there(stem, from)) fs::rename(folder / (stem + from), folder / (stem + to));
    }
  };
  std::string numbered;
  int number = 0;
  do {
    numbered = fmt::format(".previous.{}.sql", ++number);
  } while (std::ranges::any_of(stems, [&](const char* stem) { return is_there(stem, numbered); }));
  move_all(".previous.sql", numbered);
  move_all(".sql", ".previous.sql");
}

}  // namespace

std::vector<Scheduler> profiles_from(const Flags& flags) {
  constexpr std::size_t kMostProfileBytes = 100'000;
  std::vector<Scheduler> profiles;
  for (const std::string& path : flags.all("profile")) {
    profiles.push_back(analyzer::parse_profile(read_small_file(path, kMostProfileBytes), path));
  }
  std::ranges::move(analyzer::builtin_profiles(), std::back_inserter(profiles));
  return profiles;
}

Flag profile_flag() {
  return {"profile", "FILE", "Recognise a scheduler of your own; may repeat", Flag::Takes::many};
}

Flag out_flag() { return {"out", "DIR", "Where the files go (default: headroom-report)"}; }

Flag show_literals_flag() {
  return {"show-literals", "", "Let values from the store's statements and errors into the report",
          Flag::Takes::nothing};
}

Output::Output(const Flags& flags, std::string command)
    : folder_(flags.text("out").value_or("headroom-report")),
      profiles_(profiles_from(flags)),
      is_quiet_(flags.has("quiet")),
      report_{.command = std::move(command),
              .version = std::string(version()),
              .started_at = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))} {
  show_literals(flags.has("show-literals"));
  std::error_code error;
  made_folder_ = fs::create_directories(folder_, error);
  if (!error && !std::ofstream(draft_in(folder_))) error.assign(errno, std::generic_category());
  if (error) {
    throw InputError(
        fmt::format("--out: cannot write to '{}': {}", folder_.string(), error.message()));
  }
  fs::remove(draft_in(folder_), error);
  for (const char* name : {"report.json", "safe.sql"}) {
    if (is_input(folder_ / name, flags)) inputs_.emplace_back(name);
  }
  // Should this run end without a report, CI would publish an earlier run's as this one's.
  if (report_.command != "check" && report_.command != "stress") return;
  for (const char* name : {"junit.xml", "summary.md", "annotations.txt", "safe.sql"}) discard(name);
  // A slip in a flag must not cost the last report, so that goes only once there is a new one.
  for (const std::string ending : kReportEndings) {
    if (std::ranges::count(inputs_, "report" + ending) == 0)
      fs::rename(folder_ / ("report" + ending), folder_ / ("report.previous" + ending), error);
  }
}

void Output::discard(const std::string& name) const {
  std::error_code absent;
  if (std::ranges::count(inputs_, name) == 0) fs::remove(folder_ / name, absent);
}

Output::~Output() {
  std::error_code not_empty;
  if (made_folder_) fs::remove(folder_, not_empty);
}

void Output::write(const std::string& name, const std::string& text) const {
  const fs::path draft = draft_in(folder_);
  std::error_code error;
  fs::create_directories(folder_, error);  // another rank may have taken it away, still empty
  if (!(std::ofstream(draft, std::ios::binary) << text << std::flush))
    error.assign(errno, std::generic_category());
  if (!error) fs::rename(draft, folder_ / name, error);
  if (!error) return;
  const std::string cause = error.message();
  fs::remove(draft, error);
  throw MeasureError(fmt::format("could not write {}: {}", (folder_ / name).string(), cause));
}

void Output::note(const char* line) const {
  if (!is_quiet_) std::fprintf(stderr, "%s\n", line);
}

void Output::write_changes() const {
  // The undo is first, so that no change is ever there without it.
  const std::array<std::pair<std::string, std::string>, 3> files{
      {{"undo.sql", reports::undo_sql(report_)},
       {"apply.sql", reports::apply_sql(report_)},
       {"review.sql", reports::review_sql(report_)}}};
  // The user may have applied any earlier run's changes, and would need its undo.sql to go back.
  const bool would_lose = std::ranges::any_of(files, [&](const auto& file) {
    return holds_statements(folder_ / file.first) && !holds(folder_ / file.first, file.second);
  });
  if (would_lose) {
    set_changes_aside(folder_);
    note(
        "The earlier changes are now in apply.previous.sql, review.previous.sql and "
        "undo.previous.sql.");
  }
  for (const auto& [name, text] : files) write(name, text);
}

// An earlier run's may have been edited, or hold the only undo of a function, so none is removed.
void Output::write_rewrites() const {
  const fs::path folder = folder_ / "rewrites";
  const std::map<std::string, std::string> files = reports::rewrite_files(report_, shown());
  std::error_code error;
  if (fs::exists(folder, error)) {
    fs::path aside = folder_ / "rewrites.previous";
    for (int number = 2; fs::exists(aside, error); ++number)
      aside.replace_filename(fmt::format("rewrites.previous.{}", number));
    fs::rename(folder, aside, error);
    if (!error)
      note(fmt::format("The earlier rewrites are now in {}.", aside.filename().string()).c_str());
  }
  if (!files.empty() && !error) fs::create_directory(folder, error);
  if (error)
    throw MeasureError(fmt::format("could not write {}: {}", folder.string(), error.message()));
  for (const auto& [name, text] : files) write("rewrites/" + name, text);
}

void Output::note_scheduler(std::optional<Scheduler> scheduler) {
  report_.scheduler = scheduler ? std::make_shared<Scheduler>(std::move(*scheduler)) : nullptr;
}

void Output::recognise_scheduler(const Catalog& catalog) {
  note_scheduler(analyzer::recognise(profiles_, catalog, ""));
}

void Output::fit_to_scheduler() {
  if (report_.digest) {
    note_scheduler(analyzer::recognise(profiles_, *report_.digest));
  } else if (report_.run && report_.run->live) {
    note_scheduler(report_.run->live->scheduler);
  } else if (report_.run && !report_.scheduler) {
    recognise_scheduler(report_.run->catalog);
  }
  if (report_.scheduler) advisors::fit_to_scheduler(report_);
}

void Output::write_json() {
  fit_to_scheduler();
  report_.seconds = to_seconds(Clock::now() - started_);
  if (!shows_literals()) masked_ = analyzer::for_readers(report_);
  write("report.json", to_json(shown()));
}

void Output::refresh(double seconds) {
  write_json();
  write("report.md", reports::markdown(shown()));
  std::string page = reports::html(shown());
  page.insert(page.find("<title>"),
              fmt::format("<meta http-equiv=\"refresh\" content=\"{:.0f}\">\n", seconds));
  write("report.html", page);
}

void Output::publish() {
  write_json();
  if (report_.command == "tune") write_rewrites();
  render();
  for (const std::string ending : kReportEndings) discard("report.previous" + ending);
}

void Output::render() const {
  write("report.md", reports::markdown(shown()));
  write("report.html", reports::html(shown()));
  const bool is_runnable = !analyzer::lacks_values(report_);
  if (!is_runnable) {
    note("This report hides values that its SQL needs. Use the SQL files of the run that made it.");
  } else if (report_.command == "tune") {
    write_changes();
  } else if (holds_statements(folder_ / "apply.sql") || holds_statements(folder_ / "review.sql")) {
    note("The apply.sql beside this report is from an earlier tune. --out keeps runs apart.");
  }
  const auto renew = [&](const char* name, bool is_due, std::string (*text_of)(const Report&)) {
    is_due ? write(name, text_of(shown())) : discard(name);
  };
  const bool is_gate = report_.gate != nullptr;
  renew("junit.xml", is_gate || !report_.thresholds.empty(), reports::junit);
  renew("summary.md", is_gate, reports::gate_summary);
  renew("annotations.txt", is_gate, reports::annotations);
  if (const std::string sql = is_gate ? reports::safe_sql(report_) : ""; sql.empty()) {
    discard("safe.sql");
  } else if (is_runnable) {
    write("safe.sql", sql);
  }
  std::fputs(reports::terminal(shown(), folder_.string(), terminal_style()).c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace headroom::cli
