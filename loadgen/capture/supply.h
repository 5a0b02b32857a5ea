#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "loadgen/capture/script.h"
#include "loadgen/stand_in/cell_text.h"

namespace headroom::capture {

// Rows of the store that a \row draws from. Each has the command's outputs, and then the columns of
// those of its conditions that change from pass to pass.
struct Pool {
  std::vector<db::Row> rows;
  std::unordered_map<std::string, std::vector<std::size_t>> by_conditions;

  static std::string key_of(std::span<const db::Value> conditions);
};

struct Refill {
  std::string sql;
  db::Value like;  // a row, as JSON
};

// What scripts need from the store, read once before any run. Afterwards it is thread-safe.
class Supply {
 public:
  // The scripts must outlive it. Throws MeasureError, and InputError where the store lacks a table
  // or column that a script draws on.
  Supply(const std::vector<Script>& scripts, const LoadModel& load, bool is_stand_in,
         db::Session& session);

  const std::string& named(const std::string& name) const { return named_.at(name); }
  const Pool& pool(const Command& row) const { return *pools_.at(&row); }
  const ServerClock& clock() const { return clock_; }
  // Never the same twice, also across runs on one copy.
  std::uint64_t serial() const { return serial_++; }
  std::int64_t next_key(const Command& make) const { return ++*next_keys_.at(&make); }

  // Null where the table cannot be refilled.
  const Refill* refill(const Command& command) const;
  // `key` is of a row that its claim would take. Without one there is no backlog, and some is made.
  void prepare_refill(const Command& command, const db::Value& key, db::Session& session);

 private:
  void look_up_values(const LoadModel& load, db::Session& session);
  std::shared_ptr<const Pool> read_pool(const Script& script, const Command& row,
                                        db::Session& session);

  ServerClock clock_;
  std::map<std::string, std::string> named_;
  std::map<std::string, std::shared_ptr<const Pool>> pools_by_query_;
  std::map<const Command*, std::shared_ptr<const Pool>> pools_;
  std::map<const Command*, std::shared_ptr<std::atomic<std::int64_t>>> next_keys_;
  std::map<const Command*, Refill> refills_;
  mutable std::atomic<std::uint64_t> serial_ = 0;
};

// It has the same value in every pass.
bool is_fixed(const Argument& argument, const Script& script);

}  // namespace headroom::capture
