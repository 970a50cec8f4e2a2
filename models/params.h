#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "kernels/portable.h"

namespace faultsweep {

using Value = std::variant<bool, Index, double, std::string, std::vector<Index>, std::vector<std::string>>;

/// A parameter's one declaration, which feeds validation and the `models` command. Its type is its default's.
struct ParamSpec {
  std::string name;
  Value fallback;
  std::string help;
  /// Inclusive bounds on a number, or on each in a list.
  double least = 0;
  double most = 0;
  /// What a string may be. With `or_file`, anything else is a path.
  std::vector<std::string> choices = {};
  bool or_file = false;
};
using ParamSpecs = std::vector<ParamSpec>;

inline ParamSpec whole_param(std::string name, Index fallback, double least, double most, std::string help) {
  return {std::move(name), fallback, std::move(help), least, most};
}
inline ParamSpec real_param(std::string name, double fallback, double least, double most, std::string help) {
  return {std::move(name), fallback, std::move(help), least, most};
}
/// The first choice is the default.
inline ParamSpec choice_param(std::string name, const std::vector<std::string>& choices, std::string help,
                              bool or_file = false) {
  return {std::move(name), choices.front(), std::move(help), 0, 0, choices, or_file};
}

inline ParamSpecs operator+(ParamSpecs specs, const ParamSpecs& more) {
  specs.insert(specs.end(), more.begin(), more.end());
  return specs;
}

/// A valid value for every parameter of one model.
struct Params : std::map<std::string, Value> {
  using map::map;

  template <class T>
  const T& get(const std::string& name) const {
    return std::get<T>(at(name));
  }
  bool flag(const std::string& name) const { return get<bool>(name); }
  Index whole(const std::string& name) const { return get<Index>(name); }
  double real(const std::string& name) const { return get<double>(name); }
  float single(const std::string& name) const { return static_cast<float>(real(name)); }
  const std::string& text(const std::string& name) const { return get<std::string>(name); }
};

/// The same declarations, as another model has them.
inline ParamSpecs with_defaults(ParamSpecs specs, const Params& defaults) {
  for (ParamSpec& spec : specs) {
    if (defaults.contains(spec.name)) spec.fallback = defaults.at(spec.name);
  }
  return specs;
}

}  // namespace faultsweep
