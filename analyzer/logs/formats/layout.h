#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzer/logs/formats/formats.h"
#include "analyzer/logs/formats/unwrapper.h"

namespace headroom::analyzer::logs {

// How one file is to be read.
struct Layout {
  const Format* format = nullptr;
  LineStyle style;
  std::optional<Unwrapper::Kind> unwrapping;
  // For people.
  std::string_view wrapper;
  std::string prefix;
};

// The layout under which these lines hold the most entries. Empty where they hold none.
std::optional<Layout> detect_layout(std::string_view sample);

// Of lines without a layout: which known kind of file they are, and how to get a log. Or empty.
std::string_view why_not_read(std::string_view sample);

}  // namespace headroom::analyzer::logs
