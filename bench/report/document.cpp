#include "report/document.hpp"

#include <herald/error.hpp>

#include "output/escape.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace herald::bench::report {
namespace {

constexpr char label_mark = '~';  // gnuplot's own SVG has none.
constexpr int narrow_width = 440;
constexpr int wide_width = 920;

// A nameless file. Unlike a pipe, it cannot fill up while nobody reads.
class scratch {
 public:
  explicit scratch(std::string_view text = "") {
    if (!file_ || std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() ||
        std::fseek(file_.get(), 0, SEEK_SET) != 0) {
      throw error{fmt::format("cannot write a temporary file: {}", std::strerror(errno))};
    }
  }

  int descriptor() const { return fileno(file_.get()); }

  std::string text() const {
    std::string all(lseek(descriptor(), 0, SEEK_END), '\0');
    all.resize(std::max<ssize_t>(0, pread(descriptor(), all.data(), all.size(), 0)));
    return all;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

std::string run_gnuplot(std::string_view script) {
  const scratch input{script};
  const scratch output;
  const scratch complaints;
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, complaints.descriptor(), STDERR_FILENO);

  std::string program = "gnuplot";
  std::string without_start_up_files = "--default-settings";
  const std::array<char*, 3> arguments{program.data(), without_start_up_files.data(), nullptr};
  pid_t child = 0;
  const int failure = posix_spawnp(&child, program.c_str(), &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (failure != 0) {
    throw error{fmt::format("cannot start gnuplot, which draws the charts (Debian package gnuplot-nox): {}",
                            std::strerror(failure))};
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) throw error{"gnuplot failed: " + complaints.text()};
  return output.text();
}

// Removes the next drawing from gnuplot's output, and returns it without its XML prologue.
std::string_view take_drawing(std::string_view& output) {
  constexpr std::string_view closing = "</svg>";
  const std::size_t begin = output.find("<svg");
  const std::size_t end = output.find(closing, begin);
  if (end == std::string_view::npos) throw error{"gnuplot drew fewer charts than it was given"};
  const std::string_view svg = output.substr(begin, end + closing.size() - begin);
  output.remove_prefix(end);
  return svg;
}

// gnuplot gives the drawing and each curve a title that means nothing to a reader.
std::string with_tooltips(std::string_view svg, const std::vector<std::string>& tooltips) {
  std::string text;
  for (const std::string& tooltip : tooltips) {
    const std::size_t begin = svg.find("<title>");
    if (begin == std::string_view::npos) break;
    text += fmt::format("{}<title>{}", svg.substr(0, begin), markup_text(tooltip));
    svg = svg.substr(svg.find("</title>", begin));
  }
  return text += svg;
}

}  // namespace

void document::begin_shelf(const std::string& heading, std::size_t charts) {
  const std::size_t columns = charts % 3 == 0 ? 3 : 2;
  left_on_shelf_ = charts;
  last_stands_alone_ = charts % columns == 1;
  if (!heading.empty()) add(fmt::format("<h3>{}</h3>\n", markup_text(heading)));
  add(fmt::format("<div class=\"charts of{}\">\n", columns));
}

// A drawing scales with its text, so one that has a row to itself comes in two widths, and the style sheet
// picks.
void document::add_chart(const std::string& title, int height, const drawing& script,
                         std::vector<std::string> curve_names) {
  const bool is_last = --left_on_shelf_ == 0;
  const bool is_alone = is_last && last_stands_alone_;
  curve_names.insert(curve_names.begin(), title);
  add(fmt::format("<figure{}><figcaption>{}</figcaption>\n", is_alone ? " class=\"alone\"" : "",
                  markup_text(title)));
  add_drawing(narrow_width, height, script, curve_names);
  if (is_alone) add_drawing(wide_width, height, script, curve_names);
  add(is_last ? "</figure>\n</div>\n" : "</figure>\n");
}

void document::add_drawing(int width, int height, const drawing& script,
                           const std::vector<std::string>& tooltips) {
  tooltips_.push_back(tooltips);
  script_ += fmt::format(
      "reset\nset terminal svg size {},{} dynamic noenhanced font 'sans-serif,12' name 'chart{}'\n{}unset "
      "output\n",
      width, height, html_.size(), script(width));
  html_.emplace_back("\n");
}

std::string document::label(const std::string& text) {
  labels_.push_back(markup_text(text));
  return fmt::format("'{0}{1}{0}'", label_mark, labels_.size() - 1);
}

std::string document::with_labels(std::string_view svg) const {
  std::string text;
  for (bool is_label = false; !svg.empty(); is_label = !is_label) {
    const std::string piece{svg.substr(0, svg.find(label_mark))};
    text += is_label ? labels_.at(std::stoul(piece)) : piece;
    svg.remove_prefix(std::min(piece.size() + 1, svg.size()));
  }
  return text;
}

std::string document::finish() const {
  const std::string drawings = script_.empty() ? "" : run_gnuplot(script_);
  std::string_view rest = drawings;
  std::string page = html_.front();
  for (std::size_t i = 0; i < tooltips_.size(); ++i) {
    page += with_tooltips(with_labels(take_drawing(rest)), tooltips_[i]) + html_[i + 1];
  }
  return page;
}

}  // namespace herald::bench::report
