// Labels one row with a saved model, and calls each kernel:
//   predict_example results/demo_logs/best.model "BTM antenna timeout"
//   predict_example results/demo_bearings/best.model 14 280 55 55 45 45 50 600000 0 14
#include <faultsweep/faultsweep.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: predict_example MODEL STATEMENT|VALUE...");
  faultsweep::Model model(argv[1]);
  const std::vector<std::string> words(argv + 2, argv + argc);
  std::vector<double> values;
  for (std::size_t i = 0; i < words.size() && !model.features().empty(); ++i) values.push_back(std::stod(words[i]));
  for (const auto& [label, score] : values.empty() ? model.predict(words) : model.predict(values))
    std::cout << label << ' ' << score << '\n';

  const std::vector<float> squashed = faultsweep::squash(std::vector<float>{3, 4}, 2);
  std::cout << "squash " << squashed[0] << ' ' << squashed[1] << '\n';

  // One capsule votes 2 for the first class and 1 for the second.
  const std::vector<float> routed =
      faultsweep::route(std::vector<float>{1}, std::vector<float>{2, 1},
                        {.positions = 1, .types = 1, .capsule_dim = 1, .classes = 2, .class_dim = 1}, 2);
  std::cout << "route " << routed[0] << ' ' << routed[1] << '\n';

  // Two candidates of two nodes. Only the first looks at the one feature, and so costs less.
  const std::vector<double> costs = faultsweep::score_candidates(
      std::vector<double>{-1, -1, 1, 1}, std::vector{0, 0, 1, 1}, std::vector<double>{1, 0, 0, 1, 0, 0, 0, 1}, 2);
  std::cout << std::fixed << "costs " << costs[0] << ' ' << costs[1] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
