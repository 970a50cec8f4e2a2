#include "baselines/classical/rbf_pair.h"

#include <mutex>

namespace faultsweep {

// LIBSVM takes a kernel's row as its number and then its values. It reads only the `value` of such nodes, so two rows
// share theirs: one's values lie where the other's `index` would.
LibsvmRows::LibsvmRows(Device& cpu, const SparseRows& rows, const RbfSettings& settings, Buffer<double>& memory)
    : nodes_(rows), precomputed_(rows.size() <= settings.most_precomputed) {
  static_assert(sizeof(svm_node) == 2 * sizeof(double) && offsetof(svm_node, value) == sizeof(double));
  if (!precomputed_) return;
  const RbfKernel kernel(rows, settings.shape.width, settings.shape.gamma);
  const Index count = rows.size();
  const View<double, 2> table = memory.shaped(ceil_div(count, 2), 2 * count + 3);
  cpu.in_parts(count, 64, [&](Device&, Range part) {
    std::vector<double> values(count);
    for (Index row = part.begin; row < part.end; ++row) {
      kernel.against(rows[row], values.data());
      double* nodes = &table[row / 2][row % 2];
      nodes[1] = static_cast<double>(row + 1);
      for (Index other = 0; other < count; ++other) nodes[2 * other + 3] = values[other];
      nodes_.rows[row] = reinterpret_cast<svm_node*>(nodes);
    }
  });
}

// LIBSVM's classifier takes no head starts, but its regression has the same dual once the tube is so wide that each row
// can reach only its own side of it (Pontil, Rifkin and Evgeniou, "From regression to classification in support vector
// machines", 1999).
PairMachine fit_at_once(const LibsvmRows& table, const PairRows& pair, const RbfSettings& settings,
                        std::span<const double> head_starts) {
  constexpr double kTube = 1e9;  // No decision passes 1 + √(8 × cost × rows).
  static std::once_flag once;
  std::call_once(once, [] { svm_set_print_string_function([](const char*) {}); });
  std::vector<svm_node*> nodes(pair.rows.size());
  std::ranges::transform(pair.rows, nodes.begin(), [&](Index row) { return table[row]; });
  std::vector<double> targets(pair.rows.size(), -1);
  std::fill_n(targets.begin(), pair.of_first, 1);
  for (Index i = 0; i < std::ssize(head_starts); ++i) targets[i] = targets[i] * (kTube + 1) - head_starts[i];
  const svm_problem problem{static_cast<int>(targets.size()), targets.data(), nodes.data()};
  svm_parameter parameters{};
  parameters.svm_type = head_starts.empty() ? C_SVC : EPSILON_SVR;
  parameters.p = kTube;
  parameters.kernel_type = table.precomputed() ? PRECOMPUTED : RBF;
  parameters.gamma = settings.shape.gamma;
  parameters.cache_size = kKernelCacheMegabytes;
  parameters.eps = settings.tolerance;
  parameters.C = settings.cost;
  parameters.shrinking = 1;
  const auto release = [](svm_model* made) { svm_free_and_destroy_model(&made); };
  const std::unique_ptr<svm_model, decltype(release)> fitted(svm_train(&problem, &parameters));
  PairMachine machine{std::vector<Entry>(fitted->l), fitted->rho[0]};
  for (int i = 0; i < fitted->l; ++i)
    machine.support[i] = {static_cast<int>(pair.rows[fitted->sv_indices[i] - 1]), fitted->sv_coef[0][i]};
  return machine;
}

}  // namespace faultsweep
