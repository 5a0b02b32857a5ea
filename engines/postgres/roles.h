#pragma once

#include <memory>
#include <string>

#include "db/roles.h"

namespace headroom::postgres {

// The group whose members may log in to the private server, beside our own user.
constexpr const char* kLoginGroup = "headroom_logins";

// `password` is the private server's, which an admitted role shares.
std::unique_ptr<db::Roles> make_roles(std::string password);

}  // namespace headroom::postgres
