#include <nlohmann/json.hpp>

#include "harness/data/classes.h"
#include "harness/data/csv.h"
#include "harness/sweep/data_block.h"
#include "tests/support/property.h"
#include "tests/support/workspace.h"

namespace faultsweep {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Tables : public InWorkspace {
 protected:
  /// `keys` are more of the data block, each after a comma.
  Dataset load(std::string_view csv, const std::string& keys = "") const {
    write("table.csv", csv);
    return load_dataset(parse_data_block({Json::parse(R"({"path": "table.csv")" + keys + "}"), "data"}, folder));
  }
  std::string refusal(std::string_view csv, const std::string& keys = "") const {
    return refusal_of([&] { load(csv, keys); });
  }
};

constexpr const char* kClean = "heat,load,label,split\n1.5,1200,ok,train\n-2,0.25,hot,train\n3,4,ok,test\n";

TEST_F(Tables, ACleanTableIsReadAsItIs) {
  const Dataset dataset = load(kClean);
  EXPECT_THAT(dataset.training.feature_names, ElementsAre("heat", "load"));
  EXPECT_THAT(dataset.training.class_names, ElementsAre("hot", "ok"));
  EXPECT_THAT(dataset.training.train.features, ElementsAre(1.5, 1200, -2, 0.25));
  EXPECT_THAT(dataset.training.train.labels, ElementsAre(1, 0));
  EXPECT_THAT(dataset.test.features, ElementsAre(3, 4));
}

TEST_F(Tables, OtherWaysOfSavingItGiveTheSameRows) {
  const std::string clean = load(kClean).hash;
  for (const char* csv : {
           "\uFEFFheat,load,label,split\r\n1.5,1200,ok,train\r\n-2,0.25,hot,train\r\n3,4,ok,test",
           "heat,load,label,split\r1.5,1200,ok,train\r-2,0.25,hot,train\r3,4,ok,test\r",
           "heat;load;label;split\n1,5;1.200;ok;train\n-2;0,25;hot;train\n3;4;ok;test\n",
           "Export of \"A\",  \"B\" units\n\"Pump\" "
           "line\nheat;load;label;split\n1,5;1\u00A0200;ok;train\nHEAT;Load;Label;split\n-2;0,25;hot;train\n3;4;ok;"
           "test\n",
           "heat\tload\tlabel\tsplit\n1.5\t1200\tok\ttrain\n-2\t.25\thot\ttrain\n3\t4\tok\ttest\n",
           "Label;Rig 3;;\nDate;May;;\n;;;\nheat;load;label;split\n1,5;1200;ok;train\n-2;0,25;hot;train\n3;4;ok;test\n",
           "\"Columns are\nheat, label, and "
           "load\",,,\nheat,load,label,split\n1.5,1200,ok,train\n-2,0.25,hot,train\n3,4,ok,test\n",
           "Label,,,\nheat,load,label,split\n1.5,1200,ok,train\n-2,0.25,hot,train\n3,4,ok,test\n",
           "Axle report, "
           "May\n,,,\n\nheat,load,label,split,,\n1.5,1200,ok,train,,\n,,,,,\n-2,0.25,hot,train,,\n3,4,ok,test,,\n\n",
           " heat , load , Label , SPLIT\n +1.5 ,1.2E3, ok\u00A0, Train\n−2,0.25,\" hot \",TRAINING\n3,4,ok,Test\n",
           "\"heat\",\"load\",\"label\",\"split\"\n\"1.5\",\"1,200\",\"ok\",\"train\"\n-2,0.25,hot,train\nheat,load,"
           "label,split\n3,4,ok,test\n",
       }) {
    EXPECT_EQ(load(csv).hash, clean) << csv;
  }
}

TEST_F(Tables, QuotesLineBreaksAndNaAreReadAsTyped) {
  const Dataset dataset =
      load("\uFEFFtext,label,split\nbolt 5\" worn,NA,train\n\"two\r\n\nlines, \"\"quoted\"\"\",b,train\nx,b,test\n");
  EXPECT_THAT(dataset.training.train.texts, ElementsAre("bolt 5\" worn", "two\n\nlines, \"quoted\""));
  EXPECT_THAT(dataset.training.class_names, ElementsAre("NA", "b"));
}

TEST_F(Tables, AQuoteNeverClosedIsRefusedWithItsLine) {
  const auto names_line_3 = AllOf(HasSubstr("line 3"), HasSubstr("never closed"));
  EXPECT_THAT(refusal("text,label\na,x\n\"open,y\nb,x\n"), names_line_3);
  EXPECT_THAT(refusal("text,label\na,x\n\"open,y\n\"b, c\",x\nd,y\n"), names_line_3);
}

TEST_F(Tables, OtherEncodingsAreReadOnlyWhenNamed) {
  const std::string latin = "text,label,split\na,x,train\ncaf\xE9,y,train\nb,x,test\n";
  EXPECT_THAT(refusal(latin), AllOf(HasSubstr("line 3"), HasSubstr("data.encoding")));
  EXPECT_THAT(load(latin, R"(, "encoding": "windows-1252")").training.train.texts, ElementsAre("a", "café"));
  EXPECT_THAT(refusal("\uFEFFid,text,label\n", R"(, "encoding": "windows-1252")"), HasSubstr("the mark of UTF-8"));
  std::string wide;
  for (const char letter : std::string_view(kClean)) wide += {letter, '\0'};
  EXPECT_THAT(refusal(wide), HasSubstr("UTF-16"));
  EXPECT_EQ(load("\xFF\xFE" + wide, R"(, "encoding": "UTF-16")").hash, load(kClean).hash);
}

TEST_F(Tables, AnAmbiguousCommaNeedsTheDecimalMark) {
  const char* csv = "x;label;split\n1,200;a;train\n3;b;train\n4;a;test\n";
  EXPECT_THAT(refusal(csv), AllOf(HasSubstr("line 2"), HasSubstr("data.decimal")));
  EXPECT_THAT(load(csv, R"(, "decimal": ",")").training.train.features, ElementsAre(1.2, 3));
  EXPECT_THAT(load(csv, R"(, "decimal": ".")").training.train.features, ElementsAre(1200, 3));
}

TEST_F(Tables, EachFaultIsNamedWithItsPlace) {
  for (const auto& [csv, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "is empty"},
           {"x,label\n", "no rows"},
           {"x,lable\n1,a\n", R"(no column "label" (data.label); the nearest is "lable")"},
           {"x,label\n1,a\nhot,b\n", R"(line 3, column "x": "hot" is not a number)"},
           {"x,label\n1,a\nNaN,b\n", R"("NaN" is not a number)"},
           {"x,label\n1,a\n1e999,b\n", R"("1e999" is not a number)"},
           {"x,label\n1,a\n--2,b\n", R"("--2" is not a number)"},
           {"x,label\n1,a\n,b\n", R"(line 3, column "x": the cell is empty)"},
           {"x;label\n1.5;a\n2,5;b\n", "another decimal mark"},
           {"x,label\n1,a\n2,a\n", R"(a single class, "a")"},
           {"x,label,split\n1,a,train\n2,b,test\n", "training rows hold a single class"},
           {"x,label,split\n1,a,train\n2,b,train\n", "no test rows"},
           {"x,label\n1,a\n2,\n", "line 3, column \"label\": the label is empty"},
           {"x,label\n1,Hot box\n2,hot  box\n", "is another spelling of \"Hot box\" on line 2"},
           {"x,label\n1,1\n2,1.0\n", "another spelling"},
           {"x,label\n1,hot box\n2,hotbox\n", "another spelling"},
           {"x;label\n2.400;a\n717;b\n", "the point in \"2.400\" may mark"},
           {"x\tlabel\n2.400\ta\n717\tb\n", "the point in \"2.400\" may mark"},
           {"x;label\n1;1\n2;1,0\n", "another spelling"},
           {"x;label\n1;0.5\n2;0,5\n", "another spelling"},
           {"Label;Rig 3\n\nx;label\n1;a\n2;b\n", "lines 1 and 3 both hold \"Label\""},
           {"x,label,\n1,a,\n2,b,checked\n", "line 3: \"checked\" is under a column that has no name"},
           {"x,label\n1,a\nlabel,x\nb,2\n", "in another order"},
           {"Unnamed: 0,x,label\n5,1,a\n3,2,b\n", "numbers the rows"},
           {"text\tlabel\n\"ATP\" failed\ta\nfoo\tb\nbar 5\"\ta\n", "line 2: a cell has text after its closing quote"},
           {"x,label\n1,a\n2,5,b\n", "line 3: the row has 3 cells"},
           {"x,y,label\n1,2,a\n2,b\n", "line 3: the row has 2 cells"},
           {"x,X,label\n1,2,a\n2,3,b\n", "columns 1 and 2 are both named"},
           {",x,label\n0,1,a\n1,2,b\n", "column 1 has no name"},
           {"x,label,split\n1,a,train\n2,b,tset\n", "\"tset\" is not train, validation or test"},
           {"label\na\nb\n", "neither a text column nor any feature"},
       }) {
    EXPECT_THAT(refusal(csv), HasSubstr(message));
  }
  EXPECT_THAT(refusal(kClean, R"(, "features": ["heat", "label"])"), HasSubstr("cannot be a feature"));
  EXPECT_THAT(refusal(kClean, R"(, "ignore": ["laod"])"), HasSubstr(R"((data.ignore); the nearest is "load")"));
  EXPECT_THAT(refusal(kClean, R"(, "normal": "fine")"), HasSubstr("no class \"fine\""));
  EXPECT_THAT(refusal("text,label\n" + std::string(kLongestRow, 'x')), HasSubstr("over the limit"));
  EXPECT_THAT(refusal(std::string(kMostColumns, ',') + "label\n"), HasSubstr("over the limit"));
}

TEST_F(Tables, ColumnsAndTheNormalClassCanBeChosen) {
  EXPECT_THAT(load(kClean, R"(, "ignore": ["heat"])").training.feature_names, ElementsAre("load"));
  EXPECT_THAT(load(kClean, R"(, "features": ["load", "heat"])").training.feature_names, ElementsAre("load", "heat"));
  EXPECT_THAT(load(kClean, R"(, "split": [2, 0, 1])").training.feature_names, ElementsAre("heat", "load"));
  const char* csv = "x,label,split\n1,0,train\n2,1,train\n3,1,train\n4,0,test\n5,0,test\n";
  EXPECT_EQ(load(csv).training.normal, 1);
  EXPECT_EQ(load(csv, R"(, "normal": 0.0)").training.normal, 0);
  EXPECT_EQ(load(csv, R"(, "ignore": "split")").training.train.size(), 3);
  EXPECT_EQ(load(csv, R"(, "ignore": "split")").test.size(), 1);
}

TEST_F(Tables, WhatCouldMisleadIsRefusedOrNamed) {
  EXPECT_THAT(load(kClean).notes, ElementsAre(HasSubstr("the normal class is a guess"),
                                              R"(the test rows have no "hot")", HasSubstr("under 5 training rows")));
  std::string rows;
  for (int row = 0; row < 30; ++row) rows += fmt::format("{},{},{}\n", row, row % 4, row < 20 ? "a" : "b");
  EXPECT_THAT(refusal("ID,x,label\n" + rows), HasSubstr("numbers the rows"));
  EXPECT_THAT(load("ID,x,label\n" + rows, R"(, "features": ["ID"])").notes, ElementsAre());
  EXPECT_THAT(load("cycle,x,label\n" + rows).notes, ElementsAre(HasSubstr("counts the rows")));
  EXPECT_THAT(refusal("ID,x,label\n" + rows + "77,1,b\n"), HasSubstr("numbers the rows"));
}

TEST_F(Tables, RowNumbersAreFoundInAnyOrder) {
  for (const int step : {1, 30, 7}) {  // Rising, falling and shuffled.
    std::string rows;
    for (int row = 1; row <= 30; ++row)
      rows += fmt::format("{},{},{}\n", row * step % 31, row % 4, row < 20 ? "a" : "b");
    for (const char* name : {"id", "Nr.", "#", "record_id", "序号"})
      EXPECT_THAT(refusal(fmt::format("{},x,label\n{}", name, rows)), HasSubstr("numbers the rows")) << name << step;
    EXPECT_EQ(refusal("wear index,x,label\n" + rows), "accepted");
    EXPECT_THAT(load("cycle,unit_id,label\n" + rows).notes, ElementsAre(HasSubstr("\"cycle\" counts the rows")));
  }
}

TEST_F(Tables, CodesThatAreOneNumberAreTwoClasses) {
  const Dataset dataset = load("x,label,split\n1,1.1,train\n2,1.10,train\n3,1.10,test\n");
  EXPECT_THAT(dataset.training.class_names, ElementsAre("1.1", "1.10"));
  EXPECT_THAT(dataset.notes, testing::Contains(HasSubstr("are two classes")));
  const std::vector<std::string> classes = {"0.50", "1", "1.1"};
  EXPECT_EQ(class_named(classes, "0,5"), 0);
  EXPECT_EQ(class_named(classes, "1,0"), 1);
  EXPECT_EQ(class_named(classes, "1,000"), 3);
  EXPECT_THAT(refusal_of([&] { class_named(classes, "1.10"); }), HasSubstr("the same number"));
}

TEST_F(Tables, AnAccentIsTheSameHoweverItIsEncoded) {
  const Dataset dataset = load("x,label,split\n1,us\u00E9,train\n2,use\u0301,train\n3,ok,train\n4,ok,test\n");
  EXPECT_THAT(dataset.training.class_names, ElementsAre("ok", "usé"));
  EXPECT_THAT(dataset.training.train.labels, ElementsAre(1, 1, 0));
}

TEST_F(Tables, AClassMayHaveTheNameOfItsColumn) {
  EXPECT_THAT(load("label,text\nham,a\nlabel,b\nham,c\nlabel,d\nham,e\n").training.class_names,
              ElementsAre("ham", "label"));
}

TEST_F(Tables, AHeaderMayHoldALineBreakAndFollowManyBlankRows) {
  std::string blanks;
  for (int row = 0; row < 100; ++row) blanks += ";;\n";
  EXPECT_THAT(load(blanks + "\"heat\n(C)\";label;split\n1;a;train\n2;b;train\n3;a;test\n").training.feature_names,
              ElementsAre("heat\n(C)"));
}

TEST(Csv, AnyCellsComeBackAsTheyWereWritten) {
  expect_property([] {
    const auto inside = rc::gen::container<std::string>(rc::gen::elementOf(std::string("a \",;\n\t")));
    const auto rows = *rc::gen::container<std::vector<std::string>>(
        rc::gen::map(inside, [](const std::string& text) { return "<" + text + ">"; }));
    std::string csv;
    for (const std::string& cell : rows) csv += csv_cell(cell) + ",end\n";
    std::vector<std::string> read;
    Lines lines(csv, "");
    CsvReader reader(lines, ',');
    for (auto cells = reader.next(); cells.size() == 2; cells = reader.next()) read.emplace_back(cells[0]);
    RC_ASSERT(read == rows);
  });
}

TEST(Csv, AFormulaIsWrittenAsText) {
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("-1+1"), "'-1+1");
  EXPECT_EQ(csv_cell("-1"), "-1");
  EXPECT_EQ(csv_cell("-0,5"), "\"-0,5\"");
}

TEST(Split, KeepsTheRatiosInEveryClassAndTrainsOnAll) {
  expect_property([](std::uint32_t seed) {
    const auto sizes = *rc::gen::container<std::vector<int>>(rc::gen::inRange(5, 60));
    std::vector<int> labels = {999};  // A class of one row.
    for (int label = 0; label < std::ssize(sizes); ++label) labels.insert(labels.end(), sizes[label], label);
    const Ratios ratios = {6, 2, 2};
    const std::vector<Part> parts = stratified_split(labels, ratios, seed);
    RC_ASSERT(parts[0] == kTrain);
    std::vector<Ratios> counts(1000, Ratios(kParts));
    for (std::size_t row = 0; row < labels.size(); ++row) ++counts[labels[row]][parts[row]];
    for (int label = 0; label < std::ssize(sizes); ++label) {
      for (int part = 0; part < kParts; ++part)
        RC_ASSERT(std::abs(counts[label][part] - sizes[label] * ratios[part] / 10) < 2);
    }
  });
}

TEST(Split, RowCountsGivenAsRatiosAreMetAndTheSeedMatters) {
  std::vector<int> labels(2310);
  for (int row = 0; row < 2310; ++row) labels[row] = row % 7;
  const std::vector<Part> parts = stratified_split(labels, {1500, 0, 810}, 0);
  EXPECT_EQ(std::ranges::count(parts, kTrain), 1500);
  EXPECT_EQ(std::ranges::count(parts, kTest), 810);
  EXPECT_NE(parts, stratified_split(labels, {1500, 0, 810}, 1));
}

TEST(Synthetic, TablesHaveThePapersShapes) {
  DataSpec spec;
  spec.synthetic = "logs";
  const Dataset logs = load_dataset(spec);
  EXPECT_EQ(logs.training.train.size() + logs.training.validation.size() + logs.test.size(), 3152);
  EXPECT_EQ(logs.training.classes(), 21);
  EXPECT_EQ(logs.training.class_names[logs.training.normal], "N");
  spec.synthetic = "bearings";
  const Dataset bearings = load_dataset(spec);
  EXPECT_EQ(bearings.training.feature_names.size(), 10);
  EXPECT_THAT(class_sizes(bearings.training.train.labels, 2), ElementsAre(46, 138));
  EXPECT_EQ(bearings.training.validation.size(), 46);
  EXPECT_EQ(bearings.test.size(), 230);
}

}  // namespace
}  // namespace faultsweep
