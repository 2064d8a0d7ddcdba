import getpass
import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from terminals import LEAVE_FULL_SCREEN, PROGRAM, Terminal, environment, is_gone, wait_until

from bandit_core import load
from bandit_core.engine.cores import usable_cores
from bandit_tui.app.state.recovery import is_first_start

ENDLESS = ("--runs", "1e7")
QUICK = ("run", "--policy", "uniform", "--runs", "9", "--steps", "9", "--json")


@pytest.mark.parametrize("phase", ["Compiling, ", "explore arm"])
@pytest.mark.parametrize(("way", "status"), [("q", 0), ("\x03", 0), (signal.SIGTERM, 143), (signal.SIGHUP, 129)])
def test_it_ends_at_any_time_and_restores_the_terminal(phase, way, status):
    cache = {"BANDIT_TUI_CACHE": "empty"} if "Compiling" in phase else {}
    with Terminal(PROGRAM, *ENDLESS, **cache) as terminal:
        terminal.wait_for(phase)
        terminal.child.send(way) if isinstance(way, str) else terminal.child.kill(way)
        assert terminal.finish() == status


@pytest.mark.parametrize(
    ("variables", "colours", "ascii_only"),
    [
        ({}, rb"\[[\d;]*38;5;", False),
        ({"TERM": "xterm"}, rb"\[9[1-6];", False),
        ({"NO_COLOR": "1"}, None, False),
        ({"TERM": "linux"}, rb"\[9[1-6];", True),
        ({"LC_ALL": "C"}, rb"\[[\d;]*38;5;", True),
        ({"PYTHONIOENCODING": "latin-1"}, rb"\[[\d;]*38;5;", True),
    ],
)
def test_poor_terminals_are_readable(variables, colours, ascii_only):
    with Terminal(PROGRAM, "--runs", "50", **variables) as terminal:
        terminal.wait_for("Arms: ")
        os.write(terminal.child.child_fd, b"\xe9")  # é in Latin-1
        terminal.wait_for("explore arm")
        terminal.child.send("f")
        terminal.wait_for("done 1,000")
        terminal.child.send("2")
        terminal.wait_for("Found best")
        for marker in "o#^" if ascii_only else "●■▲":
            terminal.wait_for(f"  {marker} ")
        assert terminal.output.isascii() == ascii_only and b"\\u" not in terminal.output
        assert re.search(colours, terminal.output) if colours else not re.search(rb"[34]8;[25];", terminal.output)
        terminal.child.send("q")
        assert terminal.finish() == 0


def test_frames_are_dropped_while_the_terminal_is_behind():
    with Terminal(PROGRAM, "--runs", "50", "--steps", "100000") as terminal:
        terminal.wait_for("explore arm")
        terminal.answering = False
        wait_until(lambda: (terminal.read(), len(terminal.held_back) >= 3)[1])
        for _ in range(40):
            terminal.read()
        assert len(terminal.held_back) <= 6
        terminal.answering, frozen = True, terminal.text
        terminal.child.send("".join(terminal.held_back))
        wait_until(lambda: (terminal.read(), terminal.text != frozen)[1])


def test_lost_and_split_answers_are_not_keys_and_do_not_hold_the_app_up():
    with Terminal(PROGRAM, "--runs", "50", "--steps", "100000") as terminal:
        terminal.wait_for("explore arm")
        for cut in (1, 2, 4, None, None):
            terminal.answering = False
            wait_until(lambda: (terminal.read(), len(terminal.held_back) >= 3)[1])
            answers, terminal.held_back = terminal.held_back, []
            if cut:  # the halves arrive further apart than those of any key, and the other answers are lost
                terminal.child.send(answers[0][:cut])
                time.sleep(0.4)
                terminal.child.send(answers[0][cut:])
            terminal.answering, frozen = True, terminal.text
            wait_until(lambda frozen=frozen: (terminal.read(), terminal.text != frozen)[1])
        terminal.child.send(" ")
        terminal.wait_for("paused")
        assert "Arms: ε-greedy 0.1, run 1" in terminal.text


def test_a_late_answer_is_not_left_for_the_shell():
    with Terminal(
        "sh", "-c", f"{shlex.quote(PROGRAM)} --runs 50 --steps 100000; read line; echo got:$line:"
    ) as terminal:
        terminal.wait_for("explore arm")
        terminal.answering = False
        wait_until(lambda: (terminal.read(), terminal.held_back)[1])
        terminal.child.send("q")
        for _ in range(20):
            terminal.read()
        terminal.child.send("".join(terminal.held_back))
        terminal.answering = True
        wait_until(lambda: (terminal.read(), LEAVE_FULL_SCREEN in terminal.output)[1])
        terminal.child.send("typed\r")
        terminal.wait_for("got:typed:")


def test_edits_outlive_a_kill():
    with Terminal(PROGRAM, "--runs", "50") as terminal:
        terminal.wait_for("Arms: ")
        terminal.child.send("n")
        wait_until(lambda: (terminal.read(), list(Path("state").rglob("*.toml")))[1])
        terminal.child.kill(signal.SIGKILL)
    with Terminal(PROGRAM, "--runs", "50") as terminal:
        terminal.wait_for("Unsaved edits from an earlier start")
        terminal.child.send("q")
        assert terminal.finish() == 0
    assert load(terminal.output.decode().split()[-1]).seed == 1


def test_quitting_asks_about_a_running_export_and_leaves_no_draft():
    with Terminal(PROGRAM, "--runs", "1", "--steps", "1e10", "--paused") as terminal:
        terminal.wait_for("Arms: ")
        terminal.child.send("e")
        terminal.wait_for("once all runs are in")  # a toast, which must not stand in for the question
        terminal.child.send("\x1b[B\r")
        terminal.wait_for("Writing testbed-pulls.csv")
        terminal.child.send("q")
        terminal.wait_for("still being written")
        assert list(Path().glob(".*.part"))
        terminal.child.send("y")
        assert terminal.finish() == 0
    assert not list(Path().glob(".*.part")) and not list(Path().glob("*.csv"))


def test_only_the_first_start_points_to_the_lessons_and_learn_opens_them():
    with Terminal(PROGRAM, "--runs", "2", "--paused") as terminal:
        terminal.wait_for("Press L for")
    assert not is_first_start()
    with Terminal(PROGRAM, "learn") as terminal:
        terminal.wait_for("Greed gets stuck")
        terminal.child.send("thompson\r")
        terminal.wait_for("Three headlines, each")


def test_a_full_disk_is_a_message_and_costs_no_export():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([PROGRAM, *QUICK, "--out", "c.csv"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "No space left" in done.stderr
    assert Path("c.csv").exists()


def test_an_interrupted_run_exits_with_130_and_leaves_no_file():
    with Terminal(PROGRAM, "run", "--runs", "3e6", "--out", "r.csv") as terminal:
        terminal.wait_for("% done")
        terminal.child.sendintr()
        assert terminal.finish() == 130 and not list(Path().iterdir())


def test_an_interrupted_load_is_quiet():
    Path("t.csv").write_text("arm,reward\n" + "A,1.5\nB,2.5\n" * 3_000_000)
    Path("scratch").mkdir()
    with Terminal(PROGRAM, "run", "--data", "t.csv", TMPDIR=str(Path("scratch").resolve())) as terminal:
        wait_until(lambda: list(Path("scratch").iterdir()))
        terminal.child.sendintr()
        assert terminal.finish() == 130 and not list(Path("scratch").iterdir())


def test_the_app_takes_a_table_from_a_pipe_and_keys_from_the_terminal():
    command = f"printf 'ad,views,clicks\\nA,900,9\\nB,900,\\n' | {shlex.quote(PROGRAM)} --data -"
    with Terminal("sh", "-c", command) as terminal:
        terminal.wait_for("blank: zero")
        terminal.child.send("\r")
        terminal.wait_for("Took 1 empty reward as 0")
        terminal.child.send("q")
        assert terminal.finish() == 0


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen([PROGRAM, "run", "--runs", "9"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def start_quick_run(**variables):
    variables = environment(NUMBA_DEBUG_CACHE="1", **variables)
    return subprocess.Popen(
        [PROGRAM, *QUICK], env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def outcome(process):
    """The results, and whether anything was compiled into the cache."""
    text = process.communicate()[0]
    return json.loads(re.sub(r"(?m)^\[cache\].*", "", text))["policies"], "data saved" in text


def test_the_cache_survives_crowds_and_damage_and_can_be_done_without(cli):
    expected = cli(*QUICK).json["policies"]
    crowd = [start_quick_run(BANDIT_TUI_CACHE="cache") for _ in range(2)]
    assert [outcome(process)[0] for process in crowd] == [expected] * 2
    outcome(start_quick_run(BANDIT_TUI_CACHE="cache"))  # copies that raced may have left work to redo
    assert outcome(start_quick_run(BANDIT_TUI_CACHE="cache")) == (expected, False)
    for path in Path("cache").rglob("*.nbc"):
        data = path.read_bytes()
        path.write_bytes(data[:2000] + bytes(500) + data[2500:])
    # Nothing can be made below a file, not even by root.
    homeless = start_quick_run(BANDIT_TUI_CACHE="", HOME="/dev/null", XDG_CACHE_HOME="/dev/null")
    assert outcome(start_quick_run(BANDIT_TUI_CACHE="cache")) == (expected, True)
    assert outcome(homeless) == (expected, False)


@pytest.mark.skipif(usable_cores() < 2, reason="it takes a spare core")
def test_a_second_process_shares_the_compiling_and_imports_nothing_from_the_working_folder(cli):
    Path("numpy.py").write_text("open('imported', 'w')")
    process = start_quick_run(BANDIT_TUI_CACHE="cache")
    text = process.communicate()[0]
    loaded, saved = (
        re.findall(rf"data {verb} .*/(?:\w+\.)?(\w+?)_[0-9a-f]{{20}}", text) for verb in ("loaded", "saved")
    )
    assert loaded == ["advance"] and "pay" in saved and "advance" not in saved
    assert json.loads(re.sub(r"(?m)^\[cache\].*", "", text))["policies"] == cli(*QUICK).json["policies"]
    assert not Path("imported").exists()


def test_edits_outlive_a_home_that_cannot_be_written():
    with Terminal(PROGRAM, "--runs", "50", XDG_STATE_HOME="/dev/null") as terminal:
        terminal.wait_for("Arms: ")
        terminal.child.send("nq")
        assert terminal.finish() == 0 and b"bandit-tui app testbed --runs 50 --seed 1" in terminal.output


@pytest.fixture
def ssh(tmp_path):
    """The start of a command that logs in to a throwaway sshd on the loopback address."""
    if not (sshd := shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("sshd is not installed")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", name], check=True)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = [
        f"ListenAddress=127.0.0.1:{port}",
        f"HostKey={tmp_path}/host",
        f"AuthorizedKeysFile={tmp_path}/user.pub",
    ]
    settings += ["UsePAM=no", "StrictModes=no", "PidFile=none", "PasswordAuthentication=no"]
    with subprocess.Popen(
        [sshd, "-De", "-f", "/dev/null", *(f"-o{each}" for each in settings)], stderr=subprocess.PIPE
    ) as server:
        try:
            assert b"listening" in server.stderr.readline()
            options = [
                "StrictHostKeyChecking=no",
                "UserKnownHostsFile=/dev/null",
                "LogLevel=ERROR",
                "IdentitiesOnly=yes",
            ]
            client = ["ssh", "-F", "/dev/null", "-i", "user", "-p", str(port), *(f"-o{each}" for each in options)]
            yield [*client, f"{getpass.getuser()}@127.0.0.1"]
        finally:
            server.terminate()


def remote_command():
    variables = [f"{key}={os.environ[key]}" for key in ("BANDIT_TUI_CACHE", "XDG_STATE_HOME")]
    program = shlex.join(["env", *variables, PROGRAM, *ENDLESS])
    return f"echo $$ > {shlex.quote(str(Path('pid').resolve()))}; exec {program}"


def plays_resizes_and_dies_with_its_terminal(terminal, hang_up):
    terminal.wait_for("explore arm")
    program = psutil.Process(int(Path("pid").read_text()))
    terminal.child.send("n")
    terminal.wait_for("seed       1")
    terminal.resize(10, 4)
    terminal.wait_for("? Help  q")
    terminal.resize(120, 40)
    terminal.wait_for("Scenario")
    terminal.wait_for("Optimal action")
    hang_up()
    wait_until(lambda: is_gone(program))
    assert "seed = 1" in next(Path("state").rglob("*.toml")).read_text()


def test_over_ssh(ssh):
    done = subprocess.run([*ssh, PROGRAM], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 2 and "ssh -t" in done.stderr
    with Terminal(*ssh, "-t", remote_command()) as terminal:
        plays_resizes_and_dies_with_its_terminal(terminal, lambda: terminal.child.kill(signal.SIGKILL))


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_in_tmux():
    tmux = ["tmux", "-u", "-f", "/dev/null", "-S", "socket"]
    try:
        with Terminal(*tmux, "new-session", remote_command(), TERM="vt220") as terminal:
            plays_resizes_and_dies_with_its_terminal(
                terminal, lambda: subprocess.run([*tmux, "kill-session"], check=True)
            )
    finally:
        subprocess.run([*tmux, "kill-server"], capture_output=True)


def test_an_export_does_not_replace_the_table_on_standard_input():
    table = Path("table.csv")
    content = "arm,visitors,conversions\na,100,10\nb,100,20\n"
    table.write_text(content)
    command = [PROGRAM, "run", "--data", "-", "--out", "table.csv"]
    with table.open() as redirected:
        done = subprocess.run(command, stdin=redirected, capture_output=True, text=True)
    assert done.returncode == 2
    assert "would be lost" in " ".join(done.stderr.split())
    assert table.read_text() == content
