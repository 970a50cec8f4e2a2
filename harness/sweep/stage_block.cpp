#include "harness/sweep/stage_block.h"

#include <nlohmann/json.hpp>

#include "harness/sweep/data_block.h"
#include "harness/sweep/schema.h"
#include "harness/sweep/study.h"

namespace faultsweep {
namespace {

Search parse_search(const Field& stage) {
  constexpr double kMostTpeTrials = 2000;  // Each proposal looks at every point so far.
  Search search;
  if (const auto method = stage.find("search")) {
    const std::string name = method->one_of({"grid", "random", "tpe"});
    search.method = name == "tpe" ? Method::kTpe : name == "random" ? Method::kRandom : Method::kGrid;
  }
  const bool drawn = search.method != Method::kGrid;
  const auto only = [&](const char* key, bool applies, const char* methods) {
    auto found = stage.find(key);
    if (found && !applies) throw InputError(R"({} goes only with "search": {})", found->path(), methods);
    return found;
  };
  const auto budget = only("budget", drawn, R"("random" or "tpe")");
  if (drawn && !budget)
    throw InputError(R"(a random or TPE search needs a "budget": the number of configurations to try)");
  if (budget) search.budget = budget->whole(1, search.method == Method::kTpe ? kMostTpeTrials : kMostTrials);
  if (const auto seed = only("search_seed", drawn, R"("random" or "tpe")")) search.seed = parse_seed(*seed);
  if (const auto batch = only("batch", search.method == Method::kTpe, R"("tpe")")) search.batch = batch->whole(1, 1000);

  const auto halving = only("halving", search.method != Method::kTpe, R"("grid" or "random")");
  if (!halving || (!halving->json().is_object() && !halving->flag())) return search;
  search.halving_factor = 3;
  if (!halving->json().is_object()) return search;
  halving->allow_keys({"factor", "start"});
  if (const auto factor = halving->find("factor")) search.halving_factor = factor->whole(2, 100);
  if (const auto start = halving->find("start")) search.halving_start = start->whole(1, 1e6);
  return search;
}

}  // namespace

std::string parse_name(const Field& name) {
  std::string text = name.text();
  if (text.empty() || text.size() > 100 || text[0] == '.' ||
      std::ranges::any_of(text, [](unsigned char byte) { return byte < ' ' || byte == '/'; })) {
    throw name.must_be("fit to name a folder: up to 100 bytes, without a slash or a leading dot");
  }
  return text;
}

SweepStage parse_single_stage(const Field& file, const Sweep& so_far, const ParamReader& reader,
                              const std::filesystem::path& folder) {
  SweepStage stage{.name = so_far.name, .search = parse_search(file)};
  if (const auto grid = file.find("grid"))
    stage.grids = reader.grids(*grid, folder, stage.search.method != Method::kGrid);
  if (const auto best_by = file.find("best_by")) {
    stage.best_by = best_by->texts();
    for (const std::string& key : stage.best_by) reader.declarations(key, *best_by);
  }
  parse_study(file, so_far.objective, [&](const Field& values) { return reader.params(values, folder); });
  if (const auto timed = file.find("timed")) stage.timed = timed->flag();
  Json kept = Json::object();
  for (const char* key : kStudyKeys) {
    if (const auto value = file.find(key)) kept[key] = value->json();
  }
  stage.study = json_text(kept);
  return stage;
}

SweepStage parse_stage(const Field& field, const Sweep& so_far, const ParamReader& reader,
                       const std::filesystem::path& folder) {
  field.allow_keys(keys_of(Block::kStage));
  SweepStage stage = parse_single_stage(field, so_far, reader, folder);
  const auto name = field.find("name");
  stage.name = name ? parse_name(*name) : fmt::format("stage{}", so_far.stages.size() + 1);
  std::vector<std::string> names;
  for (const SweepStage& other : so_far.stages) {
    if (other.best_by.empty()) stage.parent = names.size();
    names.push_back(other.name);
  }
  if (std::ranges::count(names, stage.name) > 0)
    throw InputError("{}: another stage is already named {}", field.path(), quote(stage.name));
  if (const auto from = field.find("from")) {
    if (names.empty()) throw from->must_be("an earlier stage's name, and this is the first");
    stage.parent = std::ranges::find(names, from->one_of(names)) - names.begin();
  }
  if (const auto params = field.find("params")) stage.params = reader.params(*params, folder);
  if (const auto assume = field.find("assume")) {
    for (const Field& winner : assume->items()) stage.assumed.push_back(reader.params(winner, folder));
  }
  return stage;
}

}  // namespace faultsweep
