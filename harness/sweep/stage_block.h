#pragma once

#include "harness/sweep/param_reader.h"

namespace faultsweep {

/// The name of a sweep or a stage.
std::string parse_name(const Field& name);

/// Reads the next of a sweep's `stages`.
SweepStage parse_stage(const Field& field, const Sweep& so_far, const ParamReader& reader,
                       const std::filesystem::path& folder);
/// Reads the one stage of a sweep file that lists none.
SweepStage parse_single_stage(const Field& file, const Sweep& so_far, const ParamReader& reader,
                              const std::filesystem::path& folder);

}  // namespace faultsweep
