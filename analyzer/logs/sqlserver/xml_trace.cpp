#include "analyzer/logs/sqlserver/xml_trace.h"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>
#include <pugixml.hpp>

#include "analyzer/logs/sqlserver/call_text.h"
#include "analyzer/logs/sqlserver/event_types.h"
#include "base/dates.h"
#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "base/utf8.h"
#include "base/xml.h"
#include "sql/tsql.h"

namespace headroom::analyzer::logs {
namespace {

using pugi::xml_node;
using EventKind = TraceEvent::Kind;

constexpr double kInformational = 10;  // severities
constexpr double kServersFault = 17;

std::string_view words_in(xml_node node) { return trimmed(node.text().get()); }

bool is_named(xml_node node, std::string_view name) { return name == node.name(); }

xml_node first_named(xml_node root, std::string_view name) {
  return root.find_node([&](xml_node node) { return is_named(node, name); });
}

// Of a process in a deadlock graph or a report of blocking. For a procedure, the input buffer has
// only its number.
std::string statement_of(xml_node process) {
  const std::string_view input = tsql::without_declarations(words_in(process.child("inputbuf")));
  if (!input.starts_with("Proc [")) return std::string(input);
  const xml_node frame = process.child("executionStack").child("frame");
  const std::string_view inner = words_in(frame);
  if (!inner.empty() && inner != "unknown") return std::string(inner);
  const std::string name = frame.attribute("procname").value();
  return name.empty() ? "" : "EXEC " + name;
}

// The victim's statement comes first.
void describe_deadlock(xml_node graph, TraceText& text) {
  constexpr std::size_t kMostProcesses = 16;
  const std::string_view victim = graph.child("victim-list")
                                      .first_child()
                                      .attribute("id")
                                      .as_string(graph.attribute("victim").value());
  for (const xml_node process : graph.child("process-list").children("process")) {
    std::string sql = statement_of(process);
    if (text.sql.empty() && victim == process.attribute("id").value()) {
      text.sql = std::move(sql);
    } else if (text.others.size() < kMostProcesses) {
      text.others.push_back(std::move(sql));
    }
  }
  const xml_node lock = graph.child("resource-list").find_child([](xml_node one) {
    return !one.attribute("objectname").empty();
  });
  std::string_view name = lock.attribute("objectname").value();
  if (std::ranges::count(name, '.') >= 2) text.database = take_until(name, ".");
  text.table = name;
}

class XmlTraceReader {
 public:
  XmlTraceReader(std::string_view text, LogFile& file, Traces& traces)
      : text_(text), file_(file), traces_(traces) {}

  // Events lie at any depth, in whatever the query that saved them has put around them.
  void read_below(xml_node parent) {
    for (const xml_node node : parent.children()) {
      if (is_named(node, "event") && !node.attribute("name").empty()) {
        read_extended_event(node);
      } else if (is_named(node, "Event") && !is_named(parent, "TracedEvents")) {
        read_profiler_event(node);
      } else if (is_named(node, "deadlock")) {
        read_lone_graph(node);
      } else {
        note_header(node);
        read_below(node);
      }
    }
  }

 private:
  [[noreturn]] void refuse(xml_node node, std::string_view cause) const {
    throw InputError(
        fmt::format("{}:{}: {}", file_.name, line_at(text_, node.offset_debug()), cause));
  }

  std::optional<double> number_in(xml_node node, std::string_view what) const {
    const std::string_view words = words_in(node);
    std::string_view rest = words;
    const std::optional<double> number = take_number(rest);
    if (rest.empty() && !contains(words, ".")) return number;
    refuse(node, fmt::format("{} should be a whole number, not '{}'", what, shortened(words, 40)));
  }

  std::optional<double> ms_in(xml_node microseconds, std::string_view what) const {
    const std::optional<double> number = number_in(microseconds, what);
    return number ? std::optional(*number / 1000) : std::nullopt;
  }

  std::optional<double> time_in(xml_node node, std::string_view words) const {
    if (words.empty()) return std::nullopt;
    std::string_view rest = words;
    if (const std::optional<double> time = take_time(rest)) return time;
    refuse(node,
           fmt::format("'{}' is not a time such as 2024-03-01T14:05:09", shortened(words, 40)));
  }

  void note_header(xml_node node) {
    if (is_named(node, "TraceProvider")) {
      constexpr int kSqlServer2005 = 9;
      times_in_ms_ = node.attribute("MajorVersion").as_int(kSqlServer2005) < kSqlServer2005;
    } else if (is_named(node, "Event")) {
      if (const EventType* type = event_type(node.attribute("id").as_int()))
        traces_.note_traced(type->kind);
    } else if (is_named(node, "RingBufferTarget")) {
      const auto events = node.children("event");
      const auto kept = static_cast<std::uint64_t>(std::distance(events.begin(), events.end()));
      // A full buffer drops its oldest, and the server cuts what it shows of it at 4 MB.
      const std::uint64_t all = std::max(node.attribute("totalEventsProcessed").as_ullong(),
                                         node.attribute("eventCount").as_ullong());
      traces_.note_lost(node.attribute("droppedCount").as_uint() + all - std::min(all, kept));
    }
  }

  void read_extended_event(xml_node node) {
    file_.format = "Extended Events";
    const std::string_view name = node.attribute("name").value();
    const EventType* type = event_type(name);
    if (!type && !is_routine_event(name)) traces_.note_unread(name);
    if (!type) return;
    // Its own field or, where that is empty, the action of that name.
    const auto field = [&](const char* wanted) {
      const xml_node own = node.find_child_by_attribute("data", "name", wanted).child("value");
      return !own.first_child().empty() &&
                     (!words_in(own).empty() || own.first_child().first_child())
                 ? own
                 : node.find_child_by_attribute("action", "name", wanted).child("value");
    };
    const auto number = [&](const char* wanted) { return number_in(field(wanted), wanted); };
    if (number("severity").value_or(kInformational + 1) <= kInformational) return;
    const std::optional<double> at = time_in(node, trimmed(node.attribute("timestamp").value()));
    if (!at) refuse(node, "the event has no timestamp");
    TraceEvent event{.kind = type->kind,
                     .level = type->level,
                     .result = result_in(field("result")),
                     .at = *at,
                     .session = static_cast<std::uint64_t>(number("session_id").value_or(0)),
                     .ms = ms_in(field("duration"), "duration"),
                     .processor_ms = ms_in(field("cpu_time"), "cpu_time"),
                     .reads = number("logical_reads"),
                     .rows = number("row_count"),
                     .error = error_number(number("error_number")),
                     .is_severe = number("severity") >= kServersFault};
    xml_node text;
    for (const char* wanted :
         {"xml_report", "blocked_process", "batch_text", "statement", "sql_text"}) {
      if (text.empty()) text = field(wanted);
    }
    add(*type, event, text, words_in(field("database_name")), text != field("sql_text"));
  }

  void read_profiler_event(xml_node node) {
    file_.format = "Profiler";
    const int id = node.attribute("id").as_int();
    const EventType* type = event_type(id);
    if (!type && !is_routine_event(id)) traces_.note_unread(fmt::format("Profiler's event {}", id));
    if (!type) return;
    const auto column = [&](const char* number) {
      return node.find_child_by_attribute("Column", "id", number);
    };
    const bool is_error = type->kind == EventKind::error;
    if (number_in(column("20"), "Severity").value_or(kInformational + 1) <= kInformational) return;
    const std::optional<double> start = time_in(column("14"), words_in(column("14")));
    const std::optional<double> end = time_in(column("15"), words_in(column("15")));
    if (!start && !end) refuse(node, "the event has no time. Trace the column StartTime too");
    std::optional<double> ms =
        (times_in_ms_ ? number_in(column("13"), "Duration") : ms_in(column("13"), "Duration"));
    if (!ms && start && end) ms = std::max(0.0, 1000 * (*end - *start));
    const TraceEvent event{
        .kind = type->kind,
        .level = type->level,
        .result = is_error ? TraceEvent::Result::unknown : result_in(column("31")),
        .at = end ? *end : *start + ms.value_or(0) / 1000,
        .session = static_cast<std::uint64_t>(number_in(column("12"), "SPID").value_or(0)),
        .ms = ms,
        .processor_ms = processor_ms_in(column("18"), ms),
        .reads = number_in(column("16"), "Reads"),
        .rows = number_in(column("48"), "RowCounts"),
        .error = is_error ? error_number(number_in(column("31"), "Error")) : 0,
        .is_severe = number_in(column("20"), "Severity") >= kServersFault};
    // An error's text is its message.
    add(*type, event, is_error ? xml_node() : column("1"), words_in(column("35")), true);
  }

  // Traces have milliseconds here, though Microsoft's page on RPC:Completed says microseconds.
  std::optional<double> processor_ms_in(xml_node node, std::optional<double> ms) const {
    constexpr double kMostCores = 100;
    const std::optional<double> time = number_in(node, "CPU");
    return time && ms && *time > kMostCores * (*ms + 1) ? std::optional(*time / 1000) : time;
  }

  static int error_number(std::optional<double> number) {
    return static_cast<int>(std::min(number.value_or(0), 2e9));
  }

  // "2", or "2 - Abort".
  static TraceEvent::Result result_in(xml_node node) {
    using enum TraceEvent::Result;
    const std::string words = lower_case(words_in(node));
    if (words.empty()) return unknown;
    if (words.starts_with('2') || words == "abort") return aborted;
    return words.starts_with('0') || words == "ok" ? ok : failed;
  }

  // A graph that was saved by itself says only when its batches began.
  void read_lone_graph(xml_node graph) {
    if (file_.format.empty()) file_.format = "deadlock graphs";
    TraceEvent event{.kind = EventKind::deadlock};
    for (const xml_node process : graph.child("process-list").children("process")) {
      const char* began = process.attribute("lastbatchstarted").value();
      event.at = std::max(event.at, time_in(process, began).value_or(0));
    }
    TraceText text;
    describe_deadlock(graph, text);
    traces_.add(event, text, file_);
  }

  // A report is XML inside the field, as elements or as escaped text.
  xml_node report_in(xml_node field, const char* name, pugi::xml_document& escaped) const {
    if (const xml_node report = first_named(field, name)) return report;
    load_xml(words_in(field),
             fmt::format("{}, in the report at byte {}", file_.name, field.offset_debug()),
             escaped);
    return first_named(escaped, name);
  }

  // `has_values`: the field holds the call as it was sent, with its parameters.
  void add(const EventType& type, TraceEvent event, xml_node field, std::string_view database,
           bool has_values) {
    // Without their severity, these would pass for errors: an attention, the end of a statement
    // that failed, and a change of database or language.
    constexpr std::array kRemarks{3617, 3621, 5701, 5703};
    if (std::ranges::count(kRemarks, event.error) > 0) return;
    if (type.error != 0)
      event = {.kind = type.kind,
               .level = type.level,
               .at = event.at,
               .session = event.session,
               .error = type.error};
    TraceText text{.database = std::string(database)};
    pugi::xml_document escaped;
    if (type.kind == EventKind::deadlock) {
      describe_deadlock(report_in(field, "deadlock", escaped), text);
    } else if (type.kind == EventKind::blocked) {
      const xml_node report = report_in(field, "blocked-process-report", escaped);
      const xml_node waiter = report.child("blocked-process").child("process");
      event.session = waiter.attribute("spid").as_uint();
      if (!event.ms) event.ms = waiter.attribute("waittime").as_uint();
      text.sql = statement_of(waiter);
      text.others = {statement_of(report.child("blocking-process").child("process"))};
    } else {
      const std::string sent = tsql::with_straight_quotes(words_in(field));
      text.sql = type.is_remote_call && has_values ? calls_.statement_in(sent, event.session)
                                                   : tsql::without_declarations(sent);
      // Without its parameters, the same text on another connection is most likely other work.
      text.sent = sent.starts_with("(@") ? fmt::format("{} {}", event.session, sent) : sent;
    }
    traces_.add(event, text, file_);
  }

  std::string_view text_;
  LogFile& file_;
  Traces& traces_;
  CallTexts calls_;
  bool times_in_ms_ = false;
};

}  // namespace

// A server's log can start with an angle bracket too, or quote XML.
bool is_xml_trace(std::string_view opening) {
  constexpr int kMostTitleLines = 10;
  for (int lines = 0; lines < kMostTitleLines && !opening.empty();) {
    std::string_view line = trimmed(take_line(opening));
    if (line.empty()) continue;
    if (contains(line, "LOG:") && !line.starts_with("<event")) return false;
    take(line, "\"");
    if (lines++ == 0 && (line.starts_with("<?xml") || line.starts_with("<!") ||
                         (line.starts_with('<') && contains(line, "<event name=")))) {
      return true;
    }
    for (const char* start : {"<event ", "<events", "<event_data>", "<RingBufferTarget",
                              "<TraceData", "<deadlock", "<ShowPlanXML"}) {
      if (line.starts_with(start)) return true;
    }
  }
  return false;
}

void read_xml_trace(std::string text, LogFile& file, Traces& traces) {
  if (!is_utf8(text)) throw InputError(fmt::format("{}: {}", file.name, kNotUnicode));
  // As SSMS saves a grid.
  if (contains(text, "<event name=\"\"")) boost::algorithm::replace_all(text, "\"\"", "\"");
  pugi::xml_document document;
  try {
    load_xml(text, file.name, document);
  } catch (const InputError& error) {
    if (!contains(error.what(), "cut off")) throw;
    throw InputError(fmt::format(
        "{}. sqlcmd cuts long values without -y 0, and SSMS at its limit under Query Options, "
        "Results.",
        error.what()));
  }
  file.lines = line_at(text, std::ssize(text) - 1);
  XmlTraceReader(text, file, traces).read_below(document);
  if (file.entries > 0) return;
  file.damage =
      "this XML has no calls, timeouts, errors or deadlocks of a SQL Server trace. `headroom "
      "digest "
      "--script` prints a session that records them";
}

}  // namespace headroom::analyzer::logs
