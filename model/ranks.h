#pragma once

namespace headroom {

struct Ranks {};

}  // namespace headroom
