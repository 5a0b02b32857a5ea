#pragma once

#include <array>

#include "model/inspection.h"
#include "model/json_names.h"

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

void fields(auto& io, Is<RuledOut> auto& it) {
  io.field("rule", it.rule);
  io.field("because", it.because);
}

void fields(auto& io, Is<FollowUp> auto& it) {
  io.field("rule", it.rule);
  io.field("subject", it.subject);
  io.field("summary", it.summary);
  io.field("state", it.state);
}

void fields(auto& io, Is<Inspection> auto& it) {
  io.field("outcome", it.outcome);
  io.field("verdict", it.verdict);
  io.field("ruled_out", it.ruled_out);
  io.field("since", it.since);
  io.field("follow_ups", it.follow_ups);
  io.field("refresh_seconds", it.refresh_seconds);
}

}  // namespace headroom::json
