#include "trials/gate/downtime.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/units.h"
#include "sql/mask.h"
#include "sql/tokens.h"
#include "trials/gate/migration/migration.h"

namespace headroom::gate {
namespace {

// The range allows for the rows to go this much faster or slower than here.
constexpr double kDoubt = 2;

using Weights = std::map<Relation, double>;  // rows handled, by the table that they grow with

class Projector {
 public:
  Projector(const std::vector<MigrationStep>& steps, const TableUses& uses)
      : steps_(steps), uses_(uses) {
    for (const MigrationStep& step : steps) {
      Class& one = classes_[class_key(step.sql, step.dialect)];
      ++one.calls;
      for (const TableWork& work : step.work) one.rows[work.table] += handled(work);
    }
    std::vector<double> fixed;
    for (const MigrationStep& step : steps) {
      weights_.push_back(weights_of(step));
      if (weights_.back().empty() && may_change_store(step.sql, step.dialect))
        fixed.push_back(step.ms);
    }
    std::ranges::sort(fixed);
    overhead_ms_ = fixed.empty() ? 0 : fixed[fixed.size() / 2];
  }

  std::vector<double> project_steps() {
    std::vector<double> ms;
    ms.reserve(steps_.size());
    for (std::size_t at = 0; at < steps_.size(); ++at) ms.push_back(add(steps_[at], weights_[at]));
    return ms;
  }

  Downtime project(std::vector<std::string>& remarks) && {
    project_steps();
    for (const auto& [table, ms] : by_table_) {
      const TableUse& use = uses_.at(table);
      total_.tables.push_back({table, use.rows, use.rows * use.growth(), ms});
    }
    for (const auto& [table, rescan] : rescans_) {
      remarks.insert(remarks.begin(),
                     fmt::format("Each batch of {} reads {} from its start again. If it does so in "
                                 "production too, that "
                                 "adds about {} to the downtime. Batch by ranges of the key.",
                                 rescan.first, table.label(), format_ms(rescan.second)));
    }
    std::ranges::sort(total_.tables, std::greater(), &DowntimeTable::ms);
    return std::move(total_);
  }

 private:
  struct Class {
    int calls = 0;
    Weights rows;
  };

  static double handled(const TableWork& work) { return work.rows_read + work.rows_locked; }

  // Empty for a step that takes as long on any store. Batches count with the rest of their class.
  Weights weights_of(const MigrationStep& step) {
    Weights weights;
    for (const TableWork& work : step.work) {
      const Relation table = sources_.contains(work.table) ? sources_.at(work.table) : work.table;
      if (!uses_.contains(table) || uses_.at(table).is_lookup || uses_.at(table).rows == 0)
        continue;
      const double rows = classes_.at(class_key(step.sql, step.dialect)).rows.at(work.table);
      if (work.rewritten || work.indexes_built > 0 ||
          rows >= std::min(kLeastRows, kMostOfIt * uses_.at(table).rows)) {
        weights[table] += std::max(1.0, handled(work));
      }
    }
    for (const TableWork& work : step.work) {
      if (weights.empty() || work.rows_inserted == 0 || uses_.contains(work.table)) continue;
      sources_[work.table] =
          std::ranges::max_element(weights, {}, &Weights::value_type::second)->first;
    }
    return weights;
  }

  // Batches that each read the whole table take the square of its growth. On a larger table the
  // planner may find an index, so that only widens the range.
  void add_rescans(const MigrationStep& step, const TableWork& work, double ms) {
    constexpr double kFewestBatches = 3;
    constexpr double kReadsInAWrite = 30;  // in time
    if (work.rows_locked == 0 || !uses_.contains(work.table)) return;
    const TableUse& use = uses_.at(work.table);
    const double inside = work.largest_batch ? ratio(work.rows_locked, *work.largest_batch) : 1;
    const double batches = inside * classes_.at(class_key(step.sql, step.dialect)).calls;
    if (batches < kFewestBatches || use.growth() <= 1 ||
        work.rows_read < std::max(inside * use.rows / 4, kFewestBatches * work.rows_locked)) {
      return;
    }
    const double reading =
        ms * work.rows_read / (work.rows_read + kReadsInAWrite * work.rows_locked);
    const double more = reading * use.growth() * (use.growth() - 1);
    total_.high_ms += more * kDoubt;
    rescans_.try_emplace(work.table, place_of(step), 0).first->second.second += more;
  }

  // Returns the step's projected time.
  double add(const MigrationStep& step, const Weights& weights) {
    // A tool that reads rows, or sends batches, works on them in between.
    const bool tool_works = classes_.at(class_key(step.sql, step.dialect)).calls > 1 ||
                            TokenCursor(step.sql, step.dialect).next().is_any({"select", "fetch"});
    const double growing =
        std::max(step.ms - overhead_ms_, step.ms / 10) + (tool_works ? step.tool_ms : 0);
    const bool sorts = std::ranges::any_of(
        step.work, [](const TableWork& work) { return work.indexes_built > 0; });
    double all = 0;
    for (const auto& [table, weight] : weights) all += weight;
    const double here = step.ms + step.tool_ms;
    double ms = here;
    total_.low_ms += here;
    for (const TableWork& work : step.work) add_rescans(step, work, growing);
    total_.high_ms += here;
    for (const auto& [table, weight] : weights) {
      const TableUse& use = uses_.at(table);
      const double part = growing * weight / all;
      const double there = part * use.growth();
      const double sorting =
          sorts ? std::log(use.rows * use.growth() + 2) / std::log(use.rows + 2) : 1;
      ms += there - part;
      by_table_[table] += there;
      total_.low_ms += there / kDoubt - part;
      total_.high_ms += there * kDoubt * std::max(1.0, sorting) - part;
    }
    const std::string& name = step.file.empty() ? step.revision : step.file;
    if (total_.revisions.empty() || total_.revisions.back().name != name)
      total_.revisions.push_back({name});
    total_.revisions.back().measured_ms += here;
    total_.revisions.back().ms += ms;
    total_.measured_ms += here;
    total_.ms += ms;
    return ms;
  }

  const std::vector<MigrationStep>& steps_;
  const TableUses& uses_;
  std::map<std::string, Class> classes_;
  std::map<Relation, Relation> sources_;  // of each new table, the one that it was filled from
  std::vector<Weights> weights_;          // of each step
  double overhead_ms_ = 0;                // of a statement that handles no rows
  std::map<Relation, double> by_table_;
  std::map<Relation, std::pair<std::string, double>> rescans_;  // the first place, and their time
  Downtime total_;
};

}  // namespace

std::vector<double> projected_ms_of(const std::vector<MigrationStep>& steps,
                                    const TableUses& uses) {
  return Projector(steps, uses).project_steps();
}

Downtime downtime_of(const Applied& applied, const TableUses& uses,
                     std::vector<std::string>& remarks) {
  Downtime total = Projector(applied.steps, uses).project(remarks);
  if (applied.tool_ms == 0) return total;
  total.revisions.insert(total.revisions.begin(),
                         {"the tool's start and end", applied.tool_ms, applied.tool_ms});
  for (double* ms : {&total.measured_ms, &total.ms, &total.low_ms, &total.high_ms})
    *ms += applied.tool_ms;
  return total;
}

}  // namespace headroom::gate
