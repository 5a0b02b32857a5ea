#include "advisors/indexes/removal.h"

#include <cctype>

#include <fmt/core.h>

#include "advisors/indexes/facts.h"
#include "advisors/relief.h"
#include "base/text.h"
#include "base/units.h"
#include "model/limits.h"
#include "model/traits.h"

namespace headroom::advisors::indexes {
namespace {

// What lies between ON and USING: the table or, for an index on one partition, that partition.
std::string_view owner_in(std::string_view definition) {
  const std::size_t on = std::min(definition.find(" ON "), definition.size());
  return definition.substr(on, definition.find(" USING ", on) - on);
}

// The method, keys, operator classes, options and predicate.
std::string_view body_of(std::string_view definition) {
  return definition.substr(std::min(definition.find(" USING "), definition.size()));
}

// Comments and strings count: hints and dynamic SQL are found there.
bool mentions_name(const std::string& sql, const std::string& name) {
  const std::string text = " " + lower_case(sql) + " ";
  const std::string word = lower_case(name);
  const auto is_letter = [](unsigned char one) { return std::isalnum(one) != 0 || one == '_'; };
  for (std::size_t at = 0; (at = text.find(word, at + 1)) != std::string::npos;) {
    if (!is_letter(text[at - 1]) && !is_letter(text[at + word.size()])) return true;
  }
  return false;
}

}  // namespace

bool is_named(const Index& index, const Run& run) {
  const auto names_it = [&](const auto& one) { return mentions_name(one.sql, index.name.name); };
  return std::ranges::any_of(run.statements, names_it) ||
         std::ranges::any_of(run.catalog.views, names_it) ||
         std::ranges::any_of(run.catalog.functions, names_it);
}

bool forces_seeks(const Run& run) {
  return std::ranges::any_of(
      run.statements, [](const Statement& one) { return mentions_name(one.sql, "forceseek"); });
}

Table with_writes_to(const std::vector<const Index*>& indexes, Table table, const Run& run) {
  if (traits_of(run.server.dialect).heap_only_updates) return table;
  const auto is_indexed = [&](const std::string& column) {
    return std::ranges::any_of(
        indexes, [&](const Index* index) { return contains(index->columns, column); });
  };
  const auto changes_one = [&](const Access& access) {
    return access.table == table.name && std::ranges::any_of(access.columns_written, is_indexed);
  };
  for (const Statement* statement : writers_of(run, table.name, {Write::update})) {
    if (std::ranges::any_of(statement->shape->accesses, changes_one)) return table;
  }
  table.activity.updates = 0;
  if (table.all_time) table.all_time->updates = 0;
  return table;
}

Proposal removal_of(const std::vector<const Index*>& indexes, const Table& whole, const Run& run) {
  const Table table = with_writes_to(indexes, whole, run);
  const double entries = index_writes(table) * static_cast<double>(indexes.size());
  Proposal proposal{.aim = aim_at(writers_of(run, table.name, {Write::insert, Write::update})),
                    .options = {{fmt::format("Drop {}.", names_of(indexes)), drop_all(indexes)}},
                    .load_share = share_of_load(run, entries * kDescentBuffers)};
  proposal.relief = relief_for_writers(proposal, run);
  Finding& finding = proposal.finding;
  finding.subject = {About::index, names_of(indexes)};
  finding.action = proposal.options.front().action;
  if (proposal.load_share >= limits::kWarningShare) finding.severity = Severity::warning;
  for (const Index* index : indexes) {
    finding.evidence.push_back(fmt::format(
        "{} takes {} and had {}.", index->name.label(), format_bytes(index->after.bytes),
        format_count(static_cast<std::uint64_t>(index->scans), "scan")));
  }
  finding.evidence.push_back(write_cost(table));
  return proposal;
}

std::vector<Relation> dropped_by(const Advice& advice) {
  std::vector<Relation> names;
  for (const Proposal& proposal : advice.proposals) {
    if (proposal.options.empty()) continue;
    for (const Step& step : proposal.options.front().change) {
      if (const auto* drop = std::get_if<DropIndex>(&step)) names.push_back(drop->index);
    }
  }
  return names;
}

bool makes_needless(const Index& other, const Index& index, const Table& table) {
  if (!other.valid || other.name == index.name || other.table != index.table) return false;
  const std::string_view owner = owner_in(other.definition);
  const bool spans_it = table.partitions.empty() || owner.starts_with(" ON ONLY ") ||
                        owner == owner_in(index.definition);
  if (!spans_it || (index.unique && !other.unique)) return false;
  if (!body_of(index.definition).empty() &&
      body_of(index.definition) == body_of(other.definition)) {
    return true;
  }
  const std::vector<std::string> stored =
      columns_of({.keys = other.keys, .included = other.included});
  const auto is_stored = [&](const std::string& column) { return contains(stored, column); };
  return !index.unique && index.method == "btree" && other.method == "btree" && index.plain_keys &&
         other.plain_keys && !index.keys.empty() && index.predicate == other.predicate &&
         is_prefix(index.keys, other.keys) && std::ranges::all_of(index.included, is_stored);
}

}  // namespace headroom::advisors::indexes
