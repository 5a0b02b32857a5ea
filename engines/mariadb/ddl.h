#pragma once

#include <string>
#include <vector>

#include "engines/mariadb/flavour.h"
#include "model/catalog.h"
#include "model/change.h"

namespace headroom::mariadb {

// Steps that InnoDB has no means for yield no SQL, like those on the client's side.
ChangeSql to_sql(const Change& change, const Catalog& catalog, const Flavour& flavour);

// The Index::method of a B-tree that the optimizer is told to ignore, so that it serves nothing.
constexpr std::string_view kHiddenMethod = "invisible";

// "`name`(20) DESC". `prefix` is empty where the key is the whole column.
std::string key_sql(const Key& key, const std::string& prefix = "");
// The clause of ALTER TABLE ... ADD that makes the index: "INDEX `name` (`a`, `b`)".
std::string index_sql(const Index& index, const std::vector<std::string>& keys);

}  // namespace headroom::mariadb
