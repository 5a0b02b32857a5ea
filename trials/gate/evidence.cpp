#include "trials/gate/evidence.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "model/capture/fidelity.h"
#include "sql/files/rights.h"
#include "sql/kinds.h"
#include "sql/tokens.h"
#include "trials/gate/migration/revisions.h"

namespace headroom::gate {
namespace {

bool was_not_counted(const Operation& operation, const Run& run) {
  return operation.work && operation.work->buffers == 0 &&
         std::ranges::any_of(run.statements, [&](const Statement& statement) {
           return !statement.counted && statement.shape && !statement.shape->accesses.empty() &&
                  std::ranges::count(statement.operations, operation.name) > 0;
         });
}

// An object that is still there, and on which some role can now do less or sees other rows.
std::optional<std::string> object_with_fewer_rights(db::Database& before, db::Database& after) {
  const auto probes = after.migration_probes();
  if (!probes) return std::nullopt;
  const db::ObjectRights now = probes->rights();
  for (const auto& [name, rights] : before.migration_probes()->rights()) {
    if (now.contains(name) && !std::ranges::includes(now.at(name), rights)) return name;
  }
  return std::nullopt;
}

void add_names(std::string_view sql, Dialect dialect, std::set<std::string>& names) {
  for (const Token& token : scan(sql, dialect)) {
    if (token.is_name()) names.insert(lower_case(token.value()));
  }
}

// In the load's statements, those that they lead to, and the views that they read.
std::set<std::string> names_in_load(const Run& run) {
  std::set<std::string> names;
  for (const Statement& statement : run.statements) {
    if (statement.calls > 0) add_names(statement.sql, run.server.dialect, names);
  }
  for (std::size_t earlier = 0; std::exchange(earlier, names.size()) != names.size();) {
    for (const Definition& view : run.catalog.views) {
      if (names.contains(lower_case(view.name.name)))
        add_names(view.sql, run.server.dialect, names);
    }
  }
  return names;
}

class Untouched {
 public:
  Untouched(const Run& baseline, const Catalog& after, const TableUses& uses)
      : before_(baseline.catalog), after_(after), uses_(uses), names_(names_in_load(baseline)) {}

  std::vector<std::string> list(const std::vector<MigrationStep>& steps) && {
    std::set<Relation> changed;
    for (const MigrationStep& step : steps) {
      for (const HeldLock& lock : step.locks) {
        if (lock.shuts_out != ShutsOut::nobody) changed.insert(lock.table);
      }
      for (const TableWork& work : step.work) {
        if (work.rows_locked + work.rows_inserted + work.indexes_built > 0)
          changed.insert(work.table);
      }
    }
    for (const Table& table : before_.tables) {
      if (!is_bookkeeping(table.name.name)) add_table(table, changed.contains(table.name));
    }
    add_definitions("view", before_.views, after_.views);
    add_definitions("function", before_.functions, after_.functions);
    return std::move(all_);
  }

 private:
  // On some engines the schema is the database, which differs in each copy.
  static auto* same_as(const auto& object, const auto& others) {
    const auto found = std::ranges::find_if(
        others, [&](const auto& other) { return other.name.label() == object.name.label(); });
    return found == others.end() ? nullptr : &*found;
  }

  void add_table(const Table& table, bool was_changed) {
    const Table* now = same_as(table, after_.tables);
    std::vector<std::string> parts;
    for (const Column& column : table.columns) {
      const Column* later = now ? find_column(*now, column.name) : nullptr;
      if ((!later || later->type != column.type) && !names_.contains(lower_case(column.name)))
        parts.push_back(fmt::format("column {}.{}", table.name.label(), column.name));
    }
    for (const Index* index : before_.indexes_on(table.name)) {
      if (index->scans == 0 && !same_as(*index, after_.indexes))
        parts.push_back("index " + index->name.label());
    }
    if (uses_.at(table.name).reads) {
      std::ranges::move(parts, std::back_inserter(all_));
    } else if (was_changed || !parts.empty()) {
      all_.push_back("table " + table.name.label());
    }
  }

  void add_definitions(const char* kind, const std::vector<Definition>& earlier,
                       const std::vector<Definition>& later) {
    for (const Definition& one : earlier) {
      const bool is_same = std::ranges::count(later, one.sql, &Definition::sql) > 0;
      // No statement names a trigger's function.
      const bool is_trigger = one.sql.find("RETURNS trigger") != std::string::npos;
      if (!is_same && !is_trigger && !names_.contains(lower_case(one.name.name)))
        all_.push_back(fmt::format("{} {}", kind, one.name.label()));
    }
  }

  const Catalog& before_;
  const Catalog& after_;
  const TableUses& uses_;
  std::set<std::string> names_;
  std::vector<std::string> all_;
};

}  // namespace

void doubt_the_baseline(const CheckContext& context, const TableUses& uses) {
  if (std::ranges::none_of(uses, [](const auto& entry) { return entry.second.reads; }))
    context.doubts.emplace_back("the load touched no table, so no migration could harm it");
  context.gate.store_is_empty = std::ranges::all_of(
      uses, [](const auto& entry) { return entry.second.rows == 0 || entry.second.is_lookup; });
  if (context.gate.store_is_empty) {
    context.doubts.emplace_back(
        "the store has no rows, so neither a backfill nor a lost index can show. Add a few "
        "thousand to each large table in --setup");
  }
  for (const Operation& operation : context.baseline.operations) {
    if (!was_not_counted(operation, context.baseline)) continue;
    context.doubts.push_back(fmt::format(
        "the server counted no work for {}. Let it track statements, or leave out --target",
        operation.name));
    return;
  }
}

void doubt_the_rights(const CheckContext& context, const Rehearsal& rehearsal) {
  const std::string& role = context.request.role;
  const char* remedy = context.store.roles()
                           ? "and we cannot tell the scheduler's role. Name it with --role"
                           : "and only the private PostgreSQL server lets us try that";
  for (const MigrationStep& step : rehearsal.quiet.steps) {
    if (step.failure) continue;
    if (is_block_with(step.sql, step.dialect, "alter role") ||
        is_block_with(step.sql, step.dialect, "alter user")) {
      context.doubts.push_back(
          place_of(step) +
          " changes a role, which a copy cannot show. Check the migration without it");
    }
    if (!may_take_rights(step.sql, step.dialect)) continue;
    std::set<std::string> names;
    add_names(step.sql, step.dialect, names);
    // A role's own settings hold for every copy, so no run is without them.
    const bool is_untried = rights_in(step.sql, step.dialect) == Rights::elsewhere ||
                            TokenCursor(step.sql, step.dialect).skip("alter role") ||
                            TokenCursor(step.sql, step.dialect).skip("alter user");
    if (role.empty()) {
      context.doubts.push_back(fmt::format("{} may take a right away, {}", place_of(step), remedy));
      return;
    }
    if (is_untried && (names.contains(lower_case(role)) || names.contains("public"))) {
      context.doubts.push_back(fmt::format(
          "{} changes the role itself or its right to the database, which a copy cannot show. "
          "Check the migration without it",
          place_of(step)));
    }
  }
  if (!role.empty()) return;
  if (const auto object = object_with_fewer_rights(*context.store.clone(), *rehearsal.migrated)) {
    context.doubts.push_back(fmt::format(
        "the migration changes the grants, owner or row security of {}, {}", *object, remedy));
  }
}

void doubt_the_capture(const CheckContext& context, const Rehearsal& rehearsal) {
  constexpr double kMostUnlike = 0.1;  // of production's time
  if (!context.baseline.fidelity) return;
  std::set<std::string> changed;
  for (const MigrationStep& step : rehearsal.quiet.steps) {
    for (const HeldLock& lock : step.locks) changed.insert(lower_case(lock.table.name));
  }
  double share = 0;
  for (const Fidelity::Line& line : context.baseline.fidelity->statements) {
    std::set<std::string> names;
    if (!line.difference.empty()) add_names(line.sql, context.baseline.server.dialect, names);
    if (std::ranges::find_first_of(names, changed) != names.end()) share += line.time_share;
  }
  if (share <= kMostUnlike) return;
  context.doubts.push_back(
      fmt::format("statements with {} of production's time use what the migration changes, and the "
                  "capture does not reproduce them",
                  format_share(share)));
}

void list_untouched(const CheckContext& context, const Rehearsal& rehearsal,
                    const TableUses& uses) {
  const Catalog after = rehearsal.migrated->probes()->catalog();
  context.gate.untouched = Untouched(context.baseline, after, uses).list(rehearsal.quiet.steps);
}

}  // namespace headroom::gate
