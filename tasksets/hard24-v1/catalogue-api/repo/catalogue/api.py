"""Request handlers. The web layer passes parameters in and sends the body out as JSON."""

from dataclasses import dataclass

from .errors import ApiError
from .paging import paginate
from .query import Query


@dataclass(frozen=True)
class Response:
    status: int
    body: dict


def _failure(error):
    return Response(error.status, {"error": str(error)})


class Api:
    def __init__(self, catalogue):
        self.catalogue = catalogue

    def get_product(self, id):
        """GET /products/ID"""
        try:
            return Response(200, self.catalogue.get(id).to_json())
        except ApiError as error:
            return _failure(error)

    def list_products(self, params):
        """GET /products"""
        try:
            query = Query.parse(params)
        except ApiError as error:
            return _failure(error)
        products = self.catalogue.select(query.category, query.in_stock)
        page = paginate(products, query.ordering, query.limit, query.cursor)
        body = {
            "items": [product.to_json() for product in page.products],
            "next": page.next and page.next.encode(),
            "previous": page.previous and page.previous.encode(),
        }
        return Response(200, body)
