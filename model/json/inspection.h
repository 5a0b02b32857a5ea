#pragma once

#include <array>

#include "model/commands/inspection.h"
#include "model/json/names.h"

namespace headroom::json {

inline auto names(Tag<FollowUp::State>) {
  using enum FollowUp::State;
  return std::to_array<Named<FollowUp::State>>(
      {{cleared, "cleared"}, {remains, "remains"}, {appeared, "appeared"}, {unknown, "unknown"}});
}

inline auto names(Tag<Inspection::Outcome>) {
  using enum Inspection::Outcome;
  return std::to_array<Named<Inspection::Outcome>>({{faults, "faults"},
                                                    {busy, "busy"},
                                                    {healthy, "healthy"},
                                                    {idle, "idle"},
                                                    {unsure, "unsure"}});
}

void fields(auto& io, Is<RuledOut> auto& it) { HEADROOM_FIELDS(rule, because); }

void fields(auto& io, Is<FollowUp> auto& it) { HEADROOM_FIELDS(rule, subject, summary, state); }

void fields(auto& io, Is<Inspection> auto& it) {
  HEADROOM_FIELDS(outcome, verdict, ruled_out, since, follow_ups, refresh_seconds);
}

}  // namespace headroom::json
