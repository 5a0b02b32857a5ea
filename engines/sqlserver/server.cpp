#include "engines/sqlserver/server.h"

#include <algorithm>
#include <charconv>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "base/text.h"
#include "engines/sqlserver/catalog.h"
#include "engines/sqlserver/waits.h"
#include "model/traits.h"
#include "sql/tsql.h"

namespace headroom::sqlserver {
namespace {

constexpr double kKb = 1024;
constexpr int kSqlServer2025 = 17;

std::optional<double> bytes_in(const Row& row, std::string_view column) {
  if (row.whole(column).value_or(-1) < 0) return std::nullopt;
  return row.count(column) * kKb;
}

void describe(const Row& row, Server& server) {
  server.version = row.text("product_version");
  server.edition = row.text("edition");
  server.durable = row.text("delayed_durability") != "FORCED";
  if (const double cores = row.count("cpu_count"); cores > 0) {
    server.cores = static_cast<int>(std::min(cores, 1e6));
  }
  server.cache_bytes = row.count("committed_target_kb") * kKb;
  server.counters["physical_memory_bytes"] = row.count("physical_memory_kb") * kKb;
  if (tsql::is_express(server.edition)) {
    server.size_cap_bytes = (major_version(server.version) >= kSqlServer2025 ? 50 : 10) * 0x1p30;
    server.cache_bytes = std::min(server.cache_bytes, 1410 * 0x1p20);
  }
  for (const char* name :
       {"recovery_model", "log_reuse_wait", "delayed_durability", "query_store_state"}) {
    server.settings[name] = row.text(name);
  }
  server.settings["max_server_memory_mb"] =
      fmt::format("{:.0f}", row.count("max_server_memory_mb"));
  for (const char* name :
       {"read_committed_snapshot", "auto_shrink", "auto_close", "auto_update_stats"}) {
    server.settings[name] = row.flag(fmt::format("is_{}_on", name)) ? "ON" : "OFF";
  }
  server.record->database = row.name("database_name");
  server.record->seconds = row.count("uptime_seconds");
}

StoreFile file_in(const Row& row) {
  StoreFile file{.name = row.name("file_name"),
                 .volume = row.text("volume"),
                 .bytes = row.count("size_kb") * kKb,
                 .reads = row.count("num_of_reads"),
                 .writes = row.count("num_of_writes"),
                 .used_bytes = bytes_in(row, "used_kb"),
                 .most_bytes = bytes_in(row, "max_size_kb"),
                 .volume_free_bytes = bytes_in(row, "volume_free_kb")};
  if (lower_case(row.name("type_desc")) == "log") file.kind = StoreFile::Kind::log;
  if (file.reads > 0) file.read_ms = row.count("io_stall_read_ms") / file.reads;
  if (file.writes > 0) file.write_ms = row.count("io_stall_write_ms") / file.writes;
  return file;
}

void add_files(const Rows& rows, Server& server) {
  ServerRecord& record = *server.record;
  for (const Row& row : rows) {
    const std::string database = row.name("database_name");
    StoreFile file = file_in(row);
    // The script lists its own database first.
    if (record.database.empty() && database != "tempdb") record.database = database;
    if (database == "tempdb") file.kind = StoreFile::Kind::temporary;
    if (database == "tempdb" || lower_case(database) == lower_case(record.database)) {
      server.files.push_back(std::move(file));
    } else if (file.kind == StoreFile::Kind::data) {
      record.neighbours[database] += file.bytes;
    }
  }
}

WantedIndex wanted_in(const Row& row) {
  WantedIndex wanted{.table = table_in(row),
                     .equal = columns_in(row.text("equality_columns")),
                     .unequal = columns_in(row.text("inequality_columns")),
                     .included = columns_in(row.text("included_columns")),
                     .uses = row.count("user_seeks") + row.count("user_scans"),
                     .cost = row.number("avg_total_user_cost").value_or(0),
                     .saving = row.share("avg_user_impact").value_or(0)};
  if (wanted.equal.empty() && wanted.unequal.empty()) row.refuse("equality_columns", "a column");
  return wanted;
}

IndexLocks index_locks_in(const Row& row) {
  return {table_in(row),
          row.text("index_name"),
          row.count("lock_waits"),
          row.count("lock_wait_ms"),
          row.count("lock_escalations"),
          row.flag("allow_page_locks")};
}

ProcedureTotal procedure_in(const Row& row) {
  return {{row.name("procedure_schema"), row.name("procedure_name")},
          row.count("calls"),
          row.count("elapsed_ms"),
          row.count("longest_ms"),
          row.count("cpu_ms"),
          row.count("logical_reads")};
}

// Azure may report a little over its own limit.
ServiceLimit limit_in(const Row& row) {
  return {row.name("resource_name"), row.needed_number("mean_percent") / 100,
          row.needed_number("peak_percent") / 100,
          row.share("percent_of_time_at_limit").value_or(0)};
}

Replica replica_in(const Row& row) {
  return {row.name("replica_server_name"),
          lower_case(row.text("availability_mode")).starts_with("synchronous"),
          row.text("synchronization_state"), bytes_in(row, "log_send_queue_kb")};
}

CutOff cut_off_in(const Row& row) {
  CutOff cut{.sql = statement_in(row),
             .tries = row.needed_count("aborted_count"),
             .mean_ms = row.count("avg_aborted_ms"),
             .longest_ms = row.count("max_aborted_ms"),
             .processor_ms = row.whole("avg_aborted_cpu_ms"),
             .finished = row.count("finished_count")};
  if (cut.finished > 0) cut.longest_finished_ms = row.whole("max_finished_ms");
  if (const auto minutes = row.whole("minutes_since_last_abort")) cut.hours_ago = *minutes / 60;
  return cut;
}

template <class Value>
std::optional<std::vector<Value>> read_all(Results& results, std::string_view name,
                                           Value (*value_in)(const Row&)) {
  const std::optional<Rows> rows = results.read(name);
  if (!rows) return std::nullopt;
  std::vector<Value> values;
  std::ranges::transform(*rows, std::back_inserter(values), value_in);
  return values;
}

void name_procedures(const Rows& aborted_in, ServerRecord& record) {
  if (!record.cut_offs) return;
  for (const Row& row : aborted_in) {
    const auto cut = std::ranges::find(*record.cut_offs, statement_in(row), &CutOff::sql);
    if (cut == record.cut_offs->end()) continue;
    const Relation name{row.name("module_schema"), row.name("module_name")};
    cut->procedure = name.label();
    for (const ProcedureTotal& total : record.procedures.value_or(std::vector<ProcedureTotal>())) {
      if (total.name == name)
        cut->longest_procedure_ms =
            std::max(cut->longest_procedure_ms.value_or(0), total.longest_ms);
    }
  }
}

// An empty Query Store says nothing unless it has been recording.
void check_query_store(Results& results, Server& server) {
  const Rows recorded = results.read_or_none("query_store");
  const std::optional<std::vector<CutOff>>& cuts = server.record->cut_offs;
  const auto is_blind = [](const Row& row) {
    return row.count("recorded_executions") == 0 || row.text("capture_mode") == "NONE";
  };
  if (std::ranges::any_of(recorded, is_blind) && cuts && cuts->empty()) {
    results.distrust("timeouts",
                     "Timeouts show in Query Store, and it has not been recording. Look again "
                     "after a busy day, with a QUERY_CAPTURE_MODE other than NONE.");
  }
  const auto state = server.settings.find("query_store_state");
  if (state == server.settings.end() || state->second == "READ_WRITE") return;
  results.distrust(
      "timeouts",
      state->second == "UNAVAILABLE"
          ? "Timeouts show in Query Store, which came with SQL Server 2016. A trace shows "
            "them too: see `headroom digest --script`."
          : fmt::format("Timeouts show in Query Store, and its state is {}. Run ALTER "
                        "DATABASE CURRENT SET QUERY_STORE = ON (OPERATION_MODE = "
                        "READ_WRITE); and look again after a busy day.",
                        state->second));
}

}  // namespace

Server read_server(Results& results) {
  Server server{.engine = std::string(traits_of(Dialect::sqlserver).product),
                .is_private = false,
                .dialect = Dialect::sqlserver,
                .work_unit = "logical reads",
                .record = std::make_shared<ServerRecord>()};
  const std::optional<Rows> described = results.read("server");
  if (described && described->size() > 1) {
    described->back().refuse("database_name", "the one database of one run of the script");
  }
  if (described && described->empty())
    results.distrust("server", "The result 'server' has no row.");
  if (described && !described->empty()) describe(described->front(), server);
  const std::optional<Rows> files = results.read("files");
  if (files) add_files(*files, server);
  if (tsql::is_azure(server.edition) && server.files.empty()) {
    results.distrust("files", "Azure places the files itself, and does not show them.");
  } else if (files && server.files.empty()) {
    results.distrust("files",
                     "No file of the store was seen. Grant the login VIEW ANY DEFINITION.");
  }
  return server;
}

void add_wanted_indexes(Results& results, Server& server) {
  server.record->wanted_indexes = read_all(results, "missing_indexes", wanted_in);
}

void add_history(Results& results, Server& server) {
  ServerRecord& record = *server.record;
  if (const std::optional<Rows> waits = results.read("waits")) record.waits = waits_in(*waits);
  record.replicas = read_all(results, "replicas", replica_in);
  if (tsql::is_azure(server.edition)) record.limits = read_all(results, "limits", limit_in);
  record.index_locks = read_all(results, "index_locks", index_locks_in);
  if (record.index_locks)
    std::ranges::stable_sort(*record.index_locks, std::greater(), &IndexLocks::ms);
  record.procedures = read_all(results, "procedures", procedure_in);
  if (record.procedures)
    std::ranges::stable_sort(*record.procedures, std::greater(), &ProcedureTotal::ms);
  record.cut_offs = read_all(results, "timeouts", cut_off_in);
  name_procedures(results.read_or_none("aborted_in"), record);
  check_query_store(results, server);
}

std::string why_not_counting(const Row& query_store) {
  const std::string state = query_store.text("actual_state");
  const std::string mode = query_store.text("capture_mode");
  if (state == "READ_WRITE" && mode == "ALL") return "";
  return fmt::format("its state is {} and its capture mode {}", state, mode);
}

std::string statement_in(const Row& row) {
  std::string sql = tsql::with_straight_quotes(row.text("statement_text"));
  boost::algorithm::replace_all(sql, "\\n", "\n");
  const std::string statement(tsql::without_declarations(sql));
  if (statement.empty() && !sql.empty()) return "(text cut off)";
  return row.is_cut() ? statement + " …" : statement;
}

std::vector<db::StatementCounters> statements_in(const Rows& rows) {
  std::vector<db::StatementCounters> statements;
  for (const Row& row : rows) {
    statements.push_back(
        {.sql = statement_in(row),
         .calls = static_cast<std::uint64_t>(row.count("execution_count")),
         .work = {.buffers = row.count("total_logical_reads"),
                  .buffers_read = row.count("total_physical_reads"),
                  .rows = row.count("total_rows"),
                  .wal_bytes = row.has("total_log_bytes") ? row.count("total_log_bytes") : 0,
                  .server_ms = row.count("total_elapsed_ms")},
         .longest_ms = row.whole("max_elapsed_ms")});
  }
  return statements;
}

int major_version(std::string_view product_version) {
  int major = 0;
  std::from_chars(product_version.data(), product_version.data() + product_version.size(), major);
  return major;
}

}  // namespace headroom::sqlserver
