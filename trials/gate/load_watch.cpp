#include "trials/gate/load_watch.h"

#include <algorithm>

#include "sql/mask.h"

namespace headroom::gate {

class LoadWatch::Session final : public db::Session {
 public:
  Session(LoadWatch& watch, std::unique_ptr<db::Session> inner)
      : watch_(watch), inner_(std::move(inner)) {}

  db::Result execute(std::size_t slot, const std::string& sql, db::Parameters parameters,
                     db::Fetch fetch) override {
    return watched(sql, [&] { return inner_->execute(slot, sql, parameters, fetch); });
  }
  db::Result execute_many(const std::string& sql, std::span<const db::Row> rows) override {
    return watched(sql, [&] { return inner_->execute_many(sql, rows); });
  }
  db::Result run(const std::string& sql, db::Parameters parameters, db::Fetch fetch) override {
    return watched(sql, [&] { return inner_->run(sql, parameters, fetch); });
  }

  void prepare(std::size_t slot, const std::string& sql) override { inner_->prepare(slot, sql); }
  std::optional<Failure> check(const std::string& sql) override { return inner_->check(sql); }
  db::Result bulk_load(const std::string& sql,
                       const std::function<bool(std::string&)>& next) override {
    return inner_->bulk_load(sql, next);
  }
  void publish_counters() override { inner_->publish_counters(); }
  void cancel() override { inner_->cancel(); }
  bool in_transaction() const override { return inner_->in_transaction(); }
  bool broken() const override { return inner_->broken(); }

 private:
  db::Result watched(const std::string& sql, const auto& call) {
    watch_.begin(this, sql);
    db::Result result = call();
    watch_.end(this, result);
    return result;
  }

  LoadWatch& watch_;
  std::unique_ptr<db::Session> inner_;
};

db::Connected LoadWatch::connect(const db::SessionOptions& options) {
  db::Connected connected = database_.connect(options);
  if (connected.session) {
    connected.session = std::make_unique<Session>(*this, std::move(connected.session));
  }
  return connected;
}

bool LoadWatch::can_stall(const Call& call, Clock::time_point now) const {
  constexpr Duration kTooShortToAsk = std::chrono::milliseconds(2);
  return now - call.start < kTooShortToAsk ||
         quick_classes_.contains(class_key(*call.sql, dialect_));
}

void LoadWatch::begin(const Session* session, const std::string& sql) {
  const std::lock_guard lock(mutex_);
  under_way_[session] = {Clock::now(), &sql};
}

void LoadWatch::end(const Session* session, const db::Result& result) {
  const auto now = Clock::now();
  const std::lock_guard lock(mutex_);
  const Call call = under_way_.extract(session).mapped();
  waits_.push_back({can_stall(call, now) ? call.start : now, now});
  if (result.failure && !has_ended_) {
    const std::string key = class_key(*call.sql, dialect_) + result.failure->code;
    ++failures_.try_emplace(key, LoadFailure{now, *call.sql, *result.failure}).first->second.count;
  }
  progressed_.notify_all();
}

void LoadWatch::await_calls(std::uint64_t calls, Duration patience) {
  std::unique_lock lock(mutex_);
  const std::uint64_t wanted = waits_.size() + calls;
  progressed_.wait_for(lock, patience, [&] { return has_ended_ || waits_.size() >= wanted; });
}

void LoadWatch::note_load_ended() {
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  progressed_.notify_all();
}

std::uint64_t LoadWatch::calls() const {
  const std::lock_guard lock(mutex_);
  return waits_.size();
}

Duration LoadWatch::longest_wait() const {
  const std::lock_guard lock(mutex_);
  const auto now = Clock::now();
  Duration longest{};
  for (const auto& [session, call] : under_way_) {
    if (now - call.start > longest && can_stall(call, now)) longest = now - call.start;
  }
  return longest;
}

Duration LoadWatch::stall_in(const Span& span) const {
  const std::lock_guard lock(mutex_);
  Duration longest{};
  for (const Span& wait : waits_) {
    longest = std::max<Duration>(longest,
                                 std::min(wait.end, span.end) - std::max(wait.start, span.start));
  }
  return longest;
}

std::vector<LoadFailure> LoadWatch::failures() const {
  const std::lock_guard lock(mutex_);
  std::vector<LoadFailure> all;
  all.reserve(failures_.size());
  for (const auto& [key, failure] : failures_) all.push_back(failure);
  std::ranges::sort(all, {}, &LoadFailure::at);
  return all;
}

}  // namespace headroom::gate
