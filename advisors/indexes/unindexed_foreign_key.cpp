#include <fmt/core.h>

#include "advisors/indexes/candidates.h"
#include "advisors/indexes/facts.h"
#include "advisors/rules.h"
#include "advisors/sqlite/forms.h"
#include "base/text.h"
#include "base/units.h"
#include "model/limits.h"

namespace headroom::advisors {
namespace {

using namespace indexes;

constexpr double kMostlyNull = 0.5;

// The statements that delete from the table, directly or through cascades.
std::vector<const Statement*> deleters_of(const Relation& table, const Run& run) {
  std::vector<Relation> tables{table};
  std::vector<const Statement*> statements;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    add_all(statements, writers_of(run, tables[i], {Write::remove}));
    for (const ForeignKey& key : run.catalog.foreign_keys) {
      if (key.table == tables[i] && key.on_delete == "cascade") add_once(tables, key.parent);
    }
  }
  return statements;
}

// What the run spent on finding the rows that refer to a parent.
struct Searches {
  double count = 0;
  double buffers = 0;
  bool measured = false;  // or else estimated from the parent's deletes
  std::vector<const Statement*> causes;
};

Searches searches_for(const ForeignKey& key, const Table& child, const Table& parent,
                      const Run& run) {
  Searches searches{.causes = deleters_of(key.parent, run)};
  for (const Statement& statement : run.statements) {
    if (!enforces(statement, key, run.catalog)) continue;
    searches.measured = true;
    searches.count += static_cast<double>(statement.calls);
    searches.buffers += statement.work.buffers;
    add_once(searches.causes, &statement);
  }
  if (searches.measured) return searches;
  searches.count = parent.activity.deletes;
  double spent = 0;
  for (const Statement* statement : searches.causes) spent += statement->work.buffers;
  searches.buffers = searches.count * pages_of(child);
  if (!searches.causes.empty()) searches.buffers = std::min(searches.buffers, spent);
  return searches;
}

Option option_for(const ForeignKey& key, const Table& child, const Catalog& catalog) {
  CreateIndex index{.table = key.table};
  for (const std::string& name : key.columns) {
    index.keys.push_back({name});
    const Column* column = find_column(child, name);
    if (column && column->null_share.value_or(0) >= kMostlyNull) {
      index.predicate.push_back({name, Comparison::is_not_null});
    }
  }
  const std::vector<const Index*> replaced = superseded_by(index, catalog);
  Option option{fmt::format("Create an index on {}.", describe(index)), {index}};
  if (!replaced.empty()) {
    option.action =
        fmt::format("Replace {} with an index on {}.", names_of(replaced), describe(index));
    add_all(option.change, drop_all(replaced));
  }
  return option;
}

// An index on part of a compound key does for the average parent, but maybe not for those deleted.
enum class Support { none, part, full };

Support support_for(const ForeignKey& key, const Catalog& catalog) {
  Support support = Support::none;
  for (const Index& index : catalog.indexes) {
    if (!supports(index, key, catalog)) continue;
    const auto is_key = [&](const std::string& name) { return has_key(index.keys, {name}); };
    if (std::ranges::all_of(key.columns, is_key)) return Support::full;
    support = Support::part;
  }
  return support;
}

std::optional<Proposal> proposal_for(const ForeignKey& key, const Run& run) {
  const Table* child = run.catalog.find_table(key.table);
  const Table* parent = run.catalog.find_table(key.parent);
  if (!child || !parent || is_tiny(*child)) return std::nullopt;
  const Support support = support_for(key, run.catalog);
  const Searches searches = searches_for(key, *child, *parent, run);
  if (support == Support::full || (support == Support::part && !searches.measured)) {
    return std::nullopt;
  }
  const bool times_out = std::ranges::any_of(
      searches.causes, [](const Statement* statement) { return never_finished(*statement); });
  // An index that has the key's columns further back can still make the search cheap.
  if (!times_out && searches.buffers <= searches.count * 4 * kDescentBuffers) return std::nullopt;

  Proposal proposal{.aim = aim_at(searches.causes),
                    .options = {option_for(key, *child, run.catalog)},
                    .load_share = times_out ? 1 : share_of_load(run, searches.buffers)};
  if (searches.measured && !times_out) {
    // The searches are the server's own statements, whose work is also in that of the deletes.
    std::erase_if(proposal.aim.statements, [&](const std::string& sql) {
      return !enforces(*run.find_statement(sql), key, run.catalog);
    });
    proposal.aim.per_statement = true;
    for (const Statement* writer : writers_of(run, key.table, {Write::insert, Write::update}))
      proposal.aim.writers.push_back(writer->sql);
  }
  Finding& finding = proposal.finding;
  finding.subject = {About::new_index,
                     fmt::format("{} ({})", key.table.label(), joined(key.columns)),
                     key.table.label()};
  finding.summary = fmt::format(
      "Each row deleted from {} makes the server search {}, because no index fits foreign key {}.",
      key.parent.label(), key.table.label(), key.name);
  finding.action = proposal.options.front().action;
  finding.evidence = {fmt::format("{} has {} rows in {}.", key.table.label(),
                                  format_number(rows_of(*child)),
                                  format_bytes(child->after.bytes))};
  if (searches.count > 0) {
    finding.evidence.push_back(fmt::format(
        "The run searched it for {} rows of {}, at {}{} {} each: {} of the load's {}.",
        format_number(searches.count), key.parent.label(), searches.measured ? "" : "an estimated ",
        format_number(searches.buffers / searches.count), run.server.work_unit,
        format_share(share_of_load(run, searches.buffers)), run.server.work_unit));
  }
  finding.caveats = {write_cost(*child)};
  if (proposal.load_share >= limits::kWarningShare) finding.severity = Severity::warning;
  if (times_out) {
    finding.severity = Severity::critical;
    finding.evidence.emplace_back("A statement that deletes such rows timed out on every try.");
    proposal.aim.metric = Metric::failures;
  }
  proposal.summary_if_refuted =
      fmt::format("Foreign key {} has no index, and one did not help under this load.", key.name);
  return proposal;
}

Advice unindexed_foreign_key(const Run& run) {
  Advice advice;
  std::vector<std::string> subjects;
  for (const ForeignKey& key : run.catalog.foreign_keys) {
    std::optional<Proposal> proposal = proposal_for(key, run);
    if (!proposal || contains(subjects, proposal->finding.subject.name)) continue;
    subjects.push_back(proposal->finding.subject.name);
    advice.proposals.push_back(std::move(*proposal));
  }
  return advice;
}

}  // namespace

const Rule kUnindexedForeignKey{
    .id = "unindexed-foreign-key",
    .needs = {Evidence::catalog, Evidence::statements, Evidence::nested_statements,
              Evidence::writes, Evidence::foreign_keys, Evidence::index_definitions},
    .exemption = [](const Traits& engine) -> std::string_view {
      return engine.indexes_foreign_keys ? "indexes every foreign key by itself" : "";
    },
    .in_run = unindexed_foreign_key,
    .on_engines = {{Dialect::sqlite, sqlite::unindexed_foreign_key}},
    .ruled_out = "No delete made the server search a table for a foreign key.",
    .fix = Rule::Fix::adds_index,
    .may_explain_cost = true,
    .wastes_reads = true};

}  // namespace headroom::advisors
