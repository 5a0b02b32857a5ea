#include "reports/presentation.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/commands/capacity.h"
#include "reports/bottleneck_section.h"
#include "reports/capacity/sections.h"
#include "reports/screen_parts.h"
#include "reports/sections.h"
#include "reports/tune/fidelity_section.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

const Capacity& capacity_of(const Report& report) {
  static const Capacity none;
  return report.capacity ? *report.capacity : none;
}

std::optional<double> headroom_in(const Capacity& capacity) {
  if (!capacity.sizing || capacity.sizing->figures.empty()) return std::nullopt;
  return capacity.sizing->figures.front().value;
}

const Growth::Deadline* first_deadline(const Capacity& capacity) {
  if (!capacity.growth) return nullptr;
  // A store that outgrows its cache gets slower, but does not stop.
  const auto& all = capacity.growth->deadlines;
  const auto found = std::ranges::find_if(
      all, [](const Growth::Deadline& one) { return one.days && one.what != "cache"; });
  return found == all.end() ? nullptr : &*found;
}

Text limit_headline(const Capacity& capacity) {
  const RateLimit& limit = *capacity.search;
  if (limit.rate == 0) {
    if (limit.runs.empty()) return {"No rate meets the objective.", Tone::bad};
    const RateRun& lowest = *std::ranges::min_element(limit.runs, {}, &RateRun::rate);
    return {fmt::format("No rate meets the objective. Even {} missed it: {}.",
                        rate_text(lowest.rate, capacity), joined(lowest.misses, "; ")),
            Tone::bad};
  }
  std::string words = fmt::format("The store sustains {} ({})", rate_text(limit.rate, capacity),
                                  interval_text(limit));
  if (capacity.before) {
    words += fmt::format(", against {} without --apply", format_number(capacity.before->rate));
  }
  const std::optional<double> headroom = headroom_in(capacity);
  if (!headroom) return {words + ".", Tone::good};
  return {fmt::format("{}: {} times the peak of {}.", words, format_number(*headroom),
                      format_number(capacity.sizing->peak_rate)),
          *headroom < 1     ? Tone::bad
          : *headroom < 1.5 ? Tone::warning
                            : Tone::good};
}

Text capacity_headline(const Report& report) {
  const Capacity& capacity = capacity_of(report);
  if (capacity.search) return limit_headline(capacity);
  if (capacity.growth) return footprint_text(capacity.growth->footprint);
  if (const auto& scaling = capacity.scaling) {
    return {scaling_text(*scaling), scaling->law ? Tone::good : Tone::warning};
  }
  if (report.scorecard) return "The load was scored at its own pace.";
  return {"Stopped before a limit was found.", Tone::warning};
}

Verdict verdict_of_capacity(const Report& report) {
  const Capacity& capacity = capacity_of(report);
  Verdict verdict{.headline = capacity_headline(report)};
  const auto remark = [&](std::string words, Tone tone = Tone::warning) {
    verdict.remarks.emplace_back(std::move(words), tone);
  };
  if (report.partial) remark("Partial report: " + *report.partial);
  std::uint64_t violations = report.run ? report.run->violations() : 0;
  if (report.scorecard) {
    for (const auto& one : report.scorecard->conformance) violations += one.violations;
  }
  if (violations > 0)
    remark("Failed: " + format_count(violations, "invariant violation"), Tone::bad);
  if (capacity.search && capacity.search->rate > 0 && !capacity.search->confirmed) {
    remark("No longer run confirmed that rate.");
  }
  if (const Growth::Deadline* first = first_deadline(capacity); first && *first->days < 365) {
    remark(fmt::format("Projected to run out by {}: {}.", first->date, first->what), Tone::bad);
  }
  if (report.run && !report.run->server.durable) {
    remark("Commits on this server are not durable, so writes look cheap.");
  }
  for (const std::string& caveat : capacity.caveats) remark(caveat);
  return verdict;
}

Facts capacity_key_figures(const Report& report) {
  const Capacity& capacity = capacity_of(report);
  Facts figures;
  if (capacity.search) {
    figures.push_back({capacity.unit == "pass" ? "transactions per second" : "tasks per second",
                       format_number(capacity.search->rate)});
  }
  if (const auto headroom = headroom_in(capacity)) {
    figures.push_back({"times the peak", format_number(*headroom)});
  }
  if (capacity.scaling && capacity.scaling->pool) {
    figures.push_back({"connections in the pool", format_number(capacity.scaling->pool->clients)});
  }
  if (capacity.growth) {
    const Footprint& each = capacity.growth->footprint;
    figures.push_back({"for each " + each.unit, format_bytes(std::max(0.0, each.bytes()))});
  }
  return figures;
}

Section answer_section(const Capacity& capacity) {
  Section section{"The answer"};
  if (capacity.answer) section.blocks.add(Bullets{"", capacity.answer->sentences});
  if (!capacity.ageing) return section;
  Sheet sheet{fmt::format("What slows from a store of {} to one of {}",
                          format_bytes(capacity.ageing->small_bytes),
                          format_bytes(capacity.ageing->large_bytes)),
              {"Statement", "Times as long"}};
  for (const Ageing::Slowing& one : capacity.ageing->slowing)
    sheet.rows.push_back(
        {shortened(one.sql, 120), format_number(ratio(one.large_ms, one.small_ms))});
  section.blocks.add(std::move(sheet));
  return section;
}

std::vector<Section> sections_of_capacity(const Report& report) {
  const Capacity& capacity = capacity_of(report);
  std::vector<Section> sections{answer_section(capacity),   limit_section(capacity),
                                bottleneck_section(report), sizing_section(capacity),
                                growth_section(capacity),   scaling_section(capacity)};
  sections.push_back(fidelity_section(report));
  if (report.scorecard) sections.push_back(scorecard_section(*report.scorecard));
  if (report.run) {
    sections.push_back(load_section(*report.run));
    if (capacity.search && capacity.search->rate > 0)
      sections.back().title = "The run at the limit";
    for (const auto section_of : {statements_section, failures_section, connection_section}) {
      sections.push_back(section_of(*report.run));
    }
  }
  if (report.trace) sections.push_back(trace_section(*report.trace));
  if (report.run) sections.push_back(conditions_section(*report.run));
  return sections;
}

void show_scaling(const Scaling& scaling, bool is_headline, Screen& screen) {
  screen.part();
  if (!is_headline) screen.entry("", scaling_text(scaling), 2);
  if (const auto& law = scaling.law) {
    screen.entry("",
                 {fmt::format("λ = {:.6g}, σ = {:.4g}, κ = {:.4g}; R² {}", law->lambda, law->sigma,
                              law->kappa, figure(scaling.r_squared, format_number)),
                  Tone::muted},
                 1);
  }
}

void show_capacity(const Report& report, Screen& screen) {
  const Capacity& capacity = capacity_of(report);
  show_bottleneck(report, screen);
  if (capacity.sizing) {
    screen.part();
    screen.entry("", demand_text(capacity), 2);
    screen.table(figures_sheet(capacity.sizing->figures, false));
  }
  if (const auto& growth = capacity.growth) {
    screen.part();
    if (capacity.search) screen.entry("", footprint_text(growth->footprint), 1);
    if (!growth->sizes.empty()) {
      const Growth::Size& last = growth->sizes.back();
      screen.entry("",
                   fmt::format("In {} it holds {}. {}", days_text(last.days),
                               format_bytes(last.bytes), joined(growth->assumptions, " ")),
                   3);
    }
    screen.table(deadlines_sheet(*growth));
  }
  if (capacity.scaling)
    show_scaling(*capacity.scaling, !capacity.search && !capacity.growth, screen);
  if (report.scorecard && !capacity.sizing)
    screen.table(figures_sheet(report.scorecard->figures, false));
  if (!capacity.answer) return;
  screen.part("The answer");
  screen.entry("",
               {joined(capacity.answer->sentences, " "),
                capacity.answer->holds == false ? Tone::bad : Tone::plain},
               6);
}

std::string step_after_capacity(const Report& report, const std::string& out_dir) {
  std::string read = "Next: open " + path_in(out_dir, "report.html");
  if (report.partial) return read + ", or run again for a whole report";
  const Capacity& capacity = capacity_of(report);
  if (capacity.search && !capacity.before) {
    return read + "; to raise the limit, run tune and pass its apply.sql to --apply";
  }
  return read + " for the evidence";
}

std::vector<Highlight> capacity_highlights(const Report& report) {
  const Capacity& capacity = capacity_of(report);
  std::vector<Highlight> all;
  if (const auto& bottleneck = report.bottleneck) {
    all.push_back({"What runs out first", std::string(name_of(bottleneck->limit)),
                   bottleneck->fix.empty() ? bottleneck->summary : bottleneck->fix});
  }
  if (const Growth::Deadline* first = first_deadline(capacity)) {
    all.push_back({"Runs out of room: " + first->what, first->date, "projected"});
  } else if (capacity.growth && !capacity.growth->sizes.empty()) {
    const Growth::Size& last = capacity.growth->sizes.back();
    all.push_back({"The store in " + days_text(last.days), format_bytes(last.bytes), "projected"});
  }
  if (capacity.scaling && capacity.scaling->pool) {
    all.push_back({"Pool size", format_number(capacity.scaling->pool->clients),
                   "connections get within 5% of the most throughput"});
  }
  return all;
}

}  // namespace

const Presentation kCapacityPresentation{verdict_of_capacity,  capacity_key_figures,
                                         sections_of_capacity, show_capacity,
                                         step_after_capacity,  capacity_highlights};

}  // namespace headroom::reports
