#pragma once

#include <cstdint>
#include <map>

#include "db/session.h"
#include "model/relation.h"

// What a session can see of its own work, between two statements.
namespace headroom::postgres {

using Oid = std::int64_t;

struct RelationState {
  char kind = 0;  // pg_class.relkind; 0 once it is dropped
  Oid table = 0;  // itself, or the table that it indexes
  Relation root;  // of that table's partition tree
  Oid file = 0;
  double pages = 0;
  // Running totals.
  double scans = 0;
  double rows_read = 0;
  double inserted = 0;
  double updated = 0;
  double deleted = 0;
  // CHECK, foreign-key and NOT NULL constraints: those that hold for every row, and NOT VALID ones.
  double proven = 0;
  double unproven = 0;
  bool is_partition = false;

  bool is_index() const { return kind == 'i' || kind == 'I'; }
};

using Look = std::map<Oid, RelationState>;

// Also has the totals of the relations in `earlier` that were dropped since. Throws MeasureError.
Look look_at_relations(db::Session& session, const Look& earlier = {});

}  // namespace headroom::postgres
