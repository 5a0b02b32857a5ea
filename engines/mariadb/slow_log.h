#pragma once

#include <filesystem>

#include "engines/mariadb/flavour.h"
#include "engines/mariadb/ledger.h"

namespace headroom::mariadb {

// What MariaDB's slow log tells of a statement: the pages that it touched, and the rows that it
// examined. Either alone misleads, since a scan counts a page once, however many rows it tests
// there.
constexpr std::string_view kLoggedUnit = "pages and rows";

constexpr std::string_view kStartLogging = "SET long_query_time = 0";
// MariaDB's log does not say that a statement failed, so its session sends this next.
constexpr std::string_view kFailureMark = "DO 'headroom: that failed'";
// A statement is logged after its reply. Once this is answered, the one before it is in the log.
constexpr std::string_view kFlushMark = "DO 'headroom: flush'";

// Reads the private server's slow log, in which the load's sessions record every statement.
// Thread-safe.
class SlowLog {
 public:
  SlowLog(std::filesystem::path path, const Flavour& flavour, Ledger& ledger)
      : path_(std::move(path)), flavour_(flavour), ledger_(ledger) {}

  // Enters what is new, if that is at least `least_bytes`, and frees its space on the disk.
  void drain(std::size_t least_bytes = 0);

 private:
  void enter(std::string_view entry);

  std::filesystem::path path_;
  const Flavour& flavour_;
  Ledger& ledger_;
  std::mutex mutex_;
  std::size_t read_ = 0;
  std::string database_;  // of the last entry: MySQL names it only where it changes
  std::map<std::string, db::StatementCounters, std::less<>> last_calls_;  // by session
};

}  // namespace headroom::mariadb
