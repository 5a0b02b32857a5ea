#pragma once

#include <array>

#include "model/commands/side_by_side.h"
#include "model/json/names.h"

namespace headroom::json {

inline auto names(Tag<SideBySide::Figure::Better>) {
  using enum SideBySide::Figure::Better;
  return std::to_array<Named<SideBySide::Figure::Better>>(
      {{lower, "lower"}, {higher, "higher"}, {neither, "neither"}});
}

void fields(auto& io, Is<SideBySide::Side> auto& it) {
  HEADROOM_FIELDS(label, file, command, started_at, verdict, remarks);
}

void fields(auto& io, Is<SideBySide::Condition> auto& it) {
  HEADROOM_FIELDS(name, values);
  io.derived("differs", it.differs());
}

void fields(auto& io, Is<SideBySide::Figure> auto& it) {
  HEADROOM_FIELDS(group, name, unit, better, is_timed, is_key, values);
}

void fields(auto& io, Is<SideBySide::Fault> auto& it) { HEADROOM_FIELDS(rule, subject, statuses); }

void fields(auto& io, Is<SideBySide::Overlay> auto& it) {
  HEADROOM_FIELDS(title, x_label, unit, curves);
}

void fields(auto& io, Is<SideBySide> auto& it) {
  HEADROOM_FIELDS(sides, conditions, figures, faults, overlays);
}

}  // namespace headroom::json
