#include "engines/postgres/server/backup_time.h"

#include <cmath>
#include <fstream>
#include <map>

#include <sys/wait.h>

#include "base/dates.h"
#include "engines/common/scratch.h"
#include "engines/postgres/server/backup.h"
#include "engines/postgres/server/programs.h"

namespace headroom::postgres {
namespace {

// "2024-03-01 14:05:09.123456 CET", without regard to the zone.
std::optional<double> seconds_of(std::string_view text) { return take_time(text); }

}  // namespace

std::optional<double> last_commit_in(const std::filesystem::path& backup,
                                     const std::filesystem::path& programs) {
  const std::filesystem::path reader = find_programs(programs, check_backup(backup)) / "pg_waldump";
  std::map<std::string, std::string> label = label_of_backup(backup);
  const std::optional<double> started = seconds_of(label["START TIME"]);
  if (!started) return std::nullopt;

  const std::filesystem::path folder = engines::make_folder(std::nullopt);
  // It always fails, on reaching the end of the WAL.
  waitpid(engines::spawn({.arguments = {reader, "--rmgr=Transaction",
                                        "--path=" + absolute(backup / "pg_wal").string(),
                                        "--timeline=" + label["START TIMELINE"],
                                        "--start=" + label["CHECKPOINT LOCATION"]},
                          .log = folder / "commits"}),
          nullptr, 0);
  std::ifstream commits(folder / "commits");
  remove_all(folder);
  std::optional<double> first;
  std::optional<double> last;
  for (std::string line; std::getline(commits, line);) {
    constexpr std::string_view kMark = "desc: COMMIT ";
    const std::size_t at = line.find(kMark);
    if (at != std::string::npos) last = seconds_of(line.c_str() + at + kMark.size());
    if (!first) first = last;
  }
  if (!last) return started;
  // The label is in the log's zone and the commits are in ours, so whole quarter hours apart.
  constexpr double kQuarterHour = 900;
  return *last - std::round((*first - *started) / kQuarterHour) * kQuarterHour;
}

}  // namespace headroom::postgres
