#include <nlohmann/json.hpp>

#include "harness/data/description.h"
#include "harness/data/times.h"
#include "harness/sweep/data_block.h"
#include "tests/support/property.h"
#include "tests/support/workspace.h"

namespace faultsweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Splits : public InWorkspace {
 protected:
  /// Rows whose one feature is their number squared, from 13 trains, with the latest first.
  Dataset load(int rows, const std::string& keys) const {
    std::string csv = "x,train,time,key,label\n";
    for (int row = 0; row < rows; ++row)
      csv += fmt::format("{},{}{},{},r{},{}\n", row * row, row % 2 == 0 ? "T" : " t", row % 13, 1000 - row, row,
                         row % 3 == 0 ? "hot" : "ok");
    write("t.csv", csv);
    return load_dataset(
        parse_data_block({Json::parse(R"({"path": "t.csv", "features": "x", )" + keys + "}"), "data"}, folder));
  }
  static std::set<int> rows_of(const Fold& fold, Part part, int modulus = 1000) {
    std::set<int> rows;
    for (const double square : fold.part(part).features)
      rows.insert(static_cast<int>(std::lround(std::sqrt(square))) % modulus);
    return rows;
  }
};

TEST_F(Splits, AGroupStaysInOnePartHoweverItIsSpelt) {
  for (const char* keys : {R"("group": "train")", R"("group": "train", "id": "key")",
                           R"("group": "train", "order": "time")", R"("group": "train", "folds": 4)"}) {
    const Dataset dataset = load(130, keys);
    for (const Fold* fold : dataset.folds())
      EXPECT_EQ(
          rows_of(*fold, kTrain, 13).size() + rows_of(*fold, kValidation, 13).size() + rows_of(*fold, kTest, 13).size(),
          13)
          << keys;
  }
}

TEST_F(Splits, OrderTrainsOnTheEarliestAndTestsOnTheLatest) {
  const Dataset dataset = load(10, R"("order": "time")");
  EXPECT_THAT(rows_of(dataset, kTest), ElementsAre(0, 1));
  EXPECT_THAT(rows_of(dataset, kValidation), ElementsAre(2, 3));
  EXPECT_THAT(rows_of(load(15, R"("order": "time", "order_by_class": true)"), kTest), ElementsAre(0, 1, 2));
}

TEST_F(Splits, TrainingRowsThatAreLaterThanATestRowAreCounted) {
  const auto has_late_rows = testing::Contains(HasSubstr("training rows are later than the first test row"));
  EXPECT_THAT(load(130, R"("order": "time", "group": "train")").notes, has_late_rows);
  EXPECT_THAT(load(130, R"("order": "time")").notes, testing::Not(has_late_rows));
}

TEST_F(Splits, AnIdKeepsItsPartAsTheTableGrows) {
  const Dataset small = load(100, R"("id": "key")");
  const Dataset large = load(900, R"("id": "key")");
  for (const Part part : {kTrain, kValidation, kTest})
    EXPECT_TRUE(std::ranges::includes(rows_of(large, part), rows_of(small, part)));
  EXPECT_NEAR(large.test.size(), 180, 40);
}

TEST_F(Splits, FoldsTestEveryRowOnceAndNeverTrainOnIt) {
  const Dataset dataset = load(23, R"("folds": 5)");
  std::multiset<int> tested;
  for (const Fold* fold : dataset.folds()) {
    std::set<int> all = rows_of(*fold, kTest);
    tested.insert(all.begin(), all.end());
    all.merge(rows_of(*fold, kTrain));
    all.merge(rows_of(*fold, kValidation));
    EXPECT_EQ(all.size(), 23);
    EXPECT_EQ(fold->test.size() + fold->training.train.size() + fold->training.validation.size(), 23);
  }
  EXPECT_EQ(tested.size(), 23);
  EXPECT_EQ(std::set(tested.begin(), tested.end()).size(), 23);
}

TEST_F(Splits, KeysThatConflictAreRefused) {
  for (const char* keys :
       {R"("folds": 3, "order": "time")", R"("id": "key", "order": "time")", R"("split": "key", "group": "train")"})
    EXPECT_THAT(refusal_of([&] { load(30, keys); }), HasSubstr("does not go with"));
}

TEST(GroupedSplit, FillsEveryPartAndKeepsGroupsWhole) {
  expect_property([](std::uint32_t seed) {
    const int count = *rc::gen::inRange(3, 30);
    std::vector<int> groups = *rc::gen::container<std::vector<int>>(rc::gen::inRange(0, count));
    for (int group = 0; group < count; ++group) groups.push_back(group);
    const auto labels = *rc::gen::container<std::vector<int>>(groups.size(), rc::gen::inRange(0, 3));
    const std::vector<Part> parts = grouped_split(labels, groups, {6, 2, 2}, seed);
    RC_ASSERT(std::set(parts.begin(), parts.end()).size() == std::size_t{3});
    for (std::size_t row = 0; row < groups.size(); ++row)
      RC_ASSERT(parts[row] == parts[groups.size() - count + groups[row]]);
  });
}

TEST(GroupedSplit, TheSeedMattersWhereNoTwoGroupsAreOfOneSize) {
  std::vector<int> groups;
  for (int group = 0; group < 12; ++group) groups.insert(groups.end(), 20 + 3 * group, group);
  const std::vector<int> labels(groups.size());
  std::set<std::vector<Part>> splits;
  for (std::uint32_t seed = 0; seed < 5; ++seed) splits.insert(grouped_split(labels, groups, {6, 2, 2}, seed));
  EXPECT_EQ(splits.size(), 5);
}

std::vector<double> times_in(const std::string& cells) {
  Table table({"time\tlabel\n" + cells, "t"}, "label", "");
  table.read_all();
  return read_times(table, 0, {});
}

TEST(Times, AreReadAsPeopleWriteThemUnlessThatIsAmbiguous) {
  for (const char* time :
       {"2024-03-31 15:04:05", "2024/3/31 15:04:05.0", "31.03.2024 15:04:05", "3/31/2024 3:04:05 PM",
        "2024-03-31T17:04:05+02:00", "2024-03-31T15:04:05Z", "2024年3月31日 15:04:05", "2024/3/31 下午 3:04:05",
        "2024年3月31日 15时04分05秒", "31-Mar-2024 15:04:05", "March 31, 2024 3:04:05 pm"})
    EXPECT_THAT(times_in(fmt::format("{}\ta", time)), ElementsAre(1711897445)) << time;
  EXPECT_THAT(times_in("1,5\ta\n-2\ta"), ElementsAre(1.5, -2));
  EXPECT_THAT(refusal_of([] { times_in("01/02/2024\ta\n02/01/2024\ta"); }), HasSubstr("the day or the month first"));
  EXPECT_THAT(refusal_of([] { times_in("2024-02-28\ta\n2024-02-30\ta"); }), HasSubstr("line 3"));
}

TEST_F(Splits, TheDescriptionCountsRowsUnknownWordsAndRepeats) {
  write("t.csv", "text,label,split\npump leak,a,train\naxle hot,b,train\nPump  leak!,a,test\naxle 轴承 noisy,b,test\n");
  const Json data = describe(load_dataset(parse_data_block({Json{{"path", "t.csv"}}, "data"}, folder)));
  EXPECT_EQ(data.at("repeated_test_rows"), 1);
  EXPECT_EQ(data.at("test_words"), (Json{{"all", 5}, {"unknown", 2}}));
  EXPECT_THAT(class_table(data)[2], ElementsAre("b", "1", "0", "1"));
}

TEST_F(Splits, LinesComeWholeAcrossTheBlocksOfAFile) {
  for (const std::size_t length : {65533, 65534, 65535, 65536}) {
    Lines lines(write("t.txt", std::string(length, 'x') + "\r\n轴承\r\rlast"), {});
    lines.let_go();
    std::vector<std::string> read;
    while (const auto line = lines.next()) read.emplace_back(*line);
    EXPECT_THAT(read, ElementsAre(std::string(length, 'x'), "轴承", "", "last"));
  }
}

}  // namespace
}  // namespace faultsweep
