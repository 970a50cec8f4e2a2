#include "harness/run/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <utility>

namespace faultsweep {

std::string duration_text(double seconds) {
  const long whole = std::lround(seconds);
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

Progress::Progress(std::string label) : label_(std::move(label)), terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() { erase_bar(); }

void Progress::erase_bar() const {
  if (terminal_) std::fputs("\r\033[K", stderr);
}

void Progress::show(double under_way) {
  constexpr int kBarWidth = 24;
  const std::size_t total = total_ + later_;
  const bool last = finished_ == total;
  if (last && std::exchange(shown_, finished_) == finished_) return;
  if (!last && since_shown_.seconds() < (terminal_ ? 0.1 : 10)) return;
  since_shown_ = {};
  const double done = (static_cast<double>(finished_) + under_way) / static_cast<double>(total);
  std::string status = fmt::format("{}/{} trials, {}", finished_, total, duration_text(since_start_.seconds()));
  if (!last && done > 0)
    status += fmt::format(", about {} left", duration_text(since_start_.seconds() * (1 - done) / done));
  if (!terminal_) return say(fmt::format("{}: {}", label_, status));
  // Line wrapping is off while it is drawn, or a narrow terminal would keep every frame.
  fmt::print(stderr, "\r\033[?7l{} [{:<{}}] {}\033[K\033[?7h", label_, std::string(std::lround(done * kBarWidth), '#'),
             kBarWidth, status);
}

void Progress::say(const std::string& line) {
  erase_bar();
  fmt::print(stderr, "{}\n", line);
}

}  // namespace faultsweep
