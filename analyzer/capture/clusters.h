#pragma once

#include <string>
#include <vector>

#include "analyzer/capture/forms.h"

namespace headroom::capture {

// Transactions that start alike and write alike. One of them stands for all, with the reads of all.
struct Cluster {
  struct Step {
    const Recording::Statement* statement = nullptr;
    const Form* form = nullptr;
    std::size_t example = 0;  // steps of one real transaction share their values
    double repeat = 1;        // for each pass, on average
    double pause_ms = 0;      // before it
  };

  std::string name;
  std::vector<Step> steps;
  double passes = 0;
  double total_ms = 0;
  double burstiness = 1;
  bool is_regular = false;  // it comes at even gaps, or too seldom to tell
  std::string client;       // as Kind::client
};

// The costliest first. Past a limit, the cheapest are left out.
std::vector<Cluster> clusters_in(const Traffic& traffic, const Forms& forms);

}  // namespace headroom::capture
