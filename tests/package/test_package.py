"""Installs tracekit outside the checkout in each supported way, and uses what was installed.

It builds the committed tree once more, so only .ci/run runs it.
"""

import os
import re
import shutil

from harness import BUILD, CASES, ROOT, TESTDATA, CommandTest

CONSUMER = ROOT / "tests/package/consumer"
JOBS = str(os.cpu_count())


class PackageTest(CommandTest):
    def one(self, folder, pattern):
        found = list(folder.glob(pattern))
        self.assertEqual(len(found), 1, f"{pattern} in {folder}: {found}")
        return found[0]

    def configure(self, name, *options):
        self.run_program("cmake", "-S", CONSUMER, "-B", name, *options)
        return self.folder / name

    def check_program(self, program, **options):
        self.run_program(program, **options)
        self.assertIn("linked", [event["name"] for event in self.events("converted.json.gz")])
        (self.folder / "converted.json.gz").unlink()

    def check_consumer(self, build):
        self.run_program("cmake", "--build", build, "--parallel", JOBS, timeout=600)
        for name in ("shared", "static"):
            self.check_program(build / name)
            needs = self.run_program("readelf", "--dynamic", build / name).text
            self.assertEqual("[libtracekit.so.1]" in needs, name == "shared")

    def check_command(self, prefix):
        command = prefix / "bin/tracekit"
        self.run_program(command, "convert", CASES / "open-array.json", "converted.fxt")
        self.assertEqual(len(self.events("converted.fxt")), 2)
        # Only the preloaded library can see a grandchild.
        self.run_program(command, "record", "-o", "run.json", "--", "sh", "-c", "sleep 0; true")
        self.assertIn("sleep", [event.get("name") for event in self.events("run.json")])

    def check_pkg_config(self, prefix):
        folder = self.one(prefix, "lib*/**/pkgconfig")
        env = {"PKG_CONFIG_PATH": str(folder), "LD_LIBRARY_PATH": str(folder.parent)}
        for static in ([], ["--static"]):
            query = ("pkg-config", *static, "--cflags", "--libs", "tracekit")
            flags = self.run_program(*query, env=env).text
            flags = flags.replace("-ltracekit", "-l:libtracekit.a") if static else flags
            self.run_program("cc", CONSUMER / "consumer.c", "-o", "by-hand", *flags.split())
            self.check_program(self.folder / "by-hand", env={} if static else env)

    def check_installation(self, prefix):
        for page in (ROOT / "man").iterdir():
            self.one(prefix, f"share/man/man{page.suffix[1:]}/{page.name}*")
        for header in (ROOT / "include").rglob("*.h"):
            self.one(prefix, str(header.relative_to(ROOT)))
        self.one(prefix, "share/man/man3/tracekit_read_path.3*")
        self.one(prefix, "share/bash-completion/completions/tracekit")
        self.one(prefix, "share/zsh/*/_tracekit")
        self.check_command(prefix)
        self.check_pkg_config(prefix)
        self.check_consumer(self.configure("finder", f"-DCMAKE_PREFIX_PATH={prefix}"))

    def check_examples(self, prefix):
        library = (f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib")
        (self.folder / "testdata").symlink_to(TESTDATA)
        for source in sorted((ROOT / "tests/examples").glob("*.c*")):
            compiler = "c++" if source.suffix == ".cpp" else "cc"
            self.run_program(
                compiler, source, "-o", source.stem, *library, "-ltracekit", "-pthread"
            )
            self.run_program(self.folder / source.stem)

    def install_with_dpkg(self, package):
        """Into a root of its own, where dpkg takes this machine's other packages to be there."""
        database = self.folder / "root/var/lib/dpkg"
        (database / "updates").mkdir(parents=True)
        self.write(database / "status", self.run_program("dpkg-query", "--status").stdout)
        # The package's scripts would run this machine's ldconfig, so they find one that only tells.
        self.write("bin/ldconfig", "#!/bin/sh\necho ldconfig was run\n").chmod(0o755)
        env = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}:/usr/sbin:/sbin"}
        place = (f"--root={self.folder}/root", "--log=log", "--force-not-root,script-chrootless")
        result = self.run_program("dpkg", *place, "--install", package, env=env)
        self.assertIn("ldconfig was run", result.text)

    def package(self, generator, pattern):
        config = BUILD / "CPackConfig.cmake"
        self.run_program("cpack", "--config", config, "-G", generator, "-B", self.folder)
        return self.one(self.folder, pattern)

    def test_debian_package(self):
        package = self.package("DEB", "tracekit_*.deb")
        depends = self.run_program("dpkg-deb", "--field", package, "Depends").text
        dynamic = self.run_program("readelf", "--dynamic", BUILD / "libtracekit.so").text
        libraries = re.findall(r"Shared library: \[(.*)\]", dynamic)
        self.assertIn("libz.so.1", libraries)
        for library in libraries:
            owners = self.run_program("dpkg-query", "--search", f"*/{library}").text
            self.assertTrue(
                set(re.findall(r"^[^:]+", owners, re.M)) & set(depends.split()), library
            )
        self.install_with_dpkg(package)
        self.one(self.folder, "root/usr/share/zsh/vendor-completions/_tracekit")
        self.one(self.folder, "root/usr/share/man/man1/tracekit.1.gz")
        self.check_installation(self.folder / "root/usr")
        self.check_examples(self.folder / "root/usr")

    def test_tarball(self):
        shutil.unpack_archive(self.package("TGZ", "tracekit-*.tar.gz"), self.folder / "unpacked")
        self.check_installation(self.one(self.folder, "unpacked/tracekit-*"))

    def test_fetched_from_git_and_built_by_clang_without_warnings(self):
        commit = self.run_program("git", "-C", ROOT, "rev-parse", "HEAD").text.strip()
        source = (f"-DURL={ROOT.as_uri()}", f"-DTAG={commit}")
        build = self.configure("user", *source, "-DCMAKE_C_COMPILER=clang", "-DTRACEKIT_WERROR=ON")
        self.check_consumer(build)
        self.run_program("cmake", "--install", build, "--prefix", self.folder / "first")
        shutil.rmtree(build)
        self.check_installation((self.folder / "first").rename(self.folder / "moved"))

    def test_a_subdirectory_brings_no_tests_and_leaves_the_build_type(self):
        build = self.configure("parent", f"-DFOLDER={ROOT}")
        self.assertIn("Total Tests: 0", self.run_program("ctest", "-N", cwd=build).text)
        self.assertFalse((build / "tracekit/tests").exists())
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (build / "CMakeCache.txt").read_text())
