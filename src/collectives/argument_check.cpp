#include "collectives/argument_check.hpp"

namespace herald::collectives {

void argument_check::blame(const std::string& cause) {
  if (fault_.empty()) fault_ = cause;
}

void argument_check::blame_root(int root) {
  blame("root " + std::to_string(root) + " is out of range on " + std::to_string(notifier_.size()) +
        " ranks");
}

void argument_check::blame_length(const char* name, std::size_t bytes, std::size_t needed) {
  blame(std::string{name} + " has length " + std::to_string(bytes / element_size_) + ", but needs length " +
        std::to_string(needed / element_size_));
}

}  // namespace herald::collectives
