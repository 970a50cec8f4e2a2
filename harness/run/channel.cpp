#include "harness/run/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

namespace faultsweep {

Channel::~Channel() { close(socket_); }

void Channel::send(const Json& message) {
  const std::string line = json_text(message) + '\n';
  const std::scoped_lock lock(sending_);
  for (std::string_view left = line; !left.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::send(socket_, left.data(), left.size(), MSG_NOSIGNAL));
    if (sent < 0) return;
    left.remove_prefix(sent);
  }
}

Json Channel::receive() {
  std::size_t end = received_.find('\n');
  while (end == std::string::npos) {
    std::array<char, 1 << 16> block;
    const ssize_t count = TEMP_FAILURE_RETRY(read(socket_, block.data(), block.size()));
    if (count <= 0) return nullptr;
    const std::size_t searched = received_.size();
    end = received_.append(block.data(), count).find('\n', searched);
  }
  Json message = Json::parse(std::string_view(received_).substr(0, end));
  received_.erase(0, end + 1);
  return message;
}

std::set<Channel*> Channel::wait_for(const std::vector<Channel*>& channels, double seconds) {
  std::set<Channel*> ready;
  std::vector<pollfd> sockets;
  for (Channel* channel : channels) {
    sockets.push_back({channel->socket_, POLLIN, 0});
    if (!channel->received_.empty()) ready.insert(channel);
  }
  if (!ready.empty() && channels.size() == 1) return ready;
  poll(sockets.data(), sockets.size(), ready.empty() ? static_cast<int>(1000 * seconds) : 0);
  for (std::size_t i = 0; i < sockets.size(); ++i) {
    if (sockets[i].revents != 0) ready.insert(channels[i]);
  }
  return ready;
}

}  // namespace faultsweep
