#include "analyzer/capture/load_model.h"

#include <algorithm>

#include <fmt/core.h>

#include "analyzer/capture/draft.h"
#include "sql/mask.h"

namespace headroom::capture {
namespace {

// The most rows that one of its lists of keys names.
double rows_in_a_call(const Form& form) {
  double rows = 1;
  for (const KeyedRow& row : form.rows)
    rows = std::max(rows, form.slots[row.slots.front()].mean_items());
  return rows;
}

// How rows pass between the scripts.
class Flows {
 public:
  Flows(const std::vector<Cluster>& clusters, const std::vector<Draft>& drafts,
        const Forms& forms) {
    for (std::size_t at = 0; at < drafts.size(); ++at) {
      const double passes = clusters[at].passes;
      for (const Draft::Take& take : drafts[at].takes) {
        taken_[take.stage] += passes * take.rows;
        if (take.claimed_from) claimed_stages_.insert(take.stage);
        if (take.claimed_from) used_up_[take.claimed_from][SIZE_MAX] += passes * take.rows;
      }
      for (const Draft::Put& put : drafts[at].puts) put_[put.stage] += passes * put.rows;
      for (const auto& [claim, rows] : drafts[at].claimed_rows)
        used_up_[claim.first][claim.second] += passes * rows;
    }
    follow_claims(drafts);
    for (const Form& form : forms.all()) {
      for (const Meaning::Change& change : form.meaning.changes) {
        if (change.verb == Write::insert && !form.meaning.does(Write::remove, change.table))
          added_[change.table] += form.calls * change.rows;
      }
      for (const KeyedRow& row : form.rows) note_first_moves(row);
    }
  }

  bool is_taken(const std::string& stage) const { return taken_.contains(stage); }

  // Of the rows that claims use up, those that the load does not put back.
  double shortfall(const db::SourceTable* table) const {
    if (!used_up_.contains(table)) return 0;
    // One row passes through each of its table's claims.
    double most = 0;
    for (const auto& [claim, rows] : used_up_.at(table)) most = std::max(most, rows);
    // A poll claims the same rows again and again.
    if (first_moved_.contains(table)) most = std::min(most, first_moved_.at(table));
    return std::max(0.0, 1 - (added_.contains(table) ? added_.at(table) : 0) / most);
  }

  // What is done to a claimed job comes of the claim, and at no rate of its own.
  void link(const Draft& draft, Kind& kind) const {
    if (draft.takes.size() != 1) return;
    const Draft::Take& take = draft.takes.front();
    if (!claimed_stages_.contains(take.stage) ||
        std::ranges::count(draft.puts, take.stage, &Draft::Put::stage) > 0)
      return;
    kind.follows = take.stage;
    kind.after_ms = rounded(take.wait_ms, 2);
    if (put_.contains(take.stage))
      kind.share = rounded(std::min(1.0, taken_.at(take.stage) / put_.at(take.stage)), 2);
  }

 private:
  void note_first_moves(const KeyedRow& row) {
    if (!row.moves || row.verb == Write::insert) return;
    for (const auto& [stage, rows] : row.came_from) {
      if (stage.empty() || stage.ends_with("_new")) first_moved_[row.table] += rows;
    }
  }

  void follow_claims(const std::vector<Draft>& drafts) {
    for (std::size_t before = SIZE_MAX;
         std::exchange(before, claimed_stages_.size()) != claimed_stages_.size();) {
      for (const Draft& draft : drafts) {
        for (const Draft::Put& put : draft.puts) {
          if (put.from_claim || claimed_stages_.contains(put.from_stage))
            claimed_stages_.insert(put.stage);
        }
      }
    }
  }

  std::map<std::string, double> taken_;
  std::map<std::string, double> put_;
  std::set<std::string> claimed_stages_;  // whose rows a claim has picked
  std::map<const db::SourceTable*, std::map<std::size_t, double>> used_up_;  // by claim
  std::map<const db::SourceTable*, double> added_;
  std::map<const db::SourceTable*, double> first_moved_;  // rows, each once
};

std::string script_of(const Cluster& cluster, const Draft& draft, const Flows& flows) {
  constexpr double kLeastShortfall = 0.1;
  std::string text = fmt::format(
      "-- {}: one kind of transaction, learnt from {}.\n"
      "-- capture.toml has its rate. docs/capture.md explains the commands.\n",
      cluster.name, format_count(static_cast<std::uint64_t>(cluster.passes), "pass", "passes"));
  for (const Draft::Line& line : draft.lines) {
    if (!line.needs_stage.empty() && !flows.is_taken(line.needs_stage)) continue;
    if (!line.refills) {
      text += line.text + '\n';
    } else if (const double share = flows.shortfall(line.refills); share >= kLeastShortfall) {
      text += fmt::format(
          "-- The captured load used up its backlog, so it is kept at its size.\n{} share {}\n",
          line.text, rounded(share, 2));
    }
  }
  return text;
}

using State = std::tuple<std::string, std::string, db::Value>;  // table, column and value

void add_states(const Form& form, std::set<State>& ends, std::set<State>& left_again) {
  for (std::size_t at = 0; at < form.slots.size() && !form.only_reads(); ++at) {
    const Use& use = form.meaning.uses[at];
    for (const auto& [value, count] : form.slots[at].counts) {
      if (use.role == Use::Role::equals)
        left_again.emplace(use.table->name, use.column->name, value);
      if (use.role == Use::Role::sets && value && !form.slots[at].varies() && !form.rows.empty() &&
          form.rows.front().moves)
        ends.emplace(use.table->name, use.column->name, value);
    }
  }
}

}  // namespace

LoadModel load_model(const std::vector<Cluster>& clusters, Knowledge& known,
                     const std::optional<Scheduler>& scheduler) {
  constexpr double kFastestPoll = 50;  // a second
  const Traffic& traffic = known.traffic;
  std::vector<Draft> drafts;
  drafts.reserve(clusters.size());
  for (const Cluster& cluster : clusters) drafts.push_back(draft_of(cluster, known));
  const Flows flows(clusters, drafts, known.forms);
  LoadModel load{.seconds = rounded(traffic.seconds),
                 .connections = traffic.connections,
                 .closed_loop = traffic.closed_loop};
  for (std::size_t at = 0; at < clusters.size(); ++at) {
    const Cluster& cluster = clusters[at];
    Kind& kind =
        load.kinds.emplace_back(Kind{.name = cluster.name,
                                     .script = script_of(cluster, drafts[at], flows),
                                     .per_second = rounded(cluster.passes / traffic.seconds),
                                     .burstiness = rounded(cluster.burstiness, 2),
                                     .client = cluster.client});
    flows.link(drafts[at], kind);
    kind.periodic = cluster.is_regular && !drafts[at].carries_jobs && !traffic.closed_loop &&
                    kind.per_second <= kFastestPoll;
    for (const Cluster::Step& step : cluster.steps) {
      const std::string& sql = traffic.recording.texts[step.statement->text].sql;
      if (scheduler && !step.form->rows.empty() &&
          scheduler->ends_task(normalize(sql, Dialect::postgres)))
        kind.tasks += rounded(rows_in_a_call(*step.form));
    }
  }
  // Where no job was seen, more work can only mean more of the same.
  if (std::ranges::all_of(load.kinds, &Kind::periodic)) {
    for (Kind& kind : load.kinds) kind.periodic = false;
  }
  return load;
}

void mark_history(const Forms& forms, std::vector<TableShape>& tables) {
  std::set<State> ends;
  std::set<State> left_again;
  std::set<std::string> growing;
  for (const Form& form : forms.all()) {
    for (const Meaning::Change& change : form.meaning.changes) {
      if (change.verb == Write::insert) growing.insert(change.table->name);
    }
    for (const db::SourceTable* table : form.meaning.claimed) growing.insert(table->name);
    add_states(form, ends, left_again);
  }
  for (TableShape& table : tables) {
    table.grows = growing.contains(table.name);
    for (Group& group : table.groups) {
      bool has_ended = false;
      bool goes_on = false;
      for (std::size_t at = 0; at < table.joint.size(); ++at) {
        const State state{table.name, table.joint[at], group.cells[at]};
        has_ended |= ends.contains(state);
        goes_on |= ends.contains(state) && left_again.contains(state);
      }
      group.is_history = has_ended && !goes_on;
    }
  }
}

}  // namespace headroom::capture
