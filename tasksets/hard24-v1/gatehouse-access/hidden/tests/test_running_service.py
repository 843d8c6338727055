from itertools import permutations

import pytest

from gatehouse import load, reports

VENDORS = """
role deployer: deploy.*
group contractors: group:agency
group agency: user:agency-ci group:partner-agency
group partner-agency: user:vendor-ci group:agency
allow user:vendor-ci deployer /
deny group:contractors deployer /prod
"""
RING = """
group b: user:ub group:a
group c: user:uc group:b
group a: user:ua group:c
group top: group:a
"""
CHAIN = """
role reader: repo.read
group team: user:u1
group division: group:team
group company: group:division
allow group:company reader /company
allow group:auditors reader /audit
"""


def test_deny_holds_after_another_request():
    policy = load(VENDORS)
    assert policy.check("agency-ci", "deploy.start", "/staging/web") is False
    assert policy.check("vendor-ci", "deploy.start", "/prod/web") is False
    assert policy.check("vendor-ci", "deploy.start", "/staging/web") is True


@pytest.mark.parametrize("order", list(permutations(["ua", "ub", "uc"])), ids="-".join)
def test_ring_of_groups_in_any_order(order):
    policy = load(RING)
    for _ in range(2):
        assert {user: dict(reports.groups_of(policy, user)) for user in order} == {
            "ua": {"a": 1, "b": 2, "top": 2, "c": 3},
            "ub": {"b": 1, "c": 2, "a": 3, "top": 4},
            "uc": {"c": 1, "a": 2, "b": 3, "top": 3},
        }


@pytest.mark.parametrize("order", [1, -1])
def test_shortest_chain_decides(order):
    lines = [
        "role reader: repo.read",
        "group a: user:u1 group:b",
        "group b: user:u1 group:a",
        "group detour: group:a",
        "group near: group:detour group:b",
        "group far: group:detour",
        "allow group:near reader /",
        "deny group:far reader /",
    ]
    policy = load("\n".join(lines[::order]))
    assert dict(reports.groups_of(policy, "u1")) == {"a": 1, "b": 1, "detour": 2, "near": 2, "far": 3}
    assert policy.check("u1", "repo.read", "/") is True


def test_group_that_contains_itself():
    assert reports.groups_of(load("group a: user:u1 group:a"), "u1") == [("a", 1)]


@pytest.mark.parametrize("order", list(permutations("xyz")), ids="".join)
def test_roles_that_include_each_other(order):
    policy = load("role x: p.x role:y\nrole y: p.y role:z\nrole z: p.z role:x")
    assert [policy.roles.permissions(role) for role in order] == [["p.x", "p.y", "p.z"]] * 3


def test_group_leaves_a_group():
    policy = load(CHAIN)
    assert policy.check("u1", "repo.read", "/company") is True
    policy.directory.remove("company", "group:division")
    assert policy.check("u1", "repo.read", "/company") is False


def test_group_joins_a_group():
    policy = load(CHAIN)
    assert policy.check("u1", "repo.read", "/audit") is False
    policy.directory.sync("auditors", ["group:company"])
    assert policy.check("u1", "repo.read", "/audit") is True


def test_included_role_changes():
    policy = load("role a: role:b\nrole b:\nrole c: repo.read\nallow user:u1 a /")
    assert policy.check("u1", "repo.read", "/") is False
    policy.roles.include("b", "c")
    assert policy.check("u1", "repo.read", "/") is True
    policy.roles.exclude("b", "c")
    assert policy.check("u1", "repo.read", "/") is False


def test_ring_is_edited_between_requests():
    policy = load(RING)
    assert len(reports.groups_of(policy, "ua")) == 4
    policy.directory.add("extra", "group:c")
    assert dict(reports.groups_of(policy, "ua")) == {"a": 1, "b": 2, "top": 2, "c": 3, "extra": 4}
    assert len(reports.groups_of(policy, "ub")) == 5
    policy.directory.remove("a", "group:c")
    assert dict(reports.groups_of(policy, "ub")) == {"b": 1, "c": 2, "extra": 3}
    assert dict(reports.groups_of(policy, "uc")) == {"c": 1, "extra": 2}


def test_user_is_at_distance_zero():
    assert load(CHAIN).directory.identities("u1") == {
        "user:u1": 0, "group:team": 1, "group:division": 2, "group:company": 3,
    }
