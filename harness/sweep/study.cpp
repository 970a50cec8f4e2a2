#include "harness/sweep/study.h"

namespace faultsweep {
namespace {

Field required(const Field& object, const std::string& key) {
  if (const auto found = object.find(key)) return *found;
  throw InputError("{} needs a \"{}\"", object.path(), key);
}

std::vector<Field> items_in(const Field& stage, const std::string& key) {
  const auto list = stage.find(key);
  return list ? list->items() : std::vector<Field>();
}

}  // namespace

std::vector<std::string> objective_names() {
  std::vector<std::string> names;
  names.reserve(kObjectives.size());
  for (const NamedMetric& metric : kObjectives) names.emplace_back(metric.name);
  return names;
}

std::vector<std::string> measure_names() {
  std::vector<std::string> names = objective_names();
  for (const std::string& name : objective_names()) names.push_back("train." + name);
  names.emplace_back(kTestTime);
  return names;
}

NamedMetric parse_metric(const Field& field) {
  return *std::ranges::find(kObjectives, field.one_of(objective_names()), &NamedMetric::name);
}

Study parse_study(const Field& stage, const NamedMetric& objective,
                  const std::function<Params(const Field&)>& read_params) {
  Study study;
  if (const auto title = stage.find("title")) study.title = title->text();
  const auto show = [&](const std::string& name) {
    if (std::ranges::count(study.show, name) == 0) study.show.push_back(name);
  };
  for (const Field& name : items_in(stage, "show")) show(name.one_of(measure_names()));
  if (study.show.empty()) show(objective.name);

  std::vector<std::string> keys = measure_names();
  keys.emplace_back("params");
  for (const Field& entry : items_in(stage, "published")) {
    entry.allow_keys(keys);
    Published& published = study.published.emplace_back(Published{read_params(required(entry, "params")), {}});
    for (const auto& [name, value] : entry.members()) {
      if (name == "params") continue;
      published.measures[name] = value.real(0, name == kTestTime ? 1e9 : 1);
      show(name);
    }
  }

  for (const Field& entry : items_in(stage, "claims")) {
    entry.allow_keys({"text", "better", "than", "above", "metric"});
    Claim& claim = study.claims.emplace_back(
        Claim{required(entry, "text").text(), read_params(required(entry, "better")), {}, {}, objective});
    if (const auto than = entry.find("than")) claim.than = read_params(*than);
    if (const auto above = entry.find("above")) claim.above = above->real(0, 1);
    if (const auto metric = entry.find("metric")) claim.metric = parse_metric(*metric);
    if (claim.above && !claim.than.empty())
      throw InputError(R"({} has both "than" and "above"; keep one)", entry.path());
  }
  return study;
}

bool matches(const Params& params, const Params& values) {
  return std::ranges::all_of(values, [&](const auto& wanted) {
    return params.contains(wanted.first) && text_of(params.at(wanted.first)) == text_of(wanted.second);
  });
}

}  // namespace faultsweep
