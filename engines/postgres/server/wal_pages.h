#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

// What a stopped server's own files tell of what it has changed. These throw MeasureError.
namespace headroom::postgres {

struct WalPlace {
  std::string location;  // "0/16B3748"
  std::string segment;   // the name of its file
};

struct ClusterState {
  WalPlace checkpoint;
  std::uint64_t page_bytes = 0;
  std::uint64_t pages_in_a_file = 0;
};
ClusterState state_of_cluster(const std::filesystem::path& programs,
                              const std::filesystem::path& data);

// The main forks' pages, numbered within their files, by "DATABASE/FILE": "5/16384.1".
using ChangedPages = std::map<std::string, std::set<std::uint64_t>>;

// Those that the WAL names from `from` up to the last checkpoint. Empty where some of it is gone.
std::optional<ChangedPages> pages_changed(const std::filesystem::path& programs,
                                          const std::filesystem::path& data, const WalPlace& from,
                                          const ClusterState& now);

}  // namespace headroom::postgres
