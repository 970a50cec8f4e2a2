// A worker is a child process that runs trials on one device. Its messages, each a JSON value:
//   it starts with   {"gpu", "hardware", "visible", "reason"}, or with {"error", "usage"} if the device cannot be had
//   it is sent       lists of {"id", "job": "trial" or "serve", "key", "params", "seed", "seconds"},
//                    and for "serve" also "path" and "if_at_hand" (see Scheduler::serve)
//   it answers with  {"id", "progress"} at a job's start and now and then, and at last {"id", "result"}
// A trial's result is its record. That of "serve" is keys for the record's timing, or {"error"}.
#pragma once

#include "harness/data/dataset.h"
#include "harness/run/channel.h"
#include "harness/run/device_choice.h"

namespace faultsweep {

constexpr const char* kOutOfMemory = "out of memory";

std::string timeout_message(double seconds);

/// The worker's side. It returns when the channel closes.
void work(Channel& channel, const Dataset& dataset, const DeviceRequest& request);

}  // namespace faultsweep
