#include "loadgen/capture/likeness.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "model/limits.h"
#include "sql/mask.h"
#include "sql/tokens.h"

namespace headroom::capture {
namespace {

using Basis = Fidelity::Basis;

// How many times more or less is still the same, and by how much any two figures may differ.
struct Tolerance {
  double times = 1;
  double slack = 0;
};
constexpr Tolerance kBuffers{1.5, 12};
constexpr Tolerance kRows{1.5, 1};
constexpr Tolerance kCost{2, 100};
constexpr Tolerance kTime{5, 2};

// Work may stay the same in a store of another size, or go with it.
bool is_alike(double production, double here, const Tolerance& tolerance, double scale) {
  return here + tolerance.slack >= production * std::min(scale, 1.0) / tolerance.times &&
         here - tolerance.slack <= production * std::max(scale, 1.0) * tolerance.times;
}

// Than its buffers explain, if each came from a disk.
bool is_far_slower_there(const Fidelity::Line& line, double scale) {
  constexpr double kMsForABuffer = 0.2;
  const double ms = line.production.ms.value_or(0) -
                    kMsForABuffer * line.production.buffers.value_or(line.here.buffers.value_or(0));
  return ms > *line.here.ms && !is_alike(ms, *line.here.ms, kTime, scale);
}

class Comparer {
 public:
  Comparer(const Run& run, const Capture& capture, const Ground& ground)
      : capture_(capture), ground_(ground), scale_(ground.stand_in ? ground.stand_in->scale : 1) {
    for (const Statement& statement : run.statements) {
      if (!statement.nested) here_.emplace(class_key(statement.sql, Dialect::postgres), &statement);
    }
    double passes = 0;
    double rate = 0;
    for (const Operation& operation : run.operations)
      passes += operation.background
                    ? 0
                    : operation.weight * static_cast<double>(operation.ok + operation.failed);
    for (const Kind& kind : capture.load.kinds) rate += kind.per_second;
    seconds_ = passes / rate;
  }

  Fidelity::Line line_for(const CapturedStatement& captured, const std::string& key) const {
    Fidelity::Line line{
        .sql = captured.sql,
        .production = {captured.calls / capture_.load.seconds, captured.rows, captured.buffers}};
    if (captured.total_ms > 0) line.production.ms = captured.total_ms / captured.calls;
    const Statement* statement = here_.contains(key) ? here_.at(key) : nullptr;
    if (statement && statement->calls > 0) {
      const auto calls = static_cast<double>(statement->calls);
      const Work& all = statement->work;
      line.here = {
          ratio(calls * statement->weight, seconds_), all.rows / calls, all.buffers / calls,
          statement->latency_ms.empty() ? all.server_ms / calls : statement->latency_ms.mean()};
    }
    const PlanOutline* plan =
        captured.plan && ground_.plans.contains(key) ? &ground_.plans.at(key) : nullptr;
    line.basis = captured.buffers     ? Basis::counters
                 : plan               ? Basis::plan
                 : line.production.ms ? Basis::time
                                      : Basis::nothing;
    line.difference = why_not_run(captured, statement);
    if (line.difference.empty()) line.difference = other_work(captured, plan, line);
    return line;
  }

 private:
  std::string why_not_run(const CapturedStatement& captured, const Statement* statement) const {
    constexpr double kMostFailed = 0.05;
    if (!captured.left_out.empty())
      return "is left out of the capture, since it " + captured.left_out;
    const std::vector<Token> tokens = ground_.flaws.empty_tables.empty()
                                          ? std::vector<Token>()
                                          : scan(captured.sql, Dialect::postgres);
    for (const auto& [table, reason] : ground_.flaws.empty_tables) {
      const std::string name = scan(table, Dialect::postgres).back().value();
      if (std::ranges::any_of(
              tokens, [&](const Token& token) { return token.is_name() && token.value() == name; }))
        return fmt::format("uses {}, which is empty here: {}", table, reason);
    }
    const std::uint64_t failed = statement ? total_of(statement->errors) : 0;
    if (failed > 0 && ratio(failed, failed + statement->calls) > kMostFailed) return "fails here";
    return !statement || statement->calls == 0 ? "never ran here" : "";
  }

  std::string other_work(const CapturedStatement& captured, const PlanOutline* plan,
                         const Fidelity::Line& line) const {
    constexpr double kEnoughCalls = 20;
    const Fidelity::Figures& there = line.production;
    const Fidelity::Figures& here = line.here;
    const auto told = [](const char* verb, double mine, std::string_view unit, double theirs) {
      return fmt::format("{} {} {} here, and {} in production", verb, format_number(mine), unit,
                         format_number(theirs));
    };
    if (line.basis == Basis::nothing) return "was neither counted nor timed in production";
    if (there.buffers && !is_alike(*there.buffers, *here.buffers, kBuffers, scale_))
      return told("reads", *here.buffers, "buffers per call", *there.buffers);
    if (there.rows && !is_alike(*there.rows, *here.rows, kRows, scale_))
      return told("has", *here.rows, "rows per call", *there.rows);
    if (std::max(there.calls_per_second, here.calls_per_second) * seconds_ >= kEnoughCalls &&
        !is_alike(there.calls_per_second, here.calls_per_second, {2, 0}, 1)) {
      return told("has", here.calls_per_second, "calls per second", there.calls_per_second);
    }
    const bool plans_agree = plan && is_alike(captured.plan->cost, plan->cost, kCost, scale_);
    if (line.basis == Basis::plan && !plans_agree) {
      return fmt::format(
          "has another plan here: it reads {} at a cost of {}, and in production {} at {}",
          scans_of(*plan), format_number(plan->cost), scans_of(*captured.plan),
          format_number(captured.plan->cost));
    }
    // A plan that agrees is the better witness: the log may be from a larger store.
    if ((there.buffers || !plans_agree) && is_far_slower_there(line, scale_))
      return fmt::format("takes {} here, and {} in production", format_ms(*here.ms),
                         format_ms(*there.ms));
    return "";
  }

  static std::string scans_of(PlanOutline plan) {
    plan.scans.erase(std::unique(plan.scans.begin(), plan.scans.end()), plan.scans.end());
    return plan.scans.empty() ? "no table" : shortened(joined(plan.scans), 120);
  }

  const Capture& capture_;
  const Ground& ground_;
  double scale_;
  std::map<std::string, const Statement*> here_;
  double seconds_ = 0;  // of the captured load, that the run's passes come to
};

void add_unknown_widths(const StoreShape& shape, Fidelity& fidelity) {
  for (const TableShape& table : shape.tables) {
    for (const ColumnShape& column : table.columns) {
      if (table.has_unseen_large_values && column.has_others())
        fidelity.unknown_widths.emplace(table.name, column.name);
    }
  }
}

}  // namespace

Fidelity likeness_of(const Run& run, const Capture& capture, const Ground& ground) {
  constexpr double kMostSmaller = 0.05;  // of the time
  Fidelity fidelity{
      .stand_in = ground.stand_in.has_value(),
      .store_scale = ground.stand_in ? ground.stand_in->scale : 1,
      .notes = capture.load.notes,
      .doubts = capture.shape.doubts,
      .altered_indexes = ground.flaws.altered_indexes,
      .used_indexes = {capture.shape.used_indexes.begin(), capture.shape.used_indexes.end()}};
  std::ranges::copy(ground.flaws.notes, std::back_inserter(fidelity.notes));
  if (ground.stand_in)
    fidelity.altered_indexes.insert(capture.shape.masked_indexes.begin(),
                                    capture.shape.masked_indexes.end());
  double total_ms = 0;
  double calls = 0;
  for (const CapturedStatement& captured : capture.shape.statements) {
    total_ms += captured.total_ms;
    calls += captured.calls;
  }
  const Comparer comparer(run, capture, ground);
  double smaller = 0;
  double faster = 0;
  for (const CapturedStatement& captured : capture.shape.statements) {
    const std::string key = class_key(captured.sql, Dialect::postgres);
    Fidelity::Line& line = fidelity.statements.emplace_back(comparer.line_for(captured, key));
    line.time_share = total_ms > 0 ? captured.total_ms / total_ms : ratio(captured.calls, calls);
    if (!line.difference.empty()) {
      fidelity.differences[key] = line.difference;
      continue;
    }
    fidelity.reproduced_share = std::min(1.0, fidelity.reproduced_share + line.time_share);
    const bool is_smaller =
        line.production.buffers
            ? !is_alike(*line.production.buffers, *line.here.buffers, kBuffers, 1)
        : line.basis == Basis::plan
            ? !is_alike(captured.plan->cost, ground.plans.at(key).cost, kCost, 1)
            : !is_alike(*line.production.ms, *line.here.ms, kTime, 1);
    faster += is_far_slower_there(line, fidelity.store_scale) ? line.time_share : 0;
    smaller += is_smaller && fidelity.store_scale < 1 ? line.time_share : 0;
  }
  if (smaller > kMostSmaller) {
    fidelity.doubts.push_back(
        fmt::format("Statements with {} of production's time do less work on this smaller "
                    "stand-in. Try --store-scale 1.",
                    format_share(smaller)));
  }
  if (faster > 1 - limits::kHealthyShare) {
    fidelity.doubts.push_back(fmt::format(
        "Statements with {} of production's time have the same plans here, but take far less time.",
        format_share(faster)));
  }
  if (ground.stand_in) add_unknown_widths(capture.shape, fidelity);
  return fidelity;
}

}  // namespace headroom::capture
