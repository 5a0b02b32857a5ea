#pragma once

#include <optional>
#include <string>
#include <vector>

namespace headroom {

// What a store gains for each unit of growth: a task, a pass of a script or, on a live store, a
// day.
struct Footprint {
  struct Table {
    std::string name;
    double rows = 0;
    double table_bytes = 0;
    double index_bytes = 0;
    bool follows_jobs = false;  // it gains a row for each job, however many tasks that has
  };
  struct Key {
    std::string name;  // "events.event_id"
    double left = 0;
    double used = 0;  // for each unit
  };

  std::string unit;  // "task", "pass" or "day"
  double units = 0;  // that were measured
  double tasks_per_job = 1;
  double store_bytes = 0;  // where the projection starts
  double store_index_bytes = 0;
  std::vector<Table> tables;  // fastest first
  std::vector<Key> keys;
  std::optional<double> log_bytes;
  double history_share = 0;  // of the store: the tables that grow
  // The pages that the load reads, apart from the tables that it reads whole; and those tables'
  // share of the store.
  double bytes_in_use = 0;
  double scanned_share = 0;

  double table_bytes() const;
  double index_bytes() const;
  double bytes() const { return table_bytes() + index_bytes(); }
  // The same store under jobs of another size.
  Footprint with_tasks_per_job(double tasks) const;
};

// A footprint, carried forward in time.
struct Growth {
  struct Size {
    double days = 0;
    double bytes = 0;
    double index_bytes = 0;
  };
  // When something runs out. Without `days`, it lasts as far as we project.
  struct Deadline {
    std::string what;  // "disk", "cache", "size cap", or a key's name
    std::optional<double> bytes;
    std::optional<double> days;
    std::string date;  // ISO 8601
  };
  struct Purge {
    double per_day = 0;  // jobs, passes or rows: see `of`
    std::string of;
    double rows_per_second = 0;
    std::optional<double> measured_per_day;  // by one purge that never rests
  };

  Footprint footprint;
  // Without a rate there is no projection, and all below is empty.
  std::optional<double> units_per_day;
  double yearly_growth = 0;
  std::optional<double> retention_days;
  std::vector<Size> sizes;          // the last is at the horizon
  std::vector<Deadline> deadlines;  // soonest first
  std::optional<Purge> purge;       // that keeps up at the horizon
  std::vector<std::string> assumptions;
};

}  // namespace headroom
