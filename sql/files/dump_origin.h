#pragma once

#include <string_view>

#include "model/dialect.h"
#include "sql/files/place.h"

namespace headroom {

// Throws InputError, naming the --engine that it needs, where `comment` is the line in which a dump
// says that it comes from another engine than `dialect`.
void refuse_foreign_dump(std::string_view comment, Dialect dialect, const Place& place);

}  // namespace headroom
