#pragma once

#include "kernels/stopwatch.h"

namespace faultsweep {

/// Says when a run should stop with work left: at a time limit, or on SIGINT or SIGTERM.
class Stop {
 public:
  /// The clock starts now. 0 means no limit.
  explicit Stop(double seconds = 0) : seconds_(seconds) {}

  /// From now on either signal asks for a stop.
  static void catch_signals();

  /// Why to stop, or null.
  const char* reason() const;

 private:
  double seconds_;
  Stopwatch clock_;
};

}  // namespace faultsweep
