#include "loadgen/script/variables.h"

#include <fmt/core.h>

#include "base/text.h"

namespace headroom::loadgen {

Value Variable::parsed() const {
  if (!is_set()) throw ScriptFault(fmt::format("the variable :{} is not set", name_));
  if (is_null()) return {};
  if (const auto value = Value::parse(now_.text)) return *value;
  throw ScriptFault(fmt::format("the variable :{} holds '{}', which is not a number or a boolean",
                                name_, shortened(now_.text, 40)));
}

void Variable::write(std::string& text) const {
  if (now_.form == Form::text) {
    text = now_.text;
  } else {
    now_.value.write(text);
  }
}

Variable& Variables::named(const std::string& name) {
  auto& [key, variable] = *by_name_.try_emplace(name).first;
  variable.name_ = key;
  return variable;
}

void Variables::set(Variable& variable, Value value) {
  Variable::Content& content = overwrite(variable);
  content.form = Variable::Form::value;
  content.value = value;
}

void Variables::set_text(Variable& variable, const std::optional<std::string>& text) {
  Variable::Content& content = overwrite(variable);
  content.form = text ? Variable::Form::text : Variable::Form::null_column;
  content.value = {};
  if (text) content.text = *text;
}

void Variables::checkpoint() {
  for (Variable* variable : changed_) variable->changed_ = false;
  changed_.clear();
}

void Variables::roll_back() {
  for (Variable* variable : changed_) variable->now_ = variable->saved_;
  checkpoint();
}

Variable::Content& Variables::overwrite(Variable& variable) {
  if (!variable.changed_) {
    variable.saved_.form = variable.now_.form;
    variable.saved_.value = variable.now_.value;
    if (variable.now_.form == Variable::Form::text) variable.saved_.text = variable.now_.text;
    variable.changed_ = true;
    changed_.push_back(&variable);
  }
  return variable.now_;
}

}  // namespace headroom::loadgen
