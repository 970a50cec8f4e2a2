#pragma once

#include <string>

#include "kernels/stopwatch.h"

namespace faultsweep {

/// A stage's progress on standard error: a bar with the time left on a terminal, and otherwise a line now and then.
class Progress {
 public:
  explicit Progress(std::string label);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Counts more trials, which are about to run.
  void add(std::size_t trials) {
    total_ += trials;
    expect(later_ - static_cast<long>(trials));
  }
  /// Says how many will come after those.
  void expect(long trials) { later_ = std::max(0L, trials); }
  void finish_one() { ++finished_; }
  /// `under_way` is how many trials' worth the unfinished ones have done.
  void show(double under_way);
  /// Prints a line of its own.
  void say(const std::string& line);

 private:
  void erase_bar() const;

  std::string label_;
  std::size_t total_ = 0;
  long later_ = 0;
  std::size_t shown_ = 0;
  std::size_t finished_ = 0;
  bool terminal_;
  Stopwatch since_start_;
  Stopwatch since_shown_;
};

/// Such as "0.4 s" or "1 h 05 min".
std::string duration_text(double seconds);

}  // namespace faultsweep
