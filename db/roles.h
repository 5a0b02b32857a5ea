#pragma once

#include <string>

#include "db/session.h"

namespace headroom::db {

// The role that owns the store as a scheduler's own would, and is no superuser.
constexpr const char* kOrdinaryRole = "headroom_load";

// The roles of a server that is ours. Files name roles that only production has.
class Roles {
 public:
  virtual ~Roles() = default;

  // Creates those that `sql` names and the server lacks, and changes nothing else.
  virtual void create_missing(Session& session, const std::string& sql) = 0;
  // The same, and sends it. What is still refused was meant for another server, and is passed over.
  virtual void send_if_possible(Session& session, const std::string& sql) = 0;
  // Lets SessionOptions::role log in, once the store is built. A role to which the store gives no
  // right gets them all. Throws MeasureError.
  virtual void admit(Session& session, const std::string& role) = 0;
};

}  // namespace headroom::db
