#pragma once

#include <set>
#include <string>
#include <vector>

#include "analyzer/capture/clusters.h"
#include "analyzer/capture/value_sources.h"

namespace headroom::capture {

// A script, before it is known which stages any script takes rows from.
struct Draft {
  struct Line {
    std::string text;
    std::string needs_stage;                   // it stays only if that is taken from
    const db::SourceTable* refills = nullptr;  // it stays only if that table would run dry
  };
  struct Take {
    std::string stage;
    double rows = 1;
    double wait_ms = 0;
    const db::SourceTable* claimed_from = nullptr;  // where a claim fills the stage
  };
  struct Put {
    std::string stage;
    double rows = 1;
    std::string from_stage;
    bool from_claim = false;  // in this script
  };

  std::vector<Line> lines;
  std::vector<Take> takes;
  std::vector<Put> puts;
  // That it claims and moves itself, by table and the claim's class.
  std::map<std::pair<const db::SourceTable*, std::size_t>, double> claimed_rows;
  bool carries_jobs = false;  // so there is more of it when there are more of them
};

// Finds where each value of the cluster's statements comes from.
Draft draft_of(const Cluster& cluster, Knowledge& known);

}  // namespace headroom::capture
