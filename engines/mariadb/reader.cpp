#include "engines/mariadb/reader.h"

#include <fmt/core.h>

#include "engines/mariadb/session.h"
#include "model/embedded.h"
#include "model/error.h"
#include "model/text.h"

namespace headroom::mariadb {

const EmbeddedFiles& probe_files();

std::string query(std::string_view name) {
  std::string_view sql = probe_files().at(fmt::format("sql/{}.sql", name));
  while (sql.starts_with("--")) sql.remove_prefix(sql.find('\n') + 1);
  return std::string(sql);
}

namespace {

Rows rows_of(db::Result result, std::string_view what) {
  if (result.ok()) return std::move(result.rows);
  throw MeasureError(fmt::format("the server refused {}: {}", what, result.failure->message));
}

}  // namespace

Reader::Reader(odbc::ConnectionString target, const db::SessionOptions& options,
               std::vector<std::string> set_up)
    : target_(std::move(target)), options_(options), set_up_(std::move(set_up)) {}

db::Session& Reader::session() {
  if (session_ && !session_->broken()) return *session_;
  session_.reset();
  auto session = std::make_unique<Session>(target_, options_);
  const Session& opened = *session;
  db::Connected connected = Session::connect(std::move(session));
  if (connected.failure) throw MeasureError("could not connect: " + connected.failure->message);
  driver_ = opened.driver_name();
  for (const std::string& sql : set_up_)
    rows_of(connected.session->run(sql, {}, db::Fetch::count), sql);
  session_ = std::move(connected.session);
  return *session_;
}

std::string Reader::driver() {
  session();
  return driver_;
}

void Reader::abandon() { [[maybe_unused]] const db::Session* inherited = session_.release(); }

// A restart leaves the session broken without its knowing.
db::Result Reader::send(const std::string& sql, db::Parameters parameters) {
  const bool was_open = session_ != nullptr;
  db::Result result = session().run(sql, parameters, db::Fetch::rows);
  return was_open && session_->broken() ? session().run(sql, parameters, db::Fetch::rows) : result;
}

Rows Reader::ask(std::string_view name, std::initializer_list<db::Value> parameters) {
  return rows_of(send(query(name), parameters), fmt::format("our query for {}", name));
}

std::optional<Rows> Reader::try_ask(std::string_view name) {
  db::Result result = send(query(name), {});
  if (!result.ok() && !session_->broken()) return std::nullopt;
  return rows_of(std::move(result), name);
}

Rows Reader::run(const std::string& sql) {
  return rows_of(send(sql, {}), shortened(on_one_line(sql), 60));
}

}  // namespace headroom::mariadb
