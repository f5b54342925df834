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

Entry make_entry(Entries& entries, const Call& call, const Labels& labels) {
  Entry entry;
  check_shapes(call);
  const Operation operation = operation_of(call);
  if (moves_nothing(call, operation)) return entry;
  check_addresses(call, operation);
  const auto is_output = [&](const Array& input) { return identical(call.dst(), input); };
  for (int k = 0; k <= operation.inputs; ++k) {
    const Array& array = array_of(call, operation, k);
    entry.in_place[k] = k != dst_operand && is_output(array);
    entry.moves[k] = entries.parameters.find(array);
    const std::string& label = labels[operation.operand[k]];
    if (!label.empty())
      entry.labels[k] = entries.labels.try_emplace(label, entries.labels.size()).first->second;
  }
  entry.accumulates = call.inputs().size() == 2 && std::ranges::any_of(call.inputs(), is_output);
  const Arguments arguments = arguments_of(call, operation);
  entry.kind = number_kind(entries, make_problem(call, operation), arguments.scalars);
  entry.data = arguments.data;
  return entry;
}

}  // namespace

BatchList::BatchList() = default;
BatchList::BatchList(std::span<const Parameter> parameters) {
  own_entries().parameters = Parameters(parameters);
}
BatchList::BatchList(std::span<const Array> parameters)
    : BatchList(std::span<const Parameter>(
          std::vector<Parameter>(parameters.begin(), parameters.end()))) {}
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

std::array<bool, max_operands> BatchList::append(const Call& call, const Labels& labels) {
  Entries& entries = own_entries();
  const auto number = static_cast<int>(size());
  if (number == Entries::limit) fail("a batch has at most ", Entries::limit, " entries");
  try {
    entries.list.push_back(make_entry(entries, call, labels));
  } catch (const Error& error) {
    throw labelled(Error(text(error.what(), " (entry ", number, " of a batch)"), error.kind()),
                   labels, call.count);
  }
  std::array<bool, max_operands> fixed{};
  const Entry& entry = entries.list.back();
  if (entry.kind == Entry::nothing) return fixed;
  const Operation& operation = entries.kinds[entry.kind].problem.operation;
  for (int k = 0; k <= operation.inputs; ++k) fixed[operation.operand[k]] = entry.moves[k] == stays;
  for (const Array& array : call.operands()) {
    int& first = entries.first_in.at(static_cast<std::size_t>(array.memory));
    if (first < 0) first = number;
  }
  return fixed;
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
