import ast
import os
import shutil
import subprocess
import sys

from c45rules.jit import KERNEL_SOURCES
from tests.support import ROOT

PACKAGE = ROOT / "c45rules"
DECORATORS = {"kernel", "lean_kernel", "step"}


def test_a_change_to_a_step_in_another_file_renews_the_cache(tmp_path):
    trees = tmp_path / "c45rules" / "trees"
    shutil.copytree(PACKAGE, trees.parent, ignore=shutil.ignore_patterns("__pycache__"))
    (trees / "outer.py").write_text(
        "from c45rules.jit import kernel\nfrom c45rules.trees.inner import inner\n"
        "@kernel\ndef outer():\n    return inner()\n"
    )

    def answer_and_hits(value, setup=""):
        source = f"from c45rules.jit import step\n@step\ndef inner():\n    return {value}\n"
        (trees / "inner.py").write_text(source)
        script = "from c45rules.trees.outer import outer as f; print(f(), len(f.stats.cache_hits))"
        environment = {name: text for name, text in os.environ.items() if "NUMBA" not in name}
        command = [sys.executable, "-B", "-c", setup + script]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert [answer_and_hits(each) for each in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
    full_disk = (
        "from numba.core.caching import IndexDataCacheFile as File\n"
        "def refuse(*_): raise OSError(28, 'No space left on device')\n"
        "File._save_data = refuse\n"
    )
    assert [answer_and_hits(3, full_disk), answer_and_hits(3)] == [["3", "0"], ["3", "0"]]


def source_position(path):
    return next(
        (at for at, name in enumerate(KERNEL_SOURCES) if path.is_relative_to(PACKAGE / name)),
        len(KERNEL_SOURCES),
    )


def test_kernels_use_only_eager_names_from_the_sources_that_the_cache_watches():
    strays, n_kernels = [], 0
    for path in PACKAGE.rglob("*.py"):
        module = ast.parse(path.read_text())
        kernels = [
            node
            for node in module.body
            if DECORATORS & set(map(ast.unparse, getattr(node, "decorator_list", ())))
        ]
        n_kernels += len(kernels)
        nodes = (node for each in kernels for line in each.body for node in ast.walk(line))
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        for line in module.body:
            if isinstance(line, ast.ImportFrom) and line.module.startswith("c45rules."):
                home = ROOT / f"{line.module.replace('.', '/')}.py"
                if line.is_lazy or source_position(home) > source_position(path):
                    strays += [(path.name, each.name) for each in line.names if each.name in used]
    assert n_kernels > 50
    assert strays == []
