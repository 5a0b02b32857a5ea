#pragma once

#include <stdexcept>

// Set-up and usage errors. `main` catches them once and prints the message as it is, so a message
// names the cause and, where there is one, the way out. A failure under load is not an exception:
// see model/failure.h.
namespace headroom {

// Wrong usage or bad input: exit code 2. About a file, the message starts with "path:line: ".
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The input is fine but the measurement cannot be made: exit code 3.
class MeasureError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The user asked us to stop.
class Interrupted : public MeasureError {
 public:
  Interrupted() : MeasureError("interrupted") {}
};

}  // namespace headroom
