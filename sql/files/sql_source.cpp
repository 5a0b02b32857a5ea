#include "sql/files/sql_source.h"

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "base/units.h"
#include "sql/files/limits.h"

namespace headroom {

SqlSource::SqlSource(const std::filesystem::path& path, const std::filesystem::path& pg_restore)
    : path_(path.string()) {
  if (pg_restore.empty()) {
    file_.emplace(path);
  } else {
    archive_.emplace(path, pg_restore);
  }
}

Token SqlSource::peek_token(Dialect dialect, bool backslash_escapes) {
  Syntax syntax = script_syntax_of(dialect);
  syntax.backslash_escapes |= backslash_escapes;
  while (true) {
    const Token token = first_token(ahead(), syntax);
    if (token.closed && token.kind != Token::Kind::end) return token;
    if (read_more()) continue;
    refuse_open_dump();
    return first_token(ahead(), syntax);
  }
}

std::string_view SqlSource::peek_line() {
  if (at_ == end_) read_more();
  const std::size_t end = ahead().find('\n');
  return end == std::string_view::npos ? ahead() : ahead().substr(0, end + 1);
}

void SqlSource::advance(std::size_t bytes) {
  const std::int64_t line = line_ + std::ranges::count(ahead().substr(0, bytes), '\n');
  line_ = static_cast<int>(std::min<std::int64_t>(line, std::numeric_limits<int>::max()));
  at_ += bytes;
}

void SqlSource::put_back(std::string_view text) {
  buffer_.insert(at_, text);
  end_ += text.size();
  line_ -= static_cast<int>(std::ranges::count(text, '\n'));
}

bool SqlSource::note_comment(std::string_view comment) {
  comment = trimmed(comment);
  const bool is_of_pg_dump = comment == "-- PostgreSQL database dump";
  if (!is_of_pg_dump && !comment.starts_with("-- MariaDB dump ") &&
      !comment.starts_with("-- MySQL dump ")) {
    if (comment.starts_with(awaited_)) awaited_ = {};
    return false;
  }
  refuse_open_dump();
  // A migration is given as text, and may have begun as a part of a dump.
  if (file_)
    awaited_ = is_of_pg_dump ? "-- PostgreSQL database dump complete" : "-- Dump completed";
  return true;
}

void SqlSource::refuse_open_dump() const {
  if (awaited_.empty()) return;
  place().fail("the dump is cut off here: its last line, '" + std::string(awaited_) +
               "', is missing, and so may be its rows, keys and indexes. Dump it again or, if you "
               "cut it on purpose, add that line");
}

bool SqlSource::read_block() {
  return archive_ ? archive_->read(buffer_) : file_ && file_->read(buffer_);
}

// At least doubles what is ahead, so that a long token is scanned only a few times.
bool SqlSource::read_more() {
  buffer_.erase(0, at_);
  end_ -= at_;
  at_ = 0;
  const std::size_t had = end_;
  const std::size_t wanted = std::min(2 * had, kMaxStatementBytes);
  while (end_ == had || end_ < wanted) {
    const std::size_t start = buffer_.size();
    if (start > kMaxStatementBytes && end_ > had) break;
    if (start > kMaxStatementBytes) {
      place().fail("a line, quote or comment that starts here is longer than the limit of " +
                   format_bytes(kMaxStatementBytes));
    }
    if (!read_block()) {
      end_ = buffer_.size();
      break;
    }
    const std::size_t last = std::string_view(buffer_).substr(start).rfind('\n');
    if (last != std::string_view::npos) end_ = start + last + 1;
  }
  return end_ > had;
}

}  // namespace headroom
