"""Web Mercator."""

import math

MAX_LATITUDE = 85.0511287798


def mercator(longitude, latitude, span):
    """The world coordinates of a place. Latitudes beyond the edge of the map are put on the edge."""
    if not -180 <= longitude <= 180:
        raise ValueError(f"longitude {longitude} is out of range")
    sine = math.sin(math.radians(max(-MAX_LATITUDE, min(MAX_LATITUDE, latitude))))
    return span * (longitude + 180) / 360, span * (0.5 - math.atanh(sine) / (2 * math.pi))


def geographic(x, y, span):
    """The longitude and latitude of a point of the world: the inverse of `mercator`."""
    latitude = math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * y / span))))
    return 360 * x / span - 180, latitude


def from_geojson(geometry, span):
    """The polygons of a GeoJSON Polygon or MultiPolygon, in world coordinates."""
    if geometry["type"] == "Polygon":
        polygons = [geometry["coordinates"]]
    elif geometry["type"] == "MultiPolygon":
        polygons = geometry["coordinates"]
    else:
        raise ValueError(f"cannot cut a {geometry['type']}")
    return [[[mercator(p[0], p[1], span) for p in ring] for ring in polygon] for polygon in polygons]
