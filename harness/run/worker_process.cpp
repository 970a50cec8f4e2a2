#include "harness/run/worker_process.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>

#include "models/input_error.h"

namespace faultsweep {
namespace {

/// An exception must end the child here, and not unwind into its copy of the coordinator.
[[noreturn]] void become_worker(int socket, pid_t coordinator, const Dataset& dataset,
                                const DeviceRequest& request) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A terminal or Slurm signals every process. It is for the coordinator to stop us, or we would seem to have crashed.
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_IGN);
  if (getppid() == coordinator) {
    Channel channel(socket);
    work(channel, dataset, request);
  }
  _exit(0);
}

}  // namespace

WorkerProcess::WorkerProcess(const Dataset& dataset, const DeviceRequest& request) {
  const pid_t coordinator = getpid();
  std::array<int, 2> sockets{};
  pid_ = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0 ? fork() : -1;
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  close(sockets[pid_ == 0 ? 0 : 1]);
  if (pid_ == 0) become_worker(sockets[1], coordinator, dataset, request);

  channel_ = std::make_unique<Channel>(sockets[0]);
  const Json hello = channel_->receive();
  if (hello.is_null()) throw std::runtime_error("the worker did not start: " + stop());
  if (hello.contains("error")) {
    stop();
    const std::string error = hello.at("error");
    if (hello.at("usage")) throw InputError("{}", error);
    throw std::runtime_error(error);
  }
  choice_.threads = request.threads;
  choice_.hardware.name = hello.at("hardware");
  choice_.hardware.visible = hello.at("visible");
  choice_.reason = hello.at("reason");
  if (!hello.at("gpu").is_null()) choice_.gpu = hello.at("gpu").get<int>();
}

std::string WorkerProcess::stop() {
  if (pid_ == 0) return "";
  kill(pid_, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  pid_ = 0;
  if (!WIFSIGNALED(status)) return fmt::format("it exited with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) return "it was killed, perhaps for lack of memory";
  return fmt::format("it got signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

}  // namespace faultsweep
