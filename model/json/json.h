#pragma once

#include <string>
#include <string_view>

#include "model/report.h"

// report.json. It is a stored format: docs/report.md says what we promise about it.
namespace headroom {

// Goes up only when a field changes its name or meaning. A new field leaves it as it is.
constexpr int kReportFormat = 1;

// Bytes that are not UTF-8 become U+FFFD, here and on reading.
std::string to_json(const Report& report);

// Missing fields take their defaults and unknown ones are ignored. Throws InputError on bad text or
// a newer format. The message gives the line or the field; the caller adds the file's name.
Report report_from_json(std::string_view text);

// A JSON Schema of what to_json() writes, made from the same lists of fields.
std::string report_schema();

}  // namespace headroom
