#include "toolchains/examine/thread_pool.hpp"

#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <latch>
#include <mutex>

namespace convfuzz {

struct ThreadPool::Helpers : boost::asio::thread_pool {
  using thread_pool::thread_pool;
};

ThreadPool::ThreadPool(int size) : size_(size), helpers_(size > 1 ? std::make_unique<Helpers>(size - 1) : nullptr) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::for_each(size_t count, const std::function<void(size_t, WarmTools&)>& task) {
  if (count == 0) return;
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  const auto work = [&](WarmTools& tools) {
    try {
      for (size_t index = next++; index < count; index = next++) task(index, tools);
    } catch (...) {
      next = count;
      const std::scoped_lock lock(mutex);
      if (!failure) failure = std::current_exception();
    }
  };
  const size_t helping = std::min(count, size_) - 1;
  const auto done = std::make_shared<std::latch>(helping);
  for (size_t i = 0; i < helping; ++i) {
    boost::asio::post(*helpers_, [&work, done] {
      static thread_local WarmTools tools;
      work(tools);
      done->count_down();
    });
  }
  work(tools_);
  done->wait();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace convfuzz
