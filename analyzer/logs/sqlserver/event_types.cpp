#include "analyzer/logs/sqlserver/event_types.h"

#include <algorithm>
#include <array>

namespace headroom::analyzer::logs {
namespace {

using EventKind = TraceEvent::Kind;
using Level = TraceEvent::Level;

constexpr int kNoId = -1;
constexpr auto kEventTypes = std::to_array<EventType>({
    {"rpc_completed", 10, EventKind::finished, Level::call, true},
    {"rpc_starting", 11, EventKind::started, Level::call, true},
    {"sql_batch_completed", 12, EventKind::finished},
    {"sql_batch_starting", 13, EventKind::started},
    {"sql_statement_completed", 41, EventKind::finished, Level::statement},
    {"module_end", 43, EventKind::finished, Level::procedure},
    {"sp_statement_completed", 45, EventKind::finished, Level::inner_statement},
    {"query_post_execution_showplan", kNoId, EventKind::finished, Level::plan},
    {"query_post_execution_plan_profile", kNoId, EventKind::finished, Level::plan},
    {"attention", 16, EventKind::attention},
    {"error_reported", 33, EventKind::error},
    // These repeat an error, if that was traced too. The first is Profiler's User Error Message.
    {"", 162, EventKind::error, Level::statement},
    {"lock_deadlock", 25, EventKind::error, Level::procedure, false, kDeadlockVictim},
    {"lock_timeout_greater_than_0", 189, EventKind::error, Level::procedure, false, kLockTimeout},
    {"blocked_process_report", 137, EventKind::blocked},
    {"xml_deadlock_report", 148, EventKind::deadlock},
    {"database_xml_deadlock_report", kNoId, EventKind::deadlock},
});

constexpr auto kRoutineEvents = std::to_array<std::pair<std::string_view, int>>({
    {"login", 14},
    {"logout", 15},
    {"existing_connection", 17},
    {"sql_statement_starting", 40},
    {"module_start", 42},
    {"sp_statement_starting", 44},
    {"sql_transaction", 50},
    {"lock_deadlock_chain", 59},
    {"prepare_sql", 71},
    {"exec_prepared_sql", 72},
    {"unprepare_sql", 73},
});

}  // namespace

const EventType* event_type(std::string_view name) {
  const auto* type = std::ranges::find(kEventTypes, name, &EventType::name);
  return type == kEventTypes.end() || name.empty() ? nullptr : type;
}

const EventType* event_type(int id) {
  const auto* type = std::ranges::find(kEventTypes, id, &EventType::id);
  return type == kEventTypes.end() || id == kNoId ? nullptr : type;
}

bool is_routine_event(std::string_view name) {
  return std::ranges::any_of(kRoutineEvents, [&](const auto& one) { return one.first == name; });
}

bool is_routine_event(int id) {
  constexpr int kFirstOfTheTraceItself = 65'527;  // its start, its stop and its next file
  return id >= kFirstOfTheTraceItself ||
         std::ranges::any_of(kRoutineEvents, [&](const auto& one) { return one.second == id; });
}

}  // namespace headroom::analyzer::logs
