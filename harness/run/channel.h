#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "harness/json.h"

namespace faultsweep {

/// One end of a socket between the coordinator and a worker, carrying a JSON value a line.
class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  /// Any thread may send. If the other end has gone, the next `receive` says so.
  void send(const Json& message);
  /// Waits for a message. Null means that the other end has gone.
  Json receive();

  /// Those on which a message or the end has begun to arrive, within so many seconds.
  static std::set<Channel*> wait_for(const std::vector<Channel*>& channels, double seconds);

 private:
  int socket_;
  std::mutex sending_;
  std::string received_;
};

}  // namespace faultsweep
