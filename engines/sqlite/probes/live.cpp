#include "engines/sqlite/probes/live.h"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "engines/odbc/drivers.h"
#include "engines/sqlite/ddl.h"
#include "engines/sqlite/files.h"
#include "engines/sqlite/probes/catalog.h"
#include "engines/sqlite/probes/file_locks.h"
#include "model/server/sqlite_facts.h"

namespace headroom::sqlite {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

// With a rollback journal no commit ends while we read, so each read is short.
const db::SessionOptions kLimits{.statement_timeout = 1s, .lock_timeout = 900ms};

Opening opening_of(const std::string& driver, const fs::path& file) {
  const Opening::Mode mode = mode_to_read(file);
  return {.driver = driver, .file = fs::canonical(file), .mode = mode};
}

std::string program_of(int process) {
  std::string name;
  std::getline(std::ifstream(fmt::format("/proc/{}/comm", process)), name);
  return name;
}

db::LiveSession session_of(const LockHolder& holder) {
  const Wait wait = holder.awaits_readers
                        ? Wait{WaitKind::lock, kAwaitsReaders, 1}
                        : Wait{WaitKind::other, holder.writes ? "writing" : "reading", 1};
  const std::string id = std::to_string(holder.process);
  return {.busy = {.id = id, .wait = wait, .application = program_of(holder.process)}, .id = id};
}

class LiveFile final : public db::LiveStore {
 public:
  explicit LiveFile(const Opening& opening)
      : reader_(opening, kLimits), has_log_(opening.mode == Opening::Mode::frozen) {}

  LiveFacts facts() override { return {.database = file().filename(), .counts_statements = false}; }

  // The other pragmas belong to each connection, and ours are not the scheduler's.
  Server server() override {
    Server server = describe_server(reader_);
    std::erase_if(server.settings, [](const auto& setting) {
      return setting.first != "page_size" && setting.first != "auto_vacuum";
    });
    server.settings["journal_mode"] = has_log_ ? "wal" : "delete";
    server.durable = true;
    server.cache_bytes = 0;
    if (looks_ > 0) server.counters[kWriterShare] = ratio(looks_with_writer_, looks_);
    return server;
  }

  std::vector<Unseen> unseen() override {
    std::vector<Unseen> gaps;
    for (const Evidence evidence :
         {Evidence::statements, Evidence::timeouts, Evidence::connections}) {
      gaps.push_back({evidence,
                      "SQLite keeps no record of statements or of rows written. Run yours on "
                      "a copy: headroom tune --engine sqlite --from-backup FILE --script FILE."});
    }
    if (looks_ == 0)
      gaps.push_back({Evidence::locks, "The kernel's list of locks could not be read."});
    if (!left_out_.empty()) {
      gaps.push_back({Evidence::index_pages, fmt::format("Too many pages to read: {}.",
                                                         shortened(joined(left_out_), 200))});
    }
    return gaps;
  }

  Catalog catalog() override { return read_catalog(reader_); }

  double measure_pages(Catalog& catalog, double most_pages) override {
    PagesRead read = sqlite::measure_pages(reader_, catalog, most_pages);
    left_out_ = std::move(read.left_out);
    measured_ = catalog;
    return read.pages;
  }

  // Even sizes take reading the pages.
  void complete(Run& run) override {
    for (Table& table : run.catalog.tables) {
      const Table* known = measured_.find_table(table.name);
      if (!known) continue;
      table.before = table.after = known->after;
      table.rows_changed_since_analyze = known->rows_changed_since_analyze;
    }
    for (Index& index : run.catalog.indexes) {
      const auto known = std::ranges::find(measured_.indexes, index.name, &Index::name);
      if (known != measured_.indexes.end()) index.before = index.after = known->after;
    }
  }

  db::LiveLook look() override {
    const auto holders = lock_holders(file(), has_log_);
    if (!holders) return {};
    ++looks_;
    looks_with_writer_ += std::ranges::any_of(*holders, &LockHolder::writes) ? 1 : 0;
    db::LiveLook look;
    std::ranges::transform(*holders, std::back_inserter(look.sessions), session_of);
    return look;
  }

  ChangeSql render(const Change& change, const Catalog& catalog) const override {
    return to_sql(change, catalog);
  }

 private:
  const fs::path& file() const { return reader_.opening().file; }

  ProbeConnection reader_;
  bool has_log_;
  Catalog measured_;
  std::vector<std::string> left_out_;
  std::uint64_t looks_ = 0;
  std::uint64_t looks_with_writer_ = 0;
};

}  // namespace

std::unique_ptr<db::LiveStore> inspect_file(const fs::path& file) {
  return std::make_unique<LiveFile>(opening_of(odbc::installed_driver(Dialect::sqlite), file));
}

std::unique_ptr<db::LiveStore> inspect_target(const odbc::ConnectionString& target) {
  const std::string file = target.find(odbc::kDatabase).value_or("");
  if (file.empty()) throw InputError("for SQLite, the connection string needs Database=FILE");
  return std::make_unique<LiveFile>(opening_of(target.find(odbc::kDriver).value_or(""), file));
}

}  // namespace headroom::sqlite
