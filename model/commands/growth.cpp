#include "model/commands/growth.h"

namespace headroom {

double Footprint::table_bytes() const {
  double sum = 0;
  for (const Table& table : tables) sum += table.table_bytes;
  return sum;
}

double Footprint::index_bytes() const {
  double sum = 0;
  for (const Table& table : tables) sum += table.index_bytes;
  return sum;
}

Footprint Footprint::with_tasks_per_job(double tasks) const {
  Footprint other = *this;
  other.tasks_per_job = tasks;
  for (Table& table : other.tables) {
    if (!table.follows_jobs) continue;
    for (double* each_task : {&table.rows, &table.table_bytes, &table.index_bytes}) {
      *each_task *= tasks_per_job / tasks;
    }
  }
  return other;
}

}  // namespace headroom
