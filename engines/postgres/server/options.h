#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace headroom::postgres {

struct PrivateServerOptions {
  std::filesystem::path programs;  // empty: find them
  std::filesystem::path backup;    // empty: a new cluster
  std::string database;            // the store in the backup; may be empty if it has only one
  std::filesystem::path config;    // production's postgresql.conf; empty: the backup's
  std::string locale;              // of a new cluster; empty: one that is not C
  int connections = 0;             // that the load needs
  // Off for trials, which run what is due at fixed points instead: see docs/method.md.
  bool autovacuum = false;
  std::map<std::string, std::string> settings;  // the user's own
  // A store of this size is not copied for each run. Its files are put back instead.
  double in_place_bytes = 150e6;
};

}  // namespace headroom::postgres
