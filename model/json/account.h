#pragma once

#include <algorithm>

#include "model/account.h"
#include "model/json/names.h"

namespace headroom::json {

inline auto names(Tag<Assessment>) {
  using enum Assessment;
  return by_name_of(efficient, fixable, costly, unjudged);
}

inline auto names(Tag<Account::Outcome>) {
  using enum Account::Outcome;
  return by_name_of(faults, healthy, unsure);
}

// These join the fields of their statement.
void fields(auto& io, Is<AccountEntry> auto& it) {
  io.optional_field("assessment", it.assessment);
  io.field("assessment_reason", it.reason);
  HEADROOM_FIELDS(time_share, sender);
}

// Flattened into the report.
void fields(auto& io, Is<Account> auto& it) {
  HEADROOM_FIELDS(outcome);
  io.group("coverage", true, [&] {
    io.derived("judged_share", std::min(1.0, it.judged_share()));
    io.field("efficient_share", it.efficient_share);
    io.field("fixable_share", it.fixable_share);
    io.field("costly_share", it.costly_share);
    io.field("doubts", it.doubts);
  });
}

}  // namespace headroom::json
