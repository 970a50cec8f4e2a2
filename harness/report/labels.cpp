#include "harness/report/labels.h"

#include "harness/sweep/study.h"

namespace faultsweep {

std::string measure_label(std::string_view name) {
  static const std::map<std::string_view, const char*> labels = {{"macro_precision", "macro precision"},
                                                                 {"macro_recall", "macro recall"},
                                                                 {"macro_f1", "macro F1"},
                                                                 {"g_mean", "G-mean"},
                                                                 {"minority_f1", "minority F1"},
                                                                 {kTestTime, "test time (ms)"}};
  if (name.starts_with("train.")) return "training " + measure_label(name.substr(6));
  return std::string(labels.contains(name) ? labels.at(name) : name);
}

std::vector<std::string> differing(const StageOutcome& stage) {
  const auto same_model = [&](const ConfigurationOutcome& result) {
    return result.params().at("model") == stage.configurations[0].params().at("model");
  };
  const bool skip_model = stage.varied.size() > 1 && std::ranges::all_of(stage.configurations, same_model);
  return {stage.varied.begin() + (skip_model ? 1 : 0), stage.varied.end()};
}

std::string values_text(const Params& params, const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    if (params.contains(name))
      text += (text.empty() ? "" : " ") + (name == "model" ? "" : name + "=") + text_of(params.at(name));
  }
  return text.empty() ? params.text("model") : text;
}

std::string short_name(const StageOutcome& stage, std::size_t index) {
  return values_text(stage.configurations[index].params(), stage.comparison() ? stage.best_by : differing(stage));
}

}  // namespace faultsweep
