#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <libpq-fe.h>
#include <pqxx/pqxx>

// What differs between libpqxx 6 and 7. We open each connection with libpq and hand it over, which
// leaves us a handle for what libpqxx does not offer: transaction status, and COPY with options.
namespace headroom::postgres {

#if PQXX_VERSION_MAJOR >= 7

using PqxxConnection = pqxx::connection;

// Takes ownership of `raw`.
inline std::unique_ptr<PqxxConnection> adopt(PGconn* raw) {
  return std::make_unique<PqxxConnection>(pqxx::connection::seize_raw_connection(raw));
}

inline void prepare_now(PqxxConnection& connection, const std::string& name,
                        const std::string& sql) {
  connection.prepare(name, sql);
}

inline pqxx::params as_list(const std::vector<const char*>& values) {
  pqxx::params list;
  for (const char* value : values) value ? list.append(pqxx::zview(value)) : list.append();
  return list;
}

#else

// Hands libpqxx one open connection and never another, so that it cannot reconnect silently.
class PqxxConnection : public pqxx::connection_base {
 public:
  explicit PqxxConnection(PGconn* raw) : pqxx::connection_base(policy_), policy_(raw) { init(); }
  ~PqxxConnection() { close(); }

 private:
  class Policy : public pqxx::connectionpolicy {
   public:
    explicit Policy(PGconn* raw) : pqxx::connectionpolicy(""), raw_(raw) {}
    handle do_startconnect(handle open) override { return open ? open : std::exchange(raw_, {}); }

   private:
    PGconn* raw_;
  };

  Policy policy_;
};

// Takes ownership of `raw`.
inline std::unique_ptr<PqxxConnection> adopt(PGconn* raw) {
  return std::make_unique<PqxxConnection>(raw);
}

inline void prepare_now(PqxxConnection& connection, const std::string& name,
                        const std::string& sql) {
  connection.prepare(name, sql);
  connection.prepare_now(name);
}

inline auto as_list(const std::vector<const char*>& values) {
  return pqxx::prepare::make_dynamic_params(values);
}

#endif

// These have other names from 7.10.
inline pqxx::result exec_prepared(pqxx::transaction_base& work, const std::string& name,
                                  const std::vector<const char*>& values) {
#if PQXX_VERSION_MAJOR * 100 + PQXX_VERSION_MINOR >= 710
  return work.exec(pqxx::prepped(name), as_list(values));
#else
  return work.exec_prepared(name, as_list(values));
#endif
}

inline pqxx::result exec_params(pqxx::transaction_base& work, const std::string& sql,
                                const std::vector<const char*>& values) {
#if PQXX_VERSION_MAJOR * 100 + PQXX_VERSION_MINOR >= 710
  return work.exec(sql, as_list(values));
#else
  return work.exec_params(sql, as_list(values));
#endif
}

}  // namespace headroom::postgres
