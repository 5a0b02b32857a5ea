#pragma once

#include <stdexcept>
#include <string>

#include <nlohmann/json.hpp>

#include "tests/support/folder.h"

// report.json, read as a user's script would: by the documented names.
namespace headroom::cli {

using Json = nlohmann::json;

inline Json report_in(const tests::Folder& folder) {
  return Json::parse(folder.read("headroom-report/report.json"));
}

// The first item of the list whose `key` is `value`.
inline Json item_with(const Json& list, const std::string& key, const Json& value) {
  for (const Json& item : list) {
    if (item.at(key) == value) return item;
  }
  throw std::runtime_error("no item has " + key + " = " + value.dump() + " in " + list.dump());
}

inline Json operation_in(const Json& report, const std::string& name) {
  return item_with(report.at("operations"), "name", name);
}

}  // namespace headroom::cli
