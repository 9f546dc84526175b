"""Reading perf.data: its forms, its damage, and which files may name its samples."""

import os
import shutil
import struct
import time

import made_perf_file as made
import made_recording
from made_perf_file import Event, comm, sample
from perf_file_test import BUILD_ID, LOADS, OTHER_BUILD_ID, PerfFileTest

TWO_EVENTS = (Event("cpu-clock:u"), Event("faults", config=made.PAGE_FAULTS))
RECORDS = [comm("app"), *(sample(period=period, time=period) for period in range(1, 11))]
WHOLE = [("cpu-clock", 10, 55)]


class TotalsTest(PerfFileTest):
    def totals(self, *words, **options):
        return [(event["name"], event["samples"], event["period"])
                for event in self.report(*words, **options)["events"]]


class Forms(TotalsTest):
    def test_each_event_has_its_name_and_its_samples(self):
        records = [sample(period=5), sample(event=1, period=7), sample(event=1, period=2)]
        for form in made.file_form, made.pipe_form:
            for size in 64, 128, 256:
                with self.subTest(form=form.__name__, attr_size=size):
                    self.write(form(records, TWO_EVENTS, attr_size=size))
                    self.assertEqual(self.totals(), [("cpu-clock:u", 1, 5), ("faults", 2, 9)])

    def test_a_large_file_reads_the_same_on_any_number_of_cores(self):
        before = [sample(time=moment, period=3) for moment in range(1, 150_000)]
        after = [sample(time=200_000, period=5)] * 10
        self.write(made.file_form([comm("old"), *before, comm("new", time=190_000), *after]))
        self.assertGreater((self.folder / "perf.data").stat().st_size, 8 << 20)
        one_core = {min(os.sched_getaffinity(0))}
        report = self.report("--sort", "pid,comm")
        self.assertEqual(report, self.report(
            "--sort", "pid,comm", preexec_fn=lambda: os.sched_setaffinity(0, one_core)))
        [process] = report["rows"]
        self.assertEqual((process["names"]["pid"], process["period"]), ("new", [450_047]))

    def test_both_forms_come_through_a_pipe(self):
        for form in made.file_form, made.pipe_form:
            self.assertEqual(self.totals("-i", "-", input=form(RECORDS), text=False), WHOLE)

    def test_records_run_on_from_one_compressed_record_to_the_next(self):
        for form in made.file_form, made.pipe_form:
            for kind in 81, 83:
                with self.subTest(form=form.__name__, kind=kind):
                    self.write(form(made.compressed(RECORDS, kind)))
                    self.assertEqual(self.totals(), WHOLE)

    def test_the_files_of_a_directory_are_read_in_order_of_time(self):
        made.write_directory_form(
            self.folder / "perf.data", [comm("before")],
            [sample(time=10), made.END_OF_ROUND, sample(time=30), *[made.END_OF_ROUND] * 3],
            [], made.compressed([comm("after", time=20), sample(time=40)]))
        self.assertEqual(self.counts("comm"), {"before": 1, "after": 2})
        self.assertEqual(self.counts("comm", "perf.data/data"), {"before": 1, "after": 2})

    def test_unknown_records_and_features_and_payloads_are_passed_over(self):
        decoy = sample(period=1000)
        trace = made.record(71, made.words(len(decoy), 0, 0, 0, 0)) + decoy
        formats = made.record(66, struct.pack("<II", len(decoy), 0)) + decoy
        strange = [made.record(60, bytes(64)), made.record(200, decoy), trace, formats]
        for form in made.file_form, made.pipe_form:
            self.write(form(strange + RECORDS, more={1: b"?" * 8, 200: b"?" * 24}))
            self.assertEqual(self.totals(), WHOLE)
            self.assertEqual(self.counts("host"), {"elsewhere": 10})
            self.assertIn(": records of type 60, records of type 200, a hardware trace (AUX data)",
                          self.prep().stderr)

    def test_unknown_flags_are_reported_by_a_copy_too(self):
        for event, words in [(Event(fields=1 << 25), "sample_type 0x2000000"),
                             (Event(flags=1 << 40), "event flags 0x10000000000"),
                             (made.LBR._replace(branch_type=1 << 20), "branch_sample_type 0x1")]:
            self.write(made.file_form(RECORDS, [Event(), event]))
            self.prep("perf.data", "--convert", "copy")
            for name in "perf.data", "copy":
                self.assertIn(words, self.prep(name).stderr)

    def test_what_changes_no_result_is_not_reported(self):
        self.write(made.file_form([made.record(86), made.deferred_frames(1, []), *RECORDS],
                                  [Event(), made.DEFERRING, made.LBR], more={200: b"?" * 8}))
        self.assertNotIn("can't read", self.prep().stderr)

    def test_vector_registers_are_passed_over(self):
        def level_after(*registers, **options):
            self.write(made.file_form([sample(source=0x142, more=made.words(*registers))],
                                      [made.WITH_REGISTERS]))
            return self.counts("mem", **options)

        plain = level_after(2, 5, 5)
        self.assertNotEqual(plain, level_after(0, 5, 5))
        self.assertEqual(level_after(6, 5, 5, 3, 2, 2, 1, *[9] * 8), plain)
        self.assertEqual(level_after(6, 5, 5, 0, 0, 0, 0), plain)
        self.assertEqual(level_after(6, 5, 5, 2**63, 2, 0, 0, status=3), {})
        self.assertEqual(level_after(10, 5, 5, status=3), {})

    def test_a_dummy_event_has_no_column_but_names_the_tasks(self):
        events = (Event("dummy:u", config=made.DUMMY), Event())
        self.write(made.file_form([comm("app"), sample(event=1)], events))
        self.assertEqual(self.totals(), [("cpu-clock", 1, 1)])
        self.assertEqual(self.counts("comm"), {"app": 1})

    def test_what_perfs_filter_dropped_was_not_lost(self):
        totals = made.record(13, made.words(3)), made.record(13, made.words(40), 1 << 15)
        self.write(made.file_form([made.sample(), *totals]))
        report = self.report()
        self.assertEqual((report["lost"], report["dropped"]), (3, 40))

    def test_a_kernel_sample_with_only_user_frames_keeps_the_innermost(self):
        program = self.build()
        first, second = self.at["read_left"], self.at["main"] + 1
        stack = made.words(3, made.CONTEXT_USER, first, second)
        sample = made.record(9, made.words(1, 2**64 - 4096) + made.task(made.PID)
                             + made.words(10**9, 0, 1) + stack + made.words(0, 0), made.KERNEL)
        self.write_run(program, [sample], events=(made.Event(stacks=True),))
        self.assertIn(";main;read_left;", self.prep("--format", "folded").stdout)

    def test_two_events_of_one_name_stay_apart(self):
        self.write(made.file_form([sample(), sample(event=1, period=3)], (Event(), Event())))
        self.assertEqual(self.totals(), [("cpu-clock", 1, 1), ("cpu-clock#1", 1, 3)])

    def test_perf_data_is_the_default_only_without_prec_data(self):
        self.write(made.file_form(RECORDS))
        self.assertEqual(self.counts("comm"), {"app": 10})
        self.write(made_recording.recording([made_recording.Sample(comm="ours")]), "prec.data")
        self.assertEqual(self.counts("comm"), {"ours": 1})

    def test_big_endian_is_refused_by_name(self):
        self.write(b"2ELIFREP" + made.file_form(RECORDS)[8:])
        self.assertIn("big-endian", self.prep(status=2).stderr)


class Damage(TotalsTest):
    def test_a_cut_file_keeps_every_whole_sample(self):
        size = len(sample())
        for form in made.file_form, made.pipe_form:
            whole = form(RECORDS)
            for kept, extra in (0, 3), (4, 8), (9, size - 1):
                with self.subTest(form=form.__name__, kept=kept):
                    self.write(whole[:whole.index(RECORDS[1]) + kept * size + extra])
                    self.assertEqual(self.totals(status=3)[0][1], kept)

    def test_a_cut_after_the_samples_loses_none(self):
        self.write(made.file_form(RECORDS)[:-1])
        self.assertEqual(self.totals(status=3), WHOLE)

    def test_a_killed_recording_has_no_size_and_no_names(self):
        self.write(made.file_form(RECORDS, finished=False) + sample()[:20])
        self.assertEqual(self.totals(status=3), WHOLE)
        self.assertIn("unfinished", self.prep(status=3).stderr)

    def test_a_compressed_stream_that_stops_within_a_sample(self):
        self.write(made.pipe_form(made.compressed([*RECORDS, sample()[:20]])))
        self.assertEqual(self.totals(status=3), WHOLE)

    def test_a_cut_compressed_record_keeps_the_samples_that_it_has(self):
        self.write(made.pipe_form(made.compressed([*RECORDS, sample()], piece=9999))[:-20])
        self.assertEqual(self.totals(status=3), WHOLE)

    def test_a_record_of_no_size_ends_the_reading(self):
        self.write(made.file_form([*RECORDS, bytes(8), sample()]))
        self.assertEqual(self.totals(status=3), WHOLE)

    def test_a_directory_without_its_samples(self):
        made.write_directory_form(self.folder / "perf.data", [comm("app")])
        self.assertIn("the rest is missing", self.prep(status=3).stderr)

    def test_a_cut_header_is_bad_input(self):
        for size in 8, 50, 120:
            self.write(made.file_form(RECORDS)[:size])
            self.assertIn("cut short", self.prep(status=2).stderr)

    def test_a_copy_of_a_cut_file_does_not_pass_for_whole(self):
        self.write(made.file_form(RECORDS, finished=False))
        self.prep("--convert", "copy.data", status=3)
        self.assertEqual(self.totals("copy.data", status=3), WHOLE)


class Names(PerfFileTest):
    def setUp(self):
        super().setUp()
        self.program = self.build()
        self.samples = [sample(self.at["read_left"], time=2**62)]

    def is_named(self, *words, **options):
        counts = self.counts("sym", *words, **options)
        self.assertEqual(sum(counts.values()), 1)
        return "read_left" in counts

    def cache_entry(self, build_id):
        entry = self.folder / ".debug" / ".build-id" / build_id[:2] / build_id[2:]
        entry.mkdir(parents=True)
        return entry

    def without_build_ids(self, mapped_at=0, **description):
        here = {"host": os.uname().nodename, "release": os.uname().release}
        mapping = made.mapping(self.program, status=self.program.stat(), time=mapped_at)
        return made.pipe_form([mapping, *self.samples], **{**here, **description})

    def test_a_build_id_in_the_header_must_match(self):
        self.write_run(self.program, self.samples)
        self.assertTrue(self.is_named())
        self.build(OTHER_BUILD_ID)
        self.assertFalse(self.is_named())

    def test_a_build_id_in_the_mapping_must_match(self):
        self.write(made.file_form([made.mapping(self.program, BUILD_ID), *self.samples]))
        self.assertTrue(self.is_named())
        self.build(OTHER_BUILD_ID)
        self.assertFalse(self.is_named())

    def test_a_short_build_id_from_an_old_perf_matches(self):
        for build_id in BUILD_ID[:16], BUILD_ID[:32]:
            self.build(build_id)
            entry = made.build_id_entry(self.program, build_id, sized=False)
            self.write(made.file_form([made.mapping(self.program), *self.samples],
                                      build_ids=[entry]))
            self.assertTrue(self.is_named())

    def test_perfs_cache_is_searched_and_checked(self):
        self.write_run(self.program, self.samples)
        cached = self.program.rename(self.cache_entry(BUILD_ID) / "elf")
        self.assertTrue(self.is_named())
        self.build(OTHER_BUILD_ID).rename(cached)
        self.assertFalse(self.is_named())

    def test_without_a_build_id_only_the_same_file_on_the_same_host_will_do(self):
        self.write(self.without_build_ids(host="elsewhere"))
        self.assertFalse(self.is_named())
        self.write(self.without_build_ids())
        self.assertTrue(self.is_named())
        os.utime(self.folder / "perf.data", (time.time() - 3600,) * 2)
        self.assertFalse(self.is_named())

    def test_without_a_build_id_a_file_under_symfs_is_believed(self):
        self.write(self.without_build_ids(host="elsewhere"))
        copy = self.folder / "root" / self.program.relative_to("/")
        copy.parent.mkdir(parents=True)
        self.assertFalse(self.is_named("--symfs", "root"))
        shutil.copy(self.program, copy)
        self.assertTrue(self.is_named("--symfs", "root"))
        self.assertEqual(self.counts("srcline", "--symfs", "root"), {"pair.c:9": 1})
        for recorded in [OTHER_BUILD_ID], [BUILD_ID, OTHER_BUILD_ID]:
            entries = [made.build_id_entry(self.program, build_id) for build_id in recorded]
            self.write(self.without_build_ids(host="elsewhere", build_ids=entries))
            self.assertFalse(self.is_named("--symfs", "root"))

    def test_a_file_that_changed_after_it_was_mapped_gives_no_names(self):
        self.write(self.without_build_ids(mapped_at=time.monotonic_ns()))
        self.assertTrue(self.is_named())
        self.write(self.without_build_ids(mapped_at=1))
        self.assertFalse(self.is_named())

    def test_another_kernel_is_named_only_from_its_own_symbols(self):
        start = 0xFFFFFFFF81000000
        self.write(made.file_form(
            [made.kernel_mapping(start), sample(start + 0x1010, misc=made.KERNEL)],
            build_ids=[made.build_id_entry("[kernel.kallsyms]", OTHER_BUILD_ID)]))
        self.assertEqual(self.counts("dso"), {"[kernel.kallsyms]": 1})
        self.assertRegex(*self.counts("sym"), r"^\[")
        (self.cache_entry(OTHER_BUILD_ID) / "kallsyms").write_text(
            "ffffffff92000000 T _text\nffffffff92001000 T theirs\nffffffff92002000 T _etext\n")
        self.assertEqual(self.counts("sym"), {"theirs": 1})

    def test_an_injected_kernel_starts_at_one_of_two_symbols(self):
        (self.cache_entry(OTHER_BUILD_ID) / "kallsyms").write_text(
            "ffffffff92000000 T _text\nffffffff92010000 T _stext\nffffffff92011000 T theirs\n"
            "ffffffff92012000 T _etext\n")
        text = 0xFFFFFFFF81000000
        for name in "[kernel.kallsyms]", "/boot/vmlinux-6.1.0":
            for start, is_named in (text, True), (text + 0x10000, True), (text + 0x100, False):
                self.write(made.file_form([
                    made.injected_mapping(start, 1 << 20, name, OTHER_BUILD_ID),
                    sample(text + 0x11800, misc=made.KERNEL)]))
                self.assertEqual("theirs" in self.counts("sym"), is_named)

    def test_a_module_may_be_injected_after_the_first_kernel_sample(self):
        kernel, module = 0xFFFFFFFF81000000, 0xFFFFFFFFC0000000
        self.write(made.file_form([
            made.injected_mapping(kernel, 4096, "[kernel.kallsyms]", OTHER_BUILD_ID),
            sample(kernel, misc=made.KERNEL), *[made.END_OF_ROUND] * 3,
            made.injected_mapping(module, 4096, "/lib/modules/xfs.ko", BUILD_ID),
            sample(module, misc=made.KERNEL, time=2 * 10**9)]))
        self.assertEqual(self.counts("dso"), {"[kernel.kallsyms]": 1, "[xfs]": 1})

    def test_copies_report_the_same_and_a_pack_needs_no_binary(self):
        self.write_run(self.program, self.samples, events=[LOADS])
        views = ["--sort=host,comm,dso,sym,srcline", "--data-type"]
        expected = [self.report(view) for view in views]
        self.assertEqual(expected[1]["types"][0]["name"], "struct pair")
        self.prep("--convert", "copy.data")
        self.prep("--pack", "pack.data")
        self.assertTrue((self.folder / "copy.data").read_bytes().startswith(b"PRECDATA"))
        self.assertEqual([self.report(view, "copy.data") for view in views], expected)
        self.program.unlink()
        self.assertEqual([self.report(view, "pack.data") for view in views], expected)


class Merging(TotalsTest):
    def test_events_are_matched_by_name_across_formats(self):
        self.write(made.file_form([sample(period=2), sample(event=1, period=5)],
                                  (TWO_EVENTS[1], Event()), host="north"))
        self.write(made_recording.recording([made_recording.Sample(period=10)],
                                            properties={"host": "south"}), "prec.data")
        self.assertEqual(self.totals("perf.data", "prec.data"),
                         [("faults", 1, 2), ("cpu-clock", 2, 15)])
        self.assertEqual(self.counts("host", "perf.data", "prec.data"), {"north": 2, "south": 1})

    def test_code_is_matched_by_build_id_whatever_its_name(self):
        other = self.build(OTHER_BUILD_ID, name="other")
        program = self.build()
        samples = [sample(self.at["read_left"])]
        self.write_run(program, samples, "a.data")
        self.write_run(shutil.copy(program, self.folder / "renamed"), samples * 2, "b.data")
        self.write_run(other, samples * 4, "c.data", OTHER_BUILD_ID)
        self.assertEqual(self.counts("dso", "a.data", "b.data", "c.data"), {"pair": 3, "other": 4})

    def test_one_cut_file_makes_the_whole_incomplete(self):
        self.write(made.file_form(RECORDS, finished=False), "cut.data")
        self.write(made.file_form(RECORDS))
        self.assertEqual(self.totals("cut.data", "perf.data", status=3), [("cpu-clock", 20, 110)])
