#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/json/names.h"

namespace headroom::json {

// Writes values as JSON text, with fields in the order given. It builds no tree, so a large report
// costs only its own text. json::Reader has the same calls.
class Writer {
 public:
  // The outermost `open_levels` give each member a line; what lies deeper stays on one.
  explicit Writer(int open_levels = 0) : open_levels_(open_levels) {}

  std::string text() && { return std::move(text_); }

  // An empty optional is null.
  template <class T>
  void field(std::string_view key, const T& member) {
    begin_field(key);
    value(member);
  }
  // A field that follows from others, and so is never read.
  template <class T>
  void derived(std::string_view key, const T& member) {
    field(key, member);
  }
  // An empty optional or a null pointer is left out.
  void optional_field(std::string_view key, const auto& member) {
    if (member) field(key, *member);
  }
  // The member's fields join those of the current object. A reader knows them by the key `sign`.
  void flattened(std::string_view /*sign*/, const auto& member) {
    if (member) fields(*this, *member);
  }
  // An object that has no type of its own: `add_fields` fills it.
  void group(std::string_view key, bool present, const auto& add_fields) {
    if (!present) return;
    begin_field(key);
    object(add_fields);
  }
  void object(const auto& add_fields) {
    open('{');
    add_fields();
    close('}');
  }

  void value(const std::string& text) { write_string(text); }
  void value(bool truth) { text_ += truth ? "true" : "false"; }
  void value(double number);  // null where it is not finite
  void value(std::integral auto number) { text_ += std::to_string(number); }
  void value(Enum auto choice) { write_string(key_of(choice)); }

  template <class T>
  void value(const std::optional<T>& maybe) {
    if (maybe) {
      value(*maybe);
    } else {
      text_ += "null";
    }
  }
  template <class First, class Second>
  void value(const std::pair<First, Second>& pair) {
    text_ += '[';
    value(pair.first);
    text_ += ',';
    value(pair.second);
    text_ += ']';
  }
  template <class T>
  void value(const std::vector<T>& items) {
    open('[');
    for (const T& item : items) {
      begin_member();
      value(item);
    }
    close(']');
  }
  template <class Key, class T>
  void value(const std::map<Key, T>& items) {
    open('{');
    for (const auto& [key, item] : items) field(key_of(key), item);
    close('}');
  }
  template <class T>
    requires std::is_class_v<T>
  void value(const T& record) {
    open('{');
    fields(*this, record);
    close('}');
  }

 private:
  static std::string_view key_of(const std::string& key) { return key; }
  template <Enum T>
  static std::string_view key_of(T choice) {
    for (const Named<T>& named : names(Tag<T>{})) {
      if (named.value == choice) return named.name;
    }
    throw std::logic_error("an enumerator has no name in JSON");
  }

  void open(char bracket);
  void close(char bracket);
  void begin_member();
  void begin_field(std::string_view key);
  void new_line();
  void write_string(std::string_view text);

  int open_levels_;
  int depth_ = 0;
  bool has_members_ = false;  // the innermost object or array
  std::string text_;
};

// A whole file: the format number, and then the object's fields.
std::string document(int format, const auto& object, int open_levels) {
  Writer writer(open_levels);
  writer.object([&] {
    writer.field("format", format);
    fields(writer, object);
  });
  return std::move(writer).text() + '\n';
}

}  // namespace headroom::json
