#include "model/message.h"

#include "model/text.h"

namespace headroom {
namespace {

// Numbered holes hold names from the catalog. A column or a role that does not exist is often a
// value in the wrong quotes, or a password in the wrong field.
constexpr auto kKnownMessages = std::to_array<std::string_view>({
    "canceling statement due to statement timeout",
    "canceling statement due to lock timeout",
    "canceling statement due to user request",
    "canceling statement due to conflict with recovery",
    "canceling autovacuum task",
    "terminating connection due to administrator command",
    "terminating connection due to conflict with recovery",
    "terminating connection due to {0} timeout",
    "terminating connection because {}",
    "connection to client lost",
    "the connection was lost",
    "connecting outlasted its timeout",
    "deadlock detected",
    "could not serialize access due to {0}",
    "could not obtain lock on row in relation \"{0}\"",
    "could not obtain lock on relation \"{0}\"",
    "current transaction is aborted, commands ignored until end of transaction block",
    "duplicate key value violates unique constraint \"{0}\"",
    "conflicting key value violates exclusion constraint \"{0}\"",
    "insert or update on table \"{0}\" violates foreign key constraint \"{1}\"",
    "update or delete on table \"{0}\" violates foreign key constraint \"{1}\" on table \"{2}\"",
    "new row for relation \"{0}\" violates check constraint \"{1}\"",
    "new row violates row-level security policy{}",
    "null value in column \"{0}\" violates not-null constraint",
    "no partition of relation \"{0}\" found for row",
    "ON CONFLICT DO UPDATE command cannot affect row a second time",
    "more than one row returned by a subquery used as an expression",
    "nextval: reached maximum value of sequence \"{0}\"{}",
    "integer out of range",
    "smallint out of range",
    "bigint out of range",
    "numeric field overflow",
    "division by zero",
    "value too long for type {0}",
    "value \"{}\" is out of range for type {}",
    "invalid input syntax for type json",
    "invalid input syntax for type {0}: {}",
    "invalid input value for enum {0}: {}",
    "invalid byte sequence for encoding {}",
    "malformed array literal: {}",
    "date/time field value out of range: {}",
    "syntax error at end of input",
    "syntax error at or near {}",
    "unterminated {0} at or near {}",
    "relation \"{0}\" does not exist",
    "relation \"{0}\" already exists",
    "schema \"{0}\" does not exist",
    "type \"{0}\" does not exist",
    "function {0}({}) does not exist",
    "operator does not exist: {0}",
    "column {} does not exist",
    "role {} does not exist",
    "database {} does not exist",
    "cursor {} does not exist",
    "savepoint {} does not exist",
    "prepared statement {} does not exist",
    "prepared statement {} already exists",
    "cached plan must not change result type",
    "could not determine data type of parameter {0}",
    "there is no parameter {0}",
    "bind message supplies {}",
    "cannot execute {0} in a read-only transaction",
    "{} cannot run inside a transaction block",
    "permission denied for table {0}",
    "permission denied for schema {0}",
    "permission denied for sequence {0}",
    "permission denied {}",
    "must be owner of {}",
    "unrecognized configuration parameter {}",
    "password authentication failed for user {}",
    "no pg_hba.conf entry for {}",
    "sorry, too many clients already",
    "remaining connection slots are reserved {}",
    "too many connections for {}",
    "the database system is {0}",
    "out of memory",
    "out of shared memory",
    "temporary file size exceeds temp_file_limit{}",
    "{}: No space left on device",
    "could not {}: Permission denied",
});

struct Piece {
  std::string_view text;  // up to the next hole
  bool has_hole = false;
  std::optional<std::size_t> number;
};

Piece take_piece(std::string_view& pattern) {
  const std::size_t open = pattern.find('{');
  const std::size_t close = pattern.find('}', open);
  Piece piece{pattern.substr(0, open), close != std::string_view::npos};
  if (piece.has_hole && close > open + 1) piece.number = pattern[open + 1] - '0';
  pattern.remove_prefix(piece.has_hole ? close + 1 : pattern.size());
  return piece;
}

}  // namespace

std::optional<Holes> matched(std::string_view pattern, std::string_view text) {
  if (!pattern.starts_with('{') && !text.starts_with(pattern.substr(0, 1))) return std::nullopt;
  Piece piece = take_piece(pattern);
  if (!text.starts_with(piece.text)) return std::nullopt;
  text.remove_prefix(piece.text.size());
  Holes holes;
  while (piece.has_hole) {
    const Piece next = take_piece(pattern);
    if (!next.has_hole && !text.ends_with(next.text)) return std::nullopt;
    const std::size_t end = next.has_hole ? text.find(next.text) : text.size() - next.text.size();
    if (end == std::string_view::npos) return std::nullopt;
    if (piece.number) holes.at(*piece.number) = text.substr(0, end);
    text.remove_prefix(end + next.text.size());
    piece = next;
  }
  return text.empty() ? std::optional(holes) : std::nullopt;
}

std::string filled(std::string_view pattern, const Holes& holes) {
  std::string text;
  while (!pattern.empty()) {
    const Piece piece = take_piece(pattern);
    text += piece.text;
    if (piece.has_hole) text += piece.number ? holes.at(*piece.number) : "…";
  }
  return text;
}

std::string masked_message(std::string_view message) {
  constexpr std::size_t kLongest = 300;
  if (message.empty()) return "";
  message = trimmed(message.substr(0, message.rfind(" at character ")));
  for (const std::string_view pattern : kKnownMessages) {
    if (const std::optional<Holes> holes = matched(pattern, message)) {
      return shortened(on_one_line(filled(pattern, *holes)), kLongest);
    }
  }
  return "an error whose text is withheld, as it may hold data";
}

}  // namespace headroom
