#include "loadgen/replay/player.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "loadgen/replay/rewriting.h"
#include "model/message.h"

namespace headroom::loadgen {
namespace {

// Beyond this share of failed transactions, the store no longer goes through what the real one did.
constexpr double kMostFailed = 0.1;
constexpr std::size_t kMostSlots = 500;
constexpr std::size_t kMostClasses = 2000;  // each costs every lane a histogram
constexpr std::size_t kMostMessages = 50;

}  // namespace

Player::Player(const PreparedReplay& replay, const Stage& stage)
    : replay_(replay), recording_(replay.load.recording), stage_(stage) {
  for (const std::string& name : recording_.operations) {
    operations_.push_back(stage.meter.add_operation(name));
  }
}

void Player::play(std::size_t pass, Caller& caller, Clock::time_point due,
                  std::optional<double> speed) {
  const Recording::Transaction& transaction = recording_.transactions[pass];
  const std::size_t operation = operations_[transaction.operation];
  ++caller.recorder().operation(operation).scheduled;
  std::optional<Failure> refusal;
  bool is_left_open = false;
  caller.perform({.operation = operation, .due = due}, [&](int /*retry*/) {
    for (const Recording::Statement& statement : transaction.statements) {
      // One tick of the log's clock may be no time at all.
      const double offset = statement.seconds - transaction.start.seconds - recording_.tick_seconds;
      const double pause = speed ? std::max(offset, 0.0) / *speed : 0;
      if (!caller.sleep_until(due + from_seconds(std::min(pause, 1e9)))) return caller.fail({});
      const db::Result result = send(operation, statement, caller);
      if (result.ok()) continue;
      if (result.failure->kind == FailureKind::other && !caller.is_cut_off())
        refusal = result.failure;
      return;
    }
    is_left_open = caller.in_transaction();
  });
  if (is_left_open)
    caller.close();  // the client left, or the log ended, before the transaction did
  const std::lock_guard lock(mutex_);
  ++played_;
  if (!refusal) return;
  ++outcome_.failed;
  std::string message = masked_message(refusal->message);
  if (!refusal->code.empty()) message += " (" + refusal->code + ")";
  auto& failures = outcome_.failures;
  ++failures[failures.size() < kMostMessages || failures.contains(message) ? message : "others"];
}

void Player::skip(std::size_t pass, Caller& caller) const {
  Operation& tally =
      caller.recorder().operation(operations_[recording_.transactions[pass].operation]);
  ++tally.scheduled;
  ++tally.skipped;
}

db::Result Player::send(std::size_t operation, const Recording::Statement& statement,
                        Caller& caller) {
  const std::string& sql = recording_.texts[statement.text].sql;
  const Writes writes = replay_.writes[statement.text];
  const Numbers numbers = numbers_of(operation, statement);
  const std::optional<std::string> rewritten =
      replay_.as_text[statement.text] ? with_parameters_inlined(sql, statement.parameters)
                                      : with_timeouts_adjusted(sql, stage_.plan.adjustments);
  if (rewritten) return caller.send({numbers.id, *rewritten, {}, std::nullopt, writes});
  return caller.send({numbers.id, sql, statement.parameters, numbers.slot, writes});
}

Player::Numbers Player::numbers_of(std::size_t operation, const Recording::Statement& statement) {
  const Recording::Text& text = recording_.texts[statement.text];
  const std::lock_guard lock(mutex_);
  ++outcome_.sent;
  std::pair key{operation, text.statement_class};
  if (ids_.size() >= kMostClasses && !ids_.contains(key)) key.second = SIZE_MAX;
  const auto [id, is_new] = ids_.try_emplace(key);
  if (is_new) {
    const std::string file = std::filesystem::path(recording_.files[text.file]).filename();
    id->second = stage_.meter.add_statement(operation, fmt::format("{}:{}", file, text.line), "");
  }
  if (!statement.is_prepared || (slots_.size() >= kMostSlots && !slots_.contains(statement.text))) {
    return {id->second};
  }
  return {id->second, slots_.try_emplace(statement.text, slots_.size()).first->second};
}

ReplayOutcome Player::outcome() const {
  const std::lock_guard lock(mutex_);
  ReplayOutcome outcome = outcome_;
  for (const Recording::Transaction& one : recording_.transactions) {
    outcome.recorded += one.statements.size();
  }
  outcome.left_out = recording_.left_out;
  outcome.notes = recording_.notes;
  if (ratio(outcome.failed, played_) > kMostFailed) {
    const auto commonest =
        *std::ranges::max_element(outcome.failures, {}, [](const auto& one) { return one.second; });
    outcome.invalid = fmt::format(
        "{} of {} failed, most with: {}. The store must be as it was when the log began: see "
        "--replay-since",
        format_number(static_cast<double>(outcome.failed)), format_count(played_, "transaction"),
        commonest.first);
  }
  return outcome;
}

}  // namespace headroom::loadgen
