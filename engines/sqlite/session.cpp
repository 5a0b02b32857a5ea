#include "engines/sqlite/session.h"

#include <cctype>

#include <fmt/core.h>
#include <sqlite3.h>

#include "base/text.h"
#include "engines/odbc/session.h"
#include "engines/sqlite/hooks.h"
#include "engines/sqlite/statement_text.h"
#include "sql/mask.h"

namespace headroom::sqlite {
namespace {

using db::Fetch;
using db::Parameters;
using db::Result;

FailureKind kind_of(const odbc::Diagnostic& error) {
  if (error.native == SQLITE_BUSY) return FailureKind::lock_timeout;
  return error.native == SQLITE_INTERRUPT ? FailureKind::timeout : FailureKind::other;
}

constexpr odbc::Behaviour kBehaviour{.dialect = Dialect::sqlite, .kind_of = kind_of};

std::optional<Duration> lock_limit_of(const db::SessionOptions& options) {
  return options.lock_timeout == Duration(0) ? std::nullopt : options.lock_timeout;
}

odbc::ConnectionString target_of(const Opening& opening) {
  return odbc::ConnectionString()
      .set(odbc::kDriver, opening.driver)
      .set(odbc::kDatabase, uri_of(opening.file, opening.mode))
      // The least that it takes: our own handler does the waiting.
      .set({"Timeout"}, "1")
      .set({"ShortNames"}, "1")
      .set({"NoWCHAR"}, "1");
}

class SqliteSession final : public odbc::Session {
 public:
  SqliteSession(const Opening& opening, const db::SessionOptions& options)
      : Session(kBehaviour, options),
        ledger_(opening.ledger),
        counts_statements_(opening.counts_statements),
        hooks_(lock_limit_of(options)) {}

  ~SqliteSession() override {
    if (has_joined_) ledger_->leave(hooks_.presence());
    hooks_.detach();
  }

  std::optional<Failure> start(const Opening& opening) {
    std::optional<Failure> failure;
    const bool is_attached = hooks_.attach([&] { return !(failure = open(target_of(opening))); });
    if (failure) return failure;
    if (!is_attached) {
      return Failure{.message =
                         "this ODBC driver has a SQLite of its own, whose work we cannot "
                         "count. Use the one in the package libsqliteodbc."};
    }
    for (const auto& [name, value] : opening.pragmas) {
      Result result = run(fmt::format("PRAGMA {} = {}", name, value), {}, Fetch::count);
      if (!result.ok()) return std::move(result.failure);
    }
    Result page = run("PRAGMA page_size", {}, Fetch::rows);
    if (!page.ok()) return std::move(page.failure);
    page_bytes_ = std::stod(page.rows.at(0).at(0).value());
    if (ledger_) ledger_->join(hooks_.presence());
    has_joined_ = ledger_ != nullptr;
    return std::nullopt;
  }

  Result execute(std::size_t slot, const std::string& sql, Parameters parameters,
                 Fetch fetch) override {
    Slot& known = slot_for(slot, sql);
    const auto send = [&] { return Session::execute(known.number, known.sql, parameters, fetch); };
    return counted(sql, known.class_key, [&] {
      Result result = send();
      if (result.ok() || !result.failure->message.starts_with("broken result set")) return result;
      // It did run, but a * has gained or lost a column since the driver prepared it.
      known.number = slots_used_++;
      return hooks_.rows_changed() > 0 ? Result() : send();
    });
  }

  void prepare(std::size_t slot, const std::string& sql) override {
    const Slot& known = slot_for(slot, sql);
    counted(sql, "", [&] {
      Session::prepare(known.number, known.sql);
      return Result();
    });
  }

  Result execute_many(const std::string& sql, std::span<const db::Row> rows) override {
    return counted(sql, class_key(sql, Dialect::sqlite),
                   [&] { return Session::execute_many(sql, rows); });
  }

  Result run(const std::string& sql, Parameters parameters, Fetch fetch) override {
    Result result;
    for (const std::string& one : split_statements(sql)) {
      const bool returns_rows = lower_case(one).find("returning") != std::string::npos;
      result = counted(one, counts_statements_ ? class_key(one, Dialect::sqlite) : "", [&] {
        return Session::run(returns_rows ? disguised_as_query(one) : one, parameters, fetch);
      });
      if (!result.ok()) break;
    }
    return result;
  }

  // The driver would not look at a statement that is no query.
  std::optional<Failure> check(const std::string& sql) override {
    const std::string verb = first_word(sql);
    // A pragma takes effect when it is prepared.
    if (verb.empty() || verb == "pragma") return std::nullopt;
    const std::string explained = verb == "explain" ? sql : "EXPLAIN " + sql;
    return counted(sql, "", [&] { return Result{.failure = Session::check(explained)}; }).failure;
  }

  bool in_transaction() const override { return !broken() && hooks_.in_transaction(); }
  bool broken() const override { return ledger_ && ledger_->is_dropped(); }

 private:
  struct Slot {
    std::size_t number = 0;  // in the ODBC session
    std::string sql;
    std::string class_key;
  };

  // SQLCancel frees the statement's rows while its own thread may be filling them.
  void interrupt() override { hooks_.stop_statement(); }

  Slot& slot_for(std::size_t slot, const std::string& sql) {
    if (slot >= slots_.size()) slots_.resize(slot + 1);
    if (!slots_[slot])
      slots_[slot] = Slot{slots_used_++, disguised_as_query(sql), class_key(sql, Dialect::sqlite)};
    return *slots_[slot];
  }

  template <class Send>
  Result counted(const std::string& sql, const std::string& key, const Send& send) {
    if (broken()) return {.failure = Failure{FailureKind::lost_connection, "", "the file is gone"}};
    if (has_joined_) ledger_->begin_statement(hooks_.presence(), sql);
    hooks_.begin_statement();
    Result result = send();
    if (result.ok() && result.row_count == 0) result.row_count = hooks_.rows_changed();
    if (!result.ok()) explain(*result.failure);
    Entry entry = hooks_.end_statement(result.ok());
    if (result.ok() && counts_statements_) entry.class_key = key;
    entry.work.rows = static_cast<double>(result.row_count);
    entry.work.wal_bytes = entry.pages_written * page_bytes_;
    if (has_joined_) ledger_->end_statement(hooks_.presence(), entry);
    return result;
  }

  void explain(Failure& failure) const {
    const std::string number = fmt::format(" ({})", failure.native_code);
    if (failure.message.ends_with(number))
      failure.message.resize(failure.message.size() - number.size());
    // A transaction that has read cannot wait to write: its snapshot is stale, or soon will be.
    if (failure.kind == FailureKind::lock_timeout && !hooks_.gave_up_on_lock())
      failure.kind = FailureKind::serialization;
  }

  std::shared_ptr<Ledger> ledger_;
  bool counts_statements_;
  bool has_joined_ = false;
  Hooks hooks_;
  double page_bytes_ = 0;
  std::vector<std::optional<Slot>> slots_;
  std::size_t slots_used_ = 0;
};

}  // namespace

std::string uri_of(const std::filesystem::path& file, Opening::Mode mode) {
  std::string uri = "file://";
  for (const char letter : std::filesystem::absolute(file).string()) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = std::isalnum(byte) != 0 || letter == '/' || letter == '.';
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  if (mode == Opening::Mode::write) return uri;
  return uri + (mode == Opening::Mode::read ? "?mode=ro" : "?mode=ro&immutable=1");
}

db::Connected connect(const Opening& opening, const db::SessionOptions& options) {
  auto session = std::make_unique<SqliteSession>(opening, options);
  if (std::optional<Failure> failure = session->start(opening))
    return {.failure = std::move(failure)};
  return {.session = std::move(session)};
}

}  // namespace headroom::sqlite
