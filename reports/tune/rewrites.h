#pragma once

#include <map>
#include <string>

#include "model/report.h"

// What goes in rewrites/.
namespace headroom::reports {

// By name: the scripts and functions as edited, and the notes. The notes are taken from `shown`,
// which is the report without the user's values. Empty where no rewrite was verified.
std::map<std::string, std::string> rewrite_files(const Report& report, const Report& shown);

}  // namespace headroom::reports
