#pragma once

#include <string>
#include <string_view>

// The databases that we create on a server, and how a later run knows one that was left behind.
namespace headroom::engines {

// Starts the names of one run's copies, and of no other database.
std::string new_copy_prefix();

// The comment that marks a copy as ours. It ends in the copy's name, so one that a user has renamed
// or restored is no longer marked.
inline constexpr std::string_view kCopyMark = "A temporary copy, which Headroom removes: ";

// Says on standard error what became of a copy.
void tell_of_undropped_copy(const std::string& name, const std::string& cause);
void tell_of_removed_copy(const std::string& name);

}  // namespace headroom::engines
