#include "batch/entries.hpp"

#include <algorithm>

#include <restride/batch_plan.hpp>

#include "core/overlap.hpp"
#include "core/simplify.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "ops/operations.hpp"

namespace restride::detail {
namespace {

int number_kind(Entries& entries, const Problem& problem, const Scalars& scalars) {
  const std::uint64_t hash = hash_of(problem) + scalars.a.hash() + 3 * scalars.b.hash() +
                             get<std::uint64_t>(scalars.value, 0);
  for (auto [at, end] = entries.kinds_by_hash.equal_range(hash); at != end; ++at) {
    const Kind& kind = entries.kinds[at->second];
    if (same_problem(kind.problem, problem) && kind.problem.origin == problem.origin &&
        kind.scalars == scalars) {
      return at->second;
    }
  }
  const auto number = static_cast<int>(entries.kinds.size());
  entries.kinds.push_back({problem, scalars});
  entries.kinds_by_hash.emplace(hash, number);
  return number;
}

}  // namespace

BatchList::BatchList() = default;
BatchList::BatchList(const BatchList& other)
    : entries_(std::make_unique<Entries>(other.entries())) {}
BatchList::BatchList(BatchList&& other) noexcept = default;
BatchList::~BatchList() = default;

BatchList& BatchList::operator=(BatchList other) noexcept {
  entries_.swap(other.entries_);
  return *this;
}

const Entries& BatchList::entries() const {
  static const Entries none;
  return entries_ ? *entries_ : none;
}

Entries& BatchList::own_entries() {
  if (!entries_) entries_ = std::make_unique<Entries>();
  return *entries_;
}

std::size_t BatchList::size() const { return entries().list.size(); }

void BatchList::append(const Call& call) {
  Entries& entries = own_entries();
  const auto number = static_cast<int>(size());
  if (number == Entries::limit) fail("a batch has at most ", Entries::limit, " entries");
  Entry entry;
  Operation operation;
  try {
    check_shapes(call);
    operation = operation_of(call);
    if (!moves_nothing(call, operation)) {
      check_addresses(call, operation);
      const Arguments arguments = arguments_of(call, operation);
      entry.kind = number_kind(entries, make_problem(call, operation), arguments.scalars);
      entry.data = arguments.data;
    }
  } catch (const Error& error) {
    throw Error(text(error.what(), " (entry ", number, " of a batch)"), error.kind());
  }
  const auto is_output = [&](const Array& input) { return identical(call.dst(), input); };
  for (int k = src_operand; k <= operation.inputs && entry.kind != Entry::nothing; ++k)
    entry.in_place[k] = is_output(array_of(call, operation, k));
  entry.accumulates = entry.kind != Entry::nothing && call.inputs().size() == 2 &&
                      std::ranges::any_of(call.inputs(), is_output);
  entries.list.push_back(entry);
  for (int k = 0; k < call.count && entry.kind != Entry::nothing; ++k) {
    int& first = entries.first_in.at(static_cast<std::size_t>(call.arrays[k].memory));
    if (first < 0) first = number;
  }
}

void BatchList::truncate(std::size_t size) {
  Entries& entries = own_entries();
  entries.list.resize(std::min(size, entries.list.size()));
  for (int& first : entries.first_in) {
    if (first >= std::ssize(entries.list)) first = -1;
  }
}

void BatchList::keep(std::shared_ptr<const void> owner) {
  if (owner) own_entries().holdings.owners.push_back(std::move(owner));
}

void BatchList::watch(std::function<void(bool)> watcher) {
  own_entries().holdings.watchers.push_back(std::move(watcher));
}

}  // namespace restride::detail
