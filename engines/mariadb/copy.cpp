#include "engines/mariadb/copy.h"

#include <set>

#include <fmt/core.h>

#include "base/error.h"
#include "engines/common/probe_connection.h"
#include "engines/mariadb/session.h"

namespace headroom::mariadb {
namespace {

namespace fs = std::filesystem;

// Below this, an import's fixed costs outweigh those of inserting the rows.
constexpr std::uintmax_t kLeastBytesToImport = 1 << 20;

class Copier {
 public:
  Copier(Host& host, std::string from, std::string to)
      : files_(host.files()),
        from_(std::move(from)),
        to_(std::move(to)),
        source_(host.connection_string(from_), host.flavour(), engines::kWithoutTimeouts,
                {"SET sql_mode = ''"}),
        copy_(
            host.connection_string(to_), host.flavour(), engines::kWithoutTimeouts,
            {"SET foreign_key_checks = 0, unique_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO'"}) {
  }

  void run() {
    for (const db::Row& row : source_.try_ask("versioned_tables").value_or(Rows()))
      versioned_.insert(text(row[0]));
    std::vector<std::string> views;
    for (const db::Row& object : source_.ask("objects")) {
      const std::string kind = text(object[0]);
      const std::string name = text(object[1]);
      if (kind == "VIEW") {
        views.push_back(definition(kind, name, 1));
      } else if (kind == "TABLE" || kind == "SEQUENCE") {
        copy_table(kind, name, text(object[2]));
      } else {
        copy_.run(fmt::format("SET sql_mode = '{}'", text(object[2])));
        copy_.run(definition(kind, name, 2));
      }
    }
    create_views(std::move(views));
    for (const db::Row& row : source_.try_ask("histograms").value_or(Rows())) {
      copy_.run(fmt::format("ANALYZE TABLE {} UPDATE HISTOGRAM ON {} WITH {} BUCKETS",
                            identifier(text(row[0])), identifier(text(row[1])), text(row[2])));
    }
  }

 private:
  // A column's default names its sequence with the database.
  std::string definition(const std::string& kind, const std::string& name, std::size_t column) {
    std::string sql = text(
        source_.run(fmt::format("SHOW CREATE {} {}", kind, identifier(name))).at(0).at(column));
    for (std::size_t at = 0; (at = sql.find(from_, at)) != std::string::npos; at += to_.size()) {
      sql.replace(at, from_.size(), to_);
    }
    return sql;
  }

  void copy_table(const std::string& kind, const std::string& name, const std::string& columns) {
    const std::string table = identifier(name);
    const std::string create = definition(kind, name, 1);
    copy_.run(create);
    if (is_importable(name, create)) {
      if (import(name)) return;
      copy_.run("DROP TABLE " + table);
      copy_.run(create);
    }
    copy_.run(fmt::format("INSERT INTO {0} ({1}) SELECT {1} FROM {2}.{0}", table, columns, from_));
    if (kind == "TABLE") copy_.run("ANALYZE TABLE " + table);
  }

  // A partitioned table, or one whose name the server encodes, has no file of this name.
  bool is_importable(const std::string& name, const std::string& create) const {
    if (!files_ || versioned_.contains(name) || name.find('/') != std::string::npos ||
        create.find("FULLTEXT") != std::string::npos)
      return false;
    std::error_code absent;
    const std::uintmax_t bytes = fs::file_size(files_->data / from_ / (name + ".ibd"), absent);
    return !absent && bytes >= kLeastBytesToImport;
  }

  bool import(const std::string& name) {
    const std::string table = identifier(name);
    copy_.run(fmt::format("ALTER TABLE {} DISCARD TABLESPACE", table));
    source_.run(fmt::format("FLUSH TABLES {} FOR EXPORT", table));
    for (const char* extension : {".ibd", ".cfg"}) {
      const fs::path file = files_->data / to_ / (name + extension);
      if (std::error_code error;
          !fs::copy_file(files_->data / from_ / file.filename(), file, error)) {
        throw MeasureError(fmt::format("could not write {}: {}", file.string(), error.message()));
      }
      engines::hand_over(file, files_->owner);
    }
    source_.run("UNLOCK TABLES");
    const bool is_in =
        copy_.session()
            .run(fmt::format("ALTER TABLE {} IMPORT TABLESPACE", table), {}, db::Fetch::count)
            .ok();
    fs::remove(files_->data / to_ / (name + ".cfg"));
    if (!is_in) fs::remove(files_->data / to_ / (name + ".ibd"));
    return is_in;
  }

  // A view may rest on one that comes later.
  void create_views(std::vector<std::string> views) {
    const auto is_created = [&](const std::string& sql) {
      return copy_.session().run(sql, {}, db::Fetch::count).ok();
    };
    while (std::erase_if(views, is_created) > 0) {
    }
  }

  const std::optional<ServerFiles>& files_;
  std::string from_;
  std::string to_;
  ProbeConnection source_;
  ProbeConnection copy_;
  std::set<std::string> versioned_;
};

}  // namespace

void copy_database(Host& host, const std::string& from, const std::string& to) {
  host.probe().run(fmt::format("ALTER DATABASE {} COLLATE {}", to,
                               text(host.probe().ask("collation", {from}).at(0).at(0))));
  Copier(host, from, to).run();
}

}  // namespace headroom::mariadb
