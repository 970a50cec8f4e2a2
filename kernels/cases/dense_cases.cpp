#include <fmt/core.h>

#include "kernels/cases/cases.h"
#include "kernels/ops/adam.h"
#include "kernels/ops/batch_norm.h"
#include "kernels/ops/column_sum.h"
#include "kernels/ops/loss.h"
#include "kernels/ops/matmul.h"
#include "kernels/ops/noise.h"

namespace faultsweep {
namespace {

/// `form` is two letters, n or t, for whether a and b are transposed, and then + to accumulate.
OpCase matmul(Use use, const std::string& form, Index batch, Index rows, Index columns, Index depth) {
  return {"matmul", fmt::format("{}/batch:{}/{}x{}x{}", form, batch, rows, columns, depth), use, [=](Stage& stage) {
    const auto operand = [&](const std::string& name, bool transpose, Index height, Index width) {
      stage.setting(name + "_transposed", transpose ? 1 : 0);
      return transpose ? transposed(stage.random(name, 1, batch, width, height))
                       : Matrices<const float>(stage.random(name, 1, batch, height, width));
    };
    const bool accumulate = form.ends_with('+');
    const Matmul op{operand("a", form[0] == 't', rows, depth), operand("b", form[1] == 't', depth, columns),
                    accumulate ? stage.watch("product", stage.random("before", 1, batch, rows, columns))
                               : stage.output("product", batch, rows, columns),
                    accumulate};
    return Work{.forward = [&stage, op] { stage.device.run(op); },
                .items = batch * rows,
                .flops = 2 * batch * rows * columns * depth,
                .bytes = 4 * (op.a.size() + op.b.size() + op.product.size())};
  }};
}

std::string table_size(Index rows, Index columns) { return fmt::format("rows:{}/columns:{}", rows, columns); }

OpCase column_sum(Use use, Index rows, Index columns) {
  return {"column_sum", table_size(rows, columns), use, [=](Stage& stage) {
    const ColumnSum op{stage.random("values", 1, rows, columns), stage.output("sums", columns)};
    return Work{.forward = [&stage, op] { stage.device.run(op); }, .items = rows, .bytes = 4 * rows * columns};
  }};
}

OpCase fill_uniform(Use use, Index rows, Index columns) {
  return {"fill_uniform", table_size(rows, columns), use, [=](Stage& stage) {
    const FillUniform op{stage.output("values", rows, columns), 0.25F, {7, Purpose::kWeights}, 3};
    return Work{
        .forward = [&stage, op] { stage.device.run(op); }, .items = rows * columns, .bytes = 4 * rows * columns};
  }};
}

OpCase dropout(Use use, Index rows, Index columns) {
  return {"dropout", table_size(rows, columns), use, [=](Stage& stage) {
    const Dropout op{stage.watch("y", stage.random("x", 1, rows, columns)),
                     0.25F,
                     {7, Purpose::kDropout},
                     stage.input<int>("step", {5})};
    Dropout back = op;
    back.values = stage.watch("d_x", stage.random("d_y", 1, rows, columns));
    return Work{.forward = [&stage, op] { stage.device.run(op); }, .backward = [&stage, back] {
      stage.device.run(back);
    }, .items = rows, .bytes = 16 * rows * columns};
  }};
}

OpCase batch_norm(Use use, Index live, Index columns) {
  return {"batch_norm", table_size(live, columns), use, [=](Stage& stage) {
    const Index rows = live + 2;
    const BatchMoments moments{stage.live_rows("x", 1, live, rows, columns),
                               stage.input<int>("live", {static_cast<int>(live)}),
                               stage.spare(columns),
                               stage.spare(columns),
                               stage.watch("running_mean", stage.random("old_mean", 1, columns)),
                               stage.watch("running_variance", stage.random("old_variance", 1, columns))};
    const Normaliser norm{moments.mean, moments.variance, stage.random("gain", 2, columns),
                          stage.random("bias", 1, columns)};
    const NormRelu op{moments.x, moments.live, norm, stage.output("y", rows, columns)};
    const NormReluBackward back{op.x,
                                op.live,
                                norm,
                                stage.watch("d_x", stage.random("d_y", 1, rows, columns)),
                                stage.output("d_gain", columns),
                                stage.output("d_bias", columns)};
    return Work{.forward = [&stage, moments, op] {
      stage.device.run(moments);
      stage.device.run(op);
    }, .backward = [&stage, back] { stage.device.run(back); }, .items = live, .bytes = 20 * live * columns};
  }};
}

OpCase loss(Use use, LossKind kind, float gamma, Index live, Index classes) {
  constexpr std::array kNames = {"one_vs_rest", "normalised", "margin", "cross_entropy"};
  return {"loss", fmt::format("{}/gamma:{}/{}", kNames[static_cast<int>(kind)], gamma, table_size(live, classes)), use,
          [=](Stage& stage) {
    const Index rows = live + 2;
    std::vector<float> scores = stage.draw<float>(rows * classes, 0.49);
    for (float& score : scores) score += 0.5F;
    std::vector<int> labels(rows);
    for (int& label : labels) label = static_cast<int>(stage.stream.below(classes));
    stage.setting("kind", static_cast<int>(kind));
    stage.setting("gamma", gamma);
    stage.input("d_losses", std::vector<float>(rows, 1 / static_cast<float>(live)));
    const Loss op{{kind, gamma},
                  stage.input("scores", scores, rows, classes),
                  stage.input("labels", labels),
                  stage.input<int>("live", {static_cast<int>(live)}),
                  stage.random("class_weights", 1, classes),
                  stage.watch("losses", stage.random("before", 1, rows)),
                  stage.output("d_scores", rows, classes)};
    return Work{.forward = [&stage, op] { stage.device.run(op); }, .items = live, .bytes = 8 * live * classes};
  }};
}

/// With `every` above 1, only every so many rows have a gradient.
OpCase adam(Use use, Index rows, Index columns, int every) {
  return {"adam", fmt::format("{}/every:{}", table_size(rows, columns), every), use, [=](Stage& stage) {
    std::vector<int> listed;
    for (int row = every - 1; row < rows; row += every) listed.push_back(row);
    if (every > 1) listed.push_back(kSpareWord);
    std::vector<float> squares = stage.draw<float>(rows * columns, 1);
    for (float& square : squares) square = square * square + 0.01F;
    const Indices listed_rows = stage.input("rows", listed);
    const Adam op{stage.watch("values", stage.random("old_values", 1, rows, columns)),
                  stage.random("gradients", 1, listed.size(), columns),
                  stage.watch("first", stage.random("old_first", 1, rows, columns)),
                  stage.watch("second", stage.input("old_second", squares, rows, columns)),
                  0.125F,
                  stage.input<int>("step", {3}),
                  every > 1 ? listed_rows : Indices()};
    return Work{.forward = [&stage, op] {
      stage.device.run(op);
    }, .items = rows * columns, .bytes = 24 * rows * columns + 4 * op.gradients.size()};
  }};
}

}  // namespace

void add_dense_cases(std::vector<OpCase>& cases) {
  using enum Use;
  using enum LossKind;
  for (const char* form : {"nn", "nt", "tn", "tt", "nn+", "tn+"}) cases.push_back(matmul(kCheck, form, 3, 7, 19, 5));
  cases.insert(cases.end(), {matmul(kCheck, "nn", 1, 1, 1, 1),
                             matmul(kStartUp, "nn", 1, 301, 333, 210),
                             matmul(kCheck, "nt+", 1, 53, 41, 9001),
                             column_sum(kCheck, 1, 1),
                             column_sum(kStartUp, 211, 37),
                             fill_uniform(kStartUp, 5, 131),
                             dropout(kStartUp, 19, 13),
                             batch_norm(kCheck, 1, 3),
                             batch_norm(kStartUp, 139, 37),
                             loss(kCheck, kOneVsRest, 0, 5, 2),
                             loss(kStartUp, kOneVsRest, 0.5F, 9, 100),
                             loss(kCheck, kNormalised, 3, 9, 7),
                             loss(kCheck, kMargin, 0, 9, 7),
                             loss(kCheck, kCrossEntropy, 0, 9, 7),
                             adam(kCheck, 3, 531, 1),
                             adam(kStartUp, 23, 19, 3),

                             matmul(kBench, "nn", 1, 750, 7400, 300),
                             matmul(kBench, "tn", 1, 300, 7400, 750),
                             matmul(kBench, "nt", 1, 750, 300, 7400),
                             matmul(kBench, "nn", 21, 64, 384, 16),
                             column_sum(kBench, 2048, 360),
                             fill_uniform(kBench, 300, 7400),
                             dropout(kBench, 750, 300),
                             batch_norm(kBench, 2048, 900),
                             loss(kBench, kOneVsRest, 3, 64, 21),
                             adam(kBench, 300, 7400, 1),
                             adam(kBench, 7000, 300, 10)});
}

}  // namespace faultsweep
