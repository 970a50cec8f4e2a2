#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace faultsweep {

/// Keys keep the order in which they were written.
using Json = nlohmann::ordered_json;

/// Strict JSON: a NaN or an infinity becomes null, and a byte that is not UTF-8 the replacement character.
std::string json_text(const Json& value, int indent = -1);

/// A number, or NaN for null.
double number_or_undefined(const Json& value);

/// Parses what a user wrote, comments allowed. Throws InputError for bad syntax, a repeated key or deep nesting.
Json parse_user_json(std::string_view text);

/// Parses what a program wrote. Throws InputError for bad syntax or deep nesting.
Json parse_stored_json(std::string_view text);
Json read_json(const std::filesystem::path& path);

}  // namespace faultsweep
