#pragma once

#include <string>

#include "loadgen/meter.h"
#include "loadgen/plan.h"

// What ranks tell each other, as JSON.
namespace headroom::loadgen {

// From rank 0: take part in a run.
struct Order {
  std::string database;
  Plan plan;
  std::string load;  // what rank 0 takes the load to be; a rank that sees another refuses
};

// To rank 0: how that went.
struct Account {
  Measured measured;
  double late_ms = 0;
};

std::string encode(const Order& order);
std::string encode(const Account& account);
Order order_from(const std::string& note);
Account account_from(const std::string& note);

}  // namespace headroom::loadgen
