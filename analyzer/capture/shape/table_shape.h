#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analyzer/capture/shape/page_sample.h"
#include "analyzer/capture/shape/vocabulary.h"

namespace headroom::capture {

// Where a table's rows lie, by a key of theirs: sorted texts, each with its share of the way
// through.
using KeyPlaces = std::vector<std::pair<std::string, float>>;
KeyPlaces key_places(const TableSample& sample, const std::vector<std::string>& columns);

// What the tables before this one have shown of the parent of one of its links.
struct Parent {
  Link link;
  const TableShape* shape = nullptr;  // null for the table itself, or in a circle of links
  const KeyPlaces* places = nullptr;  // null in such a circle
};

// Its common values are still the real ones. `wanted` are the columns that statements filter on.
TableShape shape_of(const db::SourceTable& table, const TableSample& sample,
                    const std::vector<Parent>& parents, const std::set<std::string>& wanted,
                    const Vocabulary& vocabulary, double now);

}  // namespace headroom::capture
