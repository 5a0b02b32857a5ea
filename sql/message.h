#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "model/failure.h"

// A server's messages, which often quote the user's data.
namespace headroom {

// What the holes {0} to {9} of a pattern stand for. A hole {} matches text that is not kept.
using Holes = std::array<std::string_view, 10>;

// Empty unless the whole text fits. Each hole but the last takes as little as it can.
std::optional<Holes> matched(std::string_view pattern, std::string_view text);
// The pattern with its holes filled in. A hole {} becomes "…".
std::string filled(std::string_view pattern, const Holes& holes);

// An error message without values. One that we do not know may hold them anywhere, as a RAISE does,
// so none of it is kept.
std::string masked_message(std::string_view message);
// The same, and says how to see what was taken out.
std::string masked_with_hint(std::string_view message);

// Whether the user has asked for values. It holds for the whole process, and is off until set.
void show_literals(bool shows);
bool shows_literals();

// What we say of the failure of a statement of the user's. It is masked, unless values were asked
// for, or its SQLSTATE is one whose messages quote only names.
std::string shown_error(const Failure& failure);

// Such a statement is withheld even from a user who asks for literals.
bool may_hold_password(std::string_view sql);

}  // namespace headroom
