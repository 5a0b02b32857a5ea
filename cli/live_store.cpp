#include "cli/live_store.h"

#include "model/error.h"

namespace headroom::cli {

std::unique_ptr<db::LiveStore> live_store_from(const Flags& flags) {
  const std::optional<std::string> url = flags.operand();
  if (url) flags.refuse({"from"}, "takes the place of the URL: give only one of them");
  if (!url && !flags.has("from")) {
    throw InputError("inspect needs a store. Usage: headroom inspect URL [FLAGS]");
  }
  throw InputError("inspect: no engine takes this kind of store");
}

}  // namespace headroom::cli
