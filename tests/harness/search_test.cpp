#include <nlohmann/json.hpp>

#include "harness/sweep/configurations.h"
#include "harness/sweep/schema.h"
#include "tests/support/workspace.h"

namespace faultsweep {
namespace {

using testing::HasSubstr;

Sweep search_of(const std::string& keys) {
  return parse_sweep(R"({"data": {"path": "rows.csv"}, "params": {"model": "elm"}, )" + keys + "}", "s.json", {});
}

/// The configurations that a search tries on a made-up objective, which peaks at 0.
std::pair<std::vector<Params>, double> walk(const char* method, int seed) {
  const Sweep sweep = search_of(fmt::format(
      R"("search": "{}", "budget": 50, "search_seed": {}, "grid": {{"hidden_nodes": {{"from": 1, "to": 200}},
      "ridge_c": {{"from": 1e-4, "to": 1e8, "log": true}}, "resample": ["none", "mixed", "balanced"]}})",
      method, seed));
  Proposals proposals(sweep, sweep.stages[0], {}, false);
  std::vector<Params> tried;
  std::vector<Merit> merits;
  for (auto batch = proposals.next(merits); !batch.empty(); batch = proposals.next(merits)) {
    for (const auto& [given, params] : batch) {
      tried.push_back(params);
      merits.push_back({-std::hypot(static_cast<double>(params.whole("hidden_nodes") - 150) / 20,
                                    std::log10(params.real("ridge_c")) - 1) -
                            (params.text("resample") == "mixed" ? 0 : 1),
                        0});
    }
  }
  return {tried, std::ranges::max(merits, {}, &Merit::objective).objective};
}

TEST(Search, IsReproducibleWithinItsRangesAndTpeBeatsChance) {
  double tpe = 0;
  double random = 0;
  int small = 0;
  for (int seed = 0; seed < 10; ++seed) {
    tpe += walk("tpe", seed).second;
    const auto [tried, best] = walk("random", seed);
    random += best;
    EXPECT_EQ(std::set(tried.begin(), tried.end()).size(), 50);
    for (const Params& params : tried) {
      EXPECT_THAT(params.whole("hidden_nodes"), testing::AllOf(testing::Ge(1), testing::Le(200)));
      small += params.real("ridge_c") < 100 ? 1 : 0;
    }
  }
  EXPECT_NEAR(small, 250, 40);
  EXPECT_GT(tpe, 0.6 * random);
  EXPECT_EQ(walk("tpe", 3), walk("tpe", 3));
  EXPECT_NE(walk("tpe", 3), walk("tpe", 4));
}

TEST(Search, EndsWhenItsSpaceIsUsedUpAndRefusesKeysThatWouldDoNothing) {
  const Sweep sweep = search_of(R"("search": "random", "budget": 50, "grid": {"hidden_nodes": {"from": 3, "to": 6}})");
  EXPECT_EQ(Proposals(sweep, sweep.stages[0], {}, false).all().size(), 4);
  for (const auto& [keys, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"("search": "tpe")", "needs a \"budget\""},
           {R"("budget": 5)", "goes only with"},
           {R"("search": "tpe", "budget": 5, "halving": true)", "goes only with"},
           {R"("grid": {"ridge_c": {"from": 1, "to": 9, "log": true}})", "logarithmic"},
           {R"("search": "random", "budget": 5, "grid": {"clusters": {"from": 0, "to": 9, "log": true}})", "above 0"},
           {R"("claims": [{"text": "", "better": {"node": 3}}])", "no model in this sweep takes"}})
    EXPECT_THAT(refusal_of([&text = keys] { search_of(text); }), HasSubstr(message));
}

using Searches = InWorkspace;

TEST_F(Searches, TpeGoesOnFromItsRecordsWhateverTheThreads) {
  write("s.json",
        R"({"data": {"synthetic": "bearings"}, "params": {"model": "elm"}, "search": "tpe", "budget": 13, "seeds": [0],
                      "grid": {"hidden_nodes": {"from": 1, "to": 40}, "ridge_c": {"from": 1, "to": 1e6, "log": true}}})");
  shell("faultsweep run s.json --device cpu --out a --threads 1");
  EXPECT_THAT(shell("faultsweep run s.json --device cpu --out a --set budget=16").out,
              HasSubstr("3 trials ran, 13 reused"));
  shell("faultsweep run s.json --device cpu --out b --set budget=16");
  EXPECT_EQ(metrics_in("a"), metrics_in("b"));
}

TEST_F(Searches, HalvingFinishesOnlyTheBestAndAsTheGridWould) {
  write("s.json", R"({"data": {"synthetic": "bearings"}, "params": {"model": "abc_oselm", "cycles": 30}, "seeds": [0],
                      "grid": {"hidden_nodes": {"from": 1, "to": 9}}})");
  EXPECT_THAT(shell("faultsweep run s.json --device cpu --out a --set halving=true").out, HasSubstr("13 trials ran"));
  const Json summary = json("a/summary.json");
  std::multiset<std::pair<std::string, int>> ends;
  for (const Json& entry : summary.at("configurations"))
    ends.emplace(entry.at("status"), entry.at("params").at("cycles"));
  EXPECT_EQ(ends.count({"dropped", 3}), 6);
  EXPECT_EQ(ends.count({"dropped", 9}), 2);
  EXPECT_EQ(summary.at("complete"), true);
  EXPECT_EQ(summary.at("best").at("params").at("cycles"), 30);
  EXPECT_THAT(shell("faultsweep run s.json --device cpu --out a").out, HasSubstr("8 trials ran, 1 reused"));
}

TEST_F(Searches, TheSchemaTakesEveryShippedSweepAndRefusesAMisspeltKey) {
  write("schema.json", json_text(sweep_schema()));
  write("check.py", R"(import json, re, sys, jsonschema
jsonschema.validate(json.loads(re.sub(r"(?m)^ *//.*", "", sys.stdin.read())), json.load(open("schema.json"))))");
  for (const auto& [name, text] : shipped_sweeps())
    EXPECT_EQ(shell("faultsweep sweeps " + name + " | /usr/bin/python3 check.py").error, "") << name;
  EXPECT_THAT(shell(R"(echo '{"grid": {"gamma": [99]}}' | /usr/bin/python3 check.py)").error,
              HasSubstr("ValidationError"));
  EXPECT_THAT(shell(R"(echo '{"data": {"lable": "x"}}' | /usr/bin/python3 check.py)").error, HasSubstr("lable"));
}

}  // namespace
}  // namespace faultsweep
