#pragma once

#include <string>

#include "reports/formats/document.h"

namespace headroom::reports {

std::string markdown(const Document& document);

}  // namespace headroom::reports
