#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "advisors/relief.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/usage.h"
#include "base/units.h"

// FILLFACTOR leaves room in the pages that exist when an index is built. It helps only where those
// pages go on to split, and costs reads and memory everywhere else.
namespace headroom::advisors::sqlserver {
namespace {

constexpr const char* kQuestion = "Which fill factor limits fragmentation?";
constexpr double kPageBytes = 8192;
constexpr double kLeastPages = 128;
constexpr double kLeastSplits = 100;
constexpr double kDisordered = 0.3;
constexpr int kRoomy = 70;

// The server counts a page added at the end as a split too. New entries account for that many.
double splits_inside(const Index& index, const Table& table) {
  const double full_pages = index.after.bytes / kPageBytes * index.after.density.value_or(1);
  const double for_new_entries = index.entries_inserted * ratio(full_pages, table.after.rows);
  return std::max(0.0, index.pages_split - for_new_entries);
}

// Its new pages are filled to the brim, whatever the fill factor.
bool grows_at_its_end(const Index& index, const Table& table) {
  const Column* first = index.keys.empty() ? nullptr : find_column(table, index.keys[0].column);
  return first && first->last_key && 10 * index.entries_inserted >= index.entries_updated;
}

// Empty where a lower fill factor may help.
std::string_view why_not(const Index& index, const Table& table) {
  const double inside = splits_inside(index, table);
  if (inside < kLeastSplits || inside < 0.25 * index.pages_split) return "its pages seldom split";
  if (grows_at_its_end(index, table)) return "it grows at its end, where new pages get no room";
  if (!index.predicate.empty()) return "entries only pass through it";
  if (index.after.fragmentation.value_or(0) < kDisordered) return "its pages are in order";
  if (is_thin(index.after, *index.fill_factor)) return "its pages are half empty already";
  return *index.fill_factor <= kRoomy ? "its fill factor is already low" : "";
}

Option set_to(const Index& index, int percent) {
  return {fmt::format("Rebuild {} with FILLFACTOR = {}.", index.name.label(), percent),
          {SetIndexFillFactor{index.name, percent}},
          percent};
}

Proposal make_room(const Run& run, const Index& index, const Table& table) {
  const std::string name = index.name.label();
  const Usage users = usage_of(run, table);
  // A split touches about as many pages as ten plain writes.
  const double load_share = ratio(10 * splits_inside(index, table), run.total_work().buffers);
  Proposal proposal{
      .finding = {.subject = {About::index, name},
                  .question = kQuestion,
                  .summary = fmt::format("The pages of {} often split, because rows grow or arrive "
                                         "between others.",
                                         name),
                  .evidence = {fmt::format(
                      "At fill factor {}, it added {} pages, of which new entries account for {}; "
                      "{} of its pages are out of order.",
                      *index.fill_factor, format_number(index.pages_split),
                      format_number(std::round(index.pages_split - splits_inside(index, table))),
                      format_share(*index.after.fragmentation))},
                  .caveats = {"The room is left only by a rebuild, and is used up in time. Until "
                              "then it costs reads and memory."}},
      .aim = users.aim(),
      .load_share = run.live ? 0 : std::min(users.share, load_share),
      .relief = std::min(kMostWritersRelief, ratio(load_share, users.share)),
      .sweep = run.live ? "" : "fill factor",
      .current_x = *index.fill_factor,
      .summary_if_refuted = fmt::format("A lower fill factor brought {} no lasting gain. Keep {}.",
                                        name, *index.fill_factor)};
  proposal.aim.depends_on_ageing = true;
  for (const int percent : {90, 80, kRoomy}) {
    if (percent < *index.fill_factor) proposal.options.push_back(set_to(index, percent));
  }
  return proposal;
}

Proposal take_room_back(const Index& index) {
  return {
      .finding = {.subject = {About::index, index.name.label()},
                  .question = kQuestion,
                  .summary = fmt::format("{} keeps {}% of each page free, and is hardly written.",
                                         index.name.label(), 100 - *index.fill_factor),
                  .evidence = {fmt::format("It takes {}.", format_bytes(index.after.bytes))}},
      .options = {set_to(index, 100)}};
}

bool wastes_its_room(const Index& index, const Table& table) {
  return *index.fill_factor <= kRoomy && index.pages_split < kLeastSplits &&
         index.entries_inserted + index.entries_updated < 0.01 * table.after.rows;
}

}  // namespace

Advice fill_factor(const Run& run) {
  Advice advice;
  Grid unhelped{.title = "Where a lower fill factor will not help",
                .columns = {"Index", "Fill factor", "Pages added", "Why not"}};
  for (const Index& index : run.catalog.indexes) {
    const Table* table = run.catalog.find_table(index.table);
    if (!table || !index.fill_factor || !index.after.fragmentation || !index.valid ||
        index.after.bytes < kLeastPages * kPageBytes) {
      continue;
    }
    if (const std::string_view reason = why_not(index, *table); reason.empty()) {
      advice.proposals.push_back(make_room(run, index, *table));
    } else if (run.live && wastes_its_room(index, *table)) {
      advice.proposals.push_back(take_room_back(index));
    } else {
      unhelped.rows.push_back({index.name.label(), std::to_string(*index.fill_factor),
                               format_number(index.pages_split), std::string(reason)});
    }
  }
  if (!advice.proposals.empty() || unhelped.rows.empty()) return advice;
  advice.proposals.push_back(
      {.finding = {.subject = {About::server, "all indexes"},
                   .question = kQuestion,
                   .summary = "A lower fill factor will not help here: no index keeps splitting "
                              "pages that a rebuild could leave room in.",
                   .grids = {std::move(unhelped)}}});
  return advice;
}

}  // namespace headroom::advisors::sqlserver
