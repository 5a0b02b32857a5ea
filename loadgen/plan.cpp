#include "loadgen/plan.h"

namespace headroom::loadgen {

Adjustments adjustments_of(const Change& change) {
  Adjustments all{.rewrites = steps_in<Rewrite>(change)};
  for (const Step& step : change) {
    if (std::holds_alternative<ReuseConnections>(step)) all.reuse_connections = true;
    if (std::holds_alternative<EndHeldTransactions>(step)) all.end_held_transactions = true;
    if (std::holds_alternative<ReadCommitted>(step)) all.read_committed = true;
    if (const auto* pool = std::get_if<SetPoolSize>(&step)) all.pool_size = pool->connections;
    if (const auto* batch = std::get_if<SetBatchSize>(&step)) {
      all.batch_sizes[batch->operation] = batch->size;
    }
    if (const auto* timeout = std::get_if<SetTimeout>(&step)) {
      const Duration limit = from_ms(timeout->ms);
      if (timeout->kind == SetTimeout::Kind::statement) all.statement_timeout = limit;
      if (timeout->kind == SetTimeout::Kind::lock) all.lock_timeout = limit;
      if (timeout->kind == SetTimeout::Kind::connect) all.connect_timeout = limit;
    }
  }
  return all;
}

}  // namespace headroom::loadgen
