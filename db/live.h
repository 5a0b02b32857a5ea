#pragma once

#include <optional>
#include <string>
#include <vector>

#include "db/probes.h"
#include "model/change.h"
#include "model/run.h"
#include "model/server/live.h"

namespace headroom::db {

// Someone else's session in the store, or anything else that holds a lock or a snapshot.
struct LiveSession {
  enum class State {
    running,
    idle_in_transaction,
    idle,
    hidden,  // we may not see what it does
    absent,  // no session, but it holds a snapshot: a replica, a prepared transaction
  };
  State state = State::running;
  // `sql` is the running or last statement, with its literals. Set `blocking` where it waits.
  BusySession busy;
  std::string id;          // as the server's own tools take it
  std::string blocked_by;  // the `id` of a session that it waits for
  std::string login;
  std::string call;         // differs for each statement that the session runs; may be empty
  double statement_ms = 0;  // so far or, where it has ended, in all
  std::string end_sql;      // what an admin would run to end it
  bool cut_off = false;     // the server kept only the start of `busy.sql`
};

struct LiveLook {
  std::vector<LiveSession> sessions;
  int server_connections = 0;  // to all its databases
};

// A store that is not ours, and is in use. An implementation never writes, resets a statistic or
// runs a statement of the user's; it limits the time that it runs and waits for locks, holds at
// most two connections, and leaves itself out of what it reports.
//
// What it may not or cannot read comes back empty and is named by unseen(). It throws
// MeasureError only where the server is out of reach. Not thread-safe.
//
// A watch calls facts(), link(), catalog(), statements() and counts(), then look() many times with
// counts() now and then, and last counts(), statements(), catalog(), measure_pages(), server(),
// facts(), complete() and unseen(). A single look never calls link() or look().
class LiveStore {
 public:
  virtual ~LiveStore() = default;

  virtual LiveFacts facts() = 0;
  virtual Server server() = 0;
  // What this server or login could not show so far, each with the grant or setting that would.
  // A rule that is named here is never reported as ruled out.
  virtual std::vector<Unseen> unseen() = 0;

  // As Probes::catalog(), from the server's own statistics alone: it reads no page of the store.
  virtual Catalog catalog() = 0;
  // Fills in what takes reading the store, such as densities, for as much of it as `most_pages`
  // allows; what was scanned or written comes first. Returns the pages that it read.
  virtual double measure_pages(Catalog& /*catalog*/, double /*most_pages*/) { return 0; }

  // Running totals.
  virtual std::vector<StatementCounters> statements() { return {}; }
  virtual StoreCounts counts() { return {}; }

  virtual LiveLook look() { return {}; }
  virtual std::optional<Connection> link() { return std::nullopt; }
  // Adds what only this engine knows to the finished run, before the advisors see it.
  virtual void complete(Run& /*run*/) {}

  // What the planner makes of the statement with these indexes, which it only imagines.
  virtual PlannerOpinion consult_planner(const std::string& /*sql*/,
                                         const std::vector<CreateIndex>& /*indexes*/) {
    return {.why_not = "this engine cannot plan with an index that is not there"};
  }

  // As Engine::render().
  virtual ChangeSql render(const Change& change, const Catalog& catalog) const = 0;
};

}  // namespace headroom::db
