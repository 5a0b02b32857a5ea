#include "engines/mariadb/slow_log.h"

#include <charconv>

#include <fcntl.h>
#include <unistd.h>

#include "base/scanning.h"
#include "engines/mariadb/driver_text.h"

namespace headroom::mariadb {
namespace {

constexpr std::string_view kEntryStart = "# User@Host: ";
constexpr std::size_t kChunkBytes = 4 << 20;
constexpr std::size_t kMostSessions = 10'000;

std::string_view field(std::string_view header, std::string_view name) {
  const std::size_t at = header.find(name);
  if (at == kNowhere) return {};
  header.remove_prefix(at + name.size());
  return header.substr(0, header.find_first_of(" \n"));
}

double figure(std::string_view header, std::string_view name) {
  const std::string_view text = field(header, name);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

Work work_in(std::string_view header) {
  return {.buffers = figure(header, "Pages_accessed: ") + figure(header, "Rows_examined: "),
          .buffers_read = figure(header, "Pages_read: "),
          .rows = figure(header, "Rows_sent: ") + figure(header, "Rows_affected: "),
          .server_ms = 1000 * figure(header, "Query_time: "),
          .io_ms = figure(header, "Pages_read_time: ")};
}

// MySQL's Rows_examined leaves out what triggers read. Its sessions add the rows that they wrote.
Work rows_read_in(std::string_view header) {
  Work work{.rows = figure(header, "Rows_sent: "),
            .server_ms = 1000 * figure(header, "Query_time: ")};
  for (const char* read : {"Read_first: ", "Read_last: ", "Read_key: ", "Read_next: ",
                           "Read_prev: ", "Read_rnd: ", "Read_rnd_next: "}) {
    work.buffers += figure(header, read);
  }
  return work;
}

}  // namespace

void SlowLog::drain(std::size_t least_bytes) {
  const std::lock_guard lock(mutex_);
  const int file = open(path_.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) return;
  const auto size = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
  std::string text;
  for (std::size_t wanted = kChunkBytes; size > read_ + least_bytes;) {
    text.resize(std::min(wanted, size - read_));
    if (pread(file, text.data(), text.size(), static_cast<off_t>(read_)) != std::ssize(text)) break;
    const bool is_last = read_ + text.size() == size;
    std::string_view rest = text;
    for (std::size_t next = 0; (next = rest.find(kEntryStart, 1)) != kNowhere;
         rest.remove_prefix(next)) {
      enter(rest.substr(0, next));
    }
    // Otherwise the server is still writing it.
    if (is_last && rest.ends_with(";\n")) enter(std::exchange(rest, {}));
    read_ += text.size() - rest.size();
    if (is_last) break;
    if (rest.size() == text.size()) wanted *= 2;
  }
  fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(read_));
  close(file);
}

void SlowLog::enter(std::string_view entry) {
  const std::size_t header_end = entry.find("\nSET ");
  const std::size_t start = entry.find(";\n", header_end);
  const std::size_t end = entry.rfind(";\n");
  if (!entry.starts_with(kEntryStart) || start == kNowhere || end <= start) return;
  const std::string_view header = entry.substr(0, header_end);
  std::string_view sql = entry.substr(start + 2, end - start - 2);
  if (contains(header, "\nuse ")) database_ = between(header, "\nuse ", ";");
  if (sql.starts_with("# administrator command") || sql == kFlushMark || sql == kStartLogging)
    return;
  if (!flavour_.logs_pages) {
    take(sql, kDisguise);
    if (figure(header, "Errno: ") == 0)
      ledger_.add(database_, {.sql = std::string(sql), .calls = 1, .work = rows_read_in(header)});
    return;
  }

  const std::string database(field(header, "Schema: "));
  const std::string_view session = field(header, "Thread_id: ");
  auto last = last_calls_.find(session);
  if (sql == kFailureMark) {
    if (last == last_calls_.end()) return;
    ledger_.take_back(database, last->second);
    last_calls_.erase(last);
    return;
  }
  if (last == last_calls_.end()) {
    if (last_calls_.size() >= kMostSessions) last_calls_.clear();
    last = last_calls_.emplace(session, db::StatementCounters()).first;
  }
  last->second = {.sql = std::string(sql),
                  .nested = header.find("# Stored_routine: ") != kNowhere,
                  .calls = 1,
                  .work = work_in(header)};
  ledger_.add(database, last->second);
}

}  // namespace headroom::mariadb
