#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/formats/document.h"

// A plot as the page holds it: a table of figures, from which page/charts.js draws it.
namespace headroom::reports {

struct Chart {
  // Ticks are chosen here so that they are worded like every other figure of the report.
  struct Scale {
    double least = 0;
    double most = 1;
    bool logarithmic = false;
    std::vector<double> ticks;
  };
  struct Row {
    double x = 0;
    // One for each series: empty where it has no point here, and not finite at a gap.
    std::vector<std::optional<double>> ys;
  };

  Scale x;
  Scale y;                // a linear one includes 0, so that no difference looks larger than it is
  std::vector<Row> rows;  // a long series is thinned, and keeps its spikes and gaps
};

Chart chart_of(const Plot& plot);

// All that the script needs besides the rows, as JSON.
std::string settings_of(const Plot& plot, const Chart& chart);

}  // namespace headroom::reports
