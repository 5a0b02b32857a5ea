#pragma once

#include <string>

#include "reports/document.h"

namespace headroom::reports {

// An <svg> element for use inside a page, whose style sheet gives it its colours. The title and
// the names of the series are the page's to show.
std::string svg(const Plot& plot);

}  // namespace headroom::reports
