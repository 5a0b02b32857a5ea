#pragma once

#include <map>

#include "db/migration.h"
#include "engines/postgres/migration/look.h"

namespace headroom::postgres {

// Finds what each statement of a migration locks, rewrites and reads, by looking from inside its
// own transaction before and after it. Only a statement that commits as it goes needs a LockWatch.
class Tracer {
 public:
  using Open = std::function<std::unique_ptr<db::Session>()>;

  // `open` gives another session in the same database.
  explicit Tracer(Open open) : open_(std::move(open)) {}

  // As MigrationProbes::trace().
  db::Result trace(db::Session& session, const db::Send& send, MigrationStep& step);

  // What we know of a relation, which may since have been renamed or dropped.
  struct Known {
    Relation name;  // of its root table
    bool is_index = false;
    int born_in = 0;  // the step's transaction; 0 if it was there before the migration
  };
  using KnownRelations = std::map<Oid, Known>;

 private:
  struct Start;

  Start start(db::Session& session, MigrationStep& step);
  db::Result in_transaction(db::Session& session, const db::Send& send, MigrationStep& step);
  db::Result between_transactions(db::Session& session, const db::Send& send, MigrationStep& step,
                                  bool commits_inside);
  Relation name_for(const RelationState& fresh) const;
  void learn(const Look& look, int transaction);

  Open open_;
  KnownRelations known_;
  std::map<Oid, double> rows_locked_;  // by the transaction so far
  bool has_looked_ = false;
  int last_transaction_ = 0;
};

}  // namespace headroom::postgres
