"""Errors that the API turns into responses."""


class ApiError(Exception):
    status = 500


class BadRequest(ApiError):
    """A parameter makes no sense."""

    status = 400

    def __init__(self, parameter, reason):
        super().__init__(f"{parameter}: {reason}")
        self.parameter = parameter


class NotFound(ApiError):
    """There is no product with that id."""

    status = 404
