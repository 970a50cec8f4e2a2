#include "baselines/registry.h"
#include "harness/commands/commands.h"
#include "kernels/cases/self_test.h"
#include "kernels/cpu/cpu.h"

namespace faultsweep {
namespace {

/// A few steps of training on the device and on the plainest CPU code, compared by their scores.
Disagreement short_training(Device& device, const ModelSpec& model, const Dataset& dataset) {
  static const Params small = {{"embeddings", std::string("random")},
                               {"embedding_dim", Index{12}},
                               {"filters", Index{10}},
                               {"attention_dim", Index{5}},
                               {"capsules", Index{3}},
                               {"hidden_units", Index{7}},
                               {"epochs", Index{1}},
                               {"batch_size", Index{16}},
                               {"cycles", Index{5}},
                               {"trees", Index{5}},
                               {"resample", std::string("mixed")}};
  const auto scores_on = [&](Device& target) {
    TrainingData data = dataset.training;
    data.shared = std::make_shared<SharedWork>();
    const auto classifier = model.make(target, model.resolved(small, data.is_text()), 0);
    classifier->fit(data, {});
    const std::vector<float> scores = classifier->scores(dataset.test.rows()).values;
    return Array{{}, {scores.begin(), scores.end()}};
  };
  Cpu plain(1, InstructionSet::kBaseline);
  // Adam's first steps are nearly the sign of the gradient, which rounding can turn where it is close to zero.
  return {"scores", relative_difference(scores_on(device), scores_on(plain), 1e-2), 1e-2};
}

Dataset small_table(const char* name) {
  DataSpec spec;
  spec.synthetic = name;
  spec.synthetic_rows = 120;
  return load_dataset(spec);
}

}  // namespace

ExitStatus check_command(const DeviceRequest& request) {
  const DeviceChoice choice = choose_device(request);
  fmt::print("Checking {}, against plain CPU code on one thread\n", choice.description());
  const auto device = choice.open();
  int checks = 0;
  int faults = 0;
  const auto check = [&](const std::string& name, const std::function<Disagreement()>& work) {
    ++checks;
    try {
      const Disagreement found = work();
      if (found.acceptable()) return;
      fmt::print("FAILED {}: {} differs by {:.2g}, and may by {:.2g}\n", name, found.output, found.difference,
                 found.allowed);
    } catch (const std::exception& error) {
      fmt::print("FAILED {}: {}\n", name, error.what());
    }
    ++faults;
  };
  for (const OpCase& op_case : op_cases()) {
    if (op_case.use != Use::kBench) check("op/" + op_case.name(), [&] { return against_cpu(*device, op_case); });
  }
  for (const Dataset& dataset : {small_table("logs"), small_table("bearings")}) {
    for (const ModelSpec& model : registered_models()) {
      if (model.takes(dataset.training.is_text()))
        check("training/" + model.name, [&] { return short_training(*device, model, dataset); });
    }
  }
  fmt::print("{} of {} checks passed\n", checks - faults, checks);
  return faults == 0 ? kDone : kFault;
}

}  // namespace faultsweep
