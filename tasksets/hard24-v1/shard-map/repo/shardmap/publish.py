"""The map as it is published to the other services, and kept for restarts."""

import json

from .errors import MapError
from .shards import ShardMap

FORMAT = 1


def dumps(shard_map):
    """JSON with exactly the keys `format`, `version` and `nodes`. Other services refuse more."""
    return json.dumps({"format": FORMAT, "version": shard_map.version, "nodes": shard_map.weights})


def loads(text):
    """The map in a published document."""
    try:
        document = json.loads(text)
    except ValueError as error:
        raise MapError(f"not JSON: {error}") from None
    if not isinstance(document, dict) or sorted(document) != ["format", "nodes", "version"]:
        raise MapError("not a published map")
    if document["format"] != FORMAT:
        raise MapError(f"unknown format {document['format']!r}")
    return ShardMap(document["nodes"], document["version"])
