// The classifiers that the papers compare against.
#pragma once

#include "models/classifier.h"

namespace faultsweep {

ModelSpec textcnn_model();
ModelSpec capsnet_model();
ModelSpec dcnn_model();
ModelSpec lstm_model();
ModelSpec bilstm_model();
ModelSpec gru_capsnet_model();
ModelSpec svm_model_spec();
ModelSpec random_forest_model();

}  // namespace faultsweep
