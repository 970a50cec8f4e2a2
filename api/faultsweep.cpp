#include "include/faultsweep/faultsweep.h"

#include "harness/files.h"
#include "harness/model/model_file.h"
#include "harness/run/device_choice.h"
#include "kernels/ops/ragged_plan.h"
#include "kernels/ops/ridge_costs.h"
#include "kernels/ops/routing.h"
#include "kernels/ops/squash.h"
#include "models/text/words.h"

namespace faultsweep {
namespace {

std::unique_ptr<Device> device_named(const std::string& name, int threads = available_threads()) {
  return choose_device({name, std::max(1, threads)}).open();
}

/// How many items of `size` values an array holds.
Index count_in(std::size_t values, std::size_t size, const char* name) {
  if (size == 0 || values == 0 || values % size != 0)
    throw InputError("{} has {} values, which is not one or more items of {}", name, values, size);
  return static_cast<Index>(values / size);
}

template <class T>
std::vector<T> copy_of(std::span<const T> values) {
  return {values.begin(), values.end()};
}

}  // namespace

inline namespace v1 {

struct Model::Parts {
  SavedModel saved;
  std::unique_ptr<Device> device;
  std::unique_ptr<Classifier> classifier;

  std::vector<Prediction> predict(const Rows& rows) const {
    const Scores scores = classifier->scores(rows);
    std::vector<Prediction> all;
    all.reserve(rows.size());
    for (Index row = 0; row < rows.size(); ++row)
      all.push_back({saved.classes[scores.label(row)], scores[row][scores.label(row)]});
    return all;
  }
};

Model::Model(const std::filesystem::path& file, const std::string& device, int threads)
    : parts_(new Parts{read_model(file), device_named(device, threads), nullptr}) {
  parts_->classifier = about(file, [&] { return parts_->saved.open(*parts_->device); });
  parts_->saved.state.clear();
}
Model::Model(Model&& other) noexcept = default;
Model& Model::operator=(Model&& other) noexcept = default;
Model::~Model() = default;

const std::vector<std::string>& Model::classes() const { return parts_->saved.classes; }
const std::vector<std::string>& Model::features() const { return parts_->saved.features; }

std::vector<Prediction> Model::predict(std::span<const std::string> statements) {
  if (!features().empty()) throw InputError("this model reads numeric rows, and was given statements");
  if (!std::ranges::all_of(statements, is_utf8)) throw InputError("a statement is not UTF-8");
  return parts_->predict({statements});
}

std::vector<Prediction> Model::predict(std::span<const double> rows) {
  if (features().empty()) throw InputError("this model reads statements, and was given numeric rows");
  if (!std::ranges::all_of(rows, [](double value) { return std::isfinite(value); }))
    throw InputError("a value in the rows is not finite");
  if (rows.empty()) return {};
  return parts_->predict({{}, view_of(rows, count_in(rows.size(), features().size(), "rows"), features().size())});
}

std::vector<float> squash(std::span<const float> capsules, std::size_t dim, const std::string& device) {
  const Index count = count_in(capsules.size(), dim, "capsules");
  const auto target = device_named(device);
  Buffer<float> given(*target);
  Buffer<float> squashed(*target);
  const Squash op{given.holding(copy_of(capsules), count, dim), squashed.shaped(count, dim)};
  target->run(op);
  return download(*target, op.v);
}

std::vector<float> route(std::span<const float> capsules, std::span<const float> transform, const RoutingShape& shape,
                         std::size_t iterations, const std::string& device) {
  const CapsuleLayout layout{static_cast<Index>(shape.types), static_cast<Index>(shape.capsule_dim)};
  const Index each = layout.types * layout.dim;
  const auto outputs = static_cast<Index>(shape.classes * shape.class_dim);
  const Index statements = count_in(capsules.size(), shape.positions * each, "capsules");
  if (count_in(transform.size(), outputs * each, "transform") != 1 || iterations == 0)
    throw InputError("route needs one transform of its shape, and at least one iteration");
  const auto target = device_named(device);
  RaggedPlan plan(*target, [](Index live) { return live; });
  for (Index statement = 0; statement < statements; ++statement) plan.add(std::vector<int>(shape.positions));
  const Ragged ragged = plan.send().ragged;

  std::vector<float> laid_out(ragged.tokens() * layout.width());
  for (Index i = 0; i < std::ssize(capsules); ++i)
    laid_out[i / each * layout.width() + layout.offset(i % each / layout.dim, i % layout.dim)] = capsules[i];
  std::vector<float> weights(outputs * layout.width());
  for (std::size_t i = 0; i < transform.size(); ++i) {
    const std::size_t matrix = i / shape.class_dim / shape.capsule_dim;
    const std::size_t row = matrix % shape.classes * shape.class_dim + i % shape.class_dim;
    weights[row * layout.width() + layout.offset(matrix / shape.classes, i / shape.class_dim % shape.capsule_dim)] =
        transform[i];
  }
  Buffer<float> capsules_memory(*target);
  Buffer<float> weights_memory(*target);
  Routing routing(*target, layout, static_cast<Index>(iterations));
  return download(*target,
                  routing.forward(ragged, capsules_memory.holding(laid_out, ragged.tokens(), layout.width()),
                                  weights_memory.holding(weights, shape.classes, shape.class_dim, layout.width())));
}

std::vector<double> score_candidates(std::span<const double> rows, std::span<const int> labels,
                                     std::span<const double> candidates, std::size_t nodes, double ridge_c,
                                     const std::string& device) {
  const Index features = count_in(rows.size(), labels.size(), "rows");
  const Index count = count_in(candidates.size(), nodes * (features + 1), "candidates");
  const auto [least, most] = std::ranges::minmax(labels);
  if (least < 0 || most >= kMostClasses || !(ridge_c > 0))
    throw InputError("labels must be from 0 to {}, and ridge_c above 0", kMostClasses - 1);
  const auto target = device_named(device);
  const ElmProblemMemory problem(*target, view_of(rows, labels.size(), features), labels, most + 1, true, ridge_c);
  Buffer<double> weights(*target);
  Buffer<double> sums(*target);
  Buffer<double> costs(*target);
  const RidgeCosts op{problem.problem(),
                      {weights.holding(copy_of(candidates), count, nodes, features + 1),
                       sums.shaped(count, nodes, node_sums_width(static_cast<Index>(nodes), most + 1)),
                       {}},
                      {},
                      {},
                      costs.shaped(count)};
  target->run(CandidateSums{op.problem, op.candidates});
  target->run(op);
  return download(*target, op.costs);
}

}  // namespace v1

}  // namespace faultsweep
