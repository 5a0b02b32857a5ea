#include "reports/capacity/sections.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

// The longest run at each rate stands for it.
Plot::Series curve_of(std::string name, const RateLimit& limit,
                      std::optional<double> RateRun::*figure_of) {
  std::map<double, const RateRun*> by_rate;
  for (const RateRun& run : limit.runs) {
    if ((run.*figure_of).value_or(0) <= 0) continue;
    const RateRun*& chosen = by_rate[run.rate];
    if (!chosen || run.seconds > chosen->seconds) chosen = &run;
  }
  Plot::Series series{std::move(name)};
  for (const auto& [rate, run] : by_rate) series.points.push_back({rate, *(run->*figure_of)});
  return series;
}

Plots latency_plots(const Capacity& capacity) {
  Plot plot{.title = "Latency against rate",
            .kind = Plot::Kind::dots,
            .x = {"offered, each second", format_number},
            .y = {"latency", format_ms, true}};
  const auto add = [&](const RateLimit& limit, const std::string& when) {
    plot.series.push_back(curve_of("p99" + when, limit, &RateRun::p99_ms));
    plot.series.push_back(curve_of("p50" + when, limit, &RateRun::p50_ms));
    if (limit.rate > 0) plot.marks.push_back({"limit" + when, limit.rate, true});
  };
  if (capacity.before) add(*capacity.before, " before");
  add(*capacity.search, capacity.before ? " after" : "");
  std::erase_if(plot.series, [](const Plot::Series& series) { return series.points.empty(); });
  return plot.series.empty() ? Plots() : Plots{plot};
}

Sheet runs_sheet(std::string title, const RateLimit& limit) {
  Sheet sheet{
      std::move(title),
      {"Offered", "Done", "Length", "p50", "p99", "Server's cores", "Waited for", "Objective"}};
  std::vector<RateRun> runs = limit.runs;
  std::ranges::stable_sort(runs, {}, &RateRun::rate);
  for (const RateRun& run : runs) {
    sheet.rows.push_back({format_number(run.rate), format_number(run.delivered),
                          format_seconds(run.seconds), figure(run.p50_ms, format_ms),
                          figure(run.p99_ms, format_ms), figure(run.server_cores, format_number),
                          std::string(name_of(run.waited_for)),
                          run.met() ? Text("met", Tone::good)
                                    : Text("missed: " + joined(run.misses, "; "), Tone::bad)});
  }
  return sheet;
}

Plot scaling_plot(const Scaling& scaling) {
  constexpr int kSegments = 40;
  Plot plot{.title = "Throughput against clients",
            .kind = Plot::Kind::dots,
            .x = {"clients", format_number},
            .y = {"each second", format_number},
            .series = {{"measured"}}};
  for (const auto& [clients, per_second] : scaling.points) {
    plot.series.front().points.push_back({clients, per_second});
  }
  if (!scaling.law || !scaling.reach) return plot;
  Plot::Series& fitted =
      plot.series.emplace_back(Plot::Series{.name = "fitted", .is_projected = true});
  for (int n = 0; n <= kSegments; ++n) {
    const double clients = 1 + (*scaling.reach - 1) * n / kSegments;
    fitted.points.push_back({clients, scaling.law->at(clients)});
  }
  if (scaling.pool) plot.marks.push_back({"pool", scaling.pool->clients, true});
  return plot;
}

Sheet footprint_sheet(const Footprint& footprint) {
  Sheet sheet{"What each table gains",
              {"Table", "Rows for each " + footprint.unit, "Table", "Indexes", "For each row"}};
  for (const Footprint::Table& table : footprint.tables) {
    const double bytes = table.table_bytes + table.index_bytes;
    sheet.rows.push_back(
        {table.name, format_number(table.rows), format_bytes(table.table_bytes),
         format_bytes(table.index_bytes),
         table.rows > 0 && bytes > 0 ? format_bytes(bytes / table.rows) : kNotMeasured});
  }
  return sheet;
}

Sheet totals_sheet(const Footprint& each) {
  Sheet sheet{"Bytes, as measured", {"For each", "Tables", "Indexes", "Together", "Log"}};
  const auto add = [&](const std::string& what, double units) {
    sheet.rows.push_back({what, format_bytes(units * each.table_bytes()),
                          format_bytes(units * each.index_bytes()),
                          format_bytes(units * each.bytes()),
                          each.log_bytes ? format_bytes(units * *each.log_bytes) : kNotMeasured});
  };
  add(each.unit, 1);
  if (each.tasks_per_job > 1)
    add("job of " + format_number(each.tasks_per_job), each.tasks_per_job);
  return sheet;
}

Facts growth_facts(const Growth& growth) {
  const Footprint& each = growth.footprint;
  Facts facts;
  if (growth.units_per_day && each.unit != "day") {
    facts.push_back({"Jobs a day", format_number(*growth.units_per_day / each.tasks_per_job)});
    facts.push_back(
        {"Log a day", each.log_bytes ? format_bytes(*each.log_bytes * *growth.units_per_day) : ""});
  }
  facts.push_back({"Retention", growth.retention_days ? days_text(*growth.retention_days) : ""});
  facts.push_back(
      {"Growth a year", growth.yearly_growth > 0 ? format_share(growth.yearly_growth) : ""});
  if (const auto& purge = growth.purge) {
    facts.push_back({"To keep up, purge", fmt::format("{} {} a day, which is {} rows a second",
                                                      format_number(purge->per_day), purge->of,
                                                      format_number(purge->rows_per_second))});
    if (const auto most = purge->measured_per_day) {
      facts.push_back(
          {"One purge running nonstop",
           {fmt::format("removes {} a day, as measured at the limit", format_number(*most)),
            *most < purge->per_day ? Tone::bad : Tone::plain}});
    }
  }
  return facts;
}

void add_sizes(const Growth& growth, Blocks& blocks) {
  if (growth.sizes.empty()) return;
  Sheet sheet{"Size over time, projected", {"After", "Store", "Of which indexes"}};
  Plot plot{.title = "Size over time",
            .x = {"days", format_number},
            .y = {"size", format_bytes},
            .series = {{.name = "store", .is_projected = true}}};
  for (const Growth::Size& size : growth.sizes) {
    sheet.rows.push_back({size.days > 0 ? days_text(size.days) : "today", format_bytes(size.bytes),
                          format_bytes(size.index_bytes)});
    plot.series.front().points.push_back({size.days, size.bytes});
  }
  for (const Growth::Deadline& deadline : growth.deadlines) {
    if (deadline.bytes && *deadline.bytes <= growth.sizes.back().bytes) {
      plot.marks.push_back({deadline.what, *deadline.bytes});
    }
  }
  blocks.add(Plots{plot});
  blocks.add(sheet);
}

}  // namespace

std::string rate_text(double rate, const Capacity& capacity) {
  return fmt::format("{} {} a second", format_number(rate),
                     capacity.unit == "pass" ? "transactions" : "tasks");
}

std::string interval_text(const RateLimit& limit) {
  if (!limit.high) return "at least " + format_number(limit.low);
  return fmt::format("between {} and {}", format_number(limit.low), format_number(*limit.high));
}

std::string demand_text(const Capacity& capacity) {
  const Sizing& sizing = *capacity.sizing;
  std::string words = fmt::format("For a peak of {}, from {}",
                                  rate_text(sizing.peak_rate, capacity), sizing.demand);
  if (sizing.peak_rate_at_horizon > sizing.peak_rate) {
    words += ", growing to " + format_number(sizing.peak_rate_at_horizon);
  }
  return fmt::format("{}; {} ahead.", words, days_text(sizing.horizon_days));
}

std::string scaling_text(const Scaling& scaling) {
  if (!scaling.law || !scaling.pool) return "No law was fitted: " + scaling.refusal + ".";
  std::string words =
      fmt::format("A pool of {} gives {} a second, within 5% of the most. ",
                  format_number(scaling.pool->clients), format_number(scaling.pool->per_second));
  if (scaling.peak) {
    return words + fmt::format("The peak is {} at {}.", format_number(scaling.peak->per_second),
                               format_number(scaling.peak->clients));
  }
  return words + fmt::format("There is no peak up to {}, and nothing is projected further.",
                             figure(scaling.reach, format_number));
}

std::string footprint_text(const Footprint& footprint) {
  if (footprint.unit == "day" && footprint.bytes() <= 0) {
    return "The store did not grow between the two reports.";
  }
  std::string words =
      fmt::format("Each {} adds {} to the store", footprint.unit, format_bytes(footprint.bytes()));
  if (footprint.log_bytes)
    words += ", and writes " + format_bytes(*footprint.log_bytes) + " of log";
  return words + ".";
}

std::string days_text(double days) {
  if (days < 1) return format_seconds(days * 86400);
  if (days >= 365) return format_number(days / 365) + (days == 365 ? " year" : " years");
  return format_count(static_cast<std::uint64_t>(std::llround(days)), "day");
}

Sheet figures_sheet(const std::vector<Figure>& figures, bool with_notes) {
  Sheet sheet{"", {"Figure", "Value", "Basis"}};
  if (with_notes) sheet.columns.emplace_back("Note");
  for (const Figure& one : figures) {
    const char* basis = one.basis == Figure::Basis::measured ? "measured" : "projected";
    sheet.rows.push_back(
        {one.label, one.value ? one.text() : kNotMeasured, one.value ? basis : "not measured"});
    if (with_notes) sheet.rows.back().emplace_back(one.note, Tone::muted);
  }
  return sheet;
}

Sheet deadlines_sheet(const Growth& growth) {
  Sheet sheet{"", {"Runs out", "Size", "When, projected"}};
  for (const Growth::Deadline& deadline : growth.deadlines) {
    Text when("not within 100 years");
    if (const auto days = deadline.days) {
      when = {*days == 0 ? "already" : fmt::format("{}, in {}", deadline.date, days_text(*days)),
              *days < 365 ? Tone::warning : Tone::plain};
    }
    sheet.rows.push_back({deadline.what, figure(deadline.bytes, format_bytes), when});
  }
  return sheet;
}

Section limit_section(const Capacity& capacity) {
  Section section{"The limit"};
  if (!capacity.search) return section;
  const auto result = [&](const RateLimit& limit, std::optional<Resource> resource) {
    std::string words = limit.rate > 0
                            ? rate_text(limit.rate, capacity) + ", " + interval_text(limit)
                            : "no rate meets the objective";
    return resource ? fmt::format("{}; limited by {}", words, name_of(*resource)) : words;
  };
  const RateLimit& limit = *capacity.search;
  section.blocks.add(Facts{
      {"Objective", joined(capacity.objective)},
      {"Without --apply", capacity.before ? result(*capacity.before, capacity.limit_before) : ""},
      {capacity.before ? "With --apply" : "Highest rate", result(limit, capacity.limit)},
      {"Next rate that missed",
       limit.resolution ? format_share(*limit.resolution) + " higher" : ""}});
  section.blocks.add(latency_plots(capacity));
  section.blocks.add(runs_sheet(capacity.before ? "Runs with --apply" : "Runs", limit));
  if (capacity.before) section.blocks.add(runs_sheet("Runs without --apply", *capacity.before));
  return section;
}

Section sizing_section(const Capacity& capacity) {
  Section section{"What your cluster needs"};
  if (!capacity.sizing) return section;
  section.blocks.add(Text(demand_text(capacity)));
  section.blocks.add(figures_sheet(capacity.sizing->figures, true));
  return section;
}

Section scaling_section(const Capacity& capacity) {
  Section section{"Scaling"};
  if (!capacity.scaling) return section;
  const Scaling& scaling = *capacity.scaling;
  section.blocks.add(Text(scaling_text(scaling), scaling.law ? Tone::plain : Tone::warning));
  if (const auto& law = scaling.law) {
    section.blocks.add(Facts{{"One client, λ", fmt::format("{:.6g} a second", law->lambda)},
                             {"Contention, σ", fmt::format("{:.4g}", law->sigma)},
                             {"Coherence, κ", fmt::format("{:.4g}", law->kappa)},
                             {"R²", figure(scaling.r_squared, format_number)},
                             {"Typical error", figure(scaling.typical_error, format_share)}});
  }
  if (scaling.points.empty()) return section;
  section.blocks.add(Plots{scaling_plot(scaling)});
  Sheet points{"From " + scaling.source, {"Clients", "Measured", "Fitted"}};
  for (const auto& [clients, per_second] : scaling.points) {
    points.rows.push_back({format_number(clients), format_number(per_second),
                           scaling.law ? format_number(scaling.law->at(clients)) : kNotMeasured});
  }
  section.blocks.add(points);
  return section;
}

Section growth_section(const Capacity& capacity) {
  Section section{"Growth"};
  if (!capacity.growth) return section;
  const Growth& growth = *capacity.growth;
  section.blocks.add(Text(footprint_text(growth.footprint)));
  section.blocks.add(deadlines_sheet(growth));
  section.blocks.add(growth_facts(growth));
  add_sizes(growth, section.blocks);
  section.blocks.add(totals_sheet(growth.footprint));
  section.blocks.add(footprint_sheet(growth.footprint));
  section.blocks.add(Bullets{"Assumptions", growth.assumptions});
  return section;
}

Section scorecard_section(const Scorecard& scorecard) {
  Section section{"Scorecard"};
  section.blocks.add(figures_sheet(scorecard.figures, true));
  Sheet conformance{"Conformance", {"Rule", "Cases", "Result"}};
  for (const Scorecard::Conformance& one : scorecard.conformance) {
    Text result =
        one.cases > 0 ? Text("holds", Tone::good) : Text("not put to the test", Tone::muted);
    if (one.violations > 0) result = {format_count(one.violations, "violation"), Tone::bad};
    conformance.rows.push_back({one.rule, count(one.cases), result});
  }
  section.blocks.add(conformance);
  Sheet conditions{"Its conditions", {"Condition", "Value"}};
  for (const auto& [name, value] : scorecard.conditions) conditions.rows.push_back({name, value});
  section.blocks.add(conditions);
  return section;
}

}  // namespace headroom::reports
