#include "analyzer/capture/joint_choice.h"

#include <fmt/core.h>

#include "base/text.h"

namespace headroom::capture {
namespace {

constexpr std::size_t kMostCallsCompared = 1000;
constexpr std::size_t kMostCombinations = 100;

std::map<db::Row, std::size_t> combinations_of(const Form& form, const std::vector<Variable*>& open,
                                               const Knowledge& known) {
  std::map<db::Row, std::size_t> counts;
  const auto& transactions = known.traffic.recording.transactions;
  for (std::size_t at = 0, calls = 0; at < transactions.size() && calls < kMostCallsCompared;
       ++at) {
    for (std::size_t n = 0; n < transactions[at].statements.size(); ++n) {
      if (&known.forms.of(at, n) != &form) continue;
      const Slotted call = known.forms.slotted(transactions[at].statements[n]);
      db::Row values;
      values.reserve(open.size());
      for (const Variable* variable : open)
        values.push_back(call.slots[variable->mentions.front().slot].values.front());
      ++counts[values];
      ++calls;
    }
  }
  return counts;
}

}  // namespace

void choose_together(const Form& form, std::size_t step, const Knowledge& known,
                     ValueSources& sources, Variables& variables) {
  std::vector<Variable*> open;
  double possible = 1;
  for (Variable& variable : variables.all) {
    const Variable::Mention& first = variable.mentions.front();
    if (variable.is_settled() || first.step != step || first.use->role != Use::Role::equals ||
        is_unknown(variable.value) ||
        variables.statements[step].slots[first.slot].list != Slot::List::none ||
        !sources.are_few(*first.seen, *first.use)) {
      continue;
    }
    open.push_back(&variable);
    possible *= static_cast<double>(first.seen->counts.size());
  }
  if (open.size() < 2) return;
  const std::map<db::Row, std::size_t> counts = combinations_of(form, open, known);
  if (counts.size() > kMostCombinations || static_cast<double>(counts.size()) >= possible) return;
  std::string choices;
  for (const auto& [values, count] : counts) {
    choices += ' ';
    for (std::size_t at = 0; at < open.size(); ++at)
      choices +=
          ' ' + sources.constant(values[at], open[at]->is_number, *open[at]->mentions.front().use);
    choices += fmt::format(" {}", count);
  }
  std::vector<std::string> names;
  names.reserve(open.size());
  for (Variable* variable : open)
    names.push_back(variable->argument = sources.new_variable(*variable->mentions.front().use));
  sources.add(fmt::format("\\choose {}{}", joined(names), choices));
}

}  // namespace headroom::capture
