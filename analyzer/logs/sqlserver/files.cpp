#include "analyzer/logs/sqlserver/files.h"

#include <set>

#include <fmt/core.h>

#include "analyzer/logs/sqlserver/scheduler_log.h"
#include "analyzer/logs/sqlserver/xml_trace.h"
#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/units.h"
#include "base/xml.h"

namespace headroom::analyzer::logs {
namespace {

// Empty for any other file.
std::string_view way_to_text(std::string_view opening, const LogFile& file) {
  constexpr std::size_t kHeader = 100;
  const std::filesystem::path name = lower_case(file.name);
  const std::string_view header = opening.substr(0, kHeader);
  if (opening.starts_with("Z7\xAB\xEF") || name.extension() == ".xel") {
    return "it is a binary file of Extended Events. Save it as XML: sqlcmd -S SERVER -E -y 0 -u -o "
           "trace.xml -Q \"SET NOCOUNT ON; SELECT event_data FROM "
           "sys.fn_xe_file_target_read_file(N'PATH.xel', NULL, NULL, NULL)\"";
  }
  if (name.extension() == ".trc" ||
      (header.find('\0') != kNowhere && contains(header, "Microsoft SQL Server"))) {
    return "it is a binary trace. Open it in SQL Server Profiler, and choose File, Save As, Trace "
           "XML File";
  }
  if (name.extension() == ".bin" && name.filename().string().starts_with("hpc"))
    return "it is a binary log of HPC Pack. Turn it into text on a head node: hpctrace parselog "
           "FILE";
  return "";
}

std::string whole_text(TextStream& stream, const LogFile& file, const std::stop_token& stop) try {
  std::string text;
  while (stream.append_to(text)) {
    if (stop.stop_requested()) throw Interrupted();
    if (text.size() > kMostXmlBytes)
      throw StreamError("it is larger than " + format_bytes(kMostXmlBytes) + ". Save it in parts");
  }
  return text;
} catch (const StreamError& error) {
  throw InputError(fmt::format("{}: {}", file.name, error.what()));
}

// UTF-16 that has lost its byte-order mark.
bool is_wide_trace(std::string text) {
  return std::erase(text, '\0') > text.size() / 2 && (is_xml_trace(text) || is_scheduler_log(text));
}

}  // namespace

bool read_if_from_sqlserver(TextStream& stream, LogFile& file, const ReadOptions& options) {
  const std::string_view opening = stream.opening();
  const bool is_xml = is_xml_trace(opening);
  if (!is_xml && !is_scheduler_log(opening)) {
    std::string_view way = way_to_text(opening, file);
    if (way.empty() && is_wide_trace(std::string(opening)))
      way = "it is UTF-16 without a byte-order mark. Give --encoding UTF-16LE or UTF-16BE";
    if (way.empty()) return false;
    file.damage = way;
  } else if (!options.traces) {
    file.damage = "it is from SQL Server, and only `headroom digest` reads that";
  } else if (is_xml) {
    read_xml_trace(whole_text(stream, file, options.stop), file, *options.traces);
  } else {
    read_scheduler_log(whole_text(stream, file, options.stop), file, *options.traces);
  }
  file.dialect = Dialect::sqlserver;
  return true;
}

Digest digest_traces_in(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.is_regular_file(error)) paths.insert(entry.path());
  }
  Traces traces({});
  std::vector<LogFile> files;
  for (const std::filesystem::path& path : paths) {
    LogFile file{.name = path.string()};
    std::optional<TextStream> stream;
    try {
      stream.emplace(path);
    } catch (const StreamError&) {
      continue;  // it may be anything
    }
    if (read_if_from_sqlserver(*stream, file, {.traces = &traces})) files.push_back(file);
  }
  return traces.empty() ? Digest{.files = files} : std::move(traces).finish(files);
}

}  // namespace headroom::analyzer::logs
