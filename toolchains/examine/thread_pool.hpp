#pragma once
#include <functional>

#include "toolchains/examine/warm_tools.hpp"

namespace convfuzz {

/// Threads that each have WarmTools of their own. They last as long as this object, since a worker dies with the thread
/// that started it.
class ThreadPool {
 public:
  explicit ThreadPool(int size);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  size_t size() const { return size_; }
  /// Calls `task(index, tools)` for each index below `count`, and passes on the first exception.
  void for_each(size_t count, const std::function<void(size_t, WarmTools&)>& task);
  /// The tools of the calling thread, which is one of the pool.
  WarmTools& tools() { return tools_; }

 private:
  struct Helpers;
  size_t size_;
  WarmTools tools_;
  std::unique_ptr<Helpers> helpers_;
};

}  // namespace convfuzz
