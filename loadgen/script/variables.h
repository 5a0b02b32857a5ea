#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "loadgen/script/value.h"

namespace headroom::loadgen {

// A variable holds a value from \set, or text from -D or a result. Text stays as it came.
class Variable {
 public:
  bool is_set() const { return now_.form != Form::unset; }
  bool is_null() const { return now_.form != Form::text && now_.value.is_null(); }
  // pgbench reads a NULL column as empty text, which scripts test for with ':name' = ''.
  bool is_null_column() const { return now_.form == Form::null_column; }
  // Throws ScriptFault if it is unset, or holds text that is no number, boolean or NULL.
  Value value() const { return now_.form == Form::value ? now_.value : parsed(); }
  // Replaces `text` with the variable's.
  void write(std::string& text) const;

 private:
  friend class Variables;

  enum class Form { unset, value, text, null_column };
  struct Content {
    Form form = Form::unset;
    Value value;
    std::string text;
  };

  Value parsed() const;

  std::string_view name_;
  Content now_;
  Content saved_;  // at the last checkpoint, if changed since
  bool changed_ = false;
};

// One client's variables. Going back to a checkpoint costs only as much as was changed.
class Variables {
 public:
  // Adds it, unset, if it is new. It then stays where it is.
  Variable& named(const std::string& name);

  void set(Variable& variable, Value value);
  void set_text(Variable& variable, const std::optional<std::string>& text);

  void checkpoint();
  void roll_back();

 private:
  Variable::Content& overwrite(Variable& variable);

  std::unordered_map<std::string, Variable> by_name_;
  std::vector<Variable*> changed_;
};

}  // namespace headroom::loadgen
