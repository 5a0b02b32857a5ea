#pragma once

namespace headroom {

struct Scorecard {};

}  // namespace headroom
