#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "model/json/names.h"

namespace headroom::json {

// Reads what json::Writer wrote, through the same calls. A field that is null, or missing where
// that is allowed, keeps the value it had. Anything else that does not fit throws InputError, which
// names the field.
class Reader {
 public:
  enum class Missing { allowed, refused };

  explicit Reader(std::string_view text, Missing missing = Missing::allowed);
  ~Reader();

  // Refuses a document with no format number, as not being `what`, and one past `newest`.
  void require_format(int newest, std::string_view what);

  template <class T>
  void field(std::string_view key, T& member) {
    if (!enter(key)) return;
    value(member);
    leave();
  }
  void derived(std::string_view /*key*/, const auto& /*member*/) {}
  void optional_field(std::string_view key, auto& member) { field(key, member); }
  template <class T>
  void flattened(std::string_view sign, std::optional<T>& member) {
    if (!enter(sign)) return;
    leave();
    fields(*this, member.emplace());
  }
  template <class T>
  void flattened(std::string_view sign, std::shared_ptr<T>& member) {
    if (!enter(sign)) return;
    leave();
    value(member);
  }
  void group(std::string_view key, bool /*present*/, const auto& read_fields) {
    if (!enter(key)) return;
    read_fields();
    leave();
  }

  void value(std::string& text);
  void value(bool& truth);
  void value(double& number);
  void value(std::uint64_t& number);
  template <std::signed_integral T>
  void value(T& number) {
    number = static_cast<T>(integer(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  }
  template <Enum T>
  void value(T& choice) {
    std::string name;
    value(name);
    choice = from_key<T>(name);
  }

  template <class T>
  void value(std::optional<T>& maybe) {
    value(maybe.emplace(T{}));
  }
  template <class T>
  void value(std::shared_ptr<T>& maybe) {
    maybe = std::make_shared<T>();
    value(*maybe);
  }
  template <class First, class Second>
  void value(std::pair<First, Second>& pair) {
    if (length() != 2) fail("expected a pair");
    element(0, pair.first);
    element(1, pair.second);
  }
  template <class T>
  void value(std::vector<T>& items) {
    items.resize(length());
    for (std::size_t at = 0; at < items.size(); ++at) element(at, items[at]);
  }
  template <class Key, class T>
  void value(std::map<Key, T>& items) {
    for (const std::string& key : keys()) field(key, items[from_key<Key>(key)]);
  }
  template <class T>
    requires std::is_class_v<T>
  void value(T& object) {
    fields(*this, object);
  }

 private:
  struct Level {
    const nlohmann::json* node;
    std::string step;  // from its parent: ".name" or "[3]"
  };

  template <class T>
  T from_key(const std::string& key) const {
    if constexpr (Enum<T>) {
      for (const Named<T>& named : names(Tag<T>{})) {
        if (named.name == key) return named.value;
      }
      fail_on_name(key);
    } else {
      return key;
    }
  }
  void element(std::size_t at, auto& item) {
    if (!enter(at)) return;
    value(item);
    leave();
  }

  // These three return false, and stay where they are, for a value that is missing or null.
  bool enter(std::string_view key);
  bool enter(std::size_t at);
  bool descend(const nlohmann::json& child, std::string step);
  void leave() { path_.pop_back(); }

  const nlohmann::json& here() const { return *path_.back().node; }
  std::size_t length() const;
  std::vector<std::string> keys() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_on_name(std::string_view name) const;

  std::unique_ptr<const nlohmann::json> root_;
  std::vector<Level> path_;
  Missing missing_;
};

}  // namespace headroom::json
