#pragma once

#include <string>
#include <string_view>
#include <vector>

// The included scheduler store, as SQL for each engine. docs/schema.md describes it.
namespace headroom::schema {

// The text of schema/ENGINE/NAME.sql. Throws InputError where the engine has no such file.
std::string sql(std::string_view engine, std::string_view name);

// The files of a folder such as "statements", without folder and extension.
std::vector<std::string> names_in(std::string_view engine, std::string_view folder);

}  // namespace headroom::schema
