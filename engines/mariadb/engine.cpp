#include "engines/mariadb/engine.h"

#include "db/require.h"
#include "engines/mariadb/database.h"
#include "engines/mariadb/ddl.h"
#include "engines/mariadb/private_server.h"

namespace headroom::mariadb {
namespace {

// Passes over a length-encoded integer of the client protocol.
void skip_integer(std::string_view& bytes) {
  const auto first = bytes.empty() ? 0 : static_cast<unsigned char>(bytes[0]);
  const std::size_t length = first == 0xFC ? 3 : first == 0xFD ? 4 : first == 0xFE ? 9 : 1;
  bytes.remove_prefix(std::min(length, bytes.size()));
}

class MariadbEngine final : public db::Engine {
 public:
  explicit MariadbEngine(const PrivateServerOptions& options)
      : server_(std::make_unique<PrivateServer>(options)),
        host_(server_->connection_string(), server_->files()) {}

  explicit MariadbEngine(const odbc::ConnectionString& target) : host_(target, std::nullopt) {
    guardian_ =
        std::make_unique<engines::Guardian>([](char) {}, [this] { host_.drop_all_of_ours(); });
    host_.drop_abandoned();
    host_.drop_database(host_.create_database());  // nothing but trying tells whether we may
  }

  std::string_view name() const override { return name_of(host_.flavour().dialect); }
  db::Address address() const override { return host_.address(); }
  db::ServerControl* control() override { return server_.get(); }

  int free_connections() override {
    return static_cast<int>(db::integer(host_.probe().ask("free_connections").at(0).at(0)));
  }

  std::unique_ptr<db::Database> create_database() override {
    return mariadb::create_database(host_);
  }

  ChangeSql render(const Change& change, const Catalog& catalog) const override {
    return to_sql(change, catalog, host_.flavour());
  }

  // A lone OK packet that answers a command and leaves no transaction open.
  bool acknowledges_commit(std::string_view bytes) const override {
    using namespace std::string_view_literals;
    constexpr std::size_t kHeaderBytes = 4;
    constexpr char kInTransaction = 1;
    if (bytes.size() <= kHeaderBytes || bytes.substr(1, 4) != "\0\0\1\0"sv ||
        bytes.size() != kHeaderBytes + static_cast<unsigned char>(bytes[0])) {
      return false;
    }
    bytes.remove_prefix(kHeaderBytes + 1);
    skip_integer(bytes);  // rows changed
    skip_integer(bytes);  // the last key
    return !bytes.empty() && (bytes[0] & kInTransaction) == 0;
  }

 private:
  std::unique_ptr<PrivateServer> server_;
  Host host_;
  std::unique_ptr<engines::Guardian> guardian_;
};

}  // namespace

std::unique_ptr<db::Engine> start_private_server(const PrivateServerOptions& options) {
  return std::make_unique<MariadbEngine>(options);
}

std::unique_ptr<db::Engine> use_server(const odbc::ConnectionString& target) {
  return std::make_unique<MariadbEngine>(target);
}

}  // namespace headroom::mariadb
