#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace herald::bench::report {

/// HTML with charts in it, which one run of gnuplot draws as inline SVG.
///
/// gnuplot can run commands from within a string, so no name ever enters a script. A script holds a `label`
/// instead, and the escaped name takes its place in the finished drawing.
class document {
 public:
  void add(std::string_view html) { html_.back() += html; }

  /// The next `charts` charts fill whole rows below the heading, which may be empty.
  void begin_shelf(const std::string& heading, std::size_t charts);

  /// Writes the script for a drawing of that width in pixels.
  using drawing = std::function<std::string(int width)>;

  /// The script ends with one plot command and its data. Its nth curve gets an id that ends in "_plot_n",
  /// and the nth of `curve_names` as its tooltip.
  void add_chart(const std::string& title, int height, const drawing& script,
                 std::vector<std::string> curve_names = {});

  /// A quoted gnuplot string that will show `text`.
  std::string label(const std::string& text);

  /// Throws `herald::error` if gnuplot is missing or fails.
  std::string finish() const;

 private:
  void add_drawing(int width, int height, const drawing& script, const std::vector<std::string>& tooltips);
  std::string with_labels(std::string_view svg) const;

  std::vector<std::string> html_{1};                // A chart stands between each two.
  std::vector<std::vector<std::string>> tooltips_;  // Of each chart, then of its curves.
  std::vector<std::string> labels_;
  std::string script_;
  std::size_t left_on_shelf_ = 0;
  bool last_stands_alone_ = false;
};

}  // namespace herald::bench::report
