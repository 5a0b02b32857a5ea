#pragma once

namespace headroom {

struct Capacity {};

}  // namespace headroom
