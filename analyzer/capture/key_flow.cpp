#include <algorithm>
#include <unordered_map>

#include "analyzer/capture/forms.h"
#include "base/scanning.h"

// Follows each row's key from one write to the next, across transactions and connections.
namespace headroom::capture {
namespace {

constexpr std::size_t kMostWaits = 500;

std::string plain_label(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string label;
  for (const char letter : text.substr(0, kLongest))
    label += is_alphanumeric(letter) ? lowered(letter) : '_';
  return label;
}

// Empty where the row's columns cover no unique key.
std::vector<std::size_t> key_slots(const Form& form, const std::vector<std::size_t>& slots) {
  for (const std::vector<std::string>& key : form.meaning.uses[slots.front()].table->unique_keys) {
    std::vector<std::size_t> covering;
    std::ranges::copy_if(slots, std::back_inserter(covering), [&](std::size_t slot) {
      return std::ranges::count(key, form.meaning.uses[slot].column->name) > 0;
    });
    if (covering.size() != key.size()) continue;
    std::ranges::stable_sort(covering, std::greater(), [&](std::size_t slot) {
      // Where nothing was seen of the values, the planner knows which column tells rows apart.
      return std::pair(form.slots[slot].counts.size(),
                       form.meaning.uses[slot].column->distinct.value_or(0));
    });
    return covering;
  }
  return {};
}

class KeyTrail {
 public:
  struct Call {
    std::size_t transaction = 0;
    double weight = 1;
    double start = 0;
    double end = 0;
  };

  // Sampled calls are in no order, so nothing follows from one to the next.
  explicit KeyTrail(bool is_sampled) : is_sampled_(is_sampled) {}

  void add(Form& form, const Slotted& values, const Call& call) {
    for (const db::SourceTable* table : form.meaning.claimed) claimed_at_[table] = call.end;
    for (KeyedRow& row : form.rows) {
      std::string rest = row.table->name + form.meaning.uses[row.slots.front()].column->name;
      for (std::size_t n = 1; n < row.slots.size(); ++n) {
        const std::vector<db::Value>& items = values.slots[row.slots[n]].values;
        rest += items.empty() ? "" : items.front().value_or("");
      }
      for (const db::Value& key : values.slots[row.slots.front()].values)
        follow(row, rest, key, call);
      if (claimed_at_.contains(row.table) && row.since_claim.size() < kMostWaits && !is_sampled_)
        row.since_claim.push_back(call.start - claimed_at_.at(row.table));
    }
  }

 private:
  struct Last {
    const std::string* stage = nullptr;
    std::size_t transaction = 0;
    double at = 0;
  };

  void follow(KeyedRow& row, const std::string& rest, const db::Value& key, const Call& call) {
    Last unseen;
    Last& before = is_unknown(key) || is_sampled_
                       ? unseen
                       : last_[std::hash<std::string>()(rest + key.value_or(""))];
    if (!before.stage || before.transaction != call.transaction) {
      row.came_from[before.stage ? *before.stage : ""] += call.weight;
      if (before.stage && row.waits.size() < kMostWaits)
        row.waits.push_back(call.start - before.at);
    }
    if (row.moves) before = {&row.stage, call.transaction, call.end};
  }

  bool is_sampled_;
  std::unordered_map<std::size_t, Last> last_;  // by the hash of table, column and key
  std::map<const db::SourceTable*, double> claimed_at_;
};

}  // namespace

std::string KeyedRow::usual_source() const {
  const auto usual =
      std::ranges::max_element(came_from, {}, [](const auto& one) { return one.second; });
  return usual == came_from.end() ? "" : usual->first;
}

void Forms::find_keyed_rows(Form& form) const {
  constexpr double kMostlyOnce = 0.8;
  if (form.meaning.changes.empty()) return;
  std::map<int, std::vector<std::size_t>> rows;
  for (std::size_t at = 0; at < form.slots.size(); ++at) {
    const Use& use = form.meaning.uses[at];
    if (use.role == Use::Role::equals || use.role == Use::Role::inserts)
      rows[use.row].push_back(at);
  }
  const std::string states = states_in(slotted(*form.example), form.meaning, true);
  for (const auto& [number, slots] : rows) {
    const Use& use = form.meaning.uses[slots.front()];
    KeyedRow row{.row = number,
                 .table = use.table,
                 .slots = key_slots(form, slots),
                 .verb = use.role == Use::Role::inserts                ? Write::insert
                         : form.meaning.does(Write::update, use.table) ? Write::update
                         : form.meaning.does(Write::remove, use.table) ? Write::remove
                                                                       : Write::none};
    if (row.slots.empty() || row.verb == Write::none) continue;
    const SlotValues& lead = form.slots[row.slots.front()];
    row.moves = row.verb != Write::update || !states.empty() ||
                (lead.seen > 1 && lead.distinct_share() >= kMostlyOnce);
    const std::string& verb = recording_.classes[form.statement_class].name;
    row.stage = plain_label(use.table->relation.name) + "_" +
                plain_label(row.verb == Write::insert ? "new"
                            : states.empty() ? "after_" + verb.substr(0, verb.find('-')) + "_" +
                                                   std::to_string(form.statement_class)
                                             : states);
    form.rows.push_back(std::move(row));
  }
}

void Forms::follow_keys() {
  KeyTrail trail(traffic_.is_sampled());
  for (std::size_t at = 0; at < recording_.transactions.size(); ++at) {
    const auto& statements = recording_.transactions[at].statements;
    for (std::size_t step = 0; step < statements.size(); ++step) {
      Form& form = forms_[numbers_[starts_[at] + step]];
      const double start = statements[step].seconds;
      trail.add(
          form, form.rows.empty() ? Slotted() : slotted(statements[step]),
          {at, traffic_.weight_of(at), start, start + statements[step].ms.value_or(0) / 1000});
    }
  }
}

}  // namespace headroom::capture
