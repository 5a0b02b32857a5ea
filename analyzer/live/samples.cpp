#include "analyzer/live/samples.h"

#include <algorithm>

#include "analyzer/live/constants.h"
#include "sql/mask.h"

namespace headroom::analyzer {
namespace {

constexpr std::size_t kMostClasses = 2000;
constexpr std::uint64_t kMostTexts = 200;
constexpr std::size_t kMostEnded = 1000;

bool is_running(const db::LiveSession& session) {
  return session.state == db::LiveSession::State::running;
}

}  // namespace

Sample* Samples::note_text(const db::LiveSession& session) {
  const std::string& sql = session.busy.sql;
  const std::string key = session.cut_off ? key_of_start(sql, dialect_) : class_key(sql, dialect_);
  if (key.empty() || (samples_.size() >= kMostClasses && !samples_.contains(key))) return nullptr;
  Sample& sample =
      samples_.try_emplace(key, Sample{.first = sql, .constant = sql, .cut_off = session.cut_off})
          .first->second;
  if (++sample.texts <= kMostTexts && sql != sample.first) {
    sample.constant = common_to(sample.constant, sql, dialect_);
  }
  return &sample;
}

// Takes the session's call out of `calls_`, if it is the same as at the last look.
Samples::Call Samples::follow(const db::LiveSession& session) {
  const std::string& id = session.call.empty() ? session.busy.sql : session.call;
  const auto known = calls_.find(session.id);
  if (known != calls_.end() && known->second.id == id && session.statement_ms >= known->second.ms) {
    return std::move(calls_.extract(known).mapped());
  }
  Call call{.id = id, .sample = note_text(session)};
  // What had ended before the watch began still tells its constants.
  if (!has_looked_ && !is_running(session)) call.sample = nullptr;
  if (call.sample) ++call.sample->calls;
  return call;
}

void Samples::add_look(const std::vector<db::LiveSession>& sessions) {
  const auto note_end = [](Call& call) {
    if (!std::exchange(call.was_running, false) || !call.sample) return;
    if (call.sample->ended_ms.size() >= kMostEnded) return;
    call.sample->ended_ms.push_back(call.ms);
    if (call.was_waiting) ++call.sample->ended_waiting;
  };
  std::map<std::string, Call> now;
  for (const db::LiveSession& session : sessions) {
    if (session.busy.sql.empty()) continue;
    Call call = follow(session);
    if (call.sample) {
      call.sample->total_ms += session.statement_ms - call.ms;
      call.sample->longest_ms = std::max(call.sample->longest_ms, session.statement_ms);
    }
    call.ms = session.statement_ms;
    if (is_running(session)) {
      if (call.sample) ++call.sample->times_running;
      call.was_running = true;
      call.was_waiting = session.busy.wait.kind == WaitKind::lock;
    } else {
      note_end(call);
    }
    now.emplace(session.id, std::move(call));
  }
  for (auto& [session, gone] : calls_) note_end(gone);
  calls_ = std::move(now);
  has_looked_ = true;
}

}  // namespace headroom::analyzer
