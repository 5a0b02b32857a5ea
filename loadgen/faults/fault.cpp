#include "loadgen/faults/fault.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace headroom::loadgen {
namespace {

constexpr std::array<std::string_view, 4> kNames{"drop", "lost-commit", "restart", "pause"};

}  // namespace

std::string_view name_of(Fault::Kind kind) { return kNames.at(static_cast<std::size_t>(kind)); }

Fault::Kind parse_fault_kind(std::string_view text, std::string_view what) {
  const auto* name = std::ranges::find(kNames, text);
  if (name != kNames.end()) return static_cast<Fault::Kind>(name - kNames.begin());
  throw InputError(fmt::format("{}: '{}' is not a fault. Choose from {}.", what, text,
                               joined({kNames.begin(), kNames.end()})));
}

Fault parse_fault(std::string_view text, std::string_view what) {
  const std::size_t at = text.find('@');
  Fault fault{.kind = parse_fault_kind(text.substr(0, at), what)};
  if (at == std::string_view::npos) return fault;
  text.remove_prefix(at + 1);
  const std::size_t plus = text.find('+');
  fault.at = parse_duration(text.substr(0, plus), what);
  if (plus == std::string_view::npos) return fault;
  if (fault.kind != Fault::Kind::pause) {
    throw InputError(fmt::format("{}: only a pause has a length", what));
  }
  fault.lasts = parse_duration(text.substr(plus + 1), what);
  return fault;
}

}  // namespace headroom::loadgen
