#pragma once

#include <string>

#include "reports/document.h"

namespace headroom::reports {

std::string markdown(const Document& document);

}  // namespace headroom::reports
