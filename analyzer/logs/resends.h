#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "analyzer/logs/event.h"

namespace headroom::analyzer::logs {

// Knows a statement that is sent again after it failed: the same text, with the same parameters.
class Resends {
 public:
  struct Try {
    std::uint64_t text = 0;        // hashes
    std::uint64_t parameters = 0;  // 0 where there are none, or they were not logged
    std::uint64_t session = 0;
    bool lacks_parameters = false;
  };

  static Try try_of(const Event& event);

  // How many times in a row it has now failed. More than once makes this a resend.
  std::uint64_t note_failure(const Try& failed, std::optional<double> at);
  // Whether it was a resend.
  bool note_success(const Try& succeeded, std::optional<double> at);

  bool has_failures() const { return !failures_.empty(); }

 private:
  struct Failures {
    Try last;
    std::optional<double> at;
    std::uint64_t count = 0;
  };

  static std::uint64_t key_of(const Try& one);

  std::unordered_map<std::uint64_t, Failures> failures_;
};

}  // namespace headroom::analyzer::logs
