// How a report names things.
#pragma once

#include "harness/run/outcome.h"

namespace faultsweep {

/// "macro F1" for macro_f1, and so on for every measure of study.h.
std::string measure_label(std::string_view name);

/// The parameters that differ within a stage, `model` only if it does.
std::vector<std::string> differing(const StageOutcome& stage);
/// "elm resample=mixed": these parameters of a configuration.
std::string values_text(const Params& params, const std::vector<std::string>& names);
/// Enough to tell a configuration from the others of its stage, or a comparison's group from the other groups.
std::string short_name(const StageOutcome& stage, std::size_t index);

}  // namespace faultsweep
