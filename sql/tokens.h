#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "sql/lexer.h"

// A statement's tokens all at once, as the server reads them.
namespace headroom {

using Tokens = std::span<const Token>;

// Leaves out white space, comments and final semicolons.
std::vector<Token> scan(std::string_view sql, Dialect dialect);

// A token that matches nothing where `position` is out of range, as 0 - 1 is.
const Token& token_at(Tokens tokens, std::size_t position);

// The position of the first of `spellings` outside brackets and CASE ... END, or else the size.
std::size_t find_outermost(Tokens tokens, std::initializer_list<std::string_view> spellings);

// The position of the round bracket that `position` is inside. Out of range where there is none.
std::size_t opening_around(Tokens tokens, std::size_t position);

bool has_word(Tokens tokens, std::initializer_list<std::string_view> spellings);

// The SQL from the first token to the last.
std::string_view text_of(Tokens tokens);

}  // namespace headroom
