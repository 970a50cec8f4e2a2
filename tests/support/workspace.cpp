#include "tests/support/workspace.h"

#include <nlohmann/json.hpp>

#include "harness/files.h"

namespace faultsweep {

InWorkspace::InWorkspace() {
  std::string name = std::filesystem::temp_directory_path() / "faultsweep-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  folder = name;
}

InWorkspace::~InWorkspace() { std::filesystem::remove_all(folder); }

std::filesystem::path InWorkspace::write(const std::string& name, std::string_view contents) const {
  std::filesystem::create_directories((folder / name).parent_path());
  write_file(folder / name, contents);
  return folder / name;
}

std::string InWorkspace::read(const std::string& name) const { return read_file(folder / name, 1 << 30); }

Json InWorkspace::json(const std::string& name) const { return Json::parse(read(name)); }

std::map<std::string, Json> InWorkspace::records(const std::string& results) const {
  std::map<std::string, Json> all;
  for (const auto& entry : std::filesystem::directory_iterator(folder / results / "trials")) {
    if (entry.path().extension() == ".json") all[entry.path().filename()] = json(entry.path());
  }
  return all;
}

std::map<std::string, Json> InWorkspace::metrics_in(const std::string& results) const {
  std::map<std::string, Json> all = records(results);
  for (auto& [name, record] : all) record = Json(record.at("metrics"));
  return all;
}

InWorkspace::Result InWorkspace::shell(const std::string& command) const {
  const std::string programs = std::filesystem::path(PROGRAM).parent_path();
  const int status = std::system(
      fmt::format("cd '{}' && PATH='{}':$PATH && ({}) >.out 2>.error", folder.string(), programs, command).c_str());
  return {WEXITSTATUS(status), read(".out"), read(".error")};
}

}  // namespace faultsweep
