#pragma once

#include <string>
#include <string_view>

#include "analyzer/logs/sqlserver/traces.h"

namespace headroom::analyzer::logs {

bool is_xml_trace(std::string_view opening);

// Extended Events from a ring buffer or from files, a Profiler trace, or deadlock graphs. Sets
// `file.damage` where it has no event that we read. Throws InputError.
void read_xml_trace(std::string text, LogFile& file, Traces& traces);

}  // namespace headroom::analyzer::logs
