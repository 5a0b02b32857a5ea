#pragma once

#include "cli/flags/flags.h"
#include "trials/capacity/outlook.h"

// The flags with which users describe their cluster and its future.
namespace headroom::cli {

FlagGroup outlook_flags();
// Throws InputError.
trials::Outlook outlook_from(const Flags& flags);

}  // namespace headroom::cli
