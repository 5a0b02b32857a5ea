#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/report.h"
#include "reports/formats/document.h"

// Figures and phrases that every format words alike.
namespace headroom::reports {

constexpr const char* kNotMeasured = "–";

std::string capitalised(std::string words);
std::string count(std::uint64_t number);
// A count that should be 0.
Text trouble(std::uint64_t number);
std::string format_seconds(double seconds);
// "2025-01-31T08:15:00Z" becomes "2025-01-31 08:15 UTC".
std::string format_time(const std::string& time);
Formatter formatter_of(Effect::Unit unit);
std::string figure(const std::optional<double>& value, Formatter format);
std::string percentile(const Histogram& ms, double share);

// "2,200 → 52"
std::string from_to(double before, double after, Formatter format);
// "-98%", "+12%"
std::string change(double before, double after);
// "buffers for each claim: 2,200 → 52 (-98%)"
std::string result_of(const Trial& trial);

// "lock timeout"
std::string words_for(FailureKind kind);
// "timeout × 3, deadlock × 1"
std::string words_for(const FailureCounts& errors);
// "the scheduler's authors"
std::string words_for(Actor actor);
Text badge_of(Severity severity);
Text badge_of(Status status);

// "scenario churn on PostgreSQL 15.8", or the name of a job history.
std::string subject_of(const Report& report);
// The finding's action or, where it has none, its summary.
const std::string& title_of(const Finding& finding);

// How the change gets made: "in apply.sql", "for the DBA".
std::string route_of(const Finding& finding);

// Column headings for Work::buffers and Work::wal_bytes, in the engine's own words.
std::string work_heading(const Run& run);
std::string log_heading(const Run& run);
// Only some engines count the log that each statement writes.
bool counts_log(const Run& run);

// An indented line for each step.
std::string plan_text(const PlanNode& plan);

}  // namespace headroom::reports
