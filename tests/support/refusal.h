#pragma once

#include <string>

#include "base/error.h"

namespace headroom::tests {

// The message of the InputError that `action` throws.
template <class Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace headroom::tests
