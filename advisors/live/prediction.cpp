#include "advisors/live/prediction.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "advisors/account/account.h"
#include "advisors/indexes/needs.h"
#include "advisors/live/forms.h"
#include "advisors/rules.h"
#include "advisors/usage.h"
#include "base/text.h"
#include "base/units.h"
#include "model/limits.h"
#include "model/traits.h"

namespace headroom::advisors::live {
namespace {

// On a quiet store any statement is a large share of the work, so a share alone proves nothing. It
// must also cost far more than its rows explain, and come more than once or cost a great deal.
constexpr double kCostlyBuffers = 100;  // a call
constexpr double kHugeBuffers = 10'000;
constexpr std::uint64_t kLeastCalls = 3;
constexpr double kCheapBuffers = 32;  // below this, no index is worth a note

bool is_of(const Proposal& proposal, const Rule& rule) { return proposal.finding.rule == rule.id; }

bool adds_index(const Proposal& proposal) {
  return rule_of(proposal.finding).fix == Rule::Fix::adds_index;
}

const Statement* statement_of(const Proposal& proposal, const Run& run) {
  const auto found = std::ranges::find(run.statements, proposal.aim.statement(), &Statement::sql);
  return found == run.statements.end() ? nullptr : &*found;
}

bool is_costly(const Statement& statement, double buffers_for_a_row) {
  const double buffers = buffers_per_call(statement);
  return buffers >= kCostlyBuffers + buffers_for_a_row * rows_per_call(statement) &&
         (statement.calls >= kLeastCalls || buffers >= kHugeBuffers);
}

bool is_confirmed(const Proposal& proposal, const Run& run) {
  if (proposal.aim.metric == Metric::server_time)
    return false;  // no count shows what it would save
  if (proposal.aim.metric != Metric::buffers || is_of(proposal, kInvalidIndex)) return true;
  // Whether room in the pages pays, and goes on paying, only a trial can tell.
  if (is_of(proposal, kFillFactor) && !proposal.sweep.empty()) return false;
  // A scheduler's authors had reasons for its indexes that a short watch may not show.
  if (rule_of(proposal.finding).fix == Rule::Fix::drops_index) {
    return !run.live->scheduler && proposal.load_share >= limits::kLeastGain;
  }
  const Statement* statement = statement_of(proposal, run);
  return !statement || is_costly(*statement, adds_index(proposal) ? 2 : 10);
}

// Such a finding is about only the statements whose cost it explains, and matters only as far as
// its fix would save time. The account makes warnings of small ones that add up.
void weigh_by_relief(const Run& run, Proposal& proposal) {
  Finding& finding = proposal.finding;
  if (proposal.aim.statements.empty() || proposal.aim.metric != Metric::buffers ||
      !rule_of(finding).predicts_relief) {
    return;
  }
  std::erase_if(finding.statements,
                [](const Blamed& blamed) { return blamed.relief < limits::kLeastGain; });
  std::ranges::stable_sort(finding.statements, std::greater(), [&](const Blamed& blamed) {
    return blamed.relief * run.find_statement(blamed.sql)->total_ms();
  });
  proposal.aim.statements.clear();
  for (const Blamed& blamed : finding.statements) proposal.aim.statements.push_back(blamed.sql);
  finding.saved_share = saved_share(finding, run);
  if (finding.saved_share < limits::kWarningShare) finding.severity = Severity::note;
}

// Whoever reads them, dead rows that nothing can clear only pile up.
void weigh_snapshot(const Run& run, Finding& finding) {
  constexpr double kManyDeadRows = 10'000;
  const std::optional<Culprit>& holder = run.live->snapshot_holder;
  if (!holder) return;
  finding.evidence.push_back(fmt::format("The holder is {}.", name_of(*holder)));
  for (Snippet& snippet : ending(*holder))
    finding.snippets.insert(finding.snippets.begin(), std::move(snippet));
  if (!traits_of(run.server.dialect).vacuum) return;
  finding.caveats.emplace_back("The vacuum clears nothing until the holder has ended.");
  const bool piles_up = std::ranges::any_of(run.catalog.tables, [&](const Table& table) {
    return table.after.dead_rows >= std::max(kManyDeadRows, table.after.rows / 5);
  });
  if (piles_up) finding.severity = std::min(finding.severity, Severity::warning);
}

// We could not read what indexes the table has, or the statement hardly costs anything.
bool is_idle_guess(const Proposal& proposal, const Run& run) {
  if (!adds_index(proposal) || proposal.options.empty()) return false;
  const auto* wanted = std::get_if<CreateIndex>(&proposal.options.front().change.front());
  const auto is_unread = [](const Index* index) {
    return index->keys.empty() && index->definition.empty();
  };
  if (wanted && std::ranges::any_of(run.catalog.indexes_on(wanted->table), is_unread)) return true;
  const Statement* statement = statement_of(proposal, run);
  return statement && statement->calls > 0 && buffers_per_call(*statement) < kCheapBuffers;
}

std::vector<CreateIndex> indexes_in(const Option& option) {
  return steps_in<CreateIndex>(option.change);
}

// The first, unless some plan pays only with several indexes together.
const Option& likeliest(const Proposal& proposal) {
  return *std::ranges::max_element(proposal.options, {}, [&](const Option& option) {
    return adds_index(proposal) ? indexes_in(option).size() : 0;
  });
}

// An index starts with the same columns, and the statement tests each for one value, so their order
// makes no difference.
bool only_reorders(const CreateIndex& wanted, const Statement& statement, const Run& run) {
  const Table* table = run.catalog.find_table(wanted.table);
  const auto pins_keys = [&](const Access& access) {
    return std::ranges::all_of(wanted.keys, [&](const Key& key) {
      return std::ranges::any_of(access.filters, [&](const Filter& filter) {
        return filter.column == key.column &&
               (filter.comparison == Comparison::equal || filter.comparison == Comparison::join);
      });
    });
  };
  const auto starts_alike = [&](const Index* old) {
    return old->valid && old->method == "btree" && old->plain_keys && old->predicate.empty() &&
           old->keys.size() >= wanted.keys.size() &&
           std::ranges::is_permutation(wanted.keys,
                                       old->keys | std::views::take(wanted.keys.size()), {},
                                       &Key::column, &Key::column);
  };
  return table && wanted.included.empty() && has_access(run, statement, *table, pins_keys) &&
         std::ranges::any_of(run.catalog.indexes_on(wanted.table), starts_alike);
}

// Leaves only the option that the planner likes best, or none where it would use none. Says in the
// evidence what it thinks, or why it was not asked.
void ask_the_planner(Proposal& proposal, const Statement& statement, const EngineHelp& engine) {
  constexpr std::size_t kMostAsked = 6;
  constexpr double kClearlyCheaper = 0.8;
  std::optional<Option> best;
  PlannerOpinion of_best;
  std::string why_not = proposal.options.size() > kMostAsked ? "there are too many candidates" : "";
  for (const Option& option : proposal.options | std::views::take(kMostAsked)) {
    const std::vector<CreateIndex> wanted = indexes_in(option);
    const PlannerOpinion opinion = engine.consult_planner(statement.source, wanted);
    if (!opinion.why_not.empty()) why_not = opinion.why_not;
    if (statement.sql.find(wanted.front().table.name) == std::string::npos && !opinion.uses_all &&
        why_not.empty())
      why_not = "its plan does not show what runs inside a function";
    if (!opinion.uses_all || (best && opinion.cost_after > kClearlyCheaper * of_best.cost_after))
      continue;
    best = option;
    of_best = opinion;
  }
  std::vector<std::string>& evidence = proposal.finding.evidence;
  if (best) {
    proposal.options = {*best};
    evidence.push_back(
        fmt::format("The planner would use the index, and its cost falls from {} to {}.",
                    format_number(of_best.cost_before), format_number(of_best.cost_after)));
  } else if (why_not.empty()) {
    proposal.options.clear();
  } else {
    evidence.push_back(fmt::format("The index was not checked with the planner: {}.", why_not));
  }
}

// No trial will choose among a missing index's options. Leaves out those that cannot help, and the
// statements that the likeliest of the rest would not. Returns whether any option is left.
bool settle_index(Proposal& proposal, const Run& run, const EngineHelp& engine) {
  const Statement* worst = statement_of(proposal, run);
  if (!is_of(proposal, kMissingIndex) || !worst) return true;
  std::erase_if(proposal.options, [&](const Option& option) {
    return std::ranges::any_of(indexes_in(option), [&](const CreateIndex& index) {
      return only_reorders(index, *worst, run);
    });
  });
  if (!proposal.options.empty()) ask_the_planner(proposal, *worst, engine);
  if (proposal.options.empty()) return false;
  const std::vector<CreateIndex> chosen = indexes_in(likeliest(proposal));
  const auto is_met = [&](const indexes::Need& need) {
    return std::ranges::any_of(
        chosen, [&](const CreateIndex& index) { return indexes::would_meet(index, need); });
  };
  std::erase_if(proposal.finding.statements, [&](const Blamed& blamed) {
    return blamed.sql != worst->sql &&
           std::ranges::none_of(indexes::needs_of(*run.find_statement(blamed.sql), run), is_met);
  });
  return true;
}

void add_fix(Proposal& proposal, const EngineHelp& engine) {
  const bool is_only_a_curve = !proposal.sweep.empty() && proposal.load_share == 0;
  if (proposal.options.empty() || is_only_a_curve) return;
  Finding& finding = proposal.finding;
  const Option& option = likeliest(proposal);
  const ChangeSql sql = engine.render(option.change);
  adopt(option, finding);
  finding.apply = joined(sql.apply, "\n");
  finding.undo = joined(sql.undo, "\n");
  finding.lock = sql.lock;
}

std::string basis_of(const Proposal& proposal, const Run& run) {
  const Live& live = *run.live;
  std::string source = "The server's counters and catalog";
  if (rule_of(proposal.finding).needs_on(run.server.dialect, Evidence::sessions) &&
      run.activity.looks > 0) {
    source = format_count(run.activity.looks, "sample") + " of the server's sessions";
  } else if (live.statements_sampled && !proposal.aim.statements.empty()) {
    source = "Samples of statements, with their tables' buffers shared out by time";
  }
  const auto is_subject = [&](const auto& estimate) {
    return estimate.first.label() == proposal.finding.subject.name;
  };
  if (is_of(proposal, kSparseIndex) && std::ranges::any_of(live.density_estimates, is_subject)) {
    source = "A density estimated from the planner's statistics, and the server's counters";
  }
  return fmt::format("{}, over {}. No fix was tried.", source, period_of(run));
}

Run with_estimates(Run run) {
  for (const auto& [name, density] : run.live->density_estimates) {
    const auto index = std::ranges::find(run.catalog.indexes, name, &Index::name);
    if (index != run.catalog.indexes.end()) index->before.density = index->after.density = density;
  }
  return run;
}

// The counters may be older than an index that has fixed the statement since, so only one that no
// index fits is taken. It is a note unless it was often run and most of the work.
void add_earlier(const Run& earlier, const EngineHelp& engine, std::vector<Proposal>& proposals) {
  constexpr std::uint64_t kOften = 10;
  constexpr double kMuch = 0.25;
  const auto lacks_index = [](const indexes::Need& need) { return need.reads_too_many_rows(); };
  for (const Rule* rule : {&kUnindexedForeignKey, &kMissingIndex}) {
    for (Proposal& proposal : rule->in_run(earlier).proposals) {
      Finding& finding = proposal.finding;
      finding.rule = rule->id;
      const Statement* statement = statement_of(proposal, earlier);
      const auto is_same = [&](const Proposal& other) {
        return other.finding.subject == finding.subject;
      };
      if (!statement || !is_costly(*statement, 2) || is_idle_guess(proposal, earlier) ||
          std::ranges::any_of(proposals, is_same) ||
          (rule == &kMissingIndex &&
           std::ranges::none_of(indexes::needs_of(*statement, earlier), lacks_index))) {
        continue;
      }
      if (statement->calls < kOften || proposal.load_share < kMuch)
        finding.severity = Severity::note;
      add_fix(proposal, engine);
      finding.basis =
          "The server's totals since its counters began: the statement did not finish a call "
          "during the watch. No fix was tried.";
      proposal.load_share = 0;  // what hurts now comes first
      proposals.push_back(std::move(proposal));
    }
  }
}

}  // namespace

Advice predict(const Run& run, const Run* earlier, const EngineHelp& engine) {
  Advice advice = advise(with_estimates(run));
  std::vector<Proposal>& proposals = advice.proposals;
  for (Proposal& proposal : std::exchange(proposals, {})) {
    if (proposal.is_a_guess || is_idle_guess(proposal, run) || !settle_index(proposal, run, engine))
      continue;
    Finding& finding = proposal.finding;
    weigh_by_relief(run, proposal);
    if (!is_confirmed(proposal, run)) finding.severity = Severity::note;
    if (is_of(proposal, kOldSnapshot)) weigh_snapshot(run, finding);
    add_fix(proposal, engine);
    if (finding.basis.empty()) finding.basis = basis_of(proposal, run);
    proposals.push_back(std::move(proposal));
  }
  if (earlier) add_earlier(*earlier, engine, proposals);
  return advice;
}

}  // namespace headroom::advisors::live
