#pragma once

namespace headroom {

struct Gate {};

}  // namespace headroom
