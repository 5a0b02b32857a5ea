#include "analyzer/logs/formats/unwrapper.h"

#include "analyzer/logs/formats/prefix.h"
#include "analyzer/logs/limits.h"
#include "base/scanning.h"

namespace headroom::analyzer::logs {
namespace {

constexpr std::size_t kMostHeld = 64;
constexpr LineStyle kAnySpacing{.has_one_space = true};

std::optional<Header> header_in(std::string_view text) {
  return header_of(take_line(text), kAnySpacing);
}

// With a syslog, log_line_prefix often leaves the time and the process to the relay.
std::string missing_prefix(const Piece& piece, const Header& header) {
  const PrefixFields fields = fields_of(header.prefix, kAnySpacing);
  std::string prefix;
  if (!fields.at && !piece.time.empty()) prefix = piece.time + ' ';
  if (fields.session.empty() && !piece.process.empty()) prefix += '[' + piece.process + "] ";
  return prefix;
}

// An export may hold a whole message without the tabs that mark its further lines.
std::string indented(std::string_view text) {
  std::string lines(take_line(text));
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    lines += line.starts_with('\t') || header_of(line, {}) ? "\n" : "\n\t";
    lines += line;
  }
  return lines;
}

}  // namespace

void Unwrapper::unwrap(std::string_view lines, std::string& plain) {
  while (!lines.empty()) {
    std::string_view line = take_line(lines);
    if (table_) {
      if (std::optional<Piece> piece = table_->add_line(line)) add(std::move(*piece), plain);
    } else if (kind_ == Kind::json && is_json(line)) {
      for (Piece piece; !(piece = take_json_piece(line)).wrapper.empty();)
        add(std::move(piece), plain);
    } else {
      if (kind_ == Kind::csv) table_ = CsvExport::under(line);
      if (!table_) add(unwrap_text(line), plain);
    }
  }
}

void Unwrapper::finish(std::string& plain) {
  while (!held_.empty()) release(plain);
}

void Unwrapper::add(Piece piece, std::string& plain) {
  if (!piece.wrapper.empty()) wrapper_ = piece.wrapper;
  if (!join(piece)) {
    if (const std::optional<Header> header = header_in(piece.text)) {
      piece.text = missing_prefix(piece, *header) +
                   (kind_ != Kind::text ? indented(piece.text) : piece.text);
    } else if (piece.goes_on || (!piece.source.empty() && piece.text.starts_with('\t'))) {
      piece.text.insert(0, "?");  // its start is lost, and it must not pass for part of another
    }
    held_bytes_ += piece.text.size();
    held_.push_back(std::move(piece));
  }
  while (held_.size() > kMostHeld || held_bytes_ > kMaxEntryBytes) release(plain);
}

// Adds the piece to the message that it goes on with, if that is still held.
bool Unwrapper::join(const Piece& piece) {
  const auto last = std::ranges::find_if(held_.rbegin(), held_.rend(), [&](const Piece& held) {
    return held.source == piece.source || piece.wrapper.empty();
  });
  if (last == held_.rend()) return false;
  const std::size_t size_before = last->text.size();
  std::optional<Header> header = header_in(piece.text);
  if (piece.goes_on && header && starts_entry(header->label)) header = header_of(piece.text, {});
  const bool is_indented = piece.text.starts_with('\t') || piece.text.starts_with("  ");
  if (last->lacks_end || (piece.goes_on && !header && !piece.text.starts_with('\t'))) {
    last->text += piece.text;
  } else if (header ? !starts_entry(header->label) : is_indented) {
    last->text += '\n';
    if (header) last->text += missing_prefix(piece, *header);
    last->text += header && kind_ != Kind::text ? indented(piece.text) : piece.text;
  } else {
    return false;
  }
  last->lacks_end = piece.lacks_end;
  held_bytes_ += last->text.size() - size_before;
  return true;
}

void Unwrapper::release(std::string& plain) {
  plain.append(held_.front().text).append("\n");
  held_bytes_ -= held_.front().text.size();
  held_.pop_front();
}

}  // namespace headroom::analyzer::logs
