#pragma once

#include <string>

#include "model/report.h"
#include "reports/formats/document.h"

// Chooses what each chart shows. The page draws it.
namespace headroom::reports {

// Whether the values differ so widely that a linear axis would flatten most of them.
bool needs_logarithm(const std::vector<Plot::Series>& all, double Curve::Point::*coordinate);

// A sweep. It has at least one point.
Plot curve_plot(const Curve& curve);
// Rate and latency over time and, where there were any, errors, backlog and queued tasks.
Plots timeline_plots(const Load& load);
// The histogram is not empty.
Plot histogram_plot(const std::string& title, const Histogram& ms);
// None where the history has no span of time.
Plots arrival_plots(const TraceSummary& trace);

}  // namespace headroom::reports
