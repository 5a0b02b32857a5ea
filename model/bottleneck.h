#pragma once

namespace headroom {

struct Bottleneck {};

}  // namespace headroom
