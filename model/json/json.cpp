#include "model/json/json.h"

#include <cmath>

#include <fmt/core.h>

#include "base/error.h"
#include "model/json/reader.h"
#include "model/json/report.h"
#include "model/json/writer.h"

namespace headroom {
namespace json {
namespace {

using StoredBins = std::vector<std::pair<double, std::uint64_t>>;

// Bins are 1% wide, so a centre cut to five digits still lies in its own.
double to_five_digits(double ms) {
  const double scale = std::pow(10, 4 - std::floor(std::log10(ms)));
  return scale < 1 ? std::round(ms) : std::round(ms * scale) / scale;
}

}  // namespace

void fields(Writer& io, const Histogram& it) {
  const auto measured = [&](double ms) { return it.empty() ? std::nullopt : std::optional(ms); };
  io.derived("count", it.count());
  io.derived("mean", measured(it.mean()));
  io.derived("p50", measured(it.quantile(0.50)));
  io.derived("p95", measured(it.quantile(0.95)));
  io.derived("p99", measured(it.quantile(0.99)));
  io.field("max", measured(it.max()));
  io.field("sum", measured(it.sum()));
  StoredBins bins;
  for (const Histogram::Bin& bin : it.bins()) bins.emplace_back(to_five_digits(bin.ms), bin.count);
  io.field("bins", bins);
}

void fields(Reader& io, Histogram& it) {
  double max = 0;
  double sum = 0;
  StoredBins stored;
  io.field("max", max);
  io.field("sum", sum);
  io.field("bins", stored);
  std::vector<Histogram::Bin> bins;
  for (const auto& [ms, count] : stored) bins.push_back({ms, count});
  it = Histogram(bins, sum, max);
}

}  // namespace json

std::string to_json(const Report& report) {
  return json::document(kReportFormat, report, /*open_levels=*/3);
}

Report report_from_json(std::string_view text) {
  json::Reader reader(text);
  reader.require_format(kReportFormat, "a Headroom report");
  Report report;
  reader.value(report);
  return report;
}

}  // namespace headroom
