#pragma once

#include "model/json_names.h"
#include "model/scorecard.h"

namespace headroom::json {

inline auto names(Tag<Figure::Unit>) {
  using enum Figure::Unit;
  return std::to_array<Named<Figure::Unit>>({{number, "number"}, {ms, "ms"}, {bytes, "bytes"}});
}

inline auto names(Tag<Figure::Basis>) {
  using enum Figure::Basis;
  return std::to_array<Named<Figure::Basis>>({{measured, "measured"}, {projected, "projected"}});
}

void fields(auto& io, Is<Figure> auto& it) {
  io.field("id", it.id);
  io.field("label", it.label);
  io.field("value", it.value);
  io.field("unit", it.unit);
  io.field("basis", it.basis);
  io.field("more_is_better", it.more_is_better);
  io.field("note", it.note);
}

void fields(auto& io, Is<Condition> auto& it) {
  io.field("name", it.name);
  io.field("value", it.value);
}

void fields(auto& io, Is<Scorecard::Conformance> auto& it) {
  io.field("rule", it.rule);
  io.field("cases", it.cases);
  io.field("violations", it.violations);
}

void fields(auto& io, Is<Scorecard> auto& it) {
  io.field("figures", it.figures);
  io.field("conformance", it.conformance);
  io.field("conditions", it.conditions);
}

}  // namespace headroom::json
