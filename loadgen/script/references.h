#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "loadgen/script/program.h"

namespace headroom::loadgen {

// Each :name in a statement, in order, with the role that its place allows. Comments have none.
std::vector<Reference> find_references(std::string_view text, VariableNames& variables,
                                       Dialect dialect);

// Fills in the rest of a statement from its `text`. `is_set` tells, by number, which variables the
// script itself gives a value.
void describe_statement(ScriptStatement& statement, std::span<const Reference> references,
                        const std::vector<bool>& is_set, Dialect dialect);

}  // namespace headroom::loadgen
