// What a stage tells the report: its title, its columns, a paper's numbers and the paper's claims.
#pragma once

#include <functional>

#include "harness/sweep/field.h"
#include "models/metrics.h"

namespace faultsweep {

/// A test metric, "train." and a metric, or this: the time to score all the test rows with nothing else running.
constexpr const char* kTestTime = "test_seconds";

std::vector<std::string> objective_names();
std::vector<std::string> measure_names();
NamedMetric parse_metric(const Field& field);

struct Published {
  Params params;
  std::map<std::string, double> measures;
};

/// That the best configuration with the values in `better` scores higher than its rivals, or than `above`.
struct Claim {
  std::string text;
  Params better;
  Params than;  ///< The rivals are the others that have these values.
  std::optional<double> above;
  NamedMetric metric;
};

struct Study {
  std::string title;
  std::vector<std::string> show;
  std::vector<Published> published;
  std::vector<Claim> claims;
};

inline constexpr std::array kStudyKeys = {"title", "show", "published", "claims"};

/// Reads those keys of a stage. `read_params` reads each set of parameter values in them.
Study parse_study(const Field& stage, const NamedMetric& objective,
                  const std::function<Params(const Field&)>& read_params);

/// Whether `params` has every one of these values.
bool matches(const Params& params, const Params& values);

}  // namespace faultsweep
