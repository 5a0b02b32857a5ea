#include "loadgen/replay/replay_driver.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "base/error.h"
#include "loadgen/replay/replay_run.h"
#include "loadgen/replay/start.h"
#include "loadgen/set_up.h"
#include "sql/files/guard.h"
#include "sql/message.h"

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostLanes = 2000;
constexpr std::size_t kMostChecks = 10'000;
// A log that takes no longer than this is observed at its own pace.
constexpr Duration kShortLog = 30s;

// Nobody wrote a log to be run again. Even on a server of our own, its COPY would write the user's
// files, and its pg_terminate_backend() would end whichever session now has that number.
void keep_inside(Recording& recording, bool confined) {
  std::vector<std::optional<bool>> is_outside(recording.texts.size());
  const auto reaches = [&](const Recording::Statement& statement) {
    const Recording::Text& text = recording.texts[statement.text];
    std::optional<bool>& known = is_outside[statement.text];
    if (!known) known = reaches_outside(text.sql, Dialect::postgres).has_value();
    if (*known && confined)
      refuse_outside(text.sql, recording.files[text.file], static_cast<int>(text.line),
                     Dialect::postgres);
    return *known;
  };
  for (Recording::Transaction& one : recording.transactions) {
    if (const std::size_t count = std::erase_if(one.statements, reaches); count > 0) {
      recording.left_out["it reaches outside the database"] += count;
    }
  }
  std::erase_if(recording.transactions,
                [](const Recording::Transaction& one) { return one.statements.empty(); });
  if (recording.transactions.empty()) {
    throw InputError(recording.files[0] + ": each of its statements reaches outside the database");
  }
}

class ReplayDriver final : public Driver {
 public:
  explicit ReplayDriver(ReplayLoad load) : replay_{.load = std::move(load)} {
    Recording& recording = replay_.load.recording;
    keep_inside(recording, replay_.load.confined);
    for (const Recording::Text& text : recording.texts) {
      const Writes writes = writes_of(text.sql);
      const bool is_unseen =
          writes <= Writes::maybe && recording.classes[text.statement_class].changes;
      replay_.writes.push_back(is_unseen ? Writes::unseen : writes);
    }
    replay_.as_text.resize(recording.texts.size());
    replay_.schedule = schedule_of(recording, replay_.writes, replay_.load.speed);
    replay_.census = census_of(recording, {});
    if (replay_.schedule.lanes.size() > kMostLanes) {
      throw InputError(fmt::format("{}: it has {} connections at once, and a replay at most {}",
                                   recording.files[0], replay_.schedule.lanes.size(), kMostLanes));
    }
  }

  Description describe() const override {
    const ReplayLoad& load = replay_.load;
    const std::vector<std::string>& files = load.recording.files;
    const Duration length =
        std::min(replay_.schedule.length, load.duration.value_or(Duration::max()));
    Description description{
        .label = "replay of " + std::filesystem::path(files[0]).filename().string(),
        .operations = load.recording.operations,
        .connections = static_cast<int>(replay_.schedule.lanes.size()),
        .length = length > 0s ? std::optional(length) : std::nullopt,
        .has_own_length = length > 0s && (load.duration || length <= kShortLog),
        .counts_passes = true,
        .is_log = true,
        .timed_trial = 2s};
    if (files.size() > 1)
      description.label += " and " + format_count(files.size() - 1, "more file");
    description.settings["replay_speed"] = !load.speed ? "as logged, without long pauses"
                                           : std::isinf(*load.speed)
                                               ? "max"
                                               : fmt::format("{}", *load.speed);
    description.settings["log_seconds"] = fmt::format("{:.3f}", replay_.census.seconds);
    return description;
  }

  void build_store(db::Session& /*session*/, const std::stop_token& /*stop*/) const override {}

  // A statement may need what an earlier one makes, so the store as given refuses nothing. A later
  // store, such as a migrated one, must take whatever that one took.
  void check(db::Session& session) override {
    if (taken_) return require_taken(session);
    Recording& recording = replay_.load.recording;
    if (const auto past = start_at_store(replay_, session); !past.empty()) {
      replay_.schedule = schedule_of(recording, replay_.writes, replay_.load.speed);
      replay_.census = census_of(recording, past);
    }
    choose_protocols(session);
    note_taken(session);
  }

  Conclusion drive(const Stage& stage) const override { return run_replay(replay_, stage); }

 private:
  void note_taken(db::Session& session) {
    taken_.emplace();
    std::set<std::size_t> classes;
    for (const Recording::Text& text : replay_.load.recording.texts) {
      if (classes.size() == kMostChecks) return;
      if (classes.insert(text.statement_class).second && !session.check(text.sql)) {
        taken_->push_back(&text);
      }
    }
  }

  void require_taken(db::Session& session) const {
    constexpr std::string_view kUndefinedColumn = "42703";  // it was there, so it is no value
    for (const Recording::Text* text : *taken_) {
      const std::optional<Failure> failure = session.check(text->sql);
      if (!failure) continue;
      throw InputError(fmt::format(
          "{}:{}: {}", replay_.load.recording.files[text->file], text->line,
          failure->code == kUndefinedColumn ? failure->message : masked_message(failure->message)));
    }
  }

  void choose_protocols(db::Session& session) {
    const Recording& recording = replay_.load.recording;
    std::vector<bool> is_checked(recording.texts.size());
    std::size_t checks = 0;
    for (const Recording::Transaction& one : recording.transactions) {
      for (const Recording::Statement& statement : one.statements) {
        if (statement.parameters.empty() || is_checked[statement.text]) continue;
        if (++checks > kMostChecks) return;
        is_checked[statement.text] = true;
        replay_.as_text[statement.text] =
            session.check(recording.texts[statement.text].sql).has_value();
      }
    }
  }

  PreparedReplay replay_;
  std::optional<std::vector<const Recording::Text*>> taken_;  // one of each class
};

}  // namespace

std::unique_ptr<Driver> make_replay_driver(ReplayLoad load) {
  return std::make_unique<ReplayDriver>(std::move(load));
}

}  // namespace headroom::loadgen
