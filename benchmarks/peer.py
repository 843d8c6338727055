"""The standard cell in another harness. It runs in the peers' own environment, against the scripted server.

    python peer.py mini-bubblewrap|mini-docker|inspect CELLS THREADS FOLDERS URL RUNTIME IMAGE

Each peer grades in the place where its agent worked, which spares it a second sandbox.
"""

import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

peer, cells, threads, folders, url, runtime, image = sys.argv[1:]
cells, threads, folders = int(cells), int(threads), Path(folders)


def mini(_):
    from minisweagent.agents.default import DefaultAgent
    from minisweagent.environments.docker import DockerEnvironment
    from minisweagent.environments.extra.bubblewrap import BubblewrapEnvironment, BubblewrapEnvironmentConfig
    from minisweagent.models.litellm_model import LitellmModel

    with tempfile.TemporaryDirectory() as scratch:
        repo = shutil.copytree(folders / "repo", f"{scratch}/repo")
        if peer == "mini-docker":
            arguments = ["--rm", "--network=none", f"--volume={repo}:/repo"]
            settings = {"env": {"PATH": "/runtime/bin:/usr/bin:/bin"}, "interpreter": ["bash", "-c"]}
            box = DockerEnvironment(image=image, cwd="/repo", run_args=arguments, **settings)
        else:
            binds = [word for path in (runtime, sys.base_prefix) for word in ("--ro-bind", path, path)]
            arguments = BubblewrapEnvironmentConfig().wrapper_args + binds
            box = BubblewrapEnvironment(
                cwd=repo, wrapper_args=arguments, env={"PATH": f"{runtime}/bin:/usr/bin:/bin"}
            )
        server = {"api_base": url, "api_key": "none"}
        model = LitellmModel(model_name="openai/scripted", model_kwargs=server, cost_tracking="ignore_errors")
        DefaultAgent(model, box, system_template="Fix it.", instance_template="{{task}}").run("The issue.")
        shutil.copytree(folders / "hidden", repo, dirs_exist_ok=True)
        assert box.execute({"command": "python -m pytest -q"})["returncode"] == 0
        if peer == "mini-docker":  # its own clean-up waits in the background for ten seconds
            os.system(f"docker rm --force {box.container_id} >/dev/null")
            box.container_id = None


def inspect():
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import Score, accuracy, scorer
    from inspect_ai.solver import generate, use_tools
    from inspect_ai.tool import tool
    from inspect_ai.util import sandbox

    path = {"PATH": f"{runtime}/bin:/usr/bin:/bin"}

    @tool
    def bash():
        async def execute(command: str) -> str:
            """Run a command.

            Args:
                command: The command line.
            """
            return (await sandbox().exec(["bash", "-c", command], env=path)).stdout

        return execute

    @scorer(metrics=[accuracy()])
    def hidden_tests():
        async def score(state, target):
            command = f"cp -r {folders}/hidden/. . && python -m pytest -q"
            return Score(value=int((await sandbox().exec(["bash", "-c", command], env=path)).success))

        return score

    files = {str(file.relative_to(folders / "repo")): str(file) for file in (folders / "repo").rglob("*.py")}
    samples = [Sample("The issue.", files=files) for _ in range(cells)]
    task = Task(samples, solver=[use_tools(bash()), generate()], scorer=hidden_tests(), sandbox="local")
    os.environ.update(SCRIPTED_BASE_URL=url, SCRIPTED_API_KEY="none")
    with tempfile.TemporaryDirectory() as logs:
        [log] = eval(
            task, model="openai-api/scripted/scripted", log_dir=logs, display="none", max_samples=threads
        )
        assert log.results.scores[0].metrics["accuracy"].value == 1


if peer == "inspect":
    inspect()
else:
    import litellm  # noqa: F401  # threads must not race to import it

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(mini, range(cells)))
