#include "loadgen/capture/client.h"

#include <cmath>
#include <filesystem>

#include <fmt/core.h>

#include "base/scanning.h"
#include "base/text.h"
#include "db/require.h"
#include "loadgen/replay/rewriting.h"
#include "sql/kinds.h"
#include "sql/mask.h"

namespace headroom::capture {

KindInRun::KindInRun(const PreparedCapture& prepared, std::size_t kind, const loadgen::Stage& stage)
    : script(prepared.scripts[kind]),
      operation(stage.meter.add_operation(prepared.load.capture->load.kinds[kind].name)) {
  const std::string file = std::filesystem::path(script.path).filename();
  for (const ScriptStatement& source : script.statements) {
    const std::string key = class_key(source.sql, Dialect::postgres);
    std::string sql = source.sql;
    for (const Rewrite& rewrite : stage.plan.adjustments.rewrites) {
      if (rewrite.of_a_call && class_key(rewrite.before, Dialect::postgres) == key)
        sql = (*rewrite.of_a_call)(sql).value_or(sql);
    }
    const auto is_same_each_time = [&](const ScriptStatement::Inlined& one) {
      return script.is_named[one.variable];
    };
    Statement& statement = statements.emplace_back(Statement{
        .wording = Wording(source, sql),
        .writes = loadgen::writes_of(sql),
        .is_prepared = source.prepared && std::ranges::all_of(source.inlined, is_same_each_time),
        .as_text = prepared.as_text.contains(&source),
        .sets_timeout = contains(lower_case(sql), "_timeout")});
    writes |= statement.writes == loadgen::Writes::rows;
    if (source.aside) continue;
    statement.id =
        stage.meter.add_statement(operation, fmt::format("{}:{}", file, source.line), sql);
    const auto captured = prepared.captured.find(key);
    if (is_control(scan(sql, Dialect::postgres))) continue;
    stage.meter.expect(
        statement.id, sql,
        LoggedCalls{.max_ms = captured == prepared.captured.end() ? std::nullopt
                                                                  : captured->second->longest_ms,
                    .gives_weight = false});
  }
}

void Refiller::note(const Command& refill, std::size_t rows_claimed) {
  constexpr double kBatch = 20;
  const Refill* how = supply_.refill(refill);
  if (!how) return;
  const std::lock_guard lock(mutex_);
  double& owed = owed_[&refill];
  owed += refill.option("share", 1) * static_cast<double>(rows_claimed);
  if (owed <= 0) return;
  if (!session_ || session_->broken())
    session_ = database_.connect({.statement_timeout = std::chrono::seconds(1)}).session;
  if (!session_) return;
  // Ahead of the need, so that even a small backlog lasts.
  const double rows = std::ceil(owed) + kBatch;
  owed -= rows;
  session_->run("SET /* headroom */ synchronous_commit = off", {}, db::Fetch::count);
  session_->run(how->sql, db::Row{how->like, fmt::format("{:.0f}", rows)}, db::Fetch::count);
}

CaptureClient::CaptureClient(Shared& shared, std::uint64_t seed)
    : shared_(shared),
      caller_(shared.stage.database,
              {shared.stage.session, shared.prepared.load.connect_delay, seed}, shared.stage.meter,
              shared.retries),
      random_(static_cast<std::uint32_t>(seed * 2654435761U)) {}

loadgen::Ending CaptureClient::run(const Dispatcher::Start& start, Dispatcher& dispatcher) {
  kind_ = &shared_.kinds[start.kind];
  pass_of_kind_ = kind_->passes++;
  pass_ = ++shared_.passes;
  ++caller_.recorder().operation(kind_->operation).scheduled;
  std::optional<Pass> pass;
  const loadgen::Ending ending =
      caller_.perform({.operation = kind_->operation, .due = start.due}, [&](int /*retry*/) {
        for (const std::string& sql : is_set_up_ ? std::vector<std::string>()
                                                 : shared_.prepared.load.capture->load.on_connect)
          caller_.send_aside(sql + " /* headroom */");
        pass.emplace(kind_->script, *shared_.prepared.supply, shared_.board, random_, kind_->writes)
            .run(*this, start.rows);
        // The log ended, or a statement that no script holds ended it.
        if (!caller_.failed() && caller_.in_transaction())
          caller_.send_aside("COMMIT /* headroom */");
        is_set_up_ = !caller_.failed();  // a failure may have cost the session
      });
  if (ending != loadgen::Ending::ok) return ending;
  for (auto& [put, rows] : pass->puts) {
    if (dispatcher.follow(start, put->name, rows)) continue;
    for (Item& row : rows) shared_.board.put(put->name, std::move(row));
  }
  for (const auto& [refill, keys] : pass->refills) shared_.refiller.note(*refill, keys.size());
  return ending;
}

std::optional<db::Result> CaptureClient::send(std::size_t number,
                                              const std::vector<db::Row>& values) {
  const ScriptStatement& source = kind_->script.statements[number];
  const KindInRun::Statement& statement = kind_->statements[number];
  // A fraction comes due at even distances, and in the first pass.
  const auto due_by = [&](std::uint64_t passes) {
    return std::ceil(source.repeat * static_cast<double>(passes) - 1e-9);
  };
  const auto times = static_cast<int>(due_by(pass_of_kind_ + 1) - due_by(pass_of_kind_));
  db::Result result;
  if (times == 0) return result;
  std::string sql = statement.wording.text(values);
  db::Row parameters = statement.wording.parameters(values);
  if (statement.as_text || source.aside)
    sql = loadgen::with_parameters_inlined(sql, std::exchange(parameters, {}));
  if (statement.sets_timeout)
    sql = loadgen::with_timeouts_adjusted(sql, shared_.stage.plan.adjustments).value_or(sql);
  if (source.aside) {
    caller_.send_aside(sql.insert(std::min(sql.find(' '), sql.size()), " /* headroom */"));
    return result;
  }
  const bool has_slot = statement.is_prepared && !statement.as_text;
  for (int n = 0; n < times; ++n) {
    result = caller_.send({statement.id, sql, parameters,
                           has_slot ? std::optional(statement.id) : std::nullopt, statement.writes,
                           source.gives_result ? db::Fetch::rows : db::Fetch::count});
    if (!result.ok()) return std::nullopt;
  }
  if (result.row_count > 0 && (source.gives_result || statement.writes == loadgen::Writes::rows))
    dry_watch_.note_rows(statement.id, pass_);
  return result;
}

bool CaptureClient::sleep(double ms) {
  if (shared_.stage.plan.skips_idle_time || caller_.sleep_until(Clock::now() + from_ms(ms)))
    return true;
  caller_.fail({});
  return false;
}

}  // namespace headroom::capture
