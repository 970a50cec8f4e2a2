// The keys of a sweep file, declared once for validation and for editors.
#pragma once

#include "harness/json.h"

namespace faultsweep {

enum class Block : std::uint8_t { kSweep, kStage, kData };

std::vector<std::string> keys_of(Block block);
/// Those that a sweep without stages may hold itself.
std::vector<std::string> single_stage_keys();

/// A JSON Schema (draft 7) of sweep files, with every model's parameters.
Json sweep_schema();

}  // namespace faultsweep
