#include "baselines/registry.h"

#include "baselines/models.h"
#include "models/input_error.h"
#include "models/neural/att_capsule.h"
#include "models/sensor/elm.h"

namespace faultsweep {

const std::vector<ModelSpec>& registered_models() {
  static const std::vector<ModelSpec> models = {
      att_capsule_model(), capsule_model(),       att_cnn_model(), cnn_model(),     textcnn_model(),
      dcnn_model(),        lstm_model(),          bilstm_model(),  capsnet_model(), gru_capsnet_model(),
      svm_model_spec(),    random_forest_model(), elm_model(),     oselm_model(),   abc_oselm_model(),
  };
  return models;
}

std::vector<std::string> model_names() {
  std::vector<std::string> names;
  for (const ModelSpec& model : registered_models()) names.push_back(model.name);
  return names;
}

const ModelSpec& model_named(const std::string& name) {
  const auto found = std::ranges::find(registered_models(), name, &ModelSpec::name);
  if (found == registered_models().end())
    throw InputError("there is no model {}; {}", quote(name), suggestion(name, model_names()));
  return *found;
}

}  // namespace faultsweep
