#include "harness/sweep/schema.h"

#include <nlohmann/json.hpp>

#include "baselines/registry.h"
#include "harness/sweep/field.h"
#include "harness/sweep/study.h"

namespace faultsweep {
namespace {

const Json& blocks() {
  static const Json all = Json::parse(R"json({
    "sweep": {
      "$schema": {"type": "string"},
      "name": {"type": "string", "description": "Names the results folder"},
      "description": {"type": "string"},
      "data": {"$ref": "#/definitions/data"},
      "params": {"$ref": "#/definitions/params"},
      "stages": {"type": "array", "items": {"$ref": "#/definitions/stage"}},
      "seeds": {"type": "array", "items": {"type": "integer", "minimum": 0}, "uniqueItems": true, "default": [0, 1, 2]},
      "objective": {"$ref": "#/definitions/metric", "description": "The validation metric that picks winners"}
    },
    "stage": {
      "name": {"type": "string"},
      "params": {"$ref": "#/definitions/params"},
      "from": {"type": "string", "description": "The earlier stage to start from"},
      "assume": {"anyOf": [{"$ref": "#/definitions/params"}, {"type": "array", "items": {"$ref": "#/definitions/params"}}],
                 "description": "The winners to take if a later stage is run without this one"}
    },
    "either": {
      "grid": {"anyOf": [{"$ref": "#/definitions/grid"}, {"type": "array", "items": {"$ref": "#/definitions/grid"}}]},
      "best_by": {"$ref": "#/definitions/names", "description": "Keep a winner for each combination of these parameters"},
      "search": {"enum": ["grid", "random", "tpe"]},
      "budget": {"type": "integer", "minimum": 1, "description": "Configurations that a random or TPE search tries"},
      "search_seed": {"type": "integer", "minimum": 0},
      "batch": {"type": "integer", "minimum": 1, "description": "Configurations that TPE proposes at a time"},
      "halving": {"type": ["boolean", "object"], "description": "Drop poor configurations after a few epochs",
                  "properties": {"factor": {"type": "integer", "default": 3}, "start": {"type": "integer", "default": 3}}},
      "timed": {"type": "boolean", "description": "Time every configuration alone, and not only the best"},
      "title": {"type": "string"},
      "show": {"type": "array", "items": {"$ref": "#/definitions/measure"}, "description": "The report's columns"},
      "published": {"type": "array", "items": {"type": "object", "required": ["params"], "properties": {"params": {"$ref": "#/definitions/params"}}}},
      "claims": {"type": "array", "items": {"type": "object", "required": ["text", "better"], "additionalProperties": false, "properties": {
        "text": {"type": "string"}, "better": {"$ref": "#/definitions/params"}, "than": {"$ref": "#/definitions/params"},
        "above": {"type": "number"}, "metric": {"$ref": "#/definitions/metric"}}}}
    },
    "data": {
      "path": {"type": "string", "description": "A CSV file, relative to this one"},
      "synthetic": {"enum": ["logs", "bearings"]},
      "rows": {"type": "integer", "description": "The size of a synthetic table"},
      "encoding": {"type": "string", "examples": ["UTF-8", "windows-1252", "GB18030", "UTF-16"]},
      "decimal": {"enum": [".", ","]},
      "label": {"type": "string", "default": "label", "description": "The class column"},
      "text": {"type": "string", "default": "text", "description": "The column of statements"},
      "features": {"$ref": "#/definitions/names", "description": "The numeric columns"},
      "ignore": {"$ref": "#/definitions/names", "description": "Columns to leave out"},
      "normal": {"type": ["string", "number", "boolean"], "description": "The healthy class"},
      "split": {"type": ["string", "array"], "items": {"type": "number"}, "description": "A column, or three ratios"},
      "split_seed": {"type": "integer", "minimum": 0},
      "group": {"type": "string", "description": "A column whose equal rows stay in one part"},
      "order": {"type": "string", "description": "A column of times; the earliest rows train and the latest test"},
      "order_by_class": {"type": "boolean", "description": "Split each class by time on its own"},
      "id": {"type": "string", "description": "A column whose hash keeps each row in its part as the table grows"},
      "folds": {"type": "integer", "minimum": 3, "maximum": 20, "description": "Cross-validate over so many folds"}
    }
  })json");
  return all;
}

Json properties_of(Block block) {
  Json properties = blocks().at(block == Block::kSweep ? "sweep" : block == Block::kStage ? "stage" : "data");
  if (block != Block::kData) properties.update(blocks().at("either"));
  return properties;
}

std::vector<std::string> names_in(const Json& object) {
  std::vector<std::string> names;
  for (const auto& member : object.items()) names.push_back(member.key());
  return names;
}

Json closed(const Json& properties) {
  return {{"type", "object"}, {"additionalProperties", false}, {"properties", properties}};
}

Json schema_of(const ParamSpec& spec) {
  const Json fallback = json_of(spec.fallback);
  Json schema = {{"description", spec.help}, {"default", fallback}};
  const Json number = {
      {"type", fallback.is_number_float() ? "number" : "integer"}, {"minimum", spec.least}, {"maximum", spec.most}};
  if (fallback.is_number()) schema.update(number);
  if (fallback.is_boolean()) schema["type"] = "boolean";
  if (fallback.is_string()) schema.update({{"type", "string"}, {spec.or_file ? "examples" : "enum", spec.choices}});
  if (fallback.is_array()) {
    const Json item = std::holds_alternative<std::vector<Index>>(spec.fallback) ? number : Json{{"type", "string"}};
    schema["anyOf"] = {item, {{"type", "array"}, {"items", item}}};
  }
  return schema;
}

}  // namespace

std::vector<std::string> keys_of(Block block) { return names_in(properties_of(block)); }
std::vector<std::string> single_stage_keys() { return names_in(blocks().at("either")); }

Json sweep_schema() {
  Json params = {{"model", {{"enum", model_names()}}}};
  for (const ModelSpec& model : registered_models()) {
    for (const ParamSpec& spec : model.params) params.emplace(spec.name, schema_of(spec));
  }
  Json axes;
  for (const std::string& name : names_in(params)) {
    const Json value = {{"$ref", "#/definitions/params/properties/" + name}};
    axes[name]["anyOf"] = {{{"type", "array"}, {"items", value}}, {{"$ref", "#/definitions/range"}}, value};
  }
  const Json number = {{"type", "number"}};
  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "faultsweep sweep file"}};
  schema.update(closed(properties_of(Block::kSweep)));
  schema["definitions"] = {
      {"stage", closed(properties_of(Block::kStage))},
      {"data", closed(properties_of(Block::kData))},
      {"params", closed(params)},
      {"grid", closed(axes)},
      {"range", closed({{"from", number}, {"to", number}, {"step", number}, {"log", {{"type", "boolean"}}}})},
      {"metric", {{"enum", objective_names()}}},
      {"measure", {{"enum", measure_names()}}},
      {"names", {{"type", Json::array({"string", "array"})}, {"items", {{"type", "string"}}}}}};
  return schema;
}

}  // namespace faultsweep
