#pragma once

#include <optional>
#include <string>

#include "model/subject.h"

namespace headroom {

// A class of statements that clients cut off, as they do at their command timeout.
struct CutOff {
  enum class Source {
    query_store,  // times one statement, which may be only a part of the call
    trace,        // times the whole call
    client_log,   // names the client's method, and gives only the time between two failures
  };

  std::string sql;  // without literals
  double tries = 0;
  double mean_ms = 0;  // this and the next are 0 where no try was timed
  double longest_ms = 0;
  std::optional<double> processor_ms;  // mean, for one of those tries
  double finished = 0;                 // calls that were not cut off
  std::optional<double> longest_finished_ms;
  std::optional<double> hours_ago;  // the latest try
  Source source = Source::query_store;
  std::optional<double> limit_ms;  // the client's, where whole calls show it
  double resends = 0;              // of the very same call
  std::string database;            // empty where it is not known
  std::string procedure;           // that it runs in, if any is known
  std::optional<double> longest_procedure_ms;
};

// Of the answer to "Is the server large enough?", which the first screen gives.
inline const Subject kServerSize{About::server, "size"};

}  // namespace headroom
