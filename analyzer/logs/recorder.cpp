#include "analyzer/logs/recorder.h"

#include <algorithm>

#include <fmt/core.h>

#include "analyzer/logs/classes.h"
#include "analyzer/logs/sessions.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "model/traits.h"

namespace headroom::analyzer::logs {
namespace {

using Gathered = Sessions::Gathered;
using Transaction = Recording::Transaction;

constexpr std::size_t kMostOperations = 60;
constexpr double kMostlyWhole = 0.1;  // the share of statements that may lack their parameters
constexpr double kSlowLoggingMs = 5;  // where nothing was faster, the log has a threshold

std::uint64_t statements_in(const Recording& recording) {
  std::uint64_t count = 0;
  for (const Transaction& one : recording.transactions) count += one.statements.size();
  return count;
}

// Empty where the log names none.
std::string choose_database(const Gathered& gathered, const RecordOptions& options,
                            const std::string& file) {
  const std::string& wanted = options.database;
  std::map<std::string, std::uint64_t> counts;
  for (const Transaction& one : gathered.recording.transactions) {
    const Sessions::Client& client = gathered.clients[one.connection];
    if (!client.database.empty() && !client.is_backup_tool)
      counts[client.database] += one.statements.size();
  }
  if (counts.empty()) return "";
  if (wanted.empty() && counts.contains(options.likely_database)) return options.likely_database;
  if (wanted.empty())
    return std::ranges::max_element(counts, {}, [](const auto& one) { return one.second; })->first;
  if (counts.contains(wanted)) return wanted;
  std::vector<std::string> names;
  names.reserve(counts.size());
  for (const auto& [name, count] : counts) names.push_back(name);
  throw InputError(
      fmt::format("{}: no statement is for the database '{}'. Give one of these instead: {}", file,
                  wanted, shortened(joined(names), 200)));
}

void keep_database(Gathered& gathered, const std::string& database) {
  Recording& recording = gathered.recording;
  const auto is_for_it = [&](const Sessions::Client& client) {
    return client.database.empty() || client.database == database || database.empty();
  };
  const auto why_not = [&](const Sessions::Client& client) -> const char* {
    if (client.is_backup_tool) return Recording::kBackupTool;
    return is_for_it(client) ? nullptr : "it is for another database";
  };
  for (const Sessions::Client& client : gathered.clients) {
    const char* other_reason = why_not(client);
    if (client.snapshot && is_for_it(client)) recording.dumps.push_back(*client.snapshot);
    if (other_reason == nullptr) {
      recording.timeouts += client.timeouts;
      recording.conflicts += client.conflicts;
    }
    for (const auto& [reason, count] : client.left_out) {
      recording.left_out[other_reason != nullptr ? other_reason : reason] += count;
    }
  }
  std::erase_if(recording.transactions, [&](const Transaction& one) {
    const char* reason = why_not(gathered.clients[one.connection]);
    if (reason != nullptr) recording.left_out[reason] += one.statements.size();
    return reason != nullptr;
  });
  if (recording.left_out.contains("it is for another database")) {
    recording.notes.push_back(
        fmt::format("Only the statements for the database '{}' are sent.", database));
  }
}

// A scheduler reads the catalog too, but on a connection that also uses the store.
void pass_over_administrator(Gathered& gathered) {
  Recording& recording = gathered.recording;
  const auto command_in = [&](const Recording::Statement& statement) -> const Command& {
    return gathered.commands[recording.texts[statement.text].statement_class];
  };
  const auto has = [&](const Transaction& one, bool Command::*mark) {
    return std::ranges::any_of(one.statements,
                               [&](const auto& it) { return command_in(it).*mark; });
  };
  const auto is_ours = [&](const Transaction& one) {
    return std::ranges::any_of(one.statements, [&](const Recording::Statement& statement) {
      return recording.texts[statement.text].sql.find(kMarkOfHeadroom) != std::string::npos;
    });
  };
  std::vector<bool> uses_store(gathered.clients.size());
  std::vector<bool> looks_around(gathered.clients.size());
  for (const Transaction& one : recording.transactions) {
    if (is_ours(one) || has(one, &Command::administers) || has(one, &Command::reads_catalog))
      looks_around[one.connection] = true;
    if (!is_ours(one) && has(one, &Command::reads_store)) uses_store[one.connection] = true;
  }
  for (Transaction& one : recording.transactions) {
    if (gathered.clients[one.connection].is_backup_tool) continue;
    const bool is_psql = gathered.clients[one.connection].is_psql;
    const bool is_all =
        is_ours(one) || (looks_around[one.connection] && !uses_store[one.connection]);
    const std::size_t count = std::erase_if(one.statements, [&](const auto& statement) {
      const Command& command = command_in(statement);
      return is_all || command.administers || (is_psql && command.reads_catalog);
    });
    if (count > 0) recording.left_out[Recording::kAdministrator] += count;
  }
  std::erase_if(recording.transactions,
                [](const Transaction& one) { return one.statements.empty(); });
}

// The commonest get names of their own.
void name_operations(Gathered& gathered) {
  Recording& recording = gathered.recording;
  std::vector<std::pair<std::uint64_t, std::size_t>> uses(gathered.commands.size());
  for (const Transaction& one : recording.transactions)
    uses[one.operation] = {uses[one.operation].first + 1, one.operation};
  std::ranges::stable_sort(uses, std::greater(), [](const auto& one) { return one.first; });
  std::vector<std::size_t> operations(uses.size(), kMostOperations);
  std::vector<std::string>& names = recording.operations;
  for (const auto& [count, its_class] : uses) {
    if (count == 0) break;
    if (names.size() == kMostOperations) {
      names.emplace_back("other-transactions");
      break;
    }
    const std::string& plain = gathered.commands[its_class].name;
    std::string name = plain;
    // In a threshold, "load" means all operations.
    for (int copy = 2; name == "load" || std::ranges::count(names, name) > 0; ++copy) {
      name = fmt::format("{}-{}", plain, copy);
    }
    operations[its_class] = names.size();
    names.push_back(name);
  }
  for (Transaction& one : recording.transactions) one.operation = operations[one.operation];
}

void put_in_order(Gathered& gathered) {
  std::vector<Transaction>& transactions = gathered.recording.transactions;
  std::ranges::stable_sort(transactions, {}, &Transaction::start);
  const double first = transactions.front().start.seconds;
  if (gathered.recording.began_at) *gathered.recording.began_at += first;
  for (Recording::Moment& dump : gathered.recording.dumps) dump.seconds -= first;
  std::ranges::sort(gathered.recording.dumps);
  for (Transaction& one : transactions) {
    one.start.seconds -= first;
    one.end.seconds -= first;
    for (Recording::Statement& statement : one.statements) {
      statement.seconds -= first;
      // DISCARD ALL would take ours with it.
      statement.is_prepared &= !gathered.clients[one.connection].forgets_prepared;
    }
  }
}

void require_replayable(const Gathered& gathered, const std::vector<LogFile>& files) {
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("{}: {}", files[0].name, why));
  };
  const Recording& recording = gathered.recording;
  const std::uint64_t count = statements_in(recording);
  const auto found = recording.left_out.find(Sessions::kNoParameters);
  if (found != recording.left_out.end() &&
      ratio(found->second, found->second + count) > kMostlyWhole) {
    refuse(
        fmt::format("the parameters of {} were not logged. Set log_parameter_max_length = -1, and "
                    "log_error_verbosity = default.",
                    format_count(found->second, "statement")));
  }
  if (count == 0) refuse_logs(files, "it has no statements that can be replayed");
  if (2 * gathered.anonymous > count) {
    refuse("its lines do not say which connection they are from. Put [%p] in log_line_prefix.");
  }
  if (std::ranges::any_of(files, &LogFile::is_newest_first)) {
    refuse("it has its newest lines first. Export it in the order of time.");
  }
}

void add_notes(Gathered& gathered, const std::vector<LogFile>& files) {
  std::vector<std::string>& notes = gathered.recording.notes;
  gathered.recording.is_cut_short = gathered.is_full;
  if (gathered.is_full) {
    notes.emplace_back("The log is longer than a replay can hold, so only its start is sent.");
  }
  if (gathered.fastest_ms >= kSlowLoggingMs) {
    notes.push_back(fmt::format(
        "No statement in the log took less than {}, so it probably lacks the fast ones. Set "
        "log_min_duration_statement = 0.",
        format_ms(*gathered.fastest_ms)));
  }
  for (const LogFile& file : files) {
    gathered.recording.files.push_back(file.name);
    if (file.damage) notes.push_back(fmt::format("{} ends early: {}.", file.name, *file.damage));
    if (file.skipped_lines == 0) continue;
    notes.push_back(
        fmt::format("Skipped {} of {}.", format_count(file.skipped_lines, "line"), file.name));
  }
}

}  // namespace

Recording record_logs(std::vector<LogInput> inputs, const RecordOptions& options) {
  Sessions sessions(options.has_timeout, options.most_bytes);
  const std::vector<LogFile> files =
      read_logs(std::move(inputs), options.reading, [&](const Event& event, const Place& place) {
        return traits_of(place.dialect).logs_events && sessions.add(event, place);
      });
  if (!traits_of(files.back().dialect).logs_events) {
    throw InputError(files.back().name +
                     ": it is a slow log. Only PostgreSQL's logs can be replayed.");
  }
  Gathered gathered = std::move(sessions).finish();
  for (const Command& command : gathered.commands) {
    gathered.recording.classes.push_back({.is_control = command.weight == Command::Weight::control,
                                          .changes = command.changes,
                                          .keeps_state = command.keeps_state,
                                          .claims = command.claims,
                                          .name = command.name});
  }
  pass_over_administrator(gathered);
  keep_database(gathered, choose_database(gathered, options, files[0].name));
  require_replayable(gathered, files);
  put_in_order(gathered);
  name_operations(gathered);
  add_notes(gathered, files);
  return std::move(gathered.recording);
}

Recording record_log(std::istream& bytes) { return record_logs({{"log", &bytes}}, {}); }

}  // namespace headroom::analyzer::logs
