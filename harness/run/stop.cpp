#include "harness/run/stop.h"

#include <csignal>

namespace faultsweep {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

void Stop::catch_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

const char* Stop::reason() const {
  if (interrupted != 0) return "it was interrupted";
  return seconds_ > 0 && clock_.seconds() > seconds_ ? "the time limit passed" : nullptr;
}

}  // namespace faultsweep
