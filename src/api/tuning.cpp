#include <herald/algorithm.hpp>
#include <herald/error.hpp>
#include <herald/tuning.hpp>

#include <charconv>
#include <sstream>

namespace herald {
namespace {

constexpr int format = 1;

// The words of a text's lines, without comments and blank lines.
class line_reader {
 public:
  explicit line_reader(std::string_view text) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    lines_.str(std::string{text});
  }

  /// Empty at the end of the text.
  const std::vector<std::string>& next() {
    words_.clear();
    for (std::string line; words_.empty() && std::getline(lines_, line); ++number_) {
      std::istringstream words{line.substr(0, line.find('#'))};
      for (std::string word; words >> word;) words_.push_back(word);
    }
    return words_;
  }

  [[noreturn]] void reject(const std::string& cause) const {
    throw error{words_.empty() ? "the text ends early: " + cause
                               : "line " + std::to_string(number_) + ": " + cause};
  }

  template <class Number>
  Number number(std::size_t index) const {
    const std::string& word = words_[index];
    Number value = 0;
    const auto [stop, status] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (status != std::errc{} || stop != word.data() + word.size()) reject('"' + word + "\" is not a count");
    return value;
  }

  int setting(const std::string& name) {
    if (next().size() != 2 || words_[0] != name || number<int>(1) < 1)
      reject("expected \"" + name + " NUMBER\"");
    return number<int>(1);
  }

 private:
  std::istringstream lines_;
  std::vector<std::string> words_;
  int number_ = 0;
};

std::string checked_algorithm(const std::string& text) {
  const std::string name = parse_algorithm(text).name;
  if (!tuning::may_choose(name)) throw error{"a rule cannot choose " + name};
  return text;
}

}  // namespace

tuning parse_tuning(std::string_view text) {
  line_reader lines{text};
  if (const int found = lines.setting("herald-tuning"); found != format) {
    lines.reject("format " + std::to_string(found) + " is newer than this herald, which reads " +
                 std::to_string(format));
  }
  tuning measured;
  measured.ranks = lines.setting("ranks");
  measured.nodes = lines.setting("nodes");
  for (;;) {
    const std::vector<std::string>& words = lines.next();
    if (words.size() == 1 && words[0] == "end") break;
    if (words.size() != 5 || words[0] != "rule") {
      lines.reject(R"(expected "rule RECEIVERS BYTES ALGORITHM INLINE_BYTES" or "end")");
    }
    tuning::rule rule{
        lines.number<std::size_t>(1), lines.number<std::size_t>(2), {}, lines.number<std::size_t>(4)};
    try {
      rule.algorithm = checked_algorithm(words[3]);
    } catch (const error& cause) {
      lines.reject(cause.what());
    }
    measured.rules.push_back(std::move(rule));
  }
  if (!lines.next().empty()) lines.reject("text after \"end\"");
  return measured;
}

std::string to_string(const tuning& measured) {
  using std::to_string;
  std::string text = "herald-tuning " + to_string(format) + "\nranks " + to_string(measured.ranks) +
                     "\nnodes " + to_string(measured.nodes) +
                     "\n# rule RECEIVERS BYTES ALGORITHM INLINE_BYTES\n";
  for (const tuning::rule& rule : measured.rules) {
    text += "rule " + to_string(rule.receivers) + ' ' + to_string(rule.bytes) + ' ' + rule.algorithm + ' ' +
            to_string(rule.inline_bytes) + '\n';
  }
  return text + "end\n";
}

}  // namespace herald
