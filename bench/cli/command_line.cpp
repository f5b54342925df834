#include "cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cctype>
#include <limits>

#include <restride/version.hpp>

#include "fleet/hosts.hpp"
#include "input/suites.hpp"
#include "input/text.hpp"
#include "input/values.hpp"
#include "measure/gpu.hpp"
#include "measure/implementations.hpp"
#include "run/launcher.hpp"
#include "take/scene.hpp"

namespace restride::bench {
namespace {

/// Adds flags to one command, under one heading of its help. Values go through the same parsers as
/// those of case files.
class Flags {
 public:
  Flags(CLI::App& app, std::string heading) : app_(&app), heading_(std::move(heading)) {}

  /// `syntax` is such as "--json FILE". `take` is called for each use of the flag.
  CLI::Option* add(const std::string& syntax, const std::string& help,
                   const std::function<void(const std::string&)>& take) const {
    const auto words = split(syntax, " ");
    const auto callback = [take, flag = split(words[0], ",")[0]](const CLI::results_t& values) {
      for (const std::string& value : values) about(flag, [&] { take(value); });
      return true;
    };
    return app_->add_option(words[0], callback, help)->type_name(words[1])->group(heading_);
  }

  /// May be given several times.
  CLI::Option* many(const std::string& syntax, const std::string& help,
                    const std::function<void(const std::string&)>& take) const {
    return add(syntax, help, take)->take_all();
  }

  void toggle(const std::string& name, const std::string& help, bool& value) const {
    app_->add_flag(name, value, help)->group(heading_);
  }

 private:
  CLI::App* app_;
  std::string heading_;
};

using Text = const std::string&;

template <class T, class Parse>
auto into(T& target, Parse parse) {
  return [&target, parse](Text text) { target = parse(text); };
}

auto into(std::string& target) {
  return [&target](Text text) {
    if (text.empty()) throw UsageError("the value is empty");
    target = text;
  };
}

auto onto(std::vector<std::string>& list) {
  return [&list](Text text) { list.push_back(text); };
}

auto count_in(int low, int high) {
  return [=](Text text) {
    const std::int64_t value = parse_count(text);
    if (value < low || value > high) {
      throw UsageError(fmt::format("{} is not between {} and {}", value, low, high));
    }
    return static_cast<int>(value);
  };
}

double not_negative(Text text) {
  const double value = parse_real(text);
  if (value < 0) throw UsageError(fmt::format("{} is below 0", value));
  return value;
}

double positive(Text text) {
  const double value = parse_real(text);
  if (value <= 0) throw UsageError(fmt::format("{} is not above 0", value));
  return value;
}

Place parse_place(Text text) {
  const std::string name = lower_case(text);
  if (name != "host" && name != "device") {
    throw UsageError(fmt::format("{} is neither host nor device", quoted_text(text)));
  }
  return name == "host" ? Place::host : Place::device;
}

std::string parse_implementation(Text text) { return one_of(implementation_names(), text); }

auto onto_implementations(std::vector<std::string>& list) {
  return [&list](Text text) {
    for (Text name : split(text, ",")) list.push_back(parse_implementation(name));
  };
}

void add_run_flags(CLI::App& app, Invocation& invocation) {
  RunSettings& run = invocation.run;
  const Flags where(app, "Where and how to measure");
  where.add("--space host|device", "Where to run (default: the GPU, in a GPU build)",
            into(run.place, parse_place));
  where.add("--device N", "Which GPU (default: by the rank's number on its node)",
            into(run.device, count_in(0, std::numeric_limits<int>::max())));
  where.add("--scale F", "Multiply every case's size by this", into(invocation.scale, positive));
  where.add("--seed N", "Seeds the data and every random choice (default 1)",
            into(run.seed, parse_count));
  where.toggle("--hot", "Leave the cache warm between samples", run.sampling.hot);
  where.add("--noise F", "Sample until the median's relative error is below this (default 0.003)",
            into(run.sampling.noise, not_negative));
  where.add("--max-time SECONDS", "... or for this long a measurement (default 0.2)",
            into(run.sampling.max_time, not_negative));
  where.add("--min-samples N", "... but at least this often (default 7)",
            into(run.sampling.min_samples, count_in(1, 1000)));
  where.add("--timeout SECONDS", "Give up on a rank that hangs this long (default 600)",
            into(run.timeout, positive));

  const Flags output(app, "Output");
  output.add("--json FILE",
             "Write Google Benchmark's JSON; %h or %r in the name gives each task a file",
             into(run.json));
  output.add("--csv FILE", "Write a table, one line a measurement", into(run.csv));
  output.add("--node NAME", "This node's name in the results, and for %h (default: the host's)",
             into(run.node, host_from));
  output.toggle("--explain", "Print each case's layouts and plan", run.explain);
  output.add("--rank-tolerance F", "A rank this much behind the rest is slow (default 0.1)",
             into(run.rank_tolerance, not_negative));
}

void add_choice_flags(CLI::App& app, RunSettings& run) {
  const Flags flags(app, "What to compare");
  flags.many("--impl NAMES",
             fmt::format("Only these, of {}", fmt::join(implementation_names(), ", ")),
             onto_implementations(run.implementations));
  flags.add("--filter REGEX", "Only the cases whose 'OP/CASE/' has a match",
            into(run.filter, [](Text text) { return Filter(text); }));
  flags
      .add("--score IMPL", "Print one number: restride against this (default memcpy)",
           [&](Text text) { run.score = parse_implementation(text.empty() ? "memcpy" : text); })
      ->expected(0, 1);
}

void add_plan_flags(CLI::App& app, Invocation& invocation) {
  Options& options = invocation.overrides;
  const Flags flags(app, "restride's plan");
  flags.add("--kernel FAMILY", "contiguous, rows, tiled, indexed or blocked",
            into(options.kernel, parse_kernel));
  flags.add("--access MODE", "packed or gather", into(options.access, parse_access));
  flags.add("--tile SRCxDST", "Elements of a tile along the source and the destination",
            into(options.tile, parse_tile));
  flags.add("--blocks,--teams N", "Blocks of the launch", into(options.teams, parse_positive_int));
  flags.add("--threads,--team-size N", "Threads a block",
            into(options.team_size, parse_positive_int));
  flags.toggle("--tune", "Also time the plan that tuning picks", invocation.run.tune);
  flags.toggle("--candidates", "Also check and time every plan that tuning tries",
               invocation.run.candidates);
}

std::pair<const char*, const char*> help_for_field(Text field) {
  if (field == "name") return {"TEXT", "Its name in the results"};
  if (field == "shape") return {"AxB", "Its extents"};
  if (field == "dtype")
    return {"TYPE", "bool, i8 to i64, u8 to u64, f16, bf16, f32 (default), f64, c64 or c128"};
  if (field.ends_with("_dtype")) return {"TYPE", "This operand's type, if not --dtype"};
  if (field == "value") return {"F", "What every element becomes (default 1)"};
  if (field.ends_with("_strides"))
    return {"STRIDES", "In elements, as 64,-1, in place of an order"};
  if (field.ends_with("_flip")) return {"AXES", "The axes that run backwards"};
  if (field.ends_with("_factor")) return {"F", "Multiply by this, as -0.5 or 1+2i"};
  if (field.ends_with("_conjugate")) return {"BOOL", "Take the complex conjugate, if true"};
  if (field.ends_with("_order"))
    return {"AXES", "Fastest first, as '0 1' or 0,1 (default: LayoutRight)"};
  if (field.ends_with("_alloc")) return {"AxB", "The shape of the array that it is a subview of"};
  if (field.ends_with("_start")) return {"INDEX", "Where the subview starts"};
  if (field.ends_with("_offset")) return {"N", "Elements past an aligned address"};
  return {"KIND", "device (default), host or pinned"};
}

void add_case_flags(CLI::App& app, Operation operation, Invocation& invocation) {
  Selection& selection = invocation.selection;
  const Flags lists(app, operation == Operation::fill ? "Lists of cases (default: the suite)"
                                                      : "Lists of cases (default: a short tour)");
  lists.many("--cases FILE", "A CSV file", onto(selection.files));
  lists.many("--suite NAMES", fmt::format("Of {}", fmt::join(suite_names(operation), ", ")),
             [&](Text text) {
               for (Text name : split(text, ",")) selection.suites.push_back(name);
             });
  if (operation == Operation::copy) {
    lists.add("--random N", "Random shapes and orders, of about 256 MB each",
              into(selection.random, count_in(1, max_random_cases)));
  }
  if (operation != Operation::fill) {
    lists.add(
        "--random-strided N",
        "Random stepped, cropped, flipped, broadcast and overlapping operands, of 0.25 to 256 MB",
        into(selection.random_strided, count_in(1, max_random_strided_cases)));
  }
  lists.toggle("--list", "Print the cases as CSV and run nothing", invocation.list);

  const Flags single(app, "One case");
  for (Text field : field_names(operation)) {
    std::string flag = "--" + field;
    std::replace(flag.begin(), flag.end(), '_', '-');
    const auto [value, help] = help_for_field(field);
    single.add(flag + " " + value, help,
               [&selection, field](Text text) { selection.fields[field] = trimmed(text); });
  }
  add_plan_flags(app, invocation);
}

/// For the commands whose cases are not those of case files.
void add_suite_flags(CLI::App& app, const std::vector<std::string>& names, const char* usual,
                     Invocation& invocation) {
  const Flags lists(app, fmt::format("Lists of cases (default: {})", usual));
  lists.many("--suite NAMES", fmt::format("Of {}", fmt::join(names, ", ")),
             [&invocation, names](Text text) {
               for (Text name : split(text, ","))
                 invocation.selection.suites.push_back(one_of(names, name));
             });
  lists.toggle("--list", "Print the cases and run nothing", invocation.list);
}

/// Sets one member of a case that any of its flags brings into being.
template <class Whole, class Member, class Parse>
auto into(std::optional<Whole>& whole, Member Whole::*member, Parse parse) {
  return [&whole, member, parse](Text text) {
    if (!whole) whole.emplace();
    (*whole).*member = parse(text);
  };
}

void add_batch_flags(CLI::App& app, Invocation& invocation) {
  add_suite_flags(app, batch_suite_names(), "ghosts", invocation);
  std::optional<Mesh>& mesh = invocation.mesh;
  const Flags flags(app, "One mesh");
  flags.add("--mesh AxBxC", "Blocks along each axis (default 8x8x8)",
            into(mesh, &Mesh::blocks, parse_shape));
  flags.add("--cells N", "Along a block's side (default 16)",
            into(mesh, &Mesh::cells, parse_positive_int));
  flags.add("--ghosts N", "Layers of ghost cells (default 2)",
            into(mesh, &Mesh::ghosts, parse_positive_int));
  flags.add("--fields N", "In each block (default 5)",
            into(mesh, &Mesh::fields, parse_positive_int));
  flags.add("--dtype TYPE", "Default f64", into(mesh, &Mesh::dtype, parse_dtype));
  flags.add("--mode MODE", "exchange (default), fold, pack or unpack",
            into(mesh, &Mesh::mode, parse_ghost_mode));
  Flags(app, "restride's plan")
      .add("--kernel FAMILY", "indexed or tiled", into(invocation.overrides.kernel, parse_kernel));
}

void add_exchange_flags(CLI::App& app, Invocation& invocation) {
  add_suite_flags(app, exchange_suite_names(), "all", invocation);
  std::optional<ExchangeCase>& one = invocation.exchange;
  const Flags flags(app, "One case");
  flags.add("--scheme NAME", "pencil (default), resplit, slab, phase or halo",
            into(one, &ExchangeCase::scheme, parse_scheme));
  flags.add("--shape AxB", "The global extents (default 256x256x256)",
            into(one, &ExchangeCase::shape, parse_shape));
  flags.add("--dtype TYPE", "Default f64", into(one, &ExchangeCase::dtype, parse_dtype));
  flags.add("--ghosts N", "A halo's width (default 2)",
            into(one, &ExchangeCase::ghosts, parse_positive_int));
  Flags(app, "restride's plan")
      .add("--buffers KIND", "Where a GPU's messages lie: automatic, device or pinned",
           [&](Text text) {
             invocation.buffers =
                 static_cast<Buffers>(number_among({"automatic", "device", "pinned"}, text));
           });
}

void add_sweep_flags(CLI::App& app, Invocation& invocation) {
  SweepRequest& sweep = invocation.sweep;
  std::vector<std::string> presets;
  for (const auto& preset : sweep_presets()) presets.push_back(preset.first);
  Flags(app, "Positionals")
      .add("kernel NAME", "copy, add, fill or wait", into(sweep.kernel, lower_case));

  const Flags flags(app, "Points");
  flags.add("--preset NAME", fmt::format("One of {}", fmt::join(presets, ", ")),
            into(sweep.preset, lower_case));
  flags.many("--axis NAME=VALUES",
             "Values and ranges, as threads=32,64 or size=1Ki:1Mi:x4 or first_us=0:100:10. Axes: "
             "threads, blocks, tile, kernel, access, size, and a case's columns, such as dtype",
             onto(sweep.axes));
  const auto group = [&](GroupKind kind) {
    return [&sweep, kind](Text axes) { sweep.groups.push_back({kind, axes}); };
  };
  flags.many("--product AXES", "Every combination; the default", group(GroupKind::product));
  flags.many("--zip AXES", "The axes in step", group(GroupKind::zip));
  flags.many("--triangle A,B", "The index pairs with a >= b", group(GroupKind::triangle));
  flags.many("--gaussian AXES", "A seeded sample around each axis's middle",
             group(GroupKind::gaussian));
  flags.add("--sigma F", "Its width, in indices (default 2)", into(sweep.sigma, positive));
  flags.many("--custom NAME:AXES", "A function in sweep/custom_groups.cpp, such as cross",
             group(GroupKind::custom));
  flags.add("--timer-tolerance US", "How far a measured wait may be off (default 3)",
            into(invocation.timer_tolerance_us, not_negative));
  flags.toggle("--list", "Print the points and run nothing", invocation.list);
}

void add_norm_flags(const Flags& flags, Invocation& invocation) {
  flags.add("--baseline FILE", "Judge times against a saved baseline, or a sound node's results",
            into(invocation.baseline));
  flags.add("--tolerance F", "How much longer a case may take (default: from 0.07, by the noise)",
            into(invocation.tolerance, not_negative));
  flags.add("--gpus N", "How many GPUs a node must have", into(invocation.gpus, count_in(0, 256)));
}

void add_fleet_flags(CLI::App& app, Invocation& invocation) {
  FleetSettings& fleet = invocation.fleet;
  app.add_option("files", fleet.files, "Results of --json, or folders of them")
      ->type_name("FILE")
      ->required();
  const Flags flags(app, "Options");
  flags.add("--expect HOSTS", "The nodes that must be there, as gpu[01-64] or in a file",
            into(invocation.expected_hosts, read_hosts));
  add_norm_flags(flags, invocation);
  flags.add("--save-baseline FILE", "Write each model's median times", into(fleet.save_baseline));
  flags.add("--json FILE", "Write each node's verdict, for restride-report", into(fleet.json));
  flags.toggle("--hostlist", "Print the bad nodes for scontrol, and the rest on standard error",
               fleet.host_list);
}

void add_check_flags(CLI::App& app, Invocation& invocation) {
  const Flags level(app, "The check");
  level.add("--level quick|deep",
            "deep adds all free memory under load, and copies between GPUs (default quick)",
            [&](Text text) {
              invocation.deep = one_of({"quick", "deep"}, text) == "deep";
            });
  level.add("--duration SECONDS", "How long deep holds its load (default 60)",
            into(invocation.run.memory_test.duration, not_negative));
  level.toggle("--allow-power-cap", "Let a GPU reach its power cap under that load",
               invocation.run.memory_test.allows_power_cap);
  level.toggle("--brief", "Print one line: the verdict and its reason", invocation.run.brief);

  const Flags flags(app, "Thresholds");
  add_norm_flags(flags, invocation);
  flags.add("--min-of-nominal F", "memcpy against the nominal bandwidth (default 0.7)",
            into(invocation.thresholds.memcpy_of_nominal, not_negative));
  flags.add("--min-of-memcpy F", "restride against memcpy (default 0.75; 0.1 on the host)",
            into(invocation.min_of_memcpy, not_negative));
  flags.add("--min-of-native F", "restride against native CUDA (default 0.85)",
            into(invocation.thresholds.of_native, not_negative));
  flags.add("--nominal GB/s", "The nominal bandwidth (default: from the GPU's clock and bus)",
            into(invocation.run.nominal_gb_per_s, positive));
  flags.add("--retries N", "Further attempts at a case that is too slow (default 2)",
            into(invocation.retries, count_in(0, 100)));
  flags.toggle("--strict", "Don't pass if other work disturbed every time",
               invocation.thresholds.strict);
  flags.add("--processes N",
            "Without a launcher, run this many at once (default: one for each GPU)",
            into(invocation.processes, count_in(1, 256)));
}

void add_compare_flags(CLI::App& app, Invocation& invocation) {
  const Flags files(app, "Positionals");
  files.add("old FILE", "The earlier result of --json", into(invocation.old_file))->required();
  files.add("new FILE", "The later one", into(invocation.new_file))->required();
  const Flags flags(app, "Options");
  flags.add("--tolerance F",
            "The slow-down allowed beyond the noise (default 0.05; 0.25 on the host)",
            into(invocation.compare.tolerance, not_negative));
  flags.toggle("--strict", "Fail if any row of the old file is missing", invocation.compare.strict);
  flags.many("--impl NAMES", "Only these implementations",
             onto_implementations(invocation.compare.implementations));
}

/// So that the recorded command can be pasted into a shell.
std::string shell_word(Text word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("-_=+.,:/").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return word;
  std::string result = "'";
  for (const char c : word) result += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return result + "'";
}

void add_commands(CLI::App& app, Invocation& invocation) {
  const auto command = [&](Command which, const char* name, const char* help) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&invocation, which] {
      invocation.command = which;
    });
  };
  CLI::App& add = command(Command::add, "add", "Time c = a + b");
  CLI::App& copy = command(Command::copy, "copy", "Time copies between layouts, types and spaces");
  CLI::App& fill = command(Command::fill, "fill", "Time fills beside memset");
  CLI::App& batch = command(Command::batch, "batch", "Time many small copies as one batch");
  CLI::App& take = command(Command::take, "take", "Time gathers and scatters through a list");
  CLI::App& exchange =
      command(Command::exchange, "exchange", "Time transposes and halos across MPI ranks");
  CLI::App& overhead = command(Command::overhead, "overhead",
                               "Time repeated and first calls beside a bare Kokkos launch");
  CLI::App& sweep = command(Command::sweep, "sweep", "Run a kernel over named axes");
  CLI::App& check = command(Command::check, "check", "Give a node's verdict");
  add_compare_flags(
      command(Command::compare, "compare", "Find regressions between two result files"),
      invocation);
  add_fleet_flags(command(Command::fleet, "fleet", "Find the bad nodes in many result files"),
                  invocation);
  add_case_flags(add, Operation::add, invocation);
  add_case_flags(copy, Operation::copy, invocation);
  add_case_flags(fill, Operation::fill, invocation);
  add_batch_flags(batch, invocation);
  add_suite_flags(take, take_suite_names(), "gather,scatter", invocation);
  add_exchange_flags(exchange, invocation);
  add_sweep_flags(sweep, invocation);
  add_check_flags(check, invocation);
  for (CLI::App* each : {&app, &add, &copy, &fill, &batch, &take, &exchange, &overhead, &sweep})
    add_choice_flags(*each, invocation.run);
  for (CLI::App* each :
       {&app, &add, &copy, &fill, &batch, &take, &exchange, &overhead, &sweep, &check})
    add_run_flags(*each, invocation);
}

/// Kokkos 3.4 reads past the end of a flag that lacks its value.
void check_kokkos_flag(Text flag) {
  constexpr std::array switches{"--kokkos-disable-warnings", "--kokkos-help",
                                "--kokkos-print-configuration", "--kokkos-tools-help",
                                "--kokkos-tune-internals"};
  const std::size_t equals = flag.find('=');
  if (equals == std::string::npos && std::ranges::count(switches, flag) == 0) {
    throw UsageError(fmt::format("{} needs a value after '=', or is unknown", quoted_text(flag)));
  }
  if (flag.starts_with("--kokkos-num-threads=")) {
    about("--kokkos-num-threads", [&] { parse_positive_int(flag.substr(equals + 1)); });
  }
}

}  // namespace

std::optional<Invocation> parse_command_line(const std::vector<std::string>& arguments,
                                             bool speak) {
  Invocation invocation;
  invocation.run.place = built_for_gpu() ? Place::device : Place::host;
  invocation.run.node = host_name();
  invocation.run.command = "restride-bench";
  std::vector<std::string> own;
  for (Text argument : arguments) {
    invocation.run.command += " " + shell_word(printable(argument));
    if (argument.starts_with("--kokkos-device-id=")) {
      own.push_back("--device" + argument.substr(argument.find('=')));
    } else if (argument.starts_with("--kokkos-")) {
      check_kokkos_flag(argument);
      invocation.run.kokkos_arguments.push_back(argument);
    } else {
      own.push_back(argument);
    }
  }
  std::reverse(own.begin(), own.end());  // As CLI11 wants them.

  CLI::App app(
      "Checks and times restride beside its rivals. With no command, a short tour of add and copy.",
      "restride-bench");
  app.set_version_flag("--version", fmt::format("restride-bench {}", version));
  app.footer(
      "Flags that start with --kokkos- go to Kokkos.\nExit status: 0 if all is right, 1 for a "
      "wrong result, a failed check, a bad node or a regression,\n2 for bad usage or a bad file, 3 "
      "if the "
      "machine can't run it, 4 if inconclusive.");
  app.require_subcommand(0, 1);
  add_commands(app, invocation);
  try {
    app.parse(own);
  } catch (const CLI::Success& done) {
    if (speak) app.exit(done);
    return {};
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{} (see --help)", error.what()));
  }
  invocation.run.gives_verdict = invocation.command == Command::check;
  if (!invocation.deep && app.get_subcommand("check")->count("--duration") > 0)
    throw UsageError("--duration needs --level deep");
  return invocation;
}

}  // namespace restride::bench
