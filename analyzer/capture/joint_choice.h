#pragma once

#include "analyzer/capture/variables.h"

namespace headroom::capture {

// Settles those of a step's few-valued variables that production sent only in certain combinations.
// Drawn one by one, they would name rows that no store has.
void choose_together(const Form& form, std::size_t step, const Knowledge& known,
                     ValueSources& sources, Variables& variables);

}  // namespace headroom::capture
