#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "db/session.h"

namespace headroom::postgres {

// Has auto_explain send a session the plans that it executes, as notices. Only a superuser may.
// The members are those of db::Session.
class PlanCatcher {
 public:
  explicit PlanCatcher(db::Session& session) : session_(session) {}

  void allow_plans();
  bool catch_plans(double least_ms);
  PlanNode caught_plan(const std::string& sql);

  // Show it the message of each notice.
  void note(std::string_view message);

 private:
  db::Session& session_;
  std::optional<bool> is_allowed_;
  bool is_catching_ = false;
  std::vector<std::string> messages_;
};

}  // namespace headroom::postgres
