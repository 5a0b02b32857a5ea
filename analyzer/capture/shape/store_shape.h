#pragma once

#include <map>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "analyzer/capture/shape/vocabulary.h"
#include "db/source.h"

namespace headroom::capture {

// What the load asks of one table.
struct TableInterest {
  std::set<std::string> columns;  // that it filters on
  std::vector<Link> joins;        // that no foreign key declares
  // By column: some of the values that it looks up.
  std::map<std::string, std::set<std::string>> values;
};

struct SampledStore {
  std::vector<TableShape> tables;  // parents first, with their real values
  double pages_read = 0;
  // Tables and columns by which the load looks up rows that are among the newest.
  std::set<std::pair<std::string, std::string>> recent;
};

struct SampleLimits {
  double pages = 0;
  Clock::time_point deadline;  // from then on, each table that is left gets only a few pages
  std::stop_token stop;
};

// Tables that the load uses, those in `interests`, get most of the pages. Throws Interrupted.
SampledStore sample_store(db::Source& source, const std::vector<db::SourceTable>& tables,
                          const std::map<std::string, TableInterest>& interests,
                          const Vocabulary& vocabulary, const SampleLimits& limits, double now);

// Notes the private values, or puts their tokens in their places.
void note_values(const std::vector<TableShape>& tables, Vocabulary& vocabulary);
void mask_values(std::vector<TableShape>& tables, Vocabulary& vocabulary);

}  // namespace headroom::capture
