#include <algorithm>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/usage.h"
#include "base/units.h"
#include "sql/tsql.h"

// Page density decides, not fragmentation: thin pages cost reads and memory on any disk, while
// pages out of order slow only read-ahead.
namespace headroom::advisors::sqlserver {
namespace {

constexpr double kLeastBytes = 128 * 8192;
constexpr double kCostlyBytes = 1000 * 8192;

// A store that we only watch is judged by its size and use; one under load by the work at stake.
Proposal weighed(const Run& run, const Table& table, double bytes, double waste, bool is_used) {
  if (run.live) {
    const bool matters = is_used && bytes >= kCostlyBytes;
    return {.finding = {.severity = matters ? Severity::warning : Severity::note}};
  }
  const Usage users = usage_of(run, table);
  Proposal proposal{.aim = users.aim(), .load_share = users.share * waste, .relief = waste};
  proposal.aim.depends_on_ageing = true;
  proposal.finding.severity = severity_at(proposal.load_share);
  return proposal;
}

std::string size_sentence(double bytes, double waste) {
  return fmt::format("It takes {}; packed, it would take about {}.", format_bytes(bytes),
                     format_bytes(bytes * (1 - waste)));
}

Proposal pack(const Run& run, const Table& table, const Index& index, const IndexSize& size) {
  constexpr double kNearlyEmpty = 0.25;
  const std::string name = index.name.label();
  const double waste = 1 - *size.density * 100 / index.fill_factor.value_or(100);
  const double reads = index.all_time_scans.value_or(index.scans);
  const bool use_is_known = index.fill_factor.has_value();
  Proposal proposal = weighed(run, table, size.bytes, waste, reads > 0 || !use_is_known);
  Finding& finding = proposal.finding;
  finding.subject = {About::index, name};
  finding.summary = fmt::format(
      "The pages of {} on {} are only {} full, so they waste memory and "
      "its scans read {} times as many as they need.",
      index.name.name, table.name.label(), format_share(*size.density),
      format_number(1 / std::max(0.001, 1 - waste)));
  finding.evidence = {size_sentence(size.bytes, waste)};
  if (use_is_known) {
    finding.evidence.push_back(
        fmt::format("It was read {} times {}.", format_number(reads), span_of(run)));
  }
  if (size.fragmentation) {
    finding.evidence.push_back(fmt::format("{} of its pages are out of order, which matters less.",
                                           format_share(*size.fragmentation)));
  }
  finding.caveats = {"It will thin out again after the next large purge."};

  const Option reorganize{fmt::format("Reorganise {}.", name), {ReorganizeIndex{index.name}}};
  const Option rebuild{fmt::format("Rebuild {}.", name), {RebuildIndex{index.name}}};
  const bool online = tsql::builds_indexes_online(run.server.edition);
  if (!allows_page_locks(run, index)) {
    proposal.options = {rebuild};
    finding.caveats.emplace_back("It allows no page locks, which REORGANIZE needs.");
  } else if (online && *size.density < kNearlyEmpty) {
    proposal.options = {rebuild, reorganize};
    finding.caveats.emplace_back(
        "A rebuild needs room for a second copy, and all of it is logged "
        "and sent to any replica.");
  } else {
    proposal.options = {reorganize, rebuild};
    finding.caveats.push_back(
        fmt::format("REORGANIZE can be stopped at any time, but leaves the statistics as they "
                    "are. REBUILD renews them{}.",
                    online ? "" : ", but blocks the table on any edition below Enterprise"));
  }
  proposal.summary_if_refuted =
      fmt::format("{} is only {} full, but packing it would save space and no lasting work.", name,
                  format_share(*size.density));
  return proposal;
}

// A DELETE frees a heap's pages only where it has locked the whole table.
Proposal pack_heap(const Run& run, const Table& table, const TableSize& size) {
  const std::string name = table.name.label();
  Proposal proposal = weighed(run, table, size.bytes, *size.free_share, true);
  proposal.options = {{fmt::format("Rebuild the heap {}.", name), {RewriteTable{table.name}}}};
  Finding& finding = proposal.finding;
  finding.subject = {About::index, name};
  finding.summary = fmt::format("{} has no clustered index, and its pages are only {} full.", name,
                                format_share(1 - *size.free_share));
  finding.evidence = {size_sentence(size.bytes, *size.free_share)};
  finding.caveats = {
      "This rebuilds its indexes too. With a clustered index, the table would give "
      "its empty pages back by itself."};
  return proposal;
}

}  // namespace

// A split leaves two pages half full.
bool is_thin(const IndexSize& size, int fill_factor) {
  return size.bytes >= kLeastBytes && size.density.value_or(1) < 0.5 * fill_factor / 100;
}

Advice sparse_index(const Run& run) {
  Advice advice;
  for (const Table& table : run.catalog.tables) {
    bool is_heap = true;
    for (const Index* index : run.catalog.indexes_on(table.name)) {
      is_heap &= !index->clustered;
      const IndexSize& size = run.live ? index->after : index->before;
      if (index->valid && index->method == "btree" &&
          is_thin(size, index->fill_factor.value_or(100))) {
        advice.proposals.push_back(pack(run, table, *index, size));
      }
    }
    const TableSize& size = run.live ? table.after : table.before;
    if (is_heap && is_thin({size.bytes, 1 - size.free_share.value_or(0)}, 100)) {
      advice.proposals.push_back(pack_heap(run, table, size));
    }
  }
  return advice;
}

}  // namespace headroom::advisors::sqlserver
