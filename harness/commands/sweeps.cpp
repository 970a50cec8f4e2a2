#include <nlohmann/json.hpp>

#include "harness/columns.h"
#include "harness/commands/commands.h"
#include "harness/sweep/schema.h"

namespace faultsweep {

ExitStatus sweeps_command(const std::string& name) {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> rows;
  for (const auto& [shipped, text] : shipped_sweeps()) {
    if (shipped == name) {
      fmt::print("{}", text);
      return kDone;
    }
    rows.push_back({names.emplace_back(shipped), parse_user_json(text).at("description").get<std::string>()});
  }
  if (!name.empty()) throw InputError("there is no shipped sweep {}; {}", quote(name), suggestion(name, names));
  fmt::print("{}", in_columns(rows, ""));
  return kDone;
}

ExitStatus schema_command() {
  fmt::print("{}\n", json_text(sweep_schema(), 1));
  return kDone;
}

}  // namespace faultsweep
