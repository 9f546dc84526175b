"""Types into real shells that have the installed completions, and presses Tab."""

import os
import pty
import re
import select

from harness import PREC, PREP, TIMEOUT, needs_sampling
from install_test import InstallTest

# Ctrl-T prints the line as it stands, and clears it. Each Tab lists all the candidates.
BASHRC = r"""
source /usr/share/bash-completion/bash_completion
bind 'set show-all-if-ambiguous on'
bind 'set completion-query-items 0'
bind 'set page-completions off'
bind -x '"\C-t": printf "\nline{%s}\n" "$READLINE_LINE"; READLINE_LINE='
printf 'line{%s}\n' ready
"""
ZSHRC = r"""
fpath=($XDG_DATA_DIRS/zsh/site-functions $fpath)
autoload compinit && compinit -D -u
unsetopt list_ambiguous always_last_prompt
LISTMAX=100000
show() { printf '\nline{%s}\n' "$BUFFER"; BUFFER= }
zle -N show
bindkey -e
bindkey '^T' show
printf 'line{%s}\n' ready
"""


class Completion:
    """The same cases for each shell."""

    def setUp(self):
        super().setUp()
        prefix = self.install()
        (self.folder / "first.data").touch()
        (self.folder / "root").mkdir()
        (self.folder / "rows.csv").touch()
        (self.folder / ".bashrc").write_text(BASHRC)
        (self.folder / ".zshrc").write_text(ZSHRC)
        self.terminal, theirs = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        environment = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(self.folder),
                       "XDG_DATA_DIRS": f"{prefix}/share", "TERM": "dumb", "COLUMNS": "200"}
        self.start("setsid", "--ctty", *self.SHELL, stdin=theirs, stdout=theirs,
                   stderr=theirs, env=environment)
        os.close(theirs)
        self.read_screen()

    def read_screen(self):
        """Returns the line that the shell prints next, and all that it shows before that."""
        shown = ""
        while not (found := re.search(r"line\{(.*)\}\r*\n", shown)):
            self.assertTrue(select.select([self.terminal], [], [], TIMEOUT)[0], shown)
            shown += os.read(self.terminal, 65536).decode(errors="replace")
        return found[1], shown[:found.start()]

    def press_tab(self, typed):
        os.write(self.terminal, f"{typed}\t\x14".encode())
        return self.read_screen()

    def offers(self, typed):
        return set(self.press_tab(typed)[1].split())

    def check(self, *cases):
        """In each case, Tab is pressed at the | and must add what follows it."""
        for case in cases:
            with self.subTest(case):
                line, shown = self.press_tab(case.partition("|")[0])
                self.assertEqual(line.rstrip(" ,'/"), case.replace("|", ""), shown)

    def test_every_option_in_the_help(self):
        for name, tool in ("prec", PREC), ("prep", PREP):
            options = re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", self.run_tool(tool, "-h").stdout,
                                 re.MULTILINE)
            self.assertIn("--version", options)
            self.assertEqual(set(options) - self.offers(f"{name} --"), set())

    def test_options(self):
        self.check("prec --all-c|pus", "prec -a -F 99 --off|-cpu", "prep first.data --cont|ention",
                   "prep --data-t|ype", "prep --no-ch|ildren", "prep --inl|ine", "prec --conte|")

    def test_sort_keys(self):
        self.check("prep --sort cach|eline", "prep --sort cpu,pid,sy|m", "prep --sort=cpu,ds|o",
                   "prep -s srcl|ine", "prep -ns ho|st", "prep -scpu,pi|d",
                   "prep -F ov|erhead", "prep --fields=period,ds|o")
        self.assertLessEqual({"srcline", "srcfile"},
                             {word.removeprefix("cpu,") for word in self.offers("prep -s cpu,src")})

    def test_choices(self):
        self.check("prep --format mark|down", "prep --format=pp|rof", "prep --percent-of t|otal",
                   "prep --percent-type global-h|its", "prec --call-graph dw|arf",
                   "prep --call-graph=caller|s", "prep --percent-limit fi|",
                   "prec --memory-source ti|mer", "prep --percentage r|elative")

    @needs_sampling
    def test_events(self):
        self.check("prec -e page-f|aults", "prec -ae cpu-clock:u,task|-clock",
                   "prec -e '<mem-loads,mem-s|tores", "prec --event '{cpu-cl|ock",
                   r"prec -e \<mem-l|oads", "prec -e tracef|", "prep --top -e page-f|aults")

    def test_processes(self):
        pid = str(self.start("sleep", TIMEOUT).pid)
        for typed in "prec -p ", "prec -t ", "prep --pid ", "prep --top -p ":
            self.assertIn(pid, self.offers(typed))

    def test_files(self):
        self.check("prep fi|rst.data", "prep --data-type fi|rst.data", "prep --diff fi|rst.data",
                   "prep --input=fi|rst.data", "prec -o fi|rst.data", "prep --symfs ro|ot",
                   "prep --source-map /ci=ro|ot", "prep --prefix ro|ot",
                   "prep -- fi|rst.data")

    def test_the_command(self):
        self.check("prec sha256s|um", "prec -a -e cpu-clock:u --freq=99 sha256s|um",
                   "prec -g -- sha256s|um", "prec --freq=99 cat fi|rst.data",
                   "prec -F 99 prep --cont|ention")

    def test_options_of_prec_after_top(self):
        self.check("prep --top -- --all-c|pus", "prep --top --ze|ro", "prep --top -- --ze|",
                   "prep --top -z -- --call-graph f|p", "prep --top -- -F 99 sha256s|um")


class Bash(Completion, InstallTest):
    SHELL = "bash", "-i"


class Zsh(Completion, InstallTest):
    SHELL = "zsh", "--no-globalrcs", "-i"
