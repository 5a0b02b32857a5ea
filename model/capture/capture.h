#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/capture/shape.h"

// All that a capture's folder holds.
namespace headroom::capture {

// A private value that statements name. A stand-in has its token. On real rows it is looked up.
struct NamedValue {
  std::string token;
  std::string table;  // empty where the store had no such value
  std::string column;
  int place = 0;  // among the column's distinct values in the order of their bytes, from 1
  int of = 0;
  double share = 0;                 // of the rows
  std::optional<std::string> real;  // where the user has written it in
};

// One kind of transaction.
struct Kind {
  std::string name;
  std::string path;    // of its script; set on reading
  std::string script;  // see docs/capture.md
  double per_second = 0;
  double burstiness = 1;  // the coefficient of variation of its gaps
  bool periodic = false;  // it comes at even gaps, whatever the speed
  std::string follows;    // a stage: it starts for the rows that are put there, and at no rate
  double after_ms = 0;
  double share = 1;    // of those rows, the ones that any kind follows
  std::string client;  // kinds that have the same never overlap; may be empty
  double tasks = 0;    // that each pass ends
};

struct LoadModel {
  double seconds = 0;  // that it was learnt from
  int connections = 1;
  bool closed_loop = false;  // its clients never waited for work
  std::vector<std::string> on_connect;
  std::vector<Kind> kinds;
  std::map<std::string, NamedValue> values;
  std::vector<std::string> notes;
};

// In schema.sql, between what comes before the rows and what comes after them, and at its end.
constexpr const char* kRowsGoHere = "-- The rows go here.";
constexpr const char* kEndOfSchema = "-- End of the schema.";

struct Capture {
  std::string folder;  // set on reading
  LoadModel load;
  StoreShape shape;
  std::string schema;
};

}  // namespace headroom::capture
