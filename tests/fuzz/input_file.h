#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>

#include <sys/mman.h>
#include <unistd.h>

namespace headroom {

// The path of a file in memory that holds these bytes until the next call.
inline std::string input_file(std::span<const std::uint8_t> bytes) {
  static const int descriptor = memfd_create("input", 0);
  const bool written = ftruncate(descriptor, 0) == 0 &&
                       pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes);
  if (!written) std::abort();
  return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace headroom
