#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace headroom::sqlserver {

// What the peer answers to a login or a request.
struct TdsReply {
  enum class Then { answers, waits_for_attention, hangs_up };
  Then then = Then::answers;
  std::vector<std::vector<std::string>> results;  // each of one column
  std::vector<std::pair<int, std::string>> errors;
};

// Speaks just enough of TDS 7.4 on loopback for a real driver, one connection at a time. It is a
// script, and no server: it runs no SQL.
class TdsPeer {
 public:
  // The script gets a request's letters, with those of the statement that it prepared earlier.
  using Script = std::function<TdsReply(const std::string& request)>;

  explicit TdsPeer(Script script, TdsReply login = {});
  ~TdsPeer();

  int port() const { return port_; }
  int attentions() const { return attentions_; }
  int prepared() const { return prepared_; }  // statements that got a handle

 private:
  void serve(int client, const std::stop_token& stop);

  Script script_;
  TdsReply login_;
  int listener_;
  int port_ = 0;
  std::atomic<int> attentions_ = 0;
  std::atomic<int> prepared_ = 0;
  std::jthread thread_;
};

}  // namespace headroom::sqlserver
