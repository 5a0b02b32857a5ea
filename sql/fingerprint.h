#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "model/dialect.h"

// A log has millions of statements and few classes of them. So each statement gets only the quick
// fingerprint, and one of each class gets the careful text.
namespace headroom {

constexpr std::size_t kMaxShownBytes = 32 * 1024;  // of one statement

// Equal for statements that differ only in literals, parameters, comments, spacing, the case of
// words, or the length of a list of values or rows. Never 0, and never to be stored.
// Without its shortcuts it gives the same, by the lexer alone.
std::uint64_t fingerprint(std::string_view sql, Dialect dialect, bool takes_shortcuts = true);

// As normalize() gives it, with such lists shortened.
std::string class_text(std::string_view sql, Dialect dialect);

}  // namespace headroom
