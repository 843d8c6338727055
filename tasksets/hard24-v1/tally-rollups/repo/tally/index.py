"""Find series by name and labels."""

from .series import Series


def _key(labels):
    return frozenset((label, str(value)) for label, value in labels.items())


class Index:
    """Label values are compared as text. Series are listed in order of creation."""

    def __init__(self):
        self._by_name = {}

    def __iter__(self):
        for family in self._by_name.values():
            yield from family.values()

    def exactly(self, name, labels):
        """The series with just these labels, made if need be."""
        family = self._by_name.setdefault(name, {})
        key = _key(labels)
        if key not in family:
            family[key] = Series()
        return family[key]

    def matching(self, name, labels):
        """The series that have these labels, and perhaps others."""
        wanted = _key(labels)
        return [series for key, series in self._by_name.get(name, {}).items() if wanted <= key]

    def values(self, name, label):
        """The values that a label has taken, sorted."""
        keys = self._by_name.get(name, {})
        return sorted({value for key in keys for other, value in key if other == label})
