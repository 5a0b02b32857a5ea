#include "engines/postgres/session.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>
#include <libpq-fe.h>

#include "base/text.h"
#include "engines/postgres/async_reply.h"
#include "engines/postgres/plan_catcher.h"
#include "engines/postgres/pqxx_versions.h"

namespace headroom::postgres {
namespace {

using db::Fetch;
using db::Parameters;
using db::Result;

// The first line, without its severity. The lines after it can quote the user's data.
std::string headline(std::string_view message) {
  std::string_view line = message.substr(0, message.find('\n'));
  // libpqxx 7.10 puts the name of a prepared statement first.
  if (line.starts_with("Failure during '")) line.remove_prefix(line.find(':') + 2);
  for (const std::string_view severity : {"ERROR:", "FATAL:"}) {
    if (line.starts_with(severity)) line.remove_prefix(severity.size());
  }
  return on_one_line(line);
}

Result to_result(const pqxx::result& reply, Fetch fetch) {
  Result result;
  result.row_count = reply.empty() ? reply.affected_rows() : reply.size();
  if (fetch == Fetch::count) return result;
  for (pqxx::row::size_type column = 0; column < reply.columns(); ++column) {
    result.columns.emplace_back(reply.column_name(column));
  }
  for (const auto& source : reply) {
    db::Row& row = result.rows.emplace_back();
    row.reserve(source.size());
    for (const auto& field : source) {
      row.push_back(field.is_null() ? db::Value() : db::Value(std::string(field.c_str())));
    }
  }
  return result;
}

class PqxxSession final : public db::Session {
 public:
  PqxxSession(PGconn* raw, const db::SessionOptions& options)
      : raw_(raw),
        canceller_(PQgetCancel(raw), PQfreeCancel),
        connection_(adopt(raw)),
        // Scripts send their own BEGIN and COMMIT, so libpqxx must open no transaction.
        autocommit_(*connection_),
        prepares_(options.prepares),
        await_readable_(options.await_readable) {
    const auto receive = [](void* catcher, const PGresult* notice) {
      if (const char* message = PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY))
        static_cast<PlanCatcher*>(catcher)->note(message);
    };
    PQsetNoticeReceiver(raw_, receive, &catcher_);
  }

  Result execute(std::size_t slot, const std::string& sql, Parameters parameters,
                 Fetch fetch) override {
    if (!prepares_) return run(sql, parameters, fetch);
    if (std::optional<Failure> refusal = ensure_prepared(slot, sql))
      return {.failure = std::move(refusal)};
    const auto& values = pointers_to(parameters);
    if (!await_readable_)
      return attempt(fetch, [&] { return exec_prepared(autocommit_, names_[slot], values); });
    return await(fetch,
                 PQsendQueryPrepared(raw_, names_[slot].c_str(), static_cast<int>(values.size()),
                                     values.data(), nullptr, nullptr, 0));
  }

  void prepare(std::size_t slot, const std::string& sql) override {
    if (prepares_) ensure_prepared(slot, sql);
  }

  Result run(const std::string& sql, Parameters parameters, Fetch fetch) override {
    const auto& values = pointers_to(parameters);
    if (await_readable_) {
      return await(fetch, values.empty() ? PQsendQuery(raw_, sql.c_str())
                                         : PQsendQueryParams(
                                               raw_, sql.c_str(), static_cast<int>(values.size()),
                                               nullptr, values.data(), nullptr, nullptr, 0));
    }
    return attempt(fetch, [&] {
      return values.empty() ? autocommit_.exec(sql) : exec_params(autocommit_, sql, values);
    });
  }

  std::optional<Failure> check(const std::string& sql) override {
    return failure_in(RawResult(PQprepare(raw_, "", sql.c_str(), 0, nullptr), PQclear));
  }

  // Through libpq, because libpqxx writes the COPY statement itself and so drops its options.
  Result bulk_load(const std::string& sql, const std::function<bool(std::string&)>& next) override {
    const RawResult opened(PQexec(raw_, sql.c_str()), PQclear);
    if (PQresultStatus(opened.get()) != PGRES_COPY_IN) return {.failure = failure_in(opened)};
    std::string chunk;
    while (next(chunk) && PQputCopyData(raw_, chunk.data(), static_cast<int>(chunk.size())) == 1) {
    }
    PQputCopyEnd(raw_, nullptr);
    Result result{.failure = failure_in(RawResult(PQgetResult(raw_), PQclear))};
    while (const RawResult rest{PQgetResult(raw_), PQclear}) {
    }
    return result;
  }

  void allow_plans() override { catcher_.allow_plans(); }
  bool catch_plans(double least_ms) override { return catcher_.catch_plans(least_ms); }
  PlanNode caught_plan(const std::string& sql) override { return catcher_.caught_plan(sql); }

  void publish_counters() override {
    if (PQserverVersion(raw_) < 150000 || in_transaction()) return;
    run(fmt::format("SELECT {} pg_catalog.pg_stat_force_next_flush()", kOwnMark), {}, Fetch::count);
  }

  void cancel() override {
    std::array<char, 256> ignored{};
    PQcancel(canceller_.get(), ignored.data(), ignored.size());
  }

  bool in_transaction() const override {
    const PGTransactionStatusType status = PQtransactionStatus(raw_);
    return status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
  }

  bool broken() const override { return PQstatus(raw_) != CONNECTION_OK; }

 private:
  const std::vector<const char*>& pointers_to(Parameters parameters) {
    pointers_.clear();
    for (const db::Value& value : parameters) pointers_.push_back(value ? value->c_str() : nullptr);
    return pointers_;
  }

  std::optional<Failure> ensure_prepared(std::size_t slot, const std::string& sql) {
    if (slot >= names_.size()) names_.resize(slot + 1);
    if (!names_[slot].empty()) return std::nullopt;
    std::string name = fmt::format("s{}", slot);
    const Result result =
        await_readable_
            ? await(Fetch::count, PQsendPrepare(raw_, name.c_str(), sql.c_str(), 0, nullptr))
            : attempt(Fetch::count, [&] { return prepare_now(*connection_, name, sql); });
    if (result.ok()) names_[slot] = std::move(name);
    return result.failure;
  }

  Result await(Fetch fetch, int was_sent) {
    const RawResult reply =
        was_sent ? await_reply(raw_, await_readable_) : RawResult(nullptr, PQclear);
    if (std::optional<Failure> refusal = failure_in(reply)) return {.failure = std::move(refusal)};
    return postgres::to_result(reply.get(), fetch);
  }

  template <class Call>
  Result attempt(Fetch fetch, const Call& call) {
    if (broken()) return {.failure = failure("", "")};
    try {
      if constexpr (std::is_void_v<decltype(call())>) {
        call();
        return {};
      } else {
        return to_result(call(), fetch);
      }
    } catch (const pqxx::deadlock_detected& error) {  // in libpqxx 6, these two carry no SQLSTATE
      return {.failure = failure("40P01", error.what())};
    } catch (const pqxx::serialization_failure& error) {
      return {.failure = failure("40001", error.what())};
    } catch (const pqxx::sql_error& error) {
      return {.failure = failure(error.sqlstate(), error.what())};
    } catch (const std::exception& error) {
      return {.failure = failure("", error.what())};
    }
  }

  Failure failure(const std::string& code, std::string_view message) const {
    if (broken()) return {FailureKind::lost_connection, code, "the connection was lost"};
    return {kind_of(code), code, headline(message)};
  }

  std::optional<Failure> failure_in(const RawResult& result) const {
    if (result && PQresultStatus(result.get()) != PGRES_FATAL_ERROR) return std::nullopt;
    const char* code = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
    return failure(code ? code : "", PQerrorMessage(raw_));
  }

  PlanCatcher catcher_{*this};
  PGconn* raw_;  // owned by connection_
  std::unique_ptr<PGcancel, decltype(&PQfreeCancel)> canceller_;
  std::unique_ptr<PqxxConnection> connection_;
  pqxx::nontransaction autocommit_;
  bool prepares_;
  void (*await_readable_)(int);
  std::vector<std::string> names_;  // of the prepared statements, by slot
  std::vector<const char*> pointers_;
};

void add_options(Conninfo& conninfo, const db::SessionOptions& options) {
  add_session_settings(conninfo, options);
  if (options.connect_timeout) {
    const double seconds = std::ceil(to_seconds(*options.connect_timeout));
    conninfo["connect_timeout"] = fmt::format("{:.0f}", seconds);
  }
  conninfo.try_emplace("connect_timeout", "10");
  if (options.proxy_port) {
    // `host` stays, for the certificate check and the password file.
    conninfo["hostaddr"] = "127.0.0.1";
    conninfo["port"] = std::to_string(*options.proxy_port);
  }
}

db::Address address_of(const PGconn* raw) {
  const std::string host = PQhost(raw);
  const std::string port = *PQport(raw) ? PQport(raw) : "5432";
  return {host.starts_with('/') ? host + "/.s.PGSQL." + port : PQhostaddr(raw), std::stoi(port)};
}

}  // namespace

void add_session_settings(Conninfo& conninfo, const db::SessionOptions& options) {
  const auto add_limit = [&](std::string_view setting, std::optional<Duration> limit) {
    if (!limit) return;
    conninfo["options"] += fmt::format(" -c {}={:.0f}", setting, std::ceil(to_ms(*limit)));
  };
  add_limit("statement_timeout", options.statement_timeout);
  add_limit("lock_timeout", options.lock_timeout);
  conninfo.try_emplace("fallback_application_name", "headroom");
  conninfo.try_emplace("client_encoding", "UTF8");
}

FailureKind kind_of(std::string_view code) {
  if (code == "57014" || code == "25P04") return FailureKind::timeout;
  if (code == "55P03") return FailureKind::lock_timeout;
  if (code == "40P01") return FailureKind::deadlock;
  if (code == "40001") return FailureKind::serialization;
  if (code.starts_with("57P0")) return FailureKind::lost_connection;
  return FailureKind::other;
}

db::Connected connect(Conninfo conninfo, const db::SessionOptions& options, db::Address* reached,
                      std::string* password) {
  add_options(conninfo, options);
  PGconn* raw = PQconnectdb(to_string(conninfo).c_str());
  if (PQstatus(raw) != CONNECTION_OK) {
    const std::string message = headline(PQerrorMessage(raw));
    PQfinish(raw);
    const bool timed_out = message.ends_with("timeout expired");
    const auto kind = timed_out ? FailureKind::connect_timeout : FailureKind::lost_connection;
    return {.failure = Failure{kind, "", message}};
  }
  if (reached) *reached = address_of(raw);
  if (password) *password = PQpass(raw);
  return {.session = std::make_unique<PqxxSession>(raw, options)};
}

}  // namespace headroom::postgres
