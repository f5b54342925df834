// The table that grows by one row a case.
#pragma once

#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "measure/row.hpp"
#include "results/context.hpp"

namespace restride::bench {

enum class TableKind { cases, workloads, sweep, calls, timer };

struct ConsoleExtras {
  bool explains = false;
  bool floors = false;
};

class Console {
 public:
  /// `names` are those of all the cases, and `implementations` those that will run.
  Console(std::FILE* out, TableKind kind, const std::vector<std::string>& names,
          const std::vector<std::string>& implementations, ConsoleExtras extras);

  /// Says on a terminal what is being measured, until the next row takes its place.
  void show_progress(std::size_t index, const std::string& activity) const;

  /// All the rows of case `index`, from every rank.
  void print_case(std::size_t index, const Context& context, const Rows& rows);

 private:
  struct Column {
    std::string title;
    std::string unit;
    /// Whose row the cell shows; empty for any.
    std::string implementation;
    std::function<std::string(const Row& row, const Rows& all)> cell;
  };

  void add_columns(TableKind kind, const std::string& implementation);
  void print_line(const std::string& number, const std::string& name,
                  const std::function<std::string(const Column&)>& cell) const;
  void print_notes(const Context& context, const Rows& rows) const;

  std::FILE* out_;
  std::size_t count_;
  std::size_t name_width_ = 0;
  ConsoleExtras extras_;
  std::string baseline_;
  bool has_header_ = false;
  std::vector<Column> columns_;
};

/// Such as " on rank 3 (node17)", or nothing if there is one rank.
std::string where(const Context& context, int rank);

/// Such as "rank 3 on node17, GPU 1: ", to start a sentence; nothing if there is one rank.
std::string who_is(const Context& context, int rank);

}  // namespace restride::bench
