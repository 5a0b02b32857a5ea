#include "analyzer/logs/formats/wrappers.h"

#include <array>

#include <fmt/chrono.h>

#include "analyzer/logs/formats/json_fields.h"
#include "base/dates.h"
#include "base/scanning.h"
#include "model/commands/digest.h"

namespace headroom::analyzer::logs {
namespace {

std::string_view take_word(std::string_view& text) { return take_until(text, " "); }

// "db-1  | " of Compose, or "[pod/db-0/postgres] " of kubectl.
std::string_view take_container(std::string_view& line) {
  std::string_view rest = line;
  if (take(rest, "[pod/")) {
    line = rest;
    return take_until(line, "] ");
  }
  const std::string_view name = take_while(
      rest, [](char c) { return is_alphanumeric(c) || c == '_' || c == '-' || c == '.'; });
  if (name.empty() || !is_letter(name[0]) || take_while(rest, is_space).empty() ||
      !take(rest, "|")) {
    return {};
  }
  take(rest, " ");
  line = rest;
  return name;
}

// PostgreSQL's own times never have a T or a month's name.
std::string take_relay_time(std::string_view& line) {
  std::string_view rest = line;
  // Over TCP, a drain gets each line after its length.
  if (std::string_view past = rest; !take_while(past, is_digit).empty() && past.starts_with(" <"))
    rest = past.substr(1);
  if (rest.starts_with('<') && rest.find('>') <= 4) {
    take_until(rest, ">");
    take(rest, "1 ");
  }
  const std::string_view start = rest;
  std::string time;
  if (start.size() > 10 && start[10] == 'T' && take_time(rest)) {
    time = start.substr(0, start.size() - rest.size());
  } else if (const std::optional<double> seconds = take_syslog_time(rest, kUnknownYear)) {
    time = fmt::format("{:%F %T}", fmt::gmtime(static_cast<std::time_t>(*seconds)));
  } else {
    return "";
  }
  take_while(rest, [](char c) { return !is_space(c); });  // the zone
  line = rest.substr(std::min<std::size_t>(1, rest.size()));
  return time;
}

// "[12-2] " is the second piece of message 12, and "[12] " is all of it. Heroku's name for the
// database comes first.
void take_sequence(std::string_view& text, bool may_be_whole, Piece& piece) {
  std::string_view rest = text;
  const auto is_in_name = [](char c) { return is_capital(c) || c == '_'; };
  if (take(rest, "[") && !take_while(rest, is_in_name).empty() && take(rest, "] ")) text = rest;
  rest = text;
  if (!take(rest, "[") || take_while(rest, is_digit).empty()) return;
  const std::string_view part = take(rest, "-") ? take_while(rest, is_digit) : "";
  if (!take(rest, "]") || !(take(rest, " ") || rest.empty())) return;
  if (part.empty() && !may_be_whole) return;
  piece.goes_on = !part.empty() && part != "1";
  text = rest;
}

bool names_server(std::string_view program) {
  return program.starts_with("postgres") || program.starts_with("mysql") ||
         program.starts_with("maria");
}

// "host postgres[123]: ", with or without the host, or RFC 5424's "host postgres 123 - - ".
// Heroku's drains have "token app[postgres.123] " and "host app postgres.123 - ".
bool take_tag(std::string_view& line, Piece& piece) {
  std::string_view rest = line;
  for (int words = 0; words < 3 && !rest.empty() && is_alphanumeric(rest[0]); ++words) {
    const std::string_view tag = take_word(rest);
    std::string_view process = between(tag, "[", "]");
    const bool is_whole = tag.ends_with("]:") || (tag.ends_with(':') && names_server(tag)) ||
                          (tag.ends_with(']') && process.starts_with("postgres."));
    if (words == 2) {
      if (!tag.starts_with("postgres.") || !take(rest, "- ")) return false;
      process = tag;
    } else if (!is_whole) {
      if (words == 0 || !names_server(tag)) continue;
      process = take_word(rest);
      if (!take(rest, "- - ")) return false;
    }
    if (!is_letter(tag[0]) || tag.find(':') < tag.size() - 1) return false;
    piece.source.append(tag.substr(0, tag.find(':'))).append(process);
    process = process.substr(process.rfind('.') + 1);  // Heroku's "postgres.123"
    piece.process = take_while(process, is_digit);
    take_sequence(rest, names_server(tag), piece);
    line = rest;
    return true;
  }
  return false;
}

// journalctl writes its time in the user's language, or in one of several other styles. So this
// goes by the "host program[123]: " after it, and takes the time only where that has its year.
bool take_journal_start(std::string_view& line, Piece& piece) {
  constexpr int kMostWords = 7;
  std::string_view rest = line;
  if (line.starts_with('\t') || line.starts_with("  ") || take_time(rest)) return false;
  std::string time;
  for (int words = 0; words < kMostWords; ++words) {
    take_while(rest, is_space);
    std::string_view ahead = rest;
    if (take_time(ahead)) time = rest.substr(0, rest.size() - ahead.size());
    ahead = rest;
    const std::string_view word = take_word(rest);
    if (!word.ends_with(':')) continue;
    if (words < 2 || !word.ends_with("]:") || (contains(word, "@") && !names_server(word)) ||
        !take_tag(ahead, piece))
      return false;
    piece.time = time;
    line = ahead;
    return true;
  }
  return false;
}

// rsyslog writes control characters in octal.
std::string with_controls(std::string_view text) {
  std::string plain;
  while (contains(text, "#01")) {
    plain += take_until(text, "#01");
    const bool is_tab = take(text, "1");
    plain += is_tab ? "\t" : take(text, "2") ? "\n" : take(text, "5") ? "\r" : "#01";
  }
  return plain.append(text);
}

std::string unescaped(std::string_view value) {
  std::string text(value);
  text.resize(unescape_json(text, text.data()).size());
  return text;
}

// The first such member of the object that `rest` is in.
std::string_view value_ahead(std::string_view rest, std::initializer_list<std::string_view> keys) {
  constexpr std::size_t kFarthest = 2000;
  rest = rest.substr(0, kFarthest);
  while (const std::optional<JsonField> field = take_json_field(rest)) {
    if (std::ranges::count(keys, field->key) > 0) return field->value;
  }
  return {};
}

}  // namespace

Piece unwrap_text(std::string_view line) {
  Piece piece{.source = std::string(take_container(line))};
  piece.time = take_relay_time(line);
  if (piece.time.empty() ? take_journal_start(line, piece) : take_tag(line, piece)) {
    piece.wrapper = "syslog";
    piece.text = with_controls(line);
    return piece;
  }
  if (!piece.time.empty() && (take(line, "stderr ") || take(line, "stdout "))) {
    piece.lacks_end = take_word(line) == "P";
  }
  if (!piece.source.empty() || !piece.time.empty()) piece.wrapper = "container";
  piece.text = line;
  return piece;
}

bool is_json(std::string_view line) {
  take_while(line, is_space);
  return contains("{}[]\"", line.substr(0, 1));
}

Piece take_json_piece(std::string_view& line) {
  constexpr auto kTexts = std::to_array<std::string_view>(
      {"log", "textPayload", "MESSAGE", "message", "Message", "@message", "LogFileData"});
  const std::string_view whole = line;
  while (const std::optional<JsonField> field = take_json_field(line)) {
    if (std::ranges::count(kTexts, field->key) == 0) continue;
    Piece piece{.wrapper = "JSON", .text = unescaped(field->value)};
    std::string_view text = piece.text;
    if (field->key == "MESSAGE") {
      piece.source = piece.process = value_ahead(whole, {"_PID"});
      take_sequence(text, false, piece);
    }
    if (text.ends_with('\n')) {
      text.remove_suffix(text.ends_with("\r\n") ? 2 : 1);
    } else {
      piece.lacks_end = field->key == "log" && text.size() >= 16'000;  // Docker splits at 16 kB
    }
    piece.text = std::string(text);
    const std::string_view time = value_ahead(line, {"timestamp", "time"});
    if (std::string_view rest = time; take_time(rest)) {
      piece.time = time.substr(0, time.size() - rest.size());
    }
    return piece;
  }
  return {};
}

}  // namespace headroom::analyzer::logs
