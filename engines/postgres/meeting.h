#pragma once

#include <memory>
#include <string>

#include "db/meeting.h"

namespace headroom::postgres {

// `launch` is any text that these ranks have in common and no others. Rank 0 creates the database
// and forks a guardian: call this while the process has no other thread.
std::unique_ptr<db::Meeting> open_meeting(const std::string& url, const std::string& launch,
                                          int rank, int ranks);

}  // namespace headroom::postgres
