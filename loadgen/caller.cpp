#include "loadgen/caller.h"

#include <algorithm>
#include <array>
#include <bit>

#include <boost/random/uniform_01.hpp>

#include "base/error.h"
#include "base/text.h"
#include "loadgen/multiplex.h"
#include "sql/kinds.h"

namespace headroom::loadgen {

using namespace std::chrono_literals;

Writes writes_of(std::string_view sql) {
  std::string words = " " + lower_case(on_one_line(sql)) + " ";
  const bool calls = words.find('(') != std::string::npos;
  std::ranges::replace_if(
      words, [](char letter) { return letter == '(' || letter == ')' || letter == ';'; }, ' ');
  if (words.starts_with(" commit ") || words.starts_with(" end ")) return Writes::commit;
  const auto has = [&](const char* word) { return words.find(word) != std::string::npos; };
  const std::array verbs{" insert ", " update ",   " delete ",       " merge ",
                         " call ",   " truncate ", " replace into ", " exec "};
  if (std::ranges::any_of(verbs, has)) return Writes::rows;
  return calls ? Writes::maybe : Writes::nothing;
}

Caller::Caller(db::Database& database, const CallerOptions& options, Meter& meter, Retries& retries)
    : database_(database),
      options_(options),
      meter_(meter),
      recorder_(options.recorder ? *options.recorder : meter.add_recorder(options.background)),
      retries_(retries),
      jitter_(static_cast<std::uint32_t>(options.seed)) {}

void Caller::open(const SqlBySlot& statements) {
  db::Connected connected = database_.connect(options_.session);
  if (connected.failure) throw MeasureError("could not connect: " + connected.failure->message);
  for (const auto& [slot, sql] : statements) connected.session->prepare(slot, sql);
  if (meter_.catches_plans()) connected.session->allow_plans();
  replace(kept_, std::move(connected.session));
}

void Caller::publish_counters() {
  if (kept_) kept_->publish_counters();
}

void Caller::begin() {
  retries_.note_operation();
  if (!options_.background) meter_.enter();
}

bool Caller::begin_try(const Call& call) {
  try_ = {.start = Clock::now()};
  failure_.reset();
  if (call.own_connection || !kept_) connect(call.own_connection);
  session_ = call.own_connection ? own_.get() : kept_.get();
  return session_ != nullptr;
}

void Caller::connect(bool own_connection) {
  const Duration limit = options_.session.connect_timeout.value_or(0s);
  if (limit > 0s && options_.connect_delay >= limit) {
    sleep_until(try_.start + limit);
    return fail({FailureKind::connect_timeout, "", "connecting outlasted its timeout"});
  }
  if (!sleep_until(try_.start + options_.connect_delay)) return fail({});
  db::SessionOptions session = options_.session;
  session.prepares = session.prepares && !own_connection;
  db::Connected connected = database_.connect(session);
  failure_ = std::move(connected.failure);
  replace(own_connection ? own_ : kept_, std::move(connected.session));
  try_.connecting = Clock::now() - try_.start;
}

db::Result Caller::send(const Outgoing& statement) {
  if (!failure_ && is_cut_off()) fail({});
  if (failure_) return {.failure = failure_};
  const bool ends_transaction = statement.writes == Writes::commit || !session_->in_transaction();
  const bool is_catching = meter_.catches_plans() && sample(statement);
  const auto start = Clock::now();
  db::Result result =
      statement.slot
          ? session_->execute(*statement.slot, statement.sql, statement.parameters, statement.fetch)
          : session_->run(statement.sql, statement.parameters, statement.fetch);
  const double ms = to_ms(Clock::now() - start);
  if (is_catching) meter_.add_plan(statement.id, session_->caught_plan(statement.sql));

  ++try_.round_trips;
  try_.has_written |= statement.writes == Writes::rows && result.row_count > 0;
  if (ends_transaction && std::exchange(try_.has_written, false)) ++try_.commits;
  if (result.failure) {
    const bool may_commit = ends_transaction && statement.writes != Writes::nothing;
    if (may_commit && result.failure->kind == FailureKind::lost_connection) {
      result.failure->kind = FailureKind::unknown_commit;
    }
    failure_ = result.failure;
    if (is_cut_off()) return result;
  }
  record(statement, result, ms);
  return result;
}

// The server chooses a prepared statement's lasting plan at its sixth call. From the eighth on,
// ever fewer calls pay for showing theirs.
bool Caller::sample(const Outgoing& statement) {
  if (statement.id >= calls_.size()) calls_.resize(statement.id + 1);
  const std::uint64_t call = ++calls_[statement.id];
  if (!std::has_single_bit(call)) return false;
  meter_.add_sample(statement.id,
                    {statement.sql, {statement.parameters.begin(), statement.parameters.end()}});
  // Even SET TRANSACTION must not find that we have taken a snapshot.
  return call > 1 && std::countr_zero(call) % 3 == 0 && meter_.claim_plan(statement.id, call) &&
         is_query(scan(statement.sql, Dialect::postgres)) &&
         session_->catch_plans(
             db::least_ms_inside(recorder_.statement(statement.id).latency_ms.mean()));
}

void Caller::record(const Outgoing& statement, const db::Result& result, double ms) {
  SentStatement& tally = recorder_.statement(statement.id);
  if (tally.sample_sql.empty() || (result.ok() && ms > tally.latency_ms.max())) {
    tally.sample_sql = statement.sql;
    tally.sample_parameters.assign(statement.parameters.begin(), statement.parameters.end());
  }
  if (result.ok()) {
    tally.latency_ms.record(ms);
    add_size_point(tally.by_size, {static_cast<double>(result.row_count), ms});
  } else {
    tally.failed_ms.record(ms);
    ++tally.errors[result.failure->kind];
  }
}

void Caller::release(bool own_connection) {
  if (own_connection) return replace(own_, nullptr);
  if (!kept_ || !failure_) return;
  if (kept_->in_transaction()) kept_->run("ROLLBACK", {}, db::Fetch::count);
  if (kept_->broken() || kept_->in_transaction()) replace(kept_, nullptr);
}

std::optional<Ending> Caller::end_try(const Call& call, int retry) {
  const auto now = Clock::now();
  const bool never_connected = session_ == nullptr;
  release(call.own_connection);
  Operation& tally = recorder_.operation(call.operation);
  if (!failure_) {
    tally.service_ms.record(to_ms(now - try_.start));
    tally.round_trips += try_.round_trips;
    tally.commits += try_.commits;
    tally.connections_opened += try_.connecting ? 1 : 0;
    tally.connecting_ms += to_ms(try_.connecting.value_or(0s));
    return end(call, Ending::ok, now);
  }
  if (is_cut_off()) return end(call, Ending::skipped, now);

  ++tally.errors[failure_->kind];
  tally.wasted_ms += to_ms(now - try_.start);
  if (tally.first_error.empty()) tally.first_error = failure_->message;
  recorder_.note_error();

  const bool may_help = failure_->kind != FailureKind::other &&
                        (failure_->kind != FailureKind::unknown_commit || call.idempotent);
  const std::optional<Duration> backoff =
      may_help ? retries_.backoff(retry + 1, boost::random::uniform_01<>()(jitter_)) : std::nullopt;
  // A server that is down refuses at once, and a closed loop would spin on it.
  const Duration pause = std::max<Duration>(backoff.value_or(0s), never_connected ? 20ms : 0ms);
  const bool goes_on = !retries_.ending() && sleep_until(now + pause);
  if (!backoff || !goes_on) return end(call, backoff ? Ending::skipped : Ending::failed, now);
  ++tally.retries;
  return std::nullopt;
}

Ending Caller::end(const Call& call, Ending ending, Clock::time_point now) {
  if (!options_.background) meter_.leave();
  Operation& tally = recorder_.operation(call.operation);
  ++(ending == Ending::ok ? tally.ok : ending == Ending::failed ? tally.failed : tally.skipped);
  // One that was cut off counts with its time so far, or a load that hangs would look fast.
  const double latency_ms = to_ms(now - call.due);
  tally.latency_ms.record(latency_ms);
  recorder_.note_ending(latency_ms, ending == Ending::ok);
  return ending;
}

bool Caller::sleep_until(Clock::time_point time) {
  return time <= Clock::now() || await_time(time, cut_.get_token());
}

void Caller::cut_off() {
  cut_.request_stop();
  const std::lock_guard lock(sessions_mutex_);
  if (db::Session* session = own_ ? own_.get() : kept_.get()) session->cancel();
}

void Caller::replace(std::unique_ptr<db::Session>& held, std::unique_ptr<db::Session> with) {
  const std::lock_guard lock(sessions_mutex_);
  held = std::move(with);
}

}  // namespace headroom::loadgen
