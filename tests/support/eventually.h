#pragma once

#include <chrono>
#include <thread>

namespace headroom::tests {

// Waits until `holds()`. The limit is only there to end a test that has failed.
template <class Condition>
bool eventually(const Condition& holds, std::chrono::seconds limit = std::chrono::seconds(60)) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace headroom::tests
