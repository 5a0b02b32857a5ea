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
    // How many failures had been noted when its session last did something else, and whether that
    // was to start it.
    std::uint64_t failures_before = 0;
    bool start_is_known = false;
  };

  static Try try_of(const Event& event);

  // How many times in a row it has now failed. More than once makes this a resend.
  std::uint64_t note_failure(const Try& failed, std::optional<double> at);
  // Whether it was a resend.
  bool note_success(const Try& succeeded, std::optional<double> at);

  bool has_failures() const { return !failures_.empty(); }
  std::uint64_t failures_noted() const { return noted_; }

 private:
  struct Failures {
    Try last;
    std::optional<double> at;
    std::uint64_t count = 0;
    std::uint64_t number = 0;  // of the last, among all that were noted
  };

  static std::uint64_t key_of(const Try& one);

  std::unordered_map<std::uint64_t, Failures> failures_;
  std::uint64_t noted_ = 0;
};

}  // namespace headroom::analyzer::logs
