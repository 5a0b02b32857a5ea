#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/run.h"
#include "model/server/cut_off.h"

// What SQL Server remembers of its own past, and so can tell without a load of ours.
namespace headroom {

// All sessions of the instance together.
struct WaitTotal {
  WaitKind kind = WaitKind::other;
  std::string event;
  double count = 0;
  double ms = 0;
};

// An index that the optimiser looked for while it compiled a statement.
struct WantedIndex {
  Relation table;
  std::vector<std::string> equal;
  std::vector<std::string> unequal;
  std::vector<std::string> included;
  double uses = 0;    // the executions that would have read it
  double cost = 0;    // of one of them, in the optimiser's own unit
  double saving = 0;  // the share of that cost, as the optimiser estimates it
};

// What the instance did between two readings of its totals.
struct WaitSample {
  double seconds = 0;
  double cores = 0;  // that the edition lets it use
  double processor_ms = 0;
  double signal_ms = 0;          // for which sessions were ready to run, and had no processor
  std::vector<WaitTotal> waits;  // longest first
};

// Since the index was last loaded into memory.
struct IndexLocks {
  Relation table;
  std::string index;  // empty for a heap
  double waits = 0;   // for its rows and pages
  double ms = 0;
  double escalations = 0;
  bool allows_page_locks = true;
};

// Since its plan was cached.
struct ProcedureTotal {
  Relation name;
  double calls = 0;
  double ms = 0;
  double longest_ms = 0;
  double processor_ms = 0;
  double reads = 0;
};

// The last hour's use of something that Azure rations, as shares of the tier's limit.
struct ServiceLimit {
  std::string resource;  // "log writes"
  double mean = 0;
  double peak = 0;
  double time_at_limit = 0;
};

// Another copy of the store in its availability group.
struct Replica {
  std::string server;
  bool synchronous = false;  // commits wait for it
  std::string state;         // "SYNCHRONIZED"
  std::optional<double> unsent_bytes;
};

// A list that is absent was not read; one that is empty was.
struct ServerRecord {
  std::string database;
  std::optional<double> seconds;  // since the server started; empty for a database of ours
  std::optional<std::vector<WaitTotal>> waits;  // longest first, without those of idle workers
  std::optional<std::vector<WantedIndex>> wanted_indexes;
  std::optional<std::vector<CutOff>> cut_offs;
  std::optional<std::vector<Replica>> replicas;
  std::map<std::string, double> neighbours;  // the bytes of data files, of each other database
  std::optional<WaitSample> sample;
  std::optional<std::vector<IndexLocks>> index_locks;     // longest first
  std::optional<std::vector<ProcedureTotal>> procedures;  // longest first
  std::optional<std::vector<ServiceLimit>> limits;
};

}  // namespace headroom
