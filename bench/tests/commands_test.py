"""Each command of restride-bench, at small sizes."""

import csv
from pathlib import Path

from program import COPY_HEADER, LENIENT, QUICK, ProgramTest


class Cases(ProgramTest):
    def test_the_tour_covers_both_operations(self):
        rows = self.rows("--scale 0.001")
        self.assertIn("add/vectors_f32/restride_gather", rows)
        self.assertIn("copy/transpose/deep_copy", rows)
        self.assertIn("geometric mean", self.console)

    def test_one_implementation_alone_has_no_means(self):
        self.assertEqual(len(self.rows("add --shape 1000 --impl restride")), 1)
        self.assertNotIn("geometric mean", self.console)

    def test_every_suite_is_right(self):
        for path in sorted((Path(__file__).parents[1] / "cases").glob("*.csv")):
            with self.subTest(path.stem):
                rows = self.rows(f"{path.stem.split('-')[0]} --suite {path.stem} --scale 0.0003")
                ran = [name for name in rows if name.endswith("/restride")]
                skipped = self.console.count("needs a GPU")
                self.assertEqual(len(ran) + skipped, len(path.read_text().splitlines()) - 1)

    def test_random_cases_are_right_on_the_host_too(self):
        rows = self.rows("copy --random 40 --seed 3 --scale 0.0005 --space host")
        self.assertEqual(sum(name.endswith("/restride") for name in rows), 40)

    def test_random_strided_cases_are_right(self):
        for command in "copy", "add":
            rows = self.rows(f"{command} --random-strided 60 --seed 3 --scale 0.003")
            self.assertEqual(sum(name.endswith("/restride") for name in rows), 60)

    def test_only_a_gpu_with_a_cold_cache_has_a_floor(self):
        words = "copy --shape 99x99 --impl memcpy,restride --max-time 0 --json f.json"
        for flags in "", "--hot", "--space host":
            out, _ = self.bench(f"{words} {flags}")
            context, rows = self.load("f.json").values()
            has_floor = (context["space"], context["cache"]) == ("device", "cold")
            self.assertEqual(("floor" in out, "of_floor" in rows[1]), (has_floor, has_floor))

    def test_every_generated_suite_is_right(self):
        for suite in (
            "add --suite axpby",
            *(f"copy --suite {name}" for name in ("scaled", "conjugated", "flipped", "types")),
            "copy --suite pairs",
            "copy --suite qubits",
        ):
            with self.subTest(suite):
                rows = self.rows(f"{suite} --scale 0.0002 --impl restride")
                self.assertEqual(len(rows), len(self.bench(f"{suite} --list")[0].splitlines()) - 1)

    def test_add_is_right_for_every_type_in_mixed_layouts(self):
        for dtype in ("f16", "bf16", "i32", "f32", "i64", "f64", "c64", "c128"):
            for layout in ("", "--b-order 0,1 --c-offset 1"):
                rows = self.rows(f"add --name v --shape 67x35 --dtype {dtype} {layout}")
                self.assertEqual(rows["add/v/restride"]["correct"], 1)

    def test_a_row_holds_its_counters(self):
        rows = self.rows("add --shape 1000x10 --dtype f64 --impl memcpy,restride")
        plain, ours = rows.values()
        self.assertEqual(ours["name"], "add/1000x10_f64/restride")
        self.assertEqual((plain["bytes_rw"], ours["bytes_rw"]), (240000, 240000))
        self.assertAlmostEqual(ours["GB_per_s"], 240 / ours["real_time"])
        self.assertAlmostEqual(ours["of_memcpy"], plain["real_time"] / ours["real_time"])
        context = self.load("rows.json")["context"]
        self.assertEqual(context["restride_format"], "1")
        self.assertRegex(context["kokkos_version"], r"^\d+\.\d+\.\d+$")

    def test_overrides_reach_the_plan(self):
        case = "copy --name m --shape 200x300 --src-order 0,1 --dst-order 1,0"
        self.rows(f"{case} --kernel indexed --explain")
        self.assertRegex(self.console, r"\n +restride .*indexed")
        rows = self.rows(f"{case} --tune --candidates")
        self.assertLessEqual({"copy/m/restride_tuned", "copy/m/candidate_1"}, set(rows))
        self.bench(f"{case} {QUICK} --kernel contiguous", status=2)

    def test_a_case_beyond_memory_is_skipped_and_the_run_goes_on(self):
        (self.folder / "a.csv").write_text(COPY_HEADER + "huge,f64,1Gix1Mi,0 1,1 0\nv,u8,9,0,0\n")
        self.assertIn("copy/v/restride", self.rows("copy --cases a.csv"))
        self.assertIn("GB of", self.load("rows.json")["context"]["skipped/copy/huge"])

    def test_the_filter_picks_cases(self):
        rows = self.rows("copy --suite small --filter odd_1KiB --impl restride")
        self.assertEqual(list(rows), ["copy/odd_1KiB/restride"])
        out, _ = self.bench("copy --suite small --filter odd_1KiB --list")
        self.assertEqual([line.split(",")[0] for line in out.splitlines()], ["name", "odd_1KiB"])

    def test_the_filter_sees_only_the_name_and_always_ends(self):
        def listed(pattern, status=0):
            return self.bench(
                f"copy --name {'n' * 150} --shape 4 --list --filter {pattern}", status
            )

        for pattern in ("all", "^copy/n+/$", "-x", "(" * 900 + "n" + ")" * 900):
            self.assertEqual(len(listed(pattern)[0].splitlines()), 2)
        for pattern in ("1", "repeat", "-n", "(.*)*(.*)*(.*)*(.*)*z"):
            self.assertIn("matches no case", listed(pattern, 2)[1])
        for pattern in ("(" * 50000 + ")" * 50000, "((n?){900}){900}"):
            self.assertIn("too large", listed(pattern, 2)[1])
        self.assertIn("no regular expression", listed("n)|(n", 2)[1])

    def test_an_error_is_one_short_line(self):
        for words in ("x" * 9000, f"copy --cases {'x' * 9000}"):
            err = self.bench(words, 2)[1]
            self.assertEqual((err.count("\n"), len(err) < 700), (1, True))

    def test_a_full_disk_under_standard_output_is_an_error(self):
        full = ("sh", "-c", 'exec "$@" > /dev/full', "sh")
        for words in ("copy --list", "copy --random 900 --list", f"add --shape 9 {QUICK} --score"):
            self.bench(words, 2, full)

    def test_the_score_is_alone_on_standard_output(self):
        out, _ = self.bench(f"add --shape 5000 {QUICK} --score loop --json s.json")
        times = {row["name"]: row["real_time"] for row in self.load("s.json")["benchmarks"]}
        speed_up = times["add/5000_f32/loop"] / times["add/5000_f32/restride"]
        self.assertAlmostEqual(float(out), 0.3 + min(speed_up, 10), places=3)

    def test_a_run_survives_a_request_for_sycls_cache_on_disk(self):
        cached = ("env", "SYCL_CACHE_PERSISTENT=1", f"SYCL_CACHE_DIR={self.folder}")
        rows = self.rows("copy --shape 64x64 --src-order 0,1 --impl loop", cached)
        self.assertIn("copy/64x64_f32/loop", rows)

    def test_overhead_times_calls_beside_a_launch(self):
        rows = self.rows("overhead --filter add_1000|mid_matrix")
        self.assertLessEqual(
            {"call/add_1000/launch", "call/mid_matrix_1MB/restride_first"}, set(rows)
        )
        self.assertIn("a one-shot call costs at most", self.console)

    def test_bad_usage_names_its_cause(self):
        (self.folder / "bad.csv").write_text(COPY_HEADER + "a,f32,4,0,0\nb,f32,4y4,0,0\n")
        (self.folder / "big.csv").write_text(COPY_HEADER + "\n" * 2**20)
        for words, cause in {
            "copy --cases bad.csv": "bad.csv, line 3",
            "copy --cases big.csv": "limit of 1 MiB",
            "copy --cases none.csv": "can't read none.csv",
            "copy --suite other": "copy-fields",
            "copy --impl other": "--impl: 'other'",
            "copy --dtype f32": "shape is missing",
            "copy --shape 4 --scale 0": "--scale",
            "copy --shape 4 --json no/such/folder.json": "can't write",
            "copy --cases bad.csv --csv ./bad.csv": "named twice",
            "add --shape 4 --impl deep_copy": "no implementation",
            "add --shape 4 --filter other": "matches no case",
            "copy --shape 4 --device 9999": "GPU",
            "add --shape 4 --kokkos-num-threads=0": "--kokkos-num-threads",
            "add --shape 4 --kokkos-tools-args": "needs a value",
            "add --shape 4 --kokkos-device-id": "needs a value",
            # Kokkos 3 refuses the first, and later ones the second.
            "add --shape 4 --kokkos-threads=x --kokkos-map-device-id-by=x": "would not start",
            "batch --cells 2 --ghosts 3": "reach past",
            "batch --mesh 1000x1000x1000": "limit is 1000000",
            "exchange --shape 4x4": "3 axes",
            "sweep": "--preset",
            "other": "other",
        }.items():
            with self.subTest(words):
                self.assertIn(cause, self.bench(words, status=2)[1])


class Takes(ProgramTest):
    def test_every_suite_is_right_for_every_implementation(self):
        rows = self.rows("take --suite gather,scatter,gather-other,scatter-other --scale 0.001")
        self.assertEqual(sum(name.endswith("/restride") for name in rows), 96)
        row = rows["take/scatter_7_f64_left_right_sparse/elements"]
        self.assertEqual((row["bytes_read"], row["bytes_written"]), (419 * 60, 419 * 56))


class Batches(ProgramTest):
    def test_every_suite_is_right_for_every_implementation(self):
        rows = self.rows("batch --suite ghosts,ghosts-wide,ghosts-f32,folds,arrays --scale 0.01")
        self.assertEqual(sum(name.endswith("/restride") for name in rows), 18)
        self.assertIn("batch/exchange_64_of_32_f64_g2/teams", rows)

    def test_a_row_counts_the_ghost_cells(self):
        rows = self.rows("batch --mesh 2x1x3 --cells 5 --ghosts 1 --fields 2 --dtype u8")
        row = rows["batch/exchange_6_of_5_u8_g1/restride"]
        self.assertEqual((row["entries"], row["launches"]), (6 * 26, 1))
        self.assertEqual(row["bytes_written"], 6 * 2 * (7**3 - 5**3))
        self.assertGreater(row["planning_ms"], 0)


class Sweeps(ProgramTest):
    def test_list_prints_one_point_a_line(self):
        out, _ = self.bench(
            "sweep add --axis threads=1,2 --axis blocks=3:4 --zip threads,blocks --list"
        )
        self.assertEqual(out, "threads=1,blocks=3\nthreads=2,blocks=4\n")

    def test_presets_run_and_name_the_best_point(self):
        for preset, count in {"copy-triangle": 15, "add-grid": 30}.items():
            rows = self.rows(f"sweep --preset {preset} --axis size=70001")
            speeds = {
                name.split("/")[1]: row["GB_per_s"]
                for name, row in rows.items()
                if name.endswith("/kokkos")
            }
            self.assertEqual(len(speeds), count)
            # A GPU's clock is coarse enough for several points to tie.
            best = self.console.split("best point for kokkos: ")[1].split()[0]
            self.assertEqual(speeds[best], max(speeds.values()))

    def test_a_point_that_cannot_launch_is_skipped(self):
        rows = self.rows("sweep copy --axis threads=2048,64 --axis size=999 --impl kokkos")
        self.assertEqual(list(rows), ["copy/threads=64,size=999/kokkos"])
        self.assertIn("at most 1024 threads", self.console)

    def test_a_wait_lasts_the_sum_of_its_axes(self):
        wait = "sweep wait --axis first_us=300.5 --axis second_us=200 --timer-tolerance 1e6"
        self.rows("add --shape 1 --impl memcpy")
        if self.load("rows.json")["context"]["driver"].startswith(("HIP", "SYCL")):
            self.assertIn("use --space host", self.bench(wait, status=2)[1])
            wait += " --space host"
        (row,) = self.rows(wait).values()
        self.assertAlmostEqual(row["asked_us"], 500.5)
        self.assertGreater(row["real_time"], 498)


class Check(ProgramTest):
    def test_it_passes_within_the_thresholds(self):
        self.assertTrue(self.bench(f"check {LENIENT} {QUICK}")[0].endswith("\nPASS\n"))

    def test_it_retries_and_then_fails(self):
        out, _ = self.bench(f"check --scale 0.001 {QUICK} --nominal 1e9 --retries 1", status=1)
        self.assertRegex(out, r"failed: copy/transpose/memcpy: .* nominal .*\(2 attempts\)")
        self.assertTrue(out.endswith("\nFAIL\n"))

    def test_the_files_hold_the_verdict(self):
        words = f"check {LENIENT} {QUICK} --retries 0 --csv f.csv --json f.json"
        self.bench(words)
        self.assertEqual(self.load("f.json")["context"]["verdict"], "PASS")
        self.bench(f"{words.replace('--min-of-nominal 0', '')} --nominal 1e9", status=1)
        context, rows = self.load("f.json").values()
        self.assertEqual((context["verdict"], context["rank_0_verdict"]), ("FAIL", "SLOW"))
        self.assertIn("nominal", context["slow/copy/transpose/memcpy"])
        self.assertTrue(
            all(row["slow"] == ("/memcpy" in row["name"] and "link" not in row) for row in rows)
        )
        table = csv.DictReader((self.folder / "f.csv").read_text().splitlines())
        seen = {
            (row["impl"] == "memcpy", row["status"], row["verdict"])
            for row in table
            if "pinned" not in row["case"]
        }
        self.assertEqual(seen, {(True, "slow", "FAIL"), (False, "ok", "FAIL")})

    def test_several_processes_give_one_verdict(self):
        rows = self.rows(f"check {LENIENT} --processes 3 --rank-tolerance 1")
        self.assertEqual({row["rank"] for row in rows.values()}, {0, 1, 2})
        self.assertEqual(self.console.count("PASS"), 1)
        self.assertIn("rank_2_verdict", self.load("rows.json")["context"])

    def test_a_task_without_mpi_knows_its_place_on_the_node(self):
        launcher = ("env", "SLURM_LOCALID=3", "FLUX_JOB_SIZE=4")
        self.assertIn("as number 3 of its node", self.bench("copy --list", launcher=launcher)[1])
