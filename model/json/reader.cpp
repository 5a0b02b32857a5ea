#include "model/json/reader.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"

namespace headroom::json {
namespace {

// Plans are read by recursion, at two levels for each step.
constexpr std::size_t kDeepestLevel = 1000;

nlohmann::json parse(std::string_view text) {
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.NAME.ID] cause"
    throw InputError("not JSON: " + shortened(message.substr(message.find(' ') + 1), 200));
  }
}

}  // namespace

Reader::Reader(std::string_view text, Missing missing)
    : root_(std::make_unique<const nlohmann::json>(parse(text))),
      path_{{root_.get(), ""}},
      missing_(missing) {}

Reader::~Reader() = default;

void Reader::require_format(int newest, std::string_view what) {
  int format = 0;
  if (!here().is_object() || here().contains("format")) field("format", format);
  if (format < 1)
    throw InputError(fmt::format("format: missing or below 1, so this is not {}", what));
  if (format > newest) {
    throw InputError(
        fmt::format("format: {} needs a newer Headroom; this one reads up to {}", format, newest));
  }
}

void Reader::value(std::string& text) {
  if (!here().is_string()) fail("expected text");
  text = here().get_ref<const std::string&>();
}

void Reader::value(bool& truth) {
  if (!here().is_boolean()) fail("expected true or false");
  truth = here().get<bool>();
}

void Reader::value(double& number) {
  if (!here().is_number()) fail("expected a number");
  number = here().get<double>();
}

void Reader::value(std::uint64_t& number) {
  if (!here().is_number_unsigned()) fail("expected a whole number of zero or more");
  number = here().get<std::uint64_t>();
}

std::int64_t Reader::integer(std::int64_t least, std::int64_t most) const {
  if (!here().is_number_integer()) fail("expected a whole number");
  const bool fits = here().is_number_unsigned()
                        ? std::cmp_less_equal(here().get<std::uint64_t>(), most)
                        : here().get<std::int64_t>() >= least;
  if (!fits) fail("the number is out of range");
  return here().get<std::int64_t>();
}

bool Reader::enter(std::string_view key) {
  if (!here().is_object()) fail("expected an object");
  const auto found = here().find(key);
  if (found == here().end() && missing_ == Missing::refused)
    fail(fmt::format("'{}' is missing, so the file is damaged", key));
  return found != here().end() && descend(*found, fmt::format(".{}", key));
}

bool Reader::enter(std::size_t at) { return descend(here()[at], fmt::format("[{}]", at)); }

bool Reader::descend(const nlohmann::json& child, std::string step) {
  if (child.is_null()) return false;
  if (path_.size() > kDeepestLevel) fail(fmt::format("nested over {} deep", kDeepestLevel));
  path_.push_back({&child, std::move(step)});
  return true;
}

std::size_t Reader::length() const {
  if (!here().is_array()) fail("expected an array");
  return here().size();
}

std::vector<std::string> Reader::keys() const {
  if (!here().is_object()) fail("expected an object");
  std::vector<std::string> found;
  for (auto member = here().begin(); member != here().end(); ++member) {
    found.push_back(member.key());
  }
  return found;
}

void Reader::fail(std::string_view cause) const {
  std::string place;
  for (const Level& level : path_) place += level.step;
  throw InputError(
      fmt::format("{}: {}", place.empty() ? "top level" : shortened(place.substr(1), 120), cause));
}

void Reader::fail_on_name(std::string_view name) const {
  fail(fmt::format("'{}' is not known to this version", shortened(name, 60)));
}

}  // namespace headroom::json
