#include "model/account.h"

#include <array>

namespace headroom {

void Account::add(const AccountEntry& entry) {
  if (entry.assessment == Assessment::efficient) efficient_share += entry.time_share;
  if (entry.assessment == Assessment::fixable) fixable_share += entry.time_share;
  if (entry.assessment == Assessment::costly) costly_share += entry.time_share;
}

std::string_view name_of(Assessment assessment) {
  constexpr std::array names{"efficient", "fixable", "costly", "unjudged"};
  return names.at(static_cast<std::size_t>(assessment));
}

std::string_view name_of(Account::Outcome outcome) {
  return std::array{"faults", "healthy", "unsure"}.at(static_cast<std::size_t>(outcome));
}

}  // namespace headroom
