#include "loadgen/replay/start.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "base/error.h"
#include "loadgen/replay/logged_rows.h"

namespace headroom::loadgen {
namespace {

// The store has the transactions that ended before this.
struct Cut {
  Recording::Moment at;
  const char* told_by = "";
};

// What the store's rows say of each transaction of the log.
class Evidence {
 public:
  Evidence(const Recording& recording, const LoggedRows& logged, StoreTables& tables)
      : all_(recording.transactions), rows_(logged.rows), tables_(tables), is_there_(rows_.size()) {
    const std::size_t step = rows_.size() / kMostLooks + 1;
    for (std::size_t n = 0; n < rows_.size(); n += step) look_for(n);
    if (const std::optional<Recording::Moment> best = best_cut()) look_around(*best, step);
  }

  // Just after the transaction at which the rows agree best. Empty where none is in the store.
  std::optional<Recording::Moment> best_cut() const {
    std::optional<Recording::Moment> best;
    int most = 0;
    int sum = 0;
    for (std::size_t n = 0; n < rows_.size(); ++n) {
      sum += vote_of(n);
      if (sum <= most) continue;
      most = sum;
      best = {end_of(n).seconds, end_of(n).order + 1};
    }
    return best;
  }

  // A transaction or two may commit between the copy and its line in the log.
  bool allows(Recording::Moment cut) const {
    const int best = votes_before(best_cut().value_or(Recording::Moment{-1}));
    return votes_before(cut) >= best - (best > 0 ? kMostAstray : 0);
  }

  // For the transactions at the cut, whose order in the log is not quite that of their commits.
  std::map<std::size_t, bool> verdicts_near(Recording::Moment cut) {
    constexpr double kNearSeconds = 1;
    look_around(cut, 0);
    std::map<std::size_t, bool> is_in_store;
    for (std::size_t n = 0; n < rows_.size(); ++n) {
      if (vote_of(n) != 0 && std::abs(end_of(n).seconds - cut.seconds) <= kNearSeconds)
        is_in_store[rows_[n].transaction] |= vote_of(n) > 0;
    }
    return is_in_store;
  }

 private:
  static constexpr std::size_t kMostLooks = 2000;
  static constexpr int kMostAstray = 10;

  Recording::Moment end_of(std::size_t row) const { return all_[rows_[row].transaction].end; }

  void look_for(std::size_t row) {
    if (!is_there_[row]) is_there_[row] = tables_.has_row(*rows_[row].table, rows_[row].key);
  }

  void look_around(Recording::Moment cut, std::size_t beyond) {
    const std::size_t reach = beyond + 200;
    std::size_t at = 0;
    while (at < rows_.size() && end_of(at) < cut) ++at;
    for (std::size_t n = at - std::min(at, reach); n < std::min(rows_.size(), at + reach); ++n)
      look_for(n);
  }

  // A row that is missing may have been deleted since.
  int vote_of(std::size_t row) const {
    if (!is_there_[row]) return 0;
    return *is_there_[row] ? 1 : rows_[row].table->loses_rows ? 0 : -1;
  }

  int votes_before(Recording::Moment cut) const {
    int sum = 0;
    for (std::size_t n = 0; n < rows_.size() && end_of(n) < cut; ++n) sum += vote_of(n);
    return sum;
  }

  const std::vector<Recording::Transaction>& all_;
  const std::vector<LoggedRows::Row>& rows_;
  StoreTables& tables_;
  std::vector<std::optional<bool>> is_there_;  // by row; empty where we did not look
};

// A log may have other dumps than the one that made the store, so the rows have the last word.
std::optional<Cut> cut_of(const ReplayLoad& load, const Evidence& evidence) {
  const Recording& recording = load.recording;
  if (load.backup_at && recording.began_at) {
    // The line for a commit is written once that is on disk.
    constexpr double kFlushSeconds = 0.002;
    const Recording::Moment at{*load.backup_at - *recording.began_at + kFlushSeconds};
    const bool is_in_log = at.seconds > 0 && at <= recording.transactions.back().end;
    if (is_in_log && evidence.allows(at)) return Cut{at, "the backup ends"};
  }
  for (auto dump = recording.dumps.rbegin(); dump != recording.dumps.rend(); ++dump) {
    if (*dump < recording.transactions.back().start && evidence.allows(*dump))
      return Cut{*dump, "pg_dump took its snapshot"};
  }
  if (const auto best = evidence.best_cut()) return Cut{*best, "the store's rows end"};
  return std::nullopt;
}

bool changes_store(const Recording& recording, const Recording::Transaction& one) {
  return std::ranges::any_of(one.statements, [&](const Recording::Statement& statement) {
    return recording.class_of(statement).changes && !recording.class_of(statement).keeps_state;
  });
}

// What follows the last row that we could look for is not known to be missing from the store.
bool leaves_too_little(const Recording& recording, const std::vector<bool>& is_past) {
  constexpr std::size_t kFewestWrites = 10;
  constexpr double kLeastShare = 0.1;
  std::size_t writes = 0;
  for (std::size_t n = 0; n < is_past.size(); ++n)
    writes += !is_past[n] && changes_store(recording, recording.transactions[n]) ? 1 : 0;
  return writes < kFewestWrites &&
         ratio(std::ranges::count(is_past, false), is_past.size()) < kLeastShare;
}

// A read can be sent again. One is, where its class would not run otherwise, or its session needs
// it.
void keep_needed_reads(const Recording& recording, std::vector<bool>& is_past) {
  const std::vector<Recording::Transaction>& all = recording.transactions;
  std::set<std::size_t> classes;
  std::set<std::size_t> connections;
  for (std::size_t n = 0; n < all.size(); ++n) {
    if (is_past[n]) continue;
    connections.insert(all[n].connection);
    for (const Recording::Statement& statement : all[n].statements)
      classes.insert(recording.texts[statement.text].statement_class);
  }
  std::set<std::pair<std::size_t, std::size_t>> states;  // connections and classes
  for (std::size_t n = 0; n < all.size(); ++n) {
    if (!is_past[n] || changes_store(recording, all[n])) continue;
    for (const Recording::Statement& statement : all[n].statements) {
      const std::size_t number = recording.texts[statement.text].statement_class;
      const Recording::Class& its_class = recording.classes[number];
      const bool is_new = !its_class.is_control && classes.insert(number).second;
      if (is_new || (its_class.keeps_state && connections.contains(all[n].connection) &&
                     states.emplace(all[n].connection, number).second)) {
        is_past[n] = false;
      }
    }
  }
}

// The log's children quote the keys that their parents had there.
void keep_keys(const LoggedRows& logged, const std::vector<bool>& is_past, StoreTables& tables,
               PreparedReplay& replay) {
  std::map<const StoreTable*, std::vector<const LoggedRows::Quote*>> by_parent;
  for (const LoggedRows::Quote& quote : logged.quotes) {
    if (!is_past[quote.transaction]) by_parent[quote.parent].push_back(&quote);
  }
  for (const auto& [table, quotes] : by_parent) {
    const std::int64_t highest = tables.highest_serial(*table);
    std::int64_t first_new = INT64_MAX;
    for (const LoggedRows::Quote* quote : quotes) {
      if (quote->key > highest) first_new = std::min(first_new, quote->key);
      if (!quote->insert) continue;
      const StoreTables::Key key{{table->serial, std::to_string(quote->key)}};
      if (quote->key <= highest && tables.has_row(*table, key) != false) continue;
      quote->insert->given_key = quote->key;
      replay.sequences[replay.load.recording.texts[quote->insert->text].statement_class] =
          table->sequence;
    }
    tables.rewind(*table, first_new);
  }
}

std::vector<Recording::Transaction> take_past(Recording& recording,
                                              const std::vector<bool>& is_past, double seconds) {
  std::vector<Recording::Transaction> past;
  std::vector<Recording::Transaction> rest;
  const auto move = [&](double& time) { time = std::max(0.0, time - seconds); };
  for (std::size_t n = 0; n < is_past.size(); ++n) {
    Recording::Transaction& one = recording.transactions[n];
    move(one.start.seconds);
    move(one.end.seconds);
    for (Recording::Statement& statement : one.statements) move(statement.seconds);
    if (is_past[n]) recording.left_out[Recording::kInStore] += one.statements.size();
    (is_past[n] ? past : rest).push_back(std::move(one));
  }
  std::ranges::stable_sort(rest, {}, &Recording::Transaction::start);
  recording.transactions = std::move(rest);
  return past;
}

void note_gap_after_backup(ReplayLoad& load) {
  constexpr double kLeastSeconds = 2;
  constexpr double kMostSeconds = 30 * 86400;  // beyond which the log's clock has no year
  if (!load.backup_at || !load.recording.began_at) return;
  const double gap = *load.recording.began_at - *load.backup_at;
  if (gap < kLeastSeconds || gap > kMostSeconds) return;
  load.recording.notes.push_back(fmt::format(
      "The backup's last commit was {} before the log begins. Whatever was written in between is "
      "missing from the replay.",
      format_ms(1000 * gap)));
}

}  // namespace

std::vector<Recording::Transaction> start_at_store(PreparedReplay& replay, db::Session& store) {
  Recording& recording = replay.load.recording;
  const std::vector<Recording::Transaction>& all = recording.transactions;
  StoreTables tables(store);
  const LoggedRows logged = rows_in(recording, tables);
  std::vector<bool> is_past(all.size());
  std::optional<Cut> cut;
  if (replay.load.finds_start) {
    Evidence evidence(recording, logged, tables);
    cut = cut_of(replay.load, evidence);
    for (std::size_t n = 0; cut && n < all.size(); ++n) is_past[n] = all[n].end < cut->at;
    if (cut) {
      for (const auto& [number, is_in_store] : evidence.verdicts_near(cut->at))
        is_past[number] = is_in_store;
    }
  }
  keep_keys(logged, is_past, tables, replay);
  if (std::ranges::count(is_past, true) == 0) {
    note_gap_after_backup(replay.load);
    return {};
  }
  if (leaves_too_little(recording, is_past)) {
    throw MeasureError(fmt::format(
        "the store already has what {} writes, so it was copied as the log ended, or later. Let "
        "the log run on after the backup or dump",
        recording.files[0]));
  }
  keep_needed_reads(recording, is_past);
  recording.notes.push_back(fmt::format("The replay starts {} into the log, where {}.",
                                        format_ms(1000 * cut->at.seconds), cut->told_by));
  return take_past(recording, is_past, cut->at.seconds);
}

}  // namespace headroom::loadgen
