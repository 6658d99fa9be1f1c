#pragma once

// Other Python threads run while a rank waits. One of them may collect garbage meanwhile.

#include <pybind11/pybind11.h>

#include <memory>
#include <utility>
#include <vector>

namespace herald::bindings::python {

/// Counts a thread that is inside herald without the GIL. The GIL guards the count.
class waiting_thread {
 public:
  waiting_thread() { ++count; }
  waiting_thread(const waiting_thread&) = delete;
  waiting_thread& operator=(const waiting_thread&) = delete;
  ~waiting_thread() {
    if (--count == 0) postponed().clear();
  }

  /// Destroys an object that shares state with its communicator, once no thread can be using that.
  /// The object must not hold any of Python's.
  template <class T>
  static void destroy_when_none(T object) {
    if (count > 0) postponed().push_back(std::make_shared<T>(std::move(object)));
  }

 private:
  static std::vector<std::shared_ptr<void>>& postponed() {
    static std::vector<std::shared_ptr<void>> objects;
    return objects;
  }

  static inline int count = 0;
};

template <class Wait>
decltype(auto) without_gil(Wait wait) {
  const waiting_thread counted;
  const pybind11::gil_scoped_release released;
  return wait();
}

}  // namespace herald::bindings::python
