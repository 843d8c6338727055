"""A vault on this machine. The worker on a sealed host answers with this same code."""

from collections import Counter
from pathlib import Path
from typing import cast

from harness.errors import InputError, VaultError
from harness.records import Record
from harness.sandbox import Runtime, SandboxSpec, choose, sandbox
from sealer.grading.grade import grade
from sealer.grading.testrun import grading_sandbox
from sealer.vault import protocol
from sealer.vault.ledger import Entry, stamp
from sealer.vault.protocol import A, Graded, History, Receipt, Request, Witness
from sealer.vault.seal import Seal, seal
from sealer.vault.store import Store, ref_of, task_digest


class LocalVault:
    def __init__(self, folder: Path, sandbox: str | None = None) -> None:
        self.store = Store(folder)
        self.place = str(self.store.folder)
        self.sandbox = sandbox
        self._ledger = self.store.ledger
        self._specs: dict[int, SandboxSpec] = {}

    def ask(self, request: Request[A]) -> A:
        try:
            return cast(A, self._answer(request))
        except OSError as error:
            raise VaultError(f"The vault {self.place} cannot be used: {error.strerror}") from None

    def close(self) -> None:
        pass

    def _answer(self, request: object) -> Record:
        match request:
            case protocol.ListSets():
                return self.store.sets()
            case protocol.FetchTask():
                return self.store.task(self.store.seal(request.set), request.task).source.task
            case protocol.Preregister():
                with self._ledger.current():
                    same_id = [entry for entry in self._ledger.entries["prereg"] if entry["id"] == request.id]
                    if not same_id or same_id[-1]["plan"] != request.plan:
                        self._ledger.append("prereg", **request.model_dump(exclude={"ask"}))
                return self._witness(request.plan)
            case protocol.FindPlan():
                return self._witness(request.plan)
            case protocol.OpenRun():
                return self._open_run(request)
            case protocol.Grade():
                return self._grade(request)
            case protocol.FetchHistory():
                with self._ledger.current():
                    if not (run := self._ledger.runs.get(request.run)):
                        return History(plan=None)
                    return History(
                        plan=run["plan"], gradings=tuple(map(_graded, self._ledger.gradings(request.run)))
                    )
            case Seal():
                return seal(self.store, request, self.sandbox)
        raise TypeError(type(request))

    def _witness(self, plan: str) -> Witness:
        with self._ledger.current():
            locks, runs = self._ledger.entries["prereg"], self._ledger.entries["run"]
            entry = next((lock for lock in reversed(locks) if lock["plan"] == plan), None)
            if entry is None:
                return Witness(stamp=None)
            before = [
                lock["plan"] for lock in locks if lock["id"] == entry["id"] and lock["entry"] < entry["entry"]
            ]
            seen = sum(run["lock"] in before and run["entry"] < entry["entry"] for run in runs)
        return Witness(stamp=stamp(entry), amendment=len(before), runs_before_amendment=seen)

    def _spec(self, sealed: Entry) -> SandboxSpec:
        if sealed["entry"] not in self._specs:
            runtime = Runtime(**sealed["set"]["runtime"])
            runtime.check()
            kind = choose(self.sandbox, runtime.image)
            self._specs[sealed["entry"]] = grading_sandbox(kind, runtime, (self.store.folder,))
        return self._specs[sealed["entry"]]

    def _open_run(self, request: protocol.OpenRun) -> Receipt:
        sealed = self.store.seal(request.set)
        tasks = {id: task_digest(sealed, id) for id in request.tasks}
        facts = request.model_dump(include={"run", "plan", "lock"})
        facts |= {"set": ref_of(sealed), "digest": sealed["set"]["digest"], "tasks": tasks}
        if request.run not in self._ledger.runs:  # asking again needs no sandbox, nor the same Python
            sandbox(self._spec(sealed))  # it warms up while the first attempts run
        with self._ledger.current():
            entry = self._ledger.runs.get(request.run)
            if entry is None:
                runs = self._ledger.entries["run"]
                used = Counter(task for run in runs for task in set(run["tasks"].values()))
                uses = {
                    id: {"runs": used[task], "gradings": self._ledger.times_graded(task)}
                    for id, task in tasks.items()
                }
                same = sum(
                    (r["lock"], r["digest"]) == (request.lock, facts["digest"]) for r in runs if r["lock"]
                )
                kind = self._spec(sealed).kind
                entry = self._ledger.append("run", **facts, uses=uses, same_plan=same, sandbox=kind)
            elif not facts.items() <= entry.items():
                raise InputError(f"The ledger holds the run {request.run} with another plan or task set.")
        return Receipt(stamp=stamp(entry), **{key: entry[key] for key in ("uses", "same_plan", "sandbox")})

    def _grade(self, request: protocol.Grade) -> Graded:
        sealed = self.store.seal(request.set)
        task = self.store.task(sealed, request.task)
        left_out: dict[str, str] = {}
        tree = task.source.repo.changed(request.changes, left_out)
        for path, why in left_out.items():
            raise InputError(f"{path[:200]!r}: {why}")
        facts = {  # the ledger finds gradings by their first two keys
            "task": task.source.task.digest,
            "run": request.run,
            "cell": request.cell,
            "set": ref_of(sealed),
            "tree": tree.digest,
            "reason": request.reason,
        }

        def earlier() -> tuple[Entry | None, bool]:
            """The same grading, if it was done before; and whether the cell has had any."""
            run = self._ledger.runs.get(request.run)
            if run is None or run["tasks"].get(request.task) != facts["task"]:
                raise InputError(
                    f"The ledger has no run {request.run} that includes the task {request.task}."
                )
            done = self._ledger.gradings(request.run, request.cell)
            usable = (e for e in done if e["purpose"] != "whatif" or request.purpose == "whatif")
            return next((e for e in usable if facts.items() <= e.items()), None), bool(done)

        with self._ledger.current():
            entry, _ = earlier()
        if entry is None:
            spec = self._spec(sealed)
            try:
                grading = grade(spec, task.source, task.rubric, tree)
            except Exception:
                raise self.store.withhold("The tests could not be run") from None
            found = {"verdict": grading.verdict.model_dump(), "details": self.store.keep_details(grading)}
            with self._ledger.current():
                entry, seen = earlier()  # another worker may have been asked too
                if entry is None:
                    # A what-if counts, or a runner could try trees first and call the best one its first.
                    purpose = "regrade" if seen and request.purpose == "cell" else request.purpose
                    entry = self._ledger.append("grading", **facts, purpose=purpose, **found)
        return _graded(entry)


def _graded(entry: Entry) -> Graded:
    return Graded(stamp=stamp(entry), **{key: entry[key] for key in Graded.model_fields if key != "stamp"})
