#include "engines/mariadb/ledger.h"

#include "sql/mask.h"

namespace headroom::mariadb {

void Ledger::add(const std::string& database, const db::StatementCounters& call) {
  std::pair key{call.nested, class_key(call.sql, dialect_)};
  const std::lock_guard lock(mutex_);
  const auto [sum, is_new] = databases_[database].try_emplace(std::move(key), call);
  if (is_new) return;
  sum->second.calls += call.calls;
  sum->second.work += call.work;
}

void Ledger::take_back(const std::string& database, const db::StatementCounters& call) {
  const std::pair key{call.nested, class_key(call.sql, dialect_)};
  const std::lock_guard lock(mutex_);
  const auto sum = databases_[database].find(key);
  if (sum == databases_[database].end()) return;
  sum->second.calls -= call.calls;
  sum->second.work += call.work * -1;
}

std::vector<db::StatementCounters> Ledger::totals(const std::string& database) const {
  const std::lock_guard lock(mutex_);
  std::vector<db::StatementCounters> all;
  if (const auto classes = databases_.find(database); classes != databases_.end()) {
    for (const auto& [key, sum] : classes->second) all.push_back(sum);
  }
  return all;
}

void Ledger::forget(const std::string& database) {
  const std::lock_guard lock(mutex_);
  databases_.erase(database);
}

}  // namespace headroom::mariadb
