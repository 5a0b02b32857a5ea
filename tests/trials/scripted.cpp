#include "tests/trials/scripted.h"

#include <algorithm>

#include "base/error.h"
#include "trials/search/search.h"

namespace headroom::trials::scripted {
namespace {

constexpr std::uint64_t kPasses = 1000;

// The SQL of a step is "+column" or "-column".
Indexes after(Indexes indexes, const std::vector<std::string>& sql, const World& world) {
  for (const std::string& step : sql) {
    const bool is_new =
        step[0] == '+' ? indexes.insert(step.substr(1)).second : indexes.erase(step.substr(1)) > 0;
    if (!is_new || world.refuses(indexes)) throw ChangeFailed("no " + step);
  }
  return indexes;
}

Run run_of(const Buffers& buffers, const Indexes& indexes, const World& world) {
  Run run;
  Work pass;
  for (const auto& [sql, each] : buffers) {
    const Work work{.buffers = each, .rows = 1, .server_ms = world.time_follows ? each / 100 : 1};
    pass += work;
    run.statements.push_back({.sql = sql,
                              .operations = {"work"},
                              .calls = kPasses,
                              .work = work * kPasses,
                              .shape = Shape{{{.table = kTable}}}});
    if (world.has_samples) run.statements.back().samples = {{sql}};
  }
  const Histogram ms({{1, kPasses}}, kPasses, 1);
  run.operations = {
      {.name = "work", .ok = kPasses, .latency_ms = ms, .service_ms = ms, .work = pass}};
  for (const std::string& column : indexes) {
    run.catalog.indexes.push_back({.name = {"public", column},
                                   .table = kTable,
                                   .keys = {{.column = column}},
                                   .scans = world.idle.contains(column) ? 0.0 : 1.0});
  }
  return run;
}

class ScriptedStore final : public Store {
 public:
  ScriptedStore(World& world, Indexes indexes) : world_(world), indexes_(std::move(indexes)) {}

  Sample sample(const Treatment& treatment, const loadgen::Plan& /*plan*/,
                const Wanted& /*wanted*/) override {
    if (++world_.runs == world_.interrupt_at) throw Interrupted();
    Indexes indexes = after(indexes_, treatment.sql.apply, world_);
    if (!steps_in<Rewrite>(treatment.change).empty()) indexes.insert("rewritten");
    return sample_of(run_of(world_.buffers(indexes), indexes, world_));
  }

  Run observe(const loadgen::Plan& /*plan*/, std::optional<std::uint64_t> /*dry*/) override {
    Buffers buffers = world_.buffers(indexes_);
    buffers.insert(world_.only_observed.begin(), world_.only_observed.end());
    return run_of(buffers, indexes_, world_);
  }

  std::vector<Rehearsed> rehearse(const std::vector<Treatment>& treatments,
                                  const std::vector<const Statement*>& sent) override {
    std::vector<Rehearsed> all;
    for (const Treatment& treatment : treatments) {
      const Buffers buffers = world_.buffers(after(indexes_, treatment.sql.apply, world_));
      all.push_back({buffers.at(sent.front()->sql) * kPasses});
    }
    return all;
  }

  Sameness compare_results(const Treatment& /*treatment*/, const Statement& /*sent*/,
                           const Catalog& /*catalog*/) override {
    return world_.sameness;
  }

  std::unique_ptr<Store> changed_by(const std::vector<std::string>& sql) override {
    return std::make_unique<ScriptedStore>(world_, after(indexes_, sql, world_));
  }

 private:
  World& world_;
  Indexes indexes_;
};

}  // namespace

World::World() = default;
World::~World() = default;

Report World::tune(int seconds) {
  store_ = std::make_unique<ScriptedStore>(*this, given);
  Report report{.run = store_->observe({}, std::nullopt)};
  const auto advise = [&](const Run& run) {
    Indexes indexes;
    for (const Index& index : run.catalog.indexes) indexes.insert(index.name.name);
    return Advice{proposals(indexes)};
  };
  Search search(*this, advise, now() + std::chrono::seconds(seconds), *report.run);
  try {
    search.run();
  } catch (const Interrupted&) {
    report.partial = "interrupted";
  }
  search.describe(report);
  doubts = search.doubts();
  return report;
}

ChangeSql World::render(const Change& change, const Catalog& /*catalog*/) const {
  ChangeSql sql;
  for (const Step& step : change) {
    if (is_client_side(step)) continue;
    const auto* create = std::get_if<CreateIndex>(&step);
    const std::string& name =
        create ? create->keys[0].column : std::get<DropIndex>(step).index.name;
    sql.apply.push_back((create ? "+" : "-") + name);
    sql.undo.push_back((create ? "-" : "+") + name);
  }
  return sql;
}

Option creating(const std::string& column, const Relation& table) {
  return {.action = "Create " + column + ".",
          .change = {CreateIndex{table, {{.column = column}}}},
          .subject = {About::new_index, column}};
}

Option rewriting(const std::string& statement) {
  return {.action = "Rewrite it.",
          .change = {Rewrite{.sent = statement,
                             .edits = {{"load.sql", statement, 0, statement.size(), "other"}}}}};
}

Option dropping(const std::string& index) {
  return {.action = "Drop " + index + ".", .change = {DropIndex{{"public", index}}}};
}

Proposal proposal(const std::string& statement, std::vector<Option> options, double load_share) {
  return {.finding = {.rule = "rule of " + statement,
                      .severity = load_share >= 0.05 ? Severity::warning : Severity::note,
                      .subject = {About::statement, statement},
                      .statements = {{statement, 1}}},
          .aim = {.operations = {"work"}, .statements = {statement}, .per_statement = true},
          .options = std::move(options),
          .load_share = load_share};
}

std::vector<std::string> applied(const Report& report) {
  std::vector<std::string> sql;
  for (const Finding& finding : report.findings) {
    if (finding.in_apply_sql) sql.push_back(finding.apply);
  }
  return sql;
}

std::vector<std::string> reviewed(const Report& report) {
  std::vector<std::string> sql;
  for (const Finding& finding : report.findings) {
    if (finding.in_review_sql) sql.push_back(finding.apply);
  }
  return sql;
}

const Finding& finding_for(const Report& report, std::string_view name) {
  const std::string statement(name);
  const auto found = std::ranges::find(report.findings, "rule of " + statement, &Finding::rule);
  if (found == report.findings.end()) throw std::runtime_error("no finding for " + statement);
  return *found;
}

}  // namespace headroom::trials::scripted
