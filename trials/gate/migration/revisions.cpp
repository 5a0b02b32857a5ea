#include "trials/gate/migration/revisions.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "sql/tokens.h"

namespace headroom::gate {
namespace {

struct Ledger {
  std::string_view table;         // or the start of its name
  bool is_written_first = false;  // and not after the migration's statements
  std::size_t name_parts = 1;     // the leading values that make a revision's name
};

constexpr std::array kLedgers{Ledger{"alembic_version"},
                              Ledger{"django_migrations", false, 2},
                              Ledger{"flyway_schema_history"},
                              Ledger{"goose_db_version"},
                              Ledger{"schema_migrations"},
                              Ledger{"gorp_migrations"},
                              Ledger{"schema_version"},
                              Ledger{"schemaversion"},
                              Ledger{"_sqlx_migrations"},
                              Ledger{"databasechangelog"},
                              Ledger{"knex_migrations"},
                              Ledger{"__diesel_schema_migrations"},
                              Ledger{"__efmigrationshistory"},
                              Ledger{"river_migration", false, 2},
                              Ledger{"ar_internal_metadata"},
                              Ledger{"_prisma_migrations", true},
                              Ledger{"migrations"}};

const Ledger* ledger_named(std::string_view table) {
  const std::string name = lower_case(table);
  const auto* found = std::ranges::find_if(kLedgers, [&](const Ledger& ledger) {
    return name == ledger.table || (name.starts_with(ledger.table) && ledger.table != "migrations");
  });
  return found == kLedgers.end() ? nullptr : found;
}

// INSERT INTO [schema.]table, or UPDATE [schema.]table.
const Ledger* ledger_written_by(Tokens tokens) {
  if (!token_at(tokens, 0).is_any({"insert", "update"})) return nullptr;
  std::size_t at = tokens[0].is("insert") ? 2 : 1;
  if (token_at(tokens, at + 1).is(".")) at += 2;
  const Ledger* ledger = ledger_named(token_at(tokens, at).value());
  const bool is_a_lock = lower_case(token_at(tokens, at).value()).ends_with("lock");
  return is_a_lock || (ledger && ledger->is_written_first && tokens[0].is("update")) ? nullptr
                                                                                     : ledger;
}

// Empty where the tool binds it as a parameter.
std::string revision_in(Tokens tokens, const Ledger& ledger) {
  constexpr std::size_t kLongest = 80;
  std::vector<std::string> parts;
  for (const Token& token : tokens) {
    if (token.is_literal() && parts.size() < ledger.name_parts)
      parts.push_back(shortened(token.value(), kLongest));
  }
  return joined(parts, ".");
}

}  // namespace

bool is_bookkeeping(std::string_view table) { return ledger_named(table) != nullptr; }

void name_revisions(std::vector<MigrationStep>& steps) {
  std::size_t unnamed = 0;
  int count = 0;
  std::string current;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const std::vector<Token> tokens = scan(steps[at].sql, steps[at].dialect);
    steps[at].revision = current;
    const Ledger* ledger = steps[at].failure ? nullptr : ledger_written_by(tokens);
    if (!ledger) continue;
    std::string name = revision_in(tokens, *ledger);
    ++count;
    if (name.empty()) name = "no. " + std::to_string(count);
    if (ledger->is_written_first) {
      current = name;
      unnamed = at;
    }
    for (; unnamed <= at; ++unnamed) steps[unnamed].revision = name;
  }
}

}  // namespace headroom::gate
