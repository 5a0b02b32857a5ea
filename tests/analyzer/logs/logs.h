#pragma once

#include <sstream>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "analyzer/logs/digest.h"

// Made-up logs, and their digests.
namespace headroom::analyzer::logs::made_up {

inline Digest read(const std::string& text, unsigned threads = 1) {
  std::istringstream bytes(text);
  return digest_logs({{"a.log", &bytes}}, {.reading = {.threads = threads}});
}

// "LOG:  MESSAGE" of a process, so many seconds into the log.
inline std::string line(int process, const std::string& rest, int second = 0) {
  return fmt::format("2024-03-01 14:{:02}:{:02}.250 UTC [{}] {}\n", second / 60, second % 60,
                     process, rest);
}

inline std::string timed(int process, const std::string& sql, double ms = 1, int second = 0) {
  return line(process, fmt::format("LOG:  duration: {:.3f} ms  statement: {}", ms, sql), second);
}

inline std::string failed(int process, const std::string& error, const std::string& sql,
                          int second = 0) {
  return line(process, "ERROR:  " + error, second) + line(process, "STATEMENT:  " + sql, second);
}

// "CALLS TOTAL_MS SQL" of each class.
inline std::vector<std::string> ranking(const Digest& digest) {
  std::vector<std::string> rows;
  rows.reserve(digest.statements.size());
  for (const LoggedStatement& one : digest.statements) {
    rows.push_back(fmt::format("{} {:g} {}", one.calls, one.total_ms.value_or(-1), one.sql));
  }
  return rows;
}

}  // namespace headroom::analyzer::logs::made_up
