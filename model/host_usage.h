#pragma once

namespace headroom {

struct HostUsage {};

}  // namespace headroom
