#include "engines/postgres/server/wal_pages.h"

#include <array>
#include <cstdio>
#include <functional>
#include <vector>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"

namespace headroom::postgres {
namespace {

// In an empty environment, so in English. Unlike engines::spawn(), it is safe beside other threads.
void for_each_line(std::vector<std::string> arguments,
                   const std::function<void(std::string_view)>& read) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw MeasureError("could not open a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const bool runs =
      posix_spawn(&child, pointers[0], &actions, nullptr, pointers.data(), &pointers.back()) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::FILE* output = fdopen(ends[0], "r");
  char* line = nullptr;
  for (std::size_t size = 0; getline(&line, &size, output) > 0;) read(line);
  std::free(line);
  std::fclose(output);
  if (!runs) throw MeasureError("could not run " + arguments[0]);
  waitpid(child, nullptr, 0);
}

std::uint64_t position_of(std::string_view location) {
  const std::string high(take_until(location, "/"));
  return std::strtoull(high.c_str(), nullptr, 16) << 32 |
         std::strtoull(std::string(location).c_str(), nullptr, 16);
}

}  // namespace

ClusterState state_of_cluster(const std::filesystem::path& programs,
                              const std::filesystem::path& data) {
  std::map<std::string, std::string, std::less<>> control;
  for_each_line({programs / "pg_controldata", data}, [&](std::string_view line) {
    const std::string_view key = take_until(line, ":");
    control.emplace(key, trimmed(line));
  });
  ClusterState state{
      {control["Latest checkpoint's REDO location"], control["Latest checkpoint's REDO WAL file"]},
      std::strtoull(control["Database block size"].c_str(), nullptr, 10),
      std::strtoull(control["Blocks per segment of large relation"].c_str(), nullptr, 10)};
  if (control["Database cluster state"] != "shut down" || state.page_bytes == 0 ||
      state.pages_in_a_file == 0)
    throw MeasureError("the private server did not shut down cleanly");
  return state;
}

std::optional<ChangedPages> pages_changed(const std::filesystem::path& programs,
                                          const std::filesystem::path& data, const WalPlace& from,
                                          const ClusterState& now) {
  constexpr std::size_t kTimelineDigits = 8;
  ChangedPages pages;
  std::string last;
  // It always ends in an error, on reaching the end of the WAL.
  for_each_line(
      {programs / "pg_waldump", "--path=" + (data / "pg_wal").string(), "--start=" + from.location,
       fmt::format("--timeline={}",
                   std::strtoul(from.segment.substr(0, kTimelineDigits).c_str(), nullptr, 16))},
      [&](std::string_view line) {
        if (line.starts_with("rmgr: ")) last = between(line, "lsn: ", ",");
        // ", blkref #0: rel 1663/5/16384 blk 12". Another fork is named before "blk".
        while (!(line = after(line, ": rel ")).empty()) {
          take_until(line, "/");
          const std::string_view relation = take_until(line, " ");
          const std::optional<double> number =
              take(line, "blk ") ? take_number(line) : std::nullopt;
          if (!number) continue;
          const auto page = static_cast<std::uint64_t>(*number);
          const std::uint64_t file = page / now.pages_in_a_file;
          pages[file == 0 ? std::string(relation) : fmt::format("{}.{}", relation, file)].insert(
              page % now.pages_in_a_file);
        }
      });
  if (last.empty() || position_of(last) != position_of(now.checkpoint.location))
    return std::nullopt;
  return pages;
}

}  // namespace headroom::postgres
