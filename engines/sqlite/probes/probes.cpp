#include "engines/sqlite/probes/probes.h"

#include <algorithm>
#include <limits>

#include "base/statistics.h"
#include "db/require.h"
#include "engines/sqlite/probes/catalog.h"
#include "engines/sqlite/probes/program.h"
#include "model/server/sqlite_facts.h"

namespace headroom::sqlite {
namespace {

// Calls of the statements that read a table or an index.
struct Use {
  double searches = 0;
  double scans = 0;
};

// SQLite counts no scans. A statement's program names what it reads, and the ledger has its calls.
std::map<std::string, Use> uses_of(ProbeConnection& reader, const Ledger& ledger) {
  std::map<std::int64_t, std::string> names;
  for (const db::Row& row : reader.rows(query("objects"))) names[db::integer(row[3])] = *row[1];
  std::map<std::string, Use> uses;
  for (const db::StatementCounters& statement : ledger.statements()) {
    const TreesUsed used = trees_used_by(reader.session(), statement.sql);
    const auto calls = static_cast<double>(statement.calls);
    for (const std::int64_t root : used.searched) uses[names[root]].searches += calls;
    for (const std::int64_t root : used.scanned) uses[names[root]].scans += calls;
  }
  return uses;
}

void add_activity(ProbeConnection& reader, const Ledger& ledger, Catalog& catalog) {
  std::map<std::string, Use> uses = uses_of(reader, ledger);
  RowChanges changes = ledger.totals().changes;
  for (Index& index : catalog.indexes) {
    const Use& use = uses[index.clustered ? index.table.name : index.name.name];
    index.scans = use.searches + (index.clustered ? 0 : use.scans);
  }
  for (Table& table : catalog.tables) {
    table.activity = changes[table.name.name];
    table.activity.whole_scans = uses[table.name.name].scans;
    table.activity.rows_scanned = table.activity.whole_scans * table.after.rows;
    for (const Index* index : catalog.indexes_on(table.name))
      table.activity.index_scans += index->scans;
  }
}

class SqliteProbes final : public db::Probes {
 public:
  SqliteProbes(Opening opening, bool is_private)
      : opening_(std::move(opening)), is_private_(is_private) {}

  Server server() override {
    Server server = describe_server(reader());
    server.is_private = is_private_;
    const Ledger::Totals totals = ledger().totals();
    if (totals.looks > 0)
      server.counters[kWriterShare] = ratio(totals.looks_with_writer, totals.looks);
    return server;
  }

  db::SessionOptions default_timeouts() override { return {}; }
  std::vector<Unseen> unseen() override { return {}; }
  // Sessions may attach no other file.
  std::vector<std::string> outside_links() override { return {}; }

  Catalog catalog() override {
    Catalog catalog = read_catalog(reader());
    measure_pages(reader(), catalog, std::numeric_limits<double>::infinity());
    for (Table& table : catalog.tables) sample_columns(reader(), table);
    add_activity(reader(), ledger(), catalog);
    return catalog;
  }

  // Without the free pages, which new rows will fill.
  double store_bytes() override {
    const auto number = [&](const char* name) { return db::number(reader().pragma(name)); };
    return (number("page_count") - number("freelist_count")) * number("page_size");
  }

  std::vector<db::StatementCounters> statements() override { return ledger().statements(); }
  std::vector<db::BusySession> busy_sessions() override { return ledger().look(); }

  std::optional<double> lock_waits() override {
    return static_cast<double>(ledger().totals().lock_waits);
  }

  std::optional<PlanNode> explain(const std::string& sql, db::Parameters parameters,
                                  Duration /*limit*/, std::string& why_not) override {
    return plan_of(reader().session(), sql, parameters, why_not);
  }

  double flush_ms() override {
    constexpr int kCommits = 25;
    const std::string level = reader().pragma("synchronous");
    const auto commit_ms = [&](const std::string& synchronous) {
      reader().rows("PRAGMA synchronous = " + synchronous);
      const auto start = Clock::now();
      reader().rows("INSERT INTO headroom_flush VALUES (1)");
      return to_ms(Clock::now() - start);
    };
    reader().rows("CREATE TABLE headroom_flush (n)");
    std::vector<double> extra;
    for (int commit = 0; commit < kCommits; ++commit) {
      const double unflushed = commit_ms("0");
      extra.push_back(commit_ms(level) - unflushed);
    }
    reader().rows("DROP TABLE headroom_flush");
    return std::max(0.0, median(extra));
  }

  // SQLite does nothing in the background, and our sessions count as they go.
  void run_due_maintenance() override {}
  void await_closed_sessions() override {}

 private:
  Ledger& ledger() const { return *opening_.ledger; }

  // Opened late: the sampler needs none.
  ProbeConnection& reader() {
    if (!reader_)
      reader_.emplace(opening_, db::SessionOptions{.lock_timeout = std::chrono::minutes(1)});
    return *reader_;
  }

  Opening opening_;
  bool is_private_;
  std::optional<ProbeConnection> reader_;
};

}  // namespace

std::unique_ptr<db::Probes> make_probes(const Opening& opening, bool is_private) {
  return std::make_unique<SqliteProbes>(opening, is_private);
}

}  // namespace headroom::sqlite
