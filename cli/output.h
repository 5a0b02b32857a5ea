#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/flags/flags.h"
#include "model/report.h"
#include "model/server/scheduler.h"

namespace headroom::cli {

// The user's own, then the built-in ones. Throws InputError.
std::vector<Scheduler> profiles_from(const Flags& flags);

Flag out_flag();
Flag profile_flag();
Flag show_literals_flag();

// The folder that --out names, and the report that is headed for it.
class Output {
 public:
  // Makes the folder and proves that it can be written. Throws InputError.
  Output(const Flags& flags, std::string command);
  // Takes the folder away again if we made it and it stayed empty.
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  Report& report() { return report_; }
  // What every file and screen shows, but for the SQL files.
  const Report& shown() const { return masked_ ? *masked_ : report_; }
  const std::filesystem::path& folder() const { return folder_; }
  // The user's own, then the built-in ones.
  const std::vector<Scheduler>& profiles() const { return profiles_; }
  Clock::time_point started() const { return started_; }

  // For a command whose run will have no catalog to tell the scheduler by.
  void recognise_scheduler(const Catalog& catalog);

  // A reader sees the old file or the new one, never a part. Throws MeasureError.
  void write(const std::string& name, const std::string& text) const;
  // Writes the report's files, and prints its one screen.
  void publish();
  // The same without report.json, for a report that was read from one.
  void render() const;
  // Writes them and prints nothing. The page reloads itself after that many seconds.
  void refresh(double seconds);

 private:
  void note(const char* line) const;
  void discard(const std::string& name) const;
  void note_scheduler(std::optional<Scheduler> scheduler);
  void fit_to_scheduler();
  void write_json();
  void write_changes() const;
  void write_rewrites() const;

  std::filesystem::path folder_;
  std::vector<Scheduler> profiles_;
  std::vector<std::string> inputs_;  // files of the folder that this run reads
  bool made_folder_ = false;
  bool is_quiet_ = false;
  Clock::time_point started_ = Clock::now();
  Report report_;
  std::optional<Report> masked_;
};

}  // namespace headroom::cli
