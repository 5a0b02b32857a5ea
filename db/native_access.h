#pragma once

#include "db/session.h"

namespace headroom::db {

// For a Database whose load goes through a driver that would alter or refuse some SQL. Sessions
// outside the load, which run the user's files, go round it.
class NativeAccess {
 public:
  virtual ~NativeAccess() = default;

  virtual Connected connect_natively(const SessionOptions& options) = 0;
};

}  // namespace headroom::db
