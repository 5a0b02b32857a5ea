#pragma once

#include "cli/flags/load_flags.h"

namespace headroom::cli {

FlagGroup capture_flags();

struct CapturedLoad {
  std::unique_ptr<loadgen::Driver> driver;
  Production production;
};

// Empty without --capture. `history` is as in StandInSize.
std::optional<CapturedLoad> captured_load_from(const Flags& flags, loadgen::Surroundings& around,
                                               double history);

// With production's settings and locale for the private server, where the user has named none.
Flags with_settings_of(const Production& production, Flags flags);

}  // namespace headroom::cli
