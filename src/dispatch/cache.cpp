#include "dispatch/cache.hpp"

#include <array>
#include <forward_list>
#include <utility>

namespace restride::detail {
namespace {

class Table {
 public:
  using Bucket = std::forward_list<Prepared>;

  Bucket& bucket_of(const Key& key) {
    return buckets_[key.hash() / (~0ULL / max_cached_plans + 1)];
  }

  /// Any entry may go: a loop over too many shapes then still finds most of them.
  void make_room() {
    if (++size_ <= max_cached_plans) return;
    do hand_ = (hand_ + 1) % buckets_.size();
    while (buckets_[hand_].empty());
    buckets_[hand_].pop_front();
    --size_;
  }

 private:
  std::array<Bucket, max_cached_plans> buckets_;
  std::size_t size_ = 0;
  std::size_t hand_ = 0;
};

// Apart from its owner, so that static destructors can still copy.
thread_local Table* table = nullptr;

struct Owner {
  ~Owner() { delete std::exchange(table, nullptr); }
};

[[gnu::noinline]] const Prepared& prepare(const Executor& exec, const Call& call,
                                          const Options& options, std::int64_t parts,
                                          const Key& key, bool again) {
  if (table == nullptr) {
    thread_local const Owner owner;
    table = new Table;
  }
  Request request = make_request(exec, call, options);
  request.parts = parts;
  request.hasty = request.on_device && !again;
  Table::Bucket fresh;
  fresh.emplace_front(exec, call, key, request);
  Table::Bucket& bucket = table->bucket_of(key);
  if (bucket.remove_if([&](const Prepared& old) { return old.fits(key); }) == 0) table->make_room();
  bucket.splice_after(bucket.before_begin(), fresh);
  return bucket.front();
}

}  // namespace

const Prepared& prepared(const Executor& exec, const Call& call, const Options& options,
                         std::int64_t parts) {
  const Key key(exec, call, options, parts);
  if (Table* const own = table) {
    for (const Prepared& found : own->bucket_of(key)) {
      if (found.fits(key))
        return found.request.hasty ? prepare(exec, call, options, parts, key, true) : found;
    }
  }
  return prepare(exec, call, options, parts, key, false);
}

}  // namespace restride::detail
