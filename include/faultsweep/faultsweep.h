// faultsweep's C++ library: saved models, and the kernels at the heart of both papers.
//
// Arrays are on the host and row-major. A `device` is "cpu", "cuda", "cuda:N" or "auto". Bad input throws an exception
// derived from std::exception, whose message says what was wrong.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace faultsweep {
inline namespace v1 {

struct Prediction {
  std::string label;
  float score;  ///< The label's. Near 1 is sure.
};

/// A model that a sweep saved. One thread may use it at a time.
class Model {
 public:
  explicit Model(const std::filesystem::path& file, const std::string& device = "cpu", int threads = 1);
  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  ~Model();

  const std::vector<std::string>& classes() const;
  /// The columns of a numeric row, in order. Empty for a model of statements.
  const std::vector<std::string>& features() const;

  /// Statements in UTF-8.
  std::vector<Prediction> predict(std::span<const std::string> statements);
  /// Unscaled values, as [row, feature].
  std::vector<Prediction> predict(std::span<const double> rows);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// v = s |s| / (1 + |s|²) for each capsule of s [capsule, dim].
std::vector<float> squash(std::span<const float> capsules, std::size_t dim, const std::string& device = "cpu");

struct RoutingShape {
  std::size_t positions;
  std::size_t types;
  std::size_t capsule_dim;
  std::size_t classes;
  std::size_t class_dim;
};

/// Dynamic routing. capsules: [statement, position, type, capsule dim]. transform: [type, class, capsule dim, class
/// dim]. Returns the class capsules, [statement, class, class dim].
std::vector<float> route(std::span<const float> capsules, std::span<const float> transform, const RoutingShape& shape,
                         std::size_t iterations, const std::string& device = "cpu");

/// The bee colony's cost of each candidate: the class-balanced squared error of the ELM with those input weights.
/// rows: [row, feature], already scaled. labels: [row], from 0. candidates: [candidate, node, each feature and then the
/// bias].
std::vector<double> score_candidates(std::span<const double> rows, std::span<const int> labels,
                                     std::span<const double> candidates, std::size_t nodes, double ridge_c = 1e4,
                                     const std::string& device = "cpu");

}  // namespace v1
}  // namespace faultsweep
