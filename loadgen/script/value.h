#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace headroom::loadgen {

// What makes pgbench abort a client, such as a division by zero. It ends only the pass here.
class ScriptFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The value of a pgbench expression.
class Value {
 public:
  enum class Type : std::uint8_t { null, boolean, integer, real };

  Value() = default;
  static Value boolean(bool value) { return {Type::boolean, value ? 1 : 0}; }
  static Value integer(std::int64_t value) { return {Type::integer, value}; }
  static Value real(double value) { return Value(value); }
  // Reads a variable's text as pgbench does: a number, NULL, or true, false, t, f, on, off...
  static std::optional<Value> parse(std::string_view text);

  Type type() const { return type_; }
  bool is_null() const { return type_ == Type::null; }
  bool is_real() const { return type_ == Type::real; }
  // As a condition of \if or CASE: NULL and zero are false.
  bool is_true() const { return is_real() ? real_ != 0 : integer_ != 0; }

  // These throw ScriptFault for a value of another kind. A real is rounded to an integer.
  bool to_boolean() const;
  std::int64_t to_integer() const { return type_ == Type::integer ? integer_ : rounded(); }
  double to_real() const;

  // Replaces `text` with what pgbench would send.
  void write(std::string& text) const;

 private:
  Value(Type type, std::int64_t value) : type_(type), integer_(value) {}
  explicit Value(double value) : type_(Type::real), real_(value) {}

  std::int64_t rounded() const;
  [[noreturn]] void fail_as(std::string_view wanted) const;

  Type type_ = Type::null;
  union {
    std::int64_t integer_ = 0;
    double real_;
  };
};

}  // namespace headroom::loadgen
