#include "loadgen/script_client.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "db/require.h"
#include "sql/idiom.h"
#include "sql/kinds.h"
#include "sql/message.h"

namespace headroom::loadgen {
namespace {

std::string replacement_for(const ScriptStatement& statement, const Adjustments& adjustments,
                            Dialect dialect) {
  using Sets = ScriptStatement::Sets;
  if (statement.sets == Sets::nothing) return "";
  const bool is_lock = statement.sets == Sets::lock_timeout;
  const auto limit = is_lock ? adjustments.lock_timeout : adjustments.statement_timeout;
  if (!limit) return "";
  return idiom_of(dialect).set_timeout({is_lock, statement.sets_local, *limit});
}

// After one of these, later statements may name what only a real pass would have made or found.
bool changes_names(const ScriptStatement& statement) {
  const std::string text = lower_case(trimmed(statement.text));
  for (const char* verb : {"create", "alter", "prepare", "declare", "do"}) {
    if (text.starts_with(verb)) return true;
  }
  return text.find("search_path") != std::string::npos ||
         text.find("into temp") != std::string::npos;
}

}  // namespace

void check_script(CheckedScript& checked, db::Session& session) {
  const std::vector<ScriptStatement>& statements = checked.script.statements();
  bool names_known = true;
  for (std::size_t n = 0; n < statements.size(); ++n) {
    const ScriptStatement& statement = statements[n];
    const auto failure = statement.preparable ? session.check(statement.sql) : std::nullopt;
    const bool could_be_known =
        std::exchange(names_known, names_known && !changes_names(statement));
    if (!failure) continue;
    if (session.broken()) throw MeasureError("could not check the scripts: " + failure->message);
    const bool has_parameters = statement.sql != statement.text;
    const bool lacks_table = failure->code == "42P01" || failure->code == "42S02";
    const bool is_about_names = lacks_table || failure->code == "42S22" ||
                                failure->code == "42703" || failure->code == "3F000";
    const bool is_at_parameter = failure->message.find("\"$") != std::string::npos;
    const bool is_syntax = failure->code == "42601" && !is_at_parameter;
    if (is_syntax || (could_be_known && (is_about_names || !has_parameters))) {
      throw InputError(fmt::format(
          "{}:{}: {}{}", checked.script.path(), statement.line, shown_error(*failure),
          lacks_table ? ". The load runs in a new database, which has only what --setup creates."
                      : ""));
    }
    checked.as_text[n] = true;
  }
}

void rewrite_script(CheckedScript& checked, const Stage& stage) {
  if (stage.plan.adjustments.rewrites.empty()) return;
  const Script old = checked.script;
  const std::string text = edited(old.text(), edits_of(stage.plan.adjustments.rewrites));
  if (text == old.text()) return;
  checked.script = parse_script(text, old.path(), old.dialect());
  checked.as_text.assign(checked.script.statements().size(), false);
  check_script(checked, *db::open_session(stage.database));
}

ScriptInRun::ScriptInRun(const CheckedScript& checked, const Stage& stage, Protocol protocol,
                         bool background)
    : script(&checked.script),
      operation(stage.meter.add_operation(checked.name, background)),
      prepared(protocol == Protocol::prepared) {
  const std::string file = std::filesystem::path(script->path()).filename();
  for (std::size_t n = 0; n < script->statements().size(); ++n) {
    const ScriptStatement& source = script->statements()[n];
    statements.push_back(
        {.id = stage.meter.add_statement(operation, fmt::format("{}:{}", file, source.line),
                                         source.preparable ? source.sql : ""),
         .writes = writes_of(source.text),
         .as_text = protocol == Protocol::simple || checked.as_text[n],
         .replacement = replacement_for(source, stage.plan.adjustments, script->dialect())});
  }
}

void ScriptInRun::expect_statements(Meter& meter) const {
  for (std::size_t n = 0; n < statements.size(); ++n) {
    const std::string& sql = script->statements()[n].sql;
    if (!is_control(scan(sql, script->dialect()))) meter.expect(statements[n].id, sql);
  }
}

SqlBySlot ScriptInRun::prepared_statements() const {
  SqlBySlot all;
  for (std::size_t n = 0; prepared && n < statements.size(); ++n) {
    const ScriptStatement& source = script->statements()[n];
    // What follows may mean other tables once this has run.
    if (changes_names(source)) break;
    if (source.preparable && !statements[n].as_text) all[statements[n].id] = source.sql;
  }
  return all;
}

void DryWatch::note_rows(std::size_t statement, std::uint64_t pass) {
  if (statement >= yields_.size()) yields_.resize(statement + 1);
  yields_[statement] = {yields_[statement].calls + 1, pass};
}

void DryWatch::merge(const DryWatch& other) {
  yields_.resize(std::max(yields_.size(), other.yields_.size()));
  for (std::size_t id = 0; id < other.yields_.size(); ++id) {
    yields_[id].calls += other.yields_[id].calls;
    yields_[id].last_pass = std::max(yields_[id].last_pass, other.yields_[id].last_pass);
  }
}

std::optional<std::uint64_t> DryWatch::dry_after(std::uint64_t passes) const {
  // Too many to be chance, or the passes that other clients had under way.
  constexpr double kMissedCalls = 200;
  constexpr double kSteadyShare = 0.05;
  // A sweep that clears what the set-up left, and then finds nothing, is working as it should.
  constexpr std::uint64_t kSteadyCalls = 25;
  std::optional<std::uint64_t> earliest;
  for (const Yield& yield : yields_) {
    const double share = ratio(yield.calls, yield.last_pass);
    const double missed = share * static_cast<double>(passes - yield.last_pass);
    if (yield.calls < kSteadyCalls || share < kSteadyShare || missed < kMissedCalls) continue;
    earliest = std::min(earliest.value_or(passes), yield.last_pass);
  }
  return earliest;
}

ScriptClient::ScriptClient(const Stage& stage, const CallerOptions& options, Retries& retries,
                           int client_id, const Defines& defines)
    : caller_(stage.database, options, stage.meter, retries),
      interpreter_(client_id, stage.seed, defines),
      background_(options.background),
      skips_sleeps_(stage.plan.runs_everything && stage.plan.skips_idle_time) {}

Ending ScriptClient::run_pass(const ScriptInRun& script, Clock::time_point due, bool own_connection,
                              std::uint64_t pass) {
  ++caller_.recorder().operation(script.operation).scheduled;
  interpreter_.start(*script.script);
  const Call call{.operation = script.operation, .due = due, .own_connection = own_connection};
  return caller_.perform(call, [&](int retry) {
    if (retry > 0) interpreter_.restart();
    interpret(script, pass);
  });
}

void ScriptClient::interpret(const ScriptInRun& script, std::uint64_t pass) {
  using Kind = Interpreter::Action::Kind;
  while (!caller_.failed()) {
    const Interpreter::Action action = interpreter_.next();
    if (background_) busy_since_ = Clock::now();
    switch (action.kind) {
      case Kind::execute:
        execute(script, action, pass);
        break;
      case Kind::sleep:
        if (skips_sleeps_ && !(holds_ && caller_.in_transaction())) break;
        if (!caller_.sleep_until(Clock::now() + action.sleep)) caller_.fail({});
        break;
      case Kind::error:
        return caller_.fail({.message = interpreter_.error()});
      case Kind::done:
        // A background script may mean to hold its transaction open.
        if (background_ || !caller_.in_transaction()) return;
        return caller_.fail(
            {.message = script.script->path() + ": it ends inside a transaction. Add a COMMIT."});
    }
  }
}

void ScriptClient::execute(const ScriptInRun& script, const Interpreter::Action& action,
                           std::uint64_t pass) {
  const ScriptInRun::Statement& statement = script.statements[action.statement];
  const db::Fetch fetch = action.wants_row ? db::Fetch::rows : db::Fetch::count;
  db::Result result;
  if (action.as_text || statement.as_text || !statement.replacement.empty()) {
    const std::string text =
        statement.replacement.empty() ? interpreter_.text() : statement.replacement;
    result = caller_.send({statement.id, text, {}, std::nullopt, statement.writes, fetch});
  } else {
    result = caller_.send(
        {statement.id, script.script->statements()[action.statement].sql, interpreter_.parameters(),
         script.prepared ? std::optional(statement.id) : std::nullopt, statement.writes, fetch});
  }
  if (!result.ok()) return;
  if (result.row_count > 0) dry_watch_.note_rows(statement.id, pass);
  if (!action.wants_row) return;
  const db::Parameters last_row = result.rows.empty() ? db::Parameters() : result.rows.back();
  if (!interpreter_.store(result.columns, result.rows.size(), last_row)) {
    caller_.fail({.message = interpreter_.error()});
  }
}

}  // namespace headroom::loadgen
