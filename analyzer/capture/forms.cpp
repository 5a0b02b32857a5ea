#include "analyzer/capture/forms.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/statistics.h"
#include "base/text.h"
#include "sql/files/guard.h"
#include "sql/kinds.h"
#include "sql/quote.h"
#include "sql/shapes/parse_tree.h"
#include "sql/shapes/shape.h"
#include "sql/shapes/state_constants.h"

namespace headroom::capture {
namespace {

constexpr std::size_t kMostForms = 4000;
constexpr std::size_t kMostSlots = 4000;
constexpr std::size_t kMostValuesSeen = 1000;
constexpr std::size_t kLongestValue = 200;
constexpr std::size_t kExamplesForStates = 30;  // of each class

std::uint64_t hash_of_words(const Slotted& statement) {
  std::uint64_t hash = 0;
  const auto add = [&](std::uint64_t part) { hash = (hash ^ part) * 0x9E3779B97F4A7C15 + 1; };
  std::size_t at = 0;
  const auto add_until = [&](std::size_t end) {
    for (; at < end; ++at) add(std::hash<std::string_view>()(statement.tokens[at].text));
  };
  for (const Slot& slot : statement.slots) {
    add_until(slot.from);
    add(slot.parameter * 8 + static_cast<std::size_t>(slot.list) * 2 + (slot.is_number ? 1 : 0));
    at = slot.to;
  }
  add_until(statement.tokens.size());
  return hash;
}

// Those that leave nothing behind in their session.
bool can_be_sent_anywhere(Tokens part) {
  if (is_query(part)) return !part[0].is("execute");
  if (part[0].is("set"))
    return token_at(part, 1).is_any({"local", "transaction", "constraints"}) &&
           !has_word(part, {"role", "snapshot", "authorization"});
  return part[0].is_any({"begin", "start", "commit", "end", "rollback", "abort", "savepoint",
                         "release", "show", "lock", "notify", "declare", "fetch", "close"}) &&
         !has_word(part, {"prepared", "hold"});
}

shapes::States states_of_functions(const Catalog& catalog) {
  shapes::States states(catalog);
  for (const Definition& function : catalog.functions) {
    for (const shapes::Embedded& inside : shapes::statements_in(function)) {
      if (const auto shape = shapes::shape_of(inside.sql, catalog))
        states.learn(inside.sql, *shape);
    }
  }
  return states;
}

bool is_numbered_state(const Use& use, const std::string& value) {
  constexpr double kFewStates = 10;
  return use.role == Use::Role::sets && use.column->kind == ColumnShape::Kind::integer &&
         use.column->is_indexed && value.size() == 1 &&
         use.column->distinct.value_or(HUGE_VAL) <= kFewStates;
}

void add_candidates(const Slotted& call, const Meaning& meaning, StateCandidates& candidates) {
  for (std::size_t at = 0; at < call.slots.size(); ++at) {
    const Use& use = meaning.uses[at];
    for (const db::Value& value : call.slots[at].values) {
      if (use.column && value && !is_unknown(value))
        candidates[{use.table, use.column, *value}] |= is_numbered_state(use, *value);
    }
  }
}

// The few-valued columns that a claim picks by. Each queue has its own workers, with their own
// pace.
std::string queue_in(const Slotted& statement, const Meaning& meaning) {
  constexpr double kFewQueues = 8;
  std::string queue;
  for (std::size_t at = 0; at < statement.slots.size(); ++at) {
    const Use& use = meaning.uses[at];
    if (use.role != Use::Role::equals || !meaning.claimed.contains(use.table) ||
        !meaning.does(Write::update, use.table) ||
        use.column->distinct.value_or(HUGE_VAL) > kFewQueues) {
      continue;
    }
    for (const db::Value& value : statement.slots[at].values)
      queue += is_unknown(value) ? "" : " " + value.value_or("");
  }
  return queue;
}

void add_values(const Slot& slot, double sent_at, SlotValues& values) {
  if (values.seen >= kMostValuesSeen) return;
  ++values.calls;
  values.items += slot.values.size();
  for (const db::Value& value : slot.values) {
    if (values.seen++ >= 2 * kMostValuesSeen) return;
    const bool is_long = value && value->size() > kLongestValue;
    ++values.counts[is_long ? fmt::format("{}{}", value->substr(0, kLongestValue),
                                          std::hash<std::string>()(*value))
                            : value];
    if (const auto time = value ? time_in(*value) : std::nullopt)
      values.offsets.push_back(*time - sent_at);
  }
}

}  // namespace

std::string table_in_ddl(std::string_view sql, std::string_view verb) {
  TokenCursor tokens(sql, Dialect::postgres);
  if (!tokens.skip(verb)) return "";
  for (const char* word : {"temporary", "temp", "unlogged"}) tokens.skip(word);
  if (!tokens.skip("table")) return "";
  if (!tokens.skip("if not exists")) tokens.skip("if exists");
  Token name = tokens.next();
  if (tokens.skip(".")) name = tokens.next();
  return name.value();
}

Forms::Forms(const Traffic& traffic, const Names& names, const Catalog& catalog,
             Vocabulary& vocabulary)
    : traffic_(traffic), recording_(traffic.recording), names_(names), vocabulary_(vocabulary) {
  find_scratch_tables();
  study_classes();
  find_states(catalog);
  tally();
  for (Form& form : forms_) find_keyed_rows(form);
  follow_keys();
}

Slotted Forms::slotted(const Recording::Statement& statement) const {
  return slots_in(recording_.texts[statement.text].sql, statement.parameters);
}

void Forms::find_scratch_tables() {
  std::set<std::string> made;
  for (const Recording::Text& text : recording_.texts) {
    if (std::string name = table_in_ddl(text.sql, "create");
        !name.empty() && !names_.table("", name)) {
      if (lower_case(on_one_line(text.sql)).find("on commit drop") != std::string::npos)
        scratch_tables_.insert(name);
      made.insert(std::move(name));
    }
    if (std::string name = table_in_ddl(text.sql, "drop"); made.contains(name))
      scratch_tables_.insert(std::move(name));
  }
}

Forms::ClassFacts Forms::facts_of(const std::string& sql) const {
  ClassFacts facts{.changes_schema = scratch_tables_.contains(table_in_ddl(sql, "create")) ||
                                     scratch_tables_.contains(table_in_ddl(sql, "drop"))};
  const std::vector<Token> tokens = scan(sql, Dialect::postgres);
  const std::vector<Tokens> parts = parts_of(tokens);
  if (parts.empty() || (!facts.changes_schema && !std::ranges::all_of(parts, can_be_sent_anywhere)))
    return {"changes its session or the schema"};
  if (reaches_outside(sql, Dialect::postgres)) return {"reaches outside the database"};
  std::set<std::string> own_names = scratch_tables_;
  std::vector<Relation> named;
  shapes::walk(shapes::parse(sql).value_or(shapes::Node()), [&](const shapes::Node& node) {
    if (node["ctename"]) own_names.insert(node["ctename"].text);
    if (node["relname"]) named.push_back({node["schemaname"].text, node["relname"].text});
    return node.kind != "LockingClause";
  });
  for (const Relation& name : named) {
    if (own_names.contains(name.name) || names_.is_relation(name.schema, name.name)) continue;
    return {fmt::format("names {}, which the store lacks", name.label()), name.label()};
  }
  return facts;
}

void Forms::study_classes() {
  std::vector<bool> is_known(recording_.classes.size());
  classes_.resize(recording_.classes.size(), {"is one of too many different statements"});
  std::size_t known = 0;
  for (const Recording::Text& text : recording_.texts) {
    if (is_known[text.statement_class] || ++known > kMostForms) continue;
    is_known[text.statement_class] = true;
    classes_[text.statement_class] = facts_of(text.sql);
    if (classes_[text.statement_class].left_out.empty())
      vocabulary_.allow_words_of(scan(text.sql, Dialect::postgres));
  }
}

// By the rule that decides which constants a report may show.
void Forms::find_states(const Catalog& catalog) {
  shapes::States states = states_of_functions(catalog);
  std::vector<std::size_t> seen(classes_.size());
  StateCandidates candidates;
  for (const Recording::Transaction& transaction : recording_.transactions) {
    for (const Recording::Statement& statement : transaction.statements) {
      const Recording::Text& text = recording_.texts[statement.text];
      if (!classes_[text.statement_class].left_out.empty() ||
          ++seen[text.statement_class] > kExamplesForStates)
        continue;
      const Slotted call = slotted(statement);
      if (call.slots.size() > kMostSlots) continue;
      const auto [known, is_new] = meanings_.try_emplace(hash_of_words(call));
      if (is_new) known->second = names_.meaning_of(call);
      const bool tells_more = is_new || !known->second.changes.empty();
      if (const auto shape = tells_more ? shapes::shape_of(text.sql, catalog) : std::nullopt)
        states.learn(text.sql, *shape);
      add_candidates(call, known->second, candidates);
    }
  }
  keep_states(candidates, states);
}

void Forms::keep_states(const StateCandidates& candidates, const shapes::States& states) {
  for (const auto& [candidate, is_numbered] : candidates) {
    const auto& [table, column, value] = candidate;
    const std::string literal = number_in(value) ? value : in_quotes(value, '\'');
    Access access{.table = table->relation,
                  .filters = {{column->name, Comparison::equal, {literal}}}};
    states.keep_in(access);
    if (!is_numbered && access.filters.front().constants.empty() &&
        column->kind != ColumnShape::Kind::label)
      continue;
    states_.emplace(column, value);
    vocabulary_.allow(value);
  }
}

std::string Forms::states_in(const Slotted& slotted, const Meaning& meaning, bool only_set) const {
  std::set<std::string> states;
  for (std::size_t at = 0; at < slotted.slots.size(); ++at) {
    const Use& use = meaning.uses[at];
    if (!use.column || (only_set && use.role != Use::Role::sets)) continue;
    for (const db::Value& value : slotted.slots[at].values) {
      if (value && !value->empty() && states_.contains({use.column, *value})) states.insert(*value);
    }
  }
  return joined({states.begin(), states.end()}, "-");
}

std::size_t Forms::number_of(const Recording::Statement& statement, const Slotted& slotted) {
  const std::size_t its_class = recording_.texts[statement.text].statement_class;
  std::string left_out = classes_[its_class].left_out;
  if (slotted.slots.size() > kMostSlots) left_out = "holds too many values";
  std::uint64_t hash = left_out.empty() ? hash_of_words(slotted) : its_class;
  if (left_out.empty() && !meanings_.contains(hash) && meanings_.size() >= kMostForms)
    std::tie(left_out, hash) = std::pair("is one of too many different statements", its_class);
  if (left_out.empty() && !meanings_.contains(hash)) meanings_[hash] = names_.meaning_of(slotted);
  const std::string states = left_out.empty() ? states_in(slotted, meanings_.at(hash), false) +
                                                    queue_in(slotted, meanings_.at(hash))
                                              : "";
  const auto [known, is_new] = known_.try_emplace({hash, states}, forms_.size());
  if (!is_new) return known->second;
  Form& form = forms_.emplace_back(Form{.statement_class = its_class,
                                        .states = states,
                                        .example = &statement,
                                        .is_control = recording_.classes[its_class].is_control,
                                        .changes_schema = classes_[its_class].changes_schema,
                                        .left_out = left_out});
  if (left_out.empty()) {
    form.meaning = meanings_.at(hash);
    form.slots.resize(slotted.slots.size());
  }
  return known->second;
}

void Forms::tally() {
  constexpr double kQuarterHour = 900;
  for (std::size_t at = 0; at < recording_.transactions.size(); ++at) {
    starts_.push_back(numbers_.size());
    for (const Recording::Statement& statement : recording_.transactions[at].statements) {
      const Slotted call = slotted(statement);
      numbers_.push_back(static_cast<std::uint32_t>(number_of(statement, call)));
      Form& form = forms_[numbers_.back()];
      form.calls += traffic_.weight_of(at);
      for (std::size_t slot = 0; slot < form.slots.size(); ++slot)
        add_values(call.slots[slot], *recording_.began_at + statement.seconds, form.slots[slot]);
    }
  }
  // Most times that a scheduler sends are its own present.
  std::vector<double> offsets;
  for (const Form& form : forms_) {
    for (const SlotValues& values : form.slots) {
      if (values.varies() && !values.offsets.empty()) offsets.push_back(median(values.offsets));
    }
  }
  const double usual = offsets.empty() ? 0 : median(offsets);
  const double zone = std::round(usual / kQuarterHour) * kQuarterHour;
  if (std::abs(zone) <= 56 * kQuarterHour && std::abs(usual - zone) < 5 && offsets.size() > 2)
    clock_skew_ = zone;
}

std::pair<double, std::string> Forms::foreign_share() const {
  double all = 0;
  double foreign = 0;
  std::string name;
  for (const Form& form : forms_) {
    const std::string& missing = classes_[form.statement_class].missing_table;
    all += !missing.empty() || !form.meaning.tables.empty() ? form.calls : 0;
    foreign += missing.empty() ? 0 : form.calls;
    if (name.empty()) name = missing;
  }
  return {ratio(foreign, all), name};
}

std::map<std::string, TableInterest> Forms::interests() const {
  constexpr std::size_t kValuesToFind = 64;
  const auto is_key = [](const Use& use) {
    return std::ranges::count(use.table->unique_keys, std::vector{use.column->name}) > 0;
  };
  std::map<std::string, TableInterest> all;
  for (const Form& form : forms_) {
    for (const db::SourceTable* table : form.meaning.tables) all[table->name];
    for (std::size_t at = 0; at < form.slots.size(); ++at) {
      const Use& use = form.meaning.uses[at];
      if (use.role != Use::Role::equals) continue;
      std::set<std::string>& values = all[use.table->name].values[use.column->name];
      for (const auto& [value, count] : form.slots[at].counts) {
        if (value && values.size() < kValuesToFind && !is_unknown(value)) values.insert(*value);
      }
    }
    for (auto [child, parent] : form.meaning.joins) {
      if (!is_key(parent)) std::swap(child, parent);
      if (is_key(parent) && !is_key(child) && child.column->kind == parent.column->kind)
        all[child.table->name].joins.push_back(
            {{child.column->name}, parent.table->name, {parent.column->name}});
    }
  }
  return all;
}

}  // namespace headroom::capture
