#include "engines/sqlserver/waits.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "base/text.h"
#include "engines/sqlserver/server.h"
#include "sql/mask.h"

namespace headroom::sqlserver {
namespace {

// The starts of the names of waits in which a background worker has nothing to do, or a session
// sleeps by its own wish.
constexpr auto kIdleWaits = std::to_array<std::string_view>({"AZURE_IMDS_",
                                                             "BROKER_",
                                                             "CHECKPOINT_QUEUE",
                                                             "CHKPT",
                                                             "CLR_AUTO_EVENT",
                                                             "CLR_MANUAL_EVENT",
                                                             "CLR_SEMAPHORE",
                                                             "DBMIRROR_DBM_EVENT",
                                                             "DBMIRROR_EVENTS_QUEUE",
                                                             "DBMIRROR_WORKER_QUEUE",
                                                             "DBMIRRORING_CMD",
                                                             "DIRTY_PAGE_POLL",
                                                             "DISPATCHER_QUEUE_SEMAPHORE",
                                                             "FSAGENT",
                                                             "FT_IFTS_SCHEDULER_IDLE_WAIT",
                                                             "FT_IFTSHC_MUTEX",
                                                             "HADR_CLUSAPI_CALL",
                                                             "HADR_FABRIC_CALLBACK",
                                                             "HADR_FILESTREAM_IOMGR_IOCOMPLETION",
                                                             "HADR_LOGCAPTURE_WAIT",
                                                             "HADR_NOTIFICATION_DEQUEUE",
                                                             "HADR_TIMER_TASK",
                                                             "HADR_WORK_QUEUE",
                                                             "KSOURCE_WAKEUP",
                                                             "LAZYWRITER_SLEEP",
                                                             "LOGMGR_QUEUE",
                                                             "ONDEMAND_TASK_QUEUE",
                                                             "PARALLEL_REDO_",
                                                             "POPULATE_LOCK_ORDINALS",
                                                             "PREEMPTIVE_HADR_LEASE_MECHANISM",
                                                             "PREEMPTIVE_SP_SERVER_DIAGNOSTICS",
                                                             "PREEMPTIVE_XE_",
                                                             "PVS_PREALLOCATE",
                                                             "PWAIT_ALL_COMPONENTS_INITIALIZED",
                                                             "PWAIT_DIRECTLOGCONSUMER_GETNEXT",
                                                             "PWAIT_EXTENSIBILITY_CLEANUP_TASK",
                                                             "QDS_ASYNC_QUEUE",
                                                             "QDS_CLEANUP_STALE_QUERIES_TASK_",
                                                             "QDS_PERSIST_TASK_MAIN_LOOP_SLEEP",
                                                             "QDS_SHUTDOWN_QUEUE",
                                                             "REDO_THREAD_PENDING_WORK",
                                                             "REQUEST_FOR_DEADLOCK_SEARCH",
                                                             "RESOURCE_QUEUE",
                                                             "SERVER_IDLE_CHECK",
                                                             "SLEEP_BPOOL_FLUSH",
                                                             "SLEEP_DBSTARTUP",
                                                             "SLEEP_DCOMSTARTUP",
                                                             "SLEEP_MASTER",
                                                             "SLEEP_MSDBSTARTUP",
                                                             "SLEEP_PHYSMASTERDBREADY",
                                                             "SLEEP_SYSTEMTASK",
                                                             "SLEEP_TASK",
                                                             "SLEEP_TEMPDBSTARTUP",
                                                             "SNI_HTTP_ACCEPT",
                                                             "SOS_WORK_DISPATCHER",
                                                             "SP_SERVER_DIAGNOSTICS_SLEEP",
                                                             "SQLTRACE_BUFFER_FLUSH",
                                                             "SQLTRACE_INCREMENTAL_FLUSH_SLEEP",
                                                             "SQLTRACE_WAIT_ENTRIES",
                                                             "STARTUP_DEPENDENCY_MANAGER",
                                                             "TRACEWRITE",
                                                             "UCS_SESSION_REGISTRATION",
                                                             "VDI_CLIENT_OTHER",
                                                             "WAITFOR",
                                                             "WAIT_FOR_RESULTS",
                                                             "WAIT_XTP_CKPT_CLOSE",
                                                             "WAIT_XTP_HOST_WAIT",
                                                             "WAIT_XTP_OFFLINE_CKPT_NEW_LOG",
                                                             "WAIT_XTP_RECOVERY",
                                                             "XE_"});

void keep_busy_waits(std::vector<WaitTotal>& waits) {
  std::erase_if(waits,
                [](const WaitTotal& wait) { return wait.kind == WaitKind::sleep || wait.ms <= 0; });
  std::ranges::stable_sort(waits, std::greater(), &WaitTotal::ms);
}

WaitTotal wait_in(const Row& row, const char* name, const char* count, const char* ms) {
  const std::string type = upper_case(row.name(name));
  return {wait_kind(type), type, row.count(count), row.needed_count(ms)};
}

std::string masked_statement_in(const Row& row) {
  return normalize(statement_in(row), Dialect::sqlserver);
}

// The holder may be missing from the rows, as a distributed transaction without a session is.
Culprit holder_named(const std::string& id, const std::map<std::string, const Row*>& sessions) {
  const auto found = sessions.find(id);
  if (found == sessions.end()) return {.id = id};
  const Row& row = *found->second;
  return {.id = id,
          .login = row.text("login_name"),
          .application = row.text("program_name"),
          .sql = masked_statement_in(row),
          .idle = !row.flag("is_running"),
          .transaction_age_ms = 1000 * std::max(0.0, row.whole("transaction_seconds").value_or(0))};
}

void add_waiter(const Row& row, int depth, Chain& chain) {
  const Chain::Link link{masked_statement_in(row), row.text("lock_type"), depth};
  auto same = std::ranges::find_if(chain.links, [&](const Chain::Link& other) {
    return std::tie(other.sql, other.lock, other.depth) == std::tie(link.sql, link.lock, depth);
  });
  if (same == chain.links.end())
    same = chain.links.insert(std::ranges::upper_bound(chain.links, depth, {}, &Chain::Link::depth),
                              link);
  ++same->sessions;
  ++chain.waiting;
  chain.longest_wait_ms = std::max(chain.longest_wait_ms, row.count("lock_wait_ms"));
}

}  // namespace

WaitKind wait_kind(std::string_view wait_type) {
  using enum WaitKind;
  constexpr auto kPrefixes =
      std::to_array<std::pair<std::string_view, WaitKind>>({{"LCK_M_", lock},
                                                            {"PAGEIOLATCH_", data_io},
                                                            {"IO_COMPLETION", data_io},
                                                            {"WRITE_COMPLETION", data_io},
                                                            {"WRITELOG", log_flush},
                                                            {"LOGBUFFER", log_flush},
                                                            {"HADR_SYNC_COMMIT", replica},
                                                            {"PAGELATCH_", latch},
                                                            {"LATCH_", latch},
                                                            {"SOS_SCHEDULER_YIELD", processor},
                                                            {"THREADPOOL", processor},
                                                            {"ASYNC_NETWORK_IO", client}});
  for (const auto& [prefix, kind] : kPrefixes) {
    if (wait_type.starts_with(prefix)) return kind;
  }
  const auto starts_it = [&](std::string_view prefix) { return wait_type.starts_with(prefix); };
  return std::ranges::any_of(kIdleWaits, starts_it) ? sleep : other;
}

std::vector<WaitTotal> waits_in(const Rows& rows) {
  std::vector<WaitTotal> waits;
  for (const Row& row : rows)
    waits.push_back(wait_in(row, "wait_type", "waiting_tasks_count", "wait_time_ms"));
  keep_busy_waits(waits);
  return waits;
}

std::optional<WaitSample> sample_in(const Rows& rows) {
  const auto went_back = [](const Row& row) {
    return row.whole("waited_ms").value_or(0) < 0 || row.whole("waits_begun").value_or(0) < 0 ||
           row.whole("signal_ms").value_or(0) < 0;
  };
  if (rows.empty() || std::ranges::any_of(rows, went_back)) return std::nullopt;
  const Row& first = rows.front();
  WaitSample sample{.seconds = first.count("sample_ms") / 1000,
                    .cores = first.count("schedulers"),
                    .processor_ms = first.needed_count("processor_ms")};
  if (sample.seconds <= 0) first.refuse("sample_ms", "a time above 0");
  if (sample.cores <= 0) first.refuse("schedulers", "a count above 0");
  for (const Row& row : rows) {
    sample.waits.push_back(wait_in(row, "waited_for", "waits_begun", "waited_ms"));
    const double signal_ms = row.needed_count("signal_ms");
    if (sample.waits.back().kind != WaitKind::sleep) sample.signal_ms += signal_ms;
  }
  keep_busy_waits(sample.waits);
  return sample;
}

std::optional<WaitSample> sample_between(const WaitSample& before, WaitSample after) {
  after.seconds -= before.seconds;
  after.processor_ms -= before.processor_ms;
  after.signal_ms -= before.signal_ms;
  if (after.seconds < 1 || after.processor_ms < 0 || after.signal_ms < 0) return std::nullopt;
  for (WaitTotal& wait : after.waits) {
    const auto earlier = std::ranges::find(before.waits, wait.event, &WaitTotal::event);
    if (earlier == before.waits.end()) continue;
    wait.count -= earlier->count;
    wait.ms -= earlier->ms;
  }
  keep_busy_waits(after.waits);
  return after;
}

std::vector<Chain> chains_in(const Rows& rows) {
  constexpr int kDeepest = 1000;  // sessions that are deadlocked lead nowhere
  std::map<std::string, const Row*> sessions;
  for (const Row& row : rows) sessions.emplace(row.name("session_id"), &row);
  const auto holder_for = [&](const std::string& id) {
    const auto found = sessions.find(id);
    const bool waits =
        found != sessions.end() && found->second->whole("blocked_by").value_or(0) != 0;
    return waits ? found->second->text("blocked_by") : "";
  };
  std::map<std::string, Chain> by_head;
  for (const auto& [id, row] : sessions) {
    std::string head = id;
    int depth = 0;
    for (; depth < kDeepest && !holder_for(head).empty(); ++depth) head = holder_for(head);
    if (depth == 0 || depth == kDeepest) continue;
    if (!by_head.contains(head))
      by_head[head] = {.head = holder_named(head, sessions), .share_of_run = 1};
    add_waiter(*row, depth, by_head[head]);
  }
  std::vector<Chain> chains;
  chains.reserve(by_head.size());
  for (auto& [head, chain] : by_head) chains.push_back(std::move(chain));
  std::ranges::stable_sort(chains, std::greater(), &Chain::waiting);
  return chains;
}

}  // namespace headroom::sqlserver
