#pragma once

namespace headroom {

struct Inspection {};

}  // namespace headroom
