#include <algorithm>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/indexes/facts.h"
#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/usage.h"
#include "base/units.h"

// The optimiser's wishes come one for each statement, overlap, and ignore the cost of writes. So
// they are merged and trimmed, and dropped where an index is already there.
namespace headroom::advisors::sqlserver {
namespace {

using namespace indexes;

// Gains are in the optimiser's unit of cost, in which reading 1,000 pages in order is about 1.
constexpr double kLeastGain = 100;
constexpr double kCostlyGain = 1000;
constexpr double kLeastUses = 10;
constexpr double kLeastSaving = 0.3;
constexpr std::size_t kMostIncluded = 4;
constexpr std::size_t kMostForTable = 2;

double gain_of(const WantedIndex& wanted) { return wanted.uses * wanted.cost * wanted.saving; }

// A seek takes equal columns in any order, and then one range.
bool can_seek(const std::vector<Key>& keys, const WantedIndex& wanted) {
  const std::size_t equal = wanted.equal.size();
  if (keys.size() < equal + (wanted.unequal.empty() ? 0 : 1)) return false;
  const auto is_equal = [&](const Key& key) { return contains(wanted.equal, key.column); };
  return std::all_of(keys.begin(), keys.begin() + std::ssize(wanted.equal), is_equal) &&
         (wanted.unequal.empty() || contains(wanted.unequal, keys[equal].column));
}

bool is_there(const CreateIndex& index, const WantedIndex& wanted, const Catalog& catalog) {
  return std::ranges::any_of(catalog.indexes_on(wanted.table), [&](const Index* old) {
    const auto is_stored = [&](const std::string& column) {
      return contains(old->columns, column);
    };
    return old->valid && old->predicate.empty() && can_seek(old->keys, wanted) &&
           (old->clustered || std::ranges::all_of(index.included, is_stored));
  });
}

// Every index holds the clustered key anyway, and a wide one is a second copy of the table.
std::vector<std::string> worth_including(const WantedIndex& wanted, const Catalog& catalog) {
  std::vector<std::string> columns = wanted.included;
  for (const Index* index : catalog.indexes_on(wanted.table)) {
    if (!index->clustered) continue;
    for (const Key& key : index->keys) std::erase(columns, key.column);
  }
  const Table* table = catalog.find_table(wanted.table);
  const auto is_large = [&](const std::string& name) {
    const Column* column = table ? find_column(*table, name) : nullptr;
    return column && !column->sortable;
  };
  if (columns.size() > kMostIncluded || std::ranges::any_of(columns, is_large)) columns.clear();
  return columns;
}

CreateIndex index_for(const WantedIndex& wanted, const Catalog& catalog) {
  CreateIndex index{.table = wanted.table, .included = worth_including(wanted, catalog)};
  for (const std::string& column : wanted.equal) index.keys.push_back({column});
  for (const std::string& column : wanted.unequal) index.keys.push_back({column});
  return index;
}

// One index, and the wishes that it would grant; the greatest comes first.
struct Grant {
  CreateIndex index;
  std::vector<const WantedIndex*> wishes;
};

std::vector<Grant> grants_for(const std::vector<WantedIndex>& by_gain, const Catalog& catalog) {
  std::vector<Grant> grants;
  for (const WantedIndex& wanted : by_gain) {
    const CreateIndex index = index_for(wanted, catalog);
    if (wanted.saving < kLeastSaving || is_there(index, wanted, catalog)) continue;
    const auto earlier = std::ranges::find_if(grants, [&](const Grant& grant) {
      return grant.index.table == wanted.table && can_seek(grant.index.keys, wanted);
    });
    (earlier == grants.end() ? grants.emplace_back(Grant{index}) : *earlier)
        .wishes.push_back(&wanted);
  }
  return grants;
}

// The server does not say which statements made the wish: take those that search by its columns.
std::vector<Blamed> wishers_of(const WantedIndex& wanted, const Table& table, const Run& run) {
  const auto searches = [&](const Access& access) {
    const auto is_filtered = [&](const std::string& column) {
      return std::ranges::count(access.filters, column, &Filter::column) > 0;
    };
    return std::ranges::all_of(wanted.equal, is_filtered) &&
           std::ranges::all_of(wanted.unequal, is_filtered);
  };
  std::vector<Blamed> wishers;
  for (const Statement& statement : run.statements) {
    if (has_access(run, statement, table, searches))
      wishers.push_back({statement.sql, wanted.saving});
  }
  return wishers;
}

std::optional<Proposal> proposal_for(const Grant& grant, const Run& run) {
  double gain = 0;
  double uses = 0;
  for (const WantedIndex* wanted : grant.wishes) {
    gain += gain_of(*wanted);
    uses += wanted->uses;
  }
  if (gain < kLeastGain || uses < kLeastUses) return std::nullopt;
  const WantedIndex& first = *grant.wishes.front();
  const std::string layout = describe(grant.index);
  Proposal proposal{
      .finding =
          {.severity = gain >= kCostlyGain ? Severity::warning : Severity::note,
           .subject = {About::new_index, layout, grant.index.table.label()},
           .summary =
               fmt::format("Statements on {} ran {} times without the index that the "
                           "optimiser wanted, which it expects to save {} of their "
                           "cost.",
                           first.table.label(), format_number(uses), format_share(first.saving)),
           .evidence = {fmt::format(
               "That is {}; one call costs {} of the optimiser's units, and the index would "
               "have saved {} in all.",
               span_of(run), format_number(first.cost), format_number(gain))},
           .caveats = {"The saving is an estimate. The optimiser does not say in which order "
                       "the keys should be, nor what the index costs writers."}},
      .options = {{fmt::format("Create an index on {}.", layout), {grant.index}}}};
  if (grant.index.included.empty() && first.included.size() > kMostIncluded) {
    proposal.finding.caveats.push_back(
        fmt::format("It also wanted {} more columns included, which are left out as too wide.",
                    first.included.size()));
  }
  const Table* table = run.catalog.find_table(first.table);
  if (table) proposal.finding.statements = wishers_of(first, *table, run);
  if (table && !run.live) {
    const Usage users = usage_of(run, *table);
    proposal.aim = users.aim();
    proposal.load_share = users.share * first.saving;
    proposal.relief = first.saving;
    proposal.finding.severity = severity_at(proposal.load_share);
  }
  return proposal;
}

const CreateIndex& index_of(const Proposal& proposal) {
  return std::get<CreateIndex>(proposal.options.front().change.front());
}

}  // namespace

Advice missing_index(const Run& run) {
  std::vector<WantedIndex> wanted =
      record_of(run).wanted_indexes.value_or(std::vector<WantedIndex>());
  std::ranges::stable_sort(wanted, std::greater(), gain_of);
  std::vector<Proposal> from_wishes;
  std::map<Relation, std::size_t> made;
  for (const Grant& grant : grants_for(wanted, run.catalog)) {
    std::optional<Proposal> proposal = proposal_for(grant, run);
    if (proposal && ++made[grant.index.table] <= kMostForTable) {
      from_wishes.push_back(std::move(*proposal));
    }
  }
  // Under load we have executed plans, which tell more than wishes. Without, it is the reverse.
  Advice advice = kMissingIndex.in_run(run);
  std::vector<Proposal>& first = run.live ? from_wishes : advice.proposals;
  std::vector<Proposal>& second = run.live ? advice.proposals : from_wishes;
  std::vector<Proposal> all = first;
  std::ranges::copy_if(second, std::back_inserter(all), [&](const Proposal& proposal) {
    return std::ranges::none_of(first, [&](const Proposal& other) {
      return index_of(other).table == index_of(proposal).table;
    });
  });
  advice.proposals = std::move(all);
  return advice;
}

}  // namespace headroom::advisors::sqlserver
