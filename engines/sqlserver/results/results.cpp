#include "engines/sqlserver/results/results.h"

#include "engines/sqlserver/queries.h"

namespace headroom::sqlserver {

std::span<const ResultKind> result_kinds() {
  static const std::vector<ResultKind> kinds{
      {"server",
       {"database_name", "product_version", "edition", "cpu_count", "physical_memory_kb",
        "committed_target_kb", "max_server_memory_mb", "uptime_seconds", "recovery_model",
        "log_reuse_wait", "delayed_durability", "is_read_committed_snapshot_on",
        "is_auto_shrink_on", "is_auto_close_on", "is_auto_update_stats_on", "query_store_state"},
       Evidence::settings},
      {"files",
       {"database_name", "file_name", "type_desc", "volume", "volume_free_kb", "size_kb", "used_kb",
        "max_size_kb", "num_of_reads", "io_stall_read_ms", "num_of_writes", "io_stall_write_ms"},
       Evidence::files},
      {"waits", {"wait_type", "waiting_tasks_count", "wait_time_ms"}, Evidence::waits},
      {"replicas",
       {"replica_server_name", "availability_mode", "synchronization_state", "log_send_queue_kb"}},
      {"indexes",
       {"schema_name",      "table_name",       "index_name",           "type_desc",
        "is_unique",        "is_constraint",    "is_disabled",          "fill_factor",
        "filegroup_name",   "row_count",        "used_page_count",      "user_seeks",
        "user_scans",       "user_lookups",     "leaf_inserts",         "leaf_updates",
        "leaf_deletes",     "leaf_allocations", "modification_counter", "key_columns",
        "included_columns", "filter_definition"},
       Evidence::index_definitions,
       true},
      {"pages",
       {"schema_name", "table_name", "index_name", "page_count", "avg_page_space_used_in_percent",
        "avg_fragmentation_in_percent"},
       Evidence::index_pages},
      {"columns",
       {"schema_name", "table_name", "column_name", "type_name", "max_length", "is_nullable",
        "last_identity"},
       Evidence::sequences},
      {"foreign_keys",
       {"schema_name", "table_name", "key_name", "column_name", "referenced_schema",
        "referenced_table", "referenced_column", "delete_action"},
       Evidence::foreign_keys},
      {"missing_indexes",
       {"schema_name", "table_name", "user_seeks", "user_scans", "avg_total_user_cost",
        "avg_user_impact", "equality_columns", "inequality_columns", "included_columns"},
       Evidence::wanted_indexes},
      {"statements",
       {"execution_count", "total_elapsed_ms", "max_elapsed_ms", "total_logical_reads",
        "total_physical_reads", "total_rows", "statement_text"},
       Evidence::statements,
       true},
      {"timeouts",
       {"aborted_count", "avg_aborted_ms", "max_aborted_ms", "avg_aborted_cpu_ms",
        "minutes_since_last_abort", "finished_count", "max_finished_ms", "statement_text"},
       Evidence::timeouts,
       true},
      {"aborted_in", {"module_schema", "module_name", "statement_text"}, {}, true},
      {"query_store", {"actual_state", "capture_mode", "recorded_executions"}},
      {"procedures",
       {"procedure_schema", "procedure_name", "calls", "elapsed_ms", "longest_ms", "cpu_ms",
        "logical_reads"}},
      {"index_locks",
       {"schema_name", "table_name", "index_name", "lock_waits", "lock_wait_ms", "lock_escalations",
        "allow_page_locks"}},
      {"limits", {"resource_name", "mean_percent", "peak_percent", "percent_of_time_at_limit"}},
      {"sample",
       {"sample_ms", "schedulers", "processor_ms", "waited_for", "waits_begun", "waited_ms",
        "signal_ms"}},
      {"blocking",
       {"session_id", "blocked_by", "lock_type", "lock_wait_ms", "login_name", "program_name",
        "is_running", "transaction_seconds", "statement_text"},
       {},
       true},
  };
  return kinds;
}

std::string collecting_script() {
  std::string script = std::string(sql_file("collect/preface")) + "GO\n";
  for (const ResultKind& kind : result_kinds()) {
    script += "\n" + std::string(sql_file("collect/" + std::string(kind.name))) + "GO\n";
  }
  return script;
}

std::string tracing_script() { return std::string(sql_file("trace/session")); }

std::optional<Rows> Results::read(std::string_view name) {
  Answer answer = source_(name);
  gaps_.erase(std::string(name));
  if (!answer.rows) distrust(name, std::move(answer.why_not));
  if (answer.rows && mark_cut_text(*answer.rows)) {
    distrust(name, "Statements' text was cut at 256 characters. " + std::string(kHowNotToCut));
  }
  return std::move(answer.rows);
}

void Results::distrust(std::string_view name, std::string why) {
  gaps_[std::string(name)] = std::move(why);
}

std::vector<Unseen> Results::unseen() const {
  std::vector<Unseen> spots;
  for (const ResultKind& kind : result_kinds()) {
    const auto gap = gaps_.find(kind.name);
    if (gap != gaps_.end() && kind.evidence) spots.push_back({*kind.evidence, gap->second});
  }
  return spots;
}

}  // namespace headroom::sqlserver
