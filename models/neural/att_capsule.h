#pragma once

#include "models/neural/text_classifier.h"

namespace faultsweep {

/// ATT-Capsule, or without `attends` its ablation.
NetworkFactory capsule_network(bool attends);

ModelSpec att_capsule_model();
ModelSpec capsule_model();
/// The ablations with max pooling and a dense layer in place of capsules.
ModelSpec att_cnn_model();
ModelSpec cnn_model();

}  // namespace faultsweep
