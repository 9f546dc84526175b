"""Installs the build into a test's own folder."""

from harness import BUILD, ToolTest


class InstallTest(ToolTest):
    def install(self):
        prefix = self.folder / "a prefix"
        # With a component named, the install_manifest.txt of a real installation is left alone.
        self.run_tool("cmake", "--install", BUILD, "--prefix", prefix, "--component", "Unspecified")
        return prefix
