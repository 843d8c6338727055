"""Template names."""

import posixpath


def resolve(name, origin):
    """The full form of `name`, as seen from the template called `origin`."""
    if name.startswith(("./", "../")):
        name = posixpath.join(posixpath.dirname(origin), name)
    return posixpath.normpath(name)


def is_markup(name):
    return name.endswith((".html", ".xml"))
