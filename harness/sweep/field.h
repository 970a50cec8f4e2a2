#pragma once

#include <optional>

#include "harness/json.h"
#include "models/input_error.h"
#include "models/params.h"

namespace faultsweep {

/// A value in a sweep file, with the path that an error about it should name. Each reader throws InputError.
class Field {
 public:
  Field(const Json& value, std::string path) : value_(&value), path_(std::move(path)) {}

  const Json& json() const { return *value_; }
  const std::string& path() const { return path_; }
  /// "PATH: found VALUE, but it must be `wanted`"
  InputError must_be(const std::string& wanted) const;

  std::string text() const;
  bool flag() const;
  std::string one_of(const std::vector<std::string>& choices) const;
  double real(double least, double most) const;
  Index whole(double least, double most) const;
  /// A list's items. Anything else counts as a list of one.
  std::vector<Field> items() const;
  std::vector<std::string> texts() const;

  std::vector<std::pair<std::string, Field>> members() const;
  void allow_keys(const std::vector<std::string>& keys) const;
  std::optional<Field> find(const std::string& key) const;

  /// As a value of that parameter.
  Value as(const ParamSpec& spec) const;

 private:
  const Json* value_;
  std::string path_;
};

Json json_of(const Value& value);
Json json_of(const Params& params);
/// A value as a user would type it.
std::string text_of(const Value& value);
/// What a parameter may be, in words.
std::string range_of(const ParamSpec& spec);

/// From a record, by the declarations of the model that it names. Throws InputError.
Params declared_params(const Json& object);
/// From a summary, by JSON's own types, since its models may have been declared otherwise.
Params stored_params(const Json& object);

}  // namespace faultsweep
