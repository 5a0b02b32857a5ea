#include "loadgen/extra_passes.h"

namespace headroom::loadgen {

ExtraPasses::ExtraPasses(std::vector<CheckedScript> scripts, db::Database& database,
                         const db::SessionOptions& session, Protocol protocol, Defines defines,
                         const std::stop_token& stop)
    : protocol_(protocol),
      defines_(std::move(defines)),
      stage_{database, plan_, observer_, meter_, session, 1, stop} {
  for (CheckedScript& script : scripts) scripts_.push_back({std::move(script)});
}

void ExtraPasses::restart() {
  constexpr std::size_t kMostHeld = 10;  // the server has few connections to spare
  passes_.clear();
  for (auto script = scripts_.begin(); script != scripts_.end() && passes_.size() < kMostHeld;) {
    if (passes_.emplace_back(*script, stage_, protocol_, defines_, 0).has_let_go()) {
      passes_.pop_back();
      script = scripts_.erase(script);
    } else {
      ++script;
    }
  }
}

}  // namespace headroom::loadgen
