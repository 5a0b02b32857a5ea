#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace headroom::sqlite {

// Its statements, one by one. A trigger stays whole.
std::vector<std::string> split_statements(const std::string& sql);

// In lower case, after any comments.
std::string first_word(std::string_view sql);

// The driver keeps a statement prepared, and hands over its rows, only if it looks like a query.
// This puts an unused WITH before one that writes.
std::string disguised_as_query(const std::string& sql);

// A name as SQL, in quotes only where it needs them.
std::string identifier(const std::string& name);

}  // namespace headroom::sqlite
