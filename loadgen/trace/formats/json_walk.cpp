#include "loadgen/trace/formats/json_walk.h"

#include <istream>
#include <streambuf>
#include <vector>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "loadgen/trace/limits.h"

namespace headroom::loadgen::trace {
namespace {

using nlohmann::json;

// The parser tells its position only in an error, so it reads through this.
class Cursor : public std::streambuf {
 public:
  explicit Cursor(std::string_view text) {
    char* begin = const_cast<char*>(text.data());  // only ever read
    setg(begin, begin, begin + text.size());
  }

  std::size_t offset() const { return gptr() - eback(); }
};

class Walker : public json::json_sax_t {
 public:
  Walker(const Cursor& cursor, const JsonVisitor& visitor) : cursor_(cursor), visitor_(visitor) {}

  const std::optional<JsonError>& error() const { return error_; }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool number_integer(number_integer_t value) override { return visit(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return visit(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return visit(text); }
  bool string(string_t& value) override { return visit(value); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool end_array() override { return leave(); }

  bool key(string_t& name) override {
    path_.resize(path_sizes_.back());
    path_.append("/").append(lower_case(trimmed(name)));
    return true;
  }

  bool end_object() override {
    leave();
    if (visitor_.object_end) visitor_.object_end(path_, cursor_.offset());
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const json::exception& error) override {
    std::string_view cause = error.what();
    if (const auto dash = cause.find(" - "); dash != std::string::npos)
      cause = cause.substr(dash + 3);
    cause = cause.substr(0, cause.find("; last read"));
    error_ = {cursor_.offset(), "this is not valid JSON: " + shortened(cause, 120)};
    return false;
  }

 private:
  bool visit(std::string_view text) {
    visitor_.value(path_, text);
    return true;
  }

  bool enter() {
    path_sizes_.push_back(path_.size());
    if (path_sizes_.size() <= kMaxJsonDepth) return true;
    error_ = {cursor_.offset(),
              fmt::format("the JSON is nested deeper than the limit of {} levels", kMaxJsonDepth),
              true};
    return false;
  }

  bool leave() {
    path_.resize(path_sizes_.back());
    path_sizes_.pop_back();
    return true;
  }

  const Cursor& cursor_;
  const JsonVisitor& visitor_;
  std::string path_;
  std::vector<std::size_t> path_sizes_;
  std::optional<JsonError> error_;
};

}  // namespace

std::optional<JsonError> walk_json(std::string_view text, const JsonVisitor& visitor) {
  Cursor cursor(text);
  std::istream stream(&cursor);
  Walker walker(cursor, visitor);
  json::sax_parse(stream, &walker, json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return walker.error();
}

}  // namespace headroom::loadgen::trace
