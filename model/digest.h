#pragma once

namespace headroom {

struct Digest {};

}  // namespace headroom
