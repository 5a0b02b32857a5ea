#pragma once

#include <optional>
#include <string>
#include <vector>

namespace headroom {

// The Universal Scalability Law: X(N) = λN / (1 + σ(N-1) + κN(N-1)).
struct ScalingLaw {
  double lambda = 0;  // the throughput of one client
  double sigma = 0;   // contention: the share of the work that is done one at a time
  double kappa = 0;   // coherence: what each pair of clients costs each other

  double at(double clients) const {
    return lambda * clients / (1 + (sigma + kappa * clients) * (clients - 1));
  }
};

// Throughput against clients, and what follows from it.
struct Scaling {
  struct Point {
    double clients = 0;
    double per_second = 0;
  };

  std::string source;  // "a sweep of the pool", or a file's name
  std::vector<Point> points;
  // Everything below `refusal` is empty where the points do not support a fit.
  std::string refusal;
  std::optional<ScalingLaw> law;
  std::optional<double> r_squared;
  std::optional<double> typical_error;  // root mean square, as a share of the mean throughput
  std::optional<double> reach;          // the most clients that the law is trusted for
  std::optional<Point> peak;            // also empty where it lies beyond `reach`
  std::optional<Point> pool;            // the fewest clients that get nearly the most within reach
};

}  // namespace headroom
