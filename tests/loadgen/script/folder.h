#pragma once

#include <string>
#include <string_view>

#include "tests/support/folder.h"
#include "tests/support/refusal.h"

namespace headroom::loadgen {

using tests::Folder;
using tests::refusal_of;

inline std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

}  // namespace headroom::loadgen
