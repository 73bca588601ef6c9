"""Installs tracekit outside the checkout in each supported way, and uses what was installed.

It builds the committed tree once more, so only .ci/run runs it.
"""

import http.client
import os
import re
import shutil
import urllib.parse
from pathlib import Path

from harness import BUILD, CASES, ROOT, TESTDATA, TIMEOUT, CommandTest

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

    def check_view(self, command):
        server = self.start_program(command, "view", "--no-browser", "converted.fxt")
        address = urllib.parse.urlsplit(server.stdout.readline().decode().strip())
        self.assertEqual(address.hostname, "127.0.0.1")
        connection = http.client.HTTPConnection("127.0.0.1", address.port, timeout=TIMEOUT)
        self.addCleanup(connection.close)
        connection.request("GET", address.path)
        page = (ROOT / "cli/view/page/index.html").read_bytes()
        self.assertEqual(connection.getresponse().read(), page)

    def check_command(self, prefix):
        command = prefix / "bin/tracekit"
        for name in ("converted.fxt", "converted.pftrace"):
            self.run_program(command, "convert", CASES / "open-array.json", name)
            self.assertEqual(len(self.events(name)), 2)
        self.check_view(command)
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
        folder = self.one(prefix, "lib*/**/pkgconfig").parent
        library = (f"-I{prefix}/include", f"-L{folder}", f"-Wl,-rpath,{folder}")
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
        # ldconfig is left to its trigger. A script that ran it would find one that only tells.
        self.write("bin/ldconfig", "#!/bin/sh\necho ldconfig was run\n").chmod(0o755)
        env = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}:/usr/sbin:/sbin"}
        place = (f"--root={self.folder}/root", "--log=log", "--force-not-root,script-chrootless")
        result = self.run_program("dpkg", *place, "--install", package, env=env)
        self.assertNotIn("ldconfig was run", result.text)

    def check_changelog(self, package):
        changelog = self.folder / "root/usr/share/doc/tracekit/changelog.gz"
        entry = self.run_program("dpkg-parsechangelog", "--file", changelog)
        self.assertEqual(entry.stderr, "")
        fields = self.run_program("dpkg-deb", "--field", package, "Version", "Maintainer").text
        self.assertRegex(fields, r"Maintainer: .+ <\w+@\w+\.\w+>\n")
        self.assertLess(set(fields.splitlines()), set(entry.text.splitlines()))

    def check_dependencies(self, prefix):
        """tracekit::static takes a jansson from a prefix of its own, and only it needs one."""
        system = self.run_program("pkg-config", "--variable=libdir", "jansson").text.strip()
        own = self.folder / "own"
        package = f"Name: j\nDescription: j\nVersion: 2.14\nLibs: -L{own}/lib -lown_jansson\n"
        self.write("own/lib/pkgconfig/jansson.pc", package)
        shutil.copy(Path(system, "libjansson.a"), own / "lib/libown_jansson.a")
        build = self.configure("with-own", f"-DCMAKE_PREFIX_PATH={prefix};{own}")
        self.check_consumer(build)
        self.assertNotIn("jansson", self.run_program("readelf", "--dynamic", build / "static").text)

        head = "cmake_minimum_required(VERSION 3.19)\nproject(p C)\n"
        bare = ("cmake", "-S", "bare", "-B", "bare/build", f"-DCMAKE_PREFIX_PATH={prefix}")
        for component, status in (("", 0), ("static", 1)):
            self.write("bare/CMakeLists.txt", f"{head}find_package(tracekit REQUIRED {component})")
            result = self.run_program(*bare, env={"PKG_CONFIG_LIBDIR": "none"}, status=status)
        self.assertIn("jansson >= 2.11", " ".join(result.stderr.split()))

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
        self.assertIn("libmicrohttpd12", depends)
        triggers = self.run_program("dpkg-deb", "--info", package, "triggers").text
        self.assertEqual(triggers, "activate-noawait ldconfig\n")
        self.install_with_dpkg(package)
        self.check_changelog(package)
        multiarch = self.run_program("cc", "-print-multiarch").text.strip()
        self.assertEqual(os.listdir(self.folder / "root/usr/lib"), [multiarch])
        self.one(self.folder, "root/usr/share/zsh/vendor-completions/_tracekit")
        self.one(self.folder, "root/usr/share/man/man1/tracekit.1.gz")
        self.check_installation(self.folder / "root/usr")
        self.check_examples(self.folder / "root/usr")

    def test_tarball(self):
        shutil.unpack_archive(self.package("TGZ", "tracekit-*.tar.gz"), self.folder / "unpacked")
        prefix = self.one(self.folder, "unpacked/tracekit-*")
        self.check_installation(prefix)
        self.check_dependencies(prefix)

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
