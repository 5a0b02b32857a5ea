#include "analyzer/capture/variables.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "analyzer/capture/statement_text.h"
#include "sql/mask.h"

namespace headroom::capture {
namespace {

bool is_in(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

bool refers_by(const Use& use) {
  return use.column && std::ranges::any_of(use.table->foreign_keys, [&](const Link& key) {
           return is_in(key.columns, use.column->name);
         });
}

bool is_in_a_key(const Use& use) {
  return use.column && std::ranges::any_of(use.table->unique_keys, [&](const auto& key) {
           return is_in(key, use.column->name);
         });
}

Variable* variable_for(const RowNeed& row, const std::string& column) {
  const auto found =
      std::ranges::find(row.columns, column, [](const auto& one) { return one.first; });
  return found == row.columns.end() ? nullptr : found->second;
}

class Gatherer {
 public:
  Gatherer(const Cluster& cluster, Knowledge& known, ValueSources& sources, Variables& variables)
      : cluster_(cluster), known_(known), sources_(sources), variables_(variables) {}

  void gather() && {
    for (std::size_t step = 0; step < cluster_.steps.size(); ++step) add_step(step);
    for (Variable& variable : variables_.all) settle_if_plain(variable);
    for (const RowNeed& row : std::vector(variables_.rows)) {
      if (row.role == Use::Role::inserts) give_new_keys(row);
      if (row.role != Use::Role::equals) add_parents(row);
    }
  }

 private:
  void add_step(std::size_t step) {
    const Form& form = *cluster_.steps[step].form;
    const Slotted& statement =
        variables_.statements.emplace_back(known_.forms.slotted(*cluster_.steps[step].statement));
    auto& by_slot = variables_.by_slot.emplace_back(statement.slots.size());
    std::map<int, RowNeed> rows;
    for (std::size_t at = 0; at < statement.slots.size(); ++at) {
      const Slot& slot = statement.slots[at];
      const Variable::Mention mention{step, at, &form.meaning.uses[at], &form.slots[at]};
      const Use& use = *mention.use;
      const bool is_one = slot.values.size() == 1 || is_list_of_keys(slot, mention);
      for (std::size_t item = 0; item < (is_one ? 1 : slot.values.size()); ++item) {
        Variable& variable = variable_at(slot, item, mention);
        by_slot[at].push_back(&variable);
        if (!is_one && !variable.is_settled() && !is_unknown(variable.value))
          variable.argument = fixed(variable, mention);
        if (is_one && slot.list != Slot::List::none && is_list_of_keys(slot, mention))
          variable.count = std::max<std::size_t>(1, std::llround(mention.seen->mean_items()));
      }
      if (!is_one || !use.column || use.role == Use::Role::bounds) continue;
      const auto keyed = std::ranges::find(form.rows, use.row, &KeyedRow::row);
      rows.try_emplace(
              use.row,
              RowNeed{use.table, {}, step, use.role, keyed == form.rows.end() ? nullptr : &*keyed})
          .first->second.columns.emplace_back(use.column->name, by_slot[at].front());
    }
    for (auto& [number, row] : rows) variables_.rows.push_back(std::move(row));
  }

  bool is_list_of_keys(const Slot& slot, const Variable::Mention& mention) const {
    const auto is_common = [&](const db::Value& value) {
      return !value || known_.is_listed(*value, *mention.use) ||
             (known_.vocabulary.is_public(*value) && !number_in(*value));
    };
    const ColumnShape* column = known_.shape_of(*mention.use);
    return mention.use->role == Use::Role::equals && !slot.values.empty() &&
           (!column || column->has_others() || is_in_a_key(*mention.use)) &&
           !std::ranges::all_of(slot.values, is_common);
  }

  // A short or public value is the same as another only by chance, unless it is for the same
  // column.
  Variable& variable_at(const Slot& slot, std::size_t item, const Variable::Mention& mention) {
    constexpr std::size_t kTellingBytes = 4;
    const db::Value& value = slot.values[item];
    const Use& use = *mention.use;
    const bool is_telling = value && (is_unknown(value) || (value->size() >= kTellingBytes &&
                                                            !known_.vocabulary.is_public(*value)));
    const bool is_key = is_in_a_key(use) || refers_by(use);
    const std::string scope = is_telling ? ""
                              : slot.parameter > 0 && !use.column
                                  ? fmt::format("{} {}", mention.step, slot.parameter)
                              : is_key && mention.seen->varies() ? "key"
                              : use.column && mention.seen->varies()
                                  ? use.column->name
                                  : fmt::format("{} {} {}", mention.step, mention.slot, item);
    const bool is_list = slot.values.size() > 1 && is_list_of_keys(slot, mention);
    Variable*& variable =
        known_values_[{cluster_.steps[mention.step].example, value, scope, is_list}];
    // One parameter has one value, whatever it is used for.
    if (slot.parameter > 0) {
      Variable*& same = parameters_[{mention.step, slot.parameter, item}];
      if (same) variable = same;
      if (!variable) variable = &variables_.all.emplace_back(Variable{value, slot.is_number});
      same = variable;
    }
    if (!variable) variable = &variables_.all.emplace_back(Variable{value, slot.is_number});
    variable->mentions.push_back(mention);
    return *variable;
  }

  std::string fixed(const Variable& variable, const Variable::Mention& mention) {
    const std::optional<std::string> clock =
        sources_.clock(variable.value, *mention.seen, *mention.use);
    return clock ? *clock : sources_.constant(variable.value, variable.is_number, *mention.use);
  }

  // In a list of rows, each keeps its own few-valued columns, or two would be the same.
  bool is_of_listed_row(const Variable& variable) const {
    const Variable::Mention& main = variable.main();
    const auto& changes = cluster_.steps[main.step].form->meaning.changes;
    return main.use->role == Use::Role::inserts && variable.value &&
           std::ranges::any_of(changes, [](const Meaning::Change& one) { return one.rows > 1; }) &&
           (known_.is_listed(*variable.value, *main.use) ||
            (known_.vocabulary.is_public(*variable.value) && !refers_by(*main.use)));
  }

  // A key that is always the same is still a row's, and the stand-in has other keys.
  bool needs_a_row(const Variable& variable) const {
    const Use& use = *variable.main().use;
    const ColumnShape* column = known_.shape_of(use);
    if (!use.column || !variable.value || known_.is_listed(*variable.value, use)) return false;
    if (use.role == Use::Role::inserts || use.role == Use::Role::sets) {
      const bool is_odd = use.column->kind == ColumnShape::Kind::other &&
                          !known_.vocabulary.is_public(*variable.value);
      const bool is_own_key =
          use.role == Use::Role::inserts &&
          std::ranges::count(use.table->unique_keys, std::vector{use.column->name}) > 0;
      return refers_by(use) || is_odd || is_own_key;
    }
    return use.role == Use::Role::equals && (!column || column->has_others()) &&
           (is_in_a_key(use) || refers_by(use) || !known_.vocabulary.is_public(*variable.value));
  }

  void settle_if_plain(Variable& variable) {
    if (variable.is_settled()) return;
    const Variable::Mention& main = variable.main();
    const bool is_looked_up =
        main.use->role == Use::Role::equals && variable.value && known_.shape_of(*main.use);
    if (!is_looked_up)
      variable.argument = sources_.clock(variable.value, *main.seen, *main.use).value_or("");
    if (variable.is_settled()) return;
    if (is_unknown(variable.value)) return settle_unknown(variable);
    if (!variable.value || is_of_listed_row(variable) ||
        (!variable.varies() && !needs_a_row(variable)))
      variable.argument = fixed(variable, main);
  }

  void settle_unknown(Variable& variable) {
    const Variable::Mention& main = variable.main();
    const Slotted& statement = variables_.statements[main.step];
    const Slot& slot = statement.slots[main.slot];
    for (const Variable::Mention& mention : variable.mentions) {
      if (mention.use->role != Use::Role::limits) continue;
      variable.argument = statement.tokens[statement.slots[mention.slot].from - 1].is("offset")
                              ? "0"
                              : usual_rows(main.step);
    }
    if (token_at(statement.tokens, slot.from - 2).is("extract")) variable.argument = "epoch";
    if (variable.is_settled()) return;
    const auto is_sum = [&](std::size_t at) {
      return token_at(statement.tokens, at).is_any({"+", "-", "*", "/", "%"});
    };
    const std::string cast = cast_of(statement, slot);
    if (!main.use->column) {
      const bool is_number = cast.empty() ? is_sum(slot.from - 1) || is_sum(slot.to)
                                          : cast.starts_with("int") || cast == "bigint";
      variable.argument = sources_.guess(is_number ? "int" : cast, slot.parameter > 0);
    } else if (const std::string* state = first_state(main)) {
      variable.argument = sources_.constant(*state, false, *main.use);
    }
    // A state that a statement sets is likely one that the load names for that column.
    for (const Variable& other : variables_.all) {
      const bool is_state =
          other.value && !is_unknown(other.value) && known_.vocabulary.is_public(*other.value);
      if (main.use->role == Use::Role::sets && main.use->column->kind == ColumnShape::Kind::label &&
          other.main().use->column == main.use->column && is_state) {
        variable.argument = sources_.constant(other.value, false, *main.use);
      }
    }
  }

  // A job starts in the state that the newest rows have, and is claimed from it. Null where the
  // column's values do not lie apart in the heap.
  const std::string* first_state(const Variable::Mention& mention) const {
    constexpr double kApart = 0.25;
    const Use& use = *mention.use;
    const TableShape* table = known_.shape_of(use.table);
    const bool is_claim = use.role == Use::Role::equals &&
                          cluster_.steps[mention.step].form->meaning.claimed.contains(use.table);
    if (!table || (!is_claim && use.role != Use::Role::inserts)) return nullptr;
    const auto at = static_cast<std::size_t>(std::ranges::find(table->joint, use.column->name) -
                                             table->joint.begin());
    if (at == table->joint.size() || known_.shape_of(use)->has_others()) return nullptr;
    std::map<std::string, std::pair<double, double>> sums;  // of places, and of rows
    for (const Group& group : table->groups) {
      auto& [places, rows] = sums[group.cells[at].value_or("")];
      places += group.rows * value_at(group.places, 0.5);
      rows += group.rows;
    }
    const auto& common = known_.shape_of(use)->common;
    const auto place_of = [&](const auto& one) {
      return ratio(sums[one.first].first, sums[one.first].second);
    };
    const auto [first, last] = std::ranges::minmax_element(common, {}, place_of);
    return first != last && place_of(*last) - place_of(*first) > kApart ? &last->first : nullptr;
  }

  std::string usual_rows(std::size_t step) const {
    const std::string& sql =
        known_.traffic.recording.texts[cluster_.steps[step].statement->text].sql;
    const db::StatementCounters* counted = known_.watched.find(class_key(sql, Dialect::postgres));
    return fmt::format(
        "{:.0f}",
        counted ? std::max(1.0, std::ceil(ratio(counted->work.rows, counted->calls))) : 1);
  }

  void give_new_keys(const RowNeed& row) {
    constexpr double kMostlyDistinct = 0.7;
    const auto is_fresh = [&](const Variable* variable) { return fresh_.contains(variable); };
    for (const std::vector<std::string>& key : row.table->unique_keys) {
      RowNeed whole{row.table, {}, row.step};
      Variable* best = nullptr;
      const Variable::Mention* at = nullptr;
      bool is_new = false;
      for (const std::string& column : key) {
        Variable* variable = variable_for(row, column);
        is_new |= !variable || !variable->value || is_fresh(variable) ||
                  row.table->find(column)->kind == ColumnShape::Kind::time;
        if (!variable) continue;
        whole.columns.emplace_back(column, variable);
        const auto here =
            std::ranges::find_if(variable->mentions, [&](const Variable::Mention& one) {
              return one.step == row.step && one.use->column == row.table->find(column);
            });
        if (variable->is_settled() || here == variable->mentions.end() || refers_by(*here->use))
          continue;
        if (here->seen->distinct_share() >= kMostlyDistinct &&
            (!at || here->seen->counts.size() >= at->seen->counts.size()))
          std::tie(best, at) = std::pair(variable, &*here);
      }
      if (is_new) continue;
      if (best) {
        best->argument = sources_.new_key(*best->value, *at->use);
        fresh_.insert(best);
        variables_.has_new_keys = true;
      } else if (!has_word(variables_.statements[row.step].tokens, {"conflict"}) &&
                 !cluster_.steps[row.step].form->meaning.calls_function) {
        variables_.clashing.push_back(std::move(whole));
      }
    }
  }

  void add_parents(const RowNeed& row) {
    for (const Link& key : row.table->foreign_keys) {
      RowNeed parent{
          .table = known_.names.table_called(key.parent), .step = row.step, .is_parent = true};
      for (std::size_t at = 0; at < key.columns.size(); ++at) {
        Variable* variable = variable_for(row, key.columns[at]);
        if (variable && variable->value)
          parent.columns.emplace_back(key.parent_columns[at], variable);
      }
      if (parent.table && parent.columns.size() == key.columns.size())
        variables_.rows.push_back(std::move(parent));
    }
  }

  const Cluster& cluster_;
  Knowledge& known_;
  ValueSources& sources_;
  Variables& variables_;
  std::map<std::tuple<std::size_t, db::Value, std::string, bool>, Variable*> known_values_;
  std::map<std::tuple<std::size_t, std::size_t, std::size_t>, Variable*> parameters_;
  std::set<const Variable*> fresh_;
};

}  // namespace

const Variable::Mention& Variable::main() const {
  const auto found =
      std::ranges::find_if(mentions, [](const Mention& one) { return one.use->column != nullptr; });
  return found == mentions.end() ? mentions.front() : *found;
}

bool Variable::varies() const {
  return std::ranges::any_of(mentions, [](const Mention& one) { return one.seen->varies(); });
}

Variables::Variables(const Cluster& cluster, Knowledge& known, ValueSources& sources) {
  Gatherer(cluster, known, sources, *this).gather();
}

}  // namespace headroom::capture
