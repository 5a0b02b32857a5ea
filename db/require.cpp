#include "db/require.h"

#include <charconv>

#include <fmt/core.h>

#include "base/error.h"
#include "db/native_access.h"

namespace headroom::db {
namespace {

template <class Number>
Number parse(const Value& value) {
  Number parsed = 0;
  if (value) std::from_chars(value->data(), value->data() + value->size(), parsed);
  return parsed;
}

}  // namespace

std::unique_ptr<Session> open_session(Database& database, const std::string& role) {
  const SessionOptions patient{
      .statement_timeout = Duration(0), .lock_timeout = Duration(0), .role = role};
  auto* native = dynamic_cast<NativeAccess*>(&database);
  Connected connected = native ? native->connect_natively(patient) : database.connect(patient);
  if (connected.failure) throw MeasureError("could not connect: " + connected.failure->message);
  return std::move(connected.session);
}

Result require(Session& session, std::string_view purpose, const std::string& sql,
               std::initializer_list<Value> parameters) {
  Result result = session.run(sql, parameters, Fetch::rows);
  if (result.failure) {
    throw MeasureError(fmt::format("could not {}: {}", purpose, result.failure->message));
  }
  return result;
}

Result run_until_stopped(Session& session, const std::string& sql, const std::stop_token& stop) {
  const std::stop_callback cancel(stop, [&] { session.cancel(); });
  if (stop.stop_requested()) throw Interrupted();
  Result result = session.run(sql, {}, Fetch::count);
  if (stop.stop_requested()) throw Interrupted();
  return result;
}

void build(Session& session, const std::vector<std::string>& steps, const std::stop_token& stop) {
  for (const std::string& sql : steps) {
    const Result result = run_until_stopped(session, sql, stop);
    if (result.failure) throw MeasureError("could not build the store: " + result.failure->message);
    // Otherwise its counts could arrive after a later vacuum, and look like changes since.
    session.publish_counters();
  }
}

double number(const Value& value) { return parse<double>(value); }
std::int64_t integer(const Value& value) { return parse<std::int64_t>(value); }

}  // namespace headroom::db
