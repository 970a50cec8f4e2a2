#include "baselines/registry.h"
#include "harness/columns.h"
#include "harness/commands/commands.h"
#include "harness/sweep/field.h"

namespace faultsweep {
namespace {

void print_model(const ModelSpec& model) {
  std::vector<std::vector<std::string>> rows = {{"parameter", "default", "range", "meaning"}};
  for (const ParamSpec& spec : model.params)
    rows.push_back({spec.name, text_of(spec.fallback), range_of(spec), spec.help});
  fmt::print("{} ({}): {}\n{}", model.name,
             !model.takes(false) ? "statements"
             : model.takes(true) ? "statements or numeric rows"
                                 : "numeric rows",
             model.summary, in_columns(rows));
}

}  // namespace

ExitStatus models_command(const std::string& name) {
  if (!name.empty()) {
    print_model(model_named(name));
    return kDone;
  }
  for (const ModelSpec& model : registered_models()) {
    if (&model != &registered_models().front()) fmt::print("\n");
    print_model(model);
  }
  return kDone;
}

}  // namespace faultsweep
