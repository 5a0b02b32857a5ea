#pragma once

#include <cstdint>

namespace headroom::loadgen {

// One rank's part of a load. Whatever is numbered (jobs, nodes, clients) is dealt out like cards.
struct Share {
  int rank = 0;
  int ranks = 1;

  // How many of `total` things are this rank's.
  std::int64_t of(std::int64_t total) const { return (total + ranks - 1 - rank) / ranks; }
  // The number, among all, of this rank's `nth` thing.
  std::int64_t number(std::int64_t nth) const { return nth * ranks + rank; }
  bool leads() const { return rank == 0; }
};

}  // namespace headroom::loadgen
