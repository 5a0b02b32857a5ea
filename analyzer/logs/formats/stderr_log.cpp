#include <cstring>

#include "analyzer/logs/formats/continuation.h"
#include "analyzer/logs/formats/formats.h"
#include "base/dates.h"
#include "base/scanning.h"

// PostgreSQL's default format. Each further line of a message starts with a tab.
namespace headroom::analyzer::logs {
namespace {

// log_error_verbosity = verbose puts "42P01: " before the message.
std::string_view take_code(std::string_view& message) {
  constexpr std::size_t kSize = 5;
  if (message.size() < kSize + 2 || message[kSize] != ':') return {};
  const std::string_view code = message.substr(0, kSize);
  const auto fits = [](char c) { return is_digit(c) || is_capital(c); };
  if (!std::ranges::all_of(code, fits) || !is_digit(code[2])) return {};
  message.remove_prefix(kSize + 2);
  return code;
}

class Parser {
 public:
  Parser(Chunk& chunk, const LineStyle& style) : chunk_(chunk), style_(style) {}

  void run() {
    for (std::string_view rest = chunk_.text; !rest.empty(); ++chunk_.lines) {
      const std::string_view line = take_line(rest);
      if (const std::optional<Header> header = header_of(line, style_)) {
        lacks_tabs_ = false;
        is_error_ = header->label == Label::error || header->label == Label::panic;
        starts_entry(header->label) ? start(*header) : add_part(*header);
      } else if (open_ != nullptr && (line.starts_with('\t') || line.starts_with("  "))) {
        extend(line.substr(1));
      } else if (!is_blank(line)) {
        goes_on_without_tab(line) ? extend(line) : skip();
      }
    }
  }

 private:
  void start(Header header) {
    const PrefixFields fields = fields_of(header.prefix, style_);
    const std::string_view code = take_code(header.message);
    chunk_.entries.push_back({.line = chunk_.lines,
                              .at = fields.at,
                              .session = session_number(fields.session),
                              .severity = header.label,
                              .code = code,
                              .database = fields.database,
                              .message = header.message});
    open_ = &chunk_.entries.back().message;
  }

  // A relay may have put other sessions' lines between an entry's parts.
  void add_part(const Header& header) {
    constexpr std::ptrdiff_t kFarthest = 32;
    const std::uint64_t session = session_number(fields_of(header.prefix, style_).session);
    const auto first = chunk_.entries.rbegin();
    const auto last = first + std::min(kFarthest, std::ssize(chunk_.entries));
    const auto owner = std::ranges::find(first, last, session, &Entry::session);
    if (owner == last) return skip();
    open_ = header.label == Label::detail      ? &owner->detail
            : header.label == Label::context   ? &owner->context
            : header.label == Label::statement ? &owner->sql
                                               : &unused_;
    *open_ = header.message;
  }

  // The words of an error are shown, and so never take a line that may be a stranger's.
  bool goes_on_without_tab(std::string_view line) {
    if (open_ == nullptr || is_error_) return false;
    if (std::string_view rest = line; take_time(rest)) return false;
    lacks_tabs_ = lacks_tabs_ || continues_without_tab(*open_, line);
    return lacks_tabs_;
  }

  // Moves the line up, over its tab.
  void extend(std::string_view line) {
    char* end = chunk_.writable(open_->data() + open_->size());
    *end = '\n';
    std::memmove(end + 1, line.data(), line.size());
    *open_ = {open_->data(), open_->size() + 1 + line.size()};
  }

  // Indented lines after a stranger's are the stranger's too.
  void skip() {
    ++chunk_.skipped_lines;
    open_ = nullptr;
  }

  Chunk& chunk_;
  const LineStyle& style_;
  std::string_view* open_ = nullptr;  // the part that an indented line goes on with
  std::string_view unused_;
  bool is_error_ = false;    // of that part
  bool lacks_tabs_ = false;  // a line without one has gone on with it
};

bool is_stderr_start(std::string_view /*previous*/, std::string_view line, const LineStyle& style) {
  const std::optional<Header> header = header_of(line, style);
  return header && starts_entry(header->label);
}

void parse_stderr(Chunk& chunk, const LineStyle& style) { Parser(chunk, style).run(); }

}  // namespace

const Format kStderrLog{"stderr", Dialect::postgres, is_stderr_start, parse_stderr};

}  // namespace headroom::analyzer::logs
