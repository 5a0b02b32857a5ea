#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/run.h"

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

// A class of statements that clients cut off, as they do at their command timeout.
struct CutOff {
  std::string sql;  // without literals
  double tries = 0;
  double mean_ms = 0;
  double longest_ms = 0;
  std::optional<double> processor_ms;  // mean, for one of those tries
  double finished = 0;                 // calls that were not cut off
  std::optional<double> longest_finished_ms;
  std::optional<double> hours_ago;  // the latest try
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
  std::optional<std::vector<WaitTotal>> waits;  // longest first
  std::optional<std::vector<WantedIndex>> wanted_indexes;
  std::optional<std::vector<CutOff>> cut_offs;
  std::optional<std::vector<Replica>> replicas;
  std::map<std::string, double> neighbours;  // the bytes of data files, of each other database
};

}  // namespace headroom
