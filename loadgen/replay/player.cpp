#include "loadgen/replay/player.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "loadgen/replay/rewriting.h"
#include "sql/mask.h"

namespace headroom::loadgen {
namespace {

constexpr std::size_t kMostSlots = 500;
constexpr std::size_t kMostMessages = 50;

// The log shows each statement succeeding, unless it timed out. A limit or a fault that the user
// adds is an experiment, whose failures are results.
std::set<FailureKind> flaws_of(const Recording& recording, const db::SessionOptions& session) {
  std::set kinds{FailureKind::other, FailureKind::deadlock, FailureKind::serialization};
  if (recording.timeouts == 0 && !limit_ms(session.statement_timeout))
    kinds.insert(FailureKind::timeout);
  if (!limit_ms(session.lock_timeout)) kinds.insert(FailureKind::lock_timeout);
  return kinds;
}

bool is_about_schema(const Failure& failure) {
  return failure.code == "42P01" || failure.code == "42703" || failure.code == "42883" ||
         failure.code == "3F000";
}

}  // namespace

Player::Player(const PreparedReplay& replay, const Stage& stage)
    : replay_(replay),
      recording_(replay.load.recording),
      stage_(stage),
      played_{.flaws = flaws_of(recording_, stage.session)} {
  for (const std::string& name : recording_.operations) {
    operations_.push_back(stage.meter.add_operation(name));
  }
  for (const Census::Line& line : replay.census.lines) {
    const Recording::Text& text = recording_.texts[line.text];
    lines_.push_back(add_statement(line.operation, text));
    stage.meter.expect(lines_.back(), text.sql, line.logged);
  }
  for (const Rewrite& rewrite : stage.plan.adjustments.rewrites) {
    const std::string key = class_key(rewrite.before, Dialect::postgres);
    for (std::size_t at = 0; rewrite.of_a_call && at < recording_.texts.size(); ++at) {
      const std::string& sql = recording_.texts[at].sql;
      if (class_key(sql, Dialect::postgres) == key)
        other_forms_[at] = (*rewrite.of_a_call)(sql).value_or(sql);
    }
  }
}

void Player::play(const Cue& cue, Caller& caller) {
  const Recording::Transaction& transaction = cue.transaction;
  const std::size_t operation = operations_[transaction.operation];
  ++caller.recorder().operation(operation).scheduled;
  std::optional<Failure> failure;
  bool is_left_open = false;
  const auto changes = [&](const Recording::Statement& statement) {
    return recording_.class_of(statement).changes;
  };
  const Ending ending = caller.perform({.operation = operation, .due = cue.due}, [&](int) {
    std::unique_lock turn(claim_mutex_, std::defer_lock);
    for (std::size_t at = 0; at < transaction.statements.size(); ++at) {
      const Recording::Statement& statement = transaction.statements[at];
      // One tick of the log's clock may be no time at all.
      const double offset = statement.seconds - transaction.start.seconds - cue.tick_seconds;
      const double pause = cue.speed ? std::max(offset, 0.0) / *cue.speed : 0;
      if (!caller.sleep_until(cue.due + from_seconds(std::min(pause, 1e9)))) return caller.fail({});
      cue.before_statement(at);
      const bool is_followed_up =
          recording_.class_of(statement).claims && caller.in_transaction() &&
          std::ranges::any_of(std::span(transaction.statements).subspan(at + 1), changes);
      failure =
          (is_followed_up ? claim(cue, statement, caller, turn) : send(cue, statement, caller))
              .failure;
      if (failure) return;
    }
    is_left_open = caller.in_transaction();
  });
  if (is_left_open)
    caller.close();  // the client left, or the log ended, before the transaction did
  const std::lock_guard lock(mutex_);
  played_.transactions.all += cue.misses_no_write ? 1 : 0;
  if (ending == Ending::failed && failure && played_.flaws.contains(failure->kind))
    note_flaw(cue, *failure, caller.recorder().measuring);
}

// A claim may get other rows than it did in the log, while the statements after it still name
// those. Two such transactions would wait for each other's rows, as they never did. So a claim that
// only reads gives its locks back, and those that write take turns.
db::Result Player::claim(const Cue& cue, const Recording::Statement& statement, Caller& caller,
                         std::unique_lock<std::timed_mutex>& turn) {
  if (recording_.class_of(statement).changes) {
    if (!turn) std::ignore = turn.try_lock_for(std::chrono::milliseconds(50));
    return send(cue, statement, caller);
  }
  caller.send_aside("SAVEPOINT /* headroom */ headroom_claim");
  db::Result result = send(cue, statement, caller);
  if (result.ok()) {
    caller.send_aside(
        "ROLLBACK /* headroom */ TO headroom_claim; RELEASE /* headroom */ headroom_claim");
  }
  return result;
}

void Player::note_flaw(const Cue& cue, const Failure& failure, bool is_measured) {
  std::string message = without_values(failure.message);
  if (cue.misses_no_write) {
    ++played_.transactions.bad;
    if (is_about_schema(failure) && played_.lacking.empty()) played_.lacking = message;
  }
  if (is_measured) ++played_.flawed[cue.transaction.operation];
  ++played_.outcome.failed;
  if (!failure.code.empty()) message += " (" + failure.code + ")";
  auto& failures = played_.outcome.failures;
  ++failures[failures.size() < kMostMessages || failures.contains(message) ? message : "others"];
}

void Player::skip(const Recording::Transaction& transaction, Caller& caller) const {
  Operation& tally = caller.recorder().operation(operations_[transaction.operation]);
  ++tally.scheduled;
  ++tally.skipped;
}

db::Result Player::send(const Cue& cue, const Recording::Statement& statement, Caller& caller) {
  const Recording::Text& text = recording_.texts[statement.text];
  const Writes writes = replay_.writes[statement.text];
  const Numbers numbers = numbers_of(cue.transaction.operation, statement);
  std::unique_lock key_lock(key_mutex_, std::defer_lock);
  if (statement.given_key) {
    // Its holder may be waiting for a lock of ours.
    std::ignore = key_lock.try_lock_for(std::chrono::milliseconds(200));
    caller.send_aside(fmt::format("SELECT /* headroom */ pg_catalog.setval({}, {}, false)",
                                  replay_.sequences.at(text.statement_class),
                                  *statement.given_key));
  }
  const auto other_form = other_forms_.find(statement.text);
  const std::string& sql = other_form == other_forms_.end() ? text.sql : other_form->second;
  const std::optional<std::string> rewritten =
      replay_.as_text[statement.text] ? with_parameters_inlined(sql, statement.parameters)
                                      : with_timeouts_adjusted(sql, stage_.plan.adjustments);
  db::Result result =
      rewritten ? caller.send({numbers.id, *rewritten, {}, std::nullopt, writes})
                : caller.send({numbers.id, sql, statement.parameters, numbers.slot, writes});
  if (!result.ok() || !numbers.is_keyed || !cue.misses_no_write) return result;
  const std::lock_guard lock(mutex_);
  const auto count = [&](Played::Part& part) {
    part = {part.all + 1, part.bad + (result.row_count == 0 ? 1 : 0)};
  };
  count(played_.lookups);
  if (writes == Writes::rows && recording_.class_of(statement).changes) count(played_.changes);
  return result;
}

std::size_t Player::add_statement(std::size_t operation, const Recording::Text& text) const {
  const std::string file = std::filesystem::path(recording_.files[text.file]).filename();
  return stage_.meter.add_statement(operations_[operation], fmt::format("{}:{}", file, text.line),
                                    "");
}

Player::Numbers Player::numbers_of(std::size_t operation, const Recording::Statement& statement) {
  const Recording::Text& text = recording_.texts[statement.text];
  const std::optional<std::size_t> line = replay_.census.line_of(operation, text.statement_class);
  const std::lock_guard lock(mutex_);
  ++played_.outcome.sent;
  if (!line && !others_.contains(operation)) others_[operation] = add_statement(operation, text);
  Numbers numbers{.id = line ? lines_[*line] : others_[operation],
                  .is_keyed = line && replay_.census.lines[*line].is_keyed};
  if (statement.is_prepared && (slots_.size() < kMostSlots || slots_.contains(statement.text)))
    numbers.slot = slots_.try_emplace(statement.text, slots_.size()).first->second;
  return numbers;
}

Played Player::played() const {
  const std::lock_guard lock(mutex_);
  return played_;
}

}  // namespace headroom::loadgen
