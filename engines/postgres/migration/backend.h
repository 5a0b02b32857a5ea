#pragma once

#include <functional>
#include <memory>
#include <string>

#include "db/session.h"
#include "engines/postgres/conninfo.h"
#include "engines/postgres/migration/wire.h"

struct pg_conn;
struct pg_cancel;

namespace headroom::postgres {

// The server's end of one of a tool's connections. libpq logs in, and from then on we speak the
// protocol ourselves. As a Session it runs our own statements between the tool's, without
// disturbing the tool's unnamed statement or portal.
class Backend final : public db::Session {
 public:
  using OnReply = std::function<void(const Message&)>;

  // `on_news` hears what the server says unasked during our own statements. Throws MeasureError.
  Backend(Conninfo conninfo, const std::stop_token& stop, OnReply on_news);

  // The ParameterStatus messages that a client expects after logging in.
  std::string parameters() const;
  char status() const { return status_; }  // as in ReadyForQuery

  // Sends messages that end in a Query or a Sync. Hands on each reply but errors and the last.
  db::Result exchange(std::string_view bytes, const OnReply& on_reply);
  // For the rows of a COPY, during an exchange.
  void write(std::string_view bytes) { wire_.write(bytes); }
  // The server's own message for it, where it was the last failure.
  Message error_for(const Failure& failure) const;

  db::Result execute(std::size_t slot, const std::string& sql, db::Parameters parameters,
                     db::Fetch fetch) override;
  db::Result run(const std::string& sql, db::Parameters parameters, db::Fetch fetch) override;
  std::optional<Failure> check(const std::string& sql) override;
  db::Result bulk_load(const std::string& sql,
                       const std::function<bool(std::string&)>& next) override;
  void publish_counters() override {}  // the server does that when the tool disconnects
  void cancel() override;
  bool in_transaction() const override { return status_ != 'I'; }
  bool broken() const override { return broken_; }

 private:
  std::shared_ptr<pg_conn> connection_;
  std::shared_ptr<pg_cancel> canceller_;
  Wire wire_;
  OnReply on_news_;
  Message last_error_;
  char status_ = 'I';
  bool broken_ = false;
};

}  // namespace headroom::postgres
