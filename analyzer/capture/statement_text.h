#pragma once

#include <string>
#include <vector>

#include "analyzer/capture/slots.h"

namespace headroom::capture {

// The statement for a script, in lines that a person can read. `values` has the text for each slot
// that is no parameter.
std::string script_text(const Slotted& statement, const std::vector<std::string>& values);

// The type that the slot is cast to or introduced by, in lower case: "[]" for any array.
std::string cast_of(const Slotted& statement, const Slot& slot);

}  // namespace headroom::capture
