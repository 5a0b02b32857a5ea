#include "trials/gate/migration/runner.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include <fmt/core.h>

#include "base/error.h"
#include "db/migration.h"
#include "db/require.h"
#include "loadgen/sleep.h"
#include "sql/files/rights.h"
#include "sql/message.h"
#include "sql/tokens.h"
#include "trials/gate/migration/revisions.h"

namespace headroom::gate {
namespace {

using namespace std::chrono_literals;
using Ending = Applied::Ending;

// A role belongs to the server, so it is still there when the next copy is migrated.
bool changes_roles(const std::string& sql, Dialect dialect) {
  const std::vector<Token> tokens = scan(sql, dialect);
  return token_at(tokens, 0).is_any({"create", "drop"}) &&
         token_at(tokens, 1).is_any({"role", "user", "group", "login"}) &&
         !token_at(tokens, 2).is("mapping");
}

// A tool cannot be kept from making its role again, so the one of the earlier run makes way.
void make_way_for_role(db::Database& database, const std::string& sql, Dialect dialect) {
  static std::atomic<int> made_way = 0;
  const std::vector<Token> tokens = scan(sql, dialect);
  if (!changes_roles(sql, dialect) || !tokens.front().is("create")) return;
  db::open_session(database)->run(fmt::format("ALTER ROLE {} RENAME TO headroom_earlier_{}",
                                              token_at(tokens, 2).text, ++made_way),
                                  {}, db::Fetch::count);
}

db::Result refusal(std::string message) {
  return {.failure = Failure{FailureKind::other, "57014", std::move(message)}};
}

class MigrationRunner {
 public:
  MigrationRunner(db::Database& database, const RunOptions& options, std::stop_token stop)
      : database_(database),
        options_(options),
        probes_(database.migration_probes()),
        roles_(database.roles()),
        stop_(std::move(stop)),
        watchdog_([this](const std::stop_token& done) { watch(done); }) {}

  Applied run(const Migration& migration) && {
    dialect_ = migration.dialect;
    try {
      migration.command.empty() ? run_files(migration) : run_tool(migration);
    } catch (const MeasureError&) {
      if (ending_ == Ending::done && !stop_.stop_requested()) throw;  // else our own cancel
    }
    watchdog_ = {};
    if (stop_.stop_requested()) throw Interrupted();
    if (ending_ != Ending::done) {
      if (applied_.steps.empty()) throw MeasureError(no_statement("was stopped at its time limit"));
      applied_.ending = ending_;
      applied_.stopped_at = applied_.steps.size() - 1;
    }
    if (!migration.command.empty()) name_revisions(applied_.steps);
    if (options_.traces && probes_ && probes_->traces()) applied_.tracer = probes_;
    return std::move(applied_);
  }

 private:
  void watch(const std::stop_token& done) {
    const auto deadline = Clock::now() + options_.limit;
    while (loadgen::sleep_for(20ms, done)) {
      if (ending_ == Ending::done && Clock::now() > deadline) ending_ = Ending::hung;
      if (ending_ == Ending::done && options_.gives_up()) ending_ = Ending::given_up;
      if (ending_ == Ending::done && !stop_.stop_requested()) continue;
      // Again and again, since a cancel that arrives between two statements is lost.
      const std::lock_guard lock(running_mutex_);
      if (running_) running_->cancel();
      abort_.request_stop();
    }
  }

  void set_running(db::Session* session) {
    const std::lock_guard lock(running_mutex_);
    running_ = session;
  }

  db::Result take_step(db::Session& session, MigrationStep fresh, const db::Send& send) {
    if (abort_.stop_requested()) return refusal("Headroom has stopped the migration");
    int& transaction = transactions_[&session];
    if (answered_ && fresh.file.empty())
      applied_.steps.back().tool_ms = to_ms(Clock::now() - *answered_);
    if (!session.in_transaction()) {
      transaction = ++transactions_begun_;
      options_.before_transaction(transaction);
    }
    const Rights rights = rights_in(fresh.sql, dialect_);
    if (roles_ && options_.is_first && (rights == Rights::grants || rights == Rights::names_roles))
      roles_->create_missing(session, fresh.sql);
    fresh.transaction = transaction;
    fresh.dialect = dialect_;
    MigrationStep& step = applied_.steps.emplace_back(std::move(fresh));
    Span& span = applied_.spans.emplace_back(Span{Clock::now(), Clock::now()});
    const db::Send timed = [&] {
      span.start = Clock::now();
      db::Result result = send();
      span.end = Clock::now();
      return result;
    };
    set_running(&session);
    const std::shared_ptr<void> on_leaving(nullptr, [this](void*) { set_running(nullptr); });
    db::Result result = options_.traces && probes_ ? probes_->trace(session, timed, step) : timed();
    step.ms = to_ms(span.end - span.start);
    step.failure = result.failure;
    if (step.failure) step.failure->message = shown_error(*step.failure);
    if (options_.stop_after == applied_.steps.size() - 1) {
      if (session.in_transaction()) session.run("COMMIT", {}, db::Fetch::count);
      abort_.request_stop();
    } else if (result.ok() && !session.in_transaction()) {
      options_.after_commit(applied_.steps.size());
    }
    answered_ = Clock::now();
    return result;
  }

  db::Result send(db::Session& session, const MigrationStatement& statement) const {
    if (!options_.is_first && changes_roles(statement.sql, dialect_)) return {};
    if (rights_in(statement.sql, dialect_) >= (roles_ ? Rights::elsewhere : Rights::grants))
      return {};
    if (!statement.copy_data) return session.run(statement.sql, {}, db::Fetch::count);
    return session.bulk_load(statement.sql, [&, is_sent = false](std::string& chunk) mutable {
      chunk = is_sent ? "" : *statement.copy_data;
      return !std::exchange(is_sent, true);
    });
  }

  void run_files(const Migration& migration) {
    const auto session = db::open_session(database_);
    for (const MigrationStatement& statement : migration.statements) {
      const db::Result result = take_step(*session, {statement.file, statement.line, statement.sql},
                                          [&] { return send(*session, statement); });
      if (abort_.stop_requested()) return;
      if (session->broken()) {
        throw MeasureError(
            fmt::format("{}:{}: the connection was lost", statement.file, statement.line));
      }
      if (!result.ok()) return reject(applied_.steps.size() - 1);
    }
    if (session->in_transaction()) return reject_open_transaction();
    session->publish_counters();
  }

  void reject(std::size_t step) {
    applied_.ending = Ending::rejected;
    applied_.stopped_at = step;
  }

  void reject_open_transaction() {
    const auto begin = std::ranges::find(applied_.steps, applied_.steps.back().transaction,
                                         &MigrationStep::transaction);
    begin->failure = {.message = "this transaction is never committed, so its changes are lost"};
    reject(begin - applied_.steps.begin());
  }

  db::Result hear(db::Session& session, const std::string& sql, const db::Send& send,
                  bool confined) {
    const std::lock_guard lock(steps_mutex_);
    const int place = static_cast<int>(applied_.steps.size()) + 1;
    try {
      refuse_reach({"--migrate-with", place, sql}, dialect_, confined);
      if (!options_.is_first) make_way_for_role(database_, sql, dialect_);
    } catch (const InputError& error) {
      refused_ = error.what();
      abort_.request_stop();
    }
    return take_step(session, {.line = place, .sql = sql}, send);
  }

  std::string no_statement(std::string_view how) const {
    return fmt::format(
        "the command of --migrate-with {}, and had sent no statement to the copy. It must connect "
        "to $DATABASE_URL, or follow the PG* variables.{}",
        how, what_it_printed());
  }

  std::string what_it_printed() const {
    if (!shows_literals()) return " --show-literals shows what it printed.";
    return applied_.tool_output.empty() ? "" : " It printed:\n" + applied_.tool_output;
  }

  void run_tool(const Migration& migration) {
    const db::ToolListener listener{
        [&](db::Session& session, const std::string& sql, const db::Send& send) {
          return hear(session, sql, send, migration.confined);
        }};
    const db::Tool tool{migration.command, migration.url_variables, migration.is_isolated};
    const auto started = Clock::now();
    const std::optional<db::ToolOutcome> outcome =
        probes_ ? probes_->run_tool(tool, listener, abort_.get_token()) : std::nullopt;
    if (!outcome)
      throw InputError("--migrate-with needs PostgreSQL. Give the SQL with --migration.");
    if (!refused_.empty()) throw InputError(refused_);
    // Free text cannot be masked.
    if (shows_literals()) applied_.tool_output = outcome->output;
    if (abort_.stop_requested()) return;
    if (applied_.steps.empty()) {
      throw MeasureError(no_statement(outcome->succeeded ? "ended" : "failed"));
    }
    applied_.tool_ms = to_ms(applied_.spans.front().start - started +
                             (Clock::now() - answered_.value_or(started)));
    if (!outcome->succeeded) reject(last_refusal());
  }

  // Tools provoke errors to see what exists. Only one after which the tool gave up is a rejection.
  std::size_t last_refusal() const {
    constexpr std::size_t kTidyingUp = 20;  // statements
    const std::vector<MigrationStep>& steps = applied_.steps;
    for (std::size_t at = steps.size(); at-- > 0 && steps.size() - at <= kTidyingUp;) {
      const bool follows_from_earlier = steps[at].failure && steps[at].failure->code == "25P02";
      if (steps[at].failure && !follows_from_earlier) return at;
    }
    throw MeasureError("the command of --migrate-with failed, though the server refused nothing." +
                       what_it_printed());
  }

  db::Database& database_;
  Dialect dialect_{};
  const RunOptions& options_;
  std::shared_ptr<db::MigrationProbes> probes_;
  std::unique_ptr<db::Roles> roles_;
  std::optional<Clock::time_point> answered_;  // the last statement
  std::stop_token stop_;
  std::stop_source abort_;
  std::atomic<Ending> ending_ = Ending::done;  // as the watchdog decided

  std::mutex steps_mutex_;
  Applied applied_;
  std::map<const db::Session*, int> transactions_;
  int transactions_begun_ = 0;
  std::string refused_;

  std::mutex running_mutex_;
  db::Session* running_ = nullptr;
  std::jthread watchdog_;
};

}  // namespace

Applied run_migration(db::Database& database, const Migration& migration, const RunOptions& options,
                      const std::stop_token& stop) {
  return MigrationRunner(database, options, stop).run(migration);
}

}  // namespace headroom::gate
