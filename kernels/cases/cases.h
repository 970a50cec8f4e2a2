// One table of op cases drives the parity tests, the gradient checks and the benchmarks.
#pragma once

#include "kernels/cases/stage.h"

namespace faultsweep {

/// What a case runs, and how much that is.
struct Work {
  std::function<void()> forward;
  /// Absent for an op without a gradient. It follows a forward pass.
  std::function<void()> backward = {};
  /// The rows, capsules or candidates that one run handles.
  Index items = 0;
  /// The arithmetic and the memory traffic that one run of both passes cannot avoid.
  Index flops = 0;
  Index bytes = 0;
  bool float64 = false;
  /// False if it allocates or copies from the host, and so cannot be a graph.
  bool replayable = true;

  void run() const {
    forward();
    if (backward) backward();
  }
};

enum class Use : std::uint8_t {
  kCheck,    ///< Small and awkward, or at a stated limit.
  kStartUp,  ///< The same, and so quick that every run on a GPU begins with it.
  kBench,    ///< The sizes of real work.
};

struct OpCase {
  std::string op;
  std::string sizes;
  Use use;
  std::function<Work(Stage&)> set_up;

  std::string name() const { return op + "/" + sizes; }
};

const std::vector<OpCase>& op_cases();

/// The parts of that table.
void add_dense_cases(std::vector<OpCase>& cases);
void add_text_cases(std::vector<OpCase>& cases);
void add_capsule_cases(std::vector<OpCase>& cases);
void add_baseline_cases(std::vector<OpCase>& cases);
void add_sensor_cases(std::vector<OpCase>& cases);

/// A batch for the cases.
struct Statements {
  std::string name;
  std::vector<int> lengths;

  Index tokens() const;
  Index pairs() const;
};
Statements even_statements(int count, int length);
/// Empty, lone and long statements side by side.
Statements awkward_statements();

inline Index vocabulary_for(Use use) { return use == Use::kBench ? 7000 : 20; }

}  // namespace faultsweep
