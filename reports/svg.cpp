#include "reports/svg.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "reports/printable.h"

namespace headroom::reports {
namespace {

// The drawing is about as wide as a phone, so its text stays legible when it is scaled to fit.
constexpr double kWidth = 420;
constexpr double kHeight = 210;
constexpr double kLeft = 58;
constexpr double kRight = 400;
constexpr double kTop = 16;
constexpr double kBottom = 172;
constexpr std::size_t kMostPoints = 800;

using Points = std::vector<Curve::Point>;

// Maps values to places in the drawing.
struct Scale {
  double least = 0;
  double most = 1;
  bool logarithmic = false;
  double start = 0;
  double end = 0;

  double place(double value) const {
    const double share = logarithmic ? std::log(value / least) / std::log(most / least)
                                     : (value - least) / (most - least);
    return start + (std::isfinite(share) ? std::clamp(share, 0.0, 1.0) : 0.5) * (end - start);
  }
  // 1, 2 or 5 times a power of ten, so that there are at most `steps` of them.
  double round_step(double steps) const {
    const double power = std::pow(10, std::floor(std::log10((most - least) / steps)));
    for (const double factor : {1, 2, 5}) {
      if (factor * power * steps >= most - least) return factor * power;
    }
    return 10 * power;
  }
  std::vector<double> ticks() const;
};

std::vector<double> Scale::ticks() const {
  constexpr int kMostTicks = 40;
  std::vector<double> values;
  const auto add = [&](double value) {
    if (value >= least && value <= most * (1 + 1e-9)) values.push_back(value);
  };
  if (!logarithmic) {
    const double step = round_step(5);
    for (int at = 0; at < kMostTicks; ++at) add((std::ceil(least / step) + at) * step);
    return values;
  }
  for (int at = 0; at < kMostTicks; ++at) {
    const double power = std::pow(10, std::floor(std::log10(least)) + at);
    add(power);
    if (most > 100 * least) continue;
    add(2 * power);
    add(5 * power);
  }
  return values;
}

Scale extent_of(const Plot& plot, double Curve::Point::*coordinate, bool logarithmic) {
  Scale scale{HUGE_VAL, -HUGE_VAL, logarithmic};
  for (const Plot::Series& series : plot.series) {
    for (const Curve::Point& point : series.points) {
      if (!std::isfinite(point.*coordinate)) continue;
      scale.least = std::min(scale.least, point.*coordinate);
      scale.most = std::max(scale.most, point.*coordinate);
    }
  }
  return scale.least > scale.most ? Scale{} : scale;
}

Scale x_scale(const Plot& plot) {
  Scale scale = extent_of(plot, &Curve::Point::x, plot.x.logarithmic);
  const bool is_sweep = plot.kind == Plot::Kind::dots;
  if (!is_sweep && !scale.logarithmic) scale.least = std::min(scale.least, 0.0);
  scale.start = kLeft + (plot.kind == Plot::Kind::lines ? 0 : 8);
  scale.end = kRight - (plot.kind == Plot::Kind::lines ? 0 : 8);
  return scale;
}

// A linear one starts at 0, so that no difference looks larger than it is.
Scale y_scale(const Plot& plot) {
  Scale scale = extent_of(plot, &Curve::Point::y, plot.y.logarithmic);
  if (scale.logarithmic) {
    scale.least = std::pow(10, std::floor(std::log10(scale.least)));
    scale.most = std::pow(10, std::ceil(std::log10(scale.most)));
  } else {
    scale.least = std::min(scale.least, 0.0);
    if (scale.most <= scale.least) scale.most = scale.least + 1;
    const double step = scale.round_step(5);
    scale.most = std::ceil(scale.most / step) * step;
  }
  scale.start = kBottom;
  scale.end = kTop;
  return scale;
}

// Keeps the lowest and the highest point of each stretch, so that no spike is lost.
Points thinned(const Points& points) {
  if (points.size() <= kMostPoints) return points;
  const std::size_t stretch = 2 * points.size() / kMostPoints + 1;
  Points kept;
  for (std::size_t from = 0; from < points.size(); from += stretch) {
    std::size_t lowest = from;
    std::size_t highest = from;
    for (std::size_t at = from; at < std::min(from + stretch, points.size()); ++at) {
      if (std::isnan(points[lowest].y) || points[at].y < points[lowest].y) lowest = at;
      if (std::isnan(points[highest].y) || points[at].y > points[highest].y) highest = at;
    }
    kept.push_back(points[std::min(lowest, highest)]);
    kept.push_back(points[std::max(lowest, highest)]);
  }
  return kept;
}

class Drawing {
 public:
  Drawing(const Plot& plot, pugi::xml_node root)
      : plot_(plot), root_(root), x_(x_scale(plot)), y_(y_scale(plot)) {}

  void draw() {
    for (const Plot::Span& span : plot_.spans) draw_span(span);
    draw_y_axis();
    draw_x_axis();
    for (std::size_t at = 0; at < plot_.series.size(); ++at) {
      const std::string colour = fmt::format("series{}", at);
      const Points& points = plot_.series[at].points;
      if (plot_.kind == Plot::Kind::columns) {
        draw_columns(points, colour);
      } else {
        draw_line(thinned(points), colour);
      }
      if (plot_.kind == Plot::Kind::dots) draw_dots(points, colour);
    }
  }

 private:
  pugi::xml_node add(const char* element, const std::string& style,
                     std::initializer_list<std::pair<const char*, double>> geometry) {
    pugi::xml_node node = root_.append_child(element);
    node.append_attribute("class") = style.c_str();
    for (const auto& [name, value] : geometry) {
      node.append_attribute(name) = fmt::format("{:.1f}", value).c_str();
    }
    return node;
  }
  void add_text(const char* style, double x, double y, const std::string& words) {
    add("text", style, {{"x", x}, {"y", y}}).text() = printable_line(words).c_str();
  }
  void add_path(const std::string& style, const std::string& path) {
    add("path", style, {}).append_attribute("d") = path.c_str();
  }

  void draw_span(const Plot::Span& span) {
    const double left = x_.place(span.from);
    const double width = std::max(x_.place(span.to) - left, 1.5);
    add("rect", span.is_fault ? "fault" : "unmeasured",
        {{"x", left}, {"y", kTop}, {"width", width}, {"height", kBottom - kTop}});
    add_text("middle", left + width / 2, kTop - 5, span.label);
  }

  void draw_y_axis() {
    for (const double value : y_.ticks()) {
      const double y = y_.place(value);
      add("line", "grid", {{"x1", kLeft}, {"x2", kRight}, {"y1", y}, {"y2", y}});
      add_text("end", kLeft - 6, y + 4, plot_.y.format(value));
    }
  }

  void draw_x_axis() {
    constexpr double kLabelWidth = 32;
    std::vector<double> values = x_.ticks();
    if (plot_.kind == Plot::Kind::dots) {
      values.clear();
      for (const Curve::Point& point : plot_.series.front().points) values.push_back(point.x);
    }
    double last = -kLabelWidth;
    for (const double value : values) {
      const double x = x_.place(value);
      if (x - last < kLabelWidth) continue;
      last = x;
      add("line", "grid", {{"x1", x}, {"x2", x}, {"y1", kBottom}, {"y2", kBottom + 4}});
      add_text("middle", x, kBottom + 16, plot_.x.format(value));
    }
    if (plot_.x.label.empty()) return;
    add_text("middle", (kLeft + kRight) / 2, kHeight - 5, plot_.x.label);
  }

  void draw_line(const Points& points, const std::string& colour) {
    std::string path;
    bool joined = false;
    for (const Curve::Point& point : points) {
      if (std::isfinite(point.y)) {
        // "h0" shows a point between two gaps as a dot.
        path += fmt::format("{}{:.1f} {:.1f}{}", joined ? 'L' : 'M', x_.place(point.x),
                            y_.place(point.y), joined ? "" : "h0");
      }
      joined = std::isfinite(point.y);
    }
    add_path("line " + colour, path);
  }

  void draw_dots(const Points& points, const std::string& colour) {
    for (const Curve::Point& point : points) {
      if (!std::isfinite(point.y)) continue;
      add("circle", "solid " + colour,
          {{"cx", x_.place(point.x)}, {"cy", y_.place(point.y)}, {"r", 3.5}})
          .append_child("title")
          .text() = (plot_.x.format(point.x) + ": " + plot_.y.format(point.y)).c_str();
    }
  }

  void draw_columns(const Points& points, const std::string& colour) {
    const double width =
        std::min(0.85 * (x_.end - x_.start) / static_cast<double>(points.size()), 16.0);
    std::string path;
    for (const Curve::Point& point : points) {
      if (point.y <= 0) continue;
      // One slow call in a million is what a reader looks for, so it gets a visible column.
      const double height = std::max(kBottom - y_.place(point.y), 1.5);
      path += fmt::format("M{:.1f} {}v{:.1f}h{:.1f}V{}z", x_.place(point.x) - width / 2, kBottom,
                          -height, width, kBottom);
    }
    add_path("solid " + colour, path);
  }

  const Plot& plot_;
  pugi::xml_node root_;
  Scale x_;
  Scale y_;
};

}  // namespace

std::string svg(const Plot& plot) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("svg");
  root.append_attribute("viewBox") = fmt::format("0 0 {} {}", kWidth, kHeight).c_str();
  root.append_attribute("role") = "img";
  Drawing(plot, root).draw();
  std::ostringstream text;
  root.print(text, "", pugi::format_raw);
  return text.str();
}

}  // namespace headroom::reports
