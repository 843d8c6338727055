import pytest

from retrying import Client, GaveUp, Rejected, Response, RetryPolicy, RetryStats, retry


def client_for(*responses, **options):
    replies, waits = iter(responses), []
    return Client(lambda path: next(replies), RetryPolicy(sleep=waits.append, **options)), waits


def test_backs_off_until_it_works():
    stats = RetryStats()
    client, waits = client_for(Response(503), Response(502), Response(200, "ok"), on_retry=stats)
    assert client.get("/").body == "ok"
    assert waits == [0.5, 1.0]
    assert (stats.retries, stats.waited) == (2, 1.5)


def test_honours_retry_after():
    client, waits = client_for(Response(429, headers={"retry-after": "20"}), Response(200))
    client.get("/")
    assert waits == [20.0]


def test_client_errors_are_not_retried():
    client, waits = client_for(Response(404))
    with pytest.raises(Rejected):
        client.get("/")
    assert waits == []


def test_gives_up():
    client, waits = client_for(Response(503), Response(503), attempts=2)
    with pytest.raises(GaveUp):
        client.get("/")
    assert waits == [0.5]


def test_decorator_passes_arguments_on():
    assert retry(RetryPolicy())(int)("ff", base=16) == 255
