#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "db/session.h"
#include "model/catalog.h"
#include "model/commands/migration.h"

// What `check` needs from an engine in order to say whether a migration blocks. Whether it breaks
// or regresses, and how long the load stood still, are measured without this.
namespace headroom::db {

// Sends one statement of a migration. It may be called again if its transaction was rolled back.
using Send = std::function<Result()>;

// Each object's definition, by its kind and name: "index public.job_pkey".
using SchemaObjects = std::map<std::string, std::string>;

// By object, what some role may rely on. The words only serve to be compared.
using ObjectRights = std::map<std::string, std::set<std::string>>;

// Another way to the same end, which keeps the load running.
struct SafeForm {
  std::string advice;  // one sentence
  // Each commits by itself, and has no final semicolon. Empty where there is only advice.
  std::vector<std::string> statements;
  bool writes_rows = false;
};

// Hears what the user's own tool sends. Each of its connections calls from its own thread.
struct ToolListener {
  // Must call `send`, or return a failure for the tool. `session` is the tool's connection.
  std::function<Result(Session& session, const std::string& sql, const Send& send)> on_statement;
};

// The user's own migration tool.
struct Tool {
  std::string command;                     // for the shell
  std::vector<std::string> url_variables;  // that get the copy's URL, beside the usual ones
  bool is_isolated = true;                 // it can reach no server but the copy
};

struct ToolOutcome {
  bool succeeded = false;
  std::string output;  // the last of what it printed
};

// For one database, on which no migration has run yet. Throws MeasureError. An engine overrides
// what it can; the rest is reported as not checked.
class MigrationProbes {
 public:
  virtual ~MigrationProbes() = default;

  virtual bool traces() const { return false; }
  // Calls `send`, which runs `step.sql` in `session`, and fills in the step's locks and work from
  // what the server shows. No load is running. Outside a transaction it may wrap the statement in
  // one, so as to look before the locks are gone. Calls never overlap.
  virtual Result trace(Session& /*session*/, const Send& send, MigrationStep& /*step*/) {
    return send();
  }

  // The schema as it is now. Without this, the catalog's tables, columns and keys are compared.
  virtual std::optional<SchemaObjects> schema() { return std::nullopt; }

  virtual ObjectRights rights() { return {}; }

  // For a statement that blocks. `catalog` is the store's before the migration.
  virtual std::optional<SafeForm> safe_form(const std::string& /*sql*/,
                                            const Catalog& /*catalog*/) const {
    return std::nullopt;
  }
  // The statement that limits a session's waits for locks. Empty where there is none.
  virtual std::string set_lock_timeout(Duration /*limit*/) const { return {}; }

  // Runs a shell command whose environment leads to this database and no other. A stop request
  // ends it. Empty where the engine cannot read what a tool sends.
  virtual std::optional<ToolOutcome> run_tool(const Tool& /*tool*/,
                                              const ToolListener& /*listener*/,
                                              const std::stop_token& /*stop*/) {
    return std::nullopt;
  }
};

}  // namespace headroom::db
