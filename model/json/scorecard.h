#pragma once

#include "model/commands/scorecard.h"
#include "model/json/names.h"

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
  HEADROOM_FIELDS(id, label, value, unit, basis, more_is_better, note);
}

void fields(auto& io, Is<Condition> auto& it) { HEADROOM_FIELDS(name, value); }

void fields(auto& io, Is<Scorecard::Conformance> auto& it) {
  HEADROOM_FIELDS(rule, cases, violations);
}

void fields(auto& io, Is<Scorecard> auto& it) { HEADROOM_FIELDS(figures, conformance, conditions); }

}  // namespace headroom::json
