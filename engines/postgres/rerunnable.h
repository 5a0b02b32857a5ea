#pragma once

#include <string>
#include <vector>

#include "model/catalog.h"

// SQL that can be stopped anywhere and run again, that finds partitions when it runs, and that sets
// nothing beyond its own transaction.
namespace headroom::postgres::rerunnable {

using Statements = std::vector<std::string>;

struct Build {
  // The index on the table first. A partition that has no part here gets one like the first.
  std::vector<IndexPart> parts;
  bool unique = false;
  bool partitioned = false;
  std::string mark;  // a condition on pg_index that tells it from another index of its name

  Relation name() const { return {parts.front().table.schema, parts.front().name}; }
};

std::string literal(const std::string& text);
// The condition that the index is there, and valid.
std::string is_valid(const Relation& index);
// A DO statement.
std::string block(const std::string& body, const std::string& declarations = "");
// PL/pgSQL that gives up on a lock soon, since the scheduler queues behind whoever waits for one.
std::string with_lock_timeout(const std::string& body, const std::string& declarations = "");

// Ends with the index valid, or fails.
Statements build(const Build& index);
// Does nothing unless the `successors` are valid, also in a client that goes on after an error.
std::string drop(const Relation& index, bool partitioned, const std::vector<Relation>& successors);
// What a stopped build left on partitions.
std::string drop_unattached(const Build& index);
// The drop leaves one that was there before, or that something else has come to need.
std::string create_extension(const std::string& name, const std::string& schema);
std::string drop_extension(const std::string& name);
// What a stopped REINDEX CONCURRENTLY left.
std::string drop_reindex_leftovers(const Relation& index);

}  // namespace headroom::postgres::rerunnable
