#include "engines/postgres/migration/backend.h"

#include <array>
#include <stdexcept>

#include <libpq-fe.h>

#include "base/error.h"
#include "base/text.h"
#include "engines/postgres/session.h"

namespace headroom::postgres {
namespace {

std::shared_ptr<PGconn> log_in(Conninfo conninfo) {
  const auto asked = conninfo.find("sslmode");
  const char* inherited = std::getenv("PGSSLMODE");
  const std::string mode = asked != conninfo.end() ? asked->second : inherited ? inherited : "";
  if (mode == "require" || mode.starts_with("verify")) {
    throw MeasureError(
        "--migrate-with cannot read an encrypted connection, and --target asks for "
        "sslmode=" +
        mode + ". Use the private server.");
  }
  conninfo["sslmode"] = conninfo["gssencmode"] = "disable";
  conninfo.try_emplace("connect_timeout", "10");
  std::shared_ptr<PGconn> connection(PQconnectdb(to_string(conninfo).c_str()), PQfinish);
  if (PQstatus(connection.get()) == CONNECTION_OK) return connection;
  throw MeasureError("could not connect for --migrate-with: " +
                     on_one_line(PQerrorMessage(connection.get())));
}

Failure failure_in(const Message& error) {
  Failure failure;
  for (Fields fields(error.body); !fields.empty();) {
    const std::string kind = fields.bytes(1);
    const std::string text = fields.text();
    if (kind == "C") failure.code = text;
    if (kind == "M") failure.message = on_one_line(text);
  }
  failure.kind = kind_of(failure.code);
  return failure;
}

db::Row row_in(const Message& data) {
  Fields fields(data.body);
  db::Row row(fields.int16());
  for (db::Value& value : row) {
    if (const std::int32_t length = fields.int32(); length >= 0) value = fields.bytes(length);
  }
  return row;
}

}  // namespace

Backend::Backend(Conninfo conninfo, const std::stop_token& stop, OnReply on_news)
    : connection_(log_in(std::move(conninfo))),
      canceller_(PQgetCancel(connection_.get()), PQfreeCancel),
      wire_(PQsocket(connection_.get()), stop),
      on_news_(std::move(on_news)) {}

std::string Backend::parameters() const {
  std::string bytes;
  for (const char* name :
       {"application_name", "client_encoding", "DateStyle", "default_transaction_read_only",
        "in_hot_standby", "integer_datetimes", "IntervalStyle", "is_superuser", "server_encoding",
        "server_version", "session_authorization", "standard_conforming_strings", "TimeZone"}) {
    if (const char* value = PQparameterStatus(connection_.get(), name)) {
      bytes += Message{'S', terminated(name) + terminated(value)}.bytes();
    }
  }
  return bytes;
}

db::Result Backend::exchange(std::string_view bytes, const OnReply& on_reply) {
  wire_.write(bytes);
  db::Result result;
  while (std::optional<Message> reply = wire_.read()) {
    if (reply->type == 'Z') {
      status_ = reply->body[0];
      return result;
    }
    if (reply->type == 'E') {
      result.failure = failure_in(*reply);
      last_error_ = std::move(*reply);
    } else {
      on_reply(*reply);
    }
  }
  broken_ = true;
  return {.failure = Failure{FailureKind::lost_connection, "08006", "the connection was lost"}};
}

Message Backend::error_for(const Failure& failure) const {
  if (failure_in(last_error_).message == failure.message) return last_error_;
  return {'E', terminated("SERROR") + terminated("VERROR") + terminated("C" + failure.code) +
                   terminated("M" + failure.message) + '\0'};
}

db::Result Backend::run(const std::string& sql, db::Parameters parameters, db::Fetch /*fetch*/) {
  const std::string name = terminated("headroom");
  std::string values = int16(static_cast<int>(parameters.size()));
  for (const db::Value& value : parameters) {
    values += value ? int32(std::ssize(*value)) + *value : int32(-1);
  }
  const std::string binding = name + name + int16(0) + values + int16(0);
  std::string bytes;
  for (const Message& message :
       {Message{'C', 'P' + name}, Message{'C', 'S' + name},
        Message{'P', name + terminated(sql) + int16(0)}, Message{'B', binding},
        Message{'E', name + int32(0)}, Message{'C', 'P' + name}, Message{'S'}}) {
    bytes += message.bytes();
  }
  std::vector<db::Row> rows;
  db::Result result = exchange(bytes, [&](const Message& reply) {
    if (reply.type == 'D') rows.push_back(row_in(reply));
    if (reply.type == 'S' || reply.type == 'A') on_news_(reply);
  });
  result.row_count = rows.size();
  result.rows = std::move(rows);
  return result;
}

db::Result Backend::execute(std::size_t /*slot*/, const std::string& sql, db::Parameters parameters,
                            db::Fetch fetch) {
  return run(sql, parameters, fetch);
}

std::optional<Failure> Backend::check(const std::string& /*sql*/) {
  throw std::logic_error("a tool's connection checks no statement of ours");
}

db::Result Backend::bulk_load(const std::string& /*sql*/,
                              const std::function<bool(std::string&)>& /*next*/) {
  throw std::logic_error("a tool's connection loads no rows of ours");
}

void Backend::cancel() {
  std::array<char, 256> ignored{};
  PQcancel(canceller_.get(), ignored.data(), ignored.size());
}

}  // namespace headroom::postgres
