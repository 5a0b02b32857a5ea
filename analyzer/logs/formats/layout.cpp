#include "analyzer/logs/formats/layout.h"

#include <array>

#include "base/scanning.h"

namespace headroom::analyzer::logs {
namespace {

// Any of the others may quote a line of the stderr format, so that comes last and loses a tie.
constexpr std::array kFormats{&kCsvLog, &kJsonLog, &kSlowLog, &kStderrLog};

struct Guess {
  Layout layout;
  std::size_t entries = 0;
};

std::size_t entries_in(std::string_view text, const Format& format, const LineStyle& style) {
  std::size_t count = 0;
  for (std::string_view previous; !text.empty();) {
    const std::string_view line = take_line(text);
    count += format.starts_entry(previous, line, style) ? 1 : 0;
    previous = line;
  }
  return count;
}

Guess guess_format(std::string_view text) {
  Guess best{{.style = infer_style(text)}};
  for (const Format* format : kFormats) {
    const std::size_t entries = entries_in(text, *format, best.layout.style);
    if (entries <= best.entries) continue;
    best.layout.format = format;
    best.entries = entries;
  }
  if (best.layout.format == &kSlowLog && contains(text, " QC_hit: "))
    best.layout.format = &kMariadbSlowLog;
  if (best.layout.format == &kStderrLog) best.layout.prefix = infer_prefix(text, best.layout.style);
  return best;
}

Guess guess_inside(std::string_view sample, Unwrapper::Kind kind) {
  Unwrapper unwrapper(kind);
  std::string plain;
  unwrapper.unwrap(sample, plain);
  unwrapper.finish(plain);
  Guess guess = guess_format(plain);
  guess.layout.unwrapping = kind;
  guess.layout.wrapper = unwrapper.wrapper();
  return guess;
}

bool holds_entry(const Piece& piece) {
  std::string_view text = piece.text;
  const std::string_view line = take_line(text);
  return !piece.wrapper.empty() && std::ranges::any_of(kFormats, [&](const Format* format) {
    return format->starts_entry({}, line, {.has_one_space = true});
  });
}

bool has_export_header(std::string_view sample) {
  constexpr int kMostTitleLines = 10;
  for (int line = 0; line < kMostTitleLines; ++line) {
    if (CsvExport::under(take_line(sample))) return true;
  }
  return false;
}

}  // namespace

std::optional<Layout> detect_layout(std::string_view sample) {
  constexpr std::size_t kEnough = 50;
  Guess best = guess_format(sample);
  if ((best.entries == 0 || best.layout.format == &kStderrLog) && has_export_header(sample)) {
    const Guess inside = guess_inside(sample, Unwrapper::Kind::csv);
    if (2 * inside.entries > best.entries) return inside.layout;
  }
  // The stderr format finds its labels through any wrapper, but then misreads the rest.
  std::size_t bare = 0;
  std::size_t in_text = 0;
  std::size_t in_json = 0;
  for (std::string_view rest = sample; !rest.empty() && bare < kEnough;) {
    std::string_view line = take_line(rest);
    if (best.entries > 0 && best.layout.format->starts_entry({}, line, best.layout.style)) ++bare;
    in_text += holds_entry(unwrap_text(line)) ? 1 : 0;
    in_json += is_json(line) && holds_entry(take_json_piece(line)) ? 1 : 0;
  }
  if (2 * std::max(in_text, in_json) > bare) {
    Guess inside =
        guess_inside(sample, in_json > in_text ? Unwrapper::Kind::json : Unwrapper::Kind::text);
    if (inside.entries > 0) best = std::move(inside);
  }
  return best.entries > 0 ? std::optional(best.layout) : std::nullopt;
}

std::string_view why_not_read(std::string_view sample) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kKnown{{
      {"  \"error_severity\": ",
       "it is a jsonlog with each record spread over lines. Join them with: jq -c . FILE"},
      {" Query\t",
       "it is a general query log, which has no durations. Set slow_query_log = ON and "
       "long_query_time = 0, and give the slow log"},
      {"query_time\tlock_time",
       "it is the table mysql.slow_log. Set log_output = FILE, and give that file"},
      {"[Note] InnoDB: ",
       "it is the error log of MySQL or MariaDB. Give the file that slow_query_log_file names"},
      {"] [InnoDB] ",
       "it is the error log of MySQL or MariaDB. Give the file that slow_query_log_file names"},
  }};
  for (const auto& [sign, why] : kKnown) {
    if (contains(sample, sign)) return why;
  }
  return {};
}

}  // namespace headroom::analyzer::logs
