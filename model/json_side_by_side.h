#pragma once

#include <array>

#include "model/json_names.h"
#include "model/side_by_side.h"

namespace headroom::json {

inline auto names(Tag<SideBySide::Figure::Better>) {
  using enum SideBySide::Figure::Better;
  return std::to_array<Named<SideBySide::Figure::Better>>(
      {{lower, "lower"}, {higher, "higher"}, {neither, "neither"}});
}

void fields(auto& io, Is<SideBySide::Side> auto& it) {
  io.field("label", it.label);
  io.field("file", it.file);
  io.field("command", it.command);
  io.field("started_at", it.started_at);
  io.field("verdict", it.verdict);
  io.field("remarks", it.remarks);
}

void fields(auto& io, Is<SideBySide::Condition> auto& it) {
  io.field("name", it.name);
  io.field("values", it.values);
  io.derived("differs", it.differs());
}

void fields(auto& io, Is<SideBySide::Figure> auto& it) {
  io.field("group", it.group);
  io.field("name", it.name);
  io.field("unit", it.unit);
  io.field("better", it.better);
  io.field("is_timed", it.is_timed);
  io.field("is_key", it.is_key);
  io.field("values", it.values);
}

void fields(auto& io, Is<SideBySide::Fault> auto& it) {
  io.field("rule", it.rule);
  io.field("subject", it.subject);
  io.field("statuses", it.statuses);
}

void fields(auto& io, Is<SideBySide::Overlay> auto& it) {
  io.field("title", it.title);
  io.field("x_label", it.x_label);
  io.field("unit", it.unit);
  io.field("curves", it.curves);
}

void fields(auto& io, Is<SideBySide> auto& it) {
  io.field("sides", it.sides);
  io.field("conditions", it.conditions);
  io.field("figures", it.figures);
  io.field("faults", it.faults);
  io.field("overlays", it.overlays);
}

}  // namespace headroom::json
