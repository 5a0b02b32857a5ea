#include "analyzer/capture/draft.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "analyzer/capture/joint_choice.h"
#include "analyzer/capture/statement_text.h"
#include "analyzer/capture/variables.h"
#include "base/statistics.h"
#include "base/text.h"
#include "sql/shapes/identifier.h"

namespace headroom::capture {
namespace {

using postgres::identifier;

constexpr const char* kAside = "\\aside";

std::string claim_stage(const db::SourceTable& table) {
  std::string stage = table.relation.name + "_claimed";
  std::ranges::replace_if(
      stage, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return lower_case(stage);
}

// The number of rows that would give so many distinct ones in so many even draws.
std::optional<double> population_of(const SlotValues& seen) {
  constexpr double kNearlyAll = 0.9;
  constexpr int kSteps = 50;
  if (seen.distinct_share() >= kNearlyAll) return std::nullopt;
  const auto distinct = static_cast<double>(seen.counts.size());
  double rows = distinct;
  for (int step = 0; step < kSteps; ++step)
    rows = distinct / -std::expm1(-static_cast<double>(seen.seen) / rows);
  return std::round(rounded(rows, 2));
}

// How rows are drawn, so that the most used one has the share that it had.
std::string skew_of(const SlotValues& seen) {
  constexpr double kStandsOut = 3;
  constexpr std::size_t kLeastCount = 20;
  const std::optional<double> rows = population_of(seen);
  if (!rows) return "";
  std::size_t most = 0;
  for (const auto& [value, count] : seen.counts) most = std::max(most, count);
  const double share = ratio(most, seen.seen);
  const bool is_skewed = most >= kLeastCount && share < 1 && share * *rows >= kStandsOut;
  return fmt::format(
      " among {:.0f}{}", *rows,
      is_skewed ? fmt::format(" skew {}", rounded(std::log(1 / *rows) / std::log(share), 2)) : "");
}

std::string in_sql(const std::string& argument, bool is_number) {
  return !is_variable(argument) || is_number ? argument : ":'" + argument.substr(1) + "'";
}

class Drafter {
 public:
  Drafter(const Cluster& cluster, Knowledge& known)
      : cluster_(cluster),
        known_(known),
        sources_(known),
        variables_(cluster, known, sources_),
        after_(cluster.steps.size()) {}

  Draft draft() && {
    for (const RowNeed& row : variables_.rows) take_result(row);
    for (const RowNeed& row : variables_.rows) take_from_stage(row);
    draw_rows();
    for (std::size_t step = 0; step < cluster_.steps.size(); ++step)
      choose_together(form_at(step), step, known_, sources_, variables_);
    for (Variable& variable : variables_.all) settle_rest(variable);
    for (std::size_t step = 0; step < cluster_.steps.size(); ++step) hand_over_claim(step);
    for (const RowNeed& row : variables_.rows) hand_over(row);
    std::vector<Draft::Line> body;
    for (std::size_t step = 0; step < cluster_.steps.size(); ++step) add_statement(step, body);
    for (const std::string& command : sources_.commands()) draft_.lines.push_back({command});
    std::ranges::move(body, std::back_inserter(draft_.lines));
    draft_.carries_jobs |= variables_.has_new_keys;
    return std::move(draft_);
  }

 private:
  const Form& form_at(std::size_t step) const { return *cluster_.steps[step].form; }

  static std::vector<std::pair<std::string, Variable*>> open_in(const RowNeed& row) {
    std::vector<std::pair<std::string, Variable*>> open;
    for (const auto& entry : row.columns) {
      const auto is_same = [&](const auto& other) { return other.second == entry.second; };
      if (!entry.second->is_settled() && std::ranges::none_of(open, is_same)) open.push_back(entry);
    }
    return open;
  }

  std::string name(const std::string& column, const db::SourceTable& table, Variable& variable) {
    return variable.argument = sources_.new_variable({.column = table.find(column)});
  }

  std::string lead_of(const RowNeed& row) const {
    return row.keyed ? form_at(row.step).meaning.uses[row.keyed->slots.front()].column->name
                     : row.columns.back().first;
  }

  static bool covers_key(const RowNeed& row) {
    return std::ranges::any_of(row.table->unique_keys, [&](const std::vector<std::string>& key) {
      return std::ranges::all_of(key, [&](const std::string& column) {
        return std::ranges::count(row.columns, column, [](const auto& one) { return one.first; }) >
               0;
      });
    });
  }

  // The row is one that an earlier statement of the same transaction claimed, or was given a key
  // for.
  void take_result(const RowNeed& row) {
    const auto open = open_in(row);
    const bool is_written = row.keyed != nullptr && row.role == Use::Role::equals;
    if (open.empty() || (!is_written && !row.is_parent)) return;
    std::size_t first_use = row.step;
    for (const auto& [column, variable] : open)
      first_use = std::min(first_use, variable->mentions.front().step);
    for (std::size_t step = first_use; step-- > 0;) {
      const Meaning& meaning = form_at(step).meaning;
      const bool claims = meaning.claimed.contains(row.table);
      if (cluster_.steps[step].example != cluster_.steps[row.step].example ||
          (!claims && !meaning.does(Write::insert, row.table))) {
        continue;
      }
      const auto result_for = [&](const std::string& column) {
        return known_.names.returned_as(variables_.statements[step], *row.table, column);
      };
      if (std::ranges::any_of(open, [&](const auto& one) { return result_for(one.first).empty(); }))
        continue;
      const bool is_list = open.front().second->count > 1;
      std::string command =
          is_list ? "\\result" : fmt::format("\\result row {}", ++rows_taken_[step]);
      for (const auto& [column, variable] : open) {
        command += fmt::format(" {}={}", name(column, *row.table, *variable),
                               result_name(result_for(column)));
        if (claims) claimed_.insert(variable);
      }
      after_[step].push_back({command});
      if (claims && row.keyed && row.keyed->moves) note_own_claim(step, row, open.front());
      return;
    }
  }

  static std::string result_name(const std::string& name) {
    return name == "1" ? name : identifier(name);
  }

  void note_own_claim(std::size_t step, const RowNeed& row,
                      const std::pair<std::string, Variable*>& key) {
    draft_.claimed_rows[{row.table, form_at(step).statement_class}] +=
        static_cast<double>(key.second->count);
    if (rows_taken_[step] > 1) return;
    after_[step].push_back({fmt::format("\\refill {} {}={}", row.table->name, identifier(key.first),
                                        key.second->argument),
                            "", row.table});
  }

  // Its result tells a client which rows are now its own, also after the transaction.
  bool hands_rows_over(const Form& form, const Slotted& statement, const db::SourceTable& table,
                       const std::string& column) const {
    return form.meaning.claimed.contains(&table) &&
           (form.meaning.does(Write::update, &table) || known_.traffic.is_sampled()) &&
           !known_.names.returned_as(statement, table, column).empty();
  }

  void take_from_stage(const RowNeed& row) {
    const auto open = open_in(row);
    if (open.empty() || !row.keyed || !row.keyed->moves || row.role != Use::Role::equals) return;
    const std::string lead = lead_of(row);
    Draft::Take take{row.keyed->usual_source(), static_cast<double>(open.front().second->count)};
    for (const auto& [column, variable] : open)
      take.rows = std::max(take.rows, static_cast<double>(variable->count));
    std::vector<double> waits = row.keyed->waits;
    const auto claims = [&](const Form& form) {
      return form.meaning.claimed.contains(row.table) &&
             hands_rows_over(form, known_.forms.slotted(*form.example), *row.table, lead);
    };
    if ((take.stage.empty() || take.stage.ends_with("_new")) &&
        std::ranges::any_of(known_.forms.all(), claims)) {
      take.stage = claim_stage(*row.table);
      take.claimed_from = row.table;
      waits = row.keyed->since_claim;
    }
    if (take.stage.empty()) return;
    take.wait_ms = waits.empty() ? 0 : std::max(0.0, 1000 * median(waits));
    std::string command =
        "\\take " + take.stage + (take.rows > 1 ? fmt::format(" count {:.0f}", take.rows) : "");
    const std::string fallback = row_command(row, open);
    for (const auto& [column, variable] : open) {
      command += fmt::format(" {}={}", variable->argument, identifier(column));
      taken_from_[variable] = take.stage;
    }
    sources_.add(command);
    sources_.add(fallback);
    draft_.takes.push_back(std::move(take));
    draft_.carries_jobs = true;
  }

  // Names the open variables.
  std::string row_command(const RowNeed& row,
                          const std::vector<std::pair<std::string, Variable*>>& open) {
    const auto& [lead_column, lead] = *std::ranges::max_element(open, {}, [](const auto& one) {
      return std::pair(one.second->count, one.second->main().seen->counts.size());
    });
    const Variable::Mention& main = lead->main();
    const bool is_recent =
        known_.store.recent.contains({row.table->name, lead_column}) ||
        (main.use->table &&
         known_.store.recent.contains({main.use->table->name, main.use->column->name}));
    const bool is_copy = row.role != Use::Role::equals;
    std::string command =
        fmt::format("\\row {}{}{}{}{}", row.table->name, is_recent ? " newest" : "",
                    is_copy ? " nullable" : "", main.seen->seen > 1 ? skew_of(*main.seen) : "",
                    lead->count > 1 ? fmt::format(" count {}", lead->count) : "");
    std::string conditions;
    for (const auto& [column, variable] : row.columns) {
      if (!is_copy && variable->is_settled() && variable->value && !is_late(*variable))
        conditions += fmt::format(" {}={}", identifier(column), variable->argument);
    }
    for (const auto& [column, variable] : open)
      command += fmt::format(" {}={}", name(column, *row.table, *variable), identifier(column));
    return command + conditions;
  }

  // It has its value only once a statement has run.
  bool is_late(const Variable& variable) const {
    return std::ranges::any_of(after_, [&](const std::vector<Draft::Line>& lines) {
      return std::ranges::any_of(lines, [&](const Draft::Line& line) {
        return line.text.find(" " + variable.argument + "=") != std::string::npos;
      });
    });
  }

  // A single few-valued column keeps the skew of the log better as a choice among its values.
  bool is_a_choice(const RowNeed& row, const Variable& variable) const {
    const Variable::Mention& main = variable.main();
    const auto is_known = [&](const auto& one) {
      return !one.first || known_.is_listed(*one.first, *main.use) ||
             (!row.is_parent && !covers_key(row) && known_.vocabulary.is_public(*one.first) &&
              !number_in(*one.first));
    };
    return main.seen->counts.size() <= 30 && std::ranges::all_of(main.seen->counts, is_known);
  }

  void draw_rows() {
    std::vector<const RowNeed*> order;
    for (const RowNeed& row : variables_.rows) {
      const TableShape* shape = known_.shape_of(row.table);
      if (row.role == Use::Role::equals && (!shape || shape->rows > 0 || row.is_parent))
        order.push_back(&row);
    }
    std::ranges::stable_sort(order, std::greater(), [](const RowNeed* row) {
      return std::tuple(row->is_parent, row->keyed != nullptr, open_in(*row).size(),
                        row->table->rows);
    });
    for (const RowNeed* row : order) {
      const auto open = open_in(*row);
      if (open.empty() || (open.size() == 1 && is_a_choice(*row, *open.front().second))) continue;
      sources_.add(row_command(*row, open));
      draft_.carries_jobs |= covers_key(*row) && open.front().second->varies();
    }
    // What cannot be made up for a column is copied from a row.
    for (const RowNeed& row : variables_.rows) {
      auto open = open_in(row);
      std::erase_if(open, [&](const auto& one) {
        const auto kind = row.table->find(one.first)->kind;
        return !is_unknown(one.second->value) && kind != ColumnShape::Kind::other &&
               kind != ColumnShape::Kind::array;
      });
      if (!open.empty()) sources_.add(row_command(row, open));
    }
  }

  void settle_rest(Variable& variable) {
    if (variable.is_settled()) return;
    const Variable::Mention& main = variable.main();
    if (is_unknown(variable.value)) {
      const RowNeed row{main.use->table, {{main.use->column->name, &variable}}, main.step};
      return sources_.add(row_command(row, row.columns));
    }
    const std::optional<std::string> clock = sources_.clock(variable.value, *main.seen, *main.use);
    variable.argument =
        clock ? *clock
              : sources_.varying(variable.value, variable.is_number, *main.seen, *main.use);
  }

  void hand_over_claim(std::size_t step) {
    const Form& form = form_at(step);
    for (const db::SourceTable* table : form.meaning.claimed) {
      draft_.carries_jobs |= form.meaning.does(Write::update, table);
      const std::string stage = claim_stage(*table);
      std::string result;
      std::string put;
      std::string refill;
      std::set<std::string> columns;
      for (const std::vector<std::string>& key : table->unique_keys)
        columns.insert(key.begin(), key.end());
      for (const std::string& column : columns) {
        const std::string as =
            known_.names.returned_as(variables_.statements[step], *table, column);
        const bool is_first_key = table->find(column)->has_fresh_default || columns.size() == 1;
        if (!hands_rows_over(form, variables_.statements[step], *table, column) ||
            (as == "1" && !is_first_key))
          continue;
        const std::string variable = sources_.new_variable({.column = table->find(column)});
        result += fmt::format(" {}={}", variable, result_name(as));
        put += fmt::format(" {}={}", identifier(column), variable);
        if (refill.empty() || is_first_key)
          refill = fmt::format(" {}={}", identifier(column), variable);
      }
      if (result.empty()) continue;
      after_[step].push_back({"\\result" + result, stage});
      after_[step].push_back({fmt::format("\\put {}{}", stage, put), stage});
      after_[step].push_back({"\\refill " + table->name + refill, stage, table});
    }
    const auto adds = [&](const Meaning::Change& one) {
      return one.verb == Write::insert && !form.meaning.does(Write::remove, one.table) &&
             (form.meaning.changes.size() == 1 || form.meaning.calls_function);
    };
    draft_.carries_jobs |= std::ranges::any_of(form.meaning.changes, adds);
  }

  void hand_over(const RowNeed& row) {
    if (!row.keyed || !row.keyed->moves) return;
    const Variable* lead = variables_.by_slot[row.step][row.keyed->slots.front()].front();
    if (!is_variable(lead->argument)) return;
    if (row.keyed->verb == Write::remove) {
      if (!taken_from_.contains(lead) && !claimed_.contains(lead) && row.keyed->slots.size() == 1)
        after_[row.step].push_back({fmt::format("\\forget {} {}={}", row.table->name,
                                                identifier(lead_of(row)), lead->argument)});
      return;
    }
    const auto moves_again = [&](const RowNeed& later) {
      return later.step > row.step && later.keyed && later.keyed->moves &&
             later.table == row.table &&
             variables_.by_slot[later.step][later.keyed->slots.front()].front() == lead;
    };
    if (std::ranges::any_of(variables_.rows, moves_again)) return;
    std::string command = "\\put " + row.keyed->stage;
    for (const std::size_t slot : row.keyed->slots) {
      command +=
          fmt::format(" {}={}", identifier(form_at(row.step).meaning.uses[slot].column->name),
                      variables_.by_slot[row.step][slot].front()->argument);
    }
    after_[row.step].push_back({command, row.keyed->stage});
    draft_.puts.push_back({row.keyed->stage, static_cast<double>(lead->count),
                           taken_from_.contains(lead) ? taken_from_.at(lead) : "",
                           claimed_.contains(lead)});
  }

  std::string argument_for(const Slot& slot, const std::vector<Variable*>& items, const Use& use,
                           std::vector<Draft::Line>& lines) {
    std::vector<std::string> arguments;
    arguments.reserve(items.size());
    for (const Variable* item : items) arguments.push_back(item->argument);
    if (slot.list != Slot::List::array) return arguments.front();
    if (arguments.size() == 1 && arguments.front() == "'{}'") return arguments.front();
    std::string array = sources_.new_variable(use);
    lines.push_back({fmt::format("\\array {} {}", array, joined(arguments, " "))});
    return array;
  }

  // The real row was new, and the one that the script draws is not.
  void make_room(std::size_t step, std::vector<Draft::Line>& lines) const {
    for (const RowNeed& row : variables_.clashing) {
      if (row.step != step) continue;
      std::vector<std::string> conditions;
      conditions.reserve(row.columns.size());
      for (const auto& [column, variable] : row.columns)
        conditions.push_back(
            fmt::format("{} = {}", identifier(column), in_sql(variable->argument, false)));
      lines.push_back({kAside});
      lines.push_back(
          {fmt::format("DELETE FROM {} WHERE {};", row.table->name, joined(conditions, " AND "))});
    }
  }

  void add_statement(std::size_t step, std::vector<Draft::Line>& lines) {
    const Cluster::Step& source = cluster_.steps[step];
    const Slotted& statement = variables_.statements[step];
    lines.push_back({""});
    if (source.pause_ms > 0)
      lines.push_back({fmt::format("\\sleep {:.0f} ms", rounded(source.pause_ms, 2))});
    make_room(step, lines);
    std::vector<std::string> texts(statement.slots.size());
    std::vector<std::string> bound(source.statement->parameters.size());
    for (std::size_t at = 0; at < statement.slots.size(); ++at) {
      const Slot& slot = statement.slots[at];
      const std::vector<Variable*>& items = variables_.by_slot[step][at];
      if (slot.parameter > 0 && !bound[slot.parameter - 1].empty()) continue;
      const std::string argument = argument_for(slot, items, source.form->meaning.uses[at], lines);
      if (slot.parameter > 0) bound[slot.parameter - 1] = argument;
      const std::string cast(
          slot.list == Slot::List::items
              ? text_between(statement, slot.to, past_casts(statement.tokens, slot.to))
              : "");
      texts[at] = in_sql(argument, slot.is_number);
      for (std::size_t item = 1; slot.list == Slot::List::items && item < items.size(); ++item)
        texts[at] += cast + ", " + in_sql(items[item]->argument, slot.is_number);
    }
    std::ranges::replace(bound, std::string(), std::string("NULL"));
    if (source.repeat != 1) lines.push_back({fmt::format("\\repeat {}", rounded(source.repeat))});
    if (source.statement->is_prepared || !bound.empty())
      lines.push_back({std::string(trimmed(
          (source.statement->is_prepared ? "\\execute " : "\\bind ") + joined(bound, " ")))});
    lines.push_back({script_text(statement, texts)});
    std::ranges::move(after_[step], std::back_inserter(lines));
    holds_session_locks_ |= has_word(
        statement.tokens, {"pg_advisory_lock", "pg_try_advisory_lock", "pg_advisory_lock_shared"});
    if (step + 1 < cluster_.steps.size() || !holds_session_locks_) return;
    lines.insert(lines.end(), {{kAside}, {"SELECT pg_advisory_unlock_all();"}});
  }

  static std::string_view text_between(const Slotted& statement, std::size_t from, std::size_t to) {
    return from == to ? "" : text_of(Tokens(statement.tokens).subspan(from, to - from));
  }

  const Cluster& cluster_;
  Knowledge& known_;
  ValueSources sources_;
  Variables variables_;
  std::vector<std::vector<Draft::Line>> after_;  // by step
  std::map<std::size_t, int> rows_taken_;        // of each step's result
  std::set<const Variable*> claimed_;
  std::map<const Variable*, std::string> taken_from_;
  bool holds_session_locks_ = false;
  Draft draft_;
};

}  // namespace

Draft draft_of(const Cluster& cluster, Knowledge& known) { return Drafter(cluster, known).draft(); }

}  // namespace headroom::capture
