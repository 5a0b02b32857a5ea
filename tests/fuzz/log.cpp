#include <cstdint>
#include <sstream>

#include "analyzer/logs/digest.h"
#include "analyzer/logs/recorder.h"
#include "base/error.h"

namespace {

void read_with(auto reader, const std::string& bytes) try {
  std::istringstream log(bytes);
  reader(log);
} catch (const headroom::InputError&) {
}

}  // namespace

// The same bytes as a log to digest and as one to replay.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace logs = headroom::analyzer::logs;
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  read_with([](std::istream& log) { return logs::digest_log(log); }, bytes);
  read_with([](std::istream& log) { return logs::record_log(log); }, bytes);
  return 0;
}
