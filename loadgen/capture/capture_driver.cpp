#include "loadgen/capture/capture_driver.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "base/error.h"
#include "db/require.h"
#include "loadgen/capture/capture_run.h"
#include "loadgen/capture/likeness.h"
#include "loadgen/capture/pass.h"
#include "loadgen/replay/rewriting.h"
#include "loadgen/set_up.h"
#include "sql/kinds.h"
#include "sql/mask.h"
#include "sql/message.h"

namespace headroom::capture {
namespace {

using namespace std::chrono_literals;

// Hands each statement, with its values, to a function.
class DryRun final : public Sender {
 public:
  using Visit = std::function<std::optional<db::Result>(const ScriptStatement&, const std::string&,
                                                        const db::Row&)>;

  DryRun(const Script& script, Visit visit) : script_(script), visit_(std::move(visit)) {}

  std::optional<db::Result> send(std::size_t number, const std::vector<db::Row>& values) override {
    const ScriptStatement& statement = script_.statements[number];
    const Wording wording(statement, statement.sql);
    return visit_(statement, wording.text(values), wording.parameters(values));
  }

 private:
  const Script& script_;
  Visit visit_;
};

bool is_one_query(const std::string& sql) {
  const std::vector<Token> tokens = scan(sql, Dialect::postgres);
  return is_query(tokens) && !has_word(tokens, {";"});
}

class CaptureDriver final : public loadgen::Driver {
 public:
  explicit CaptureDriver(CaptureLoad load)
      : prepared_{std::move(load)}, capture_(*prepared_.load.capture) {
    const bool confined = prepared_.load.confined;
    for (const Kind& kind : capture_.load.kinds) {
      for (const ScriptStatement& statement :
           prepared_.scripts.emplace_back(parse_script(kind, capture_.load)).statements) {
        if (confined)
          loadgen::refuse_outside(statement.sql, kind.path, statement.line, Dialect::postgres);
      }
    }
    for (const std::string& sql : confined ? capture_.load.on_connect : std::vector<std::string>())
      loadgen::refuse_outside(sql, capture_.folder + "/capture.toml", 1, Dialect::postgres);
    for (const CapturedStatement& statement : capture_.shape.statements)
      prepared_.captured[class_key(statement.sql, Dialect::postgres)] = &statement;
    ground_.stand_in = prepared_.load.stand_in;
    if (ground_.stand_in) check_schema(capture_, confined);
  }

  loadgen::Description describe() const override {
    constexpr double kFewestPasses = 300;
    constexpr double kMostPasses = 3000;
    const CaptureLoad& load = prepared_.load;
    const double speed = load.speed.value_or(1);
    loadgen::Description description{
        .label =
            "capture " + std::filesystem::weakly_canonical(capture_.folder).filename().string(),
        .connections = prepared_.clients_at(speed) + 1,
        .length = load.duration,
        .has_own_length = load.duration.has_value(),
        .counts_passes = true,
        .is_capture = true,
        .counts_tasks = prepared_.counts_tasks(),
        .is_stand_in = load.stand_in.has_value(),
        .timed_trial = 2s,
        .rate = prepared_.own_rate() * speed};
    double passes = 0;
    for (const Kind& kind : capture_.load.kinds) {
      description.operations.push_back(kind.name);
      passes += kind.per_second * capture_.load.seconds;
    }
    description.usual_passes =
        static_cast<std::uint64_t>(std::clamp(passes, kFewestPasses, kMostPasses));
    description.settings = {{"speed", fmt::format("{}", speed)},
                            {"clients", std::to_string(prepared_.clients_at(speed))}};
    if (load.stand_in)
      description.settings["store_scale"] = fmt::format("{}", load.stand_in->scale);
    return description;
  }

  void build_store(db::Session& session, const std::stop_token& stop) const override {
    if (ground_.stand_in)
      ground_.flaws = build_stand_in(session, capture_, *ground_.stand_in, stop);
  }

  // The first store gives the values. A later one, such as a migrated one, must take whatever that
  // one took.
  void check(db::Session& session) override try {
    for (const std::string& sql : capture_.load.on_connect)
      db::require(session, "run the capture's on_connect", sql);
    if (prepared_.supply) return require_taken(session);
    prepared_.supply = std::make_unique<Supply>(prepared_.scripts, capture_.load,
                                                ground_.stand_in.has_value(), session);
    std::map<std::string, std::vector<PlanOutline>> plans;
    for (const Script& script : prepared_.scripts) {
      try_statements(script, session, plans);
      prepare_refills(script, session);
    }
    for (auto& [key, some] : plans) {
      std::ranges::sort(some, {}, &PlanOutline::cost);
      ground_.plans[key] = some[some.size() / 2];
    }
    const auto uses_tables = [](const Taken& one) {
      return has_word(scan(one.sql, Dialect::postgres), {"from", "into", "set", "("});
    };
    if (!first_lack_.empty() && std::ranges::none_of(taken_, uses_tables))
      throw InputError(first_lack_ + ". The rows must be of the store that was captured");
  } catch (const InputError& error) {
    if (ground_.flaws.notes.empty()) throw;
    throw InputError(fmt::format("{}. {}", error.what(), ground_.flaws.notes.front()));
  }

  Conclusion drive(const loadgen::Stage& stage) const override {
    return run_capture(prepared_, stage);
  }

  std::shared_ptr<Fidelity> compare(const Run& run) const override {
    return std::make_shared<Fidelity>(likeness_of(run, capture_, ground_));
  }

 private:
  struct Taken {
    std::string place;
    std::string sql;
  };

  void dry_run(
      const Script& script, const DryRun::Visit& visit,
      const std::function<void(Pass&)>& after = [](Pass&) {}) {
    Board board;
    DryRun sender(script, visit);
    Pass pass(script, *prepared_.supply, board, random_, false);
    pass.run(sender, {});
    after(pass);
  }

  void try_statements(const Script& script, db::Session& session,
                      std::map<std::string, std::vector<PlanOutline>>& plans) {
    constexpr std::size_t kPlansOfEach = 3;
    std::set<const ScriptStatement*> tried;
    const auto visit = [&](const ScriptStatement& statement, const std::string& sql,
                           const db::Row& parameters) {
      if (statement.aside || !is_one_query(sql)) return db::Result();
      const std::string inlined = loadgen::with_parameters_inlined(sql, parameters);
      if (tried.insert(&statement).second)
        try_statement(statement, sql, inlined, fmt::format("{}:{}", script.path, statement.line),
                      session);
      const std::string key = class_key(statement.sql, Dialect::postgres);
      if (!prepared_.captured.contains(key) || !prepared_.captured.at(key)->plan ||
          (plans.contains(key) && plans[key].size() >= kPlansOfEach))
        return db::Result();
      std::vector<std::string> lines;
      for (const db::Row& row :
           session.run("EXPLAIN /* headroom */ " + inlined, {}, db::Fetch::rows).rows)
        lines.push_back(*row[0]);
      if (const auto outline = outline_of(lines)) plans[key].push_back(*outline);
      return db::Result();
    };
    for (std::size_t n = 0; n < kPlansOfEach; ++n) dry_run(script, visit);
    // Those that need a result.
    for (const ScriptStatement& statement : script.statements) {
      if (tried.contains(&statement) || statement.aside || !is_one_query(statement.sql)) continue;
      const std::vector<db::Row> nulls(script.variables.size(), {db::Value()});
      const Wording wording(statement, statement.sql);
      visit(statement, wording.text(nulls), wording.parameters(nulls));
    }
  }

  void try_statement(const ScriptStatement& statement, const std::string& sql,
                     const std::string& inlined, const std::string& place, db::Session& session) {
    const std::optional<Failure> failure = session.check(sql);
    if (session.broken()) throw MeasureError("could not check the scripts: " + failure->message);
    if (!failure) return taken_.push_back({place, sql});
    if (inlined != sql && !session.check(inlined)) {
      prepared_.as_text.insert(&statement);
      return taken_.push_back({place, inlined});
    }
    const std::string message = fmt::format("{}: {}", place, shown_error(*failure));
    if (failure->code == "42601") throw InputError(message);
    if (first_lack_.empty()) first_lack_ = message;
  }

  // A claim that is rolled back shows what a waiting row looks like.
  void prepare_refills(const Script& script, db::Session& session) {
    if (std::ranges::count(script.commands, Command::Verb::refill, &Command::verb) == 0) return;
    db::require(session, "begin", "BEGIN");
    const auto claim = [&](const ScriptStatement& statement, const std::string& sql,
                           const db::Row& parameters) {
      if (!statement.gives_result || !is_one_query(sql)) return db::Result();
      return session.run(loadgen::with_parameters_inlined(sql, parameters), {}, db::Fetch::rows);
    };
    dry_run(script, claim, [&](Pass& pass) {
      db::require(session, "roll back", "ROLLBACK");
      for (const auto& [refill, keys] : pass.refills)
        prepared_.supply->prepare_refill(*refill, keys.empty() ? db::Value() : keys.front(),
                                         session);
    });
  }

  void require_taken(db::Session& session) const {
    for (const Taken& one : taken_) {
      if (const std::optional<Failure> failure = session.check(one.sql))
        throw InputError(fmt::format("{}: {}", one.place, shown_error(*failure)));
    }
  }

  PreparedCapture prepared_;
  const Capture& capture_;
  mutable Ground ground_;  // building the store finds its flaws
  Pass::Random random_;
  std::vector<Taken> taken_;
  std::string first_lack_;
};

}  // namespace

std::unique_ptr<loadgen::Driver> make_capture_driver(CaptureLoad load) {
  return std::make_unique<CaptureDriver>(std::move(load));
}

}  // namespace headroom::capture
