"""The package works when it is installed far from the checkout."""

import os
import shutil
import subprocess
import sys

from tests.support import ROOT, require


def install(source, folder):
    """Only this package goes into `folder`; its dependencies are those of the running Python."""
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *offline]
    subprocess.run([*pip, "--target", folder / "site", source], check=True)
    shutil.copy(ROOT / "examples" / "heart.csv", folder)
    where = run(folder, "-c", "import c45rules; print(c45rules.__file__)")
    assert where.startswith(str(folder))


def run(folder, *arguments):
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def c45rules(folder, line):
    return run(folder, "site/bin/c45rules", *line.split())


def files_under(package):
    files = (path for path in package.rglob("*") if path.is_file())
    return {path.relative_to(package) for path in files if "__pycache__" not in path.parts}


def test_a_wheel_holds_every_file_and_runs_the_main_job(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    install(next(tmp_path.glob("*.whl")), tmp_path)
    assert files_under(tmp_path / "site" / "c45rules") == files_under(ROOT / "c45rules")

    c45rules(tmp_path, "learn heart.csv --target disease -o heart.yaml")
    assert "present" in c45rules(tmp_path, "show heart.yaml")
    c45rules(tmp_path, "predict heart.yaml heart.csv -o answers.csv")
    assert len((tmp_path / "answers.csv").read_text().splitlines()) == 1 + 303
    c45rules(tmp_path, "report heart.yaml heart.csv -o report.html")
    assert "<form" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_git_url_installs_a_working_command(tmp_path):
    require((ROOT / ".git").exists() and shutil.which("git"), "this is not a git checkout")
    install(f"git+{ROOT.as_uri()}", tmp_path)
    shutil.copy(ROOT / "examples" / "heart.yaml", tmp_path)
    c45rules(tmp_path, "predict heart.yaml heart.csv -o answers.csv")
    assert len((tmp_path / "answers.csv").read_text().splitlines()) == 1 + 303
