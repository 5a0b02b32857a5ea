#pragma once

#include <string_view>

#include "analyzer/logs/sqlserver/trace_event.h"

// SQL Server's types of event. Extended Events name them. Profiler numbers them, and translates
// their names.
namespace headroom::analyzer::logs {

struct EventType {
  std::string_view name;
  int id;
  TraceEvent::Kind kind;
  TraceEvent::Level level = TraceEvent::Level::call;
  bool is_remote_call = false;
  int error = 0;  // that it stands for, where it carries none
};

// Null for one that we do not read.
const EventType* event_type(std::string_view name);
const EventType* event_type(int id);

// We do not read it, and it tells of no trouble: a login, say, or the start of a statement.
bool is_routine_event(std::string_view name);
bool is_routine_event(int id);

}  // namespace headroom::analyzer::logs
