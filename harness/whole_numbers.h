#pragma once

#include <nlohmann/json.hpp>

#include "harness/json.h"
#include "models/input_error.h"

namespace faultsweep {

/// The same value, once it is known that every number in it is whole. The JSON library would cast 1e99 to an integer.
inline Json whole_numbers(Json value) {
  if (value.is_number_float())
    throw InputError("it is damaged: {} stands where a whole number should", json_text(value));
  if (value.is_structured()) {
    for (Json& inner : value) inner = whole_numbers(std::move(inner));
  }
  return value;
}

}  // namespace faultsweep
