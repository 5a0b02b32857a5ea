#include "engines/postgres/migration/look.h"

#include "base/text.h"
#include "db/require.h"
#include "engines/postgres/probes/queries.h"

namespace headroom::postgres {

Look look_at_relations(db::Session& session, const Look& earlier) {
  using db::integer;
  using db::number;
  std::vector<std::string> known;
  for (const auto& [oid, state] : earlier) known.push_back(std::to_string(oid));
  const db::Result result = db::require(session, "look at the tables", query("migration_relations"),
                                        {"{" + joined(known, ",") + "}"});
  Look look;
  for (const db::Row& row : result.rows) {
    look[integer(row[0])] = {.kind = row[1].value_or("")[0],
                             .table = integer(row[2]),
                             .root = {row[3].value_or(""), row[4].value_or("")},
                             .file = integer(row[5]),
                             .pages = number(row[6]),
                             .scans = number(row[7]),
                             .rows_read = number(row[8]),
                             .inserted = number(row[9]),
                             .updated = number(row[10]),
                             .deleted = number(row[11]),
                             .proven = number(row[12]),
                             .unproven = number(row[13]),
                             .is_partition = row[14] == "t"};
  }
  return look;
}

}  // namespace headroom::postgres
