#include "harness/sweep/sweep.h"

#include <nlohmann/json.hpp>
#include <set>

#include "baselines/registry.h"
#include "harness/files.h"
#include "harness/sweep/data_block.h"
#include "harness/sweep/param_reader.h"
#include "harness/sweep/schema.h"
#include "harness/sweep/stage_block.h"
#include "harness/sweep/study.h"

namespace faultsweep {
namespace {

/// Applies one PATH=VALUE: under `params` to `pinned`, and otherwise to the file's JSON.
void apply_set(const std::string& set, Json& file, Json& pinned) {
  const auto equals = set.find('=');
  if (equals == std::string::npos || equals == 0)
    throw InputError("--set {}: it must be PATH=VALUE, such as params.epochs=5", quote(set));
  std::string path = set.substr(0, equals);
  const std::string text = set.substr(equals + 1);
  const Json value = Json::accept(text) && path != "name" ? parse_user_json(text) : Json(text);
  if (path.starts_with("params.")) {
    pinned[path.substr(path.find('.') + 1)] = value;
    return;
  }
  for (const ModelSpec& model : registered_models()) {
    if (model.defaults().contains(path)) throw InputError("--set {}: write it as params.{}", quote(set), set);
  }
  std::ranges::replace(path, '.', '/');
  try {
    // Each step must lead into an object, or to an item that a list already has.
    Json* target = &file;
    for (const auto& step : std::filesystem::path(path))
      target = target->is_array() ? &target->at(std::stoul(step)) : &(*target)[step.string()];
    *target = value;
  } catch (const std::exception&) {
    throw InputError("--set {}: the sweep has no such place; a list's items count from 0, as in stages.0.name",
                     quote(set));
  }
}

void apply_overrides(const Overrides& overrides, Json& file, Json& pinned) {
  for (const std::string& set : overrides.sets) apply_set(set, file, pinned);
  if (overrides.data.empty()) return;
  Json& data = file["data"];
  if (!data.is_object()) data = Json::object();
  data.erase("synthetic");
  data.erase("rows");
  data["path"] = overrides.data.string();
}

std::vector<std::uint32_t> parse_seeds(const Field& list) {
  if (!list.json().is_array() || list.json().empty())
    throw list.must_be("a list of one or more seeds, such as [0, 1, 2]");
  std::vector<std::uint32_t> seeds;
  for (const Field& seed : list.items()) seeds.push_back(parse_seed(seed));
  if (std::set(seeds.begin(), seeds.end()).size() < seeds.size()) throw list.must_be("a list of different seeds");
  return seeds;
}

ParamReader reader_for(const Field& file, const Field& pinned) {
  ParamReader reader;
  reader.note_models(pinned);
  std::vector<Field> holders = {file};
  if (const auto stages = file.find("stages")) std::ranges::copy(stages->items(), std::back_inserter(holders));
  for (const Field& holder : holders) {
    for (const char* key : {"params", "grid"}) {
      if (const auto block = holder.find(key)) reader.note_models(*block);
    }
  }
  if (!reader.has_models())
    throw InputError("no model is named; set params.model to one that `faultsweep models` lists");
  return reader;
}

Sweep parse(Json json, const std::filesystem::path& path, const Overrides& overrides) {
  const std::filesystem::path folder = path.parent_path();
  const Field file(json, "");
  if (!json.is_object()) throw file.must_be("an object, in braces");
  Json pinned_json = Json::object();
  apply_overrides(overrides, json, pinned_json);
  file.allow_keys(keys_of(Block::kSweep));

  Sweep sweep;
  const auto name = file.find("name");
  sweep.name = name ? parse_name(*name) : path.stem().string();
  if (const auto description = file.find("description"); description && description->json().is_string())
    sweep.description = description->text();
  const auto data = file.find("data");
  if (!data) throw InputError("there is no \"data\" block; add one, or give --data FILE");
  const bool typed_path = !overrides.data.empty() || std::ranges::any_of(overrides.sets, [](const std::string& set) {
    return set.starts_with("data.path=");
  });
  sweep.data = parse_data_block(*data, typed_path ? "" : folder);
  if (const auto seeds = file.find("seeds")) sweep.seeds = parse_seeds(*seeds);
  if (const auto objective = file.find("objective")) sweep.objective = parse_metric(*objective);

  const Field pinned(pinned_json, "--set params");
  const ParamReader reader = reader_for(file, pinned);
  sweep.pinned = reader.params(pinned, "");
  if (const auto params = file.find("params")) sweep.params = reader.params(*params, folder);
  if (const auto stages = file.find("stages")) {
    for (const std::string& key : single_stage_keys()) {
      if (file.find(key)) throw InputError(R"(there are both "{0}" and "stages"; move the {0} into a stage)", key);
    }
    if (stages->items().empty() || stages->items().size() > kMostStages)
      throw stages->must_be(fmt::format("a list of 1 to {} stages", kMostStages));
    for (const Field& stage : stages->items()) sweep.stages.push_back(parse_stage(stage, sweep, reader, folder));
  } else {
    sweep.stages.push_back(parse_single_stage(file, sweep, reader, folder));
  }
  return sweep;
}

}  // namespace

Sweep parse_sweep(std::string_view text, const std::filesystem::path& file, const Overrides& overrides) {
  return about(file, [&] { return parse(parse_user_json(text), file, overrides); });
}

Sweep read_sweep(const std::filesystem::path& file, const Overrides& overrides) {
  const auto shipped = shipped_sweeps().find(file.extension() == ".json" ? file.stem() : file.filename());
  const bool by_name =
      !file.has_parent_path() && !std::filesystem::is_regular_file(file) && shipped != shipped_sweeps().end();
  return parse_sweep(by_name ? shipped->second : read_file(file, 16 << 20), file, overrides);
}

bool starts_from(const Sweep& sweep, std::size_t stage, std::size_t earlier) {
  const auto parent = sweep.stages[stage].parent;
  return parent && (*parent == earlier || starts_from(sweep, *parent, earlier));
}

}  // namespace faultsweep
