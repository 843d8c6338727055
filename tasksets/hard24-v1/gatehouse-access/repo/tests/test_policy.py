import pytest

from gatehouse import PolicyError, load, reports


@pytest.fixture
def policy():
    return load("""
        role reader: repo.read
        role writer: repo.write role:reader
        group staff: user:u1 group:platform
        group platform: user:u2
        allow group:staff writer /projects
        deny group:staff writer /projects/payroll
        allow group:platform reader /projects/payroll
        allow group:auditors reader /
    """)


def test_nested_group_and_included_role(policy):
    assert policy.check("u2", "repo.read", "/projects/site")
    assert not policy.check("u2", "repo.read", "/projects-old")


def test_narrower_scope_wins(policy):
    assert str(policy.explain("u1", "repo.read", "/projects/payroll/x").grant) == (
        "deny group:staff writer /projects/payroll"
    )


def test_nearer_subject_wins(policy):
    assert reports.who_can(policy, "repo.read", "/projects/payroll") == ["u2"]


def test_deny_wins_a_tie(policy):
    policy.grants.deny("group:staff", "reader", "/projects")
    assert not policy.check("u1", "repo.read", "/projects")


def test_sync(policy):
    assert reports.who_can(policy, "repo.write", "/projects") == ["u1", "u2"]
    assert policy.directory.sync("platform", ["user:u3"]) == (["user:u3"], ["user:u2"])
    assert not policy.check("u2", "repo.write", "/projects")
    assert policy.check("u3", "repo.write", "/projects")


def test_mirrored_groups(policy):
    policy.directory.add("platform", "group:staff")
    assert reports.groups_of(policy, "u1") == [("staff", 1), ("platform", 2)]


def test_idle_grants(policy):
    assert reports.idle_grants(policy) == ["allow group:auditors reader /"]


def test_unknown_role():
    with pytest.raises(PolicyError):
        load("allow user:u1 owner /")
