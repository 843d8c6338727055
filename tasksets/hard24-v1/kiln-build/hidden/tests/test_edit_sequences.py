import pytest

from kiln import Builder, BuildError, MemoryFiles, State

RULES = "out/index.txt: expand pages/index.txt\nout/about.txt: expand pages/about.txt\n"
INDEX = ["out/index.txt"]


class Project:
    def __init__(self, restart):
        self.restart = restart
        self.files = MemoryFiles({
            "pages/index.txt": "Welcome\n@include footer.txt\n@include? banner.txt\n",
            "pages/about.txt": "About\n@include team.txt\n",
            "shared/footer.txt": "(c) 2025\n",
            "shared/team.txt": "Team\n",
        })
        self.manifest = "search theme shared\n" + RULES
        self.builder = Builder(self.files, self.manifest)
        self.builder.build()

    def reload(self):
        self.builder = Builder(self.files, self.manifest, State.loads(self.builder.state.dumps()))

    def build(self, edits=None):
        for path, text in (edits or {}).items():
            if text is None:
                self.files.remove(path)
            else:
                self.files.write(path, text)
        if self.restart:
            self.reload()
        return self.builder.build()

    def index(self):
        return self.files.read("out/index.txt")


@pytest.fixture(params=[False, True], ids=["one process", "saved state"])
def project(request):
    return Project(request.param)


def test_include_added_to_an_included_file(project):
    project.build({"shared/legal.txt": "(c) 2025\n", "shared/footer.txt": "Contact us\n@include legal.txt\n"})
    assert project.build({"shared/legal.txt": "(c) 2026\n"}) == INDEX
    assert project.index() == "Welcome\nContact us\n(c) 2026\n"


def test_include_added_further_down(project):
    project.build({"shared/a.txt": "a\n", "shared/footer.txt": "@include a.txt\n"})
    project.build({"shared/b.txt": "b\n", "shared/a.txt": "@include b.txt\n"})
    assert project.build({"shared/b.txt": "B\n"}) == INDEX
    assert project.index() == "Welcome\nB\n"


def test_file_no_longer_included_causes_no_rebuild(project):
    project.build({"shared/footer.txt": "@include team.txt\n"})
    project.build({"shared/footer.txt": "plain\n"})
    assert project.build({"shared/team.txt": "Crew\n"}) == ["out/about.txt"]


@pytest.mark.parametrize("folder", ["theme", "pages"])
def test_new_file_earlier_in_the_lookup(project, folder):
    path = f"{folder}/footer.txt"
    assert project.build({path: "themed\n"}) == INDEX
    assert project.index() == "Welcome\nthemed\n"
    assert project.build({"shared/footer.txt": "unused\n"}) == []
    assert project.build({path: None}) == INDEX
    assert project.index() == "Welcome\nunused\n"
    assert project.build({"shared/footer.txt": "used\n"}) == INDEX


def test_new_file_later_in_the_lookup(project):
    project.build({"theme/footer.txt": "themed\n"})
    assert project.build({"pages/unrelated.txt": "x\n", "shared/footer.txt": None}) == []


def test_optional_include_comes_and_goes(project):
    assert project.build({"theme/banner.txt": "Sale\n"}) == INDEX
    assert project.index() == "Welcome\n(c) 2025\nSale\n"
    assert project.build({"theme/banner.txt": None}) == INDEX
    assert project.index() == "Welcome\n(c) 2025\n"


def test_nested_names_are_looked_up_beside_their_own_file(project):
    project.build({"shared/footer.txt": "@include parts/a.txt\n", "shared/parts/a.txt": "@include b.txt\n",
                   "shared/b.txt": "far\n"})
    assert project.build({"shared/parts/b.txt": "near\n"}) == INDEX
    assert project.index() == "Welcome\nnear\n"


def test_missing_include_is_supplied(project):
    with pytest.raises(BuildError):
        project.build({"shared/footer.txt": "@include legal.txt\n"})
    project.build({"shared/legal.txt": "one\n"})
    assert project.build({"shared/legal.txt": "two\n"}) == INDEX
    assert project.index() == "Welcome\ntwo\n"


def test_circular_include_is_reported(project):
    with pytest.raises(BuildError):
        project.build({"shared/footer.txt": "@include a.txt\n", "shared/a.txt": "@include footer.txt\n"})


def test_idle_build_opens_no_file(project):
    project.build({"shared/legal.txt": "x\n", "shared/footer.txt": "@include legal.txt\n"})
    project.files.reads.clear()
    assert project.build() == []
    assert project.files.reads == []
